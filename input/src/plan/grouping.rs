//! `--by`: the group that a row belongs to, as a label that travels with its basket.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::GROUP_MARK;
use crate::chunk::Record;
use crate::columns::{find_column, spelling};
use crate::error::{InputError, Result, excerpt};
use crate::options::{DateOrder, ReadOptions};
use crate::syntax::{Row, is_same};
use crate::value::{date_order, read_date};

const BY_FILE: &str = "@file";
const BLANK: &str = "(blank)";
const PERIODS: [(&str, Period); 3] =
    [("month", Period::Month), ("week", Period::Week), ("weekday", Period::Weekday)];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Grouping {
    /// Every row is in the group with this name.
    File(String),
    Cell {
        column: usize,
    },
    Date {
        column: usize,
        /// The column as a command line would name it.
        name: String,
        period: Period,
        order: Option<DateOrder>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Period {
    Month,
    Week,
    Weekday,
}

fn split(by: &str) -> (&str, Option<Period>) {
    let dated = by.rsplit_once(':').and_then(|(column, suffix)| {
        let known = PERIODS.iter().find(|(name, _)| name.eq_ignore_ascii_case(suffix.trim()));
        Some((column, Some(known?.1)))
    });
    dated.unwrap_or((by, None))
}

/// The column that `--by` names, if it names one.
pub(crate) fn group_column(options: &ReadOptions) -> Option<&str> {
    options.by.as_deref().filter(|&by| by != BY_FILE).map(|by| split(by).0)
}

/// The index of that column.
pub(crate) fn find_group_column(names: &[String], options: &ReadOptions) -> Result<Option<usize>> {
    let find = |column: &str| {
        find_column(names, column).map_err(|error| match column.contains([':', '@']) {
            true => error.hint("--by COL, COL:month, COL:week, COL:weekday or @file"),
            false => error,
        })
    };
    group_column(options).map(find).transpose()
}

impl Grouping {
    /// `sample` may settle how the column's dates are written.
    pub fn new(
        file: &str,
        names: &[String],
        sample: &[Record<'_>],
        options: &ReadOptions,
    ) -> Result<Option<Self>> {
        let Some(by) = &options.by else { return Ok(None) };
        Ok(Some(match (find_group_column(names, options)?, split(by).1) {
            (None, _) => Self::File(file.to_owned()),
            (Some(column), None) => Self::Cell { column },
            (Some(column), Some(period)) => {
                let cells = sample.iter().map(|row| row.get(column));
                let order = options.date_order.or_else(|| date_order(cells));
                Self::Date { column, name: spelling(names, column), period, order }
            }
        }))
    }

    pub fn column(&self) -> Option<usize> {
        match *self {
            Self::File(_) => None,
            Self::Cell { column } | Self::Date { column, .. } => Some(column),
        }
    }

    fn write_name(&self, cell: &str, text: &mut String) -> Result<()> {
        match self {
            Self::File(name) => text.push_str(name),
            _ if cell.is_empty() => text.push_str(BLANK),
            Self::Cell { .. } => text.push_str(cell),
            Self::Date { name, period, order, .. } => {
                let mut groups = read_date(cell, *order).map(|date| period.name(date.day()));
                let fault = |what| InputError::new(format!("{} {what}", excerpt(cell)));
                let Some(group) = groups.next() else {
                    let skip = format!("--where '{name}!={}'", cell.escape_debug());
                    return Err(fault("is not a date as this column writes them")
                        .hint(format!("{skip}, to skip such rows"))
                        .hint(format!("--by {name}, to group by the cell as it is")));
                };
                if groups.any(|other| other != group) {
                    return Err(fault("has two readings as a date, in two groups of --by")
                        .hint("--date-order dmy or --date-order mdy"));
                }
                text.push_str(&group);
            }
        }
        Ok(())
    }
}

impl Period {
    fn name(self, day: NaiveDate) -> String {
        let mut name = String::with_capacity(9);
        let _ = match self {
            Self::Month => write!(name, "{:04}-{:02}", day.year(), day.month()),
            Self::Week => write!(name, "{:?}", day.iso_week()),
            Self::Weekday => write!(name, "{}", day.format("%A")),
        };
        name
    }
}

/// Labels the groups of successive rows. It remembers the last, as neighbours mostly share a cell.
pub(crate) struct GroupLabels<'a> {
    grouping: &'a Grouping,
    cell: String,
    label: String,
}

impl<'a> GroupLabels<'a> {
    pub fn new(grouping: &'a Grouping) -> Self {
        Self { grouping, cell: String::new(), label: String::new() }
    }

    /// [`GROUP_MARK`] and the name of the row's group, with whether the last row's may differ.
    pub fn of(&mut self, row: &Row<'_>) -> Result<(&str, bool)> {
        let cell = self.grouping.column().map_or("", |column| row.get(column));
        let is_new = self.label.is_empty() || !is_same(cell.as_bytes(), self.cell.as_bytes());
        if is_new {
            cell.clone_into(&mut self.cell);
            self.label.clear();
            self.label.push(GROUP_MARK);
            self.grouping.write_name(cell, &mut self.label)?;
        }
        Ok((&self.label, is_new))
    }
}
