//! The options of `scale`.

use std::ffi::OsString;
use std::iter::successors;

use std::path::PathBuf;

use clap::builder::FalseyValueParser;
use clap::{Args, ValueEnum};
use cobasket_core::parse::{address, positive, processes, support};
use cobasket_core::{Error, Fraction};
use cobasket_generate::{Model, Recipe};
use cobasket_scale::{
    Compose, Data, Experiment, Placement, Plan, Scenario, Site, Workers, cores_here,
};

use super::generate::count;

const USUAL_BASKETS: u64 = 4_000_000;

/// Even a small machine runs up to this many workers, since the model needs them.
const USUAL_WORKERS: usize = 16;

/// The sweep's supports, as multiples of `--min-support`. Lower ones could have no end of itemsets.
const SWEEP: [u64; 5] = [20, 10, 5, 2, 1];

#[derive(Args)]
#[command(after_help = "\
Examples:
  cobasket scale
  cobasket scale --baskets 100M --worker-counts 1,2,4,8,16,32 -o large.html
  cobasket scale sales.csv --min-support 0.1% -- --basket receipt --item product
  cobasket scale --workers north,south,east,west --credentials keys/coordinator")]
pub struct ScaleArgs {
    /// Files or folders of your own baskets [default: generated ones]
    #[arg(value_name = "FILE", conflicts_with_all = ["baskets", "model", "seed"])]
    pub files: Vec<PathBuf>,

    /// More options for each run of `cobasket itemsets`, such as how to read FILE
    #[arg(last = true, value_name = "OPTION")]
    mining_options: Vec<String>,

    /// The page. NAME-runs.csv and NAME-passes.csv are written beside it
    #[arg(short, long, value_name = "NAME.html", default_value = "scaling.html")]
    pub output: PathBuf,

    /// The experiments to run [default: all; with FILE, speed-up, support and strategies]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    experiments: Vec<Experiment>,

    /// Numbers of workers [default: 1,2,4 and so on, to 16 or the cores; or to all of --workers]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = processes)]
    worker_counts: Vec<usize>,

    /// Least share of baskets, outside the sweep [default: 0.01%; with FILE, 1%]
    #[arg(long, value_name = "SHARE", value_parser = support)]
    min_support: Option<Fraction>,

    /// The supports to sweep [default: 20, 10, 5, 2 and 1 times --min-support]
    #[arg(long, value_name = "SHARE,...", value_delimiter = ',', value_parser = support)]
    supports: Vec<Fraction>,

    /// Runs of each setting
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = processes)]
    repeats: usize,

    /// Baskets in the largest run, such as 500K or 20M [default: 4M]
    #[arg(long, help_heading = GENERATED, value_name = "N", value_parser = count::<u64>)]
    baskets: Option<u64>,

    /// As for `cobasket generate`
    #[arg(long, help_heading = GENERATED, ignore_case = true, default_value = "chain")]
    model: Model,

    /// The same seed gives the same baskets
    #[arg(long, help_heading = GENERATED, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Have the coordinator deal them in every run, as it does with FILE or --workers
    #[arg(long, help_heading = GENERATED)]
    deal: bool,

    #[command(flatten)]
    pub site: SiteArgs,

    #[command(flatten)]
    scenario: ScenarioArgs,
}

const GENERATED: &str = "Generated baskets";

#[derive(Args)]
#[command(next_help_heading = "Where it runs")]
pub struct SiteArgs {
    /// Use containers from this Compose file, such as deploy/compose.yaml [default: local workers]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["workers", "program"])]
    compose: Option<PathBuf>,

    /// The command for --compose, such as "docker compose"
    #[arg(long, value_name = "COMMAND", default_value = "docker-compose", requires = "compose")]
    compose_command: String,

    /// Use the first of these running workers, as many as each run needs
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',', value_parser = address)]
    workers: Vec<String>,

    /// The coordinator's folder from `cobasket keygen`, for --workers
    #[arg(long, env = "COBASKET_CREDENTIALS", value_name = "DIR")]
    credentials: Option<PathBuf>,

    /// Without --credentials, allow unencrypted traffic with other machines
    #[arg(long, env = "COBASKET_INSECURE", value_parser = FalseyValueParser::new())]
    insecure: bool,

    /// Threads for each worker that is started
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = processes, conflicts_with = "workers")]
    threads: usize,

    /// Cores that the workers have between them [default: this machine's, if they are on it]
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    cores: Option<usize>,

    /// Measure this build of cobasket in place of the running one
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "What the model predicts for")]
struct ScenarioArgs {
    /// Baskets
    #[arg(long, value_name = "N", default_value = "1B", value_parser = count::<u64>)]
    predict_baskets: u64,

