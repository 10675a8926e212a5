//! Where the time of a pass goes.

use std::mem::take;
use std::time::Duration;

use cobasket_patterns::{Cost, WorkerShare};

/// What a worker spent on some requests, by its own clocks.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    /// Its CPU time.
    pub cpu: Duration,
    /// From each request's arrival to the reply, which includes waiting for a thread.
    pub held: Duration,
    /// The number of replies.
    pub replies: u64,
}

impl Spent {
    /// Adds the time of more requests.
    pub fn add(&mut self, more: Spent) {
        self.cpu += more.cpu;
        self.held += more.held;
        self.replies += more.replies;
    }
}

/// Bytes of messages.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    /// To workers.
    pub sent: u64,
    /// From workers.
    pub received: u64,
}

/// What it took to have a worker search a branch, besides the search.
#[derive(Clone, Copy, Default)]
pub struct Trip {
    /// The worker's place among those of the search.
    pub worker: usize,
    /// The time for which the task had waited for a branch.
    pub waiting: Duration,
    /// The time for which the branch and its tree were on their way.
    pub network: Duration,
    /// Their bytes.
    pub traffic: Traffic,
}

/// What some rounds took. Times add up over search tasks, so they can exceed the time on the clock.
#[derive(Clone, Default)]
pub struct Effort {
    /// All of the search tasks' time.
    pub in_all: Duration,
    /// The part of that spent on sending requests and awaiting replies.
    pub asking: Duration,
    /// The part of that for which the slowest worker had the requests,
    with_slowest: Duration,
    /// and for which the average worker had them.
    with_average: Duration,
    /// The CPU time of each shard.
    cpu: Vec<Duration>,
    round_trips: u64,
    /// The bytes of the requests and replies.
    pub traffic: Traffic,
}

impl Effort {
    /// Records what each shard spent on one round.
    pub fn end_round(&mut self, shards: impl ExactSizeIterator<Item = Spent>) {
        let count = shards.len();
        self.cpu.resize(self.cpu.len().max(count), Duration::ZERO);
        let (mut longest, mut all, mut trips) = (Duration::ZERO, Duration::ZERO, 0);
        for (cpu, spent) in self.cpu.iter_mut().zip(shards) {
            *cpu += spent.cpu;
            (longest, all) = (longest.max(spent.held), all + spent.held);
            trips = spent.replies.max(trips);
        }
        self.with_slowest += longest;
        self.with_average += all / count.max(1) as u32;
        self.round_trips += trips;
    }

    /// Records the CPU time that a worker spent on a branch.
    pub(crate) fn record_work(&mut self, worker: usize, cpu: Duration) {
        self.cpu.resize(self.cpu.len().max(worker + 1), Duration::ZERO);
        let Effort { in_all, asking, with_slowest, with_average, .. } = self;
        for time in [&mut self.cpu[worker], in_all, asking, with_slowest, with_average] {
            *time += cpu;
        }
    }

    pub(crate) fn record_trip(&mut self, Trip { waiting, network, traffic, .. }: Trip) {
        let asking = waiting + network;
        let (in_all, with_slowest, round_trips) = (asking, waiting, 1);
        self.absorb(&mut Effort {
            in_all,
            asking,
            with_slowest,
            round_trips,
            traffic,
            ..Effort::default()
        });
    }

    /// Moves the figures of `other` into these.
    pub fn absorb(&mut self, other: &mut Effort) {
        self.in_all += take(&mut other.in_all);
        self.asking += take(&mut other.asking);
        self.with_slowest += take(&mut other.with_slowest);
        self.with_average += take(&mut other.with_average);
        self.round_trips += take(&mut other.round_trips);
        self.traffic.sent += take(&mut other.traffic.sent);
        self.traffic.received += take(&mut other.traffic.received);
        self.cpu.resize(self.cpu.len().max(other.cpu.len()), Duration::ZERO);
        self.cpu.iter_mut().zip(other.cpu.drain(..)).for_each(|(cpu, more)| *cpu += more);
    }

