//! Every option that says how files are read.

use serde::{Deserialize, Serialize};

use crate::spelling::fold;
use crate::value::{DateOrder, DecimalMark};

/// The part of `--by` that stands for the file.
pub(crate) const BY_FILE: &str = "@file";

/// How to read the input. The default decides from the files, and refuses when in doubt.
///
/// A column is named by its header, in any letter case, or by its position from 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(next_help_heading = "Input", about = None, long_about = None)
)]
pub struct ReadOptions {
    /// How rows become baskets, where the file and the other options leave doubt
    #[cfg_attr(feature = "clap", arg(long))]
    pub layout: Option<Layout>,

    /// The column that holds each basket's list of items (COL is a name, or a position from 1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub items: Option<String>,

    /// What separates the items of a list in one column: any text, "space" or "newline"
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR"))]
    pub item_delimiter: Option<String>,

    /// The word that means bought in a one-hot table, such as sim or oui
    #[cfg_attr(feature = "clap", arg(long, value_name = "WORD"))]
    pub yes: Option<String>,

    /// Columns that hold no items, such as an id or a date
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[,COL]"))]
    pub ignore: Vec<String>,

    /// Columns of a table whose numbers are names, such as a postcode, and not quantities
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[,COL]"))]
    pub categorical: Vec<String>,

    /// Columns of a table that must hold numbers, because they have cuts or terms.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub numeric: Vec<String>,

    /// With a row for each item sold: the columns that identify the basket
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[,COL]"))]
    pub basket: Vec<String>,

    /// With a row for each item sold: the column that names the item
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub item: Option<String>,

    /// The column that gives each item its name or its category, where there is no catalog.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub entry: Option<String>,

    /// The column that says who bought the basket. Results then count customers, and need 5
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub customer: Option<String>,

    /// The money on each row: a column, or a product such as 'Quantity*Price'
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[*COL]"))]
    pub value: Option<String>,

    /// The column that says when the basket was bought
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub time: Option<String>,

    /// What it means when two files hold the same basket key [default: refuse]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEANING"))]
    pub shared_keys: Option<SharedKeys>,

    /// Keep only the rows that pass, as in 'Quantity>0', 'Date=2024-Q1' or 'Store in 7,12'
    /// (= != < <= > >= in, not in; repeatable)
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "CONDITION"))]
    #[serde(rename = "where")]
    pub conditions: Vec<String>,

    /// The columns of the catalog, which a condition may name too.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub catalog_columns: Vec<String>,

    /// Mine each group apart: COL, @file, or COL:year, :quarter, :month, :week, :day, :weekday or :hour
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[,COL]"))]
    pub by: Option<String>,

    /// Where days begin, such as Europe/Paris [default: the zone of each time]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ZONE", allow_hyphen_values = true))]
    pub time_zone: Option<String>,

    /// A blank cell of a key, condition or group takes the value above it
    #[cfg_attr(feature = "clap", arg(long))]
    pub fill_down: bool,

    /// Labels that differ only in letter case or spacing are one item
    #[cfg_attr(feature = "clap", arg(long))]
    pub fold_case: bool,

    /// What separates cells: any text, "tab" or "space"
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR"))]
    pub delimiter: Option<String>,

    /// The character before a quote inside a quoted cell, such as \ [default: another quote]
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR"))]
    pub escape: Option<String>,

    /// The text's encoding, such as windows-1252, gbk or shift_jis [default: utf-8]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<String>,

    /// The first row names the columns
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "no_header"))]
    pub header: bool,

    /// The first row is data
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_header: bool,

    /// Skip this many lines at the top of each file, such as a title
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub skip_lines: Option<u64>,

    /// How to read a date such as 01/02/2024
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,

    /// How to read a number such as 1,234
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK"))]
    pub decimal: Option<DecimalMark>,

    /// The sheet of a workbook, by name or by position from 1
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHEET"))]
    pub sheet: Option<String>,

    /// The header of another worker's files, which settles doubt about the header of these.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub known_header: Vec<String>,

    /// The only columns that may be read; empty for all. A worker's `--columns` sets this, and no
    /// run can.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub readable_columns: Vec<String>,
}

impl ReadOptions {
    /// The layout that the options state or imply.
    pub(crate) fn stated_layout(&self) -> Option<Layout> {
        (self.layout)
            .or(self.names_key().then_some(Layout::Long))
            .or(self.items.as_ref().map(|_| Layout::Baskets))
            .or(self.yes.as_ref().map(|_| Layout::OneHot))
            .or(self.names_table_columns().then_some(Layout::Table))
    }

    /// Whether a customer, a value or a time is read beside the items.
    pub fn reads_receipts(&self) -> bool {
        self.customer.is_some() || self.value.is_some() || self.time.is_some()
    }

    pub(crate) fn names_key(&self) -> bool {
        self.item.is_some() || !self.basket.is_empty()
    }

    pub(crate) fn names_table_columns(&self) -> bool {
        !(self.categorical.is_empty() && self.numeric.is_empty())
    }

    /// The values of the options that say where the items are, or are not, but for `--value`.
    pub(crate) fn column_lists(&self) -> impl Iterator<Item = &str> {
        let single = [&self.items, &self.item, &self.entry, &self.customer, &self.time]
            .into_iter()
            .flatten();
        single.chain(&self.basket).chain(&self.ignore).map(String::as_str)
    }

    /// Whether the file is a part of each group's name.
    pub fn groups_by_file(&self) -> bool {
        self.by.iter().flat_map(|by| by.split(',')).any(|part| part.trim() == BY_FILE)
    }

    /// Whether a worker's `--columns` lets a run read this column.
    pub(crate) fn may_read(&self, column: &str) -> bool {
        let mut listed = self.readable_columns.iter();
        self.readable_columns.is_empty()
            || !column.is_empty() && listed.any(|name| fold(name.trim()) == fold(column))
    }

    pub(crate) fn escape_byte(&self) -> Option<u8> {
        self.escape.as_ref()?.bytes().next()
    }
}

/// How rows become baskets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Layout {
    /// A basket a row
    Baskets,
    /// A row for each item sold, in any order
    Long,
    /// A column for each item: 0/1, true/false, yes/no or quantities
    OneHot,
    /// A record a row; items are column=value, or column=[low,high] for numbers
    #[allow(rustdoc::broken_intra_doc_links)]
    Table,
    /// A column for each fuzzy item, with cells from 0 to 1
    Degrees,
}

impl Layout {
    /// Whether the items are named after the columns.
    pub(crate) fn names_items(self) -> bool {
        matches!(self, Layout::OneHot | Layout::Table | Layout::Degrees)
    }
}

/// What a basket key that appears in two files means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum SharedKeys {
    /// One basket, split between the files
    Merge,
    /// Different baskets: each file numbers its own
    Separate,
    /// One basket within a store, but each store numbers its own
    MergeInStore,
}

impl SharedKeys {
    /// Whether the files of one reader share their keys.
    pub(crate) fn merges(self) -> bool {
        self != SharedKeys::Separate
    }
}
