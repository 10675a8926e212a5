//! The JSON document that the page shows. `components/results.js` reads it.

use std::collections::HashMap;

use cobasket_common::{Count, ItemId, TNorm};
use cobasket_patterns::{Answer, LEAST_GROUP_COUNT, OwnedRow, Row};
use serde::Serialize;
use serde_json::Value;

use super::plot::Grid;
use super::run::{self, Provenance};
use super::scale::Scale;
use super::survey::{self, Survey};
use super::top_rows::{TopRows, identity};
use crate::Style;
use crate::columns::Number;
use crate::glossary::{self, Term};
use crate::numbers::decimals;

#[derive(Serialize)]
pub struct Content<'a> {
    /// `itemsets`, `rules`, `together`, `instead` or `changes`.
    kind: &'static str,
    title: String,
    period: Option<&'a str>,
    group_noun: &'a str,
    /// The two groups of a comparison, each with its baskets.
    sides: Option<Vec<(String, u64)>>,
    /// Whether big baskets give most rules a high lift.
    is_plain: bool,
    /// The greatest p-value of a finding.
    sure_p: f64,
    baskets: u64,
    items: usize,
    run: Vec<(String, String)>,
    /// The name of the t-norm, if counts are sums of degrees.
    t_norm: Option<&'static str>,
    /// The decimals that a count is shown with.
    decimals: usize,
    commonest_items: Vec<(&'a str, Value)>,
    scales: &'a [Scale],
    /// Results before any limit.
    found: u64,
    /// The number of rules that pass every option but `--min-interest`.
    uninteresting: u64,
    /// Results within the limit, by their number of items.
    lengths: Vec<(usize, u64)>,
    selection: Selection,
    labels: Vec<&'a str>,
    /// Those of the one or two sets of items.
    headings: &'static [&'static str],
    /// The names of each row's numbers, as in CSV.
    columns: Vec<String>,
    /// Those of them that are shown.
    terms: Vec<Term>,
    /// The measure that the best rows are in order of.
    order: &'static str,
    rows: Vec<ListedRow>,
    /// What goes together, what is bought instead and what changed, as indices into `rows`.
    findings: [Vec<usize>; 3],
    grid: Option<Grid>,
    /// Each cell of the plot: its index in the grid, its rules, their mean lift, and its strongest row.
    cells: Vec<(usize, u64, f64, usize)>,
    /// `None` if the baskets are not in groups.
    groups: Option<Vec<Group>>,
    small_groups: Vec<(String, u64)>,
    least_group_count: u64,
}

/// The most rows of each kind that are listed.
#[derive(Serialize)]
struct Selection {
    best: usize,
    commonest: usize,
    links: usize,
    of_each_group: usize,
}

/// A listed result: its group, its sides as indices into `labels`, its cell in the plot, its numbers.
#[derive(Serialize)]
struct ListedRow(usize, Vec<usize>, Vec<usize>, Option<usize>, Vec<Value>);

#[derive(Serialize)]
struct Group {
    name: Option<String>,
    baskets: u64,
    results: u64,
    /// The results that most set the group apart, as indices into `rows`.
    special: Vec<usize>,
}

/// Distinct values, numbered in the order in which they were first met.
struct Numbered<K, V> {
    places: HashMap<K, usize>,
    values: Vec<V>,
}

impl<K: Eq + std::hash::Hash, V> Numbered<K, V> {
    fn new() -> Self {
        Numbered { places: HashMap::new(), values: Vec::new() }
    }

