//! Copies trees as plain bytes: from one process to another, or into one larger tree.

use cobasket_common::{Count, ItemId};
use cobasket_memory::{Shortage, Use};

use super::{DISTANCE, List, Node, Slot, Tree};
use crate::trie::stored::WORD;

/// The most bytes of a tree that are handed over at a time.
const STRETCH: usize = 1 << 18;

/// A tree of known size that is being filled with the bytes of others.
pub struct TreeCopy {
    tree: Tree,
    is_on_disk: bool,
}

impl Tree {
    /// Shows `each` all the bytes of the tree, a stretch at a time.
    pub fn for_each_stretch(&self, mut each: impl FnMut(&[u8])) -> Result<(), Shortage> {
        let mut buffer = Vec::new();
        for start in (0..self.stored.len()).step_by(STRETCH) {
            buffer.resize(STRETCH.min(self.stored.len() - start), 0);
            self.stored.read(start, &mut buffer)?;
            each(&buffer);
        }
        self.bytes[..self.len].chunks(STRETCH).for_each(each);
        Ok(())
    }

    /// Whether the first items are these, each with its count unless it was struck.
    pub fn starts_with(&self, items: &[(ItemId, Count)]) -> bool {
        let is_there = |(index, &(item, count)): (usize, &(ItemId, Count))| {
            let node = self.root(index);
            node.item == item
                && [count, Count(0)].contains(&node.count)
                && node.list() < self.size()
        };
        self.size() >= 2 * self.item.bytes + items.len() * self.node_bytes()
            && (self.first_items().perfect, self.first_items().children as u64)
                == (0, items.len() as u64 & self.item.mask)
            && items.iter().enumerate().all(is_there)
    }

    /// A first item, by its place. A branch may have more of them than there are items, and so more
    /// than the head of a list can tell.
    fn root(&self, index: usize) -> Node {
        self.child(List { start: 2 * self.item.bytes, ..List::default() }, index)
    }

    /// Whether a node could have this slot.
    pub fn has_room_for(&self, slot: Slot) -> bool {
        (self.node_bytes()..=self.size()).contains(&(slot.0 as usize + DISTANCE.bytes))
    }
}

impl TreeCopy {
    /// Room for `size` bytes of trees that were [reset](Tree::reset) with `items` and `largest`.
    pub fn new(items: usize, largest: Count, size: usize) -> TreeCopy {
        let mut tree = Tree::default();
        tree.reset(items, largest);
        let is_on_disk = !tree.lease.cover(size + WORD, Use::Results);
        tree.bytes.reserve_exact(if is_on_disk { 0 } else { size + WORD });
        TreeCopy { tree, is_on_disk }
    }

    /// The bytes that it has been given.
    pub fn size(&self) -> usize {
        self.tree.size()
    }

    /// Adds the next bytes.
    pub fn append(&mut self, bytes: &[u8]) {
        if self.is_on_disk {
            return self.tree.stored.append(bytes);
        }
        self.tree.bytes.extend_from_slice(bytes);
        self.tree.len += bytes.len();
    }

    /// Adds a `branch`, whose first items are the nodes with these `slots` in the tree that was added
    /// at `parent`. Those take over what was found below them.
    pub fn graft(
        &mut self,
        branch: &Tree,
        parent: usize,
        slots: impl Iterator<Item = Slot>,
    ) -> Result<(), Shortage> {
        let start = self.size();
        branch.for_each_stretch(|bytes| self.append(bytes))?;
        for (index, slot) in slots.enumerate() {
            let (node, slot) = (branch.root(index), Slot(parent as u32 + slot.0));
            if node.count == Count(0) {
                self.tree.strike(slot);
            }
            if node.distance > 0 {
                self.tree.link_to(slot, start + node.list());
            }
        }
        Ok(())
    }

    /// The tree, ready to be read.
    pub fn finish(mut self) -> Result<Tree, Shortage> {
        match self.is_on_disk {
            true => self.tree.stored = self.tree.stored.finish(&[0; WORD])?,
            false => self.tree.bytes.extend([0; WORD]),
        }
        Ok(self.tree)
    }
}
