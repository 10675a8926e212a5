//! Collects item codes into flat baskets.

use std::mem;
use std::sync::Arc;

use cobasket_common::Day;
use cobasket_memory::Shortage;

use super::{OpenBatch, StoredBatch};

/// Room for the basket that takes a batch past its length.
const BATCH_SLACK: usize = 1 << 10;

/// Baskets under construction, with the number that hold each code.
pub(super) struct Baskets {
    seen: Vec<Seen>,
    /// For each code that has had a value, its place in the open batch when it was last added.
    places: Vec<u32>,
    finished: u64,
    /// A batch is closed at this length. Its arrays are allocated once, at full size.
    batch_length: usize,
    open: OpenBatch,
    /// The full batches. Their `label_of` is set by `finish`.
    closed: Vec<StoredBatch>,
    /// A failure to store a batch. It waits for [`Baskets::check`], so that adding a basket cannot
    /// fail.
    shortage: Option<Shortage>,
}

impl Default for Baskets {
    fn default() -> Baskets {
        Baskets {
            seen: Vec::new(),
            places: Vec::new(),
            finished: 0,
            batch_length: OpenBatch::full_length(),
            open: OpenBatch::default(),
            closed: Vec::new(),
            shortage: None,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Seen {
    count: u64,
    /// The last basket that held the code, counted from 1.
    last_basket: u64,
}

impl Baskets {
    /// Avoids copying the open batch as it grows, when about this many codes are coming.
    pub fn expect(&mut self, codes: usize) {
        if self.open.codes.capacity() == 0 {
            self.open.codes.reserve(codes.min(self.batch_length + BATCH_SLACK));
        }
    }

    /// Puts an item in the open basket, unless it is already there.
    #[inline(always)]
    pub fn push(&mut self, code: u32) {
        let basket = self.finished + 1;
        let seen = match self.seen.get_mut(code as usize) {
            Some(seen) => seen,
            None => self.new_seen(code),
        };
        if seen.last_basket != basket {
            seen.last_basket = basket;
            seen.count += 1;
            self.open.codes.push(code);
        }
    }

    /// Puts the code of a numeric column in the open basket, with its value.
    #[inline]
    pub fn push_number(&mut self, code: u32, value: f64) {
        let before = self.open.codes.len();
        self.push(code);
        if self.open.codes.len() > before {
            self.open.numbers.push(value);
        }
    }

    /// Adds money to the open basket: to an item, which it puts there, or else to no item. If any item
    /// of a basket comes this way, all must.
    #[inline]
    pub fn add_value(&mut self, code: Option<u32>, value: i64) {
        let place = code.map(|code| {
            let before = self.open.codes.len();
            self.push(code);
            self.places.resize(self.seen.len(), 0);
            if self.open.codes.len() > before {
                self.places[code as usize] = before as u32;
            }
            self.places[code as usize] as usize
        });
        self.open.add_value(place, value);
    }

    #[inline]
    pub fn set_customer(&mut self, customer: u128) {
        self.open.set_customer(customer);
    }

    #[inline]
    pub fn set_day(&mut self, day: Day) {
        self.open.set_day(day);
    }

    #[cold]
    fn new_seen(&mut self, code: u32) -> &mut Seen {
        self.seen.resize(code as usize + 64, Seen::default());
        &mut self.seen[code as usize]
    }

    /// Whether the open basket holds nothing.
    #[inline(always)]
    pub fn is_open_empty(&self) -> bool {
        self.open.codes.len() == self.open.ends.last().map_or(0, |&end| end as usize)
    }

    #[inline(always)]
    pub fn end_basket(&mut self) {
        self.finished += 1;
        self.open.end_basket();
        if self.open.length() >= self.batch_length {
            self.next_batch();
        }
    }

    #[cold]
    fn next_batch(&mut self) {
        self.close_batch(self.open.successor(self.batch_length + BATCH_SLACK));
    }

    fn close_batch(&mut self, next: OpenBatch) {
        match mem::replace(&mut self.open, next).store(Arc::default()) {
            Ok(batch) => self.closed.push(batch),
            Err(shortage) => self.shortage = Some(shortage),
        }
    }

    /// Fails if a batch was lost for want of disk.
    pub fn check(&self) -> Result<(), Shortage> {
        self.shortage.clone().map_or(Ok(()), Err)
    }

    pub fn len(&self) -> u64 {
        self.finished
    }

    /// Adds the number of baskets that hold each label to `counts`, and returns the baskets.
    pub fn finish(
        mut self,
        label_of: Arc<[u32]>,
        counts: &mut [u64],
    ) -> Result<Vec<StoredBatch>, Shortage> {
        for (seen, &label) in self.seen.iter().zip(label_of.iter()) {
            counts[label as usize] += seen.count;
        }
        if !self.open.ends.is_empty() {
            self.close_batch(OpenBatch::default());
        }
        self.closed.iter_mut().for_each(|batch| batch.label_of = Arc::clone(&label_of));
        self.check().map(|()| self.closed)
    }
}
