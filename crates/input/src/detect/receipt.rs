//! Finds the columns that seem to hold a customer and a value, and refuses a total as a value.

use cobasket_common::Hint;
use foldhash::{HashMap, HashSet};

use super::cells::{distinct, is_number};
use super::{Sample, names};
use crate::columns::spelling;
use crate::error::{InputError, Result, excerpt};
use crate::fill::update_key;
use crate::options::{Layout, ReadOptions};
use crate::plan::{Items, Plan};
use crate::syntax::Row;
use crate::value::is_missing;

/// A column with fewer values in the sample is more likely a kind of customer.
const LEAST_CUSTOMERS: usize = 5;

/// So many baskets, each with an amount of its own for all its items, are no accident.
const LEAST_TOTALS: usize = 4;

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
        let name = plan.name(column).to_lowercase();
        is_numeric(column)
            && !names::OTHER_MONEY.split(' ').any(|it| name.contains(it))
            && (plan.key().is_empty() || !is_one_for_a_basket(sample, plan, column))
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

/// Refuses the total of a basket as the value of each row of a long file.
pub(super) fn refuse_total(sample: &Sample<'_>, plan: &Plan) -> Result<()> {
    let (Items::Long { item, .. }, &[column]) =
        (&plan.items, &Vec::from_iter(plan.receipt.factors())[..])
    else {
        return Ok(());
    };
    let (mut first_rows, mut totals) = (HashMap::default(), HashSet::default());
    for (key, row) in with_keys(sample, plan) {
        let first = *first_rows.entry(key).or_insert(row);
        let is_total = first.get(*item) != row.get(*item) && !first.get(column).is_empty();
        totals.extend(is_total.then(|| first.get(column)));
    }
    if totals.len() < LEAST_TOTALS || !is_one_for_a_basket(sample, plan, column) {
        return Ok(());
    }
    let name = excerpt(&spelling(&plan.names, column));
    let cause = format!(
        "the column {name} has one amount for each basket, and `--value` is the money on one row"
    );
    Err(InputError::new(cause)
        .hint("the column of each row's own amount, or `--value 'QUANTITY*PRICE'`"))
}

/// Each row with its basket's key, where a blank part repeats that above.
fn with_keys<'r>(
    sample: &'r Sample<'_>,
    plan: &'r Plan,
) -> impl Iterator<Item = (Vec<&'r str>, &'r Row<'r>)> {
    let mut key = vec![""; plan.key().len()];
    sample.rows.iter().map(move |row| {
        update_key(&mut key, plan.key(), row);
        (key.clone(), &row.row)
    })
}

/// Whether the rows of each basket agree in a column, where they fill it.
fn is_one_for_a_basket(sample: &Sample<'_>, plan: &Plan, column: usize) -> bool {
    let mut first_cells = HashMap::default();
    let mut filled = with_keys(sample, plan).filter(|it| !it.1.get(column).is_empty());
    plan.key().is_empty()
        || filled
            .all(|(key, row)| *first_cells.entry(key).or_insert(row.get(column)) == row.get(column))
}
