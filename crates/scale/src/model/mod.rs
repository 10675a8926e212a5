//! Predicts the time of clusters that were not measured.
//!
//! The laws are first fitted on the smaller runs alone, and checked against the runs on all the
//! baskets. That shows how they fare beyond what they have seen. They are then fitted again on every
//! run, since some costs show only in the largest.

mod check;
mod fit;
mod law;
#[cfg(test)]
mod tests;

pub use check::{Check, Comparison};
pub use law::{Cost, Laws, Setting};

use cobasket_patterns::Strategy;

use crate::study::Sample;
use crate::{Experiment, Placement, Study, Workers, metrics};

/// The clusters that are predicted.
pub const WORKER_COUNTS: [usize; 8] = [8, 16, 32, 64, 128, 256, 512, 1024];

/// Where the search for the coordinator's limit ends.
pub const MOST_WORKERS: usize = 4096;

/// The job and the network to predict for.
#[derive(Clone, Copy)]
pub struct Scenario {
    /// How many baskets.
    pub baskets: u64,
    /// The speed of the coordinator's link.
    pub megabits_a_second: f64,
    /// The time of a round trip.
    pub latency_milliseconds: f64,
}

/// A model that was fitted to a study.
pub struct Forecast {
    pub(crate) scenario: Scenario,
    pub(crate) laws: Laws,
    /// The threads of each worker.
    pub(crate) threads: f64,
    pub(crate) tasks: f64,
    /// False if the system reports no peak memory, or if workers kept their peaks from run to run.
    pub(crate) knows_memory: bool,
    /// The first fit, compared with each run that was held out of it.
    pub(crate) checks: Vec<Check>,
}

/// Modelled seconds. They are added as if none overlapped.
pub struct Times {
    pub workers: f64,
    pub coordinator: f64,
    pub link: f64,
    pub latency: f64,
}

/// The fewest workers that the coordinator cannot keep up with.
#[derive(Debug, PartialEq)]
pub struct Limit {
    pub workers: usize,
    /// `CPU` or `link`.
    pub cause: &'static str,
}

/// Why a study gives no model.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NoModel {
    /// The terms of a law could not be told apart.
    #[error(
        "There is no model. It needs size-up and scale-up, with three or more --worker-counts."
    )]
    TooFewSettings,
    /// The cost of a basket, from which the model extrapolates, is lost in the noise.
    #[error(
        "There is no model. Fixed costs outweigh the baskets in these runs; try more --baskets."
    )]
    TooFewBaskets,
}

impl Forecast {
    /// Fits the model.
    pub fn new(study: &Study, scenario: Scenario) -> Result<Forecast, NoModel> {
        let (fitted, held_out) = split(study);
        let varies = |figure: fn(&Sample) -> u64| {
            fitted.windows(2).any(|pair| figure(pair[0]) != figure(pair[1]))
        };
        let has_sizes = study.plan.experiments.contains(&Experiment::SizeUp);
        if !has_sizes || !varies(Sample::baskets) || !varies(|it| it.point.workers as u64) {
            return Err(NoModel::TooFewSettings);
        }
        let (laws, run) = (Laws::fit(&fitted), held_out[0].typical());
        let cpu = |baskets| {
            let alone = Setting { workers: 1, baskets, placement: Placement::Held, crowding: 0.0 };
            laws.predict(Cost::WorkerCpu, alone)
        };
        let largest = fitted.iter().map(|it| Setting::of(it).shard()).max();
        if cpu(largest.unwrap_or(0)) <= 2.0 * cpu(0) {
            return Err(NoModel::TooFewBaskets);
        }
        let trial = Forecast {
            scenario,
            laws,
            threads: metrics::threads(run) as f64 / run.workers.len() as f64,
            tasks: run.tasks as f64,
            knows_memory: matches!(study.site.workers, Workers::Local)
                && metrics::worker_memory(run) > 0.0,
            checks: Vec::new(),
        };
        let checks = held_out.iter().map(|sample| Check::new(&trial, sample)).collect();
        Ok(Forecast { laws: Laws::fit(&[fitted, held_out].concat()), checks, ..trial })
    }

    /// The scenario on this many workers.
    pub(crate) fn setting(&self, workers: usize, placement: Placement) -> Setting {
        Setting { workers, baskets: self.scenario.baskets, placement, crowding: 0.0 }
    }

    pub(crate) fn slowest_worker_cpu(&self, setting: Setting) -> f64 {
        self.laws.predict(Cost::WorkerCpu, setting) * (1.0 + self.laws.predict(Cost::Lag, setting))
    }

    pub(crate) fn worker_memory(&self, setting: Setting) -> Option<f64> {
        self.knows_memory.then(|| self.laws.predict(Cost::WorkerMemory, setting))
    }

    pub(crate) fn times(&self, setting: Setting) -> Times {
        let Scenario { megabits_a_second, latency_milliseconds, .. } = self.scenario;
        let cost = |cost| self.laws.predict(cost, setting);
        Times {
            workers: self.slowest_worker_cpu(setting) / self.threads,
            coordinator: cost(Cost::CoordinatorCpu),
            link: cost(Cost::Bytes) * 8.0 / (megabits_a_second * 1e6),
            latency: cost(Cost::Rounds) * latency_milliseconds / 1e3 / self.tasks,
        }
    }

    /// Where the coordinator becomes the limit. `None` if that is beyond [`MOST_WORKERS`].
    pub(crate) fn limit(&self, placement: Placement) -> Option<Limit> {
        (1..=MOST_WORKERS).find_map(|workers| {
            let times = self.times(self.setting(workers, placement));
            let cause = if times.coordinator >= times.link { "CPU" } else { "link" };
            (times.coordinator.max(times.link) >= times.workers).then_some(Limit { workers, cause })
        })
    }
}

impl Times {
    pub fn total(&self) -> f64 {
        self.workers + self.coordinator + self.link + self.latency
    }
}

/// The samples for the first fit, and those to check against.
pub fn split(study: &Study) -> (Vec<&Sample>, Vec<&Sample>) {
    let is_modelled = |sample: &&Sample| {
        sample.point.support == study.plan.support && sample.point.strategy == Strategy::Counts
    };
    study
        .samples
        .iter()
        .filter(is_modelled)
        .partition(|sample| sample.point.baskets != study.plan.data.baskets())
}
