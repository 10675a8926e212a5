//! A worker over gRPC, behind blocking calls.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use cobasket_common::{
    Bucket, Census, Derivation, Edge, LabelIndex, Numbering, OwnFiles, Request, Tally,
};
use cobasket_input::{Block, ReadOptions};
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::run_request::Step;
use cobasket_proto::worker_client::WorkerClient;
use cobasket_proto::{
    self as proto, ConnectError, CountRequest, Malformed, RunReply, RunRequest, Security, Started,
    TalliesPart, count_request,
};
use prost::Message;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::Channel;
use tonic::{Status, Streaming};

use super::pace::Capacity;
use super::{Lane, Link, Traffic};
use crate::error::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

/// Messages that may wait to be sent on one call.
const QUEUE: usize = 4;

pub struct Remote {
    address: String,
    client: WorkerClient<Channel>,
    started: Started,
    run: Call<RunRequest, RunReply>,
    closed_because: OnceLock<Error>,
    runtime: Arc<Runtime>,
}

/// Both directions of a streaming call.
struct Call<Q, A> {
    /// Locked for a whole list of parts, so that two lists do not interleave.
    requests: Mutex<mpsc::Sender<Q>>,
    replies: Mutex<Streaming<A>>,
    sent: AtomicU64,
    received: AtomicU64,
}

impl<Q: Message, A: Message> Call<Q, A> {
    fn new(requests: mpsc::Sender<Q>, replies: Streaming<A>) -> Self {
        Call {
            requests: requests.into(),
            replies: replies.into(),
            sent: 0.into(),
            received: 0.into(),
        }
    }

    /// Returns false if the call has ended. Its replies then say why.
    fn send(&self, parts: impl IntoIterator<Item = Q>) -> bool {
        let requests = self.requests.lock().expect("sending does not panic");
        parts.into_iter().all(|part| {
            self.sent.fetch_add(part.encoded_len() as u64, Relaxed);
            requests.blocking_send(part).is_ok()
        })
    }

    fn receive(&self, runtime: &Runtime) -> Result<A, Status> {
        let mut replies = self.replies.lock().expect("receiving does not panic");
        let reply = runtime.block_on(replies.message())?.ok_or_else(closed)?;
        self.received.fetch_add(reply.encoded_len() as u64, Relaxed);
        Ok(reply)
    }

    fn take_traffic(&self) -> Traffic {
        Traffic { sent: self.sent.swap(0, Relaxed), received: self.received.swap(0, Relaxed) }
    }
}

impl Remote {
    /// Connects, and starts a run.
    pub async fn start(
        runtime: Arc<Runtime>,
        name: String,
        address: SocketAddr,
        security: Security,
    ) -> Result<Remote, Error> {
        let handshake = async {
            let channel = security.connect(address).await.map_err(|error| match error {
                ConnectError::Unreachable(error) => error,
                ConnectError::Refused(problem) => problem.into(),
            })?;
            let mut client = WorkerClient::new(channel);
            let start = Step::Start(proto::Start { version: proto::VERSION.to_owned() });
            let (requests, stream) = open_with(RunRequest { step: Some(start) });
            let mut replies = client.run(stream).await?.into_inner();
            let Some(RunReply { step: Some(Reply::Started(started)) }) = replies.message().await?
            else {
                return Err(Status::from(Malformed).into());
            };
            Ok::<_, Box<dyn std::error::Error + Send + Sync>>((
                client,
                started,
                Call::new(requests, replies),
            ))
        };
        let reason = match tokio::time::timeout(CONNECT_TIMEOUT, handshake).await {
            Ok(Ok((client, started, run))) => {
                return Ok(Remote {
                    address: name,
                    client,
                    started,
                    run,
                    closed_because: OnceLock::new(),
                    runtime,
                });
            }
            Ok(Err(error)) => root_cause(&*error),
            Err(_) => format!("no answer in {} s", CONNECT_TIMEOUT.as_secs()),
        };
        let problem = format!(
            "cannot be reached: {reason}\n  try: cobasket worker --listen {address}, on that machine"
        );
        Err(Error::Worker { address: name, problem })
    }

    pub fn worker_id(&self) -> u64 {
        self.started.worker
    }

    pub fn capacity(&self) -> Capacity {
        Capacity { threads: self.started.threads as usize, memory: self.started.memory }
    }

    fn send(&self, steps: impl IntoIterator<Item = Step>) -> Result<(), Error> {
        if self.run.send(steps.into_iter().map(|step| RunRequest { step: Some(step) })) {
            return Ok(());
        }
        // Every sender finds the call closed, but the reason can be read only once.
        let reason = || self.receive().err().unwrap_or_else(|| self.failed(closed()));
        Err(self.closed_because.get_or_init(reason).clone())
    }

    fn receive(&self) -> Result<Reply, Error> {
        match self.run.receive(&self.runtime).map_err(|status| self.failed(status))?.step {
            Some(Reply::BadInput(bad)) => Err(Error::Input(bad.message)),
            step => step.ok_or_else(|| self.failed(Malformed)),
        }
    }

