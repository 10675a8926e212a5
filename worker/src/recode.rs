//! Turns batches of labels into the engine's blocks of item ids.

use std::sync::Arc;

use cobasket_common::Recoding;
use cobasket_input::StoredBatch;
use cobasket_memory::Shortage;
use rayon::prelude::*;

use crate::deriver::Deriver;
use crate::engine::{Baskets, Collector, GradedBaskets, Kernel, Shard};
use crate::error::WorkError;

/// The index of a block is built by scattered writes, so it should fit the cache.
const MOST_IN_A_BLOCK: usize = 1 << 20;

/// Fewer entries than this are not worth sharing among threads.
const LEAST_TO_SHARE: usize = 1 << 15;

/// Recodes and indexes the batches. Each is freed once it is done, unless the caller keeps it.
pub fn to_shard(
    mut batches: Vec<Arc<StoredBatch>>,
    item_of_label: &[u32],
    deriver: Option<&Deriver>,
    recoding: &Recoding,
    kernel: Kernel,
) -> Result<Shard, WorkError> {
    let Recoding { ref label_of_item, both_ways, .. } = *recoding;
    let items = label_of_item.len();
    // Neighbours that share their codes share one table in `recode`.
    batches.sort_by_key(|batch| Arc::as_ptr(&batch.label_of).addr());
    let blocks = into_blocks(batches, |batch| batch.entries(), items).into_par_iter();
    Ok(match deriver {
        None => Shard::collect(items, both_ways, kernel, |into| {
            blocks.try_for_each(|block| recode(block, item_of_label, into))
        }),
        Some(deriver @ Deriver { t_norm: None, .. }) => {
            Shard::collect(items, both_ways, kernel, |into| {
                blocks.try_for_each(|block| recode_derived(block, deriver, item_of_label, into))
            })
        }
        Some(deriver @ &Deriver { t_norm: Some(t_norm), .. }) => {
            Shard::of_degrees(t_norm, items, both_ways, kernel, |into| {
                blocks.try_for_each(|block| recode_graded(block, deriver, item_of_label, into))
            })
        }
    }?)
}

/// Groups batches into blocks of about one size, with some for every thread.
pub fn into_blocks<B>(batches: Vec<B>, entries: fn(&B) -> usize, items: usize) -> Vec<Vec<B>> {
    let total: usize = batches.iter().map(entries).sum();
    // Every block has a table of all items, which must stay small beside it.
    let largest = MOST_IN_A_BLOCK.max(items * 16);
    let threads = if total < LEAST_TO_SHARE { 1 } else { rayon::current_num_threads() };
    let count = total.div_ceil(largest).max(1).next_multiple_of(threads);
    let mut blocks: Vec<_> = (0..count).map(|_| Vec::new()).collect();
    let mut before = 0;
    for batch in batches {
        let middle = before + entries(&batch) / 2;
        before += entries(&batch);
        blocks[middle * count / (total + 1)].push(batch);
    }
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn recode(
    batches: Vec<Arc<StoredBatch>>,
    item_of_label: &[u32],
    collector: &Collector<Baskets, 1>,
) -> Result<(), Shortage> {
    let most = collector.entries_in_a_part();
    let basket_count: usize = batches.iter().map(|batch| batch.baskets()).sum();
    let mut baskets =
        Baskets::with_capacity(entries(&batches).min(most + most / 4), basket_count.min(most));
    let mut table: Option<(Arc<[u32]>, Vec<u32>)> = None;
    let entries = entries(&batches);
    for batch in batches {
        // Making a table would take longer than these few baskets.
        if entries < batch.label_of.len() {
            let item = |&code: &u32| item_of_label[batch.label_of[code as usize] as usize];
            for codes in batch.read()?.baskets() {
                baskets.push(codes.len(), codes.iter().map(item));
                collector.take_if_full(&mut baskets);
            }
            continue;
        }
        table.take_if(|(label_of, _)| !Arc::ptr_eq(label_of, &batch.label_of));
        let (_, item_of_code) = table.get_or_insert_with(|| {
            let items = batch.label_of.iter().map(|&label| item_of_label[label as usize]);
            (batch.label_of.clone(), items.collect())
        });
        for codes in batch.read()?.baskets() {
            baskets.push(codes.len(), codes.iter().map(|&code| item_of_code[code as usize]));
            collector.take_if_full(&mut baskets);
        }
    }
    collector.take_last(baskets)
}

fn recode_derived(
    batches: Vec<Arc<StoredBatch>>,
    deriver: &Deriver,
    item_of_label: &[u32],
    collector: &Collector<Baskets, 1>,
) -> Result<(), Shortage> {
    let mut baskets = Baskets::default();
    deriver.for_each_basket(batches, |labels| {
        baskets.push(labels.len(), labels.iter().map(|it| item_of_label[it.member as usize]));
        collector.take_if_full(&mut baskets);
    })?;
    collector.take_last(baskets)
}

fn recode_graded(
    batches: Vec<Arc<StoredBatch>>,
    deriver: &Deriver,
    item_of_label: &[u32],
    collector: &Collector<GradedBaskets, 2>,
) -> Result<(), Shortage> {
    let mut baskets = GradedBaskets::default();
    deriver.for_each_basket(batches, |labels| {
        baskets.push_recoded(labels, item_of_label);
        collector.take_if_full(&mut baskets);
    })?;
    collector.take_last(baskets)
}

fn entries(batches: &[Arc<StoredBatch>]) -> usize {
    batches.iter().map(|batch| batch.entries()).sum()
}
