//! Turns batches of labels into the engine's blocks of item ids.

use std::sync::Arc;

use cobasket_common::LabelIndex;
use cobasket_input::Batch;
use rayon::prelude::*;

use crate::engine::{BadRequest, Baskets};

/// The index of a block is built by scattered writes, so it should fit the cache.
const MOST_IN_A_BLOCK: usize = 1 << 20;

/// Fewer entries than this are not worth sharing among threads.
const LEAST_TO_SHARE: usize = 1 << 15;

/// Each batch is freed as soon as it is done, unless the caller keeps it.
pub fn to_item_ids(
    batches: Vec<Arc<Batch>>,
    label_of_item: &[Option<LabelIndex>],
    labels: usize,
) -> Result<Vec<Baskets>, BadRequest> {
    let mut item_of_label = vec![Baskets::SKIP; labels];
    for (item, label) in (0..).zip(label_of_item).filter_map(|(item, &label)| Some((item, label?)))
    {
        *item_of_label.get_mut(label as usize).ok_or(BadRequest)? = item;
    }
    let blocks = into_blocks(batches, label_of_item.len());
    Ok(blocks.into_par_iter().map(|block| recode(block, &item_of_label)).collect())
}

/// Groups batches into blocks of about one size, with some for every thread.
fn into_blocks(mut batches: Vec<Arc<Batch>>, items: usize) -> Vec<Vec<Arc<Batch>>> {
    let total = entries(&batches);
    // Every block has a table of all items, which must stay small beside it.
    let largest = MOST_IN_A_BLOCK.max(items * 16);
    let threads = if total < LEAST_TO_SHARE { 1 } else { rayon::current_num_threads() };
    let count = total.div_ceil(largest).max(1).next_multiple_of(threads);
    // Neighbours that share their codes share one table in `recode`.
    batches.sort_by_key(|batch| Arc::as_ptr(&batch.label_of).addr());
    let mut blocks = vec![Vec::new(); count];
    let mut before = 0;
    for batch in batches {
        let middle = before + batch.codes.len() / 2;
        before += batch.codes.len();
        blocks[middle * count / (total + 1)].push(batch);
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn recode(batches: Vec<Arc<Batch>>, item_of_label: &[u32]) -> Baskets {
    let basket_count = batches.iter().map(|batch| batch.ends.len()).sum();
    let mut baskets = Baskets::with_capacity(entries(&batches), basket_count);
    let mut table: Option<(Arc<[u32]>, Vec<u32>)> = None;
    for batch in batches {
        table.take_if(|(label_of, _)| !Arc::ptr_eq(label_of, &batch.label_of));
        let (_, item_of_code) = table.get_or_insert_with(|| {
            let items = batch.label_of.iter().map(|&label| item_of_label[label as usize]);
            (batch.label_of.clone(), items.collect())
        });
        for codes in batch.baskets() {
            baskets.push(codes.len(), codes.iter().map(|&code| item_of_code[code as usize]));
        }
    }
    baskets
}

fn entries(batches: &[Arc<Batch>]) -> usize {
    batches.iter().map(|batch| batch.codes.len()).sum()
}
