//! The `Run` call: loads a shard, and keeps it until the coordinator goes.

mod decode;
mod shared;
mod state;

use std::sync::Arc;
use std::time::Duration;

use cobasket_common::{Error, Recoding};
use cobasket_input::{Loader, Patience, ReadOptions};
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::{
    self as proto, BadInput, Bundles, ItemCountsPart, Malformed, Parsed, Pulse, Ready, RunReply,
    RunRequest, Started, Usage,
};
use cpu_time::ProcessTime;
use tokio::task::JoinSet;
use tonic::{Status, Streaming};

pub use decode::{Command, RunDecoder};
pub(super) use decode::{affordable, at_most};
pub(super) use state::{MAX_SHARDS, RecodedShard, ShardState};

use super::{Replies, State, coordinator_gone};
use crate::loaded::LoadedShard;
use crate::searcher::Search;
use crate::{WorkError, own_files};
use decode::MAX_BLOCK_BYTES;
use state::ShardEntry;

/// How long after a run its count streams, which share its shard, may still be open.
const STREAMS_CLOSING: Duration = Duration::from_millis(250);

pub async fn serve(
    state: Arc<State>,
    requests: Streaming<RunRequest>,
    replies: Replies<RunReply>,
) -> Result<(), Status> {
    let mut commands = Commands { requests, decoder: RunDecoder::default() };
    let Some(Command::Start(run)) = commands.next().await? else { return Err(Malformed.into()) };
    let entry = ShardEntry::new(state.clone(), run)?;
    tracing::info!(%run, "run started");
    let started = ProcessTime::now();
    let mut call = Run {
        state: &state,
        held: &entry.held,
        commands,
        replies: &replies,
        started,
        reads_files: false,
    };
    // No request is read during a long computation, but the replies show a coordinator that goes.
    let outcome = tokio::select! {
        outcome = call.converse(entry.key) => outcome,
        () = replies.0.closed() => Ok(()),
        () = entry.held.until_over() => Ok(()),
        () = send_pulses(&state, &entry.held, &replies) => Ok(()),
    };
    drop(call);
    let outcome = entry.held.check_memory().map_err(Failure::Call).and(outcome);
    drop(entry);

    tokio::spawn(async move {
        tokio::time::sleep(STREAMS_CLOSING).await;
        state.release_memory();
    });
    match outcome {
        Ok(()) => Ok(()),
        Err(Failure::Call(status)) => {
            tracing::info!(%run, reason = status.message(), "run failed");
            Err(status)
        }
        Err(Failure::Load(Error::Resources(message))) => {
            Err(Status::resource_exhausted(message.to_string()))
        }
        Err(Failure::Load(error)) => {
            let message = serde_json::to_string(&error.message());
            let step = Reply::BadInput(BadInput { message: message.expect("it is plain data") });
            replies.send(RunReply { step: Some(step) }).await
        }
    }
}

/// Tells the coordinator every second whether the shard's work is stuck, until it has gone.
async fn send_pulses(state: &State, held: &ShardState, replies: &Replies<RunReply>) {
    let mut before = None;
    loop {
        tokio::time::sleep(proto::PULSE_INTERVAL).await;
        let now = held.progress(&state.clocks);
        let is_stuck = now.zip(before).is_some_and(|(now, before)| now.is_no_further_than(before));
        if replies.send(RunReply { step: Some(Reply::Pulse(Pulse { is_stuck })) }).await.is_err() {
            return;
        }
        before = now;
    }
}

