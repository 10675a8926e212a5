//! A random mix of options, and its answer according to the oracle.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use fastrand::Rng;
use serde_json::{Value, json};

use super::items::{Degrees, Items, totals};
use super::oracle::{Oracle, Set, ln_choose, subsets};
use super::sorted;

const LISTS: [&str; 5] =
    ["containing", "antecedent", "consequent", "antecedent-from", "consequent-from"];

#[derive(Debug)]
pub struct Question {
    are_rules: bool,
    min_count: u64,
    lengths: RangeInclusive<usize>,
    confidence_percent: u64,
    longest_sides: [usize; 2],
    /// `--closed`, `--maximal` or nothing.
    kind: &'static str,
    top: Option<usize>,
    /// One for each of `LISTS`.
    lists: [Option<Set>; 5],
    excluded: Option<usize>,
    lift_tenths: Option<u64>,
    all_confidence_percent: Option<u64>,
    non_redundant: bool,
    significant: bool,
    shows_more_measures: bool,
    interest_tenths: u64,
    items: Items,
    limit: Option<usize>,
    pub by_file: bool,
}

/// A result, before it is spelled.
struct Found {
    group: usize,
    sides: [Set; 2],
    count: u64,
    lift: f64,
    json: Value,
}

impl Question {
    /// Each option beyond the thresholds and lengths has one chance in `odds`, or none if that is 0.
    pub fn new(rng: &mut Rng, are_rules: bool, min_count: u64, odds: u8) -> Question {
        let min_length = if rng.u8(..4) == 0 { rng.usize(1..4) } else { 1 };
        let max_length = if rng.u8(..3) == 0 { min_length + rng.usize(..3) } else { 99 };
        let mut dice = rng.fork();
        let mut maybe = |is_possible: bool| is_possible && odds > 0 && dice.u8(..odds) == 0;
        let lists = std::array::from_fn(|list| {
            let size = if list < 3 { rng.usize(1..3) } else { 9 };
            (maybe(are_rules || list == 0) && maybe(true) | !are_rules | (list == 2))
                .then(|| (0..size).map(|_| rng.usize(..8)).collect())
        });
        let by_file = maybe(true);
        Question {
            are_rules,
            min_count: if by_file { 5 + min_count / 8 } else { min_count },
            lengths: min_length..=max_length,
            confidence_percent: rng.choice([0, 10, 25, 50, 60, 75, 100]).unwrap(),
            longest_sides: [(); 2].map(|()| rng.choice([1, 2, 99, 99]).unwrap()),
            kind: [(maybe(true), "--closed"), (maybe(true), "--maximal"), (true, "")]
                .iter()
                .find(|kind| kind.0)
                .unwrap()
                .1,
            top: maybe(true).then(|| rng.usize(1..60)),
            lists,
            excluded: maybe(true).then(|| rng.usize(..5)),
            lift_tenths: maybe(are_rules).then(|| rng.u64(8..13)),
            all_confidence_percent: maybe(true).then(|| rng.choice([5, 20, 25, 50]).unwrap()),
            non_redundant: maybe(are_rules),
            significant: maybe(are_rules) && maybe(true),
            shows_more_measures: maybe(true),
            limit: maybe(true).then(|| rng.usize(1..200)),
            by_file,
            interest_tenths: 0,
            items: Items::default(),
        }
    }

    /// Fits the question to items that are not plain numbers.
    pub fn about(mut self, items: Items, rng: &mut Rng) -> Question {
        let count = items.labels.len();
        let any = |rng: &mut Rng| rng.usize(..count.min(16));
        for list in self.lists.iter_mut().flatten() {
            *list = (0..list.len() * count.clamp(6, 16) / 6).map(|_| any(rng)).collect();
        }
        // A product that is left out takes its ancestors with it, which the oracle does not know.
        self.excluded =
            self.excluded.map(|_| any(rng)).filter(|&item| !items.label(item).starts_with('p'));
        // The search space that it corrects for is not worked out for these items.
        self.significant = false;
        if items.t_norm == Some("product") && self.kind == "--closed" {
            self.kind = "--maximal";
        }
        let interest_tenths =
            if self.are_rules { rng.choice([0, 10, 11, 11, 15]).unwrap() } else { 0 };
        Question { items, interest_tenths, ..self }
    }

