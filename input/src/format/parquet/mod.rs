//! Parquet. Only the columns in use are decoded.

mod column;
mod values;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::Repetition;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::stream::Stream;
use super::{Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::error::{InputError, Result, excerpt};
use crate::files::{self, InputFile};
use crate::syntax::{RowWriter, Syntax, Unit};
use column::{Cells, Column};

const SAMPLE_ROWS: usize = 1000;

pub(super) fn open(file: &InputFile, mut stream: Stream) -> Result<Source> {
    let (reader, size): (Box<dyn FileReader>, _) = match file.size {
        Some(size) if !stream.is_compressed => {
            let file = File::open(&file.path).map_err(|error| files::unreadable(&error))?;
            (Box::new(guarded(|| SerializedFileReader::new(file))?), size)
        }
        _ => {
            let bytes = Bytes::from(stream.read_all()?);
            (Box::new(guarded(|| SerializedFileReader::new(bytes))?), stream.progress.take())
        }
    };
    let schema = reader.metadata().file_metadata().schema_descr();
    let names: Vec<_> = (0..schema.num_columns()).map(|c| name(schema, c)).collect();
    let origin = Origin { file: file.name().into(), syntax: Syntax::Numbered(Unit::Row) };
    Ok(Source {
        origin: origin.clone(),
        format: "Parquet".to_owned(),
        shape: Shape::Columns(names.clone()),
        rows: Box::new(Parquet {
            reader,
            origin: Arc::new(origin),
            names,
            used: Selection::ALL,
            size,
            position: Position::default(),
        }),
    })
}

/// The library panics on some damaged files, where it should fail.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it is damaged".to_owned(),
    };
    Err(InputError::new(format!("this Parquet file cannot be read: {cause}")))
}

/// A leaf's path without the levels that only wrap a list: `items`, or `lines.product`.
fn name(schema: &SchemaDescriptor, column: usize) -> String {
    let leaf = schema.column(column);
    let root = schema.get_column_root(column).get_basic_info();
    let is_old_list = root.has_repetition() && root.repetition() == Repetition::REPEATED;
    let mut parts = leaf.path().parts().to_vec();
    if leaf.max_rep_level() > 0 && !is_old_list {
        let wrappers = ["list", "element", "item", "array", "bag", "array_element"];
        let inner = parts.split_off(1).into_iter().enumerate();
        let kept = inner.filter(|(depth, part)| *depth > 1 || !wrappers.contains(&part.as_str()));
        parts.extend(kept.map(|(_, part)| part));
    }
    parts.join(".").trim().to_owned()
}

struct Parquet {
    reader: Box<dyn FileReader>,
    origin: Arc<Origin>,
    names: Vec<String>,
    used: Selection,
    size: u64,
    position: Position,
}

#[derive(Default)]
struct Position {
    next_group: usize,
    /// The readers of the open row group, for the columns in use.
    columns: Vec<Option<Column>>,
    rows_left_in_group: usize,
    rows_read: u64,
    bytes_reported: u64,
}

impl Parquet {
    fn open_group(&mut self) -> Result<(), ParquetError> {
        let group = self.reader.get_row_group(self.position.next_group)?;
        self.position.next_group += 1;
        self.position.rows_left_in_group = group.metadata().num_rows().try_into().unwrap_or(0);
        self.position.columns = (0..self.names.len())
            .map(|index| {
                let is_read = self.used.contains(index) && !self.is_too_deep(index);
                is_read.then(|| Column::open(&*group, index)).transpose()
            })
            .collect::<Result<_, _>>()?;
        Ok(())
    }

    fn is_too_deep(&self, column: usize) -> bool {
        let schema = self.reader.metadata().file_metadata().schema_descr();
        schema.column(column).max_rep_level() > 1
    }

    fn read(&mut self, most: usize, is_sample: bool) -> Result<Option<Piece>, ParquetError> {
        while self.position.rows_left_in_group == 0 {
            if self.position.next_group == self.reader.num_row_groups() {
                return Ok(None);
            }
            self.open_group()?;
        }
        let position = &mut self.position;
        let rows = most.min(position.rows_left_in_group);
        let columns = (position.columns.iter_mut())
            .map(|column| column.as_mut().map(|column| column.read(rows)).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        let first_row = position.rows_read + 1;
        position.rows_left_in_group -= rows;
        position.rows_read += rows as u64;

        let all_rows = self.reader.metadata().file_metadata().num_rows().max(1);
        let share = (position.rows_read as f64 / all_rows as f64).min(1.0);
        let source_bytes = (self.size as f64 * share) as u64 - position.bytes_reported;
        position.bytes_reported += source_bytes;

        let origin = self.origin.clone();
        Ok(Some(Piece::Deferred(Box::new(move || {
            let numbers = first_row..first_row + rows as u64;
            Ok(Chunk {
                bytes: write_rows(columns, numbers, &origin, is_sample)?,
                source_bytes,
                ..Chunk::default()
            })
        }))))
    }
}

fn write_rows(
    mut columns: Vec<Option<Cells>>,
    numbers: std::ops::Range<u64>,
    origin: &Origin,
    is_sample: bool,
) -> Result<Vec<u8>> {
    // A row cannot be called blank on the evidence of some of its columns.
    let is_partial = columns.iter().any(Option::is_none);
    while let Some(None) = columns.last() {
        columns.pop();
    }
    let mut rows = RowWriter::default();
    for number in numbers {
        rows.start_row(number);
        if is_partial {
            rows.keep_row();
        }
        for column in &mut columns {
            match column {
                Some(cells) => (cells.write_next(&mut rows, is_sample))
                    .map_err(|error| error.at(origin.place(number)))?,
                None => rows.cell(""),
            }
        }
    }
    Ok(rows.finish())
}

impl Rows for Parquet {
    fn sample(&mut self) -> Result<Chunk> {
        let piece = guarded(|| self.read(SAMPLE_ROWS, true))?;
        piece.map_or_else(|| Ok(Chunk::default()), Piece::into_chunk)
    }

    fn start(&mut self, _: usize, used: Selection) -> Result<()> {
        let mut columns = 0..self.names.len();
        if let Some(column) = columns.find(|&c| used.contains(c) && self.is_too_deep(c)) {
            let name = excerpt(&self.names[column]);
            return Err(InputError::new(format!("the column {name} holds lists of lists")));
        }
        (self.used, self.position) = (used, Position::default());
        Ok(())
    }

    fn next(&mut self, size: usize, _: Vec<u8>) -> Result<Option<Piece>> {
        // Guess at the text that a row will make, from the number of values that it holds.
        let values_per_row = self.reader.metadata().row_groups().first().map_or(1, |group| {
            let used = (0..group.num_columns()).filter(|&column| self.used.contains(column));
            let values: i64 = used.map(|column| group.column(column).num_values()).sum();
            (values / group.num_rows().max(1)).max(1) as usize
        });
        guarded(|| self.read((size / 12 / values_per_row).max(1), false))
    }
}
