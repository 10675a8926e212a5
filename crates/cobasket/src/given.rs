//! Rules that were saved or put in a frame, as results again.

use std::collections::HashMap;

use cobasket_common::{Count, Error, ItemId};
use cobasket_input::{
    Cells, Input, InputError, ReadOptions, TableReader, find_column, without_folders,
};
use cobasket_output::Provenance;
use cobasket_output::spreadsheet::{unguarded, unguarded_label};
use cobasket_patterns::{
    Answer, Counts, Figures, Fraction, Group, Items, Measure, OwnedRow, Query, RuleQuery, Worth,
};

use crate::found::Found;
use crate::options::ProcessOptions;
use crate::{saving, threads};

const COUNTS: [&str; 4] = ["count", "antecedent_count", "consequent_count", "support"];

/// Given rules do not say how many items were mined, so findings are tested as if it were this many.
const ITEMS_ASSUMED: usize = 100_000;

/// One row, with its items still as labels.
struct GivenRule {
    group: Option<String>,
    sides: [Vec<String>; 2],
    figures: Figures,
}

/// Where each figure is in the table.
struct Columns {
    sides: [usize; 2],
    counts: [usize; 4],
    /// The group, and the counts among all groups.
    grouped: Option<(usize, [usize; 4])>,
    measures: Vec<(Measure, usize)>,
}

impl Found {
    /// Reads rules that have the columns of a saved file, so that a selection of them can become a
    /// report or a workbook under this `title`.
    pub fn read_rules(rules: impl Into<Input>, title: Option<String>) -> Result<Found, Error> {
        let rules = rules.into();
        threads::run(ProcessOptions::default().thread_count(), || {
            let table = TableReader::open(rules.clone(), &ReadOptions::default())?;
            let reading = format!("rules from {}", without_folders(table.file()));
            let columns = Columns::find(table.columns()).map_err(|error| error.at(table.file()))?;
            let (all, mut given) = (Vec::from_iter(0..table.columns().len()), Vec::new());
            let add =
                |part: &mut Vec<_>, row: &Cells<'_>| columns.read(row).map(|it| part.push(it));
            table.fold(&all, add, |part| given.extend(part))?;
            let answer = answer(given, columns.measures.iter().map(|it| it.0).collect())?;
            let provenance =
                Provenance { reading, title, are_options_unknown: true, ..Provenance::default() };
            Ok(Found::of_given(answer, provenance, saving::footprints(rules.path().into_iter())))
        })
    }
}

impl Columns {
    fn find(names: &[String]) -> Result<Columns, InputError> {
        let find = |name: &str| find_column(names, name);
        let counts = |prefix: &str| {
            let [a, b, c, d] = COUNTS.map(|name| find(&format!("{prefix}{name}")));
            Ok::<_, InputError>([a?, b?, c?, d?])
        };
        let grouped = find("group").ok().map(|group| counts("chain_").map(|it| (group, it)));
        let named =
            names.iter().zip(0..).filter_map(|(name, place)| Some((name.parse().ok()?, place)));
        let mut measures: Vec<(Measure, usize)> = named.collect();
        let has = |wanted: &[Measure]| measures.iter().any(|it| wanted.contains(&it.0));
        // What cannot be worked out again from the other columns is left out.
        let has_extra = has(&[Measure::Value]);
        measures.retain(|&(measure, _)| match measure {
            Measure::ExtraValue => has_extra,
            Measure::ChainRatio => grouped.is_some(),
            Measure::AllConfidence | Measure::Improvement => false,
            _ => !measure.is_test_outcome(),
        });
        let sides = [find("antecedent")?, find("consequent")?];
        Ok(Columns { sides, counts: counts("")?, grouped: grouped.transpose()?, measures })
    }

