//! Reads files into baskets.
//!
//! The work has two halves, which may run on different machines. A [`Reader`] decides how its
//! files are to be read and cuts them into [`Block`]s; a [`Loader`] parses the blocks of one shard
//! into flat arrays of item codes. The baskets never depend on where blocks are cut, or on the
//! number of shards or threads.

mod block;
mod error;
mod files;
mod format;
mod limits;
mod load;
mod options;
mod reader;
mod syntax;

pub use block::{Block, BlockHeader};
pub use error::InputError;
pub use load::{Batch, Labels, Loaded, Loader};
pub use options::{Layout, ReadOptions, SharedKeys};
pub use reader::Reader;
