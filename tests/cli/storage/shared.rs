//! `--shared-storage` on a disk.

use fastrand::Rng;

use super::{LONG, sales};
use crate::support::workers::{self, IN_THE_PASSES, Tripwire, Worker, busy_baskets};
use crate::support::{Folder, Run};

/// The line that says what was read and left out.
fn account(run: &Run) -> String {
    run.stderr.lines().find(|it| it.starts_with("read ")).unwrap().to_owned()
}

#[test]
fn a_basket_that_straddles_parts_and_files_counts_whole_and_once() {
    let pool: Vec<Worker> = (0..7)
        .map(|it| Worker::sharing(if it % 2 == 0 { &[] } else { &["--spill-above", "0"] }))
        .collect();
    for seed in 0..9 {
        let (rng, folder) = (&mut Rng::with_seed(seed), Folder::new());
        let receipts = rng.usize(20..1500);
        let text = sales(rng, 0..receipts, seed % 3);
        // The second file starts in the middle of a receipt, more often than not.
        let cut = text[text.len() / 3..].find(",-\n").unwrap() + text.len() / 3 + 3;
        folder.write("t/part-0.csv", &text[..cut]);
        folder
            .write("t/part-1.csv", format!("receipt,product,note\n# a comment\n{}", &text[cut..]));
        let more =
            ["", "--where product!=p3", "--shared-keys separate --by @file"][seed as usize / 3];
        let command = format!("itemsets t {LONG} --min-count 1 {more}");
        let embedded = folder.run(&command);
        let (read, answer) = (account(&embedded), embedded.ok());
        for count in [1, 2, 3, 7] {
            let run = folder
                .run(&format!("{command} --shared-storage {}", workers::option(&pool[..count])));
            assert_eq!(account(&run), read, "seed {seed}, {count} workers");
            assert!(run.ok() == answer, "seed {seed}, {count} workers");
        }
    }
}

#[test]
fn no_basket_passes_through_the_coordinator_and_the_workers_hold_like_shares() {
    let folder = Folder::new();
    for (file, layout, options) in [
        ("a.csv", "long", "--basket basket --item item"),
        ("b.parquet", "long", "--basket basket --item item"),
        ("c.csv", "baskets", ""),
        ("d.parquet", "baskets", ""),
        ("e.csv.gz", "baskets", ""),
    ] {
        folder.run(&format!("generate --baskets 60K --items 50 --layout {layout} -o {file}")).ok();
        let command = format!("itemsets {file} {options} --min-support 10%");
        let run =
            folder.run(&format!("{command} --local-workers 3 --shared-storage --summary run.json"));
        assert_eq!(run.ok(), folder.run(&command).ok());
        let summary = folder.json("run.json");
        let passes = summary["passes"].as_array().unwrap();
        let sent: u64 = passes.iter().map(|it| it["bytes_sent"].as_u64().unwrap()).sum();
        assert!((1..30_000).contains(&sent), "{file}: {summary}");
        for worker in summary["workers"].as_array().unwrap() {
            assert!(
                (14_000..26_000).contains(&worker["baskets"].as_u64().unwrap()),
                "{file}: {summary}"
            );
        }
    }
}

#[test]
fn workers_that_search_read_their_copies_themselves() {
    let folder = Folder::new();
    folder.run("generate --baskets 20K --items 50 --layout long -o in.csv").ok();
    for more in ["", "--by store"] {
        let command = format!("rules in.csv --basket basket --item item --min-support 20% {more}");
        let moved = |storage: &str| {
            let how = "--local-workers 3 --strategy search --summary run.json";
            let run = folder.run(&format!("{command} {how} {storage}"));
            assert_eq!(run.ok(), folder.run(&command).ok());
            let summary = folder.json("run.json");
            // The rules of groups are then counted among all the baskets.
            assert_eq!(summary["strategy"], if more.is_empty() { "search" } else { "both" });
            let passes = summary["passes"].as_array().unwrap().iter();
            passes.map(|it| it["bytes_received"].as_u64().unwrap()).sum::<u64>()
        };
        let (shared, dealt) = (moved("--shared-storage"), moved(""));
        assert!(shared + 50_000 < dealt, "{shared} against {dealt}");
    }
}

#[test]
fn auto_counts_until_a_copy_would_be_cheaper_and_loses_nothing_in_the_change() {
    let folder = Folder::new();
    folder.run("generate --baskets 50K --items 2000 -o in.dat").ok();
    for (least, strategy) in [(2000, "counts"), (7, "both")] {
        let command = format!("itemsets in.dat --min-count {least} --closed");
        let how = "--local-workers 2 --shared-storage --summary run.json";
        assert!(folder.run(&format!("{command} {how}")).ok() == folder.run(&command).ok());
        assert_eq!(folder.json("run.json")["strategy"], strategy);
    }
}

#[test]
fn a_key_in_two_files_is_refused_as_it_is_embedded() {
    let rng = &mut Rng::with_seed(1);
    let folder = Folder::with("t/jan.csv", sales(rng, 0..900, 0));
    folder.write("t/feb.csv", sales(rng, 899..1800, 0));
    let command = format!("itemsets t {LONG}");
    let shared = folder.run(&format!("{command} --shared-storage --local-workers 3"));
    assert_eq!(shared.stderr, folder.run(&command).stderr);
    shared.fails(2, &["R899", "jan.csv", "feb.csv"]);
}

