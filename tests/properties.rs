//! Seeded random baskets and options against the oracle, wherever they run.

use std::ops::RangeInclusive;

use cobasket_worker::Kernel;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::oracle::{Oracle, Set};
use crate::support::workers::{self, Worker};
use crate::support::{Folder, sorted};

struct Case {
    baskets: Vec<Set>,
    min_count: u64,
    lengths: RangeInclusive<usize>,
}

impl Case {
    /// Tiny, dense or sparse, with items that imply others so that there are perfect extensions.
    fn new(rng: &mut Rng) -> Case {
        let (count, items, longest) = match rng.u8(..4) {
            0 => (rng.usize(1..6), 9, 9),
            1 => (rng.usize(20..200), 7, 12),
            2 => (rng.usize(300..900), 9, 20),
            _ => (rng.usize(200..900), 300, 5),
        };
        let implied: Vec<usize> = (0..items)
            .map(|item| if rng.u8(..5) == 0 { rng.usize(..items) } else { item })
            .collect();
        let mut basket = |place: usize| {
            // The mix drifts, so that shards differ in what is frequent.
            let common = items * (1 + 3 * place / count) / 3;
            let mut basket: Set = (0..rng.usize(..=longest))
                .map(|_| rng.usize(..common).min(rng.usize(..2 * common)))
                .collect();
            basket.extend(basket.clone().into_iter().take(2).map(|item| implied[item]));
            basket
        };
        let baskets = (0..count).map(&mut basket).collect();
        let min_count = if items > 100 { rng.u64(1..8) } else { rng.u64(1..=1 + count as u64 / 4) };
        let min_length = if rng.u8(..4) == 0 { rng.usize(1..5) } else { 1 };
        let max_length = if rng.u8(..3) == 0 { min_length + rng.usize(..3) } else { 99 };
        Case { baskets, min_count, lengths: min_length..=max_length }
    }

    /// Several files, so that even a few baskets make several blocks.
    fn folder(&self) -> Folder {
        let folder = Folder::new();
        for (file, baskets) in self.baskets.chunks(self.baskets.len().div_ceil(8)).enumerate() {
            let braces = |basket: &Set| format!("{basket:?}\n");
            folder.write(&format!("in/{file}.txt"), baskets.iter().map(braces).collect::<String>());
        }
        folder
    }

    fn options(&self) -> String {
        let Case { min_count, lengths, .. } = self;
        format!(
            "in --format jsonl --min-count {min_count} --min-length {} --max-length {}",
            lengths.start(),
            lengths.end()
        )
    }

    fn support(&self, count: u64) -> f64 {
        count as f64 / self.baskets.len() as f64
    }

    fn itemsets(&self) -> (String, Vec<Value>) {
        let oracle = Oracle::new(&self.baskets);
        let wanted =
            oracle.itemsets(self.min_count).filter(|(set, _)| self.lengths.contains(&set.len()));
        let lines = wanted.map(|(set, count)| json!({"items": labels(set), "count": count, "support": self.support(count)}));
        (format!("itemsets {}", self.options()), lines.collect())
    }

    fn rules(&self, rng: &mut Rng) -> (String, Vec<Value>) {
        let percent = rng.choice([0, 25, 50, 60, 75, 90, 100]).unwrap();
        let [antecedent, consequent] = [(); 2].map(|()| rng.choice([1, 2, 99, 99]).unwrap());
        let oracle = Oracle::new(&self.baskets);
        let wanted = oracle.rules(self.min_count).filter(|rule| {
            rule.count * 100 >= rule.antecedent_count * percent
                && rule.antecedent.len() <= antecedent
                && rule.consequent.len() <= consequent
                && self.lengths.contains(&(rule.antecedent.len() + rule.consequent.len()))
        });
        let lines = wanted.map(|rule| {
            let both = rule.count * self.baskets.len() as u64;
            json!({
                "antecedent": labels(&rule.antecedent),
                "consequent": labels(&rule.consequent),
                "count": rule.count,
                "antecedent_count": rule.antecedent_count,
                "consequent_count": rule.consequent_count,
                "support": self.support(rule.count),
                "confidence": rule.count as f64 / rule.antecedent_count as f64,
                "lift": both as f64 / (rule.antecedent_count * rule.consequent_count) as f64,
            })
        });
        let options = format!(
            "--min-confidence {percent}% --max-antecedent {antecedent} --max-consequent {consequent}"
        );
        (format!("rules {} {options}", self.options()), lines.collect())
    }
}

fn labels(set: &Set) -> Vec<String> {
    set.iter().map(usize::to_string).collect()
}

/// Checks one answer against the oracle's, and then that every other way to run gives its bytes.
fn check(seeds: std::ops::Range<u64>, question: impl Fn(&Case, &mut Rng) -> (String, Vec<Value>)) {
    let kernels = Kernel::available();
    let kernel = |place: usize| format!("--kernel={}", kernels[place % kernels.len()]);
    let workers: Vec<Worker> =
        (0..7).map(|place| Worker::with(&[&kernel(place), "--threads=2"])).collect();
    let mut ways: Vec<String> = (0..kernels.len()).map(kernel).collect();
    ways.extend([1, 5].map(|threads| format!("--threads {threads}")));
    ways.extend([1, 2, 3, 7].map(|count| workers::option(&workers[..count])));

    let mut results = 0;
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let case = Case::new(rng);
        let (command, expected) = question(&case, rng);
        let folder = case.folder();

        let answer = folder.run(&command).ok();
        let found =
            answer.lines().map(|line| serde_json::from_str::<Value>(line).unwrap().to_string());
        assert_eq!(
            sorted(found),
            sorted(expected.iter().map(Value::to_string)),
            "seed {seed}: {command}"
        );
        assert_eq!(
            folder.run(&format!("{command} --count-only")).ok(),
            format!("{}\n", expected.len()),
            "seed {seed}"
        );
        for way in &ways {
            assert!(
                folder.run(&format!("{command} {way}")).ok() == answer,
                "seed {seed}: {command} {way}"
            );
        }
        results += expected.len();
    }
    assert!(results > 5000, "the cases are too easy: {results} results");
}

#[test]
fn itemsets_agree_with_the_oracle_however_they_are_run() {
    check(0..80, |case, _| case.itemsets());
}

#[test]
fn rules_agree_with_the_oracle_however_they_are_run() {
    check(100..160, Case::rules);
}
