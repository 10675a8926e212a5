//! Formats whose columns have types: frames in memory, Arrow files and Parquet.
//!
//! Each gives Arrow record batches. Those can be written as numbered rows for any layout, but the
//! usual layouts have a `fast_path` that never turns a row into text.

mod column;
mod fast_path;
pub(super) mod frame;
pub(super) mod ipc;
mod leaves;
mod one_hot;
pub(super) mod parquet;
mod slice;
mod timestamps;
mod values;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Schema};

use super::{Extent, Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::delta::DeltaFile;
use crate::error::{InputError, Result, excerpt};
use crate::files::InputFile;
use crate::filter::Filter;
use crate::plan::Plan;
use crate::syntax::{RowWriter, Syntax, Unit};
use column::Column;
use fast_path::FastPath;
use leaves::Leaf;
use slice::Slice;

const SAMPLE_ROWS: usize = 1000;

/// A wide table has a shorter sample, down to the fewest rows that show a regularity.
const SAMPLE_CELLS: usize = 64_000;
const LEAST_SAMPLE_ROWS: usize = 20;

/// Long rows shorten the sample further, to about this size.
const SAMPLE_BYTES: usize = 4 << 20;

/// About what a cell takes in a sample.
const CELL_BYTES: usize = 12;

/// The rows in a [stretch](Rows::stretch). Batches will not do, as their size goes by the memory.
const STRETCH_ROWS: u64 = 4096;

/// Gives record batches in order.
trait Batches: Send {
    /// The next batch, with the stored bytes that it stands for.
    fn next(&mut self) -> Result<Option<(RecordBatch, u64)>>;

    /// Starts again with only these leaves, if that saves work. Says whether it did.
    fn narrow(&mut self, _leaves: &[usize]) -> Result<bool> {
        Ok(false)
    }

    /// From the next [`narrow`](Self::narrow) on, keeps to the groups of rows that lie in a range of
    /// bytes, if it can. Returns the rows before them, and their bytes.
    fn keep_to(&mut self, _bytes: &Range<u64>) -> Option<(u64, u64)> {
        None
    }

    fn may_be_negative(&self, _leaf: usize) -> bool {
        true
    }
}

fn source(
    file: &InputFile,
    format: &str,
    schema: &Schema,
    batches: Box<dyn Batches>,
) -> Result<Source> {
    let stored = leaves::describe(schema);
    let (leaves, places): (Vec<_>, Vec<_>) = match &file.delta {
        Some(delta) => as_in_table(&stored, delta)?.into_iter().unzip(),
        None => stored.into_iter().zip((0..).map(Some)).unzip(),
    };
    let origin = Origin { file: file.name().into(), syntax: Syntax::Numbered(Unit::Row) };
    let shape = Shape::Columns(leaves.iter().map(|leaf| leaf.name.clone()).collect());
    // Only pandas's categories keep numbers in a dictionary.
    let nominal = (0..leaves.len())
        .filter(|&it| leaves[it].is_dictionary && leaves[it].values.is_numeric())
        .collect();
    let lists = (0..leaves.len()).filter(|&it| leaves[it].depth > 0).collect();
    let rows = TypedRows {
        batches,
        origin: Arc::new(origin.clone()),
        used: (0..leaves.len()).collect(),
        leaves,
        places,
        decoded: None,
        fast_path: None,
        waiting: VecDeque::new(),
        rows_fetched: 0,
        rows_taken: None,
    };
    let format = if file.delta.is_some() { "a Delta table" } else { format };
    let metadata = schema.metadata().iter().map(|(key, it)| (key.clone(), it.clone())).collect();
    Ok(Source { nominal, lists, metadata, ..Source::new(origin, format.to_owned(), shape, rows) })
}

/// The columns that a Delta table now has, each with its place among those `stored` in one file.
fn as_in_table(stored: &[Leaf], file: &DeltaFile) -> Result<Vec<(Leaf, Option<usize>)>> {
    let column = |(name, stored_name): &(String, String)| {
        let place = stored.iter().position(|leaf| leaf.name.eq_ignore_ascii_case(stored_name));
        let blank = Leaf {
            name: String::new(),
            values: DataType::Null,
            depth: 0,
            is_dictionary: false,
            is_sparse: false,
        };
        (Leaf { name: name.clone(), ..place.map_or(blank, |place| stored[place].clone()) }, place)
    };
    let columns: Vec<_> = file.columns().iter().map(column).collect();
    match columns.iter().any(|(_, place)| place.is_some()) {
        true => Ok(columns),
        false => Err(InputError::new(
            "this file has none of the columns of its Delta table, by their names",
        )),
    }
}

struct TypedRows {
    batches: Box<dyn Batches>,
    origin: Arc<Origin>,
    leaves: Vec<Leaf>,
    /// The index of each leaf among the file's own, unless the file lacks it.
    places: Vec<Option<usize>>,
    used: Arc<[usize]>,
    /// The file's leaves that batches hold, unless they hold all.
    decoded: Option<Vec<usize>>,
    fast_path: Option<Arc<FastPath>>,
    /// Rows that have been fetched and not taken.
    waiting: VecDeque<Slice>,
    rows_fetched: u64,
    /// Counted only where pieces must keep to stretches.
    rows_taken: Option<u64>,
}

impl TypedRows {
    /// Queues the next batch, and returns whether there was one.
    fn fetch(&mut self) -> Result<bool> {
        let Some((batch, bytes)) = self.batches.next()? else { return Ok(false) };
        let mut columns: Vec<_> = leaves::columns(&batch).into_iter().map(Some).collect();
        let mut column = |place: Option<usize>| {
            let place =
                self.decoded.as_ref().map_or(place, |all| all.binary_search(&place?).ok())?;
            columns.get_mut(place)?.take()
        };
        let columns = self.places.iter().map(|&place| column(place).unwrap_or_else(Column::blank));
        self.waiting.push_back(Slice {
            origin: self.origin.clone(),
            columns: columns.collect(),
            used: self.used.clone(),
            rows: 0..batch.num_rows(),
            rows_before: self.rows_fetched,
            source_bytes: bytes,
        });
        self.rows_fetched += batch.num_rows() as u64;
        Ok(true)
    }

    /// Fetches batches until there are this many rows, and returns whether the file has so many.
    fn fetch_rows(&mut self, rows: usize) -> Result<bool> {
        while self.rows_fetched < rows as u64 && self.fetch()? {}
        Ok(self.rows_fetched >= rows as u64)
    }

    /// Starts again with only these leaves, if that saves work. Says whether it did.
    fn narrow(&mut self, leaves: &[usize]) -> Result<bool> {
        let mut decoded: Vec<_> = leaves.iter().filter_map(|&leaf| self.places[leaf]).collect();
        decoded.sort_unstable();
        let is_narrowed = self.batches.narrow(&decoded)?;
        if is_narrowed {
            (self.waiting, self.rows_fetched, self.decoded) = (VecDeque::new(), 0, Some(decoded));
        }
        Ok(is_narrowed)
    }

    /// Fetches only the undamaged columns for a sample: a damaged one does no harm until it is
    /// used.
    fn fetch_sound_columns(&mut self, rows: usize, error: InputError) -> Result<bool> {
        let leaves = 0..self.leaves.len();
        let is_sound = |leaf: &usize| {
            self.narrow(&[*leaf]).is_ok_and(|it| it) && self.fetch_rows(rows).is_ok()
        };
        let sound: Vec<usize> = leaves.filter(is_sound).collect();
        if !sound.is_empty() && self.narrow(&sound)? { self.fetch_rows(rows) } else { Err(error) }
    }
}

impl Rows for TypedRows {
    fn sample(&mut self, extent: Extent) -> Result<Chunk> {
        // Booleans, lists and sparse columns show no more in many rows than in a few.
        let is_evident =
            |leaf: &Leaf| leaf.values == DataType::Boolean || leaf.depth > 0 || leaf.is_sparse;
        let mut wanted = match self.leaves.iter().all(is_evident) {
            true => LEAST_SAMPLE_ROWS,
            false => (SAMPLE_CELLS / self.leaves.len()).clamp(LEAST_SAMPLE_ROWS, SAMPLE_ROWS),
        };
        wanted = wanted.max(extent.bytes(0) / CELL_BYTES / self.leaves.len().max(1));
        let has_more =
            self.fetch_rows(wanted).or_else(|error| self.fetch_sound_columns(wanted, error))?;
        let mut rows = RowWriter::default();
        for mut slice in self.waiting.iter().cloned() {
            while wanted > 0 && !slice.rows.is_empty() && rows.len() < SAMPLE_BYTES {
                slice.take(1).write_rows(&mut rows, true)?;
                wanted -= 1;
            }
        }
        let is_last = !has_more && rows.len() < SAMPLE_BYTES;
        Ok(Chunk { bytes: rows.finish(), is_last, ..Chunk::default() })
    }

    fn start(&mut self, _: usize, used: Selection) -> Result<()> {
        self.used = (0..self.leaves.len()).filter(|&leaf| used.contains(leaf)).collect();
        if let Some(leaf) = self.used.iter().map(|&at| &self.leaves[at]).find(|it| it.depth > 1) {
            let name = excerpt(&leaf.name);
            return Err(InputError::new(format!("the column {name} holds lists of lists")));
        }
        self.narrow(&self.used.clone())?;
        self.waiting.iter_mut().for_each(|slice| slice.used = self.used.clone());
        Ok(())
    }

    fn use_fast_path(
        &mut self,
        plan: &Arc<Plan>,
        filter: &Filter,
        key_prefix: Option<u32>,
    ) -> Result<bool> {
        self.fast_path = FastPath::new(plan, filter, &self.leaves, key_prefix).map(Arc::new);
        Ok(self.fast_path.is_some())
    }

    fn may_be_negative(&self, column: usize) -> bool {
        let (leaf, place) = (&self.leaves[column], self.places[column]);
        leaf.depth == 0 && place.is_some_and(|place| self.batches.may_be_negative(place))
    }

    fn integer_types(&self) -> Vec<Option<DataType>> {
        let integer = |leaf: &Leaf| leaf.values.is_integer().then(|| leaf.values.clone());
        self.leaves.iter().map(integer).collect()
    }

    fn keep_to(&mut self, bytes: &Range<u64>, _: u64) -> Result<Option<u64>> {
        self.rows_taken = Some(0);
        let Some((rows_before, size)) = self.batches.keep_to(bytes) else { return Ok(None) };
        self.narrow(&self.used.clone())?;
        self.rows_fetched = rows_before;
        Ok(Some(size))
    }

    fn stretch(&self) -> Option<u64> {
        self.rows_taken.map(|rows| rows / STRETCH_ROWS)
    }

    fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        if self.waiting.is_empty() && !self.fetch()? {
            return Ok(None);
        }
        let (rest, fast_path) = (&mut self.waiting[0], self.fast_path.clone());
        let row_bytes =
            fast_path.as_ref().map_or_else(|| rest.row_bytes(), |it| it.row_bytes(rest));
        let most =
            self.rows_taken.map_or(usize::MAX, |it| (STRETCH_ROWS - it % STRETCH_ROWS) as usize);
        let slice = rest.take(((size as f64 / row_bytes) as usize).clamp(1, most));
        self.rows_taken = self.rows_taken.map(|rows| rows + slice.rows.len() as u64);
        if rest.rows.is_empty() {
            self.waiting.pop_front();
        }
        Ok(Some(Piece::Deferred(Box::new(move || {
            let bytes = match fast_path {
                Some(fast_path) => fast_path.write(&slice, spare)?,
                None => {
                    let mut text = RowWriter::default();
                    slice.write_rows(&mut text, false).map(|()| text.finish())?
                }
            };
            Ok(Chunk { bytes, source_bytes: slice.source_bytes, ..Chunk::default() })
        }))))
    }
}

/// Shares out the size of a file over its parts, so that the shares add up to it.
struct ByteShares {
    bytes_left: u64,
    parts_left: u64,
}

impl ByteShares {
    fn take(&mut self, parts: u64) -> u64 {
        let share = match parts < self.parts_left {
            true => (self.bytes_left as f64 * parts as f64 / self.parts_left as f64) as u64,
            false => self.bytes_left,
        };
        self.parts_left = self.parts_left.saturating_sub(parts);
        self.bytes_left -= share;
        share
    }
}
