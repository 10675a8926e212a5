//! Sorts the frequent extensions of one row into shadows, children and perfect extensions.

use cobasket_common::{Count, TNorm, Tally};

use super::Plan;
use super::lane::Member;
use crate::query::Kind;
use crate::rivals::Rivals;

/// The frequent extensions of one row, none of them its rival.
pub struct Extensions<'t> {
    /// By earlier siblings, which tell what is closed or maximal.
    pub shadows: &'t [Tally],
    /// In the order in which they become a family.
    pub children: &'t [Tally],
    /// In every basket of the row, and free to join any itemset below it. They change no count there.
    pub perfect: &'t [Tally],
}

pub struct Sorter<'a> {
    kind: Kind,
    min_count: Count,
    keeps_id_order: bool,
    multiplies: bool,
    rivals: Option<&'a Rivals>,
}

impl<'a> Sorter<'a> {
    pub fn new(plan: &Plan<'a>) -> Sorter<'a> {
        Sorter {
            kind: plan.goal.kind,
            min_count: plan.min_count,
            keeps_id_order: plan.goal.is_for_lookup,
            multiplies: plan.t_norm == Some(TNorm::Product),
            rivals: plan.rivals,
        }
    }

    /// Drops the candidates that join two rivals.
    pub fn drop_rivals(&self, level: &[Member], tallies: &mut Vec<Tally>) {
        let item = |member: u32| level[member as usize].item;
        if let Some(rivals) = self.rivals {
            tallies.retain(|tally| {
                !rivals.are(item(tally.candidate.row), item(tally.candidate.column))
            });
        }
    }

    /// `tallies` extend a row with this `count`. Returns `None` if nothing at or below it can be a result.
    #[inline]
    pub fn sort<'t>(
        &self,
        level: &[Member],
        count: Count,
        tallies: &'t mut [Tally],
    ) -> Option<Extensions<'t>> {
        if self.multiplies {
            return Some(Extensions { shadows: &[], children: tallies, perfect: &[] });
        }
        let earlier =
            tallies.iter().take_while(|tally| tally.candidate.column < tally.candidate.row).count();
        let (shadows, later) = tallies.split_at_mut(earlier);
        let is_free = |tally: &Tally, others: &[Tally]| {
            let item = |tally: &Tally| level[tally.candidate.column as usize].item;
            self.rivals.is_none_or(|rivals| {
                !others.iter().any(|other| rivals.are(item(tally), item(other)))
            })
        };

        // A shadow with this count can join all that is below the row, and leave it as frequent as
        // matters. For maximal itemsets that holds even if no two extensions cost it the same basket.
        let enough = match self.kind {
            Kind::Maximal => {
                let lost: u64 = later.iter().map(|tally| count.0 - tally.count.0).sum();
                count.min(self.min_count + Count(lost))
            }
            Kind::All | Kind::Closed => count,
        };
        if shadows.iter().any(|shadow| shadow.count >= enough && is_free(shadow, later)) {
            return None;
        }

        if self.keeps_id_order {
            later.sort_unstable_by_key(|tally| (tally.count == count, tally.candidate.column));
        } else {
            // Rarest first keeps later families small and brings out perfect extensions.
            later.sort_unstable_by_key(|tally| (tally.count, tally.candidate.column));
        }
        let mut children =
            later.len() - later.iter().rev().take_while(|tally| tally.count == count).count();
        let mut kept_shadows = shadows.len();
        if self.rivals.is_some() && children < later.len() {
            // An extension with a rival cannot join everything, so it stays an ordinary child.
            let with_equal_count = children..later.len();
            for place in with_equal_count {
                if !is_free(&later[place], later) {
                    later[children..=place].rotate_right(1);
                    children += 1;
                }
            }
            if self.keeps_id_order {
                later[..children].sort_unstable_by_key(|tally| tally.candidate.column);
            }
            // Every closed itemset from here on holds the perfect extensions, so their rivals cannot join it.
            kept_shadows = 0;
            for place in 0..shadows.len() {
                shadows[kept_shadows] = shadows[place];
                kept_shadows += usize::from(is_free(&shadows[place], &later[children..]));
            }
        }
        let (children, perfect) = later.split_at(children);
        Some(Extensions { shadows: &shadows[..kept_shadows], children, perfect })
    }

    /// Whether a row with this count, even with its perfect extensions, is not closed.
    #[inline]
    pub fn leaves_open(&self, count: Count, shadows: &[Tally], children: &[Tally]) -> bool {
        self.rivals.is_some() && shadows.iter().chain(children).any(|tally| tally.count == count)
    }
}
