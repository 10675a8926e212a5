//! The charts of what was measured. Each function gives the two panels of one figure.

use cobasket_output::Summary;
use cobasket_patterns::Pass;

use super::axis::Axis;
use super::chart::{Chart, Kind, Series, Stack};
use crate::strategies::Contest;
use crate::study::{Sample, Spread};
use crate::units::{MEGABYTE, compact, plain};
use crate::{Study, metrics};

const TIME: &str = "Time (s)";
const WORKERS: &str = "Workers";

/// Keeps the highest marker clear of the frame.
const HEADROOM: f64 = 1.04;

/// More bars would be too thin, so later passes share the last.
const MOST_BARS: usize = 8;

/// What an experiment varies.
type Variable = fn(&Sample) -> f64;

type Figure = fn(&Summary) -> f64;

const BY_WORKERS: Variable = |sample| sample.point.workers as f64;
const BY_BASKETS: Variable = |sample| sample.baskets() as f64;
const BY_SUPPORT: Variable = |sample| sample.point.support.rounded() * 100.0;

pub fn speed_up(study: &Study, samples: &[&Sample]) -> [Chart; 2] {
    let (x, base) = (axis(WORKERS, samples, BY_WORKERS), samples[0]);
    let growth = |sample: &Sample| BY_WORKERS(sample) / BY_WORKERS(base);
    let mut time = times(samples, BY_WORKERS);
    time.extend(ideal_times(samples, BY_WORKERS, base, |it| 1.0 / BY_WORKERS(it)));

    let is_needed = samples.iter().any(|sample| sample.is_oversubscribed());
    let bound =
        |sample: &Sample| is_needed.then(|| sample.gain_over(base, metrics::slowest_worker_cpu));
    let gain = vec![
        line("Measured speed-up", Kind::Measured, samples, BY_WORKERS, |it| study.speed_up(it)),
        line("Ratio of CPU times (not a speed-up)", Kind::Substitute, samples, BY_WORKERS, bound),
        ideal(samples, BY_WORKERS, growth),
    ];
    let y = Axis::doubling("Speed-up", Series::values(&gain));
    [logarithmic("Time", &x, TIME, time), Chart::of_lines("Speed-up", &x, &y, gain)]
}

pub fn size_up(samples: &[&Sample]) -> [Chart; 2] {
    let placements: Vec<_> =
        samples.chunk_by(|a, b| a.point.placement == b.point.placement).collect();
    let (mut time, mut bytes) = (Vec::new(), Vec::new());
    for (pen, samples) in placements.iter().enumerate() {
        let placement = samples[0].point.placement;
        let name = |series: Series| Series {
            label: format!("{}, {placement} baskets", series.label),
            pen,
            ..series
        };
        time.extend(times(samples, BY_BASKETS).into_iter().map(name));
        bytes.push(name(in_megabytes("Sent and received", samples, BY_BASKETS, metrics::bytes)));
    }
    // Fixed costs weigh least on the largest run, so the line goes through that.
    let (main, largest) = (placements[0], placements[0][placements[0].len() - 1]);
    time.extend(ideal_times(main, BY_BASKETS, largest, BY_BASKETS));
    let x = axis("Baskets", main, BY_BASKETS);
    [logarithmic("Time", &x, TIME, time), logarithmic("Traffic", &x, "Messages (MB)", bytes)]
}

pub fn scale_up(samples: &[&Sample]) -> [Chart; 2] {
    let x = axis(WORKERS, samples, BY_WORKERS);
    let mut time = times(samples, BY_WORKERS);
    time.extend(ideal_times(samples, BY_WORKERS, samples[0], |_| 1.0));
    let cpu = vec![measured("Coordinator", samples, BY_WORKERS, metrics::coordinator_cpu)];
    [linear("Time", &x, TIME, time), linear("The coordinator's work", &x, "CPU time (s)", cpu)]
}

pub fn support(samples: &[&Sample]) -> [Chart; 2] {
    let x = Axis::at("Minimum support (%)", &settings(samples, BY_SUPPORT), plain);
    let found = vec![measured("Frequent itemsets", samples, BY_SUPPORT, |it| it.itemsets as f64)];
    [
        linear("Time", &x, TIME, times(samples, BY_SUPPORT)),
        logarithmic("The answer", &x, "Itemsets", found),
    ]
}

pub fn strategies(contest: &Contest<'_>) -> [Chart; 2] {
    let x = axis(WORKERS, &contest.series[0], BY_WORKERS);
    let (kind, y) = match contest.is_by_clock {
        true => (Kind::Measured, TIME),
        false => (Kind::Substitute, "CPU time (s)"),
    };
    let (mut time, mut bytes) = (Vec::new(), Vec::new());
    for (pen, samples) in contest.series.iter().enumerate() {
        let label = &format!("Strategy {}", samples[0].point.strategy);
        let seconds = |sample: &Sample| Some(sample.spread(contest.time()));
        time.push(Series { pen, ..line(label, kind, samples, BY_WORKERS, seconds) });
        bytes.push(Series { pen, ..in_megabytes(label, samples, BY_WORKERS, metrics::bytes) });
    }
    [logarithmic("Time", &x, y, time), logarithmic("Traffic", &x, "Messages (MB)", bytes)]
}

