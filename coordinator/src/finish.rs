//! The last steps on itemsets and rules that need the workers: their worth, and a view of them.

use cobasket_common::Error;
use cobasket_patterns::{Answer, Listed, Measure, OwnedRow, Query, View, different};

use crate::appraise::{Appraiser, batch_size, in_batches, list};
use crate::dataset::Dataset;

/// A view is picked from this many candidates for each of its rows.
const CANDIDATES_FOR_A_ROW: usize = 15;

impl Appraiser {
    pub fn finish(&mut self, dataset: &Dataset, answer: &mut Answer) -> Result<(), Error> {
        let query = &answer.query;
        let view = query.view.filter(|_| query.rules.is_some());
        let is_shown = !query.count_only && (query.needs_expected() || query.needs_sums());
        // A view needs the figures of its own rows alone, unless it is sorted by one.
        let is_shown_of_all =
            is_shown && (view.is_none() || query.sort.is_some_and(Measure::is_of_worth));
        if answer.listed.is_none() && (query.is_filtered_by_worth() || is_shown_of_all) {
            answer.listed = Some(self.list_all(dataset, answer)?);
        }
        answer.too_personal = self.too_personal;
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
        let each = |mut rest: Vec<OwnedRow>| {
            while let Some(place) = rest.first().map(|row| row.group) {
                let later = rest.split_off(rest.partition_point(|row| row.group == place));
                let (mut rows, group) =
                    (std::mem::replace(&mut rest, later), &answer.groups[place]);
                let baskets =
                    (dataset.selection(group.name.as_deref()), group.critical_values.as_ref());
                self.filter(dataset, query, baskets, &mut rows)?;
                list(rows, &mut listed, query)?;
            }
            Ok(())
        };
        in_batches(&answer.rows_for(&wider), batch_size(dataset, query), query, each)?;
        Ok(listed)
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
            if query.basis.is_plain {
                query.measures.insert(0, Measure::AdjustedLift);
                query.sort.get_or_insert(Measure::AdjustedLift);
            }
            let is_by_adjusted_lift = query.sort == Some(Measure::AdjustedLift);
            for (place, group) in answer.groups.iter().enumerate() {
                let (at, mut own): (Vec<usize>, Vec<OwnedRow>) =
                    rows.iter().cloned().enumerate().filter(|it| it.1.group == place).unzip();
                self.complete(dataset, query, dataset.selection(group.name.as_deref()), &mut own)?;
                at.into_iter().zip(own).for_each(|(at, row)| rows[at] = row);
            }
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
