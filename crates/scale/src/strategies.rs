//! Compares the strategies, and finds where each stops scaling.

use cobasket_common::counted;
use cobasket_output::Summary;
use cobasket_patterns::{Strategies, Strategy};

use crate::study::Sample;
use crate::tables::Table;
use crate::units::{megabytes, seconds};
use crate::{Experiment, Study, metrics};

/// More workers still pay if they save this share of the time that they ideally would.
const LEAST_SAVING: f64 = 1.0 / 3.0;

/// The runs of the experiment on strategies.
pub struct Contest<'a> {
    /// Under `counts` and under `search`, each by rising number of workers.
    pub series: [Vec<&'a Sample>; 2],
    /// Whether times are by the clock. If any run had too few cores, all go by CPU time.
    pub is_by_clock: bool,
}

impl<'a> Contest<'a> {
    /// `None` unless it was run, and each run divided what it was asked to.
    pub fn of(study: &'a Study) -> Option<Contest<'a>> {
        let samples = study.samples_of(Experiment::Strategies);
        let is_by_clock = !samples.iter().any(|sample| sample.is_oversubscribed());
        let (search, counts): (Vec<_>, Vec<_>) =
            samples.into_iter().partition(|sample| sample.point.strategy == Strategy::Search);
        let used = |samples: &[&Sample], strategy| {
            !samples.is_empty() && samples.iter().all(|it| it.typical().strategy == Some(strategy))
        };
        (used(&counts, Strategies::Counts) && used(&search, Strategies::Search))
            .then_some(Contest { series: [counts, search], is_by_clock })
    }

    /// The seconds of a run, by which it is compared.
    pub fn time(&self) -> fn(&Summary) -> f64 {
        if self.is_by_clock { metrics::clock } else { metrics::critical_cpu }
    }

    pub fn table(&self) -> Table {
        let row = |sample: &&Sample| {
            vec![
                sample.point.strategy.to_string(),
                sample.point.workers.to_string(),
                seconds(sample.median(self.time())),
                seconds(sample.median(metrics::slowest_worker_cpu)),
                seconds(sample.median(|run| run.coordinating_cpu_seconds)),
                megabytes(sample.median(metrics::bytes)),
            ]
        };
        let time = if self.is_by_clock { "Time\n(s)" } else { "Worker and\ncoordinator (CPU s)" };
        let header = vec![
            "Strategy",
            "Workers",
            time,
            "Slowest worker\n(CPU s)",
            "Coordinator\n(CPU s)",
            "Messages\n(MB)",
        ];
        Table { header, texts: 1, rows: self.series.iter().flatten().map(row).collect() }
    }

    /// A sentence on each strategy, and one on which was the quicker.
    pub fn findings(&self) -> Vec<String> {
        let time = |sample: &Sample| sample.median(self.time());
        let workers = |sample: &Sample| counted(sample.point.workers as u64, "worker");
        let limit = |series: &Vec<&Sample>| {
            let points: Vec<_> = series.iter().map(|it| (it.point.workers, time(it))).collect();
            let (place, strategy) = (last_to_pay(&points), series[0].point.strategy);
            match place + 1 == series.len() {
                true => {
                    format!("--strategy {strategy} still scales at {}.", workers(series[place]))
                }
                false => {
                    format!("--strategy {strategy} stops scaling at {}.", workers(series[place]))
                }
            }
        };
        let mut best = self.series.each_ref().map(|series| {
            *series.iter().min_by(|a, b| time(a).total_cmp(&time(b))).expect("it has a sample")
        });
        best.sort_by(|a, b| time(a).total_cmp(&time(b)));
        let [first, second] = best.map(|it| {
            format!("{} on {} ({} s)", it.point.strategy, workers(it), seconds(time(it)))
        });
        let measure = if self.is_by_clock { "the clock" } else { "CPU time" };
        let limits = self.series.iter().filter(|series| series.len() > 1).map(limit);
        limits.chain([format!("By {measure}, the best was {first}, against {second}.")]).collect()
    }
}

/// The place of the most workers that pay, compared with the last number before them that did.
fn last_to_pay(points: &[(usize, f64)]) -> usize {
    (1..points.len()).fold(0, |best, place| {
        let ((fewer, slower), (more, time)) = (points[best], points[place]);
        let ideal = slower * fewer as f64 / more as f64;
        if slower - time >= LEAST_SAVING * (slower - ideal) { place } else { best }
    })
}

#[test]
fn scaling_stops_where_more_workers_save_little() {
    let stop = |times: [f64; 4]| last_to_pay(&Vec::from_iter([1, 2, 4, 8].into_iter().zip(times)));
    assert_eq!(stop([8.0, 4.0, 2.0, 1.0]), 3);
    assert_eq!(stop([8.0, 5.0, 4.5, 4.4]), 1);
    assert_eq!(stop([8.0, 9.0, 12.0, 20.0]), 0);
    // One slow run does not hide the gain beyond it.
    assert_eq!(stop([8.0, 7.9, 2.5, 2.4]), 2);
}
