//! Shows the itemsets of a part to a visitor.

use std::ops::Range;

use cobasket_common::{Count, ItemId};

use super::parts::{Body, Part};
use super::tree::{List, Tree};
use crate::sizes::Lengths;

/// Hears of itemsets as changes to a stack of items, so that it can share the
/// work on what they have in common.
pub trait Visitor {
    /// The most optional items that the stack can hold.
    const MAX_OPTIONAL: usize = 0;

    /// Puts an item on the stack.
    fn push(&mut self, item: ItemId);

    /// Puts on the stack an item that itemsets come with and without.
    fn push_optional(&mut self, _: ItemId) {}

    /// Takes the last item of either kind off the stack.
    fn pop(&mut self);

    /// The stack, with each subset of its optional items, is an itemset with
    /// this count. At least one item is not optional.
    fn bundle(&mut self, count: Count);
}

impl Part<'_> {
    /// Calls `each` with every itemset of the part, its items in no particular order.
    pub fn for_each(&self, each: impl FnMut(&[ItemId], Count)) {
        self.visit(&mut OneByOne { items: Vec::new(), each });
    }

    /// Shows every itemset of the part to `visitor`, and leaves its stack as it was.
    pub fn visit<V: Visitor>(&self, visitor: &mut V) {
        self.core.iter().for_each(|&item| visitor.push(item));
        // A visitor knows nothing of lengths.
        let most_pushed = if self.lengths.max == usize::MAX && !self.lengths.only_largest {
            V::MAX_OPTIONAL
        } else {
            0
        };
        let optional = self.optional.clone();
        let mut walk = Walk {
            tree: self.tree,
            lengths: self.lengths,
            optional,
            pushed: 0,
            most_pushed,
            visitor,
        };
        let core = self.core.len();
        walk.push_optional(core);
        match &self.body {
            Body::Core(count) => walk.bundle(core, walk.optional.len(), *count),
            Body::Children(list, range) => walk.children(*list, range.clone(), core + 1),
        }
        (0..core + walk.pushed).for_each(|_| visitor.pop());
    }
}

impl Tree {
    /// Calls `each` with itemsets of which every result in the tree is a subset.
    pub fn for_each_largest(&self, mut each: impl FnMut(&[ItemId])) {
        self.largest_below(self.first_items(), &mut Vec::new(), &mut each);
    }

    /// Returns whether there was any.
    fn largest_below(
        &self,
        list: List,
        items: &mut Vec<ItemId>,
        each: &mut impl FnMut(&[ItemId]),
    ) -> bool {
        let mut is_covered = false;
        for index in 0..list.children {
            let (node, inherited) = (self.child(list, index), items.len());
            items.push(node.item);
            items.extend(self.perfect(self.extensions(node)));
            if self.largest_below(self.extensions(node), items, each) {
                is_covered = true;
            } else if node.count > Count(0) {
                each(items);
                is_covered = true;
            }
            items.truncate(inherited);
        }
        is_covered
    }
}

struct Walk<'a, V> {
    tree: &'a Tree,
    lengths: Lengths,
    optional: Vec<ItemId>,
    /// The visitor expands this many of `optional`, and the walk expands the rest.
    pushed: usize,
    most_pushed: usize,
    visitor: &'a mut V,
}

impl<V: Visitor> Walk<'_, V> {
    fn children(&mut self, list: List, range: Range<usize>, core: usize) {
        let (inherited, pushed) = (self.optional.len(), self.pushed);
        for index in range {
            let node = self.tree.child(list, index);
            let below = self.tree.extensions(node);
            self.visitor.push(node.item);
            self.tree.perfect(below).for_each(|item| self.optional.push(item));
            self.push_optional(core);
            if self.most_pushed > 0
                && self.pushed == self.optional.len()
                && core >= self.lengths.min
            {
                self.visitor.bundle(node.count);
            } else {
                self.bundle(core, self.optional.len(), node.count);
            }
            if below.children > 0 {
                self.children(below, 0..below.children, core + 1);
            }
            (pushed..=self.pushed).for_each(|_| self.visitor.pop());
            self.pushed = pushed;
            self.optional.truncate(inherited);
        }
    }

    /// Hands optional items to the visitor, once no subset of them leaves an itemset too short.
    #[inline(always)]
    fn push_optional(&mut self, core: usize) {
        while self.pushed < self.optional.len().min(self.most_pushed) && core >= self.lengths.min {
            self.visitor.push_optional(self.optional[self.pushed]);
            self.pushed += 1;
        }
    }

    /// Shows the core with each subset of the first `optional` optional items.
    fn bundle(&mut self, core: usize, optional: usize, count: Count) {
        let wanted = self.lengths.min..=self.lengths.max;
        if self.lengths.only_largest {
            if count > Count(0) && wanted.contains(&(core + optional)) {
                self.optional.iter().for_each(|&item| self.visitor.push(item));
                self.visitor.bundle(count);
                self.optional.iter().for_each(|_| self.visitor.pop());
            }
            return;
        }
        if wanted.contains(&core) {
            self.visitor.bundle(count);
        }
        if core < self.lengths.max {
            // An item is joined only by those before it, which must be enough to reach the least length.
            for last in self.pushed.max(self.lengths.min.saturating_sub(core + 1))..optional {
                self.visitor.push(self.optional[last]);
                self.bundle(core + 1, last, count);
                self.visitor.pop();
            }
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

    fn bundle(&mut self, count: Count) {
        (self.each)(&self.items, count);
    }
}
