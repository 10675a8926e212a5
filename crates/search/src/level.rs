//! A level: frequent itemsets of one length, in equivalence classes that share all but their last item.

use std::ops::Range;

use cobasket_common::{Candidate, Count, ItemId};
use cobasket_patterns::{Slot, Tree};
use serde::{Deserialize, Serialize};

use crate::Plan;
pub use covered::Covered;

mod covered;

/// An itemset in a level.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Member {
    /// Its last item. Its siblings share the others.
    pub item: ItemId,
    /// 0 for a member that is only a column: an earlier sibling, or an item that is not frequent.
    pub count: Count,
    /// The number of candidates in its row.
    pub columns: u32,
    /// The number of perfect extensions of the itemsets that it extends.
    pub inherited: u32,
    /// Its node in the tree.
    pub slot: Slot,
}

impl Member {
    /// The items, as one class.
    pub fn first_level(plan: &Plan<'_>) -> Vec<Member> {
        let frequent = plan.items.iter().filter(|it| it.1 >= plan.min_count).count() as u32;
        let mut later = frequent;
        let member = |&(item, count): &(ItemId, Count)| {
            if count < plan.min_count {
                return Member { item, ..Member::default() };
            }
            later -= 1;
            let columns = if plan.both_ways { frequent - 1 } else { later };
            Member { item, count, columns, ..Member::default() }
        };
        plan.items.iter().map(member).collect()
    }

    pub fn is_row(&self) -> bool {
        self.count > Count(0)
    }

    /// Makes `members` the first items of an empty tree, and returns them with their nodes.
    pub fn plant(members: &[Member], tree: &mut Tree) -> Vec<Member> {
        let mut rows = members.to_vec();
        tree.begin_list(0, rows.iter().filter(|row| row.is_row()).count());
        for row in rows.iter_mut().filter(|row| row.is_row()) {
            row.slot = tree.push_node(row.item, row.count);
        }
        rows
    }
}

/// The joins of some neighbouring members of a level, its `rows`, with their siblings.
#[derive(Clone, Copy)]
pub struct Candidates<'a> {
    /// 0 for the level of single items.
    pub depth: usize,
    pub level: &'a [Member],
    pub covered: &'a Covered,
    /// The place in the level of the first of `rows`.
    pub first: u32,
    pub rows: &'a [Member],
}

impl<'a> Candidates<'a> {
    pub fn places(&self) -> Range<u32> {
        self.first..self.first + self.rows.len() as u32
    }

    /// Takes off the first `rows`.
    pub fn split_off(&mut self, rows: usize) -> Candidates<'a> {
        let front = Candidates { rows: &self.rows[..rows], ..*self };
        (self.first, self.rows) = (self.first + rows as u32, &self.rows[rows..]);
        front
    }
}

/// A level that is being built.
#[derive(Default)]
pub struct NextLevel {
    pub members: Vec<Member>,
    /// The members as the shards know them: candidates of the level below.
    pub survivors: Vec<Candidate>,
    pub covered: Covered,
    /// About the memory that it takes on the workers, in entries of a list.
    pub weight: u64,
}

impl NextLevel {
    pub fn candidates(&self, depth: usize) -> Candidates<'_> {
        let level = &self.members;
        Candidates { depth, level, covered: &self.covered, first: 0, rows: level }
    }
}
