//! Results as columns in memory, for a program rather than a file.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, DictionaryArray, Float64Array, Int64Array, ListArray,
    PrimitiveArray, RecordBatch, StringArray, UInt32Array, downcast_integer,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use rayon::prelude::*;

use crate::parquet::parquet_lists;
use crate::{Error, ItemKind};

/// Rows in an Arrow batch: few enough that its text fits 32-bit offsets.
const ROWS_IN_A_BATCH: usize = 1 << 16;

/// Named columns of one length.
pub struct Records {
    /// The columns of the CSV output, in order.
    pub columns: Vec<(String, Values)>,
    /// The length of each column.
    pub rows: usize,
    /// What the items are, for the metadata of the Arrow schema.
    pub item_kind: Option<ItemKind>,
}

/// The cells of a column. A code is an index into the labels.
pub enum Values {
    /// The labels, and a code for each row.
    Labels(ArrayRef, Vec<u32>),
    /// The labels, and a set of codes for each row.
    Sets(ArrayRef, Sets),
    /// Whole numbers.
    Counts(ScalarBuffer<i64>),
    /// Floats, with NaN where a measure is undefined.
    Measures(ScalarBuffer<f64>),
}

/// Itemsets, rules or suggestions that are being gathered into columns.
#[derive(Default)]
pub struct Batch {
    /// A code for each row: a result's group, or the item that is suggested.
    pub codes: Vec<u32>,
    /// The antecedents and the consequents. Itemsets leave the second empty.
    pub sets: [Sets; 2],
    /// The columns of numbers. There are none until the first row.
    pub numbers: Vec<Vec<f64>>,
}

impl Batch {
    /// Adds a row, but for its sets.
    #[inline]
    pub fn push(&mut self, code: u32, numbers: impl ExactSizeIterator<Item = f64>) {
        self.codes.push(code);
        self.numbers.resize_with(numbers.len(), Vec::new);
        self.numbers.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number));
    }

    /// Adds some rows of another batch.
    pub fn append(&mut self, other: &Batch, rows: Range<usize>) {
        self.codes.extend_from_slice(&other.codes[rows.clone()]);
        for (sets, more) in self.sets.iter_mut().zip(&other.sets) {
            if !more.ends.is_empty() {
                let (start, before) = (more.start(rows.start), sets.codes.len());
                sets.ends.extend(more.ends[rows.clone()].iter().map(|end| end - start + before));
                sets.codes.extend_from_slice(more.codes_of(&rows));
            }
        }
        self.numbers.resize_with(self.numbers.len().max(other.numbers.len()), Vec::new);
        for (column, more) in self.numbers.iter_mut().zip(&other.numbers) {
            column.extend_from_slice(&more[rows.clone()]);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let row = size_of::<u32>() + self.numbers.len() * size_of::<f64>();
        let sets = |it: &Sets| size_of_val(&it.codes[..]) + size_of_val(&it.ends[..]);
        self.codes.len() * row + self.sets.iter().map(sets).sum::<usize>()
    }
}

/// Sets of codes, end to end.
#[derive(Default)]
pub struct Sets {
    codes: Vec<u32>,
    ends: Vec<usize>,
}

impl Sets {
    /// Adds a set.
    #[inline]
    pub fn push(&mut self, codes: impl IntoIterator<Item = u32>) {
        self.codes.extend(codes);
        self.ends.push(self.codes.len());
    }

    /// Each set, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.ends.len()).map(|row| self.get(row))
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &[u32] {
        &self.codes[self.start(row)..self.ends[row]]
    }

    fn codes_of(&self, rows: &Range<usize>) -> &[u32] {
        &self.codes[self.start(rows.start)..self.start(rows.end)]
    }

    fn sizes(&self, rows: Range<usize>) -> impl Iterator<Item = usize> {
        rows.map(|row| self.ends[row] - self.start(row))
    }

