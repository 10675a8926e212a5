//! The rows of a long file, waiting to be assembled into baskets.
//!
//! One table of all keys would miss the cache on every row of a shuffled file, and might not fit
//! in memory. So rows are appended to partitions by the hash of their key.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use cobasket_memory::{Extent, Lease, Shortage, Stash, Use};
use foldhash::{HashMap, HashSet};

use crate::block::KeyScope;
use crate::transit::stable_hash;
use crate::varint::{read_field, read_varint, write_field, write_varint};

pub(super) const PARTITIONS: usize = 256;

/// Stands for a blank item, which is no item but makes its basket count.
const NO_ITEM: u32 = u32::MAX;

/// Stands for the value of the row before, whose bytes follow.
pub(super) const VALUE: u32 = u32::MAX - 1;

/// Stands for the basket's customer, whose bytes follow.
pub(super) const CUSTOMER: u32 = u32::MAX - 2;

/// Stands for the basket's day, whose bytes follow. No item has a code this high.
pub(super) const DAY: u32 = u32::MAX - 3;

/// Coded items with their keys.
#[derive(Default)]
pub(super) struct KeyedItems {
    /// Each row is a key, a file number and a code; or an empty key and a code, to repeat a key.
    partitions: Vec<Vec<u8>>,
    lease: Lease,
    /// Earlier rows, each with the number of their partition.
    spilled: Vec<(usize, Extent)>,
    pub scopes: BTreeMap<u32, Arc<KeyScope>>,
}

/// Some of one parser's rows in one partition.
pub(super) struct Part {
    pub rows: Stash<u8>,
    /// The shard's label for each of their codes.
    pub label_of: Arc<[u32]>,
}

impl KeyedItems {
    pub fn is_empty(&self) -> bool {
        self.partitions.is_empty()
    }

    /// Records a scope. It must be called before any row of that scope is pushed.
    pub fn add_scope(&mut self, scope: &Arc<KeyScope>) {
        self.partitions.resize(PARTITIONS, Vec::new());
        self.scopes.insert(scope.number, scope.clone());
    }

    #[inline]
    pub fn partition_of(key: &[u8]) -> usize {
        stable_hash(key) as usize % PARTITIONS
    }

    #[inline(always)]
    pub fn push(&mut self, partition: usize, key: &[u8], file: u32, code: Option<u32>) {
        write_row(&mut self.partitions[partition], key, file, code.unwrap_or(NO_ITEM), &[]);
    }

    /// Adds a value, a customer or a day to the last row of a partition. Its length says which it is.
    #[inline]
    pub fn push_number(&mut self, partition: usize, number: &[u8]) -> Option<()> {
        let rows = &mut self.partitions[partition];
        // With its length known, the number is copied without a call.
        match number.len() {
            4 => write_row(rows, &[], 0, DAY, &number[..4]),
            8 => write_row(rows, &[], 0, VALUE, &number[..8]),
            16 => write_row(rows, &[], 0, CUSTOMER, &number[..16]),
            _ => return None,
        }
        Some(())
    }

    /// Spills the rows to disk if memory is short. Call it only between blocks, where no row
    /// repeats the key before it.
    pub fn keep_to_budget(&mut self) -> Result<(), Shortage> {
        let bytes: usize = self.partitions.iter().map(Vec::capacity).sum();
        // A partition is copied as it grows and as it is split, and one may get all the rows.
        let largest = self.partitions.iter().map(Vec::capacity).max().unwrap_or(0);
        if self.lease.cover(bytes + 2 * largest, Use::Input) || bytes <= cobasket_memory::slice() {
            return Ok(());
        }
        for (partition, rows) in self.partitions.iter_mut().enumerate() {
            if !rows.is_empty() {
                self.spilled.push((partition, Extent::holding(&mem::take(rows))?));
            }
        }
        self.lease.shrink_to(0);
        Ok(())
    }

    /// Adds the rows to the parts of each partition.
    pub fn deal(self, label_of: &Arc<[u32]>, partitions: &mut [Vec<Part>]) -> Result<(), Shortage> {
        drop(self.lease);
        let part = |rows| Part { rows, label_of: label_of.clone() };
        for (partition, extent) in self.spilled {
            partitions[partition].push(part(Stash::Disk(extent)));
        }
        for (parts, rows) in partitions.iter_mut().zip(self.partitions) {
            parts.push(part(Stash::new(rows, Use::Input)?));
        }
        Ok(())
    }
}

