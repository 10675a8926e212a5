//! The punctuation and quoting of each line format. Nothing else tells them apart.

use std::borrow::Cow;

use cobasket_common::{Count, ItemId};
use cobasket_coordinator::Vocabulary;

use crate::format::Format;
use crate::text::{Span, Text};

/// The columns of a result: its sets, then its numbers.
pub struct Columns {
    pub sets: &'static [&'static str],
    pub numbers: &'static [&'static str],
}

pub const ITEMSET_COLUMNS: Columns = Columns { sets: &["items"], numbers: &["count", "support"] };

pub const RULE_COLUMNS: Columns = Columns {
    sets: &["antecedent", "consequent"],
    numbers: &["count", "antecedent_count", "consequent_count", "support", "confidence", "lift"],
};

/// Every format parts the labels of a set with one byte.
pub const SEPARATOR_LEN: usize = 1;

#[derive(Clone, Copy)]
enum Dialect {
    Delimited { delimiter: char, quote_cells: bool },
    Json,
    Fimi,
}

/// One line format, with every label already spelled in it.
pub struct Notation {
    dialect: Dialect,
    /// Each label with a separator on both sides.
    pub spelled: Text,
    labels: Vec<Label>,
}

/// A label's place in [`Notation::spelled`] and in label order.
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

/// What stands before each column of a line, and after the last.
pub struct Punctuation {
    pub text: Text,
    pub before_sets: Vec<Span>,
    /// As many as the format has numbers.
    pub before_numbers: Vec<Span>,
    pub end: Span,
}

impl Notation {
    /// `None` if the format is not one of lines.
    pub fn new(format: Format, vocabulary: &Vocabulary) -> Option<Notation> {
        let labels = || vocabulary.items().map(|item| vocabulary.label(item));
        let dialect = match format {
            Format::Csv => Dialect::Delimited { delimiter: ',', quote_cells: true },
            Format::Tsv => Dialect::Delimited {
                delimiter: '\t',
                quote_cells: labels().any(|label| in_braces(label).contains(['\t', '"'])),
            },
            Format::Jsonl => Dialect::Json,
            Format::Fimi => Dialect::Fimi,
            Format::Table => return None,
        };
        let separator = if let Dialect::Fimi = dialect { b" " } else { b"," };
        let mut spelled = Text::default();
        spelled.push(separator);
        let spell = |item| {
            let label = spelled.push(dialect.spell(vocabulary.label(item)).as_bytes());
            spelled.push(separator);
            Label {
                start: label.start - SEPARATOR_LEN,
                len: (label.len + SEPARATOR_LEN) as u32,
                rank: vocabulary.label_rank(item),
            }
        };
        let labels = vocabulary.items().map(spell).collect();
        Some(Notation { dialect, spelled, labels })
    }

    #[inline(always)]
    pub fn label(&self, item: ItemId) -> Label {
        self.labels[item.index()]
    }

    pub fn header(&self, columns: &Columns) -> String {
        match self.dialect {
            Dialect::Delimited { delimiter, .. } => {
                [columns.sets, columns.numbers].concat().join(&delimiter.to_string()) + "\n"
            }
            Dialect::Json | Dialect::Fimi => String::new(),
        }
    }

    pub fn punctuation(&self, columns: &Columns) -> Punctuation {
        let (line_start, between, line_end) = match self.dialect {
            Dialect::Delimited { delimiter, .. } => ("", delimiter.to_string(), "\n"),
            Dialect::Json => ("{", ",".to_owned(), "}\n"),
            Dialect::Fimi => ("", " ".to_owned(), ")\n"),
        };
        let (open_set, close_set) = match self.dialect {
            Dialect::Delimited { quote_cells: true, .. } => ("\"{", "}\""),
            Dialect::Delimited { quote_cells: false, .. } => ("{", "}"),
            Dialect::Json => ("[", "]"),
            Dialect::Fimi => ("", ""),
        };
        let key = |name: &str| match (self.dialect, name) {
            (Dialect::Json, _) => format!("\"{name}\":"),
            (Dialect::Fimi, "consequent") => "=> ".to_owned(),
            (Dialect::Fimi, "count") => "(".to_owned(),
            _ => String::new(),
        };
        let numbers =
            if let Dialect::Fimi = self.dialect { &columns.numbers[..1] } else { columns.numbers };

        let mut text = Text::default();
        let mut pending = line_start.to_owned();
        let mut before = |name: &str, open: &str, close: &str| {
            let earlier = std::mem::replace(&mut pending, format!("{close}{between}"));
            text.push(format!("{earlier}{}{open}", key(name)).as_bytes())
        };
        let before_sets =
            columns.sets.iter().map(|name| before(name, open_set, close_set)).collect();
        let before_numbers = numbers.iter().map(|name| before(name, "", "")).collect();
        let end = text.push(line_end.as_bytes());
        Punctuation { text, before_sets, before_numbers, end }
    }
}

/// A cell that is not a set.
#[derive(Clone, Copy)]
pub enum Number {
    Count(Count),
    Measure(f64),
}

impl Punctuation {
    /// Adds the rest of a line after its last label. `number` gives each by its place.
    #[inline]
    pub fn finish_line(&self, line: &mut Text, number: impl Fn(usize) -> Number) {
        for (place, &before) in self.before_numbers.iter().enumerate() {
            line.push_from(&self.text, before);
            match number(place) {
                Number::Count(count) => line.push(itoa::Buffer::new().format(count.0).as_bytes()),
                Number::Measure(value) => line.push(zmij::Buffer::new().format(value).as_bytes()),
            };
        }
        line.push_from(&self.text, self.end);
    }
}

impl Dialect {
    fn spell(self, label: &str) -> Cow<'_, str> {
        match self {
            Dialect::Delimited { quote_cells: true, .. } => {
                in_braces(label).replace('"', "\"\"").into()
            }
            Dialect::Delimited { quote_cells: false, .. } => in_braces(label),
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
}

/// A label as it is written between the braces of a set.
pub fn in_braces(label: &str) -> Cow<'_, str> {
    quoted_if(label.contains([',', '{', '}', '"', '\n', '\r']), label)
}

fn quoted_if(needed: bool, label: &str) -> Cow<'_, str> {
    if needed { format!("\"{}\"", label.replace('"', "\"\"")).into() } else { label.into() }
}
