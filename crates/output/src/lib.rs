//! Writes itemsets and rules as tables and files, or gathers them in memory.

mod columnar;
mod columns;
mod destination;
mod format;
mod glossary;
mod item_kind;
mod itemset_lines;
mod lines;
mod notation;
mod numbers;
mod ordered;
mod parquet;
mod records;
mod records_file;
mod report;
mod results;
mod row_lines;
pub mod spreadsheet;
mod summary;
mod table;
mod text;
mod xlsx;

use std::io::{self, Write};

use cobasket_patterns::{Answer, Measure, OwnedRow, Query, Row};

pub use columnar::collect;
pub use destination::{Destination, remove_unfinished_files, sync_name, sync_stdout};
pub use format::Format;
pub use item_kind::ItemKind;
pub use notation::Dialect;
pub use numbers::{amount, decimals, money, percent, with_decimals};
pub use ordered::write_in_order;
pub use parquet::{ColumnEncoder, ParquetWriter, parquet_lists};
pub use records::{Batch, Records, Sets, Values, typed_labels};
pub use records_file::write_records;
pub use report::{
    Provenance, Scale, ScaleItem, how_degrees_combine, page_with_components, report_data,
    uninteresting_rules,
};
pub use summary::Summary;
pub use table::{Preview, as_range, lay_out, listed, preview};

use columns::Columns;
use results::Results;

/// Why results or baskets were not written. Only the caller knows the destination by name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// What was to be written could not be made, or does not fit the format.
    #[error(transparent)]
    Run(#[from] cobasket_common::Error),
}

impl From<cobasket_input::InputError> for Error {
    fn from(error: cobasket_input::InputError) -> Error {
        Error::Run(error.into())
    }
}

impl Error {
    /// The error to show the user. `name` is what was being written.
    pub fn about(self, name: impl std::fmt::Display) -> cobasket_common::Error {
        match self {
            Error::Io(error) => cobasket_common::Error::writing(name, error),
            Error::Run(error) => error,
        }
    }

    fn too_large(message: impl Into<cobasket_common::Message>) -> Error {
        Error::Run(cobasket_common::Error::TooLarge(message.into()))
    }
}

/// How to write results.
#[derive(Clone, Debug)]
pub struct Style {
    /// The format.
    pub format: Format,
    /// Measures to show besides the usual columns. The query must have named them too.
    pub measures: Vec<Measure>,
    /// Best first, by this measure.
    pub sort: Option<Measure>,
    /// Only this many of the best, best first.
    pub limit: Option<usize>,
    /// The columns that a table may take up, if they are limited.
    pub width: Option<u16>,
}

impl Style {
    /// The style that a query asks for.
    pub fn of(query: &Query, format: Format) -> Style {
        let Query { sort, limit, .. } = *query;
        Style { format, measures: query.measures.clone(), sort, limit, width: None }
    }
}

/// Hands each result to `each` in order, and returns how many there are before any limit.
pub fn for_each(
    answer: &Answer,
    style: &Style,
    mut each: impl FnMut(OwnedRow) -> Result<(), cobasket_common::Error>,
) -> Result<u64, Error> {
    let add = |batch: &mut Vec<_>, row: &Row<'_>| batch.push(Row::to_owned(*row));
    Results::new(answer, &answer.rows(), style)?
        .for_each_batch(add, |batch| Ok(batch.into_iter().try_for_each(&mut each)?))
}

/// Writes the results, and returns how many there are before any limit.
/// If there are too many, for the query or for the format, it writes nothing.
pub fn write(
    answer: &Answer,
    style: &Style,
    provenance: &Provenance,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    style.format.check_suits(&answer.query)?;
    let rows = answer.rows();
    let columns = Columns::new(answer, style);
    let results = || Results::new(answer, &rows, style);
    match style.format {
        Format::Table => table::write(answer, style, out),
        Format::Parquet => {
            columnar::write_parquet(answer, &columns, provenance.item_kind, results()?, out)
        }
        Format::Xlsx => xlsx::write(answer, style, provenance, out),
        Format::Html => report::write(answer, style, provenance, out),
        Format::Csv | Format::Tsv | Format::Jsonl | Format::Fimi => {
            lines::write(answer, style.format, &columns, results()?, out)
        }
    }
}
