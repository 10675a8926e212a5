//! Every option that says how files are read.

use serde::{Deserialize, Serialize};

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

    /// What separates the items of a list in one column: a character, or "space"
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR"))]
    pub item_delimiter: Option<String>,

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

    /// What it means when two files hold the same basket key [default: refuse]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEANING"))]
    pub shared_keys: Option<SharedKeys>,

    /// Keep only the rows that pass, as in 'Quantity>0' (= != < <= > >=; repeatable)
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "CONDITION"))]
    #[serde(rename = "where")]
    pub conditions: Vec<String>,

    /// Mine each group apart: COL, COL:month, COL:week, COL:weekday or @file
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub by: Option<String>,

    /// What separates cells: a character, "tab" or "space"
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR"))]
    pub delimiter: Option<String>,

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
    Table,
    /// A column for each fuzzy item, with cells from 0 to 1
    Degrees,
}

impl Layout {
    /// Whether its items are named after the columns.
    pub(crate) fn needs_names(self) -> bool {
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
}

/// The order of day and month in a date that does not start with the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DateOrder {
    /// Day, month, year
    Dmy,
    /// Month, day, year
    Mdy,
}

/// What comes before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}
