//! Reads a small table whole, such as a product catalog.

use std::path::Path;

use crate::columns::{Selection, find_column};
use crate::detect;
use crate::error::{InputError, Result};
use crate::files;
use crate::format::{self, Shape};
use crate::options::ReadOptions;

/// Named columns of text.
#[derive(Clone, Debug)]
pub struct Table {
    /// What messages call the file.
    pub file: String,
    /// The names of the columns.
    pub columns: Vec<String>,
    /// The rows that are not blank.
    pub rows: Vec<TableRow>,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableRow {
    /// Its line in the file, or its row number where the format has no lines.
    pub line: u64,
    /// A trimmed cell for each column.
    pub cells: Vec<String>,
}

impl Table {
    /// The index of a column, given its name in any letter case or its position from 1.
    pub fn column(&self, wanted: &str) -> Result<usize> {
        find_column(&self.columns, wanted).map_err(|error| error.at(&self.file))
    }
}

/// Reads a table with a header, in any format.
///
/// Of the options, only `delimiter`, `encoding`, `sheet` and `skip_lines` apply.
pub fn read_table(path: &Path, options: &ReadOptions) -> Result<Table> {
    let [file] = &files::list(&[path.to_owned()])?[..] else {
        return Err(InputError::new("a table must be one file").at(path.display()));
    };
    read(file, options).map_err(|error| error.at(file.name()))
}

fn read(file: &files::InputFile, options: &ReadOptions) -> Result<Table> {
    let mut source = format::open(file, options, None)?;
    let sample = source.rows.sample()?;
    let (columns, offset) = match source.shape {
        Shape::Columns(names) => (names, 0),
        Shape::Lists => return Err(InputError::new("this file holds lists, not named columns")),
        Shape::Unknown => {
            let rows = source.origin.records(&sample)?;
            let mut rows = rows[detect::title_rows(&rows)..].iter();
            let header = rows.next().ok_or_else(|| InputError::new("it is empty"))?;
            let offset = rows.next().map_or(sample.bytes.len(), |row| row.offset);
            (header.to_strings(), offset)
        }
    };
    source.rows.start(offset, Selection::ALL)?;

    let mut rows = Vec::new();
    while let Some(piece) = source.rows.next(1 << 20, Vec::new())? {
        for record in source.origin.records(&piece.into_chunk()?)? {
            let (line, mut cells) = (record.line, record.to_strings());
            if cells.len() > columns.len() {
                let error = crate::plan::too_wide(cells.len(), columns.len());
                return Err(error.at(source.origin.place(line)));
            }
            cells.resize(columns.len(), String::new());
            rows.push(TableRow { line, cells });
        }
    }
    Ok(Table { file: file.name(), columns, rows })
}
