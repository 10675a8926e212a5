//! The worker's half: blocks to flat baskets.

mod assemble;
mod baskets;
mod batch;
mod conflict;
mod keyed;
mod labels;
mod parser;
mod vocabulary;

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cobasket_memory::Lease;

use crate::block::Block;
use crate::error::Result;
use parser::Parser;

pub use batch::{Batch, OpenBatch, Receipts, StoredBatch};
pub use labels::Labels;
pub use vocabulary::Vocabulary;

/// Parses the blocks of one shard.
#[derive(Default)]
pub struct Loader {
    /// Each call to `add` borrows a parser, so there are as many as calls that ever overlapped.
    idle: Mutex<Vec<Parser>>,
}

/// The baskets of one shard.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The number of baskets, empty ones included.
    pub baskets: u64,
    /// The distinct labels, in no particular order.
    pub labels: Labels,
    /// The number of baskets that hold each label. None is zero.
    pub counts: Vec<u64>,
    /// The baskets, in no particular order.
    pub batches: Vec<StoredBatch>,
}

impl Loader {
    /// Parses a block. Many threads may call this at once, with the blocks in any order.
    ///
    /// After an error the shard is incomplete, and the loader should be dropped.
    pub fn add(&self, block: Block) -> Result<()> {
        let mut parser = self.idle().pop().unwrap_or_default();
        parser.parse(&block)?;
        parser.keep_to_budget()?;
        self.idle().push(parser);
        Ok(())
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Parser>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reconciles the parsers' vocabularies and returns the shard.
    pub fn finish(self) -> Result<Loaded> {
        self.finish_with(None)
    }

    /// Also writes the key of each basket of a long file, in the order of the batches.
    pub(crate) fn finish_with(self, keys: Option<&mut Vec<u8>>) -> Result<Loaded> {
        let mut parsers = mem::take(&mut *self.idle());
        // The largest vocabulary becomes the shard's, and so needs no translation.
        parsers.sort_by_key(|parser| parser.vocabulary.labels().len());
        let mut vocabulary = (parsers.last_mut())
            .map(|parser| mem::take(&mut parser.vocabulary))
            .unwrap_or_default();
        let mut largest = Some(identity(vocabulary.labels().len()));
        let (mut parts, mut keyed, mut lease) = (Vec::new(), Vec::new(), Lease::default());
        for parser in parsers.into_iter().rev() {
            lease.absorb(parser.lease);
            let labels = parser.vocabulary.labels().iter();
            let label_of = match largest.take() {
                Some(identity) => identity,
                None => labels.map(|label| vocabulary.code(label)).collect::<Result<_>>()?,
            };
            if !parser.keyed.is_empty() {
                keyed.push((parser.keyed, label_of.clone()));
            }
            parts.push((parser.baskets, label_of));
        }
        if !keyed.is_empty() {
            let label_of = identity(vocabulary.labels().len());
            let assembled = assemble::assemble(keyed, vocabulary.labels(), keys)?.into_iter();
            parts.extend(assembled.map(|baskets| (baskets, label_of.clone())));
        }

        let mut loaded = Loaded {
            counts: vec![0; vocabulary.labels().len()],
            labels: vocabulary.into_labels(),
            ..Loaded::default()
        };
        for (baskets, label_of) in parts {
            loaded.baskets += baskets.len();
            (loaded.batches).extend(baskets.finish(label_of, &mut loaded.counts)?);
        }
        Ok(loaded)
    }
}

fn identity(labels: usize) -> Arc<[u32]> {
    (0..labels as u32).collect()
}
