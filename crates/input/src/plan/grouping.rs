//! `--by`: the group that a row belongs to, as a label that travels with its basket.

use std::fmt::Write;

use cobasket_common::{Hint, message};
use serde::{Deserialize, Serialize};

use crate::columns::{find_column, spelling};
use crate::convention::Convention;
use crate::error::{InputError, Result, excerpt};
use crate::label::Label;
use crate::options::{BY_FILE, ReadOptions};
use crate::syntax::{Row, is_same};
use crate::value::{Cell, Moment, Typed};

/// The group of the baskets whose cell is blank.
pub const BLANK_GROUP: &str = "(blank)";

const UNITS: [(&str, DateUnit); 7] = [
    ("year", DateUnit::Year),
    ("quarter", DateUnit::Quarter),
    ("month", DateUnit::Month),
    ("week", DateUnit::Week),
    ("day", DateUnit::Day),
    ("weekday", DateUnit::Weekday),
    ("hour", DateUnit::Hour),
];

/// The parts of a group's name, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grouping(Vec<Part>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Part {
    /// The file's name, which every row shares.
    File(String),
    Cell {
        column: usize,
    },
    Date {
        column: usize,
        /// The column as a command line would name it.
        name: String,
        unit: DateUnit,
        convention: Convention,
    },
}

/// The unit that dates are grouped by.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum DateUnit {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Weekday,
    Hour,
}

/// A column of `--by`, with the unit that its dates are grouped by.
type Grouped = (usize, Option<DateUnit>);

/// Each part of `--by`; `None` for the file. A name may hold a comma.
pub(crate) fn group_columns(
    names: &[String],
    options: &ReadOptions,
) -> Result<Vec<Option<Grouped>>> {
    let find = |part: &str| {
        let dated = part.rsplit_once(':').and_then(|(column, suffix)| {
            let known = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(suffix.trim()));
            Some((column, Some(known?.1)))
        });
        let (column, unit) = dated.unwrap_or((part, None));
        match find_column(names, column) {
            _ if part.trim() == BY_FILE => Ok(None),
            Err(error) if column.contains([':', '@']) => Err(error.hint(
                "`--by COL` or @file, or COL:year, :quarter, :month, :week, :day, :weekday or :hour",
            )),
            found => found.map(|column| Some((column, unit))),
        }
    };
    let Some(by) = &options.by else { return Ok(Vec::new()) };
    find(by).map_or_else(|_| by.split(',').map(find).collect(), |part| Ok(vec![part]))
}

impl Grouping {
    /// `convention` gives how a column's dates are written.
    pub fn new(
        file: &str,
        names: &[String],
        options: &ReadOptions,
        convention: impl Fn(usize) -> Result<Convention>,
    ) -> Result<Option<Self>> {
        let part = |found| {
            Ok(match found {
                None => Part::File(file.to_owned()),
                Some((column, None)) => Part::Cell { column },
                Some((column, Some(unit))) => Part::Date {
                    column,
                    name: spelling(names, column),
                    unit,
                    convention: convention(column)?,
                },
            })
        };
        let parts: Vec<_> =
            group_columns(names, options)?.into_iter().map(part).collect::<Result<_>>()?;
        Ok((!parts.is_empty()).then_some(Grouping(parts)))
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().filter_map(Part::column)
    }

    fn write_name(&self, row: &Row<'_>, text: &mut String) -> Result<()> {
        for (place, part) in self.0.iter().enumerate() {
            text.push_str(if place == 0 { "" } else { ", " });
            let start = text.len();
            part.write_name(row, text)?;
            // Without quotes, `a, b` with `c` would be the same group as `a` with `b, c`.
            if self.0.len() > 1 && text[start..].contains([',', '"']) {
                let quoted = format!("\"{}\"", text[start..].replace('"', "\"\""));
                text.replace_range(start.., &quoted);
            }
        }
        Ok(())
    }
}

impl Part {
    fn column(&self) -> Option<usize> {
        match *self {
            Self::File(_) => None,
            Self::Cell { column } | Self::Date { column, .. } => Some(column),
        }
    }

