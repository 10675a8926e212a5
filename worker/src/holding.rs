//! A shard as it was read: in its own labels, not yet in item ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::{Census, Count, LabelIndex, Numbering};
use cobasket_input::{Batch, GROUP_MARK, InputError, Loader};
use rayon::prelude::*;

use crate::engine::{BadRequest, Kernel, Shard};
use crate::recode;

/// The engine keeps positions in 32 bits.
const MAX_ENTRIES: usize = 4_000_000_000;

/// Why a shard could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The input is at fault.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The worker's own files cannot be used.
    #[error("{0}")]
    OwnFiles(String),
    /// The shard is too large for one worker.
    #[error(
        "one worker holds at most 4 billion items over all its baskets\n  try: more workers, with --workers"
    )]
    TooLarge,
}

/// The baskets of one shard.
#[derive(Default)]
pub struct Holding {
    /// By the label of their group, if they are in groups.
    groups: BTreeMap<Option<LabelIndex>, Vec<Arc<Batch>>>,
    labels: usize,
}

impl Holding {
    /// Ends the loading, and takes the first census.
    pub fn new(loader: Loader) -> Result<(Holding, Census), LoadError> {
        let loaded = loader.finish()?;
        let entries = loaded.batches.iter().map(|batch| batch.codes.len().max(batch.ends.len()));
        if entries.sum::<usize>() > MAX_ENTRIES {
            return Err(LoadError::TooLarge);
        }
        let labels: Vec<String> = loaded.labels.iter().map(str::to_owned).collect();
        let is_group: Vec<bool> =
            labels.iter().map(|label| label.starts_with(GROUP_MARK)).collect();
        let groups = match is_group.contains(&true) {
            true => into_groups(loaded.batches, &is_group),
            false => BTreeMap::from([(None, loaded.batches.into_iter().map(Arc::new).collect())]),
        };
        let holding = Holding { groups, labels: labels.len() };
        let counts = (0..).zip(loaded.counts.into_iter().map(Count)).collect();
        let sizes = sizes(&holding.batches(None));
        Ok((holding, Census { labels, counts, sizes }))
    }

    /// Replaces each label by another, or by none. Several may become one.
    pub fn relabel(&mut self, new_labels: &[Option<LabelIndex>]) -> Result<(), BadRequest> {
        if new_labels.len() != self.labels
            || new_labels.iter().flatten().any(|&label| label as usize >= self.labels)
        {
            return Err(BadRequest);
        }
        let label_of = identity(self.labels);
        let batches: Vec<&mut Arc<Batch>> = self.groups.values_mut().flatten().collect();
        batches.into_par_iter().for_each_init(
            || (0u32, vec![0u32; self.labels]),
            |(basket, last_basket), batch| {
                let mut relabelled = empty_batch(&label_of);
                for codes in batch.baskets() {
                    *basket += 1;
                    let labels = codes
                        .iter()
                        .filter_map(|&code| new_labels[batch.label_of[code as usize] as usize]);
                    let is_new = |&label: &u32| {
                        std::mem::replace(&mut last_basket[label as usize], *basket) != *basket
                    };
                    push_basket(&mut relabelled, labels.filter(is_new));
                }
                *batch = Arc::new(relabelled);
            },
        );
        Ok(())
    }

    /// Counts the labels of one group, or of all baskets.
    pub fn census(&self, group: Option<LabelIndex>) -> Census {
        let batches = self.batches(group);
        let mut counts = vec![0u32; self.labels];
        for batch in &batches {
            batch
                .codes
                .iter()
                .for_each(|&code| counts[batch.label_of[code as usize] as usize] += 1);
        }
        let held = (0..).zip(counts).filter(|&(_, count)| count > 0);
        let counts = held.map(|(label, count)| (label, Count(count.into()))).collect();
        Census { labels: Vec::new(), counts, sizes: sizes(&batches) }
    }

    /// Drops the labels that have no id, and indexes the rest for counting.
    pub fn number(&mut self, numbering: &Numbering, kernel: Kernel) -> Result<Shard, BadRequest> {
        if self.groups.is_empty() {
            return Err(BadRequest);
        }
        let batches = self.batches(numbering.group);
        if !numbering.keep_baskets {
            self.groups.clear();
        }
        let parts = recode::to_item_ids(batches, &numbering.label_of_item, self.labels)?;
        Ok(Shard::new(parts, numbering.label_of_item.len(), numbering.both_ways, kernel))
    }

    fn batches(&self, group: Option<LabelIndex>) -> Vec<Arc<Batch>> {
        match group {
            Some(_) => self.groups.get(&group).cloned().unwrap_or_default(),
            None => self.groups.values().flatten().cloned().collect(),
        }
    }
}

/// Sorts baskets by the group label that each holds, and takes that label out.
fn into_groups(
    batches: Vec<Batch>,
    is_group: &[bool],
) -> BTreeMap<Option<LabelIndex>, Vec<Arc<Batch>>> {
    let label_of = identity(is_group.len());
    let split = |batch: Batch| {
        let mut groups = BTreeMap::new();
        for codes in batch.baskets() {
            let labels = codes.iter().map(|&code| batch.label_of[code as usize]);
            let group = labels.clone().find(|&label| is_group[label as usize]);
            let into = groups.entry(group).or_insert_with(|| empty_batch(&label_of));
            push_basket(into, labels.filter(|&label| !is_group[label as usize]));
        }
        groups
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (group, batch) in batches.into_par_iter().flat_map_iter(split).collect::<Vec<_>>() {
        groups.entry(group).or_default().push(Arc::new(batch));
    }
    groups
}

fn sizes(batches: &[Arc<Batch>]) -> Vec<(u32, Count)> {
    let mut baskets = Vec::new();
    for size in batches.iter().flat_map(|batch| batch.baskets().map(<[u32]>::len)) {
        baskets.resize(baskets.len().max(size + 1), 0);
        baskets[size] += 1;
    }
    (0..).zip(baskets.into_iter().map(Count)).filter(|&(_, count)| count > Count(0)).collect()
}

fn identity(labels: usize) -> Arc<[u32]> {
    (0..labels as u32).collect()
}

fn empty_batch(label_of: &Arc<[u32]>) -> Batch {
    Batch { codes: Vec::new(), ends: Vec::new(), label_of: label_of.clone() }
}

fn push_basket(batch: &mut Batch, codes: impl Iterator<Item = u32>) {
    batch.codes.extend(codes);
    batch.ends.push(batch.codes.len() as u32);
}
