//! How a column writes its dates and numbers, as far as the options or its first cells show.

use cobasket_common::message;
use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result, excerpt};
use crate::options::ReadOptions;
use crate::syntax::Syntax;
use crate::value::{
    Cell, DateOrder, DecimalMark, Moment, Zone, date_order, proven, read_number, without_currency,
    year_first, zone_name,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Convention {
    pub mark: Option<DecimalMark>,
    order: Option<DateOrder>,
    pub zone: Option<Zone>,
}

impl Convention {
    pub fn new<'a>(
        cells: impl Iterator<Item = Cell<'a>> + Clone,
        syntax: Syntax,
        options: &ReadOptions,
    ) -> Result<Self> {
        if options.date_order.is_none()
            && let Some(cell) = year_first(texts(cells.clone()))
        {
            let cause = format!("{} could have its year first or last", excerpt(cell));
            return Err(InputError::new(cause).hint("`--date-order ymd`, dmy or mdy"));
        }
        if options.time_zone.is_some()
            && let Some(name) = texts(cells.clone()).find_map(zone_name)
        {
            let name = excerpt(name);
            let cause =
                message!("`--time-zone` cannot move a time whose zone is given as {}", name);
            return Err(InputError::new(cause)
                .hint("times with an offset such as -08:00, or no `--time-zone`"));
        }
        Ok(Self {
            mark: options.decimal.or_else(|| decimal_mark(cells.clone(), syntax)),
            order: options.date_order.or_else(|| date_order(texts(cells))),
            zone: options.time_zone.as_deref().map(Zone::named).transpose()?,
        })
    }

    /// The convention for values in `key=value` folders, which programs write with a decimal point.
    pub fn of_folder(options: &ReadOptions) -> Result<Self> {
        let own = Self::new(std::iter::empty(), Syntax::Words, options)?;
        Ok(Self { mark: Some(DecimalMark::Point), ..own })
    }

    /// A cell's readings as a date, in the zone where days begin.
    #[inline]
    pub fn moments(&self, cell: Cell<'_>) -> impl Iterator<Item = Moment> {
        cell.moments(self.order).map(|moment| moment.in_zone(self.zone.as_ref()))
    }
}

fn texts<'a>(
    cells: impl Iterator<Item = Cell<'a>> + Clone,
) -> impl Iterator<Item = &'a str> + Clone {
    cells.filter(|cell| cell.typed.is_none() && !cell.text.is_empty()).map(|cell| cell.text)
}

/// The decimal mark that some cells of a column show.
pub(crate) fn decimal_mark<'a>(
    cells: impl Iterator<Item = Cell<'a>> + Clone,
    syntax: Syntax,
) -> Option<DecimalMark> {
    // A point is assumed where commas separate the cells, or where a program wrote the text.
    let is_point = (syntax.delimiter() == Some(b',') || matches!(syntax, Syntax::Numbered(_)))
        && !texts(cells.clone()).any(|cell| cell.contains(','));
    let marks = [DecimalMark::Point, DecimalMark::Comma];
    let is_typed =
        cells.clone().any(|cell| cell.typed.is_some()) && texts(cells.clone()).next().is_none();
    proven(texts(cells), marks, |cell, mark| read_number(cell, Some(mark)).next().is_some())
        .or((is_point && !is_typed).then_some(DecimalMark::Point))
}

/// The decimal mark that amounts of money show, where letters for their currency hide it.
pub(crate) fn mark_of_money<'a>(cells: impl Iterator<Item = &'a str>) -> Option<DecimalMark> {
    let amounts = Vec::from_iter(cells.map(without_currency));
    let is_read = |cell: &str, mark| read_number(cell, Some(mark)).next().is_some();
    proven(amounts.iter().map(String::as_str), [DecimalMark::Point, DecimalMark::Comma], is_read)
}
