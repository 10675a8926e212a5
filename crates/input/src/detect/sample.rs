//! The first rows of a file's data, seen as a table.

use std::borrow::Cow;

use super::cells::{are_place_names, distinct, is_date, is_flag, numbered, percentile, share};
use super::{Head, Preamble, Role, names};
use crate::chunk::SampleRow;
use crate::columns::{self, find_columns};
use crate::convention::Convention;
use crate::error::{InputError, Result, excerpt};
use crate::format::Shape;
use crate::options::{Layout, ReadOptions};
use crate::outline::respell;
use crate::plan::{Items, Plan, group_columns, receipt_columns};
use crate::syntax::{Syntax, is_bracketed};
use crate::value::is_missing;

/// Enough rows for a regularity not to be chance.
pub(super) const MANY_ROWS: usize = 20;

pub(crate) struct Sample<'a> {
    pub head: &'a Head<'a>,
    /// A name for each column, blank where there is none. Columns from folders come last.
    pub names: Vec<String>,
    pub has_names: bool,
    pub folder: Vec<String>,
    pub rows: Cow<'a, [SampleRow<'a>]>,
    pub ignored: Vec<usize>,
    pub syntax: Syntax,
    /// The word that pads rows to one length, as `nan` does in files that pandas saved.
    pub padding: Option<String>,
}

impl<'a> Sample<'a> {
    pub fn new(head: &'a Head<'a>, top: Preamble, options: &ReadOptions) -> Result<Self> {
        let (rows, layout) = (&head.rows[top.rows()..], options.stated_layout());
        let header = match &head.source.shape {
            Shape::Columns(names) => Some(names.clone()),
            _ => (top.role != Role::Data).then(|| head.rows[top.titles].to_strings()),
        };
        let (has_names, mut names) = (header.is_some(), header.unwrap_or_default());
        let widths = rows.iter().map(|row| row.len());
        let width = match layout {
            // Cells past a blank column are notes, and not cells that a stray delimiter shifted.
            _ if has_names && rows.iter().all(|row| row.get(names.len()).is_empty()) => {
                percentile(widths, 100)
            }
            // A few wide rows are faults to report, but many show columns that have no name.
            Some(_) if has_names && options.ignore.is_empty() => 0,
            _ if has_names => percentile(widths, 50),
            None | Some(Layout::Baskets) => percentile(widths, 100),
            Some(_) => percentile(rows.iter().map(|row| row.width), 50),
        };
        names.resize(names.len().max(width), String::new());
        if !has_names && layout.is_some_and(Layout::names_items) {
            names = (1..=names.len()).map(|column| column.to_string()).collect();
        }
        respell(&mut names, head.known_header(options));

        let (own, folder) = (names.len(), head.file.folder_beside(&names));
        names.extend(folder.iter().map(|cell| cell.column.clone()));
        let mut ignored =
            find_columns(&names, &options.ignore).map_err(|error| head.without_columns(error))?;
        let grouped = group_columns(&names, options).map_err(|it| head.without_columns(it))?;
        ignored.extend(grouped.into_iter().flatten().map(|it| it.0));
        let (single, factors) =
            receipt_columns(&names, options).map_err(|it| head.without_columns(it))?;
        ignored.extend(single.into_iter().flatten().chain(factors));
        // A sheet's table may start in any column.
        let is_margin = |&it: &usize| {
            names[it].is_empty()
                && names[it + 1].is_empty()
                && rows.iter().all(|row| row.get(it).is_empty())
        };
        let margin = (0..own.saturating_sub(1)).take_while(is_margin).count();
        // pandas and R save their row numbers under these names.
        let is_index = |&column: &usize| match names[column].as_str() {
            "" => has_names && column == margin,
            name => matches!(name, "Unnamed: 0" | "__index_level_0__"),
        };
        ignored.extend((0..own).filter(is_index));
        ignored.extend((0..names.len()).filter(|&it| !options.may_read(&names[it])));
        let is_no_item =
            |it: &usize| layout != Some(Layout::Table) || folder[it - own].is_incidental;
        ignored.extend((own..names.len()).filter(is_no_item));
        ignored.sort_unstable();
        ignored.dedup();
        let folder: Vec<String> = folder.into_iter().map(|cell| cell.value.clone()).collect();
        let (mut rows, syntax) = (Cow::Borrowed(rows), head.source.origin.syntax);
        for (cell, column) in folder.iter().zip(own..) {
            rows.to_mut().iter_mut().for_each(|it| it.row.fill(column, cell, None));
        }
        let sample = Self { head, names, has_names, folder, rows, ignored, syntax, padding: None };

        Ok(Self { padding: layout.is_none().then(|| sample.find_padding()).flatten(), ..sample })
    }

