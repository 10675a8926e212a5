//! One result.

use cobasket_common::ItemId;
use serde::{Deserialize, Serialize};

use crate::measure::Figures;

/// An itemset, or one split of it into a rule. A pair is a rule from its `item` to its `other`.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    /// Its place in [`Answer::groups`](super::Answer::groups).
    pub group: usize,
    /// All its items, in label order.
    pub items: &'a [ItemId],
    /// The places in `items` that form the consequent, ascending. Empty for an itemset.
    pub consequent: &'a [usize],
    /// False only if the row before this one had the same `items`.
    pub is_first_of_itemset: bool,
    /// What its measures come from.
    pub figures: &'a Figures,
}

impl Row<'_> {
    /// The items of the antecedent, or of the itemset, in label order.
    pub fn antecedent_items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.items.len())
            .filter(|place| !self.consequent.contains(place))
            .map(|place| self.items[place])
    }

    /// The items of the consequent, in label order.
    pub fn consequent_items(&self) -> impl Iterator<Item = ItemId> {
        self.consequent.iter().map(|&place| self.items[place])
    }

    /// A copy that outlives the visit.
    pub fn to_owned(self) -> OwnedRow {
        OwnedRow {
            group: self.group,
            items: self.items.into(),
            consequent: self.consequent.into(),
            figures: *self.figures,
        }
    }
}

/// A [`Row`] that holds its own data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnedRow {
    /// See [`Row::group`].
    pub group: usize,
    /// See [`Row::items`].
    pub items: Box<[ItemId]>,
    /// See [`Row::consequent`].
    pub consequent: Box<[usize]>,
    /// See [`Row::figures`].
    pub figures: Figures,
}

impl OwnedRow {
    /// About the most memory that a row takes.
    pub const BYTES: usize = size_of::<OwnedRow>() + 128;

    /// Borrows it.
    pub fn as_row(&self) -> Row<'_> {
        Row {
            group: self.group,
            items: &self.items,
            consequent: &self.consequent,
            is_first_of_itemset: true,
            figures: &self.figures,
        }
    }
}
