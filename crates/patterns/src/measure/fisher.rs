//! Fisher's exact test, and the critical values that correct it for a whole search.
//! It works in logarithms, since the chances are often too small for a float.

use std::cmp::Ordering;

use cobasket_common::Count;
use libm::{exp, lgamma, log, log1p};

use super::Counts;
use crate::query::RuleQuery;
use crate::sizes::{Lengths, splits};

/// Chances whose logarithms differ by less than this are taken to be equal, as R takes them.
const EQUALLY_LIKELY: f64 = 1e-7;

/// The logarithm of the chance that independent sides with these counts would
/// share at least as many baskets.
pub fn ln_p(counts: &Counts) -> f64 {
    let [both, left, right, all] =
        [counts.both, counts.antecedent, counts.consequent, counts.baskets]
            .map(|count| count.0 as f64);
    let ln_exactly = |shared: f64| ln_chance(shared, left, right, all);
    // The chance of sharing one more basket, over that of sharing this many.
    let step = |shared: f64| {
        (left - shared) * (right - shared) / ((shared + 1.0) * (all - left - right + shared + 1.0))
    };

    // Each tail is summed from its largest term, and the one away from the mean is the short one.
    if both * all > left * right {
        let steps = (counts.both.0..counts.antecedent.min(counts.consequent).0)
            .map(|shared| step(shared as f64));
        (ln_exactly(both) + log(series(steps))).min(0.0)
    } else {
        let least = (counts.antecedent + counts.consequent).0.saturating_sub(counts.baskets.0);
        if counts.both.0 == least {
            return 0.0;
        }
        let steps = (least..counts.both.0 - 1).rev().map(|shared| 1.0 / step(shared as f64));
        log1p(-exp(ln_exactly(both - 1.0)) * series(steps))
    }
}

/// The logarithm of the chance of any table with these margins that is no likelier than this one.
pub fn ln_two_sided(counts: &Counts) -> f64 {
    let Counts { both, antecedent, consequent, baskets } = *counts;
    let [left, right, all] = [antecedent, consequent, baskets].map(|count| count.0 as f64);
    // The same test with the consequent absent, which makes a lower tail an upper one.
    let negated = |shared: u64| Counts {
        both: Count(antecedent.0 - shared),
        consequent: Count(baskets.0 - consequent.0),
        ..*counts
    };
    let wide = |a: Count, b: Count| u128::from(a.0) * u128::from(b.0);
    match wide(both, baskets).cmp(&wide(antecedent, consequent)) {
        Ordering::Equal => return 0.0,
        Ordering::Less => return ln_two_sided(&negated(both.0)),
        Ordering::Greater => {}
    }
    // Up to the mean the chances rise, so the other tail ends where they pass that of this table.
    let own = ln_chance(both.0 as f64, left, right, all) + EQUALLY_LIKELY;
    let least = (antecedent + consequent).0.saturating_sub(baskets.0);
    let (mut end, mut too_far) =
        (least, (wide(antecedent, consequent) / u128::from(baskets.0)) as u64 + 1);
    while end < too_far {
        match end.midpoint(too_far) {
            middle if ln_chance(middle as f64, left, right, all) <= own => end = middle + 1,
            middle => too_far = middle,
        }
    }
    let upper = ln_p(counts);
    let lower = if end > least { ln_p(&negated(end - 1)) } else { f64::NEG_INFINITY };
    (upper.max(lower) + log1p(exp(-(upper - lower).abs()))).min(0.0)
}

/// 1 + a + ab + abc and so on, for as long as the terms matter.
pub(super) fn series(steps: impl Iterator<Item = f64>) -> f64 {
    let terms = steps.scan(1.0, |term, step| {
        *term *= step;
        Some(*term)
    });
    1.0 + terms.take_while(|&term| term > 1e-18).sum::<f64>()
}

/// The logarithm of the chance of exactly `shared` baskets.
///
/// Logarithms of factorials would be huge and nearly cancel, losing a digit for
/// each tenfold more baskets. So their leading terms are combined first, which
/// leaves each cell of the table times the logarithm of its ratio to its mean.
fn ln_chance(shared: f64, left: f64, right: f64, all: f64) -> f64 {
    let excess = shared * all - left * right;
    let cells = [
        (shared, excess / (left * right)),
        (left - shared, -excess / (left * (all - right))),
        (right - shared, -excess / ((all - left) * right)),
        (all - left - right + shared, excess / ((all - left) * (all - right))),
    ];
    let held = cells.into_iter().filter(|&(cell, _)| cell > 0.0);
    let of_cells: f64 =
        held.map(|(cell, above_mean)| cell * log1p(above_mean) + factorial_rest(cell)).sum();
    let of_margins: f64 =
        [left, right, all - left, all - right].into_iter().map(factorial_rest).sum();
    of_margins - factorial_rest(all) - of_cells
}

/// ln n! less its leading terms, n ln n - n.
pub(super) fn factorial_rest(n: f64) -> f64 {
    if n < 40.0 {
        return lgamma(n + 1.0) - n * log(n.max(1.0)) + n;
    }
    let square = n * n;
    0.5 * log(std::f64::consts::TAU * n)
        + (1.0 / 12.0 - (1.0 / 360.0 - 1.0 / 1260.0 / square) / square) / n
}

fn ln_binomial(n: f64, k: f64) -> f64 {
    lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)
}

/// Layered critical values: each length of rule has an equal share of `alpha`,
/// which is spread over every rule of that length that the items could form.
#[derive(Clone, Debug, Default)]
pub struct CriticalValues {
    /// The logarithm of the critical value, by the number of items in the rule.
    by_length: Vec<f64>,
}

impl CriticalValues {
    /// The values for rules over `items` distinct items, up to the `longest` that will be tested.
    pub fn new(
        alpha: f64,
        items: usize,
        lengths: Lengths,
        rules: &RuleQuery,
        longest: usize,
    ) -> CriticalValues {
        let layers = (lengths.max + 1).saturating_sub(lengths.min).max(1);
        let critical = |length: usize| {
            let ln_splits = match splits(length, length, rules) {
                u64::MAX => length as f64 * std::f64::consts::LN_2,
                splits => log(splits as f64),
            };
            log(alpha / layers as f64) - ln_binomial(items as f64, length as f64) - ln_splits
        };
        CriticalValues { by_length: (0..=longest.min(lengths.max)).map(critical).collect() }
    }

    /// Whether a p-value, given as its logarithm, is low enough for a rule of this length.
    pub fn admit(&self, length: usize, ln_p: f64) -> bool {
        ln_p <= self.by_length[length]
    }
}
