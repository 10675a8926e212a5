//! Itemsets or rules column by column: as [`Records`] in memory, or as a Parquet file.

use std::io::{self, Write};

use arrow_array::ArrayRef;
use arrow_schema::DataType;
use cobasket_common::{Stop, counted};
use cobasket_memory::{Lease, Shortage};
use cobasket_patterns::{Answer, Row};

use crate::columns::Columns;
use crate::parquet::ParquetWriter;
use crate::records::{Batch, Records, Values, typed_labels};
use crate::results::Results;
use crate::{Error, ItemKind, Style};

/// Fixed, so that the file does not depend on the threads or the memory limit. So it must suit the
/// lowest limit.
const ROWS_IN_A_GROUP: usize = 1 << 15;

/// Turns rows into a [`Batch`], and a batch into named and typed columns.
struct Converter<'a> {
    columns: &'a Columns,
    group_names: ArrayRef,
    labels: ArrayRef,
}

impl<'a> Converter<'a> {
    fn new(answer: &Answer, columns: &'a Columns, item_type: Option<&DataType>) -> Self {
        let vocabulary = &answer.vocabulary;
        let labels: Vec<&str> = vocabulary.items().map(|item| vocabulary.label(item)).collect();
        let names = answer.groups.iter().map(|group| group.name.as_deref().unwrap_or_default());
        let labels = typed_labels(labels.into_iter(), item_type);
        Converter { columns, group_names: typed_labels(names, None), labels }
    }

    #[inline]
    fn push(&self, batch: &mut Batch, row: &Row<'_>) {
        batch.sets[0].push(row.antecedent_items().map(|item| item.0));
        if self.columns.sets.len() > 1 {
            batch.sets[1].push(row.consequent_items().map(|item| item.0));
        }
        let numbers = self.columns.numbers.iter().map(|column| column.of(row.figures).as_float());
        batch.push(row.group as u32, numbers);
    }

    /// In the order of [`Columns::names`].
    fn values(&self, Batch { codes, sets, numbers }: Batch) -> Vec<Values> {
        let group = self.columns.has_group.then(|| Values::Labels(self.group_names.clone(), codes));
        let sets = sets.into_iter().take(self.columns.sets.len());
        let sets = sets.map(|sets| match self.columns.are_single {
            true => Values::Labels(self.labels.clone(), sets.iter().flatten().copied().collect()),
            false => Values::Sets(self.labels.clone(), sets),
        });
        let mut numbers = numbers.into_iter();
        let numbers = (self.columns.numbers.iter())
            .map(|column| Values::numbers(numbers.next().unwrap_or_default(), column.is_whole()));
        group.into_iter().chain(sets).chain(numbers).collect()
    }

    fn write_row_group(&self, batch: Batch, file: &mut ParquetWriter<'_>) -> io::Result<()> {
        let (rows, columns) = (batch.codes.len(), self.values(batch));
        file.write_columns(&Vec::from_iter(&columns), rows)
    }
}

/// The rows that [`write`](crate::write) would write in this style, and how many there are before
/// any limit. Items are integers if they have an `item_type`.
pub fn collect(
    answer: &Answer,
    style: &Style,
    item_type: Option<&DataType>,
    item_kind: Option<ItemKind>,
    stop: &Stop,
) -> Result<(Records, u64), Error> {
    let (rows, columns) = (answer.rows(), Columns::new(answer, style));
    let converter = Converter::new(answer, &columns, item_type);
    let (mut all, mut lease) = (Batch::default(), Lease::default());
    let add = |batch: &mut Batch, row: &Row<'_>| converter.push(batch, row);
    let total = Results::new(answer, &rows, style)?.for_each_batch(add, |batch| {
        if stop.is_requested() {
            return Err(cobasket_common::Error::Stopped.into());
        }
        all.append(&batch, 0..batch.codes.len());
        // Room for the copy that the caller will make.
        lease.insist(2 * all.bytes()).then_some(()).ok_or_else(|| {
            let what = format!("a frame of {} or more", counted(all.codes.len() as u64, "row"));
            let way_out = "`--limit N`, or `--output FILE`, which needs no room for them";
            Error::too_large(Shortage::of_memory(&what, way_out).message())
        })
    })?;
    let rows = all.codes.len();
    let columns = columns.names().map(str::to_owned).zip(converter.values(all)).collect();
    Ok((Records { columns, rows, item_kind }, total))
}

/// A set is a list of strings, and an undefined measure is null.
pub fn write_parquet(
    answer: &Answer,
    columns: &Columns,
    item_kind: Option<ItemKind>,
    results: Results<'_, '_>,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    let converter = Converter::new(answer, columns, None);
    let empty = converter.values(Batch::default()).into_iter().map(|it| it.to_parquet(0..0));
    let mut file = ParquetWriter::new(out, "results", columns.names().zip(empty), true)?;
    let mut pending = Batch::default();
    let add = |batch: &mut Batch, row: &Row<'_>| converter.push(batch, row);
    let total = results.for_each_batch(add, |batch| {
        let mut start = 0;
        while start < batch.codes.len() {
            let end = batch.codes.len().min(start + ROWS_IN_A_GROUP - pending.codes.len());
            pending.append(&batch, start..end);
            if pending.codes.len() == ROWS_IN_A_GROUP {
                converter.write_row_group(std::mem::take(&mut pending), &mut file)?;
            }
            start = end;
        }
        Ok(())
    })?;
    converter.write_row_group(pending, &mut file)?;
    file.finish(item_kind.map(ItemKind::metadata))?;
    Ok(total)
}
