//! `--across` and `--within`: filters on the entries that items have in a column of the catalog.

use cobasket_common::ItemId;
use serde::{Deserialize, Serialize};

/// For each item, the numbers of its entries. A category has those of all its products.
pub type Entries = Vec<Vec<u32>>;

/// The entries of the items in the columns that a query names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EntryFilter {
    /// The two sides may share none of these.
    pub across: Option<Entries>,
    /// All the items must share one of these.
    pub within: Option<Entries>,
}

impl EntryFilter {
    /// The same for some of the items, which are at these places.
    pub(crate) fn select(&self, places: impl Iterator<Item = usize> + Clone) -> EntryFilter {
        let select = |all: &Entries| places.clone().map(|place| all[place].clone()).collect();
        EntryFilter {
            across: self.across.as_ref().map(select),
            within: self.within.as_ref().map(select),
        }
    }

    /// Whether a rule or a pair with these sides passes.
    #[inline]
    pub fn admits<S: Iterator<Item = ItemId> + Clone>(&self, left: S, right: S) -> bool {
        let are_across = |entries: &Entries| {
            let mut own = left.clone().flat_map(|item| &entries[item.index()]);
            own.all(|entry| right.clone().all(|item| !entries[item.index()].contains(entry)))
        };
        let are_within = |entries: &Entries| {
            let all = left.clone().chain(right.clone()).map(|item| &entries[item.index()]);
            all.clone().take(1).flatten().any(|entry| all.clone().all(|own| own.contains(entry)))
        };
        self.across.as_ref().is_none_or(are_across) && self.within.as_ref().is_none_or(are_within)
    }
}
