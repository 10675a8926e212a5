//! Parquet. Only the columns in use are decoded.

use std::ops::Range;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef, Fields, Schema};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::ChunkReader;
use parquet::file::statistics::Statistics;

use super::{Batches, ByteShares, SAMPLE_ROWS, Source, source, timestamps};
use crate::delta::DeltaFile;
use crate::error::{InputError, Result};
use crate::files::InputFile;
use crate::format::stream::Stream;
use crate::guard::{check_nesting, guarded};
use crate::store::Opened;

const FORMAT: &str = "Parquet";

/// Values that are decoded at a time, unless memory is short.
const BATCH_VALUES: usize = 1 << 16;

/// About the memory that a decoded value takes.
const VALUE_BYTES: f64 = 32.0;

pub(in crate::format) fn open(file: &InputFile, mut stream: Stream) -> Result<Source> {
    match &stream.stored {
        Some(stored) => open_stored(file, stored.clone(), stored.size(), Some(stored.clone()))
            .map_err(|error| stored.explain(error)),
        None => open_stored(file, stream.read_all()?, stream.progress.take(), None),
    }
}

fn open_stored(
    file: &InputFile,
    bytes: impl ChunkReader + Clone + 'static,
    size: u64,
    opened: Option<Opened>,
) -> Result<Source> {
    // Parquet's own types say enough, whichever library wrote them.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let metadata = guarded(FORMAT, || {
        check_nesting(&bytes)?;
        let plain = ArrowReaderMetadata::load(&bytes, options.clone())?;
        let amended = timestamps::amend(plain.schema(), plain.metadata().file_metadata());
        let fields = amended.as_ref().unwrap_or(plain.schema()).fields();
        let schema = Schema::new(fields.iter().map(with_views).collect::<Fields>());
        match schema.fields() == plain.schema().fields() {
            true => Ok(plain),
            false => ArrowReaderMetadata::try_new(
                plain.metadata().clone(),
                options.with_schema(schema.into()),
            ),
        }
    })?;
    let stored_rows = metadata.metadata().file_metadata().num_rows().try_into().unwrap_or(0);
    let current =
        file.delta.as_ref().map(|it| current_rows(it, stored_rows)).transpose()?.flatten();
    let rows = current.as_ref().map_or(stored_rows, RowSelection::row_count) as u64;
    let (schema, stored) = (metadata.schema().clone(), metadata.clone());
    let kept = Kept { groups: (0..metadata.metadata().num_row_groups()).collect(), current };
    let start = Box::new(move |columns, rows, Kept { groups, current }| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), stored.clone());
        let builder =
            builder.with_projection(columns).with_batch_size(rows).with_row_groups(groups);
        current.into_iter().fold(builder, |it, rows| it.with_row_selection(rows)).build()
    });
    let reader = guarded(FORMAT, || {
        let all: Vec<usize> = (0..metadata.parquet_schema().num_columns()).collect();
        start(
            ProjectionMask::all(),
            rows_that_fit(metadata.metadata(), &all).min(SAMPLE_ROWS),
            kept.clone(),
        )
    })?;
    let shares = ByteShares { bytes_left: 0, parts_left: 0 };
    let pairs = metadata.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let pairs = pairs.filter_map(|it| Some((it.key.clone(), it.value.clone()?))).collect();
    let batches = Box::new(Parquet { metadata, opened, kept, start, reader, size, rows, shares });
    Ok(Source { metadata: pairs, ..source(file, FORMAT, &schema, batches)? })
}

/// Makes text be read as views of the pages. A copy for each row could be many times the size of a
/// dictionary.
fn with_views(field: &FieldRef) -> FieldRef {
    let kind = match field.data_type() {
        DataType::Utf8 => DataType::Utf8View,
        DataType::Binary => DataType::BinaryView,
        DataType::List(item) => DataType::List(with_views(item)),
        DataType::Map(entries, is_sorted) => DataType::Map(with_views(entries), *is_sorted),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(with_views).collect()),
        _ => return field.clone(),
    };
    (**field).clone().with_data_type(kind).into()
}

/// How many rows of these leaves a thread may decode at once, going by the widest row group.
fn rows_that_fit(file: &ParquetMetaData, leaves: &[usize]) -> usize {
    let row_bytes = |group: &RowGroupMetaData| {
        let columns = leaves.iter().map(|&leaf| group.column(leaf));
        let bytes =
            columns.map(|it| it.num_values() as f64 * VALUE_BYTES + it.uncompressed_size() as f64);
        bytes.sum::<f64>() / group.num_rows().max(1) as f64
    };
    let largest = file.row_groups().iter().map(row_bytes).fold(1.0, f64::max);
    ((cobasket_memory::slice() as f64 / largest) as usize).max(1)
}

