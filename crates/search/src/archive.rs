//! What a search keeps of each finished range, so that a later run need not search it again.

use std::ops::Range;

use cobasket_common::{Error, MAX_LEVELS};
use cobasket_patterns::Tree;
use serde::{Deserialize, Serialize};

/// The finished ranges of one search.
pub trait Archive: Sync {
    /// The ranges that earlier runs saved. They are in order, and do not overlap.
    fn restore(&self) -> Result<Vec<Finished>, Error>;

    /// Saves a finished range. `tree` is present if the search keeps its trees.
    fn save(
        &self,
        rows: &Range<u32>,
        accounts: &Accounts,
        tree: Option<&Tree>,
    ) -> Result<(), Error>;
}

/// A range of first items, and all that was found under them.
pub struct Finished {
    /// The ids of the first items.
    pub rows: Range<u32>,
    /// Its figures.
    pub accounts: Accounts,
    /// Present if the search keeps its trees.
    pub tree: Option<Tree>,
}

/// The figures of one range that the answer and the limits depend on.
#[derive(Default, Serialize, Deserialize)]
pub struct Accounts {
    /// For each shape of hypercube: the items in its core, its perfect extensions, and how many were found.
    pub hypercubes: Vec<[u64; 3]>,
    /// For each pass: its length, its candidates, and those of them that were counted as frequent.
    pub passes: Vec<[u64; 3]>,
    /// Nodes that were gone through in looking for closed or maximal itemsets.
    pub visited: u64,
}

impl Accounts {
    /// Whether a search among this many items could have left them.
    pub fn are_possible(&self, items: usize) -> bool {
        let (items, longest) = (items as u64, MAX_LEVELS as u64 + 1);
        let fits = |&[core, perfect, _]: &[u64; 3]| {
            (1..=items.min(longest)).contains(&core) && perfect <= items - core
        };
        self.hypercubes.iter().all(fits) && self.passes.iter().all(|pass| pass[0] <= longest)
    }
}
