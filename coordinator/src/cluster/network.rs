//! The outside world as a coordinator sees it, which a simulation can replace.

use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cobasket_proto::run_request::Step;
use cobasket_proto::worker_client::WorkerClient;
use cobasket_proto::{
    ConnectError, CountRequest, PULSE_INTERVAL, Pulse, RunReply, RunRequest, SearchRequest,
    SearchedPart, Security, TalliesPart,
};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::Channel;
use tonic::{Status, async_trait};

use crate::Notify;

/// The replies of one call. They must end in an error soon after the worker falls silent.
pub type Replies<A> = Pin<Box<dyn Stream<Item = Result<A, Status>> + Send>>;

/// Starts a worker in the place of the lost one with this name, and returns the new one's name.
pub type Restart = Box<dyn Fn(&str) -> io::Result<String> + Send + Sync>;

/// Finds workers, and keeps the time.
#[async_trait]
pub trait Network: Send + Sync {
    /// The addresses that `HOST:PORT` stands for now.
    async fn resolve(&self, name: &str) -> io::Result<Vec<SocketAddr>>;

    /// Opens a connection of its own to a worker.
    async fn connect(&self, address: SocketAddr) -> Result<Box<dyn Connection>, ConnectError>;

    /// The time since some fixed moment.
    fn now(&self) -> Duration;

    /// Lets time pass.
    fn sleep(&self, duration: Duration);

    /// Ends when a worker has had this long to answer.
    async fn time_out(&self, duration: Duration);
}

/// The calls of cobasket.proto.
#[async_trait]
pub trait Connection: Send + Sync {
    /// Opens a `Run` call.
    async fn run(&self, requests: ReceiverStream<RunRequest>) -> Result<Replies<RunReply>, Status>;

    /// Opens a `Count` call.
    async fn count(
        &self,
        requests: ReceiverStream<CountRequest>,
    ) -> Result<Replies<TalliesPart>, Status>;

    /// Opens a `Search` call.
    async fn search(
        &self,
        requests: ReceiverStream<SearchRequest>,
    ) -> Result<Replies<SearchedPart>, Status>;
}

/// What a run on remote workers needs from the world around it.
pub struct Surroundings {
    /// The way to the workers.
    pub network: Arc<dyn Network>,
    /// Hears what was lost, and what was done about it.
    pub notify: Notify,
    /// Present if this process can start workers.
    pub restart: Option<Restart>,
}

impl Surroundings {
    /// Real sockets and the real clock, with nobody to tell.
    pub fn real(security: Security) -> Surroundings {
        let network = Arc::new(Sockets { security, started: Instant::now() });
        Surroundings { network, notify: Arc::new(|_| ()), restart: None }
    }
}

struct Sockets {
    security: Security,
    started: Instant,
}

#[async_trait]
impl Network for Sockets {
    async fn resolve(&self, name: &str) -> io::Result<Vec<SocketAddr>> {
        Ok(tokio::net::lookup_host(name).await?.collect())
    }

    async fn connect(&self, address: SocketAddr) -> Result<Box<dyn Connection>, ConnectError> {
        Ok(Box::new(WorkerClient::new(self.security.connect(address).await?)))
    }

    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }

    async fn time_out(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}

#[async_trait]
impl Connection for WorkerClient<Channel> {
    async fn run(&self, requests: ReceiverStream<RunRequest>) -> Result<Replies<RunReply>, Status> {
        let mut ticks = tokio::time::interval(PULSE_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let pulse = |_| RunRequest { step: Some(Step::Pulse(Pulse::default())) };
        let requests = requests.timeout_repeating(ticks).map(move |it| it.unwrap_or_else(pulse));
        Ok(Box::pin(WorkerClient::run(&mut self.clone(), requests).await?.into_inner()))
    }

    async fn count(
        &self,
        requests: ReceiverStream<CountRequest>,
    ) -> Result<Replies<TalliesPart>, Status> {
        Ok(Box::pin(WorkerClient::count(&mut self.clone(), requests).await?.into_inner()))
    }

    async fn search(
        &self,
        requests: ReceiverStream<SearchRequest>,
    ) -> Result<Replies<SearchedPart>, Status> {
        Ok(Box::pin(WorkerClient::search(&mut self.clone(), requests).await?.into_inner()))
    }
}
