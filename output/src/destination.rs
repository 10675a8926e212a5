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
    /// Where the system allows, the file has no name till then, so not even a kill leaves it behind.
    unnamed: Option<Unnamed>,
}

impl Destination {
    /// Standard output.
    pub fn stdout() -> Destination {
        Destination { out: Box::new(io::stdout()), target: None, unnamed: None }
    }

    /// Starts a file. What is at `path` stays as it is for now, unless it is a
    /// pipe or a device, which is written directly.
    pub fn file(path: &Path) -> io::Result<Destination> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            let out = Box::new(File::options().write(true).open(path)?);
            return Ok(Destination { out, target: None, unnamed: None });
        }
        // Through a link, it is the linked file that is replaced.
        let target =
            if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let (file, unnamed) = match Unnamed::create(folder_of(&target)?) {
            Some((file, unnamed)) => (file, Some(unnamed)),
            None => (create_hidden(&target, |path| File::create_new(path))?, None),
        };
        let permitted = existing.map_or(Ok(()), |old| file.set_permissions(old.permissions()));
        let destination = Destination { out: Box::new(file), target: Some(target), unnamed };
        permitted.map(|()| destination)
    }

    /// Makes the output final. Without this, a file is deleted.
    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()?;
        if let Some((unnamed, target)) = self.unnamed.as_ref().zip(self.target.as_ref()) {
            match unnamed.link(target) {
                // Only a rename can replace a file in one step.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    create_hidden(target, |path| unnamed.link(path))?
                }
                linked => return linked,
            }
        }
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

fn folder_of(target: &Path) -> io::Result<&Path> {
    Ok(target.parent().ok_or(io::ErrorKind::InvalidFilename)?)
}

/// Has `create` make a file under a hidden name beside `target`, and notes it as unfinished.
fn create_hidden<T>(target: &Path, create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<T> {
    let mut unfinished = unfinished();
    let hidden =
        tempfile::Builder::new().prefix(".cobasket-").make_in(folder_of(target)?, create)?;
    let (created, temporary) = hidden.into_parts();
    unfinished.push((target.to_owned(), temporary));
    Ok(created)
}

/// The path by which the system reaches a file that has no name, for as long as it is open.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
struct Unnamed(PathBuf);

#[cfg(target_os = "linux")]
impl Unnamed {
    fn create(folder: &Path) -> Option<(File, Unnamed)> {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?);
        let path =
            PathBuf::from(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file)));
        path.exists().then_some((file, Unnamed(path)))
    }

    fn link(&self, name: &Path) -> io::Result<()> {
        use rustix::fs::{AtFlags, CWD};
        Ok(rustix::fs::linkat(CWD, &self.0, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
impl Unnamed {
    fn create(_: &Path) -> Option<(File, Unnamed)> {
        None
    }

    fn link(&self, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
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
