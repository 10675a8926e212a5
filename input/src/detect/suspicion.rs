//! Looks for signs that rows are something other than baskets of items.
//!
//! A false alarm costs the user one option; a miss gives wrong rules. The thresholds lean
//! accordingly, while letting a few baskets typed by hand through.

use super::cells::{distinct, is_date, is_list, is_number, is_whole, numbered, pattern, share};
use super::fimi;
use super::sample::{MANY_ROWS, Sample};
use super::tabular::is_table;
use crate::error::excerpt;
use crate::syntax::Syntax;

pub(super) enum Suspicion {
    Id(usize),
    Date(usize),
    Size(usize),
    Numbers(usize),
    Lists(usize),
    /// It stands beside the likes of `Item 1` and `Item 2`.
    Other(usize),
    /// Each column has values of its own.
    Table,
    Sequences,
    /// Rows of any length end with a date or an amount.
    Ending,
}

impl Suspicion {
    pub fn describe(&self, sample: &Sample<'_>) -> String {
        let (column, what) = match *self {
            Self::Id(column) => (column, "looks like an id"),
            Self::Date(column) => (column, "looks like a date or time"),
            Self::Size(column) => (column, "looks like the number of items"),
            Self::Numbers(column) => (column, "looks like an id or an amount"),
            Self::Lists(column) => (column, "looks like a list"),
            Self::Other(column) => (column, "looks like a fact about the basket"),
            Self::Ending => {
                return "each row ends with a date or an amount, not an item".to_owned();
            }
            Self::Table => return "the rows look like a table, not baskets".to_owned(),
            Self::Sequences => return "the rows look like sequences or utilities".to_owned(),
        };
        match sample.names[column].as_str() {
            "" => format!("column {} {what}, not an item", column + 1),
            name => format!("the column {} {what}, not an item", excerpt(name)),
        }
    }
}

/// The first sign, if any, that the cells are not all items.
pub(super) fn examine(sample: &Sample<'_>) -> Option<Suspicion> {
    if fimi::is_fimi(sample.rows, sample.syntax) {
        return fimi::examine(sample);
    }
    let is_sequence = |last: &str| matches!(last, "-1" | "-2") || last.contains(':');
    let is_spmf = sample.syntax == Syntax::Words
        && share(sample.rows, 100, |row| {
            is_whole(row.get(0)) && row.filled().any(|(_, cell)| is_sequence(cell))
        });
    if is_spmf {
        return Some(Suspicion::Sequences);
    }
    if let Some((_, suspicion)) = suspect_columns(sample).into_iter().next() {
        return Some(suspicion);
    }
    if has_odd_ending(sample) {
        return Some(Suspicion::Ending);
    }
    is_table(sample).then_some(Suspicion::Table)
}

fn has_odd_ending(sample: &Sample<'_>) -> bool {
    let is_odd = |cell: &str| is_date(cell) || (cell.contains(['.', ',']) && is_number(cell));
    sample.rows.len() > 2
        && share(sample.rows, 90, |row| {
            let cells = sample.items(row).map(|(_, cell)| cell);
            cells.clone().last().is_some_and(is_odd) && !cells.clone().all(is_odd)
        })
}

