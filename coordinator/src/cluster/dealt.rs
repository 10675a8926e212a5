//! Baskets that the coordinator reads and deals, and so can deal again.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, mpsc};
use std::thread;
use std::time::Duration;

use cobasket_common::Error;
use cobasket_input::{Account, Block, Reader, ReplayableInput, RunningAccount};
use cobasket_memory::Folder;
use cobasket_patterns::{Event, Observer};
use cobasket_search::Fault;
use rayon::ThreadPoolBuilder;

use super::balance::{SLICES_PER_WORKER, StragglerWatch, share_out};
use super::link::{all_at_once, without_lost};
use super::peer::named;
use super::pool::WorkerPool;
use super::remote::Remote;
use super::supply::{Arrival, Need, Supply, loads};

/// While other workers wait, a lost one gets no longer than this to show that it is back.
pub(super) const RETURN_TIMEOUT: Duration = Duration::from_secs(1);

/// How often the workers are checked while no block is dealt.
const CHECK_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Dealt {
    replayable: Arc<Mutex<ReplayableInput>>,
    running: RunningAccount,
    /// The account of the first deal. A later one counts the same rows again.
    account: Account,
    slices: usize,
    has_dealt: bool,
}

/// What the threads of one deal share.
#[derive(Default)]
struct Deal {
    /// The shards being loaded. One that is given up is `None`, and its blocks are dropped.
    sinks: Mutex<Vec<Option<Arc<Remote>>>>,
    bytes_read: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Dealt {
    pub fn new(reader: Reader, workers: usize) -> Result<Dealt, Error> {
        Ok(Dealt {
            running: reader.account(),
            account: Account::default(),
            replayable: Arc::new(reader.into_replayable(workers, spool_file)?.into()),
            slices: workers * SLICES_PER_WORKER,
            has_dealt: false,
        })
    }

    /// Deals the input, on another thread so that a stalled pipe cannot hide a lost worker.
    fn deal(
        &self,
        deal: &Arc<Deal>,
        shard_of_slice: Vec<usize>,
        mut check_workers: impl FnMut() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (wake, woken) = mpsc::sync_channel(1);
        let (replayable, shared) = (self.replayable.clone(), deal.clone());
        // Another thread would get the global pool, whatever the size of the caller's.
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool =
            pool.map_err(|error| Error::resources(format!("cannot start threads: {error}")))?;
        let dealer = thread::spawn(move || {
            let add = |shard, block| {
                let added = shared.add(shard, block);
                // If the channel is full, the other thread is about to wake anyway.
                let _ = wake.try_send(());
                added
            };
            pool.install(|| {
                replayable.lock().expect("one deal at a time").deal(&shard_of_slice, &add)
            })
        });
        while woken.recv_timeout(CHECK_INTERVAL) != Err(mpsc::RecvTimeoutError::Disconnected) {
            check_workers().inspect_err(|_| deal.cancel())?;
        }
        dealer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Supply for Dealt {
    fn slices(&self) -> usize {
        self.slices
    }

    fn account(&self) -> Account {
        self.account.clone()
    }

    fn can_move(&self) -> bool {
        true
    }

    fn load(
        &mut self,
        pool: &mut WorkerPool,
        need: &Need<'_>,
        observer: Observer<'_>,
    ) -> Result<Vec<Arrival>, Error> {
        let is_first = !std::mem::replace(&mut self.has_dealt, true);
        if need.welcomes_back && !is_first {
            pool.discover(RETURN_TIMEOUT);
        }
        pool.await_any()?;
        let (peers, shares): (Vec<_>, Vec<_>) =
            share_out(need.slices, loads(pool, need.held, |shard| shard.slices.len()))
                .into_iter()
                .unzip();
        if !is_first {
            let share = (100 * need.slices.len()).div_ceil(self.slices);
            pool.context
                .tell(&format!("dealing {share}% of the input again, to {}", named(&peers)));
        }
        let sink = |opened| Ok(Fault::unless_lost(opened)?.map(Arc::new));
        let sinks =
            pool.open_shards(&peers).into_iter().map(sink).collect::<Result<Vec<_>, Error>>()?;
        let deal = Arc::new(Deal { sinks: sinks.into(), ..Deal::default() });

        // Slices that are held already go to a shard that has no sink.
        let mut shard_of_slice = vec![shares.len(); self.slices];
        for (shard, share) in shares.iter().enumerate() {
            share.iter().for_each(|&slice| shard_of_slice[slice] = shard);
        }
        let network = pool.context.network.clone();
        let loads = peers.iter().cloned().zip(shares.iter().map(Vec::len));
        let (mut watch, mut has_stragglers) =
            (StragglerWatch::new(loads.collect(), network.now()), false);
        self.deal(&deal, shard_of_slice, || {
            // Stragglers are judged only while bytes move, as a stall may be momentary.
            if let (true, bytes @ 1..) = (is_first, deal.bytes_read.swap(0, Relaxed)) {
                observer(Event::Read(bytes));
                has_stragglers |= watch.finds_stragglers(network.now(), Duration::ZERO);
            }
            deal.clear_sinks(has_stragglers)?;
            pool.await_any()
        })?;

        if is_first {
            self.account = self.running.read();
        }

        let sinks = std::mem::take(&mut *deal.sinks());
        let with_sink =
            sinks.into_iter().zip(shares).filter_map(|(sink, share)| Some((sink?, share)));
        without_lost(all_at_once(with_sink, |(remote, slices)| {
            let remote = Arc::into_inner(remote).expect("the deal has ended");
            Ok(Arrival { listing: remote.end_input()?, remote, slices })
        }))
    }
}

impl Deal {
    fn add(&self, shard: usize, block: Block) -> Result<(), Error> {
        if self.is_cancelled.load(Relaxed) {
            return Err(Error::resources("the run has ended"));
        }
        self.bytes_read.fetch_add(block.source_bytes(), Relaxed);
        let Some(remote) = self.sinks().get(shard).cloned().flatten() else { return Ok(()) };
        // After a loss the deal goes on, and the lost slices are dealt when it has ended.
        Fault::unless_lost(remote.add(block)).map(drop)
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        self.sinks().clear();
    }

    /// Gives up the shards of lost workers, and perhaps of slow ones. Fails if a worker has failed.
    fn clear_sinks(&self, of_slow_workers: bool) -> Result<(), Error> {
        for sink in self.sinks().iter_mut() {
            let Some(remote) = sink else { continue };
            let is_lost = Fault::unless_lost(remote.check())?.is_none();
            if is_lost || (of_slow_workers && remote.holder().is_slow()) {
                *sink = None;
            }
        }
        Ok(())
    }

    fn sinks(&self) -> MutexGuard<'_, Vec<Option<Arc<Remote>>>> {
        self.sinks.lock().expect("changing a sink does not panic")
    }
}

/// A temporary file for input that can be read only once. It goes in the folder for spilling, which
/// is on a disk if any usual one is.
fn spool_file() -> std::io::Result<std::fs::File> {
    tempfile::tempfile_in(Folder::choose().map_err(std::io::Error::other)?.path())
}
