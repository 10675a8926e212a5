//! Results best first, in bounded memory: a few by selection, many by merging
//! sorted runs from disk.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use cobasket_common::{Error, ItemId};
use cobasket_memory::{Lease, Shortage};

use super::row::{OwnedRow, Row};
use super::rows::Rows;
use super::spill::{Run, Spilled};
use crate::measure::Measure;
use crate::vocabulary::Vocabulary;

/// The most bytes of rows that a thread holds.
const BYTES_IN_A_RUN: usize = 48 << 20;

/// What a row takes besides its items, with its copy on the way to disk.
const BYTES_FOR_A_ROW: usize = size_of::<OwnedRow>() + 160;

/// The order of results: by a measure, then by lift for rules, then by count, labels and group.
#[derive(Clone, Copy)]
struct Order<'a> {
    measure: Measure,
    /// The least comes first, as it is the strongest link of items that are bought apart.
    is_reversed: bool,
    vocabulary: &'a Vocabulary,
}

/// The part of the order that is in numbers, greatest first.
type Merits = (f64, f64, u64);

impl<'a> Order<'a> {
    #[inline]
    fn merits(self, row: &Row<'_>) -> Merits {
        let lift = if row.consequent.is_empty() { 0.0 } else { Measure::Lift.merit(row.figures) };
        let first =
            if self.measure == Measure::Lift { lift } else { self.measure.merit(row.figures) };
        let first = if self.is_reversed && first > f64::NEG_INFINITY { -first } else { first };
        (first, lift, row.figures.counts.both.0)
    }

    #[inline]
    fn compare(self, merits: Merits, row: &Row<'_>, other: &Ranked<'_>) -> Ordering {
        other.merits.partial_cmp(&merits).expect("no merit is NaN").then_with(|| {
            let (other, rank) =
                (other.row.as_row(), |item: ItemId| self.vocabulary.label_rank(item));
            (row.antecedent_items().map(rank).cmp(other.antecedent_items().map(rank)))
                .then_with(|| {
                    row.consequent_items().map(rank).cmp(other.consequent_items().map(rank))
                })
                .then(row.group.cmp(&other.group))
        })
    }

    fn rank(self, row: OwnedRow, run: usize) -> Ranked<'a> {
        Ranked { merits: self.merits(&row.as_row()), row: Box::new(row), order: self, run }
    }
}

/// A row that compares as greater the better it is.
struct Ranked<'a> {
    merits: Merits,
    row: Box<OwnedRow>,
    order: Order<'a>,
    /// While merging, the run that it came from.
    run: usize,
}

impl Ord for Ranked<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order.compare(self.merits, &self.row.as_row(), other).reverse()
    }
}

impl PartialOrd for Ranked<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked<'_> {}

/// What one thread has kept.
#[derive(Default)]
struct Kept<'a> {
    rows: Vec<Ranked<'a>>,
    /// The number of items in the longest row.
    longest: usize,
    /// A row that is known not to be among the best, so neither is anything worse.
    bar: Option<Ranked<'a>>,
    spilled: Vec<Spilled>,
    error: Option<Shortage>,
}

impl Kept<'_> {
    /// Makes room by dropping what cannot be among the best, or else by moving the rows to disk.
    fn make_room(&mut self, limit: usize, bytes: usize) -> Result<(), Shortage> {
        if self.rows.len() / 2 > limit {
            self.rows.select_nth_unstable_by(limit, |a, b| b.cmp(a));
            self.rows.truncate(limit + 1);
            self.bar = self.rows.pop();
        } else if self.rows.len() * (BYTES_FOR_A_ROW + self.longest * size_of::<u64>()) > bytes {
            self.longest = 0;
            self.spilled.push(Spilled::write(take_sorted(&mut self.rows))?);
        }
        Ok(())
    }
}