/// The passes of `reference`, and the whole runs of `samples`.
pub fn shares(reference: &Sample, samples: &[&Sample]) -> [Chart; 2] {
    let passes = &reference.typical().passes;
    let (early, late) = passes.split_at(passes.len().min(MOST_BARS - 1));
    let stack = |label: String, passes: &[Pass], sample: &Sample| Stack {
        label: label + if sample.is_oversubscribed() { "†" } else { "" },
        parts: std::array::from_fn(|part| {
            passes.iter().map(|pass| metrics::time_parts(pass)[part]).sum()
        }),
        is_faint: sample.is_oversubscribed(),
    };
    let of_length = |passes: &[Pass]| {
        let more = if passes.len() > 1 { "+" } else { "" };
        stack(format!("{}{more}", passes[0].length), passes, reference)
    };
    let by_pass = early.chunks(1).chain(late.chunks(late.len().max(1))).map(of_length);
    let whole = |it: &&Sample| stack(it.point.workers.to_string(), &it.typical().passes, it);
    [
        Chart::of_bars("By pass", [TIME, "Pass"], &metrics::TIME_PARTS, by_pass.collect()),
        Chart::of_bars(
            "By workers",
            [TIME, WORKERS],
            &metrics::TIME_PARTS,
            samples.iter().map(whole).collect(),
        ),
    ]
}

pub fn resources(samples: &[&Sample]) -> [Chart; 2] {
    let x = axis(WORKERS, samples, BY_WORKERS);
    let pair = |figures: [(&str, Figure); 2]| {
        let series =
            figures.map(|(label, figure)| in_megabytes(label, samples, BY_WORKERS, figure));
        series.into_iter().enumerate().map(|(pen, it)| Series { pen, ..it }).collect()
    };
    let traffic = pair([
        ("From workers", |run| metrics::total(run, |cost| cost.bytes_received) as f64),
        ("To workers", |run| metrics::total(run, |cost| cost.bytes_sent) as f64),
    ]);
    let memory = pair([
        ("Largest worker", metrics::worker_memory),
        ("Coordinator", metrics::coordinator_memory),
    ]);
    [
        logarithmic("Traffic", &x, "Messages (MB)", traffic),
        linear("Memory", &x, "Peak memory (MB)", memory),
    ]
}

fn logarithmic(title: &str, x: &Axis, y: &'static str, series: Vec<Series>) -> Chart {
    Chart::of_lines(title, x, &Axis::around(y, Series::values(&series)), series)
}

fn linear(title: &str, x: &Axis, y: &'static str, series: Vec<Series>) -> Chart {
    Chart::of_lines(
        title,
        x,
        &Axis::up_to(y, Series::values(&series).fold(0.0, f64::max) * HEADROOM),
        series,
    )
}

/// Wall-clock time where there were cores enough. If any point had too few, also CPU time, so that
/// the two can be compared.
fn times(samples: &[&Sample], x: Variable) -> Vec<Series> {
    let is_needed = samples.iter().any(|sample| sample.is_oversubscribed());
    let clock = |it: &Sample| (!it.is_oversubscribed()).then(|| it.spread(metrics::clock));
    let cpu = |it: &Sample| is_needed.then(|| it.spread(metrics::slowest_worker_cpu));
    vec![
        line("Measured time", Kind::Measured, samples, x, clock),
        line("Slowest worker's CPU time", Kind::Substitute, samples, x, cpu),
    ]
}

/// An ideal line for each of the [`times`], through the `anchor`, in proportion to `shape`.
fn ideal_times(samples: &[&Sample], x: Variable, anchor: &Sample, shape: Variable) -> Vec<Series> {
    let clock = (!anchor.is_oversubscribed()).then(|| anchor.median(metrics::clock));
    let is_needed = samples.iter().any(|sample| sample.is_oversubscribed());
    let cpu = is_needed.then(|| anchor.median(metrics::slowest_worker_cpu));
    let line = |(time, label): (f64, &str)| Series {
        label: label.to_owned(),
        ..ideal(samples, x, |sample| time * shape(sample) / shape(anchor))
    };
    clock.into_iter().chain(cpu).zip(["Ideal", ""]).map(line).collect()
}

fn line(
    label: &str,
    kind: Kind,
    samples: &[&Sample],
    x: Variable,
    y: impl Fn(&Sample) -> Option<Spread>,
) -> Series {
    let points = samples.iter().filter_map(|sample| Some((x(sample), y(sample)?))).collect();
    Series { label: label.to_owned(), kind, pen: 0, points }
}

fn measured(label: &str, samples: &[&Sample], x: Variable, y: impl Fn(&Summary) -> f64) -> Series {
    line(label, Kind::Measured, samples, x, |sample| Some(sample.spread(&y)))
}

fn in_megabytes(label: &str, samples: &[&Sample], x: Variable, y: Figure) -> Series {
    measured(label, samples, x, |run| y(run) / MEGABYTE)
}

fn ideal(samples: &[&Sample], x: Variable, y: impl Fn(&Sample) -> f64) -> Series {
    Series::exact("Ideal", Kind::Reference, samples.iter().map(|sample| (x(sample), y(sample))))
}

fn axis(title: &'static str, samples: &[&Sample], x: Variable) -> Axis {
    Axis::at(title, &settings(samples, x), compact)
}

fn settings(samples: &[&Sample], x: Variable) -> Vec<f64> {
    samples.iter().map(|sample| x(sample)).collect()
}