/// The rows that a Delta table has not deleted, if it has deleted any.
fn current_rows(file: &DeltaFile, rows: usize) -> Result<Option<RowSelection>> {
    let deleted = file.deleted_rows()?;
    if deleted.last().is_some_and(|&last| last >= rows as u64) {
        return Err(InputError::new("its Delta table deletes a row that it does not have"));
    }
    let ends = deleted.iter().map(|&row| row as usize).chain([rows]);
    let ranges = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
    Ok((!deleted.is_empty()).then(|| RowSelection::from_consecutive_ranges(ranges, rows)))
}

/// Makes a reader of some columns, with batches of so many rows.
type Start =
    dyn Fn(ProjectionMask, usize, Kept) -> Result<ParquetRecordBatchReader, ParquetError> + Send;

/// The row groups to read, and their rows that are not deleted, if any are.
#[derive(Clone)]
struct Kept {
    groups: Vec<usize>,
    current: Option<RowSelection>,
}

struct Parquet {
    metadata: ArrowReaderMetadata,
    opened: Option<Opened>,
    kept: Kept,
    start: Box<Start>,
    reader: ParquetRecordBatchReader,
    size: u64,
    rows: u64,
    shares: ByteShares,
}

impl Batches for Parquet {
    fn next(&mut self) -> Result<Option<(RecordBatch, u64)>> {
        let batch = guarded(FORMAT, || self.reader.next().transpose());
        let batch =
            batch.map_err(|error| self.opened.iter().fold(error, |error, it| it.explain(error)))?;
        Ok(batch.map(|batch| {
            let bytes = self.shares.take(batch.num_rows() as u64);
            (batch, bytes)
        }))
    }

    fn narrow(&mut self, leaves: &[usize]) -> Result<bool> {
        let file = self.metadata.metadata();
        self.reader = guarded(FORMAT, || {
            let values_in_a_row = file.row_groups().first().map_or(1, |group| {
                let values: i64 = leaves.iter().map(|&leaf| group.column(leaf).num_values()).sum();
                (values / group.num_rows().max(1)).max(1) as usize
            });
            // A wide table is decoded at least so many rows at a time, as each column has a cost.
            let values = BATCH_VALUES.max(leaves.len() * 256);
            let rows = (values / values_in_a_row).min(rows_that_fit(file, leaves));
            let columns = ProjectionMask::leaves(self.metadata.parquet_schema(), leaves.to_vec());
            (self.start)(columns, rows.max(1), self.kept.clone())
        })?;
        if let Some(opened) = &self.opened {
            let chunks = file
                .row_groups()
                .iter()
                .flat_map(|group| leaves.iter().map(|&it| group.column(it)));
            opened.expect_stops(
                leaves.len(),
                chunks.map(|it| {
                    let start = it.dictionary_page_offset().unwrap_or(it.data_page_offset());
                    start.saturating_add(it.compressed_size()) as u64
                }),
            );
        }
        self.shares = ByteShares { bytes_left: self.size, parts_left: self.rows };
        Ok(true)
    }

    fn keep_to(&mut self, bytes: &Range<u64>) -> Option<(u64, u64)> {
        self.opened.as_ref()?;
        let (mut offset, mut size, mut rows_before, mut rows) = (0_u64, 0_u64, 0_usize, 0_usize);
        self.kept.groups.clear();
        for (place, group) in self.metadata.metadata().row_groups().iter().enumerate() {
            let sizes = group.columns().iter().map(|it| it.compressed_size().max(0) as u64);
            let length = sizes.fold(0, u64::saturating_add).min(self.size);
            // A group goes by its middle, so that ranges of one size get like shares.
            let middle = offset.saturating_add(length / 2).min(self.size);
            let its_rows = group.num_rows().try_into().unwrap_or(0);
            if middle < bytes.start {
                rows_before = rows_before.saturating_add(its_rows);
            } else if middle < bytes.end {
                self.kept.groups.push(place);
                (size, rows) = (size.saturating_add(length), rows.saturating_add(its_rows));
            }
            offset = offset.saturating_add(length);
        }
        if let Some(current) = &mut self.kept.current {
            rows_before = current.split_off(rows_before).row_count();
            *current = current.split_off(rows);
        }
        Some((rows_before as u64, size))
    }

    fn may_be_negative(&self, leaf: usize) -> bool {
        let is_from_zero =
            |group: &RowGroupMetaData| match group.columns().get(leaf)?.statistics()? {
                Statistics::Int32(it) => Some(*it.min_opt()? >= 0),
                Statistics::Int64(it) => Some(*it.min_opt()? >= 0),
                Statistics::Float(it) => Some(*it.min_opt()? >= 0.0),
                Statistics::Double(it) => Some(*it.min_opt()? >= 0.0),
                _ => None,
            };
        !self.metadata.metadata().row_groups().iter().all(|group| is_from_zero(group) == Some(true))
    }
}
