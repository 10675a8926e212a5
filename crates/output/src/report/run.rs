//! How the run was made, in words. Nothing here depends on how the work was split.

use cobasket_common::{Count, Error, TNorm, counted, grouped};
use cobasket_patterns::{Answer, Kind, Pattern, Query, RuleQuery};
use serde::{Deserialize, Serialize};

use super::paths::{folders_needed, with_folders};
use super::scale::Scale;
use crate::numbers::amount;
use crate::{ItemKind, glossary};

/// What a report or a saved file says about the input, which the answer does not know.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    /// What the items are. Parquet files record it, for `recommend`.
    pub item_kind: Option<ItemKind>,
    /// What was read and how, without the address of any worker.
    pub reading: String,
    /// The results were given, and not mined here.
    pub are_options_unknown: bool,
    /// A heading in place of the usual one.
    pub title: Option<String>,
    /// When the baskets were bought, in words.
    pub period: Option<String>,
    /// What one group is called.
    pub group_noun: Option<String>,
    /// Groups are named after files, and so may hold paths.
    pub groups_are_files: bool,
    /// Each step that shaped the baskets, as a heading and its text.
    pub steps: Vec<(String, String)>,
    /// The number of distinct items.
    pub items: usize,
    /// The commonest items, commonest first.
    pub commonest: Vec<(String, Count)>,
    /// The ranges or terms of each numeric column.
    pub scales: Vec<Scale>,
}

impl Provenance {
    /// How many of the commonest items a report shows.
    pub const COMMONEST: usize = 18;
}

/// Headings and their texts, in the order in which the run applied them.
#[derive(Default)]
struct Facts(Vec<(String, String)>);

/// The name of a t-norm, and what it does.
pub fn how_degrees_combine(t_norm: TNorm) -> &'static str {
    match t_norm {
        TNorm::Min => "min: a basket holds a set to the least of its items' degrees",
        TNorm::Product => "product: a basket holds a set to the product of its items' degrees",
    }
}

/// The number of rules that fail only `--min-interest`. `found` is the number that pass it too.
pub fn uninteresting_rules(answer: &Answer, found: u64) -> Result<u64, Error> {
    let Some(rules) = answer.query.rules.filter(|rules| rules.min_interest.is_some()) else {
        return Ok(0);
    };
    if answer.listed.is_some() {
        return Ok(answer.uninteresting);
    }
    // Finding the results already derived all these rules, so counting them needs no limit.
    let rules = Some(RuleQuery { min_interest: None, ..rules });
    let query = Query { rules, max_results: u64::MAX, ..answer.query.clone() };
    Ok(answer.rows_for(&query).count()? - found)
}

/// The heading of a report or a workbook.
pub fn title(answer: &Answer, provenance: &Provenance) -> String {
    let are_sales = answer.query.t_norm.is_none() && provenance.scales.is_empty();
    match (&provenance.title, side_names(answer, provenance), answer.query.pairs) {
        (Some(title), ..) => title.clone(),
        (_, Some([from, to]), _) => format!("What changed from {from} to {to}"),
        (.., Some(pairs)) if answer.is_grouped() && !pairs.all => {
            let how = if pairs.apart { "is bought instead" } else { "sells together" };
            let group = provenance.group_noun.as_deref().unwrap_or("group");
            format!("What {how} in one {group} especially")
        }
        (.., Some(pairs)) if pairs.apart => "What is bought instead".to_owned(),
        _ if are_sales => "What sells together".to_owned(),
        _ => "What goes together".to_owned(),
    }
}

/// The two sides of a comparison. A bare number, such as a store's, would read as one more count.
pub fn side_names(answer: &Answer, provenance: &Provenance) -> Option<[String; 2]> {
    let names = glossary::sides(answer)?;
    let folders = provenance.groups_are_files.then(|| folders_needed(names.into_iter()));
    Some(names.map(|name| match (&provenance.group_noun, folders) {
        (_, Some(folders)) => with_folders(name, folders),
        (Some(noun), _) if name.bytes().all(|it| it.is_ascii_digit()) => format!("{noun} {name}"),
        _ => name.to_owned(),
    }))
}

