//! Names the candidates that are worth counting in a search for the subsets of earlier results.

use std::sync::Arc;

use cobasket_common::ItemId;
use cobasket_worker::{Baskets, Kernel, Shard};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::trie::Tree;

/// The largest itemsets of some trees, as baskets. A candidate is a subset
/// of one of those itemsets exactly if one of these baskets holds it.
pub struct Guide {
    pub shard: Arc<Shard>,
    /// Tells it from any other guide, however the itemsets were shared among trees.
    pub digest: u64,
}

impl Guide {
    /// `items` is how many have ids.
    pub fn new<'t>(trees: impl Iterator<Item = &'t Tree>, items: usize) -> Guide {
        let trees: Vec<&Tree> = trees.collect();
        let parts = trees.par_chunks(trees.len().div_ceil(16).max(1)).map(|trees| {
            let (mut baskets, mut digest, mut bytes) = (Baskets::default(), 0u64, Vec::new());
            let mut add = |items: &[ItemId]| {
                baskets.push(items.len(), items.iter().map(|item| item.0));
                bytes.clear();
                bytes.extend(items.iter().flat_map(|item| item.0.to_le_bytes()));
                digest = digest.wrapping_add(xxh3_64(&bytes));
            };
            trees.iter().for_each(|tree| tree.for_each_largest(&mut add));
            (baskets, digest)
        });
        let (parts, digests): (_, Vec<u64>) = parts.unzip();
        Guide {
            shard: Arc::new(Shard::new(parts, items, false, Kernel::default())),
            digest: digests.into_iter().fold(0, u64::wrapping_add),
        }
    }
}
