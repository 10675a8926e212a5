//! How many results a *hypercube* stands for: a core of items together with any
//! subset of its perfect extensions. All arithmetic saturates.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::query::{Kind, Query, RuleQuery};

/// Which itemsets of a hypercube are wanted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lengths {
    /// The fewest items.
    pub min: usize,
    /// The most items.
    pub max: usize,
    /// Only the one with all the perfect extensions, as no other can be closed.
    pub only_largest: bool,
}

impl Query {
    /// The itemsets that are results, or that yield them.
    pub fn lengths(&self) -> Lengths {
        let (min, max) = match &self.rules {
            None => (1, usize::MAX),
            Some(rules) => (2, rules.max_antecedent.saturating_add(rules.max_consequent)),
        };
        Lengths {
            min: self.min_length.max(min),
            max: self.max_length.min(max),
            only_largest: self.searched_kind() != Kind::All,
        }
    }
}

impl Lengths {
    /// Whether every itemset of a hypercube has one of these lengths.
    #[inline]
    fn cover(self, core: usize, perfect: usize) -> bool {
        core >= self.min && core + perfect <= self.max
    }

    /// The itemsets of a hypercube that have one of these lengths.
    #[inline]
    pub fn itemsets(self, core: usize, perfect: usize) -> u64 {
        if self.cover(core, perfect) && perfect < 64 && !self.only_largest {
            return 1 << perfect;
        }
        self.weighted(core, perfect, |_| 1)
    }

    /// The rules of a hypercube whose consequent is all perfect extensions. Their
    /// confidence is 1, so they need no checking.
    pub fn certain_rules(self, core: usize, perfect: usize, rules: &RuleQuery) -> u64 {
        self.weighted(core, perfect, |chosen| splits(core + chosen, chosen, rules))
    }

    /// Sums `weight(perfect items chosen)` over those itemsets.
    fn weighted(self, core: usize, perfect: usize, weight: impl Fn(usize) -> u64) -> u64 {
        let Some(room) = self.max.checked_sub(core) else { return 0 };
        let least = if self.only_largest { perfect } else { 0 };
        sum(self.min.saturating_sub(core).max(least)..=perfect.min(room), |chosen| {
            binomial(perfect, chosen).saturating_mul(weight(chosen))
        })
    }
}

/// The ways to split an itemset into the two sides of a rule, if only
/// `movable` of its items may be in the consequent.
pub fn splits(length: usize, movable: usize, rules: &RuleQuery) -> u64 {
    let least = length.saturating_sub(rules.max_antecedent).max(1);
    let most = movable.min(rules.max_consequent).min(length.saturating_sub(1));
    sum(least..=most, |consequent| binomial(movable, consequent))
}

/// The ways to choose `k` of `n`.
pub fn binomial(n: usize, k: usize) -> u64 {
    let mut ways: u128 = 1;
    for taken in 0..k.min(n - k) {
        ways = ways * (n - taken) as u128 / (taken + 1) as u128;
        if ways > u128::from(u64::MAX) {
            return u64::MAX;
        }
    }
    ways as u64
}

fn sum(range: RangeInclusive<usize>, term: impl Fn(usize) -> u64) -> u64 {
    range.map(term).try_fold(0, u64::checked_add).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANY: Lengths = Lengths { min: 1, max: usize::MAX, only_largest: false };

    #[test]
    fn a_hypercube_counts_only_the_wanted_lengths() {
        assert_eq!(ANY.itemsets(1, 10), 1024);
        assert_eq!(ANY.itemsets(0, 10), 1023);
        assert_eq!(ANY.itemsets(1, 99), u64::MAX);
        assert_eq!(Lengths { min: 1, max: 3, ..ANY }.itemsets(1, 99), 1 + 99 + 4851);
        assert_eq!(Lengths { min: 99, max: 200, ..ANY }.itemsets(1, 99), 100);
        assert_eq!(Lengths { min: 1, max: 3, ..ANY }.itemsets(4, 2), 0);
    }

    #[test]
    fn each_perfect_item_is_absent_or_on_either_side_of_a_certain_rule() {
        assert_eq!(ANY.certain_rules(2, 5, &RuleQuery::default()), 243 - 32);
        let single = RuleQuery { max_consequent: 1, ..RuleQuery::default() };
        assert_eq!(ANY.certain_rules(2, 5, &single), 5 * 16);
    }
}
