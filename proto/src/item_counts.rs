//! The messages of item counts.

use cobasket_common::varint::{get, put};
use cobasket_common::{Count, ItemCounts};

use crate::parts::{ENTRIES_IN_A_PART, ranges};
use crate::{Counts, ItemCountsPart, ListedLabels, Malformed};

/// The bytes of label text in a part: few, so that its buffers can be used again for the next.
const TEXT_IN_A_PART: usize = 1 << 17;

/// The messages that carry a newly loaded shard's `labels`, each with its count.
pub fn first_counts_parts<'a>(
    labels: impl Iterator<Item = &'a str>,
    mut item_counts: ItemCounts,
) -> Vec<ItemCountsPart> {
    let mut labels = labels.zip(std::mem::take(&mut item_counts.counts)).peekable();
    let mut parts = Vec::new();
    while labels.peek().is_some() {
        let (mut text, mut entries) = (Vec::new(), Vec::new());
        while let Some((label, (_, count))) = labels.next_if(|_| text.len() < TEXT_IN_A_PART) {
            text.extend_from_slice(label.as_bytes());
            put(&mut entries, label.len() as u64);
            put(&mut entries, count.0);
        }
        let listed = Some(ListedLabels { text: text.into(), entries: entries.into() });
        parts.push(ItemCountsPart { listed, ..ItemCountsPart::default() });
    }
    parts.extend(item_counts_parts(&item_counts));
    parts
}

/// The messages that carry item counts, once the labels are known.
pub fn item_counts_parts(item_counts: &ItemCounts) -> Vec<ItemCountsPart> {
    let packed = |counts: &[(u32, Count)]| {
        let (keys, counts) = counts.iter().map(|&(key, count)| (key, count.0)).unzip();
        Some(Counts { keys, counts })
    };
    let counts = (item_counts.counts.chunks(ENTRIES_IN_A_PART))
        .map(|counts| ItemCountsPart { counts: packed(counts), ..ItemCountsPart::default() });
    let sizes =
        ranges(item_counts.sizes.len(), ENTRIES_IN_A_PART).map(|(range, last)| ItemCountsPart {
            sizes: packed(&item_counts.sizes[range]),
            last,
            ..ItemCountsPart::default()
        });
    let days = (item_counts.days.chunks(ENTRIES_IN_A_PART))
        .map(|days| ItemCountsPart { days: packed(days), ..ItemCountsPart::default() });
    counts.chain(days).chain(sizes).collect()
}

impl ItemCountsPart {
    /// Adds this part to those before it. Any labels stay packed.
    pub fn append_to(
        self,
        item_counts: &mut ItemCounts,
        listed: &mut Vec<ListedLabels>,
    ) -> Result<(), Malformed> {
        listed.extend(self.listed);
        for (packed, list) in [
            (self.counts, &mut item_counts.counts),
            (self.sizes, &mut item_counts.sizes),
            (self.days, &mut item_counts.days),
        ] {
            let Counts { keys, counts } = packed.unwrap_or_default();
            if keys.len() != counts.len() {
                return Err(Malformed);
            }
            list.extend(keys.into_iter().zip(counts.into_iter().map(Count)));
        }
        Ok(())
    }
}

impl ListedLabels {
    /// An upper bound on the number of labels in this part.
    pub fn most(&self) -> usize {
        self.entries.len() / 2
    }

    /// Shows each label to `take`, with its count.
    #[inline]
    pub fn for_each(
        &self,
        mut take: impl FnMut(&str, Count) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        let mut text = str::from_utf8(&self.text).map_err(|_| Malformed)?;
        let mut entries = &self.entries[..];
        while !entries.is_empty() {
            let label;
            (label, text) = text
                .split_at_checked(get(&mut entries).ok_or(Malformed)? as usize)
                .ok_or(Malformed)?;
            take(label, Count(get(&mut entries).ok_or(Malformed)?))?;
        }
        if text.is_empty() { Ok(()) } else { Err(Malformed) }
    }
}

#[test]
fn item_counts_of_long_labels_survive_the_trip() {
    use prost::Message;

    let sent: Vec<_> = (0..2000).map(|n| (format!("{n:é>3000}"), Count(n))).collect();
    let sizes = vec![(0, Count(2)), (3, Count(5))];
    let counts = (0..).zip(sent.iter().map(|label| label.1)).collect();
    let labels = sent.iter().map(|label| &*label.0);
    let (mut item_counts, mut listed, mut received) =
        (ItemCounts::default(), Vec::new(), Vec::new());
    for part in
        first_counts_parts(labels, ItemCounts { counts, sizes: sizes.clone(), days: Vec::new() })
    {
        assert!(part.encoded_len() < 4 << 20);
        part.append_to(&mut item_counts, &mut listed).unwrap();
    }
    for part in listed {
        let take = |label: &str, count| {
            received.push((label.to_owned(), count));
            Ok(())
        };
        part.for_each(take).unwrap();
    }
    assert_eq!((received, item_counts.sizes), (sent, sizes));
}
