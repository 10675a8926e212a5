//! Whole numbers and spaces are FIMI, unless they plainly have a row for each item.

use foldhash::HashSet;

use super::cells::{distinct, is_whole, share};
use super::sample::{MANY_ROWS, Sample};
use crate::chunk::Record;
use crate::syntax::Syntax;

pub(super) fn is_fimi(rows: &[Record<'_>], syntax: Syntax) -> bool {
    syntax == Syntax::Words && rows.iter().flat_map(Record::filled).all(|(_, cell)| is_whole(cell))
}

/// The first of two or three columns, if it counts up or comes in runs as a basket's key does.
pub(super) fn key_column(sample: &Sample<'_>) -> Option<usize> {
    let is_narrow = sample.rows.len() >= MANY_ROWS && sample.is_aligned() && sample.width() <= 3;
    let column = sample.columns().next().filter(|_| is_narrow)?;
    let keys: Vec<&str> = sample.cells(column).collect();

    let step = |pair: &[&str]| Some(pair[1].parse::<i128>().ok()? - pair[0].parse::<i128>().ok()?);
    let first_step = keys.windows(2).next().and_then(step).filter(|&step| step > 0);
    let counts_up = first_step.is_some() && share(keys.windows(2), 90, |p| step(p) == first_step);

    // A key does not come back after its run, and its rows differ; a repeated basket's do not.
    let runs = keys.chunk_by(|a, b| a == b).count();
    let kinds_of_row = sample.rows.iter().map(|row| &row.cells).collect::<HashSet<_>>().len();
    let has_runs = runs > 1
        && distinct(keys.iter().copied()).len() * 10 >= runs * 9
        && runs * 10 <= kinds_of_row * 8
        && kinds_of_row * 2 > keys.len();
    (counts_up || has_runs).then_some(column)
}
