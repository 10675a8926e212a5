//! Finds the header, and any titles above it or units below it, from the options or else the rows.

use std::fmt;
use std::io::Read;

use cobasket_common::{Hint, counted};
use foldhash::HashSet;
use memchr::memmem;

use super::Head;
use super::cells::{is_fimi, is_typed, percentile, share, split_list};
use super::role::{Role, is_data_of_table, is_echoed, role};
use crate::chunk::SampleRow;
use crate::columns::{self, are_same_names, position};
use crate::error::{InputError, Result};
use crate::format::Shape;
use crate::options::{Layout, ReadOptions};
use crate::plan::refuse_zero_byte;
use crate::value::is_missing;

const MOST_TITLE_ROWS: usize = 20;

/// How far a plain file is searched for the cells of its first row.
const BYTES_SEARCHED: u64 = 8 << 20;

/// The rows above the data.
#[derive(Clone, Copy)]
pub(crate) struct Preamble {
    pub titles: usize,
    /// The role of the row below the titles.
    pub(super) role: Role,
    /// 1 if a row of units or dashes follows the header, else 0.
    pub units: usize,
}

impl Preamble {
    pub fn rows(self) -> usize {
        self.titles + usize::from(self.role != Role::Data) + self.units
    }
}

impl fmt::Display for Preamble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.role == Role::Data { ", no header" } else { ", with a header" })?;
        if self.titles > 0 {
            write!(f, " below {}", counted(self.titles as u64, "title row"))?;
        }
        f.write_str(if self.units > 0 { " and a row of units or dashes" } else { "" })
    }
}

impl Head<'_> {
    pub fn top(&self, options: &ReadOptions) -> Result<Preamble> {
        let Some(first) = self.rows.first().filter(|_| self.is_text()) else {
            return Ok(Preamble { titles: 0, role: Role::Data, units: 0 });
        };
        let place = || self.source.origin.place(first.line);
        first.iter().try_for_each(refuse_zero_byte).map_err(|error| error.at(place()))?;
        find(self, options)
    }

    /// The header of the run's first file, or of another worker's files.
    pub fn known_header<'o>(&'o self, options: &'o ReadOptions) -> &'o [String] {
        let first = self.precedent.filter(|plan| plan.has_header || plan.layout().names_items());
        first.map_or(&options.known_header, |plan| &plan.names[..plan.own_columns()])
    }

    /// Replaces `error` if the file holds lists, which have no columns for options to name.
    pub fn without_columns(&self, error: InputError) -> InputError {
        let Shape::Lists = self.source.shape else { return error };
        InputError::new(format!(
            "this file holds lists of items ({}), so it has no columns",
            self.source.format
        ))
        .hint("no option about layout, columns or a header")
    }

    /// An error that shows one of the rows.
    fn refuse_row(&self, index: usize, cause: &'static str) -> InputError {
        let (row, origin) = (&self.rows[index], &self.source.origin);
        InputError::new(cause)
            .note("row", columns::list(&row.to_strings()))
            .at(origin.place(row.line))
    }

    /// Whether the options would find their columns under this header.
    fn holds(&self, mut names: Vec<String>, options: &ReadOptions) -> bool {
        let folder = self.file.folder_beside(&names);
        names.extend(folder.iter().map(|cell| cell.column.clone()));
        options.finds_columns(&names)
    }

    /// Whether an option names a column, so that there must be a header.
    fn needs_header(&self, options: &ReadOptions) -> bool {
        let width = percentile(self.rows.iter().map(|row| row.width), 100);
        !self.holds(vec![String::new(); width], options)
    }
}

fn find(head: &Head<'_>, options: &ReadOptions) -> Result<Preamble> {
    let (rows, syntax) = (head.rows, head.source.origin.syntax);
    // An index column would make the names `0, 1, 2` recur.
    let lists = options.ignore.iter().chain(
        [&options.by, &options.customer, &options.value, &options.time].into_iter().flatten(),
    );
    let lists = lists.flat_map(|list| list.split([',', ':', '*']));
    let ignored: Vec<usize> = lists.filter_map(|col| position(col)?.checked_sub(1)).collect();
    let is_known = || {
        !head.known_header(options).is_empty()
            && are_same_names(head.known_header(options), &rows[0].to_strings())
    };
    let (titles, role) = if options.no_header {
        (0, Role::Data)
    } else if head.needs_header(options) {
        let found = rows
            .iter()
            .take(MOST_TITLE_ROWS + 1)
            .position(|row| head.holds(row.to_strings(), options));
        (found.unwrap_or_else(|| title_rows(rows)), Role::Header)
    } else if options.header || is_known() {
        (title_rows(rows), Role::Header)
    } else if options.stated_layout().is_some_and(Layout::names_items) {
        let titles = title_rows(rows);
        if is_data_of_table(&rows[titles..], &ignored) {
            let cause =
                "this row looks like data, and the layout takes it for the names of the columns";
            return Err(head
                .refuse_row(titles, cause)
                .suggest([Hint::flag("no-header")], "to name them by number")
                .hint("`--header`, if it does name them"));
        }
        (titles, Role::Header)
    } else if is_fimi(rows, syntax) {
        (0, Role::Data)
    } else {
        let first = role(rows, &ignored, syntax);
        // A `.dat` file has a header only on evidence.
        let is_data = || head.is_dat() || head.precedent.is_some_and(|plan| !plan.has_header);
        match (first, if first == Role::Data { 0 } else { title_rows(rows) }) {
            (Role::Unclear, 0) if is_data() || !is_echoed(rows) && recurs_further_on(head) => {
                (0, Role::Data)
            }
            (first, 0) => (0, first),
            (_, titles) => match role(&rows[titles..], &ignored, syntax) {
                Role::Data if head.is_dat() || recurs_further_on(head) => (0, Role::Data),
                Role::Data => (0, Role::Unclear),
                role => (titles, role),
            },
        }
    };
    let units = usize::from(role == Role::Header && is_units(&rows[titles..], options));
    Ok(Preamble { titles, role, units })
}

