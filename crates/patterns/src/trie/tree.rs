//! The frequent itemsets under a range of first items, packed into bytes.
//!
//! The tree is a run of *lists*, each holding what extends one node: how many
//! perfect extensions and children there are, the perfect extensions, and then
//! each child's item, count and the distance to its own list. Numbers take as
//! few bytes as the largest of their kind needs, so a node is about 7 bytes and
//! can still be found by its index. Distances let a tree be [grafted](graft) as it is.
//!
//! A tree that finds no room in memory is on disk, and is read through a cache of pages.

mod graft;

use cobasket_common::{Count, Error, ItemId};
use cobasket_memory::{Lease, Use};
use serde::{Deserialize, Serialize};

use super::stored::{Stored, WORD, word_in};
pub use graft::TreeCopy;

const DISTANCE: Field = Field { bytes: 4, mask: u32::MAX as u64 };

/// A larger buffer is freed after its tree: the first trees are often the largest.
const MOST_ROOM_KEPT: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Field {
    bytes: usize,
    mask: u64,
}

impl Field {
    fn holding(largest: u64) -> Field {
        let bytes = (largest | 1).ilog2() as usize / 8 + 1;
        Field { bytes, mask: u64::MAX >> (64 - 8 * bytes) }
    }
}

/// Where a node keeps the distance to its list.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Slot(u32);

/// An itemset: the items on the path to it.
#[derive(Clone, Copy)]
pub struct Node {
    pub item: ItemId,
    /// 0 if the node is no result itself.
    pub count: Count,
    slot: Slot,
    /// From its slot to its list, or 0 if nothing extends it.
    distance: u32,
}

impl Node {
    #[inline(always)]
    fn list(self) -> usize {
        self.slot.0 as usize + self.distance as usize
    }
}

/// What extends one node.
#[derive(Clone, Copy, Default)]
pub struct List {
    pub(super) start: usize,
    /// The number of perfect extensions.
    pub perfect: usize,
    /// The number of children.
    pub children: usize,
}

/// The itemsets under a range of first items.
#[derive(Default)]
pub struct Tree {
    /// The bytes on disk: the first ones while the tree is built, and all or none once it is kept.
    stored: Stored,
    /// The bytes in memory. They reach a word past `len`, unless the whole tree is on disk.
    bytes: Vec<u8>,
    len: usize,
    lease: Lease,
    item: Field,
    count: Field,
}

impl Tree {
    /// With more bytes than this, positions are about to outgrow their field.
    pub const MOST_BYTES: usize = 3 << 30;

    /// Empties the tree. The first list pushed after this holds its first items.
    pub fn reset(&mut self, items: usize, largest: Count) {
        (self.stored, self.len) = (Stored::default(), 0);
        self.item = Field::holding(items as u64);
        self.count = Field::holding(largest.0);
    }

    /// A copy that can be read: in memory without the spare room, or on disk. This one must be
    /// reset before any other use.
    pub fn keep(&mut self) -> Result<Tree, Error> {
        let bytes = &self.bytes[..self.len + WORD];
        let mut kept = Tree { item: self.item, count: self.count, ..Tree::default() };
        if self.stored.len() == 0 && kept.lease.cover(bytes.len(), Use::Results) {
            (kept.bytes, kept.len) = (bytes.to_vec(), self.len);
        } else {
            kept.stored = self.stored.finish(bytes)?;
        }
        if self.bytes.len() > MOST_ROOM_KEPT {
            *self = Tree::default();
        }
        Ok(kept)
    }

    /// Its bytes, in memory and on disk. While it is built, the next list starts there.
    #[inline]
    pub fn size(&self) -> usize {
        self.stored.len() + self.len
    }

    /// Makes the next list the one that extends a node.
    #[inline]
    pub fn link(&mut self, slot: Slot) {
        self.link_to(slot, self.size());
    }

    #[inline]
    fn link_to(&mut self, slot: Slot, list: usize) {
        self.patch(slot.0 as usize, &(list as u32 - slot.0).to_le_bytes());
    }

    /// Marks a node as no result, though those below it may be.
    pub fn strike(&mut self, slot: Slot) {
        self.patch(slot.0 as usize - self.count.bytes, &[0; WORD][..self.count.bytes]);
    }

    /// Starts a list. Its perfect extensions must follow, and then its children.
    #[inline]
    pub fn begin_list(&mut self, perfect: usize, children: usize) {
        let more = (2 + perfect) * self.item.bytes + children * self.node_bytes() + WORD;
        if self.bytes.len() < self.len + more {
            self.make_room(more);
        }
        self.push(self.item, perfect as u64);
        self.push(self.item, children as u64);
    }

