//! A file's bytes, decompressed.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use cobasket_memory::{Lease, Shortage};

use crate::error::{Result, unreadable};
use crate::files::InputFile;
use crate::store::Opened;

/// Enough bytes for the signature of any format. That of tar lies furthest in.
const HEAD_BYTES: usize = 264;

/// Decompressed bytes, whose first few can be looked at to tell the format.
pub(super) struct Stream {
    pub bytes: Box<dyn Read + Send>,
    pub head: Vec<u8>,
    /// The same bytes by range, unless the file is compressed or a pipe.
    pub stored: Option<Opened>,
    pub progress: Progress,
}

/// Counts the bytes taken from the file itself.
#[derive(Clone, Default)]
pub(super) struct Progress(Arc<AtomicU64>);

impl Progress {
    /// The bytes read since the last call.
    pub fn take(&self) -> u64 {
        self.0.swap(0, Ordering::Relaxed)
    }
}

struct Counted(Box<dyn Read + Send>, Progress);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.0.fetch_add(length as u64, Ordering::Relaxed);
        Ok(length)
    }
}

impl Stream {
    pub fn open(file: &InputFile) -> io::Result<Self> {
        let progress = Progress::default();
        let stored = file.open_stored()?;
        let bytes = stored.as_ref().map_or_else(|| file.open(), |it| Ok(Box::new(it.from(0))))?;
        let raw = Self::peek(Counted(bytes, progress.clone()), progress)?;
        let bytes: Box<dyn Read + Send> = match raw.head[..] {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(raw.bytes)),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Box::new(zstd::Decoder::new(raw.bytes)?)
            }
            _ => return Ok(Self { stored, ..raw }),
        };
        Self::peek(bytes, raw.progress)
    }

    /// The whole file in memory, for a format that is read from its end.
    pub fn read_all(&mut self) -> Result<Bytes> {
        let mut whole = Whole::default();
        loop {
            let more = whole.bytes.len().max(1 << 16) / 2;
            // Growing the buffer may copy it, so twice its size is leased.
            if !whole.lease.insist(2 * whole.bytes.len() + more) {
                let what = "a workbook, or a compressed or piped Parquet or Arrow file";
                return Err(Shortage::of_memory(what, "the rows as a plain file").into());
            }
            whole.bytes.reserve_exact(more);
            let read = self.bytes.by_ref().take(more as u64).read_to_end(&mut whole.bytes);
            if read.map_err(|error| unreadable(&error))? < more {
                whole.lease.shrink_to(whole.bytes.len());
                return Ok(Bytes::from_owner(whole));
            }
        }
    }

    fn peek(mut bytes: impl Read + Send + 'static, progress: Progress) -> io::Result<Self> {
        let mut head = Vec::with_capacity(2 * HEAD_BYTES);
        bytes.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        Ok(Self {
            head: head.clone(),
            stored: None,
            bytes: Box::new(Cursor::new(head).chain(bytes)),
            progress,
        })
    }
}

/// A file in memory, with the lease that covers it.
#[derive(Default)]
struct Whole {
    bytes: Vec<u8>,
    lease: Lease,
}

impl AsRef<[u8]> for Whole {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
