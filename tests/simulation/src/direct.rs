//! The real worker service, called by the real generated client with no socket in between.

use std::path::PathBuf;
use std::sync::Arc;

use cobasket_coordinator::{Connection, Replies};
use cobasket_proto::worker_client::WorkerClient;
use cobasket_proto::worker_server::{Worker, WorkerServer};
use cobasket_proto::{
    CountRequest, RunReply, RunRequest, SearchRequest, SearchedPart, TalliesPart,
};
use cobasket_worker::{Kernel, Settings};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, async_trait};

struct Direct<W>(WorkerServer<W>);

/// A worker that has only just started, with the folder of its own files if it has any.
pub fn start_worker(data: Option<PathBuf>) -> Arc<dyn Connection> {
    let settings = Settings {
        kernel: Kernel::default(),
        data,
        reads_anywhere: true,
        columns: Vec::new(),
        release_memory: || (),
    };
    Arc::new(Direct(cobasket_worker::service(settings)))
}

#[async_trait]
impl<W: Worker> Connection for Direct<W> {
    async fn run(&self, requests: ReceiverStream<RunRequest>) -> Result<Replies<RunReply>, Status> {
        Ok(Box::pin(WorkerClient::new(self.0.clone()).run(requests).await?.into_inner()))
    }

    async fn count(
        &self,
        requests: ReceiverStream<CountRequest>,
    ) -> Result<Replies<TalliesPart>, Status> {
        Ok(Box::pin(WorkerClient::new(self.0.clone()).count(requests).await?.into_inner()))
    }

    async fn search(
        &self,
        requests: ReceiverStream<SearchRequest>,
    ) -> Result<Replies<SearchedPart>, Status> {
        Ok(Box::pin(WorkerClient::new(self.0.clone()).search(requests).await?.into_inner()))
    }
}
