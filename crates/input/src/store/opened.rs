//! An open file or object, read by range. Every read checks that it is still what was listed.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use object_store::path::Path as Key;
use parquet::file::reader::{ChunkReader, Length};

use super::bucket::Bucket;
use super::failure::copy;
use super::windows::Windows;
use super::{Stamp, Store, Stored, lock};
use crate::error::{InputError, unreadable};

#[derive(Clone)]
pub(crate) struct Opened(Arc<Shared>);

struct Shared {
    handle: Handle,
    stamp: Stamp,
    /// Why a read failed. No later one is tried, so that a fault in storage is never taken for a
    /// damaged column, which may be left out.
    failure: OnceLock<io::Error>,
}

enum Handle {
    File(File),
    Object(Arc<Bucket>, Key, Mutex<Windows>),
}

/// Reads on from a position.
pub(crate) struct Cursor {
    file: Opened,
    position: u64,
}

impl Stored {
    pub fn open(&self) -> io::Result<Opened> {
        let handle = match &self.store {
            Store::Disk => Handle::File(File::open(&self.path)?),
            Store::Remote(bucket) => {
                Handle::Object(bucket.clone(), bucket.key_of(&self.path)?, Mutex::default())
            }
        };
        Ok(Opened(Arc::new(Shared { handle, stamp: self.stamp, failure: OnceLock::new() })))
    }
}

impl Opened {
    pub fn size(&self) -> u64 {
        self.0.stamp.size
    }

    pub fn from(&self, position: u64) -> Cursor {
        Cursor { file: self.clone(), position }
    }

    /// Says where reading is likely to end, in so many `streams` that are read side by side. An
    /// object then takes few requests, and little of it is fetched in vain.
    pub fn expect_stops(&self, streams: usize, stops: impl IntoIterator<Item = u64>) {
        if let Handle::Object(.., windows) = &self.0.handle {
            let windows = &mut *lock(windows);
            (windows.streams, windows.stops) = (streams as u64, stops.into_iter().collect());
            windows.stops.sort_unstable();
        }
    }

    /// The fault in storage that lies behind a decoder's `error`, or else that error.
    pub fn explain(&self, error: InputError) -> InputError {
        self.0.failure.get().map_or(error, unreadable)
    }

    fn attempt<T>(&self, read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        if let Some(failure) = self.0.failure.get() {
            return Err(copy(failure));
        }
        read().map_err(|error| match error.kind() {
            ErrorKind::Interrupted => error,
            _ => copy(self.0.failure.get_or_init(|| error)),
        })
    }

    /// The bytes of an object from the start of `range`, to its end at least. `None` for a file.
    fn fetch(&self, range: Range<u64>) -> Option<io::Result<Bytes>> {
        let Handle::Object(bucket, key, windows) = &self.0.handle else { return None };
        let fetch = |range| bucket.read(key, self.0.stamp, range);
        Some(match range.is_empty() {
            true => Ok(Bytes::new()),
            false => self.attempt(|| lock(windows).get(range, self.size(), fetch)),
        })
    }

    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        if let Handle::File(file) = &self.0.handle {
            return self.attempt(|| {
                let length = cfg_select! {
                    unix => std::os::unix::fs::FileExt::read_at(file, buffer, position)?,
                    _ => std::os::windows::fs::FileExt::seek_read(file, buffer, position)?,
                };
                self.0.stamp.check(Stamp::of(&file.metadata()?)).map(|()| length)
            });
        }
        let first = position..self.size().min(position.saturating_add(1));
        let bytes = self.fetch(first).expect("it is an object")?;
        (&bytes[..]).read(buffer)
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.position)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.file.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Length for Opened {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for Opened {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(self.from(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let end = start.checked_add(length as u64).filter(|&end| end <= self.size());
        let past_end = || parquet::errors::ParquetError::EOF("it ends too soon".to_owned());
        if let Some(bytes) = self.fetch(start..end.ok_or_else(past_end)?) {
            return Ok(bytes?.slice(..length));
        }
        let mut bytes = vec![0; length];
        self.from(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
