//! One shard in the coordinator's labels. Each shard lists its own in an order of its own, so all
//! that goes to it or comes from it is translated, and what comes from it is checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Count, Derivation, Detail, Edge, Groups, ItemCounts,
    LabelIndex, Recoding, Selection, TNorm, Term,
};
use cobasket_proto::Bundle;
use cobasket_search::Fault;
use foldhash::HashMap;

use super::embedded;
use super::link::{Link, Sharing};
use super::listing::{Contents, is_sound};
use super::peer::Peer;

pub(super) struct Shard {
    pub link: Box<dyn Link>,
    pub slices: Vec<usize>,
    pub contents: Contents,
}

/// The requests that all shards have carried out, which are replayed to a rebuilt one.
#[derive(Default)]
pub(super) struct ReplayLog {
    /// How many labels were read.
    pub labels_read: usize,
    pub derivation: Option<Derivation>,
    pub recoding: Option<Recoding>,
}

/// The item counts of all shards, added up.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Totals {
    /// The count of each label.
    pub counts: Vec<Count>,
    /// How many baskets have each number of items.
    pub sizes: BTreeMap<u32, Count>,
}

impl Totals {
    /// Adds up each shard's counts of labels and of basket sizes.
    pub(super) fn of<'a>(
        labels: usize,
        shards: impl Iterator<Item = (impl Iterator<Item = (LabelIndex, Count)>, &'a Vec<(u32, Count)>)>,
    ) -> Totals {
        let mut totals = Totals { counts: vec![Count(0); labels], sizes: BTreeMap::new() };
        for (counts, sizes) in shards {
            counts.for_each(|(label, count)| totals.counts[label as usize] += count);
            sizes.iter().for_each(|&(size, more)| *totals.sizes.entry(size).or_default() += more);
        }
        totals
    }

    /// Adds up what the shards held when they were loaded.
    pub(super) fn of_shards(labels: usize, shards: &[Arc<Shard>]) -> Totals {
        Totals::of(labels, shards.iter().map(|it| (it.contents.counts(), &it.contents.sizes)))
    }
}

impl ReplayLog {
    /// How many labels baskets can hold now.
    pub fn labels(&self) -> usize {
        self.derivation.as_ref().map_or(self.labels_read, |derivation| derivation.labels as usize)
    }

    /// The baskets that the shards are ready to count.
    pub fn counted(&self) -> Selection {
        self.recoding.as_ref().map_or(Selection::ALL, |recoding| recoding.among)
    }

    pub fn t_norm(&self) -> Option<TNorm> {
        self.derivation.as_ref()?.t_norm
    }

    pub fn replay(&self, shard: &Shard) -> Result<(), Fault> {
        self.derivation.iter().try_for_each(|derivation| shard.derive(derivation))?;
        self.recoding.iter().try_for_each(|recoding| shard.recode(recoding, self))
    }
}

impl Shard {
    pub fn peer(&self) -> Option<&Arc<Peer>> {
        self.link.peer()
    }

    pub fn address(&self) -> &str {
        self.peer().map_or(embedded::ADDRESS, |peer| peer.name())
    }

    pub fn is_on(&self, peer: &Arc<Peer>) -> bool {
        self.peer().is_some_and(|own| Arc::ptr_eq(own, peer))
    }

    pub fn is_lost(&self) -> bool {
        self.peer().is_some_and(|peer| peer.is_lost())
    }

    /// How many baskets of some groups the shard holds. The rest of the selection may leave fewer.
    pub fn baskets(&self, among: Selection) -> Count {
        let of_group = |group| {
            let own = self.contents.own_label(group);
            own.map_or(0, |own| self.contents.labels[own as usize].1.into())
        };
        match among.groups {
            Groups::All => self.contents.baskets(),
            Groups::Only(group) => Count(of_group(group)),
            Groups::AllBut(group) => Count(self.contents.baskets().0 - of_group(group)),
        }
    }

    /// Fails the run if a remote worker's reply is not as it must be.
    pub fn require(&self, is_sound: impl FnOnce() -> bool) -> Result<(), Fault> {
        self.peer().filter(|_| !is_sound()).map_or(Ok(()), |peer| Err(peer.malformed()))
    }

    /// For each numeric column of the shard: its place in `columns`, and a bucket for each edge.
    pub fn histograms(
        &self,
        columns: &[(LabelIndex, &[f64])],
    ) -> Result<Vec<(usize, Vec<Bucket>)>, Fault> {
        let places: HashMap<LabelIndex, usize> =
            columns.iter().zip(0..).map(|(&(label, _), place)| (label, place)).collect();
        let own: Vec<(LabelIndex, usize)> =
            self.labels().filter_map(|(own, label)| Some((own, *places.get(&label)?))).collect();
        let edges = own.iter().flat_map(|&(column, place)| {
            columns[place].1.iter().map(move |&from| Edge { column, from })
        });
        let edges: Vec<Edge> = edges.collect();
        let buckets = self.link.histogram(&edges)?;
        let baskets = self.contents.baskets();
        let fits = |(&bucket, edge): (&Bucket, &Edge)| {
            bucket == Bucket::EMPTY
                || ((Count(1)..=baskets).contains(&bucket.count)
                    && [edge.from, bucket.least, bucket.most, f64::MAX].is_sorted())
        };
        self.require(|| buckets.len() == edges.len() && buckets.iter().zip(&edges).all(fits))?;
        let mut buckets = buckets.into_iter();
        let take = |(_, place): (_, usize)| {
            (place, buckets.by_ref().take(columns[place].1.len()).collect())
        };
        Ok(own.into_iter().map(take).collect())
    }

