//! The tests of `--significant` that counts alone decide.

use std::f64::consts::LN_2;

use cobasket_common::{Count, ItemId};

use super::{RuleFilter, Split};
use crate::measure::Counts;
use crate::measure::fisher::ln_p;

impl RuleFilter<'_> {
    /// Whether any rule of an itemset could be significant. Among n baskets, no p-value of a count c is
    /// under 1 / n^c, which rules out the many long itemsets of a low count.
    #[inline]
    pub fn may_be_significant(&self, length: usize, count: Count) -> bool {
        let least_ln_p = || -(count.0 as f64) * libm::log(self.group.baskets.0 as f64 + 1.0);
        self.group
            .critical_values
            .as_ref()
            .is_none_or(|critical| critical.admit(length, least_ln_p()))
    }

    /// Whether the sides are linked, and each item adds to that link (Webb's productive rules). An
    /// item is tested against the other side, among the baskets that hold the rest of its own.
    #[inline]
    pub(super) fn is_significant(&self, split: Split<'_>, counts: &Counts) -> bool {
        let Some(critical) = &self.group.critical_values else { return true };
        let passes = |counts: &Counts| {
            // Most fail by a count that is no higher than the mean, whose chance is a half or more.
            let [observed, mean] =
                [(counts.both, counts.baskets), (counts.antecedent, counts.consequent)]
                    .map(|(a, b)| u128::from(a.0) * u128::from(b.0));
            (observed > mean || critical.admit(split.items.len(), -LN_2))
                && critical.admit(split.items.len(), ln_p(counts))
        };
        let adds = |(&item, &side): (&ItemId, &bool)| {
            let mut rest = split.side(side, 0).filter(|&other| other != item).peekable();
            rest.peek().is_none()
                || passes(&Counts {
                    both: counts.both,
                    antecedent: if side { counts.consequent } else { counts.antecedent },
                    consequent: self
                        .lookup
                        .count(None, split.items.iter().copied().filter(|&it| it != item)),
                    baskets: self.lookup.count(None, rest),
                })
        };
        split.items.iter().zip(split.in_consequent).all(adds) && passes(counts)
    }
}
