//! Gives each distinct label a dense code.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Labels;
use crate::error::{InputError, Result};
use crate::limits::check_label;
use crate::spelling::composed;
use crate::syntax::small_number;
use crate::varint::damaged;

/// Labels, coded from 0 in the order in which they were first seen. Their accents are composed.
pub struct Vocabulary {
    labels: Labels,
    /// For each small whole number, its code plus one; or zero.
    numbers: Vec<u32>,
    /// Under a low memory limit, even small numbers from this one on are taken as words.
    most_numbers: usize,
    words: HashTable<Word>,
    hasher: RandomState,
}

impl Default for Vocabulary {
    fn default() -> Vocabulary {
        let (labels, numbers, words, hasher) = Default::default();
        let most_numbers = (cobasket_memory::slice() / size_of::<u32>()).next_power_of_two();
        Vocabulary { labels, numbers, most_numbers, words, hasher }
    }
}

/// A label that is not a small whole number, and where its text is in `labels`.
struct Word {
    /// The label's first and last bytes. They settle most comparisons without a cache miss on its
    /// text.
    ends: [u64; 2],
    start: usize,
    length: u32,
    code: u32,
}

impl Vocabulary {
    /// The labels, indexed by code.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub(super) fn into_labels(self) -> Labels {
        self.labels
    }

    /// About the memory that the vocabulary takes.
    pub fn bytes(&self) -> usize {
        let labels = self.labels.bytes().len() + self.labels.len() * size_of::<usize>();
        labels + size_of_val(&self.numbers[..]) + self.words.allocation_size()
    }

    /// The code of a small whole number that has been seen before.
    #[inline(always)]
    pub fn known_number(&self, number: u32) -> Option<u32> {
        self.numbers.get(number as usize)?.checked_sub(1)
    }

    /// The code of a label, which is added if it is new.
    #[inline]
    pub fn code(&mut self, label: &str) -> Result<u32> {
        self.code_of_bytes(label.as_bytes())
    }

    /// As [`code`](Self::code). Only a label that is new need be checked to be text.
    #[inline]
    pub fn code_of_bytes(&mut self, bytes: &[u8]) -> Result<u32> {
        if bytes.first().is_some_and(u8::is_ascii_digit)
            && let Some(number) = small_number(bytes, 0, bytes.len())
            && (number as usize) < self.most_numbers
        {
            return (self.known_number(number)).map_or_else(|| self.add_number(number, bytes), Ok);
        }
        let hash = hash(&self.hasher, bytes);
        let ends = ends(bytes);
        let is_same = |word: &Word| {
            (word.ends, word.length as usize) == (ends, bytes.len())
                && (bytes.len() <= size_of_val(&ends) || word.text(&self.labels) == bytes)
        };
        match self.words.find(hash, is_same) {
            Some(word) => Ok(word.code),
            None => self.add_word(hash, bytes),
        }
    }

    #[inline(never)]
    fn add_number(&mut self, number: u32, label: &[u8]) -> Result<u32> {
        let index = number as usize;
        if index >= self.numbers.len() {
            // Memory that is allocated zeroed costs nothing until it is touched; `resize` touches.
            let mut grown = vec![0; (index + 1).next_power_of_two()];
            grown[..self.numbers.len()].copy_from_slice(&self.numbers);
            self.numbers = grown;
        }
        let code = self.add(label)?;
        self.numbers[index] = code + 1;
        Ok(code)
    }

    #[inline(never)]
    fn add_word(&mut self, label_hash: u64, label: &[u8]) -> Result<u32> {
        if !label.is_ascii()
            && let Ok(Cow::Owned(composed)) = str::from_utf8(label).map(composed)
            && composed.as_bytes() != label
        {
            return self.code(&composed);
        }
        let start = self.labels.bytes().len();
        let code = self.add(label)?;
        let word = Word { ends: ends(label), start, length: label.len() as u32, code };
        let rehash = |word: &Word| hash(&self.hasher, word.text(&self.labels));
        self.words.insert_unique(label_hash, word, rehash);
        Ok(code)
    }

    fn add(&mut self, label: &[u8]) -> Result<u32> {
        let label = str::from_utf8(label).map_err(|_| damaged())?;
        check_label(label)?;
        let code = self.labels.len() as u32;
        if code == super::keyed::DAY {
            return Err(InputError::new(format!("there are over {code} items")));
        }
        self.labels.push(label);
        Ok(code)
    }
}

impl Word {
    #[inline(always)]
    fn text<'a>(&self, labels: &'a Labels) -> &'a [u8] {
        &labels.bytes()[self.start..][..self.length as usize]
    }
}

/// The first and last bytes of a label. Up to 16 bytes, they and its length tell it from any other.
#[inline(always)]
fn ends(bytes: &[u8]) -> [u64; 2] {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [first, last].map(u64::from_le_bytes)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [first, last].map(|end| u32::from_le_bytes(end).into())
    } else {
        [bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
}

#[inline(always)]
pub(super) fn hash(state: &RandomState, bytes: &[u8]) -> u64 {
    let mut hasher = state.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}

#[test]
fn a_short_label_is_told_from_any_other_by_its_ends_and_length() {
    for length in 1..=16 {
        let plain = vec![b'a'; length];
        for place in 0..length {
            let mut changed = plain.clone();
            changed[place] = b'b';
            assert_ne!(ends(&changed), ends(&plain), "byte {place} of {length}");
        }
    }
}
