//! Derives rules from the frequent itemsets.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cobasket_common::{Count, ItemId};
use rayon::prelude::*;

use crate::error::Error;
use crate::itemsets::{Itemsets, List, Part, Tree};
use crate::query::RuleQuery;
use crate::sizes::splits;

/// An itemset yields several rules, so parts are smaller than for itemsets.
const ITEMSETS_IN_A_PART: u64 = 1024;

/// The four integers that every measure of a rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleCounts {
    /// Baskets that hold both sides.
    pub both: Count,
    /// Baskets that hold the antecedent.
    pub antecedent: Count,
    /// Baskets that hold the consequent.
    pub consequent: Count,
    /// All baskets.
    pub baskets: Count,
}

impl RuleCounts {
    /// The share of the antecedent's baskets that hold the consequent too.
    pub fn confidence(&self) -> f64 {
        self.both.0 as f64 / self.antecedent.0 as f64
    }

    /// How many times likelier the consequent is with the antecedent than in any basket.
    pub fn lift(&self) -> f64 {
        (self.both.0 as f64 * self.baskets.0 as f64)
            / (self.antecedent.0 as f64 * self.consequent.0 as f64)
    }
}

/// One split of an itemset.
#[derive(Clone, Copy, Debug)]
pub struct Rule<'a> {
    /// Both sides together, in label order.
    pub items: &'a [ItemId],
    /// The places in `items` that form the consequent, ascending.
    pub consequent: &'a [usize],
    /// Whether the rule before this one had other `items`.
    pub is_first_of_itemset: bool,
    /// Its counts.
    pub counts: RuleCounts,
}

impl Rule<'_> {
    /// The items of the antecedent, in label order.
    pub fn antecedent_items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.items.len())
            .filter(|place| !self.consequent.contains(place))
            .map(|place| self.items[place])
    }

    /// The items of the consequent, in label order.
    pub fn consequent_items(&self) -> impl Iterator<Item = ItemId> {
        self.consequent.iter().map(|&place| self.items[place])
    }
}

/// The rules of a run. They are derived as they are visited, and never stored.
pub struct Rules<'a> {
    itemsets: &'a Itemsets,
    query: RuleQuery,
    /// The cursor of each single item.
    items: Vec<Cursor<'a>>,
    parts: Vec<Part<'a>>,
}

/// A frequent itemset, as far as finding its supersets goes.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    tree: &'a Tree,
    extensions: List,
    count: Count,
}

impl Cursor<'_> {
    /// Adds a later item, which must leave the itemset frequent.
    #[inline]
    fn with(self, item: ItemId) -> Self {
        // An item that is no child is a perfect extension, here or above.
        self.tree.find(self.extensions, item).map_or(self, |node| Cursor {
            tree: self.tree,
            extensions: self.tree.extensions(node),
            count: node.count,
        })
    }
}

impl<'a> Rules<'a> {
    /// The rules that `query` asks for, of itemsets that were mined for rules.
    pub fn new(itemsets: &'a Itemsets, query: RuleQuery) -> Rules<'a> {
        assert!(itemsets.query().rules.is_some(), "the itemsets were not mined for rules");
        let first_items = |tree: &'a Tree| {
            let list = tree.first_items();
            (0..list.children).map(move |index| {
                let node = tree.child(list, index);
                Cursor { tree, extensions: tree.extensions(node), count: node.count }
            })
        };
        let items = itemsets.trees().iter().flat_map(first_items).collect();
        Rules { itemsets, query, items, parts: itemsets.parts(ITEMSETS_IN_A_PART) }
    }

