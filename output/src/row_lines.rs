//! Formats rules. The rules of one itemset are cut from one copy of its labels.

use cobasket_coordinator::Rule;

use crate::notation::{Notation, Number, Punctuation, RULE_COLUMNS, SEPARATOR_LEN};
use crate::ordered::Sink;
use crate::text::{Span, Text};

pub struct RuleLines<'a> {
    notation: &'a Notation,
    punctuation: Punctuation,
    /// The labels of the current itemset, each before a separator.
    labels: Text,
    /// Where each of them starts, and where the last ends.
    bounds: Vec<usize>,
}

impl<'a> RuleLines<'a> {
    pub fn new(notation: &'a Notation) -> RuleLines<'a> {
        RuleLines {
            notation,
            punctuation: notation.punctuation(&RULE_COLUMNS),
            labels: Text::default(),
            bounds: Vec::new(),
        }
    }

    #[inline]
    pub fn write(&mut self, rule: &Rule<'_>, sink: &mut Sink<'_, '_>) {
        if rule.is_first_of_itemset {
            self.labels.truncate(0);
            self.bounds.clear();
            self.bounds.push(0);
            for &item in rule.items {
                self.labels.push_from(
                    &self.notation.spelled,
                    self.notation.label(item).before_separator(),
                );
                self.bounds.push(self.labels.len());
            }
        }
        let stretch = |from: usize, to: usize| Span {
            start: self.bounds[from],
            len: self.bounds[to] - self.bounds[from],
        };
        let out = sink.text();

        out.push_from(&self.punctuation.text, self.punctuation.before_sets[0]);
        let mut from = 0;
        for &place in rule.consequent {
            out.push_from(&self.labels, stretch(from, place));
            from = place + 1;
        }
        out.push_from(&self.labels, stretch(from, rule.items.len()));
        out.truncate(out.len() - SEPARATOR_LEN);

        out.push_from(&self.punctuation.text, self.punctuation.before_sets[1]);
        for &place in rule.consequent {
            out.push_from(&self.labels, stretch(place, place + 1));
        }
        out.truncate(out.len() - SEPARATOR_LEN);

        let counts = &rule.counts;
        self.punctuation.finish_line(out, |place| match place {
            0 => Number::Count(counts.both),
            1 => Number::Count(counts.antecedent),
            2 => Number::Count(counts.consequent),
            3 => Number::Measure(counts.both.0 as f64 / counts.baskets.0 as f64),
            4 => Number::Measure(counts.confidence()),
            _ => Number::Measure(counts.lift()),
        });
    }
}
