//! How many results a *bundle* stands for: a core of items together with any
//! subset of some optional ones. All arithmetic saturates.

use std::ops::RangeInclusive;

use crate::query::RuleQuery;

/// Which itemsets of a bundle are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub min: usize,
    pub max: usize,
    /// Only the one with all the optional items, as no other can be closed.
    pub only_largest: bool,
}

impl Lengths {
    /// Whether every itemset of a bundle has one of these lengths.
    #[inline]
    fn cover(self, core: usize, optional: usize) -> bool {
        core >= self.min && core + optional <= self.max
    }

    /// The itemsets of a bundle that have one of these lengths.
    #[inline]
    pub fn itemsets(self, core: usize, optional: usize) -> u64 {
        if self.cover(core, optional) && optional < 64 && !self.only_largest {
            return 1 << optional;
        }
        self.weighted(core, optional, |_| 1)
    }

    /// The rules of a bundle whose consequent is all optional items. Their
    /// confidence is 1, so they need no checking.
    pub fn certain_rules(self, core: usize, optional: usize, rules: &RuleQuery) -> u64 {
        self.weighted(core, optional, |chosen| splits(core + chosen, chosen, rules))
    }

    /// Sums `weight(optional items chosen)` over those itemsets.
    fn weighted(self, core: usize, optional: usize, weight: impl Fn(usize) -> u64) -> u64 {
        let Some(room) = self.max.checked_sub(core) else { return 0 };
        let least = if self.only_largest { optional } else { 0 };
        sum(self.min.saturating_sub(core).max(least)..=optional.min(room), |chosen| {
            binomial(optional, chosen).saturating_mul(weight(chosen))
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
    fn a_bundle_counts_only_the_wanted_lengths() {
        assert_eq!(ANY.itemsets(1, 10), 1024);
        assert_eq!(ANY.itemsets(0, 10), 1023);
        assert_eq!(ANY.itemsets(1, 99), u64::MAX);
        assert_eq!(Lengths { min: 1, max: 3, ..ANY }.itemsets(1, 99), 1 + 99 + 4851);
        assert_eq!(Lengths { min: 99, max: 200, ..ANY }.itemsets(1, 99), 100);
        assert_eq!(Lengths { min: 1, max: 3, ..ANY }.itemsets(4, 2), 0);
    }

    #[test]
    fn each_optional_item_is_absent_or_on_either_side_of_a_certain_rule() {
        assert_eq!(ANY.certain_rules(2, 5, &RuleQuery::default()), 243 - 32);
        let single = RuleQuery { max_consequent: 1, ..RuleQuery::default() };
        assert_eq!(ANY.certain_rules(2, 5, &single), 5 * 16);
    }
}
