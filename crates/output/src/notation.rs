//! A line format with all its text spelled in advance, so that writing a line only copies.

mod dialect;

use cobasket_common::{ItemId, WHOLE_DEGREE};
use cobasket_patterns::{Answer, Figures};

use crate::columns::{Columns, GROUP, Number};
use crate::format::Format;
use crate::text::{Span, Text};
pub use dialect::{Dialect, in_braces};

/// Every format separates the labels of a set with one byte.
pub const SEPARATOR_LEN: usize = 1;

/// One line format, with every label and all punctuation already spelled in it.
pub struct Notation<'a> {
    dialect: Dialect,
    columns: &'a Columns,
    pub header: String,
    /// The text that all of this notation's spans point into.
    pub text: Text,
    labels: Vec<Label>,
    /// For each group, all that comes before the first label.
    pub openings: Vec<Span>,
    pub before_consequent: Span,
    before_numbers: Vec<Span>,
    end: Span,
}

/// A label, which is spelled with a separator after it, and its place in label order.
#[derive(Clone, Copy)]
pub struct Label {
    start: usize,
    /// The length in bytes, with the separator.
    pub len: u32,
    pub rank: u32,
}

impl Label {
    #[inline(always)]
    pub fn before_separator(self) -> Span {
        Span { start: self.start, len: self.len as usize }
    }
}

impl<'a> Notation<'a> {
    pub fn new(format: Format, answer: &Answer, columns: &'a Columns) -> Notation<'a> {
        let vocabulary = &answer.vocabulary;
        let dialect = Dialect::new(format, vocabulary.items().map(|item| vocabulary.label(item)));
        let (start, between, end) = dialect.line_marks();
        let (open, separator, close) =
            if columns.are_single { ("", ",", "") } else { dialect.set_marks() };

        let mut text = Text::default();
        let spell = |item| {
            let spell = if columns.are_single { Dialect::spell_cell } else { Dialect::spell_label };
            let label = text.push(spell(dialect, vocabulary.label(item)).as_bytes());
            text.push(separator.as_bytes());
            Label {
                start: label.start,
                len: (label.len + SEPARATOR_LEN) as u32,
                rank: vocabulary.label_rank(item),
            }
        };
        let labels = vocabulary.items().map(spell).collect();

        let mut push = |piece: String| text.push(piece.as_bytes());
        let group =
            |name: &str| format!("{}{}{between}", dialect.key(GROUP), dialect.spell_cell(name));
        let groups =
            answer.groups.iter().map(|each| each.name.as_deref().map(group).unwrap_or_default());
        let openings = groups
            .map(|group| push(format!("{start}{group}{}{open}", dialect.key(columns.sets[0]))))
            .collect();
        let before_consequent = push(format!(
            "{close}{between}{}{open}",
            dialect.key(columns.sets[columns.sets.len() - 1])
        ));
        let closings = [close].into_iter().chain(std::iter::repeat(""));
        let before_numbers = closings
            .zip(&columns.numbers)
            .map(|(close, column)| push(format!("{close}{between}{}", dialect.key(&column.name))));
        let before_numbers = before_numbers.collect();
        let end = push(end.to_owned());
        Notation {
            dialect,
            columns,
            header: dialect.header(columns.names()),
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

    /// How many items have a label.
    pub fn items(&self) -> usize {
        self.labels.len()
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
