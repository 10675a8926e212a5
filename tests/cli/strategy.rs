//! What the workers divide, and searches that are split below their first items.

use serde_json::{Value, json};

use crate::support::workers::{self, Tripwire, Worker};
use crate::support::{Folder, Run, line};

/// Few items and many itemsets, so that a level has more members than there are items.
fn dense() -> Folder {
    let mut rng = fastrand::Rng::with_seed(3);
    let basket = |_| line((0..18).filter(|_| rng.u8(..4) > 0));
    Folder::with("in.dat", (0..300).map(basket).collect::<String>())
}

/// The results of a command, and its summary.
fn mine(folder: &Folder, command: &str) -> (String, Value) {
    let results = folder.run(&format!("{command} in.dat --min-count 25 --summary run.json")).ok();
    (results, folder.json("run.json"))
}

fn figures(summary: &Value) -> Vec<[Value; 3]> {
    let passes = summary["passes"].as_array().unwrap().iter();
    passes.map(|pass| ["candidates", "frequent", "inferred"].map(|it| pass[it].clone())).collect()
}

#[test]
fn a_search_that_is_split_below_its_first_items_changes_no_byte_and_no_figure() {
    let folder = dense();
    for command in ["itemsets", "itemsets --closed", "itemsets --maximal", "rules --max-length 5"] {
        let (expected, whole) = mine(&folder, &format!("{command} --threads 1"));
        assert!(expected.lines().count() > 5000, "{command}");
        for way in ["--threads 48", "--local-workers 3 --strategy search --spill-above 100KiB"] {
            let (results, split) = mine(&folder, &format!("{command} {way}"));
            assert!(results == expected, "{command} {way}");
            assert_eq!(figures(&split), figures(&whole), "{command} {way}");
            let deep = &split["passes"].as_array().unwrap()[2..];
            let was_handed_over = deep.iter().any(|pass| pass["rounds"] != 0);
            assert_eq!(was_handed_over, way.contains("workers"), "{command} {way}");
        }
    }
}

#[test]
fn the_summary_and_the_log_say_what_was_divided() {
    let folder = dense();
    for (options, strategy) in [
        ("", json!(null)),
        ("--local-workers 2", json!("search")),
        ("--local-workers 2 --strategy COUNTS", json!("counts")),
        ("--local-workers 2 --strategy search", json!("search")),
        // The subsets that these rules need are picked by the coordinator, and so are counted.
        ("--local-workers 2 --containing 3", json!("both")),
    ] {
        let (_, summary) = mine(&folder, &format!("rules --max-length 3 {options}"));
        assert_eq!(summary["strategy"], strategy, "{options}");
    }
    let run = folder.run("itemsets in.dat --min-count 150 --local-workers 2 -v");
    run.says(&["dividing the work", "strategy=search"]);
    folder.run("itemsets in.dat --strategy both").fails(2, &["auto, counts or search"]);
}

#[test]
fn the_baskets_of_stores_are_only_counted() {
    let folder = dense();
    let store = [Worker::with(&["--data", folder.path("").to_str().unwrap()])];
    let command =
        format!("itemsets --on-workers in.dat --min-count 150 {}", workers::option(&store));
    folder.run(&format!("{command} --summary run.json")).ok();
    assert_eq!(folder.json("run.json")["strategy"], "counts");
    let refused = folder.run(&format!("{command} --strategy search"));
    refused.fails(2, &["never leave their stores", "--strategy counts"]);
    let variables = [("COBASKET_STRATEGY", "search"), ("COBASKET_SHARED_STORAGE", "1")];
    Run::from(folder.command(&command).envs(variables).output().unwrap()).ok();
}

#[test]
fn the_limit_on_results_holds_to_the_last_one() {
    let (folder, workers) = (dense(), [(); 2].map(|()| Worker::start()));
    let command = "itemsets in.dat --min-count 40 --closed --count-only";
    let all: u64 = folder.run(command).ok().trim().parse().unwrap();
    for way in workers::strategies(&workers) {
        let run = |most: u64| folder.run(&format!("{command} {way} --max-results {most}"));
        assert_eq!(run(all).ok(), format!("{all}\n"));
        run(all - 1).fails(1, &["--max-results"]);
    }
}

#[test]
fn a_search_outlives_both_a_worker_and_its_input() {
    let (folder, [kept, lost]) = (dense(), [(); 2].map(|()| Worker::start()));
    let command = "itemsets in.dat --min-count 12 --closed";
    let (expected, wire) = (folder.run(command).ok(), Tripwire::new(&lost, 20_000));
    let workers = format!("--strategy search --workers {},{}", wire.address, kept.address);
    let coordinator = folder.command(&format!("{command} {workers}")).spawn().unwrap();
    wire.cut_after(|| (drop(lost), std::fs::remove_file(folder.path("in.dat")).unwrap()));
    let run = Run::from(coordinator.wait_with_output().unwrap());
    run.says(&["lost worker"]);
    assert!(run.ok() == expected);
}
