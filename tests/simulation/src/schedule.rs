//! The faults of one run. They strike at messages rather than at times, and are chosen so that
//! whether the run can go on does not depend on how its threads happen to interleave.

use std::time::Duration;

use cobasket_patterns::Strategy;
use fastrand::Rng;

/// The run's `--wait`: longer than all the absences in a schedule together.
pub const PATIENCE: Duration = Duration::from_secs(45);

const MOST_FAULTS: usize = 3;

/// Where the baskets are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Supply {
    Files,
    Pipes,
    Stores,
}

/// What a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Connecting,
    /// A `Start` after the run has begun.
    Rejoining,
    Loading,
    FirstCounts,
    Histogram,
    Breakdown,
    Derivation,
    ItemCounts,
    Recoding,
    Count,
    Recount,
    Extend,
    Packing,
    /// A copy of the baskets, or a plan.
    Briefing,
    Search,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub phase: Phase,
    /// Whether the fault strikes at a reply, which is lost, rather than at a request.
    pub at_reply: bool,
    /// How many messages of the phase pass first, to or from any worker.
    pub after: usize,
    pub worker: usize,
    pub harm: Harm,
}

/// What a fault does to a worker. `back` is how soon it can be reached again, if ever.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    Crash {
        back: Option<Duration>,
        moves: bool,
    },
    Freeze {
        back: Option<Duration>,
    },
    Partition {
        back: Option<Duration>,
    },
    /// A pause that is too short to be a loss.
    Stall,
    /// From then on its replies take a long time.
    Slow,
    /// From then on its link carries [`THIN_LINK`](crate::wire::THIN_LINK) bytes a second.
    ThinLink,
    /// It sends pulses, but does no work for this long, or until it is restarted.
    Hang {
        lasts: Option<Duration>,
    },
    /// Every worker crashes and returns.
    Outage,
    Doom(Doom),
}

impl Harm {
    /// Whether the harm is too slight for the worker to be given up.
    pub fn is_mild(self) -> bool {
        matches!(self, Harm::Stall | Harm::Slow | Harm::ThinLink | Harm::Hang { lasts: Some(_) })
    }
}

/// A fault that leaves no way on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doom {
    /// The store never returns; or, for dealt baskets, no worker does.
    Gone,
    /// The baskets change, and then have to be loaded again.
    Tampered,
    /// Every such request kills the worker that gets it.
    Poison,
    /// The workers return as another release.
    Upgraded,
    /// The disk of the store hangs; or, for dealt baskets, that of every worker.
    Stuck,
    CoordinatorKilled,
}

impl Doom {
    /// What the failure must say.
    pub fn words(self) -> &'static str {
        match self {
            Doom::Gone => "did not return in 45 s",
            Doom::Tampered => "changed",
            Doom::Poison => "times in a row",
            Doom::Upgraded => "and the coordinator runs 0.0.0",
            Doom::Stuck => "made no progress in 45 s",
            Doom::CoordinatorKilled => "the coordinator was killed",
        }
    }
}

/// The workers of one run, and what befalls them.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub supply: Supply,
    pub workers: usize,
    /// One host name stands for all of them.
    pub share_a_name: bool,
    /// The coordinator is told how many there are.
    pub are_expected: bool,
    pub strategy: Strategy,
    /// Workers hand back the rest of a branch after every pass.
    pub has_short_turns: bool,
    pub faults: Vec<Fault>,
}

impl Schedule {
    /// Faults that a run must get over.
    pub fn random(rng: &mut Rng, supply: Supply, workers: usize, strategy: Strategy) -> Schedule {
        let share_a_name = rng.bool();
        let are_expected = workers == 1 || (share_a_name && supply == Supply::Stores) || rng.bool();
        let (has_short_turns, faults) = (rng.clone().u8(..4) > 0, Vec::new());
        let mut schedule = Schedule {
            supply,
            workers,
            share_a_name,
            are_expected,
            strategy,
            has_short_turns,
            faults,
        };
        let survivor = rng.usize(..workers);
        for number in 0..rng.usize(1..=MOST_FAULTS) {
            let fault = schedule.random_fault(rng, survivor, number == 0);
            schedule.faults.push(fault);
        }
        schedule
    }

