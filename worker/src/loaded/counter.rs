//! Counts labels and the sizes of baskets.

use cobasket_common::{Count, Day, ItemCounts, LabelIndex};
use foldhash::HashMap;

/// Item counts in the making.
#[derive(Default)]
pub struct ItemCounter {
    /// The count of each label, or empty if `few` is used.
    counts: Vec<u64>,
    /// Used in place of `counts` for baskets that hold few of the labels.
    few: HashMap<LabelIndex, u64>,
    /// Baskets by their size.
    sizes: Vec<u64>,
    /// Baskets by their day.
    days: HashMap<Day, u64>,
}

impl ItemCounter {
    /// Starts from a known count for each label.
    pub fn of(counts: Vec<u64>) -> ItemCounter {
        ItemCounter { counts, ..ItemCounter::default() }
    }

    /// A counter sized for baskets that hold about this many `entries`, among this many `labels`.
    pub fn new(entries: usize, labels: usize) -> ItemCounter {
        ItemCounter::of(vec![0; if entries < labels / 16 { 0 } else { labels }])
    }

    #[inline]
    pub fn add(&mut self, label: LabelIndex, more: u64) {
        match self.counts.get_mut(label as usize) {
            Some(count) => *count += more,
            None => *self.few.entry(label).or_default() += more,
        }
    }

    #[inline]
    pub fn add_size(&mut self, size: usize) {
        self.sizes.resize(self.sizes.len().max(size + 1), 0);
        self.sizes[size] += 1;
    }

    pub fn add_days(&mut self, days: &[Day]) {
        for alike in days.chunk_by(Day::eq).filter(|alike| alike[0] > 0) {
            *self.days.entry(alike[0]).or_default() += alike.len() as u64;
        }
    }

    pub fn merge(mut self, other: ItemCounter) -> ItemCounter {
        for (sums, more) in [(&mut self.counts, other.counts), (&mut self.sizes, other.sizes)] {
            sums.resize(sums.len().max(more.len()), 0);
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        }
        for (label, more) in std::mem::take(&mut self.few).into_iter().chain(other.few) {
            self.add(label, more);
        }
        other.days.into_iter().for_each(|(day, more)| *self.days.entry(day).or_default() += more);
        self
    }

    pub fn into_item_counts(self) -> ItemCounts {
        let held = |all: Vec<u64>, few: HashMap<u32, u64>| {
            let all = (0..).zip(all).chain(few).filter(|&(_, count)| count > 0);
            let mut held: Vec<_> = all.map(|(key, count)| (key, Count(count))).collect();
            held.sort_unstable();
            held
        };
        ItemCounts {
            counts: held(self.counts, self.few),
            sizes: held(self.sizes, HashMap::default()),
            days: held(Vec::new(), self.days),
        }
    }
}
