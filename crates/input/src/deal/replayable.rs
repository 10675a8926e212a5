//! Input that can be dealt again, to rebuild a shard that was lost.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use cobasket_common::{Error, message};
use cobasket_memory::Folder;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::spool::Spool;
use super::{Dealer, Sink, on_all_threads, take_chunks};
use crate::chunk::Chunk;
use crate::error::InputError;
use crate::opener::{FileSetup, OpenFile, Opener};
use crate::parallel::{FilePool, PieceId};
use crate::reader::Reader;

/// Baskets in a fixed number of *slices*. A basket is in the same slice in every deal.
pub struct ReplayableInput {
    opener: Opener,
    first: Arc<FileSetup>,
    /// The first file, until the first deal.
    unread: Option<OpenFile>,
    block_size: usize,
    /// For each file, a hash of the chunks that the first deal took from it.
    digests: Vec<u64>,
    spool: Option<Spool>,
}

/// Why a [`ReplayableInput`] cannot be dealt again.
#[derive(Debug)]
pub enum ReplayError {
    /// This file is not what it was in the first deal.
    Changed(String),
    /// A file can no longer be read.
    Unreadable(InputError),
    /// The copy of a pipe cannot be written or read.
    Spool(io::Error),
}

impl From<ReplayError> for Error {
    fn from(error: ReplayError) -> Error {
        let cause = match error {
            ReplayError::Changed(file) => file.into(),
            ReplayError::Unreadable(error) => error.message(),
            ReplayError::Spool(error) => {
                return Folder::choose().map_or_else(|none| none, |it| it.failed(&error)).into();
            }
        };
        Error::Resources(message!(
            "the input has changed since it was read, so its baskets cannot be dealt again: {}\n  try: a copy that nothing writes to during the run",
            cause
        ))
    }
}

/// Keeps errors of the input apart from those of the sink.
enum Failure<E> {
    Input(InputError),
    Other(E),
}

impl<E> From<InputError> for Failure<E> {
    fn from(error: InputError) -> Self {
        Failure::Input(error)
    }
}

impl Reader {
    /// Makes the input replayable, with blocks sized for about this many `shards`. If any of it is
    /// a pipe, all of it is copied to the file that `spool` makes.
    pub fn into_replayable(
        self,
        shards: usize,
        spool: impl FnOnce() -> io::Result<File>,
    ) -> Result<ReplayableInput, ReplayError> {
        let spool = self.total_bytes().is_none().then(spool).transpose();
        Ok(ReplayableInput {
            block_size: self.block_size(shards),
            spool: spool.map_err(ReplayError::Spool)?.map(Spool::new),
            digests: Vec::new(),
            opener: self.opener,
            first: self.first,
            unread: Some(self.current),
        })
    }
}

impl ReplayableInput {
    /// As [`Reader::deal`], with the shard of each slice. There must be as many slices every time,
    /// and the first deal must have succeeded.
    pub fn deal<E: From<InputError> + From<ReplayError> + Send + Sync>(
        &mut self,
        shard_of_slice: &[usize],
        sink: Sink<'_, E>,
    ) -> Result<(), E> {
        let sink = |shard, block| sink(shard, block).map_err(Failure::Other);
        let dealer = Dealer::new(shard_of_slice, &sink);
        let is_first = self.unread.is_some();
        // The digests tell whether a file has changed, so one that was only touched is read again.
        for stored in self.opener.files.iter_mut().filter_map(|it| it.stored.as_mut()) {
            if !is_first
                && !stored.store.is_remote()
                && let Ok(now) = stored.store.file(&stored.path)
            {
                *stored = now;
            }
        }
        let outcome = match (self.unread.take(), &self.spool) {
            (Some(file), _) => self.read(file, &dealer).map(|digests| self.digests = digests),
            (None, Some(spool)) => replay(spool, &dealer),
            (None, None) => self.read_again(&dealer),
        };
        // The stop was that of the first deal. A later one may be for another question.
        self.opener.stop = Default::default();
        outcome.map_err(|failure| match failure {
            Failure::Input(error) if is_first => error.into(),
            Failure::Input(error) => ReplayError::Unreadable(error).into(),
            Failure::Other(error) => error,
        })
    }

    fn read_again<E: From<ReplayError> + Send>(
        &self,
        dealer: &Dealer<'_, Failure<E>>,
    ) -> Result<(), Failure<E>> {
        let digests = self.read(self.opener.open(self.first.number, None)?, dealer)?;
        match digests.iter().zip(&self.digests).position(|(now, before)| now != before) {
            Some(file) => Err(replay_failure(ReplayError::Changed(self.opener.files[file].name()))),
            None => Ok(()),
        }
    }

    /// Reads and deals all the files, and returns the digest of each.
    fn read<E: From<ReplayError> + Send>(
        &self,
        first_file: OpenFile,
        dealer: &Dealer<'_, Failure<E>>,
    ) -> Result<Vec<u64>, Failure<E>> {
        let digests: Vec<AtomicU64> = self.opener.files.iter().map(|_| 0.into()).collect();
        let ReplayableInput { ref spool, block_size, .. } = *self;
        let each = |id: PieceId, setup: &Arc<FileSetup>, chunk: Chunk| {
            if let Some(spool) = spool {
                spool
                    .keep(id, setup, &chunk)
                    .map_err(|error| replay_failure(ReplayError::Spool(error)))?;
            } else {
                digests[id.0].fetch_add(digest(id, setup, &chunk), Relaxed);
            }
            dealer.send(id, setup, chunk)
        };
        let pool = FilePool::new(&self.opener, &self.first, first_file);
        on_all_threads(false, || take_chunks(&pool, block_size, &each));
        pool.finish()?;
        Ok(digests.into_iter().map(AtomicU64::into_inner).collect())
    }
}

fn replay<E: From<ReplayError> + Send + Sync>(
    spool: &Spool,
    dealer: &Dealer<'_, Failure<E>>,
) -> Result<(), Failure<E>> {
    let (next, failure) = (AtomicU64::new(0), OnceLock::new());
    let work = || {
        while failure.get().is_none() {
            let kept = spool.get(next.fetch_add(1, Relaxed) as usize);
            match kept.map_err(|error| replay_failure(ReplayError::Spool(error)))? {
                Some((id, setup, chunk)) => dealer.send(id, &setup, chunk)?,
                None => break,
            };
        }
        Ok(())
    };
    on_all_threads(false, || work().unwrap_or_else(|error| drop(failure.set(error))));
    failure.into_inner().map_or(Ok(()), Err)
}

/// The hash of one chunk. Chunks come in any order, so a file's digest is the sum of these.
fn digest(id: PieceId, setup: &FileSetup, chunk: &Chunk) -> u64 {
    let mut seed = id.1 as u64;
    if seed == 0 {
        // The header is in no chunk, but a change in it changes what the cells mean.
        seed = xxh3_64_with_seed(setup.plan.names.join("\0").as_bytes(), 0);
    }
    xxh3_64_with_seed(&chunk.bytes, seed)
}

fn replay_failure<E: From<ReplayError>>(error: ReplayError) -> Failure<E> {
    Failure::Other(error.into())
}
