//! The ranks of baskets, and a short account of where those of a part lie.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::varint::read_field;

/// Enough for a part to mix a few series of keys, such as sales and refunds.
const MOST_SPANS: usize = 16;

/// The rank of a basket's key: its digits as one number, after a hash of the rest.
///
/// Any function of the key would give the right baskets. This one puts `R-1041` next to `R-1042`,
/// so that a part whose keys count up lies in few slices.
pub(super) fn of_key(key: &[u8]) -> u64 {
    let (mut number, mut shape) = (0_u64, 0_u64);
    for &byte in key {
        let mark = if byte.is_ascii_digit() { b'0' } else { byte };
        shape = (shape.rotate_left(23) ^ u64::from(mark)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if byte.is_ascii_digit() {
            number = number.wrapping_mul(10).wrapping_add((byte - b'0').into());
        }
    }
    // The top bit is left free, so that every rank has one after it.
    shape.wrapping_add(number) & (u64::MAX >> 1)
}

/// The rank of the baskets in one stretch of a part, where each row is a basket.
pub(super) fn of_stretch(part: u32, stretch: u64) -> u64 {
    (u64::from(part) << 31) + stretch
}

/// Calls `each` with every run of pairs that have one key, and with that key's rank.
pub(super) fn for_each_run(pairs: &[u8], mut each: impl FnMut(u64, &[u8])) {
    let (mut rest, mut run) = (pairs, None);
    loop {
        let end = pairs.len() - rest.len();
        let key = read_field(&mut rest);
        if key.is_none_or(|key| !key.is_empty()) {
            run.into_iter().for_each(|(rank, start)| each(rank, &pairs[start..end]));
            let Some(key) = key else { return };
            run = Some((of_key(key), end));
        }
        read_field(&mut rest);
    }
}

/// The first of some `ranges`, which are in order, that shares a rank with `span`.
pub(super) fn meeting<'a>(ranges: &'a [Range<u64>], span: &Range<u64>) -> Option<&'a Range<u64>> {
    ranges.get(ranges.partition_point(|it| it.end <= span.start)).filter(|it| it.start < span.end)
}

/// Where some ranks lie.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Spread {
    /// Ranges, in order, that between them hold every rank.
    pub spans: Vec<Range<u64>>,
    /// The ranks with the least hashes, which are a fair sample of the distinct ones.
    pub samples: Vec<u64>,
    /// The bytes of their blocks.
    pub weight: u64,
}

impl Spread {
    pub fn of(mut ranks: Vec<u64>, weight: usize, samples: usize) -> Spread {
        ranks.sort_unstable();
        ranks.dedup();
        let spans = ranks.iter().map(|&rank| rank..rank + 1).collect();
        Spread { spans, samples: ranks, weight: weight as u64 }.shortened(samples)
    }

    pub fn merge(mut self, other: &Spread, samples: usize) -> Spread {
        self.spans.extend_from_slice(&other.spans);
        self.spans.sort_unstable_by_key(|it| it.start);
        self.samples.extend_from_slice(&other.samples);
        self.samples.sort_unstable();
        self.samples.dedup();
        self.weight += other.weight;
        self.shortened(samples)
    }

    /// Closes all but the widest gaps between the spans.
    fn shortened(mut self, samples: usize) -> Spread {
        close_gaps(&mut self.spans, 0);
        if self.spans.len() > MOST_SPANS {
            let mut gaps: Vec<u64> =
                self.spans.windows(2).map(|it| it[1].start - it[0].end).collect();
            let widest_closed = *gaps.select_nth_unstable(self.spans.len() - 1 - MOST_SPANS).1;
            close_gaps(&mut self.spans, widest_closed);
        }
        if self.samples.len() > samples {
            let hashed = |&rank: &u64| (xxh3_64(&rank.to_le_bytes()), rank);
            let mut all: Vec<_> = self.samples.iter().map(hashed).collect();
            self.samples = all.select_nth_unstable(samples).0.iter().map(|it| it.1).collect();
        }
        self.spans.shrink_to_fit();
        self
    }
}

/// Joins ranges, which are in order of their starts, that lie no more than `widest` apart.
pub(super) fn close_gaps(ranges: &mut Vec<Range<u64>>, widest: u64) {
    ranges.dedup_by(|next, kept| {
        let joins = next.start.saturating_sub(kept.end) <= widest;
        kept.end = if joins { kept.end.max(next.end) } else { kept.end };
        joins
    });
}

#[test]
fn few_spans_hold_every_rank_and_leave_out_later_keys_of_each_series() {
    let keys = |numbers: Range<u64>| {
        let series = |it| [format!("{it}"), format!("C{it}"), format!("north\0R-{it:07}")];
        numbers.step_by(7).flat_map(series).map(|key| of_key(key.as_bytes())).collect::<Vec<_>>()
    };
    let spread = Spread::of(keys(900..5000), 1, 8).merge(&Spread::of(keys(5000..9000), 1, 8), 8);
    let is_held = |rank: u64| meeting(&spread.spans, &(rank..rank + 1)).is_some();
    assert!(spread.spans.len() <= MOST_SPANS && spread.samples.len() == 8);
    assert!(keys(900..5000).into_iter().chain(keys(5000..9000)).all(is_held));
    assert!(!keys(9000..20_000).into_iter().any(is_held));
}
