//! Workers started by hand.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Command};

use super::cobasket;

pub struct Worker {
    pub address: String,
    child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Worker {
    pub fn start() -> Worker {
        Worker::with(&[])
    }

    pub fn with(args: &[&str]) -> Worker {
        let mut child =
            cobasket().args(["worker", "--listen", "127.0.0.1:0"]).args(args).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut worker = Worker { address: String::new(), child, log };
        worker.address = worker.wait_for("listening on").rsplit(' ').next().unwrap().to_owned();
        worker
    }

    /// Reads the log up to a line that holds `words`.
    pub fn wait_for(&mut self, words: &str) -> String {
        let mut lines = self.log.by_ref().map(Result::unwrap);
        lines.find(|line| line.contains(words)).expect("the worker stopped")
    }

    pub fn signal(&self, name: &str) {
        signal(&self.child, name);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// The option that names these workers.
pub fn option(workers: &[Worker]) -> String {
    let addresses: Vec<&str> = workers.iter().map(|worker| &*worker.address).collect();
    format!("--workers {}", addresses.join(","))
}