    fn write_name(&self, row: &Row<'_>, text: &mut String) -> Result<()> {
        let cell = self.column().map_or(Cell::of_text(""), |column| row.cell(column));
        match self {
            Self::File(name) => text.push_str(name),
            _ if cell.is_blank() => text.push_str(BLANK_GROUP),
            Self::Cell { .. } => text.push_str(&cell.spelled()),
            Self::Date { name, unit, convention, .. } => {
                let clock =
                    (*unit == DateUnit::Hour).then(|| cell.clock()).flatten().map(hour_name);
                let mut groups =
                    convention.moments(cell).filter_map(|it| unit.name(it)).chain(clock);
                let group = groups.next().ok_or_else(|| no_date(cell, name, *unit))?;
                if groups.any(|other| other != group) {
                    let cause = message!(
                        "{} has two readings as a date, in two groups of `--by`",
                        excerpt(cell.text)
                    );
                    return Err(
                        InputError::new(cause).hint("`--date-order dmy` or `--date-order mdy`")
                    );
                }
                text.push_str(&group);
            }
        }
        Ok(())
    }
}

#[cold]
fn no_date(cell: Cell<'_>, name: &str, unit: DateUnit) -> InputError {
    let text = cell.spelled();
    let error = match cell.date_in_number() {
        Some(what) => InputError::new(message!("{}, and `--by` needs it written as a date", what))
            .hint("saving the file again with that column as dates"),
        None if unit == DateUnit::Hour && cell.moments(None).next().is_some() => {
            InputError::new(format!("{} has no time of day, so it has no hour", excerpt(&text)))
        }
        None => {
            InputError::new(format!("{} is not a date as this column writes them", excerpt(&text)))
                .suggest([Hint::option("where", format!("{name}!={text}"))], "to skip such rows")
        }
    };
    error.hint(Hint::option("by", name).remark("to group by the cell as it is"))
}

fn hour_name(second_of_day: u32) -> String {
    format!("{:02}", second_of_day / 3600)
}

impl DateUnit {
    /// Those that are stretches of days, from the longest.
    pub const PERIODS: [(&str, DateUnit); 4] = [UNITS[0], UNITS[1], UNITS[2], UNITS[3]];

    pub fn name(self, moment: Moment) -> Option<String> {
        let (day, mut name) = (moment.civil().date(), String::with_capacity(10));
        let _ = match self {
            Self::Year => write!(name, "{:04}", day.year()),
            Self::Quarter => write!(name, "{:04}-Q{}", day.year(), (day.month() + 2) / 3),
            Self::Month => write!(name, "{:04}-{:02}", day.year(), day.month()),
            Self::Week => write!(name, "{}", day.strftime("%G-W%V")),
            Self::Day => write!(name, "{day}"),
            Self::Weekday => write!(name, "{:?}", day.weekday()),
            Self::Hour => return moment.has_time.then(|| hour_name(moment.second_of_day())),
        };
        Some(name)
    }
}

/// Labels the groups of successive rows. It remembers the last, as neighbours mostly share cells.
pub(crate) struct GroupLabels<'a> {
    grouping: &'a Grouping,
    /// Each column, with its cell in the last row.
    last: Vec<(usize, String, Option<Typed>)>,
    label: String,
}

impl<'a> GroupLabels<'a> {
    pub fn new(grouping: &'a Grouping) -> Self {
        let last = grouping.columns().map(|column| (column, String::new(), None)).collect();
        Self { grouping, last, label: String::new() }
    }

    /// The label of the row's group, and whether it may differ from the previous row's.
    pub fn of(&mut self, row: &Row<'_>) -> Result<(&str, bool)> {
        let mut is_new = self.label.is_empty();
        for (column, text, typed) in &mut self.last {
            let cell = row.cell(*column);
            if !is_same(cell.text.as_bytes(), text.as_bytes()) || cell.typed != typed.as_ref() {
                cell.text.clone_into(text);
                (*typed, is_new) = (cell.typed.copied(), true);
            }
        }
        if is_new {
            Label::start_group(&mut self.label);
            self.grouping.write_name(row, &mut self.label)?;
        }
        Ok((&self.label, is_new))
    }
}
