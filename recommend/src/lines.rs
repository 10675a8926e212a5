//! Suggestions as lines of CSV, TSV or JSON.

use std::borrow::Cow;

use cobasket_input::NamedBasket;
use cobasket_output::{Format, in_braces};

use crate::items::Item;
use crate::saved::SavedRules;
use crate::{Recommender, Style, Suggestion};
use cobasket_output::spreadsheet;

const COLUMNS: [&str; 9] =
    ["basket", "group", "rank", "item", "antecedent", "consequent", "count", "confidence", "lift"];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Delimited(char),
    Json,
}

pub struct Lines<'a> {
    rules: &'a SavedRules,
    dialect: Dialect,
    has_groups: bool,
    /// What comes before each of the columns.
    before: [String; COLUMNS.len()],
    /// Each item as a cell of its own, and as a member of a set.
    spellings: Vec<(String, String)>,
}

impl<'a> Lines<'a> {
    /// `None` if the format is not one of lines.
    pub fn new(recommender: &'a Recommender, style: Style) -> Option<Self> {
        let dialect = match style.format {
            Format::Csv => Dialect::Delimited(','),
            Format::Tsv => Dialect::Delimited('\t'),
            Format::Jsonl => Dialect::Json,
            _ => return None,
        };
        let before = COLUMNS.map(|name| match (dialect, name == COLUMNS[0]) {
            (Dialect::Delimited(_), true) => String::new(),
            (Dialect::Delimited(delimiter), false) => delimiter.to_string(),
            (Dialect::Json, true) => format!("{{\"{name}\":"),
            (Dialect::Json, false) => format!(",\"{name}\":"),
        });
        let spell = |label: &String| (dialect.cell(label).into_owned(), dialect.member(label));
        let spellings = recommender.items.shown().iter().map(spell).collect();
        let has_groups = style.has_groups;
        Some(Self { rules: &recommender.rules, dialect, has_groups, before, spellings })
    }

    pub fn header(&self) -> String {
        let Dialect::Delimited(delimiter) = self.dialect else { return String::new() };
        let names = COLUMNS.into_iter().filter(|&name| self.has_groups || name != "group");
        names.collect::<Vec<_>>().join(&delimiter.to_string()) + "\n"
    }

    /// Adds the lines of one basket to `text`.
    pub fn write<'s>(
        &self,
        basket: NamedBasket<'_>,
        suggestions: impl ExactSizeIterator<Item = Suggestion<'s>>,
        text: &mut String,
    ) {
        if suggestions.len() == 0 {
            return;
        }
        let [name, group, rank, item, antecedent, consequent, count, confidence, lift] =
            self.before.each_ref().map(String::as_str);
        let start = text.len();
        text.extend([name, &self.dialect.cell(&basket.name())]);
        if self.has_groups {
            text.extend([group, &self.dialect.cell(basket.group().unwrap_or_default())]);
        }
        let opening = start..text.len();
        let (mut whole, mut decimal) = (itoa::Buffer::new(), zmij::Buffer::new());
        for suggestion in suggestions {
            let rule = suggestion.rule;
            if suggestion.rank > 1 {
                text.extend_from_within(opening.clone());
            }
            text.extend([rank, whole.format(suggestion.rank)]);
            text.extend([item, &self.spellings[suggestion.item as usize].0, antecedent]);
            self.write_set(self.rules.antecedent(rule), text);
            text.push_str(consequent);
            self.write_set(self.rules.consequent(rule), text);
            // The count of a fuzzy rule is a sum of degrees.
            let counted = decimal.format(rule.count);
            text.extend([count, counted.strip_suffix(".0").unwrap_or(counted)]);
            text.extend([confidence, decimal.format(rule.confidence)]);
            text.extend([lift, decimal.format(rule.lift)]);
            text.push_str(if self.dialect == Dialect::Json { "}\n" } else { "\n" });
        }
    }

    fn write_set(&self, items: &[Item], text: &mut String) {
        let members = items.iter().map(|&item| self.spellings[item as usize].1.as_str());
        let [open, close] = match self.dialect {
            Dialect::Json => ["[", "]"],
            Dialect::Delimited('\t') if !members.clone().any(|m| m.contains(['\t', '"'])) => {
                ["{", "}"]
            }
            Dialect::Delimited(_) => ["\"{", "}\""],
        };
        text.push_str(open);
        for (place, member) in members.enumerate() {
            text.extend([if place > 0 { "," } else { "" }, member]);
        }
        text.push_str(close);
    }
}

impl Dialect {
    fn cell(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Json => self.member(text).into(),
            Self::Delimited(delimiter) => spreadsheet::cell(text, delimiter),
        }
    }

    /// A member that holds a quote is always in a quoted cell, so its quotes are doubled here.
    fn member(self, label: &str) -> String {
        match self {
            Self::Json => serde_json::to_string(label).expect("a string is JSON"),
            Self::Delimited(_) => in_braces(label).replace('"', "\"\""),
        }
    }
}
