//! The tests of `--significant` that counts alone decide.

use cobasket_common::ItemId;

use super::{RuleFilter, Split};
use crate::measure::Counts;
use crate::measure::fisher::ln_p;

impl RuleFilter<'_> {
    /// Whether the sides are linked, and each item adds to that link (Webb's productive rules). An
    /// item is tested against the other side, among the baskets that hold the rest of its own.
    #[inline]
    pub(super) fn is_significant(&self, split: Split<'_>, counts: &Counts) -> bool {
        let Some(critical) = &self.group.critical_values else { return true };
        let passes = |counts: &Counts| critical.admit(split.items.len(), ln_p(counts));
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
        passes(counts) && split.items.iter().zip(split.in_consequent).all(adds)
    }
}
