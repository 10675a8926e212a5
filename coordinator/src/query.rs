//! What the user asked for.

use cobasket_common::Count;

use crate::fraction::Fraction;
use crate::sizes::Lengths;

/// The largest answer allowed unless the user says otherwise.
pub const DEFAULT_MAX_RESULTS: u64 = 100_000_000;

const DEFAULT_MIN_SUPPORT: Fraction = Fraction::percent(1);

/// Which itemsets or rules to find. Every threshold is inclusive.
#[derive(Clone, Debug)]
pub struct Query {
    /// The least share of baskets. It is 1% if there is no `min_count` either.
    pub min_support: Option<Fraction>,
    /// The least number of baskets.
    pub min_count: Option<Count>,
    /// The fewest items in an itemset, or on both sides of a rule together.
    pub min_length: usize,
    /// The most items in an itemset, or on both sides of a rule together.
    pub max_length: usize,
    /// The run fails if there are more results than this.
    pub max_results: u64,
    /// Only the number of results is wanted.
    pub count_only: bool,
    /// Present if the results are rules.
    pub rules: Option<RuleQuery>,
}

/// Which splits of a frequent itemset are rules.
#[derive(Clone, Debug)]
pub struct RuleQuery {
    /// The least confidence.
    pub min_confidence: Fraction,
    /// The most items in the antecedent.
    pub max_antecedent: usize,
    /// The most items in the consequent.
    pub max_consequent: usize,
}

impl Default for Query {
    fn default() -> Query {
        Query {
            min_support: None,
            min_count: None,
            min_length: 1,
            max_length: usize::MAX,
            max_results: DEFAULT_MAX_RESULTS,
            count_only: false,
            rules: None,
        }
    }
}

impl Default for RuleQuery {
    fn default() -> RuleQuery {
        RuleQuery {
            min_confidence: Fraction::percent(50),
            max_antecedent: usize::MAX,
            max_consequent: usize::MAX,
        }
    }
}

impl Query {
    /// The count that makes an itemset frequent among this many baskets. It is
    /// at least 1: what no basket holds is not frequent.
    pub fn min_count_among(&self, baskets: Count) -> Count {
        let support = self.min_support.or(self.min_count.is_none().then_some(DEFAULT_MIN_SUPPORT));
        let by_support = support.map(|support| support.of(baskets));
        by_support.max(self.min_count).unwrap_or_default().max(Count(1))
    }

    /// The lengths of the itemsets that are results, or that yield them.
    pub(crate) fn lengths(&self) -> Lengths {
        match &self.rules {
            None => Lengths { min: self.min_length.max(1), max: self.max_length },
            Some(rules) => Lengths {
                min: self.min_length.max(2),
                max: self.max_length.min(rules.max_antecedent.saturating_add(rules.max_consequent)),
            },
        }
    }
}
