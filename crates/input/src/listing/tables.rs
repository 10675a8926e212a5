//! Tells the folder of a table with a log from one of plain files.

use std::io;
use std::path::{Path, PathBuf};

use crate::error::{InputError, Result, unreadable};
use crate::store::Store;

/// Refuses an Iceberg, Hudi or Paimon table in `folder`, since those keep the files of earlier
/// versions too. `wanted` is the path in it that is being listed.
pub(crate) fn is_delta_table(store: &Store, folder: &Path, wanted: &Path) -> Result<bool> {
    // A Delta table may keep Iceberg's or Hudi's metadata as well.
    if store.is_folder(&folder.join("_delta_log")).map_err(|error| unreadable(&error))? {
        return Ok(true);
    }
    match other_kind(store, folder, wanted).map_err(|error| unreadable(&error))? {
        None => Ok(false),
        Some(kind) => Err(InputError::new(format!(
            "this is {kind} table, whose files hold deleted rows too, and whose log is not read"
        ))
        .hint("exporting its current rows as Parquet or as a Delta table")),
    }
}

fn other_kind(store: &Store, folder: &Path, wanted: &Path) -> io::Result<Option<&'static str>> {
    let has = |name: &str| store.is_folder(&folder.join(name));
    let is_iceberg = |path: &PathBuf| {
        let name = path.to_string_lossy();
        [".metadata.json", ".metadata.json.gz"].iter().any(|end| name.ends_with(end))
    };
    let is_in_data = wanted == folder || wanted.starts_with(folder.join("data"));
    let metadata = || store.entries(&folder.join("metadata")).unwrap_or_default();
    Ok(if is_in_data && has("metadata")? && metadata().iter().any(is_iceberg) {
        Some("an Iceberg")
    } else if has(".hoodie")? {
        Some("a Hudi")
    } else if has("schema")?
        && store.file(&folder.join("schema/schema-0")).is_ok()
        && has("snapshot")?
    {
        Some("a Paimon")
    } else {
        None
    })
}
