//! Finds the columns that seem to hold a customer and a value, to propose them.

use cobasket_common::Hint;
use foldhash::HashMap;

use super::cells::{distinct, is_number};
use super::{Sample, names};
use crate::columns::spelling;
use crate::options::{Layout, ReadOptions};
use crate::plan::Plan;
use crate::value::is_missing;

/// A column with fewer values in the sample is more likely a kind of customer.
const LEAST_CUSTOMERS: usize = 5;

pub(super) fn propose(sample: &Sample<'_>, plan: &Plan, options: &ReadOptions) -> Hint {
    if matches!(plan.layout(), Layout::Table | Layout::Degrees) {
        return Hint::default();
    }
    let find = |words, fits: &dyn Fn(usize) -> bool| {
        let ranked = (0..plan.names.len())
            .filter(|&column| !plan.holds_items(column) && options.may_read(plan.name(column)))
            .filter_map(|column| Some((names::rank(plan.name(column), words)?, column)));
        let best = ranked.filter(|it| fits(it.1)).min()?;
        Some(spelling(&plan.names, best.1))
    };
    let is_numeric = |column| {
        let mut cells = sample.cells(column).filter(|cell| !is_missing(cell)).peekable();
        cells.peek().is_some() && cells.all(is_number)
    };
    let is_customer = |column| {
        plan.key() != [column]
            && distinct(sample.cells(column)).len() >= LEAST_CUSTOMERS
            && is_one_for_a_basket(sample, plan, column)
    };
    // In a long file, a total of the basket that each row repeats would be summed many times over.
    let is_value = |column| {
        is_numeric(column) && (plan.key().is_empty() || !is_one_for_a_basket(sample, plan, column))
    };
    let by_price = || {
        let price = find(names::PRICES, &is_numeric).filter(|_| !plan.key().is_empty())?;
        Some(
            find(names::QUANTITIES, &is_numeric)
                .map_or(price.clone(), |it| format!("{it}*{price}")),
        )
    };
    let customer = options.customer.is_none().then(|| find(names::CUSTOMERS, &is_customer));
    let value = options.value.is_none().then(|| find(names::VALUES, &is_value).or_else(by_price));
    let found = [("customer", customer), ("value", value)].into_iter();
    found.filter_map(|(name, column)| Some(Hint::option(name, column??))).collect()
}

/// Whether the rows of each basket agree in a column, where they fill it.
fn is_one_for_a_basket(sample: &Sample<'_>, plan: &Plan, column: usize) -> bool {
    let mut first_cells = HashMap::default();
    let mut filled = sample.rows.iter().filter(|row| !row.get(column).is_empty());
    plan.key().is_empty()
        || filled.all(|row| {
            let key: Vec<&str> = plan.key().iter().map(|&part| row.get(part)).collect();
            *first_cells.entry(key).or_insert(row.get(column)) == row.get(column)
        })
}
