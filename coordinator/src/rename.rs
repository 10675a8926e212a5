//! Applies a catalog, and drops excluded items, before anything is mined.

use cobasket_common::{Count, LabelIndex};
use cobasket_input::Catalog;
use foldhash::HashMap;

use crate::constraints::{Pattern, Unmatched};
use crate::dataset::Dataset;
use crate::error::Error;

impl Dataset {
    /// How many of the products have no entry in a catalog.
    pub fn missing_from(&self, catalog: &Catalog) -> usize {
        self.names.iter().filter(|product| catalog.entry(product).is_none()).count()
    }

    /// Gives each product its name in the catalog, and drops those whose id,
    /// entry or name is excluded. Returns the patterns that excluded nothing.
    pub fn rename(
        &mut self,
        catalog: Option<&Catalog>,
        excluded: &[Pattern],
    ) -> Result<Vec<Unmatched>, Error> {
        if catalog.is_none() && excluded.is_empty() {
            return Ok(Vec::new());
        }
        let products = self.names.len();
        if let Some(catalog) = catalog {
            let aliases = |product: &String| {
                [product.as_str()]
                    .into_iter()
                    .chain(catalog.entry(product))
                    .map(str::to_owned)
                    .collect()
            };
            self.aliases = self.names.iter().map(aliases).collect();
            self.names = self.names.iter().map(|product| catalog.name(product)).collect();
        }
        let unmatched = excluded.iter().filter_map(|pattern| self.unmatched(pattern)).collect();
        let is_kept = |place| !excluded.iter().any(|pattern| self.is_match(place, pattern));
        let is_kept: Vec<bool> = (0..products).map(is_kept).collect();

        let mut places = HashMap::<&str, usize>::default();
        let mut firsts = Vec::new();
        let new_place = |place: usize| {
            is_kept[place].then(|| {
                *places.entry(&self.names[place]).or_insert_with(|| {
                    firsts.push(place);
                    firsts.len() - 1
                })
            })
        };
        let new_places: Vec<Option<usize>> = (0..products).map(new_place).collect();
        if catalog.is_some_and(Catalog::rolls_up) {
            // A product's id does not name its whole category.
            self.aliases.clear();
        }
        if firsts.len() < products {
            self.names =
                firsts.iter().map(|&place| std::mem::take(&mut self.names[place])).collect();
            self.aliases = firsts
                .iter()
                .filter_map(|&place| self.aliases.get_mut(place).map(std::mem::take))
                .collect();
            self.relabel(&new_places)?;
        }
        Ok(unmatched)
    }

    /// Has the workers merge and drop labels, and counts them again: a basket
    /// with two products of one category holds that category once.
    fn relabel(&mut self, new_places: &[Option<usize>]) -> Result<(), Error> {
        let mut new_labels = Vec::new();
        for shard in &mut self.shards {
            shard
                .places
                .iter_mut()
                .for_each(|place| *place = place.and_then(|old| new_places[old]));
            // Of the labels that become one item, the first stands for them all.
            let mut firsts: Vec<Option<LabelIndex>> = vec![None; self.names.len()];
            let new_label = |(label, place): (LabelIndex, &mut Option<usize>)| {
                let first = *firsts[(*place)?].get_or_insert(label);
                place.take_if(|_| first != label);
                Some(first)
            };
            new_labels.push((0..).zip(&mut shard.places).map(new_label).collect::<Vec<_>>());
        }
        let censuses = self.cluster.ask_each(|shard, link| {
            link.relabel(&new_labels[shard])?;
            link.census(None)
        })?;
        (self.counts, self.sizes) = self.sum(&censuses);
        debug_assert!(!self.counts.contains(&Count(0)));
        Ok(())
    }
}