    fn ask_for_census(&self, request: Step) -> Result<Census, Error> {
        self.send([request])?;
        let mut census = Census::default();
        loop {
            let Reply::Census(part) = self.receive()? else { return Err(self.failed(Malformed)) };
            let last = part.last;
            part.append_to(&mut census).map_err(|malformed| self.failed(malformed))?;
            if last {
                return Ok(census);
            }
        }
    }

    fn failed(&self, status: impl Into<Status>) -> Error {
        let problem = format!("failed during the run: {}", root_cause(&status.into()));
        Error::Worker { address: self.address.clone(), problem }
    }
}

impl Link for Remote {
    fn address(&self) -> &str {
        &self.address
    }

    fn add(&self, block: Block) -> Result<(), Error> {
        let header = serde_json::to_string(&block.header).expect("a header is plain data");
        self.send(proto::block_parts(header, block.bytes).map(Step::Block))
    }

    fn read_own_files(&mut self, glob: &str, options: &ReadOptions) -> Result<OwnFiles, Error> {
        let options = serde_json::to_string(options).expect("options are plain data");
        self.send([Step::ReadOwnFiles(proto::ReadOwnFiles { glob: glob.to_owned(), options })])?;
        let mut files = OwnFiles::default();
        loop {
            let Reply::OwnFiles(part) = self.receive()? else { return Err(self.failed(Malformed)) };
            let last = part.last;
            part.append_to(&mut files);
            if last {
                return Ok(files);
            }
        }
    }

    fn end_input(&mut self) -> Result<Census, Error> {
        self.ask_for_census(Step::EndOfInput(proto::EndOfInput {}))
    }

    fn histogram(&mut self, edges: &[Edge]) -> Result<Vec<Bucket>, Error> {
        self.send(proto::edges_parts(edges).map(Step::Edges))?;
        let mut buckets = Vec::new();
        loop {
            let Reply::Buckets(part) = self.receive()? else { return Err(self.failed(Malformed)) };
            part.append_to(&mut buckets).map_err(|malformed| self.failed(malformed))?;
            if part.last {
                return Ok(buckets);
            }
        }
    }

    fn derive(&mut self, derivation: &Derivation) -> Result<(), Error> {
        self.send(proto::derivation_parts(derivation).map(Step::Derivation))
    }

    fn census(&mut self, group: Option<LabelIndex>) -> Result<Census, Error> {
        self.ask_for_census(Step::TakeCensus(proto::TakeCensus { group }))
    }

    fn number(&mut self, numbering: &Numbering) -> Result<(), Error> {
        let Numbering { ref label_of_item, group, both_ways, keep_baskets } = *numbering;
        let number = Step::Number(proto::Number { group, both_ways, keep_baskets });
        self.send(proto::labels_parts(label_of_item).map(Step::Labels).chain([number]))?;
        let Reply::Ready(_) = self.receive()? else { return Err(self.failed(Malformed)) };
        Ok(())
    }

    fn take_traffic(&self) -> Traffic {
        self.run.take_traffic()
    }

    fn open_lane(&self) -> Result<Box<dyn Lane + '_>, Error> {
        let (requests, stream) =
            open_with(CountRequest { step: Some(count_request::Step::Run(self.started.run)) });
        let replies = self
            .runtime
            .block_on(self.client.clone().count(stream))
            .map_err(|status| self.failed(status))?;
        Ok(Box::new(RemoteLane {
            worker: self,
            call: Call::new(requests, replies.into_inner()),
            reply: Vec::new(),
        }))
    }
}

struct RemoteLane<'a> {
    worker: &'a Remote,
    call: Call<CountRequest, TalliesPart>,
    reply: Vec<Tally>,
}

impl Lane for RemoteLane<'_> {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Error> {
        if self.call.send(proto::request_parts(request)) {
            return Ok(());
        }
        Err(self.receive().err().unwrap_or_else(|| self.worker.failed(closed())))
    }

    fn receive(&mut self) -> Result<(), Error> {
        self.reply.clear();
        loop {
            let part = self
                .call
                .receive(&self.worker.runtime)
                .map_err(|status| self.worker.failed(status))?;
            part.append_to(&mut self.reply).map_err(|malformed| self.worker.failed(malformed))?;
            if part.last {
                return Ok(());
            }
        }
    }

    fn reply(&self) -> &[Tally] {
        &self.reply
    }

    fn take_traffic(&mut self) -> Traffic {
        self.call.take_traffic()
    }
}

/// The sending half of a call, with its first message already queued.
fn open_with<Q>(first: Q) -> (mpsc::Sender<Q>, ReceiverStream<Q>) {
    let (sender, receiver) = mpsc::channel(QUEUE);
    assert!(sender.try_send(first).is_ok(), "a new queue has room");
    (sender, ReceiverStream::new(receiver))
}

fn closed() -> Status {
    Status::unavailable("the connection was closed")
}

/// The innermost error, which says more than the layers of transport around it.
fn root_cause(mut error: &(dyn std::error::Error + 'static)) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error
        .downcast_ref::<Status>()
        .map_or_else(|| error.to_string(), |status| status.message().to_owned())
}
