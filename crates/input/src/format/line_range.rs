//! The lines of a file that start in a range of bytes. Ranges that meet share out every line once.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use crate::store::{Cursor, Opened};

/// How far past its range the last line is expected to reach.
const OVERHANG: u64 = 4 << 10;

pub(super) struct LineRange {
    bytes: BufReader<Cursor>,
    /// The bytes before the last of the range. From that one on, a line feed ends the lines.
    surely_left: u64,
    has_ended: bool,
}

impl LineRange {
    /// No line starts before `first`, and one starts there. The others start after a line feed.
    pub fn new(file: &Opened, first: u64, range: &Range<u64>) -> io::Result<LineRange> {
        file.expect_stops(1, [range.end.saturating_add(OVERHANG)]);
        let mut start = if range.start <= first { first } else { range.start - 1 };
        let mut bytes = BufReader::new(file.from(start));
        if range.start > first {
            let mut within = bytes.by_ref().take(range.end.saturating_sub(start));
            start += within.skip_until(b'\n')? as u64;
        }
        let surely_left = range.end.saturating_sub(start + 1);
        Ok(LineRange { bytes, surely_left, has_ended: start >= range.end })
    }
}

impl Read for LineRange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        if self.surely_left > 0 {
            let length = self.bytes.by_ref().take(self.surely_left).read(buffer)?;
            self.surely_left -= length as u64;
            return Ok(length);
        }
        let ahead = self.bytes.fill_buf()?;
        let ahead = &ahead[..ahead.len().min(buffer.len())];
        let feed = memchr::memchr(b'\n', ahead);
        let length = feed.map_or(ahead.len(), |it| it + 1);
        buffer[..length].copy_from_slice(&ahead[..length]);
        self.has_ended = feed.is_some();
        self.bytes.consume(length);
        Ok(length)
    }
}

#[test]
fn any_two_cuts_give_each_line_to_the_range_that_it_starts_in() {
    let (file, text) = (tempfile::NamedTempFile::new().unwrap(), "id\na\r\n\nlonger\nb\nend");
    std::fs::write(&file, text).unwrap();
    let opened = crate::store::Store::Disk.file(file.path()).unwrap().open().unwrap();
    let (first, size) = (3, text.len() as u64);
    let starts_line = |at: &u64| *at >= first && text.as_bytes()[*at as usize - 1] == b'\n';
    let next_start = |from: u64| (from..size).find(starts_line).unwrap_or(size) as usize;
    for range in (0..=size).flat_map(|start| (start..=size).map(move |end| start..end)) {
        let lines = io::read_to_string(LineRange::new(&opened, first, &range).unwrap()).unwrap();
        assert_eq!(lines, text[next_start(range.start)..next_start(range.end)], "{range:?}");
    }
}
