//! Completes the figures of a result, and applies the filters that the search could not.

use std::ops::ControlFlow;

mod interest;
mod significance;

use cobasket_common::{Count, ItemId};

use super::Group;
use super::lookup::{Cursor, Lookup};
use crate::constraints::Lists;
use crate::measure::{Bound, Counts, Figures, Measure};
use crate::query::Query;
use crate::vocabulary::Vocabulary;
pub use interest::Wider;

/// An itemset in id order, with a flag on each item of the consequent.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub items: &'a [ItemId],
    pub in_consequent: &'a [bool],
}

impl Split<'_> {
    /// One side's items, from place `from` on.
    #[inline]
    pub fn side(self, consequent: bool, from: usize) -> impl Iterator<Item = ItemId> + Clone {
        let items = self.items[from..].iter().zip(&self.in_consequent[from..]);
        items.filter(move |&(_, &moved)| moved == consequent).map(|(&item, _)| item)
    }
}

/// Filters the results of one group, and completes their figures.
pub struct RuleFilter<'a> {
    pub query: &'a Query,
    pub vocabulary: &'a Vocabulary,
    pub group: &'a Group,
    /// Finds the counts of subsets. It is empty if the query needs none.
    pub lookup: Lookup<'a>,
    pub is_constrained: bool,
    /// There is no filter to apply and no figure to add.
    pub admits_all: bool,
    needs_commonest_item: bool,
    needs_improvement: bool,
    /// The search has found all frequent itemsets, of which only the maximal ones are wanted.
    picks_maximal: bool,
    /// The query's bounds on what follows from counts, with any bound on the count scaled to the unit of counts.
    bounds: Vec<Bound>,
    least_interest: Option<Bound>,
}

