//! The items of one level, to be found by a few letters.

use std::cmp::Reverse;
use std::collections::HashMap;

use cobasket_input::fold;
use cobasket_patterns::compare_labels;

use crate::load::Loaded;

/// The items of one level, commonest first.
pub struct Directory {
    entries: Vec<Entry>,
    /// The entry of each name.
    named: HashMap<String, usize>,
    /// The entry of each product of the catalog, best sellers first. Each level has the same products.
    products: Vec<Option<usize>>,
}

struct Entry {
    name: String,
    /// Its name and any others that it answers to, in one letter case.
    words: String,
    baskets: u64,
    /// Its place in the dataset.
    place: usize,
}

impl Directory {
    pub(super) fn new(loaded: &Loaded) -> Directory {
        let items = &loaded.dataset.items;
        let entry = |(place, (name, count)): (usize, (&str, cobasket_common::Count))| {
            let aliases =
                items.aliases.get(place).into_iter().flatten().filter(|it| !name.contains(*it));
            let words = aliases.fold(fold(name), |words, alias| words + " " + &fold(alias));
            Entry { name: name.to_owned(), words, baskets: count.0, place }
        };
        let mut entries = Vec::from_iter(items.iter().enumerate().map(entry));
        entries.sort_unstable_by(|a, b| {
            b.baskets.cmp(&a.baskets).then_with(|| compare_labels(&a.name, &b.name))
        });
        let mut entry_of_place = vec![0; entries.len()];
        entries.iter().enumerate().for_each(|(at, entry)| entry_of_place[entry.place] = at);
        let sold = loaded.labels_as_read.iter().flat_map(|labels| labels.counts());
        let mut products = Vec::from_iter(sold.zip(loaded.dataset.items_of_products()));
        products.sort_by_key(|it| Reverse(it.0));
        Directory {
            named: entries.iter().map(|entry| entry.name.clone()).zip(0..).collect(),
            products: products
                .into_iter()
                .map(|it| it.1.map(|place| entry_of_place[place]))
                .collect(),
            entries,
        }
    }

    /// The `most` commonest items that have every word of `text` in their names, with their baskets. An
    /// item of just that name comes first.
    pub fn search(&self, text: &str, most: usize) -> Vec<(&str, u64)> {
        let text = fold(text.trim());
        let words = Vec::from_iter(text.split_whitespace());
        let exact = self.entries.iter().filter(|it| it.words == text);
        let others = self
            .entries
            .iter()
            .filter(|it| it.words != text && words.iter().all(|word| it.words.contains(word)));
        exact.chain(others).take(most).map(|it| (&*it.name, it.baskets)).collect()
    }

    /// What the best-selling product of an item of another level is here: its category, or that product.
    pub fn counterpart(&self, name: &str, other: &Directory) -> Option<&str> {
        let wanted = *other.named.get(name)?;
        let mut alike =
            other.products.iter().zip(&self.products).filter(|it| *it.0 == Some(wanted));
        alike.find_map(|it| *it.1).map(|own| &*self.entries[own].name)
    }

    pub(super) fn place(&self, name: &str) -> Option<usize> {
        self.named.get(name).map(|&at| self.entries[at].place)
    }
}
