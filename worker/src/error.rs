//! Why a request to a loaded shard failed.

use cobasket_common::Error;
use cobasket_memory::Shortage;

/// Why a loaded shard could not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WorkError {
    /// The coordinator is at fault.
    #[error("a request named a level or a candidate that does not exist")]
    BadRequest,
    /// This machine lacks the memory or the disk.
    #[error("{0}")]
    Resources(Shortage),
}

impl From<Shortage> for WorkError {
    #[cold]
    fn from(shortage: Shortage) -> WorkError {
        WorkError::Resources(shortage)
    }
}

impl From<WorkError> for Error {
    fn from(error: WorkError) -> Error {
        match error {
            WorkError::BadRequest => Error::Worker {
                address: "embedded".to_owned(),
                problem: format!("failed: {error}").into(),
            },
            WorkError::Resources(shortage) => shortage.into(),
        }
    }
}
