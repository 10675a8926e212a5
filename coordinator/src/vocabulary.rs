//! The frequent items: their ids, labels and counts.

use std::cmp::Ordering;

use cobasket_common::{Count, ItemId};

/// The frequent items, rarest first.
#[derive(Debug, Default)]
pub struct Vocabulary {
    labels: Vec<String>,
    counts: Vec<Count>,
    label_ranks: Vec<u32>,
}

impl Vocabulary {
    /// Numbers the labels that reach `min_count`, and gives each label's id.
    /// Ties go by label, so ids do not depend on how the baskets were split.
    pub(crate) fn new(
        labels: &[String],
        counts: &[Count],
        min_count: Count,
    ) -> (Vocabulary, Vec<Option<ItemId>>) {
        let frequent = (0..labels.len()).filter(|&label| counts[label] >= min_count);
        let mut by_label: Vec<_> =
            frequent.map(|label| (sort_key(&labels[label]), label)).collect();
        by_label.sort_unstable();
        let mut by_count: Vec<_> =
            (0u32..).zip(&by_label).map(|(rank, &(_, label))| (counts[label], rank)).collect();
        by_count.sort_unstable();

        let mut vocabulary = Vocabulary::default();
        let mut item_of_label = vec![None; labels.len()];
        for (item, (count, rank)) in (0..).zip(by_count) {
            let label = by_label[rank as usize].1;
            item_of_label[label] = Some(ItemId(item));
            vocabulary.labels.push(labels[label].clone());
            vocabulary.counts.push(count);
            vocabulary.label_ranks.push(rank);
        }
        (vocabulary, item_of_label)
    }

    /// Every frequent item.
    pub fn items(&self) -> impl ExactSizeIterator<Item = ItemId> + DoubleEndedIterator + use<> {
        (0..self.labels.len() as u32).map(ItemId)
    }

    /// The item's text.
    pub fn label(&self, item: ItemId) -> &str {
        &self.labels[item.index()]
    }

    /// Baskets that hold the item.
    #[inline]
    pub fn count(&self, item: ItemId) -> Count {
        self.counts[item.index()]
    }

    /// The item's place when all are sorted by [`compare_labels`].
    #[inline]
    pub fn label_rank(&self, item: ItemId) -> u32 {
        self.label_ranks[item.index()]
    }
}

/// The order of labels within a set: whole numbers first, by value, then the
/// rest by code point.
pub fn compare_labels(a: &str, b: &str) -> Ordering {
    sort_key(a).cmp(&sort_key(b))
}

fn sort_key(label: &str) -> (u64, &str) {
    let is_number = label.bytes().all(|byte| byte.is_ascii_digit());
    (label.parse().ok().filter(|_| is_number).unwrap_or(u64::MAX), label)
}