fn take_sorted<'a>(rows: &mut Vec<Ranked<'a>>) -> impl Iterator<Item = OwnedRow> + Send + use<'a> {
    rows.sort_unstable();
    std::mem::take(rows).into_iter().rev().map(|ranked| *ranked.row)
}

/// The best rows, best first.
pub struct Sorted<'a> {
    /// The number of rows before any limit.
    pub total: u64,
    left: usize,
    runs: Vec<Run<'a>>,
    heads: BinaryHeap<Ranked<'a>>,
    /// The memory of the runs that are not on disk.
    _lease: Lease,
}

impl<'a> Rows<'a> {
    /// The first `limit` rows by `measure`, or by the query's [usual order](crate::Query::usual_order).
    pub fn sorted(&self, measure: Option<Measure>, limit: usize) -> Result<Sorted<'a>, Error> {
        self.sorted_where(measure, limit, |_| true)
    }

    /// As [`sorted`](Self::sorted), of only some rows. The total is still of all.
    pub(super) fn sorted_where(
        &self,
        measure: Option<Measure>,
        limit: usize,
        is_wanted: impl Fn(&Row<'_>) -> bool + Sync,
    ) -> Result<Sorted<'a>, Error> {
        let measure = measure.unwrap_or(self.query.usual_order());
        let is_reversed = self.query.pairs.is_some_and(|it| it.apart)
            && matches!(measure, Measure::Lift | Measure::AdjustedLift | Measure::ExtraValue);
        let order = Order { measure, is_reversed, vocabulary: self.vocabulary };
        let (threads, slice) = (rayon::current_num_threads(), cobasket_memory::slice());
        let lease = Lease::up_to((threads * BYTES_IN_A_RUN).min(cobasket_memory::room() / 2));
        let bytes_in_a_run = (lease.bytes() / threads).max(slice);
        // Rows can be passed over unseen only if their number is known without them.
        let known_total = self.known_count().filter(|_| order.measure == Measure::Count);
        let folded = self.fold(Kept::default, |kept, row| {
            if is_wanted(row)
                && kept
                    .bar
                    .as_ref()
                    .is_none_or(|bar| order.compare(order.merits(row), row, bar).is_lt())
            {
                kept.rows.push(order.rank(Row::to_owned(*row), 0));
                kept.longest = kept.longest.max(row.items.len());
                kept.error = kept.make_room(limit, bytes_in_a_run).err();
                if let Some(bar) = kept.bar.as_ref().filter(|_| known_total.is_some()) {
                    self.beaten_count
                        .fetch_max(bar.row.figures.counts.both.0.saturating_sub(1), Relaxed);
                }
            }
            if kept.error.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.beaten_count.store(0, Relaxed);
        let (kept, seen) = folded?;

        let total = known_total.unwrap_or(seen);
        let (runs, heads) = Default::default();
        let mut sorted = Sorted { total, left: limit, runs, heads, _lease: lease };
        let spilled: usize = kept.iter().map(|kept| kept.spilled.len()).sum();
        let buffer_bytes = (threads * slice / spilled.max(1)).clamp(1 << 8, 1 << 15);
        for mut kept in kept {
            kept.error.map_or(Ok(()), Err)?;
            sorted.runs.extend(kept.spilled.into_iter().map(|run| run.into_run(buffer_bytes)));
            sorted.runs.push(Box::new(take_sorted(&mut kept.rows).map(Ok)));
        }
        for (index, run) in sorted.runs.iter_mut().enumerate() {
            sorted.heads.extend(run.next().transpose()?.map(|row| order.rank(row, index)));
        }
        Ok(sorted)
    }
}

impl Iterator for Sorted<'_> {
    type Item = Result<OwnedRow, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        let mut best = self.heads.peek_mut()?;
        let (order, run) = (best.order, best.run);
        Some(match self.runs[run].next() {
            Some(Ok(row)) => Ok(*std::mem::replace(&mut *best, order.rank(row, run)).row),
            Some(Err(error)) => Err(error),
            None => Ok(*PeekMut::pop(best).row),
        })
    }
}
