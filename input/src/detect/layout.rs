//! Chooses where in a row the items are.

use super::advice::KEY_NAMES;
use super::cells::{
    LIST_SEPARATORS, distinct, is_date, is_flag, is_list, is_named, is_whole, share,
};
use super::{Sample, advice, stated_layout, suspicion, table};
use crate::chunk::Record;
use crate::columns::{self, find_column, find_columns};
use crate::error::{InputError, Result, excerpt};
use crate::limits::refuse_group_mark;
use crate::options::{Layout, ReadOptions};
use crate::plan::{Grouping, Items, Plan};
use crate::syntax::{Syntax, for_each_item, is_bracketed};

/// If `is_header_unclear`, the sample's names are a first row that may be data.
pub(super) fn choose(
    sample: &Sample<'_>,
    options: &ReadOptions,
    is_header_unclear: bool,
) -> Result<Items> {
    let ignored = sample.ignored.clone();
    let refuse = |suspicion| advice::refuse(sample, &suspicion, is_header_unclear);
    let columns = || check_names(sample).and_then(|()| table::columns(sample, options));
    match (stated_layout(options), &options.items) {
        (Some(Layout::Long), _) => long(sample, options),
        (Some(Layout::OneHot), _) => one_hot(sample),
        (Some(Layout::Table), _) => Ok(Items::Table { ignored, columns: columns()? }),
        (Some(Layout::Degrees), _) => Ok(Items::Degrees { ignored, columns: columns()? }),
        (_, Some(column)) => list(sample, find_column(&sample.names, column)?, options),
        (stated, None) => match only_list_column(sample, options) {
            Some(column) => {
                let items = list(sample, column, options)?;
                let suspicion = stated.is_none().then(|| suspect_lists(sample, &items));
                suspicion.flatten().map_or(Ok(items), Err)
            }
            None if stated.is_some() => Ok(Items::Cells { ignored }),
            None if is_one_hot(sample) => one_hot(sample),
            None => match suspicion::examine(sample) {
                Some(suspicion) => Err(refuse(suspicion)),
                None => Ok(Items::Cells { ignored }),
            },
        },
    }
}

fn long(sample: &Sample<'_>, options: &ReadOptions) -> Result<Items> {
    let key = find_columns(&sample.names, &options.basket)?;
    let item = (options.item.as_ref()).map(|item| find_column(&sample.names, item));
    match item.transpose()? {
        Some(item) if key.contains(&item) => {
            Err(InputError::new("the column of --item cannot also be part of --basket"))
        }
        Some(item) if !key.is_empty() => Ok(Items::Long { key, item }),
        item => Err(InputError::new("a row for each item needs both --basket and --item")
            .note("columns", columns::list(&sample.names))
            .hint(advice::long_options(sample, &key, item))),
    }
}

fn is_one_hot(sample: &Sample<'_>) -> bool {
    let cells = sample.all_items();
    sample.has_names && share(cells, 100, |(_, cell)| is_flag(cell))
}

fn one_hot(sample: &Sample<'_>) -> Result<Items> {
    check_names(sample)?;
    // Any number is a quantity, so an id would pass for an item that is in every basket.
    let is_id = |&column: &usize| {
        let (cells, rows) = (sample.cells(column), sample.rows.len());
        rows >= if is_id_name(&sample.names[column]) { 3 } else { 20 }
            && cells.clone().all(is_whole)
            && distinct(cells).len() == rows
    };
    let ignored = sample.ignored.clone();
    match sample.columns().find(is_id) {
        Some(column) => Err(advice::refuse_id(sample, column)),
        None => Ok(Items::OneHot { ignored }),
    }
}

fn is_id_name(name: &str) -> bool {
    name.ends_with("ID") || is_named(name, &["id"]) || is_named(name, &KEY_NAMES)
}