/// Gives a group's name as a page or a sheet of findings may show it.
pub fn group_namer(answer: &Answer, provenance: &Provenance) -> impl Fn(&str) -> String + use<> {
    let names = answer.groups.iter().flat_map(|it| &it.name);
    let names = names.chain(answer.small_groups.iter().map(|it| &it.name));
    let folders = provenance.groups_are_files.then(|| folders_needed(names.map(String::as_str)));
    move |name| folders.map_or_else(|| name.to_owned(), |it| with_folders(name, it))
}

pub fn describe(
    answer: &Answer,
    provenance: &Provenance,
    uninteresting: u64,
) -> Vec<(String, String)> {
    let mut facts = Facts::default();
    facts.add("Read", &provenance.reading);
    if provenance.are_options_unknown {
        return facts.0;
    }
    provenance.period.iter().for_each(|period| facts.add("Period", period));
    facts.0.extend_from_slice(&provenance.steps);
    if let Some(t_norm) = answer.query.t_norm {
        facts.add("T-norm", how_degrees_combine(t_norm));
    }
    facts.add_frequency(answer);
    if let Some(rules) = &answer.query.rules {
        facts.add_rules(rules, uninteresting);
    }
    if let Some(pairs) = answer.query.pairs.filter(|it| !it.all) {
        let ratio = if pairs.apart { "at most 0.8" } else { "at least 1.25" };
        facts.add(
            "Test",
            format!("an adjusted lift of {ratio}, with a 5% risk that even one pair has no link"),
        );
        if answer.is_grouped() {
            facts
                .add("Kept", "only links that are special to their group, and none that all share");
        }
    }
    facts.add_shape(&answer.query);
    for bound in &answer.query.bounds {
        let heading = if bound.is_least { "At least" } else { "At most" };
        let limit = format!("{:?}", bound.limit.rounded);
        facts.add(heading, format!("{} {}", bound.measure, limit.trim_end_matches(".0")));
    }
    let query = &answer.query;
    query
        .least_customers()
        .into_iter()
        .for_each(|it| facts.add("At least", counted(it, "customer")));
    query.across.iter().for_each(|column| facts.add("The sides differ in", column));
    query.within.iter().for_each(|column| facts.add("All items agree in", column));
    facts.0
}

impl Facts {
    fn add(&mut self, heading: &'static str, text: impl ToString) {
        self.0.push((heading.to_owned(), text.to_string()));
    }

    fn add_frequency(&mut self, answer: &Answer) {
        let query = &answer.query;
        if let Some(support) = query.min_support {
            self.add("Minimum support", support);
        }
        if let Some(top) = query.top {
            self.add("Top", format!("the {} commonest, and any that tie", grouped(top)));
        }
        let counts = || answer.groups.iter().map(|group| group.min_count);
        if let Some((least, most @ Count(1..))) = counts().min().zip(counts().max()) {
            let unit = query.unit();
            let from =
                if least < most { format!("{} to ", amount(least, unit)) } else { String::new() };
            let to = match unit.is_basket() {
                true => counted(most.0, "basket"),
                false => format!("{}, as a sum of degrees", amount(most, unit)),
            };
            let among = if answer.is_grouped() { " within a group" } else { "" };
            self.add("Minimum count", format!("{from}{to}{among}"));
        }
    }

    fn add_rules(&mut self, rules: &RuleQuery, uninteresting: u64) {
        self.add("Minimum confidence", rules.min_confidence);
        self.add_most("Longest “with” side", rules.max_antecedent);
        self.add_most("Longest “also have” side", rules.max_consequent);
        if let Some(least) = rules.min_interest {
            let dropped = match uninteresting {
                0 => "no rule".to_owned(),
                rules => format!("{} that wider ranges explain", counted(rules, "rule")),
            };
            self.add("Minimum interest", format!("{}, which dropped {dropped}", least.rounded));
        }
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
            Kind::Closed => self.add("Closed", "only sets whose count falls if an item is added"),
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
