//! `--fill-down`, for files that give a value once and leave its cell blank in the rows below.

use cobasket_common::Hint;

use crate::chunk::{Chunk, Origin, SampleRow};
use crate::error::{InputError, Result, excerpt};
use crate::filter::Filter;
use crate::plan::{Items, Plan, is_total};
use crate::syntax::{Row, RowWriter};
use crate::value::Typed;

/// Fills the blank cells of a file's rows, which it must be given in order.
pub(crate) struct Filler {
    /// The columns to fill. The first `key` of them identify the basket.
    columns: Vec<LastValue>,
    key: usize,
}

/// The last value in a column.
struct LastValue {
    column: usize,
    text: String,
    typed: Option<Typed>,
    /// Each basket states its own value, so none is carried into the next basket.
    is_per_basket: bool,
}

/// Copies the row's `key` cells into `last`, except blank ones. Returns whether the key changed.
pub(crate) fn update_key<'r>(last: &mut [&'r str], key: &[usize], row: &'r Row<'_>) -> bool {
    let mut is_new = false;
    for (&column, last) in key.iter().zip(last).filter(|it| !row.get(*it.0).is_empty()) {
        is_new |= std::mem::replace(last, row.get(column)) != row.get(column);
    }
    is_new
}

/// The runs of rows that have one key, where a blank part repeats that above.
fn baskets<'r, 'a>(rows: &'r [SampleRow<'a>], key: &'r [usize]) -> Vec<&'r [SampleRow<'a>]> {
    let (mut last, mut starts) = (vec![""; key.len()], Vec::new());
    for (place, row) in rows.iter().enumerate() {
        starts.extend((update_key(&mut last, key, row) || place == 0).then_some(place));
    }
    starts.push(rows.len());
    starts.windows(2).map(|ends| &rows[ends[0]..ends[1]]).collect()
}

