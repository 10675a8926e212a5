//! Seeded random baskets and options against the oracle, wherever they run.

use std::ops::Range;

use cobasket_worker::Kernel;
use fastrand::Rng;

use crate::support::Folder;
use crate::support::items::{Degrees, crisp};
use crate::support::oracle::Set;
use crate::support::question::Question;
use crate::support::workers::{self, Worker};

/// Tiny, dense or sparse baskets, with items that imply others so that there
/// are perfect extensions; and a count that suits them.
fn baskets(rng: &mut Rng) -> (Vec<Set>, u64) {
    let (count, items, longest) = match rng.u8(..5) {
        0 => (rng.usize(1..6), 9, 9),
        1 | 2 => (rng.usize(20..200), 7, 12),
        3 => (rng.usize(300..900), 8, 20),
        _ => (rng.usize(200..900), 200, 5),
    };
    let implied: Vec<usize> =
        (0..items).map(|item| if rng.u8(..5) == 0 { rng.usize(..items) } else { item }).collect();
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
    (baskets, if items > 100 { rng.u64(1..6) } else { rng.u64(1..=1 + count as u64 / 6) })
}

/// Checks each answer against the oracle's, and then that every one of `ways` gives its bytes.
fn check(seeds: Range<u64>, are_rules: bool, odds: u8, ways: &[String]) {
    let (mut results, mut answered) = (0, 0);
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        let (baskets, min_count) = baskets(rng);
        let question = Question::new(rng, are_rules, min_count, odds);
        let baskets: Vec<Degrees> = baskets.iter().map(crisp).collect();
        // Several files, so that even a few baskets make several blocks.
        let files = baskets.chunks(baskets.len().div_ceil(if question.by_file { 3 } else { 8 }));
        let files: Vec<_> =
            files.enumerate().map(|(file, baskets)| (format!("in/{file}.txt"), baskets)).collect();
        let folder = Folder::new();
        for (name, baskets) in &files {
            folder.write(
                name,
                baskets
                    .iter()
                    .map(|basket| format!("{:?}\n", basket.keys().copied().collect::<Set>()))
                    .collect::<String>(),
            );
        }

        let command = format!("{} in --format jsonl", question.command());
        let answer = folder.run(&command).ok();
        let found = question.check(&answer, &files, &format!("seed {seed}: {command}"));
        assert_eq!(
            folder.run(&format!("{command} --count-only")).ok(),
            format!("{found}\n"),
            "seed {seed}: {command}"
        );
        for way in ways {
            assert!(
                folder.run(&format!("{command} {way}")).ok() == answer,
                "seed {seed}: {command} {way}"
            );
        }
        results += found;
        answered += usize::from(found > 0);
    }
    assert!(
        results > 2000 && answered * 3 > seeds.count(),
        "the cases are too easy: {results} results in {answered}"
    );
}

fn check_everywhere(seeds: Range<u64>, are_rules: bool) {
    let kernels = Kernel::available();
    let kernel = |place: usize| format!("--kernel={}", kernels[place % kernels.len()]);
    let workers: Vec<Worker> =
        (0..7).map(|place| Worker::sharing(&[&kernel(place), "--threads=2"])).collect();
    let mut ways: Vec<String> = (0..kernels.len()).map(kernel).collect();
    ways.extend([1, 5].map(|threads| format!("--threads {threads}")));
    ways.extend([1, 2, 3, 7].iter().flat_map(|&count| workers::strategies(&workers[..count])));
    ways.extend([1, 7].map(|count| workers::option(&workers[..count]) + " --shared-storage"));
    check(seeds, are_rules, 0, &ways);
}

fn check_mixes(seeds: Range<u64>, are_rules: bool) {
    // A worker with so little room hands most of each branch back.
    let workers = [Worker::start(), Worker::start(), Worker::with(&["--spill-above=1KiB"])];
    let mut ways = Vec::from(workers::strategies(&workers));
    ways.push(workers::option(&workers[2..]));
    check(seeds, are_rules, 4, &ways);
}

#[test]
fn itemsets_are_right_on_every_kernel_and_any_number_of_threads_and_workers() {
    check_everywhere(0..50, false);
}

#[test]
fn rules_are_right_on_every_kernel_and_any_number_of_threads_and_workers() {
    check_everywhere(100..140, true);
}

#[test]
fn itemsets_are_right_under_any_mix_of_options() {
    check_mixes(1000..1200, false);
}

#[test]
fn rules_are_right_under_any_mix_of_options() {
    check_mixes(2000..2250, true);
}
