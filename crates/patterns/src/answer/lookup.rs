//! Finds the count of any itemset in trees whose siblings are in id order.

use cobasket_common::{Count, ItemId};
use serde::{Deserialize, Serialize};

use crate::trie::{List, Tree};

/// A value for each of some items.
#[derive(Default, Serialize, Deserialize)]
pub struct ByItem<T>(Vec<(ItemId, T)>);

impl<T: Copy> ByItem<T> {
    /// The items must be in order.
    pub fn new(entries: impl Iterator<Item = (ItemId, T)>) -> ByItem<T> {
        ByItem(entries.collect())
    }

    /// The items, in order.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = ItemId> {
        self.0.iter().map(|&(item, _)| item)
    }

    /// The value of an item, which must have one.
    #[inline]
    pub fn get(&self, item: ItemId) -> T {
        // Unless the baskets are in groups, ids have no gaps.
        match self.0.get(item.index() - self.0[0].0.index()) {
            Some(&(found, value)) if found == item => value,
            _ => self.0[self.0.partition_point(|&(other, _)| other < item)].1,
        }
    }
}

/// An itemset's place in a tree, from which its supersets are found.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    tree: &'a Tree,
    extensions: List,
    pub count: Count,
}

impl Cursor<'_> {
    /// Adds a later item. The trees must hold the itemset that results.
    #[inline(always)]
    pub fn with(self, item: ItemId) -> Self {
        if self.extensions.children == 0 {
            return self;
        }
        // An item that is no child is a perfect extension, here or above.
        let Some(node) = self.tree.find(self.extensions, item) else { return self };
        Cursor { tree: self.tree, extensions: self.tree.extensions(node), count: node.count }
    }
}

pub struct Lookup<'a> {
    items: ByItem<Cursor<'a>>,
    /// The count of the empty itemset.
    pub baskets: Count,
}

impl<'a> Lookup<'a> {
    pub fn new(trees: &'a [Tree], baskets: Count) -> Lookup<'a> {
        let first_items = |tree: &'a Tree| {
            let list = tree.first_items();
            (0..list.children).map(move |index| {
                let node = tree.child(list, index);
                (node.item, Cursor { tree, extensions: tree.extensions(node), count: node.count })
            })
        };
        Lookup { items: ByItem::new(trees.iter().flat_map(first_items)), baskets }
    }

    /// Adds a later item to an itemset, where `None` is the empty one.
    #[inline(always)]
    pub fn step(&self, from: Option<Cursor<'a>>, item: ItemId) -> Cursor<'a> {
        match from {
            Some(from) => from.with(item),
            None => self.items.get(item),
        }
    }

    /// Whether trees with no perfect extensions hold an itemset with any one more item. It is in order.
    pub fn holds_larger(&self, items: &[ItemId]) -> bool {
        // The commonest items are the likeliest.
        self.items.items().rev().any(|more| {
            let Err(place) = items.binary_search(&more) else { return false };
            let mut larger = items[..place].iter().chain([&more]).chain(&items[place..]).copied();
            let Cursor { tree, extensions, .. } = self.items.get(larger.next().unwrap_or(more));
            larger
                .try_fold(extensions, |list, item| Some(tree.extensions(tree.find(list, item)?)))
                .is_some()
        })
    }

    /// The count of an itemset with `items` added, which are later and in order.
    #[inline]
    pub fn count(
        &self,
        from: Option<Cursor<'a>>,
        mut items: impl Iterator<Item = ItemId>,
    ) -> Count {
        match from.or_else(|| Some(self.items.get(items.next()?))) {
            Some(from) => items.fold(from, Cursor::with).count,
            None => self.baskets,
        }
    }
}