/// Why a `Run` call ended early. A fault in the input is sent as a reply, so that it stays data.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
enum Failure {
    Call(#[from] Status),
    Load(#[from] Error),
}

struct Commands {
    requests: Streaming<RunRequest>,
    decoder: RunDecoder,
}

impl Commands {
    /// The next whole command. Cancel-safe: nothing is lost if the wait is given up.
    async fn next(&mut self) -> Result<Option<Command>, Status> {
        while let Some(request) = self.requests.message().await? {
            if let Some(command) = self.decoder.push(request)? {
                return Ok(Some(command));
            }
        }
        Ok(None)
    }
}

struct Run<'a> {
    state: &'a State,
    held: &'a Arc<ShardState>,
    commands: Commands,
    replies: &'a Replies<RunReply>,
    started: ProcessTime,
    /// The worker read the baskets itself, so they never leave it.
    reads_files: bool,
}

impl Run<'_> {
    async fn converse(&mut self, shard: u64) -> Result<(), Failure> {
        self.reply(Reply::Started(Started {
            shard,
            worker: self.state.id,
            threads: rayon::current_num_threads() as u32,
            memory: cobasket_memory::limit(),
        }))
        .await?;
        let loader = self.receive_input().await?;
        let (loaded, labels, item_counts) =
            self.held.compute(|_| LoadedShard::new(loader)).await??;
        tracing::info!(run = %self.held.run, baskets = item_counts.baskets().0, "loaded a shard");
        let pack = move |_: &ShardState| proto::first_counts_parts(labels.iter(), item_counts);
        self.send_item_counts(self.held.compute(pack).await?).await?;
        Ok(self.prepare_on_request(loaded).await?)
    }

    /// Parses blocks as they come, a few for each thread at a time.
    async fn receive_input(&mut self) -> Result<Loader, Failure> {
        let loader = Arc::new(Loader::default());
        let mut part_reader = None;
        let (mut parsing, mut bytes_parsing, mut has_ended) = (JoinSet::new(), 0, false);
        while !(has_ended && parsing.is_empty()) {
            let has_room = parsing.len() <= 2 * rayon::current_num_threads()
                && bytes_parsing < MAX_BLOCK_BYTES;
            tokio::select! {
                Some(joined) = parsing.join_next() => {
                    let (bytes, parsed): (usize, Result<_, _>) =
                        joined.map_err(|_| coordinator_gone())??;
                    parsed.map_err(Error::from)?;
                    bytes_parsing -= bytes;
                    self.reply(Reply::Parsed(Parsed {})).await?;
                }
                command = self.commands.next(), if has_room && !has_ended => {
                    match command?.ok_or_else(coordinator_gone)? {
                        Command::Parse(block) => {
                            let (loader, bytes) = (loader.clone(), block.bytes.len());
                            bytes_parsing += bytes;
                            parsing.spawn(self.held.compute(move |_| (bytes, loader.add(block))));
                        }
                        Command::ReadOwnFiles(glob, options) => {
                            self.reads_files = true;
                            self.read_own_files(glob, *options, loader.clone()).await?;
                        }
                        Command::ReadShared(request) => {
                            self.reads_files = true;
                            self.read_shared(*request, &mut part_reader, loader.clone()).await?;
                        }
                        Command::EndInput => has_ended = true,
                        _ => return Err(Status::from(Malformed).into()),
                    }
                }
            }
        }
        Ok(Arc::into_inner(loader).expect("all parsing has ended"))
    }

    async fn read_own_files(
        &mut self,
        glob: String,
        mut options: ReadOptions,
        loader: Arc<Loader>,
    ) -> Result<(), Failure> {
        let no_data =
            || Error::input("it has no files of its own\n  try: starting it with --data DIR");
        let data = self.state.settings.data.clone().ok_or_else(no_data)?;
        options.readable_columns.clone_from(&self.state.settings.columns);
        let patience = self.patience(Patience::default().limit);
        let read =
            move |_: &ShardState| own_files::read(&data, &glob, &options, &loader, &patience);
        for part in proto::own_files_parts(&self.held.read(self.state, read).await??) {
            self.reply(Reply::OwnFiles(part)).await?;
        }
        Ok(())
    }

