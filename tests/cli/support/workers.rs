//! Workers started by hand.

use std::io::{self, BufRead, BufReader, Lines, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, ChildStderr, Command};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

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
        Worker::at("127.0.0.1:0", args)
    }

    pub fn at(address: &str, args: &[&str]) -> Worker {
        Worker::of(cobasket().args(["worker", "--listen", address]).args(args))
    }

    /// One that may read all the tests' folders.
    pub fn sharing(args: &[&str]) -> Worker {
        Worker::with(&[args, &["--data", std::env::temp_dir().to_str().unwrap()]].concat())
    }

    pub fn of(command: &mut Command) -> Worker {
        let mut child = command.spawn().unwrap();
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

    #[cfg(unix)]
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

#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// The option that names these workers.
pub fn option(workers: &[Worker]) -> String {
    let addresses: Vec<&str> = workers.iter().map(|worker| &*worker.address).collect();
    format!("--workers {}", addresses.join(","))
}

/// The options that name these workers, under each strategy.
pub fn strategies(workers: &[Worker]) -> [String; 2] {
    ["counts", "search"].map(|strategy| format!("{} --strategy {strategy}", option(workers)))
}

/// Stands between a coordinator and a worker, and holds the run at a chosen point.
pub struct Tripwire {
    pub address: String,
    target: Arc<Mutex<String>>,
    /// Dropping what comes through cuts the connection.
    tripped: mpsc::Receiver<mpsc::Sender<()>>,
}

impl Tripwire {
    /// The first connection is held once the worker has sent this many bytes. Later ones are not.
    pub fn new(worker: &Worker, bytes: u64) -> Tripwire {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (target, (trip, tripped)) =
            (Arc::new(Mutex::new(worker.address.clone())), mpsc::channel());
        let address = listener.local_addr().unwrap().to_string();
        let tripwire = Tripwire { address, target: target.clone(), tripped };
        thread::spawn(move || {
            let mut trip = Some(trip);
            for near in listener.incoming().map(Result::unwrap) {
                let Ok(far) = TcpStream::connect(&*target.lock().unwrap()) else { continue };
                let (near, far, trip) = (Arc::new(near), Arc::new(far), trip.take());
                let (from, to) = (near.clone(), far.clone());
                thread::spawn(move || (forward(&from, &to, u64::MAX), to.shutdown(Shutdown::Both)));
                thread::spawn(move || {
                    let _ = forward(&far, &near, trip.as_ref().map_or(u64::MAX, |_| bytes));
                    let (held, released) = mpsc::channel();
                    let _ = trip.map(move |trip| trip.send(held).is_ok());
                    let _ = released.recv();
                    near.shutdown(Shutdown::Both)
                });
            }
        });
        tripwire
    }

    /// Waits for that point, and cuts the connection after `meanwhile`.
    pub fn cut_after<T>(&self, meanwhile: impl FnOnce() -> T) -> T {
        let _held = self.tripped.recv().unwrap();
        meanwhile()
    }

    /// Sends later connections to another worker.
    pub fn lead_to(&self, worker: &Worker) {
        worker.address.clone_into(&mut self.target.lock().unwrap());
    }
}

fn forward(from: &TcpStream, mut to: &TcpStream, most: u64) -> io::Result<()> {
    to.set_nodelay(true)?;
    io::copy(&mut from.take(most), &mut to).and_then(|_| to.flush())
}

/// Baskets with thousands of frequent itemsets, so that most of what a worker sends is counts.
pub fn busy_baskets(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..3000).map(|_| super::line((0..14).filter(|_| rng.u8(..3) > 0))).collect()
}

/// A worker with [`busy_baskets`] is in the passes by the time that it has sent this many bytes.
pub const IN_THE_PASSES: u64 = 3000;
