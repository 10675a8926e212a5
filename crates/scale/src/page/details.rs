//! The tables that only the page has.

use cobasket_common::grouped;
use cobasket_patterns::Pass;

use crate::study::Sample;
use crate::tables::Table;
use crate::units::{compact, megabytes, seconds};
use crate::{Study, metrics};

/// The passes of the sample's run of median time.
pub fn passes(sample: &Sample) -> Table {
    let row = |pass: &Pass| {
        let mut row = [pass.length as u64, pass.candidates, pass.frequent].map(grouped).to_vec();
        row.extend(metrics::time_parts(pass).map(seconds));
        row.extend(
            [pass.cost.bytes_sent, pass.cost.bytes_received].map(|it| grouped(it.div_ceil(1000))),
        );
        row.push(format!("{:.2}", pass.cost.skew));
        row
    };
    let header = vec![
        "Pass",
        "Candidates",
        "Frequent",
        "Counting\n(s)",
        "Waiting\n(s)",
        "Network\n(s)",
        "Coordinator\n(s)",
        "Sent\n(kB)",
        "Received\n(kB)",
        "Skew",
    ];
    Table { header, texts: 0, rows: sample.typical().passes.iter().map(row).collect() }
}

/// A row for each point.
pub fn resources(study: &Study) -> Table {
    let row = |sample: &Sample| {
        vec![
            sample.point.placement.to_string(),
            sample.point.strategy.to_string(),
            sample.point.workers.to_string(),
            compact(sample.baskets() as f64),
            sample.point.support.to_string(),
            grouped(sample.typical().itemsets),
            format!("{:.2}", sample.median(metrics::skew)),
            seconds(sample.median(metrics::coordinator_cpu)),
            megabytes(sample.median(metrics::bytes)),
            megabytes(sample.median(metrics::worker_memory)),
            megabytes(sample.median(metrics::coordinator_memory)),
        ]
    };
    let header = vec![
        "Data",
        "Strategy",
        "Workers",
        "Baskets",
        "Support",
        "Itemsets",
        "Skew",
        "Coordinator\n(CPU s)",
        "Messages\n(MB)",
        "Worker's\npeak (MB)",
        "Coordinator's\npeak (MB)",
    ];
    Table { header, texts: 2, rows: study.samples.iter().map(row).collect() }
}
