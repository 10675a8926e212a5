//! Deals blocks to shards from many threads. Only taking bytes from one file is done in turn.

use bytes::Bytes;

use crate::block::{Block, BlockHeader, Content};
use crate::chunk::Chunk;
use crate::error::{InputError, Result};
use crate::opener::Reading;
use crate::options::SharedKeys;
use crate::pairs::Router;
use crate::parallel::Lender;
use crate::plan::Items;
use crate::reader::Reader;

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
        let blocks = 16 * shards.max(1) as u64;
        let share = self.total_bytes().map_or(u64::MAX, |total| total / blocks);
        let size = share.clamp(SMALLEST_BLOCK as u64, LARGEST_BLOCK as u64);
        self.deal_blocks_of(size as usize, shards, sink)
    }

    /// As [`deal`](Self::deal), with blocks of about `size` bytes.
    pub fn deal_blocks_of<E: From<InputError> + Send>(
        self,
        size: usize,
        shards: usize,
        sink: &(dyn Fn(usize, Block) -> Result<(), E> + Sync),
    ) -> Result<(), E> {
        let is_tiny = self.total_bytes().is_some_and(|total| total < size as u64);
        let dealer = Dealer {
            size: size.max(1),
            shards: shards.max(1),
            shared_keys: self.opener.options.shared_keys,
            sink,
            lender: Lender::new(&self.opener, &self.first, self.current),
        };
        rayon::in_place_scope(|scope| {
            for _ in (1..rayon::current_num_threads()).filter(|_| !is_tiny) {
                scope.spawn(|_| dealer.work());
            }
            dealer.work();
        });
        dealer.lender.finish()
    }
}

struct Dealer<'a, E> {
    size: usize,
    shards: usize,
    shared_keys: Option<SharedKeys>,
    sink: Sink<'a, E>,
    lender: Lender<'a, E>,
}

impl<E: From<InputError>> Dealer<'_, E> {
    fn work(&self) {
        let mut spare = Vec::new();
        while let Some((place, reading, piece)) = self.lender.take(self.size, spare) {
            let chunk = piece.into_chunk().map_err(E::from);
            // Each file starts at the next shard, so that small files are spread too.
            let sent = chunk.and_then(|chunk| self.send(place.0 + place.1, &reading, chunk));
            spare = sent.unwrap_or_else(|error| {
                self.lender.fail(place, error);
                Vec::new()
            });
        }
    }

    /// Returns the chunk's allocation, if the sink has let go of it.
    fn send(&self, number: usize, reading: &Reading, chunk: Chunk) -> Result<Vec<u8>, E> {
        let send = |shard, content, source_bytes, bytes: Bytes| {
            if bytes.is_empty() && source_bytes == 0 {
                return Ok(());
            }
            let header = BlockHeader { origin: reading.origin.clone(), content, source_bytes };
            (self.sink)(shard, Block { header, bytes })
        };
        let Items::Long { key, item } = &reading.plan.items else {
            let content =
                Content::Rows { first_line: chunk.first_line, plan: reading.plan.clone() };
            let bytes = Bytes::from(chunk.bytes);
            send(number % self.shards, content, chunk.source_bytes, bytes.clone())?;
            return Ok(bytes.try_into_mut().map(Vec::from).unwrap_or_default());
        };

        let file = reading.number as u32;
        let (prefix, file_number) = match self.shared_keys {
            None => (None, file),
            Some(SharedKeys::Merge) => (None, 0),
            Some(SharedKeys::Separate) => (Some(file), file),
        };
        let router =
            Router { origin: &reading.origin, plan: &reading.plan, key, item: *item, prefix };
        let mut source_bytes = chunk.source_bytes;
        for (shard, pairs) in router.route(&chunk, self.shards)?.into_iter().enumerate() {
            let content = Content::Pairs { file_number };
            send(shard, content, std::mem::take(&mut source_bytes), pairs.into())?;
        }
        Ok(chunk.bytes)
    }
}
