//! Chooses the baskets to hold out, and the item to hide in each.
//!
//! Every choice goes by a hash of the basket's labels, so none depends on the order of the baskets or on
//! the workers.

use std::collections::HashMap;

use cobasket_common::{Count, Day, Error, Selection, Stop};
use cobasket_coordinator::{Dataset, PairCounts};
use cobasket_input::days_in_words;
use cobasket_memory::Lease;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Part;
use crate::load::Loaded;

/// Each of the two parts is one in this many of the baskets, but no more than `MOST` are scored.
const SHARE: u64 = 10;
const MOST: u64 = 30_000;

/// Fewer give no figure worth having.
const FEWEST: usize = 20;

/// Equal baskets of more items than this are likely to be one order that was placed again, so the first
/// few of them are drawn together. Any other copy is a combination that recurs, and gets a lot of its own.
const LONGEST_COMMON: usize = 4;
const MOST_REORDERS: u32 = 4;

/// What a basket takes in the table of copies.
const BYTES_FOR_A_BASKET: usize = 32;

/// A basket to test on.
pub struct Trial {
    /// The places of its items, in order.
    pub items: Box<[u32]>,
    pub hidden: u32,
    /// The same for baskets that are taken to be one order, and so are no independent evidence.
    pub purchase: u64,
}

pub struct HeldOut {
    pub trials: Vec<Trial>,
    /// Present if it is all the baskets of some days, of which the trials are a sample.
    days: Option<(Day, Day)>,
}

impl HeldOut {
    /// The part that picks the settings, and the part that tests them.
    pub fn draw(Loaded { dataset, days, .. }: &Loaded) -> Result<[HeldOut; 2], Error> {
        let parts = match days.is_empty() {
            true => {
                let baskets = dataset.items.baskets().0;
                let share = MOST.min(baskets / SHARE) as f64 / baskets.max(1) as f64;
                sample(dataset, Selection::ALL, share)?.map(|trials| HeldOut { trials, days: None })
            }
            false => {
                let mut earlier = &days[..];
                let wanted = days.iter().map(|it| it.1.0).sum::<u64>() / SHARE;
                let test = HeldOut::latest(dataset, &mut earlier, wanted, 2)?;
                [HeldOut::latest(dataset, &mut earlier, wanted, 1)?, test]
            }
        };
        match parts.iter().all(|part| part.trials.len() >= FEWEST) {
            true => Ok(parts),
            false => Err(Error::input(format!(
                "too few baskets have two items or more: evaluating holds out two tenths, and needs {FEWEST} in each"
            ))),
        }
    }

    /// Takes the last `days` that have so many baskets, and leaves at least `spared` days.
    fn latest(
        dataset: &Dataset,
        days: &mut &[(Day, Count)],
        wanted: u64,
        spared: usize,
    ) -> Result<HeldOut, Error> {
        if days.len() <= spared {
            return Err(Error::input(
                "holding out the latest baskets takes three days or more\n  try: leaving out `--time`, to hold out baskets at random",
            ));
        }
        let (last, mut first, mut baskets) = (days[days.len() - 1].0, 0, 0);
        while baskets < wanted.max(1) && days.len() > spared {
            let &(day, count) = days.split_off_last().expect("some are left");
            (first, baskets) = (day, baskets + count.0);
        }
        let among = Selection { days: Some((first, last)), ..Selection::ALL };
        let [trials] = sample(dataset, among, MOST as f64 / baskets as f64)?;
        Ok(HeldOut { trials, days: among.days })
    }

    /// The counts of the baskets that are neither these nor those of the `later` parts.
    pub fn counts_before(
        &self,
        later: &[&HeldOut],
        dataset: &mut Dataset,
        least: Count,
        stop: &Stop,
    ) -> Result<PairCounts, Error> {
        let days = self.days.map(|(first, _)| (1, first - 1));
        let mut counts = dataset.count_pairs(Selection { days, ..Selection::ALL }, least, stop)?;
        let drawn = later.iter().chain([&self]).filter(|part| part.days.is_none());
        drawn.flat_map(|part| &part.trials).for_each(|trial| counts.remove(&trial.items));
        Ok(counts)
    }

    pub fn part(&self, mined_on: u64) -> Part {
        Part { baskets: self.trials.len(), period: self.days.map(days_in_words), mined_on }
    }
}

/// Draws parts that share no basket, each of about this `share` of some baskets.
fn sample<const PARTS: usize>(
    dataset: &Dataset,
    among: Selection,
    share: f64,
) -> Result<[Vec<Trial>; PARTS], Error> {
    let hashes = Vec::from_iter(dataset.items.names.iter().map(|name| xxh3_64(name.as_bytes())));
    let (mut parts, mut copies) = (std::array::from_fn(|_| Vec::new()), HashMap::new());
    let _lease = Lease::up_to(dataset.items.baskets().0 as usize * BYTES_FOR_A_BASKET);
    dataset.for_each_basket(among, |items| {
        let contents =
            items.iter().fold(0u64, |sum, &item| sum.wrapping_add(hashes[item as usize]));
        let copy = *copies.entry(contents).and_modify(|copies| *copies += 1).or_insert(0);
        let lot_of = |copy: u32| xxh3_64_with_seed(&contents.to_le_bytes(), copy.into());
        let own_lot = lot_of(copy);
        let is_reorder = items.len() > LONGEST_COMMON && copy < MOST_REORDERS;
        let purchase = if is_reorder { lot_of(0) } else { own_lot };
        let lot = if among.days.is_none() { purchase } else { own_lot };
        if let Some(part) =
            parts.get_mut((lot as f64 / 2f64.powi(64) / share) as usize).filter(|_| share > 0.0)
        {
            let item_lot =
                |item: &&u32| xxh3_64_with_seed(&hashes[**item as usize].to_le_bytes(), own_lot);
            let hidden = *items.iter().min_by_key(item_lot).expect("a basket has items");
            Vec::push(part, Trial { items: items.into(), hidden, purchase });
        }
    })?;
    Ok(parts)
}
