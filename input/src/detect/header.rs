//! Finds the header, by the options if they say and by the rows if not, and any titles above it.

use foldhash::HashSet;

use super::cells::{percentile, share, split_list};
use super::fimi::is_fimi;
use super::role::{Role, role};
use crate::chunk::Record;
use crate::columns::{self, are_same_names, position};
use crate::error::InputError;
use crate::options::{Layout, ReadOptions};
use crate::plan::{Plan, column_of, group_column};
use crate::syntax::Syntax;

const MOST_TITLE_ROWS: usize = 20;

/// The number of title rows, and the role of the row that follows them. There must be a row.
pub(super) fn find(
    rows: &[Record<'_>],
    options: &ReadOptions,
    precedent: Option<&Plan>,
    syntax: Syntax,
) -> (usize, Role) {
    if options.no_header {
        return (0, Role::Data);
    }
    let named = named_columns(options);
    if !named.is_empty() {
        let found = rows.iter().take(MOST_TITLE_ROWS + 1).position(|row| holds_names(row, &named));
        return (found.unwrap_or_else(|| title_rows(rows)), Role::Header);
    }
    if options.header || super::stated_layout(options).is_some_and(Layout::needs_names) {
        return (title_rows(rows), Role::Header);
    }
    if is_fimi(rows, syntax) {
        return (0, Role::Data);
    }
    if precedent
        .is_some_and(|plan| plan.has_header && are_same_names(&plan.names, &rows[0].to_strings()))
    {
        return (0, Role::Header);
    }
    // An index column would make the names `0, 1, 2` recur.
    let lists = options.ignore.iter().flat_map(|list| list.split(',')).chain(group_column(options));
    let ignored: Vec<usize> = lists.filter_map(|col| position(col)?.checked_sub(1)).collect();
    let first = role(rows, &ignored, syntax);
    let titles = if first == Role::Data { 0 } else { title_rows(rows) };
    match first {
        _ if titles > 0 => match role(&rows[titles..], &ignored, syntax) {
            Role::Data => (0, Role::Unclear),
            role => (titles, role),
        },
        Role::Unclear if precedent.is_some_and(|plan| !plan.has_header) => (0, Role::Data),
        role => (0, role),
    }
}

/// The options' columns that are given by name.
fn named_columns(options: &ReadOptions) -> Vec<&str> {
    let tested = (options.conditions.iter()).filter_map(|text| column_of(text).ok());
    let given =
        (options.items.iter().chain(&options.item)).chain(&options.basket).chain(&options.ignore);
    (given.map(String::as_str).chain(tested).chain(group_column(options)))
        .filter(|list| list.split(',').any(|column| position(column).is_none()))
        .collect()
}

/// The number of narrow rows above a header as wide as the table.
pub(crate) fn title_rows(rows: &[Record<'_>]) -> usize {
    let widths: Vec<usize> = rows.iter().map(|row| row.filled().count()).collect();
    // A header may lack a name for an index column; and a faulty row may be too wide.
    let wide = percentile(widths.iter().copied(), 90);
    let is_wide = |&width: &usize| width >= wide || (width > 2 && width + 1 == wide);
    let titles = widths.iter().take(MOST_TITLE_ROWS + 1).position(is_wide);
    titles
        .filter(|&titles| {
            let (top, below) = rows.split_at(titles + 1);
            let below: HashSet<&str> = below.iter().flat_map(parts).collect();
            let recurs = |row| share(parts(row), 50, |part| below.contains(part));
            !recurs(&top[0]) && !recurs(&top[titles])
        })
        .unwrap_or(0)
}

/// A row's cells, with lists split into their items.
fn parts<'a>(row: &'a Record<'_>) -> impl Iterator<Item = &'a str> {
    row.filled().flat_map(|(_, cell)| split_list(cell))
}

/// Whether the rows or the options' own words show that `rows[0]` names the columns.
pub(super) fn is_evident(rows: &[Record<'_>], options: &ReadOptions, syntax: Syntax) -> bool {
    let named = named_columns(options);
    (!named.is_empty() && holds_names(&rows[0], &named)) || role(rows, &[], syntax) == Role::Header
}

fn holds_names(row: &Record<'_>, named: &[&str]) -> bool {
    let names = row.to_strings();
    (named.iter()).all(|list| columns::find_columns(&names, &[list.to_string()]).is_ok())
}

pub(super) fn doubt(first: &Record<'_>) -> InputError {
    InputError::new("this row could be a header, a title or data: none of its cells shows which")
        .note("row", columns::list(&first.to_strings()))
        .hint("--header, if it names the columns")
        .hint("--no-header, if it is data")
        .hint("--skip-lines N, if the first N lines are a title")
}
