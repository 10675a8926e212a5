//! Every run and every pass, as CSV. No cell holds text of the user's.

use std::io::{self, Write};

use clap::ValueEnum;
use cobasket_patterns::{Pass, Strategies};
use serde::Serialize;

use crate::site::Run;
use crate::study::Sample;
use crate::{Experiment, Placement, Study, metrics};

/// The columns that both files start with.
#[derive(Serialize)]
struct RunColumns {
    /// The run's place in the order of running, from 1.
    run: usize,
    experiments: String,
    workers: usize,
    baskets: u64,
    support: f64,
    placement: Placement,
    repeat: usize,
    workers_outnumber_cores: bool,
}

#[derive(Serialize)]
struct Outcome {
    worker_threads: usize,
    cores: Option<usize>,
    clock_seconds: f64,
    measured_speed_up: Option<f64>,
    slowest_worker_cpu_seconds: f64,
    mean_worker_cpu_seconds: f64,
    skew: f64,
    coordinator_cpu_seconds: f64,
    bytes_sent: u64,
    bytes_received: u64,
    rounds: u64,
    #[serde(rename = "lanes")]
    tasks: usize,
    worker_peak_memory_bytes: u64,
    coordinator_peak_memory_bytes: u64,
    itemsets: u64,
    digest: String,
    /// What the workers divided.
    strategy: Option<Strategies>,
    coordinating_cpu_seconds: f64,
}

/// The columns of a pass before its cost. CSV has no way to flatten a [`Pass`].
#[derive(Serialize)]
struct PassCounts {
    length: usize,
    candidates: u64,
    frequent: u64,
}

/// Writes a row for each run.
pub fn write_runs(study: &Study, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for (sample, repeat, Run { summary, digest }) in in_order(study) {
        let base = || study.samples_of(Experiment::SpeedUp)[0].median(metrics::clock);
        let outcome = Outcome {
            worker_threads: metrics::threads(summary),
            cores: sample.cores,
            clock_seconds: summary.seconds,
            measured_speed_up: study.speed_up(sample).map(|_| base() / summary.seconds),
            slowest_worker_cpu_seconds: metrics::slowest_worker_cpu(summary),
            mean_worker_cpu_seconds: metrics::mean_worker_cpu(summary),
            skew: metrics::skew(summary),
            coordinator_cpu_seconds: metrics::coordinator_cpu(summary),
            bytes_sent: metrics::total(summary, |cost| cost.bytes_sent),
            bytes_received: metrics::total(summary, |cost| cost.bytes_received),
            rounds: metrics::total(summary, |cost| cost.rounds),
            tasks: summary.tasks,
            worker_peak_memory_bytes: metrics::worker_memory(summary) as u64,
            coordinator_peak_memory_bytes: metrics::coordinator_memory(summary) as u64,
            itemsets: summary.itemsets,
            digest: format!("{digest:032x}"),
            strategy: summary.strategy,
            coordinating_cpu_seconds: summary.coordinating_cpu_seconds,
        };
        csv.serialize((setting(study, sample, repeat), outcome))?;
    }
    csv.flush()
}

/// Writes a row for each pass of each run.
pub fn write_passes(study: &Study, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    for (sample, repeat, run) in in_order(study) {
        let setting = setting(study, sample, repeat);
        for &Pass { length, candidates, frequent, cost, .. } in &run.summary.passes {
            csv.serialize((&setting, PassCounts { length, candidates, frequent }, cost))?;
        }
    }
    csv.flush()
}

fn in_order(study: &Study) -> impl Iterator<Item = (&Sample, usize, &Run)> {
    let round = |repeat| study.samples.iter().map(move |it| (it, repeat, &it.runs[repeat]));
    (0..study.plan.repeats).flat_map(round)
}

fn setting(study: &Study, sample: &Sample, repeat: usize) -> RunColumns {
    let point = sample.point;
    let has_it =
        |&&it: &&Experiment| study.plan.points_of(it, study.fixed_workers).contains(&point);
    let experiments = Experiment::value_variants().iter().filter(has_it).map(ToString::to_string);
    let place = study.samples.iter().take_while(|other| other.point != point).count();
    RunColumns {
        run: repeat * study.samples.len() + place + 1,
        experiments: experiments.collect::<Vec<_>>().join(" "),
        workers: point.workers,
        baskets: sample.baskets(),
        support: point.support.rounded(),
        placement: point.placement,
        repeat: repeat + 1,
        workers_outnumber_cores: sample.is_oversubscribed(),
    }
}