    fn read(&self, row: &Cells<'_>) -> Result<GivenRule, InputError> {
        let mut sides = [Vec::new(), Vec::new()];
        for (side, column) in sides.iter_mut().zip(self.sides) {
            row.set(column, |label| side.push(unguarded_label(label).into_owned()))?;
            (!side.is_empty()).then_some(()).ok_or_else(|| row.refuse(column, "a set of items"))?;
        }
        let counts = read_counts(row, self.counts)?;
        let baseline =
            self.grouped.map(|it| read_counts(row, it.1)).transpose()?.unwrap_or_default();
        let figure = |wanted: Measure| {
            let column = self.measures.iter().find(|it| it.0 == wanted).map(|it| it.1);
            column.filter(|&it| !row.text(it).is_empty()).map(|it| row.number(it)).transpose()
        };
        let (count, value) = (counts.both.0 as f64, figure(Measure::Value)?.unwrap_or(f64::NAN));
        let by_lift = figure(Measure::AdjustedLift).ok().flatten().map(|lift| count / lift);
        let by_value = figure(Measure::ExtraValue)?.map(|extra| count * (1.0 - extra / value));
        let worth = Worth {
            expected: figure(Measure::Expected)?.or(by_lift).or(by_value).unwrap_or(0.0),
            customers: figure(Measure::Customers)?.unwrap_or(0.0) as u64,
            value,
            basket_value: figure(Measure::BasketValue)?.unwrap_or(f64::NAN),
        };
        let group = self.grouped.map(|it| unguarded(row.text(it.0)).into_owned());
        Ok(GivenRule {
            group,
            sides,
            figures: Figures { counts, baseline, worth, ..Figures::default() },
        })
    }
}

fn read_counts(row: &Cells<'_>, columns: [usize; 4]) -> Result<Counts, InputError> {
    let whole = |column: usize, least: Count| match row.number(column)? {
        count if count.fract() == 0.0 && count >= least.0 as f64 => Ok(Count(count as u64)),
        _ => Err(row.refuse(column, &format!("a whole number of at least {}", least.0))),
    };
    let both = whole(columns[0], Count(1))?;
    let (antecedent, consequent) = (whole(columns[1], both)?, whole(columns[2], both)?);
    let baskets = (both.0 as f64 / row.number(columns[3])?).round();
    match (antecedent.max(consequent).0 as f64..1e15).contains(&baskets) {
        true => Ok(Counts { both, antecedent, consequent, baskets: Count(baskets as u64) }),
        false => Err(row.refuse(columns[3], "the share of all baskets that the count is")),
    }
}

fn answer(given: Vec<GivenRule>, measures: Vec<Measure>) -> Result<Answer, Error> {
    let (mut items, mut places) = (Items::default(), HashMap::new());
    let (mut groups, mut group_places, mut rows) =
        (Vec::<Group>::new(), HashMap::new(), Vec::new());
    for GivenRule { group: name, sides, figures } in given {
        let Counts { antecedent, consequent, baskets, .. } = figures.counts;
        let group = *group_places.entry(name).or_insert_with_key(|name| {
            groups.push(Group { name: name.clone(), baskets, ..Group::default() });
            groups.len() - 1
        });
        if groups[group].baskets != baskets {
            return Err(Error::input(
                "the rules' counts and supports give different numbers of baskets
  try: the rules of one run, with `support` as it was, unrounded",
            ));
        }
        let left = sides[0].len();
        let id = |label: String| {
            let place = *places.entry(label).or_insert_with_key(|label| {
                items.names.push(label.clone());
                items.counts.push(Count(0));
                items.names.len() - 1
            });
            // The report needs only a count that no rule passes.
            items.counts[place] = items.counts[place].max(antecedent).max(consequent);
            ItemId(place as u32)
        };
        let own: Box<[ItemId]> = sides.into_iter().flatten().map(id).collect();
        rows.push(OwnedRow { group, consequent: (left..own.len()).collect(), items: own, figures });
    }
    groups.extend(groups.is_empty().then(Group::default));
    let min_confidence = Fraction::percent(0);
    let rules = Some(RuleQuery { min_confidence, min_interest: None, ..RuleQuery::default() });
    let all = rows.first().map_or(Count(0), |row| row.figures.baseline.baskets);
    let answer =
        Answer::of_rows(Query { rules, measures, ..Query::default() }, &items, groups, rows)?;
    let items_considered = Some(ITEMS_ASSUMED);
    Ok(Answer { baskets: answer.baskets.max(all), items_considered, ..answer })
}
