//! What tells one run from another, and one search from another.
//!
//! These hashes are stored, so they are taken of what means the same in every release: bytes of
//! files, text of labels and options, and counts. A change here strands every stored checkpoint.

use cobasket_common::{Derivation, TNorm};
use cobasket_input::{Labels, ReadOptions};
use cobasket_patterns::{Decimal, Items, Kind, Query, RuleQuery, Vocabulary};
use cobasket_search::Plan;
use serde_json::{Value, json};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Raise this if a search comes to build another tree, or other accounts, from the same item ids.
/// The test that resumes from the stored checkpoint fails when it does.
const SEARCH_ORDER: u64 = 1;

/// What a run read. It is noted before any item is derived.
pub(crate) struct Origin {
    data: u64,
    reading: Value,
    /// The hash of each label.
    labels: Vec<u64>,
}

/// A checkpoint belongs to the runs that have its identity.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Identity(pub [u64; 4]);

impl Origin {
    /// `files` has the hashes of the files of each holder: the coordinator, or each store.
    pub fn new(files: &[Vec<u64>], options: &ReadOptions, labels: &Labels) -> Origin {
        let data = unordered(files.iter().map(|own| hash(own.iter().copied())));
        // The catalog is known by its effect on the items, so its columns add nothing.
        let options = ReadOptions { catalog_columns: Vec::new(), ..options.clone() };
        let reading = serde_json::to_value(options).expect("options are plain data");
        Origin { data, reading, labels: labels.iter().map(text).collect() }
    }
}

impl Identity {
    /// The identity of a run. `places` and `derivation` say which of the `items` each label became.
    pub fn of(
        origin: &Origin,
        items: &Items,
        places: &[Option<usize>],
        derivation: Option<&Derivation>,
        query: &Query,
    ) -> Identity {
        let options = json!({ "reading": origin.reading, "query": describe(query) });
        Identity([
            origin.data,
            stated(&options),
            meaning(origin, items, places, derivation),
            SEARCH_ORDER,
        ])
    }

    /// Why a checkpoint with the `other` identity is not this run's, if it is not.
    pub fn difference(self, other: Identity) -> Option<&'static str> {
        let reasons = [
            "it was made from other data",
            "it was made with other options",
            "it was made with other items: another catalog, other terms, ranges or exclusions",
            "it was made by a release that searches in another order",
        ];
        (0..reasons.len()).find(|&part| self.0[part] != other.0[part]).map(|part| reasons[part])
    }
}

/// Hashes all that decides what a search finds under an item id. That includes the label of each
/// id, so no range is ever read under another recoding.
pub(super) fn search_key(
    plan: &Plan<'_>,
    vocabulary: &Vocabulary,
    group: Option<&str>,
    filter: Option<u64>,
) -> u64 {
    let goal = &plan.goal;
    let search = json!({
        "group": group.map(text),
        "guide": filter,
        "min_count": plan.min_count.0,
        "least_kept": goal.least_kept.0,
        "first_items": plan.first_items,
        "kind": kind(goal.kind),
        "min_length": bounded(goal.lengths.min),
        "max_length": bounded(goal.lengths.max),
        "only_largest": goal.lengths.only_largest,
        "is_for_lookup": goal.is_for_lookup,
        "keeps_trees": goal.keeps_trees,
        "both_ways": plan.both_ways,
    });
    let frequent = plan.items.iter().copied().filter(|it| it.1 >= plan.min_count);
    let items = frequent.flat_map(|(id, count)| [id.0.into(), text(vocabulary.label(id)), count.0]);
    hash([stated(&search)].into_iter().chain(items))
}

/// Hashes what each label became, and the counts that this gave.
fn meaning(
    origin: &Origin,
    items: &Items,
    places: &[Option<usize>],
    derivation: Option<&Derivation>,
) -> u64 {
    let name = |place: usize| text(&items.names[place]);
    let becomes = |old: usize, new: usize| [origin.labels[old], name(new)];
    let derived = |Derivation { pairs, terms, .. }: &Derivation| {
        let pairs = pairs.iter().map(|&(old, new)| hash(becomes(old as usize, new as usize)));
        let terms = terms.iter().map(|term| {
            let item = becomes(term.column as usize, term.label as usize);
            hash(item.into_iter().chain(term.shape.0.map(f64::to_bits)))
        });
        unordered(pairs.chain(terms))
    };
    let renamed = || {
        let places = places.iter().enumerate();
        unordered(places.filter_map(|(old, &new)| Some(hash(becomes(old, new?)))))
    };
    let counts = items.iter().map(|(name, count)| hash([text(name), count.0]));
    let t_norm = match items.t_norm {
        None => 0,
        Some(TNorm::Min) => 1,
        Some(TNorm::Product) => 2,
    };
    let meaning = derivation.map_or_else(renamed, derived);
    hash([meaning, unordered(counts), items.baskets().0, t_norm])
}

/// The query without its limits and display options, so that a run can resume with a higher limit.
fn describe(query: &Query) -> Value {
    let decimal = |number: Decimal| format!("{}e{}", number.digits, number.exponent);
    let patterns = |list: &[_]| list.iter().map(ToString::to_string).collect::<Vec<_>>();
    let bounds = query.bounds.iter().map(|bound| {
        let sign = if bound.is_least { '>' } else { '<' };
        format!("{}{sign}{}", bound.measure.name(), decimal(bound.limit))
    });
    let rules = |rules: RuleQuery| {
        json!({
            "min_confidence": rules.min_confidence.to_string(),
            "max_antecedent": bounded(rules.max_antecedent),
            "max_consequent": bounded(rules.max_consequent),
            "non_redundant": rules.non_redundant,
            "significant": rules.significant.map(f64::to_bits),
            "min_interest": rules.min_interest.map(decimal),
        })
    };
    json!({
        "min_support": query.min_support.map(|support| support.to_string()),
        "min_count": query.min_count.map(|count| count.0),
        "top": query.top,
        "min_length": query.min_length,
        "max_length": bounded(query.max_length),
        "kind": kind(query.kind),
        "containing": patterns(&query.constraints.containing),
        "antecedent": patterns(&query.constraints.antecedent),
        "consequent": patterns(&query.constraints.consequent),
        "antecedent_from": patterns(&query.constraints.antecedent_from),
        "consequent_from": patterns(&query.constraints.consequent_from),
        "bounds": bounds.collect::<Vec<_>>(),
        "count_only": query.count_only,
        "rules": query.rules.map(rules),
        "pairs": query.pairs.map(|it| [it.apart, it.all]),
        "compare": query.compare.as_ref().map(|it| [&it.from, &it.to]),
        "across": query.across,
        "within": query.within,
        "min_customers": query.min_customers,
    })
}

/// Hashes a value, leaving out the fields that are not set. So an option that a later release adds
/// changes nothing until it is used.
fn stated(value: &Value) -> u64 {
    let is_set = |value: &Value| {
        !(value.is_null() || *value == false || value.as_array().is_some_and(Vec::is_empty))
    };
    match value {
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| is_set(value));
            unordered(set.map(|(name, value)| hash([text(name), stated(value)])))
        }
        Value::Array(values) => hash(values.iter().map(stated)),
        Value::String(string) => text(string),
        other => text(&other.to_string()),
    }
}

fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::All => "all",
        Kind::Closed => "closed",
        Kind::Maximal => "maximal",
    }
}

fn bounded(length: usize) -> Option<usize> {
    (length < usize::MAX).then_some(length)
}

fn hash(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let mut hasher = Xxh3Default::new();
    numbers.into_iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.digest()
}

fn text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}
