//! The count that the sizes of the baskets alone predict for a rule.
//!
//! Among the baskets of one size, it is Hájek's (1964) approximation for samples of fixed size.
//! docs/measures.md has the formula. Here it is in whole numbers as far as possible, so that it
//! does not depend on the order of items or shards.

use cobasket_common::{Count, ItemId};
use foldhash::HashMap;
use rayon::prelude::*;

/// A profile that has at least one in this many of the sizes in its range gets a cell for each.
const LEAST_DENSITY: usize = 3;

/// The lists of so many items stay in cache while they are filled.
const ITEMS_IN_A_SHARE: usize = 1024;

/// Each size of basket in order, with the place and the count of each itemset that its baskets hold,
/// in order too.
pub type CountsBySize = Vec<(usize, Vec<(usize, u64)>)>;

/// How some baskets and their items are spread over the sizes.
pub struct SizeModel {
    /// In order of size.
    strata: Vec<Stratum>,
    items: HashMap<ItemId, Profile>,
    /// That of an item which none of the baskets has.
    absent: Profile,
}

/// The baskets of one size.
#[derive(Default)]
struct Stratum {
    size: usize,
    baskets: f64,
    /// The sum over all items of the baskets with it times those without it.
    exact_variance: u128,
    /// The same, or 1 if it is 0.
    variance: f64,
    /// 1 over the product of `baskets` and `variance`.
    scale: f64,
}

/// How the baskets that hold an itemset are spread over the sizes.
#[derive(Clone, Default)]
pub struct Profile {
    length: usize,
    /// In order of size.
    cells: Box<[Cell]>,
    /// For each cell, the sum over the items of the baskets that lack the item. One item has none here,
    /// as its counts tell.
    misses: Box<[f64]>,
}

/// The place of a stratum and a count in it, in one word: there are millions of these.
#[derive(Clone, Copy)]
struct Cell(u64);

impl Cell {
    /// Enough for a million million baskets of one size, and leaves enough for 16 million sizes.
    const COUNT_BITS: u32 = 40;

    fn new(stratum: usize, count: u64) -> Cell {
        Cell((stratum as u64) << Cell::COUNT_BITS | count.min((1 << Cell::COUNT_BITS) - 1))
    }

    #[inline(always)]
    fn stratum(self) -> usize {
        (self.0 >> Cell::COUNT_BITS) as usize
    }

    #[inline(always)]
    fn count(self) -> f64 {
        (self.0 & ((1 << Cell::COUNT_BITS) - 1)) as f64
    }
}

impl SizeModel {
    /// About the bytes that one count by size takes on its way into a profile.
    pub const BYTES_FOR_A_COUNT: usize = 64;

    /// A model of baskets that have these sizes, in order. All their items must then be added.
    pub fn new(sizes: &[(u32, Count)]) -> SizeModel {
        let stratum = |&(size, baskets): &(u32, Count)| Stratum {
            size: size as usize,
            baskets: baskets.0 as f64,
            ..Stratum::default()
        };
        SizeModel {
            strata: sizes.iter().map(stratum).collect(),
            items: HashMap::default(),
            absent: Profile::new(1, Vec::new()),
        }
    }

    /// Adds some items, of which only those with an id can be asked about. Returns the bytes that they take.
    pub fn add_items(&mut self, ids: &[Option<ItemId>], counts: &CountsBySize) -> usize {
        let counts = Vec::from_iter(
            counts.iter().filter_map(|(size, counts)| Some((self.stratum(*size)?, counts))),
        );
        for &(stratum, counts) in &counts {
            let stratum = &mut self.strata[stratum];
            let misses = |count: u64| (stratum.baskets as u64).saturating_sub(count);
            stratum.exact_variance +=
                counts.iter().map(|it| u128::from(it.1) * u128::from(misses(it.1))).sum::<u128>();
            stratum.variance = stratum.exact_variance.max(1) as f64;
            stratum.scale = 1.0 / (stratum.baskets * stratum.variance);
        }
        let profile =
            |(id, cells): (&Option<ItemId>, Vec<Cell>)| Some(((*id)?, Profile::new(1, cells)));
        let share = |(first, ids): (usize, &[Option<ItemId>])| {
            let first = first * ITEMS_IN_A_SHARE;
            let mut own = vec![Vec::new(); ids.len()];
            for &(stratum, counts) in &counts {
                let counts = counts[counts.partition_point(|it| it.0 < first)..].iter();
                let counts = counts
                    .take_while(|it| it.0 < first + ids.len())
                    .filter(|it| ids[it.0 - first].is_some());
                counts
                    .for_each(|&(place, count)| own[place - first].push(Cell::new(stratum, count)));
            }
            Vec::from_iter(ids.iter().zip(own).filter_map(profile))
        };
        let items: Vec<_> =
            ids.par_chunks(ITEMS_IN_A_SHARE).enumerate().flat_map_iter(share).collect();
        let bytes = items.iter().map(|it| 2 * size_of_val(it) + size_of_val(&it.1.cells[..])).sum();
        self.items.extend(items);
        bytes
    }

