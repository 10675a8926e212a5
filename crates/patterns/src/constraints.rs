//! Which items a result must, or may, hold.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An item's name, in which `*` stands for any text. Before a star, `\` makes it plain and `\\` is
/// a backslash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    text: String,
    /// What lies around the stars that stand for any text.
    pieces: Vec<String>,
}

impl Pattern {
    /// The pattern that stands for this name alone.
    pub fn exactly(name: &str) -> Pattern {
        let escaped = |part: &str| match part.strip_suffix('*') {
            Some(before) => {
                let backslashes = &before[before.trim_end_matches('\\').len()..];
                format!("{before}{backslashes}\\*")
            }
            None => part.to_owned(),
        };
        Pattern {
            text: name.split_inclusive('*').map(escaped).collect(),
            pieces: vec![name.to_owned()],
        }
    }

    /// Whether `name` is one that the pattern stands for. Letter case matters.
    pub fn matches(&self, name: &str) -> bool {
        let [start, middle @ .., end] = &self.pieces[..] else { return self.pieces[0] == name };
        let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
        let after = |name, piece: &String| str::split_once(name, piece).map(|(_, after)| after);
        between.and_then(|between| middle.iter().try_fold(between, after)).is_some()
    }

    /// A looser pattern for names in lower case, to find what the user may have meant.
    pub(crate) fn loosened(&self) -> Pattern {
        let pieces = self.pieces.iter().map(|piece| piece.to_lowercase());
        let pieces = [String::new()].into_iter().chain(pieces).chain([String::new()]).collect();
        Pattern { pieces, ..self.clone() }
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Pattern, Infallible> {
        let text = cobasket_common::composed(text.trim()).into_owned();
        let (mut pieces, mut piece, mut rest) = (Vec::new(), String::new(), &*text);
        while let Some((before, after)) = rest.split_once('*') {
            let backslashes = before.len() - before.trim_end_matches('\\').len();
            piece += &before[..before.len() - backslashes.div_ceil(2)];
            match backslashes % 2 {
                0 => pieces.push(std::mem::take(&mut piece)),
                _ => piece.push('*'),
            }
            rest = after;
        }
        pieces.push(piece + rest);
        Ok(Pattern { text, pieces })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A pattern that no item matches.
#[derive(Debug)]
pub struct Unmatched {
    /// The pattern.
    pub pattern: Pattern,
    /// A few items with a similar name, commonest first.
    pub similar: Vec<String>,
}

/// Which items a result must or may hold. An empty list allows anything.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Constraints {
    /// The itemset, or either side of the rule, holds at least one of these.
    pub containing: Vec<Pattern>,
    /// The antecedent holds at least one of these.
    pub antecedent: Vec<Pattern>,
    /// The consequent holds at least one of these.
    pub consequent: Vec<Pattern>,
    /// The antecedent holds nothing but these.
    pub antecedent_from: Vec<Pattern>,
    /// The consequent holds nothing but these.
    pub consequent_from: Vec<Pattern>,
}

/// A bit for each list of [`Constraints`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Lists(u8);

impl Lists {
    pub const CONTAINING: Lists = Lists(1);
    pub const ANTECEDENT: Lists = Lists(2);
    pub const CONSEQUENT: Lists = Lists(4);
    pub const ANTECEDENT_FROM: Lists = Lists(8);
    pub const CONSEQUENT_FROM: Lists = Lists(16);
    pub const ALL: Lists = Lists(31);

    #[inline]
    pub fn has(self, lists: Lists) -> bool {
        self.0 & lists.0 == lists.0
    }

    /// The lists that at least one of some items is on, and those that all are on.
    #[inline]
    pub fn any_and_all(items: impl Iterator<Item = Lists>) -> (Lists, Lists) {
        items.fold((Lists(0), Lists::ALL), |(any, all), item| {
            (Lists(any.0 | item.0), Lists(all.0 & item.0))
        })
    }
}

impl Constraints {
    /// The lists that ask for something.
    pub(crate) fn given(&self) -> impl Iterator<Item = (Lists, &[Pattern])> {
        [
            (Lists::CONTAINING, &self.containing[..]),
            (Lists::ANTECEDENT, &self.antecedent),
            (Lists::CONSEQUENT, &self.consequent),
            (Lists::ANTECEDENT_FROM, &self.antecedent_from),
            (Lists::CONSEQUENT_FROM, &self.consequent_from),
        ]
        .into_iter()
        .filter(|(_, patterns)| !patterns.is_empty())
    }

    /// Every pattern of every list.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.given().flat_map(|(_, patterns)| patterns)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.given().next().is_none()
    }

    /// The lists that an item is on. Every item is on a list that asks for nothing.
    pub(crate) fn lists_of(&self, is_match: impl Fn(&Pattern) -> bool) -> Lists {
        let missed = self.given().filter(|(_, patterns)| !patterns.iter().any(&is_match));
        missed.fold(Lists::ALL, |lists, (missed, _)| Lists(lists.0 & !missed.0))
    }
}

#[test]
fn a_star_stands_for_any_text_unless_it_is_escaped() {
    let matches = |pattern: &str, name| pattern.parse::<Pattern>().unwrap().matches(name);
    for (pattern, name) in [
        ("milk", "milk"),
        ("*milk", "whole milk"),
        ("a*b*c", "abc"),
        ("*", ""),
        ("[a]?*", "[a]?b"),
        ("*a*a*", "banana"),
        (r"5\* hotel*", "5* hotels"),
        (r"a\\*", r"a\b"),
        (r"a\\\*\b", r"a\*\b"),
    ] {
        assert!(matches(pattern, name), "{pattern} {name}");
    }
    for (pattern, name) in [
        ("milk", "whole milk"),
        ("milk", "Milk"),
        ("ab*ba", "aba"),
        ("a?", "ab"),
        ("*b*a*", "ab"),
        (r"a\*", "ab"),
    ] {
        assert!(!matches(pattern, name), "{pattern} {name}");
    }
}

#[test]
fn an_exact_pattern_is_written_so_that_it_reads_back() {
    for name in ["tea", "*", r"a\*b", r"a\\**\", "5* hotel"] {
        let read: Pattern = Pattern::exactly(name).to_string().parse().unwrap();
        assert_eq!(read.pieces, [name]);
    }
}
