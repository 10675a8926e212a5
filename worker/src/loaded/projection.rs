//! Copies out the baskets of some days, or those that hold some items.

use std::sync::Arc;

use cobasket_common::{LabelIndex, Selection};
use cobasket_input::{OpenBatch, StoredBatch};
use cobasket_memory::Shortage;
use rayon::prelude::*;

use crate::deriver::Deriver;

/// The baskets of `batches` that pass the days and the items of `among`.
pub fn project(
    batches: &[Arc<StoredBatch>],
    among: Selection,
    deriver: Option<&Deriver>,
) -> Result<Vec<Arc<StoredBatch>>, Shortage> {
    let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
    let project_share = |batches: &[Arc<StoredBatch>]| {
        let mut kept = Vec::new();
        for alike in batches.chunk_by(|a, b| Arc::ptr_eq(&a.label_of, &b.label_of)) {
            project_alike(alike, among, deriver, &mut kept)?;
        }
        Ok(kept)
    };
    let shares: Vec<_> = batches.par_chunks(share).map(project_share).collect::<Result<_, _>>()?;
    Ok(shares.into_iter().flatten().collect())
}

/// For batches that were coded alike.
fn project_alike(
    batches: &[Arc<StoredBatch>],
    among: Selection,
    deriver: Option<&Deriver>,
    kept: &mut Vec<Arc<StoredBatch>>,
) -> Result<(), Shortage> {
    let (label_of, held) =
        (&batches[0].label_of, Vec::from_iter(among.holding.into_iter().flatten()));
    // A bit for each held item that a code gives.
    let bits_of = |label: &LabelIndex| {
        let gives = |item| deriver.map_or(item == label, |it| it.targets(*label).contains(item));
        held.iter().fold(0u8, |bits, item| bits << 1 | u8::from(gives(item)))
    };
    let bits = Vec::from_iter(label_of.iter().take_while(|_| !held.is_empty()).map(bits_of));
    let holds_all = |codes: &[u32]| {
        held.is_empty()
            || codes.iter().fold(0, |all, &code| all | bits[code as usize]) == (1 << held.len()) - 1
    };
    let (mut open, full) = (OpenBatch::default(), OpenBatch::full_length());
    let mut close = |open: &mut OpenBatch| {
        std::mem::take(open).store(label_of.clone()).map(|batch| kept.push(Arc::new(batch)))
    };
    for batch in batches {
        let (receipts, batch) = (batch.receipts()?, batch.read()?);
        for (basket, span) in batch.spans().enumerate() {
            let is_within = |(first, last)| (first..=last).contains(&receipts.day(basket));
            if among.days.is_none_or(is_within) && holds_all(&batch.codes[span.clone()]) {
                open.copy_basket(&batch, &receipts, basket, span);
                if open.length() >= full {
                    close(&mut open)?;
                }
            }
        }
    }
    if open.length() > 0 { close(&mut open) } else { Ok(()) }
}
