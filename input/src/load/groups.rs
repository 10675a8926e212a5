//! Groups the rows of a long file into baskets, by their exact key.
//!
//! One table of all keys would miss the cache on every row of a shuffled file. So rows are first
//! appended to partitions by the hash of their key, and each partition is then grouped alone.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::baskets::Baskets;
use super::clash::Clash;
use super::vocabulary::hash;
use super::{GROUP_MARK, Labels};
use crate::error::Result;
use crate::pairs::{self, read_field, read_number, write_field, write_number};

const PARTITIONS: usize = 256;

/// Stands for a blank item, which is no item but makes its basket count.
const NO_ITEM: u32 = u32::MAX;

/// Coded items with their keys.
#[derive(Default)]
pub(super) struct KeyedItems {
    /// Each row is a key, a file number and a code; or an empty key and a code, to repeat a key.
    partitions: Vec<Vec<u8>>,
    file_names: BTreeMap<u32, Arc<str>>,
}

impl KeyedItems {
    pub fn is_empty(&self) -> bool {
        self.partitions.is_empty()
    }

    /// Must come before the file's rows.
    pub fn name_file(&mut self, number: u32, name: &Arc<str>) {
        self.partitions.resize(PARTITIONS, Vec::new());
        self.file_names.insert(number, name.clone());
    }

    #[inline]
    pub fn partition_of(key: &[u8]) -> usize {
        pairs::stable_hash(key) as usize % PARTITIONS
    }

    #[inline]
    pub fn push(&mut self, partition: usize, key: &[u8], file: u32, code: Option<u32>) {
        let bytes = &mut self.partitions[partition];
        write_field(bytes, key);
        if !key.is_empty() {
            write_number(bytes, file as usize);
        }
        bytes.extend_from_slice(&code.unwrap_or(NO_ITEM).to_le_bytes());
    }
}

/// One parser's rows in one partition, and the shard's label for each of its codes.
type Part<'a> = (Vec<u8>, &'a [u32]);

/// Makes baskets of the shard's labels from each parser's rows and its translation to them.
/// If there are `keys`, a field is added to them for each basket in turn.
pub(super) fn group(
    mut parsers: Vec<(KeyedItems, Arc<[u32]>)>,
    labels: &Labels,
    keys: Option<&mut Vec<u8>>,
) -> Result<Vec<Baskets>> {
    let has_groups = labels.iter().any(|label| label.starts_with(GROUP_MARK));
    let mut partitions: Vec<Vec<Part<'_>>> = vec![Vec::new(); PARTITIONS];
    let mut file_names = BTreeMap::new();
    for (keyed, label_of) in &mut parsers {
        file_names.append(&mut keyed.file_names);
        for (parts, bytes) in partitions.iter_mut().zip(mem::take(&mut keyed.partitions)) {
            parts.push((bytes, &label_of[..]));
        }
    }
    let per_task = PARTITIONS.div_ceil(rayon::current_num_threads());
    let groupers: Vec<Grouper> = (partitions.par_chunks_mut(per_task))
        .map(|partitions| {
            let mut grouper = Grouper { keys: keys.is_some().then(Vec::new), ..Grouper::default() };
            for parts in partitions {
                // Taken, so that memory is freed as fast as baskets are made.
                grouper.group(&mem::take(parts), has_groups.then_some(labels));
            }
            grouper
        })
        .collect();
    if let Some(keys) = keys {
        groupers.iter().flat_map(|g| &g.keys).for_each(|part| keys.extend(part));
    }
    match groupers.iter().filter_map(|g| g.clash.as_ref()).min() {
        Some(clash) => Err(clash.refuse(&file_names)),
        None => Ok(groupers.into_iter().map(|g| g.baskets).collect()),
    }
}

#[derive(Default)]
struct Grouper {
    baskets: Baskets,
    keys: Option<Vec<u8>>,
    clash: Option<Clash>,
    hasher: RandomState,
    /// Indexes into a partition's list of keys.
    table: HashTable<u32>,
    /// The basket and label of each row.
    rows: Vec<(u32, u32)>,
    sorted: Vec<u32>,
}

impl Grouper {
    /// `labels` are given if some of them stand for groups of `--by`.
    fn group(&mut self, parts: &[Part<'_>], labels: Option<&Labels>) {
        self.table.clear();
        self.rows.clear();
        let mut keys = Vec::with_capacity(self.table.capacity());
        for (bytes, label_of) in parts {
            let (mut bytes, mut basket) = (&bytes[..], 0);
            while let Some(key) = read_field(&mut bytes) {
                if !key.is_empty() {
                    let file = read_number(&mut bytes).unwrap_or_default() as u32;
                    basket = self.basket_of(key, file, &mut keys);
                }
                let (code, rest) = bytes.split_first_chunk().expect("every row has a code");
                if let Some(&label) = label_of.get(u32::from_le_bytes(*code) as usize) {
                    self.rows.push((basket, label));
                }
                bytes = rest;
            }
        }
        if let Some(labels) = labels {
            self.check_groups(&keys, labels);
        }
        if let Some(kept) = &mut self.keys {
            keys.iter().for_each(|(key, _)| write_field(kept, key));
        }
        self.emit(keys.len());
    }

    fn check_groups(&mut self, keys: &[(&[u8], u32)], labels: &Labels) {
        let mut least_groups = vec![None; keys.len()];
        for row in 0..self.rows.len() {
            let (basket, label) = self.rows[row];
            let group = &labels[label as usize];
            if !group.starts_with(GROUP_MARK) {
                continue;
            }
            let least = least_groups[basket as usize].get_or_insert(group);
            if *least != group {
                let labels = [group.min(least), group.max(least)].map(str::to_owned);
                *least = group.min(least);
                self.report(Clash::Groups { key: keys[basket as usize].0.to_vec(), labels });
            }
        }
    }

    fn report(&mut self, clash: Clash) {
        self.clash = self.clash.take().into_iter().chain([clash]).min();
    }

    #[inline]
    fn basket_of<'a>(&mut self, key: &'a [u8], file: u32, keys: &mut Vec<(&'a [u8], u32)>) -> u32 {
        let key_hash = hash(&self.hasher, key);
        let Some(&basket) = (self.table).find(key_hash, |&basket| keys[basket as usize].0 == key)
        else {
            let basket = keys.len() as u32;
            keys.push((key, file));
            let rehash = |&basket: &u32| hash(&self.hasher, keys[basket as usize].0);
            self.table.insert_unique(key_hash, basket, rehash);
            return basket;
        };
        let first_file = &mut keys[basket as usize].1;
        if *first_file != file {
            let files = [file.min(*first_file), file.max(*first_file)];
            *first_file = files[0];
            self.report(Clash::Files { key: key.to_vec(), files });
        }
        basket
    }

    /// Sorts the rows by basket, by counting, and adds the baskets.
    fn emit(&mut self, baskets: usize) {
        let mut next = vec![0usize; baskets];
        (self.rows.iter()).for_each(|&(basket, _)| next[basket as usize] += 1);
        let mut total = 0;
        for slot in &mut next {
            total += mem::replace(slot, total);
        }
        self.sorted.resize(total, 0);
        for &(basket, label) in &self.rows {
            self.sorted[next[basket as usize]] = label;
            next[basket as usize] += 1;
        }
        let mut start = 0;
        for end in next {
            (self.sorted[start..end].iter()).for_each(|&label| self.baskets.push(label));
            self.baskets.end_basket();
            start = end;
        }
    }
}
