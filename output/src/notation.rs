//! The punctuation and quoting of each line format. Nothing else tells them apart.

use std::borrow::Cow;

use cobasket_common::{ItemId, WHOLE_DEGREE};
use cobasket_coordinator::{Answer, Figures};

use crate::columns::{Columns, GROUP, Number};
use crate::format::Format;
use crate::spreadsheet;
use crate::text::{Span, Text};

/// Every format parts the labels of a set with one byte.
pub const SEPARATOR_LEN: usize = 1;

#[derive(Clone, Copy)]
enum Dialect {
    Delimited { delimiter: char, quote_sets: bool },
    Json,
    Fimi,
}

/// One line format, with every label and all punctuation already spelled in it.
pub struct Notation<'a> {
    dialect: Dialect,
    columns: &'a Columns,
    pub header: String,
    /// What every span here is part of.
    pub text: Text,
    labels: Vec<Label>,
    /// For each group, all that comes before the first label.
    pub openings: Vec<Span>,
    pub before_consequent: Span,
    before_numbers: Vec<Span>,
    end: Span,
}

/// A label, which is spelled with a separator on both sides, and its place in label order.
#[derive(Clone, Copy)]
pub struct Label {
    start: usize,
    /// With one separator.
    pub len: u32,
    pub rank: u32,
}

impl Label {
    #[inline(always)]
    pub fn after_separator(self) -> Span {
        Span { start: self.start, len: self.len as usize }
    }

    #[inline(always)]
    pub fn before_separator(self) -> Span {
        Span { start: self.start + SEPARATOR_LEN, len: self.len as usize }
    }
}

impl<'a> Notation<'a> {
    pub fn new(format: Format, answer: &Answer, columns: &'a Columns) -> Notation<'a> {
        let vocabulary = &answer.vocabulary;
        let dialect = match format {
            Format::Jsonl => Dialect::Json,
            Format::Fimi => Dialect::Fimi,
            Format::Tsv => Dialect::Delimited {
                delimiter: '\t',
                quote_sets: vocabulary
                    .items()
                    .any(|item| in_braces(vocabulary.label(item)).contains(['\t', '"'])),
            },
            _ => Dialect::Delimited { delimiter: ',', quote_sets: true },
        };
        let (header, start, between, end) = match dialect {
            Dialect::Delimited { delimiter, .. } => {
                let between = delimiter.to_string();
                (columns.names().collect::<Vec<_>>().join(&between) + "\n", "", between, "\n")
            }
            Dialect::Json => (String::new(), "{", ",".to_owned(), "}\n"),
            Dialect::Fimi => (String::new(), "", " ".to_owned(), ")\n"),
        };
        let (open, separator, close) = dialect.set_marks();

        let mut text = Text::default();
        text.push(separator.as_bytes());
        let spell = |item| {
            let label = text.push(dialect.spell_label(vocabulary.label(item)).as_bytes());
            text.push(separator.as_bytes());
            Label {
                start: label.start - SEPARATOR_LEN,
                len: (label.len + SEPARATOR_LEN) as u32,
                rank: vocabulary.label_rank(item),
            }
        };
        let labels = vocabulary.items().map(spell).collect();

        let mut push = |piece: String| text.push(piece.as_bytes());
        let group =
            |name: &str| format!("{}{}{between}", dialect.key(GROUP), dialect.spell_group(name));
        let groups =
            answer.groups.iter().map(|each| each.name.as_deref().map(group).unwrap_or_default());
        let openings = groups
            .map(|group| push(format!("{start}{group}{}{open}", dialect.key(columns.sets[0]))))
            .collect();
        let before_consequent =
            push(format!("{close}{between}{}{open}", dialect.key("consequent")));
        let closings = [close].into_iter().chain(std::iter::repeat(""));
        let before_numbers = closings
            .zip(&columns.numbers)
            .map(|(close, column)| push(format!("{close}{between}{}", dialect.key(&column.name))));
        let before_numbers = before_numbers.collect();
        let end = push(end.to_owned());
        Notation {
            dialect,
            columns,
            header,
            text,
            labels,
            openings,
            before_consequent,
            before_numbers,
            end,
        }
    }

    #[inline(always)]
    pub fn label(&self, item: ItemId) -> Label {
        self.labels[item.index()]
    }

    /// Whether the only number on a line is its count.
    pub fn has_count_alone(&self) -> bool {
        self.columns.numbers.len() == 1
    }

    /// Adds the rest of a line after its last label.
    #[inline]
    pub fn finish_line(&self, figures: &Figures, line: &mut Text) {
        for (&before, column) in self.before_numbers.iter().zip(&self.columns.numbers) {
            line.push_short(&self.text, before);
            match column.of(figures) {
                Number::Count(count) => line.push(itoa::Buffer::new().format(count.0).as_bytes()),
                Number::Degrees(count, unit) => {
                    // Behind a leading 1, the millionths keep their zeros.
                    let (baskets, millionths) = unit.split(count);
                    line.push(itoa::Buffer::new().format(baskets).as_bytes());
                    line.push(b".");
                    let mut digits = itoa::Buffer::new();
                    let digits = digits.format(millionths + u64::from(WHOLE_DEGREE));
                    line.push(digits[1..].trim_end_matches('0').as_bytes())
                }
                Number::Measure(value) if value.is_finite() => {
                    line.push(zmij::Buffer::new().format_finite(value).as_bytes())
                }
                Number::Measure(value) => {
                    line.push(self.dialect.spell_non_finite(value).as_bytes())
                }
            };
        }
        line.push_short(&self.text, self.end);
    }
}

impl Dialect {
    /// What opens a set, parts its labels, and closes it.
    fn set_marks(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Dialect::Delimited { quote_sets: true, .. } => ("\"{", ",", "}\""),
            Dialect::Delimited { quote_sets: false, .. } => ("{", ",", "}"),
            Dialect::Json => ("[", ",", "]"),
            Dialect::Fimi => ("", " ", ""),
        }
    }

