//! The coordinator's half: files to blocks.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;

use crate::block::{Block, BlockHeader};
use crate::error::{InputError, Result};
use crate::files::{self, InputFile};
use crate::format::{self, Text};
use crate::options::ReadOptions;
use crate::syntax::Syntax;

const SMALLEST_BLOCK: usize = 16 << 10;
const LARGEST_BLOCK: usize = 256 << 10;

/// Decides how files are read, and cuts them into blocks.
pub struct Reader {
    options: ReadOptions,
    files: Vec<InputFile>,
    opened: usize,
    text: Text,
    syntax: Syntax,
}

impl Reader {
    /// Opens files, folders, pipes or `-` for standard input.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        let files = files::list(paths)?;
        let first = files.first().ok_or_else(|| InputError::new("no file was given"))?;
        let (text, syntax) = format::open(first, options)?;
        Ok(Self { options: options.clone(), files, opened: 1, text, syntax })
    }

    /// What is read and how, as in `sales.csv as a basket a row`.
    pub fn description(&self) -> String {
        format!("{} as a basket a row", self.text.file)
    }

    /// The size of the files as stored, unless one is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.size).sum()
    }

    /// Cuts the input into blocks and hands each to `sink` with a shard number below `shards`.
    ///
    /// It runs on the current rayon pool and calls `sink` from all its threads at once, each
    /// holding one block. It stops at an error, and returns the one earliest in the input.
    pub fn deal<E: From<InputError> + Send>(
        self,
        shards: usize,
        sink: &(dyn Fn(usize, Block) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let threads = rayon::current_num_threads();
        let total = self.total_bytes().map_or(usize::MAX, |total| total as usize);
        let size = (total / (4 * threads.max(shards))).clamp(SMALLEST_BLOCK, LARGEST_BLOCK);
        let state = Mutex::new((self, 0, None::<(usize, E)>));
        let lock = || state.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            let mut spare = Vec::new();
            loop {
                let mut guard = lock();
                let (reader, dealt, None) = &mut *guard else {
                    return;
                };
                let number = *dealt;
                *dealt += 1;
                let block = reader.next_block(size, std::mem::take(&mut spare));
                drop(guard);
                let outcome = match block {
                    Ok(None) => return,
                    Ok(Some(block)) => {
                        let bytes = block.bytes.clone();
                        let outcome = sink(number % shards, block);
                        spare = bytes.try_into_mut().map(Vec::from).unwrap_or_default();
                        outcome
                    }
                    Err(error) => Err(error.into()),
                };
                if let Err(error) = outcome {
                    let failure = &mut lock().2;
                    if failure.as_ref().is_none_or(|(first, _)| number < *first) {
                        *failure = Some((number, error));
                    }
                }
            }
        };
        rayon::in_place_scope(|scope| {
            (1..threads.min(total / size + 1)).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        lock().2.take().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn next_block(&mut self, size: usize, mut spare: Vec<u8>) -> Result<Option<Block>> {
        loop {
            let syntax = self.syntax;
            let cut = |bytes: &[u8]| syntax.last_record_end(bytes);
            if let Some(chunk) = self.text.next_chunk(size, std::mem::take(&mut spare), cut)? {
                let header = BlockHeader {
                    file: self.text.file.as_str().into(),
                    syntax,
                    first_line: chunk.first_line,
                    source_bytes: chunk.source_bytes,
                };
                let bytes = Bytes::from(chunk.bytes);
                return Ok(Some(Block { header, bytes }));
            }
            let Some(file) = self.files.get(self.opened) else {
                return Ok(None);
            };
            self.opened += 1;
            (self.text, self.syntax) = format::open(file, &self.options)?;
        }
    }
}