/// Runs a query on three workers, and kills one once it has sent so many bytes.
fn with_a_loss(folder: &Folder, query: &str, bytes: u64, meanwhile: impl FnOnce()) -> Run {
    let [first, second, lost] = [(); 3].map(|()| Worker::sharing(&[]));
    let wire = Tripwire::new(&lost, bytes);
    let workers = format!("--workers {},{},{}", first.address, wire.address, second.address);
    let coordinator =
        folder.command(&format!("{query} --shared-storage {workers}")).spawn().unwrap();
    wire.cut_after(|| (drop(lost), meanwhile()));
    let run = Run::from(coordinator.wait_with_output().unwrap());
    run.says(&[&format!("lost worker {}", wire.address)]);
    run
}

/// By then a worker has sent its survey too.
const AFTER_THE_LOAD: u64 = 2000 + IN_THE_PASSES;

#[test]
fn the_parts_of_a_lost_worker_are_read_by_the_others() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    folder.write("in.csv", sales(&mut Rng::with_seed(2), 0..3000, 0));
    let lists = "itemsets in.dat --min-support 5% --strategy counts";
    let long = &*format!("itemsets in.csv {LONG} --min-count 1 --strategy counts");
    let search = "itemsets in.dat --min-support 1% --strategy search";
    let losses = [(lists, 500), (lists, AFTER_THE_LOAD), (long, 500), (long, 9000), (search, 500)];
    for (query, bytes) in losses {
        let run = with_a_loss(&folder, query, bytes, || ());
        run.says(if bytes == AFTER_THE_LOAD {
            &["reading 34% of the input again", "recovered"]
        } else {
            &[]
        });
        assert!(run.ok() == folder.run(query).ok(), "{query}, after {bytes} bytes");
    }
    let change = || folder.write("in.dat", folder.read("in.dat").replacen("1 2 ", "2 1 ", 1));
    with_a_loss(&folder, lists, AFTER_THE_LOAD, change).fails(1, &["in.dat", "has changed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_checkpoint_is_the_same_with_shared_storage_and_without() {
    let folder = Folder::with("t/shop=a/in.dat", busy_baskets(0));
    folder.write("t/shop=b/in.dat", busy_baskets(1));
    let query = "itemsets t --min-support 10% --by shop";
    let (answer, shared) = (folder.run(query).ok(), "--shared-storage --local-workers 3");
    for (before, after) in [("", shared), (shared, "")] {
        // A run that cannot write its results leaves its checkpoint.
        assert_eq!(
            folder
                .run(&format!("{query} {before} --checkpoint saved -o /dev/full --format csv"))
                .code,
            Some(1)
        );
        let run = folder.run(&format!("{query} {after} --checkpoint saved"));
        run.says(&["resuming from"]);
        assert!(run.ok() == answer);
    }
}

#[test]
#[cfg(unix)]
fn a_worker_reads_nothing_outside_its_data() {
    let folder = Folder::new();
    for name in ["data/a.csv", "data/.hidden/a.csv", "data2/a.csv", "private.csv"] {
        folder.write(name, "tea,jam\ntea\n");
    }
    std::os::unix::fs::symlink("../private.csv", folder.path("data/link.csv")).unwrap();
    std::os::unix::fs::symlink("../data2", folder.path("data/door")).unwrap();
    let (worker, bare) =
        (Worker::with(&["--data", folder.path("data").to_str().unwrap()]), Worker::start());
    let run = |file: &str, worker: &Worker| {
        folder.run(&format!("itemsets {file} --shared-storage --workers {}", worker.address))
    };
    assert_eq!(run("data2/../data/a.csv", &worker).ok(), folder.run("itemsets data/a.csv").ok());
    for file in ["private.csv", "data2/a.csv", "data/../private.csv", "data/link.csv", "data/door"]
    {
        run(file, &worker).fails(2, &[&worker.address, file, "outside its --data"]);
    }
    run("data/.hidden/a.csv", &worker).fails(2, &["hidden"]);
    run("data/a.csv", &bare).fails(2, &[&bare.address, "no --data"]);
    let piped = format!("itemsets - --shared-storage --workers {}", worker.address);
    folder
        .run_with_input(&piped, "tea,jam\ntea\n")
        .fails(2, &["standard input", "--shared-storage"]);
    run("--on-workers a.csv", &worker).fails(2, &["--on-workers", "--shared-storage"]);
}

#[test]
fn a_worker_serves_only_its_columns() {
    let folder = Folder::with("in.csv", sales(&mut Rng::with_seed(3), 0..400, 0));
    let pool = ["receipt,product", "product,receipt", "receipt,note"]
        .map(|it| Worker::sharing(&["--columns", it]));
    let run = |options: &str, pool| {
        folder.run(&format!("itemsets in.csv {options} --shared-storage {}", workers::option(pool)))
    };
    assert_eq!(run(LONG, &pool[..2]).ok(), folder.run(&format!("itemsets in.csv {LONG}")).ok());
    for options in ["--basket receipt --item note", &format!("{LONG} --where note=-")] {
        run(options, &pool[..2]).fails(2, &["only columns that it serves"]);
    }
    let table = "--layout table --ignore receipt --min-count 1";
    let items = run(table, &pool[..2]).ok();
    assert!(items.contains("product=") && !items.contains("note="), "{items}");
    run(table, &pool).fails(2, &["serve different columns"]);
}
