//! The costs of a run, each a short sum of terms with fitted coefficients.

use cobasket_output::Summary;

use super::fit::{Observation, dot, fit};
use crate::study::Sample;
use crate::{Placement, metrics};

/// What the costs depend on, at one support.
#[derive(Clone, Copy)]
pub struct Setting {
    pub workers: usize,
    pub baskets: u64,
    pub placement: Placement,
    /// The share of the workers' threads that wait for a core. No prediction has any.
    pub crowding: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    WorkerCpu,
    /// What the slowest worker takes beyond the mean, as a share of it.
    Lag,
    CoordinatorCpu,
    Bytes,
    Rounds,
    WorkerMemory,
}

/// A term of a cost, with `w` workers, `n` baskets and `m` baskets a worker.
#[derive(Clone, Copy)]
pub enum Term {
    /// 1.
    Fixed,
    /// `m`.
    Shard,
    /// The crowding. Workers that share a core push each other out of its cache.
    Crowded,
    /// `n`. Round trips grow with `m`, and each takes a message to every worker.
    Baskets,
    /// `w`. Each worker sends its labels, and a count of each frequent itemset.
    Workers,
    /// `w / m`. A small shard has a low local threshold, which more itemsets reach by chance.
    Chance,
    /// `n` if the baskets are dealt, and otherwise 0.
    Dealt,
    /// `√(ln w)`, with which the largest of `w` normal errors grows.
    Extreme,
}

/// The coefficients of every cost.
pub struct Laws([Vec<f64>; Cost::ALL.len()]);

impl Cost {
    pub const ALL: [Cost; 6] = [
        Cost::WorkerCpu,
        Cost::Lag,
        Cost::CoordinatorCpu,
        Cost::Bytes,
        Cost::Rounds,
        Cost::WorkerMemory,
    ];

    pub fn terms(self) -> &'static [Term] {
        match self {
            Cost::WorkerCpu => &[Term::Fixed, Term::Shard, Term::Crowded],
            Cost::Rounds | Cost::WorkerMemory => &[Term::Fixed, Term::Shard],
            Cost::Lag => &[Term::Extreme],
            Cost::CoordinatorCpu => {
                &[Term::Fixed, Term::Shard, Term::Baskets, Term::Workers, Term::Chance, Term::Dealt]
            }
            Cost::Bytes => &[Term::Workers, Term::Chance, Term::Dealt],
        }
    }

    fn of(self, run: &Summary) -> f64 {
        match self {
            Cost::WorkerCpu => metrics::mean_worker_cpu(run),
            Cost::Lag => metrics::skew(run) - 1.0,
            Cost::CoordinatorCpu => metrics::coordinator_cpu(run),
            Cost::Bytes => metrics::bytes(run),
            Cost::Rounds => metrics::rounds(run),
            Cost::WorkerMemory => metrics::worker_memory(run),
        }
    }

    fn terms_at(self, setting: Setting) -> Vec<f64> {
        self.terms().iter().map(|term| term.at(setting)).collect()
    }
}

impl Term {
    pub fn symbol(self) -> &'static str {
        match self {
            Term::Fixed => "",
            Term::Shard => "m",
            Term::Crowded => "x",
            Term::Baskets => "wm",
            Term::Workers => "w",
            Term::Chance => "w/m",
            Term::Dealt => "d",
            Term::Extreme => "√ln w",
        }
    }

    /// Baskets are in millions, which keeps the coefficients readable.
    fn at(self, setting: Setting) -> f64 {
        let (workers, baskets) = (setting.workers as f64, setting.baskets as f64 / 1e6);
        match self {
            Term::Fixed => 1.0,
            Term::Shard => baskets / workers,
            Term::Crowded => setting.crowding,
            Term::Baskets => baskets,
            Term::Workers => workers,
            Term::Chance => workers * workers / baskets,
            Term::Dealt if setting.placement == Placement::Dealt => baskets,
            Term::Dealt => 0.0,
            Term::Extreme => workers.ln().sqrt(),
        }
    }
}

impl Setting {
    pub fn of(sample: &Sample) -> Setting {
        let (point, threads) = (sample.point, metrics::threads(sample.typical()) as f64);
        let crowding = sample.cores.map_or(0.0, |cores| (1.0 - cores as f64 / threads).max(0.0));
        Setting {
            workers: point.workers,
            baskets: sample.baskets(),
            placement: point.placement,
            crowding,
        }
    }

    /// The baskets of each worker.
    pub fn shard(self) -> u64 {
        self.baskets / self.workers as u64
    }
}

impl Laws {
    pub fn fit(samples: &[&Sample]) -> Laws {
        let mut shards: Vec<u64> = samples.iter().map(|it| Setting::of(it).shard()).collect();
        shards.sort_unstable();
        // A line needs two sizes.
        let smaller = shards.partition_point(|it| Some(it) < shards.last());
        let middle = shards[((shards.len() - 1) / 2).min(smaller.saturating_sub(1))];
        Laws(Cost::ALL.map(|cost| {
            // A small shard sees few of the labels and fills no buffer, so it lies below the line.
            let is_a_workers = matches!(cost, Cost::WorkerCpu | Cost::WorkerMemory);
            let least = if is_a_workers { middle } else { 0 };
            let used = samples.iter().filter(|it| Setting::of(it).shard() >= least);
            let observe = |sample: &&Sample| {
                let value = sample.median(|run| cost.of(run));
                // A lag matters only as a part of the slowest worker's time.
                let scale = if cost == Cost::Lag { 1.0 + value } else { value };
                Observation { terms: cost.terms_at(Setting::of(sample)), value, scale }
            };
            fit(&used.map(observe).collect::<Vec<_>>())
        }))
    }

    /// A coefficient for each of the cost's terms.
    pub fn coefficients(&self, cost: Cost) -> &[f64] {
        &self.0[cost as usize]
    }

    pub fn predict(&self, cost: Cost, setting: Setting) -> f64 {
        dot(self.coefficients(cost), &cost.terms_at(setting))
    }
}
