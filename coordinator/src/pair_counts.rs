//! What `evaluate` needs of the workers: the counts of items and pairs, and baskets to test on.

use cobasket_common::{Count, Error, Recoding, Selection, Stop};
use cobasket_memory::{Lease, Shortage};
use cobasket_patterns::{Query, Rows};
use cobasket_search::Limits;

use crate::appraise::{batch_size, counts_in_a_pass};
use crate::breakdown::{Asked, runs_within};
use crate::dataset::Dataset;
use crate::miner::Miner;
use crate::pairs::{for_each_pair, search_for_pairs};

/// A pair's place in the table, and in the rules that are made from it.
const BYTES_FOR_A_PAIR: usize = 160;

/// Some baskets, counted plainly and so that each weighs 1 over its size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weighted {
    /// Their number.
    pub count: u64,
    /// Their weight, in whole parts so that sums are exact.
    pub weight: u64,
}

impl Weighted {
    /// The weight of a basket of one item.
    pub const WHOLE: u64 = 1 << 24;

    /// So many baskets of one size.
    pub fn of(count: u64, size: usize) -> Weighted {
        Weighted { count, weight: count * (Weighted::WHOLE / size.max(1) as u64) }
    }
}

/// The items and the frequent pairs of some baskets. Items go by their places in the dataset.
pub struct PairCounts {
    /// The number of those baskets.
    pub baskets: u64,
    /// For each item.
    pub items: Vec<Weighted>,
    /// In order, each with its lesser item first.
    pub pairs: Vec<PairCount>,
    _lease: Lease,
}

/// The baskets that hold two items.
pub struct PairCount {
    /// The items.
    pub items: [u32; 2],
    /// Their baskets.
    pub baskets: Weighted,
    /// They have at least this many customers, or `u64::MAX` if those are not known.
    pub customers: u64,
}

impl PairCounts {
    /// Takes out a basket that was counted. Its items are in order.
    pub fn remove(&mut self, basket: &[u32]) {
        let one = Weighted::of(1, basket.len());
        let lessen =
            |all: &mut Weighted| (all.count, all.weight) = (all.count - 1, all.weight - one.weight);
        self.baskets -= 1;
        for (at, &first) in basket.iter().enumerate() {
            lessen(&mut self.items[first as usize]);
            let [start, end] =
                [first, first + 1].map(|item| self.pairs.partition_point(|it| it.items[0] < item));
            let own = &mut self.pairs[start..end];
            for &second in &basket[at + 1..] {
                if let Ok(place) = own.binary_search_by_key(&second, |it| it.items[1]) {
                    lessen(&mut own[place].baskets);
                    own[place].customers = own[place].customers.saturating_sub(1);
                }
            }
        }
    }
}

impl Dataset {
    /// Counts the items of some baskets, and their pairs that reach `least`.
    pub fn count_pairs(
        &mut self,
        among: Selection,
        least: Count,
        stop: &Stop,
    ) -> Result<PairCounts, Error> {
        let search = search_for_pairs(&Query { stop: stop.clone(), ..Query::default() });
        let mut miner = Miner::new(self, &search, least, true, None, &|_| ());
        let scope = miner.scope(None, among)?;
        let group = miner.mine(&search, &scope, least, &Limits::of(&search))?;
        let mut lease = Lease::default();
        if !lease.insist((group.itemsets(&search) as usize).saturating_mul(BYTES_FOR_A_PAIR)) {
            return Err(Shortage::of_memory("so many pairs", "a higher `--min-count`").into());
        }
        let (found, mut pairs) = (Rows::of_group(&search, &miner.vocabulary, &group), Vec::new());
        for part in 0..found.parts() {
            for_each_pair(&found, part, |pair, count| {
                pairs.push((pair.map(|item| miner.appraiser.places[item.index()] as u32), count))
            });
        }
        drop(found);
        drop(miner);

        let singles =
            Vec::from_iter((0..).zip(&self.items.counts).map(|(item, &count)| ([item], count)));
        let (items, weights) = (self.weigh(&singles, among)?, self.weigh(&pairs, among)?);
        let customers =
            self.customers_of(&pairs, among)?.into_iter().chain(std::iter::repeat(u64::MAX));
        let counted = |((([a, b], _), baskets), customers): ((([u32; 2], _), _), _)| PairCount {
            items: [a.min(b), a.max(b)],
            baskets,
            customers,
        };
        let mut pairs = Vec::from_iter(pairs.into_iter().zip(weights).zip(customers).map(counted));
        pairs.sort_unstable_by_key(|it| it.items);
        Ok(PairCounts { baskets: scope.baskets.0, items, pairs, _lease: lease })
    }

    /// Empty if the baskets have no customers.
    fn customers_of(
        &self,
        pairs: &[([u32; 2], Count)],
        among: Selection,
    ) -> Result<Vec<u64>, Error> {
        let (labels, mut customers) = (self.labels(), Vec::new());
        for batch in pairs.chunks(batch_size()).filter(|_| self.basket_info.has_customers) {
            let mut asked = Asked::default();
            batch.iter().for_each(|(pair, count)| {
                _ = asked.add(&pair.map(|it| labels[it as usize]), *count)
            });
            customers.extend(self.sums(asked, among)?.iter().map(|sums| sums.customers));
        }
        Ok(customers)
    }

    /// Each itemset comes with a number that its count does not pass.
    fn weigh<const N: usize>(
        &self,
        itemsets: &[([u32; N], Count)],
        among: Selection,
    ) -> Result<Vec<Weighted>, Error> {
        let (labels, mut all) = (self.labels(), vec![Weighted::default(); itemsets.len()]);
        let most_counts = itemsets.iter().map(|it| self.items.sizes.len().min(it.1.0 as usize));
        for run in runs_within(most_counts, counts_in_a_pass()) {
            let asked =
                itemsets[run.clone()].iter().map(|it| it.0.map(|item| labels[item as usize]));
            for (size, counts) in self.count_by_size(asked.collect(), among)? {
                for (place, count) in counts {
                    let (sum, more) = (&mut all[run.start + place], Weighted::of(count, size));
                    (sum.count, sum.weight) = (sum.count + more.count, sum.weight + more.weight);
                }
            }
        }
        Ok(all)
    }

    /// Fetches those of some baskets that have two or more items, in no particular order. Each comes as
    /// the places of its items, in order.
    pub fn for_each_basket(
        &self,
        among: Selection,
        mut each: impl FnMut(&[u32]),
    ) -> Result<(), Error> {
        let label_of_item = Vec::from_iter(self.labels().into_iter().map(Some));
        let (items, mut basket) = (label_of_item.len(), Vec::new());
        for bundle in
            self.cluster.pack(&Recoding { label_of_item, among, ..Recoding::default() })?
        {
            let unpacked =
                cobasket_worker::unpack(&bundle.bytes.read()?, items, false, &mut |held| {
                    basket.clear();
                    basket.extend(held.iter().map(|it| it.member));
                    basket.sort_unstable();
                    each(&basket);
                });
            unpacked.ok_or_else(|| Error::resources("a worker sent baskets that are damaged"))?;
        }
        Ok(())
    }
}