    /// Adds a perfect extension to the current list.
    #[inline]
    pub fn push_perfect(&mut self, item: ItemId) {
        self.push(self.item, item.0.into());
    }

    /// Adds a child to the current list.
    #[inline]
    pub fn push_node(&mut self, item: ItemId, count: Count) -> Slot {
        self.push(self.item, item.0.into());
        self.push(self.count, count.0);
        let slot = Slot(self.size() as u32);
        self.push(DISTANCE, 0);
        slot
    }

    /// The list at the root.
    pub fn first_items(&self) -> List {
        self.list_at(0)
    }

    /// The list below a node.
    #[inline(always)]
    pub fn extensions(&self, node: Node) -> List {
        if node.distance == 0 { List::default() } else { self.list_at(node.list()) }
    }

    /// The perfect extensions in a list.
    #[inline]
    pub fn perfect(&self, list: List) -> impl Iterator<Item = ItemId> {
        (0..list.perfect).map(move |index| self.item_at(list.start + index * self.item.bytes))
    }

    /// A child in a list, by its place.
    #[inline(always)]
    pub fn child(&self, list: List, index: usize) -> Node {
        let start = self.child_start(list, index);
        let slot = start + self.item.bytes + self.count.bytes;
        Node {
            item: self.item_at(start),
            count: Count(self.read(self.count, start + self.item.bytes)),
            slot: Slot(slot as u32),
            distance: self.read(DISTANCE, slot) as u32,
        }
    }

    /// The child with this item, if the children are in id order.
    #[inline(always)]
    pub fn find(&self, list: List, item: ItemId) -> Option<Node> {
        // Testing once whether the tree is on disk keeps calls out of the loop when it is not.
        let place = match self.bytes.is_empty() {
            false => {
                self.search(list, item, |position| word_in(&self.bytes[position..position + WORD]))
            }
            true => self.search_stored(list, item),
        };
        Some(self.child(list, place?))
    }

    #[cold]
    fn search_stored(&self, list: List, item: ItemId) -> Option<usize> {
        self.search(list, item, |position| self.stored.word_at(position))
    }

    #[inline(always)]
    fn search(&self, list: List, item: ItemId, word_at: impl Fn(usize) -> u64) -> Option<usize> {
        let item_of =
            |index| ItemId((word_at(self.child_start(list, index)) & self.item.mask) as u32);
        let (mut low, mut left) = (0, list.children);
        while left > 1 {
            let half = left / 2;
            low = std::hint::select_unpredictable(item_of(low + half) <= item, low + half, low);
            left -= half;
        }
        (left == 1 && item_of(low) == item).then_some(low)
    }

    #[inline(always)]
    fn list_at(&self, position: usize) -> List {
        List {
            perfect: self.read(self.item, position) as usize,
            children: self.read(self.item, position + self.item.bytes) as usize,
            start: position + 2 * self.item.bytes,
        }
    }

    #[inline]
    fn child_start(&self, list: List, index: usize) -> usize {
        list.start + list.perfect * self.item.bytes + index * self.node_bytes()
    }

    #[inline]
    fn node_bytes(&self) -> usize {
        self.item.bytes + self.count.bytes + DISTANCE.bytes
    }

    #[inline]
    fn item_at(&self, position: usize) -> ItemId {
        ItemId(self.read(self.item, position) as u32)
    }

    #[inline(always)]
    fn read(&self, field: Field, position: usize) -> u64 {
        let word = match self.bytes.get(position..position + WORD) {
            Some(bytes) => word_in(bytes),
            None => self.stored.word_at(position),
        };
        word & field.mask
    }

    #[cold]
    fn make_room(&mut self, more: usize) {
        let slice = cobasket_memory::slice();
        let wanted = |len: usize| len + more + (slice / 64).min(1 << 12);
        // A vector that grows is for a moment in memory twice.
        let grown = 2 * wanted(self.len).next_power_of_two();
        if self.len > slice / 4 && !self.lease.cover(grown, Use::Results) {
            self.stored.append(&self.bytes[..std::mem::take(&mut self.len)]);
        }
        self.bytes.resize(self.bytes.len().max(wanted(self.len)), 0);
    }

    #[inline]
    fn patch(&mut self, position: usize, field: &[u8]) {
        match position.checked_sub(self.stored.len()) {
            Some(place) => self.bytes[place..][..field.len()].copy_from_slice(field),
            None => self.stored.patch(position, field),
        }
    }

    #[inline]
    fn push(&mut self, field: Field, value: u64) {
        self.bytes[self.len..self.len + WORD].copy_from_slice(&value.to_le_bytes());
        self.len += field.bytes;
    }
}
