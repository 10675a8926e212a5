//! Assembles the rows of a long file into baskets, by their exact key, one partition at a time.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use cobasket_common::Day;
use cobasket_memory::{Lease, Shortage};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::Labels;
use super::baskets::Baskets;
use super::conflict::KeyConflict;
use super::keyed::{self, CUSTOMER, DAY, KeyedItems, PARTITIONS, Part, VALUE};
use super::vocabulary::hash;
use crate::error::Result;
use crate::label::Label;
use crate::varint::write_field;

/// Assembling takes at most about this many times the bytes of the rows.
const GROWTH: usize = 6;

/// Makes baskets from each parser's rows and the map from its codes to the shard's labels. If
/// `keys` is given, each basket's key is appended to it as a field.
pub(super) fn assemble(
    parsers: Vec<(KeyedItems, Arc<[u32]>)>,
    labels: &Labels,
    keys: Option<&mut Vec<u8>>,
) -> Result<Vec<Baskets>> {
    let labels = labels.iter().any(|label| Label::group(label).is_some()).then_some(labels);
    let mut partitions: Vec<Vec<Part>> = (0..PARTITIONS).map(|_| Vec::new()).collect();
    let mut scopes = BTreeMap::new();
    for (mut keyed, label_of) in parsers {
        scopes.append(&mut keyed.scopes);
        keyed.deal(&label_of, &mut partitions)?;
    }
    let threads = rayon::current_num_threads();
    let need = |parts: &Vec<Part>| GROWTH * parts.iter().map(|it| it.rows.len()).sum::<usize>();
    let lease = Lease::up_to(threads * partitions.iter().map(need).max().unwrap_or(0));
    let share = (lease.bytes() / threads).max(cobasket_memory::slice());
    let assemblers: Vec<Assembler> = (partitions.par_chunks_mut(PARTITIONS.div_ceil(threads)))
        .map(|partitions| {
            let mut assembler =
                Assembler { keys: keys.is_some().then(Vec::new), ..Assembler::default() };
            // Each partition is moved out, so that memory is freed as fast as baskets are made.
            for parts in partitions.iter_mut().map(mem::take) {
                match need(&parts).div_ceil(share) {
                    ..=1 => assembler.assemble(&parts, labels)?,
                    ways => {
                        for mut parts in keyed::split(parts, ways)? {
                            // One key's rows are never split, but a key with this many must repeat
                            // its items.
                            if need(&parts) > 2 * share {
                                parts = keyed::without_repeats(parts)?;
                            }
                            assembler.assemble(&parts, labels)?;
                        }
                    }
                }
            }
            Ok(assembler)
        })
        .collect::<Result<_, Shortage>>()?;
    if let Some(keys) = keys {
        assemblers.iter().flat_map(|it| &it.keys).for_each(|part| keys.extend(part));
    }
    match assemblers.iter().filter_map(|it| it.conflict.as_ref()).min() {
        Some(conflict) => Err(conflict.refuse(&scopes)),
        None => Ok(assemblers.into_iter().map(|it| it.baskets).collect()),
    }
}

#[derive(Default)]
struct Assembler {
    baskets: Baskets,
    keys: Option<Vec<u8>>,
    conflict: Option<KeyConflict>,
    hasher: RandomState,
    /// Indexes into a partition's list of keys.
    table: HashTable<u32>,
    /// The basket and label of each row.
    rows: Vec<(u32, u32)>,
    sorted: Vec<u32>,
    /// The value of each row, as far as the last that has one.
    values: Vec<i64>,
    /// The customer of each basket, its money that is on no item and its day, as far as the last that
    /// has any.
    receipts: Vec<(u128, i64, Day)>,
}

