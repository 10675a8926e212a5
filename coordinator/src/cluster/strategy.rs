//! Whether the workers divide the baskets or the search, and the change from one to the other.
//!
//! Counting costs messages for every frequent itemset. Dividing the search costs each worker a copy
//! of all the baskets, once. `auto` counts until the messages promise to cost more than the copy.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use cobasket_common::{Error, Recoding};
use cobasket_patterns::{Observer, Strategies, Strategy};
use cobasket_search::{Archive, Capacity, Found, Limits, Plan, Schedule, Traffic};

use super::copy::BasketCopy;
use super::{CandidateFilter, Cluster, CountStreams, Totals, searchers};

/// A copy of up to this many items in baskets takes no longer than counting takes to get going.
const SMALL_COPY: u64 = 1 << 20;

/// A worker keeps its baskets beside their index, in case they are to be copied, up to this many.
const MOST_KEPT: u64 = 1 << 24;

/// The memory that `auto` wants a worker to have for each item in a basket of its copy.
const BYTES_FOR_AN_ENTRY: u64 = 64;

/// Copying an item in a basket to one worker takes as long as this many bytes of counts.
const BYTES_WORTH_AN_ENTRY: f64 = 0.6;

/// To read an item from shared storage takes as long as to copy this many.
const READING_OVER_COPYING: u64 = 3;

/// The share of the copy's cost that counting must have spent, before its pace is believed.
const LEAST_TRIAL: f64 = 0.1;

/// Chooses a strategy for each search.
pub(super) struct Chooser {
    strategy: Strategy,
    capacities: Vec<Capacity>,
    /// The items of all the baskets in shared storage, which a worker reads to make any copy.
    shared_entries: Option<u64>,
    /// Present if the baskets that are being mined may be copied.
    copyable: Option<Copyable>,
    pub copy: OnceLock<BasketCopy>,
    /// The bytes of the count streams since the items were last numbered.
    counted_bytes: AtomicU64,
    used: Mutex<Option<Strategies>>,
}

struct Copyable {
    recoding: Recoding,
    /// What a copy costs, as items in baskets.
    entries: u64,
    needs_trial: bool,
}

impl Chooser {
    pub fn new(strategy: Strategy, capacities: Vec<Capacity>) -> Chooser {
        let (shared_entries, copyable, copy, counted_bytes, used) = Default::default();
        Chooser { strategy, capacities, shared_entries, copyable, copy, counted_bytes, used }
    }

    /// Notes that the workers read the baskets, which have these `totals`, from shared storage.
    pub fn share(&mut self, totals: &Totals) {
        self.shared_entries = Some(totals.counts.iter().map(|count| count.0).sum());
    }

    pub fn is_shared(&self) -> bool {
        self.shared_entries.is_some()
    }

    pub fn note(&self, traffic: Traffic) {
        if self.copyable.is_some() {
            self.counted_bytes.fetch_add(traffic.sent + traffic.received, Relaxed);
        }
    }

    /// `None` if baskets with this many `entries` are only to be counted, or else whether that is
    /// to be tried first. `least` is the minimum count, in baskets.
    fn needs_trial(&self, entries: u64, least: u64) -> Option<bool> {
        let workers = self.capacities.len() as u64;
        let memory = self.capacities.iter().map(|worker| worker.memory).min().unwrap_or(0);
        // A shard whose local threshold is this low reports nearly every pair that it holds.
        let reports_all = least <= 3 * workers;
        match self.strategy {
            Strategy::Counts => None,
            Strategy::Search => Some(false),
            Strategy::Auto if entries > memory / BYTES_FOR_AN_ENTRY => None,
            Strategy::Auto if entries <= SMALL_COPY || reports_all => Some(false),
            Strategy::Auto => (entries <= MOST_KEPT * workers).then_some(true),
        }
    }

    /// Whether the rest of a search, of which this share is `done`, had better have a copy.
    fn repays(&self, copyable: &Copyable, done: impl Fn() -> f64) -> bool {
        let copying = BYTES_WORTH_AN_ENTRY * copyable.entries as f64 * self.capacities.len() as f64;
        let spent = self.counted_bytes.load(Relaxed) as f64 / copying;
        spent >= LEAST_TRIAL && spent * (1.0 - done()) >= done()
    }

    fn record(&self, now: Strategies) {
        let used = &mut *self.used.lock().expect("recording does not panic");
        *used = Some(used.filter(|&used| used != now).map_or(now, |_| Strategies::Both));
    }
}

impl Cluster {
    /// Gets ready to search baskets that hold this many `entries` between them, down to a count of
    /// `least` baskets.
    pub(crate) fn prepare(
        &mut self,
        recoding: Recoding,
        entries: u64,
        least: u64,
    ) -> Result<(), Error> {
        let entries = self.chooser.shared_entries.map_or(entries, |all| READING_OVER_COPYING * all);
        let needs_trial = self.chooser.needs_trial(entries, least);
        (self.log.recoding, self.chooser.copyable) = (None, None);
        self.chooser.copy.take();
        *self.chooser.counted_bytes.get_mut() = 0;
        let Some(needs_trial) = needs_trial else { return self.recode(recoding) };
        let recoding = Recoding { keep_baskets: true, ..recoding };
        self.chooser.copyable = Some(Copyable { recoding, entries, needs_trial });
        if needs_trial { self.prepare_to_count() } else { Ok(()) }
    }

    /// Has the shards indexed, if they were only going to be copied.
    pub(crate) fn prepare_to_count(&mut self) -> Result<(), Error> {
        match &self.chooser.copyable {
            Some(copyable) if self.log.recoding.is_none() => self.recode(copyable.recoding.clone()),
            _ => Ok(()),
        }
    }

    /// Searches the baskets that were [prepared](Self::prepare). A `filter` is in this process, so
    /// the shards must then be [ready to count](Self::prepare_to_count).
    pub(crate) fn search(
        &self,
        plan: &Plan<'_>,
        filter: Option<&CandidateFilter>,
        limits: &Limits<'_>,
        archive: Option<&dyn Archive>,
        observer: Observer<'_>,
    ) -> Result<Found, Error> {
        let chooser = &self.chooser;
        let copyable = chooser.copyable.as_ref().filter(|_| filter.is_none());
        let counts = copyable.is_none_or(|it| it.needs_trial && chooser.copy.get().is_none());
        let range = (!counts).then(|| searchers::range_counts(plan));
        let schedule = Schedule::new(plan, range, limits, archive, observer)?;
        if counts {
            self.announce(Strategies::Counts);
            let is_enough =
                || copyable.is_some_and(|it| chooser.repays(it, || schedule.share_done()));
            schedule.search(|| CountStreams::new(self, filter), is_enough);
        }
        if let Some(copyable) = copyable.filter(|_| !schedule.has_ended()) {
            self.announce(Strategies::Search);
            searchers::search(self, &schedule, self.copy(&copyable.recoding)?);
        }
        schedule.finish()
    }

    /// What the workers have divided since this was last called. `None` if there are none.
    pub(crate) fn take_strategies(&self) -> Option<Strategies> {
        self.chooser.used.lock().expect("recording does not panic").take()
    }

    fn announce(&self, strategy: Strategies) {
        if !self.is_embedded() {
            tracing::info!(run = %self.run, %strategy, "dividing the work");
            self.chooser.record(strategy);
        }
    }

    fn copy(&self, recoding: &Recoding) -> Result<&BasketCopy, Error> {
        if let Some(copy) = self.chooser.copy.get() {
            return Ok(copy);
        }
        let copy = self.make_copy(recoding)?;
        Ok(self.chooser.copy.get_or_init(|| copy))
    }
}
