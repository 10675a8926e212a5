//! The last steps on itemsets and rules that need the workers: their worth, and a view of them.

use cobasket_common::Error;
use cobasket_patterns::{Answer, Counts, Listed, Measure, OwnedRow, Query, View, different};

use crate::appraise::{Appraiser, batch_size, by_group, in_batches, list};
use crate::dataset::Dataset;
use crate::top::ADVICE_RULES;

/// A view is picked from this many candidates for each of its rows.
const CANDIDATES_FOR_A_ROW: usize = 15;

/// Advice on confidence looks at the worth of this many rules.
const RULES_TRIED_FOR_ADVICE: usize = 2048;

impl Appraiser {
    pub fn finish(&mut self, dataset: &Dataset, answer: &mut Answer) -> Result<(), Error> {
        let query = &answer.query;
        let view = query.view.filter(|_| query.rules.is_some());
        let is_shown = !query.count_only && (query.needs_expected() || query.needs_sums());
        // A view needs the figures of its own rows alone, unless it is sorted by one.
        let is_shown_of_all =
            is_shown && (view.is_none() || query.sort.is_some_and(Measure::needs_baskets));
        if answer.listed.is_none() && (query.is_filtered_by_worth() || is_shown_of_all) {
            let listed = self.list_all(dataset, answer)?;
            answer.too_personal = self.too_personal;
            if listed.rows() == 0 && !view.is_some_and(|it| it.picks_thresholds) {
                answer.most_confident = self.most_confident(dataset, answer);
            }
            answer.listed = Some(listed);
        } else {
            answer.too_personal = self.too_personal;
        }
        if let Some(view) = view {
            self.narrow_to(view, dataset, answer)?;
        }
        if answer.listed.is_some() {
            answer.chain.clear();
            answer.groups.iter_mut().for_each(|it| (it.trees, it.subsets) = (Vec::new(), None));
        }
        Ok(())
    }

    fn list_all(&mut self, dataset: &Dataset, answer: &Answer) -> Result<Listed, Error> {
        let (query, mut listed) = (&answer.query, Listed::default());
        // The limit on results is for those that pass.
        let wider = Query { max_results: query.most_to_filter(), ..query.clone() };
        self.too_personal = 0;
        let each = |rows| list(self.passing(dataset, answer, rows)?, &mut listed, query);
        in_batches(&answer.rows_for(&wider), query, each)?;
        Ok(listed)
    }

    /// Those of some rows, which are in the order of their groups, that pass the filters on their worth.
    fn passing(
        &mut self,
        dataset: &Dataset,
        answer: &Answer,
        rows: Vec<OwnedRow>,
    ) -> Result<Vec<OwnedRow>, Error> {
        by_group(rows, |place, rows| {
            let group = &answer.groups[place];
            let among = dataset.selection(group.name.as_deref());
            self.filter(dataset, &answer.query, (among, group.critical_values.as_ref()), rows)
        })
    }

    /// The counts of the most confident rule that would pass at any confidence, if it is soon found.
    /// The answer is complete without it, so an error here does not fail the run.
    fn most_confident(&mut self, dataset: &Dataset, answer: &Answer) -> Option<Counts> {
        let wanted = batch_size().min(RULES_TRIED_FOR_ADVICE);
        let mut rows = answer.most_confident_rules(wanted, ADVICE_RULES)?;
        rows.sort_by_key(|row| row.group);
        let confidence = |row: &OwnedRow| Measure::Confidence.of(&row.figures);
        let rows = self.passing(dataset, answer, rows).ok()?.into_iter();
        Some(rows.max_by(|a, b| confidence(a).total_cmp(&confidence(b)))?.figures.counts)
    }

    /// Lists a few rules that differ, in place of all. For plain baskets they go by adjusted lift.
    fn narrow_to(
        &mut self,
        view: View,
        dataset: &Dataset,
        answer: &mut Answer,
    ) -> Result<(), Error> {
        let total = answer.rows().count()?;
        if total == 0 {
            return Ok(());
        }
        let mut rows = answer.candidates(view.rows, CANDIDATES_FOR_A_ROW * view.rows)?;
        if answer.query.compare.is_none() {
            let query = &mut answer.query;
            if query.basket_info.is_plain {
                query.measures.insert(0, Measure::AdjustedLift);
                query.sort.get_or_insert(Measure::AdjustedLift);
            }
            let is_by_adjusted_lift = query.sort == Some(Measure::AdjustedLift);
            let mut places = Vec::from_iter(0..rows.len());
            places.sort_by_key(|&place| rows[place].group);
            let grouped = places.iter().map(|&place| rows[place].clone()).collect();
            let completed = by_group(grouped, |group, rows| {
                let among = dataset.selection(answer.groups[group].name.as_deref());
                self.complete(dataset, query, among, rows)
            })?;
            places.into_iter().zip(completed).for_each(|(place, row)| rows[place] = row);
            if is_by_adjusted_lift {
                let merit = |row: &OwnedRow| Measure::AdjustedLift.of(&row.figures);
                rows.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            }
        }
        let shown = different(&rows, &answer.vocabulary, view.rows);
        (answer.listed, answer.unlisted_total) = (Some(Listed::of(shown, false)?), Some(total));
        Ok(())
    }
}