    /// Describes the shard, derives its labels or gets it ready to count, as often as asked.
    async fn prepare_on_request(&mut self, mut loaded: LoadedShard) -> Result<(), Status> {
        let (held, kernel) = (self.held, self.state.settings.kernel);
        let mut bundles = Bundles::default();
        while let Some(command) = self.commands.next().await? {
            match command {
                Command::Histogram(edges) => {
                    let buckets;
                    (buckets, loaded) =
                        held.compute(move |_| (loaded.histogram(&edges), loaded)).await?;
                    for part in proto::buckets_parts(&buckets?) {
                        self.reply(Reply::Buckets(part)).await?;
                    }
                }
                Command::Derive(derivation) => {
                    let derive = move |_: &ShardState| loaded.derive(&derivation).map(|()| loaded);
                    loaded = held.compute(derive).await??;
                }
                Command::ItemCounts(among) => {
                    let item_counts;
                    (item_counts, loaded) =
                        held.compute(move |_| (loaded.item_counts(among), loaded)).await?;
                    self.send_item_counts(proto::item_counts_parts(&item_counts?)).await?;
                }
                Command::Breakdown(request) => {
                    let pack = move |_: &ShardState| {
                        (loaded.break_down(&request).map(|it| proto::breakdown_parts(&it)), loaded)
                    };
                    let parts;
                    (parts, loaded) = held.compute(pack).await?;
                    for part in parts? {
                        self.reply(Reply::Breakdown(part)).await?;
                    }
                }
                Command::Recode(recoding) => {
                    let items = recoding.label_of_item.len();
                    // The old index goes first, so that the two are never in memory together.
                    held.set_recoded(None);
                    held.replace_search(None);
                    let shard;
                    (shard, loaded) =
                        held.compute(move |_| (loaded.recode(&recoding, kernel), loaded)).await?;
                    held.set_recoded(Some(RecodedShard { shard: Arc::new(shard?), items }));
                    self.reply(Reply::Ready(Ready {})).await?;
                }
                Command::Pack(recoding) => loaded = self.send_baskets(loaded, recoding).await?,
                Command::PackInPlace(recoding) => {
                    let packed;
                    (packed, loaded) =
                        held.compute(move |_| (loaded.pack(&recoding), loaded)).await?;
                    bundles.whole = packed?;
                    self.reply(Reply::Ready(Ready {})).await?;
                }
                Command::Keep(part) => {
                    let kept;
                    (kept, bundles) = held.compute(move |_| (bundles.push(&part), bundles)).await?;
                    kept?.map_err(WorkError::from)?;
                }
                Command::Plan(plan) => {
                    let bundles = std::mem::take(&mut bundles).finish()?;
                    let prepare = move |held: &ShardState| {
                        Search::new(&plan, bundles, held.replace_search(None), kernel)
                    };
                    held.replace_search(Some(held.compute(prepare).await??));
                    self.reply(Reply::Ready(Ready {})).await?;
                }
                Command::Usage => {
                    let cpu_nanos = self.started.elapsed().as_nanos() as u64;
                    let peak_memory = cobasket_memory::peak().unwrap_or(0);
                    self.reply(Reply::Usage(Usage { cpu_nanos, peak_memory })).await?;
                }
                _ => return Err(Malformed.into()),
            }
        }
        Ok(())
    }

    async fn send_baskets(
        &mut self,
        mut loaded: LoadedShard,
        recoding: Recoding,
    ) -> Result<LoadedShard, Status> {
        if self.reads_files {
            return Err(Status::permission_denied("the baskets of its own files never leave it"));
        }
        let (bundles, loaded) =
            self.held.compute(move |_| (loaded.pack(&recoding), loaded)).await?;
        for bundle in bundles? {
            let parts = self.held.compute(move |_| bundle.parts()).await?;
            for part in parts.map_err(WorkError::from)? {
                self.reply(Reply::Baskets(part)).await?;
            }
        }
        self.reply(Reply::Ready(Ready {})).await.map(|()| loaded)
    }

    async fn send_item_counts(&mut self, parts: Vec<ItemCountsPart>) -> Result<(), Status> {
        for part in parts {
            self.reply(Reply::ItemCounts(part)).await?;
        }
        Ok(())
    }

    async fn reply(&mut self, reply: Reply) -> Result<(), Status> {
        self.replies.send(RunReply { step: Some(reply) }).await
    }
}
