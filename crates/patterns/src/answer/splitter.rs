//! Turns one itemset after another into rows: itself, or its rules.

use std::ops::ControlFlow;

use cobasket_common::{Count, ItemId};

use super::filter::{RuleFilter, Split, Wider};
use super::lookup::Lookup;
use super::omissions::Omissions;
use super::row::Row;
use crate::constraints::Lists;
use crate::measure::Figures;
use crate::query::RuleQuery;

/// The longest itemset that `arrange` orders by counting. A longer one is sorted.
const MOST_TO_COUNT: usize = 64;

pub struct Splitter<'r, 'a, F> {
    filter: &'r RuleFilter<'a>,
    chain: Option<&'r Lookup<'a>>,
    group: usize,
    each: F,
    by_id: Vec<ItemId>,
    by_label: Vec<ItemId>,
    /// Where each item of `by_label` stands in `by_id`.
    place_by_id: Vec<usize>,
    /// Whether each item of `by_id` is in the consequent.
    in_consequent: Vec<bool>,
    omissions: Omissions<'a>,
    wider: Wider,
    /// The label rank of each item, as they were given.
    ranks: Vec<u32>,
    consequent: Vec<usize>,
    figures: Figures,
    is_first: bool,
}

impl<'r, 'a, F: FnMut(&Row<'_>) -> ControlFlow<()>> Splitter<'r, 'a, F> {
    pub fn new(
        filter: &'r RuleFilter<'a>,
        chain: Option<&'r Lookup<'a>>,
        group: usize,
        each: F,
    ) -> Self {
        Splitter {
            filter,
            chain,
            group,
            each,
            by_id: Vec::new(),
            by_label: Vec::new(),
            place_by_id: Vec::new(),
            in_consequent: Vec::new(),
            omissions: Omissions::default(),
            wider: Wider::default(),
            ranks: Vec::new(),
            consequent: Vec::new(),
            figures: Figures::default(),
            is_first: true,
        }
    }

    pub fn itemset(&mut self, items: &[ItemId], count: Count) -> ControlFlow<()> {
        let filter = self.filter;
        if !filter.may_hold_results(items) || !filter.may_be_significant(items.len(), count) {
            return ControlFlow::Continue(());
        }
        self.arrange(items);
        if !filter.is_of_kind(&self.by_id, count) {
            return ControlFlow::Continue(());
        }
        self.figures = filter.figures(&self.by_id, count, self.chain);
        self.is_first = true;
        let Some(rules) = &filter.query.rules else {
            return if filter.admits_itemset(&self.figures) {
                self.emit()
            } else {
                ControlFlow::Continue(())
            };
        };

        self.in_consequent.resize(items.len(), false);
        self.omissions.set(&self.by_id, &filter.lookup);
        self.grow(rules, 0, items.len())
    }

    /// Sorts the items both ways. An item's place is the number before it, which
    /// for a handful of items is quicker to count than to find by a sort that branches.
    fn arrange(&mut self, items: &[ItemId]) {
        self.ranks.clear();
        self.ranks.extend(items.iter().map(|&item| self.filter.vocabulary.label_rank(item)));
        for list in [&mut self.by_id, &mut self.by_label] {
            list.resize(items.len(), ItemId::default());
        }
        self.place_by_id.resize(items.len(), 0);
        if items.len() > MOST_TO_COUNT {
            return self.sort(items);
        }
        for (&item, &rank) in items.iter().zip(&self.ranks) {
            let by_id = items.iter().map(|&other| u32::from(other < item)).sum::<u32>() as usize;
            let by_label =
                self.ranks.iter().map(|&other| u32::from(other < rank)).sum::<u32>() as usize;
            (self.by_id[by_id], self.by_label[by_label], self.place_by_id[by_label]) =
                (item, item, by_id);
        }
    }

    #[cold]
    fn sort(&mut self, items: &[ItemId]) {
        self.by_id.copy_from_slice(items);
        self.by_id.sort_unstable();
        self.by_label.copy_from_slice(items);
        self.by_label.sort_unstable_by_key(|&item| self.filter.vocabulary.label_rank(item));
        for (place, item) in self.place_by_id.iter_mut().zip(&self.by_label) {
            *place = self.by_id.partition_point(|other| other < item);
        }
    }

    /// Tries each item from `from` on as one more item of the consequent.
    /// `untouched` items of `by_id` come before the consequent's first.
    fn grow(&mut self, rules: &RuleQuery, from: usize, untouched: usize) -> ControlFlow<()> {
        let filter = self.filter;
        let (length, size) = (self.by_id.len(), self.consequent.len() + 1);
        // Items that are passed over stay in the antecedent.
        for place in from..length.min(rules.max_antecedent.saturating_add(size)) {
            if filter.is_constrained
                && !filter.vocabulary.lists(self.by_label[place]).has(Lists::CONSEQUENT_FROM)
            {
                continue;
            }
            let moved = self.place_by_id[place];
            let untouched = untouched.min(moved);
            self.in_consequent[moved] = true;
            let split = Split { items: &self.by_id, in_consequent: &self.in_consequent };
            let known = if size == 1 { self.omissions.without(moved) } else { None };
            let antecedent = known.unwrap_or_else(|| {
                filter.lookup.count(self.omissions.prefix(untouched), split.side(false, untouched))
            });
            // A larger consequent can only lower the confidence.
            if rules.min_confidence.is_reached(self.figures.counts.both, antecedent) {
                self.consequent.push(place);
                if length - size <= rules.max_antecedent {
                    self.figures.counts.antecedent = antecedent;
                    self.figures.counts.consequent = match size {
                        1 => filter.group.item_counts.get(self.by_id[moved]),
                        _ => filter.lookup.count(None, split.side(true, untouched)),
                    };
                    if filter.admits_all
                        || filter.admits_rule(split, &mut self.figures, self.chain, &mut self.wider)
                    {
                        self.emit()?;
                    }
                }
                if size < rules.max_consequent.min(length - 1) {
                    self.grow(rules, place + 1, untouched)?;
                }
                self.consequent.pop();
            }
            self.in_consequent[moved] = false;
        }
        ControlFlow::Continue(())
    }

    #[inline]
    fn emit(&mut self) -> ControlFlow<()> {
        (self.each)(&Row {
            group: self.group,
            items: &self.by_label,
            consequent: &self.consequent,
            is_first_of_itemset: std::mem::take(&mut self.is_first),
            figures: &self.figures,
        })
    }
}
