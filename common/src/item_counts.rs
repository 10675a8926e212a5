//! Pass 1: a worker says which labels it holds, and learns their item ids.

use crate::{Count, Day, Selection};

/// The place of a label in the list of one shard, or in its [`Derivation`](crate::Derivation).
pub type LabelIndex = u32;

/// What some baskets of one shard hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ItemCounts {
    /// How many of the baskets hold each label. Those that none holds are left out.
    pub counts: Vec<(LabelIndex, Count)>,
    /// How many of the baskets have each number of items.
    pub sizes: Vec<(u32, Count)>,
    /// How many were bought on each day, if that is known. A shard's first counts leave it out.
    pub days: Vec<(Day, Count)>,
}

impl ItemCounts {
    /// All the baskets, empty ones included.
    pub fn baskets(&self) -> Count {
        self.sizes.iter().map(|&(_, baskets)| baskets).sum()
    }
}

/// What a worker is to get ready to count.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recoding {
    /// The label of each item id, unless the shard lacks it or it is not to be counted.
    pub label_of_item: Vec<Option<LabelIndex>>,
    /// The baskets to count.
    pub among: Selection,
    /// Count each row against its earlier siblings too, as closed and maximal itemsets need.
    pub both_ways: bool,
    /// Another recoding may follow, so the baskets must be kept as they are.
    pub keep_baskets: bool,
}

/// What a worker found when it read its own files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnFiles {
    /// How they were read and what was left out, as JSON.
    pub account: Vec<u8>,
    /// The name and a hash of the contents of each file that holds baskets.
    pub fingerprints: Vec<(String, u64)>,
    /// Under `--shared-keys merge`, the hash of each distinct basket key.
    pub keys: Vec<u64>,
}