    /// Finds the padding: in rows of one length, a word for a missing value that ends many rows and
    /// seldom comes before an item.
    fn find_padding(&self) -> Option<String> {
        if let Some(Items::Cells { padding: word @ Some(_), .. }) =
            self.head.precedent.map(|it| &it.items)
        {
            return word.clone();
        }
        let is_even =
            self.rows.len() > 2 && self.rows.iter().all(|row| row.len() == self.rows[0].len());
        let lasts =
            self.rows.iter().filter(|_| is_even).filter_map(|row| Some(self.items(row).last()?.1));
        let word = lasts.clone().find(|&it| {
            is_missing(it) || it == "None" || it == "0" && self.syntax != Syntax::Words
        })?;
        let from_word =
            |row| self.items(row).map(|it| it.1 == word).skip_while(|&is_word| !is_word);
        let is_before = |is_word| {
            self.rows.iter().filter(|row| from_word(row).skip(1).any(|it| it == is_word)).count()
        };
        let is_padding = (is_before(true) > 0 || word != "0" && share(lasts, 25, |it| it == word))
            && is_before(false) * if word == "0" { self.rows.len() + 1 } else { 4 }
                <= self.rows.len()
            && !self.all_items().all(|(_, cell)| is_flag(cell));
        is_padding.then(|| word.to_owned())
    }

    pub fn own_columns(&self) -> usize {
        self.names.len() - self.folder.len()
    }

    /// The columns that may hold items.
    pub fn columns(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.names.len()).filter(|column| self.ignored.binary_search(column).is_err())
    }

    /// A column's cells that are not blank.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.get(column)).filter(|cell| !cell.is_empty())
    }

    /// A row's cells that may be items, with their columns.
    pub fn items<'r>(
        &self,
        row: &'r SampleRow<'_>,
    ) -> impl Iterator<Item = (usize, &'r str)> + Clone {
        (row.filled()).filter(|(column, cell)| {
            self.ignored.binary_search(column).is_err() && self.padding.as_deref() != Some(cell)
        })
    }

    /// Every cell that may be an item, with its column.
    pub fn all_items(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.rows.iter().flat_map(|row| self.items(row))
    }

    /// The cells of all the other columns.
    pub fn other_cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.all_items().filter_map(move |(other, cell)| (other != column).then_some(cell))
    }

    /// The number of items in nearly every row, if that is one number above 1.
    pub fn aligned_width(&self) -> Option<usize> {
        let widths = || self.rows.iter().map(|row| self.items(row).count());
        let (width, percent) =
            (percentile(widths(), 95), if self.rows.len() < MANY_ROWS { 100 } else { 80 });
        (width > 1 && share(widths(), percent, |it| it == width)).then_some(width)
    }

    /// The columns named like `Item 1`, `Item 2`, if at least half of the named columns are.
    pub fn place_columns(&self) -> Vec<usize> {
        let name = |&column: &usize| self.names[column].as_str();
        let named = || self.columns().filter(|column| !name(column).is_empty());
        let is_place =
            |it: &usize| numbered(name(it)).is_some() && !self.cells(*it).any(is_bracketed);
        let places: Vec<usize> = named().filter(is_place).collect();
        let are_places =
            places.len() * 2 >= named().count() && are_place_names(places.iter().map(name));
        if are_places { places } else { Vec::new() }
    }

    /// Whether a column has a different value in every row.
    pub fn tells_apart(&self, column: usize) -> bool {
        distinct(self.rows.iter().map(|row| row.get(column))).len() == self.rows.len()
    }

    /// A column beside the items that comes first or is named as an id, and tells the rows apart.
    pub fn likely_id(&self, plan: &Plan) -> Option<usize> {
        let free = (0..plan.own_columns()).filter(|&it| {
            plan.layout() != Layout::Long
                && !plan.holds_items(it)
                && !plan.grouped().any(|by| by == it)
        });
        let mut ids = free
            .clone()
            .filter(|&it| names::is_id(plan.name(it)))
            .chain(free.take_while(|&it| it == 0));
        ids.find(|&column| !self.cells(column).any(is_date) && self.tells_apart(column))
    }

    pub fn convention(&self, column: usize, options: &ReadOptions) -> Result<Convention> {
        match column < self.own_columns() {
            true => {
                Convention::new(self.rows.iter().map(|row| row.cell(column)), self.syntax, options)
            }
            false => Convention::of_folder(options),
        }
    }

    pub fn misfit(&self, column: usize, what: &str) -> String {
        match self.names[column].as_str() {
            "" => format!("column {} looks like {what}, not an item", column + 1),
            name => format!("the column {} looks like {what}, not an item", excerpt(name)),
        }
    }

    /// An error that shows the columns.
    pub fn refuse(&self, cause: impl Into<cobasket_common::Message>) -> InputError {
        match self.rows.first().filter(|_| !self.has_names) {
            Some(row) => InputError::new(cause).note("first row", columns::list(&row.to_strings())),
            None => InputError::new(cause).note("columns", columns::list(&self.names)),
        }
    }
}
