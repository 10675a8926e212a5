//! A run of whole records, and the way from an offset in it back to a line of the file.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result};
use crate::syntax::{Fault, Syntax, Unit, as_text, line_breaks};

/// Whole records of one file, as UTF-8 that has yet to be checked.
#[derive(Default)]
pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    /// How much of the stored file was read to get it.
    pub source_bytes: u64,
    pub is_last: bool,
}

/// The file that text comes from, and how it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub file: Arc<str>,
    pub syntax: Syntax,
}

/// A row that is kept to be looked at. Its cells are trimmed, and blank ones at its end dropped.
#[derive(Debug)]
pub(crate) struct Record<'a> {
    pub offset: usize,
    pub line: u64,
    pub cells: Vec<Cow<'a, str>>,
    /// The number of cells as written, blank ones included.
    pub width: usize,
}

impl Record<'_> {
    /// A cell, which is blank past the end of the row.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell)
    }

    /// The cells that are not blank, with their columns.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let cells = self.cells.iter().map(|cell| &**cell).enumerate();
        cells.filter(|(_, cell)| !cell.is_empty())
    }

    pub fn to_strings(&self) -> Vec<String> {
        self.cells.iter().map(|cell| cell.to_string()).collect()
    }
}

/// Gives the line at each of a rising series of offsets.
pub(crate) struct Lines<'a> {
    bytes: &'a [u8],
    offset: usize,
    line: u64,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: &'a [u8], first_line: u64) -> Self {
        Self { bytes, offset: 0, line: first_line }
    }

    pub fn at(&mut self, offset: usize) -> u64 {
        let breaks = line_breaks(&self.bytes[self.offset..offset]);
        (self.offset, self.line) = (offset, self.line.saturating_add(breaks));
        self.line
    }
}

impl Origin {
    /// A text file, for placing faults in it before its syntax is known or where it has its own.
    pub fn lines_of(file: Arc<str>) -> Self {
        let syntax = Syntax::Words;
        Self { file, syntax }
    }

    /// The file and line, as a message gives them.
    pub fn place(&self, line: u64) -> String {
        match self.syntax {
            Syntax::Numbered(Unit::Row) => format!("{}, row {line}", self.file),
            _ => format!("{}, line {line}", self.file),
        }
    }

    /// Places a fault that was found in `bytes`.
    pub fn locate(&self, fault: Fault, first_line: u64, bytes: &[u8]) -> InputError {
        let line = self.line_at(&mut Lines::new(bytes, first_line), fault.offset);
        fault.error.at(self.place(line))
    }

    /// The line or row number at each of a rising series of offsets.
    pub fn line_at(&self, lines: &mut Lines<'_>, offset: usize) -> u64 {
        match self.syntax {
            Syntax::Numbered(_) => Unit::number_of_row(lines.bytes, offset),
            _ => lines.at(offset),
        }
    }

    /// Runs `scan` on the bytes as text, and places any fault.
    pub fn scan<'a>(
        &self,
        bytes: &'a [u8],
        first_line: u64,
        scan: impl FnOnce(&'a str) -> Result<(), Fault>,
    ) -> Result<()> {
        (as_text(bytes).and_then(scan)).map_err(|fault| self.locate(fault, first_line, bytes))
    }

    /// The rows of a chunk that are not blank.
    pub fn records<'a>(&self, chunk: &'a Chunk) -> Result<Vec<Record<'a>>> {
        let mut records = Vec::new();
        let mut lines = Lines::new(&chunk.bytes, chunk.first_line);
        self.scan(&chunk.bytes, chunk.first_line, |text| {
            self.syntax.for_each_row(text, |row| {
                let cells = row.trimmed();
                if !cells.is_empty() {
                    records.push(Record {
                        offset: row.offset,
                        line: self.line_at(&mut lines, row.offset),
                        cells,
                        width: row.len(),
                    });
                }
                Ok(())
            })
        })?;
        Ok(records)
    }
}
