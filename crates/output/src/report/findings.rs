//! The results that a report opens on: the shortest of those that chance does not explain, and among
//! them the surest.

use cobasket_common::TNorm;
use cobasket_patterns::{Answer, Measure, Row};

use super::top_rows::TopRows;

const MOST: usize = 300;

/// The risk of calling even one result a finding that is none.
const ALPHA: f64 = 0.05;

/// As for `pairs`.
const LEAST_RATIO: f64 = 1.25;

pub struct Findings<'a> {
    answer: &'a Answer,
    /// Minus the logarithm of the greatest p-value of a change, or of a finding of two items.
    pub least_evidence: f64,
    items: usize,
    pub together: TopRows,
    pub instead: TopRows,
    pub changed: TopRows,
}

impl<'a> Findings<'a> {
    pub fn new(answer: &'a Answer) -> Findings<'a> {
        let items = answer.items_considered.unwrap_or(answer.vocabulary.items().len());
        let tests = match answer.query.compare {
            Some(_) => answer.compared,
            None => (items as f64).powi(2) / 2.0 * answer.groups.len() as f64,
        };
        let [together, instead, changed] = [MOST; 3].map(TopRows::one_per_itemset);
        Findings {
            answer,
            least_evidence: (tests.max(1.0) / ALPHA).ln(),
            items,
            together,
            instead,
            changed,
        }
    }

    pub fn add(&mut self, row: &Row<'_>) {
        let (query, figures) = (&self.answer.query, row.figures);
        let count = query.unit().in_baskets(figures.counts.both);
        let (list, evidence) = match query.pairs {
            _ if row.items.len() < 2 => return,
            _ if row.consequent.is_empty() => (&mut self.together, count),
            Some(pairs) if pairs.apart => (&mut self.instead, -figures.ln_p),
            Some(pairs) if !pairs.all => (&mut self.together, -figures.ln_p),
            _ if query.compare.is_some() && -figures.ln_p >= self.least_evidence => {
                (&mut self.changed, -figures.ln_p)
            }
            // Under this t-norm, even unrelated items have a lift above 1.
            _ if query.compare.is_some() || query.t_norm == Some(TNorm::Min) => return,
            _ => {
                let ratio = if figures.worth.expected > 0.0 {
                    Measure::AdjustedLift
                } else {
                    Measure::Lift
                }
                .of(figures);
                // Chernoff's bound on the Poisson tail.
                let evidence = count * (ratio.ln() - 1.0 + 1.0 / ratio);
                match ratio {
                    _ if evidence < self.least_evidence_for(row.items.len()) => return,
                    LEAST_RATIO.. => (&mut self.together, evidence),
                    _ if ratio <= 1.0 / LEAST_RATIO => (&mut self.instead, evidence),
                    _ => return,
                }
            }
        };
        list.offer((-(row.items.len() as f64), evidence), row);
    }

    /// Each further item multiplies the itemsets, about triples their rules, and gets half the risk.
    fn least_evidence_for(&self, length: usize) -> f64 {
        let growth = |nth: usize| 6.0 * self.items.saturating_sub(nth - 1) as f64 / nth as f64;
        self.least_evidence + (3..=length).map(|nth| growth(nth).max(1.0).ln()).sum::<f64>()
    }

    pub fn lists(&self) -> [&TopRows; 3] {
        [&self.together, &self.instead, &self.changed]
    }

    pub fn lists_mut(&mut self) -> [&mut TopRows; 3] {
        [&mut self.together, &mut self.instead, &mut self.changed]
    }
}
