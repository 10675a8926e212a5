//! A shard as it was read: in its own labels, not yet in item ids.

mod counter;
mod groups;
mod projection;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Derivation, Edge, Error, Groups, ItemCounts, Recoding,
    Selection,
};
use cobasket_input::{Label, Labels, Loader, StoredBatch};
use cobasket_memory::{Lease, Shortage};
use cobasket_proto::Bundle;
use rayon::prelude::*;

use crate::deriver::Deriver;
use crate::engine::{Baskets, Kernel, Shard};
use crate::error::WorkError::{self, BadRequest};
use crate::{breakdown, copy, histogram, lock, recode};
use counter::ItemCounter;
use groups::ByGroup;

/// The engine keeps counts in 32 bits.
const MAX_BASKETS: u64 = 4_000_000_000;

/// The bytes that a label takes in the item counts and the tables made from them, besides its text.
const BYTES_FOR_A_LABEL: usize = 96;

/// Enough for both sides of a comparison.
const PROJECTIONS_KEPT: usize = 2;

/// The baskets of one shard.
#[derive(Default)]
pub struct LoadedShard {
    groups: ByGroup,
    /// The latest selections that are not whole groups, as several requests are about each.
    projections: Mutex<VecDeque<(Selection, Vec<Arc<StoredBatch>>)>>,
    /// For each label that was read, whether it stands for a numeric column.
    is_numeric: Vec<bool>,
    deriver: Option<Deriver>,
    /// The recoding table. It is kept, all `SKIP`, so that a small group need not make another.
    item_of_label: Vec<u32>,
    /// Covers the tables that have an entry for each label.
    _lease: Lease,
}

impl LoadedShard {
    /// Ends the loading. Also returns the labels that were read, and the count of each.
    pub fn new(loader: Loader) -> Result<(LoadedShard, Labels, ItemCounts), Error> {
        let loaded = loader.finish()?;
        if loaded.baskets > MAX_BASKETS {
            return Err(Error::resources(
                "one worker holds at most 4 billion baskets\n  try: more workers, with `--workers`",
            ));
        }
        let mut lease = Lease::default();
        if !lease.insist(loaded.labels.iter().map(|label| BYTES_FOR_A_LABEL + label.len()).sum()) {
            let what = format!("{} distinct items", loaded.labels.len());
            return Err(Shortage::of_memory(&what, "`--ignore` for a column of ids").into());
        }
        let labels = loaded.labels;
        let is_group: Vec<bool> =
            labels.iter().map(|label| Label::group(label).is_some()).collect();
        let has_numbers = loaded.batches.iter().any(StoredBatch::has_numbers);
        let is_numeric: Vec<bool> =
            labels.iter().map(|label| has_numbers && Label::number(label).is_some()).collect();
        let groups = match is_group.contains(&true) {
            true => groups::sort(loaded.batches, &is_group, &is_numeric)?,
            false => ByGroup::from([(None, loaded.batches.into_iter().map(Arc::new).collect())]),
        };
        let shard = LoadedShard { groups, is_numeric, _lease: lease, ..LoadedShard::default() };
        let mut counter = ItemCounter::of(loaded.counts);
        for batch in shard.of_groups(Groups::All) {
            batch.for_each_size(|size| counter.add_size(size))?;
        }
        Ok((shard, labels, counter.into_item_counts()))
    }

    /// Counts the values of numeric columns, in one bucket for each edge.
    pub fn histogram(&self, edges: &[Edge]) -> Result<Vec<Bucket>, WorkError> {
        histogram::take(&self.of_groups(Groups::All), &self.is_numeric, edges)
    }

    /// From now on the baskets hold the derived labels, in place of those that were read.
    pub fn derive(&mut self, derivation: &Derivation) -> Result<(), WorkError> {
        self.deriver = Some(Deriver::new(derivation, &self.is_numeric)?);
        self.projections = Mutex::default();
        Ok(())
    }

    /// Sums up the baskets that hold each of some itemsets.
    pub fn break_down(&self, request: &BreakdownRequest) -> Result<Breakdown, WorkError> {
        if self.groups.is_empty() {
            return Err(BadRequest);
        }
        breakdown::take(
            &self.batches(request.among)?,
            self.deriver.as_ref(),
            self.labels(),
            request,
        )
    }

