//! What the user asked for.

mod check;
mod worth;

use cobasket_common::{Count, Stop, TNorm, Unit};
use serde::{Deserialize, Serialize};

use crate::constraints::Constraints;
use crate::decimal::Decimal;
use crate::fraction::Fraction;
use crate::measure::{Bound, Measure};
pub use worth::BasketInfo;

/// The largest answer allowed unless the user says otherwise.
pub const DEFAULT_MAX_RESULTS: u64 = 100_000_000;

const DEFAULT_MIN_SUPPORT: Fraction = Fraction::percent(1);

const DEFAULT_MIN_INTEREST: Decimal = Decimal { digits: 11, exponent: -1, rounded: 1.1 };

/// Which itemsets, rules or pairs to find. Every threshold is inclusive.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    /// The least share of baskets. It is 1% if there is no `min_count` or `top` either.
    pub min_support: Option<Fraction>,
    /// The least number of baskets.
    pub min_count: Option<Count>,
    /// Only this many results with the highest count, and any that tie with the last.
    pub top: Option<u64>,
    /// The fewest items in an itemset, or on both sides of a rule together.
    pub min_length: usize,
    /// The most items in an itemset, or on both sides of a rule together.
    pub max_length: usize,
    /// Which frequent itemsets count.
    pub kind: Kind,
    /// Which items they must hold.
    pub constraints: Constraints,
    /// The two sides share no entry in this column of the catalog.
    pub across: Option<String>,
    /// All the items share an entry in this column of the catalog.
    pub within: Option<String>,
    /// The fewest distinct customers, where they are known. It is 5 unless it is given.
    pub min_customers: Option<u64>,
    /// Thresholds on further measures.
    pub bounds: Vec<Bound>,
    /// Further measures to give.
    pub measures: Vec<Measure>,
    /// After those, give every other measure that applies.
    pub all_measures: bool,
    /// Best first by this measure. With a `limit` or `top` it is lift for rules, and count for itemsets.
    pub sort: Option<Measure>,
    /// Only this many of the best.
    pub limit: Option<usize>,
    /// The run fails if there are more results than this.
    pub max_results: u64,
    /// Only the number of results is wanted.
    pub count_only: bool,
    /// Present if the results are rules.
    pub rules: Option<RuleQuery>,
    /// Present if the results are pairs. They need no threshold, and take no `top`, length or kind.
    pub pairs: Option<PairQuery>,
    /// Present if the rules of two groups are compared.
    pub compare: Option<Comparison>,
    /// Present if a person will see only a few of the results.
    pub view: Option<View>,
    /// What is known about the baskets. Mining sets it to the dataset's.
    pub basket_info: BasketInfo,
    /// Present if items have degrees. Mining sets it to the dataset's.
    pub t_norm: Option<TNorm>,
    /// Ends the search, and any visit to the results. Mining sets it to the session's.
    #[serde(skip)]
    pub stop: Stop,
}

/// A kind of frequent itemset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Any.
    #[default]
    All,
    /// No larger itemset has the same count.
    Closed,
    /// No larger itemset is frequent.
    Maximal,
}

impl Kind {
    /// The kind that two flags ask for. What is maximal is closed too.
    pub fn of(closed: bool, maximal: bool) -> Kind {
        match (maximal, closed) {
            (true, _) => Kind::Maximal,
            (false, true) => Kind::Closed,
            (false, false) => Kind::All,
        }
    }
}

/// Which splits of a frequent itemset are rules.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RuleQuery {
    /// The least confidence.
    pub min_confidence: Fraction,
    /// The most items in the antecedent.
    pub max_antecedent: usize,
    /// The most items in the consequent.
    pub max_consequent: usize,
    /// Only rules whose improvement is above 0.
    pub non_redundant: bool,
    /// Only significant rules, with this chance of even one false discovery.
    pub significant: Option<f64>,
    /// A rule about ranges must be this many times as confident as each wider rule leads one to
    /// expect. Mining clears it if there are no ranges.
    pub min_interest: Option<Decimal>,
}

/// Which pairs to find. By default, those that are bought together.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairQuery {
    /// Those that are bought instead of each other.
    pub apart: bool,
    /// Every pair that reaches the minimum count, untested.
    pub all: bool,
}

/// Two groups, by name. Of just two groups, neither need be named.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Comparison {
    /// The group to start from. Without it, all the others.
    pub from: Option<String>,
    /// The group whose changes are wanted.
    pub to: Option<String>,
}

/// A few results for a person. Rules are chosen to differ from each other.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct View {
    /// The most results.
    pub rows: usize,
    /// If the thresholds give nothing, or far too much, others may take their place.
    pub picks_thresholds: bool,
}