    /// What comes before the value of a column.
    fn key(self, column: &str) -> String {
        match (self, column) {
            (Dialect::Json, _) => format!("\"{column}\":"),
            (Dialect::Fimi, "consequent") => "=> ".to_owned(),
            (Dialect::Fimi, "count") => "(".to_owned(),
            _ => String::new(),
        }
    }

    fn spell_label(self, label: &str) -> Cow<'_, str> {
        match self {
            Dialect::Delimited { quote_sets: true, .. } if label.contains(NEED_QUOTES) => {
                in_braces(label).replace('"', "\"\"").into()
            }
            Dialect::Delimited { .. } => in_braces(label),
            Dialect::Json => serde_json::to_string(label).expect("a string is JSON").into(),
            Dialect::Fimi => {
                let looks_like_syntax = label == "=>" || label.starts_with('(');
                quoted_if(
                    looks_like_syntax || label.contains(|c: char| c.is_whitespace() || c == '"'),
                    label,
                )
            }
        }
    }

    fn spell_group(self, name: &str) -> String {
        match self {
            Dialect::Delimited { delimiter, .. } => spreadsheet::cell(name, delimiter).into_owned(),
            Dialect::Json => self.spell_label(name).into_owned(),
            Dialect::Fimi => format!("{}:", self.spell_label(name)),
        }
    }

    fn spell_non_finite(self, value: f64) -> &'static str {
        match (self, value.is_nan()) {
            (Dialect::Json, true) => "null",
            (Dialect::Json, false) => "\"inf\"",
            (Dialect::Delimited { .. }, true) => "",
            (Dialect::Fimi, true) => "nan",
            (_, false) => "inf",
        }
    }
}

const NEED_QUOTES: [char; 6] = [',', '{', '}', '"', '\n', '\r'];

/// A label as it is written between the braces of a set.
pub fn in_braces(label: &str) -> Cow<'_, str> {
    quoted_if(label.contains(NEED_QUOTES), label)
}

fn quoted_if(needed: bool, label: &str) -> Cow<'_, str> {
    if needed { format!("\"{}\"", label.replace('"', "\"\"")).into() } else { label.into() }
}
