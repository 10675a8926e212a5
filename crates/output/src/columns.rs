//! The columns of a result, which every format but the table shares.

use cobasket_common::{Count, Unit};
use cobasket_patterns::{Answer, Counts, Figures, Measure};

use crate::{Format, Style};

/// The name of the first column, if the baskets were mined in groups.
pub const GROUP: &str = "group";

/// A result's columns in order: the group if there is one, then the sets, then the numbers.
pub struct Columns {
    pub has_group: bool,
    pub sets: &'static [&'static str],
    /// Each set has one item, and is written as that item alone.
    pub are_single: bool,
    pub numbers: Vec<Column>,
}

/// A column of numbers.
pub struct Column {
    pub name: String,
    field: Field,
    /// Whether the number is about all groups, or where a comparison starts from.
    is_baseline: bool,
    unit: Unit,
}

#[derive(Clone, Copy)]
enum Field {
    Count(fn(&Counts) -> Count),
    Measure(Measure),
}

#[derive(Clone, Copy)]
pub enum Number {
    Count(Count),
    /// A count that is no whole number of baskets.
    Degrees(Count, Unit),
    /// A measure, which may be infinite, or NaN where it is undefined.
    Measure(f64),
}

impl Number {
    /// The number as a float, which is exact for any count that a run can have.
    pub fn as_float(self) -> f64 {
        match self {
            Number::Count(count) => count.0 as f64,
            Number::Degrees(count, unit) => unit.in_baskets(count),
            Number::Measure(value) => value,
        }
    }
}

const ITEMSET_FIELDS: [(&str, Field); 2] =
    [("count", Field::Count(|counts| counts.both)), ("support", Field::Measure(Measure::Support))];

const RULE_FIELDS: [(&str, Field); 6] = [
    ITEMSET_FIELDS[0],
    ("antecedent_count", Field::Count(|counts| counts.antecedent)),
    ("consequent_count", Field::Count(|counts| counts.consequent)),
    ITEMSET_FIELDS[1],
    ("confidence", Field::Measure(Measure::Confidence)),
    ("lift", Field::Measure(Measure::Lift)),
];

const PAIR_FIELDS: [(&str, Field); 6] = [
    ITEMSET_FIELDS[0],
    ("item_count", RULE_FIELDS[1].1),
    ("other_count", RULE_FIELDS[2].1),
    ("expected", Field::Measure(Measure::Expected)),
    RULE_FIELDS[5],
    ("adjusted-lift", Field::Measure(Measure::AdjustedLift)),
];

/// Those that a comparison has for each of its groups.
const COMPARED_FIELDS: [(&str, Field); 3] = [RULE_FIELDS[0], RULE_FIELDS[1], RULE_FIELDS[4]];

const BASKETS: (&str, Field) = ("baskets", Field::Count(|counts| counts.baskets));

/// The baskets that a number is about.
struct Source {
    prefix: &'static str,
    is_baseline: bool,
}

const OWN: Source = Source { prefix: "", is_baseline: false };
const CHAIN: Source = Source { prefix: "chain_", is_baseline: true };
const FROM: Source = Source { prefix: "from_", is_baseline: true };
const TO: Source = Source { prefix: "to_", is_baseline: false };

impl Columns {
    pub fn new(answer: &Answer, style: &Style) -> Columns {
        let query = &answer.query;
        let (sets, usual): (&[&str], &[_]) = match (query.pairs, query.rules) {
            (Some(_), _) => (&["item", "other"], &PAIR_FIELDS),
            (_, Some(_)) => (&["antecedent", "consequent"], &RULE_FIELDS),
            _ => (&["items"], &ITEMSET_FIELDS),
        };
        let is_terse = style.format == Format::Fimi;
        let usual = if is_terse { &usual[..1] } else { usual };
        let of_measure = |measure: Measure| (query.name_of(measure), Field::Measure(measure));
        let mut numbers: Vec<Column> = Vec::new();
        let mut add = |Source { prefix, is_baseline }, fields: &[(&str, Field)]| {
            for &(name, field) in fields {
                let name = format!("{prefix}{name}");
                if numbers.iter().all(|column| column.name != name) {
                    numbers.push(Column { name, field, is_baseline, unit: query.unit() });
                }
            }
        };

        if query.compare.is_some() {
            [FROM, TO].into_iter().for_each(|group| add(group, &COMPARED_FIELDS));
            add(OWN, &[Measure::Change, Measure::P].map(of_measure));
            for &measure in style.measures.iter().filter(|it| !it.is_test_outcome()) {
                [FROM, TO].into_iter().for_each(|group| add(group, &[of_measure(measure)]));
            }
        } else {
            add(OWN, usual);
            if answer.is_grouped() && !is_terse {
                add(OWN, &[BASKETS]);
                add(CHAIN, &[usual, &[BASKETS]].concat());
            }
            style.measures.iter().for_each(|&measure| add(OWN, &[of_measure(measure)]));
        }
        Columns {
            has_group: answer.is_grouped(),
            sets,
            are_single: query.pairs.is_some() && !is_terse,
            numbers,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let texts = self.has_group.then_some(GROUP).into_iter().chain(self.sets.iter().copied());
        texts.chain(self.numbers.iter().map(|column| column.name.as_str()))
    }
}

impl Column {
    /// What it measures. Any count is [`Measure::Count`].
    pub fn measure(&self) -> Measure {
        match self.field {
            Field::Count(_) => Measure::Count,
            Field::Measure(measure) => measure,
        }
    }

    /// Whether every value is a whole number.
    pub fn is_whole(&self) -> bool {
        match self.field {
            Field::Count(_) => self.unit.is_basket() || self.name.ends_with(BASKETS.0),
            Field::Measure(measure) => measure == Measure::Customers,
        }
    }

    #[inline]
    pub fn of(&self, figures: &Figures) -> Number {
        let figures = if self.is_baseline { &figures.of_baseline() } else { figures };
        match self.field {
            Field::Count(count) if self.unit.is_basket() => Number::Count(count(&figures.counts)),
            Field::Count(count) => match self.unit.split(count(&figures.counts)) {
                (baskets, 0) => Number::Count(Count(baskets)),
                _ => Number::Degrees(count(&figures.counts), self.unit),
            },
            Field::Measure(Measure::Customers) => Number::Count(Count(figures.worth.customers)),
            Field::Measure(measure) => Number::Measure(measure.of(figures)),
        }
    }
}
