//! Tells a table, whose columns each mean something, from baskets that happen to line up.

use foldhash::{HashMap, HashSet};

use super::cells::{distinct, is_flag, is_whole, share};
use super::sample::{MANY_ROWS, Sample};
use crate::syntax::Syntax;

pub(super) fn is_table(sample: &Sample<'_>) -> bool {
    let (rows, width) = (sample.rows.len(), sample.width());
    if width < 2 {
        return false;
    }
    let has_places = !sample.place_columns().is_empty();
    if sample.has_names && !has_places {
        let is_named =
            |(column, _)| sample.names.get(column).is_some_and(|n: &String| !n.is_empty());
        let has_gaps = share(sample.rows, 20, |row| row.filled().count() < row.cells.len());
        return share(sample.all_items(), 90, is_named)
            && (sample.is_aligned() || has_gaps || keeps_to_columns(sample));
    }
    if !sample.is_aligned() {
        return false;
    }
    let cells = || sample.all_items().map(|(_, cell)| cell);
    let is_matrix = rows > 1 && cells().all(is_flag) && cells().any(|cell| cell == "0");
    let is_narrow = width <= 3;
    match (rows >= MANY_ROWS, sample.syntax) {
        _ if is_matrix => true,
        // As narrow as a file with a row for each item, whose keys and items may overlap.
        (true, _) if is_narrow && !has_places && cells().all(is_whole) => true,
        (true, _) => repeats_in_rows(sample) || (keeps_to_columns(sample) && varies(sample)),
        (false, Syntax::Words) => false,
        (false, _) => rows >= 4 && keeps_to_columns(sample) && varies(sample),
    }
}

/// Whether most values are seen in one column only.
fn keeps_to_columns(sample: &Sample<'_>) -> bool {
    let mut homes: HashMap<&str, Option<usize>> = HashMap::default();
    for (column, cell) in sample.all_items() {
        let home = homes.entry(cell).or_insert(Some(column));
        *home = home.filter(|&home| home == column);
    }
    share(sample.all_items(), 90, |(_, cell)| homes[cell].is_some())
}

/// Whether most rows hold a value twice, as answers to a survey do.
fn repeats_in_rows(sample: &Sample<'_>) -> bool {
    share(sample.rows, 50, |row| {
        distinct(sample.items(row).map(|(_, cell)| cell)).len() < sample.items(row).count()
    })
}

/// Whether there are more kinds of row than any column has values. If not, the rows may be a few
/// baskets repeated.
fn varies(sample: &Sample<'_>) -> bool {
    let kinds: HashSet<_> = sample.rows.iter().map(|row| &row.cells).collect();
    (sample.columns()).all(|column| distinct(sample.cells(column)).len() < kinds.len())
}
