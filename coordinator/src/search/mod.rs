//! Pass 2 and later.
//!
//! The itemsets under each first item can be found without the others. So the
//! first items are cut into ranges, and several *lanes* each take a range at a
//! time through all its passes.

mod lane;
mod ledger;
mod sum;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::Instant;

use cobasket_common::Count;

use crate::cluster::{Cluster, Pace};
use crate::error::Error;
use crate::itemsets::Tree;
use crate::query::Query;
use crate::stats::{Event, Observer, Pass};
use crate::vocabulary::Vocabulary;
use lane::{Member, Searcher};
use ledger::{Ledger, Limits};

/// The most tallies that a reply can hold, unless a single row has more.
const MAX_TALLIES: u64 = 1 << 21;

/// What pass 1 settled.
pub struct Plan<'a> {
    pub query: &'a Query,
    pub vocabulary: &'a Vocabulary,
    pub min_count: Count,
    /// The floor of each shard.
    pub floors: Vec<Count>,
    pub longest_basket: u32,
    pub first_pass: Pass,
}

/// The outcome of a search.
pub struct Found {
    /// One for each range of first items, in order.
    pub trees: Vec<Tree>,
    pub passes: Vec<Pass>,
}

/// Runs the passes.
pub fn search(cluster: &Cluster, plan: &Plan<'_>, observer: Observer<'_>) -> Result<Found, Error> {
    let started = Instant::now();
    let items = Member::first_level(plan.vocabulary);
    let ranges = ranges(&items, plan, cluster.pace());
    let trees: Vec<OnceLock<Tree>> = ranges.iter().map(|_| OnceLock::new()).collect();
    let next_range = AtomicUsize::new(0);
    let limits = Limits::new(plan.query);
    let finished = Mutex::new((0, Ledger::new(plan.query)));

    let run_lane = || {
        let mut searcher = Searcher::new(cluster, plan, &limits)?;
        loop {
            let index = next_range.fetch_add(1, Relaxed);
            let Some(range) = ranges.get(index) else { return Ok(()) };
            let tree = searcher.search(&items, range.clone())?;
            if !(plan.query.count_only && plan.query.rules.is_none()) {
                trees[index].get_or_init(|| tree.to_fit());
            }
            let (done, ledger) = &mut *finished.lock().expect("no lane panics");
            *done += range.len();
            ledger.absorb(searcher.ledger());
            observer(Event::Searched {
                done: *done,
                total: items.len(),
                passes: &|| ledger.passes(&plan.first_pass, started.elapsed()),
            });
        }
    };
    let run_lane = || run_lane().unwrap_or_else(|error| limits.stop(error));
    thread::scope(|scope| {
        for _ in 1..cluster.pace().lanes.min(ranges.len()) {
            scope.spawn(run_lane);
        }
        run_lane();
    });
    limits.into_result()?;

    let (_, ledger) = finished.into_inner().expect("no lane panics");
    let passes = ledger.passes(&plan.first_pass, started.elapsed());
    for pass in &passes {
        tracing::info!(
            length = pass.length,
            candidates = pass.candidates,
            frequent = pass.frequent,
            seconds = pass.seconds,
            "pass"
        );
    }
    Ok(Found { trees: trees.into_iter().filter_map(OnceLock::into_inner).collect(), passes })
}

/// Cuts the first items into ranges of similar work, whose pairs fit in a reply.
fn ranges(items: &[Member], plan: &Plan<'_>, pace: Pace) -> Vec<Range<u32>> {
    let total: u64 = items.iter().map(|item| item.count.0).sum();
    let most_counts =
        (total / (pace.lanes as u64 * pace.ranges_per_lane)).min(pace.level_counts / 16);
    let least_floor = plan.floors.iter().min().map_or(1, |floor| floor.0);

    let mut ranges = Vec::new();
    let (mut start, mut counts, mut tallies) = (0, 0, 0);
    for (end, item) in (1..).zip(items) {
        let later = items.len() as u64 - u64::from(end);
        counts += item.count.0;
        tallies += later.min(item.count.0.saturating_mul(plan.longest_basket.into()) / least_floor);
        if counts >= most_counts || tallies >= MAX_TALLIES || later == 0 {
            ranges.push(start..end);
            (start, counts, tallies) = (end, 0, 0);
        }
    }
    ranges
}
