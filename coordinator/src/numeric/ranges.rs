//! Cuts a column into base intervals, and merges neighbours (Srikant and Agrawal, 1996).

use cobasket_common::{Bucket, Count};

use super::Division;
use super::distribution::Distribution;

/// The buckets that start intervals of about equal counts. Equal values stay together.
pub fn equal_depth(values: &mut Distribution, bins: usize) -> Vec<usize> {
    if values.has_at_most(bins) {
        return (0..values.buckets().len()).collect();
    }
    let (all, bins) = (values.whole().count.0, bins as u64);
    let start = |bin: u64| {
        let ties = values.at((all * bin).div_ceil(bins));
        let is_nearer_below = 2 * all * bin < bins * (ties.below + ties.through);
        ties.bucket + usize::from(!is_nearer_below)
    };
    (1..bins).map(start).collect()
}

/// `starts` are the buckets that start intervals. A merged range must have a count that `may_merge`.
pub fn divide(
    values: &mut Distribution,
    mut starts: Vec<usize>,
    may_merge: impl Fn(Count) -> bool,
) -> Division {
    let is_quantity = !values.has_at_most(2);
    starts.extend([0, values.buckets().len()]);
    starts.sort_unstable();
    starts.dedup();
    let union = |buckets: &[Bucket]| buckets.iter().copied().fold(Bucket::EMPTY, Bucket::union);
    let intervals: Vec<Bucket> =
        starts.windows(2).map(|ends| union(&values.buckets()[ends[0]..ends[1]])).collect();

    let mut merged = Vec::new();
    for first in 0..intervals.len() {
        let lasts = (first + 1..intervals.len())
            .take_while(|&last| may_merge(union(&intervals[first..=last]).count));
        merged.extend(lasts.map(|last| (first, last)));
    }
    Division::Ranges { intervals, merged, is_quantity }
}
