//! The count that the sizes of the baskets alone predict for a rule.
//!
//! Among the baskets of one size, it is Hájek's (1964) approximation for samples of fixed size.
//! docs/measures.md has the formula. Here it is in whole numbers as far as possible, so that it
//! does not depend on the order of items or shards.

use cobasket_common::ItemId;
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
}

/// The baskets of one size.
struct Stratum {
    size: usize,
    baskets: f64,
    /// The sum over all items of the baskets with it times those without it, or 1 if that is 0.
    variance: f64,
    /// 1 over the product of those two.
    scale: f64,
}

/// How the baskets that hold an itemset are spread over the sizes.
#[derive(Clone, Default)]
pub struct Profile {
    length: usize,
    /// In order of size.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    stratum: usize,
    count: f64,
    /// The sum over its items of the baskets that lack the item.
    misses: f64,
}

impl SizeModel {
    /// About the bytes that one count by size takes.
    pub const BYTES_FOR_A_COUNT: usize = 2 * size_of::<Cell>();

    /// The model of some baskets, from all their items. Only those with an id can be asked about.
    pub fn new(ids: &[Option<ItemId>], counts: &CountsBySize) -> SizeModel {
        let mut model = SizeModel { strata: Vec::new(), items: HashMap::default() };
        for (size, counts) in counts {
            let baskets = counts.iter().map(|it| it.1).sum::<u64>() / (*size).max(1) as u64;
            let of_item = |&(_, count): &(usize, u64)| {
                u128::from(count) * u128::from(baskets.saturating_sub(count))
            };
            let (baskets, variance) =
                (baskets as f64, counts.iter().map(of_item).sum::<u128>().max(1) as f64);
            model.strata.push(Stratum {
                size: *size,
                baskets,
                variance,
                scale: 1.0 / (baskets * variance),
            });
        }
        let profile = |(id, counts): (&Option<ItemId>, Vec<(usize, u64)>)| {
            let cell = |(stratum, count): (usize, u64)| Cell {
                stratum,
                count: count as f64,
                misses: model.strata[stratum].baskets - count as f64,
            };
            Some(((*id)?, Profile::new(1, counts.into_iter().map(cell).collect())))
        };
        let share = |(first, ids): (usize, &[Option<ItemId>])| {
            let first = first * ITEMS_IN_A_SHARE;
            let mut own = vec![Vec::new(); ids.len()];
            for (stratum, (_, counts)) in counts.iter().enumerate() {
                let counts = counts[counts.partition_point(|it| it.0 < first)..].iter();
                let counts = counts
                    .take_while(|it| it.0 < first + ids.len())
                    .filter(|it| ids[it.0 - first].is_some());
                counts.for_each(|&(place, count)| own[place - first].push((stratum, count)));
            }
            Vec::from_iter(ids.iter().zip(own).filter_map(profile))
        };
        let items: Vec<_> =
            ids.par_chunks(ITEMS_IN_A_SHARE).enumerate().flat_map_iter(share).collect();
        SizeModel { items: items.into_iter().collect(), ..model }
    }

    /// The profile of one item.
    #[inline]
    pub fn item(&self, item: ItemId) -> &Profile {
        static ABSENT: Profile = Profile { length: 1, cells: Vec::new() };
        self.items.get(&item).unwrap_or(&ABSENT)
    }

    /// The profile of some items, from their count at each size, in order of size.
    pub fn itemset(&self, items: &[ItemId], counts: &[(usize, u64)]) -> Profile {
        let items: Vec<&Profile> = items.iter().map(|&item| self.item(item)).collect();
        let cell = |&(size, count): &(usize, u64)| {
            let stratum = self.strata.binary_search_by_key(&size, |it| it.size).ok()?;
            let misses =
                items.iter().map(|it| Some(it.find(stratum)?.misses)).sum::<Option<f64>>()?;
            Some(Cell { stratum, count: count as f64, misses })
        };
        Profile::new(items.len(), counts.iter().filter_map(cell).collect())
    }

    /// The expected count of a rule with these sides. Once that is known to be above `most`, it may
    /// return any number that is.
    #[inline]
    pub fn expected(&self, left: &Profile, right: &Profile, most: f64) -> f64 {
        let (few, many) =
            if left.cells.len() < right.cells.len() { (left, right) } else { (right, left) };
        let mut sum = 0.0;
        // Large baskets are few, so their terms are the largest.
        for one in few.cells.iter().rev() {
            let Stratum { size, variance, scale, .. } = self.strata[one.stratum];
            if size < left.length + right.length || sum > most {
                break;
            }
            if let Some(other) = many.find(one.stratum) {
                sum += one.count
                    * other.count
                    * (variance - one.misses * other.misses).max(0.0)
                    * scale;
            }
        }
        sum
    }

    /// By Cauchy's inequality, the expected count of a rule is at most the product of this for its sides.
    pub fn norm(&self, side: &Profile) -> f64 {
        side.cells
            .iter()
            .map(|it| it.count * it.count / self.strata[it.stratum].baskets)
            .sum::<f64>()
            .sqrt()
    }
}

impl Profile {
    fn new(length: usize, mut cells: Vec<Cell>) -> Profile {
        if let [first, .., last] = cells[..]
            && last.stratum - first.stratum < LEAST_DENSITY * cells.len()
        {
            let empty = |stratum| Cell { stratum, ..Cell::default() };
            let mut all: Vec<Cell> = (first.stratum..=last.stratum).map(empty).collect();
            cells.iter().for_each(|&cell| all[cell.stratum - first.stratum] = cell);
            cells = all;
        }
        cells.shrink_to_fit();
        Profile { length, cells }
    }

    #[inline(always)]
    fn find(&self, stratum: usize) -> Option<&Cell> {
        match self.cells.get(stratum.checked_sub(self.cells.first()?.stratum)?) {
            Some(cell) if cell.stratum == stratum => Some(cell),
            _ => self
                .cells
                .binary_search_by_key(&stratum, |it| it.stratum)
                .ok()
                .map(|at| &self.cells[at]),
        }
    }
}
