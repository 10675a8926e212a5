//! `cobasket scale`, on few baskets. What is checked never depends on how long a run took.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::Command;

use crate::support::workers::{self, Worker, busy_baskets};
use crate::support::{Folder, Run};

const SMALL: &str = "scale --model quest --baskets 1200 --min-support 2%";

type Row = HashMap<String, String>;

/// A folder with a place for temporary data, so that a test can see what is left there.
fn folder() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("tmp")).unwrap();
    folder
}

fn command(folder: &Folder, args: &str) -> Command {
    let mut command = folder.command(args);
    command.env("TMPDIR", folder.path("tmp"));
    command
}

fn run(folder: &Folder, args: &str) -> Run {
    let run = command(folder, args).output().unwrap().into();
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0, "data was left behind");
    run
}

fn rows(folder: &Folder, name: &str) -> Vec<Row> {
    csv::Reader::from_path(folder.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn cells(rows: &[Row], columns: &[&str]) -> Vec<String> {
    let line = |row: &Row| columns.iter().map(|&it| &*row[it]).collect::<Vec<_>>().join("|");
    rows.iter().map(line).collect()
}

#[test]
fn every_experiment_mines_the_baskets_that_generate_writes() {
    let folder = folder();
    let args = format!("{SMALL} --worker-counts 3,1,2 --cores 1 --supports 2%,4% --repeats 2");
    let table = run(&folder, &args).ok();
    assert_eq!(folder.names(), ["scaling-passes.csv", "scaling-runs.csv", "scaling.html", "tmp"]);

    let runs = rows(&folder, "scaling-runs.csv");
    let round = [
        "speed-up size-up support|1|1200|0.02|held|counts",
        "speed-up|2|1200|0.02|held|counts",
        "speed-up scale-up|3|1200|0.02|held|counts",
        "size-up scale-up|1|400|0.02|held|counts",
        "size-up|1|800|0.02|held|counts",
        "size-up strategies|1|400|0.02|dealt|counts",
        "size-up|1|800|0.02|dealt|counts",
        "size-up|1|1200|0.02|dealt|counts",
        "scale-up|2|800|0.02|held|counts",
        "support|1|1200|0.04|held|counts",
        "strategies|2|400|0.02|dealt|counts",
        "strategies|3|400|0.02|dealt|counts",
        "strategies|1|400|0.02|dealt|search",
        "strategies|2|400|0.02|dealt|search",
        "strategies|3|400|0.02|dealt|search",
    ];
    let columns = ["experiments", "workers", "baskets", "support", "placement", "strategy"];
    assert_eq!(cells(&runs, &columns), [round, round].concat());

    let passes = rows(&folder, "scaling-passes.csv");
    for (place, row) in runs.iter().enumerate() {
        let own = passes.iter().filter(|pass| pass["run"] == (place + 1).to_string());
        let frequent: u64 = own.map(|pass| pass["frequent"].parse::<u64>().unwrap()).sum();
        assert_eq!(frequent.to_string(), row["itemsets"]);
        let is_crowded = row["workers"] != "1";
        assert_eq!(row["workers_outnumber_cores"], is_crowded.to_string());
        let has_speed_up = !is_crowded && row["experiments"].contains("speed-up");
        assert_eq!(!row["measured_speed_up"].is_empty(), has_speed_up);
    }
    let answers = BTreeSet::from_iter(cells(&runs, &["baskets", "support", "itemsets", "digest"]));
    assert_eq!(answers.len(), 4);
    for answer in answers {
        let [baskets, support, itemsets, _] = answer.split('|').collect::<Vec<_>>()[..] else {
            unreachable!()
        };
        folder.run(&format!("generate --model quest --baskets {baskets} -o same.dat")).ok();
        let mined = folder.run(&format!("itemsets same.dat --min-support {support} --count-only"));
        assert_eq!(mined.ok().trim(), itemsets);
    }

    let crowded = table.lines().filter(|line| line.starts_with("speed-up")).skip(1);
    assert_eq!(crowded.map(|line| line.matches(" –").count()).collect::<Vec<_>>(), [3, 3]);
    assert!(table.contains("outnumber the 1 core"));
    for words in ["--strategy counts s", "--strategy search s", "By CPU time, the best was"] {
        assert!(table.contains(words), "{words}");
    }
    let page = folder.read("scaling.html");
    for words in
        ["Speed-up:", "Size-up:", "Scale-up:", "Support:", "Strategies:", "(not a speed-up)", &args]
    {
        assert!(page.contains(words), "{words}");
    }
    for words in ["The measured speed-up", "<script", "http:", "https:", "NaN", "inf,"] {
        assert!(!page.contains(words), "{words}");
    }
}

#[test]
fn own_files_are_read_as_asked_and_their_names_stay_text() {
    let (folder, name) = (folder(), if cfg!(unix) { "<b>&.csv" } else { "&.csv" });
    folder.write(name, "id,product\n1,tea\n1,milk\n2,tea\n2,milk\n3,jam\n");
    let options = "--min-support 50% --worker-counts 1,2 --repeats 1 -o own.html";
    run(&folder, &format!("scale {name} {options} -- --basket id --item product")).ok();
    let runs = cells(&rows(&folder, "own-runs.csv"), &["baskets", "support", "itemsets"]);
    assert_eq!(runs, [&["3|0.5|3"; 2][..], &["3|1.0|0"], &["3|0.5|3"; 4]].concat());
    let page = folder.read("own.html");
    assert!(page.contains("&amp;.csv") && !page.contains(name));
    assert!(page.contains("There is no model") && !page.contains("NaN"));

    let failed = run(&folder, &format!("scale {name} {options} -- --basket id --item nothing"));
    failed.fails(2, &["the baskets dealt to 1 worker at 50%", "nothing"]);
    assert_eq!(folder.read("own.html"), page);
}

#[test]
fn running_workers_are_taken_in_order_with_credentials_and_are_not_named() {
    let folder = folder();
    folder.write("busy.dat", busy_baskets(1));
    folder.run("keygen keys").ok();
    let keys = folder.path("keys/worker");
    let start =
        |threads| Worker::with(&["--credentials", keys.to_str().unwrap(), "--threads", threads]);
    let workers = ["1", "2", "4"].map(start);
    let named = workers::option(&workers);
    let args =
        format!("scale busy.dat --min-support 40% --experiments speed-up --repeats 1 {named}");
    run(&folder, &format!("{args} --credentials keys/coordinator")).ok();
    let runs = cells(&rows(&folder, "scaling-runs.csv"), &["workers", "worker_threads"]);
    assert_eq!(runs, ["1|1", "2|3", "3|7"]);
    let page = folder.read("scaling.html");
    assert!(page.contains("--workers HOST:PORT,... --credentials") && !page.contains("127.0.0.1"));
}

#[test]
fn what_cannot_be_measured_is_refused_before_any_run() {
    let folder = folder();
    folder.write("own-runs.csv", "a,b\n");
    for (args, words) in [
        ("--baskets 100K", &["6,250 baskets", "a count of 1", "--min-support"][..]),
        ("own-runs.csv --experiments size-up", &["size-up needs", "speed-up,support"]),
        ("own-runs.csv --baskets 1M", &["cannot be used with"]),
        ("own-runs.csv -o own.html", &["would replace another file"]),
        ("-", &["every run reads it again"]),
        ("-o out.csv", &["ends in .html"]),
        ("-o nowhere/out.html", &["cannot write nowhere"]),
        ("--workers 127.0.0.1:1 --worker-counts 1,2", &["asks for 2 workers"]),
        ("--bandwidth 1Gbit", &["without its unit"]),
        ("--program ./nothing", &["cannot start ./nothing"]),
    ] {
        run(&folder, &format!("scale {args}")).fails(2, words);
    }
    assert_eq!(folder.names(), ["own-runs.csv", "tmp"]);
}

/// Shell scripts stand in for the programs that `scale` starts.
#[cfg(unix)]
mod scripted {
    use std::io::{BufRead, BufReader};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    const REAL: &str = env!("CARGO_BIN_EXE_cobasket");

    /// A child writes it. If this process did, another test's fork could keep it open and busy.
    fn script(folder: &Folder, body: &str) {
        let mut write = Command::new("sh");
        write.args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" >"$0""#]).arg(folder.path("script"));
        assert!(write.arg(body).status().unwrap().success());
        fs::set_permissions(folder.path("script"), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[test]
    fn answers_that_differ_fail_the_command() {
        let folder = folder();
        script(
            &folder,
            &format!("case $* in *--expect-workers=2*) echo;; esac; exec '{REAL}' \"$@\""),
        );
        let run = run(&folder, &format!("{SMALL} --worker-counts 1,2 --program ./script"));
        run.fails(1, &["different answers", "on 1 worker at 2%: ", "on 2 workers at 2%: "]);
        assert_eq!(folder.names(), ["script", "tmp"]);
    }

    #[test]
    fn a_signal_leaves_no_process_and_no_file() {
        let folder = folder();
        let stall = "case $* in *--expect-workers=2*) echo >stalled; exec sleep 600;; esac";
        script(&folder, &format!("echo $$ >>pids; {stall}; exec '{REAL}' \"$@\""));
        assert!(Command::new("mkfifo").arg(folder.path("stalled")).status().unwrap().success());
        let args = format!("{SMALL} --worker-counts 1,2 --program ./script");
        let mut scale = command(&folder, &args).spawn().unwrap();
        BufReader::new(fs::File::open(folder.path("stalled")).unwrap()).lines().next();
        workers::signal(&scale, "INT");
        assert_eq!(scale.wait().unwrap().signal(), Some(2));

        assert_eq!(folder.names(), ["pids", "script", "stalled", "tmp"]);
        assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
        let pids = folder.read("pids");
        // One for the version, and then each run's workers and coordinator.
        assert_eq!(pids.lines().count(), 1 + 2 + 3);
        for pid in pids.lines() {
            let probe = Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap();
            assert!(!probe.status.success(), "{pid} is still running");
        }
    }

    #[test]
    fn containers_are_taken_down_when_compose_fails() {
        let folder = folder();
        script(
            &folder,
            "echo \"$*\" >>calls; case $* in *--detach*) echo no image >&2; exit 1;; esac",
        );
        let args = format!("{SMALL} --worker-counts 1 --compose c.yaml --compose-command ./script");
        run(&folder, &args).fails(1, &["Compose failed", "no image"]);
        let calls = folder.read("calls");
        let project = calls.split(" run ").next().unwrap();
        assert!(calls.lines().last().unwrap().starts_with(&format!("{project} down --volumes")));
    }
}
