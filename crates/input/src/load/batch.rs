//! Baskets end to end: as they are collected, as they are kept, and as they are read back.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use cobasket_common::Day;
use cobasket_memory::{Shortage, Stash, Use};

/// Baskets that are still being added to. The fields are those of a [`Batch`].
#[derive(Debug, Default)]
pub struct OpenBatch {
    /// See [`Batch::codes`].
    pub codes: Vec<u32>,
    /// See [`Batch::ends`].
    pub ends: Vec<u32>,
    /// See [`Batch::numbers`].
    pub numbers: Vec<f64>,
    values: Vec<i64>,
    other_values: Vec<i64>,
    customers: Vec<u128>,
    days: Vec<Day>,
}

/// Baskets in memory, or on disk if memory was short.
#[derive(Debug)]
pub struct StoredBatch {
    codes: Stash<u32>,
    ends: Stash<u32>,
    numbers: Stash<f64>,
    values: Stash<i64>,
    other_values: Stash<i64>,
    customers: Stash<u128>,
    days: Stash<Day>,
    /// The index in [`Loaded::labels`](super::Loaded::labels) of each code. Batches that were
    /// coded alike share it.
    pub label_of: Arc<[u32]>,
}

/// Baskets, end to end.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The items. No code appears twice in one basket.
    pub codes: Cow<'a, [u32]>,
    /// Basket `i` is `codes[ends[i - 1]..ends[i]]`.
    pub ends: Cow<'a, [u32]>,
    /// In order, the value of each code whose label is a [`Label::Number`](crate::Label::Number).
    pub numbers: Cow<'a, [f64]>,
    /// See [`StoredBatch::label_of`].
    pub label_of: &'a [u32],
}

/// The customers, days and money of a [`Batch`]. Each list ends at its last entry that is not 0, so
/// it is empty unless it was asked for.
#[derive(Debug)]
pub struct Receipts<'a> {
    values: Cow<'a, [i64]>,
    other_values: Cow<'a, [i64]>,
    customers: Cow<'a, [u128]>,
    days: Cow<'a, [Day]>,
}

impl Receipts<'_> {
    /// The money on the item at this place of [`Batch::codes`].
    #[inline]
    pub fn value(&self, entry: usize) -> i64 {
        self.values.get(entry).copied().unwrap_or(0)
    }

    /// The money of a basket that is on none of its items, as all is where a row is a basket.
    #[inline]
    pub fn other_value(&self, basket: usize) -> i64 {
        self.other_values.get(basket).copied().unwrap_or(0)
    }

    /// The hash of a basket's customer, or 0 if it has none.
    #[inline]
    pub fn customer(&self, basket: usize) -> u128 {
        self.customers.get(basket).copied().unwrap_or(0)
    }

    /// The day of a basket, or 0 if it has none.
    #[inline]
    pub fn day(&self, basket: usize) -> Day {
        self.days.get(basket).copied().unwrap_or(0)
    }
}

/// An entry of a list that ends at its last entry that is not 0.
#[inline]
fn entry<T: Default + Clone>(list: &mut Vec<T>, place: usize) -> &mut T {
    list.resize(list.len().max(place + 1), T::default());
    &mut list[place]
}

impl OpenBatch {
    /// A batch should be closed at this many codes or baskets.
    pub fn full_length() -> usize {
        (cobasket_memory::slice() / 8).min(1 << 18)
    }

