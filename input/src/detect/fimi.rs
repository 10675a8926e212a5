//! Whole numbers and spaces are FIMI, unless they plainly have a key or are a 0/1 matrix.

use foldhash::HashSet;

use super::cells::{distinct, is_whole, share};
use super::sample::{MANY_ROWS, Sample};
use super::suspicion::Suspicion;
use crate::chunk::Record;
use crate::syntax::Syntax;

pub(super) fn is_fimi(rows: &[Record<'_>], syntax: Syntax) -> bool {
    syntax == Syntax::Words && rows.iter().flat_map(Record::filled).all(|(_, cell)| is_whole(cell))
}

/// The first sign that such a file is not FIMI. The name `.dat` says that it is,
/// and only the plainest sign outweighs that.
pub(super) fn examine(sample: &Sample<'_>) -> Option<Suspicion> {
    let column = sample.columns().next()?;
    let keys: Vec<&str> = sample.cells(column).collect();
    let has_many_rows = sample.rows.len() >= MANY_ROWS;
    let is_narrow = has_many_rows && sample.is_aligned() && sample.width() <= 3;
    if is_narrow && has_runs(sample, &keys) {
        return Some(Suspicion::Id(column));
    }
    if sample.is_dat {
        return None;
    }
    if sample.is_aligned()
        && sample.width() > 2
        && sample.all_items().all(|(_, cell)| matches!(cell, "0" | "1"))
    {
        return Some(Suspicion::Table);
    }
    let is_id = has_many_rows && sample.width() > 1 && counts_up(&keys)
        || is_narrow && is_shuffled_key(sample, column, &keys);
    is_id.then_some(Suspicion::Id(column))
}

fn counts_up(keys: &[&str]) -> bool {
    let step = |pair: &[&str]| Some(pair[1].parse::<i128>().ok()? - pair[0].parse::<i128>().ok()?);
    let first_step = keys.windows(2).next().and_then(step).filter(|&step| step > 0);
    first_step.is_some() && share(keys.windows(2), 90, |pair| step(pair) == first_step)
}

/// A key does not come back after its run, and its rows differ; a repeated basket's do not.
fn has_runs(sample: &Sample<'_>, keys: &[&str]) -> bool {
    let runs = keys.chunk_by(|a, b| a == b).count();
    let kinds_of_row = sample.rows.iter().map(|row| &row.cells).collect::<HashSet<_>>().len();
    runs > 1
        && distinct(keys.iter().copied()).len() * 10 >= runs * 9
        && runs * 10 <= kinds_of_row * 8
        && kinds_of_row * 2 > keys.len()
}

/// Keys take many values, and few of them are also items.
fn is_shuffled_key(sample: &Sample<'_>, column: usize, keys: &[&str]) -> bool {
    let others = sample.all_items().filter(|&(other, _)| other != column).map(|(_, cell)| cell);
    let (keys, items) = (distinct(keys.iter().copied()), distinct(others.clone()));
    let items_recur = !items.is_empty() && items.len() * 10 <= others.count() * 9;
    keys.len() >= MANY_ROWS / 2 && items_recur && share(&keys, 75, |key| !items.contains(key))
}
