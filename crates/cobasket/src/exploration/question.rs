//! What a buyer asks, and the query that it stands for.

use cobasket_common::{Count, Error, Hint};
use cobasket_patterns::{Comparison, Fraction, Measure, PairQuery, Pattern, Query, RuleQuery};
use serde::{Deserialize, Serialize};

use crate::options::parse;

/// The most results of one list.
const MOST_RESULTS: u64 = 500_000;

const USUAL_MIN_COUNT: u64 = 5;

/// With no item chosen, a comparison of all rules would be too long to be of use.
const OVERVIEW_CONFIDENCE: Fraction = Fraction::percent(20);

/// Rules are not tested as pairs are, so this stands in for the test.
const TOGETHER: &str = "adjusted-lift=1.25";

/// Some items among some baskets. By default it is about every item and every basket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    /// A place among the [levels](super::Choices::levels).
    pub level: usize,
    /// The items that the baskets all hold.
    pub items: Vec<String>,
    /// Their group.
    pub group: Option<String>,
    /// Their period.
    pub period: Option<String>,
    /// Another group to compare with, in the same period.
    pub from_group: Option<String>,
    /// Another period to compare with, in the same group.
    pub from_period: Option<String>,
    /// The fewest baskets of a finding, unless it is about what is bought instead. By default 5.
    pub min_count: Option<u64>,
}

/// One kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum List {
    /// What is bought together.
    Together,
    /// What is bought instead of any of the items.
    Instead,
    /// What changed.
    Changed,
}

impl Question {
    /// The lists that answer it.
    pub fn lists(&self) -> &'static [List] {
        match self.from_group.is_some() || self.from_period.is_some() {
            true => &[List::Changed],
            false => &[List::Together, List::Instead],
        }
    }

    /// The query for a list, and the options that give it on the command line, where the items go by
    /// the names in `typed`.
    pub(super) fn query(&self, list: List, typed: &[&str]) -> Result<(Query, Hint), Error> {
        let mut query = Query { max_results: MOST_RESULTS, ..Query::default() };
        let items = Vec::from_iter(self.items.iter().map(|name| Pattern::exactly(name)));
        let naming =
            |option| typed.iter().map(move |it| Hint::option(option, Pattern::exactly(it)));
        let min_count = self.min_count.unwrap_or(USUAL_MIN_COUNT).max(1);
        let mut options = Vec::new();
        if list == List::Instead || list == List::Together && items.len() < 2 {
            let apart = list == List::Instead;
            query.pairs = Some(PairQuery { apart, all: false });
            query.min_count = (!apart).then_some(Count(min_count));
            options.extend(apart.then(|| Hint::flag("apart")));
            options.extend(naming("containing"));
            query.constraints.containing = items;
        } else {
            let min_confidence =
                if items.is_empty() { OVERVIEW_CONFIDENCE } else { Fraction::percent(0) };
            query.rules = Some(RuleQuery { min_confidence, ..RuleQuery::default() });
            query.min_count = Some(Count(min_count));
            options.extend(naming("antecedent-from"));
            (query.min_length, query.max_length) = (items.len().max(1) + 1, items.len().max(1) + 1);
            options.extend([
                Hint::option("min-length", query.min_length),
                Hint::option("max-length", query.max_length),
            ]);
            if items.len() > 1 {
                query.rules.iter_mut().for_each(|rules| rules.max_consequent = 1);
                options.push(Hint::option("max-consequent", 1));
            }
            options.push(Hint::option("min-confidence", min_confidence));
            query.constraints.antecedent_from = items;
            options.extend(match list {
                List::Changed => self.compare(&mut query),
                _ => keep_linked(&mut query)?,
            });
        }
        options.extend(query.min_count.map(|count| Hint::option("min-count", count.0)));
        Ok((query, options.into_iter().collect()))
    }

    /// Names the two sides in a query, and returns the options for that.
    fn compare(&self, query: &mut Query) -> Vec<Hint> {
        let to = if self.from_group.is_some() { &self.group } else { &self.period };
        let from = self.from_group.as_ref().or(self.from_period.as_ref());
        query.compare = Some(Comparison { from: from.cloned(), to: to.clone() });
        let named = [("from", from), ("to", to.as_ref())];
        named.into_iter().filter_map(|(side, name)| Some(Hint::option(side, name?))).collect()
    }
}

/// Keeps the rules that beat their expected counts, commonest first, and returns the options for that.
fn keep_linked(query: &mut Query) -> Result<Vec<Hint>, Error> {
    query.sort = Some(Measure::Count);
    query.measures = vec![Measure::Expected, Measure::AdjustedLift];
    query.bounds.push(parse::bound(TOGETHER, true).map_err(Error::Input)?);
    Ok(vec![
        Hint::option("measures", "expected,adjusted-lift"),
        Hint::option("sort", Measure::Count),
        Hint::option("min", TOGETHER),
    ])
}
