//! Cuts baskets down to the items of a prefix tree, and puts them into piles.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::Detail;
use cobasket_input::StoredBatch;
use cobasket_memory::{Pod, Shortage, Stash, Use, cast_slice, cast_slice_mut};
use rayon::prelude::*;

use super::tree::{NONE, PrefixTree};
use crate::deriver::Deriver;

/// A pile of customers is sorted in memory, and should fit the cache.
const PILE_BYTES: usize = 4 << 20;

/// With more piles of customers at a time, their pieces would be too small and too many.
const MOST_OPEN_PILES: usize = 256;

/// How baskets are put into piles.
#[derive(Clone, Copy)]
pub struct Piling {
    detail: Detail,
    customer_piles: usize,
    /// A thread closes the pieces of its piles when they have this many bytes.
    open_bytes: usize,
}

impl Piling {
    pub fn new(batches: &[Arc<StoredBatch>], detail: Detail) -> Piling {
        let words: usize = batches.iter().map(|it| 3 * it.entries() + 9 * it.baskets()).sum();
        let bytes = size_of::<u32>()
            * match detail {
                Detail::Sizes => 0,
                Detail::Sums => words,
                Detail::Customers(share) => words / share.shares.get() as usize,
            };
        let slice = cobasket_memory::slice();
        let pile_bytes = (bytes / MOST_OPEN_PILES + 1).max(PILE_BYTES).min(slice);
        let piles = bytes.div_ceil(pile_bytes).max(rayon::current_num_threads());
        Piling { detail, customer_piles: piles, open_bytes: slice.min(4 * pile_bytes) }
    }

    /// How many passes over the baskets it takes to make all the piles.
    pub fn rounds(self) -> usize {
        match self.detail {
            Detail::Sizes => 1,
            _ => self.customer_piles.div_ceil(MOST_OPEN_PILES),
        }
    }

    /// The place of a customer's pile among those of a round, if it is there. Place 0 is for nobody's.
    #[inline]
    fn place(self, customer: u128, round: usize) -> Option<usize> {
        let pile = customer as usize % self.customer_piles;
        let is_asked = !matches!(self.detail, Detail::Customers(share) if !share.has(customer));
        (is_asked && pile / MOST_OPEN_PILES == round).then_some(if customer == 0 {
            0
        } else {
            1 + pile % MOST_OPEN_PILES
        })
    }
}

/// Baskets, in pieces that are on disk if memory is short.
pub struct Pile {
    pub kind: PileKind,
    /// Each basket is its number of items, its items, and unless the pile is of one size, its
    /// [`Receipt`].
    pub pieces: Vec<Stash<u32>>,
}

impl Pile {
    /// Shows `each` the baskets, and holds one piece at a time.
    #[inline]
    pub fn for_each(&self, mut each: impl FnMut(Basket<'_>)) -> Result<(), Shortage> {
        let visit =
            |piece: &Stash<u32>| piece.read().map(|it| baskets(self.kind, &it).for_each(&mut each));
        self.pieces.iter().try_for_each(visit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PileKind {
    /// Baskets of this size.
    Size(usize),
    /// Baskets that have no customer.
    Anonymous,
    /// All the baskets of some customers, who are chosen by their hashes.
    Customers(usize),
}

/// A basket as it is read from a pile.
#[derive(Clone, Copy)]
pub struct Basket<'a> {
    pub items: &'a [u32],
    pub receipt: Receipt<'a>,
}

/// The words of a basket's customer (4), of its total (4), and of each item's value (2).
#[derive(Clone, Copy)]
pub struct Receipt<'a>(&'a [u32]);

impl Basket<'_> {
    /// The number of words that it takes in a piece.
    pub fn words(self) -> usize {
        1 + self.items.len() + self.receipt.0.len()
    }

    /// Adds it to a piece.
    pub fn write(self, piece: &mut Vec<u32>) {
        piece.push(self.items.len() as u32);
        piece.extend(self.items.iter().chain(self.receipt.0));
    }
}

impl Receipt<'_> {
    #[inline]
    pub fn customer(self) -> u128 {
        joined(&self.0[..4])
    }

    #[inline]
    pub fn total(self) -> i128 {
        joined(&self.0[4..8])
    }

    /// The money on the basket's item at this place.
    #[inline]
    pub fn value(self, place: usize) -> i64 {
        joined(&self.0[8 + 2 * place..][..2])
    }
}

#[inline(always)]
fn joined<T: Pod + Default>(words: &[u32]) -> T {
    let mut number = [T::default()];
    cast_slice_mut(&mut number).copy_from_slice(words);
    number[0]
}

/// The baskets of one piece of a pile.
#[inline]
pub fn baskets(kind: PileKind, mut piece: &[u32]) -> impl Iterator<Item = Basket<'_>> {
    std::iter::from_fn(move || {
        let length = *piece.split_off_first()? as usize;
        let receipt_words = if matches!(kind, PileKind::Size(_)) { 0 } else { 8 + 2 * length };
        let items = piece.split_off(..length)?;
        Some(Basket { items, receipt: Receipt(piece.split_off(..receipt_words)?) })
    })
}

