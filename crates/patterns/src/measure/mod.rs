//! Every measure of an itemset or a rule, each defined once.

mod bound;
pub(crate) mod fisher;
pub(crate) mod tails;

use std::fmt;
use std::str::FromStr;

use cobasket_common::Count;
use serde::{Deserialize, Serialize};

pub use bound::Bound;

/// The four integers that most measures come from. For an itemset, only `both` and `baskets` are set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Baskets that hold the itemset, or both sides of the rule.
    pub both: Count,
    /// Baskets that hold the antecedent.
    pub antecedent: Count,
    /// Baskets that hold the consequent.
    pub consequent: Count,
    /// All baskets.
    pub baskets: Count,
}

/// All that any measure needs. What the query's measures do not need is left at 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Among the baskets that were mined together: a group's, or all.
    pub counts: Counts,
    /// Among the baskets that those are compared with: all groups, or where a comparison starts from.
    pub baseline: Counts,
    /// The largest count of any one of the items.
    pub commonest_item: Count,
    /// `both` and `antecedent` of the most confident rule that has the same
    /// consequent and only part of the antecedent, or none of it.
    pub best_simpler: (Count, Count),
    /// Among the baskets of `counts`.
    pub worth: Worth,
    /// Among the baskets of `baseline`.
    pub baseline_worth: Worth,
    /// The logarithm of the p-value of a pair or a change.
    pub ln_p: f64,
}

impl Figures {
    /// The figures among the baskets of the baseline.
    #[inline]
    pub fn of_baseline(&self) -> Figures {
        Figures { counts: self.baseline, worth: self.baseline_worth, ..*self }
    }
}

/// The figures that counts of itemsets cannot give, so that the baskets are asked for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Worth {
    /// The count that the sizes of the baskets alone predict.
    pub expected: f64,
    /// The distinct customers of the baskets that hold the result.
    pub customers: u64,
    /// The money that its own items took in them.
    pub value: f64,
    /// Their mean total.
    pub basket_value: f64,
}

/// A number that says how good a result is. docs/measures.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Measure {
    Count,
    Support,
    Confidence,
    Lift,
    Leverage,
    Conviction,
    Jaccard,
    Cosine,
    Kulczynski,
    Imbalance,
    Zhang,
    Certainty,
    OddsRatio,
    ChiSquared,
    Fisher,
    AllConfidence,
    Improvement,
    ChainRatio,
    Expected,
    AdjustedLift,
    Customers,
    Value,
    ExtraValue,
    BasketValue,
    Change,
    P,
}

const NAMES: [(Measure, &str); 26] = [
    (Measure::Count, "count"),
    (Measure::Support, "support"),
    (Measure::Confidence, "confidence"),
    (Measure::Lift, "lift"),
    (Measure::Leverage, "leverage"),
    (Measure::Conviction, "conviction"),
    (Measure::Jaccard, "jaccard"),
    (Measure::Cosine, "cosine"),
    (Measure::Kulczynski, "kulczynski"),
    (Measure::Imbalance, "imbalance"),
    (Measure::Zhang, "zhang"),
    (Measure::Certainty, "certainty"),
    (Measure::OddsRatio, "odds-ratio"),
    (Measure::ChiSquared, "chi-squared"),
    (Measure::Fisher, "fisher"),
    (Measure::AllConfidence, "all-confidence"),
    (Measure::Improvement, "improvement"),
    (Measure::ChainRatio, "chain-ratio"),
    (Measure::Expected, "expected"),
    (Measure::AdjustedLift, "adjusted-lift"),
    (Measure::Customers, "customers"),
    (Measure::Value, "value"),
    (Measure::ExtraValue, "extra-value"),
    (Measure::BasketValue, "basket-value"),
    (Measure::Change, "change"),
    (Measure::P, "p"),
];

/// What `customers` is called where it is a sum over stores.
pub(crate) const STORE_CUSTOMERS: &str = "store-customers";

/// A measure's value in whole numbers, so that a threshold can be tested exactly.
enum Formula {
    Ratio(Ratio),
    RootOf(Ratio),
    /// The natural logarithm of a value that has no short exact form.
    Logarithm(f64),
    /// A value that is known only as a float.
    Float(f64),
}

/// One product over another. The factors under the line are not negative.
struct Ratio {
    over: [i128; 3],
    under: [i128; 4],
}

#[inline(always)]
fn ratio<const OVER: usize, const UNDER: usize>(over: [i128; OVER], under: [i128; UNDER]) -> Ratio {
    let mut ratio = Ratio { over: [1; _], under: [1; _] };
    ratio.over[..OVER].copy_from_slice(&over);
    ratio.under[..UNDER].copy_from_slice(&under);
    ratio
}

impl Ratio {
    /// Infinite if only what is under the line is 0, and NaN if both are.
    #[inline(always)]
    fn value(&self) -> f64 {
        // Converting from 128 bits takes a call; nearly every factor fits 64. Were this inlined,
        // the compiler would see that both ways agree, and always take the slow one.
        #[cold]
        #[inline(never)]
        fn wide(factor: i128) -> f64 {
            factor as f64
        }
        let float =
            |&factor: &i128| i64::try_from(factor).map_or_else(|_| wide(factor), |it| it as f64);
        self.over.iter().map(float).product::<f64>() / self.under.iter().map(float).product::<f64>()
    }
}

impl Measure {
    /// Every measure, in the order of their columns.
    pub fn all() -> impl Iterator<Item = Measure> {
        NAMES.into_iter().map(|(measure, _)| measure)
    }