    #[inline]
    fn start(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

/// Labels as integers of `kind` if all of them are, and otherwise as text.
pub fn typed_labels<'l>(
    labels: impl Iterator<Item = &'l str> + Clone,
    kind: Option<&DataType>,
) -> ArrayRef {
    macro_rules! parsed {
        ($integer:ty) => {
            integers::<$integer>(labels.clone())
        };
    }
    let integers = kind.and_then(|kind| downcast_integer!(kind => (parsed), _ => None));
    integers.unwrap_or_else(|| Arc::new(StringArray::from_iter_values(labels.collect::<Vec<_>>())))
}

fn integers<'l, T>(labels: impl Iterator<Item = &'l str>) -> Option<ArrayRef>
where
    T: ArrowPrimitiveType<Native: FromStr + Display>,
{
    // `007` and `7` are two labels, which must not become one number.
    let exact = |label: &str| label.parse().ok().filter(|it: &T::Native| it.to_string() == label);
    let values: Vec<T::Native> = labels.map(exact).collect::<Option<_>>()?;
    Some(Arc::new(PrimitiveArray::<T>::from_iter_values(values)))
}

impl Records {
    /// The columns as one or more Arrow batches. A set is a list, and an undefined measure is null.
    pub fn to_arrow(&self) -> Result<Vec<RecordBatch>, Error> {
        let batch = |number: usize| {
            let rows = number * ROWS_IN_A_BATCH..self.rows.min((number + 1) * ROWS_IN_A_BATCH);
            let arrays = self.columns.iter().map(|(_, values)| values.to_arrow(rows.clone()));
            let arrays = arrays.collect::<Result<Vec<_>, _>>()?;
            let fields = (self.columns.iter().zip(&arrays))
                .map(|((name, _), array)| Field::new(name, array.data_type().clone(), true));
            let metadata: HashMap<_, _> = self.item_kind.iter().map(|it| it.metadata()).collect();
            let schema = Schema::new_with_metadata(fields.collect::<Vec<_>>(), metadata);
            RecordBatch::try_new(Arc::new(schema), arrays)
        };
        let batches = (0..self.rows.div_ceil(ROWS_IN_A_BATCH).max(1)).into_par_iter().map(batch);
        Ok(batches.collect::<Result<_, _>>().map_err(io::Error::other)?)
    }
}

impl Values {
    /// Counts if the numbers are whole, and otherwise measures.
    pub fn numbers(values: Vec<f64>, are_whole: bool) -> Values {
        match are_whole {
            true => Values::Counts(Vec::from_iter(values.into_iter().map(|it| it as i64)).into()),
            false => Values::Measures(values.into()),
        }
    }

    /// As `to_arrow`, but labels stay codes into a dictionary, which Parquet encodes without a copy.
    pub(crate) fn to_parquet(&self, rows: Range<usize>) -> ArrayRef {
        let coded = |labels: &ArrayRef, codes: &[u32]| {
            Arc::new(DictionaryArray::new(UInt32Array::from(codes.to_vec()), labels.clone()))
        };
        match self {
            Values::Labels(labels, codes) => coded(labels, &codes[rows]),
            Values::Sets(labels, sets) => {
                parquet_lists(sets.sizes(rows.clone()), coded(labels, sets.codes_of(&rows)))
            }
            _ => self.to_arrow(rows).expect("only labels can overflow an array"),
        }
    }

    fn to_arrow(&self, rows: Range<usize>) -> Result<ArrayRef, ArrowError> {
        let spell = |labels: &ArrayRef, codes: &[u32]| {
            arrow_select::take::take(labels, &UInt32Array::from(codes.to_vec()), None)
        };
        Ok(match self {
            Values::Labels(labels, codes) => spell(labels, &codes[rows])?,
            Values::Sets(labels, sets) => {
                let (items, sizes) = (spell(labels, sets.codes_of(&rows))?, sets.sizes(rows));
                let item = Field::new_list_field(labels.data_type().clone(), true).into();
                Arc::new(ListArray::try_new(item, OffsetBuffer::from_lengths(sizes), items, None)?)
            }
            Values::Counts(counts) => {
                Arc::new(Int64Array::new(counts.slice(rows.start, rows.len()), None))
            }
            Values::Measures(values) => {
                let values = values.slice(rows.start, rows.len());
                let defined = BooleanBuffer::collect_bool(values.len(), |at| !values[at].is_nan());
                let nulls = Some(NullBuffer::new(defined)).filter(|nulls| nulls.null_count() > 0);
                Arc::new(Float64Array::new(values, nulls))
            }
        })
    }
}
