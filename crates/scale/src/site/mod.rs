//! Where the runs take place, and how one is made there.

mod child;
mod compose;

use std::ffi::OsString;
use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Command;

use cobasket_common::Error;
use cobasket_output::Summary;
use cobasket_patterns::Strategy;
use xxhash_rust::xxh3::Xxh3;

pub use compose::Compose;

use crate::data::{run_folder, worker_folder};
use crate::leftovers::{Process, Scratch, unless_stopped};
use crate::{Data, Placement, Plan, Point, cores_here, scratch_error};

const SUMMARY: &str = "summary.json";

/// The program to measure, and its workers.
pub struct Site {
    /// The words of the command that runs cobasket. Under Compose, the image has its own.
    pub program: Vec<OsString>,
    /// Where the workers come from.
    pub workers: Workers,
    /// The threads of each worker that is started for the runs.
    pub threads: usize,
    /// The cores that the workers have between them, if the user said.
    pub cores: Option<usize>,
}

/// Where the workers come from.
pub enum Workers {
    /// Processes on this machine, started for each run.
    Local,
    /// Containers, started once.
    Compose(Compose),
    /// Workers that the user has already started.
    Running {
        /// The workers' addresses. A run takes as many as it needs, from the first on.
        addresses: Vec<String>,
        /// The coordinator's arguments for reaching them.
        security: Vec<OsString>,
    },
}

impl Site {
    /// The cores that the workers share. `None` for other machines, whose cores are not known.
    pub(crate) fn cores(&self) -> Option<usize> {
        let is_loopback = |address: &String| {
            address.starts_with("localhost:")
                || address.parse().is_ok_and(|address: SocketAddr| address.ip().is_loopback())
        };
        match &self.workers {
            Workers::Running { addresses, .. } if !addresses.iter().all(is_loopback) => self.cores,
            _ => Some(cores_here().min(self.cores.unwrap_or(usize::MAX))),
        }
    }

    /// The most of `counts` that have a core for every thread, or else the fewest.
    pub(crate) fn fixed_workers(&self, counts: &[usize]) -> usize {
        let fits = |count: &usize| self.cores().is_none_or(|cores| count * self.threads <= cores);
        counts.iter().copied().rfind(fits).unwrap_or(counts[0])
    }
}

/// What one run of `cobasket itemsets` gave.
pub struct Run {
    pub summary: Summary,
    /// A hash of the bytes of the run's results.
    pub digest: u128,
}

/// A site that is ready for the runs of a plan.
pub struct Runner<'a> {
    site: &'a Site,
    plan: &'a Plan,
    scratch: &'a Scratch,
    /// The addresses of the workers that outlast a run.
    addresses: Vec<String>,
    /// The scratch folder and the user's files, as the coordinator sees them.
    view: (PathBuf, Vec<PathBuf>),
}

impl<'a> Runner<'a> {
    pub fn open(site: &'a Site, plan: &'a Plan, scratch: &'a Scratch) -> Result<Runner<'a>, Error> {
        let most = plan.worker_counts[plan.worker_counts.len() - 1];
        let folders: Vec<_> = (0..most).map(|it| scratch.path().join(worker_folder(it))).collect();
        unless_stopped(|| folders.iter().try_for_each(fs::create_dir_all))
            .map_err(scratch_error)?;
        let here = (scratch.path().to_owned(), files(plan).to_vec());
        let (addresses, view) = match &site.workers {
            Workers::Local => (Vec::new(), here),
            Workers::Running { addresses, .. } => (addresses.clone(), here),
            Workers::Compose(compose) => {
                (compose.start(scratch, &folders, site.threads)?, compose::view(files(plan)))
            }
        };
        Ok(Runner { site, plan, scratch, addresses, view })
    }

    /// The name and version of the program that is measured.
    pub fn version(&self) -> Result<String, Error> {
        child::last_line(self.coordinator(Strategy::Auto)?.arg("--version"), "cobasket --version")
    }

    pub fn run(&self, point: &Point) -> Result<Run, Error> {
        let (_processes, addresses) = match self.site.workers {
            Workers::Local => self.start_workers(point.workers)?.into_iter().unzip(),
            _ => (Vec::new(), self.addresses[..point.workers].to_vec()),
        };
        let (mut command, (scratch, files)) = (self.coordinator(point.strategy)?, &self.view);
        command.args(["itemsets", "--format=csv", &format!("--min-support={}", point.support)]);
        command.arg(format!("--workers={}", addresses.join(",")));
        command.arg(format!("--expect-workers={}", point.workers));
        command.arg("--summary").arg(scratch.join(SUMMARY)).args(&self.plan.mining_options);
        if let Workers::Running { security, .. } = &self.site.workers {
            command.args(security);
        }
        match (run_folder(point), point.placement) {
            (Some(folder), Placement::Held) => command.args(["--on-workers", &folder]),
            (Some(folder), Placement::Dealt) => command.arg(scratch.join(folder)),
            (None, _) => command.arg("--").args(files),
        };

        let (mut digest, name) = (Xxh3::new(), format!("the run of {point}"));
        child::run(&mut command, &name, |bytes| digest.update(bytes))?;
        let path = self.scratch.path().join(SUMMARY);
        let json = fs::read(&path).map_err(scratch_error)?;
        let summary = serde_json::from_slice(&json).map_err(|error| {
            Error::resources(format!(
                "cannot read the summary of {name}: {error}\n  try: a build of this release"
            ))
        })?;
        fs::remove_file(path).map_err(scratch_error)?;
        Ok(Run { summary, digest: digest.digest128() })
    }

    /// The strategy goes in a variable, so that one among the user's options overrides it.
    fn coordinator(&self, strategy: Strategy) -> Result<Command, Error> {
        let (name, value) = ("COBASKET_STRATEGY", strategy.to_string());
        if let Workers::Compose(compose) = &self.site.workers {
            return compose.coordinator(self.scratch, files(self.plan), &format!("{name}={value}"));
        }
        let mut command = child::command(&self.site.program);
        command.env(name, value);
        Ok(command)
    }

    /// Starts new worker processes, so that the peak of their memory is that of one run.
    fn start_workers(&self, count: usize) -> Result<Vec<(Process, String)>, Error> {
        let start = |worker| {
            let mut command = child::command(&self.site.program);
            command.args(["worker", "--child", "--listen=127.0.0.1:0"]);
            command.arg(format!("--threads={}", self.site.threads));
            command.arg("--data").arg(self.scratch.path().join(worker_folder(worker)));
            child::serve(&mut command, "a local worker")
        };
        (0..count).map(start).collect()
    }
}

fn files(plan: &Plan) -> &[PathBuf] {
    match &plan.data {
        Data::Files(files) => files,
        Data::Generated { .. } => &[],
    }
}