impl Default for Query {
    fn default() -> Query {
        Query {
            min_support: None,
            min_count: None,
            top: None,
            min_length: 1,
            max_length: usize::MAX,
            kind: Kind::All,
            constraints: Constraints::default(),
            across: None,
            within: None,
            min_customers: None,
            bounds: Vec::new(),
            measures: Vec::new(),
            all_measures: false,
            sort: None,
            limit: None,
            max_results: DEFAULT_MAX_RESULTS,
            count_only: false,
            rules: None,
            pairs: None,
            compare: None,
            view: None,
            basket_info: BasketInfo::default(),
            t_norm: None,
            stop: Stop::default(),
        }
    }
}

impl Default for RuleQuery {
    fn default() -> RuleQuery {
        RuleQuery {
            min_confidence: Fraction::percent(50),
            max_antecedent: usize::MAX,
            max_consequent: usize::MAX,
            non_redundant: false,
            significant: None,
            min_interest: Some(DEFAULT_MIN_INTEREST),
        }
    }
}

impl Query {
    /// The default query for rules. [`Query::default`] is that for itemsets.
    pub fn rules() -> Query {
        Query { rules: Some(RuleQuery::default()), ..Query::default() }
    }

    /// The default query for what is bought together.
    pub fn pairs() -> Query {
        Query { pairs: Some(PairQuery::default()), ..Query::default() }
    }

    /// The default query for what changed from one group to another.
    pub fn compare(from: Option<&str>, to: &str) -> Query {
        let comparison = Comparison { from: from.map(str::to_owned), to: Some(to.to_owned()) };
        Query { compare: Some(comparison), ..Query::rules() }
    }

    /// What one result is called.
    pub fn noun(&self) -> &'static str {
        match (self.pairs, self.rules) {
            (Some(_), _) => "pair",
            (_, Some(_)) => "rule",
            _ => "itemset",
        }
    }

    /// Whether each result has a p-value, by which the results are in order.
    pub fn is_test(&self) -> bool {
        self.pairs.is_some() || self.compare.is_some()
    }

    /// The measure that makes a result better, unless `sort` names another.
    pub fn usual_order(&self) -> Measure {
        match self.rules {
            _ if self.is_test() => Measure::P,
            Some(_) => Measure::Lift,
            None => Measure::Count,
        }
    }

    /// The count that makes an itemset frequent among this many baskets. It is
    /// at least 1: what no basket holds is not frequent.
    pub fn min_count_among(&self, baskets: Count) -> Count {
        let is_unset = self.min_count.is_none() && self.top.is_none();
        let support = self.min_support.or(is_unset.then_some(DEFAULT_MIN_SUPPORT));
        let by_support = support.map(|support| support.of(self.unit().times(baskets)));
        let by_count = self.min_count.map(|count| self.unit().times(count));
        by_support.max(by_count).unwrap_or_default().max(Count(1))
    }

    /// The most itemsets or rules that may be gone through, however few of them are results.
    pub fn most_to_filter(&self) -> u64 {
        self.max_results.max(DEFAULT_MAX_RESULTS)
    }

    /// What one basket adds to a count.
    pub fn unit(&self) -> Unit {
        Unit::under(self.t_norm)
    }

    /// Whether degrees are multiplied. Products are rounded, so their factors must come in one order.
    /// That rules out perfect extensions, earlier siblings, and putting required items first.
    pub fn multiplies(&self) -> bool {
        self.t_norm == Some(TNorm::Product)
    }

    /// The kind that the search finds. If that is not the kind asked for, a filter does the rest.
    pub fn searched_kind(&self) -> Kind {
        if self.multiplies() { Kind::All } else { self.kind }
    }

    /// Whether the search leaves some of the constraints to a filter.
    pub(crate) fn filters_by_constraints(&self) -> bool {
        !self.constraints.is_empty() && (self.rules.is_some() || self.multiplies())
    }

    /// Whether `--across` or `--within` is given.
    pub fn filters_by_entries(&self) -> bool {
        self.across.is_some() || self.within.is_some()
    }

    /// Whether the search alone settles the results, or for rules does so with their confidence.
    pub fn is_unfiltered(&self) -> bool {
        self.bounds.is_empty()
            && self.searched_kind() == self.kind
            && !self.filters_by_constraints()
            && !self.filters_by_entries()
            && !self.is_filtered_by_worth()
            && self.rules.is_none_or(|rules| {
                !rules.non_redundant && rules.significant.is_none() && rules.min_interest.is_none()
            })
    }

    pub(crate) fn is_bounded_by(&self, measure: Measure) -> bool {
        self.bounds.iter().any(|bound| bound.measure == measure)
    }

    /// Whether a measure is shown, bounded or sorted by.
    pub fn needs(&self, measure: Measure) -> bool {
        self.measures.contains(&measure)
            || self.sort == Some(measure)
            || self.is_bounded_by(measure)
    }
}
