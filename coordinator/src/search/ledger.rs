//! Keeps count of what a search has found and spent, and stops one that
//! outgrows its limits.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::cluster::Traffic;
use crate::error::Error;
use crate::query::{DEFAULT_MAX_RESULTS, Query};
use crate::sizes::binomial;
use crate::stats::Pass;

/// One lane's accounts, or the sum of several.
pub struct Ledger {
    query: Query,
    /// By the length of the core, then by the number of optional items.
    bundles: Vec<Vec<Bundles>>,
    /// By length. `frequent` holds only what was counted.
    passes: Vec<Pass>,
    /// Found since the last check against the limits.
    unchecked: Size,
    /// The most items in one frequent itemset, and that figure at the last check.
    longest: usize,
    longest_checked: usize,
}

/// The bundles of one shape.
#[derive(Clone, Copy, Default)]
struct Bundles {
    found: u64,
    /// Worked out when the first is found.
    each: Option<Size>,
}

/// What counts against the limits.
#[derive(Clone, Copy, Default)]
struct Size {
    /// Results, or for rules a lower bound on them.
    results: u64,
    /// Itemsets that have to be stored or gone through one by one.
    itemsets: u64,
}

impl Size {
    fn of_bundle(query: &Query, core: usize, optional: usize) -> Size {
        let lengths = query.lengths();
        let itemsets = lengths.itemsets(core, optional);
        match &query.rules {
            None => Size { results: itemsets, itemsets: 1 },
            Some(rules) => Size {
                results: lengths.certain_rules(core, optional, rules),
                itemsets: itemsets.max(1),
            },
        }
    }
}

impl Ledger {
    pub fn new(query: &Query) -> Ledger {
        Ledger {
            query: query.clone(),
            bundles: Vec::new(),
            passes: Vec::new(),
            unchecked: Size::default(),
            longest: 0,
            longest_checked: 0,
        }
    }

    /// Books `found` bundles of one shape.
    #[inline]
    pub fn record(&mut self, core: usize, optional: usize, found: u64) {
        let bundles = entry(entry(&mut self.bundles, core), optional);
        bundles.found += found;
        let each =
            *bundles.each.get_or_insert_with(|| Size::of_bundle(&self.query, core, optional));
        self.unchecked.results =
            self.unchecked.results.saturating_add(each.results.saturating_mul(found));
        self.unchecked.itemsets =
            self.unchecked.itemsets.saturating_add(each.itemsets.saturating_mul(found));
        self.longest = self.longest.max(if found > 0 { core + optional } else { 0 });
    }

    pub fn record_counting(&mut self, length: usize, candidates: u64, frequent: u64) {
        let pass = entry(&mut self.passes, length);
        pass.candidates += candidates;
        pass.frequent += frequent;
    }

    pub fn record_cost(&mut self, length: usize, time: Duration, traffic: Traffic) {
        let pass = entry(&mut self.passes, length);
        pass.seconds += time.as_secs_f64();
        pass.bytes_sent += traffic.sent;
        pass.bytes_received += traffic.received;
    }

    /// Moves a lane's accounts into these.
    pub fn absorb(&mut self, lane: &mut Ledger) {
        for (core, shapes) in lane.bundles.iter_mut().enumerate() {
            for (optional, bundles) in
                shapes.iter_mut().enumerate().filter(|(_, bundles)| bundles.found > 0)
            {
                entry(entry(&mut self.bundles, core), optional).found +=
                    std::mem::take(&mut bundles.found);
            }
        }
        for (length, pass) in std::mem::take(&mut lane.passes).into_iter().enumerate() {
            let traffic = Traffic { sent: pass.bytes_sent, received: pass.bytes_received };
            self.record_counting(length, pass.candidates, pass.frequent);
            self.record_cost(length, Duration::from_secs_f64(pass.seconds), traffic);
        }
    }

    /// Every pass from 1 on, with `elapsed` shared among those after the first.
    pub fn passes(&self, first: &Pass, elapsed: Duration) -> Vec<Pass> {
        let mut passes = self.passes.clone();
        let busy: f64 = passes.iter().map(|pass| pass.seconds).sum();
        for pass in &mut passes {
            pass.seconds *= elapsed.as_secs_f64() / busy.max(f64::MIN_POSITIVE);
        }
        *entry(&mut passes, 1) = first.clone();

        let mut frequent: Vec<u64> = Vec::new();
        let max_length = self.query.lengths().max;
        for (core, shapes) in self.bundles.iter().enumerate() {
            for (optional, bundles) in
                shapes.iter().enumerate().filter(|(_, bundles)| bundles.found > 0)
            {
                for length in core..=max_length.min(core + optional) {
                    let total = entry(&mut frequent, length);
                    *total = total.saturating_add(
                        binomial(optional, length - core).saturating_mul(bundles.found),
                    );
                }
            }
        }
        for (length, frequent) in frequent.into_iter().enumerate() {
            let pass = entry(&mut passes, length);
            pass.inferred = if length > 2 { frequent - pass.frequent } else { 0 };
            pass.candidates = pass.candidates.saturating_add(pass.inferred);
            pass.frequent = frequent;
        }
        let numbered = passes.into_iter().enumerate().map(|(length, pass)| Pass { length, ..pass });
        numbered.filter(|pass| pass.length == 1 || pass.candidates > 0).collect()
    }
}

#[inline]
fn entry<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}

/// The running size of the whole search, and the first error of any lane.
pub struct Limits {
    most: Size,
    results: AtomicU64,
    itemsets: AtomicU64,
    error: OnceLock<Error>,
}

impl Limits {
    pub fn new(query: &Query) -> Limits {
        let most = Size {
            results: query.max_results,
            itemsets: query.max_results.max(DEFAULT_MAX_RESULTS),
        };
        Limits { most, results: 0.into(), itemsets: 0.into(), error: OnceLock::new() }
    }

    /// Fails if the search has grown too large, or another lane has failed.
    pub fn check(&self, lane: &mut Ledger) -> Result<(), Error> {
        let add = |total: &AtomicU64, more: u64| {
            let before = total.update(Relaxed, Relaxed, |total| total.saturating_add(more));
            before.saturating_add(more)
        };
        let found = std::mem::take(&mut lane.unchecked);
        let mut size = Size {
            results: add(&self.results, found.results),
            itemsets: add(&self.itemsets, found.itemsets),
        };
        if std::mem::replace(&mut lane.longest_checked, lane.longest) < lane.longest {
            // Every subset of a frequent itemset is frequent, found yet or not.
            let subsets = lane.query.lengths().itemsets(0, lane.longest);
            let bounded =
                if lane.query.rules.is_some() { &mut size.itemsets } else { &mut size.results };
            *bounded = subsets.max(*bounded);
        }

        if size.results > self.most.results {
            Err(Error::TooManyResults { at_least: size.results })
        } else if size.itemsets > self.most.itemsets {
            Err(Error::TooManyItemsets { at_least: size.itemsets })
        } else if self.error.get().is_some() {
            Err(Error::Cluster("another lane has failed".to_owned()))
        } else {
            Ok(())
        }
    }

    pub fn itemsets(&self) -> u64 {
        self.itemsets.load(Relaxed)
    }

    /// Stops every lane. Only the first error is kept.
    pub fn stop(&self, error: Error) {
        self.error.get_or_init(|| error);
    }

    pub fn into_result(self) -> Result<(), Error> {
        self.error.into_inner().map_or(Ok(()), Err)
    }
}
