//! Runs the real coordinator and the real worker service through seeded faults, with a simulated
//! network and clock. docs/recovery.md says what is simulated.
//!
//! A seed fixes the baskets, the query and the faults, and with them the outcome. It does not fix
//! how threads interleave, so a mistake that needs a certain order may take several tries to see.
#![cfg(unix)]

mod direct;
mod meddler;
mod message;
mod network;
mod question;
mod sales;
mod scenario;
mod schedule;
mod wire;
mod world;

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

pub use cobasket_patterns::Strategy;
pub use direct::start_worker;
pub use meddler::{Meddler, rewrite};

use scenario::Scenario;

/// Nothing waits in real time, so a seed that takes this long never ends.
const HANG: Duration = Duration::from_secs(300);

/// Each seed is played under all of these.
pub const STRATEGIES: [Strategy; 3] = [Strategy::Counts, Strategy::Search, Strategy::Auto];

/// How the last run of a seed ended, if it made no mistake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// With the oracle's answer, in the order of an undisturbed run.
    #[default]
    Answered,
    /// With a failure that has these words, after a fault that left no way on.
    Failed(&'static str),
}

/// How a seed went.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The seed's data, query and faults.
    pub scenario: String,
    /// The phase of each fault that struck.
    pub struck: Vec<String>,
    /// Whether one of the faults made a link thin.
    pub has_thin_link: bool,
    /// What the user was told.
    pub news: Vec<String>,
    /// How the run ended. It means nothing if there is a `mistake`.
    pub outcome: Outcome,
    /// What went otherwise than it should have.
    pub mistake: Option<String>,
}

/// Plays one seed. Stores are counted under any `strategy`.
pub fn simulate(seed: u64, strategy: Strategy, meddler: Option<Meddler>) -> Report {
    // All runs share one rayon pool, and two that deal at once could leave the workers no thread.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);

    let scenario = Scenario::new(seed, strategy);
    let report =
        Arc::new(Mutex::new(Report { scenario: scenario.describe(), ..Report::default() }));
    let (shared, (sender, receiver)) = (report.clone(), mpsc::channel());
    thread::spawn(move || sender.send(scenario.play(meddler, shared)));
    let mistake = match receiver.recv_timeout(HANG) {
        Ok(verdict) => verdict.err(),
        Err(mpsc::RecvTimeoutError::Timeout) => Some("the run hangs".to_owned()),
        Err(mpsc::RecvTimeoutError::Disconnected) => Some("the run panicked".to_owned()),
    };
    Report { mistake, ..report.lock().unwrap_or_else(PoisonError::into_inner).clone() }
}
