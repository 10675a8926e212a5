//! Branches: the parts of a search that can be handed to another task, here or on a worker.
//!
//! A range of first items is a branch. A task that is told to stop leaves the rows that it has not
//! come to, at each depth, and those are branches too.

use std::ops::Range;
use std::sync::Arc;

use cobasket_common::{Candidate, Count};
use serde::{Deserialize, Serialize};

use crate::level::Member;

/// Some neighbouring rows of one level, and all that extends them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Branch {
    /// The survivors that make each level from 1 up to its own.
    pub path: Vec<Arc<[Candidate]>>,
    /// The members of its level, with their nodes in the tree that left it. Empty at depth 0.
    pub members: Arc<[Member]>,
    pub rows: Range<u32>,
    /// The highest count in its range of first items, whose trees must all be laid out alike.
    pub largest: Count,
}

/// What a task left of its branch.
#[derive(Default, Serialize, Deserialize)]
pub struct Rest {
    /// The first of the branch's own rows that is left, with all after it.
    pub first_row: Option<u32>,
    /// The levels that it had built on the branch's own, the highest first.
    pub levels: Vec<LeftLevel>,
}

#[derive(Serialize, Deserialize)]
pub struct LeftLevel {
    pub survivors: Arc<[Candidate]>,
    /// The members, and the first that is left, if any is.
    pub rows: Option<(Arc<[Member]>, u32)>,
}

/// How much of its branch a task is to leave.
#[derive(Clone, Copy)]
pub enum Leave {
    Nothing,
    /// The lowest level that it is still working on, whose rows have the most below them.
    OneLevel,
    All,
}

impl Branch {
    pub fn of_range(rows: Range<u32>, items: &[Member]) -> Branch {
        let own = &items[rows.start as usize..rows.end as usize];
        let largest = own.iter().map(|row| row.count).max().unwrap_or_default();
        Branch { path: Vec::new(), members: Arc::default(), rows, largest }
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// The members of its level. `items` are those at depth 0.
    pub fn level<'a>(&'a self, items: &'a [Member]) -> &'a [Member] {
        if self.path.is_empty() { items } else { &self.members }
    }

    pub fn own<'a>(&'a self, items: &'a [Member]) -> &'a [Member] {
        &self.level(items)[self.rows.start as usize..self.rows.end as usize]
    }

    /// The same branch from one of its rows on.
    pub fn from(&self, row: u32) -> Branch {
        Branch { rows: row..self.rows.end, ..self.clone() }
    }

    /// The branches that were left above its own level, the lowest first.
    pub fn above(&self, levels: &[LeftLevel]) -> Vec<Branch> {
        let mut path = self.path.clone();
        let branch = |level: &LeftLevel| {
            path.push(level.survivors.clone());
            let (members, first) = level.rows.clone()?;
            let rows = first..members.len() as u32;
            Some(Branch { path: path.clone(), members, rows, largest: self.largest })
        };
        levels.iter().rev().filter_map(branch).collect()
    }

    /// Whether one that came over the network fits these `items`, of which so many have `ids`.
    pub fn is_possible(&self, items: &[Member], ids: usize) -> bool {
        let fits = |it: &Member| {
            it.item.index() < ids && it.count <= self.largest && it.inherited as usize <= ids
        };
        self.path.last().is_none_or(|survivors| survivors.len() == self.members.len())
            && !self.rows.is_empty()
            && self.rows.end as usize <= self.level(items).len()
            && self.members.iter().chain(self.own(items)).all(fits)
    }
}
