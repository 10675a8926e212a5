//! Baskets that have been dealt to workers, and pass 1 over them.

use std::time::Instant;

use cobasket_common::{Census, Count, Numbering};
use cobasket_input::Reader;
use foldhash::HashMap;

use crate::cluster::{Cluster, Traffic};
use crate::error::Error;
use crate::itemsets::Itemsets;
use crate::query::Query;
use crate::search::{Plan, search};
use crate::stats::{Event, Observer, Pass, WorkerShare};
use crate::vocabulary::Vocabulary;

/// Baskets held by the workers of a cluster.
pub struct Dataset {
    cluster: Cluster,
    started: Instant,
    /// The census of all shards together.
    whole: Census,
    shards: Vec<ShardCensus>,
}

struct ShardCensus {
    baskets: Count,
    /// Where each of the shard's labels stands in the whole census.
    labels: Vec<usize>,
}

impl Dataset {
    /// Deals the input to the workers, and sums their counts of each label.
    pub fn load(
        mut cluster: Cluster,
        reader: Reader,
        observer: Observer<'_>,
    ) -> Result<Dataset, Error> {
        let started = Instant::now();
        let links = cluster.links();
        reader.deal(links.len(), &|shard, block| {
            observer(Event::Read(block.source_bytes()));
            links[shard].add(block)
        })?;
        let (whole, shards) = merge(cluster.ask_each(|_, link| link.census())?);
        tracing::info!(baskets = whole.baskets.0, items = whole.labels.len(), elapsed = ?started.elapsed(), "loaded");
        Ok(Dataset { cluster, started, whole, shards })
    }

    /// Baskets in all shards.
    pub fn baskets(&self) -> Count {
        self.whole.baskets
    }

    /// Each distinct label with its count, in no particular order.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = (&str, Count)> {
        self.whole.labels.iter().map(String::as_str).zip(self.whole.counts.iter().copied())
    }

    /// Who holds how many baskets.
    pub fn workers(&self) -> Vec<WorkerShare> {
        let shares = self.cluster.links().iter().zip(&self.shards);
        shares
            .map(|(link, shard)| WorkerShare {
                address: link.address().to_owned(),
                baskets: shard.baskets.0,
            })
            .collect()
    }

    /// Finds the frequent itemsets that `query` needs, and frees the workers.
    pub fn mine(mut self, query: &Query, observer: Observer<'_>) -> Result<Itemsets, Error> {
        let baskets = self.baskets();
        let min_count = query.min_count_among(baskets);
        let (vocabulary, item_of_label) =
            Vocabulary::new(&self.whole.labels, &self.whole.counts, min_count);
        let floors: Vec<Count> =
            self.shards.iter().map(|shard| floor(min_count, shard.baskets, baskets)).collect();
        self.cluster.ask_each(|shard, link| {
            link.number(&Numbering {
                item_of_label: self.shards[shard]
                    .labels
                    .iter()
                    .map(|&label| item_of_label[label])
                    .collect(),
                items: vocabulary.items().len() as u32,
                floor: floors[shard],
            })
        })?;
        tracing::info!(min_count = min_count.0, frequent = vocabulary.items().len(), elapsed = ?self.started.elapsed(), "numbered the items");

        let traffic = self.cluster.links().iter().map(|link| link.take_traffic()).sum::<Traffic>();
        let first_pass = Pass {
            length: 1,
            candidates: self.whole.labels.len() as u64,
            seconds: self.started.elapsed().as_secs_f64(),
            bytes_sent: traffic.sent,
            bytes_received: traffic.received,
            ..Pass::default()
        };
        let longest_basket = self.whole.longest_basket;
        let plan =
            Plan { query, vocabulary: &vocabulary, min_count, floors, longest_basket, first_pass };
        let found = search(&self.cluster, &plan, observer)?;
        Ok(Itemsets::new(query.clone(), vocabulary, baskets, min_count, found))
    }
}

/// The least count that a shard reports unasked.
///
/// A frequent itemset reaches its shard's share of `min_count` in at least one
/// shard, so any floor up to that share misses none. A floor well below it
/// makes most shards report such an itemset, which saves asking them for it.
fn floor(min_count: Count, shard: Count, all: Count) -> Count {
    if shard == all {
        return min_count;
    }
    let share = (u128::from(min_count.0) * u128::from(shard.0)).div_ceil(all.0.into()) as u64;
    Count((share - share / 3).max(1))
}

/// Reconciles the shards' labels by their text.
fn merge(mut censuses: Vec<Census>) -> (Census, Vec<ShardCensus>) {
    if let [only] = &mut censuses[..] {
        let shard = ShardCensus { baskets: only.baskets, labels: (0..only.labels.len()).collect() };
        return (std::mem::take(only), vec![shard]);
    }
    let mut whole = Census::default();
    let mut places = HashMap::<&str, usize>::default();
    let mut shards = Vec::new();
    for census in &censuses {
        whole.baskets += census.baskets;
        whole.longest_basket = whole.longest_basket.max(census.longest_basket);
        let labels = census.labels.iter().zip(&census.counts).map(|(label, &count)| {
            let place = *places.entry(label).or_insert_with(|| {
                whole.labels.push(label.clone());
                whole.counts.push(Count(0));
                whole.labels.len() - 1
            });
            whole.counts[place] += count;
            place
        });
        shards.push(ShardCensus { baskets: census.baskets, labels: labels.collect() });
    }
    (whole, shards)
}
