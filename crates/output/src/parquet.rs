//! Writes Arrow arrays as a Parquet file, and encodes them on all threads.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{Field, Fields, Schema};
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriter,
    ArrowWriterOptions, compute_leaves,
};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use crate::records::Values;

/// The encoder takes four times the memory of an item's id, so it gets few rows at a time.
const ROWS_IN_A_SLICE: usize = 1024;

/// A Parquet file that is being written.
pub struct ParquetWriter<'o> {
    file: SerializedFileWriter<&'o mut (dyn Write + Send)>,
    factory: ArrowRowGroupWriterFactory,
    fields: Fields,
}

/// Encodes one column of one row group.
pub struct ColumnEncoder<'a>(&'a Field, ArrowColumnWriter);

impl<'o> ParquetWriter<'o> {
    /// Starts a file whose columns have the names and types of `columns`. Only floats may be null.
    /// Statistics and indexes stay in memory until the end, so a file of any size does without.
    pub fn new<'n>(
        out: &'o mut (dyn Write + Send),
        schema_name: &str,
        columns: impl Iterator<Item = (&'n str, ArrayRef)>,
        has_statistics: bool,
    ) -> io::Result<Self> {
        let field = |(name, array): (&str, ArrayRef)| {
            Field::new(name, array.data_type().clone(), array.data_type().is_floating())
        };
        let fields: Fields = columns.map(field).collect();
        let statistics =
            if has_statistics { EnabledStatistics::Chunk } else { EnabledStatistics::None };
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(statistics)
            .set_offset_index_disabled(!has_statistics);
        // Without Arrow's own schema in the file, readers see a dictionary as plain strings.
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_schema_root(schema_name.to_owned())
            .with_skip_arrow_metadata(true);
        let (file, factory) =
            ArrowWriter::try_new_with_options(out, Schema::new(fields.clone()).into(), options)
                .and_then(ArrowWriter::into_serialized_writer)
                .map_err(io_error)?;
        Ok(ParquetWriter { file, factory, fields })
    }

    /// Adds `count` row groups, which are encoded at the same time. `fill` is given the index of one
    /// among them, and an encoder for each of its columns.
    pub fn write_row_groups(
        &mut self,
        count: usize,
        fill: impl Fn(usize, &mut [ColumnEncoder<'_>]) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let (factory, fields) = (&self.factory, &self.fields);
        let written = self.file.flushed_row_groups().len();
        let encode = |index| {
            let writers = factory.create_column_writers(written + index)?;
            let mut encoders: Vec<_> =
                fields.iter().zip(writers).map(|(field, it)| ColumnEncoder(field, it)).collect();
            fill(index, &mut encoders)?;
            encoders.into_par_iter().with_max_len(1).map(|encoder| encoder.1.close()).collect()
        };
        let row_groups: Vec<Result<Vec<_>, ParquetError>> =
            (0..count).into_par_iter().map(encode).collect();
        let append = |chunks: Result<Vec<_>, _>| {
            let mut row_group = self.file.next_row_group()?;
            for chunk in chunks? {
                ArrowColumnChunk::append_to_row_group(chunk, &mut row_group)?;
            }
            row_group.close().map(drop)
        };
        row_groups.into_iter().try_for_each(append).map_err(io_error)
    }

    /// Adds one row group, unless it has no rows.
    pub(crate) fn write_columns(&mut self, columns: &[&Values], rows: usize) -> io::Result<()> {
        self.write_row_groups(usize::from(rows > 0), |_, encoders| {
            encoders.par_iter_mut().zip(columns).with_max_len(1).try_for_each(
                |(encoder, values)| {
                    (0..rows).step_by(ROWS_IN_A_SLICE).try_for_each(|start| {
                        encoder.write(&values.to_parquet(start..rows.min(start + ROWS_IN_A_SLICE)))
                    })
                },
            )
        })
    }

    /// Ends the file, with a key and a value in its metadata if they are given.
    pub fn finish(mut self, metadata: Option<(String, String)>) -> io::Result<()> {
        if let Some((key, value)) = metadata {
            self.file.append_key_value_metadata(KeyValue::new(key, value));
        }
        self.file.close().map(drop).map_err(io_error)
    }
}

impl ColumnEncoder<'_> {
    /// Adds rows to the column.
    pub fn write(&mut self, rows: &ArrayRef) -> io::Result<()> {
        let leaves = compute_leaves(self.0, rows).map_err(io_error)?;
        leaves.iter().try_for_each(|leaf| self.1.write(leaf)).map_err(io_error)
    }
}

/// Cuts `items` into lists of these sizes, with the field name that Parquet's specification gives.
pub fn parquet_lists(sizes: impl IntoIterator<Item = usize>, items: ArrayRef) -> ArrayRef {
    let element = Field::new("element", items.data_type().clone(), false);
    Arc::new(ListArray::new(element.into(), OffsetBuffer::from_lengths(sizes), items, None))
}

/// Unwraps a failure of the destination, so that a closed pipe is still known for one.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    }
}
