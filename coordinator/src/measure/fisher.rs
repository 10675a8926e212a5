//! Fisher's exact test, and the critical values that correct it for a whole search.
//! It works in logarithms, since the chances are often too small for a float.

use libm::{exp, lgamma, log, log1p};

use super::Counts;
use crate::query::RuleQuery;
use crate::sizes::{Lengths, splits};

/// The logarithm of the chance that independent sides with these counts would
/// share at least as many baskets.
pub fn ln_p(counts: &Counts) -> f64 {
    let [both, left, right, all] =
        [counts.both, counts.antecedent, counts.consequent, counts.baskets]
            .map(|count| count.0 as f64);
    let ln_exactly = |shared: f64| {
        ln_binomial(left, shared) + ln_binomial(all - left, right - shared)
            - ln_binomial(all, right)
    };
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

/// 1 + a + ab + abc and so on, for as long as the terms matter.
fn series(steps: impl Iterator<Item = f64>) -> f64 {
    let terms = steps.scan(1.0, |term, step| {
        *term *= step;
        Some(*term)
    });
    1.0 + terms.take_while(|&term| term > 1e-18).sum::<f64>()
}

fn ln_binomial(n: f64, k: f64) -> f64 {
    lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)
}

/// Layered critical values: each length of rule has an equal share of `alpha`,
/// which is spread over every rule of that length that the items could form.
#[derive(Clone, Debug, Default)]
pub struct CriticalValues {
    /// Logarithms, by the number of items in the rule.
    by_length: Vec<f64>,
}

impl CriticalValues {
    /// For rules over `items` distinct items, up to the `longest` that will be tested.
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

    pub fn admit(&self, length: usize, counts: &Counts) -> bool {
        ln_p(counts) <= self.by_length[length]
    }
}
