//! The requests between loading and the passes, each of which goes to every shard once.

use std::sync::Arc;

use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Count, Derivation, Error, ItemCounts, LabelIndex,
    Recoding, Selection,
};
use cobasket_proto::Bundle;
use cobasket_search::Fault;

use super::link::{all_at_once, without_lost};
use super::shard::{Shard, Totals};
use super::{Cluster, Workers};

impl Cluster {
    /// For each numeric column, a bucket for each of its edges.
    pub(crate) fn histograms(
        &self,
        columns: &[(LabelIndex, &[f64])],
    ) -> Result<Vec<Vec<Bucket>>, Error> {
        let mut sums: Vec<_> = columns.iter().map(|it| vec![Bucket::EMPTY; it.1.len()]).collect();
        for (place, more) in self.ask_each(|shard| shard.histograms(columns))?.into_iter().flatten()
        {
            sums[place].iter_mut().zip(more).for_each(|(sum, more)| *sum = sum.union(more));
        }
        Ok(sums)
    }

    /// Puts derived labels in the place of those that were read.
    pub(crate) fn derive(&mut self, derivation: Derivation) -> Result<(), Error> {
        (self.whole_shards, self.log.recoding) = Default::default();
        // It is logged first: should a loss fail this request, the shards that are left have it.
        self.log.derivation = Some(derivation.clone());
        self.ask_each(|shard| shard.derive(&derivation)).map(drop)
    }

    /// Counts the labels of all baskets.
    pub(crate) fn item_counts(&self) -> Result<Totals, Error> {
        let replies = self.ask_each(|shard| shard.item_counts(Selection::ALL, &self.log))?;
        Ok(Totals::of(
            self.log.labels(),
            replies.iter().map(|it| (it.counts.iter().copied(), &it.sizes)),
        ))
    }

    /// Counts the labels of some baskets, in time that does not depend on those of the others.
    pub(crate) fn item_counts_among(&self, among: Selection) -> Result<ItemCounts, Error> {
        let replies = self.ask_each(|shard| shard.item_counts(among, &self.log))?;
        let sum = |list: fn(&ItemCounts) -> &[(u32, Count)]| {
            let mut all: Vec<_> = replies.iter().flat_map(list).copied().collect();
            all.sort_unstable();
            let alike = all.chunk_by(|a, b| a.0 == b.0);
            let sums = alike.map(|alike| (alike[0].0, alike.iter().map(|it| it.1).sum()));
            sums.filter(|&(_, count)| count > Count(0)).collect()
        };
        let (counts, sizes) = (sum(|it| &it.counts), sum(|it| &it.sizes));
        Ok(ItemCounts { counts, sizes, days: sum(|it| &it.days) })
    }

    /// The baskets that have two or more of the recoded items. Workers that read their own refuse.
    pub(crate) fn pack(&self, recoding: &Recoding) -> Result<Vec<Bundle>, Error> {
        let shares = self.ask_each(|shard| shard.pack(recoding, &self.log))?;
        Ok(shares.into_iter().flatten().collect())
    }

    /// Sums up the baskets that hold each of some itemsets. A customer of two shards counts twice.
    pub(crate) fn break_down(&self, request: &BreakdownRequest) -> Result<Breakdown, Error> {
        let replies = self.ask_each(|shard| shard.break_down(request, &self.log))?;
        Ok(replies.into_iter().reduce(Breakdown::merge).unwrap_or_default())
    }

    /// Whether all the baskets are in this process.
    pub(crate) fn is_embedded(&self) -> bool {
        matches!(self.workers, Workers::Embedded(_))
    }

    /// Gives the workers their item ids, and waits until they can count.
    pub(crate) fn recode(&mut self, recoding: Recoding) -> Result<(), Error> {
        self.log.recoding = None;
        self.chooser.copy.take();
        self.ask_each(|shard| shard.recode(&recoding, &self.log))?;
        self.log.recoding = Some(recoding);
        Ok(())
    }

    /// Returns one answer from each of some shards that hold every basket once. After a loss,
    /// only the new shards are asked.
    pub(super) fn ask_each<T: Send>(
        &self,
        ask: impl Fn(&Shard) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (mut answers, mut tries) = (Vec::<(Arc<Shard>, T)>::new(), 0);
        loop {
            let shards = self.shards();
            answers.retain(|(asked, _)| shards.iter().any(|shard| Arc::ptr_eq(shard, asked)));
            let is_unasked =
                |shard: &&Arc<Shard>| !answers.iter().any(|it| Arc::ptr_eq(&it.0, shard));
            let ask = |shard: &Arc<Shard>| ask(shard).map(|answer| (shard.clone(), answer));
            let new = without_lost(all_at_once(shards.iter().filter(is_unasked), ask))?;
            answers.extend(new);
            if answers.len() == shards.len() {
                return Ok(answers.into_iter().map(|(_, answer)| answer).collect());
            }
            tries += 1;
            self.recover(tries)?;
        }
    }
}
