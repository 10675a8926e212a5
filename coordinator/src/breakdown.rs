//! Asks the workers about the baskets that hold some itemsets, and joins the replies of the shards.

use cobasket_common::{
    BreakdownRequest, Count, Detail, Error, Itemsets, LabelIndex, Selection, Sums,
};
use cobasket_memory::{Lease, Shortage};
use cobasket_patterns::{CountsBySize, SizeModel};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::dataset::Dataset;

/// A reply lists at least this many customers of itemsets, if memory allows.
const LEAST_CELLS: usize = 1 << 22;

/// What one of those takes, in the replies and in their sum.
const BYTES_FOR_A_CELL: usize = 64;

/// The distinct itemsets of a request.
#[derive(Default)]
pub struct Asked {
    places: HashMap<Box<[LabelIndex]>, usize>,
    /// In the order in which they were added.
    pub itemsets: Itemsets,
    /// For each, a number of baskets that its count does not pass.
    most: Vec<Count>,
}

impl Asked {
    /// Adds an itemset unless it is there, and returns its place. Any two labels must come in the same
    /// order in all itemsets, and the rarer should be first.
    pub fn add(&mut self, labels: &[LabelIndex], most: Count) -> usize {
        self.places.get(labels).copied().unwrap_or_else(|| {
            self.places.insert(labels.into(), self.most.len());
            self.itemsets.push(labels.iter().copied());
            self.most.push(most);
            self.most.len() - 1
        })
    }
}

impl Dataset {
    /// Itemsets that are given as for [`count`](Self::count), and the place of each among the distinct
    /// ones, unless it is in no basket.
    pub fn ask_for(&self, itemsets: &[Vec<Option<usize>>]) -> (Asked, Vec<Option<usize>>) {
        let (labels, counts, mut asked) = (self.labels(), &self.items.counts, Asked::default());
        let add = |itemset: &Vec<Option<usize>>| {
            let mut places = itemset.iter().copied().collect::<Option<Vec<usize>>>()?;
            places.sort_unstable_by_key(|&place| (counts[place], place));
            places.dedup();
            let most = places.first().map_or(self.items.baskets(), |&rarest| counts[rarest]);
            Some(asked.add(&Vec::from_iter(places.iter().map(|&place| labels[place])), most))
        };
        let places = itemsets.iter().map(add).collect();
        (asked, places)
    }

    /// Counts distinct itemsets among the baskets of each size.
    pub fn count_by_size(
        &self,
        itemsets: Itemsets,
        among: Selection,
    ) -> Result<(CountsBySize, Lease), Error> {
        let (asked, mut lease) = (itemsets.len(), Lease::default());
        if asked == 0 {
            return Ok((Vec::new(), lease));
        }
        let reply = self.cluster.break_down(&BreakdownRequest {
            itemsets,
            among,
            detail: Detail::Sizes,
        })?;
        let mut sizes: Vec<_> = reply.by_key().collect();
        sizes.sort_unstable_by_key(|it| it.0);
        let sizes: Vec<_> = sizes.chunk_by(|a, b| a.0 == b.0).collect();
        let add_up = |counts: &mut Vec<u64>, alike: &&[(u128, &[(u32, u32)])]| {
            alike
                .iter()
                .flat_map(|it| it.1)
                .for_each(|&(itemset, count)| counts[itemset as usize] += u64::from(count));
            let held = counts.iter_mut().map(std::mem::take).enumerate().filter(|it| it.1 > 0);
            (alike[0].0 as usize, held.collect())
        };
        let counts: CountsBySize = sizes.par_iter().map_init(|| vec![0; asked], add_up).collect();
        match lease.insist(
            counts.iter().map(|it| it.1.len()).sum::<usize>() * SizeModel::BYTES_FOR_A_COUNT,
        ) {
            true => Ok((counts, lease)),
            false => Err(Shortage::of_memory(
                "the count of each item at each size of basket",
                "`--roll-up COL`",
            )
            .into()),
        }
    }

    /// The sums of each itemset. In stores, its customers are the sum of each store's.
    pub fn sums(
        &self,
        Asked { itemsets, most, .. }: Asked,
        among: Selection,
    ) -> Result<Vec<Sums>, Error> {
        if itemsets.is_empty() {
            return Ok(Vec::new());
        }
        if !self.basis.has_customers || self.basis.is_in_stores || self.cluster.is_embedded() {
            return Ok(self
                .cluster
                .break_down(&BreakdownRequest { itemsets, among, detail: Detail::Sums })?
                .sums);
        }
        // Dealt shards share customers, so they list them. Each request reads all the baskets, and so
        // may list about as much.
        let entries = self.items.counts.iter().map(|count| count.0 as usize).sum::<usize>();
        let room =
            (entries / 4).max(LEAST_CELLS).min(cobasket_memory::room() / 2 / BYTES_FOR_A_CELL);
        let mut sums = Vec::with_capacity(most.len());
        while sums.len() < most.len() {
            let mut cells = 0;
            let fits = |&place: &usize| {
                let has_room = cells <= room;
                cells += most[place].0 as usize;
                has_room
            };
            let places = (sums.len()..most.len()).take_while(fits);
            sums.extend(self.sums_of_dealt(
                places.map(|it| itemsets.get(it).iter().copied()).collect(),
                among,
            )?);
        }
        Ok(sums)
    }

    fn sums_of_dealt(&self, itemsets: Itemsets, among: Selection) -> Result<Vec<Sums>, Error> {
        let mut reply = self.cluster.break_down(&BreakdownRequest {
            itemsets,
            among,
            detail: Detail::Customers,
        })?;
        let mut sums = std::mem::take(&mut reply.sums);
        let (mut customers, mut last_customers) =
            (Vec::from_iter(reply.by_key()), vec![0; sums.len()]);
        customers.sort_unstable_by_key(|it| it.0);
        sums.iter_mut().for_each(|sums| sums.customers = 0);
        for (customer, cells) in customers {
            for itemset in cells.iter().map(|cell| cell.0 as usize) {
                let last = std::mem::replace(&mut last_customers[itemset], customer);
                sums[itemset].customers += u64::from(last != customer);
            }
        }
        Ok(sums)
    }
}
