//! The `Run` call: loads a shard, and keeps it until the coordinator goes.

use std::sync::Arc;

use cobasket_common::Numbering;
use cobasket_input::{Block, Loader};
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::run_request::Step;
use cobasket_proto::{self as proto, BadInput, Malformed, Ready, RunReply, RunRequest, Started};
use tokio::task::JoinSet;
use tonic::{Status, Streaming};

use super::{Replies, State, compute, coordinator_gone};
use crate::unnumbered::{LoadError, Unnumbered};

pub async fn serve(
    state: Arc<State>,
    requests: Streaming<RunRequest>,
    replies: Replies<RunReply>,
) -> Result<(), Status> {
    let mut run = Run { id: fastrand::u64(..), state, requests, replies };
    match run.converse().await {
        Ok(()) => Ok(()),
        Err(Failure::Call(status)) => Err(status),
        Err(Failure::Load(error)) => {
            run.reply(Reply::BadInput(BadInput { message: error.to_string() })).await
        }
    }
}

enum Failure {
    Call(Status),
    Load(LoadError),
}

impl From<Status> for Failure {
    fn from(status: Status) -> Failure {
        Failure::Call(status)
    }
}

impl From<Malformed> for Failure {
    fn from(malformed: Malformed) -> Failure {
        Failure::Call(malformed.into())
    }
}

struct Run {
    id: u64,
    state: Arc<State>,
    requests: Streaming<RunRequest>,
    replies: Replies<RunReply>,
}

impl Run {
    async fn converse(&mut self) -> Result<(), Failure> {
        self.start().await?;

        let loader = self.receive_blocks().await?;
        let (baskets, census) =
            compute(|| Unnumbered::new(loader)).await?.map_err(Failure::Load)?;
        tracing::info!(run = self.id, baskets = census.baskets.0, "loaded a shard");
        let labels = census.labels.len();
        for part in proto::census_parts(census) {
            self.reply(Reply::Census(part)).await?;
        }

        let numbering = self.receive_numbering(labels).await?;
        let kernel = self.state.kernel;
        let shard =
            compute(move || baskets.number(&numbering, kernel)).await?.map_err(Status::from)?;
        self.state.shards().insert(self.id, Arc::new(shard));
        self.reply(Reply::Ready(Ready {})).await?;

        match self.requests.message().await? {
            None => Ok(()),
            Some(_) => Err(Malformed.into()),
        }
    }

    async fn start(&mut self) -> Result<(), Status> {
        let Step::Start(start) = self.next().await? else { return Err(Malformed.into()) };
        if start.version != proto::VERSION {
            let message =
                format!("it runs cobasket {}; use one release everywhere", proto::VERSION);
            return Err(Status::failed_precondition(message));
        }
        let threads = rayon::current_num_threads() as u32;
        self.reply(Reply::Started(Started { run: self.id, worker: self.state.id, threads })).await
    }

    /// Parses blocks as they come, a few for each thread at a time.
    async fn receive_blocks(&mut self) -> Result<Loader, Failure> {
        let loader = Arc::new(Loader::default());
        let mut parsing = JoinSet::new();
        loop {
            let block = self.next_block().await?;
            let room = if block.is_some() { 2 * rayon::current_num_threads() } else { 0 };
            while parsing.len() > room {
                let parsed: Result<_, Status> =
                    parsing.join_next().await.and_then(Result::ok).ok_or_else(coordinator_gone)?;
                Result::map_err(parsed?, Failure::Load)?;
            }
            let Some(block) = block else {
                return Ok(Arc::into_inner(loader).expect("all parsing has ended"));
            };
            let loader = loader.clone();
            parsing.spawn(compute(move || Ok(loader.add(block)?)));
        }
    }

    async fn next_block(&mut self) -> Result<Option<Block>, Status> {
        let mut earlier = Vec::new();
        loop {
            let part = match self.next().await? {
                Step::Block(part) => part,
                Step::EndOfInput(_) if earlier.is_empty() => return Ok(None),
                _ => return Err(Malformed.into()),
            };
            let Some(header) = part.header else {
                earlier.push(part.bytes);
                continue;
            };
            let header = serde_json::from_str(&header).map_err(|_| Malformed)?;
            if earlier.is_empty() {
                return Ok(Some(Block { header, bytes: part.bytes }));
            }
            earlier.push(part.bytes);
            return Ok(Some(Block { header, bytes: earlier.concat().into() }));
        }
    }

    async fn receive_numbering(&mut self, labels: usize) -> Result<Numbering, Status> {
        let mut numbering = Numbering::default();
        while numbering.item_of_label.len() <= labels {
            let Step::Numbering(part) = self.next().await? else { break };
            part.append_to(&mut numbering);
            if part.last {
                return Ok(numbering);
            }
        }
        Err(Malformed.into())
    }

    async fn next(&mut self) -> Result<Step, Status> {
        Ok(self.requests.message().await?.ok_or_else(coordinator_gone)?.step.ok_or(Malformed)?)
    }

    async fn reply(&mut self, reply: Reply) -> Result<(), Status> {
        self.replies.send(RunReply { step: Some(reply) }).await
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _shard = self.state.shards().remove(&self.id);
        tracing::info!(run = self.id, "run ended; its data is freed");
    }
}
