//! The long layout in transit: keys and items, routed so that a basket's rows meet in one shard.
//!
//! A pair is two fields, each a length and its bytes. An empty key repeats the one before.

use xxhash_rust::xxh3::xxh3_64;

use crate::chunk::{Chunk, Origin};
use crate::columns;
use crate::error::{InputError, Result, excerpt};
use crate::plan::Plan;
use crate::value::is_rounded_id;

/// Ends each part of a key of several. Text never holds it.
pub(crate) const KEY_SEPARATOR: u8 = 0;

/// A hash that is the same in every process and version. Its high half chooses the shard.
#[inline]
pub(crate) fn stable_hash(key: &[u8]) -> u64 {
    xxh3_64(key)
}

#[inline(always)]
pub(crate) fn write_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline(always)]
pub(crate) fn read_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

#[inline(always)]
pub(crate) fn write_field(bytes: &mut Vec<u8>, field: &[u8]) {
    write_number(bytes, field.len());
    bytes.extend_from_slice(field);
}

#[inline(always)]
pub(crate) fn read_field<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = read_number(bytes)?;
    bytes.split_off(..length)
}

/// Picks the key and item out of each row of a long file.
pub(crate) struct Router<'a> {
    pub origin: &'a Origin,
    pub plan: &'a Plan,
    pub key: &'a [usize],
    pub item: usize,
    /// Starts every key, to keep those of different files apart.
    pub prefix: Option<u32>,
}

impl Router<'_> {
    /// The pairs for each shard.
    pub fn route(&self, chunk: &Chunk, shards: usize) -> Result<Vec<Vec<u8>>> {
        let room = chunk.bytes.len() / shards;
        let mut routed: Vec<_> = (0..shards).map(|_| Vec::with_capacity(room)).collect();
        let (mut key, mut last_key, mut shard) = (Vec::new(), Vec::new(), 0);
        let syntax = self.origin.syntax;
        self.origin.scan(&chunk.bytes, chunk.first_line, |text| {
            syntax.for_each_row(text, |row| {
                if !self.plan.admits(row, syntax)? {
                    return Ok(());
                }
                key.clear();
                if let Some(prefix) = self.prefix {
                    key.extend(prefix.to_le_bytes());
                }
                for &column in self.key {
                    let part = row.get(column);
                    if part.is_empty() || is_rounded_id(part) {
                        return Err(self.unusable(column, part));
                    }
                    key.extend_from_slice(part.as_bytes());
                    key.push(KEY_SEPARATOR);
                }
                key.pop();
                if key == last_key {
                    write_field(&mut routed[shard], &[]);
                } else {
                    if shards > 1 {
                        shard = (((stable_hash(&key) >> 32) * shards as u64) >> 32) as usize;
                    }
                    write_field(&mut routed[shard], &key);
                    std::mem::swap(&mut key, &mut last_key);
                }
                let item = row.get(self.item);
                if is_rounded_id(item) {
                    return Err(self.unusable(self.item, item));
                }
                // Checked here, where the line is still known.
                crate::limits::check_label(item)?;
                write_field(&mut routed[shard], item.as_bytes());
                Ok(())
            })
        })?;
        Ok(routed)
    }

    #[cold]
    fn unusable(&self, column: usize, cell: &str) -> InputError {
        let name = columns::spelling(&self.plan.names, column);
        if cell.is_empty() {
            InputError::new(format!("the basket key in column {name} is blank"))
                .hint(format!("--where '{name}!=', to skip such rows"))
        } else {
            let cell = excerpt(cell);
            InputError::new(format!("{cell} in column {name} is an id that a spreadsheet rounded"))
                .hint("exporting the file again with that column as text")
        }
    }
}