    fn stratum(&self, size: usize) -> Option<usize> {
        self.strata.binary_search_by_key(&size, |it| it.size).ok()
    }

    /// The profile of one item.
    #[inline]
    pub fn item(&self, item: ItemId) -> &Profile {
        self.items.get(&item).unwrap_or(&self.absent)
    }

    /// The profile of some items, from their count at each size, in order of size.
    pub fn itemset(&self, items: &[ItemId], counts: &[(usize, u64)]) -> Profile {
        let items: Vec<&Profile> = items.iter().map(|&item| self.item(item)).collect();
        let cell = |&(size, count): &(usize, u64)| Some(Cell::new(self.stratum(size)?, count));
        let profile = Profile::new(items.len(), counts.iter().filter_map(cell).collect());
        let misses = |cell: &Cell| {
            let count = |item: &&Profile| {
                item.find(cell.stratum()).map_or(0.0, |at| item.cells[at].count())
            };
            items.iter().map(|item| self.strata[cell.stratum()].baskets - count(item)).sum()
        };
        Profile { misses: profile.cells.iter().map(misses).collect(), ..profile }
    }

    /// The expected count of a rule with these sides. Once that is known to be above `most`, it may
    /// return any number that is.
    #[inline]
    pub fn expected(&self, left: &Profile, right: &Profile, most: f64) -> f64 {
        self.weighted_sum(left, right, most, |_| 1.0)
    }

    /// For each size, the share of its baskets that are not among some with these `sizes`.
    pub fn shares_without(&self, sizes: &[(u32, Count)]) -> Vec<f64> {
        let mut shares = vec![1.0; self.strata.len()];
        for &(size, baskets) in sizes {
            if let Some(at) = self.stratum(size as usize) {
                shares[at] = 1.0 - baskets.0 as f64 / self.strata[at].baskets;
            }
        }
        shares
    }

    /// The expected count of a pair among some of the baskets, from their `shares` of each size and each
    /// item's count in them. A model of their own would not do for a comparison: with few baskets of a
    /// size it follows what was seen, so the smaller of two groups would seem to have the weaker links.
    pub fn expected_among(&self, shares: &[f64], pair: [(ItemId, Count); 2]) -> f64 {
        let [left, right] = pair.map(|(item, count)| {
            let item = self.item(item);
            let by_sizes: f64 = item.cells.iter().map(|it| it.count() * shares[it.stratum()]).sum();
            (item, if by_sizes > 0.0 { count.0 as f64 / by_sizes } else { 0.0 })
        });
        self.weighted_sum(left.0, right.0, f64::INFINITY, |at| shares[at]) * left.1 * right.1
    }

    #[inline(always)]
    fn weighted_sum(
        &self,
        left: &Profile,
        right: &Profile,
        most: f64,
        weight: impl Fn(usize) -> f64,
    ) -> f64 {
        let (few, many) =
            if left.cells.len() < right.cells.len() { (left, right) } else { (right, left) };
        let mut sum = 0.0;
        // Large baskets are few, so their terms are the largest.
        for (at, one) in few.cells.iter().enumerate().rev() {
            let Stratum { size, baskets, variance, scale, .. } = self.strata[one.stratum()];
            if size < left.length + right.length || sum > most {
                break;
            }
            if let Some(other_at) = many.find(one.stratum()) {
                let [own, other] = [(few, at), (many, other_at)].map(|(side, at)| {
                    let count = side.cells[at].count();
                    (count, side.misses.get(at).copied().unwrap_or(baskets - count))
                });
                sum += own.0
                    * other.0
                    * (variance - own.1 * other.1).max(0.0)
                    * scale
                    * weight(one.stratum());
            }
        }
        sum
    }

    /// By Cauchy's inequality, the expected count of a rule is at most the product of this for its sides.
    pub fn norm(&self, side: &Profile) -> f64 {
        side.cells
            .iter()
            .map(|it| it.count() * it.count() / self.strata[it.stratum()].baskets)
            .sum::<f64>()
            .sqrt()
    }
}

impl Profile {
    fn new(length: usize, mut cells: Vec<Cell>) -> Profile {
        if let [first, .., last] = cells[..]
            && last.stratum() - first.stratum() < LEAST_DENSITY * cells.len()
        {
            let mut all =
                Vec::from_iter((first.stratum()..=last.stratum()).map(|it| Cell::new(it, 0)));
            cells.iter().for_each(|&cell| all[cell.stratum() - first.stratum()] = cell);
            cells = all;
        }
        Profile { length, cells: cells.into(), misses: Box::default() }
    }

    /// The place of a stratum's cell.
    #[inline(always)]
    fn find(&self, stratum: usize) -> Option<usize> {
        let if_dense = stratum.checked_sub(self.cells.first()?.stratum())?;
        match self.cells.get(if_dense) {
            Some(cell) if cell.stratum() == stratum => Some(if_dense),
            _ => self.cells.binary_search_by_key(&stratum, |it| it.stratum()).ok(),
        }
    }
}
