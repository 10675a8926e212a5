//! Reads files into baskets.
//!
//! The work has two halves, which may run on different machines. A [`Reader`] decides how its
//! files are to be read and cuts them into [`Block`]s; a [`Loader`] parses the blocks of one shard
//! into flat arrays of item codes. The baskets never depend on where blocks are cut, or on the
//! number of shards or threads.
//!
//! On the way, `listing` finds the files, `format` turns each into bytes that `syntax` can split
//! into rows of cells, `detect` looks at the first rows to make the `plan` by which rows become
//! baskets, and `filter` applies the conditions. So formats know nothing of layouts, nor layouts of
//! formats, except for speed: typed columns in the usual layouts skip the rows
//! (`format/typed/fast_path.rs`).
//!
//! A *row* is one record of a file, and a *chunk* is a run of whole rows. A *block* is a chunk on
//! its way to a loader. A *long* file has a row for each item sold, with a *key* that names its
//! basket.

mod account;
mod advice;
mod block;
mod calendar;
mod catalog;
mod chunk;
mod coded;
mod columns;
mod condition;
mod convention;
mod deal;
mod delta;
mod detect;
mod error;
mod files;
mod fill;
mod filter;
mod folder;
mod format;
mod frame;
mod guard;
mod label;
mod limits;
mod listing;
mod load;
mod named;
mod opener;
mod option_checks;
mod options;
mod outline;
mod parallel;
mod paths;
mod plan;
mod readable;
mod reader;
mod shared;
mod spelling;
mod store;
mod syntax;
mod table;
mod terms;
mod transit;
mod value;
mod varint;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use account::{Account, RunningAccount};
pub use block::{Block, BlockHeader};
pub use calendar::{DAYS, NamedPeriod, day_name, days_in_words, periods_of};
pub use catalog::{Catalog, CatalogOptions, Choice, Unlisted};
pub use columns::find_column;
pub use deal::{ReplayError, ReplayableInput};
pub use error::InputError;
pub use files::Contents;
pub use folder::are_in_one_partition;
pub use frame::{Frame, Input};
pub use guard::quiet_guarded_panics;
pub use label::{Label, NumberLabel};
pub use limits::{MAX_NESTING, too_deep};
pub use listing::{Clash, Footprint, Listing};
pub use load::{Batch, Labels, Loaded, Loader, OpenBatch, Receipts, StoredBatch, Vocabulary};
pub use named::{NamedBasket, NamedBatch, NamedReader};
pub use options::{Layout, ReadOptions, SharedKeys};
pub use outline::Outline;
pub use paths::FileId;
pub use plan::{BLANK_GROUP, is_total};
pub use reader::{Reader, without_folders};
pub use shared::{PartMap, PartReader, SharedReply, SharedRequest};
pub use spelling::{case_variants, composed, fold, look_alikes, suspects};
pub use store::{Patience, has_secret, is_in_a_bucket, is_url, without_secrets};
pub use table::{Cells, Table, TableReader, TableRow, read_table};
pub use terms::{ColumnTerms, parse_terms, read_terms};
pub use value::{DateOrder, DecimalMark, is_code, is_missing};

/// Locks even a poisoned mutex, since the panic is reported where it happened.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
