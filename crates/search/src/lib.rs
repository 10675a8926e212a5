//! Pass 2 and later, over any [`Shards`]. `algorithm.rs` is the search; the rest is bookkeeping.

mod algorithm;
mod archive;
mod branch;
mod count;
mod effort;
mod extensions;
mod level;
mod limits;
mod pace;
mod ranges;
mod remote;
mod schedule;
mod searcher;
mod shards;
mod stats;
mod sum;
mod task;

use std::ops::Range;

use cobasket_common::{Count, ItemId, TNorm};
use cobasket_patterns::{ExclusiveItems, Kind, Lengths, RuleQuery};
use serde::{Deserialize, Serialize};

pub use archive::{Accounts, Archive, Finished};
pub use count::count;
pub use effort::{Effort, Spent, Traffic, Trip, cost_of_loading};
pub use limits::Limits;
pub use pace::{Capacity, Pace};
pub use remote::{Garbled, WorkerPlan};
pub use schedule::{Assignment, Found, Schedule};
pub use shards::{Fault, Round, Shards};

/// What a search is for.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Goal {
    /// The lengths of the itemsets to keep.
    pub lengths: Lengths,
    /// Which frequent itemsets to keep.
    pub kind: Kind,
    /// A maximal itemset with a lower count is no result, though it is frequent.
    pub least_kept: Count,
    /// Present if rules will be derived from the itemsets.
    pub rules: Option<RuleQuery>,
    /// No later filter will make the answer smaller than the search can tell.
    pub is_unfiltered: bool,
    /// Counts will be looked up, which takes siblings in id order and no short itemset left out.
    pub is_for_lookup: bool,
    /// False if only the number of itemsets is wanted.
    pub keeps_trees: bool,
}

impl Goal {
    /// Only to look up the counts of itemsets up to some length.
    pub fn subsets(max_length: usize) -> Goal {
        // No itemset is a result, whatever its length.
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
    /// What it is for.
    pub goal: Goal,
    /// The count that makes an itemset frequent.
    pub min_count: Count,
    /// The items of these baskets with their counts, in id order. Workers know each by its place here.
    pub items: &'a [(ItemId, Count)],
    /// How many items have ids, in these baskets or others.
    pub ids: usize,
    /// Only the itemsets that start with an id below this.
    pub first_items: usize,
    /// The candidates of pass 1.
    pub distinct_items: usize,
    /// The most items in a basket.
    pub longest_basket: u32,
    /// The workers count each row against its earlier siblings too.
    pub both_ways: bool,
    /// The items that may not meet.
    pub exclusive: Option<&'a ExclusiveItems>,
    /// Present if counts are sums of degrees.
    pub t_norm: Option<TNorm>,
    /// How the work is cut up.
    pub pace: Pace,
    /// The number of baskets in each shard.
    pub shard_baskets: Vec<Count>,
}

impl Plan<'_> {
    /// The places in `items` of the ids in a range.
    pub fn places_of(&self, ids: &Range<u32>) -> Range<u32> {
        let place = |id| self.items.partition_point(|&(item, _)| item.0 < id) as u32;
        place(ids.start)..place(ids.end)
    }

    /// Among exclusive items or degrees, a member that is covered may still lead to a result.
    fn skips_covered(&self) -> bool {
        self.goal.kind != Kind::All && self.exclusive.is_none() && self.t_norm.is_none()
    }

    fn ids_at(&self, places: &Range<u32>) -> Range<u32> {
        self.items[places.start as usize].0.0..self.items[places.end as usize - 1].0.0 + 1
    }
}