    pub fn command(&self) -> String {
        let Question { min_count, lengths, kind, longest_sides: [left, right], .. } = self;
        let mut words = vec![format!(
            "--min-count {min_count} --min-length {} --max-length {} {kind}",
            lengths.start(),
            lengths.end()
        )];
        if self.are_rules {
            words.push(format!(
                "--min-confidence {}% --max-antecedent {left} --max-consequent {right} --min-interest {}e-1",
                self.confidence_percent, self.interest_tenths
            ));
        }
        for (name, items) in LISTS.iter().zip(&self.lists) {
            words.extend(
                items.iter().flatten().map(|&item| format!("--{name} {}", self.items.label(item))),
            );
        }
        words.extend(self.top.map(|top| format!("--top {top}")));
        words.extend(self.excluded.map(|item| format!("--exclude {}", self.items.label(item))));
        words.extend(self.lift_tenths.map(|tenths| format!("--min-lift {tenths}e-1")));
        words.extend(
            self.all_confidence_percent.map(|percent| format!("--min all-confidence={percent}%")),
        );
        words.extend(self.limit.map(|limit| format!("--limit {limit}")));
        let more = if self.are_rules {
            "--measures all-confidence,improvement"
        } else {
            "--measures all-confidence"
        };
        let flags = [
            (self.non_redundant, "--non-redundant"),
            (self.significant, "--significant 0.1"),
            (self.shows_more_measures, more),
            (self.by_file, "--by @file"),
        ];
        words.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
        format!("{} {}", if self.are_rules { "rules" } else { "itemsets" }, words.join(" "))
    }

    /// Compares lines of JSON with the answer, and returns how many there are.
    /// Each file is a name and its baskets.
    #[track_caller]
    pub fn check(&self, lines: &str, files: &[(String, &[Degrees])], context: &str) -> usize {
        let expected: Vec<String> = self.answer(files).iter().map(Value::to_string).collect();
        let respell = |line| serde_json::from_str::<Value>(line).unwrap().to_string();
        let found: Vec<String> = lines.lines().map(respell).collect();
        match self.limit {
            Some(_) => assert_eq!(found, expected, "{context}"),
            None => assert_eq!(sorted(&found), sorted(&expected), "{context}"),
        }
        found.len()
    }

    /// Best first.
    fn answer(&self, files: &[(String, &[Degrees])]) -> Vec<Value> {
        let all = || files.iter().flat_map(|(_, baskets)| baskets.iter());
        let totals = totals(all());
        let oracle = |baskets: &mut dyn Iterator<Item = &Degrees>| {
            let mut kept: Vec<Degrees> = baskets.cloned().collect();
            kept.iter_mut()
                .for_each(|basket| basket.retain(|&item, _| Some(item) != self.excluded));
            Oracle::new(&kept, &self.items, &totals)
        };
        let chain = oracle(&mut all());
        let mut found = Vec::new();
        if self.by_file {
            for (group, (name, baskets)) in files.iter().enumerate() {
                for mut result in self.results(&oracle(&mut baskets.iter()), files.len()) {
                    result.json["group"] = json!(name);
                    result.json["baskets"] = json!(baskets.len());
                    result.json["chain_baskets"] = json!(all().count());
                    for (key, value) in self.figures(&chain, &result.sides).as_object().unwrap() {
                        result.json[format!("chain_{key}")] = value.clone();
                    }
                    found.push(Found { group, ..result });
                }
            }
        } else {
            found = self.results(&chain, 1);
        }
        found.sort_by_key(|result| {
            (Reverse((result.lift.to_bits(), result.count)), result.sides.clone(), result.group)
        });
        found.into_iter().take(self.limit.unwrap_or(usize::MAX)).map(|result| result.json).collect()
    }

    fn results(&self, oracle: &Oracle, groups: usize) -> Vec<Found> {
        let supersets = oracle.best_supersets();
        let at = |min_count: u64| {
            let is_of_kind = |set: &&Set| match (self.kind, supersets.get(*set)) {
                ("--closed", Some(&larger)) => larger < oracle.count(set),
                ("--maximal", Some(&larger)) => larger < min_count,
                _ => true,
            };
            let sets = oracle
                .frequent(min_count)
                .filter(|set| self.lengths.contains(&set.len()))
                .filter(is_of_kind);
            let splits = |set: &Set| match self.are_rules {
                true => subsets(set)
                    .into_iter()
                    .map(|left| [left.clone(), set - &left])
                    .filter(|sides| !sides.iter().any(Set::is_empty))
                    .collect(),
                false => vec![[set.clone(), Set::new()]],
            };
            sets.flat_map(splits)
                .filter_map(|sides| self.judge(oracle, sides, groups))
                .collect::<Vec<Found>>()
        };
        let mut found = at(self.min_count * self.items.unit());
        found.sort_by_key(|result| Reverse(result.count));
        if let Some(last) = self.top.and_then(|top| found.get(top - 1)).map(|last| last.count) {
            found.retain(|result| result.count >= last);
        }
        found
    }

