//! A range of first items whose branches are being searched, and the joining of their trees.

use cobasket_common::Error;
use cobasket_patterns::{Tree, TreeCopy};

use crate::Goal;
use crate::branch::Branch;
use crate::level::Member;
use crate::stats::SearchStats;

pub struct OpenRange {
    pub whole: Branch,
    /// How many of its branches are queued or being searched.
    pub unfinished: usize,
    pub stats: SearchStats,
    /// Each comes after its parent. Empty if the search keeps no trees.
    searched: Vec<Searched>,
    /// The bytes of their trees.
    size: usize,
}

struct Searched {
    /// Without its path.
    branch: Branch,
    parent: Option<usize>,
    tree: Tree,
}

impl OpenRange {
    pub fn new(whole: Branch, goal: Goal) -> OpenRange {
        let stats = SearchStats::new(goal);
        OpenRange { whole, unfinished: 1, stats, searched: Vec::new(), size: 0 }
    }

    /// Returns the place of the branch, unless the range has grown too large for one tree.
    pub fn add(
        &mut self,
        branch: Branch,
        parent: Option<usize>,
        stats: &mut SearchStats,
        tree: Option<Tree>,
    ) -> Option<usize> {
        let (place, branch) = (self.searched.len(), Branch { path: Vec::new(), ..branch });
        self.stats.absorb(stats);
        self.size += tree.as_ref().map_or(0, Tree::size);
        self.searched.extend(tree.map(|tree| Searched { branch, parent, tree }));
        (self.size <= Tree::MOST_BYTES).then_some(place)
    }

    /// The tree that one task would have made of the whole range.
    pub fn join(&mut self, items: &[Member], ids: usize) -> Result<Option<Tree>, Error> {
        if self.searched.len() < 2 {
            return Ok(self.searched.pop().map(|only| only.tree));
        }
        let mut root = Tree::default();
        root.reset(ids, self.whole.largest);
        let first_items = Member::plant(self.whole.own(items), &mut root);
        let mut joined = TreeCopy::new(ids, self.whole.largest, root.size() + self.size);
        root.for_each_stretch(|bytes| joined.append(bytes))?;
        let mut starts = Vec::new();
        for Searched { branch: Branch { members, rows, .. }, parent, tree } in
            self.searched.drain(..)
        {
            starts.push(joined.size());
            let (start, own) = match parent {
                None => (0, &first_items[(rows.start - self.whole.rows.start) as usize..]),
                Some(parent) => (starts[parent], &members[rows.start as usize..]),
            };
            let slots = own[..rows.len()].iter().filter(|row| row.is_row()).map(|row| row.slot);
            joined.graft(&tree, start, slots)?;
        }
        Ok(Some(joined.finish()?))
    }
}
