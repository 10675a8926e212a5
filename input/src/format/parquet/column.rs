//! Reassembles a column's cells from its values and their levels.

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::ColumnDescPtr;

use super::values::{Meaning, Values};
use crate::error::{InputError, Result};
use crate::syntax::RowWriter;

/// One column of one row group.
pub(super) struct Column {
    reader: ColumnReader,
    schema: ColumnDescPtr,
}

/// Some rows of a column.
pub(super) struct Cells {
    schema: ColumnDescPtr,
    meaning: Meaning,
    values: Values,
    levels: Levels,
    next_level: usize,
    next_value: usize,
    scratch: String,
}

/// For each slot, how much of its path is not null, and whether it continues a list.
#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

impl Column {
    pub fn open(group: &dyn RowGroupReader, index: usize) -> Result<Self, ParquetError> {
        Ok(Self {
            reader: group.get_column_reader(index)?,
            schema: group.metadata().schema_descr().column(index),
        })
    }

    pub fn read(&mut self, rows: usize) -> Result<Cells, ParquetError> {
        let mut levels = Levels::default();
        let values = match &mut self.reader {
            ColumnReader::BoolColumnReader(r) => Values::Flags(levels.read(r, rows)?),
            ColumnReader::Int32ColumnReader(r) => Values::Int32(levels.read(r, rows)?),
            ColumnReader::Int64ColumnReader(r) => Values::Int64(levels.read(r, rows)?),
            ColumnReader::Int96ColumnReader(r) => Values::Int96(levels.read(r, rows)?),
            ColumnReader::FloatColumnReader(r) => Values::Float(levels.read(r, rows)?),
            ColumnReader::DoubleColumnReader(r) => Values::Double(levels.read(r, rows)?),
            ColumnReader::ByteArrayColumnReader(r) => Values::Bytes(levels.read(r, rows)?),
            ColumnReader::FixedLenByteArrayColumnReader(r) => Values::Fixed(levels.read(r, rows)?),
        };
        Ok(Cells {
            schema: self.schema.clone(),
            meaning: Meaning::of(&self.schema),
            values,
            levels,
            next_level: 0,
            next_value: 0,
            scratch: String::new(),
        })
    }
}

impl Levels {
    fn read<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
    ) -> Result<Vec<T::T>, ParquetError> {
        let mut values = Vec::with_capacity(rows);
        let (definition, repetition) = (Some(&mut self.definition), Some(&mut self.repetition));
        let (read, ..) = reader.read_records(rows, definition, repetition, &mut values)?;
        if read < rows {
            return Err(ParquetError::EOF("a column has too few rows".to_owned()));
        }
        Ok(values)
    }
}

impl Cells {
    /// Writes the next row's cell. If `is_lenient`, a value that is not text is no error.
    pub fn write_next(&mut self, row: &mut RowWriter, is_lenient: bool) -> Result<()> {
        let is_list = self.schema.max_rep_level() > 0
            && self.definition() + 1 >= self.schema.repeated_ancestor_def_level();
        if !is_list {
            row.cell(self.next_text(is_lenient)?);
            return Ok(());
        }
        loop {
            row.list_item(self.next_text(is_lenient)?);
            if matches!(self.levels.repetition.get(self.next_level), None | Some(0)) {
                row.end_list();
                return Ok(());
            }
        }
    }

    fn definition(&self) -> i16 {
        (self.levels.definition.get(self.next_level).copied()).unwrap_or(0)
    }

    /// The next slot as text, which is blank for a null.
    fn next_text(&mut self, is_lenient: bool) -> Result<&str> {
        let is_null = self.definition() < self.schema.max_def_level();
        self.next_level += 1;
        if is_null {
            return Ok("");
        }
        self.next_value += 1;
        let text = (self.values).text(self.next_value - 1, self.meaning, &mut self.scratch);
        text.or(is_lenient.then_some("binary")).ok_or_else(|| {
            let name = self.schema.name();
            InputError::new(format!("the column {name:?} holds a value that is not UTF-8 text"))
        })
    }
}
