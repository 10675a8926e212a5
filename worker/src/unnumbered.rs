//! A shard between pass 1 and pass 2: parsed, but not yet in item ids.

use std::sync::Arc;

use cobasket_common::{Census, Count, Numbering};
use cobasket_input::{Batch, InputError, Loader};
use rayon::prelude::*;

use crate::engine::{BadRequest, Baskets, Kernel, Shard};

/// The engine keeps positions in 32 bits.
const MAX_ENTRIES: usize = 4_000_000_000;

/// The index of a block is built by scattered writes, so it should fit the cache.
const ENTRIES_IN_A_BLOCK: usize = 1 << 20;

/// Why a shard could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The input is at fault.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The shard is too large for one worker.
    #[error(
        "one worker holds at most 4 billion items over all its baskets\n  try: more workers, with --workers"
    )]
    TooLarge,
}

/// Baskets in the shard's own codes.
pub struct Unnumbered {
    batches: Vec<Batch>,
    labels: usize,
}

impl Unnumbered {
    /// Ends the loading, and counts each label.
    pub fn new(loader: Loader) -> Result<(Unnumbered, Census), LoadError> {
        let loaded = loader.finish()?;
        if entries(&loaded.batches) > MAX_ENTRIES {
            return Err(LoadError::TooLarge);
        }
        let longest = |batch: &Batch| baskets_of(batch).map(<[u32]>::len).max().unwrap_or(0);
        let census = Census {
            baskets: Count(loaded.baskets),
            longest_basket: loaded.batches.iter().map(longest).max().unwrap_or(0) as u32,
            labels: loaded.labels.iter().map(str::to_owned).collect(),
            counts: loaded.counts.into_iter().map(Count).collect(),
        };
        Ok((Unnumbered { batches: loaded.batches, labels: census.labels.len() }, census))
    }

    /// Drops the items that are not frequent, and indexes the rest by id.
    pub fn number(self, numbering: &Numbering, kernel: Kernel) -> Result<Shard, BadRequest> {
        let items = numbering.items as usize;
        if numbering.item_of_label.len() != self.labels || !are_distinct_items(numbering) {
            return Err(BadRequest);
        }
        let parts =
            into_blocks(self.batches, items).into_par_iter().map(|block| recode(block, numbering));
        Ok(Shard::new(parts.collect(), items, numbering.floor, kernel))
    }
}

fn are_distinct_items(numbering: &Numbering) -> bool {
    let mut seen = vec![false; numbering.items as usize];
    let mut items = numbering.item_of_label.iter().flatten();
    items.all(|item| seen.get_mut(item.index()).is_some_and(|seen| !std::mem::replace(seen, true)))
}

/// Groups batches into blocks of about one size, with some for every thread.
fn into_blocks(mut batches: Vec<Batch>, items: usize) -> Vec<Vec<Batch>> {
    let total = entries(&batches);
    // Every block has a table of all items, which must stay small beside it.
    let largest = ENTRIES_IN_A_BLOCK.max(items * 16);
    let count = total.div_ceil(largest).max(1).next_multiple_of(rayon::current_num_threads());
    // Neighbours that share their codes share one table in `recode`.
    batches.sort_by_key(|batch| Arc::as_ptr(&batch.label_of).addr());
    let mut blocks: Vec<Vec<Batch>> = (0..count).map(|_| Vec::new()).collect();
    let mut before = 0;
    for batch in batches {
        let middle = before + batch.codes.len() / 2;
        before += batch.codes.len();
        blocks[middle * count / (total + 1)].push(batch);
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn recode(batches: Vec<Batch>, numbering: &Numbering) -> Baskets {
    let basket_count = batches.iter().map(|batch| batch.ends.len()).sum();
    let mut baskets = Baskets::with_capacity(entries(&batches), basket_count);
    let mut table: Option<(Arc<[u32]>, Vec<u32>)> = None;
    for batch in batches {
        table.take_if(|(label_of, _)| !Arc::ptr_eq(label_of, &batch.label_of));
        let (_, item_of_code) = table.get_or_insert_with(|| {
            let item =
                |&label: &u32| numbering.item_of_label.get(label as usize).copied().flatten();
            let ids =
                batch.label_of.iter().map(|label| item(label).map_or(Baskets::SKIP, |item| item.0));
            (batch.label_of.clone(), ids.collect())
        });
        for codes in baskets_of(&batch) {
            baskets.push(codes.len(), codes.iter().map(|&code| item_of_code[code as usize]));
        }
    }
    baskets
}

fn entries(batches: &[Batch]) -> usize {
    batches.iter().map(|batch| batch.codes.len()).sum()
}

fn baskets_of(batch: &Batch) -> impl Iterator<Item = &[u32]> {
    let starts = std::iter::once(&0).chain(&batch.ends);
    starts.zip(&batch.ends).map(|(&start, &end)| &batch.codes[start as usize..end as usize])
}
