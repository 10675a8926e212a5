//! Reads an object in a few large ranges, however small the reads that are asked for.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;

use bytes::Bytes;

/// Enough for a sample of text or the footer of a Parquet file.
const SMALLEST: u64 = 64 << 10;
const LARGEST: u64 = 8 << 20;

/// The largest windows that are kept, besides the one that is being fetched.
const AT_ONCE: u64 = 4;

/// The ranges that were fetched last. Parquet reads its columns side by side, each in a window of
/// its own. Where no stop is known, a window doubles for as long as it is read on.
#[derive(Default)]
pub(super) struct Windows {
    /// Each with its offset, the least recently used first.
    held: VecDeque<(u64, Bytes)>,
    /// Offsets, in order, up to which all is likely to be wanted, and past which nothing is.
    pub stops: Vec<u64>,
    /// How many stretches that end there are read side by side.
    pub streams: u64,
}

impl Windows {
    /// The bytes from the start of `wanted`, to its end at least. The object has `size` bytes.
    pub fn get(
        &mut self,
        wanted: Range<u64>,
        size: u64,
        fetch: impl FnOnce(Range<u64>) -> io::Result<Bytes>,
    ) -> io::Result<Bytes> {
        let end_of = |(start, bytes): &(u64, Bytes)| start + bytes.len() as u64;
        let reaching =
            |end| self.held.iter().rposition(|it| it.0 <= wanted.start && end <= end_of(it));
        let place = reaching(wanted.end).or_else(|| reaching(wanted.start));
        let largest = LARGEST.min(cobasket_memory::slice() as u64 / 2).max(SMALLEST);
        let window = match place.and_then(|place| self.held.remove(place)) {
            Some(window) if wanted.end <= end_of(&window) => window,
            before => {
                let grown = before.map_or(0, |it| 2 * it.1.len() as u64).min(largest);
                let stop = self.stops.get(self.stops.partition_point(|&it| it < wanted.end));
                let share = (AT_ONCE * largest / self.streams.max(1)).min(largest);
                let ahead = stop.map_or(wanted.start + grown, |&it| it.min(wanted.start + share));
                let end = ahead.max(wanted.start + SMALLEST).max(wanted.end).min(size);
                // What is read at the very end is a footer, which is read backwards.
                let start = wanted.start.min(size.saturating_sub(SMALLEST));
                let mut held: u64 = self.held.iter().map(|it| it.1.len() as u64).sum();
                while held > AT_ONCE * largest {
                    held -= self.held.pop_front().map_or(held, |it| it.1.len() as u64);
                }
                (start, fetch(start..end)?)
            }
        };
        let bytes = window.1.slice((wanted.start - window.0) as usize..);
        self.held.push_back(window);
        Ok(bytes)
    }
}

#[test]
fn columns_that_are_read_side_by_side_take_few_requests_and_no_byte_past_their_ends() {
    let object = Bytes::from_iter((0..12 << 20).map(|it: u32| (it % 251) as u8));
    let mut windows = Windows { stops: vec![2 << 20, 8 << 20], streams: 2, ..Windows::default() };
    let mut fetched = Vec::new();
    for start in (0..2 << 20).step_by(1 << 10).flat_map(|it| [it, it + (6 << 20)]) {
        let fetch = |range: Range<u64>| {
            fetched.push(range.end - range.start);
            Ok(object.slice(range.start as usize..range.end as usize))
        };
        let bytes = windows.get(start..start + 1024, object.len() as u64, fetch).unwrap();
        assert_eq!(bytes[..1024], object[start as usize..][..1024]);
    }
    assert!(fetched.iter().sum::<u64>() == 4 << 20 && fetched.len() <= 8, "{fetched:?}");
}