    fn judge(&self, oracle: &Oracle, sides: [Set; 2], groups: usize) -> Option<Found> {
        let [left, right] = &sides;
        let whole = left | right;
        let [count, left_count, right_count] = [&whole, left, right].map(|set| oracle.count(set));
        let commonest = whole.iter().map(|&item| oracle.count(&Set::from([item]))).max().unwrap();

        let is_wanted = self.meets_lists(&sides)
            && self.all_confidence_percent.is_none_or(|percent| count * 100 >= commonest * percent);
        let is_rule = || {
            count * 100 >= left_count * self.confidence_percent
                && left.len() <= self.longest_sides[0]
                && right.len() <= self.longest_sides[1]
                && self.lift_tenths.is_none_or(|tenths| {
                    count * oracle.baskets * 10 >= left_count * right_count * tenths
                })
                && !self.is_explained(oracle, &sides)
                && (!self.non_redundant || oracle.improvement(left, right).0 > 0)
                && (!self.significant
                    || oracle.significance(left, right)
                        <= self.critical_value(oracle, whole.len()) / groups as f64)
        };
        if !is_wanted || (self.are_rules && !is_rule()) {
            return None;
        }

        let mut json = self.figures(oracle, &sides);
        for (key, side) in
            if self.are_rules { &["antecedent", "consequent"][..] } else { &["items"] }
                .iter()
                .zip(&sides)
        {
            json[key] = side.iter().map(|&item| self.items.label(item)).collect();
        }
        if self.shows_more_measures {
            json["all-confidence"] = json!(count as f64 / commonest as f64);
            if let Some((over, under)) = self.are_rules.then(|| oracle.improvement(left, right)) {
                json["improvement"] = json!(over as f64 / under as f64);
            }
        }
        Some(Found { group: 0, count, lift: json["lift"].as_f64().unwrap_or(0.0), sides, json })
    }

    fn meets_lists(&self, [left, right]: &[Set; 2]) -> bool {
        let meets =
            |list: usize, test: &dyn Fn(&Set) -> bool| self.lists[list].as_ref().is_none_or(test);
        meets(0, &|list| !(left | right).is_disjoint(list))
            && meets(1, &|list| !left.is_disjoint(list))
            && meets(2, &|list| !right.is_disjoint(list))
            && meets(3, &|list| left.is_subset(list))
            && meets(4, &|list| right.is_subset(list))
    }

    /// Whether a rule with one range widened or left out leads one to expect nearly its confidence.
    fn is_explained(&self, oracle: &Oracle, sides: &[Set; 2]) -> bool {
        let counts = |[left, right]: &[Set; 2]| {
            [&(left | right), left].map(|set| u128::from(oracle.count(set)))
        };
        let explains = |side: usize, range: usize, wider: Option<usize>| {
            let mut general = sides.clone();
            general[side].remove(&range);
            general[side].extend(wider);
            if general[side].is_empty() || !self.meets_lists(&general) {
                return false;
            }
            let ([both, left], [general_both, general_left]) = (counts(sides), counts(&general));
            let share = [Some(range), wider].map(|item| oracle.count(&item.into_iter().collect()));
            let [part, whole] = if side == 1 { share.map(u128::from) } else { [1, 1] };
            general_both * 100 >= general_left * u128::from(self.confidence_percent)
                && both * general_left * whole * 10
                    < general_both * left * part * u128::from(self.interest_tenths)
        };
        let ranges = (0..2).flat_map(|side| sides[side].iter().map(move |&item| (side, item)));
        ranges.filter(|(_, item)| self.items.wider.contains_key(item)).any(|(side, range)| {
            let wider =
                self.items.wider[&range].iter().copied().filter(|&it| Some(it) != self.excluded);
            wider.map(Some).chain([None]).any(|wider| explains(side, range, wider))
        })
    }

    fn figures(&self, oracle: &Oracle, [left, right]: &[Set; 2]) -> Value {
        let [count, left, right] = [&(left | right), left, right].map(|set| oracle.count(set));
        let support = count as f64 / oracle.baskets as f64;
        let unit = self.items.unit();
        let amount = |count: u64| match count % unit {
            0 => json!(count / unit),
            _ => json!(count as f64 / unit as f64),
        };
        if !self.are_rules {
            return json!({"count": amount(count), "support": support});
        }
        let (confidence, lift) = (
            count as f64 / left as f64,
            count as f64 * oracle.baskets as f64 / (left as f64 * right as f64),
        );
        json!({"count": amount(count), "antecedent_count": amount(left), "consequent_count": amount(right), "support": support, "confidence": confidence, "lift": lift})
    }

    fn critical_value(&self, oracle: &Oracle, length: usize) -> f64 {
        let [left, right] = self.longest_sides;
        let layers = (*self.lengths.start().max(&2)
            ..=oracle.longest.min(*self.lengths.end()).min(left + right))
            .count();
        let sizes = (1..length).filter(|&size| size <= right && length - size <= left);
        let splits: f64 = sizes.map(|size| ln_choose(length as u64, size as u64).exp()).sum();
        0.1 / layers as f64 / splits / ln_choose(oracle.items.len() as u64, length as u64).exp()
    }
}
