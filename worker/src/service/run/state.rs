//! What the `Run` call of one shard shares with its count streams and its computations.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use cobasket_common::RunId;
use cobasket_memory::Shortage;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};
use tonic::Status;

use crate::engine::Shard;
use crate::lock;
use crate::searcher::Search;
use crate::service::metrics::METRICS;
use crate::service::threads::ThreadClocks;
use crate::service::{State, coordinator_gone};

pub const MAX_SHARDS: usize = 256;

/// The most count streams on a shard: twice what a coordinator opens, as those of its last search
/// may still be closing.
const MAX_STREAMS: usize = 512;

/// One shard of one run.
pub struct ShardState {
    pub run: RunId,
    pub started: Instant,
    recoded: Mutex<Option<RecodedShard>>,
    search: Mutex<Option<Arc<Search>>>,
    streams: Arc<Semaphore>,
    is_over: watch::Sender<bool>,
    /// Whether the run was ended to keep the worker within its memory limit.
    is_starved: AtomicBool,
    /// The computations that have been started, and have not ended.
    computations: AtomicUsize,
    /// Goes up with each block or stretch of rows that a computation takes on.
    steps: AtomicU64,
    /// The CPU clocks of the threads that are reading the shard's files, if any are.
    readers: Mutex<Weak<ThreadClocks>>,
}

/// A shard that is ready to be counted.
#[derive(Clone)]
pub struct RecodedShard {
    pub shard: Arc<Shard>,
    pub items: usize,
}

/// How far the work on a shard has come.
#[derive(Clone, Copy)]
pub struct Progress {
    steps: u64,
    cpu: Duration,
}

impl Progress {
    /// Whether the work is stuck. A thread that waits for a lock or a disk may still wake now and
    /// then, so a little CPU time is no progress.
    pub fn is_no_further_than(self, a_pulse_ago: Progress) -> bool {
        const IDLE_CPU: Duration = Duration::from_millis(5);
        self.steps == a_pulse_ago.steps && self.cpu.abs_diff(a_pulse_ago.cpu) < IDLE_CPU
    }
}

impl ShardState {
    /// Counts one more step of work as progress. Returns false if the `Run` call has ended, so that
    /// nobody wants the step.
    pub fn begin_step(&self) -> bool {
        self.steps.fetch_add(1, Relaxed);
        !*self.is_over.borrow()
    }

    /// Ends the run for lack of memory.
    pub fn starve(&self) {
        self.is_starved.store(true, Relaxed);
        self.is_over.send_replace(true);
    }

    /// Fails if the run was ended for lack of memory, which is then the cause of any other error.
    pub fn check_memory(&self) -> Result<(), Status> {
        match self.is_starved.load(Relaxed) {
            true => Err(Status::resource_exhausted(Shortage::of_all_memory().to_string())),
            false => Ok(()),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.computations.load(Relaxed) > 0
    }

    /// `None` unless a computation is under way. Waiting behind another run on the `counting`
    /// threads counts as progress.
    pub fn progress(&self, counting: &ThreadClocks) -> Option<Progress> {
        let readers = lock(&self.readers).upgrade();
        let clocks = readers.as_deref().unwrap_or(counting);
        self.is_busy().then(|| Progress { steps: self.steps.load(Relaxed), cpu: clocks.read() })
    }

    pub async fn until_over(&self) {
        // The sender is `self`'s own, so the wait cannot fail.
        let _ = self.is_over.subscribe().wait_for(|&is_over| is_over).await;
    }

    /// Starts `work` on a counting thread, unless the call has ended by the time one is free.
    pub fn compute<T, F>(
        self: &Arc<Self>,
        work: F,
    ) -> impl Future<Output = Result<T, Status>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&ShardState) -> T + Send + 'static,
    {
        self.compute_on(None, work)
    }

    /// As [`compute`](Self::compute), on threads of its own, so that a disk that hangs holds up no
    /// other run.
    pub async fn read<T, F>(self: &Arc<Self>, state: &State, work: F) -> Result<T, Status>
    where
        T: Send + 'static,
        F: FnOnce(&ShardState) -> T + Send + 'static,
    {
        let permit = state.readers.clone().try_acquire_owned().map_err(|_| {
            Status::resource_exhausted(format!(
                "{MAX_SHARDS} reads of its files have not ended\n  try: checking its disk"
            ))
        })?;
        let clocks = Arc::new(ThreadClocks::default());
        let readers = Arc::downgrade(&clocks);
        *lock(&self.readers) = readers.clone();
        let pool = ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .start_handler(move |_| readers.upgrade().iter().for_each(|it| it.add_this_thread()))
            .build()
            .map_err(|error| {
                Status::resource_exhausted(format!("cannot start threads: {error}"))
            })?;
        self.compute_on(Some(&pool), move |held| (work(held), permit).0).await
    }

