//! Sorts baskets by the group that `--by` puts them in.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::LabelIndex;
use cobasket_input::{OpenBatch, StoredBatch};
use cobasket_memory::{Lease, Shortage, Use};
use rayon::prelude::*;

/// Batches by the label of their group, if they are in groups.
pub type ByGroup = BTreeMap<Option<LabelIndex>, Vec<Arc<StoredBatch>>>;

/// Sorts baskets by the group label that each holds, and takes that label out.
pub fn sort(
    batches: Vec<StoredBatch>,
    is_group: &[bool],
    is_numeric: &[bool],
) -> Result<ByGroup, Shortage> {
    let label_of: Arc<[u32]> = (0..is_group.len() as u32).collect();
    let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
    let sort_share = |batches: Vec<StoredBatch>| {
        let mut sorter = Sorter { label_of: label_of.clone(), ..Sorter::default() };
        batches.into_iter().try_for_each(|batch| sorter.add(&batch, is_group, is_numeric))?;
        sorter.close_from(0).map(|()| sorter.closed)
    };
    let shares = batches.into_par_iter().chunks(share).map(sort_share);
    let mut groups = ByGroup::new();
    for (group, batch) in shares.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
        groups.entry(group).or_default().push(Arc::new(batch));
    }
    Ok(groups)
}

/// Keeps a batch open for each group for as long as it can, so that batches are not tiny.
#[derive(Default)]
struct Sorter {
    label_of: Arc<[u32]>,
    open: BTreeMap<Option<LabelIndex>, OpenBatch>,
    lease: Lease,
    closed: Vec<(Option<LabelIndex>, StoredBatch)>,
}

impl Sorter {
    fn add(
        &mut self,
        batch: &StoredBatch,
        is_group: &[bool],
        is_numeric: &[bool],
    ) -> Result<(), Shortage> {
        let (receipts, batch) = (batch.receipts()?, batch.read()?);
        let mut numbers = batch.numbers.iter();
        for (basket, span) in batch.spans().enumerate() {
            let labels = span.map(|entry| (entry, batch.label_of[batch.codes[entry] as usize]));
            let group = labels.clone().map(|it| it.1).find(|&label| is_group[label as usize]);
            let into = self.open.entry(group).or_default();
            for (entry, label) in labels.filter(|&(_, label)| !is_group[label as usize]) {
                into.add_value(Some(into.codes.len()), receipts.value(entry));
                into.codes.push(label);
                if is_numeric[label as usize] {
                    into.numbers.extend(numbers.next());
                }
            }
            into.end_basket_as(&receipts, basket);
        }
        self.close_from(OpenBatch::full_length())?;
        let bytes = self.open.values().map(OpenBatch::bytes).sum();
        let share = cobasket_memory::room() / 2 / rayon::current_num_threads();
        let is_covered = bytes <= share && self.lease.cover(bytes, Use::Work);
        if !is_covered && bytes > cobasket_memory::slice() {
            self.close_from(0)?;
        }
        Ok(())
    }

    /// Closes the batches that have at least this length.
    fn close_from(&mut self, length: usize) -> Result<(), Shortage> {
        for (group, mut batch) in self.open.extract_if(.., |_, batch| batch.length() >= length) {
            self.lease.shrink_to(self.lease.bytes().saturating_sub(batch.bytes()));
            batch.codes.shrink_to_fit();
            self.closed.push((group, batch.store(self.label_of.clone())?));
        }
        Ok(())
    }
}