    /// The speed of the coordinator's link, in Mbit/s
    #[arg(long, value_name = "MBIT", default_value_t = 10_000.0, value_parser = above_zero)]
    bandwidth: f64,

    /// The time of a round trip, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 0.5, value_parser = above_zero)]
    latency: f64,
}

impl ScaleArgs {
    pub fn plan(&self) -> Result<Plan, Error> {
        let is_generated = self.files.is_empty();
        let usual = if is_generated { Fraction::basis_points(1) } else { Fraction::percent(1) };
        let support = self.min_support.unwrap_or(usual);
        let mut supports = match self.supports.is_empty() {
            true => SWEEP.iter().filter_map(|&factor| support.times(factor)).collect(),
            false => self.supports.clone(),
        };
        supports.sort_by(|one, other| other.rounded().total_cmp(&one.rounded()));
        supports.dedup_by_key(|support| support.rounded());

        let mut experiments = Experiment::value_variants().to_vec();
        experiments.retain(|experiment| match self.experiments.is_empty() {
            true => is_generated || !experiment.resizes(),
            false => self.experiments.contains(experiment),
        });
        let can_hold = is_generated && self.site.workers.is_empty() && !self.deal;
        Ok(Plan {
            experiments,
            data: self.data()?,
            worker_counts: self.worker_counts()?,
            support,
            supports,
            placement: if can_hold { Placement::Held } else { Placement::Dealt },
            repeats: self.repeats,
            mining_options: self.mining_options.clone(),
        })
    }

    pub fn scenario(&self) -> Scenario {
        let ScenarioArgs { predict_baskets, bandwidth, latency } = self.scenario;
        Scenario {
            baskets: predict_baskets,
            megabits_a_second: bandwidth,
            latency_milliseconds: latency,
        }
    }

    fn data(&self) -> Result<Data, Error> {
        if self.files.is_empty() {
            let recipe = Recipe { seed: self.seed, ..Recipe::of(self.model) };
            return Ok(Data::Generated { recipe, baskets: self.baskets.unwrap_or(USUAL_BASKETS) });
        }
        match self.files.iter().find(|path| !path.is_file() && !path.is_dir()) {
            Some(path) => Err(Error::input(format!(
                "{} is not a file or a folder\n  try: a file, since every run reads it again",
                path.display()
            ))),
            None => Ok(Data::Files(self.files.clone())),
        }
    }

    fn worker_counts(&self) -> Result<Vec<usize>, Error> {
        let (mut counts, given) = (self.worker_counts.clone(), self.site.workers.len());
        if counts.is_empty() {
            let most =
                if given > 0 { given } else { USUAL_WORKERS.max(cores_here() / self.site.threads) };
            let doubling = successors(Some(1), |count| Some(count * 2));
            counts.extend(doubling.take_while(|&count| count < most).chain([most]));
        }
        counts.sort_unstable();
        counts.dedup();
        match counts.last() {
            Some(most) if given > 0 && *most > given => Err(Error::input(format!(
                "--worker-counts asks for {most} workers, and --workers names {given}\n  try: an address for each worker"
            ))),
            _ => Ok(counts),
        }
    }
}

impl SiteArgs {
    /// `own` is the command that runs this cobasket.
    pub fn settle(&self, own: Vec<OsString>) -> Result<Site, Error> {
        let workers = match &self.compose {
            Some(file) => {
                let command = shlex::split(&self.compose_command).filter(|words| !words.is_empty());
                let advice = "--compose-command is not a command\n  try: \"docker compose\"";
                let command = command.ok_or_else(|| Error::input(advice.to_owned()))?;
                Workers::Compose(Compose { command, file: file.clone() })
            }
            None if self.workers.is_empty() => Workers::Local,
            None => {
                let credentials =
                    self.credentials.iter().flat_map(|it| ["--credentials".into(), it.into()]);
                let security = credentials.chain(self.insecure.then(|| "--insecure".into()));
                Workers::Running { addresses: self.workers.clone(), security: security.collect() }
            }
        };
        let program = self.program.as_ref().map_or(own, |program| vec![program.into()]);
        Ok(Site { program, workers, threads: self.threads, cores: self.cores })
    }
}

fn above_zero(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| "write a number above 0, without its unit".to_owned())
}
