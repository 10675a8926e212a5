//! What pass 1 found: every distinct item with its count, frequent or not.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use cobasket_common::{Count, TNorm, Unit};

use crate::constraints::{Pattern, Unmatched};
use crate::entries::EntryFilter;
use crate::exclusive::ItemRelations;
use crate::numeric::NumericColumn;

/// The items of some baskets. Each goes by its place in `names`.
#[derive(Default)]
pub struct Items {
    /// In no particular order.
    pub names: Vec<String>,
    /// The baskets that hold each.
    pub counts: Vec<Count>,
    /// Other names that each answers to. Empty without a catalog.
    pub aliases: Vec<Vec<String>>,
    /// How many baskets have each number of items.
    pub sizes: BTreeMap<u32, Count>,
    /// The columns of numbers that gave items, by name.
    pub numeric: Vec<NumericColumn>,
    /// Which items come from one column or one product.
    pub relations: ItemRelations,
    /// Present if items have degrees.
    pub t_norm: Option<TNorm>,
    /// Their entries in the columns of the current query's `--across` and `--within`.
    pub entries: EntryFilter,
}

impl Items {
    /// The number of baskets.
    pub fn baskets(&self) -> Count {
        self.sizes.values().copied().sum()
    }

    /// What one basket adds to the count of an item.
    pub fn unit(&self) -> Unit {
        Unit::under(self.t_norm)
    }

    /// Each name with its count.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Count)> + Clone {
        self.names.iter().map(String::as_str).zip(self.counts.iter().copied())
    }

    /// The `most` commonest items, commonest first.
    pub fn commonest(&self, most: usize) -> Vec<(String, Count)> {
        commonest(self.iter().collect(), most)
    }

    /// Says what may have been meant, if no item matches `pattern`.
    pub fn unmatched(&self, pattern: &Pattern) -> Option<Unmatched> {
        if (0..self.names.len()).any(|place| self.is_match(place, pattern)) {
            return None;
        }
        let loose = pattern.loosened();
        let similar = self.iter().filter(|(name, _)| loose.matches(&name.to_lowercase()));
        let similar = commonest(similar.collect(), 3).into_iter().map(|(name, _)| name).collect();
        Some(Unmatched { pattern: pattern.clone(), similar })
    }

    pub(crate) fn is_match(&self, place: usize, pattern: &Pattern) -> bool {
        let aliases = self.aliases.get(place).into_iter().flatten();
        [&self.names[place]].into_iter().chain(aliases).any(|name| pattern.matches(name))
    }
}

fn commonest(mut items: Vec<(&str, Count)>, most: usize) -> Vec<(String, Count)> {
    let order =
        |a: &(&str, Count), b: &(&str, Count)| b.1.cmp(&a.1).then_with(|| compare_labels(a.0, b.0));
    if most < items.len() {
        items.select_nth_unstable_by(most, order);
        items.truncate(most);
    }
    items.sort_unstable_by(order);
    items.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
}

/// The order of labels within a set: whole numbers first, by value, then the
/// rest by code point.
pub fn compare_labels(a: &str, b: &str) -> Ordering {
    sort_key(a).cmp(&sort_key(b))
}

pub(crate) fn sort_key(label: &str) -> (u64, &str) {
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit());
    (label.parse().ok().filter(|_| is_number).unwrap_or(u64::MAX), label)
}