    /// The seconds for which it kept workers with this many threads busy.
    pub fn counting(&self, threads: usize) -> f64 {
        self.cpu.iter().sum::<Duration>().as_secs_f64() / threads.max(1) as f64
    }

    /// The cost of a pass that took `seconds` on workers with this many threads between them.
    ///
    /// Search tasks overlap, so their waits do not add up to idle time. They only say what it is due to.
    pub fn cost(&self, seconds: f64, threads: usize) -> Cost {
        let idle_for = [
            self.with_slowest.saturating_sub(self.with_average),
            self.asking.saturating_sub(self.with_slowest),
            self.in_all.saturating_sub(self.asking),
        ];
        let cpu = self.cpu.iter().map(Duration::as_secs_f64);
        let cost =
            split(seconds, cpu, threads, idle_for.map(|time| time.as_secs_f64()), self.traffic);
        Cost { rounds: self.round_trips, ..cost }
    }
}

/// The cost of loading and indexing: all that `passes` leave of the run's time and the workers' CPU.
pub fn cost_of_loading(
    seconds: f64,
    traffic: Traffic,
    coordinator_seconds: f64,
    workers: &[WorkerShare],
    passes: &Cost,
) -> Cost {
    let all: f64 = workers.iter().map(|worker| worker.usage.cpu_seconds).sum();
    let share = (1.0 - passes.worker_cpu_seconds / all).max(0.0);
    let cpu = workers.iter().map(|worker| worker.usage.cpu_seconds * share);
    let threads: usize = workers.iter().map(|worker| worker.threads).sum();
    let busy = cpu.clone().zip(workers).map(|(cpu, worker)| cpu / worker.threads.max(1) as f64);
    let (slowest, average) = (busy.fold(0.0, f64::max), all * share / threads.max(1) as f64);
    let network = match traffic.received {
        0 => 0.0,
        _ => seconds - slowest - coordinator_seconds,
    };
    let idle_for = [slowest - average, network, coordinator_seconds].map(|time| time.max(0.0));
    split(seconds, cpu, threads, idle_for, traffic)
}

/// Shares out the time for which workers were idle as `idle_for` does: to waiting for slower
/// workers, to the network and to the coordinator.
fn split(
    seconds: f64,
    cpu: impl ExactSizeIterator<Item = f64> + Clone,
    threads: usize,
    idle_for: [f64; 3],
    traffic: Traffic,
) -> Cost {
    let (all, slowest) = (cpu.clone().fold(0.0, |a, b| a + b), cpu.clone().fold(0.0, f64::max));
    let counting = seconds.min(all / threads.max(1) as f64);
    let idle = (seconds - counting) / idle_for.iter().sum::<f64>().max(1e-9);
    let [waiting, network, _] = idle_for.map(|time| time * idle);
    Cost {
        seconds,
        counting_seconds: counting,
        waiting_seconds: waiting,
        network_seconds: network,
        coordinator_seconds: (seconds - counting - waiting - network).max(0.0),
        worker_cpu_seconds: all,
        slowest_worker_cpu_seconds: slowest,
        skew: if all > 0.0 { slowest * cpu.len() as f64 / all } else { 1.0 },
        rounds: 0,
        bytes_sent: traffic.sent,
        bytes_received: traffic.received,
    }
}

#[test]
fn idle_time_goes_to_what_the_tasks_were_waiting_for() {
    let seconds = Duration::from_secs;
    let spent = |cpu| Spent { cpu: seconds(cpu), held: seconds(cpu), replies: 2 };
    let mut effort = Effort { in_all: seconds(10), asking: seconds(7), ..Effort::default() };
    effort.end_round([spent(6), spent(2)].into_iter());
    let cost = effort.cost(7.0, 2);
    let parts = [
        cost.counting_seconds,
        cost.waiting_seconds,
        cost.network_seconds,
        cost.coordinator_seconds,
    ];
    assert_eq!(parts, [4.0, 1.0, 0.5, 1.5]);
    assert_eq!((cost.worker_cpu_seconds, cost.skew, cost.rounds), (8.0, 1.5, 2));
}
