//! Cuts a tree into parts of similar size.

use std::ops::Range;

use cobasket_common::{Count, ItemId};

use super::tree::{List, Node, Tree};
use crate::sizes::Lengths;

/// Some of the itemsets of a run.
pub struct Part<'a> {
    pub(super) tree: &'a Tree,
    pub(super) lengths: Lengths,
    /// Items in every itemset of the part.
    pub(super) core: Vec<ItemId>,
    /// Items that each itemset comes with and without.
    pub(super) optional: Vec<ItemId>,
    pub(super) body: Body,
}

pub(super) enum Body {
    /// The core itself, which has this count.
    Core(Count),
    /// Some children of the core, with all that is below them.
    Children(List, Range<usize>),
}

pub(super) fn cut(tree: &Tree, lengths: Lengths, size: u64) -> Vec<Part<'_>> {
    let mut cutter =
        Cutter { tree, lengths, size, core: Vec::new(), optional: Vec::new(), parts: Vec::new() };
    cutter.children(tree.first_items());
    cutter.parts
}

struct Cutter<'a> {
    tree: &'a Tree,
    lengths: Lengths,
    size: u64,
    core: Vec<ItemId>,
    optional: Vec<ItemId>,
    parts: Vec<Part<'a>>,
}

impl<'a> Cutter<'a> {
    /// Groups neighbouring children into parts, and cuts up any that is too large for one.
    fn children(&mut self, list: List) {
        let (mut start, mut size) = (0, 0);
        for index in 0..list.children {
            let child = self.tree.child(list, index);
            let own = self.measure(child, self.core.len() + 1, self.optional.len(), self.size);
            if size > 0 && own.is_none_or(|own| size + own > self.size) {
                self.emit(Body::Children(list, start..index));
                (start, size) = (index, 0);
            }
            match own {
                Some(own) => size += own,
                None => {
                    self.node(child);
                    start = index + 1;
                }
            }
        }
        if size > 0 {
            self.emit(Body::Children(list, start..list.children));
        }
    }

    fn node(&mut self, node: Node) {
        let list = self.tree.extensions(node);
        let inherited = self.optional.len();
        self.core.push(node.item);
        self.optional.extend(self.tree.perfect(list));
        self.bundle(node.count);
        self.children(list);
        self.optional.truncate(inherited);
        self.core.pop();
    }

    /// Cuts the itemsets of the core alone, by settling one optional item at a time.
    fn bundle(&mut self, count: Count) {
        let mut settled = Vec::new();
        loop {
            let itemsets = self.lengths.itemsets(self.core.len(), self.optional.len());
            if itemsets <= self.size {
                if itemsets > 0 {
                    self.emit(Body::Core(count));
                }
                break;
            }
            let item = self.optional.pop().expect("one itemset fits in a part");
            settled.push(item);
            self.core.push(item);
            self.bundle(count);
            self.core.pop();
        }
        self.optional.extend(settled.into_iter().rev());
    }

    /// The itemsets at and below a node, unless there are more than `most`.
    fn measure(&self, node: Node, core: usize, inherited: usize, most: u64) -> Option<u64> {
        let list = self.tree.extensions(node);
        let optional = inherited + list.perfect;
        let mut room = most.checked_sub(self.lengths.itemsets(core, optional))?;
        for index in 0..list.children {
            room -= self.measure(self.tree.child(list, index), core + 1, optional, room)?;
        }
        Some(most - room)
    }

    fn emit(&mut self, body: Body) {
        let (core, optional) = (self.core.clone(), self.optional.clone());
        self.parts.push(Part { tree: self.tree, lengths: self.lengths, core, optional, body });
    }
}
