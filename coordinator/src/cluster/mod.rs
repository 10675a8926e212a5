//! The workers of a run, wherever they are, as one holder of all the baskets.
//!
//! Callers see one list of labels and the sums over all shards. Which shards there are, and what
//! is done when one is lost, stays in here. docs/recovery.md describes it.

mod balance;
mod call;
mod copy;
mod dealt;
mod discovery;
mod embedded;
mod filter;
mod greeting;
mod link;
mod listing;
mod manager;
mod network;
mod peer;
mod pool;
mod remote;
mod requests;
mod searchers;
mod shard;
mod shared;
mod stores;
mod strategy;
mod streams;
mod supply;
mod traffic;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use cobasket_common::{Count, Derivation, Error, RunId, Selection};
use cobasket_input::{Account, Labels, Patience, ReadOptions, Reader};
use cobasket_patterns::{Observer, Strategy, Usage, WorkerShare};
use cobasket_search::{Pace, Traffic};
use cobasket_worker::Kernel;

pub(crate) use filter::CandidateFilter;
pub use network::{Connection, Network, Replies, Restart, Surroundings};
pub use pool::RemoteWorkers;
pub(crate) use shard::Totals;
pub(crate) use streams::CountStreams;

use dealt::Dealt;
use embedded::Embedded;
use link::all_at_once;
use listing::Contents;
use manager::{ShardManager, Shards};
use pool::WorkerPool;
use shard::{ReplayLog, Shard};
use shared::Shared;
use stores::Stores;
use strategy::Chooser;
use supply::Supply;
use traffic::TrafficCounter;

/// Where the baskets come from.
pub enum Source {
    /// Files here, which are dealt to the workers.
    Files(Reader),
    /// Files that the workers can open too. Each reads its own parts.
    Shared {
        /// The files, and how they are read.
        reader: Reader,
        /// How long workers wait for an object store.
        patience: Patience,
        /// Whether workers hash the files too, which a checkpoint needs.
        needs_hashes: bool,
    },
    /// Files under each worker's own data folder. No basket leaves its worker.
    OnWorkers {
        /// Which files.
        glob: String,
        /// How to read them.
        options: ReadOptions,
    },
}

/// The workers of one run. Dropping it ends the run on each.
pub struct Cluster {
    run: RunId,
    pace: Pace,
    /// The current shards, which between them hold every basket once.
    shards: Mutex<Shards>,
    /// Goes up whenever `shards` is replaced.
    generation: AtomicUsize,
    /// Shards that each hold every basket, which workers have read in order to search them.
    whole_shards: Mutex<Shards>,
    log: ReplayLog,
    chooser: Chooser,
    traffic: Arc<TrafficCounter>,
    workers: Workers,
}

enum Workers {
    Embedded(Kernel),
    /// Remote workers that have no baskets yet. Loading takes the pool out.
    Gathered(Option<Box<WorkerPool>>),
    Loaded(Box<Mutex<ShardManager>>),
}

/// What the workers have read.
pub(crate) struct Inventory {
    pub account: Account,
    pub labels: Labels,
    pub totals: Totals,
    /// For each worker that has files of its own, their hashes.
    pub own_files: Vec<Vec<u64>>,
}

impl Cluster {
    /// One worker inside this process, on the current rayon pool.
    pub fn embedded(kernel: Kernel) -> Cluster {
        Cluster::new(RunId(fastrand::u64(..)), Pace::embedded(), Workers::Embedded(kernel))
    }

    /// Starts a run on each of some running workers, which are reached through `around`.
    pub fn connect_in(around: Surroundings, workers: &RemoteWorkers) -> Result<Cluster, Error> {
        let run = RunId(fastrand::u64(..));
        let mut pool = Box::new(WorkerPool::new(workers.clone(), run, around)?);
        pool.gather()?;
        let capacities: Vec<_> = pool.peers.iter().map(|peer| peer.capacity).collect();
        let (pace, traffic) = (Pace::remote(&capacities), pool.context.traffic.clone());
        let strategy = if workers.hold_the_data { Strategy::Counts } else { workers.strategy };
        let chooser = Chooser::new(strategy, capacities);
        Ok(Cluster { traffic, chooser, ..Cluster::new(run, pace, Workers::Gathered(Some(pool))) })
    }

    fn new(run: RunId, pace: Pace, workers: Workers) -> Cluster {
        let (shards, generation, whole_shards, log, traffic) = Default::default();
        let chooser = Chooser::new(Strategy::Counts, Vec::new());
        Cluster { run, pace, shards, generation, whole_shards, log, chooser, traffic, workers }
    }

