//! An exact, inclusive threshold on a measure.

use std::cmp::Ordering;

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use super::{Figures, Formula, Measure, Ratio};
use crate::decimal::Decimal;

/// Values that differ by more than this share are safely compared in floating point.
const CLOSE: f64 = 1e-10;

/// The least or the most that a measure may be. An undefined value passes neither.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bound {
    /// What is bounded.
    pub measure: Measure,
    /// The limit, which itself passes.
    pub limit: Decimal,
    /// Whether the limit is the least value, or the most.
    pub is_least: bool,
}

impl Bound {
    /// Whether a result passes.
    pub fn admits(&self, figures: &Figures) -> bool {
        let (value, limit) = (self.measure.of(figures), self.limit.rounded);
        let is_close =
            value != 0.0 && limit.is_finite() && (value - limit).abs() <= CLOSE * limit.abs();
        let order = match is_close.then(|| self.measure.formula(figures)) {
            None | Some(Formula::Float(_)) => value.partial_cmp(&limit),
            Some(Formula::Ratio(ratio)) => Some(compare(&ratio, self.limit, 1)),
            Some(Formula::RootOf(ratio)) => Some(compare(&ratio, self.limit, 2)),
            Some(Formula::Logarithm(_)) => Some(Ordering::Equal),
        };
        order.is_some_and(if self.is_least { Ordering::is_ge } else { Ordering::is_le })
    }
}

/// Compares a finite ratio with a power of a decimal.
fn compare(ratio: &Ratio, limit: Decimal, power: u32) -> Ordering {
    let product =
        |factors: &[i128]| factors.iter().map(|&factor| BigInt::from(factor)).product::<BigInt>();
    let scale = |exponent: i32| BigInt::from(10).pow(exponent.max(0) as u32 * power);
    let value = product(&ratio.over) * scale(-limit.exponent);
    value.cmp(
        &(product(&ratio.under) * BigInt::from(limit.digits).pow(power) * scale(limit.exponent)),
    )
}