/// Whether baskets of several rows have a value in the first, and never in the others.
fn is_on_first_rows(baskets: &[&[SampleRow<'_>]], column: usize) -> bool {
    let long = || baskets.iter().filter(|rows| rows.len() > 1);
    let stated = long().filter(|rows| !rows[0].get(column).is_empty()).count();
    long().flat_map(|rows| &rows[1..]).all(|row| row.get(column).is_empty())
        && (stated > 1 || stated == 1 && long().count() == 1)
}

/// Whether a basket repeats the value of the one before, which merged cells never do.
fn is_restated(baskets: &[&[SampleRow<'_>]], column: usize) -> bool {
    let stated: Vec<&str> =
        baskets.iter().map(|rows| rows[0].get(column)).filter(|it| !it.is_empty()).collect();
    is_on_first_rows(baskets, column) && stated.windows(2).any(|pair| pair[0] == pair[1])
}

/// Whether every row has its key but only a basket's first has its other fields, as web shops
/// export.
fn has_basket_fields(plan: &Plan, baskets: &[&[SampleRow<'_>]]) -> bool {
    let key = plan.key();
    !key.iter().any(|&column| is_on_first_rows(baskets, column))
        && (0..plan.own_columns()).any(|column| is_restated(baskets, column))
}

/// Refuses a long file in which a key, a condition or a group would see only first rows, or a
/// condition might drop the only row that names a customer or a time.
pub(crate) fn refuse_unfilled(plan: &Plan, filter: &Filter, rows: &[SampleRow<'_>]) -> Result<()> {
    let Items::Long { key, item, .. } = &plan.items else { return Ok(()) };
    let is_known =
        |column| filter.conditions.iter().any(|(_, it)| it.column == column && it.drops_blanks());
    let lacks = |&column: &usize| {
        !is_known(column)
            && rows.iter().any(|row| {
                row.get(column).is_empty()
                    && !row.get(*item).is_empty()
                    && !row.iter().any(is_total)
            })
    };
    let once = plan.receipt.customer.into_iter().chain(plan.receipt.time());
    let once = once.filter(|_| !filter.conditions.is_empty());
    let needed = key.iter().copied().chain(filter.tested()).chain(plan.grouped()).chain(once);
    let mut lacking = needed.filter(lacks).peekable();
    if lacking.peek().is_none() {
        return Ok(());
    }
    let baskets = baskets(rows, key);
    let is_unseen = |column| {
        rows.iter().all(|row| row.get(column).is_empty())
            && !key.contains(&column)
            && has_basket_fields(plan, &baskets)
    };
    let Some(column) = lacking.find(|&it| is_on_first_rows(&baskets, it) || is_unseen(it)) else {
        return Ok(());
    };
    let name = excerpt(&crate::columns::spelling(&plan.names, column));
    let cause = format!("the column {name} is blank in all but the first row of each basket");
    let error = InputError::new(cause)
        .suggest([Hint::flag("fill-down")], "to give its other rows that value");
    Err(if key.contains(&column) { plan.skippable(error, column, "") } else { error })
}

impl Filler {
    /// Decides from the file's first `rows` how each column is filled.
    pub fn new(plan: &Plan, filter: &Filter, rows: &[SampleRow<'_>]) -> Filler {
        let key = plan.key();
        let baskets = if key.is_empty() { Vec::new() } else { baskets(rows, key) };
        let has_fields = has_basket_fields(plan, &baskets);
        let others = filter
            .tested()
            .chain(plan.grouped())
            .chain(
                plan.receipt
                    .time()
                    .filter(|&time| filter.tested().chain(plan.grouped()).all(|it| it != time)),
            )
            .filter(|it| !key.contains(it) && !plan.holds_items(*it));
        let above = |column| {
            // Only merged cells reach into the next basket, and those are never blank at the top.
            let states = |rows: &&[SampleRow<'_>]| !rows[0].get(column).is_empty();
            let is_merged = baskets.first().is_none_or(states)
                && (baskets.len() < 2 || !baskets.iter().all(states));
            let is_per_basket = !key.contains(&column)
                && (has_fields || !is_merged || is_restated(&baskets, column));
            LastValue { column, text: String::new(), typed: None, is_per_basket }
        };
        let mut columns: Vec<_> = key.iter().copied().chain(others).map(above).collect();
        // A basket with no customer is common, so none is taken from the basket before.
        let is_new =
            |column: &usize| !key.is_empty() && columns.iter().all(|it| it.column != *column);
        let customer = plan.receipt.customer.filter(is_new);
        columns.extend(customer.map(|it| LastValue { is_per_basket: true, ..above(it) }));
        Filler { columns, key: key.len() }
    }

    /// The columns whose values may pass from one basket of a long file to the next.
    pub fn carried(&self) -> impl Iterator<Item = usize> {
        self.columns[self.key..]
            .iter()
            .filter(|it| self.key > 0 && !it.is_per_basket)
            .map(|it| it.column)
    }

    pub fn fill_row(&mut self, row: &mut Row<'_>) {
        // A row of totals is left with its blank key, to be refused.
        if self.columns[..self.key].iter().any(|it| row.get(it.column).is_empty())
            && row.iter().any(is_total)
        {
            return;
        }
        let mut is_new = false;
        for (place, above) in self.columns.iter_mut().enumerate() {
            let cell = row.cell(above.column);
            if !cell.is_blank() || is_new && above.is_per_basket {
                is_new |= place < self.key && cell.text != above.text;
                cell.text.clone_into(&mut above.text);
                above.typed = cell.typed.copied();
            } else {
                row.fill(above.column, &above.text, above.typed);
            }
        }
    }

    /// Rewrites a chunk as numbered rows.
    pub fn fill(&mut self, plan: &Plan, origin: &Origin, chunk: Chunk) -> Result<Chunk> {
        let mut filled = RowWriter::default();
        origin.for_each_row(&chunk, |row, line| {
            plan.add_folder(row);
            if !plan.is_data(row, origin.syntax)? {
                return Ok(());
            }
            self.fill_row(row);
            filled.row(line, plan.own_cells(row));
            Ok(())
        })?;
        Ok(Chunk { bytes: filled.finish(), ..chunk })
    }
}
