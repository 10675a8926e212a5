//! Asks the workers about the baskets that hold some itemsets, and joins the replies of the shards.

use std::num::NonZeroU32;
use std::ops::Range;

use cobasket_common::{
    BreakdownRequest, Count, CustomerShare, Detail, Error, Itemsets, LabelIndex, Selection, Sums,
};
use cobasket_patterns::CountsBySize;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::dataset::Dataset;

/// A reply lists at least this many customers of itemsets, if memory allows.
const LEAST_CELLS: usize = 1 << 22;

/// What one of those takes, in the replies and in their sum.
const BYTES_FOR_A_CELL: usize = 64;

/// However short memory is, a pass over the baskets is for no fewer counts than this.
const LEAST_ROOM: usize = 1 << 10;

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
    ) -> Result<CountsBySize, Error> {
        let asked = itemsets.len();
        if asked == 0 {
            return Ok(Vec::new());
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
        Ok(sizes.par_iter().map_init(|| vec![0; asked], add_up).collect())
    }

    /// The sums of some baskets, whatever they hold.
    pub fn sums_of_all(&self, among: Selection) -> Result<Sums, Error> {
        let mut asked = Asked::default();
        asked.add(&[], self.baskets_of(among.groups));
        Ok(self.sums(asked, among)?[0])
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
        if !self.basket_info.has_customers
            || self.basket_info.is_in_stores
            || self.cluster.is_embedded()
        {
            return Ok(self
                .cluster
                .break_down(&BreakdownRequest { itemsets, among, detail: Detail::Sums })?
                .sums);
        }
        // Dealt shards share customers, so they list them, a share at a time. Each request reads all the
        // baskets, and so may list about as much.
        let entries = self.items.counts.iter().map(|count| count.0 as usize).sum::<usize>();
        let room =
            (entries / 4).max(LEAST_CELLS).min(cobasket_memory::room() / 2 / BYTES_FOR_A_CELL);
        let cells = most.iter().map(|count| count.0 as usize).sum::<usize>();
        let shares = u32::try_from(cells.div_ceil(room.max(LEAST_ROOM))).unwrap_or(u32::MAX);
        let shares = NonZeroU32::new(shares).unwrap_or(NonZeroU32::MIN);
        let mut request = BreakdownRequest { itemsets, among, detail: Detail::Sums };
        let mut all = vec![Sums::default(); most.len()];
        for index in 0..shares.get() {
            request.detail = Detail::Customers(CustomerShare { index, shares });
            all.iter_mut().zip(self.sums_of_dealt(&request)?).for_each(|(all, own)| all.add(&own));
        }
        Ok(all)
    }

    fn sums_of_dealt(&self, request: &BreakdownRequest) -> Result<Vec<Sums>, Error> {
        let mut reply = self.cluster.break_down(request)?;
        let mut sums = std::mem::take(&mut reply.sums);
        let (mut customers, mut last_customers) =
            (Vec::from_iter(reply.by_key()), vec![(0, 0); sums.len()]);
        customers.sort_unstable_by_key(|it| it.0);
        sums.iter_mut().for_each(|sums| sums.customers = 0);
        for (customer, cells) in customers {
            for &(itemset, count) in cells {
                let (sums, (last, baskets)) =
                    (&mut sums[itemset as usize], &mut last_customers[itemset as usize]);
                if std::mem::replace(last, customer) != customer {
                    (sums.customers, *baskets) = (sums.customers + 1, 0);
                }
                *baskets += u64::from(count);
                sums.most_of_a_customer = sums.most_of_a_customer.max(*baskets);
            }
        }
        Ok(sums)
    }
}

/// Cuts a list into runs whose weights add up to at most `room`, or that have one entry.
pub(crate) fn runs_within(weights: impl Iterator<Item = usize>, room: usize) -> Vec<Range<usize>> {
    let (mut runs, mut sum) = (Vec::<Range<usize>>::new(), 0);
    for (place, weight) in weights.enumerate() {
        sum += weight;
        match runs.last_mut() {
            Some(run) if sum <= room.max(LEAST_ROOM) => run.end += 1,
            _ => {
                runs.push(place..place + 1);
                sum = weight;
            }
        }
    }
    runs
}
