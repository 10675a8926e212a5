//! The columns of a table for a person, for each kind of result.

use cobasket_common::{Count, counted, grouped, printable};
use cobasket_patterns::{Answer, Comparison, Figures, Measure, Row};

use super::{capitalised, listed};
use crate::numbers::{decimals, money, percent, rounded, with_decimals};
use crate::{Style, glossary};

/// A heading, and what gives a row's cell.
pub type Column<'a> = (String, Box<dyn Fn(&Row<'_>) -> String + Sync + 'a>);

fn column<'a>(heading: &str, cell: impl Fn(&Row<'_>) -> String + Sync + 'a) -> Column<'a> {
    (heading.to_owned(), Box::new(cell))
}

/// The columns, and how many of them are text.
pub fn columns<'a>(answer: &'a Answer, style: &Style) -> (Vec<Column<'a>>, usize) {
    let query = &answer.query;
    let label = |item| answer.vocabulary.label(item);
    let left = |heading| column(heading, move |row| listed(row.antecedent_items().map(label)));
    let right = |heading| column(heading, move |row| listed(row.consequent_items().map(label)));
    let group =
        |row: &Row<'_>| printable(answer.groups[row.group].name.as_deref().unwrap_or_default());
    let mut all = Vec::from_iter(answer.is_grouped().then(|| column("Group", group)));
    let headings = glossary::headings_of_sets(answer);
    all.extend([left(headings[0])].into_iter().chain(headings.get(1).copied().map(right)));
    let texts = all.len();
    all.extend(match &query.compare {
        Some(comparison) => changes(answer, style, comparison),
        None => figures(answer, style),
    });
    (all, texts)
}

/// The columns that a view can do without, from the least missed.
pub fn spare_headings(answer: &Answer, style: &Style) -> Vec<String> {
    use Measure::{BasketValue, Confidence, Customers, Expected, Lift, P, Support, Value};
    let query = &answer.query;
    let is_spare = |measure: &Measure| {
        let is_asked_for = !measure.needs_sums() && style.measures.contains(measure);
        let is_compared = answer.is_grouped() && matches!(measure, Support | Confidence);
        let is_order = *measure != P && *measure == style.sort.unwrap_or(query.usual_order());
        query.view.is_some() && !is_asked_for && !is_compared && !is_order
    };
    let measures =
        [Support, Lift, Expected, P, Confidence, Customers, BasketValue, Value].into_iter();
    measures.filter(is_spare).map(|it| heading(answer, it)).collect()
}

fn figures<'a>(answer: &'a Answer, style: &Style) -> Vec<Column<'a>> {
    use Measure::{AdjustedLift, Confidence, Expected, Lift, Support};
    let query = &answer.query;
    let count = |row: &Row<'_>| amount(answer, row.figures.counts.both);
    // Beside a group's figure stands that of all groups, to show what is special to the group.
    let (first, usual, compared): (_, &[_], _) = match (query.pairs, query.rules) {
        (Some(_), _) => (column("Baskets", count), &[Expected, AdjustedLift], AdjustedLift),
        (_, Some(_)) => {
            let has_room = !answer.is_grouped()
                && answer.unlisted_total.is_none_or(|_| !query.basket_info.is_plain);
            let usual: &[_] =
                if has_room { &[Confidence, Lift, Support] } else { &[Confidence, Lift] };
            (column("How often", |row| how_often(answer, row.figures)), usual, Confidence)
        }
        _ => (column("Baskets", count), &[Support], Support),
    };
    let mut all = vec![first];
    for measure in measures(style, usual) {
        all.push(column(&heading(answer, measure), move |row| shown(measure, row.figures)));
        if measure == compared && answer.is_grouped() {
            all.push(match query.pairs {
                Some(_) => column("Elsewhere", |row| elsewhere(row.figures)),
                None => column("In chain", move |row| shown(measure, &row.figures.of_baseline())),
            });
        }
    }
    all
}

/// A pair's adjusted lift in the other groups, or its count there if that is too low for a ratio.
fn elsewhere(Figures { counts, baseline, worth, baseline_worth, .. }: &Figures) -> String {
    match baseline.both.0.saturating_sub(counts.both.0) {
        0 => "never".to_owned(),
        count @ ..5 => counted(count, "basket"),
        count => rounded(count as f64 / (baseline_worth.expected - worth.expected)),
    }
}

fn changes<'a>(
    answer: &'a Answer,
    style: &Style,
    Comparison { from, to }: &Comparison,
) -> Vec<Column<'a>> {
    let [from, to] =
        [from, to].map(|name| name.as_deref().map_or("The rest".to_owned(), printable));
    let share = |figures: &Figures| match figures.counts.antecedent {
        Count(0) => "none".to_owned(),
        baskets => {
            format!("{} of {}", shown(Measure::Confidence, figures), amount(answer, baskets))
        }
    };
    let mut all = vec![
        column(&from, move |row| share(&row.figures.of_baseline())),
        column(&to, move |row| share(row.figures)),
    ];
    for measure in measures(style, &[Measure::Change, Measure::P]) {
        all.push(column(&heading(answer, measure), move |row| match measure.is_test_outcome() {
            true => shown(measure, row.figures),
            false => format!(
                "{} to {}",
                shown(measure, &row.figures.of_baseline()),
                shown(measure, row.figures)
            ),
        }));
    }
    all
}

/// The `usual` measures and those that were asked for, each once.
fn measures(style: &Style, usual: &[Measure]) -> Vec<Measure> {
    let mut measures = Vec::new();
    for measure in usual.iter().copied().chain(style.sort).chain(style.measures.iter().copied()) {
        if measure != Measure::Count && !measures.contains(&measure) {
            measures.push(measure);
        }
    }
    measures
}

fn heading(answer: &Answer, measure: Measure) -> String {
    match answer.query.name_of(measure) {
        name if measure.needs_baskets() => capitalised(&name.replace('-', " ")),
        name if measure == Measure::P => name.to_owned(),
        name => capitalised(name),
    }
}

fn amount(answer: &Answer, count: Count) -> String {
    let unit = answer.query.unit();
    with_decimals(unit.in_baskets(count), decimals(answer.baskets, unit))
}

fn how_often(answer: &Answer, figures: &Figures) -> String {
    format!(
        "{} of {}",
        amount(answer, figures.counts.both),
        amount(answer, figures.counts.antecedent)
    )
}

fn shown(measure: Measure, figures: &Figures) -> String {
    let value = measure.of(figures);
    match measure {
        Measure::Support | Measure::Confidence => percent(value),
        Measure::Customers => grouped(figures.worth.customers),
        Measure::Expected if value >= 1.0 => with_decimals(value, 1),
        Measure::Value | Measure::ExtraValue | Measure::BasketValue => money(value),
        Measure::Change if value.is_finite() => format!("{:+.1}%", 100.0 * value),
        Measure::P if value < 1e-99 => "<1e-99".to_owned(),
        _ => rounded(value),
    }
}
