//! Several sets of items over the same baskets, such as products and categories, which take turns.

use std::mem::swap;

use cobasket_common::{Count, Derivation, Error};
use cobasket_patterns::Items;

use crate::dataset::Dataset;
use crate::focus::Backdrop;

/// Items that a dataset is not using now. The fields are the dataset's.
#[derive(Default)]
pub struct ItemSpace {
    items: Items,
    places: Vec<Option<usize>>,
    products: Vec<(String, Vec<usize>)>,
    derivation: Option<Derivation>,
    backdrops: Vec<Backdrop>,
}

impl ItemSpace {
    /// A copy of labels as they were read, from which other items can be derived.
    pub fn copy(&self) -> ItemSpace {
        ItemSpace::as_read(&self.items, &self.places)
    }

    /// The baskets that hold each item.
    pub fn counts(&self) -> &[Count] {
        &self.items.counts
    }

    fn as_read(Items { names, counts, sizes, .. }: &Items, places: &[Option<usize>]) -> ItemSpace {
        let (names, counts, sizes) = (names.clone(), counts.clone(), sizes.clone());
        let items = Items { names, counts, sizes, ..Items::default() };
        ItemSpace { items, places: places.to_vec(), ..ItemSpace::default() }
    }
}

impl Dataset {
    /// A copy of the labels. Take it before any item is [derived](Self::derive).
    pub fn labels_as_read(&self) -> ItemSpace {
        ItemSpace::as_read(&self.items, &self.places)
    }

    /// Exchanges the items. The next call must be [`derive`](Self::derive) if the new ones are labels
    /// as they were read, and otherwise [`announce_items`](Self::announce_items).
    pub fn swap_items(&mut self, other: &mut ItemSpace) {
        swap(&mut self.items, &mut other.items);
        swap(&mut self.places, &mut other.places);
        swap(&mut self.products, &mut other.products);
        swap(&mut self.derivation, &mut other.derivation);
        swap(&mut self.backdrops, &mut other.backdrops);
    }

    /// Tells the workers of the current items, unless they have them.
    pub fn announce_items(&mut self) -> Result<(), Error> {
        let new = self.derivation.as_ref().filter(|&own| Some(own) != self.cluster.derivation());
        new.map_or(Ok(()), |derivation| self.cluster.derive(derivation.clone()))
    }

    /// With a catalog: for each label as it was read, the place of its item, if it has one.
    pub fn items_of_products(&self) -> impl Iterator<Item = Option<usize>> {
        self.products.iter().map(|(_, places)| places.first().copied())
    }

    /// With a catalog: the labels, as they were read, that have no item.
    pub fn products_left_out(&self) -> impl Iterator<Item = &str> {
        self.products.iter().filter(|it| it.1.is_empty()).map(|it| &*it.0)
    }
}