impl Assembler {
    /// Makes the baskets of one partition. `labels` are given if some stand for groups of `--by`.
    fn assemble(&mut self, parts: &[Part], labels: Option<&Labels>) -> Result<(), Shortage> {
        self.table.clear();
        self.rows.clear();
        self.values.clear();
        self.receipts.clear();
        let fetched = parts.iter().map(|part| part.rows.read()).collect::<Result<Vec<_>, _>>()?;
        let mut keys = Vec::with_capacity(self.table.capacity());
        for (bytes, Part { label_of, .. }) in fetched.iter().zip(parts) {
            let (mut basket, mut last_code) = (0, VALUE);
            for (key, file, code, number) in keyed::read_rows(bytes) {
                if !key.is_empty() {
                    basket = self.basket_of(key, file, &mut keys);
                }
                if let Some(&label) = label_of.get(code as usize) {
                    self.rows.push((basket, label));
                } else if code == VALUE {
                    self.add_value(basket, (last_code as usize) < label_of.len(), number);
                } else if code == CUSTOMER {
                    self.set_customer(basket, keys[basket as usize].0, number);
                } else if code == DAY {
                    self.set_day(basket, number);
                }
                last_code = code;
            }
        }
        if let Some(labels) = labels {
            self.check_groups(&keys, labels);
        }
        if let Some(kept) = &mut self.keys {
            keys.iter().for_each(|(key, _)| write_field(kept, key));
        }
        self.emit(keys.len());
        self.baskets.check()
    }

    /// Gives a value to the last row, or else to its basket.
    #[inline]
    fn add_value(&mut self, basket: u32, has_item: bool, number: &[u8]) {
        let value = number.try_into().map_or(0, i64::from_le_bytes);
        if has_item {
            self.values.resize(self.rows.len() - 1, 0);
            self.values.push(value);
        } else {
            let (_, sum, _) = self.receipt(basket);
            *sum = sum.saturating_add(value);
        }
    }

    fn set_customer(&mut self, basket: u32, key: &[u8], number: &[u8]) {
        let customer = number.try_into().map_or(0, u128::from_le_bytes);
        if ![0, customer].contains(&mem::replace(&mut self.receipt(basket).0, customer)) {
            self.report(KeyConflict::Customers { key: key.to_vec() });
        }
    }

    /// A basket that is rung up over midnight has the day on which it began.
    fn set_day(&mut self, basket: u32, number: &[u8]) {
        let (day, (.., known)) =
            (number.try_into().map_or(0, Day::from_le_bytes), self.receipt(basket));
        *known = if *known == 0 { day } else { day.min(*known) };
    }

    fn receipt(&mut self, basket: u32) -> &mut (u128, i64, Day) {
        self.receipts.resize(self.receipts.len().max(basket as usize + 1), (0, 0, 0));
        &mut self.receipts[basket as usize]
    }

    fn check_groups(&mut self, keys: &[(&[u8], u32)], labels: &Labels) {
        let mut least_groups = vec![None; keys.len()];
        for row in 0..self.rows.len() {
            let (basket, label) = self.rows[row];
            let group = &labels[label as usize];
            if Label::group(group).is_none() {
                continue;
            }
            let least = least_groups[basket as usize].get_or_insert(group);
            if *least != group {
                let labels = [group.min(least), group.max(least)].map(str::to_owned);
                *least = group.min(least);
                self.report(KeyConflict::Groups { key: keys[basket as usize].0.to_vec(), labels });
            }
        }
    }

    fn report(&mut self, conflict: KeyConflict) {
        self.conflict = self.conflict.take().into_iter().chain([conflict]).min();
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
            self.report(KeyConflict::Files { key: key.to_vec(), files });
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
        // Where there are values, rows are sorted in place of their labels.
        let has_values = !self.values.is_empty();
        for (&(basket, label), row) in self.rows.iter().zip(0..) {
            self.sorted[next[basket as usize]] = if has_values { row } else { label };
            next[basket as usize] += 1;
        }
        let mut start = 0;
        for (basket, end) in next.into_iter().enumerate() {
            let sorted = self.sorted[start..end].iter();
            match has_values {
                false => sorted.for_each(|&label| self.baskets.push(label)),
                true => sorted.map(|&row| row as usize).for_each(|row| {
                    let value = self.values.get(row).copied().unwrap_or(0);
                    self.baskets.add_value(Some(self.rows[row].1), value);
                }),
            }
            if let Some(&(customer, value, day)) = self.receipts.get(basket) {
                self.baskets.set_day(day);
                self.baskets.set_customer(customer);
                self.baskets.add_value(None, value);
            }
            self.baskets.end_basket();
            start = end;
        }
    }
}
