//! Turns typed rows straight into what a loader takes: coded baskets, or pairs of key and item.
//! The baskets are those that the rows' text would give.

use std::sync::Arc;

use super::column::{Column, Form};
use super::leaves::Leaf;
use super::one_hot::{can_read, density, for_each_yes};
use super::slice::Slice;
use crate::coded::TokenWriter;
use crate::error::Result;
use crate::filter::Filter;
use crate::plan::{GroupLabels, Items, Plan};
use crate::syntax::{Row, trim};
use crate::transit::PairWriter;

/// Stands for a label that is not yet in the block.
const UNSEEN: u32 = u32::MAX;

/// About what an item of a one-hot row takes in a block.
const ITEM_BYTES: f64 = 2.0;

pub(super) struct FastPath {
    plan: Arc<Plan>,
    filter: Filter,
    /// The columns whose labels are needed.
    spelled: Vec<usize>,
    /// The columns whose typed values are needed, for conditions, groups and `--value`.
    tested: Vec<usize>,
    /// In the one-hot layout, the columns that are items.
    item_columns: Vec<usize>,
    key_prefix: Option<u32>,
}

impl FastPath {
    /// `None` if the plan needs these columns as text.
    pub fn new(
        plan: &Arc<Plan>,
        filter: &Filter,
        leaves: &[Leaf],
        key_prefix: Option<u32>,
    ) -> Option<FastPath> {
        let (mut spelled, mut item_columns) = (Vec::new(), Vec::new());
        match &plan.items {
            Items::Long { key, item, entry, .. } => {
                spelled.extend(key.iter().chain([item]).chain(entry).chain(&plan.receipt.customer))
            }
            _ if !plan.receipt.is_empty() => return None,
            Items::List { column, .. } if leaves.get(*column)?.depth == 1 => {}
            Items::OneHot { flags, .. } if flags.yes.is_none() => {
                item_columns.extend((0..leaves.len()).filter(|&at| plan.holds_items(at)))
            }
            _ => return None,
        }
        let mut tested: Vec<_> = filter
            .tested()
            .chain(plan.grouped())
            .chain(plan.receipt.factors())
            .chain(plan.receipt.time())
            .collect();
        // Columns past the leaves come from folders.
        [&mut spelled, &mut tested]
            .into_iter()
            .for_each(|it| it.retain(|&column| column < leaves.len()));
        let is_possible = spelled.iter().chain(&tested).all(|&column| leaves[column].depth == 0)
            && item_columns.iter().all(|&column| can_read(&leaves[column]));
        is_possible.then(|| FastPath {
            plan: plan.clone(),
            filter: filter.clone(),
            spelled,
            tested,
            item_columns,
            key_prefix,
        })
    }

    /// About what a row takes in a block.
    pub fn row_bytes(&self, slice: &Slice) -> f64 {
        if self.item_columns.is_empty() {
            return slice.row_bytes();
        }
        let yeses: f64 =
            self.item_columns.iter().map(|&column| density(&slice.columns[column])).sum();
        (yeses + 1.0) * ITEM_BYTES
    }

    /// Encodes a slice as the bytes of a block. `spare` is an allocation to reuse.
    pub fn write(&self, slice: &Slice, mut spare: Vec<u8>) -> Result<Vec<u8>> {
        spare.clear();
        match &self.plan.items {
            Items::Long { item, .. } => self.pairs(slice, *item, spare),
            Items::List { column, .. } => self.lists(slice, &slice.columns[*column], spare),
            _ => self.one_hot(slice, spare),
        }
    }