    /// Queues `work` at once, on `pool` or else on the counting threads, and awaits its result.
    fn compute_on<T, F>(
        self: &Arc<Self>,
        pool: Option<&ThreadPool>,
        work: F,
    ) -> impl Future<Output = Result<T, Status>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&ShardState) -> T + Send + 'static,
    {
        let (held, (sender, receiver)) = (self.clone(), oneshot::channel());
        held.computations.fetch_add(1, Relaxed);
        let job = move || {
            let started = Instant::now();
            // Rayon would abort the process on a panic, and with it every other run.
            let outcome = catch_unwind(AssertUnwindSafe(move || {
                let outcome = held.begin_step().then(|| work(&held));
                held.computations.fetch_sub(1, Relaxed);
                outcome
            }));
            METRICS.compute_seconds.inc_by(started.elapsed().as_secs_f64());
            if let Ok(result) = outcome {
                let _ = sender.send(result);
            }
        };
        match pool {
            Some(pool) => pool.spawn(job),
            None => rayon::spawn_fifo(job),
        }
        let bug = |_| Status::internal("the worker hit a bug; its log has the details");
        async move { receiver.await.map_err(bug)?.ok_or_else(coordinator_gone) }
    }

    /// Carries on a `Count` or `Search` call until it ends, or the run does.
    pub async fn attend(
        &self,
        call: impl Future<Output = Result<(), Status>>,
    ) -> Result<(), Status> {
        let outcome = tokio::select! {
            outcome = call => outcome,
            () = self.until_over() => Err(coordinator_gone()),
        };
        self.check_memory()?;
        outcome.inspect_err(|status| {
            tracing::debug!(run = %self.run, reason = status.message(), "a stream failed");
        })
    }

    /// Admits a count stream, which counts against the limit until the permit is dropped.
    pub fn open_stream(&self) -> Result<(RecodedShard, OwnedSemaphorePermit), Status> {
        let not_ready =
            || Status::invalid_argument("a count stream was opened before items were recoded");
        let permit = self.admit()?;
        Ok((lock(&self.recoded).clone().ok_or_else(not_ready)?, permit))
    }

    /// As [`open_stream`](Self::open_stream), for a search task.
    pub fn open_search(&self) -> Result<(Arc<Search>, OwnedSemaphorePermit), Status> {
        let not_ready = || Status::invalid_argument("a search was opened before it had a plan");
        let permit = self.admit()?;
        Ok((lock(&self.search).clone().ok_or_else(not_ready)?, permit))
    }

    fn admit(&self) -> Result<OwnedSemaphorePermit, Status> {
        self.streams.clone().try_acquire_owned().map_err(|_| {
            Status::out_of_range(format!(
                "a worker takes at most {MAX_STREAMS} count streams on a shard"
            ))
        })
    }

    pub fn replace_search(&self, search: Option<Search>) -> Option<Arc<Search>> {
        std::mem::replace(&mut *lock(&self.search), search.map(Arc::new))
    }

    pub fn set_recoded(&self, recoded: Option<RecodedShard>) {
        // Bound to a name, so that it is freed after the lock is released.
        let _old = std::mem::replace(&mut *lock(&self.recoded), recoded);
    }
}

/// Lists a shard among the worker's, until it is dropped.
pub struct ShardEntry {
    /// What calls to `Count` know the shard by.
    pub key: u64,
    pub held: Arc<ShardState>,
    state: Arc<State>,
}

impl ShardEntry {
    pub fn new(state: Arc<State>, run: RunId) -> Result<ShardEntry, Status> {
        let held = Arc::new(ShardState {
            run,
            started: Instant::now(),
            is_starved: false.into(),
            computations: 0.into(),
            steps: 0.into(),
            readers: Mutex::default(),
            recoded: Mutex::default(),
            search: Mutex::default(),
            streams: Arc::new(Semaphore::new(MAX_STREAMS)),
            is_over: watch::Sender::new(false),
        });
        let (key, mut shards) = (fastrand::u64(..), lock(&state.shards));
        if shards.len() >= MAX_SHARDS {
            return Err(Status::resource_exhausted(format!(
                "it holds {MAX_SHARDS} shards already\n  try: again when other runs have ended"
            )));
        }
        shards.insert(key, held.clone());
        drop(shards);
        Ok(ShardEntry { key, held, state })
    }
}

impl Drop for ShardEntry {
    fn drop(&mut self) {
        lock(&self.state.shards).remove(&self.key);
        self.held.is_over.send_replace(true);
        self.held.set_recoded(None);
        self.held.replace_search(None);
        tracing::info!(run = %self.held.run, "run ended; its data is freed");
    }
}
