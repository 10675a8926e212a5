//! The worker behind gRPC. Tokio moves messages; all other work goes to rayon.

mod admission;
mod connection;
mod count;
mod exporter;
mod local_user;
mod metrics;
mod refusals;
mod run;
mod search;
mod server;
mod threads;

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use cobasket_proto::worker_server::{Worker, WorkerServer};
use cobasket_proto::{
    CountRequest, RunReply, RunRequest, SearchRequest, SearchedPart, TalliesPart,
};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Response, Status, Streaming};
use tracing::Instrument;

pub use count::CountDecoder;
pub use run::{Command, RunDecoder};

use crate::engine::Kernel;
use crate::error::WorkError;
use crate::lock;
use metrics::METRICS;
use threads::ThreadClocks;

pub use exporter::serve_metrics;
pub use server::serve;

/// How a worker is set up.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The instructions to count with.
    pub kernel: Kernel,
    /// The folder, or its URL, whose files a coordinator may have it read.
    pub data: Option<PathBuf>,
    /// With no such folder, shared storage may be anywhere. It is for a run's own local workers.
    pub reads_anywhere: bool,
    /// The only columns that a run may read from those files, unless there are none.
    pub columns: Vec<String>,
    /// Called on each thread soon after a run ends, to return freed memory to the system.
    pub release_memory: fn(),
}

/// A new worker with no socket. A generated client can call it directly.
pub fn service(settings: Settings) -> WorkerServer<Service> {
    WorkerServer::new(Service::new(settings))
}

struct State {
    id: u64,
    settings: Settings,
    /// The shard of each `Run` call that is open.
    shards: Mutex<HashMap<u64, Arc<run::ShardState>>>,
    /// The CPU clocks of the counting threads, which all runs share.
    clocks: Arc<ThreadClocks>,
    /// Limits the reads of own files. One that hangs keeps its threads, and its permit, after its
    /// run has ended.
    readers: Arc<Semaphore>,
}

impl State {
    fn shard(&self, key: u64) -> Result<Arc<run::ShardState>, Status> {
        let held = lock(&self.shards).get(&key).cloned();
        held.ok_or_else(|| Status::not_found("it no longer holds this run's baskets"))
    }

    /// Fails the newest run that is at work, as the others fitted in memory until it came.
    /// Returns once its memory is free.
    fn give_up_a_run(&self) {
        const PATIENCE: Duration = Duration::from_secs(60);

        let newest = lock(&self.shards)
            .values()
            .filter(|it| it.is_busy())
            .max_by_key(|it| it.started)
            .cloned();
        let Some(held) = newest else { return };
        held.starve();
        let since = Instant::now();
        while Arc::strong_count(&held) > 1 && since.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(10));
        }
        self.release_memory();
        // Other threads may have found no room just before that.
        thread::sleep(Duration::from_millis(500));
    }

    fn release_memory(&self) {
        let release_memory = self.settings.release_memory;
        release_memory();
        rayon::spawn_broadcast(move |_| release_memory());
    }
}

/// The worker's implementation of the calls in cobasket.proto.
pub struct Service(Arc<State>);

impl Service {
    fn new(settings: Settings) -> Service {
        let clocks = Arc::new(ThreadClocks::default());
        let of_pool = clocks.clone();
        rayon::spawn_broadcast(move |_| of_pool.add_this_thread());
        let (id, readers) = (fastrand::u64(..), Arc::new(Semaphore::new(run::MAX_SHARDS)));
        Service(Arc::new(State { id, settings, shards: Mutex::default(), clocks, readers }))
    }
}

type ReplyStream<T> = ReceiverStream<Result<T, Status>>;

#[tonic::async_trait]
impl Worker for Service {
    type RunStream = ReplyStream<RunReply>;
    type CountStream = ReplyStream<TalliesPart>;
    type SearchStream = ReplyStream<SearchedPart>;

    async fn run(
        &self,
        request: Request<Streaming<RunRequest>>,
    ) -> Result<Response<Self::RunStream>, Status> {
        let state = self.0.clone();
        Ok(converse("Run", |replies| async {
            let _open = METRICS.open_run();
            run::serve(state, request.into_inner(), replies).await
        }))
    }

    async fn count(
        &self,
        request: Request<Streaming<CountRequest>>,
    ) -> Result<Response<Self::CountStream>, Status> {
        Ok(converse("Count", |replies| count::serve(self.0.clone(), request.into_inner(), replies)))
    }

    async fn search(
        &self,
        request: Request<Streaming<SearchRequest>>,
    ) -> Result<Response<Self::SearchStream>, Status> {
        Ok(converse("Search", |replies| {
            search::serve(self.0.clone(), request.into_inner(), replies)
        }))
    }
}

/// The sending half of a call.
struct Replies<T>(mpsc::Sender<Result<T, Status>>);

impl<T> Replies<T> {
    async fn send(&self, reply: T) -> Result<(), Status> {
        self.0.send(Ok(reply)).await.map_err(|_| coordinator_gone())
    }
}

/// Runs one call as a task of its own. An error ends that call and no other.
fn converse<T, F>(
    method: &'static str,
    conversation: impl FnOnce(Replies<T>) -> F,
) -> Response<ReplyStream<T>>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(2);
    let conversation = conversation(Replies(sender.clone()));
    METRICS.count_request(method);
    let call = async move {
        let Err(status) = conversation.await else { return };
        if is_hang_up(&status) {
            tracing::debug!(reason = status.message(), "a call ended early");
        } else {
            METRICS.count_error(status.code());
            tracing::warn!(reason = status.message(), "a call failed");
        }
        // The coordinator may have gone, which leaves nobody to tell.
        let _ = sender.send(Err(status)).await;
    };
    tokio::spawn(call.instrument(tracing::warn_span!("call", method)));
    Response::new(ReceiverStream::new(receiver))
}

/// Whether the coordinator has merely left, as it does once it has its answer. Only a status that
/// was made from a broken connection has a source.
fn is_hang_up(status: &Status) -> bool {
    status.code() == Code::Cancelled || status.source().is_some()
}

fn coordinator_gone() -> Status {
    Status::cancelled("the coordinator has gone")
}

impl From<WorkError> for Status {
    fn from(error: WorkError) -> Status {
        match error {
            WorkError::BadRequest => Status::invalid_argument(error.to_string()),
            WorkError::Resources(_) => Status::resource_exhausted(error.to_string()),
        }
    }
}
