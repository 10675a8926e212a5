//! The items that may be frequent: their ids, labels and counts.

use cobasket_common::{Count, ItemId};
use serde::{Deserialize, Serialize};

use crate::constraints::Lists;
use crate::entries::EntryFilter;
use crate::exclusive::ExclusiveItems;
use crate::items::{Items, sort_key};
use crate::query::{Kind, Query};

/// The items that may be frequent, rarest first. If every result must hold one
/// of certain items, those come before all others, so that only the itemsets
/// that start with one of them need be searched.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    labels: Vec<String>,
    counts: Vec<Count>,
    label_ranks: Vec<u32>,
    lists: Vec<Lists>,
    first_items: usize,
    exclusive: Option<ExclusiveItems>,
    /// Empty if no item is a range.
    wider_ranges: Vec<Option<Box<[ItemId]>>>,
    entries: EntryFilter,
}

impl Vocabulary {
    /// Numbers the items that reach `min_count`, and gives the id of each of `all`.
    /// Ties go by label, so ids do not depend on how the baskets were split.
    pub fn new(all: &Items, query: &Query, min_count: Count) -> (Vocabulary, Vec<Option<ItemId>>) {
        let (labels, counts) = (&all.names, &all.counts);
        let frequent = (0..labels.len()).filter(|&place| counts[place] >= min_count);
        let listed = frequent.map(|place| {
            (place, query.constraints.lists_of(|pattern| all.is_match(place, pattern)))
        });
        // Closed and maximal are judged against all items, even those that no rule may hold.
        let is_needed = |&(_, lists): &(usize, Lists)| {
            query.kind != Kind::All
                || lists.has(Lists::ANTECEDENT_FROM)
                || lists.has(Lists::CONSEQUENT_FROM)
        };
        let mut by_label: Vec<_> = listed
            .filter(is_needed)
            .map(|(place, lists)| (sort_key(&labels[place]), place, lists))
            .collect();
        by_label.sort_unstable_by_key(|&(key, ..)| key);

        // A result holds an item of every list, so any list will do. The rarest is the cheapest.
        let cost = |&list: &Lists| {
            by_label
                .iter()
                .filter(|item| item.2.has(list))
                .map(|item| counts[item.1])
                .sum::<Count>()
        };
        let lists = query.constraints.given().map(|(list, _)| list);
        let required = lists.min_by_key(cost).filter(|_| !query.multiplies()).unwrap_or_default();
        let mut in_order: Vec<_> = (0u32..)
            .zip(&by_label)
            .map(|(rank, &(_, place, lists))| (!lists.has(required), counts[place], rank))
            .collect();
        in_order.sort_unstable();

        let entries = all.entries.select(in_order.iter().map(|it| by_label[it.2 as usize].1));
        let mut vocabulary = Vocabulary { entries, ..Vocabulary::default() };
        let mut ids = vec![None; labels.len()];
        for (item, (is_later, count, rank)) in (0..).zip(in_order) {
            let (_, place, lists) = by_label[rank as usize];
            ids[place] = Some(ItemId(item));
            vocabulary.labels.push(labels[place].clone());
            vocabulary.counts.push(count);
            vocabulary.label_ranks.push(rank);
            vocabulary.lists.push(lists);
            vocabulary.first_items += usize::from(!is_later);
        }
        let items = vocabulary.labels.len();
        vocabulary.exclusive = ExclusiveItems::new(&all.relations, &ids, items);
        vocabulary.wider_ranges = all.relations.wider_ranges(&ids, items);
        (vocabulary, ids)
    }

    /// Items that are known only by their ids, and are in that order.
    pub(crate) fn unlabelled(items: u32) -> Vocabulary {
        let labels = vec![String::new(); items as usize];
        Vocabulary { labels, label_ranks: (0..items).collect(), ..Vocabulary::default() }
    }

    /// Every item that has an id.
    pub fn items(&self) -> impl ExactSizeIterator<Item = ItemId> + DoubleEndedIterator + use<> {
        (0..self.labels.len() as u32).map(ItemId)
    }

    /// The item's text.
    pub fn label(&self, item: ItemId) -> &str {
        &self.labels[item.index()]
    }

    /// Baskets that hold each item, over all groups.
    pub fn counts(&self) -> &[Count] {
        &self.counts
    }

    /// The item's place when all are sorted by [`compare_labels`](crate::compare_labels).
    #[inline]
    pub fn label_rank(&self, item: ItemId) -> u32 {
        self.label_ranks[item.index()]
    }

    #[inline]
    pub(crate) fn lists(&self, item: ItemId) -> Lists {
        self.lists[item.index()]
    }

    /// How many items a result can start with.
    pub fn first_items(&self) -> usize {
        self.first_items
    }

    /// Whether two items are ranges or terms of one column, or a product and its ancestor, and so never meet.
    pub fn are_exclusive(&self, a: ItemId, b: ItemId) -> bool {
        self.exclusive().is_some_and(|exclusive| exclusive.are(a, b))
    }

    /// How many items may be in a consequent.
    pub fn consequents(&self) -> usize {
        self.lists.iter().filter(|lists| lists.has(Lists::CONSEQUENT_FROM)).count()
    }

    /// The items that may not meet, if there are any.
    pub fn exclusive(&self) -> Option<&ExclusiveItems> {
        self.exclusive.as_ref()
    }

    /// Applies `--across` and `--within`.
    pub fn entries(&self) -> &EntryFilter {
        &self.entries
    }

    /// The ranges that contain an item, if it is a range.
    #[inline]
    pub(crate) fn wider_ranges(&self, item: ItemId) -> Option<&[ItemId]> {
        self.wider_ranges.get(item.index())?.as_deref()
    }
}
