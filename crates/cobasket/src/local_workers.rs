//! Worker processes that live as long as one run.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use cobasket_coordinator::Restart;

use crate::options::ProcessOptions;

/// The workers stop when this and its [`restart`](Self::restart) have been dropped. They also stop
/// by themselves if this process is killed.
#[derive(Default)]
pub struct LocalWorkers(Option<Arc<Mutex<Processes>>>);

struct Processes {
    command: Command,
    workers: Vec<Worker>,
}

struct Worker {
    child: Child,
    /// Empty until it listens.
    address: String,
}

impl LocalWorkers {
    /// Starts `count` workers on loopback. `own` are the words that start the `cobasket` command.
    /// If they are to `read_files`, they may read whatever this process may.
    pub fn start(
        count: usize,
        process: &ProcessOptions,
        own: &[OsString],
        read_files: bool,
    ) -> io::Result<LocalWorkers> {
        let threads = process.threads.unwrap_or_else(|| process.thread_count().div_ceil(count));
        let (program, words) = own.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(words);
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
        command.args(read_files.then_some("--read-anywhere"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());

        let mut workers =
            (0..count).map(|_| Worker::spawn(&mut command)).collect::<io::Result<Vec<_>>>()?;
        workers.iter_mut().try_for_each(Worker::learn_address)?;
        Ok(LocalWorkers(Some(Arc::new(Processes { command, workers }.into()))))
    }

    /// `None` if none was started.
    pub fn addresses(&self) -> Option<Vec<String>> {
        let processes = self.0.as_ref()?.lock().expect("restarting does not panic");
        Some(processes.workers.iter().map(|worker| worker.address.clone()).collect())
    }

    /// Replaces a worker that was lost, which may be dead or only frozen.
    pub fn restart(&self) -> Option<Restart> {
        let processes = self.0.clone()?;
        Some(Box::new(move |lost| {
            let Processes { command, workers } =
                &mut *processes.lock().expect("restarting does not panic");
            workers.retain(|worker| worker.address != lost);
            let mut worker = Worker::spawn(command)?;
            worker.learn_address()?;
            let address = worker.address.clone();
            workers.push(worker);
            Ok(address)
        }))
    }
}

impl Worker {
    fn spawn(command: &mut Command) -> io::Result<Worker> {
        Ok(Worker { child: command.spawn()?, address: String::new() })
    }

    fn learn_address(&mut self) -> io::Result<()> {
        let mut lines = BufReader::new(self.child.stdout.take().expect("it is piped")).lines();
        let stopped = || Err(io::Error::other("it stopped before it was listening"));
        self.address = lines.next().unwrap_or_else(stopped)?;
        Ok(())
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        // They then end side by side, rather than one after another.
        self.workers.iter_mut().for_each(|worker| drop(worker.child.kill()));
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either call fails only for a worker that has already gone.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
