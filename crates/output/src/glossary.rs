//! The columns that a person is shown in a report or a workbook, with plain headings and meanings.

use cobasket_common::TNorm;
use cobasket_patterns::{Answer, Measure};
use serde::Serialize;

use crate::Style;
use crate::columns::{Column, Columns};
use crate::table::capitalised;

/// How a number is written for a person.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Whole,
    /// Baskets, or a sum of their degrees.
    Count,
    Share,
    /// A difference of two shares.
    Change,
    Money,
    /// An expected count.
    Estimate,
    /// It may be far below 1.
    Small,
    Ratio,
}

/// A column of numbers, as a person knows it.
#[derive(Serialize)]
pub struct Term {
    /// Its name in CSV.
    pub name: String,
    pub title: String,
    pub meaning: String,
    pub form: Form,
    pub is_better_when_lower: bool,
}

impl Form {
    pub fn of(column: &Column) -> Form {
        match column.measure() {
            _ if column.is_whole() => Form::Whole,
            Measure::Count => Form::Count,
            Measure::Support | Measure::Confidence => Form::Share,
            Measure::Change => Form::Change,
            Measure::Value | Measure::ExtraValue | Measure::BasketValue => Form::Money,
            Measure::Expected => Form::Estimate,
            Measure::P | Measure::Fisher | Measure::Leverage => Form::Small,
            _ => Form::Ratio,
        }
    }
}

/// The headings of the one or two sets of items.
pub fn headings_of_sets(answer: &Answer) -> &'static [&'static str] {
    match (answer.query.pairs, answer.query.rules) {
        (Some(pairs), _) if pairs.apart => &["Item", "Bought instead of"],
        (Some(_), _) => &["Item", "Bought with"],
        (_, Some(_)) => &["Baskets with", "Also have"],
        _ => &["Items"],
    }
}

/// The names of the two sides of a comparison.
pub fn sides(answer: &Answer) -> Option<[&str; 2]> {
    let names = answer.query.compare.as_ref()?;
    Some([&names.from, &names.to].map(|name| name.as_deref().unwrap_or("the rest")))
}

/// All the columns, with that of the style's order among them.
pub fn columns(answer: &Answer, style: &Style) -> Columns {
    Columns::new(answer, &Style { measures: asked_for(style).collect(), ..*style })
}

fn asked_for(style: &Style) -> impl Iterator<Item = Measure> {
    style.sort.iter().chain(&style.measures).copied()
}

/// Those of the [`columns`] that are worth showing, in order. `side_names` are those of a comparison.
pub fn terms<'c>(
    answer: &Answer,
    style: &Style,
    columns: &'c Columns,
    side_names: Option<&[String; 2]>,
) -> Vec<(Term, &'c Column)> {
    let query = &answer.query;
    let usual: &[&str] = match (query.pairs, &query.compare, query.rules) {
        (Some(_), ..) => &["count", "expected", "adjusted-lift", "chain_adjusted-lift"],
        (_, Some(_), _) => {
            &["from_confidence", "to_confidence", "change", "p", "from_count", "to_count"]
        }
        (.., Some(_)) => &["count", "support", "confidence", "chain_confidence", "lift"],
        _ => &["count", "support", "chain_support"],
    };
    let asked = asked_for(style)
        .flat_map(|it| ["", "from_", "to_"].map(|side| format!("{side}{}", query.name_of(it))));
    let mut shown: Vec<(Term, &Column)> = Vec::new();
    for name in usual.iter().map(|&it| it.to_owned()).chain(asked) {
        let column = columns.numbers.iter().find(|column| column.name == name);
        if let Some(column) = column.filter(|_| shown.iter().all(|it| it.0.name != name)) {
            shown.push((term(answer, column, side_names), column));
        }
    }
    shown
}

fn term(answer: &Answer, column: &Column, side_names: Option<&[String; 2]>) -> Term {
    let (measure, name) = (column.measure(), answer.query.name_of(column.measure()));
    let title = match measure {
        Measure::Count => "Baskets".to_owned(),
        Measure::P => name.to_owned(),
        _ => capitalised(&name.replace('-', " ")),
    };
    let meaning = meaning(answer, measure);
    let (title, meaning) = match (column.name.split_once('_'), side_names) {
        (Some(("chain", _)), _) => (
            "In chain".to_owned(),
            format!("The {} among the baskets of all groups.", title.to_lowercase()),
        ),
        (Some(("from", _)), Some([side, _])) | (Some(("to", _)), Some([_, side])) => {
            (format!("{title}, {side}"), meaning.to_owned())
        }
        _ => (title, meaning.to_owned()),
    };
    Term {
        name: column.name.clone(),
        title,
        meaning,
        form: Form::of(column),
        is_better_when_lower: measure.is_better_when_lower(),
    }
}

fn meaning(answer: &Answer, measure: Measure) -> &'static str {
    let query = &answer.query;
    match measure {
        Measure::Count if query.t_norm.is_some() => {
            "How many baskets hold all of the items, each counted to its degree."
        }
        Measure::Count => "How many baskets hold all of the items.",
        Measure::Support if answer.is_grouped() => {
            "Those baskets as a share of the group's baskets."
        }
        Measure::Support => "Those baskets as a share of all baskets.",
        Measure::Confidence => {
            "Of the baskets with the first items, the share that also have the others."
        }
        Measure::Lift if query.t_norm == Some(TNorm::Min) => {
            "How many times as likely the first items make the others. Under the min t-norm, even unrelated fuzzy items pass 1."
        }
        Measure::Lift => {
            "How many times as likely the first items make the others. 1 means no link. On few baskets, a high lift may be chance."
        }
        Measure::Leverage => "The support, less what it would be with no link.",
        Measure::Conviction => "How many times as often the rule would fail with no link.",
        Measure::Jaccard => "Of the baskets with either side, the share with both.",
        Measure::Cosine => "The geometric mean of the confidence in each direction.",
        Measure::Kulczynski => "The average of the confidence in each direction.",
        Measure::Imbalance => "From 0, if both sides are equally common, towards 1.",
        Measure::Zhang => "From −1, never together, through 0, no link, to 1.",
        Measure::Certainty => "How far the confidence goes from the usual share towards 100%.",
        Measure::OddsRatio => "The odds of one side with the other, over its odds without.",
        Measure::ChiSquared => "How far the counts are from having no link.",
        Measure::Fisher => "The chance of so many shared baskets with no link. Less is stronger.",
        Measure::AllConfidence => {
            "Of the baskets with the commonest of the items, the share with all."
        }
        Measure::Improvement => "The confidence gained over the best simpler rule.",
        Measure::ChainRatio => "The support in the group, over the support in the chain.",
        Measure::Expected => "How many baskets their sizes alone would give, with no link.",
        Measure::AdjustedLift => {
            "The baskets, over those that their sizes alone would give. 1 means no link."
        }
        Measure::Customers if query.basket_info.is_in_stores => {
            "The different customers of each store, added up."
        }
        Measure::Customers => "How many different customers bought those baskets.",
        Measure::Value => "What these items took in those baskets.",
        Measure::ExtraValue => {
            "The part of the value that the sizes of the baskets do not explain."
        }
        Measure::BasketValue => "The mean total of those baskets.",
        Measure::Change => "The second confidence less the first, in percentage points.",
        Measure::P => "The chance of so large a difference if there were none. Less is surer.",
    }
}
