//! Each column and command against the oracle, and the same bytes wherever it runs.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::sales::{
    self, GROUPS, ITEMS, STORES, Sales, binomial_tail, departments, label, poisson_tail, two_sided,
};
use super::{name, parsed};
use crate::support::Folder;
use crate::support::items::{Degrees, Items};
use crate::support::oracle::{Oracle, Set};
use crate::support::workers::{self, Worker};

/// The figures of each result, by its [`name`].
type Expected = BTreeMap<String, Value>;

/// The choices that all commands share.
struct Setting {
    sales: Sales,
    min_customers: usize,
    /// `--across`, `--within` or nothing.
    sides: &'static str,
    by_region: bool,
}

impl Setting {
    fn groups(&self) -> Vec<(String, Sales)> {
        let group = |(place, name)| (format!("{name}: "), self.sales.only(|it| it.group == place));
        match self.by_region {
            true => GROUPS.into_iter().enumerate().map(group).collect(),
            false => vec![(String::new(), self.sales.clone())],
        }
    }

    fn admits(&self, [left, right]: &[Set; 2]) -> bool {
        let of_side = |side: &Set| side.iter().flat_map(|&item| departments(item)).collect::<Set>();
        match self.sides {
            "--across" => of_side(left).is_disjoint(&of_side(right)),
            "--within" => of_side(left)
                .iter()
                .any(|it| (left | right).iter().all(|&item| departments(item).contains(it))),
            _ => true,
        }
    }

    /// The customers of a result that stays however few they are, and its money if they are enough.
    fn worth(&self, sales: &Sales, sides: &[Set; 2]) -> Value {
        let (both, worth) = (&(&sides[0] | &sides[1]), sales.worth(sides));
        match sales.count(both) > 0 && sales.customers(both) < self.min_customers {
            true => {
                merged(worth, json!({"value": null, "extra-value": null, "basket-value": null}))
            }
            false => worth,
        }
    }

    /// The rules that pass in some baskets.
    fn rules(&self, sales: &Sales, min_count: u64) -> Vec<[Set; 2]> {
        let passes = |sides: &[Set; 2]| {
            self.admits(sides) && sales.customers(&(&sides[0] | &sides[1])) >= self.min_customers
        };
        sales.rules(min_count).into_iter().filter(passes).collect()
    }
}

fn spelled(sides: &[Set]) -> String {
    let side = |side: &Set| Vec::from_iter(side.iter().copied().map(label)).join(",");
    Vec::from_iter(sides.iter().map(side)).join(">")
}

fn merged(mut one: Value, other: Value) -> Value {
    one.as_object_mut().unwrap().extend(other.as_object().unwrap().clone());
    one
}

/// `ask` gives a command, and its right answer.
fn check(has_sides: bool, ask: impl Fn(&mut Setting, &mut Rng) -> (String, Expected)) {
    let folder = Folder::with("catalog.csv", sales::catalog());
    let start = |store: usize| {
        folder.write(&format!("in/{store}/sales.csv"), "");
        Worker::with(&["--data", folder.path(format!("in/{store}")).to_str().unwrap()])
    };
    let workers: Vec<Worker> = (0..STORES).map(start).collect();
    let pool = [(); 4].map(|()| Worker::sharing(&[]));
    let mut results = 0;
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let sides = ["", "--across", "", "--within"][seed as usize / 2 * usize::from(has_sides)];
        let (sales, min_customers) = (Sales::random(rng), rng.choice([0, 5, 12]).unwrap());
        let mut setting = Setting { sales, min_customers, sides, by_region: seed % 2 == 1 };
        (0..STORES).for_each(|it| {
            folder.write(&format!("in/{it}/sales.csv"), setting.sales.file(it, rng))
        });
        let (mut command, expected) = ask(&mut setting, rng);
        command += &format!(
            " --basket receipt --customer customer --value paid --min-customers {min_customers} --format jsonl "
        );
        command += if sides.is_empty() && rng.bool() {
            "--item name"
        } else {
            "--item product --catalog catalog.csv --roll-up item"
        };
        command += &if sides.is_empty() { String::new() } else { format!(" {sides} department") };
        command += if setting.by_region { " --by region" } else { "" };

        let answer = folder.run(&format!("{command} in")).ok();
        let found = parsed(&answer);
        let mut names: Vec<String> = found.iter().map(name).collect();
        names.sort();
        assert_eq!(names, Vec::from_iter(expected.keys().cloned()), "seed {seed}: {command}");
        for row in &found {
            for (column, right) in expected[&name(row)].as_object().unwrap() {
                let is_close = |(a, b): (f64, f64)| {
                    (a - b).abs() <= 1e-9 * b.abs() + if column == "p" { 0.0 } else { 1e-9 }
                };
                let is_right = row[column] == *right
                    || column != "value"
                        && row[column].as_f64().zip(right.as_f64()).is_some_and(is_close);
                assert!(is_right, "seed {seed}: {command}: {column} should be {right} in {row}");
            }
        }
        assert!(
            found.iter().filter_map(|row| row["p"].as_f64()).is_sorted(),
            "seed {seed}: {command}"
        );
        for way in [
            "in --threads 3 --spill-above 0".to_owned(),
            format!("in {}", workers::option(&workers[..1])),
            format!("in {} --strategy counts", workers::option(&workers)),
            format!("in {} --strategy search", workers::option(&workers)),
            format!("in --shared-storage {}", workers::option(&pool)),
            format!("--on-workers sales.csv {}", workers::option(&workers)),
        ] {
            let other = folder.run(&format!("{command} {way}")).ok();
            assert_eq!(
                other.contains("store-customers"),
                way.starts_with("--on") && !found.is_empty()
            );
            assert!(
                other.replace("store-customers", "customers") == answer,
                "seed {seed}: {command} {way}"
            );
        }
        results += found.len();
    }
    assert!(results >= 6, "only {results} results were checked");
}

