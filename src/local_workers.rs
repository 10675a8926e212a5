//! Worker processes that live as long as one run.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crate::args::ProcessArgs;

/// Dropping this stops the workers. They also stop by themselves if this process is killed.
#[derive(Default)]
pub struct LocalWorkers {
    children: Vec<Child>,
}

impl LocalWorkers {
    /// Starts `count` workers on loopback, and returns their addresses.
    pub fn start(
        &mut self,
        count: usize,
        process: &ProcessArgs,
        verbose: u8,
    ) -> io::Result<Vec<String>> {
        let threads = process.threads.unwrap_or_else(|| process.thread_count().div_ceil(count));
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "worker",
            "--child",
            "--listen",
            "127.0.0.1:0",
            "--threads",
            &threads.to_string(),
        ]);
        command.args(process.kernel.map(|kernel| format!("--kernel={kernel}")));
        command.args(process.memory.for_local_workers(count));
        command.args((0..verbose).map(|_| "--verbose"));
        command.args(crate::logging::for_local_workers());
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        for _ in 0..count {
            self.children.push(command.spawn()?);
        }

        let address = |child: &mut Child| {
            let mut lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
            lines
                .next()
                .unwrap_or_else(|| Err(io::Error::other("it stopped before it was listening")))
        };
        self.children.iter_mut().map(address).collect()
    }
}

impl Drop for LocalWorkers {
    fn drop(&mut self) {
        // Either call fails only for a worker that has already gone.
        self.children.iter_mut().for_each(|child| drop(child.kill()));
        self.children.iter_mut().for_each(|child| drop(child.wait()));
    }
}
