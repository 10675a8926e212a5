//! Pass 1: a worker says which labels it holds, and learns their item ids.

use crate::{Count, ItemId};

/// What one shard holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Baskets in the shard, empty ones included.
    pub baskets: Count,
    /// Items in the shard's largest basket.
    pub longest_basket: u32,
    /// The shard's distinct labels, in an order of its own.
    pub labels: Vec<String>,
    /// How many of the shard's baskets hold each label.
    pub counts: Vec<Count>,
}

/// The coordinator's answer to a [`Census`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Numbering {
    /// The id of each label of the census, if it is frequent.
    pub item_of_label: Vec<Option<ItemId>>,
    /// Frequent items over all shards.
    pub items: u32,
    /// The least count that this shard reports without being asked for it.
    pub floor: Count,
}
