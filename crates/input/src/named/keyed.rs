//! Names the baskets of the long layout by their keys, and sorts them so.

use rayon::prelude::*;

use super::NamedBatch;
use crate::error::Result;
use crate::load::{Batch, Loader, StoredBatch};
use crate::reader::Reader;
use crate::transit::{key_order, key_text, split_key};
use crate::varint::read_field;

const BASKETS_IN_A_BATCH: usize = 1024;

pub(super) fn read(reader: Reader) -> Result<Vec<NamedBatch>> {
    let files = reader.file_names();
    let loader = Loader::default();
    reader.deal(1, &|_, block| loader.add(block))?;
    let mut keys = Vec::new();
    let loaded = loader.finish_with(Some(&mut keys))?;

    let mut keys = &keys[..];
    let keys = std::iter::from_fn(|| read_field(&mut keys));
    // The baskets of a long file are coded as the shard's labels.
    let batches: Vec<_> = loaded.batches.iter().map(StoredBatch::read).collect::<Result<_, _>>()?;
    let mut baskets: Vec<_> = keys.zip(batches.iter().flat_map(Batch::baskets)).collect();
    baskets.par_sort_unstable_by(|(a, _), (b, _)| key_order(a, b));

    let batches = baskets.par_chunks(BASKETS_IN_A_BATCH).map(|baskets| {
        let mut batch = NamedBatch::default();
        for &(key, codes) in baskets {
            codes.iter().for_each(|&code| batch.labels.push(&loaded.labels[code as usize]));
            let name = match split_key(key).0 {
                Some(file) => format!("{}:{}", files[file as usize], key_text(key)),
                None => key_text(key),
            };
            batch.end_basket(&name, 0);
        }
        batch
    });
    Ok(batches.collect())
}
