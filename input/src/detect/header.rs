//! Tells titles, the header and data apart.

use foldhash::HashSet;

use super::cells::LIST_SEPARATORS;
use super::cells::{
    are_place_names, is_date, is_flag, is_number, numbered, pattern, percentile, share,
};
use crate::chunk::Record;
use crate::columns::{self, fold, position};
use crate::error::InputError;
use crate::options::{Layout, ReadOptions};
use crate::plan::{Plan, column_of};
use crate::syntax::Syntax;

const MOST_TITLE_ROWS: usize = 20;

/// Words that head a column, and that no shop sells.
const HEADINGS: [&str; 16] = [
    "item",
    "items",
    "itemset",
    "itemsets",
    "product",
    "products",
    "basket",
    "baskets",
    "transaction",
    "transactions",
    "tid",
    "id",
    "order",
    "invoice",
    "date",
    "quantity",
];

/// What the first row is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Header,
    Data,
    Unclear,
}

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
        let holds_names = |row: &Record<'_>| {
            let names = row.to_strings();
            (named.iter()).all(|list| columns::find_columns(&names, &[list.to_string()]).is_ok())
        };
        let found = rows.iter().take(MOST_TITLE_ROWS + 1).position(holds_names);
        return (found.unwrap_or_else(|| title_rows(rows)), Role::Header);
    }
    if options.header || matches!(options.layout, Some(Layout::OneHot | Layout::Table)) {
        return (title_rows(rows), Role::Header);
    }
    if precedent.is_some_and(|plan| plan.has_header && plan.names == rows[0].to_strings()) {
        return (0, Role::Header);
    }
    // An index column would make the names `0, 1, 2` recur.
    let lists = options.ignore.iter().flat_map(|list| list.split(','));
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
    (given.map(String::as_str).chain(tested))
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

fn split_list(cell: &str) -> impl Iterator<Item = &str> {
    let is_wrapping = |c: char| c.is_whitespace() || "[]{}()'\"".contains(c);
    (cell.split(LIST_SEPARATORS)).map(move |part| part.trim_matches(is_wrapping))
}

fn role(rows: &[Record<'_>], ignored: &[usize], syntax: Syntax) -> Role {
    let (first, below) = (&rows[0], &rows[1..]);
    let is_used = |(column, _): &(usize, &str)| !ignored.contains(column);
    let names = || first.filled().filter(is_used).map(|(_, cell)| cell);
    let cells_below = || below.iter().flat_map(|row| row.filled().filter(is_used));
    // Rows just like the first may be the header again, where files were joined.
    let differing = || below.iter().filter(|row| row.cells != first.cells);

    let has_kin = || {
        let patterns: HashSet<_> = names().filter_map(pattern).collect();
        let is_kin = |(_, cell)| pattern(cell).is_some_and(|p| patterns.contains(&p));
        let has_index = first.get(0).is_empty();
        let cells = differing().flat_map(|row| row.filled().filter(is_used));
        let mut cells = cells.filter(|(column, _)| !has_index || *column > 0);
        !patterns.is_empty() && cells.any(is_kin)
    };
    if are_place_names(names()) && differing().next().is_some() && !has_kin() {
        return Role::Header;
    }
    let is_numbers = names().all(is_number);
    if is_numbers && has_kin() && !first.get(0).is_empty() {
        // Product numbers may head a table of 0 and 1.
        let is_matrix = !names().all(is_flag) && share(cells_below(), 100, |(_, c)| is_flag(c));
        let is_even = below.iter().all(|row| row.width == first.width);
        let is_header = is_matrix && is_even && first.width > 2;
        return if is_header { Role::Unclear } else { Role::Data };
    }

    let seen: Vec<&str> = cells_below().flat_map(|(_, c)| split_list(c)).collect();
    let known: HashSet<&str> = seen.iter().copied().collect();
    let items = || names().flat_map(split_list);
    if share(items(), 50, |item| known.contains(item)) {
        // Under a header of items, each column may hold its own name or nothing.
        let has_gaps = below.iter().any(|row| row.filled().count() < row.cells.len());
        let echoes = has_gaps && cells_below().all(|(column, cell)| first.get(column) == cell);
        let is_repeated_header = names().any(is_heading) && !has_kin();
        return if echoes || is_repeated_header { Role::Unclear } else { Role::Data };
    }
    let is_ragged_words = syntax == Syntax::Words && below.iter().any(|r| r.width != first.width);
    if !is_ragged_words && heads_typed_column(first, below) {
        Role::Header
    } else if items().any(|item| known.contains(item)) {
        Role::Data
    } else if first.filled().any(|(_, name)| is_heading(name)) {
        Role::Header
    } else if has_kin() || known.len() == seen.len() {
        // Where nothing recurs, it means nothing that the first row does not.
        Role::Data
    } else {
        Role::Unclear
    }
}

fn is_heading(name: &str) -> bool {
    HEADINGS.contains(&fold(name).as_str())
}

/// Whether a word stands above a column of numbers, dates, flags or ids such as `T1`.
fn heads_typed_column(first: &Record<'_>, below: &[Record<'_>]) -> bool {
    let is_typed = |cell: &str| is_number(cell) || is_date(cell) || is_flag(cell);
    let is_letter = |cell: &str| cell.len() == 1 && !is_number(cell);
    let cells = |column| below.iter().map(move |row| row.get(column)).filter(|c| !c.is_empty());
    let is_typed_column = |column| share(cells(column), 100, is_typed);
    // A column of x or y is as likely to be toy items, unless all columns are like it.
    let all_typed = || first.filled().all(|(column, _)| is_typed_column(column));
    let heads_series = |(column, name): (usize, &str)| {
        let mut series = cells(column).map(|cell| numbered(cell).map(|(before, ..)| before));
        let is_table = below.len() > 2 && below.iter().all(|row| row.width == first.width);
        is_table
            && numbered(name).is_none()
            && (series.next().flatten()).is_some_and(|start| series.all(|s| s == Some(start)))
    };
    first.filled().any(heads_series)
        || first.filled().any(|(column, name)| {
            (!is_typed(name) || is_letter(name))
                && is_typed_column(column)
                && (!cells(column).all(is_letter) || (below.len() > 1 && all_typed()))
        })
}

pub(super) fn doubt(first: &Record<'_>) -> InputError {
    InputError::new("this row could be a header, a title or data: none of its cells shows which")
        .note("row", columns::list(&first.to_strings()))
        .hint("--header, if it names the columns")
        .hint("--no-header, if it is data")
        .hint("--skip-lines N, if the first N lines are a title")
}
