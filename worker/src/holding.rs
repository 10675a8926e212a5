//! A shard as it was read: in its own labels, not yet in item ids.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::{
    Bucket, Census, Count, Derivation, Edge, LabelIndex, Numbering, WHOLE_DEGREE,
};
use cobasket_input::{Batch, GROUP_MARK, InputError, Loader, NumberLabel};
use rayon::prelude::*;

use crate::deriver::Deriver;
use crate::engine::{BadRequest, Kernel, Shard};
use crate::{histogram, recode};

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

/// Why a loaded shard could not do what was asked.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkError {
    /// The coordinator is at fault.
    #[error(transparent)]
    BadRequest(#[from] BadRequest),
    /// This machine lacks the memory or the disk. The message is for the user.
    #[error("{0}")]
    Resources(String),
}

/// The baskets of one shard.
#[derive(Default)]
pub struct Holding {
    /// By the label of their group, if they are in groups.
    groups: BTreeMap<Option<LabelIndex>, Vec<Arc<Batch>>>,
    /// For each label that was read, whether it stands for a numeric column.
    is_numeric: Vec<bool>,
    deriver: Option<Deriver>,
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
        let has_numbers = loaded.batches.iter().any(|batch| !batch.numbers.is_empty());
        let is_numeric: Vec<bool> =
            labels.iter().map(|label| has_numbers && NumberLabel::parse(label).is_some()).collect();
        let groups = match is_group.contains(&true) {
            true => into_groups(loaded.batches, &is_group, &is_numeric),
            false => BTreeMap::from([(None, loaded.batches.into_iter().map(Arc::new).collect())]),
        };
        let holding = Holding { groups, is_numeric, deriver: None };
        let mut tally = Tally { counts: loaded.counts, sizes: Vec::new() };
        for batch in holding.batches(None) {
            batch.baskets().for_each(|codes| tally.add_size(codes.len()));
        }
        Ok((holding, Census { labels, ..tally.into_census() }))
    }

    /// Counts the values of numeric columns, in one bucket for each edge.
    pub fn histogram(&self, edges: &[Edge]) -> Result<Vec<Bucket>, WorkError> {
        Ok(histogram::take(&self.batches(None), &self.is_numeric, edges)?)
    }

    /// From now on the baskets hold the derived labels, in place of those that were read.
    pub fn derive(&mut self, derivation: &Derivation) -> Result<(), WorkError> {
        self.deriver = Some(Deriver::new(derivation, &self.is_numeric)?);
        Ok(())
    }

    /// Counts the labels of one group, or of all baskets.
    pub fn census(&self, group: Option<LabelIndex>) -> Result<Census, WorkError> {
        let batches = self.batches(group);
        let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
        let tallies = batches.par_chunks(share).map(|own| self.tally(own));
        Ok(tallies.reduce_with(Tally::merge).unwrap_or_default().into_census())
    }

    /// Drops the labels that have no id, and indexes the rest for counting.
    pub fn number(&mut self, numbering: &Numbering, kernel: Kernel) -> Result<Shard, WorkError> {
        if self.groups.is_empty() {
            return Err(BadRequest.into());
        }
        let batches = self.batches(numbering.group);
        if !numbering.keep_baskets {
            self.groups.clear();
        }
        Ok(recode::to_shard(batches, self.labels(), self.deriver.as_ref(), numbering, kernel)?)
    }

    fn labels(&self) -> usize {
        self.deriver.as_ref().map_or(self.is_numeric.len(), |deriver| deriver.labels)
    }

    fn batches(&self, group: Option<LabelIndex>) -> Vec<Arc<Batch>> {
        match group {
            Some(_) => self.groups.get(&group).cloned().unwrap_or_default(),
            None => self.groups.values().flatten().cloned().collect(),
        }
    }

    fn tally(&self, batches: &[Arc<Batch>]) -> Tally {
        let mut tally = Tally { counts: vec![0; self.labels()], sizes: Vec::new() };
        let Some(deriver) = &self.deriver else {
            for batch in batches {
                let labels = batch.codes.iter().map(|&code| batch.label_of[code as usize]);
                labels.for_each(|label| tally.counts[label as usize] += 1);
                batch.baskets().for_each(|codes| tally.add_size(codes.len()));
            }
            return tally;
        };
        deriver.for_each_basket(batches.iter().map(Arc::as_ref), |basket| {
            basket.iter().for_each(|it| tally.counts[it.member as usize] += u64::from(it.degree));
            tally.add_size(basket.len());
        });
        if deriver.t_norm.is_none() {
            tally.counts.iter_mut().for_each(|count| *count /= u64::from(WHOLE_DEGREE));
        }
        tally
    }
}

/// A census in the making.
#[derive(Default)]
struct Tally {
    /// By label.
    counts: Vec<u64>,
    /// Baskets by their size.
    sizes: Vec<u64>,
}

impl Tally {
    #[inline]
    fn add_size(&mut self, size: usize) {
        self.sizes.resize(self.sizes.len().max(size + 1), 0);
        self.sizes[size] += 1;
    }

    fn merge(mut self, other: Tally) -> Tally {
        for (sums, more) in [(&mut self.counts, other.counts), (&mut self.sizes, other.sizes)] {
            sums.resize(sums.len().max(more.len()), 0);
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        self
    }

    fn into_census(self) -> Census {
        let held = |counts: Vec<u64>| {
            (0..)
                .zip(counts.into_iter().map(Count))
                .filter(|&(_, count)| count > Count(0))
                .collect()
        };
        Census { labels: Vec::new(), counts: held(self.counts), sizes: held(self.sizes) }
    }
}

/// Sorts baskets by the group label that each holds, and takes that label out.
fn into_groups(
    batches: Vec<Batch>,
    is_group: &[bool],
    is_numeric: &[bool],
) -> BTreeMap<Option<LabelIndex>, Vec<Arc<Batch>>> {
    let label_of: Arc<[u32]> = (0..is_group.len() as u32).collect();
    let empty = || Batch {
        codes: Vec::new(),
        ends: Vec::new(),
        numbers: Vec::new(),
        label_of: label_of.clone(),
    };
    let split = |batch: Batch| {
        let mut groups = BTreeMap::new();
        let mut numbers = batch.numbers.iter();
        for codes in batch.baskets() {
            let labels = codes.iter().map(|&code| batch.label_of[code as usize]);
            let group = labels.clone().find(|&label| is_group[label as usize]);
            let into: &mut Batch = groups.entry(group).or_insert_with(empty);
            for label in labels.filter(|&label| !is_group[label as usize]) {
                into.codes.push(label);
                if is_numeric[label as usize] {
                    into.numbers.extend(numbers.next());
                }
            }
            into.ends.push(into.codes.len() as u32);
        }
        groups
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (group, batch) in batches.into_par_iter().flat_map_iter(split).collect::<Vec<_>>() {
        groups.entry(group).or_default().push(Arc::new(batch));
    }
    groups
}
