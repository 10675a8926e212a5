//! The options that say where the work runs.

use cobasket_common::Error;
use cobasket_input::{Input, has_secret, is_in_a_bucket};
use cobasket_patterns::Strategy;

use super::parse::MAX_PROCESSES;
use super::{ProcessOptions, refuse};

/// Where the work runs. By default it is in this process.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[cfg_attr(feature = "clap", command(next_help_heading = "Where it runs"))]
pub struct ClusterOptions {
    /// Start N worker processes on this machine, and stop them afterwards
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_LOCAL_WORKERS", value_name = "N", value_parser = super::parse::processes, conflicts_with = "workers"))]
    pub local_workers: Option<usize>,

    /// Use running workers. A host name may stand for several
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_WORKERS", value_name = "HOST:PORT,...", value_delimiter = ',', value_parser = super::parse::address))]
    pub workers: Vec<String>,

    /// Wait until --workers stands for this many
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_EXPECT_WORKERS", value_name = "N", value_parser = super::parse::positive::<usize>, requires = "workers"))]
    pub expect_workers: Option<usize>,

    /// Workers read FILE themselves, under the same path, which must lie within their --data
    /// [default for a URL]
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_SHARED_STORAGE", value_parser = clap::builder::FalseyValueParser::new()))]
    pub shared_storage: bool,

    /// Seconds to wait for --expect-workers, for a worker that makes no progress, or for a lost one
    /// that the run cannot do without [default: 20]; and for an object store [default: 60]
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_WAIT", value_name = "SECONDS"))]
    pub wait: Option<u32>,

    /// What the workers divide: the baskets (counts), the search, or whichever is cheaper [default: auto]
    #[cfg_attr(
        feature = "clap",
        arg(long, env = "COBASKET_STRATEGY", value_name = "auto|counts|search")
    )]
    pub strategy: Option<Strategy>,

    /// The workers' own files are parts of one table, as on Spark, and no stores. They may then tell
    /// the coordinator their customers, so that each counts once.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub holds_one_table: bool,

    /// The threads, memory and credentials of this process.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub process: ProcessOptions,
}

impl ClusterOptions {
    /// Each option, and those whose `COBASKET_*` variables no longer apply when it is given.
    pub const OVERRIDES: [(&str, &[&str]); 3] = [
        ("local_workers", &["workers", "expect_workers", "credentials"]),
        ("workers", &["local_workers"]),
        ("on_workers", &["shared_storage", "strategy"]),
    ];

    /// Whether the counting is done by other processes.
    pub fn has_workers(&self) -> bool {
        self.local_workers.is_some() || !self.workers.is_empty()
    }

    /// Whether workers are to read these inputs themselves.
    pub(crate) fn shares(&self, inputs: &[Input]) -> Result<bool, Error> {
        let has_secret = inputs.iter().filter_map(Input::path).any(|it| has_secret(it));
        refuse([(
            self.shared_storage && has_secret && self.local_workers.is_some(),
            "a URL's password or query is never sent to a worker\n  try: leaving out `--shared-storage`",
        )])?;
        // No worker is sent a password or a signature, so such a URL is dealt.
        let is_implied =
            !has_secret && inputs.iter().all(|it| it.path().is_some_and(|it| is_in_a_bucket(it)));
        Ok(self.has_workers() && (self.shared_storage || is_implied))
    }

    /// Checks the options, sets the memory limit, and returns how many threads a run takes.
    /// Every run does this itself.
    pub fn prepare(&self) -> Result<usize, Error> {
        let counts = [self.local_workers, self.process.threads];
        refuse([
            (
                counts.iter().flatten().any(|it| !(1..=MAX_PROCESSES).contains(it)),
                "`--local-workers` and `--threads` are from 1 to 1024",
            ),
            (
                self.local_workers.is_some() && !self.workers.is_empty(),
                "`--local-workers` cannot go with `--workers`",
            ),
            (
                self.expect_workers.is_some() && self.workers.is_empty(),
                "`--expect-workers` needs `--workers`",
            ),
        ])?;
        self.process.memory.apply(self.local_workers.unwrap_or(0))?;
        Ok(self.process.thread_count())
    }
}
