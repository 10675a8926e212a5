//! A dense family's baskets, as one bitmap for each member: a count is an AND
//! and a population count.

use super::baskets::Baskets;
use super::kernel::Squeeze;
use super::tallies::Tallies;

/// A smaller family has too few descendants to repay dropping baskets.
const NARROW_FROM_MEMBERS: usize = 5;

/// Where a family's bitmaps lie among the words of its level.
#[derive(Clone, Copy)]
pub struct Bitmaps {
    start: usize,
    /// Words in each bitmap.
    width: usize,
    /// Baskets that hold every member. They add the same to every count below
    /// this family, so they need no bits.
    in_every_count: u64,
}

/// Runs `$body` with `$width` as a constant if it is small, so that its loops unroll.
macro_rules! with_constant {
    ($width:ident, $body:expr) => {
        match $width {
            1 => {
                let $width = 1;
                $body
            }
            2 => {
                let $width = 2;
                $body
            }
            3 => {
                let $width = 3;
                $body
            }
            4 => {
                let $width = 4;
                $body
            }
            _ => $body,
        }
    };
}

/// Words for this many baskets. Never 0, so that every member has a bitmap.
pub fn width_for(baskets: usize) -> usize {
    baskets.div_ceil(64).max(1)
}

impl Bitmaps {
    /// Appends the bitmaps of a family to `words`.
    #[inline(always)]
    pub fn new(parts: &[Baskets], family_size: usize, words: &mut Vec<u64>) -> Bitmaps {
        let width = width_for(parts.iter().map(Baskets::len).sum());
        let (start, bitmaps) = grow(words, family_size * width);
        for (basket, members) in parts.iter().flat_map(Baskets::iter).enumerate() {
            for &member in members {
                bitmaps[member as usize * width + basket / 64] |= 1 << (basket % 64);
            }
        }
        Bitmaps { start, width, in_every_count: 0 }
    }

    /// Bitmaps that are already among some words.
    #[inline(always)]
    pub fn at(start: usize, width: usize, in_every_count: u64) -> Bitmaps {
        Bitmaps { start, width, in_every_count }
    }

    pub fn in_every_count(&self) -> u64 {
        self.in_every_count
    }

    /// The bits that two members have in common.
    #[inline(always)]
    pub fn shared(&self, words: &[u64], row: usize, column: usize) -> u64 {
        shared_bits(self.of(words, row, self.width), self.of(words, column, self.width))
    }

    #[inline(always)]
    fn of<'a>(&self, words: &'a [u64], member: usize, width: usize) -> &'a [u64] {
        &words[self.start + member * width..][..width]
    }

    /// Counts `row` against `columns`. Both are numbered within the family,
    /// whose first member is number `first` of its level.
    #[inline(always)]
    pub fn count_row(
        &self,
        words: &[u64],
        first: u32,
        row: usize,
        columns: impl ExactSizeIterator<Item = usize>,
        floor: u64,
        tallies: &mut Tallies,
    ) {
        let width = self.width;
        with_constant!(width, {
            let bitmap = self.of(words, row, width);
            let most = columns.len();
            let counts = columns.map(
                #[inline(always)]
                |column| {
                    let shared = shared_bits(bitmap, self.of(words, column, width));
                    (first + column as u32, self.in_every_count + shared)
                },
            );
            tallies.offer(first + row as u32, floor, most, counts);
        });
    }

    /// Appends to `into` the family that `columns` form under `row`.
    #[inline(always)]
    pub(super) fn project<S: Squeeze>(
        &self,
        words: &[u64],
        row: usize,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        scratch: &mut Scratch,
        into: &mut Vec<u64>,
    ) -> Bitmaps {
        let width = self.width;
        if width > 1 && columns.len() >= NARROW_FROM_MEMBERS {
            let bitmaps = columns.clone().map(|column| self.of(words, column, width));
            let (telling, in_all) = scratch.sift(self.of(words, row, width), bitmaps.clone());
            let narrow = width_for(shared_bits(telling, telling) as usize);
            if narrow * 4 <= width * 3 {
                let start = squeeze::<S>(bitmaps, telling, narrow, into);
                let in_every_count = self.in_every_count + in_all;
                return Bitmaps { start, width: narrow, in_every_count };
            }
        }
        let start = into.len();
        with_constant!(width, {
            let bitmap = self.of(words, row, width);
            for column in columns {
                into.extend(bitmap.iter().zip(self.of(words, column, width)).map(|(a, b)| a & b));
            }
        });
        Bitmaps { start, ..*self }
    }
}

/// Bitmaps of one family's width.
#[derive(Default)]
pub struct Scratch {
    words: Vec<u64>,
}

impl Scratch {
    /// Of the baskets in `within`, finds those that can tell two candidates
    /// apart, as they hold at least two members but not all. Also counts those
    /// that hold all.
    #[inline(always)]
    fn sift<'a>(
        &mut self,
        within: &[u64],
        bitmaps: impl Iterator<Item = &'a [u64]>,
    ) -> (&[u64], u64) {
        let width = within.len();
        self.words.clear();
        self.words.extend_from_slice(within);
        self.words.resize(3 * width, 0);
        let (all, rest) = self.words.split_at_mut(width);
        let (one, two) = rest.split_at_mut(width);
        let two = &mut two[..width];
        for bitmap in bitmaps {
            let bitmap = &bitmap[..width];
            for word in 0..width {
                two[word] |= one[word] & bitmap[word];
                one[word] |= bitmap[word];
                all[word] &= bitmap[word];
            }
        }
        for word in 0..width {
            two[word] &= within[word] & !all[word];
        }
        (two, shared_bits(all, all))
    }
}

/// Appends each bitmap to `into` with only the bits of `keep`, packed into
/// `width` words, and returns where the first begins.
#[inline(always)]
fn squeeze<'a, S: Squeeze>(
    bitmaps: impl ExactSizeIterator<Item = &'a [u64]> + Clone,
    keep: &[u64],
    width: usize,
    into: &mut Vec<u64>,
) -> usize {
    let (start, packed) = grow(into, bitmaps.len() * width);
    let mut filled = 0;
    for (word, &mask) in keep.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
        let squeeze = S::new(mask);
        let (low, shift) = (filled / 64, filled % 64);
        // Where nothing spills into a next word, there may be none; the spill is then 0.
        let high = (low + 1).min(width - 1);
        for (member, bitmap) in bitmaps.clone().enumerate() {
            let bits = squeeze.apply(bitmap[word]);
            packed[member * width + low] |= bits << shift;
            packed[member * width + high] |= (bits >> 1) >> (63 - shift);
        }
        filled += mask.count_ones() as usize;
    }
    start
}

#[inline(always)]
fn grow(words: &mut Vec<u64>, more: usize) -> (usize, &mut [u64]) {
    let start = words.len();
    words.resize(start + more, 0);
    (start, &mut words[start..])
}

#[inline(always)]
fn shared_bits(a: &[u64], b: &[u64]) -> u64 {
    let mut bits = 0;
    for (a, b) in a.iter().zip(b) {
        bits += u64::from((a & b).count_ones());
    }
    bits
}
