//! `key=value` folders, which give a column to the files under them.

use std::path::Path;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

/// How Hive, Spark and pyarrow write a missing value, and how DuckDB used to.
const NO_VALUE: [&str; 2] = ["__HIVE_DEFAULT_PARTITION__", "NULL"];

/// The cell that a folder gives to every row under it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FolderCell {
    pub column: String,
    pub value: String,
    /// The folder is part of the path that the user gave, so options may name it but it is no item.
    pub is_incidental: bool,
}

/// The cells that a file's folders give. The last `below` folders were found by listing, and not
/// named by the user.
pub(crate) fn cells_of(file: &Path, below: usize) -> Vec<FolderCell> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().trim().to_owned();
    let cell = |(up, folder): (usize, &Path)| {
        let (column, value) =
            folder.file_name()?.to_str()?.split_once('=').filter(|it| !it.0.is_empty())?;
        let value = if NO_VALUE.contains(&value) { String::new() } else { decoded(value) };
        Some(FolderCell { column: decoded(column), value, is_incidental: up >= below })
    };
    let mut cells: Vec<_> = file.ancestors().skip(1).enumerate().filter_map(cell).collect();
    cells.reverse();
    cells
}

/// Whether two paths give their rows the same cells, so that equal files there are copies.
pub fn are_in_one_partition(one: &str, other: &str) -> bool {
    cells_of(Path::new(one), 0) == cells_of(Path::new(other), 0)
}
