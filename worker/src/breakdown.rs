//! Sums up the baskets that hold each of some itemsets: by size, or with their customers and money.
//!
//! The baskets are first cut down to the items that matter, and put into piles. All those of one
//! customer are in one pile, and a pile of sizes has one size. Each pile is then matched against a
//! prefix tree of the itemsets, one customer or size after another.

mod matcher;
mod piles;
mod tree;

use std::sync::Arc;

use cobasket_common::{Breakdown, BreakdownRequest};
use cobasket_input::StoredBatch;
use cobasket_memory::Shortage;
use rayon::prelude::*;

use crate::deriver::Deriver;
use crate::error::WorkError;
use matcher::Matcher;
use piles::Piling;
use tree::PrefixTree;

/// Answers a request about baskets that can hold this many `labels`.
pub fn take(
    batches: &[Arc<StoredBatch>],
    deriver: Option<&Deriver>,
    labels: usize,
    request: &BreakdownRequest,
) -> Result<Breakdown, WorkError> {
    let tree = PrefixTree::new(&request.itemsets, labels)?;
    let (plan, mut all) = (Piling::new(batches, request.detail), Breakdown::default());
    for round in 0..plan.rounds() {
        let piles = piles::sort(batches, deriver, &tree, plan, round)?;
        let threads = rayon::current_num_threads().min(piles.len()).max(1);
        let match_share = |thread: usize| {
            let mut matcher = Matcher::new(&tree, request)?;
            piles.iter().skip(thread).step_by(threads).try_for_each(|pile| matcher.add(pile))?;
            Ok::<_, Shortage>(matcher.finish())
        };
        let shares: Vec<_> =
            (0..threads).into_par_iter().map(match_share).collect::<Result<_, _>>()?;
        all = shares.into_iter().fold(all, Breakdown::merge);
    }
    Ok(all)
}

fn too_much() -> Shortage {
    Shortage::of_memory("the sizes or customers of these results", "a higher `--min-count`")
}
