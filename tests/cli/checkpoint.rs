//! Runs that resume from a checkpoint, and runs that must not.

use std::fs;
use std::io::Read;

use crate::cluster::stalled_run;
use crate::support::workers::{self, Tripwire, Worker, busy_baskets};
use crate::support::{Folder, Run, line, sorted};

const FILE: &str = "saved/run-1.checkpoint";
const QUERY: &str = "itemsets in.dat --min-support 5%";

fn saved(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("saved")).unwrap();
    sorted(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
}

/// Kills a run when its search is over: its results are more than a pipe holds, and are not read.
fn kill_after_search(folder: &Folder, command: &str) {
    let mut coordinator = folder.command(&format!("{command} --checkpoint saved")).spawn().unwrap();
    coordinator.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    coordinator.kill().unwrap();
    assert!(!coordinator.wait().unwrap().success(), "{command} has too few results");
}

fn change_file(folder: &Folder, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(folder.path(FILE)).unwrap();
    change(&mut bytes);
    folder.write(FILE, &bytes);
    bytes
}

#[test]
fn a_killed_run_resumes_on_other_workers_and_counts_nothing_again() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    kill_after_search(&folder, &format!("{QUERY} --threads 3"));
    let mut command = folder.command(&format!("{QUERY} --local-workers 2 --summary run.json"));
    let run = Run::from(command.env("COBASKET_CHECKPOINT", "saved").output().unwrap());
    run.says(&[&format!("resuming from {FILE}")]);
    assert_eq!(run.ok(), folder.run(&format!("{QUERY} --summary fresh.json")).ok());
    assert_eq!(saved(&folder), ["cobasket.lock"]);

    let [resumed, fresh] =
        ["run.json", "fresh.json"].map(|name| folder.json(name)["passes"].clone());
    for (resumed, fresh) in
        resumed.as_array().unwrap().iter().zip(fresh.as_array().unwrap()).skip(1)
    {
        assert_eq!(resumed["bytes_sent"], 0);
        assert_eq!(
            [&resumed["candidates"], &resumed["frequent"]],
            [&fresh["candidates"], &fresh["frequent"]]
        );
    }
}

#[test]
fn a_run_that_is_killed_in_the_passes_resumes_embedded() {
    // Its pairs take some 22 KB, in dozens of ranges.
    let baskets = line(0..150) + &(0..150).map(|item| line([item])).collect::<String>();
    let (folder, worker) = (Folder::with("in.dat", baskets), Worker::with(&["--threads", "1"]));
    let wire = Tripwire::new(&worker, 12_000);
    let query = "itemsets in.dat --min-count 1 --max-length 2";
    let command = format!("{query} --checkpoint saved");
    let mut coordinator = folder
        .command(&format!("{command} --workers {} --strategy counts", wire.address))
        .spawn()
        .unwrap();
    wire.cut_after(|| coordinator.kill().unwrap());
    coordinator.wait().unwrap();
    let run = folder.run(&command);
    run.says(&["resuming from"]);
    assert_eq!(run.ok(), folder.run(query).ok());
}

#[test]
fn ranges_that_were_split_or_on_disk_are_saved_whole() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    for way in ["--threads 1", "--local-workers 2 --strategy search"] {
        kill_after_search(&folder, &format!("{QUERY} --spill-above 1KiB {way}"));
        let run = folder.run(&format!("{QUERY} --checkpoint saved"));
        run.says(&["resuming from"]);
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        assert!(run.ok() == folder.run(QUERY).ok(), "{way}");
    }
}

#[test]
fn every_kind_of_search_resumes_from_the_part_of_a_file_that_is_whole() {
    let folder = Folder::with("in/a.dat", busy_baskets(0));
    folder.write("in/b.dat", busy_baskets(1));
    for (query, cut) in [
        ("itemsets in --top 9000", true),
        ("itemsets in --min-support 9% --by @file", false),
        ("rules in --min-support 15% --closed --containing 3", true),
    ] {
        kill_after_search(&folder, &format!("{query} --threads 1"));
        change_file(&folder, |bytes| match (bytes.len() * 2 / 3, cut) {
            (place, true) => bytes.truncate(place),
            (place, false) => bytes[place] ^= 1,
        });
        let run = folder.run(&format!("{query} --checkpoint saved --threads 3"));
        run.says(&["resuming from", "is damaged or cut short after byte"]);
        assert_eq!(run.ok(), folder.run(query).ok(), "{query}");
    }
}

#[test]
fn saved_results_count_against_the_limit_which_may_be_raised() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    let count = |limit: u64| {
        folder.run(&format!("{QUERY} --count-only --checkpoint saved --max-results {limit}"))
    };
    let all: u64 = folder.run(&format!("{QUERY} --count-only")).ok().trim().parse().unwrap();
    count(all - 1).fails(1, &["--max-results"]);
    count(all - 1).fails(1, &["resuming from", "--max-results"]);
    assert_eq!(count(all).ok(), format!("{all}\n"));
}