/// Cuts a partition into smaller ones on disk, by more of the hash.
pub(super) fn split(parts: Vec<Part>, ways: usize) -> Result<Vec<Vec<Part>>, Shortage> {
    let mut smaller: Vec<Vec<Part>> = (0..ways).map(|_| Vec::new()).collect();
    let (mut buffers, most) = (vec![Vec::new(); ways], cobasket_memory::slice());
    for Part { rows, label_of } in parts {
        let mut close = |way: usize, buffer: &mut Vec<u8>| {
            let rows = Stash::Disk(Extent::holding(&mem::take(buffer))?);
            smaller[way].push(Part { rows, label_of: label_of.clone() });
            Ok(())
        };
        let (bytes, mut way, mut owner) = (rows.read()?, 0, (&[][..], 0));
        for (key, file, code, number) in read_rows(&bytes) {
            if !key.is_empty() {
                way = stable_hash(key) as u32 as usize / PARTITIONS % ways;
                owner = (key, file);
            }
            // A value stays in one part with its item.
            if buffers[way].len() > most && code != VALUE {
                close(way, &mut buffers[way])?;
            }
            let key = if buffers[way].is_empty() { owner.0 } else { key };
            write_row(&mut buffers[way], key, owner.1, code, number);
        }
        for (way, buffer) in buffers.iter_mut().enumerate().filter(|it| !it.1.is_empty()) {
            close(way, buffer)?;
        }
    }
    Ok(smaller)
}

/// Leaves out each row that has the key, the file and the item of an earlier one, and no value.
pub(super) fn without_repeats(parts: Vec<Part>) -> Result<Vec<Part>, Shortage> {
    let (mut baskets, mut seen) = (HashMap::default(), HashSet::default());
    let mut left_out = None;
    let distinct = |Part { rows, label_of }| {
        let (bytes, mut kept, mut owner) = (rows.read()?, Vec::new(), (&[][..], 0, 0));
        for (key, file, code, number) in read_rows(&bytes) {
            if !key.is_empty() {
                let next = baskets.len();
                owner = (key, file, *baskets.entry((key.to_vec(), file)).or_insert(next));
            }
            let label = label_of.get(code as usize).copied();
            if code == VALUE
                && let Some(item) = left_out.take()
            {
                write_row(&mut kept, owner.0, owner.1, item, &[]);
            }
            let mut padded = [0; 16];
            padded[..number.len()].copy_from_slice(number);
            let is_new = code == VALUE || seen.insert((owner.2, label, padded));
            left_out = (!is_new).then_some(code);
            if is_new {
                write_row(&mut kept, owner.0, owner.1, code, number);
            }
        }
        Ok(Part { rows: Stash::new(kept, Use::Work)?, label_of })
    };
    parts.into_iter().map(distinct).collect()
}

#[inline(always)]
fn write_row(bytes: &mut Vec<u8>, key: &[u8], file: u32, code: u32, number: &[u8]) {
    write_field(bytes, key);
    if !key.is_empty() {
        write_varint(bytes, file as usize);
    }
    bytes.extend_from_slice(&code.to_le_bytes());
    bytes.extend_from_slice(number);
}

#[inline(always)]
fn number_bytes(code: u32) -> usize {
    match code {
        VALUE => size_of::<i64>(),
        CUSTOMER => size_of::<u128>(),
        DAY => size_of::<u32>(),
        _ => 0,
    }
}

/// The key, file and code of each row, and the bytes of any number. An empty key repeats the one
/// before, and has no file.
#[inline(always)]
pub(super) fn read_rows(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], u32, u32, &[u8])> {
    std::iter::from_fn(move || {
        let key = read_field(&mut bytes)?;
        let file = if key.is_empty() { 0 } else { read_varint(&mut bytes)? as u32 };
        let code;
        (code, bytes) = bytes.split_first_chunk()?;
        let code = u32::from_le_bytes(*code);
        let number = if code < DAY { &[] } else { bytes.split_off(..number_bytes(code))? };
        Some((key, file, code, number))
    })
}
