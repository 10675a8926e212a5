//! Quoting as in CSV, which every text syntax shares.
//!
//! A quote opens a cell only at the cell's start, so `12" pizza` needs no escaping.

use std::borrow::Cow;

use memchr::memchr;

use crate::error::{InputError, Result};

/// The position of the quote that closes the one at `open`.
#[inline]
fn closing(bytes: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(b'"', &bytes[from..])?;
        if bytes.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Whether nothing but spaces lies between the start of a cell and `position`.
#[inline]
pub(super) fn starts_cell(bytes: &[u8], position: usize, ends_cell: impl Fn(u8) -> bool) -> bool {
    let mut before = bytes[..position].iter().rev();
    before.find(|&&byte| ends_cell(byte) || byte != b' ').is_none_or(|&byte| ends_cell(byte))
}

/// Reads the quoted cell at `open`. Returns it with the position of the byte that ends it.
#[inline]
pub(super) fn read(
    text: &str,
    open: usize,
    ends_cell: impl Fn(u8) -> bool,
) -> Result<(Cow<'_, str>, usize)> {
    let bytes = text.as_bytes();
    let close = closing(bytes, open).ok_or_else(|| fault(text, open, "is never closed"))?;
    let mut end = close + 1;
    while let Some(&byte) = bytes.get(end).filter(|&&byte| !ends_cell(byte)) {
        if byte != b' ' {
            return Err(fault(text, open, "is closed in the middle of a cell"));
        }
        end += 1;
    }
    let cell = &text[open + 1..close];
    Ok(match memchr(b'"', cell.as_bytes()) {
        Some(_) => (cell.replace("\"\"", "\"").into(), end),
        None => (cell.into(), end),
    })
}

#[cold]
fn fault(text: &str, open: usize, what: &str) -> InputError {
    let line = text[open + 1..].lines().next().unwrap_or_default();
    InputError::quoting(line, |line| format!("the quote before {line} {what}"))
        .hint("quoting the whole cell, and doubling each quote inside it")
}

/// The end of the last whole record, where `last_end` finds it in text that has no quoted cell.
pub(super) fn last_record_end(
    bytes: &[u8],
    ends_cell: impl Fn(u8) -> bool + Copy,
    last_end: impl Fn(&[u8]) -> Option<usize>,
) -> Option<usize> {
    // Looking only at the quotes, list the stretches between quoted cells.
    let mut stretches = Vec::new();
    let (mut start, mut from) = (0, 0);
    loop {
        let Some(quote) = memchr(b'"', &bytes[from..]).map(|offset| from + offset) else {
            stretches.push(start..bytes.len());
            break;
        };
        from = quote + 1;
        if starts_cell(bytes, quote, ends_cell) {
            stretches.push(start..quote);
            let Some(close) = closing(bytes, quote) else {
                break;
            };
            (start, from) = (close + 1, close + 1);
        }
    }
    let mut backwards = stretches.into_iter().rev();
    backwards.find_map(|stretch| Some(stretch.start + last_end(&bytes[stretch])?))
}
