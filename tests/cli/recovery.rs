//! Workers that fail during a run. The crate in simulation/ tries far more faults, without sockets.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use crate::cluster::{STALLED_BASKETS, stalled_run};
use crate::support::workers::{IN_THE_PASSES, Tripwire, Worker, busy_baskets};
use crate::support::{Folder, Run};

const QUERY: &str = "itemsets in.dat --min-support 5%";

/// Reads standard error up to a line that holds `words`, and no further.
pub fn wait_for(coordinator: &mut Child, words: &str) {
    let mut lines = BufReader::with_capacity(1, coordinator.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(words)), "it never said {words:?}");
}

/// Ends the input of a stalled run, which must then give the right answer.
pub fn finish(coordinator: Child, folder: &Folder) -> Run {
    let run = Run::from(coordinator.wait_with_output().unwrap());
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let counts = folder.read("out.csv").matches(&format!(",{STALLED_BASKETS},")).count();
    assert_eq!(counts, 3);
    run
}

#[test]
fn a_local_worker_is_started_again() {
    let folder = Folder::new();
    let mut coordinator = stalled_run(&folder, "--local-workers 1");
    let kill = format!("kill -s KILL $(cat /proc/{0}/task/{0}/children)", coordinator.id());
    if cfg!(target_os = "linux") {
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        wait_for(&mut coordinator, "lost worker");
    }
    finish(coordinator, &folder);
}

#[test]
fn a_worker_that_dies_in_the_passes_changes_no_byte() {
    let folder = Folder::with("in.dat", busy_baskets(0));
    let queries = [QUERY, "rules in.dat --closed --top 500 --min-length 5 --containing 3"];
    for (query, strategy) in queries.into_iter().flat_map(|it| [(it, "counts"), (it, "search")]) {
        let [first, second, lost] = [(); 3].map(|()| Worker::start());
        let wire = Tripwire::new(&lost, IN_THE_PASSES);
        let workers = format!("--workers {},{},{}", first.address, wire.address, second.address);
        let coordinator =
            folder.command(&format!("{query} {workers} --strategy {strategy}")).spawn().unwrap();
        wire.cut_after(|| drop(lost));
        let run = Run::from(coordinator.wait_with_output().unwrap());
        run.says(&[&format!("lost worker {}", wire.address), "dealing 34%", "recovered in"]);
        assert_eq!(run.ok(), folder.run(query).ok());
    }
}

#[test]
fn the_only_worker_is_awaited() {
    let (folder, lost) = (Folder::with("in.dat", busy_baskets(0)), Worker::start());
    let wire = Tripwire::new(&lost, IN_THE_PASSES);
    let command = format!("{QUERY} --workers {}", wire.address);
    let mut coordinator = folder.command(&command).spawn().unwrap();
    wire.cut_after(|| drop(lost));
    wait_for(&mut coordinator, &format!("waiting up to 20 s for worker {}", wire.address));
    let returned = Worker::start();
    wire.lead_to(&returned);
    assert_eq!(Run::from(coordinator.wait_with_output().unwrap()).ok(), folder.run(QUERY).ok());
}

#[test]
fn a_file_that_has_changed_or_gone_is_not_dealt_again() {
    let changes: [fn(&Folder); 2] = [
        |folder| folder.write("in.dat", folder.read("in.dat").replacen("1 2 ", "2 1 ", 1)),
        |folder| std::fs::remove_file(folder.path("in.dat")).unwrap(),
    ];
    for change in changes {
        let (folder, worker) = (Folder::with("in.dat", busy_baskets(0)), Worker::start());
        let wire = Tripwire::new(&worker, IN_THE_PASSES);
        let command = format!("{QUERY} --workers {}", wire.address);
        let coordinator = folder.command(&command).spawn().unwrap();
        wire.cut_after(|| change(&folder));
        Run::from(coordinator.wait_with_output().unwrap()).fails(1, &["has changed", "in.dat"]);
    }
}

#[test]
#[cfg(unix)]
fn a_pipe_that_cannot_be_spooled_fails_the_run() {
    let (folder, worker) = (Folder::with("in.dat", busy_baskets(0)), Worker::start());
    // A limit on the size of files stands in for a full disk.
    let script = format!(
        "trap '' XFSZ; ulimit -f 8; cat in.dat | \"$0\" itemsets - --workers {}",
        worker.address
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_cobasket")]).current_dir(folder.path(""));
    Run::from(shell.output().unwrap()).fails(1, &["cannot keep temporary data", "TMPDIR"]);
}
