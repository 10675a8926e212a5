//! Shows the itemsets of a part to a visitor.

use std::ops::Range;

use cobasket_common::{Count, ItemId};

use super::parts::{Body, Part};
use super::tree::{List, Tree};
use crate::sizes::Lengths;

/// The most optional items that a [`Visitor`] is given at once.
pub const MAX_OPTIONAL: usize = 7;

/// Hears of itemsets as changes to a stack of items, so that it can share the
/// work on what they have in common.
pub trait Visitor {
    /// Puts an item on the stack.
    fn push(&mut self, item: ItemId);

    /// Takes the last item off the stack.
    fn pop(&mut self);

    /// The stack, together with each subset of `optional`, is an itemset with
    /// this count. The stack is not empty.
    fn bundle(&mut self, optional: &[ItemId], count: Count);
}

impl Part<'_> {
    /// Shows every itemset of the part to `visitor`, and leaves its stack as it was.
    pub fn visit(&self, visitor: &mut impl Visitor) {
        self.core.iter().for_each(|&item| visitor.push(item));
        let mut walk = Walk {
            tree: self.tree,
            lengths: self.lengths,
            optional: self.optional.clone(),
            visitor,
        };
        match &self.body {
            Body::Core(count) => walk.bundle(self.core.len(), self.optional.len(), *count),
            Body::Children(list, range) => walk.children(*list, range.clone(), self.core.len() + 1),
        }
        self.core.iter().for_each(|_| visitor.pop());
    }

    /// Calls `each` with every itemset of the part, its items in no particular order.
    pub fn for_each(&self, each: impl FnMut(&[ItemId], Count)) {
        self.visit(&mut OneByOne { items: Vec::new(), each });
    }
}

struct Walk<'a, V> {
    tree: &'a Tree,
    lengths: Lengths,
    optional: Vec<ItemId>,
    visitor: &'a mut V,
}

impl<V: Visitor> Walk<'_, V> {
    fn children(&mut self, list: List, range: Range<usize>, core: usize) {
        let inherited = self.optional.len();
        for index in range {
            let node = self.tree.child(list, index);
            let below = self.tree.extensions(node);
            self.visitor.push(node.item);
            self.optional.extend(self.tree.perfect(below));
            self.bundle(core, self.optional.len(), node.count);
            if below.children > 0 {
                self.children(below, 0..below.children, core + 1);
            }
            self.optional.truncate(inherited);
            self.visitor.pop();
        }
    }

    /// Shows the core with each subset of the first `optional` optional items.
    #[inline(always)]
    fn bundle(&mut self, core: usize, optional: usize, count: Count) {
        if optional <= MAX_OPTIONAL && self.lengths.cover(core, optional) {
            self.visitor.bundle(&self.optional[..optional], count);
        } else {
            self.split(core, optional, count);
        }
    }

    /// Settles optional items until what is left is small and all of a wanted length.
    fn split(&mut self, core: usize, mut optional: usize, count: Count) {
        if core >= self.lengths.max {
            optional = 0;
        }
        while core + optional >= self.lengths.min && core <= self.lengths.max {
            if optional <= MAX_OPTIONAL && self.lengths.cover(core, optional) {
                return self.visitor.bundle(&self.optional[..optional], count);
            }
            optional -= 1;
            self.visitor.push(self.optional[optional]);
            self.split(core + 1, optional, count);
            self.visitor.pop();
        }
    }
}

struct OneByOne<F> {
    items: Vec<ItemId>,
    each: F,
}

impl<F: FnMut(&[ItemId], Count)> Visitor for OneByOne<F> {
    fn push(&mut self, item: ItemId) {
        self.items.push(item);
    }

    fn pop(&mut self) {
        self.items.pop();
    }

    fn bundle(&mut self, optional: &[ItemId], count: Count) {
        (self.each)(&self.items, count);
        for (index, &item) in optional.iter().enumerate() {
            self.push(item);
            self.bundle(&optional[..index], count);
            self.pop();
        }
    }
}
