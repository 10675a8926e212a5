//! How the run was made, in words. Nothing here depends on how the work was split.

use cobasket_common::Count;
use cobasket_coordinator::{Answer, Kind, Pattern, Query, RuleQuery};

use crate::numbers::{counted, grouped};

/// What a report says about the input, which the answer does not know.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// What was read and how, without the address of any worker.
    pub reading: String,
    /// Each step that shaped the baskets, as a heading and its text.
    pub steps: Vec<(&'static str, String)>,
    /// The number of distinct items.
    pub items: usize,
    /// The commonest items, commonest first.
    pub commonest: Vec<(String, Count)>,
}

impl Provenance {
    /// How many of the commonest items a report shows.
    pub const COMMONEST: usize = 18;
}

/// Headings and their texts, in the order in which the run applied them.
#[derive(Default)]
struct Facts(Vec<(&'static str, String)>);

pub fn describe(answer: &Answer, provenance: &Provenance) -> Vec<(&'static str, String)> {
    let mut facts = Facts::default();
    facts.add("Read", &provenance.reading);
    facts.0.extend_from_slice(&provenance.steps);
    facts.add_frequency(answer);
    if let Some(rules) = &answer.query.rules {
        facts.add_rules(rules);
    }
    facts.add_shape(&answer.query);
    for bound in &answer.query.bounds {
        let heading = if bound.is_least { "At least" } else { "At most" };
        let limit = format!("{:?}", bound.limit.rounded);
        facts.add(heading, format!("{} {}", bound.measure, limit.trim_end_matches(".0")));
    }
    facts.0
}

impl Facts {
    fn add(&mut self, heading: &'static str, text: impl ToString) {
        self.0.push((heading, text.to_string()));
    }

    fn add_frequency(&mut self, answer: &Answer) {
        let query = &answer.query;
        if let Some(support) = query.min_support {
            self.add("Minimum support", support);
        }
        if let Some(top) = query.top {
            self.add("Top", format!("the {} commonest, and any that tie", grouped(top)));
        }
        let counts = || answer.groups.iter().map(|group| group.min_count.0);
        if let Some((least, most)) = counts().min().zip(counts().max()) {
            let from = if least < most { format!("{} to ", grouped(least)) } else { String::new() };
            let among = if answer.is_grouped() { " within a group" } else { "" };
            self.add("Minimum count", format!("{from}{}{among}", counted(most, "basket")));
        }
    }

    fn add_rules(&mut self, rules: &RuleQuery) {
        self.add("Minimum confidence", rules.min_confidence);
        self.add_most("Longest “with” side", rules.max_antecedent);
        self.add_most("Longest “also have” side", rules.max_consequent);
        if rules.non_redundant {
            self.add("Dropped", "rules that are no more confident than a simpler one");
        }
        if let Some(risk) = rules.significant {
            let text = format!("rules that chance explains, with a risk of {risk} of keeping one");
            self.add("Dropped", text);
        }
    }

    fn add_shape(&mut self, query: &Query) {
        if query.min_length > 1 {
            self.add("Shortest", counted(query.min_length as u64, "item"));
        }
        self.add_most("Longest", query.max_length);
        match query.kind {
            Kind::All => {}
            Kind::Closed => self.add("Closed", "only sets that lose baskets if an item is added"),
            Kind::Maximal => self.add("Maximal", "only sets that are too rare if an item is added"),
        }
        let constraints = &query.constraints;
        for (heading, patterns) in [
            ("Holds one of", &constraints.containing),
            ("“With” holds one of", &constraints.antecedent),
            ("“Also have” holds one of", &constraints.consequent),
            ("“With” holds only", &constraints.antecedent_from),
            ("“Also have” holds only", &constraints.consequent_from),
        ] {
            if !patterns.is_empty() {
                let patterns: Vec<_> = patterns.iter().map(Pattern::to_string).collect();
                self.add(heading, patterns.join(", "));
            }
        }
    }

    fn add_most(&mut self, heading: &'static str, items: usize) {
        if items < usize::MAX {
            self.add(heading, counted(items as u64, "item"));
        }
    }
}