    /// The number of codes or of baskets, whichever is greater.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.codes.len().max(self.ends.len())
    }

    /// The memory that the batch takes.
    pub fn bytes(&self) -> usize {
        (self.codes.capacity() + self.ends.capacity() + self.days.capacity()) * size_of::<u32>()
            + (self.numbers.capacity() + self.values.capacity() + self.other_values.capacity())
                * size_of::<f64>()
            + self.customers.capacity() * size_of::<u128>()
    }

    /// Adds money to the open basket: to its item at this place of the codes, or else to no item.
    #[inline]
    pub fn add_value(&mut self, place: Option<usize>, value: i64) {
        let sum = match place {
            _ if value == 0 => return,
            Some(place) => entry(&mut self.values, place),
            None => entry(&mut self.other_values, self.ends.len()),
        };
        *sum = sum.saturating_add(value);
    }

    /// Says who bought the open basket.
    #[inline]
    pub fn set_customer(&mut self, customer: u128) {
        if customer != 0 {
            *entry(&mut self.customers, self.ends.len()) = customer;
        }
    }

    /// Says when the open basket was bought.
    #[inline]
    pub fn set_day(&mut self, day: Day) {
        if day != 0 {
            *entry(&mut self.days, self.ends.len()) = day;
        }
    }

    /// Ends the open basket, with the customer, the day and the other money of one of `receipts`.
    #[inline]
    pub fn end_basket_as(&mut self, receipts: &Receipts<'_>, basket: usize) {
        self.add_value(None, receipts.other_value(basket));
        self.set_customer(receipts.customer(basket));
        self.set_day(receipts.day(basket));
        self.end_basket();
    }

    /// Adds the basket that has this `span` of a batch without numbers.
    #[inline]
    pub fn copy_basket(
        &mut self,
        batch: &Batch<'_>,
        receipts: &Receipts<'_>,
        basket: usize,
        span: Range<usize>,
    ) {
        let values = receipts.values.get(span.start..span.end.min(receipts.values.len()));
        if let Some(values @ [_, ..]) = values {
            self.values.resize(self.codes.len(), 0);
            self.values.extend_from_slice(values);
        }
        self.codes.extend_from_slice(&batch.codes[span]);
        self.end_basket_as(receipts, basket);
    }

    /// An empty batch with room for as much as this one holds.
    pub(super) fn successor(&self, codes: usize) -> OpenBatch {
        let OpenBatch { ends, numbers, values, .. } = self;
        OpenBatch {
            codes: Vec::with_capacity(codes),
            ends: Vec::with_capacity(ends.len() + ends.len() / 4),
            numbers: Vec::with_capacity(numbers.len() + numbers.len() / 16),
            values: Vec::with_capacity(if values.is_empty() { 0 } else { codes }),
            ..OpenBatch::default()
        }
    }

    /// Makes a basket of the codes since the last one.
    #[inline(always)]
    pub fn end_basket(&mut self) {
        self.ends.push(self.codes.len() as u32);
    }

    /// Closes the batch, and moves it to disk if memory is short.
    pub fn store(self, label_of: Arc<[u32]>) -> Result<StoredBatch, Shortage> {
        Ok(StoredBatch {
            codes: Stash::new(self.codes, Use::Input)?,
            ends: Stash::new(self.ends, Use::Input)?,
            numbers: Stash::new(self.numbers, Use::Input)?,
            values: Stash::new(self.values, Use::Input)?,
            other_values: Stash::new(self.other_values, Use::Input)?,
            customers: Stash::new(self.customers, Use::Input)?,
            days: Stash::new(self.days, Use::Input)?,
            label_of,
        })
    }
}

impl StoredBatch {
    /// The number of items, summed over the baskets.
    pub fn entries(&self) -> usize {
        self.codes.len()
    }

    /// The number of baskets.
    pub fn baskets(&self) -> usize {
        self.ends.len()
    }

    /// Whether any basket has a value in a numeric column.
    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Borrows the baskets, or fetches them from disk.
    pub fn read(&self) -> Result<Batch<'_>, Shortage> {
        Ok(Batch {
            codes: self.codes.read()?,
            ends: self.ends.read()?,
            numbers: self.numbers.read()?,
            label_of: &self.label_of,
        })
    }

    /// Borrows the customers, days and money, or fetches them from disk.
    pub fn receipts(&self) -> Result<Receipts<'_>, Shortage> {
        Ok(Receipts {
            values: self.values.read()?,
            other_values: self.other_values.read()?,
            customers: self.customers.read()?,
            days: self.days()?,
        })
    }

    /// The day of each basket, as far as the last that has one.
    pub fn days(&self) -> Result<Cow<'_, [Day]>, Shortage> {
        self.days.read()
    }

    /// Calls `each` with the size of every basket, without fetching the items.
    pub fn for_each_size(&self, mut each: impl FnMut(usize)) -> Result<(), Shortage> {
        let mut start = 0;
        for &end in self.ends.read()?.iter() {
            each((end - std::mem::replace(&mut start, end)) as usize);
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Where each basket is among the codes.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends.iter().map(move |&end| std::mem::replace(&mut start, end as usize)..end as usize)
    }

    /// The codes of each basket.
    #[inline]
    pub fn baskets(&self) -> impl Iterator<Item = &[u32]> {
        let codes = &self.codes[..];
        self.spans().map(move |span| &codes[span])
    }
}