    /// The itemsets that the rules come from.
    pub fn itemsets(&self) -> &'a Itemsets {
        self.itemsets
    }

    /// The number of parts, which can be visited at the same time.
    pub fn parts(&self) -> usize {
        self.parts.len()
    }

    /// Shows the rules of one part to `each`, until it breaks.
    pub fn visit(&self, part: usize, each: impl FnMut(&Rule<'_>) -> ControlFlow<()>) {
        let mut splitter = Splitter {
            rules: self,
            each,
            by_id: Vec::new(),
            by_label: Vec::new(),
            place_by_id: Vec::new(),
            in_consequent: Vec::new(),
            prefixes: Vec::new(),
            consequent: Vec::new(),
            count: Count(0),
            is_first: true,
        };
        let mut flow = ControlFlow::Continue(());
        self.parts[part].for_each(|items, count| {
            if flow.is_continue() {
                flow = splitter.split(items, count);
            }
        });
    }

    /// Counts the rules, and fails as soon as there are more than the query allows.
    pub fn count(&self) -> Result<u64, Error> {
        let most = self.itemsets.query().max_results;
        let total = AtomicU64::new(0);
        (0..self.parts()).into_par_iter().try_for_each(|part| {
            let mut found = 0;
            self.visit(part, |_| {
                found += 1;
                if found > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let at_least = total.fetch_add(found, Relaxed) + found;
            if at_least > most { Err(Error::TooManyResults { at_least }) } else { Ok(()) }
        })?;
        Ok(total.into_inner())
    }

    /// Fails if there are more rules than the query allows, so that none is
    /// written in vain. They are counted only if there could be.
    pub fn check_size(&self) -> Result<(), Error> {
        let query = self.itemsets.query();
        let passes = self.itemsets.passes().iter().filter(|pass| pass.length >= query.min_length);
        let possible = passes.map(|pass| {
            pass.frequent.saturating_mul(splits(pass.length, pass.length, &self.query))
        });
        if possible.fold(0, u64::saturating_add) > query.max_results {
            self.count()?;
        }
        Ok(())
    }

    /// The cursor of `start`, or of nothing, with `items` added in id order.
    #[inline]
    fn locate(
        &self,
        start: Option<Cursor<'a>>,
        mut items: impl Iterator<Item = ItemId>,
    ) -> Cursor<'a> {
        let start =
            start.unwrap_or_else(|| self.items[items.next().expect("a side has an item").index()]);
        items.fold(start, Cursor::with)
    }
}

/// Finds the rules of one itemset after another.
struct Splitter<'r, 'a, F> {
    rules: &'r Rules<'a>,
    each: F,
    by_id: Vec<ItemId>,
    by_label: Vec<ItemId>,
    /// Where each item of `by_label` stands in `by_id`.
    place_by_id: Vec<usize>,
    /// For each item of `by_id`.
    in_consequent: Vec<bool>,
    /// The cursor of `by_id[..n]` at index n.
    prefixes: Vec<Option<Cursor<'a>>>,
    consequent: Vec<usize>,
    count: Count,
    is_first: bool,
}

impl<F: FnMut(&Rule<'_>) -> ControlFlow<()>> Splitter<'_, '_, F> {
    fn split(&mut self, items: &[ItemId], count: Count) -> ControlFlow<()> {
        items.clone_into(&mut self.by_id);
        self.by_id.sort_unstable();
        items.clone_into(&mut self.by_label);
        self.rules.itemsets.sort_by_label(&mut self.by_label);
        self.place_by_id.clear();
        self.place_by_id.extend(
            self.by_label.iter().map(|item| items.iter().filter(|&other| other < item).count()),
        );
        self.in_consequent.resize(items.len(), false);
        self.prefixes.clear();
        self.prefixes.push(None);
        for (place, &item) in self.by_id[..items.len() - 1].iter().enumerate() {
            self.prefixes.push(Some(self.rules.locate(self.prefixes[place], [item].into_iter())));
        }
        (self.count, self.is_first) = (count, true);
        self.grow(0, items.len())
    }

    /// Tries each item from `from` on as one more item of the consequent.
    /// `untouched` items of `by_id` come before the consequent's first.
    fn grow(&mut self, from: usize, untouched: usize) -> ControlFlow<()> {
        let Splitter { rules, count, .. } = *self;
        let RuleQuery { min_confidence, max_antecedent, max_consequent } = rules.query;
        let (length, size) = (self.by_id.len(), self.consequent.len() + 1);
        if size > max_consequent || size == length {
            return ControlFlow::Continue(());
        }
        // Items that are passed over stay in the antecedent.
        for place in from..length.min(max_antecedent.saturating_add(size)) {
            let moved = self.place_by_id[place];
            let untouched = untouched.min(moved);
            self.in_consequent[moved] = true;
            let antecedent =
                rules.locate(self.prefixes[untouched], self.side(false, untouched)).count;
            // A larger consequent can only lower the confidence.
            if min_confidence.is_reached(count, antecedent) {
                self.consequent.push(place);
                if length - size <= max_antecedent {
                    let consequent = match size {
                        1 => rules.items[self.by_id[moved].index()].count,
                        _ => rules.locate(None, self.side(true, untouched)).count,
                    };
                    (self.each)(&Rule {
                        items: &self.by_label,
                        consequent: &self.consequent,
                        is_first_of_itemset: std::mem::take(&mut self.is_first),
                        counts: RuleCounts {
                            both: count,
                            antecedent,
                            consequent,
                            baskets: rules.itemsets.baskets(),
                        },
                    })?;
                }
                self.grow(place + 1, untouched)?;
                self.consequent.pop();
            }
            self.in_consequent[moved] = false;
        }
        ControlFlow::Continue(())
    }

    /// One side's items from `by_id[from]` on.
    #[inline]
    fn side(&self, consequent: bool, from: usize) -> impl Iterator<Item = ItemId> {
        let items = self.by_id[from..].iter().zip(&self.in_consequent[from..]);
        items.filter(move |&(_, &moved)| moved == consequent).map(|(&item, _)| item)
    }
}