#[test]
fn itemsets_have_their_customers_and_value() {
    check(false, |setting, _| {
        let mut expected = Expected::new();
        for (group, sales) in setting.groups() {
            let sets = sales
                .frequent(6)
                .into_iter()
                .filter(|it| sales.customers(it) >= setting.min_customers);
            expected.extend(sets.map(|set| {
                (
                    group.clone() + &spelled(std::slice::from_ref(&set)),
                    sales.worth(&[set, Set::new()]),
                )
            }));
        }
        ("itemsets --min-count 6 --max-length 3".to_owned(), expected)
    });
}

#[test]
fn rules_have_their_expected_counts_and_the_top_ones_have_enough_customers() {
    check(true, |setting, rng| {
        let (mut expected, top) = (Expected::new(), rng.choice([9, 1000]).unwrap());
        for (group, sales) in setting.groups() {
            let count = |sides: &[Set; 2]| sales.count(&(&sides[0] | &sides[1]));
            let mut rules = setting.rules(&sales, 6);
            rules.retain(|sides| count(sides) as f64 / sales.expected(sides) >= 0.9);
            rules.sort_by_key(|sides| std::cmp::Reverse(count(sides)));
            let least = rules.get(top - 1).map_or(0, count);
            for sides in rules.iter().filter(|sides| count(sides) >= least) {
                let figures = json!({"expected": sales.expected(sides), "adjusted-lift": count(sides) as f64 / sales.expected(sides)});
                expected
                    .insert(group.clone() + &spelled(sides), merged(figures, sales.worth(sides)));
            }
        }
        let command = format!(
            "rules --min-count 6 --max-length 3 --top {top} --min adjusted-lift=0.9 --measures expected,adjusted-lift"
        );
        (command, expected)
    });
}

#[test]
fn significant_rules_pass_every_test() {
    check(false, |setting, _| {
        let (groups, mut expected) = (setting.groups(), Expected::new());
        for (group, sales) in &groups {
            let baskets = Vec::from_iter(
                sales.sets().into_iter().map(|set| set.into_iter().map(|item| (item, 1)).collect()),
            );
            let oracle = Oracle::new(
                &baskets,
                &Items::default(),
                &Degrees::from_iter((0..ITEMS).map(|item| (item, 1))),
            );
            for sides @ [left, right] in &setting.rules(sales, 6) {
                // Two lengths, with 28 pairs that split two ways and 56 triples that split six.
                let possible = if left.len() + right.len() == 2 { 28 * 2 } else { 56 * 6 };
                if oracle.significance(left, right) <= 0.2 / (groups.len() * 2 * possible) as f64 {
                    expected.insert(group.clone() + &spelled(sides), json!({}));
                }
            }
        }
        ("rules --min-count 6 --max-length 3 --significant 0.2".to_owned(), expected)
    });
}

