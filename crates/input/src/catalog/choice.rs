//! Conditions on columns of the catalog, which choose products.

use cobasket_common::{Hint, Message, counted, message};

use super::{Catalog, Listed};
use crate::account::Effect;
use crate::condition::Condition;
use crate::convention::Convention;
use crate::error::{InputError, Result, excerpt};
use crate::options::ReadOptions;
use crate::value::Cell;

/// What the conditions did to the products that were sold.
#[derive(Default)]
pub struct Choice {
    /// What each condition dropped, in words.
    pub omissions: Vec<Message>,
    /// Signs that a condition does not mean what the user intended.
    pub warnings: Vec<Message>,
}

impl Catalog {
    /// Drops the products that fail a condition. A product that the catalog lacks is tested as
    /// blank cells. `sold` has each label with its count of baskets.
    pub fn choose(
        &mut self,
        conditions: &[&str],
        options: &ReadOptions,
        sold: &[(&str, u64)],
    ) -> Result<Choice> {
        let mut choice = Choice::default();
        let Some(Listed { table, origin, key }) = self.listed.as_deref() else { return Ok(choice) };
        let convention = |column| {
            Convention::new(table.rows.iter().map(|row| row.cell(column)), origin.syntax, options)
        };
        for &text in conditions {
            let condition = Condition::new(text, &table.columns, options, convention)?;
            let (mut effect, mut dropped) = (Effect::of(&condition), foldhash::HashSet::default());
            let (option, mut outcomes) =
                (Hint::option("where", text), foldhash::HashMap::default());
            for row in table.rows.iter().filter(|row| !row.cells[*key].is_empty()) {
                let at_row = |error: InputError| error.at(origin.place(row.line));
                let passes = condition
                    .passes(row.cell(condition.column), &mut effect.evidence)
                    .map_err(at_row)?;
                let product = self.folded(&row.cells[*key]).into_owned();
                dropped.extend((!passes).then(|| product.clone()));
                if outcomes.insert(product, passes) == Some(!passes) {
                    let product = excerpt(&row.cells[*key]);
                    let cause =
                        message!("{} has two rows, and only one passes {}", product, option);
                    return Err(at_row(InputError::new(cause).hint("one row for each product")));
                }
            }
            choice.warnings.extend(effect.verdict(text)?);
            let drops_missing = !condition.passes(Cell::of_text(""), &mut effect.evidence)?;
            let is_dropped = |label: &str| {
                let product = self.product_in(label);
                dropped.contains(&*product) || drops_missing && !self.products.contains(&*product)
            };
            let lost = sold.iter().filter(|it| is_dropped(it.0));
            let products = counted(lost.clone().count() as u64, "product");
            let sales = counted(lost.map(|it| it.1).sum(), "time");
            choice.omissions.push(message!("{} dropped {}, bought {}", option, products, sales));
            self.dropped.extend(dropped);
            self.drops_missing |= drops_missing;
        }
        Ok(choice)
    }

    /// Whether a product passes the conditions.
    pub fn is_chosen(&self, label: &str) -> bool {
        let is_unconditional = self.dropped.is_empty() && !self.drops_missing;
        let passes = |product: &str| {
            !self.dropped.contains(product)
                && (!self.drops_missing || self.products.contains(product))
        };
        is_unconditional || passes(&self.product_in(label))
    }
}
