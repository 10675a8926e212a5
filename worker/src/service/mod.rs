//! The worker behind gRPC. Tokio moves messages; all other work goes to rayon.

mod count;
mod run;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cobasket_proto::worker_server::{Worker, WorkerServer};
use cobasket_proto::{self as proto, CountRequest, RunReply, RunRequest, TalliesPart};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::engine::{Kernel, Shard};
use crate::holding::WorkError;

/// How a worker is set up.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The instructions to count with.
    pub kernel: Kernel,
    /// The folder whose files a coordinator may have it read.
    pub data: Option<PathBuf>,
    /// Called on each thread soon after a run ends, to return freed memory to the system.
    pub release_memory: fn(),
}

/// Serves coordinators, any number in turn or at once, until the future is dropped.
pub async fn serve(
    listener: TcpListener,
    settings: Settings,
) -> Result<(), tonic::transport::Error> {
    let state = State { id: fastrand::u64(..), settings, shards: Mutex::default() };
    Server::builder()
        .http2_keepalive_interval(Some(proto::PING_INTERVAL))
        .http2_keepalive_timeout(Some(proto::PING_TIMEOUT))
        .initial_stream_window_size(proto::STREAM_WINDOW)
        .initial_connection_window_size(proto::CONNECTION_WINDOW)
        .max_concurrent_streams(1024)
        .serve_with_incoming(
            WorkerServer::new(Service(Arc::new(state))),
            TcpIncoming::from(listener).with_nodelay(Some(true)),
        )
        .await
}

struct State {
    id: u64,
    settings: Settings,
    /// The shard of each run that is ready and still open.
    shards: Mutex<HashMap<u64, Arc<Shard>>>,
}

impl State {
    fn shards(&self) -> MutexGuard<'_, HashMap<u64, Arc<Shard>>> {
        self.shards.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Service(Arc<State>);

type ReplyStream<T> = ReceiverStream<Result<T, Status>>;

#[tonic::async_trait]
impl Worker for Service {
    type RunStream = ReplyStream<RunReply>;
    type CountStream = ReplyStream<TalliesPart>;

    async fn run(
        &self,
        request: Request<Streaming<RunRequest>>,
    ) -> Result<Response<Self::RunStream>, Status> {
        Ok(converse(|replies| run::serve(self.0.clone(), request.into_inner(), replies)))
    }

    async fn count(
        &self,
        request: Request<Streaming<CountRequest>>,
    ) -> Result<Response<Self::CountStream>, Status> {
        Ok(converse(|replies| count::serve(self.0.clone(), request.into_inner(), replies)))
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
fn converse<T, F>(conversation: impl FnOnce(Replies<T>) -> F) -> Response<ReplyStream<T>>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(2);
    let conversation = conversation(Replies(sender.clone()));
    tokio::spawn(async move {
        if let Err(status) = conversation.await {
            tracing::debug!(reason = status.message(), "a call ended early");
            // The coordinator may have gone, which leaves nobody to tell.
            let _ = sender.send(Err(status)).await;
        }
    });
    Response::new(ReceiverStream::new(receiver))
}

/// Starts `work` on a counting thread at once, and gives its result when awaited.
fn compute<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = Result<T, Status>> {
    let (sender, receiver) = oneshot::channel();
    rayon::spawn_fifo(move || {
        // Rayon would abort the process on a panic, and with it every other run.
        if let Ok(result) = catch_unwind(AssertUnwindSafe(work)) {
            let _ = sender.send(result);
        }
    });
    async {
        receiver
            .await
            .map_err(|_| Status::internal("the worker hit a bug; its log has the details"))
    }
}

fn coordinator_gone() -> Status {
    Status::cancelled("the coordinator has gone")
}

impl From<WorkError> for Status {
    fn from(error: WorkError) -> Status {
        match error {
            WorkError::BadRequest(error) => Status::invalid_argument(error.to_string()),
            WorkError::Resources(message) => Status::resource_exhausted(message),
        }
    }
}
