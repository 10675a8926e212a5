//! The first rows of a file's data, seen as a table.

use super::cells::{are_place_names, numbered, percentile, share};
use super::stated_layout;
use crate::chunk::Record;
use crate::columns::{self, find_columns};
use crate::error::Result;
use crate::options::{Layout, ReadOptions};
use crate::plan::find_group_column;
use crate::syntax::Syntax;

/// Enough rows for a regularity not to be chance.
pub(super) const MANY_ROWS: usize = 20;

pub(super) struct Sample<'a> {
    /// A name for each column; blank where there is none.
    pub names: Vec<String>,
    pub has_names: bool,
    pub rows: &'a [Record<'a>],
    pub ignored: Vec<usize>,
    pub syntax: Syntax,
    /// The file is named as FIMI files are.
    pub is_dat: bool,
}

impl<'a> Sample<'a> {
    pub fn new(
        names: Option<Vec<String>>,
        rows: &'a [Record<'a>],
        syntax: Syntax,
        options: &ReadOptions,
    ) -> Result<Self> {
        let has_names = names.is_some();
        let mut names = names.unwrap_or_default();
        let widths = rows.iter().map(|row| row.cells.len());
        let width = match (has_names, stated_layout(options)) {
            // A few wide rows are faults to report, but many show columns that have no name.
            (true, None) => percentile(widths, 50),
            (true, Some(_)) if options.ignore.is_empty() => 0,
            (true, Some(_)) => percentile(widths, 50),
            (false, Some(Layout::Long)) => percentile(rows.iter().map(|row| row.width), 50),
            (false, _) => percentile(widths, 100),
        };
        names.resize(names.len().max(width), String::new());

        let mut ignored = find_columns(&names, &options.ignore)?;
        ignored.extend(find_group_column(&names, options)?);
        // pandas and R save their row numbers under these names.
        let is_index = |&column: &usize| match names[column].as_str() {
            "" => has_names && column == 0,
            name => matches!(name, "Unnamed: 0" | "__index_level_0__"),
        };
        ignored.extend((0..names.len()).filter(is_index));
        ignored.sort_unstable();
        ignored.dedup();
        Ok(Self { names, has_names, rows, ignored, syntax, is_dat: false })
    }

    /// The columns that may hold items.
    pub fn columns(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.names.len()).filter(|column| !self.ignored.contains(column))
    }

    /// A column's cells that are not blank.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let cells = self.rows.iter().map(move |row| row.get(column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// A row's cells that may be items, with their columns.
    pub fn items<'r>(&self, row: &'r Record<'_>) -> impl Iterator<Item = (usize, &'r str)> + Clone {
        (row.filled()).filter(|(column, _)| !self.ignored.contains(column))
    }

    /// Every cell that may be an item, with its column.
    pub fn all_items(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.rows.iter().flat_map(|row| self.items(row))
    }

    /// The number of items in a full row.
    pub fn width(&self) -> usize {
        percentile(self.rows.iter().map(|row| self.items(row).count()), 95)
    }

    /// Whether nearly all rows fill the same number of cells, and more than one.
    pub fn is_aligned(&self) -> bool {
        let width = self.width();
        let percent = if self.rows.len() < MANY_ROWS { 100 } else { 80 };
        width > 1 && share(self.rows, percent, |row| self.items(row).count() == width)
    }

    /// The columns whose names only number the places in a basket, if at least half do.
    pub fn place_columns(&self) -> Vec<usize> {
        let name = |&column: &usize| self.names[column].as_str();
        let named = || self.columns().filter(|column| !name(column).is_empty());
        let places: Vec<usize> = named().filter(|c| numbered(name(c)).is_some()).collect();
        let are_places =
            places.len() * 2 >= named().count() && are_place_names(places.iter().map(name));
        if are_places { places } else { Vec::new() }
    }

    /// Columns as a command line would name them.
    pub fn argument(&self, columns: &[usize]) -> String {
        columns::argument(&self.names, columns)
    }
}