/// The run must say `why` it does not resume, give the right answer, and leave the file alone.
#[track_caller]
fn starts_afresh(folder: &Folder, command: &str, why: &str) {
    let before = fs::read(folder.path(FILE)).unwrap();
    let run = folder.run(&format!("{command} --checkpoint saved"));
    run.says(&[&format!("not resuming from {FILE}: {why}")]);
    assert!(!run.stderr.contains("\nresuming"), "{}", run.stderr);
    assert_eq!(run.ok(), folder.run(command).ok());
    assert_eq!(fs::read(folder.path(FILE)).unwrap(), before);
    assert_eq!(saved(folder), ["cobasket.lock", "run-1.checkpoint"]);
}

#[test]
fn other_data_options_or_items_are_not_resumed_from() {
    let folder = Folder::with("in.dat", busy_baskets(0) + "0 1\n2 3\n");
    let names = |order: [u8; 2]| format!("id,name\n{},tea\n{},jam\n", order[0], order[1]);
    folder.write("names.csv", names([0, 1]));
    let command = format!("{QUERY} --catalog names.csv --label name");
    kill_after_search(&folder, &command);

    starts_afresh(&folder, &format!("{command} --max-length 3"), "it was made with other options");
    folder.write("names.csv", names([1, 0]));
    starts_afresh(&folder, &command, "it was made with other items");
    folder.write("names.csv", names([0, 1]));
    // It has the same size, and the same count of each item.
    folder.write("in.dat", busy_baskets(0) + "0 2\n1 3\n");
    starts_afresh(&folder, &command, "it was made from other data");
}

#[test]
fn a_file_that_is_torn_foreign_or_of_a_later_format_is_left_alone() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    kill_after_search(&folder, QUERY);
    change_file(&folder, |bytes| bytes[30] ^= 1);
    starts_afresh(&folder, QUERY, "it is damaged");
    change_file(&folder, |bytes| bytes[20] = 2);
    starts_afresh(&folder, QUERY, "it has format 2");
    folder.write(FILE, "the notes of someone else, who has the same taste in names");
    starts_afresh(&folder, QUERY, "it is no checkpoint");
}

#[test]
fn stores_resume_only_while_their_files_are_the_same() {
    let folder = Folder::new();
    let stores = [0, 1].map(|store| {
        folder.write(&format!("{store}/sales.dat"), busy_baskets(store) + "0 1\n2 3\n");
        Worker::with(&["--data", folder.path(store.to_string()).to_str().unwrap()])
    });
    let command =
        format!("itemsets --min-support 5% --on-workers *.dat {}", workers::option(&stores));
    kill_after_search(&folder, &command);
    folder.write("1/sales.dat", busy_baskets(1) + "0 2\n1 3\n");
    starts_afresh(&folder, &command, "it was made from other data");

    folder.write("1/sales.dat", busy_baskets(1) + "0 1\n2 3\n");
    let run = folder.run(&format!("{command} --checkpoint saved"));
    run.says(&["resuming from"]);
    assert_eq!(run.ok(), folder.run(&command).ok());
}

#[test]
fn two_runs_cannot_share_a_folder_at_once() {
    let folder = Folder::with("in.dat", "1 2\n");
    let mut first = stalled_run(&folder, "--checkpoint saved");
    folder.run("itemsets in.dat --checkpoint saved").fails(1, &["another run is using", "saved"]);
    first.kill().and_then(|()| first.wait()).unwrap();
    folder.run("itemsets in.dat --checkpoint saved").ok();
}

/// The fixture was written by release 0.1.0, and must never be made again. If a search comes to give
/// its results in another order, raise `SEARCH_ORDER`, expect its refusal here, and add a new fixture.
#[test]
fn a_checkpoint_of_format_1_still_resumes() {
    let folder = Folder::with("in.txt", include_bytes!("../fixtures/checkpoint-1/in.txt"));
    folder.write(FILE, include_bytes!("../fixtures/checkpoint-1/run-1.checkpoint"));
    let query =
        "rules in.txt --min-count 3 --closed --containing tea --containing jam --exclude bag";
    let run =
        folder.run(&format!("{query} --checkpoint saved --local-workers 1 --summary run.json"));
    run.says(&["resuming from"]);
    assert_eq!(run.ok(), folder.run(query).ok());
    let passes = folder.json("run.json")["passes"].as_array().unwrap().clone();
    assert!(passes.len() > 2 && passes[1..].iter().all(|pass| pass["bytes_sent"] == 0));
}

#[test]
fn a_renamed_partition_is_other_data_if_it_is_used() {
    let folder = Folder::with("in/day=2024-01-01/a.dat", busy_baskets(0));
    for (options, resumes) in [("", true), ("--by day:weekday", false)] {
        let query = format!("itemsets in --min-support 5% {options}");
        kill_after_search(&folder, &query);
        let [old, new] = ["in/day=2024-01-01", "in/day=2024-01-08"].map(|it| folder.path(it));
        fs::rename(&old, &new).unwrap();
        let run = folder.run(&format!("{query} --checkpoint saved"));
        run.says(&[if resumes { "\nresuming from" } else { "it was made from other data" }]);
        fs::rename(&new, &old).unwrap();
    }
}
