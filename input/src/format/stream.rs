//! A file's bytes, decompressed.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::files::InputFile;

/// Decompressed bytes, whose first few can be looked at to tell the format.
pub(super) struct Stream {
    pub bytes: Box<dyn Read + Send>,
    pub magic: Vec<u8>,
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
        let raw = Self::peek(Counted(file.open()?, progress.clone()), progress)?;
        match raw.magic[..] {
            [0x1f, 0x8b, ..] => {
                Self::peek(flate2::read::MultiGzDecoder::new(raw.bytes), raw.progress)
            }
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                Self::peek(zstd::Decoder::new(raw.bytes)?, raw.progress)
            }
            _ => Ok(raw),
        }
    }

    fn peek(mut bytes: impl Read + Send + 'static, progress: Progress) -> io::Result<Self> {
        let mut magic = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut magic)?;
        Ok(Self { bytes: Box::new(Cursor::new(magic.clone()).chain(bytes)), magic, progress })
    }
}
