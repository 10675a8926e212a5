//! What a query needs of the baskets beyond counts: their sizes, customers and money.

use serde::{Deserialize, Serialize};

use super::Query;
use crate::measure::{Measure, STORE_CUSTOMERS};

/// Fewer customers than this are somebody's shopping list, and no finding.
const DEFAULT_MIN_CUSTOMERS: u64 = 5;

/// What is known about the baskets besides their items.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct BasketInfo {
    /// Their sizes mean something, as those of a table's rows or of baskets with levels do not.
    pub is_plain: bool,
    /// Each may have a customer.
    pub has_customers: bool,
    /// Each has a total.
    pub has_totals: bool,
    /// Each of their items has a value.
    pub has_values: bool,
    /// They lie in stores, which cannot tell a customer whom they share.
    pub is_in_stores: bool,
}

impl Query {
    /// The fewest customers that a result needs, if they are known.
    pub fn least_customers(&self) -> Option<u64> {
        self.basket_info.has_customers.then(|| self.min_customers.unwrap_or(DEFAULT_MIN_CUSTOMERS))
    }

    /// Whether a rule must beat its expected count to be significant.
    pub fn tests_expected(&self) -> bool {
        self.basket_info.is_plain
            && self.compare.is_none()
            && self.rules.is_some_and(|rules| rules.significant.is_some())
    }

    /// Whether results need their expected counts.
    pub fn needs_expected(&self) -> bool {
        self.tests_expected() || Measure::all().any(|it| it.needs_expected() && self.needs(it))
    }

    /// Whether results need their customers or their money.
    pub fn needs_sums(&self) -> bool {
        self.basket_info.has_customers || Measure::all().any(|it| it.needs_sums() && self.needs(it))
    }

    /// Whether either of those decides what is a result.
    pub fn is_filtered_by_worth(&self) -> bool {
        self.tests_expected()
            || self.least_customers().is_some_and(|least| least > 0)
            || self.bounds.iter().any(|bound| bound.measure.needs_baskets())
    }

    /// The name of a measure's column.
    pub fn name_of(&self, measure: Measure) -> &'static str {
        match measure {
            Measure::Customers if self.basket_info.is_in_stores => STORE_CUSTOMERS,
            _ => measure.name(),
        }
    }

    /// The measures that `--customer` and `--value` bring with them.
    pub(super) fn measures_of_receipts(&self) -> impl Iterator<Item = Measure> + use<> {
        let BasketInfo { is_plain, has_customers, has_totals, has_values, .. } = self.basket_info;
        let has_sides = self.rules.is_some() || self.pairs.is_some();
        let money = [
            (Measure::Value, has_values),
            (Measure::ExtraValue, has_values && is_plain && has_sides),
            (Measure::BasketValue, has_totals),
        ];
        let mut money = Vec::from_iter(money.into_iter().filter(|it| it.1).map(|it| it.0));
        if self.view.is_some() {
            // It has room for one column of money.
            let has_extra = money.contains(&Measure::ExtraValue) && self.compare.is_none();
            money.drain(..usize::from(has_extra));
            money.truncate(1);
        }
        has_customers.then_some(Measure::Customers).into_iter().chain(money)
    }
}
