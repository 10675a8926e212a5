//! Converts results on all threads, and hands them over in order and in bounded memory.

use std::ops::ControlFlow;

use rayon::prelude::*;

use super::{OwnedRow, Row, Rows};
use crate::trie::Part;

const SORTED_IN_A_PART: usize = 1024;

/// Some of the results, in parts that can be visited at the same time.
pub enum Chunk<'r, 'a> {
    /// As they were found.
    Found(&'r Rows<'a>),
    /// Best first.
    Sorted(Vec<OwnedRow>),
}

impl<'a> Chunk<'_, 'a> {
    /// The number of parts.
    pub fn parts(&self) -> usize {
        match self {
            Chunk::Found(rows) => rows.parts(),
            Chunk::Sorted(rows) => rows.len().div_ceil(SORTED_IN_A_PART),
        }
    }

    /// Calls `each` with the rows of one part, until it breaks.
    #[inline]
    pub fn visit(&self, part: usize, mut each: impl FnMut(&Row<'_>) -> ControlFlow<()>) {
        match self {
            Chunk::Found(rows) => rows.visit(part, each),
            Chunk::Sorted(rows) => {
                let mut rows = rows[part * SORTED_IN_A_PART..].iter().take(SORTED_IN_A_PART);
                let _ = rows.try_for_each(|row| each(&row.as_row()));
            }
        }
    }

    /// See [`Rows::plain_itemsets`].
    pub fn plain_itemsets(&self, part: usize) -> Option<Part<'a>> {
        match self {
            Chunk::Found(rows) => rows.plain_itemsets(part),
            Chunk::Sorted(_) => None,
        }
    }

    /// Adds rows to batches on all threads, and hands those to `write` in order. Returns the number of rows.
    pub fn for_each_batch<B: Default + Send, E>(
        &self,
        add: impl Fn(&mut B, &Row<'_>) + Sync,
        mut write: impl FnMut(B) -> Result<(), E>,
    ) -> Result<u64, E> {
        let most = (cobasket_memory::slice() / 2 / OwnedRow::BYTES) as u64;
        // A part with too many rows to wait in memory gives `None`, and is converted again later.
        let convert = |part| {
            let (mut batch, mut rows) = (B::default(), 0);
            self.visit(part, |row| {
                add(&mut batch, row);
                rows += 1;
                if rows > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            (rows <= most).then_some((batch, rows))
        };
        let (step, mut total) = (4 * rayon::current_num_threads(), 0);
        for first in (0..self.parts()).step_by(step) {
            let parts = first..self.parts().min(first + step);
            let converted: Vec<_> = parts.clone().into_par_iter().map(convert).collect();
            for (part, converted) in parts.zip(converted) {
                total += match converted {
                    Some((batch, rows)) => write(batch).map(|()| rows)?,
                    None => self.write_in_batches(part, most, &add, &mut write)?,
                };
            }
        }
        Ok(total)
    }

    /// Converts and writes one part on this thread, `size` rows at a time. Returns its rows.
    fn write_in_batches<B: Default, E>(
        &self,
        part: usize,
        size: u64,
        add: impl Fn(&mut B, &Row<'_>),
        mut write: impl FnMut(B) -> Result<(), E>,
    ) -> Result<u64, E> {
        let (mut batch, mut rows, mut written) = (B::default(), 0, Ok(()));
        self.visit(part, |row| {
            add(&mut batch, row);
            rows += 1;
            if rows % size == 0 {
                written = write(std::mem::take(&mut batch));
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        written.and_then(|()| write(batch)).map(|()| rows)
    }
}
