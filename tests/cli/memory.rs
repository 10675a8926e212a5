//! Runs under a memory limit.
//!
//! `--spill-above` sends even small data down the paths of large data.

use std::fs;
use std::thread;

use fastrand::Rng;

use crate::support::workers::{self, Worker};
use crate::support::{Folder, Run, line};

/// Nearly all goes to disk at the first size. At the second, families move between it and memory.
const SPILLS: [&str; 2] = ["--threads 2 --spill-above 4K", "--threads 2 --spill-above 100K"];

fn lines(count: usize, mut make: impl FnMut(&mut Rng) -> String) -> String {
    let mut rng = Rng::with_seed(count as u64);
    (0..count).map(|_| make(&mut rng)).collect()
}

/// Rare items, and three that are in so many baskets that their families are large and sparse too.
fn sparse_basket(rng: &mut Rng) -> Vec<usize> {
    let common: Vec<_> = (0..3).filter(|_| rng.bool()).collect();
    (0..rng.usize(..7)).map(|_| rng.usize(..900).min(rng.usize(..900))).chain(common).collect()
}

fn sparse() -> Folder {
    Folder::with("in.dat", lines(5000, |rng| line(sparse_basket(rng))))
}

fn dense() -> Folder {
    Folder::with("in.dat", lines(3000, |rng| line((0..11).filter(|&item| rng.usize(..14) <= item))))
}

/// Checks that a command gives the same bytes from disk as from memory, and that it used the disk.
#[track_caller]
fn assert_spills_alike(folder: &Folder, command: &str, ways: &[&str]) {
    let output = |way: &str| {
        let run = folder.run(&format!("{command} {way} -v -o out"));
        let is_spilled = run.stderr.contains("spilling to disk");
        assert!(!run.stderr.contains("found 0"), "{command}");
        run.ok();
        (fs::read(folder.path("out")).unwrap(), is_spilled)
    };
    let (expected, is_spilled) = output("");
    assert!(!is_spilled);
    for way in ways {
        let (found, is_spilled) = output(way);
        assert!(is_spilled && found == expected, "{command} {way}: spilled {is_spilled}");
    }
}

#[test]
fn every_kind_of_search_gives_the_same_from_disk() {
    for (folder, count) in [(sparse(), 4), (dense(), 60)] {
        for question in [
            "itemsets",
            "itemsets --closed",
            "itemsets --maximal",
            "itemsets --top 300",
            "rules --closed --containing 2",
            "itemsets --local-workers 3 --strategy counts",
            "itemsets --local-workers 3 --strategy search",
        ] {
            assert_spills_alike(
                &folder,
                &format!("{question} in.dat --min-count {count}"),
                &SPILLS,
            );
        }
    }
}

#[test]
fn a_shuffled_long_file_is_grouped_on_disk() {
    let mut rng = Rng::with_seed(1);
    let mut rows: Vec<String> = (0..4000)
        .flat_map(|key| sparse_basket(&mut rng).into_iter().map(move |item| (key, item)))
        .map(|(key, item)| format!("receipt-{key},{},{item}\n", key % 3))
        .collect();
    rng.shuffle(&mut rows[5000..]);
    let folder = Folder::with("in.csv", format!("receipt,store,item\n{}", rows.concat()));
    let command = "rules in.csv --basket receipt --item item --min-count 5";
    assert_spills_alike(&folder, command, &SPILLS);
    assert_spills_alike(&folder, &format!("{command} --by store"), &SPILLS);
}

#[test]
fn ranges_and_degrees_give_the_same_from_disk() {
    let row = |rng: &mut Rng| {
        let (age, kind) = (rng.u32(18..80), rng.u32(..3));
        format!("{age},{},{},kind{kind},shop{}\n", age + rng.u32(..30), rng.f32(), rng.u32(..4))
    };
    let table = Folder::with("in.csv", format!("age,pay,luck,kind,shop\n{}", lines(1500, row)));
    for options in ["", "--fuzzy", "--fuzzy --t-norm product --by shop", "--fuzzy --maximal"] {
        let command = format!("itemsets in.csv --layout table --min-support 4% {options}");
        assert_spills_alike(&table, &command, &SPILLS);
    }

    let header: Vec<_> = (0..200).map(|item| format!("item{item}")).collect();
    let row = |rng: &mut Rng| {
        let odds = |item| if item < 2 { 2 } else { 70 };
        let degree = |item| if rng.u8(..odds(item)) == 0 { rng.u8(1..10) } else { 0 };
        (0..200).map(degree).map(|tenths| format!("0.{tenths}")).collect::<Vec<_>>().join(",")
            + "\n"
    };
    let sparse = Folder::with("in.csv", format!("{}\n{}", header.join(","), lines(1200, row)));
    for t_norm in ["min", "product"] {
        let command = format!("itemsets in.csv --layout degrees --min-count 1 --t-norm {t_norm}");
        assert_spills_alike(&sparse, &command, &SPILLS);
    }
}

#[test]
fn results_are_sorted_and_written_the_same_from_disk() {
    let folder = dense();
    for options in ["--sort lift", "--limit 50 --format table", "--format parquet", "--format xlsx"]
    {
        let command = format!("rules in.dat --min-count 250 {options}");
        assert_spills_alike(&folder, &command, &SPILLS[..1]);
    }
}