    fn random_fault(&self, rng: &mut Rng, survivor: usize, is_first: bool) -> Fault {
        use Phase::*;
        let phases = [
            (Loading, 20),
            (Loading, 3),
            (FirstCounts, 3),
            (Histogram, 6),
            (Breakdown, 6),
            (Derivation, 3),
            (ItemCounts, 5),
            (Recoding, 3),
            (Recoding, 9),
            (Count, 8),
            (Count, 40),
            (Count, 150),
            (Recount, 12),
            (Extend, 20),
            if is_first { (Connecting, 1) } else { (Rejoining, 2) },
        ];
        let (phase, most) = phases[rng.usize(..phases.len())];
        let (phase, most) = self.in_strategy(phase, most);
        let worker = rng.usize(..self.workers);
        let is_needed = self.supply == Supply::Stores
            || worker == survivor
            || (phase == Connecting && self.are_expected);
        let back = Some(Duration::from_millis(rng.u64(..8000))).filter(|_| is_needed || rng.bool());
        let harm = match rng.usize(..14) {
            0..=1 => Harm::Freeze { back },
            2..=3 => Harm::Partition { back },
            4 => Harm::Stall,
            5..=6 if is_first => {
                let phase = if rng.bool() { Loading } else { Recoding };
                return Fault { phase, at_reply: false, after: 0, worker, harm: Harm::Slow };
            }
            7 if phase != Connecting => Harm::Outage,
            10..=11 => Harm::ThinLink,
            12..=13 if phase != Connecting => {
                let lasts = Duration::from_secs(rng.u64(1..PATIENCE.as_secs()));
                Harm::Hang { lasts: Some(lasts).filter(|_| is_needed || rng.bool()) }
            }
            _ => Harm::Crash { back, moves: rng.bool() },
        };
        let at_reply = rng.bool() && !matches!(phase, Derivation | Extend);
        Fault { phase, at_reply, after: rng.usize(..most), worker, harm }
    }

    /// Adds a fault that ends the run, if its phase comes. It strikes at the first request of
    /// that phase, which every worker has yet to answer.
    pub fn add_doom(&mut self, rng: &mut Rng) {
        use Phase::*;
        let doom = match rng.usize(..5) {
            0 if self.supply != Supply::Pipes => Doom::Tampered,
            1 => Doom::Poison,
            2 => Doom::Upgraded,
            3 => Doom::Stuck,
            _ => Doom::Gone,
        };
        let phases = [Loading, FirstCounts, Histogram, Derivation, ItemCounts, Recoding, Count];
        // Until all is loaded, there is nothing for changed baskets to differ from.
        let first = if doom == Doom::Tampered { 2 } else { 0 };
        let (phase, worker) = (phases[rng.usize(first..phases.len())], rng.usize(..self.workers));
        let (phase, _) = self.in_strategy(phase, 0);
        self.faults.push(Fault {
            phase,
            at_reply: false,
            after: 0,
            worker,
            harm: Harm::Doom(doom),
        });
    }

    pub fn add_coordinator_death(&mut self, rng: &mut Rng) {
        let (phase, most) = self.in_strategy(Phase::Count, 40 * self.workers);
        let (after, harm) = (rng.usize(..most), Harm::Doom(Doom::CoordinatorKilled));
        self.faults.push(Fault { phase, at_reply: false, after, worker: 0, harm });
    }

    /// What takes the place of a phase of counting, and of `most` of its messages.
    fn in_strategy(&self, phase: Phase, most: usize) -> (Phase, usize) {
        match phase {
            _ if self.supply == Supply::Stores || self.strategy == Strategy::Counts => {
                (phase, most)
            }
            Phase::Count => (Phase::Search, most / 4),
            Phase::Recount => (Phase::Packing, most / 4),
            Phase::Extend => (Phase::Briefing, most / 2),
            _ => (phase, most),
        }
    }
}
