//! The unit that travels from a reader to a loader.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::chunk::Origin;
use crate::plan::Plan;
use crate::transit::key_hashes;

/// Whole rows of one file, with all that is needed to parse them.
#[derive(Clone, Debug)]
pub struct Block {
    /// How to parse the bytes, and where they come from.
    pub header: BlockHeader,
    /// The rows, encoded as the header says.
    pub bytes: Bytes,
}

impl Block {
    /// How much of [`Reader::total_bytes`](crate::Reader::total_bytes) this block stands for.
    pub fn source_bytes(&self) -> u64 {
        self.header.source_bytes
    }

    /// The hashes of the basket keys, which may repeat. Only a long file has any.
    pub fn key_hashes(&self) -> impl Iterator<Item = u64> {
        let is_long = matches!(self.header.payload, Payload::Pairs { .. });
        key_hashes(if is_long { &self.bytes } else { &[] })
    }
}

/// How to parse a block, and where it comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BlockHeader {
    pub(crate) origin: Origin,
    pub(crate) payload: Payload,
    pub(crate) source_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Payload {
    /// Text in which each row is a basket.
    Rows { first_line: u64, plan: Arc<Plan> },
    /// Baskets, as `coded` writes them.
    Coded,
    /// Keys and items, as `pairs` writes them. One key in two scopes is an error.
    Pairs { scope: Arc<KeyScope> },
}

/// The files that one basket's rows may be spread over: one file, or the parts of a table or
/// partition.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct KeyScope {
    pub number: u32,
    /// The name of its first file.
    pub name: String,
    /// The value of `--basket`.
    pub key: String,
    /// The name and value of each column that its `key=value` folders give.
    pub folder: Vec<(String, String)>,
}
