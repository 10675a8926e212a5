//! What can be read: a path, or columns that are already in memory.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use crate::store::without_secrets;

/// Where rows come from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, a folder, the URL of either, a pipe, or `-` for standard input.
    Path(PathBuf),
    /// Columns in memory.
    Frame(Arc<Frame>),
}

/// Arrow record batches, which are read as an Arrow file with the same columns would be.
#[derive(Debug)]
pub struct Frame {
    /// The frame's name in messages.
    pub name: String,
    /// The schema of every batch.
    pub schema: SchemaRef,
    /// The rows.
    pub batches: Vec<RecordBatch>,
    /// Present if the names of the columns stand for integers of this type.
    pub name_type: Option<DataType>,
}

impl Input {
    /// The path, or `None` for a frame.
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Input::Path(path) => Some(path),
            Input::Frame(_) => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Input::Path(path) => without_secrets(path).display().fmt(f),
            Input::Frame(frame) => f.write_str(&frame.name),
        }
    }
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Input {
        Input::Path(path)
    }
}

impl<P: AsRef<Path> + ?Sized> From<&P> for Input {
    fn from(path: &P) -> Input {
        Input::Path(path.as_ref().to_owned())
    }
}

impl From<OsString> for Input {
    fn from(path: OsString) -> Input {
        Input::Path(path.into())
    }
}
