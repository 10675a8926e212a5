//! A newly loaded shard's labels and counts: as they arrive, and in the coordinator's labels.
//!
//! Each worker lists nearly every label, so this work grows with the workers. It allocates nothing
//! for a label that is already known.

use cobasket_common::{Count, ItemCounts, LabelIndex, TNorm, Unit};
use cobasket_input::{DAYS, Label, Vocabulary};
use cobasket_proto::{ListedLabels, Malformed};

/// The most baskets that a shard may claim: far more than a worker can hold, and few enough that no
/// sum of counts overflows.
const MAX_BASKETS: u64 = 1 << 34;

/// A shard's labels and counts as they arrive, not yet checked.
#[derive(Default)]
pub(super) struct Listing {
    pub labels: Vec<ListedLabels>,
    pub item_counts: ItemCounts,
    /// Text to put before the name of each group.
    pub group_prefix: Option<String>,
}

/// What a shard held when it was loaded.
pub(super) struct Contents {
    /// For each of its own labels: the coordinator's, and the baskets that hold it.
    pub labels: Vec<(LabelIndex, u32)>,
    /// How many baskets have each number of items.
    pub sizes: Vec<(u32, Count)>,
    /// Its own label for each of the coordinator's, or `LabelIndex::MAX`.
    own_labels: Vec<LabelIndex>,
}

impl Contents {
    fn new(labels: Vec<(LabelIndex, u32)>, sizes: Vec<(u32, Count)>) -> Contents {
        let end = labels.iter().map(|&(label, _)| label as usize + 1).max().unwrap_or(0);
        let mut own_labels = vec![LabelIndex::MAX; end];
        (0..).zip(&labels).for_each(|(own, &(label, _))| own_labels[label as usize] = own);
        Contents { labels, sizes, own_labels }
    }

    /// The shard's own label for one of the coordinator's, if it has it.
    pub fn own_label(&self, label: LabelIndex) -> Option<LabelIndex> {
        self.own_labels.get(label as usize).copied().filter(|&own| own != LabelIndex::MAX)
    }

    /// The contents of the only shard, whose labels are the coordinator's.
    pub fn of_only_shard(item_counts: ItemCounts) -> Contents {
        let narrow = |(label, count): (_, Count)| (label, count.0 as u32);
        Contents::new(item_counts.counts.into_iter().map(narrow).collect(), item_counts.sizes)
    }

    pub fn baskets(&self) -> Count {
        self.sizes.iter().map(|&(_, baskets)| baskets).sum()
    }

    pub fn counts(&self) -> impl Iterator<Item = (LabelIndex, Count)> {
        self.labels.iter().map(|&(label, count)| (label, Count(count.into())))
    }
}

impl Listing {
    /// Matches its labels with those `known` by their text, and adds any that are new.
    pub fn match_with(self, known: &mut Vocabulary) -> Result<Contents, Malformed> {
        let mut labels = Vec::with_capacity(self.labels.iter().map(ListedLabels::most).sum());
        let mut most = Count(0);
        for part in self.labels {
            part.for_each(|text, count| {
                let label = match (&self.group_prefix, Label::group(text)) {
                    (Some(prefix), Some(name)) => {
                        known.code(&Label::Group(&format!("{prefix}{name}")).encode())
                    }
                    _ => known.code(text),
                };
                labels.push((label.map_err(|_| Malformed)?, count.0 as u32));
                most = most.max(count);
                Ok(())
            })?;
        }
        let mut is_listed = vec![false; known.labels().len()];
        let are_distinct = labels
            .iter()
            .all(|&(label, _)| !std::mem::replace(&mut is_listed[label as usize], true));
        let is_well_formed = are_distinct
            && is_sound(&self.item_counts, labels.len(), None)
            && most <= self.item_counts.baskets().min(Count(u32::MAX.into()));
        is_well_formed.then(|| Contents::new(labels, self.item_counts.sizes)).ok_or(Malformed)
    }
}

/// Whether these item counts could come from baskets that hold this many distinct labels.
pub(super) fn is_sound(item_counts: &ItemCounts, labels: usize, t_norm: Option<TNorm>) -> bool {
    let is_ordered = |list: &[(u32, Count)]| list.is_sorted_by(|a, b| a.0 < b.0);
    let baskets =
        item_counts.sizes.iter().fold(0, |sum: u64, (_, more)| sum.saturating_add(more.0));
    let most = Unit::under(t_norm).times(Count(baskets));
    is_ordered(&item_counts.counts)
        && is_ordered(&item_counts.sizes)
        && is_ordered(&item_counts.days)
        && item_counts.days.iter().all(|&(day, count)| DAYS.contains(&day) && count.0 <= baskets)
        && baskets <= MAX_BASKETS
        && item_counts.sizes.iter().all(|&(size, _)| size as usize <= labels)
        && item_counts
            .counts
            .iter()
            .all(|&(label, count)| (label as usize) < labels && count <= most)
}