    /// Calls `each` with the rows that pass the conditions, and their spelled cells.
    #[inline(always)]
    fn for_each_row(
        &self,
        slice: &Slice,
        mut each: impl FnMut(usize, &Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut cells = Row::blank(self.plan.own_columns());
        self.plan.add_folder(&mut cells);
        let has_returns =
            |&column: &usize| slice.columns[column].may_be_negative(slice.rows.clone());
        let tested: Vec<_> =
            self.tested.iter().copied().chain(self.filter.quantity.filter(has_returns)).collect();
        let is_spelled = |at: &usize| {
            self.spelled.contains(at) || tested.contains(at) && !slice.columns[*at].is_only_typed()
        };
        let spelled = slice.used.iter().copied().filter(is_spelled);
        let mut spelled: Vec<_> = spelled.map(|at| (at, &slice.columns[at], None)).collect();
        let mut filtering = self.filter.start(&self.plan, slice.origin.syntax);
        let mut visit = |row| {
            tested.iter().for_each(|&at| cells.set_typed(at, slice.columns[at].typed(row)));
            for (place, column, last) in &mut spelled {
                if let Some(text) = column.stored_text(row)? {
                    cells.set(*place, text);
                    continue;
                }
                // A key is mostly that of the row before.
                let before = std::mem::replace(last, column.identity(row));
                if last.is_none() || *last != before {
                    column.spell(row, cells.cell_mut(*place))?;
                }
            }
            match filtering.admits(&cells)? {
                true => each(row, &cells),
                false => Ok(()),
            }
        };
        slice.rows.clone().try_for_each(|row| visit(row).map_err(|error| slice.locate(row, error)))
    }

    fn pairs(&self, slice: &Slice, item: usize, spare: Vec<u8>) -> Result<Vec<u8>> {
        let mut writer = PairWriter::new(&self.plan, self.key_prefix, spare);
        self.for_each_row(slice, |row, cells| match cells.get(item) {
            "" if slice.is_blank(row) => Ok(()),
            _ => writer.add(cells),
        })?;
        Ok(writer.pairs)
    }

    /// Writes a basket for each row, whose items `fill` adds.
    #[inline(always)]
    fn baskets(
        &self,
        slice: &Slice,
        spare: Vec<u8>,
        mut fill: impl FnMut(usize, &mut TokenWriter) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let mut tokens = TokenWriter::new(spare);
        let mut groups = self.plan.grouping.as_ref().map(GroupLabels::new);
        self.for_each_row(slice, |row, cells| {
            let before = tokens.bytes.len();
            fill(row, &mut tokens)?;
            if tokens.bytes.len() == before && slice.is_blank(row) {
                return Ok(());
            }
            if let Some(groups) = &mut groups {
                tokens.label(groups.of(cells)?.0)?;
            }
            tokens.end_basket();
            Ok(())
        })?;
        Ok(tokens.bytes)
    }

    fn lists(&self, slice: &Slice, lists: &Column, spare: Vec<u8>) -> Result<Vec<u8>> {
        let items = lists.list().expect("this path is for lists");
        let mut seen = vec![UNSEEN; items.dictionary_size().unwrap_or(0)];
        let mut cell = String::new();
        self.baskets(slice, spare, |row, tokens| {
            for item in lists.span(row).filter(|&item| !items.is_null(item)) {
                let known = match &items.form {
                    Form::Integers(value) => {
                        tokens.number(value(item))?;
                        continue;
                    }
                    Form::Indexed(place, _) => seen.get_mut(place(item)),
                    _ => None,
                };
                match known {
                    Some(&mut label) if label != UNSEEN => tokens.again(label),
                    known => {
                        let label = trim(items.text(item, &mut cell)?);
                        if !label.is_empty() {
                            *known.unwrap_or(&mut 0) = tokens.label(label)?;
                        }
                    }
                }
            }
            Ok(())
        })
    }

    fn one_hot(&self, slice: &Slice, spare: Vec<u8>) -> Result<Vec<u8>> {
        let (columns, starts) = self.items_by_row(slice);
        let mut seen = vec![UNSEEN; slice.columns.len()];
        self.baskets(slice, spare, |row, tokens| {
            let place = row - slice.rows.start;
            for column in columns[starts[place]..starts[place + 1]].iter().map(|&it| it as usize) {
                match seen[column] {
                    UNSEEN => seen[column] = tokens.label(self.plan.required_name(column)?)?,
                    label => tokens.again(label),
                }
            }
            Ok(())
        })
    }

    /// The columns that say yes, row after row, and where each row starts among them.
    fn items_by_row(&self, slice: &Slice) -> (Vec<u32>, Vec<usize>) {
        let (mut yeses, mut starts) = (Vec::new(), vec![0; slice.rows.len() + 1]);
        for &column in &self.item_columns {
            for_each_yes(&slice.columns[column], slice.rows.clone(), |row| {
                yeses.push((row as u32, column as u32));
                starts[row] += 1;
            });
        }
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let mut columns = vec![0; yeses.len()];
        for (row, column) in yeses {
            starts[row as usize] -= 1;
            columns[starts[row as usize]] = column;
        }
        (columns, starts)
    }
}
