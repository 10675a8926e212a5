//! Goes through every result once, to count them all and keep the few that are worth listing.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use cobasket_common::{Error, Unit};
use cobasket_patterns::{Answer, Counts, Measure, Row, Rows};

use super::findings::Findings;
use super::plot::Plot;
use super::top_rows::TopRows;

pub const COMMONEST: usize = 2000;
pub const LINKS: usize = 500;

/// The groups share this many places for their strongest results.
const OF_ALL_GROUPS: usize = 4000;

const SPECIAL_IN_A_GROUP: usize = 3;

pub struct Survey<'a> {
    answer: &'a Answer,
    /// How many results have each number of items.
    pub lengths: BTreeMap<usize, u64>,
    pub plot: Option<Plot>,
    pub findings: Findings<'a>,
    commonest: TopRows,
    /// For the graph: the shortest results, and among those the strongest.
    links: TopRows,
    /// A survey of each group. Empty if the baskets are not in groups.
    pub groups: Vec<GroupSurvey>,
}

#[derive(Clone)]
pub struct GroupSurvey {
    pub results: u64,
    strongest: TopRows,
    /// The results that hold more often in the group than in all groups together.
    pub special: TopRows,
}

/// How many of its strongest results each group keeps.
pub fn strongest_in_a_group(answer: &Answer) -> usize {
    (OF_ALL_GROUPS / answer.groups.len().max(1)).clamp(1, 200)
}

impl<'a> Survey<'a> {
    pub fn new(answer: &'a Answer) -> Survey<'a> {
        let group = GroupSurvey {
            results: 0,
            strongest: TopRows::new(strongest_in_a_group(answer)),
            special: TopRows::one_per_itemset(SPECIAL_IN_A_GROUP),
        };
        Survey {
            answer,
            lengths: BTreeMap::new(),
            plot: Plot::new(answer),
            findings: Findings::new(answer),
            commonest: TopRows::new(COMMONEST),
            links: TopRows::one_per_itemset(LINKS),
            groups: vec![group; if answer.is_grouped() { answer.groups.len() } else { 0 }],
        }
    }

    pub fn add(&mut self, row: &Row<'_>) {
        let (length, count) = (row.items.len(), Measure::Count.of(row.figures));
        let strength = match row.consequent {
            [] => count,
            _ if self.answer.query.is_test() => -row.figures.ln_p,
            _ => Measure::Lift.of(row.figures),
        };
        self.findings.add(row);
        *self.lengths.entry(length).or_default() += 1;
        self.commonest.offer((count, strength), row);
        if length > 1 {
            self.links.offer((-(length as f64), strength), row);
        }
        if let Some(plot) = &mut self.plot {
            plot.add(row);
        }
        if let Some(group) = self.groups.get_mut(row.group) {
            group.results += 1;
            group.strongest.offer((strength, count), row);
            // Pairs have been tested for that already.
            let tested = self.answer.query.pairs.filter(|it| !it.all).map(|_| strength);
            if let Some(lead) =
                tested.or_else(|| lead_over_all_groups(row, self.answer.query.unit()))
            {
                group.special.offer((lead, count), row);
            }
        }
    }

    /// Adds every row, on all threads.
    pub fn add_all(&mut self, rows: &Rows<'_>) -> Result<(), Error> {
        let add = |survey: &mut Survey<'a>, row: &Row<'_>| {
            survey.add(row);
            ControlFlow::Continue(())
        };
        let (surveys, _) = rows.fold(|| Survey::new(self.answer), add)?;
        surveys.iter().for_each(|survey| self.merge(survey));
        Ok(())
    }

    fn merge(&mut self, other: &Survey<'_>) {
        for (&length, results) in &other.lengths {
            *self.lengths.entry(length).or_default() += results;
        }
        self.commonest.merge(&other.commonest);
        self.links.merge(&other.links);
        (self.findings.lists_mut().into_iter().zip(other.findings.lists()))
            .for_each(|(own, other)| own.merge(other));
        if let Some((plot, other)) = self.plot.as_mut().zip(other.plot.as_ref()) {
            plot.merge(other);
        }
        for (group, other) in self.groups.iter_mut().zip(&other.groups) {
            group.results += other.results;
            group.strongest.merge(&other.strongest);
            group.special.merge(&other.special);
        }
    }

    /// Sorts and trims every list of top rows. Call it after the last row.
    pub fn sort_and_trim(&mut self) {
        let cells = self.plot.iter_mut().flat_map(|plot| plot.cells.values_mut());
        [&mut self.commonest, &mut self.links]
            .into_iter()
            .chain(self.findings.lists_mut())
            .chain(self.groups.iter_mut().flat_map(|it| [&mut it.strongest, &mut it.special]))
            .chain(cells.map(|cell| &mut cell.strongest))
            .for_each(TopRows::sort_and_trim);
    }

    /// The results worth listing. Some come more than once.
    pub fn picks(&self) -> impl Iterator<Item = Row<'_>> {
        let cells = self.plot.iter().flat_map(|plot| plot.cells.values());
        [&self.commonest, &self.links]
            .into_iter()
            .chain(self.findings.lists())
            .chain(self.groups.iter().flat_map(|group| [&group.strongest, &group.special]))
            .chain(cells.map(|cell| &cell.strongest))
            .flat_map(TopRows::rows)
    }
}

/// By how many standard errors the group's confidence, or an itemset's support, is above
/// that of all groups, if it is. A plain ratio would favour flukes among a handful of baskets.
fn lead_over_all_groups(row: &Row<'_>, unit: Unit) -> Option<f64> {
    let rate_and_trials = |counts: Counts| {
        let trials = if row.consequent.is_empty() { counts.baskets } else { counts.antecedent };
        (counts.both.0 as f64 / trials.0 as f64, unit.in_baskets(trials))
    };
    let (rate, trials) = rate_and_trials(row.figures.counts);
    let (usual, _) = rate_and_trials(row.figures.baseline);
    (rate > usual).then(|| (rate - usual) / (usual * (1.0 - usual) / trials).sqrt())
}
