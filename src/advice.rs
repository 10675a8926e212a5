//! What to try when an answer is too large, or empty.

use std::ops::ControlFlow;

use cobasket_common::Count;
use cobasket_coordinator::{Error, Fraction, Itemsets, Query, RuleQuery, Rules};
use cobasket_output::{counted, grouped};

use crate::failure::Failure;

/// Turns an error of the run into a message with a way out.
pub fn explain(error: Error, query: &Query) -> Failure {
    let shrink = "a higher --min-support or --min-count, or a lower --max-length";
    match error {
        Error::Input(message) => Failure::Usage(message),
        Error::Worker { .. } | Error::Cluster(_) => Failure::Run(error.to_string()),
        Error::TooManyResults { at_least } => {
            let (noun, more) = match query.rules {
                Some(_) => ("rule", "\n  try: a higher --min-confidence, or --max-consequent 1"),
                None => ("itemset", ""),
            };
            Failure::Run(format!(
                "the answer has at least {}, and --max-results is {}\n  try: {shrink}{more}",
                counted(at_least, noun),
                grouped(query.max_results)
            ))
        }
        Error::TooManyItemsets { at_least } => Failure::Run(format!(
            "the search would go through at least {}, which is past --max-results\n  try: {shrink}",
            counted(at_least, "frequent itemset")
        )),
    }
}

/// Why nothing was found, and the threshold that would find something.
/// `commonest` is the largest count of any item.
pub fn nothing_found(itemsets: &Itemsets, commonest: Count) -> String {
    let query = itemsets.query();
    let baskets = itemsets.baskets();
    let needed = counted(itemsets.min_count().0, "basket");
    if commonest == Count(0) {
        return "the input has no items".to_owned();
    }
    if commonest < itemsets.min_count() {
        let support = Fraction::just_under(commonest, baskets);
        let lower = if query.rules.is_some() { ", or lower" } else { "" };
        return format!(
            "no item is in {needed}; the commonest is in {}\n  try: --min-count {} or --min-support {support}{lower}",
            grouped(commonest.0),
            commonest.0
        );
    }
    match query.rules.as_ref().and_then(|rules| best_confidence(itemsets, rules)) {
        Some(confidence) => format!(
            "no rule is confident enough\n  try: --min-confidence {confidence}, or a lower --min-support"
        ),
        None => {
            let length = query.min_length.max(2);
            format!(
                "no {length} items that the length options allow are together in {needed}\n  try: a lower --min-support or --min-count"
            )
        }
    }
}

/// The highest confidence of any rule that the other options allow.
fn best_confidence(itemsets: &Itemsets, query: &RuleQuery) -> Option<Fraction> {
    let rules = Rules::new(itemsets, RuleQuery { min_confidence: Fraction::percent(0), ..*query });
    let mut best: Option<(f64, Fraction)> = None;
    for part in 0..rules.parts() {
        rules.visit(part, |rule| {
            if best.is_none_or(|(confidence, _)| rule.counts.confidence() > confidence) {
                best = Some((
                    rule.counts.confidence(),
                    Fraction::just_under(rule.counts.both, rule.counts.antecedent),
                ));
            }
            ControlFlow::Continue(())
        });
    }
    best.map(|(_, fraction)| fraction)
}
