//! Each kind under a mix of options against the oracle, wherever it runs.

use std::ops::Range;

use cobasket_worker::Kernel;
use fastrand::Rng;

use super::cases::Case;
use crate::support::Folder;
use crate::support::question::Question;
use crate::support::workers::{self, Worker};

const STORES: usize = 3;

fn check(seeds: Range<u64>, make: impl Fn(&mut Rng) -> Case) {
    let folder = Folder::new();
    let kernels = Kernel::available();
    let start = |store: usize| {
        folder.write(&format!("in/{store}/sales.csv"), "");
        let data = folder.path(format!("in/{store}"));
        let kernel = kernels[store % kernels.len()].to_string();
        Worker::with(&["--data", data.to_str().unwrap(), "--kernel", &kernel])
    };
    let workers: Vec<Worker> = (0..STORES).map(start).collect();
    let pool = [(); 2].map(|()| Worker::sharing(&[]));

    let (mut results, mut answered) = (0, 0);
    for seed in seeds.clone() {
        let rng = &mut Rng::with_seed(seed);
        let case = make(rng);
        let (items, baskets) = case.numbered();
        let (are_rules, min_count) = (rng.u8(..3) > 0, rng.u64(1..5));
        let question = Question::new(rng, are_rules, min_count, 4).about(items, rng);
        let share = baskets.len().div_ceil(STORES);
        let mut files = Vec::new();
        for (store, (lines, baskets)) in
            case.lines.chunks(share).zip(baskets.chunks(share)).enumerate()
        {
            files.push((format!("in/{store}/sales.csv"), baskets));
            folder.write(&files[store].0, format!("{}{}\n", case.header, lines.join("\n")));
        }
        case.extras.iter().for_each(|(name, text)| folder.write(name, text));

        let command = format!("{} {} --format jsonl", question.command(), case.options);
        let answer = folder.run(&format!("{command} in")).ok();
        let found = question.check(&answer, &files, &format!("seed {seed}: {command}"));
        let mut ways = vec![
            format!("in {}", workers::option(&workers[..1])),
            format!("in {} --strategy counts", workers::option(&workers)),
            format!("in {} --strategy search", workers::option(&workers)),
            format!("in --shared-storage {}", workers::option(&pool)),
        ];
        // A group of one worker's file is named after that worker.
        ways.extend(
            (!question.by_file)
                .then(|| format!("--on-workers sales.csv {}", workers::option(&workers))),
        );
        for way in ways {
            assert!(
                folder.run(&format!("{command} {way}")).ok() == answer,
                "seed {seed}: {command} {way}"
            );
        }
        let counted = folder.run(&format!("{command} in --count-only")).ok();
        assert_eq!(counted, format!("{found}\n"), "seed {seed}: {command}");
        results += found;
        answered += usize::from(found > 0);
    }
    assert!(
        results > 300 && answered * 3 > seeds.count(),
        "too easy: {results} results in {answered}"
    );
}

/// `COBASKET_TEST_ROUND` gives other seeds, for a longer search.
fn seeds(first: u64, count: u64) -> Range<u64> {
    let round = std::env::var("COBASKET_TEST_ROUND").map_or(0, |round| round.parse().unwrap());
    first + 10_000 * round..first + 10_000 * round + count
}

fn t_norm(rng: &mut Rng) -> &'static str {
    if rng.bool() { "min" } else { "product" }
}

#[test]
fn ranges_are_right() {
    check(seeds(0, 120), |rng| Case::table(rng, None));
}

#[test]
fn terms_are_right() {
    check(seeds(1000, 100), |rng| {
        let t_norm = t_norm(rng);
        Case::table(rng, Some(t_norm))
    });
}

#[test]
fn degrees_are_right() {
    check(seeds(2000, 100), |rng| {
        let t_norm = t_norm(rng);
        Case::degrees(rng, t_norm)
    });
}

#[test]
fn levels_are_right() {
    check(seeds(3000, 120), Case::levels);
}

#[test]
fn degrees_of_0_and_1_give_the_binary_result() {
    let rng = &mut Rng::with_seed(7);
    let mut row = |_| {
        let held: Vec<u8> = (0..7).map(|_| u8::from(rng.u8(..3) > 0)).collect();
        format!("{},1,{}\n", held.iter().map(u8::to_string).collect::<Vec<_>>().join(","), held[0])
    };
    let folder = Folder::with(
        "in.csv",
        "a,b,c,d,e,f,g,h,i\n".to_owned() + &(0..3000).map(&mut row).collect::<String>(),
    );
    for query in [
        "itemsets",
        "itemsets --maximal --min-support 20%",
        "rules --min-support 15% --measures leverage,improvement",
    ] {
        let run = |reading: &str| folder.run(&format!("{query} in.csv {reading}"));
        let binary = run("--layout one-hot").ok();
        assert!(binary.lines().count() > 20);
        assert_eq!(run("--layout degrees").ok(), binary, "{query}");
        assert_eq!(
            run("--t-norm product").sorted_lines(),
            run("--layout one-hot").sorted_lines(),
            "{query}"
        );
    }
}
