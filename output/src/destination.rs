//! Where results go. A file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// The files that are being written, each beside the name that it will take.
static UNFINISHED: Mutex<Vec<(PathBuf, TempPath)>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<(PathBuf, TempPath)>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes every file that is still being written. For a process that is about to exit.
pub fn remove_unfinished_files() {
    let mut unfinished = unfinished();
    unfinished.clear();
    // The lock stays held, so that no other thread starts a file in the time that is left.
    std::mem::forget(unfinished);
}

/// Standard output, or a file that takes its name on [`Destination::finish`].
pub struct Destination {
    out: Box<dyn Write + Send>,
    /// The name to take.
    target: Option<PathBuf>,
}

impl Destination {
    /// Standard output.
    pub fn stdout() -> Destination {
        Destination { out: Box::new(io::stdout()), target: None }
    }

    /// Starts a file. What is at `path` stays as it is for now, unless it is a
    /// pipe or a device, which is written directly.
    pub fn file(path: &Path) -> io::Result<Destination> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Destination {
                out: Box::new(File::options().write(true).open(path)?),
                target: None,
            });
        }
        // Through a link, it is the linked file that is replaced.
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = target.parent().ok_or(io::ErrorKind::InvalidFilename)?;

        let mut unfinished = unfinished();
        let create = |path: &Path| File::create_new(path);
        let (file, temporary) =
            tempfile::Builder::new().prefix(".cobasket-").make_in(folder, create)?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        unfinished.push((target.clone(), temporary));
        Ok(Destination { out: Box::new(file), target: Some(target) })
    }

    /// Makes the output final. Without this, a file is deleted.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()?;
        match self.take_file() {
            Some((target, temporary)) => Ok(temporary.persist(target)?),
            None => Ok(()),
        }
    }

    fn take_file(&mut self) -> Option<(PathBuf, TempPath)> {
        let target = self.target.take()?;
        unfinished().extract_if(.., |(other, _)| *other == target).next()
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Drop for Destination {
    fn drop(&mut self) {
        self.take_file();
    }
}
