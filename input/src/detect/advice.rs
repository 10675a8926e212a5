//! Words a refusal: what is in doubt, and the options for each way of reading the file.

use super::Sample;
use super::cells::{distinct, is_date, is_flag, is_named, is_number, share};
use super::suspicion::{self, Suspicion};
use crate::columns;
use crate::error::InputError;

/// Words in the names of columns, likeliest first. They order suggestions, and decide no layout.
pub(super) const KEY_NAMES: [&str; 8] =
    ["basket", "invoice", "receipt", "transaction", "order", "ticket", "bill", "tid"];
const ITEM_NAMES: [&str; 7] = ["description", "product", "item", "article", "goods", "sku", "name"];

pub(super) fn refuse(
    sample: &Sample<'_>,
    suspicion: &Suspicion,
    is_header_unclear: bool,
) -> InputError {
    let mut error = doubt(sample, suspicion);
    let header = if is_header_unclear { " --header" } else { "" };
    if !matches!(suspicion, Suspicion::Sequences | Suspicion::Ending) {
        for (options, meaning) in readings(sample) {
            error = error.hint(format!("{options}{header}  (if {meaning})"));
        }
    }
    let header = if is_header_unclear { " --no-header" } else { "" };
    error.hint(format!("--layout baskets{header}  (if every cell is an item)"))
}

pub(super) fn refuse_id(sample: &Sample<'_>, column: usize) -> InputError {
    doubt(sample, &Suspicion::Id(column)).hint(ignore(sample, &[column]))
}

fn doubt(sample: &Sample<'_>, suspicion: &Suspicion) -> InputError {
    let error = InputError::new(suspicion.describe(sample));
    match sample.rows.first() {
        Some(row) if !sample.has_names => error.note("first row", columns::list(&row.to_strings())),
        _ => error.note("columns", columns::list(&sample.names)),
    }
}

/// The options for each layout that fits, with what they take the file to be.
fn readings(sample: &Sample<'_>) -> Vec<(String, &'static str)> {
    let suspects = suspicion::suspect_columns(sample);
    let odd: Vec<usize> = suspects.iter().map(|(column, _)| *column).collect();
    let is_all = |column, test: fn(&str) -> bool| sample.cells(column).all(test);
    let (flags, not_flags): (Vec<_>, Vec<_>) = sample.columns().partition(|&c| is_all(c, is_flag));
    let has_places = !sample.place_columns().is_empty();
    let is_aligned = sample.is_aligned();
    let cells = sample.all_items();
    let is_quantities = share(cells, 30, |(_, cell)| cell == "0")
        && sample.columns().skip(1).all(|c| is_all(c, is_number));

    let (mut readings, mut is_keyed) = (Vec::new(), true);
    if let Some(column) = sample.columns().find(|&c| suspicion::is_lists(sample, c)) {
        let options = format!("--items {}", sample.argument(&[column]));
        readings.push((options, "that column lists each basket's items"));
    }
    if sample.has_names && (is_quantities || (flags.len() > 1 && flags.len() > not_flags.len())) {
        let is_id = |(_, suspicion): &&(usize, Suspicion)| matches!(suspicion, Suspicion::Id(_));
        let ids = suspects.iter().filter(is_id).map(|(column, _)| *column);
        let others = if is_quantities { ids.collect() } else { not_flags };
        let options = format!("--layout one-hot {}", ignore(sample, &others));
        readings.push((options.trim_end().to_owned(), "each column is an item"));
    } else if !odd.is_empty() && odd.len() < sample.columns().count() && (has_places || !is_aligned)
    {
        readings.push((ignore(sample, &odd), "the other cells are each basket's items"));
    } else if readings.is_empty() || sample.columns().count() > 3 {
        let starts_with_id = matches!(suspects.first(), Some((_, Suspicion::Id(_))));
        is_keyed = starts_with_id || named(sample, &KEY_NAMES, &[]).is_some();
        let long = (long_options(sample, &[], None), "there is a row for each item");
        readings.insert(if is_keyed { 0 } else { readings.len() }, long);
        if !odd.is_empty() && sample.columns().count() > odd.len() + 1 && !sample.has_names {
            let options = format!("--layout baskets {}", ignore(sample, &odd));
            readings.push((options, "the other cells are each basket's items"));
        }
    }
    if sample.has_names && (is_aligned || !has_places) {
        let table = ("--layout table".to_owned(), "items are column=value, and ranges of numbers");
        readings.insert(readings.len() - usize::from(!is_keyed), table);
    }
    readings
}

fn ignore(sample: &Sample<'_>, columns: &[usize]) -> String {
    match columns {
        [] => String::new(),
        _ => format!("--ignore {}", sample.argument(&[&sample.ignored, columns].concat())),
    }
}

fn named(sample: &Sample<'_>, words: &[&str], taken: &[usize]) -> Option<usize> {
    let is_free = |c: &usize| !taken.contains(c) && !share(sample.cells(*c), 90, is_date);
    words.iter().find_map(|word| {
        (sample.columns().filter(is_free)).find(|&c| is_named(&sample.names[c], &[word]))
    })
}

/// `--basket` and `--item`, with likely columns where the user has given none.
pub(super) fn long_options(sample: &Sample<'_>, key: &[usize], item: Option<usize>) -> String {
    let taken = item.as_slice();
    let likely_key = || {
        let first = sample.columns().find(|column| !taken.contains(column));
        vec![named(sample, &KEY_NAMES, taken).or(first).unwrap_or(0)]
    };
    let key = if key.is_empty() { likely_key() } else { key.to_vec() };
    let likeness = |&column: &usize| {
        let is_words = share(sample.cells(column), 50, |c| !is_number(c) && !is_date(c));
        (is_words, distinct(sample.cells(column)).len())
    };
    let item = (item.or_else(|| named(sample, &ITEM_NAMES, &key)))
        .or_else(|| (sample.columns().filter(|c| !key.contains(c))).max_by_key(likeness));
    let item = item.map_or("COL".to_owned(), |item| sample.argument(&[item]));
    format!("--basket {} --item {item}", sample.argument(&key))
}
