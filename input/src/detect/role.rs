//! Judges whether a row is a header or data, by comparing it with the rows below.

use foldhash::HashSet;

use super::cells::{
    are_place_names, is_date, is_flag, is_number, numbered, pattern, share, split_list,
};
use crate::chunk::Record;
use crate::columns::fold;
use crate::syntax::{Syntax, is_bracketed};

/// Words that head a column, and that no shop sells.
const HEADINGS: &str = "item items itemset itemsets product products basket baskets \
                        transaction transactions tid id order invoice date quantity";

/// What the first row is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Header,
    Data,
    Unclear,
}

/// The role of `rows[0]`.
pub(super) fn role(rows: &[Record<'_>], ignored: &[usize], syntax: Syntax) -> Role {
    let top = Top { first: &rows[0], below: &rows[1..], ignored, syntax };
    let data_unless = |is_in_doubt| {
        if is_in_doubt { Role::Unclear } else { Role::Data }
    };
    let has_kin = top.has_kin();
    if are_place_names(top.names()) && top.differing().next().is_some() && !has_kin {
        return Role::Header;
    }
    if has_kin && !top.has_index() && top.names().all(is_number) {
        return data_unless(top.may_be_numbered_columns());
    }

    let seen: Vec<&str> = (top.cells_below().flat_map(|(_, cell)| split_list(cell))).collect();
    let known: HashSet<&str> = seen.iter().copied().collect();
    let items = || top.names().flat_map(split_list);
    let recurs = items().any(|item| known.contains(item));
    if share(items(), 50, |item| known.contains(item)) {
        let is_repeated_header = top.names().any(is_heading) && !has_kin;
        data_unless(is_repeated_header || top.is_echoed())
    } else if top.heads_typed_column() {
        Role::Header
    } else if recurs {
        Role::Data
    } else if top.first.filled().any(|(_, name)| is_heading(name)) {
        Role::Header
    } else {
        // Where nothing recurs, it means nothing that the first row does not.
        data_unless(!has_kin && known.len() < seen.len())
    }
}

fn is_heading(name: &str) -> bool {
    let name = fold(name);
    HEADINGS.split(' ').any(|heading| heading == name)
}

fn is_typed(cell: &str) -> bool {
    is_number(cell) || is_date(cell) || is_flag(cell)
}

fn is_letter(cell: &str) -> bool {
    cell.len() == 1 && !is_number(cell)
}

/// The top of a file.
struct Top<'a> {
    first: &'a Record<'a>,
    below: &'a [Record<'a>],
    ignored: &'a [usize],
    syntax: Syntax,
}

impl<'a> Top<'a> {
    fn used(&self, row: &'a Record<'a>) -> impl Iterator<Item = (usize, &'a str)> {
        (row.filled()).filter(|(column, _)| !self.ignored.contains(column))
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        self.used(self.first).map(|(_, name)| name)
    }

    fn cells_below(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.below.iter().flat_map(|row| self.used(row))
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &'a str> {
        let cells = self.below.iter().map(move |row| row.get(column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// Leaves out rows just like the first, which may be the header again where files were joined.
    fn differing(&self) -> impl Iterator<Item = &'a Record<'a>> {
        (self.below.iter()).filter(|row| row.cells != self.first.cells)
    }

    /// Whether the first column could be row numbers with no name.
    fn has_index(&self) -> bool {
        self.first.get(0).is_empty()
    }

    fn is_even(&self) -> bool {
        self.below.iter().all(|row| row.width == self.first.width)
    }

    /// Whether a cell below is of one series with a cell of the first row, as `sku7` and `sku12`.
    fn has_kin(&self) -> bool {
        let patterns: HashSet<_> = self.names().filter_map(pattern).collect();
        let cells = self.differing().flat_map(|row| self.used(row));
        let mut cells = cells.filter(|&(column, _)| column > 0 || !self.has_index());
        !patterns.is_empty()
            && cells.any(|(_, c)| pattern(c).is_some_and(|p| patterns.contains(&p)))
    }

    /// Product numbers may head a table of 0 and 1, and pandas numbers its columns from 0.
    fn may_be_numbered_columns(&self) -> bool {
        let heads_flags =
            || !self.names().all(is_flag) && self.cells_below().all(|(_, c)| is_flag(c));
        let counts_from_zero = || {
            self.syntax != Syntax::Words
                && self.first.cells.len() == self.first.width
                && self.first.get(0) == "0"
                && are_place_names(self.names())
        };
        self.first.width > 2 && self.is_even() && (heads_flags() || counts_from_zero())
    }

    /// Under a header of items, each column may hold its own name or nothing.
    fn is_echoed(&self) -> bool {
        (self.below.iter()).any(|row| row.filled().count() < row.cells.len())
            && (self.cells_below()).all(|(column, cell)| self.first.get(column) == cell)
    }

    /// Whether a word stands above a column of numbers, dates, flags, lists or ids such as `T1`.
    fn heads_typed_column(&self) -> bool {
        if self.syntax == Syntax::Words && !self.is_even() {
            return false;
        }
        let rows = self.below.len();
        let is_typed_column = |column| share(self.column(column), 100, is_typed);
        let is_all_typed =
            rows > 1 && (self.first.filled()).all(|(column, _)| self.column(column).all(is_typed));
        self.first.filled().any(|(column, name)| {
            // A few odd labels, or toy items x and y, show nothing unless all columns are so.
            let is_telling =
                self.column(column).count() * 2 > rows && !self.column(column).all(is_letter);
            let heads_values = (!is_typed(name) || is_letter(name)) && is_typed_column(column);
            let heads_lists = !is_bracketed(name) && self.column(column).all(is_bracketed);
            (heads_values && (is_telling || is_all_typed))
                || (is_telling && (heads_lists || self.heads_series(column)))
        })
    }

    fn heads_series(&self, column: usize) -> bool {
        let start = |cell| numbered(cell).map(|(before, ..)| before);
        let mut starts = self.column(column).map(start);
        self.below.len() > 2
            && self.is_even()
            && start(self.first.get(column)).is_none()
            && (starts.next().flatten()).is_some_and(|first| starts.all(|s| s == Some(first)))
    }
}