    /// Its name in options and columns.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// Whether an itemset has this measure, or only a rule does.
    pub fn suits_itemsets(self) -> bool {
        matches!(
            self,
            Measure::Count | Measure::Support | Measure::AllConfidence | Measure::ChainRatio
        ) || self.needs_sums() && !self.needs_expected()
    }

    /// Whether it needs the count that the sizes of the baskets predict.
    pub fn needs_expected(self) -> bool {
        matches!(self, Measure::Expected | Measure::AdjustedLift | Measure::ExtraValue)
    }

    /// Whether it needs the customers or the money of the baskets.
    pub fn needs_sums(self) -> bool {
        matches!(
            self,
            Measure::Customers | Measure::Value | Measure::ExtraValue | Measure::BasketValue
        )
    }

    /// Whether counts do not give it, so that the baskets must be asked for a [`Worth`].
    pub fn needs_baskets(self) -> bool {
        self.needs_expected() || self.needs_sums()
    }

    /// Whether only a pair or a comparison has it.
    pub fn is_test_outcome(self) -> bool {
        matches!(self, Measure::Change | Measure::P)
    }

    /// Whether it tests a number of baskets, and so means nothing for a sum of degrees.
    pub fn needs_whole_counts(self) -> bool {
        matches!(self, Measure::ChiSquared | Measure::Fisher)
    }

    /// Whether the best result is the one with the least value.
    #[inline]
    pub fn is_better_when_lower(self) -> bool {
        matches!(self, Measure::Fisher | Measure::Imbalance | Measure::P)
    }

    #[inline(always)]
    fn formula(self, figures: &Figures) -> Formula {
        let whole = |count: Count| i128::from(count.0);
        let Counts { both, antecedent, consequent, baskets } = figures.counts;
        let [both, left, right, all] = [both, antecedent, consequent, baskets].map(whole);
        let (either, worth) = (left + right - both, &figures.worth);
        // How far the sides are from independence, times the square of `all`.
        let excess = both * all - left * right;
        Formula::Ratio(match self {
            Measure::Count => ratio([both], []),
            Measure::Support => ratio([both], [all]),
            Measure::Confidence => ratio([both], [left]),
            Measure::Lift => ratio([both, all], [left, right]),
            Measure::Leverage => ratio([excess], [all, all]),
            Measure::Conviction => ratio([all - right, left], [all, left - both]),
            Measure::Jaccard => ratio([both], [either]),
            Measure::Cosine => return Formula::RootOf(ratio([both, both], [left, right])),
            Measure::Kulczynski => ratio([both, left + right], [2, left, right]),
            Measure::Imbalance => ratio([(left - right).abs()], [either]),
            Measure::Zhang => ratio([excess], [(both * (all - left)).max(left * (right - both))]),
            Measure::Certainty => ratio([excess], [left, all - right]),
            Measure::OddsRatio => ratio([both, all - either], [left - both, right - both]),
            Measure::ChiSquared => {
                ratio([all, excess, excess], [left, right, all - left, all - right])
            }
            Measure::Fisher => return Formula::Logarithm(fisher::ln_p(&figures.counts)),
            Measure::AllConfidence => ratio([both], [whole(figures.commonest_item)]),
            Measure::Improvement => {
                let (simpler_both, simpler_left) =
                    (whole(figures.best_simpler.0), whole(figures.best_simpler.1));
                ratio([both * simpler_left - simpler_both * left], [left, simpler_left])
            }
            Measure::ChainRatio => {
                ratio([both, whole(figures.baseline.baskets)], [all, whole(figures.baseline.both)])
            }
            Measure::Expected => return Formula::Float(worth.expected),
            Measure::AdjustedLift => return Formula::Float(both as f64 / worth.expected),
            Measure::Customers => ratio([worth.customers.into()], []),
            Measure::Value => return Formula::Float(worth.value),
            Measure::ExtraValue => {
                // Adding 0 turns a negative zero into a plain one.
                return Formula::Float(worth.value * (1.0 - worth.expected / both as f64) + 0.0);
            }
            Measure::BasketValue => return Formula::Float(worth.basket_value),
            Measure::Change => {
                let [was, was_of] = [figures.baseline.both, figures.baseline.antecedent].map(whole);
                ratio([both * was_of - was * left], [left, was_of])
            }
            Measure::P => return Formula::Logarithm(figures.ln_p),
        })
    }

    /// The value, which may be infinite, or NaN where it is undefined.
    #[inline(always)]
    pub fn of(self, figures: &Figures) -> f64 {
        match self.formula(figures) {
            Formula::Ratio(ratio) => ratio.value(),
            Formula::RootOf(ratio) => ratio.value().sqrt(),
            Formula::Logarithm(logarithm) => libm::exp(logarithm),
            Formula::Float(value) => value,
        }
    }

    /// A number that is greater for a better result, and least where the measure is undefined.
    #[inline]
    pub(crate) fn merit(self, figures: &Figures) -> f64 {
        let value = match self {
            // Its logarithm still tells results apart where the value itself rounds to 0.
            Measure::Fisher => fisher::ln_p(&figures.counts),
            Measure::P => figures.ln_p,
            _ => self.of(figures),
        };
        let merit = if self.is_better_when_lower() { 0.0 - value } else { value };
        if merit.is_nan() { f64::NEG_INFINITY } else { merit }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Measure {
    type Err = String;

    fn from_str(text: &str) -> Result<Measure, String> {
        let wanted = text.trim().to_lowercase().replace('_', "-");
        let wanted = if wanted == STORE_CUSTOMERS { Measure::Customers.name() } else { &wanted };
        Measure::all().find(|measure| measure.name() == wanted).ok_or_else(|| {
            let names: Vec<_> = Measure::all().map(Measure::name).collect();
            format!("no measure is called {text}\n  measures: {}", names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests;
