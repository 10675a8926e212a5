//! The frequent itemsets of a run, and the ways to go through them.

mod parts;
mod tree;
mod walk;

use cobasket_common::{Count, ItemId};
use rayon::prelude::*;

pub use parts::Part;
pub(crate) use tree::{List, Slot, Tree};
pub use walk::Visitor;

use crate::query::Query;
use crate::search::Found;
use crate::stats::Pass;
use crate::vocabulary::Vocabulary;

/// The frequent itemsets that a query asked for.
pub struct Itemsets {
    query: Query,
    vocabulary: Vocabulary,
    baskets: Count,
    min_count: Count,
    found: Found,
}

impl Itemsets {
    pub(crate) fn new(
        query: Query,
        vocabulary: Vocabulary,
        baskets: Count,
        min_count: Count,
        found: Found,
    ) -> Itemsets {
        Itemsets { query, vocabulary, baskets, min_count, found }
    }

    /// What was asked for.
    pub fn query(&self) -> &Query {
        &self.query
    }

    /// The frequent items.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The number of baskets that were mined.
    pub fn baskets(&self) -> Count {
        self.baskets
    }

    /// The count that made an itemset frequent.
    pub fn min_count(&self) -> Count {
        self.min_count
    }

    /// The work on each length.
    pub fn passes(&self) -> &[Pass] {
        &self.found.passes
    }

    /// The number of frequent itemsets within the query's own length limits.
    pub fn total(&self) -> u64 {
        let wanted = self.passes().iter().filter(|pass| pass.length >= self.query.min_length);
        wanted.fold(0, |total, pass| total.saturating_add(pass.frequent))
    }

    /// Cuts the itemsets into parts of up to about `size` each, which can be
    /// visited at the same time. Their order depends only on the baskets, the
    /// query and `size`.
    pub fn parts(&self, size: u64) -> Vec<Part<'_>> {
        let lengths = self.query.lengths();
        self.trees().par_iter().flat_map_iter(|tree| parts::cut(tree, lengths, size)).collect()
    }

    pub(crate) fn trees(&self) -> &[Tree] {
        &self.found.trees
    }

    /// Sorts items into the order in which a set is shown.
    pub fn sort_by_label(&self, items: &mut [ItemId]) {
        items.sort_unstable_by_key(|&item| self.vocabulary.label_rank(item));
    }
}