impl<'a> RuleFilter<'a> {
    pub fn new(query: &'a Query, vocabulary: &'a Vocabulary, group: &'a Group) -> RuleFilter<'a> {
        let picks_maximal = query.searched_kind() != query.kind;
        let in_unit = |&bound: &Bound| match bound.measure {
            Measure::Count => Bound { limit: bound.limit.times(query.unit()), ..bound },
            _ => bound,
        };
        let least_interest = query.rules.and_then(|rules| rules.min_interest);
        let trees = if query.rules.is_some() || picks_maximal {
            group.subsets.as_deref().unwrap_or(&group.trees)
        } else {
            &[]
        };
        RuleFilter {
            query,
            vocabulary,
            group,
            lookup: Lookup::new(trees, query.unit().times(group.baskets)),
            is_constrained: query.filters_by_constraints(),
            admits_all: query.is_unfiltered()
                && query.measures.is_empty()
                && !query.needs(Measure::Improvement)
                && group.name.is_none(),
            needs_commonest_item: query.needs(Measure::AllConfidence),
            needs_improvement: query.needs(Measure::Improvement)
                || query.rules.is_some_and(|rules| rules.non_redundant),
            picks_maximal,
            bounds: query
                .bounds
                .iter()
                .filter(|it| !it.measure.needs_baskets())
                .map(in_unit)
                .collect(),
            least_interest: least_interest.map(|limit| Bound {
                measure: Measure::Lift,
                limit,
                is_least: true,
            }),
        }
    }

    /// The figures that an itemset shares with all its rules. It is in id order if there is a `chain`.
    #[inline]
    pub fn figures(&self, items: &[ItemId], count: Count, chain: Option<&Lookup<'_>>) -> Figures {
        let mut figures = Figures::default();
        figures.counts = Counts { both: count, baskets: self.lookup.baskets, ..figures.counts };
        if self.needs_commonest_item {
            figures.commonest_item = items
                .iter()
                .map(|&item| self.group.item_counts.get(item))
                .max()
                .unwrap_or_default();
        }
        if let Some(chain) = chain {
            figures.baseline = Counts {
                both: chain.count(None, items.iter().copied()),
                baskets: chain.baskets,
                ..figures.baseline
            };
        }
        figures
    }

    /// Whether any split of an itemset could meet the constraints.
    pub fn may_hold_results(&self, items: &[ItemId]) -> bool {
        !self.is_constrained || self.lists(items.iter().copied()).0 == Lists::ALL
    }

    /// Whether an itemset, in id order, is of the kind asked for.
    #[inline]
    pub fn is_of_kind(&self, items: &[ItemId], count: Count) -> bool {
        !self.picks_maximal || (count >= self.group.least_kept && !self.lookup.holds_larger(items))
    }

    #[inline]
    pub fn admits_itemset(&self, figures: &Figures) -> bool {
        self.bounds.iter().all(|bound| bound.admits(figures))
    }

    /// Applies the filters to a rule that is confident enough, the cheapest first.
    #[inline]
    pub fn admits_rule(
        &self,
        split: Split<'_>,
        figures: &mut Figures,
        chain: Option<&Lookup<'_>>,
        wider: &mut Wider,
    ) -> bool {
        let bounds = |on_improvement| {
            self.bounds
                .iter()
                .filter(move |bound| (bound.measure == Measure::Improvement) == on_improvement)
        };
        let admitted = (!self.is_constrained || self.meets_constraints(split))
            && bounds(false).all(|bound| bound.admits(figures))
            && self.vocabulary.entries().admits(split.side(false, 0), split.side(true, 0))
            && self.is_significant(split, &figures.counts)
            && self
                .least_interest
                .as_ref()
                .is_none_or(|least| !self.is_explained(split, &figures.counts, least, wider))
            && (!self.needs_improvement || self.find_best_simpler(split, figures).is_continue())
            && bounds(true).all(|bound| bound.admits(figures));
        if let Some(chain) = chain.filter(|_| admitted) {
            figures.baseline.antecedent = chain.count(None, split.side(false, 0));
            figures.baseline.consequent = chain.count(None, split.side(true, 0));
        }
        admitted
    }

    fn lists(&self, items: impl Iterator<Item = ItemId>) -> (Lists, Lists) {
        Lists::any_and_all(items.map(|item| self.vocabulary.lists(item)))
    }

    pub(super) fn meets_constraints(&self, split: Split<'_>) -> bool {
        let ((any_left, all_left), (any_right, all_right)) =
            (self.lists(split.side(false, 0)), self.lists(split.side(true, 0)));
        any_left.has(Lists::ANTECEDENT)
            && all_left.has(Lists::ANTECEDENT_FROM)
            && any_right.has(Lists::CONSEQUENT)
            && all_right.has(Lists::CONSEQUENT_FROM)
    }

    /// Sets `best_simpler`, or breaks as soon as the rule is known to be redundant and unwanted.
    fn find_best_simpler(&self, split: Split<'_>, figures: &mut Figures) -> ControlFlow<()> {
        let own = (figures.counts.both, figures.counts.antecedent);
        let mut search = Simpler {
            lookup: &self.lookup,
            split,
            best: (figures.counts.consequent, figures.counts.baskets),
            redundant_at: self.query.rules.is_some_and(|rules| rules.non_redundant).then_some(own),
            multiplies: self.query.multiplies(),
        };
        // Most redundant rules are beaten by dropping one item, which the search would try late.
        for dropped in
            split.side(false, 0).filter(|_| search.redundant_at.is_some()).collect::<Vec<_>>()
        {
            let count = |items: &mut dyn Iterator<Item = ItemId>| {
                self.lookup.count(None, items.filter(|&item| item != dropped))
            };
            search.offer((
                count(&mut split.items.iter().copied()),
                count(&mut split.side(false, 0)),
            ))?;
        }
        search.descend(0, None, None, false)?;
        figures.best_simpler = search.best;
        ControlFlow::Continue(())
    }
}

/// A search of the rules that have part of one rule's antecedent.
struct Simpler<'s, 'a> {
    lookup: &'s Lookup<'a>,
    split: Split<'s>,
    best: (Count, Count),
    redundant_at: Option<(Count, Count)>,
    multiplies: bool,
}

impl<'a> Simpler<'_, 'a> {
    /// Keeps or drops each item of the antecedent from `place` on.
    fn descend(
        &mut self,
        place: usize,
        both: Option<Cursor<'a>>,
        left: Option<Cursor<'a>>,
        has_dropped: bool,
    ) -> ControlFlow<()> {
        let count =
            |cursor: Option<Cursor<'_>>| cursor.map_or(self.lookup.baskets, |cursor| cursor.count);
        let Some(&item) = self.split.items.get(place) else {
            return if has_dropped {
                self.offer((count(both), count(left)))
            } else {
                ControlFlow::Continue(())
            };
        };
        let both_with = Some(self.lookup.step(both, item));
        if self.split.in_consequent[place] {
            return self.descend(place + 1, both_with, left, has_dropped);
        }
        let left_with = Some(self.lookup.step(left, item));
        // An item that changes no count gives the same confidences kept as dropped,
        // unless that is down to rounding.
        if count(left_with) != count(left) || self.multiplies {
            self.descend(place + 1, both_with, left_with, has_dropped)?;
        }
        self.descend(place + 1, both, left, true)
    }

    fn offer(&mut self, rule: (Count, Count)) -> ControlFlow<()> {
        let is_as_confident = |a: (Count, Count), b: (Count, Count)| {
            u128::from(a.0.0) * u128::from(b.1.0) >= u128::from(b.0.0) * u128::from(a.1.0)
        };
        if !is_as_confident(self.best, rule) {
            self.best = rule;
        }
        match self.redundant_at {
            Some(own) if is_as_confident(self.best, own) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    }
}
