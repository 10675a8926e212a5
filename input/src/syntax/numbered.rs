//! The text into which JSON, Parquet and the other formats are turned.
//!
//! It is CSV whose first cell is the row's line or row number in its file, so that an error can
//! be placed. A list is one cell, written as a set in braces. Blank rows are left out, so a row
//! that is present counts even if its cells are blank.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Visitor, delimited, trim};
use crate::error::Result;

/// What the numbers count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Unit {
    Line,
    Row,
}

impl Unit {
    /// The number of the row at `offset`.
    pub fn number_of_row(bytes: &[u8], offset: usize) -> u64 {
        let start = super::last_line_end(&bytes[..offset]).unwrap_or(0);
        let digits = bytes[start..].iter().take_while(|b| b.is_ascii_digit());
        digits.fold(0, |number: u64, digit| {
            (number.saturating_mul(10)).saturating_add(u64::from(digit - b'0'))
        })
    }
}

/// Writes numbered rows.
#[derive(Default)]
pub(crate) struct RowWriter {
    text: String,
    row_start: usize,
    row_counts: bool,
    list: String,
}

impl RowWriter {
    pub fn start_row(&mut self, number: u64) {
        self.drop_blank_row();
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(itoa::Buffer::new().format(number));
    }

    fn drop_blank_row(&mut self) {
        if !self.row_counts {
            self.text.truncate(self.row_start);
        }
        (self.row_start, self.row_counts) = (self.text.len(), false);
    }

    /// Keeps the row even if all its cells are blank.
    pub fn keep_row(&mut self) {
        self.row_counts = true;
    }

    #[inline]
    pub fn cell(&mut self, cell: &str) {
        self.row_counts = self.row_counts || !trim(cell).is_empty();
        self.text.push(',');
        push_quoted(&mut self.text, cell);
    }

    /// Adds to the list that `end_list` writes.
    pub fn list_item(&mut self, item: &str) {
        self.list.push(if self.list.is_empty() { '{' } else { ',' });
        // A space keeps a label in single quotes from passing for a Python string.
        if item.starts_with('\'') {
            self.list.push(' ');
        }
        push_quoted(&mut self.list, item);
    }

    pub fn end_list(&mut self) {
        let mut list = std::mem::take(&mut self.list);
        list.push_str(if list.is_empty() { "{}" } else { "}" });
        self.cell(&list);
        list.clear();
        self.list = list;
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.drop_blank_row();
        self.text.into_bytes()
    }
}

#[inline]
fn push_quoted(text: &mut String, cell: &str) {
    let is_special = |byte| matches!(byte, b',' | b'"' | b'{' | b'}' | b'\n' | b'\r');
    if !cell.bytes().any(is_special) {
        return text.push_str(cell);
    }
    for part in cell.split('"') {
        text.extend(["\"", part, "\""]);
    }
}

pub(super) fn scan<'a>(
    text: &'a str,
    row: &mut usize,
    visitor: &mut impl Visitor<'a>,
) -> Result<()> {
    let mut visitor = WithoutNumber { visitor, at_number: true };
    delimited::scan_cells(text, b',', row, &mut visitor)
}

struct WithoutNumber<'v, V> {
    visitor: &'v mut V,
    at_number: bool,
}

impl<'a, V: Visitor<'a>> Visitor<'a> for WithoutNumber<'_, V> {
    #[inline(always)]
    fn cell(&mut self, cell: Cow<'a, str>) -> Result<()> {
        if std::mem::take(&mut self.at_number) {
            return Ok(());
        }
        self.visitor.cell(cell)
    }

    #[inline(always)]
    fn end_row(&mut self, start: usize) -> Result<()> {
        self.at_number = true;
        self.visitor.end_row(start)
    }
}
