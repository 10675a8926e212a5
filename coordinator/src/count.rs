//! Counts given itemsets, in all baskets or in some.

use cobasket_common::{Count, Error, LabelIndex, MAX_LEVELS, Recoding, Selection};
use cobasket_patterns::compare_labels;
use foldhash::HashMap;

use crate::cluster::CountStreams;
use crate::dataset::Dataset;

impl Dataset {
    /// The baskets that hold each itemset, `among` some. Items go by their
    /// places among the [`items`](Self::items), and an itemset with `None` among them is in no basket.
    pub fn count(
        &mut self,
        itemsets: &[Vec<Option<usize>>],
        among: Selection,
    ) -> Result<Vec<Count>, Error> {
        let (names, totals) = (&self.items.names, &self.items.counts);
        let own: HashMap<usize, Count> = match among {
            Selection::ALL => {
                itemsets.iter().flatten().flatten().map(|&it| (it, totals[it])).collect()
            }
            _ => self.counts_among(among)?.items.into_iter().collect(),
        };
        // Rarest first, as in a search, so that products of degrees are rounded alike.
        let mut places: Vec<usize> = itemsets.iter().flatten().flatten().copied().collect();
        places.sort_unstable_by(|&a, &b| {
            totals[a].cmp(&totals[b]).then_with(|| compare_labels(&names[a], &names[b]))
        });
        places.dedup();
        places.retain(|place| own.contains_key(place));
        let ids: HashMap<usize, u32> = places.iter().copied().zip(0..).collect();
        let recode = |itemset: &Vec<Option<usize>>| {
            let mut items =
                itemset.iter().map(|&it| ids.get(&it?).copied()).collect::<Option<Vec<_>>>()?;
            items.sort_unstable();
            items.dedup();
            Some(items)
        };
        let recoded: Vec<_> = itemsets.iter().map(|it| recode(it).unwrap_or_default()).collect();
        if recoded.iter().any(|items| items.len() > MAX_LEVELS) {
            return Err(Error::input(format!(
                "an itemset to count has at most {MAX_LEVELS} items"
            )));
        }

        let mut counts = vec![Count(0); itemsets.len()];
        if recoded.iter().any(|items| items.len() > 1) {
            let mut label_of_item = vec![None; places.len()];
            for (label, place) in (0 as LabelIndex..).zip(&self.places) {
                place
                    .and_then(|it| ids.get(&it))
                    .inspect(|&&id| label_of_item[id as usize] = Some(label));
            }
            self.cluster.recode(Recoding {
                label_of_item,
                among,
                both_ways: false,
                keep_baskets: true,
            })?;
            counts = cobasket_search::count(&mut CountStreams::new(&self.cluster, None), &recoded)?;
        }
        let baskets = self.items.unit().times(self.count_baskets(among)?);
        for ((count, given), items) in counts.iter_mut().zip(itemsets).zip(recoded) {
            match items[..] {
                [] if given.is_empty() => *count = baskets,
                [item] => *count = own[&places[item as usize]],
                _ => {}
            }
        }
        Ok(counts)
    }
}