    /// Counts the labels of some baskets.
    pub fn item_counts(&self, among: Selection) -> Result<ItemCounts, WorkError> {
        let batches = self.batches(among)?;
        let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
        let counters = batches.par_chunks(share).map(|own| self.counter(own));
        Ok(counters.try_reduce(ItemCounter::default, |a, b| Ok(a.merge(b)))?.into_item_counts())
    }

    /// Drops the labels that have no id, and indexes the rest for counting.
    pub fn recode(&mut self, recoding: &Recoding, kernel: Kernel) -> Result<Shard, WorkError> {
        if self.groups.is_empty() {
            return Err(BadRequest);
        }
        let batches = self.batches(recoding.among)?;
        if !recoding.keep_baskets {
            self.groups.clear();
        }
        self.with_table(recoding, |table, deriver| {
            recode::to_shard(batches, table, deriver, recoding, kernel)
        })
    }

    /// As [`recode`](Self::recode), but packs the baskets for other workers, and keeps them.
    pub fn pack(&mut self, recoding: &Recoding) -> Result<Vec<Bundle>, WorkError> {
        if self.groups.is_empty() {
            return Err(BadRequest);
        }
        let (batches, items) = (self.batches(recoding.among)?, recoding.label_of_item.len());
        self.with_table(recoding, |table, deriver| Ok(copy::pack(&batches, table, items, deriver)?))
    }

    /// Shows `work` the item of each label.
    fn with_table<T>(
        &mut self,
        recoding: &Recoding,
        work: impl FnOnce(&[u32], Option<&Deriver>) -> Result<T, WorkError>,
    ) -> Result<T, WorkError> {
        let mut table = std::mem::take(&mut self.item_of_label);
        table.resize(self.labels(), Baskets::SKIP);
        let items = (0..).zip(&recoding.label_of_item);
        for (item, label) in items.filter_map(|(item, &label)| Some((item, label?))) {
            *table.get_mut(label as usize).ok_or(BadRequest)? = item;
        }
        let outcome = work(&table, self.deriver.as_ref());
        recoding.label_of_item.iter().flatten().for_each(|&it| table[it as usize] = Baskets::SKIP);
        self.item_of_label = table;
        outcome
    }

    fn labels(&self) -> usize {
        self.deriver.as_ref().map_or(self.is_numeric.len(), |deriver| deriver.labels)
    }

    fn batches(&self, among: Selection) -> Result<Vec<Arc<StoredBatch>>, WorkError> {
        if among.is_whole_groups() {
            return Ok(self.of_groups(among.groups));
        }
        if self.is_numeric.contains(&true) {
            return Err(BadRequest);
        }
        let mut kept = lock(&self.projections);
        if let Some((_, batches)) = kept.iter().find(|it| it.0 == among) {
            return Ok(batches.clone());
        }
        kept.truncate(PROJECTIONS_KEPT - 1);
        let batches =
            projection::project(&self.of_groups(among.groups), among, self.deriver.as_ref())?;
        kept.push_front((among, batches.clone()));
        Ok(batches)
    }

    fn of_groups(&self, groups: Groups) -> Vec<Arc<StoredBatch>> {
        let all_but = |left_out: Option<_>| {
            let groups = self.groups.iter().filter(|(group, _)| Some(**group) != left_out);
            groups.flat_map(|(_, batches)| batches).cloned().collect()
        };
        match groups {
            Groups::All => all_but(None),
            Groups::Only(group) => self.groups.get(&Some(group)).cloned().unwrap_or_default(),
            Groups::AllBut(group) => all_but(Some(Some(group))),
        }
    }

    fn counter(&self, batches: &[Arc<StoredBatch>]) -> Result<ItemCounter, Shortage> {
        let mut counter =
            ItemCounter::new(batches.iter().map(|it| it.entries()).sum(), self.labels());
        batches.iter().try_for_each(|batch| batch.days().map(|days| counter.add_days(&days)))?;
        let Some(deriver) = &self.deriver else {
            for batch in batches {
                let batch = batch.read()?;
                let labels = batch.codes.iter().map(|&code| batch.label_of[code as usize]);
                labels.for_each(|label| counter.add(label, 1));
                batch.baskets().for_each(|codes| counter.add_size(codes.len()));
            }
            return Ok(counter);
        };
        let is_graded = deriver.t_norm.is_some();
        deriver.for_each_basket(batches.iter().cloned(), |basket| {
            basket.iter().for_each(|it| {
                counter.add(it.member, if is_graded { it.degree.into() } else { 1 })
            });
            counter.add_size(basket.len());
        })?;
        Ok(counter)
    }
}
