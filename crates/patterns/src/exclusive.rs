//! Items that may not meet in an itemset, because together they would say nothing new.

use cobasket_common::{ItemId, Trapezoid};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

/// How the items of a dataset are related. They go by their place in it.
#[derive(Default)]
pub struct ItemRelations {
    /// The items of each numeric column.
    pub columns: Vec<ColumnItems>,
    /// Two items that one product gives: itself and an ancestor, or two ancestors.
    pub lineage: HashSet<(usize, usize)>,
}

/// The items of one numeric column.
pub struct ColumnItems {
    /// The place of each, and the values that have it.
    pub items: Vec<(usize, Trapezoid)>,
    /// They are ranges of a quantity, so a wider one may explain a rule.
    pub are_ranges: bool,
}

impl ItemRelations {
    /// Whether any item is a range of a quantity.
    pub fn has_ranges(&self) -> bool {
        self.columns.iter().any(|column| column.are_ranges)
    }

    /// By item id, the ranges that contain each range. `items` is the number of ids.
    pub fn wider_ranges(&self, ids: &[Option<ItemId>], items: usize) -> Vec<Option<Box<[ItemId]>>> {
        let mut wider = vec![None; if self.has_ranges() { items } else { 0 }];
        for column in self.columns.iter().filter(|column| column.are_ranges) {
            let ranges =
                || column.items.iter().filter_map(|&(place, shape)| Some((ids[place]?, shape.0)));
            for (item, [least, .., most]) in ranges() {
                let around = ranges().filter(|&(other, [from, .., to])| {
                    other != item && from <= least && most <= to
                });
                wider[item.index()] = Some(around.map(|(other, _)| other).collect());
            }
        }
        wider
    }
}

/// Two ranges or terms of one column are exclusive items, and so are two items that one product gives.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExclusiveItems {
    /// A number for each item id, shared by the items of one numeric column and by no others.
    columns: Vec<u32>,
    /// The pairs of items that one product gives, with the lower id first.
    lineage: HashSet<(ItemId, ItemId)>,
}

impl ExclusiveItems {
    /// `None` if all items may meet. `ids` has the id of each item that has one, `items` in all.
    pub fn new(
        relations: &ItemRelations,
        ids: &[Option<ItemId>],
        items: usize,
    ) -> Option<ExclusiveItems> {
        let mut columns: Vec<u32> = (0..items as u32).collect();
        let mut share_a_column = false;
        for column in &relations.columns {
            let mut own = column.items.iter().filter_map(|&(place, _)| ids[place]);
            let Some(first) = own.next() else { continue };
            for item in own {
                (columns[item.index()], share_a_column) = (first.0, true);
            }
        }
        let pairs = relations.lineage.iter().filter_map(|&(a, b)| ids[a].zip(ids[b]));
        let lineage: HashSet<_> = pairs.map(|(a, b)| (a.min(b), a.max(b))).collect();
        (share_a_column || !lineage.is_empty()).then_some(ExclusiveItems { columns, lineage })
    }

    /// How many items have ids.
    pub fn items(&self) -> usize {
        self.columns.len()
    }

    /// Whether two different items may not meet.
    #[inline]
    pub fn are(&self, a: ItemId, b: ItemId) -> bool {
        a != b
            && (self.columns[a.index()] == self.columns[b.index()]
                || self.lineage.contains(&(a.min(b), a.max(b))))
    }
}
