//! Finds the threshold at which a wanted number of results pass.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use cobasket_common::{Count, Error};
use cobasket_patterns::{Kind, OwnedRow, Query, Rows};
use cobasket_search::Limits;

use crate::appraise::in_batches;
use crate::miner::{Miner, Scope};

/// The itemsets that a first trial may find, beyond a multiple of those wanted.
const FIRST_BUDGET: u64 = 1 << 14;

/// What a search for a threshold may spend.
#[derive(Clone, Copy)]
struct Budget {
    /// The most itemsets, or results, of one trial.
    itemsets: u64,
    /// The most results that one trial may have to filter.
    filtered: u64,
    trials: usize,
}

/// Advice for an empty answer should take no longer than a small answer does.
const ADVICE: Budget = Budget { itemsets: 1 << 17, filtered: ADVICE_RULES, trials: 10 };

/// The most rules that may be gone through at a time for advice.
pub const ADVICE_RULES: u64 = 1 << 20;

impl Miner<'_> {
    /// The count of the `top`th best result, or `least` if there are fewer at that count.
    pub fn threshold_for_top(
        &mut self,
        query: &Query,
        scope: &Scope,
        top: u64,
        least: Count,
    ) -> Result<Count, Error> {
        let itemsets = query.most_to_filter();
        let budget = Budget { itemsets, filtered: u64::MAX, trials: usize::MAX };
        let too_high = if query.kind == Kind::Maximal { least.0 + 1 } else { u64::MAX };
        Ok(self.kth_count(query, scope, top, least.0, too_high, budget)?.unwrap_or(least))
    }

    /// A count under `barren`, at which nothing was found, that would find something, if one is near.
    /// The answer is complete without it, so an error here does not fail the run.
    pub fn highest_fruitful_count(&mut self, query: &Query, barren: Count) -> Option<Count> {
        self.kth_count(query, &self.whole_scope(), 1, 1, barren.0, ADVICE).ok()?
    }

    /// Tries thresholds from `least` up to just under `too_high`.
    ///
    /// One that is too low costs little, as its trial stops at a budget, and
    /// any that finds enough gives the answer. So the steps down are long, and
    /// the budget grows only when no threshold is left between too few and too many.
    fn kth_count(
        &mut self,
        query: &Query,
        scope: &Scope,
        k: u64,
        least: u64,
        too_high: u64,
        Budget { itemsets: most, filtered, trials }: Budget,
    ) -> Result<Option<Count>, Error> {
        let query = &Query { count_only: false, measures: Vec::new(), sort: None, ..query.clone() };
        let first_items =
            scope.items.iter().filter(|it| it.0.index() < self.vocabulary.first_items());
        let mut first_counts: Vec<u64> = first_items.map(|(_, count)| count.0).collect();
        // A first item that the group lacks has a count of 0.
        first_counts.extend((first_counts.len() < self.vocabulary.first_items()).then_some(0));
        first_counts.sort_unstable_by(|a, b| b.cmp(a));
        let mut too_high = too_high.min(first_counts.first().map_or(0, |count| count + 1));
        let mut too_low = None;
        let mut budget = most.min(FIRST_BUDGET.saturating_add(k.saturating_mul(16)));
        // Single items alone would be enough at this count.
        let mut trial = first_counts
            .iter()
            .take(k as usize)
            .next_back()
            .map_or(0, |&count| count.min(too_high / 2 + 1));

        for _ in 0..trials {
            if too_high <= least {
                break;
            }
            trial = trial.clamp(least, too_high - 1);
            match self.results_by_count(query, scope, Count(trial), budget, filtered) {
                Ok(results) => {
                    let mut passed = 0;
                    let kth = results.into_iter().rev().find(|&(_, more)| {
                        passed += more;
                        passed >= k
                    });
                    if let Some((count, _)) = kth {
                        return Ok(Some(count));
                    }
                    too_high = trial;
                }
                Err(Error::TooLarge(_)) if budget < most || trial + 1 < too_high => {
                    too_low = Some(trial)
                }
                Err(error) => return Err(error),
            }
            let slack = if budget < most { too_high / 16 } else { 0 };
            trial = match too_low {
                None => trial * 2 / 5,
                Some(low) if too_high - low > 1 + slack || budget == most => low.midpoint(too_high),
                Some(low) => {
                    (too_low, budget) = (None, most.min(budget.saturating_mul(8)));
                    low
                }
            };
        }
        Ok(None)
    }

    fn results_by_count(
        &mut self,
        query: &Query,
        scope: &Scope,
        min_count: Count,
        budget: u64,
        filtered: u64,
    ) -> Result<BTreeMap<Count, u64>, Error> {
        let (group, _) =
            self.mine_at(query, scope, min_count, min_count, &Limits::new(budget, budget, query))?;
        let query = Query { max_results: budget, ..query.clone() };
        let rows = Rows::of_group(&query, &self.vocabulary, &group);
        if rows.most() > filtered {
            return Err(query.too_many_itemsets(group.itemsets(&query)));
        }
        let mut results = BTreeMap::new();
        if query.is_filtered_by_worth() {
            let Miner { dataset, appraiser, .. } = self;
            let each = |mut rows: Vec<OwnedRow>| {
                appraiser.filter(
                    dataset,
                    &query,
                    (scope.among, group.critical_values.as_ref()),
                    &mut rows,
                )?;
                rows.iter()
                    .for_each(|row| *results.entry(row.figures.counts.both).or_default() += 1);
                Ok(())
            };
            return in_batches(&rows, &query, each).map(|()| results);
        }
        let (tallies, _) = rows.fold(BTreeMap::new, |results, row| {
            *results.entry(row.figures.counts.both).or_default() += 1;
            ControlFlow::Continue(())
        })?;
        tallies
            .into_iter()
            .flatten()
            .for_each(|(count, more): (Count, u64)| *results.entry(count).or_default() += more);
        Ok(results)
    }
}