/// The columns that do not look like items.
pub(super) fn suspect_columns(sample: &Sample<'_>) -> Vec<(usize, Suspicion)> {
    let cells = || sample.all_items();
    let is_alone = |column| cells().all(|(other, _)| other == column);
    let is_all_whole = cells().all(|(_, cell)| is_whole(cell));
    let has_words = !is_all_whole && share(cells(), 5, |(_, cell)| !is_number(cell));
    let leading: Vec<usize> = sample.columns().take(2).collect();

    let places = sample.place_columns();
    let is_beside_places = |column: usize| {
        !places.is_empty() && !places.contains(&column) && !sample.names[column].is_empty()
    };

    let by_cells = |column: usize| {
        let mostly = |test: fn(&str) -> bool| share(sample.cells(column), 90, test);
        if is_all_whole && !leading.contains(&column)
            || sample.rows.len() < 2 - usize::from(sample.has_names)
            || !share(sample.rows, 80, |row| !row.get(column).is_empty())
            || is_alone(column)
        {
            None
        } else if mostly(is_date) {
            Some(Suspicion::Date(column))
        } else if is_size(sample, column) {
            Some(Suspicion::Size(column))
        } else if leading.first() == Some(&column) && is_id(sample, column) {
            Some(Suspicion::Id(column))
        } else if is_all_whole {
            None
        } else if mostly(is_number) && (has_words || is_fractions(sample, column)) {
            Some(Suspicion::Numbers(column))
        } else if is_lists(sample, column) {
            Some(Suspicion::Lists(column))
        } else {
            None
        }
    };
    let suspect = |column| {
        let by_name = || is_beside_places(column).then_some(Suspicion::Other(column));
        Some((column, by_cells(column).or_else(by_name)?))
    };
    sample.columns().filter_map(suspect).collect()
}

fn is_fractions(sample: &Sample<'_>, column: usize) -> bool {
    share(sample.cells(column), 30, |cell| cell.contains(['.', ',']))
}

/// Labels may hold commas too, but then they recur whole, and in other columns.
pub(super) fn is_lists(sample: &Sample<'_>, column: usize) -> bool {
    let cells = sample.cells(column);
    let elsewhere = || distinct(other_cells(sample, column));
    share(cells.clone(), 40, |cell| is_list(cell) && !is_number(cell) && !is_date(cell))
        && distinct(cells.clone()).len() * 2 > cells.clone().count()
        && (sample.has_names || sample.rows.len() > 2)
        && elsewhere().is_disjoint(&distinct(cells.filter(|cell| is_list(cell))))
}

fn other_cells<'a>(sample: &'a Sample<'_>, column: usize) -> impl Iterator<Item = &'a str> + Clone {
    let cells = sample.all_items();
    cells.filter_map(move |(other, cell)| (other != column).then_some(cell))
}

/// Whether each cell counts the items after it.
fn is_size(sample: &Sample<'_>, column: usize) -> bool {
    sample.rows.len() >= 4
        && share(sample.rows, 95, |row| {
            row.get(column).parse() == Ok(sample.items(row).filter(|(c, _)| *c > column).count())
        })
        && distinct(sample.cells(column)).len() > 1
}

fn is_id(sample: &Sample<'_>, column: usize) -> bool {
    let (cells, rows) = (sample.cells(column), sample.rows.len());
    let others = other_cells(sample, column);

    // It counts up in even steps, perhaps run together with the first item, as in `T1: tea`.
    let serial = |cell: &str| Some(i128::from(numbered(cell.split([' ', ':']).next()?)?.1));
    let serials: Option<Vec<i128>> = cells.clone().map(serial).collect();
    let counts_up = serials.filter(|all| all.len() >= 4).is_some_and(|all| {
        let step = all[1] - all[0];
        step > 0 && share(all.windows(2), 90, |pair| pair[1] - pair[0] == step)
    });

    // It is a series such as T1, T2 to which no item belongs.
    let series = cells.clone().next().filter(|cell| numbered(cell).is_some());
    let is_own_series = series.and_then(pattern).is_some_and(|series| {
        share(cells.clone(), 90, |cell| pattern(cell) == Some(series))
            && share(others.clone(), 90, |cell| pattern(cell) != Some(series))
    });

    // Items recur, and its values are not among them: they are seen once, or only here.
    let is_apart = || {
        let (values, items) = (distinct(cells.clone()), distinct(others.clone()));
        let is_absent = |percent| share(&values, percent, |value| !items.contains(value));
        // Sorted FIMI rows may well start with items that are always first.
        let is_customer = || {
            sample.syntax != Syntax::Words
                && values.len() > 2
                && is_absent(100)
                && !sample.is_aligned()
        };
        items.len() * 2 < others.clone().count()
            && (values.len() * 100 >= rows * 90 && is_absent(75) || is_customer())
    };
    counts_up || is_own_series || (rows >= MANY_ROWS && is_apart())
}
