//! Figures that are worked out from the summary of a run.
//!
//! A function from a summary to `f64` can be tabulated, drawn or modelled.

use cobasket_output::Summary;
use cobasket_patterns::{Cost, Pass};

/// The names of the [`time_parts`].
pub const TIME_PARTS: [&str; 4] = ["Counting", "Waiting", "Network", "Coordinator"];

/// The four parts that add up to the seconds of a pass.
pub fn time_parts(Pass { cost, .. }: &Pass) -> [f64; 4] {
    [cost.counting_seconds, cost.waiting_seconds, cost.network_seconds, cost.coordinator_seconds]
}

pub fn clock(run: &Summary) -> f64 {
    run.seconds
}

pub fn slowest_worker_cpu(run: &Summary) -> f64 {
    run.workers.iter().map(|worker| worker.usage.cpu_seconds).fold(0.0, f64::max)
}

pub fn mean_worker_cpu(run: &Summary) -> f64 {
    run.workers.iter().map(|it| it.usage.cpu_seconds).sum::<f64>() / run.workers.len() as f64
}

pub fn skew(run: &Summary) -> f64 {
    // A run may be too short for the system to have charged any time.
    (slowest_worker_cpu(run) / mean_worker_cpu(run)).max(1.0)
}

pub fn coordinator_cpu(run: &Summary) -> f64 {
    run.coordinator.cpu_seconds
}

/// The CPU time of the slowest worker over its threads, and that of the coordinator before it
/// writes. It stands in for the time of a run on enough cores.
pub fn critical_cpu(run: &Summary) -> f64 {
    let each = run.workers.iter().map(|it| it.usage.cpu_seconds / it.threads.max(1) as f64);
    each.fold(0.0, f64::max) + run.coordinating_cpu_seconds
}

pub fn bytes(run: &Summary) -> f64 {
    total(run, |cost| cost.bytes_sent + cost.bytes_received) as f64
}

pub fn rounds(run: &Summary) -> f64 {
    total(run, |cost| cost.rounds) as f64
}

/// The highest peak memory of any worker.
pub fn worker_memory(run: &Summary) -> f64 {
    run.workers.iter().filter_map(|it| it.usage.peak_memory_bytes).max().unwrap_or(0) as f64
}

pub fn coordinator_memory(run: &Summary) -> f64 {
    run.coordinator.peak_memory_bytes.unwrap_or(0) as f64
}

/// The threads of all workers together.
pub fn threads(run: &Summary) -> usize {
    run.workers.iter().map(|worker| worker.threads).sum()
}

/// The sum of a figure over all passes.
pub fn total(run: &Summary, figure: impl Fn(&Cost) -> u64) -> u64 {
    run.passes.iter().map(|pass| figure(&pass.cost)).sum()
}
