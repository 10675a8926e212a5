//! Collects item codes into flat baskets.

use std::mem;
use std::sync::Arc;

use super::Batch;

/// A batch is closed at this many codes or baskets. Its arrays are allocated once, at full size.
const BATCH_LENGTH: usize = 1 << 18;

/// Room for the basket that takes a batch past its length.
const BATCH_SLACK: usize = 1 << 10;

/// Baskets under construction, with the number that hold each code.
#[derive(Default)]
pub(super) struct Baskets {
    tallies: Vec<Tally>,
    finished: u64,
    codes: Vec<u32>,
    ends: Vec<u32>,
    numbers: Vec<f64>,
    closed: Vec<(Vec<u32>, Vec<u32>, Vec<f64>)>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: u64,
    /// The last basket that held the code, counted from 1.
    last_basket: u64,
}

impl Baskets {
    /// Avoids copying the open batch as it grows, when about this many codes are coming.
    pub fn expect(&mut self, codes: usize) {
        if self.codes.capacity() == 0 {
            self.codes.reserve(codes.min(BATCH_LENGTH + BATCH_SLACK));
        }
    }

    /// Puts an item in the open basket, unless it is already there.
    #[inline(always)]
    pub fn push(&mut self, code: u32) {
        let basket = self.finished + 1;
        let tally = match self.tallies.get_mut(code as usize) {
            Some(tally) => tally,
            None => self.new_tally(code),
        };
        if tally.last_basket != basket {
            tally.last_basket = basket;
            tally.count += 1;
            self.codes.push(code);
        }
    }

    /// Puts the code of a numeric column in the open basket, with its value.
    #[inline]
    pub fn push_number(&mut self, code: u32, value: f64) {
        let before = self.codes.len();
        self.push(code);
        if self.codes.len() > before {
            self.numbers.push(value);
        }
    }

    #[cold]
    fn new_tally(&mut self, code: u32) -> &mut Tally {
        self.tallies.resize(code as usize + 64, Tally::default());
        &mut self.tallies[code as usize]
    }

    /// Whether the open basket holds nothing.
    #[inline(always)]
    pub fn is_open_empty(&self) -> bool {
        self.codes.len() == self.ends.last().map_or(0, |&end| end as usize)
    }

    #[inline(always)]
    pub fn end_basket(&mut self) {
        self.finished += 1;
        self.ends.push(self.codes.len() as u32);
        if self.codes.len().max(self.ends.len()) >= BATCH_LENGTH {
            self.close_batch();
        }
    }

    #[cold]
    fn close_batch(&mut self) {
        let codes = Vec::with_capacity(BATCH_LENGTH + BATCH_SLACK);
        let ends = Vec::with_capacity(self.ends.len() + self.ends.len() / 4);
        let numbers = Vec::with_capacity(self.numbers.len() + self.numbers.len() / 16);
        self.closed.push((
            mem::replace(&mut self.codes, codes),
            mem::replace(&mut self.ends, ends),
            mem::replace(&mut self.numbers, numbers),
        ));
    }

    pub fn len(&self) -> u64 {
        self.finished
    }

    /// Adds the number of baskets that hold each label to `counts`, and returns the baskets.
    pub fn finish(
        mut self,
        label_of: Arc<[u32]>,
        counts: &mut [u64],
    ) -> impl Iterator<Item = Batch> + use<> {
        for (tally, &label) in self.tallies.iter().zip(label_of.iter()) {
            counts[label as usize] += tally.count;
        }
        if !self.ends.is_empty() {
            self.closed.push((self.codes, self.ends, self.numbers));
        }
        self.closed.into_iter().map(move |(codes, ends, numbers)| Batch {
            codes,
            ends,
            numbers,
            label_of: Arc::clone(&label_of),
        })
    }
}
