//! Scaling experiments: a [`Plan`] of runs, measured on a [`Site`], gives a [`Study`].
//!
//! Every run is the real `cobasket itemsets` in a child process, and every figure comes from its
//! `--summary`. A [`Forecast`] extends the study to clusters that were not measured.

mod data;
mod leftovers;
mod machine;
mod measure;
mod metrics;
mod model;
mod page;
mod plan;
mod records;
mod site;
mod strategies;
mod study;
mod tables;
mod terminal;
mod units;

use std::io;

use cobasket_common::Error;

pub use leftovers::remove_leftovers;
pub use machine::cores_here;
pub use measure::{Step, measure};
pub use model::{Forecast, NoModel, Scenario};
pub use page::write_page;
pub use plan::{Data, Experiment, Placement, Plan, Point};
pub use records::{write_passes, write_runs};
pub use site::{Compose, Site, Workers};
pub use study::Study;
pub use terminal::terminal_report;

/// The error for a failure of the scratch folder, which holds generated baskets, summaries and logs.
fn scratch_error(error: io::Error) -> Error {
    let advice = "TMPDIR set to a folder with room";
    Error::resources(format!("cannot keep temporary data: {error}\n  try: {advice}"))
}
