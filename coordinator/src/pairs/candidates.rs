//! The pairs that are expected often enough to pass as bought apart, and which of them have met.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cobasket_common::{Error, ItemId};
use cobasket_memory::{Lease, Shortage};

/// A bit for each such pair. Items go by their ranks, and each is paired with some that rank before it.
pub struct Candidates {
    /// The first bit of each item, and the end of the last.
    starts: Vec<usize>,
    met: Vec<AtomicU64>,
    _lease: Lease,
}

impl Candidates {
    /// The pairs whose `norms`, which are in descending order, multiply to at least `least`.
    pub fn new(norms: &[(f64, ItemId)], least: f64) -> Result<Candidates, Error> {
        let (mut starts, mut lease) = (vec![0], Lease::default());
        for (rank, &(norm, _)) in norms.iter().enumerate() {
            starts.push(starts[rank] + norms[..rank].partition_point(|it| norm * it.0 >= least));
        }
        let words = starts[norms.len()].div_ceil(64);
        if !lease.insist(words * size_of::<AtomicU64>()) {
            return Err(Shortage::of_memory("so many pairs", "`--roll-up COL`").into());
        }
        Ok(Candidates { starts, met: (0..words).map(|_| 0.into()).collect(), _lease: lease })
    }

    /// Notes that two items meet, and says whether they are a candidate.
    #[inline]
    pub fn meet(&self, [one, other]: [usize; 2]) -> bool {
        let rank = one.max(other);
        let bit = self.starts[rank] + one.min(other);
        let is_candidate = bit < self.starts[rank + 1];
        if is_candidate {
            self.met[bit / 64].fetch_or(1 << (bit % 64), Relaxed);
        }
        is_candidate
    }

    /// The items that are paired with one, and have not met it.
    pub fn unmet(&self, rank: usize) -> impl Iterator<Item = usize> {
        let bits = (self.starts[rank]..self.starts[rank + 1]).enumerate();
        bits.filter(|&(_, bit)| self.met[bit / 64].load(Relaxed) >> (bit % 64) & 1 == 0)
            .map(|it| it.0)
    }
}
