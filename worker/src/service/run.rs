//! The `Run` call: loads a shard, and keeps it until the coordinator goes.

use std::sync::Arc;
use std::time::Duration;

use cobasket_common::{Census, Derivation, Numbering};
use cobasket_input::{Block, Loader};
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::run_request::Step;
use cobasket_proto::{
    self as proto, BadInput, Malformed, ReadOwnFiles, Ready, RunReply, RunRequest, Started,
};
use tokio::task::JoinSet;
use tonic::{Status, Streaming};

use super::{Replies, State, compute, coordinator_gone};
use crate::holding::{Holding, LoadError};
use crate::own_files;

/// How long after a run its lanes, which share its shard, may still be open.
const LANES_CLOSING: Duration = Duration::from_millis(250);

pub async fn serve(
    state: Arc<State>,
    requests: Streaming<RunRequest>,
    replies: Replies<RunReply>,
) -> Result<(), Status> {
    let release_memory = state.settings.release_memory;
    let outcome = Run { id: fastrand::u64(..), state, requests, replies }.serve().await;
    tokio::spawn(async move {
        tokio::time::sleep(LANES_CLOSING).await;
        release_memory();
        rayon::spawn_broadcast(move |_| release_memory());
    });
    outcome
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

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Failure {
        Failure::Load(error)
    }
}

struct Run {
    id: u64,
    state: Arc<State>,
    requests: Streaming<RunRequest>,
    replies: Replies<RunReply>,
}

impl Run {
    async fn serve(mut self) -> Result<(), Status> {
        match self.converse().await {
            Ok(()) => Ok(()),
            Err(Failure::Call(status)) => Err(status),
            Err(Failure::Load(error)) if error.is_resources() => {
                Err(Status::resource_exhausted(error.to_string()))
            }
            Err(Failure::Load(error)) => {
                self.reply(Reply::BadInput(BadInput { message: error.to_string() })).await
            }
        }
    }

    async fn converse(&mut self) -> Result<(), Failure> {
        self.start().await?;
        let loader = self.receive_input().await?;
        let (holding, census) = compute(|| Holding::new(loader)).await??;
        tracing::info!(run = self.id, baskets = census.baskets().0, "loaded a shard");
        self.send_census(census).await?;
        Ok(self.prepare_on_request(holding).await?)
    }

    async fn start(&mut self) -> Result<(), Status> {
        let Step::Start(start) = self.next().await? else { return Err(Malformed.into()) };
        if start.version != proto::VERSION {
            let message =
                format!("it runs cobasket {}; use one release everywhere", proto::VERSION);
            return Err(Status::failed_precondition(message));
        }
        let threads = rayon::current_num_threads() as u32;
        self.reply(Reply::Started(Started {
            run: self.id,
            worker: self.state.id,
            threads,
            memory: cobasket_memory::limit(),
        }))
        .await
    }

    /// Parses blocks as they come, a few for each thread at a time.
    async fn receive_input(&mut self) -> Result<Loader, Failure> {
        let loader = Arc::new(Loader::default());
        let mut parsing = JoinSet::new();
        let mut parts = Vec::new();
        loop {
            let mut room = 2 * rayon::current_num_threads();
            match self.next().await? {
                Step::Block(part) => {
                    parts.push(part.bytes);
                    let Some(header) = part.header else { continue };
                    let header =
                        serde_json::from_str(&header).map_err(|_| Status::from(Malformed))?;
                    let bytes =
                        if let [only] = &parts[..] { only.clone() } else { parts.concat().into() };
                    parts.clear();
                    let loader = loader.clone();
                    parsing.spawn(compute(move || loader.add(Block { header, bytes })));
                }
                Step::ReadOwnFiles(request) => self.read_own_files(request, loader.clone()).await?,
                Step::EndOfInput(_) if parts.is_empty() => room = 0,
                _ => return Err(Status::from(Malformed).into()),
            }
            while parsing.len() > room {
                let parsed =
                    parsing.join_next().await.and_then(Result::ok).ok_or_else(coordinator_gone)?;
                parsed?.map_err(LoadError::from)?;
            }
            if room == 0 {
                return Ok(Arc::into_inner(loader).expect("all parsing has ended"));
            }
        }
    }

    async fn read_own_files(
        &mut self,
        request: ReadOwnFiles,
        loader: Arc<Loader>,
    ) -> Result<(), Failure> {
        let no_data = || {
            LoadError::OwnFiles(
                "it has no files of its own\n  try: starting it with --data DIR".to_owned(),
            )
        };
        let data = self.state.settings.data.clone().ok_or_else(no_data)?;
        let options =
            serde_json::from_str(&request.options).map_err(|_| Status::from(Malformed))?;
        let files =
            compute(move || own_files::read(&data, &request.glob, &options, &loader)).await??;
        for part in proto::own_files_parts(&files) {
            self.reply(Reply::OwnFiles(part)).await?;
        }
        Ok(())
    }

    /// Describes the shard, derives its labels or gets it ready to count, as often as asked.
    async fn prepare_on_request(&mut self, mut holding: Holding) -> Result<(), Status> {
        let (mut labels, mut edges, mut derivation) =
            (Vec::new(), Vec::new(), Derivation::default());
        while let Some(request) = self.requests.message().await? {
            match request.step.ok_or(Malformed)? {
                Step::Labels(part) => part.append_to(&mut labels),
                Step::Edges(part) => {
                    part.append_to(&mut edges)?;
                    if part.last {
                        let edges = std::mem::take(&mut edges);
                        let buckets;
                        (buckets, holding) =
                            compute(move || (holding.histogram(&edges), holding)).await?;
                        for part in proto::buckets_parts(&buckets?) {
                            self.reply(Reply::Buckets(part)).await?;
                        }
                    }
                }
                Step::Derivation(part) => {
                    part.append_to(&mut derivation)?;
                    if part.last {
                        let derivation = std::mem::take(&mut derivation);
                        holding = compute(move || holding.derive(&derivation).map(|()| holding))
                            .await??;
                    }
                }
                Step::TakeCensus(request) => {
                    let census;
                    (census, holding) =
                        compute(move || (holding.census(request.group), holding)).await?;
                    self.send_census(census?).await?;
                }
                Step::Number(proto::Number { group, both_ways, keep_baskets }) => {
                    let numbering = Numbering {
                        label_of_item: std::mem::take(&mut labels),
                        group,
                        both_ways,
                        keep_baskets,
                    };
                    let kernel = self.state.settings.kernel;
                    self.free_shard();
                    let shard;
                    (shard, holding) =
                        compute(move || (holding.number(&numbering, kernel), holding)).await?;
                    self.state.shards().insert(self.id, Arc::new(shard?));
                    self.reply(Reply::Ready(Ready {})).await?;
                }
                _ => return Err(Malformed.into()),
            }
        }
        Ok(())
    }

    async fn send_census(&mut self, census: Census) -> Result<(), Status> {
        for part in proto::census_parts(census) {
            self.reply(Reply::Census(part)).await?;
        }
        Ok(())
    }

    async fn next(&mut self) -> Result<Step, Status> {
        Ok(self.requests.message().await?.ok_or_else(coordinator_gone)?.step.ok_or(Malformed)?)
    }

    async fn reply(&mut self, reply: Reply) -> Result<(), Status> {
        self.replies.send(RunReply { step: Some(reply) }).await
    }

    fn free_shard(&self) {
        // Bound to a name, so that it is freed after the lock is released.
        let _shard = self.state.shards().remove(&self.id);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.free_shard();
        tracing::info!(run = self.id, "run ended; its data is freed");
    }
}
