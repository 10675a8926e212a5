//! Shared storage: workers read the files themselves, and the coordinator only says which parts.
//!
//! A *part* is a range of a file's bytes, and stands for the lines or row groups that start in it.
//! Every basket has a *rank*: in a long file by its key, and otherwise by its place.
//!
//! 1. Each part is surveyed by one worker, which says where its ranks lie.
//! 2. The coordinator cuts all ranks into slices of equal weight.
//! 3. Each worker takes the baskets of its slices, from every part that may hold one.
//!
//! So a basket whose rows straddle parts is whole in one shard, however the rows are ordered. A
//! worker keeps what it surveyed, so where keys count up it reads little twice.

mod part_map;
mod parts;
mod ranks;
mod served;
mod slices;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use cobasket_common::Message;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::folder::FolderCell;
use crate::options::ReadOptions;
use crate::store::Stamp;
use ranks::Spread;

pub use part_map::PartMap;
pub use parts::PartReader;

/// What a coordinator asks of a worker's [`PartReader`]. It holds names, and no credential.
#[derive(Debug, Serialize, Deserialize)]
pub struct SharedRequest {
    /// How the files are read.
    pub options: ReadOptions,
    /// How long to wait for an object store that is down.
    pub patience: Duration,
    task: Task,
    /// The files of the parts, and the `first`, by their numbers in the listing.
    files: BTreeMap<usize, SharedFile>,
    /// The first file with data, whose layout the others must have.
    first: usize,
    parts: Vec<Part>,
    block_size: usize,
}

#[derive(Debug, Serialize, Deserialize)]
enum Task {
    /// Say what each part holds, with a sample of its ranks: one for so many bytes of the file.
    Survey { sample_bytes: u64 },
    /// Add to the shard the baskets with these ranks, which are in order.
    Load(Vec<Range<u64>>),
    /// Hash the file of each part, for a checkpoint.
    Hash,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SharedFile {
    /// The path as the user gave it, for messages and `--by @file`.
    name: String,
    /// The absolute path or the URL.
    path: PathBuf,
    stamp: Stamp,
    folder: Vec<FolderCell>,
    /// The number and the name of the first file that it may share basket keys with.
    scope: (usize, String),
    /// The folder and the version of its Delta table. The worker reads the log itself.
    table: Option<(PathBuf, u64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Part {
    /// No other part of the run has it.
    number: u32,
    file: usize,
    bytes: Range<u64>,
    /// The lines of data in the file's earlier parts, or 0 until those have been surveyed.
    lines_before: u64,
}

/// A worker's answer to a [`SharedRequest`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SharedReply {
    /// The worker's `--columns`, which bear on what it reads.
    pub columns: Vec<String>,
    /// A fault in the rows that were to be loaded.
    pub fault: Option<Message>,
    /// The hash of each file that was asked for.
    pub hashes: Vec<u64>,
    surveys: Vec<Survey>,
}

#[derive(Debug, Serialize, Deserialize)]
enum Survey {
    Whole(Box<Summary>),
    /// It ends inside a record, as at a line break in a quoted cell.
    Ragged,
    /// It is a true fault only if the part before it is whole.
    Faulty(Message),
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Summary {
    lines: u64,
    spread: Spread,
    account: Account,
}
