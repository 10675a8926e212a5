//! Decides which pairs are bought together, or apart, more than chance and basket size explain.

use cobasket_common::Count;
use libm::log;

use crate::measure::Figures;
use crate::measure::tails::{ln_binomial_upper, ln_poisson_lower, ln_poisson_upper};
use crate::query::PairQuery;

/// The risk of keeping even one pair that has no link.
const ALPHA: f64 = 0.05;

/// Among many baskets the slightest link is sure, so it must also be this strong.
const LEAST_RATIO: f64 = 1.25;

/// Up to this count, the greatest expected count that passes is worked out in advance.
const TABULATED: u64 = 128;

/// The test of one run.
pub struct PairTest {
    query: PairQuery,
    /// The logarithm of the greatest p-value that passes.
    critical: f64,
    /// For each count, an expected count that is too high for a pair that is bought together.
    too_high: Vec<f64>,
}

impl PairTest {
    /// The test for groups of baskets that have these numbers of distinct items.
    pub fn new(query: PairQuery, items: impl Iterator<Item = usize>) -> PairTest {
        let pairs: f64 = items.map(|items| items as f64 * (items as f64 - 1.0) / 2.0).sum();
        let critical = log(ALPHA / pairs.max(1.0));
        let too_high = |count: u64| {
            let passes = |mean| ln_poisson_upper(count, mean) <= critical;
            let lower = std::iter::successors(Some(count as f64), |mean| Some(mean * 0.9));
            lower.take(1000).take_while(|&mean| !passes(mean)).last().unwrap_or(0.0)
        };
        let counts = 0..if query.all || query.apart { 0 } else { TABULATED };
        PairTest { query, critical, too_high: counts.map(too_high).collect() }
    }

    /// No pair with this count passes if its expected count is higher than this.
    #[inline]
    pub fn most_expected(&self, count: Count) -> f64 {
        match self.too_high.get(count.0 as usize) {
            Some(&mean) => mean,
            None if self.query.all || self.query.apart => f64::INFINITY,
            None => count.0 as f64,
        }
    }

    /// No pair is bought apart unless its expected count is this high: below it, chance explains
    /// even a count of 0.
    pub fn least_expected(&self) -> f64 {
        -self.critical
    }

    /// The logarithm of a pair's p-value, if it passes.
    #[inline]
    pub fn ln_p(&self, count: Count, expected: f64) -> Option<f64> {
        let is_strong = self.is_strong(count.0 as f64, expected);
        let ln_p = (self.query.all || is_strong).then(|| match self.query.apart {
            true => ln_poisson_lower(count.0, expected),
            false => ln_poisson_upper(count.0, expected),
        });
        ln_p.filter(|&ln_p| self.query.all || ln_p <= self.critical)
    }

    /// Whether a pair that passes in its group sets the group apart from the others: its link is
    /// stronger there, or it is found only there. The baseline is all the groups.
    pub fn is_special(
        &self,
        Figures { counts, baseline, worth, baseline_worth, .. }: &Figures,
    ) -> bool {
        let (own, others) = (counts.both.0, baseline.both.0.saturating_sub(counts.both.0));
        let expected_of_others = baseline_worth.expected - worth.expected;
        // Two items that are nearly always together have a higher lift wherever they happen to be
        // rarer, so the share of the expected count alone would not do.
        let shares = [
            worth.expected / baseline_worth.expected,
            counts.antecedent.0 as f64 / baseline.antecedent.0 as f64,
        ];
        let ln_p = |share: f64| match self.query.apart {
            true => ln_binomial_upper(others, own, 1.0 - share),
            false => ln_binomial_upper(own, others, share),
        };
        let is_stronger = self
            .is_strong(own as f64 * expected_of_others, others as f64 * worth.expected)
            && shares.into_iter().all(|share| ln_p(share) <= self.critical);
        let is_only_there = || {
            let share = counts.baskets.0 as f64 / baseline.baskets.0 as f64;
            ln_poisson_upper(others, expected_of_others) > log(ALPHA)
                && ln_binomial_upper(own, others, share) <= self.critical
        };
        self.query.all || is_stronger || !self.query.apart && is_only_there()
    }

    #[inline]
    fn is_strong(&self, count: f64, expected: f64) -> bool {
        if self.query.apart {
            count * LEAST_RATIO <= expected
        } else {
            count >= LEAST_RATIO * expected
        }
    }
}
