//! Picks rules that differ from each other. The best rules by any measure are mostly a few facts,
//! turned round and padded with other items.

use cobasket_common::{Error, ItemId};

use super::{Answer, OwnedRow, Row};
use crate::measure::Measure;
use crate::query::Query;
use crate::vocabulary::Vocabulary;

/// The most items in a short rule.
const SHORT: usize = 3;

/// Candidates are picked from this many of the best.
const CONSIDERED: usize = 50_000;

/// Two items may be together in this many candidates, which leaves a later choice among them.
const CANDIDATES_WITH_A_PAIR: usize = 4;

impl Answer {
    /// Up to `most` of the best rules of each length, among which `wanted` differ if that can be. Short
    /// rules come first, so that they keep out those that pad them, and long ones only where there are
    /// too few others. A query with an order of its own has just that.
    pub fn candidates(&self, wanted: usize, most: usize) -> Result<Vec<OwnedRow>, Error> {
        let mut picker = Picker { vocabulary: &self.vocabulary, picked: Vec::new() };
        let lengths: &[usize] =
            if self.query.sort.is_some() { &[usize::MAX] } else { &[2, SHORT, usize::MAX] };
        for &length in lengths {
            let is_short = length <= SHORT;
            if !is_short && different(&picker.picked, &self.vocabulary, wanted).len() == wanted {
                break;
            }
            let query =
                Query { max_length: self.query.max_length.min(length), ..self.query.clone() };
            let room = picker.picked.len() + most;
            // Listed results take no notice of the query.
            let fits =
                |row: &Row<'_>| !is_short || row.items.len() == length && row.consequent.len() == 1;
            for row in self.rows_for(&query).sorted_where(query.sort, CONSIDERED, fits)? {
                picker.offer(row?, CANDIDATES_WITH_A_PAIR, false);
                if picker.picked.len() == room {
                    break;
                }
            }
        }
        Ok(picker.picked)
    }
}

/// The first `wanted` of some rules that differ. Two items are together in one of them, or in two
/// of a group's if there would be too few otherwise.
pub fn different(rules: &[OwnedRow], vocabulary: &Vocabulary, wanted: usize) -> Vec<OwnedRow> {
    let mut picker = Picker { vocabulary, picked: Vec::new() };
    for (most, in_any_group) in [(1, true), (2, false)] {
        for rule in rules {
            if picker.picked.len() < wanted {
                picker.offer(rule.clone(), most, in_any_group);
            }
        }
    }
    picker.picked
}

struct Picker<'a> {
    vocabulary: &'a Vocabulary,
    picked: Vec<OwnedRow>,
}

impl Picker<'_> {
    /// Takes a rule, unless it pads or is padded by one that was picked, or two of its items are
    /// together in `most` of those. Of a rule and its mirror, the more confident stays.
    fn offer(&mut self, rule: OwnedRow, most: usize, in_any_group: bool) {
        let is_mirror = |other: &&mut OwnedRow| {
            let [own, other] = [rule.as_row(), other.as_row()];
            (own.group, own.items) == (other.group, other.items)
                && own.antecedent_items().eq(other.consequent_items())
        };
        if let Some(mirror) = self.picked.iter_mut().find(is_mirror) {
            let [own, theirs] = [&rule, &*mirror].map(|it| {
                [Measure::P, Measure::Confidence].map(|measure| measure.merit(&it.figures))
            });
            if own > theirs {
                *mirror = rule;
            }
            return;
        }
        let others = self
            .picked
            .iter()
            .map(OwnedRow::as_row)
            .filter(|it| in_any_group || it.group == rule.group);
        let holds = |all: &[ItemId], some: &[ItemId]| some.iter().all(|item| all.contains(item));
        let is_padding =
            others.clone().any(|it| holds(&rule.items, it.items) || holds(it.items, &rule.items));
        let ends_used_up_pair = |place: usize| {
            rule.items[..place].iter().any(|&one| {
                let has_both =
                    |other: &Row<'_>| self.has(other, one) && self.has(other, rule.items[place]);
                others.clone().filter(has_both).nth(most - 1).is_some()
            })
        };
        if !is_padding && !(1..rule.items.len()).any(ends_used_up_pair) {
            self.picked.push(rule);
        }
    }

    /// Two ranges of one column, or a product and its category, say much the same.
    fn has(&self, rule: &Row<'_>, item: ItemId) -> bool {
        rule.items.iter().any(|&own| own == item || self.vocabulary.are_exclusive(own, item))
    }
}
