//! Inputs and answers of awkward sizes. The suite `awkward` of the benchmark times them.

use std::collections::BTreeSet;

use crate::support::workers::{self, Worker};
use crate::support::{Folder, line, mine_file};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn with_fixture(name: &str) -> Folder {
    Folder::with(name, std::fs::read(format!("{FIXTURES}/{name}")).unwrap())
}

#[test]
fn deep_nesting_is_refused_here_and_in_a_store_that_goes_on() {
    let folder = with_fixture("nested-3000-deep.parquet");
    let deep =
        |open: &str, close: &str| format!("{}1{}\n", open.repeat(50_000), close.repeat(50_000));
    folder.write("lists.jsonl", deep("[", "]"));
    folder.write("objects.jsonl", deep(r#"{"i":"#, "}"));
    folder.write("sound.dat", "1 2\n");
    let store = [Worker::with(&["--data", folder.path("").to_str().unwrap()])];
    for place in [String::new(), format!("{} --on-workers", workers::option(&store))] {
        let run = |file| folder.run(&format!("itemsets {place} {file}"));
        run("nested-3000-deep.parquet --items i").fails(2, &["limit of 64 levels"]);
        run("lists.jsonl").fails(2, &["lists.jsonl"]);
        run("objects.jsonl --items i").fails(2, &["objects.jsonl"]);
        run("sound.dat").ok();
    }
}

#[test]
fn long_baskets_among_short_ones_give_their_closed_and_maximal_itemsets() {
    let baskets = [line(0..2000), line(1000..3000), line([5, 2500]), line([5, 4000])];
    let sizes = |kind: &str| {
        let found =
            mine_file("in.dat", &baskets.concat(), &format!("itemsets --min-count 1 --{kind}"));
        let shape =
            |it: &String| (it.split(' ').count() - 1, it.rsplit(' ').next().unwrap().to_owned());
        crate::support::sorted(found.iter().map(shape))
            .into_iter()
            .map(|(items, count)| format!("{items}{count}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(sizes("maximal"), ["2(1)", "2(1)", "2000(1)", "2000(1)"]);
    assert_eq!(sizes("closed"), ["1(2)", "1(3)", "2(1)", "2(1)", "1000(2)", "2000(1)", "2000(1)"]);
}

#[test]
fn long_baskets_that_overlap_are_closed_at_each_intersection() {
    let mut rng = fastrand::Rng::with_seed(5);
    let baskets: Vec<BTreeSet<usize>> =
        (0..4).map(|_| (0..2500).filter(|_| rng.u8(..3) > 0).collect()).collect();
    let common = |chosen: usize| {
        let chosen = baskets.iter().enumerate().filter(|(place, _)| chosen >> place & 1 == 1);
        let chosen: Vec<_> = chosen.map(|(_, basket)| basket.clone()).collect();
        format!(
            "{}({})",
            line(chosen.iter().cloned().reduce(|a, b| &a & &b).unwrap()).replace('\n', ""),
            chosen.len()
        )
    };
    let text: String = baskets.iter().map(|basket| line(basket.iter().copied())).collect();
    let mine = |kind| mine_file("in.dat", &text, &format!("itemsets --min-count 1 --{kind}"));
    assert!(mine("closed") == crate::support::sorted((1..16).map(common)));
    assert!(mine("maximal") == crate::support::sorted([1, 2, 4, 8].map(common)));
}

#[test]
fn a_group_with_labels_of_its_own_has_the_results_that_it_has_alone() {
    let mut rng = fastrand::Rng::with_seed(3);
    let row = |it: usize| format!("s{},{},p{}x{}\n", it / 100, it / 5, it / 100, rng.u8(..7));
    let rows: String = (0..10_000).map(row).collect();
    let folder = Folder::with("in.csv", format!("store,receipt,item\n{rows}"));
    let mine = "rules in.csv --basket receipt --item item --min-count 5 --format fimi";
    for options in ["", "--local-workers 2", "--exclude *x0", "--containing *x1", "--closed"] {
        let all = folder.run(&format!("{mine} {options} --by store")).sorted_lines();
        let own: Vec<_> = all.iter().filter_map(|line| line.strip_prefix("s42: ")).collect();
        let alone = folder.run(&format!("{mine} {options} --where store=s42")).sorted_lines();
        assert!(!own.is_empty() && own == alone, "{options}: {own:?} {alone:?}");
    }
}

#[test]
fn an_answer_is_refused_only_if_it_is_too_large() {
    // Two more items follow from others, and so are perfect extensions.
    let implied = |basket: &str| {
        let more = [(basket.starts_with("0 "), " 20"), (!basket.contains("1 2 "), " 21")];
        format!("{basket}{}\n", more.map(|(has, item)| if has { item } else { "" }).concat())
    };
    let baskets: String = workers::busy_baskets(1).lines().take(1000).map(implied).collect();
    let folder = Folder::with("in.dat", baskets);
    for options in [
        "",
        "--max-consequent 2",
        "--max-antecedent 3 --min-length 4",
        "--max-length 4",
        "--min-lift 1",
        "--max lift=1",
    ] {
        let count =
            format!("rules in.dat --min-support 15% --min-confidence 30% --count-only {options}");
        let rules: u64 = folder.run(&count).ok().trim().parse().unwrap();
        folder.run(&format!("{count} --max-results {rules}")).ok();
        for fewer in [rules - 1, rules / 3] {
            let refused = folder.run(&format!("{count} --max-results {fewer}"));
            let words = refused.stderr.split_once("at least ").unwrap().1.replace(',', "");
            assert!(words.split(' ').next().unwrap().parse::<u64>().unwrap() <= rules, "{words}");
            refused.fails(1, &["--max-results"]);
        }
    }
}

/// Resident memory is watched only on Linux. The code of an unoptimised build takes about 40 MiB of a limit.
#[cfg(target_os = "linux")]
mod within_the_limit {
    use super::*;

    #[test]
    fn the_rows_of_one_key_need_not_fit() {
        let rows: String = (0..1000).map(|item| format!("r1,p{item}\n")).collect();
        let folder = Folder::with("in.csv", format!("receipt,item\n{}r2,p1\n", rows.repeat(4000)));
        let command = "itemsets in.csv --basket receipt --item item --max-length 1 --format fimi";
        let items = folder.run(&format!("{command} --memory-limit 96MiB")).sorted_lines();
        assert_eq!((items.len(), &*items[0], &*items[1]), (1000, "p0 (1)", "p1 (2)"));
    }

    #[test]
    fn parquet_is_written_a_little_at_a_time() {
        let folder = Folder::with("in.dat", line(0..12).repeat(2));
        let command = "rules in.dat --measures all --format parquet --memory-limit 80MiB -o";
        let run = folder.run(&format!("{command} r.parquet"));
        run.says(&["found 523,250 rules"]);
        run.ok();
    }

    #[test]
    fn recommend_does_not_hold_all_its_rules() {
        let folder = Folder::with("in.dat", line(0..12).repeat(2));
        folder.write("few.dat", "3 4\n");
        folder.run("rules in.dat -o r.csv").ok();
        let run = folder.run("recommend r.csv few.dat --format csv --memory-limit 96MiB");
        run.says(&["523,250 rules", "suggested 3 items"]);
        run.ok();
    }

    #[test]
    fn workers_on_one_host_share_its_memory() {
        let limit = |options: &[&str]| {
            let mut worker = Worker::with(&[&["--metrics", "0"], options].concat());
            let url = worker.wait_for("metrics at").rsplit(' ').next().unwrap().to_owned();
            crate::operating::scrape(&url)["cobasket_memory_limit_bytes"] as u64
        };
        assert_eq!(limit(&["--neighbours", "3"]), limit(&[]) / 4);
    }

    #[test]
    fn rows_that_repeat_a_long_label_are_not_spelled_out() {
        let folder = with_fixture("large-rows.parquet");
        let command = "itemsets large-rows.parquet --items i --count-only --memory-limit 128MiB";
        assert_eq!(folder.run(command).ok(), "1\n");
    }

    #[test]
    fn a_run_that_outgrows_a_worker_fails_alone() {
        let folder = with_fixture("one-large-page.parquet");
        folder.write("sound.jsonl", r#"{"a":["tea","jam"]}"#);
        let zeros = "(printf PAR1; head -c 200000000 /dev/zero) | gzip -1 >huge.parquet.gz";
        let mut shell = std::process::Command::new("sh");
        assert!(shell.args(["-c", zeros]).current_dir(folder.path("")).status().unwrap().success());
        let data = folder.path("");
        let store = [Worker::with(&["--memory-limit", "160MiB", "--data", data.to_str().unwrap()])];
        let on_store = workers::option(&store);
        let mine = |file| folder.run(&format!("itemsets {on_store} --items a --on-workers {file}"));

        let waiting = Folder::new();
        let bystander = crate::cluster::stalled_run(&waiting, &on_store);
        mine("huge.parquet.gz").fails(1, &["160MiB is too small for"]);
        mine("sound.jsonl --summary run.json").ok();
        let peak = folder.json("run.json")["workers"][0]["peak_memory_bytes"].as_u64().unwrap();
        assert!(peak < 160 << 20, "{peak}");
        // The library unpacks a page at once, and no lease covers that.
        mine("one-large-page.parquet")
            .fails(1, &["160MiB is too small for what cannot go to disk"]);
        let run = crate::support::Run::from(bystander.wait_with_output().unwrap());
        assert!(run.code == Some(0) && !run.stderr.contains("lost"), "{}", run.stderr);
        mine("sound.jsonl").ok();
    }

    #[test]
    fn a_spill_file_that_cannot_be_read_back_fails_the_run() {
        use std::io::Read;

        let folder = Folder::with("in.dat", workers::busy_baskets(0));
        let command = "rules in.dat --min-support 2% --threads 2 --spill-above 4K";
        let mut child = folder.command(command).spawn().unwrap();
        // It is writing, and waits for the pipe.
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 1000]).unwrap();
        for entry in std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap() {
            let path = entry.unwrap().path();
            if path.read_link().unwrap().to_string_lossy().ends_with("(deleted)") {
                std::fs::File::create(path).unwrap();
            }
        }
        let run = crate::support::Run::from(child.wait_with_output().unwrap());
        assert!(run.code == Some(1) && !run.stderr.contains("panicked"), "{}", run.stderr);
        run.says(&["error: cannot keep temporary data"]);
    }
}