    fn place(&mut self, key: K, value: V) -> usize {
        *self.places.entry(key).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

impl<'a> Content<'a> {
    pub fn new(
        answer: &'a Answer,
        style: &Style,
        provenance: &'a Provenance,
        best: &[OwnedRow],
        survey: &Survey<'_>,
        found: u64,
        uninteresting: u64,
    ) -> Content<'a> {
        let mut listed = Numbered::new();
        for row in best.iter().map(OwnedRow::as_row).chain(survey.picks()) {
            listed.place(identity(&row), row);
        }
        let places = |top_rows: &TopRows| -> Vec<usize> {
            top_rows.rows().map(|row| listed.places[&identity(&row)]).collect()
        };

        let (query, columns) = (&answer.query, glossary::columns(answer, style));
        let sides = run::side_names(answer, provenance);
        let terms = glossary::terms(answer, style, &columns, sides.as_ref());
        let terms = terms.into_iter().map(|it| it.0).collect();
        let grid = survey.plot.as_ref().map(|plot| plot.grid);
        let mut labels = Numbered::new();
        let mut label = |item: ItemId| labels.place(item, answer.vocabulary.label(item));
        let list = |row: &Row<'_>| {
            ListedRow(
                row.group,
                row.antecedent_items().map(&mut label).collect(),
                row.consequent_items().map(&mut label).collect(),
                grid.map(|grid| grid.cell_of(row.figures)),
                columns.numbers.iter().map(|column| to_json(column.of(row.figures))).collect(),
            )
        };
        let rows = listed.values.iter().map(list).collect();

        let cells = survey.plot.iter().flat_map(|plot| &plot.cells).map(|(&place, cell)| {
            (place, cell.rules, cell.typical_lift(), places(&cell.strongest)[0])
        });
        let shown = run::group_namer(answer, provenance);
        let groups = answer.groups.iter().zip(&survey.groups).map(|(group, surveyed)| Group {
            name: group.name.as_deref().map(&shown),
            baskets: group.baskets.0,
            results: surveyed.results,
            special: places(&surveyed.special),
        });
        let unit = answer.query.unit();
        let commonest = |(label, count): &'a (String, Count)| match unit.is_basket() {
            true => (label.as_str(), count.0.into()),
            false => (label.as_str(), unit.in_baskets(*count).into()),
        };
        let baskets = answer.groups.iter().map(|group| group.baskets.0);
        Content {
            kind: match (query.pairs, query.rules) {
                (Some(pairs), _) if pairs.apart => "instead",
                (Some(_), _) => "together",
                _ if query.compare.is_some() => "changes",
                (_, Some(_)) => "rules",
                _ => "itemsets",
            },
            title: run::title(answer, provenance),
            period: provenance.period.as_deref(),
            group_noun: provenance.group_noun.as_deref().unwrap_or("group"),
            sides: sides.map(|names| names.into_iter().zip(baskets).collect()),
            sure_p: (-survey.findings.least_evidence).exp(),
            is_plain: query.basket_info.is_plain,
            baskets: answer.baskets.0,
            items: provenance.items,
            run: run::describe(answer, provenance, uninteresting),
            t_norm: answer.query.t_norm.map(|t_norm| match t_norm {
                TNorm::Min => "min",
                TNorm::Product => "product",
            }),
            decimals: decimals(answer.baskets, unit),
            commonest_items: provenance.commonest.iter().map(commonest).collect(),
            scales: &provenance.scales,
            found,
            uninteresting,
            lengths: survey.lengths.clone().into_iter().collect(),
            selection: Selection {
                best: best.len(),
                commonest: survey::COMMONEST,
                links: survey::LINKS,
                of_each_group: survey::strongest_in_a_group(answer),
            },
            labels: labels.values,
            headings: glossary::headings_of_sets(answer),
            columns: columns.numbers.into_iter().map(|column| column.name).collect(),
            terms,
            order: query.name_of(style.sort.unwrap_or(query.usual_order())),
            findings: survey.findings.lists().map(places),
            rows,
            grid,
            cells: cells.collect(),
            groups: answer.is_grouped().then(|| groups.collect()),
            small_groups: answer
                .small_groups
                .iter()
                .map(|it| (shown(&it.name), it.baskets.0))
                .collect(),
            least_group_count: LEAST_GROUP_COUNT.0,
        }
    }
}

/// JSON has no infinity or NaN, so those become text that JavaScript's `Number` reads.
fn to_json(number: Number) -> Value {
    match number {
        Number::Count(count) => count.0.into(),
        Number::Degrees(..) => number.as_float().into(),
        Number::Measure(value) if value.is_finite() => value.into(),
        Number::Measure(value) => value.to_string().replace("inf", "Infinity").into(),
    }
}
