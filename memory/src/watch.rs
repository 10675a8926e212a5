//! The last line of defence: a look at resident memory before more is allocated.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{process, thread};

use crate::{Shortage, limit};

/// Ends the process with a message, rather than let it pass its limit or be killed.
///
/// Its methods allocate nothing, so an allocator may call them.
#[derive(Debug)]
pub struct Watch {
    status: File,
    limit: u64,
    /// A handle of its own, as a thread that is stopped here may hold the lock on the usual one.
    stderr: File,
    message: String,
    /// Bytes allocated since unused memory was last returned.
    since_release: AtomicU64,
    is_ending: AtomicBool,
}

impl Watch {
    /// Watches the present limit. `None` where the system does not tell what is resident.
    pub fn new() -> Option<Watch> {
        let (status, stderr) = (File::open("/proc/self/status").ok()?, own_stderr()?);
        let shortage = Shortage::of_memory(
            "what cannot go to disk, such as the labels of the items",
            "fewer --threads",
        );
        let message = format!("error: {shortage}\n");
        let (since_release, is_ending) = Default::default();
        Some(Watch { status, limit: limit(), stderr, message, since_release, is_ending })
    }

    /// How many bytes a thread may allocate between two calls of [`Watch::has_room`].
    pub fn interval(&self) -> usize {
        (self.limit / 256).min(16 << 20) as usize
    }

    /// Whether `bytes` more would fit. If memory is getting scarce, `release` is called first, to
    /// return what the allocator holds unused.
    pub fn has_room(&self, bytes: usize, release: fn()) -> bool {
        let is_within = |more: u64, sixteenths: u64| {
            resident(&self.status).unwrap_or(0).saturating_add(more) <= self.limit / 16 * sixteenths
        };
        // What was allocated lately may not be resident yet.
        let more = (bytes + self.interval()) as u64;
        if is_within(self.since_release.fetch_add(more, Relaxed).saturating_add(more), 12) {
            return true;
        }
        self.since_release.store(0, Relaxed);
        // A release does nothing while another thread's is under way, so it may need repeating.
        [0, 1, 10, 100].into_iter().any(|pause| {
            thread::sleep(Duration::from_millis(pause));
            release();
            is_within(bytes as u64, 15)
        })
    }

    /// Says that the limit is too small, once, and exits as a failed run does.
    pub fn refuse(&self) -> ! {
        while self.is_ending.swap(true, Relaxed) {
            thread::sleep(Duration::MAX);
        }
        let _ = (&self.stderr).write_all(self.message.as_bytes());
        process::exit(1)
    }
}

#[cfg(unix)]
fn own_stderr() -> Option<File> {
    Some(std::os::fd::AsFd::as_fd(&std::io::stderr()).try_clone_to_owned().ok()?.into())
}

#[cfg(unix)]
fn resident(status: &File) -> Option<u64> {
    let mut text = [0; 4096];
    let length = std::os::unix::fs::FileExt::read_at(status, &mut text, 0).ok()?;
    crate::system::bytes_in(&text[..length], "VmRSS:")
}

#[cfg(not(unix))]
fn own_stderr() -> Option<File> {
    None
}

#[cfg(not(unix))]
fn resident(_: &File) -> Option<u64> {
    None
}
