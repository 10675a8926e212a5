//! The requests and replies of pass 2 and later.
//!
//! Both sides keep the same stack of *levels*. A level is a list of frequent
//! itemsets of one length, its *members*, numbered from 0 and grouped into
//! *classes* that share all but their last item. Level 0 is one class: the
//! frequent items. Every two members of a class make a candidate, so
//! candidates are never listed, and two numbers name one.
//!
//! A row is usually counted against its later siblings alone. Where it is
//! counted both ways, survivors can include its earlier siblings. These
//! come first in their class, and are columns but never rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Count;

/// The tallest stack of levels. An itemset that needs this many has more than
/// 2^1000 frequent subsets.
pub const MAX_LEVELS: usize = 1000;

/// The union of two members of one class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Candidate {
    /// The member that is extended.
    pub row: u32,
    /// The member whose last item extends it.
    pub column: u32,
}

/// A candidate and how many baskets hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// What was counted.
    pub candidate: Candidate,
    /// Baskets that hold it.
    pub count: Count,
}

/// One step of a pass. Its answer depends only on the shard and on the
/// requests before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request<'a> {
    /// Count every candidate in some rows. The reply lists, in order, those
    /// that reach the local threshold.
    Count {
        /// The level that the rows belong to.
        level: usize,
        /// The rows to count.
        rows: Range<u32>,
        /// The least count to report.
        threshold: Count,
    },
    /// Count chosen candidates. The reply lists them all, however rare.
    Recount {
        /// The level that the candidates belong to.
        level: usize,
        /// The candidates, in order.
        candidates: &'a [Candidate],
    },
    /// Replace everything above a level with a new level. There is no reply.
    Extend {
        /// The level to build on.
        level: usize,
        /// The new level's members. Neighbours with one row form a class.
        survivors: &'a [Candidate],
    },
}
