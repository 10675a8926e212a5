//! Pass 2 and later.
//!
//! The itemsets under each first item can be found without the others. So the
//! first items are cut into ranges, and several *lanes* each take a range at a
//! time through all its passes.

mod extensions;
mod lane;
mod ledger;
mod limits;
mod sum;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Instant;

use cobasket_common::{Count, TNorm, Unit};
use cobasket_worker::Shard;

pub use limits::Limits;

use crate::cluster::{Cluster, Pace};
use crate::error::Error;
use crate::query::{Kind, RuleQuery};
use crate::rivals::Rivals;
use crate::sizes::Lengths;
use crate::stats::{Event, Observer, Pass};
use crate::trie::Tree;
use lane::{Member, Searcher};
use ledger::Ledger;

/// What a search is for.
#[derive(Clone, Copy)]
pub struct Goal {
    pub lengths: Lengths,
    pub kind: Kind,
    /// A maximal itemset with a lower count is no result, though it is frequent.
    pub least_kept: Count,
    /// Present if rules will be derived from the itemsets.
    pub rules: Option<RuleQuery>,
    /// No later filter will make the answer smaller than the search can tell.
    pub is_unfiltered: bool,
    /// Counts will be looked up, which takes siblings in id order and no short itemset left out.
    pub is_for_lookup: bool,
    pub keeps_trees: bool,
}

impl Goal {
    /// Only to look up the counts of itemsets up to some length.
    pub fn subsets(max_length: usize) -> Goal {
        // No length is wanted for its own sake.
        let lengths = Lengths { min: usize::MAX, max: max_length, only_largest: false };
        Goal {
            lengths,
            kind: Kind::All,
            least_kept: Count(0),
            rules: None,
            is_unfiltered: true,
            is_for_lookup: true,
            keeps_trees: true,
        }
    }
}

/// One search over baskets that the workers are ready to count.
pub struct Plan<'a> {
    pub goal: Goal,
    pub min_count: Count,
    /// By item id.
    pub item_counts: &'a [Count],
    /// Only the itemsets that start with one of this many first items.
    pub first_items: usize,
    /// The candidates of pass 1.
    pub distinct_items: usize,
    pub shard_baskets: Vec<Count>,
    pub longest_basket: u32,
    /// The workers count each row against its earlier siblings too.
    pub both_ways: bool,
    /// Only the itemsets that some basket of this shard holds.
    pub guide: Option<Arc<Shard>>,
    pub rivals: Option<&'a Rivals>,
    /// Present if counts are sums of degrees.
    pub t_norm: Option<TNorm>,
}

impl Plan<'_> {
    /// The cluster's pace, in the unit of this search's counts.
    fn pace(&self, cluster: &Cluster) -> Pace {
        let pace = cluster.pace();
        Pace { level_counts: Unit::under(self.t_norm).times(Count(pace.level_counts)).0, ..pace }
    }
}

/// The outcome of a search.
pub struct Found {
    /// One for each range of first items, in order.
    pub trees: Vec<Tree>,
    pub passes: Vec<Pass>,
}

/// Runs the passes.
pub fn search(
    cluster: &Cluster,
    plan: &Plan<'_>,
    limits: &Limits,
    observer: Observer<'_>,
) -> Result<Found, Error> {
    let started = Instant::now();
    let items = Member::first_level(plan);
    let ranges = ranges(&items, plan, plan.pace(cluster));
    let total = ranges.iter().map(Range::len).sum();
    let trees: Vec<OnceLock<Tree>> = ranges.iter().map(|_| OnceLock::new()).collect();
    let next_range = AtomicUsize::new(0);
    let mut ledger = Ledger::new(plan.goal);
    ledger.record_counting(1, plan.distinct_items as u64, 0);
    let finished = Mutex::new((0, ledger));

    let run_lane = || {
        let mut searcher = Searcher::new(cluster, plan, limits)?;
        loop {
            let index = next_range.fetch_add(1, Relaxed);
            let Some(range) = ranges.get(index) else { return Ok(()) };
            let tree = searcher.search(&items, range.clone())?;
            if plan.goal.keeps_trees {
                let kept = tree.keep()?;
                trees[index].get_or_init(|| kept);
            }
            let (done, ledger) = &mut *finished.lock().expect("no lane panics");
            *done += range.len();
            ledger.absorb(searcher.ledger());
            observer(Event::Searched {
                done: *done,
                total,
                passes: &|| ledger.passes(started.elapsed()),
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
    limits.first_error()?;

    let passes = finished.into_inner().expect("no lane panics").1.passes(started.elapsed());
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

/// Cuts the frequent first items into ranges of similar work, whose pairs fit in a reply.
fn ranges(items: &[Member], plan: &Plan<'_>, pace: Pace) -> Vec<Range<u32>> {
    let frequent =
        (0..).zip(&items[..plan.first_items]).filter(|(_, item)| item.count >= plan.min_count);
    let total: u64 = frequent.clone().map(|(_, item)| item.count.0).sum();
    let most_counts =
        (total / (pace.lanes as u64 * pace.ranges_per_lane)).min(pace.level_counts / 16);
    let least_floor = sum::floors(plan).into_iter().min().map_or(1, |floor| floor.0);

    let mut ranges: Vec<Range<u32>> = Vec::new();
    let (mut counts, mut tallies) = (0, 0);
    for (row, item) in frequent {
        match ranges.last_mut() {
            Some(range) if counts < most_counts && tallies < pace.tallies => range.end = row + 1,
            _ => {
                ranges.push(row..row + 1);
                (counts, tallies) = (0, 0);
            }
        }
        counts += item.count.0;
        tallies += u64::from(item.columns)
            .min(item.count.0.saturating_mul(plan.longest_basket.into()) / least_floor);
    }
    ranges
}
