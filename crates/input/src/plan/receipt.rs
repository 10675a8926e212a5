//! `--customer`, `--value` and `--time`: what a row says about a sale besides its items.

use cobasket_common::{Day, MAX_LINE_VALUE, VALUE_UNITS, grouped};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::Plan;
use crate::calendar::day_number;
use crate::columns::{find_column, spelling};
use crate::convention::{Convention, mark_of_money};
use crate::error::{InputError, Result, excerpt};
use crate::options::ReadOptions;
use crate::syntax::Row;
use crate::value::{
    DecimalMark, Typed, is_error_mark, is_missing, is_rounded_id, read_number, without_currency,
};

/// The columns of the customer, the value and the time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ReceiptColumns {
    pub customer: Option<usize>,
    /// The columns whose product is the value, each with its decimal mark if that is known.
    factors: Vec<(usize, Option<DecimalMark>)>,
    time: Option<(usize, Convention)>,
}

/// The columns of `--customer` and of `--time`, and those of `--value`. A name may hold a star.
pub(crate) fn receipt_columns(
    names: &[String],
    options: &ReadOptions,
) -> Result<([Option<usize>; 2], Vec<usize>)> {
    let find = |name: &str| find_column(names, name);
    let factors = |value: &str| {
        find(value).map_or_else(|_| value.splitn(2, '*').map(find).collect(), |it| Ok(vec![it]))
    };
    let [customer, time] =
        [&options.customer, &options.time].map(|it| it.as_deref().map(find).transpose());
    Ok(([customer?, time?], options.value.as_deref().map(factors).transpose()?.unwrap_or_default()))
}

impl ReceiptColumns {
    pub const NONE: Self = Self { customer: None, factors: Vec::new(), time: None };

    /// `convention` gives how a column writes dates and numbers, and `cells` its first cells.
    pub fn new<'a, Cells: Iterator<Item = &'a str>>(
        names: &[String],
        options: &ReadOptions,
        convention: impl Fn(usize) -> Result<Convention>,
        cells: impl Fn(usize) -> Cells,
    ) -> Result<Self> {
        let ([customer, time], factors) = receipt_columns(names, options)?;
        let with_mark = |column| {
            Ok((column, convention(column)?.mark.or_else(|| mark_of_money(cells(column)))))
        };
        let factors = factors.into_iter().map(with_mark).collect::<Result<_>>()?;
        let time = time.map(|column| convention(column).map(|it| (column, it))).transpose()?;
        Ok(Self { customer, factors, time })
    }

    #[inline(always)]
    pub fn time(&self) -> Option<usize> {
        self.time.as_ref().map(|it| it.0)
    }

    pub fn factors(&self) -> impl Iterator<Item = usize> + Clone {
        self.factors.iter().map(|it| it.0)
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> + Clone {
        self.customer.into_iter().chain(self.factors()).chain(self.time())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.customer.is_none() && self.factors.is_empty() && self.time.is_none()
    }
}

impl Plan {
    /// The hash of a row's customer, or 0 if it names none. Among 128 bits no two ids collide, and
    /// no table of the ids need be kept.
    pub fn customer_of(&self, row: &Row<'_>) -> Result<u128> {
        let Some(column) = self.receipt.customer else { return Ok(0) };
        match row.get(column) {
            id if id.is_empty() || is_missing(id) || id == "None" => Ok(0),
            id if is_rounded_id(id) || is_error_mark(id) => {
                let cause = self.about_cell(row, column, "is an id that a spreadsheet spoilt");
                Err(cause.hint("exporting the file again with that column as text"))
            }
            // pandas writes whole numbers as floats if any is missing.
            id => Ok(xxh3_128(id.strip_suffix(".0").unwrap_or(id).as_bytes())),
        }
    }

    /// The day of a row, or 0 if it names none.
    pub fn day_of(&self, row: &Row<'_>) -> Result<Day> {
        let Some((column, convention)) = &self.receipt.time else { return Ok(0) };
        let (column, cell) = (*column, row.cell(*column));
        let mut days = convention.moments(cell).filter_map(|it| day_number(it.civil().date()));
        match days.next() {
            Some(day) if days.any(|other| other != day) => {
                let cause = self.about_cell(row, column, "has two readings as a date");
                Err(cause.hint("`--date-order dmy` or `--date-order mdy`"))
            }
            Some(day) => Ok(day),
            None if cell.is_blank() || is_missing(cell.text) => Ok(0),
            None => {
                let cause =
                    self.about_cell(row, column, "is not a date as this column writes them");
                Err(match cell.date_in_number() {
                    Some(_) => cause.hint("saving the file again with that column as dates"),
                    None => self.skippable(cause, column, &cell.spelled()),
                })
            }
        }
    }

    /// The money on a row, in [`VALUE_UNITS`]. A blank is none.
    #[inline(always)]
    pub fn value_of(&self, row: &Row<'_>) -> Result<i64> {
        let Some(&(last, _)) = self.receipt.factors.last() else { return Ok(0) };
        let mut value = 1.0;
        for &(column, mark) in &self.receipt.factors {
            value *= match row.cell(column).typed {
                Some(Typed::Number(number)) => number.to_f64(),
                _ => self.number_in_text(row, column, mark)?,
            };
        }
        if value.abs() <= MAX_LINE_VALUE as f64 {
            // The cast cuts towards 0, so this rounds, and without the call that `round` would make.
            return Ok((value * VALUE_UNITS as f64 + 0.5_f64.copysign(value)) as i64);
        }
        let fault = format!("gives a value of more than {}", grouped(MAX_LINE_VALUE));
        Err(self.about_cell(row, last, &fault))
    }

    fn number_in_text(
        &self,
        row: &Row<'_>,
        column: usize,
        mark: Option<DecimalMark>,
    ) -> Result<f64> {
        let cell = row.cell(column);
        let (mut readings, mut bare) = (cell.numbers(mark).peekable(), String::new());
        if readings.peek().is_none() && cell.typed.is_none() {
            bare = without_currency(cell.text);
            readings = read_number(&bare, mark).peekable();
        }
        let mut readings = readings.map(|number| number.to_f64());
        match readings.next() {
            Some(one) if readings.any(|other| other != one) => {
                let cause = self.about_cell(row, column, "has two readings as a number");
                Err(cause.hint("`--decimal point` or `--decimal comma`"))
            }
            Some(number) => Ok(number),
            // Accountants write 0 as a dash.
            None if cell.is_blank()
                || is_missing(cell.text)
                || matches!(bare.trim(), "-" | "–" | "—") =>
            {
                Ok(0.0)
            }
            None if read_number(&bare, None).next().is_some() => {
                let cause = self.about_cell(row, column, "has another decimal mark");
                Err(cause
                    .hint("`--decimal point` or `--decimal comma`, if all the cells have that"))
            }
            None => {
                let cause = self.about_cell(row, column, "is no amount of money");
                Err(self.skippable(cause, column, &cell.spelled()))
            }
        }
    }

    #[cold]
    fn about_cell(&self, row: &Row<'_>, column: usize, fault: &str) -> InputError {
        let (cell, name) = (excerpt(&row.cell(column).spelled()), spelling(&self.names, column));
        InputError::new(format!("{cell} in column {name} {fault}"))
    }
}