fn pairs(setting: &Setting, option: &str) -> (String, Expected) {
    let (is_apart, groups, mut expected) = (option == "--apart", setting.groups(), Expected::new());
    let critical = 0.05 / (groups.len() * ITEMS * (ITEMS - 1) / 2) as f64;
    let is_strong = |count: f64, usual: f64| {
        if is_apart { count <= 0.8 * usual } else { count >= 1.25 * usual }
    };
    for (group, sales) in &groups {
        for mut sides in
            (0..ITEMS).flat_map(|b| (0..b).map(move |a| [a, b].map(|it| Set::from([it]))))
        {
            sides.sort_by_key(|side| sales.count(side));
            let both = &(&sides[0] | &sides[1]);
            let (count, mean) = (sales.count(both), sales.expected(&sides));
            let p = poisson_tail(count, mean, is_apart);
            let is_special = || {
                let (others, all): (u64, f64) = (
                    setting.sales.count(both) - count,
                    mean + setting.sales.expected_without(sales, &sides),
                );
                let tail_at = |share: f64| match is_apart {
                    true => binomial_tail(others, count, 1.0 - share),
                    false => binomial_tail(count, others, share),
                };
                let of_item = sales.count(&sides[0]) as f64 / setting.sales.count(&sides[0]) as f64;
                let tail = tail_at(mean / all).max(tail_at(of_item));
                let share = sales.0.len() as f64 / setting.sales.0.len() as f64;
                is_strong(count as f64 / mean, others as f64 / (all - mean)) && tail <= critical
                    || !is_apart
                        && poisson_tail(others, all - mean, false) > 0.05
                        && binomial_tail(count, others, share) <= critical
            };
            let customers = if is_apart {
                sides.iter().map(|it| sales.customers(it)).min().unwrap()
            } else {
                sales.customers(both)
            };
            let is_shared = || {
                let rest = count - sales.most_of_a_customer(both);
                let mean = mean
                    * (1.0 - sales.most_of_a_customer(&Set::new()) as f64 / sales.0.len() as f64);
                is_apart
                    || setting.min_customers == 0
                    || is_strong(rest as f64, mean) && poisson_tail(rest, mean, false) <= critical
            };
            let passes = match option {
                "--all" => count > 0,
                _ => {
                    is_strong(count as f64, mean)
                        && p <= critical
                        && (!setting.by_region || is_special() && is_shared())
                }
            };
            if passes && customers >= setting.min_customers && setting.admits(&sides) {
                let [item, other] = sides.each_ref().map(|side| sales.count(side));
                let lift = (count * sales.0.len() as u64) as f64 / (item * other) as f64;
                let mut figures = json!({"count": count, "item_count": item, "other_count": other, "expected": mean, "lift": lift, "adjusted-lift": count as f64 / mean, "p": p});
                if setting.by_region {
                    figures["chain_count"] = json!(setting.sales.count(both));
                    figures["chain_expected"] =
                        json!(mean + setting.sales.expected_without(sales, &sides));
                }
                expected.insert(
                    group.clone() + &spelled(&sides),
                    merged(figures, setting.worth(sales, &sides)),
                );
            }
        }
    }
    (format!("pairs {option} --measures p"), expected)
}

#[test]
fn pairs_that_go_together() {
    check(true, |setting, _| pairs(setting, ""));
}

#[test]
fn pairs_that_go_apart() {
    check(true, |setting, _| pairs(setting, "--apart"));
}

#[test]
fn all_pairs() {
    check(true, |setting, _| pairs(setting, "--all"));
}

#[test]
fn rules_of_either_group_are_compared() {
    check(true, |setting, rng| {
        setting.by_region = true;
        let from = rng.choice([Some(0), Some(2), None]).unwrap();
        let before = setting.sales.only(|it| from.map_or(it.group != 1, |from| it.group == from));
        let both = [("from", before), ("to", setting.sales.only(|it| it.group == 1))];
        let mut expected = Expected::new();
        for sides in both.iter().flat_map(|it| setting.rules(&it.1, 8)) {
            let counts = both
                .each_ref()
                .map(|it| [&sides[0] | &sides[1], sides[0].clone()].map(|set| it.1.count(&set)));
            let confidences = counts.map(|[count, of]| count as f64 / of as f64);
            let mut figures = json!({"change": confidences[1] - confidences[0], "p": two_sided(counts[0], counts[1])});
            for (((group, sales), [count, of]), confidence) in
                both.iter().zip(counts).zip(confidences)
            {
                let own = merged(
                    json!({"count": count, "antecedent_count": of, "confidence": confidence}),
                    setting.worth(sales, &sides),
                );
                own.as_object()
                    .unwrap()
                    .iter()
                    .for_each(|(column, it)| figures[format!("{group}_{column}")] = it.clone());
            }
            expected.insert(spelled(&sides), figures);
        }
        let from = from.map_or(String::new(), |it| format!("--from {}", GROUPS[it]));
        (format!("compare {from} --to north --min-count 8 --max-length 3"), expected)
    });
}
