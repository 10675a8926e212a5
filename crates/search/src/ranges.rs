//! The level of single items, and how it is cut into ranges of first items.

use std::ops::Range;

use crate::level::{Covered, Member};
use crate::{Plan, sum};

/// The level at depth 0, which all the tasks of a process share.
pub struct FirstLevel {
    pub items: Vec<Member>,
    pub covered: Covered,
    /// The places of the items that may come first.
    pub rows: Range<u32>,
    /// The sum of their counts.
    pub counts: u64,
    /// The size of a range whose pairs are counted by one request.
    pub request: Size,
    /// For each basket of a row, its tallies in a reply are at most the first over the second.
    tallies_for_a_basket: (u64, u64),
    shards: u64,
}

/// What a range may add up to.
#[derive(Clone, Copy, Default)]
pub struct Size {
    counts: u64,
    /// The most tallies in one reply,
    in_one: u64,
    /// and in the replies of all shards.
    in_all: u64,
}

impl Size {
    pub fn of_counts(counts: u64) -> Size {
        Size { counts, in_one: u64::MAX, in_all: u64::MAX }
    }
}

impl FirstLevel {
    pub fn new(plan: &Plan<'_>) -> FirstLevel {
        let (items, pace) = (Member::first_level(plan), plan.pace);
        let rows = plan.places_of(&(0..plan.first_items as u32));
        let counts: u64 = items[..rows.len()].iter().map(|item| item.count.0).sum();
        let thresholds = sum::local_thresholds(plan.min_count, plan.shard_baskets.iter().copied());
        let least_threshold = thresholds.min().map_or(1, |threshold| threshold.0.max(1));
        FirstLevel {
            covered: Covered::new(&items, plan.skips_covered()),
            request: Size {
                counts: (counts / pace.least_ranges)
                    .min(pace.level_counts / pace.ranges_in_a_level),
                in_one: pace.tallies,
                in_all: pace.all_tallies,
            },
            tallies_for_a_basket: (plan.longest_basket.into(), least_threshold),
            shards: plan.shard_baskets.len() as u64,
            items,
            rows,
            counts,
        }
    }

    /// Cuts the frequent items among `rows` into ranges that each end once they reach `most`.
    pub fn cut(&self, rows: Range<u32>, most: Size) -> Vec<Range<u32>> {
        let (longest, threshold) = self.tallies_for_a_basket;
        let (mut ranges, mut size) = (Vec::<Range<u32>>::new(), Size::default());
        for (row, item) in rows.map(|row| (row, &self.items[row as usize])) {
            let has_room =
                size.counts < most.counts && size.in_one < most.in_one && size.in_all < most.in_all;
            match ranges.last_mut() {
                _ if !item.is_row() => continue,
                Some(range) if has_room => range.end = row + 1,
                _ => {
                    ranges.push(row..row + 1);
                    size = Size::default();
                }
            }
            let reportable = item.count.0.saturating_mul(longest) / threshold;
            size.counts += item.count.0;
            size.in_one += reportable.min(item.columns.into());
            size.in_all += reportable.min(u64::from(item.columns) * self.shards);
        }
        ranges
    }
}