/// Makes the piles of one round.
pub fn sort(
    batches: &[Arc<StoredBatch>],
    deriver: Option<&Deriver>,
    tree: &PrefixTree,
    piling: Piling,
    round: usize,
) -> Result<Vec<Pile>, Shortage> {
    let threads = rayon::current_num_threads();
    let sort_share = |batches: &[Arc<StoredBatch>]| {
        let mut sorter = Sorter::new(deriver, tree, piling, round);
        batches.iter().try_for_each(|batch| sorter.add(batch))?;
        sorter.close().map(|()| sorter.closed)
    };
    let shares = batches.par_chunks(batches.len().div_ceil(threads).max(1)).map(sort_share);

    // Only the piles of customers must be whole. The rest stay apart, so that threads can share them.
    let mut piles = BTreeMap::<_, Vec<_>>::new();
    for (share, pieces) in shares.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
        for (kind, piece) in pieces {
            let share = if matches!(kind, PileKind::Customers(_)) { 0 } else { share };
            piles.entry((kind, share)).or_default().push(piece);
        }
    }
    Ok(piles.into_iter().map(|((kind, _), pieces)| Pile { kind, pieces }).collect())
}

struct Sorter<'a> {
    deriver: Option<&'a Deriver>,
    tree: &'a PrefixTree,
    are_by_size: bool,
    piling: Piling,
    round: usize,
    /// The labels of the current basket as it is mined, each once and with its value.
    lines: Vec<(u32, i64)>,
    /// For each derived label, its place in `lines` plus 1, or 0.
    places: Vec<u32>,
    /// By size; or the anonymous pile, and then those of customers.
    open: Vec<Vec<u32>>,
    closed: Vec<(PileKind, Stash<u32>)>,
}

impl<'a> Sorter<'a> {
    fn new(
        deriver: Option<&'a Deriver>,
        tree: &'a PrefixTree,
        piling: Piling,
        round: usize,
    ) -> Self {
        let places = vec![0; deriver.map_or(0, |_| tree.labels())];
        let (are_by_size, (lines, open, closed)) =
            (piling.detail == Detail::Sizes, Default::default());
        Sorter { deriver, tree, are_by_size, piling, round, lines, places, open, closed }
    }

    fn add(&mut self, batch: &StoredBatch) -> Result<(), Shortage> {
        let (receipts, batch) = (batch.receipts()?, batch.read()?);
        let (codes, wants_all) = (&batch.codes[..], self.tree.nodes[0].itemset != NONE);
        for (basket, span) in batch.spans().enumerate() {
            let customer = receipts.customer(basket);
            let place = self.piling.place(customer, self.round);
            if place.is_none() && !self.are_by_size {
                continue;
            }
            let read = span.map(|at| (batch.label_of[codes[at] as usize], receipts.value(at)));
            let total = self.derive(read) + i128::from(receipts.other_value(basket));
            let (size, mut kept) = (self.lines.len(), 0);
            // Each line is written before it is judged, which spares a branch that is hard to foresee.
            for place in 0..size {
                let (label, value) = self.lines[place];
                let item = self.tree.item(label);
                self.lines[kept] = (item, value);
                kept += usize::from(item != NONE);
            }
            if kept == 0 && !wants_all {
                continue;
            }
            let place = place.filter(|_| !self.are_by_size).unwrap_or(size);
            self.open.resize_with(self.open.len().max(place + 1), Vec::new);
            let (pile, lines) = (&mut self.open[place], &self.lines[..kept]);
            pile.push(kept as u32);
            pile.extend(lines.iter().map(|line| line.0));
            if !self.are_by_size {
                pile.extend_from_slice(cast_slice(&[customer, total as u128]));
                lines.iter().for_each(|line| pile.extend_from_slice(cast_slice(&[line.1])));
            }
        }
        let bytes: usize = self.open.iter().map(|pile| size_of_val(&pile[..])).sum();
        if bytes > self.piling.open_bytes { self.close() } else { Ok(()) }
    }

    /// Fills `lines` from the labels that were read. Returns the money on them.
    #[inline]
    fn derive(&mut self, read: impl Iterator<Item = (u32, i64)>) -> i128 {
        let Sorter { lines, places, .. } = self;
        lines.clear();
        let Some(deriver) = self.deriver else {
            lines.extend(read);
            return lines.iter().map(|line| i128::from(line.1)).sum();
        };
        let mut total = 0;
        for (old, value) in read {
            let targets = deriver.targets(old);
            // A product's ancestors have its value too, which the basket took only once.
            total += if targets.is_empty() { 0 } else { i128::from(value) };
            for &label in targets {
                let place = &mut places[label as usize];
                if *place == 0 {
                    lines.push((label, 0));
                    *place = lines.len() as u32;
                }
                let sum = &mut lines[*place as usize - 1].1;
                *sum = sum.saturating_add(value);
            }
        }
        lines.iter().for_each(|line| places[line.0 as usize] = 0);
        total
    }

    fn close(&mut self) -> Result<(), Shortage> {
        for (place, pile) in self.open.iter_mut().enumerate().filter(|it| !it.1.is_empty()) {
            let kind = match place {
                size if self.are_by_size => PileKind::Size(size),
                0 => PileKind::Anonymous,
                number => PileKind::Customers(number),
            };
            let mut piece = std::mem::take(pile);
            piece.shrink_to_fit();
            self.closed.push((kind, Stash::new(piece, Use::Input)?));
        }
        Ok(())
    }
}
