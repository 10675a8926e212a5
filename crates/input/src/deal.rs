//! Deals blocks to shards from many threads. Only the reading of each file is sequential.

mod replayable;
mod spool;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;

pub use replayable::{ReplayError, ReplayableInput};

use crate::block::{Block, BlockHeader, Payload};
use crate::chunk::{Chunk, Origin};
use crate::error::{InputError, Result};
use crate::opener::FileSetup;
use crate::parallel::{FilePool, PieceId};
use crate::reader::Reader;
use crate::transit::{PairWriter, share_out};

const SMALLEST_BLOCK: usize = 16 << 10;
const LARGEST_BLOCK: usize = 256 << 10;

type Sink<'a, E> = &'a (dyn Fn(usize, Block) -> Result<(), E> + Sync);

impl Reader {
    /// Cuts the input into blocks and hands each to `sink` with a shard number below `shards`.
    ///
    /// It runs on the current rayon pool and calls `sink` from all its threads at once, each
    /// holding one block. It stops at an error, and returns the one earliest in the input.
    /// The same files and `shards` always give each shard the same baskets.
    pub fn deal<E: From<InputError> + Send>(
        self,
        shards: usize,
        sink: &(dyn Fn(usize, Block) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let size = self.block_size(shards);
        self.deal_blocks_of(size, shards, sink)
    }

    /// As [`deal`](Self::deal), with blocks of about `size` bytes.
    pub fn deal_blocks_of<E: From<InputError> + Send>(
        self,
        size: usize,
        shards: usize,
        sink: &(dyn Fn(usize, Block) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let is_tiny = self.total_bytes().is_some_and(|total| total < size as u64);
        let shard_of_slice: Vec<usize> = (0..shards.max(1)).collect();
        let dealer = Dealer::new(&shard_of_slice, sink);
        let pool = FilePool::new(&self.opener, &self.first, self.current);
        let send = |id, setup: &Arc<FileSetup>, chunk| dealer.send(id, setup, chunk);
        on_all_threads(is_tiny, || take_chunks(&pool, size.max(1), &send));
        pool.finish()
    }

    pub(crate) fn block_size(&self, shards: usize) -> usize {
        let blocks = 16 * shards.max(1) as u64;
        let share = self.total_bytes().map_or(u64::MAX, |total| total / blocks);
        share.clamp(SMALLEST_BLOCK as u64, LARGEST_BLOCK as u64) as usize
    }
}

/// A chunk as the one block that a single shard would be dealt.
pub(crate) fn block_of(setup: &FileSetup, chunk: Chunk) -> Result<Option<Block>> {
    let only = OnceLock::new();
    let keep = |_, block| only.set(block).map_err(|_| InputError::new("a chunk made two blocks"));
    Dealer::new(&[0], &keep).send((0, 0), setup, chunk)?;
    Ok(only.into_inner())
}

pub(crate) fn on_all_threads(is_tiny: bool, work: impl Fn() + Sync) {
    rayon::in_place_scope(|scope| {
        for _ in (1..rayon::current_num_threads()).filter(|_| !is_tiny) {
            scope.spawn(|_| work());
        }
        work();
    });
}

/// Hands chunks to `each`, which may return an allocation to reuse, until none is left.
fn take_chunks<E: From<InputError>>(
    pool: &FilePool<'_, E>,
    size: usize,
    each: &impl Fn(PieceId, &Arc<FileSetup>, Chunk) -> Result<Vec<u8>, E>,
) {
    let mut spare = Vec::new();
    while let Some((id, setup, piece)) = pool.take(size, spare) {
        let chunk = piece.into_chunk().map_err(E::from);
        spare = chunk.and_then(|chunk| each(id, &setup, chunk)).unwrap_or_else(|error| {
            pool.fail(id, error);
            Vec::new()
        });
    }
}

/// Sends each basket to the shard that owns its *slice*: one of a fixed number of parts of the
/// input, chosen by the position of the basket's chunk or by the hash of its key.
struct Dealer<'a, E> {
    shard_of_slice: &'a [usize],
    shards: usize,
    sink: Sink<'a, E>,
}

impl<'a, E: From<InputError>> Dealer<'a, E> {
    fn new(shard_of_slice: &'a [usize], sink: Sink<'a, E>) -> Self {
        let shards = shard_of_slice.iter().max().expect("there is a slice") + 1;
        Dealer { shard_of_slice, shards, sink }
    }

    /// Sends a chunk's baskets to their shards. Returns its allocation, if the sink no longer holds
    /// it.
    fn send(&self, id: PieceId, setup: &FileSetup, chunk: Chunk) -> Result<Vec<u8>, E> {
        let send = |shard, origin: &Origin, payload, source_bytes, bytes: Bytes| {
            if bytes.is_empty() && source_bytes == 0 {
                return Ok(());
            }
            let header = BlockHeader { origin: origin.clone(), payload, source_bytes };
            (self.sink)(shard, Block { header, bytes })
        };
        let FileSetup { origin, plan, filter, key_prefix, .. } = setup;
        if chunk.comments > 0 {
            filter.account.lock().comments += chunk.comments;
        }
        let Some(scope) = &setup.scope else {
            let rows = Payload::Rows { first_line: chunk.first_line, plan: plan.clone() };
            let (origin, payload, bytes) = match setup.is_coded {
                true => (origin, Payload::Coded, chunk.bytes),
                false if filter.conditions.is_empty() => (origin, rows, chunk.bytes),
                false => (&origin.numbered(), rows, filter.keep(plan, origin, &chunk)?),
            };
            let bytes = Bytes::from(bytes);
            // Each file starts at the next slice, so that small files are spread too.
            let slice = (id.0 + id.1) % self.shard_of_slice.len();
            send(self.shard_of_slice[slice], origin, payload, chunk.source_bytes, bytes.clone())?;
            return Ok(bytes.try_into_mut().map(Vec::from).unwrap_or_default());
        };

        let (pairs, spare) = if setup.is_coded {
            (chunk.bytes, Vec::new())
        } else {
            let mut writer =
                PairWriter::new(plan, *key_prefix, Vec::with_capacity(chunk.bytes.len()));
            let mut filtering = filter.start(plan, origin.syntax);
            origin.scan(&chunk.bytes, chunk.first_line, |content| {
                origin.syntax.for_each_row(content, |row| {
                    plan.add_folder(row);
                    if filtering.admits(row)? { writer.add(row) } else { Ok(()) }
                })
            })?;
            (writer.pairs, chunk.bytes)
        };
        let mut source_bytes = chunk.source_bytes;
        for (shard, pairs) in (0..).zip(share_out(pairs, self.shard_of_slice, self.shards)) {
            let payload = Payload::Pairs { scope: scope.clone() };
            send(shard, origin, payload, std::mem::take(&mut source_bytes), pairs.into())?;
        }
        Ok(spare)
    }
}
