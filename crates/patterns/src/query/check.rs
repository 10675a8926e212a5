//! Refuses a query that makes no sense, or whose answer is too large.

use cobasket_common::{Count, Error, Message, counted, grouped, message};

use super::{Kind, Query};
use crate::measure::Measure;

impl Query {
    /// Refuses options that contradict each other, or that allow no result.
    pub fn check(&self, is_grouped: bool) -> Result<(), Error> {
        let rules = self.rules.unwrap_or_default();
        let zeros = [
            ("min-count", self.min_count == Some(Count(0))),
            ("top", self.top == Some(0)),
            ("limit", self.limit == Some(0)),
            ("max-antecedent", rules.max_antecedent == 0),
            ("max-consequent", rules.max_consequent == 0),
        ];
        let misfit =
            Measure::all().filter(|&it| self.needs(it)).find_map(|it| self.misfit(it, is_grouped));
        let has_threshold = self.min_count.is_some() || self.min_support.is_some();
        Err(Error::Input(if let Some((option, _)) = zeros.into_iter().find(|it| it.1) {
            message!("{} must be 1 or more", cobasket_common::Hint::flag(option))
        } else if let Some(misfit) = self.misfit_command(is_grouped).map(Message::from).or(misfit) {
            misfit
        } else if rules.significant.is_some_and(|risk| !(0.0..=1.0).contains(&risk)) {
            "`--significant` must be from 0 to 1".into()
        } else if self.top.is_some() && self.is_bounded_by(Measure::ChainRatio) {
            "`--top` finds each group's threshold before the chain is counted, so it cannot go with a bound on chain-ratio\n  try: `--sort chain-ratio --limit N`".into()
        } else if self.kind == Kind::Maximal && self.top.is_some() && !has_threshold {
            "what is maximal depends on the threshold, so `--top` cannot choose one\n  try: `--min-support` as well, or `--closed` in place of `--maximal`".into()
        } else if self.rules.is_none()
            && self.constraints.patterns().count() > self.constraints.containing.len()
        {
            "an itemset has no antecedent or consequent\n  try: `--containing ITEM`".into()
        } else if self.min_length > self.max_length {
            message!(
                "`--min-length {}` is more than `--max-length {}`",
                self.min_length,
                self.max_length
            )
        } else {
            return self.check_degrees();
        }))
    }

    /// Adds the measures of customers and money, and turns [`all_measures`](Self::all_measures) into
    /// those that follow from counts.
    pub fn add_measures(&mut self, is_grouped: bool) {
        let applies = |&it: &Measure| {
            self.misfit(it, is_grouped).is_none()
                && !(it.needs_baskets()
                    || it.is_test_outcome()
                    || self.t_norm.is_some() && it.needs_whole_counts())
        };
        let all = Measure::all().filter(|_| self.all_measures).filter(applies);
        self.measures =
            self.measures.iter().copied().chain(all).chain(self.measures_of_receipts()).collect();
    }