#[test]
fn runs_at_once_share_a_worker_that_spills() {
    let (folder, workers) = (sparse(), [Worker::with(&["--spill-above", "100K"])]);
    let command = "itemsets in.dat --min-count 4";
    let expected = folder.run(command).ok();
    let run = || folder.run(&format!("{command} {}", workers::option(&workers))).ok();
    thread::scope(|scope| {
        let runs: Vec<_> = (0..4).map(|_| scope.spawn(run)).collect();
        runs.into_iter().for_each(|run| assert!(run.join().unwrap() == expected));
    });
}

/// Runs as if the disk were full once a file has this many blocks of 512 bytes.
#[cfg(unix)]
fn run_with_disk_of(blocks: u32, folder: &Folder, args: &str) -> Run {
    let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {args}");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_cobasket")]).current_dir(folder.path(""));
    command.env("TMPDIR", folder.path("")).output().unwrap().into()
}

#[test]
#[cfg(unix)]
fn a_full_disk_fails_the_run_at_any_stage_and_leaves_nothing() {
    let folder = sparse();
    // The first is too small for loading, and the second for indexing.
    for blocks in [10, 300] {
        for place in ["", "--local-workers 1"] {
            let args = format!("itemsets in.dat --closed --min-count 4 --spill-above 0 {place}");
            run_with_disk_of(blocks, &folder, &args).fails(1, &["temporary data", "TMPDIR"]);
        }
    }
    let few = Folder::with("in.dat", lines(40, |rng| line((0..14).filter(|_| rng.u8(..4) > 0))));
    for results in ["itemsets --min-count 1", "rules --min-count 9 --sort lift"] {
        let args = format!("{results} in.dat --spill-above 0");
        run_with_disk_of(40, &few, &args).fails(1, &["temporary data", "TMPDIR"]);
    }
    assert_eq!([folder.names(), few.names()], [["in.dat"], ["in.dat"]]);
}

#[test]
fn a_limit_that_is_too_small_is_refused_with_a_way_out() {
    let folder = Folder::with("in.dat", "1 2\n");
    folder.run("itemsets in.dat --memory-limit 1MiB").fails(2, &["at least 64MiB"]);
    folder.run("itemsets in.dat --memory-limit lots").fails(2, &["such as 512MiB"]);
    let mut command = folder.command("worker");
    let run: Run = command.env("COBASKET_MEMORY_LIMIT", "4096").output().unwrap().into();
    run.fails(2, &["at least 64MiB"]);

    let padding = "x".repeat(2000);
    folder
        .write("ids.txt", (0..25_000).map(|id| format!("{{{id}{padding}}}\n")).collect::<String>());
    let refusal = ["64MiB is too small", "higher --memory-limit"];
    folder.run("itemsets ids.txt --memory-limit 64MiB").fails(1, &refusal);
}

/// Starts a run whose results outgrow the pipe, and waits for the first of them.
#[cfg(target_os = "linux")]
fn start_writing(mut command: std::process::Command) -> std::process::Child {
    use std::io::Read;

    let mut child = command.spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
#[cfg(target_os = "linux")]
fn resident_memory_stays_under_a_limit_that_the_data_would_pass() {
    let some = lines(5000, |rng| line((0..3).map(|_| rng.usize(..1000))));
    let folder = Folder::with("in.dat", some.repeat(400));
    let peak_and_results = |limit: &str| {
        let child =
            start_writing(folder.command(&format!("itemsets in.dat --min-count 9 {limit}")));
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        (peak.parse::<u64>().unwrap() >> 10, Run::from(child.wait_with_output().unwrap()).ok())
    };
    let (free, expected) = peak_and_results("");
    // The code of an unoptimised build takes nearly half of this.
    let (limited, found) = peak_and_results("--memory-limit 100MiB");
    assert!(limited < 100 && free > 100, "{limited} and {free} MiB");
    assert!(found == expected);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_run_leaves_no_file() {
    let folder = Folder::with("in.dat", line(0..26));
    let mut command = folder.command("itemsets in.dat --spill-above 0 -o out.csv");
    let mut child = command.env("TMPDIR", folder.path("")).spawn().unwrap();
    let is_begun = |file: &fs::DirEntry| {
        fs::read_link(file.path()).is_ok_and(|path| path.starts_with(folder.path("")))
            && fs::metadata(file.path()).is_ok_and(|file| file.len() > 1 << 16)
    };
    let open_files = format!("/proc/{}/fd", child.id());
    while !fs::read_dir(&open_files).unwrap().flatten().any(|file| is_begun(&file)) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it had written much");
        thread::sleep(std::time::Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(folder.names(), ["in.dat"]);
}

#[test]
fn rules_that_do_not_fit_give_the_same_suggestions() {
    let folder = dense();
    folder.run("rules in.dat --min-count 10 --limit 8000 -o rules.csv").ok();
    folder.write("few.dat", folder.read("in.dat").lines().take(150).collect::<Vec<_>>().join("\n"));
    for options in ["--format csv", "--format table --sort lift --limit 1"] {
        let command = format!("recommend rules.csv few.dat {options}");
        assert_spills_alike(&folder, &command, &SPILLS[1..]);
    }
}
