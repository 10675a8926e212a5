//! `--where`: a test on one column. The bound says whether numbers, dates or text are compared.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::chunk::Record;
use crate::columns::find_column;
use crate::error::{InputError, Result, excerpt};
use crate::options::{DateOrder, DecimalMark, ReadOptions};
use crate::syntax::Syntax;
use crate::value::{Moment, Number, date_order, proven, read_date, read_number};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub column: usize,
    /// As the user typed it.
    text: String,
    operator: Operator,
    bound: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Bound {
    Number(Number, Option<DecimalMark>),
    Date(Moment, Option<DateOrder>),
    Text(String),
}

/// Longer spellings come first.
const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::NotEqual),
    ("<>", Operator::NotEqual),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

fn split(text: &str) -> Result<(&str, Operator, &str)> {
    let found = text.char_indices().find_map(|(at, _)| {
        OPERATORS.iter().find_map(|&(spelling, operator)| {
            let bound = text[at..].strip_prefix(spelling)?;
            Some((text[..at].trim(), operator, bound.trim()))
        })
    });
    found.filter(|(name, ..)| !name.is_empty()).ok_or_else(|| {
        InputError::new(format!("--where {} is not a comparison", excerpt(text)))
            .hint("--where 'Quantity>0', in quotes, with one of = != < <= > >=")
    })
}

/// The column that a condition names.
pub(crate) fn column_of(text: &str) -> Result<&str> {
    Ok(split(text)?.0)
}

impl Condition {
    /// `sample` may settle how the column's dates are written.
    pub fn new(
        text: &str,
        names: &[String],
        sample: &[Record<'_>],
        syntax: Syntax,
        options: &ReadOptions,
    ) -> Result<Self> {
        let (name, operator, bound) = split(text)?;
        let column = find_column(names, name)?;
        let cells = sample.iter().map(|row| row.get(column));
        let quoted = ['"', '\''].map(|quote| bound.strip_prefix(quote)?.strip_suffix(quote));
        let quoted = quoted[0].or(quoted[1]);
        let bound = quoted.unwrap_or(bound);
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let is_code = quoted.is_some() || matches!(bound.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let is_long_id = bound.len() > 18 && bound.bytes().all(|byte| byte.is_ascii_digit());
        let number = (read_number(bound, Some(DecimalMark::Point)).next())
            .or_else(|| read_number(bound, None).next())
            .filter(|_| !(is_equality && (is_code || is_long_id)));

        let mut dates = read_date(bound, options.date_order);
        let bound = match (dates.next(), number) {
            (Some(date), _) if dates.all(|other| other == date) => {
                Bound::Date(date, options.date_order.or_else(|| date_order(cells)))
            }
            (Some(_), _) => {
                let cause = format!("the date in --where {} has two readings", excerpt(text));
                return Err(InputError::new(cause).hint("year-month-day, as in 2024-02-01"));
            }
            (None, Some(number)) => {
                Bound::Number(number, options.decimal.or_else(|| decimal_mark(cells, syntax)))
            }
            (None, None) => Bound::Text(bound.to_owned()),
        };
        Ok(Self { column, text: text.to_owned(), operator, bound })
    }

    #[inline]
    pub fn passes(&self, cell: &str) -> Result<bool> {
        match &self.bound {
            Bound::Text(bound) if cell.is_empty() && !bound.is_empty() => {
                self.incomparable(cell, "")
            }
            Bound::Text(bound) => Ok(self.operator.accepts(cell.cmp(bound))),
            Bound::Number(bound, mark) => {
                let orders = read_number(cell, *mark).map(|number| number.compare(*bound));
                self.agree(cell, orders, "number", "--decimal point or --decimal comma")
            }
            Bound::Date(bound, order) => {
                let orders = read_date(cell, *order).map(|date| date.compare(*bound));
                self.agree(cell, orders, "date", "--date-order dmy or --date-order mdy")
            }
        }
    }

    /// The outcome, if it is the same for every reading of the cell.
    fn agree(
        &self,
        cell: &str,
        orders: impl Iterator<Item = Ordering>,
        kind: &str,
        way_out: &str,
    ) -> Result<bool> {
        let mut outcomes = orders.map(|order| self.operator.accepts(order));
        match (outcomes.next(), outcomes.next()) {
            (None, _) => self.incomparable(cell, kind),
            (Some(one), Some(other)) if one != other => {
                Err(self.fault(cell, &format!("has two readings as a {kind}")).hint(way_out))
            }
            (Some(outcome), _) => Ok(outcome),
        }
    }

    /// A blank differs from any bound and is neither above nor below it.
    fn incomparable(&self, cell: &str, kind: &str) -> Result<bool> {
        match self.operator {
            Operator::NotEqual => Ok(true),
            Operator::Equal => Ok(false),
            _ if cell.is_empty() => Ok(false),
            _ => {
                let name = column_of(&self.text)?;
                let error =
                    self.fault(cell, &format!("is not a {kind} as this column writes them"));
                let cell = cell.escape_debug();
                Err(error.hint(format!("also --where '{name}!={cell}', to skip such rows")))
            }
        }
    }

    fn fault(&self, cell: &str, what: &str) -> InputError {
        let (cell, text) = (excerpt(cell), &self.text);
        InputError::new(format!("{cell} {what}, so --where '{text}' cannot be decided"))
    }
}

impl Operator {
    fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}

/// The decimal mark that some cells of a column show.
pub(crate) fn decimal_mark<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    syntax: Syntax,
) -> Option<DecimalMark> {
    // Where commas are not free to mark decimals, or numbers are typed, a point does.
    let is_point = matches!(syntax, Syntax::Delimited(b',') | Syntax::Numbered(_))
        && !cells.clone().any(|cell| cell.contains(','));
    let marks = [DecimalMark::Point, DecimalMark::Comma];
    proven(cells, marks, |cell, mark| read_number(cell, Some(mark)).next().is_some())
        .or(is_point.then_some(DecimalMark::Point))
}
