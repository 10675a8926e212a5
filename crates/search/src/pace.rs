//! How a search is cut up, which never changes its result.

use std::time::Duration;

use cobasket_common::{Count, MAX_CANDIDATES, Unit};

/// About the time for which one request keeps a worker's thread busy.
const REQUEST_TIME: Duration = Duration::from_millis(5);

/// The most search tasks that are added to fill the waits on a slow network.
const MOST_SPARE_TASKS: usize = 16;

/// The memory that a search task needs on the coordinator, and on each worker.
const BYTES_FOR_A_TASK: u64 = 8 << 20;

/// The memory of a tally on a worker, with its packed copy.
const BYTES_FOR_A_TALLY: u64 = 24;

/// The memory of a tally on the coordinator: packed, unpacked, and among the sums.
const BYTES_FOR_A_SUMMED_TALLY: u64 = 64;

/// The sizes of the pieces of a search.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The threads of all workers.
    pub threads: usize,
    /// Independent parts of the search in progress at once.
    pub tasks: usize,
    /// A level is broadcast once it has this many members,
    pub level_members: usize,
    /// or once their counts (less for dense ones) add up to this, which bounds its memory on the workers.
    pub level_counts: u64,
    /// The least number of ranges of first items, to even out the load of the search tasks.
    pub least_ranges: u64,
    /// A level holds the counts of at least this many ranges' first items.
    pub ranges_in_a_level: u64,
    /// The most tallies that a reply can hold, unless a single row has more.
    pub tallies: u64,
    /// The same for the replies of all workers to one request.
    pub all_tallies: u64,
    /// The number of workers.
    pub workers: u64,
    /// A task keeps its branch for at least this long, even if others are idle.
    pub least_turn: Duration,
    /// Whether requests cross a network.
    pub is_remote: bool,
}

/// What a worker says that it has.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// The threads that it counts on.
    pub threads: usize,
    /// Its memory limit in bytes.
    pub memory: u64,
    /// How long it took to answer its first message.
    pub round_trip: Duration,
}

impl Pace {
    /// A request costs no more than a call, so levels are kept small enough to stay in cache.
    pub fn embedded() -> Pace {
        let roomy = Pace {
            threads: rayon::current_num_threads(),
            tasks: rayon::current_num_threads(),
            level_members: 1 << 9,
            level_counts: 1 << 18,
            least_ranges: 64 * rayon::current_num_threads() as u64,
            ranges_in_a_level: 16,
            tallies: 1 << 21,
            all_tallies: u64::MAX,
            workers: 1,
            least_turn: Duration::from_millis(1),
            is_remote: false,
        };
        roomy.within(cobasket_memory::limit(), cobasket_memory::limit())
    }

    /// Each request waits on the network, so levels are large, and spare search tasks fill the waits.
    /// Each also costs the coordinator a message to every worker, so more workers get fewer ranges.
    pub fn remote(workers: &[Capacity]) -> Pace {
        let threads = workers.iter().map(|worker| worker.threads).max().unwrap_or(1);
        let memory = workers.iter().map(|worker| worker.memory).min().unwrap_or(u64::MAX);
        let round_trip = workers.iter().map(|worker| worker.round_trip).min().unwrap_or_default();
        let spare = (round_trip.div_duration_f64(REQUEST_TIME) as usize).min(MOST_SPARE_TASKS);
        let busy_tasks = 2 * threads + 1;
        // Where requests are cheap, smaller levels stay in the workers' caches.
        let size = (workers.len() / 4).max(1 + spare).min(4);
        let roomy = Pace {
            threads: workers.iter().map(|worker| worker.threads).sum(),
            tasks: (busy_tasks + spare).min(256),
            level_members: size << 13,
            level_counts: (1 + 2 * spare as u64).min(8) << 18,
            least_ranges: (busy_tasks * (16 * threads / workers.len().max(1)).clamp(1, 16)) as u64,
            ranges_in_a_level: 2,
            tallies: MAX_CANDIDATES as u64 / 2,
            all_tallies: u64::MAX,
            workers: workers.len().max(1) as u64,
            least_turn: 10 * (REQUEST_TIME + round_trip),
            is_remote: true,
        };
        roomy.within(cobasket_memory::limit(), memory)
    }

    /// Cuts the sizes down to fit the memory limit of this process and that of each worker.
    ///
    /// A level takes a small share, as a search task holds one for each length. A reply may take a large
    /// one, as few come near their bound.
    fn within(self, here: u64, on_a_worker: u64) -> Pace {
        let least = here.min(on_a_worker);
        let tasks = (self.tasks as u64).min(least / BYTES_FOR_A_TASK).max(1);
        let tallies = on_a_worker / 16 / tasks / BYTES_FOR_A_TALLY;
        Pace {
            tasks: tasks as usize,
            level_members: (self.level_members as u64).min(least / 8192 / tasks).max(1) as usize,
            level_counts: self.level_counts.min(on_a_worker / 256 / tasks).max(1) * self.workers,
            tallies: self.tallies.min(tallies).max(1),
            all_tallies: (here / 4 / tasks / BYTES_FOR_A_SUMMED_TALLY).max(1),
            ..self
        }
    }

    /// The same pace where one basket adds `unit` to a count.
    pub fn in_unit(self, unit: Unit) -> Pace {
        Pace { level_counts: unit.times(Count(self.level_counts)).0, ..self }
    }

    /// The most candidates of one request, were every worker to report them all.
    pub fn candidates(&self) -> u64 {
        self.tallies.min(self.all_tallies / self.workers).max(1)
    }
}

#[test]
fn the_replies_of_all_tasks_fit_the_coordinator_however_large_the_workers_are() {
    let workers = [Capacity { threads: 64, memory: 1 << 40, round_trip: Duration::ZERO }; 20];
    let pace = Pace::remote(&workers).within(256 << 20, 1 << 40);
    assert_eq!(pace.tasks, 32);
    assert!(pace.candidates() * 32 * 20 * BYTES_FOR_A_SUMMED_TALLY <= 64 << 20);
}
