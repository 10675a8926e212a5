//! Makes sure that files can be saved.

use std::fs;
use std::path::PathBuf;

use cobasket_output::Destination;

use crate::failure::Failure;

/// Finds, before the work, what would keep `outputs` from being saved or would lose one of `inputs`.
pub fn check<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    outputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let identity = |path: &PathBuf| {
        let in_folder = || {
            Some(
                fs::canonicalize(std::path::absolute(path).ok()?.parent()?)
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        fs::canonicalize(path).ok().or_else(in_folder)
    };
    let mut in_use: Vec<PathBuf> = inputs.filter_map(identity).collect();
    for path in outputs {
        // Opening a pipe twice would end it for its reader.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir()) {
            continue;
        }
        let shown = path.display();
        if let Some(path) = identity(path) {
            if in_use.iter().any(|used| path == *used || (path.starts_with(used) && path.is_file()))
            {
                return Err(Failure::Usage(format!(
                    "writing {shown} would replace another file of this run\n  try: another name"
                )));
            }
            in_use.push(path);
        }
        Destination::file(path)
            .map_err(|error| Failure::Usage(format!("cannot write {shown}: {error}")))?;
    }
    Ok(())
}
