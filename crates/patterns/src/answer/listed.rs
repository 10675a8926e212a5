//! Results that are kept one by one, because no tree of itemsets can give them again.

use std::ops::ControlFlow;

use cobasket_memory::{Shortage, Stash, Use};

use super::row::{OwnedRow, Row};
use super::spill::{decode, encode};

const ROWS_IN_A_PART: usize = 1024;

/// Rows, which go to disk if memory is short.
#[derive(Default)]
pub struct Listed {
    parts: Vec<Stash<u8>>,
    rows: u64,
    /// They are in the order in which they are to be written.
    pub is_in_order: bool,
}

impl Listed {
    /// Lists these rows.
    pub fn of(rows: Vec<OwnedRow>, is_in_order: bool) -> Result<Listed, Shortage> {
        let mut listed = Listed { is_in_order, ..Listed::default() };
        listed.extend(rows).map(|()| listed)
    }

    /// Adds rows at the end.
    pub fn extend(&mut self, rows: Vec<OwnedRow>) -> Result<(), Shortage> {
        self.rows += rows.len() as u64;
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let mut bytes = Vec::new();
            rows.by_ref().take(ROWS_IN_A_PART).for_each(|row| encode(row, &mut bytes));
            bytes.shrink_to_fit();
            self.parts.push(Stash::new(bytes, Use::Index)?);
        }
        Ok(())
    }

    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub(super) fn parts(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn visit(
        &self,
        part: usize,
        mut each: impl FnMut(&Row<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let bytes = self.parts[part].read().unwrap_or_else(|shortage| shortage.unwind());
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            each(&decode(&mut rest).expect("`extend` wrote it").as_row())?;
        }
        ControlFlow::Continue(())
    }
}