    /// Why the options do not suit the kind of result, or the baskets, if they do not.
    fn misfit_command(&self, is_grouped: bool) -> Option<&'static str> {
        let pairs = self.pairs.unwrap_or_default();
        let is_shaped = self.rules.is_some()
            || self.top.is_some()
            || self.kind != Kind::All
            || !(self.min_length..=self.max_length).contains(&2);
        let faults = [
            (
                self.min_customers.is_some() && !self.basket_info.has_customers,
                "`--min-customers` needs `--customer COL`",
            ),
            (
                self.kind == Kind::Maximal && self.least_customers().is_some_and(|it| it > 0),
                "`--maximal` goes by counts, so one customer's long list would hide the parts of it that many buy\n  try: `--closed`, or `--min-customers 0`",
            ),
            (
                self.pairs.is_some() && is_shaped,
                "pairs take no `--top`, length or kind, and are no rules",
            ),
            (
                pairs.all && pairs.apart,
                "`--all` gives every pair untested, so it cannot go with `--apart`\n  try: `--apart` alone, or `--all --max adjusted-lift=0.8` for the pairs that do meet",
            ),
            (
                self.pairs.is_some() && !self.basket_info.is_plain,
                "pairs are judged by the sizes of baskets, which mean nothing for a table, degrees or `--levels`\n  try: `cobasket rules` with `--max-length 2`",
            ),
            (self.compare.is_some() && self.rules.is_none(), "only rules can be compared"),
            (
                self.compare.is_some() && !is_grouped,
                "a comparison needs groups\n  try: `--by COL`, or `--by @file` for two files",
            ),
            (
                self.compare.is_some() && self.t_norm.is_some(),
                "a comparison needs whole counts, and fuzzy counts are sums of degrees\n  try: `cobasket rules` with `--by COL`",
            ),
            (
                self.filters_by_entries() && self.rules.is_none() && self.pairs.is_none(),
                "`--across` and `--within` are for rules and pairs",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
    }

    /// Why a measure does not apply, if it does not.
    fn misfit(&self, measure: Measure, is_grouped: bool) -> Option<Message> {
        use Measure::{
            AllConfidence, BasketValue, ChainRatio, Change, Customers, ExtraValue, Improvement, P,
            Value,
        };
        let (basket_info, is_comparison) = (self.basket_info, self.compare.is_some());
        let why: Message = match measure {
            AllConfidence | Improvement | ChainRatio if is_comparison => "is no measure of a comparison".into(),
            ChainRatio if !is_grouped => "compares a group with the chain\n  try: `--by COL`".into(),
            Change if !is_comparison => "is a measure of `cobasket compare`".into(),
            P if !self.is_test() => "is a measure of pairs and comparisons\n  try: fisher".into(),
            _ if self.rules.is_none() && self.pairs.is_none() && !measure.suits_itemsets() => {
                "is a measure of rules\n  try: `cobasket rules`".into()
            }
            Customers if !basket_info.has_customers => "needs `--customer COL`".into(),
            Value | ExtraValue | BasketValue if !basket_info.has_totals => "needs `--value COL`".into(),
            Value | ExtraValue if !basket_info.has_values => {
                "needs the money on each item, and these rows are whole baskets\n  try: basket-value".into()
            }
            _ if measure.needs_expected() && !basket_info.is_plain => {
                "goes by the sizes of baskets, which mean nothing for a table, degrees or `--levels`\n  try: lift".into()
            }
            _ => return None,
        };
        Some(message!("{} {}", measure, why))
    }

    /// Refuses what has no meaning for degrees, if items have them.
    pub fn check_degrees(&self) -> Result<(), Error> {
        let needs_whole_counts = |what: Message| {
            message!(
                "{} needs whole counts, and fuzzy counts are sums of degrees\n  try: lift or leverage, as in `--min-lift 1.2`",
                what
            )
        };
        let refused =
            Measure::all().find(|&measure| measure.needs_whole_counts() && self.needs(measure));
        Err(Error::Input(match refused {
            _ if self.t_norm.is_none() => return Ok(()),
            Some(measure) => needs_whole_counts(measure.name().into()),
            None if self.rules.is_some_and(|rules| rules.significant.is_some()) => needs_whole_counts("`--significant`".into()),
            None if self.multiplies() && self.kind == Kind::Closed => {
                "`--closed` has no meaning under `--t-norm product`, where nearly every item lowers a count\n  try: `--t-norm min`, or `--maximal`".into()
            }
            None => return Ok(()),
        }))
    }

    /// The error for an answer that has at least this many results.
    pub fn too_many_results(&self, at_least: u64) -> Error {
        let results = counted(at_least, self.noun());
        let most = grouped(self.max_results);
        self.too_large(message!(
            "the answer has at least {}, and `--max-results` is {}",
            results,
            most
        ))
    }

    /// The error for a search that takes at least this many itemsets, however small its answer.
    pub fn too_many_itemsets(&self, at_least: u64) -> Error {
        let itemsets = counted(at_least, "itemset");
        self.too_large(message!(
            "the search would go through at least {}, which is past `--max-results`",
            itemsets
        ))
    }

    fn too_large(&self, cause: Message) -> Error {
        if self.pairs.is_some() {
            return Error::TooLarge(cause.hint("a higher `--min-count`"));
        }
        let ways_out = [
            (true, "a higher `--min-support` or `--min-count`, or a lower `--max-length`"),
            (self.top.is_none(), "`--top 1000`, which finds its own threshold"),
            // Under a product nothing is closed, and finding what is maximal takes the whole search.
            (self.kind == Kind::All && !self.multiplies(), "`--closed` or `--maximal`"),
            (
                self.rules.is_some_and(|it| it.max_consequent > 1),
                "`--max-consequent 1`, or a higher `--min-confidence`",
            ),
        ];
        Error::TooLarge(
            ways_out.into_iter().filter(|it| it.0).map(|it| it.1).fold(cause, Message::hint),
        )
    }
}
