//! Splits text into rows of cells, and finds where it may be cut.

mod braces;
mod delimited;
pub(crate) mod escaped;
mod list;
mod marks;
mod number;
mod numbered;
mod quote;
mod rows;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result};

pub(crate) use list::{for_each_item, for_each_member, is_bracketed};
pub(crate) use number::small_number;
pub(crate) use numbered::{RowWriter, Unit};
pub(crate) use rows::{Row, is_same, trim};

/// How text is divided into rows and cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Syntax {
    /// CSV, with this ASCII character between cells.
    Delimited(u8),
    /// A row a line, with any white space between cells.
    Words,
    /// `{a,b}{c}`, on any number of lines.
    Braces,
    /// What every other format is turned into: see [`RowWriter`].
    Numbered(Unit),
}

/// Receives the rows of a text.
pub(crate) trait Visitor<'a> {
    /// The next cell, unquoted but not trimmed.
    fn cell(&mut self, cell: Cow<'a, str>) -> Result<()>;

    /// The next cell, `text[start..end]`. What surrounds it lets a number be read in one load.
    #[inline(always)]
    fn cell_in(&mut self, text: &'a str, start: usize, end: usize) -> Result<()> {
        self.cell(text[start..end].into())
    }

    /// Ends the row that began at offset `start`.
    fn end_row(&mut self, start: usize) -> Result<()>;
}

/// An error, and the offset in the text of the row that caused it.
pub(crate) struct Fault {
    pub offset: usize,
    pub error: InputError,
}

impl Syntax {
    /// Hands every row to `visitor`.
    pub fn scan<'a>(self, text: &'a str, visitor: &mut impl Visitor<'a>) -> Result<(), Fault> {
        let mut offset = 0;
        match self {
            Self::Delimited(delimiter) if delimiter.is_ascii() => {
                delimited::scan_cells(text, delimiter, &mut offset, visitor)
            }
            Self::Delimited(_) => Err(InputError::new("the delimiter is not an ASCII character")),
            Self::Words => delimited::scan_words(text, &mut offset, visitor),
            Self::Braces => braces::scan(text, &mut offset, visitor),
            Self::Numbered(_) => numbered::scan(text, &mut offset, visitor),
        }
        .map_err(|error| Fault { offset, error })
    }

    /// Whether a row of blank cells is an empty basket, rather than no basket.
    pub fn keeps_blank_rows(self) -> bool {
        matches!(self, Self::Braces | Self::Numbered(_))
    }

    /// The syntax that a `--delimiter` or `--item-delimiter` asks for.
    pub fn from_delimiter(delimiter: &str) -> Result<Self> {
        match delimiter.as_bytes() {
            b"space" | b" " => Ok(Self::Words),
            b"tab" | b"\\t" | b"\t" => Ok(Self::Delimited(b'\t')),
            &[byte] if !b"\"\r\n".contains(&byte) => Ok(Self::Delimited(byte)),
            _ => Err(InputError::new(format!("{delimiter:?} cannot be a delimiter"))
                .hint("one ASCII character, tab or space")),
        }
    }

    /// The end of the last whole record in `bytes`, which start at the start of a record.
    pub fn last_record_end(self, bytes: &[u8]) -> Option<usize> {
        // A carriage return at the very end may be half of a line break.
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        match self {
            Self::Delimited(delimiter) => {
                quote::last_record_end(bytes, delimited::ends_cell(delimiter), last_line_end)
            }
            Self::Numbered(_) => Self::Delimited(b',').last_record_end(bytes),
            Self::Words => quote::last_record_end(bytes, delimited::ends_word, last_line_end),
            Self::Braces => quote::last_record_end(bytes, braces::ends_label, |bytes| {
                Some(memchr::memrchr(b'}', bytes)? + 1)
            }),
        }
    }
}

pub(crate) fn last_line_end(bytes: &[u8]) -> Option<usize> {
    Some(memchr::memrchr2(b'\n', b'\r', bytes)? + 1)
}

/// Counts line breaks: LF, CRLF or a lone CR.
pub(crate) fn line_breaks(bytes: &[u8]) -> u64 {
    // Sums that fit a byte compile to vector instructions.
    const RUN: usize = 192;
    let Some(&last) = bytes.last() else { return 0 };
    let is_break = |byte: u8, next: u8| (byte == b'\n') | ((byte == b'\r') & (next != b'\n'));
    let runs = bytes.chunks(RUN).zip(bytes[1..].chunks(RUN));
    let sums = runs.map(|(run, next)| {
        let pairs = run.iter().zip(next);
        pairs.fold(0u8, |sum, (&a, &b)| sum.wrapping_add(is_break(a, b).into()))
    });
    sums.map(u64::from).sum::<u64>() + u64::from(is_break(last, 0))
}

/// Checks that bytes are text.
pub(crate) fn as_text(bytes: &[u8]) -> Result<&str, Fault> {
    let (offset, cause) = match (str::from_utf8(bytes), memchr::memchr(0, bytes)) {
        (Ok(text), None) => return Ok(text),
        (Ok(_), Some(offset)) => (offset, "this is not UTF-8 text: it holds a zero byte"),
        (Err(error), _) => (error.valid_up_to(), "this is not UTF-8 text"),
    };
    let error = InputError::new(cause).hint(
        "--encoding with the file's encoding, such as windows-1252, utf-16le, gbk or shift_jis",
    );
    Err(Fault { offset, error })
}