/// A column beside the items that comes first or is named as an id, and tells the rows apart.
pub(super) fn likely_id(plan: &Plan, rows: &[Record<'_>]) -> Option<usize> {
    let grouped = plan.grouping.as_ref().and_then(Grouping::column);
    let tells_apart = |column: usize| {
        let cells = rows.iter().map(|row| row.get(column));
        !cells.clone().any(is_date) && distinct(cells).len() == rows.len()
    };
    let is_free = |&column: &usize| !plan.holds_items(column) && grouped != Some(column);
    let named = (0..plan.names.len()).filter(|&column| is_id_name(plan.name(column)));
    let mut free = named.chain([0]).filter(is_free);
    free.find(|&column| plan.layout() != Layout::Long && tells_apart(column))
}

/// The names become labels, and two columns of one name would give one item.
fn check_names(sample: &Sample<'_>) -> Result<()> {
    sample.columns().try_for_each(|column| refuse_group_mark(&sample.names[column]))?;
    let mut seen = foldhash::HashSet::default();
    let mut named = sample.columns().filter(|&c| !sample.names[c].is_empty());
    let Some(column) = named.find(|&column| !seen.insert(&sample.names[column])) else {
        return Ok(());
    };
    let name = excerpt(&sample.names[column]);
    Err(InputError::new(format!("two columns are named {name}"))
        .hint(format!("renaming one, or --ignore {}", column + 1)))
}

/// The column, if it is the only one that holds anything and it holds lists.
fn only_list_column(sample: &Sample<'_>, options: &ReadOptions) -> Option<usize> {
    let mut cells = sample.all_items();
    let (column, _) = cells.next()?;
    // A cell that holds spaces was quoted or typed as one, so it may be a label or a list.
    let may_be_words = matches!(sample.syntax, Syntax::Words | Syntax::Numbered(_));
    let holds_lists = || {
        options.item_delimiter.is_some()
            || sample.cells(column).any(is_list)
            || (may_be_words && share(sample.cells(column), 50, |cell| cell.contains(' ')))
    };
    (cells.all(|(other, _)| other == column) && holds_lists()).then_some(column)
}

fn list(sample: &Sample<'_>, column: usize, options: &ReadOptions) -> Result<Items> {
    let syntax = match &options.item_delimiter {
        Some(delimiter) => Syntax::from_delimiter(delimiter)?,
        None => list_syntax(sample.cells(column).filter(|cell| !is_bracketed(cell)))?,
    };
    Ok(Items::List { column, syntax })
}

fn list_syntax<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Result<Syntax> {
    let uses = |separator| cells.clone().filter(|cell| cell.contains(separator)).count();
    let mut counts = LIST_SEPARATORS.map(|separator| (uses(separator), separator));
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let error = InputError::new("it is not clear what separates the items in a list");
    match counts {
        [(0, _), ..] if uses(' ') == 0 => Ok(Syntax::Delimited(b',')),
        [(0, _), ..] if cells.flat_map(str::split_whitespace).all(is_whole) => Ok(Syntax::Words),
        [(0, _), ..] => Err(error
            .hint("--item-delimiter space, if each word is an item")
            .hint("--item-delimiter , if each cell is one item")),
        [(most, separator), (next, _), _] if most >= 3 * next => {
            Ok(Syntax::Delimited(separator as u8))
        }
        [(_, one), (_, other), _] => Err(error
            .hint(format!("--item-delimiter '{one}'"))
            .hint(format!("--item-delimiter '{other}'"))),
    }
}

/// A spreadsheet that did not know the delimiter saves any table with each row in one cell.
fn suspect_lists(sample: &Sample<'_>, items: &Items) -> Option<InputError> {
    let &Items::List { column, syntax } = items else {
        return None;
    };
    let split = |cell: &str| {
        let mut cells = Vec::new();
        let scan = for_each_item(cell, syntax, |item| {
            cells.push(item.trim().to_owned().into());
            Ok(())
        });
        let (offset, line, width) = (0, 0, cells.len());
        scan.ok().map(|()| Record { offset, line, cells, width })
    };
    let plain = sample.cells(column).filter(|cell| !is_bracketed(cell));
    let rows: Vec<Record<'_>> = plain.filter_map(split).collect();
    let inner = Sample::new(None, &rows, syntax, &ReadOptions::default()).ok()?;
    let cause = suspicion::examine(&inner)?.describe(&inner);
    let error =
        InputError::new(format!("each row is one cell that holds a list, but in it {cause}"))
            .hint("saving the file with a cell for each column")
            .hint(format!("--items {}, if the whole list is items", sample.argument(&[column])));
    Some(error)
}