/// Whether the row below the header is dashes, or has words where the rest have numbers or dates.
fn is_units(rows: &[SampleRow<'_>], options: &ReadOptions) -> bool {
    let [header, first, below @ ..] = rows else { return false };
    let column =
        |column| below.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty());
    let is_unit = |cell: &str| {
        !is_typed(cell) && !is_missing(cell) && cell.bytes().filter(u8::is_ascii_digit).count() < 2
    };
    let is_typed_column =
        |&(at, _): &(usize, &str)| below.len() > 1 && share(column(at), 95, is_typed);
    let is_rule = first.filled().all(|it| it.1.bytes().all(|byte| b"-=+:|".contains(&byte)));
    // A row with a label in it is data, unless its key is unlike all the others.
    let key = columns::find_columns(&header.to_strings(), &options.basket).unwrap_or_default();
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    let lacks_key = key.iter().any(|&it| !has_digit(first.get(it)) && column(it).all(has_digit));
    let may_be_record = !lacks_key
        && first
            .filled()
            .any(|it| !is_typed_column(&it) && it.1.starts_with(char::is_alphanumeric));
    let is_unlike = first.filled().all(|it| !column(it.0).any(|cell| cell == it.1));
    is_rule && (is_unlike || first.filled().all(|it| it.1.len() > 2))
        || is_unlike
            && !may_be_record
            && share(first.filled().filter(is_typed_column), 100, |it| is_unit(it.1))
}

/// Whether half of the first row's cells recur later in the file. Among 100,000 products, they may
/// not for thousands of rows. The raw bytes are searched, so this works only for a plain file.
fn recurs_further_on(Head { file, rows, .. }: &Head<'_>) -> bool {
    let mut bytes = Vec::new();
    if file.size.is_none()
        || file.open().and_then(|file| file.take(BYTES_SEARCHED).read_to_end(&mut bytes)).is_err()
    {
        return false;
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii_start();
    let first_line = bytes.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    // A header that is repeated, as in files that were joined, shows nothing.
    let repeats = memmem::find_iter(bytes, first_line).count();
    let is_edge = |place: Option<usize>| {
        place.and_then(|place| bytes.get(place)).is_none_or(|byte| b",;|\t\"\r\n".contains(byte))
    };
    share(rows[0].filled().take(64), 50, |(_, cell)| {
        let mut places = memmem::find_iter(bytes, cell)
            .filter(|&it| is_edge(it.checked_sub(1)) && is_edge(Some(it + cell.len())));
        places.nth(repeats).is_some()
    })
}

/// The number of narrow rows above a header as wide as the table.
pub(crate) fn title_rows(rows: &[SampleRow<'_>]) -> usize {
    fn parts<'a>(row: &'a SampleRow<'_>) -> impl Iterator<Item = &'a str> {
        row.filled().flat_map(|(_, cell)| split_list(cell))
    }
    let widths = || rows.iter().map(|row| row.filled().count());
    // A header may lack a name for an index column; and a faulty row may be too wide.
    let wide = percentile(widths(), 85);
    let is_wide = |width: usize| width >= wide || (width > 2 && width + 1 == wide);
    let titles = widths().take(MOST_TITLE_ROWS + 1).position(is_wide).filter(|&titles| titles > 0);
    let is_apart = |&titles: &usize| {
        let below: HashSet<&str> = rows[titles + 1..].iter().flat_map(parts).collect();
        [0, titles].iter().all(|&row| !share(parts(&rows[row]), 50, |part| below.contains(part)))
    };
    titles.filter(is_apart).unwrap_or(0)
}

/// Whether the rows, or the column names in the options, prove that the header is one.
pub(super) fn is_evident(head: &Head<'_>, top: Preamble, options: &ReadOptions) -> bool {
    let rows = &head.rows[top.titles..];
    head.needs_header(options) && head.holds(rows[0].to_strings(), options)
        || role(rows, &[], head.source.origin.syntax) == Role::Header
}

/// The error for a first row that may be a header or data. If reading it as a header gave a
/// `fault`, that is reported instead.
pub(super) fn doubt(head: &Head<'_>, top: Preamble, fault: Option<InputError>) -> InputError {
    let first = &head.rows[top.titles];
    let mut readings = [
        (Hint::flag("no-header"), "if it is data"),
        (Hint::flag("header"), "if it names the columns"),
    ];
    readings.rotate_left(usize::from(fault.is_some() || is_echoed(head.rows)));
    let cause = "this row could be a header, a title or data: none of its cells shows which";
    let error = fault.unwrap_or_else(|| head.refuse_row(top.titles, cause));
    let is_title = |row: &&SampleRow<'_>| {
        row.len() == 1
            && head.rows.iter().filter(|it| it.iter().any(|cell| cell == row.get(0))).count() == 1
    };
    let lone = head.rows.iter().take(MOST_TITLE_ROWS).take_while(is_title).count();
    let titles = head
        .rows
        .get(if lone > 1 { lone } else { title_rows(head.rows) })
        .filter(|row| row.line > first.line && top.titles == 0);
    let error = error
        .without_suggestions()
        .suggest_if_it_works(titles.map(|row| vec![Hint::option("skip-lines", row.line - 1)]));
    readings.into_iter().fold(error, |error, (setting, when)| error.suggest([setting], when))
}