    pub fn derive(&self, derivation: &Derivation) -> Result<(), Fault> {
        let own = |label| self.contents.own_label(label);
        let pair = |&(old, new): &(LabelIndex, _)| Some((own(old)?, new));
        let term = |term: &Term| Some(Term { column: own(term.column)?, ..*term });
        self.link.derive(&Derivation {
            pairs: derivation.pairs.iter().filter_map(pair).collect(),
            terms: derivation.terms.iter().filter_map(term).collect(),
            ..*derivation
        })
    }

    pub fn item_counts(&self, among: Selection, log: &ReplayLog) -> Result<ItemCounts, Fault> {
        let mut item_counts = self.link.item_counts(self.own_selection(among, log))?;
        // Derived labels are the coordinator's own.
        let is_derived = log.derivation.is_some();
        let labels = if is_derived { log.labels() } else { self.contents.labels.len() };
        self.require(|| {
            is_sound(&item_counts, labels, log.t_norm())
                && (item_counts.baskets() == self.baskets(among)
                    || item_counts.baskets() < self.baskets(among) && !among.is_whole_groups())
        })?;
        for (label, _) in item_counts.counts.iter_mut().filter(|_| !is_derived) {
            *label = self.contents.labels[*label as usize].0;
        }
        Ok(item_counts)
    }

    pub fn recode(&self, recoding: &Recoding, log: &ReplayLog) -> Result<(), Fault> {
        self.link.recode(&self.own_recoding(recoding, log))
    }

    pub fn pack(&self, recoding: &Recoding, log: &ReplayLog) -> Result<Vec<Bundle>, Fault> {
        self.link.pack(&self.own_recoding(recoding, log), false)
    }

    /// Makes its own baskets its worker's next copy.
    pub fn pack_in_place(&self, recoding: &Recoding, log: &ReplayLog) -> Result<(), Fault> {
        self.link.pack(&self.own_recoding(recoding, log), true).map(drop)
    }

    pub fn sharing(&self) -> &dyn Sharing {
        self.link.sharing().expect("only remote workers share a search")
    }

    fn own_recoding(&self, recoding: &Recoding, log: &ReplayLog) -> Recoding {
        let mut label_of_item = recoding.label_of_item.clone();
        // Derived labels are the coordinator's own.
        if log.derivation.is_none() {
            label_of_item
                .iter_mut()
                .for_each(|it| *it = it.and_then(|it| self.contents.own_label(it)));
        }
        Recoding { label_of_item, among: self.own_selection(recoding.among, log), ..*recoding }
    }

    pub fn break_down(
        &self,
        request: &BreakdownRequest,
        log: &ReplayLog,
    ) -> Result<Breakdown, Fault> {
        let own = |&label: &LabelIndex| self.own_item(label, log);
        let itemsets = request.itemsets.iter().map(|labels| labels.iter().map(own)).collect();
        let among = self.own_selection(request.among, log);
        let reply = self.link.break_down(&BreakdownRequest { itemsets, among, ..*request })?;
        let (asked, baskets) = (request.itemsets.len(), self.baskets(request.among).0);
        let are_sizes = request.detail == Detail::Sizes;
        self.require(|| {
            reply.sums.len() == if are_sizes { 0 } else { asked }
                && reply
                    .sums
                    .iter()
                    .all(|it| [it.customers + it.anonymous, it.count, baskets].is_sorted())
                && reply.keys.iter().all(|&(key, _)| !are_sizes || key <= log.labels() as u128)
                && reply
                    .cells
                    .iter()
                    .all(|it| (it.0 as usize) < asked && (1..=baskets).contains(&it.1.into()))
        })?;
        Ok(reply)
    }

    /// Each of its own labels, with the coordinator's.
    fn labels(&self) -> impl Iterator<Item = (LabelIndex, LabelIndex)> {
        (0..).zip(self.contents.labels.iter().map(|&(label, _)| label))
    }

    /// The shard's own label for one that was read. If it lacks that, a label that cannot exist.
    fn own_label(&self, label: LabelIndex) -> LabelIndex {
        self.contents.own_label(label).unwrap_or(LabelIndex::MAX)
    }

    /// The same for an item. Derived labels are the coordinator's own.
    fn own_item(&self, label: LabelIndex, log: &ReplayLog) -> LabelIndex {
        if log.derivation.is_some() { label } else { self.own_label(label) }
    }

    fn own_selection(&self, among: Selection, log: &ReplayLog) -> Selection {
        Selection {
            groups: among.groups.relabelled(|group| self.own_label(group)),
            holding: among.holding.map(|held| held.map(|label| self.own_item(label, log))),
            ..among
        }
    }
}
