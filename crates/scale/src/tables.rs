//! Tables and findings, for the terminal and for the page.

use cobasket_common::{counted, grouped};
use cobasket_output::{lay_out, with_decimals};
use serde::Serialize;

use crate::model::{Check, Comparison, Limit, MOST_WORKERS, WORKER_COUNTS};
use crate::study::{Sample, Spread};
use crate::units::{compact, megabytes, plain, seconds};
use crate::{Experiment, Forecast, Placement, Study, metrics};

/// Stands for a time or a speed-up that the machine could not measure.
pub const UNMEASURED: &str = "–";

#[derive(Serialize)]
pub struct Table {
    /// Lines within a heading are separated by `\n`.
    pub header: Vec<&'static str>,
    /// How many columns at the left hold words.
    pub texts: usize,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn as_text(&self) -> String {
        lay_out(&self.header, self.texts, self.rows.clone(), None)
    }
}

/// A row for each point of each experiment.
pub fn times(study: &Study) -> Table {
    let row = |experiment: Experiment, sample: &Sample| {
        let clock = Some(sample.spread(metrics::clock)).filter(|_| !sample.is_oversubscribed());
        let speed_up = study.speed_up(sample).map(|gain| format!("{:.2}", gain.median));
        let cell = |value: Option<String>| value.unwrap_or_else(|| UNMEASURED.to_owned());
        let range = |it: Spread| format!("{}–{}", seconds(it.least), seconds(it.most));
        vec![
            match experiment {
                Experiment::Strategies => sample.point.strategy.to_string(),
                _ => experiment.to_string(),
            },
            sample.point.placement.to_string(),
            sample.point.workers.to_string(),
            compact(sample.baskets() as f64),
            sample.point.support.to_string(),
            cell(clock.map(|clock| seconds(clock.median))),
            cell(clock.map(range)),
            if experiment == Experiment::SpeedUp { cell(speed_up) } else { String::new() },
            seconds(sample.median(metrics::slowest_worker_cpu)),
        ]
    };
    let rows = study.plan.experiments.iter().flat_map(|&experiment| {
        study.samples_of(experiment).into_iter().map(move |sample| row(experiment, sample))
    });
    let header = vec![
        "Experiment",
        "Data",
        "Workers",
        "Baskets",
        "Support",
        "Time\n(s)",
        "Range\n(s)",
        "Speed-up",
        "Slowest worker\n(CPU s)",
    ];
    Table { header, texts: 2, rows: rows.collect() }
}

/// Says that some runs had too few cores, if they did.
pub fn oversubscription(study: &Study) -> Option<String> {
    let cores = study.samples.iter().find(|sample| sample.is_oversubscribed())?.cores?;
    Some(format!(
        "Where workers outnumber the {}, only CPU time is measured, and no speed-up.",
        counted(cores as u64, "core")
    ))
}

pub fn scenario(forecast: &Forecast) -> String {
    let scenario = forecast.scenario;
    format!(
        "{} baskets, a coordinator's link of {} Mbit/s, and round trips of {} ms",
        grouped(scenario.baskets),
        plain(scenario.megabits_a_second),
        plain(scenario.latency_milliseconds)
    )
}

pub fn predictions(forecast: &Forecast) -> Table {
    let row = |workers: usize| {
        let held = forecast.setting(workers, Placement::Held);
        let dealt = forecast.times(forecast.setting(workers, Placement::Dealt));
        let times = forecast.times(held);
        let spans = [times.total(), times.workers, times.coordinator, times.link, times.latency];
        let mut row = vec![workers.to_string()];
        row.extend(spans.into_iter().chain([dealt.total()]).map(|span| with_decimals(span, 2)));
        row.push(forecast.worker_memory(held).map_or_else(|| UNMEASURED.to_owned(), megabytes));
        row
    };
    let header = vec![
        "Workers",
        "Held:\ntime (s)",
        "Slowest\nworker (s)",
        "Coordinator\nCPU (s)",
        "Link\n(s)",
        "Latency\n(s)",
        "Dealt:\ntime (s)",
        "Memory of a\nworker (MB)",
    ];
    Table { header, texts: 0, rows: WORKER_COUNTS.map(row).into() }
}

/// The worst errors in the two figures that the limit depends on.
pub fn accuracy(forecast: &Forecast) -> String {
    let worst = |figure: fn(&Check) -> Option<Comparison>| {
        forecast.checks.iter().filter_map(figure).map(|it| it.error().abs()).max().unwrap_or(0)
    };
    let others: [fn(&Check) -> Option<Comparison>; 4] =
        [|it| it.time, |it| it.bytes, |it| it.rounds, |it| it.worker_memory];
    format!(
        "On held-out runs, modelled CPU time was off by up to {}% (workers) and {}% (coordinator), and other figures by {}%.",
        worst(|check| check.slowest_worker_cpu),
        worst(|check| check.coordinator_cpu),
        others.map(worst).into_iter().fold(0, i64::max)
    )
}

/// A sentence for each placement.
pub fn limits(forecast: &Forecast) -> [String; 2] {
    [Placement::Held, Placement::Dealt].map(|placement| {
        let finding = match forecast.limit(placement) {
            Some(Limit { workers, cause }) => format!(
                "the coordinator's {cause} becomes the limit at {}",
                counted(workers as u64, "worker")
            ),
            None => format!(
                "the coordinator is not the limit up to {} workers",
                grouped(MOST_WORKERS as u64)
            ),
        };
        format!("With {placement} baskets, {finding} (modelled).")
    })
}
