//! Results as baskets, to name the candidates of a second search.

use std::sync::Arc;

use cobasket_worker::{Baskets, Kernel, Shard};
use rayon::prelude::*;

use super::Tree;
use crate::error::Error;

/// The largest itemsets of some trees, as baskets of ids below `items`. A candidate is a subset
/// of one of those itemsets exactly if one of these baskets holds it.
pub fn guide<'t>(trees: impl Iterator<Item = &'t Tree>, items: usize) -> Result<Arc<Shard>, Error> {
    let trees: Vec<&Tree> = trees.collect();
    let shard = Shard::collect(items, false, Kernel::default(), |intake| {
        trees.par_chunks(trees.len().div_ceil(16).max(1)).try_for_each(|trees| {
            let mut baskets = Baskets::default();
            for tree in trees {
                tree.for_each_largest(|items| {
                    baskets.push(items.len(), items.iter().map(|item| item.0));
                    intake.take_if_full(&mut baskets);
                });
            }
            intake.take(baskets)
        })
    });
    Ok(Arc::new(shard?))
}