    /// Has the workers load their shards. It is called once, before any other request.
    pub(crate) fn load(
        &mut self,
        source: Source,
        observer: Observer<'_>,
    ) -> Result<Inventory, Error> {
        let (account, labels, totals, own_files, shards);
        match (&mut self.workers, source) {
            (Workers::Embedded(kernel), Source::Files(reader)) => {
                let running = reader.account();
                let (link, item_counts);
                (link, labels, item_counts) = Embedded::load(*kernel, reader, observer)?;
                (account, own_files) = (running.read(), Vec::new());
                let contents = Contents::of_only_shard(item_counts);
                shards = vec![Arc::new(Shard { link: Box::new(link), slices: vec![0], contents })];
                totals = Totals::of_shards(labels.len(), &shards);
            }
            (Workers::Gathered(pool), source) => {
                let is_shared = matches!(source, Source::Shared { .. });
                let pool = *pool.take().expect("it is loaded once");
                let supply: Box<dyn Supply> = match source {
                    Source::Files(reader) => Box::new(Dealt::new(reader, pool.peers.len())?),
                    Source::Shared { reader, patience, needs_hashes } => {
                        Box::new(Shared::new(reader, &patience, needs_hashes, pool.peers.len())?)
                    }
                    Source::OnWorkers { glob, options } => {
                        Box::new(Stores::new(glob, options, &pool.peers))
                    }
                };
                let manager;
                (manager, shards) = ShardManager::load(pool, supply, observer)?;
                (account, own_files) = (manager.supply.account(), manager.supply.own_files());
                labels = manager.labels.labels().clone();
                totals = manager.totals.clone().expect("loading adds them up");
                if is_shared {
                    self.chooser.share(&totals);
                }
                self.workers = Workers::Loaded(Box::new(manager.into()));
            }
            _ => {
                let cause = "worker embedded: it has no files of its own\n  try: `--workers`";
                return Err(Error::input(cause));
            }
        }
        self.log.labels_read = labels.len();
        self.publish(shards);
        Ok(Inventory { account, labels, totals, own_files })
    }

    /// Replaces the lost shards after `tries` tries of a step, unless another count stream has.
    fn recover(&self, tries: usize) -> Result<(), Error> {
        let mut manager = self.manager();
        self.publish(manager.recover(self.shards(), &self.log, tries)?);
        Ok(())
    }

    fn manager(&self) -> MutexGuard<'_, ShardManager> {
        let Workers::Loaded(manager) = &self.workers else { unreachable!("no remote worker") };
        manager.lock().expect("recovery does not panic")
    }

    /// Lets recovery be tried again after it has failed.
    pub(crate) fn forget_failure(&mut self) {
        if let Workers::Loaded(manager) = &mut self.workers {
            manager.get_mut().expect("recovery does not panic").failure = None;
        }
    }

    /// Moves baskets away from slow workers. Other count streams use the old shards meanwhile.
    fn relieve_stragglers(&self) {
        if let Workers::Loaded(manager) = &self.workers
            && let Ok(mut manager) = manager.try_lock()
            && let Some(shards) = manager.relieve(|| self.shards(), &self.log)
        {
            self.publish(shards);
        }
    }

    fn publish(&self, shards: Shards) {
        *self.shards.lock().expect("replacing does not panic") = shards;
        self.generation.fetch_add(1, Ordering::Release);
    }

    fn shards(&self) -> Shards {
        self.shards.lock().expect("replacing does not panic").clone()
    }

    fn generation(&self) -> usize {
        self.generation.load(Ordering::Acquire)
    }

    /// The baskets that each shard is ready to count.
    pub(crate) fn shard_baskets(&self) -> Vec<Count> {
        self.shards().iter().map(|shard| shard.baskets(self.log.counted())).collect()
    }

    /// How many baskets each worker holds, and what it has used. A lost one reports no usage.
    pub(crate) fn shares(&self) -> Vec<WorkerShare> {
        let (mut shares, shards) = (Vec::<WorkerShare>::new(), self.shards());
        for shard in &shards {
            let (address, baskets) = (shard.address().to_owned(), shard.baskets(Selection::ALL).0);
            match shares.iter_mut().find(|share| share.address == address) {
                Some(share) => share.baskets += baskets,
                None => {
                    let threads = shard.peer().map_or(self.pace.threads, |it| it.capacity.threads);
                    shares.push(WorkerShare { address, baskets, threads, usage: Usage::default() });
                }
            }
        }
        all_at_once(&mut shares, |share| {
            let oldest = shards.iter().find(|shard| shard.address() == share.address);
            share.usage = oldest.and_then(|shard| shard.link.usage().ok()).unwrap_or_default();
        });
        shares
    }

    pub(crate) fn derivation(&self) -> Option<&Derivation> {
        self.log.derivation.as_ref()
    }

    /// Bytes moved outside the passes since this was last called.
    pub(crate) fn take_traffic(&self) -> Traffic {
        self.traffic.take()
    }

    pub(crate) fn run(&self) -> RunId {
        self.run
    }

    pub(crate) fn pace(&self) -> Pace {
        self.pace
    }
}
