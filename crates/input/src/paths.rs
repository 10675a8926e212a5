//! The identity of what a path in the file system leads to.

use std::fs;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Component, Path, PathBuf};

use same_file::Handle;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// The identity of a file or folder: the same for all its names, in every process of its machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileId(u64);

impl FileId {
    /// The identity of what a path leads to, or `None` for a pipe or a device.
    pub fn of(path: &Path) -> Option<FileId> {
        let metadata = fs::metadata(path).ok().filter(|it| it.is_file() || it.is_dir())?;
        cfg_select! {
            // Not opened, as a file that cannot be read can still be replaced.
            unix => Some(FileId::new(&metadata, ())),
            _ => Some(FileId::new(&metadata, Handle::from_path(path).ok()?)),
        }
    }

    /// The file that standard input is redirected from.
    pub fn of_stdin() -> Option<FileId> {
        FileId::of_handle(Handle::stdin())
    }

    /// The file that standard output is redirected to.
    pub fn of_stdout() -> Option<FileId> {
        FileId::of_handle(Handle::stdout())
    }

    /// The file that standard error is redirected to.
    pub fn of_stderr() -> Option<FileId> {
        FileId::of_handle(Handle::stderr())
    }

    /// Each folder above `path` that exists, nearest first, with the relative path from there.
    pub fn of_folders_above(path: &Path) -> Vec<(FileId, PathBuf)> {
        let Ok(path) = std::path::absolute(path) else { return Vec::new() };
        let real = path.components().fold(PathBuf::new(), |mut so_far, step| {
            // A folder that does not exist yet may be made, and left again.
            match step {
                Component::ParentDir => _ = so_far.pop(),
                _ => so_far.push(step),
            }
            fs::canonicalize(&so_far).ok().filter(|_| so_far.has_root()).unwrap_or(so_far)
        });
        let way = |above: &Path| Some((FileId::of(above)?, real.strip_prefix(above).ok()?.into()));
        real.ancestors().skip(1).filter_map(way).collect()
    }

    fn of_handle(handle: io::Result<Handle>) -> Option<FileId> {
        let handle = handle.ok()?;
        let metadata = handle.as_file().metadata().ok().filter(|it| it.is_file() || it.is_dir())?;
        Some(FileId::new(&metadata, cfg_select! { unix => (), _ => handle }))
    }

    /// Hashes a file's metadata. `number` identifies the file on systems whose metadata does not.
    fn new(metadata: &fs::Metadata, number: impl Hash) -> FileId {
        let mut hasher = Xxh3Default::new();
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.dev(), metadata.ino()).hash(&mut hasher);
        }
        // A number alone may be that of a file on another machine, or of one that was deleted.
        (number, metadata.created().ok()).hash(&mut hasher);
        FileId(hasher.finish())
    }
}
