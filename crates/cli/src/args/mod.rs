//! The command line.

mod environment;
mod explore;
mod generate;
pub mod help;
mod mining;
mod output;
mod recommend;
mod scale;
mod worker;

use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand};
use cobasket_core::{Error, ProcessOptions};
use cobasket_proto::Role;

use crate::logging::LogFormat;

pub use explore::ExploreArgs;
pub use generate::GenerateArgs;
pub use mining::{CompareArgs, DataArgs, ItemsetsArgs, MiningArgs, PairsArgs, RulesArgs};
pub use output::{OutputArgs, file_or_stdout, format_parser, target, terminal_width};
pub use recommend::{EvaluateArgs, RecommendArgs};
pub use scale::ScaleArgs;
pub use worker::{HealthArgs, WorkerArgs};

/// Finds what is bought together, exactly, on one machine or many.
#[derive(Parser)]
#[command(
    name = "cobasket",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  cobasket inspect baskets.csv
  cobasket pairs baskets.csv
  cobasket rules baskets.csv --min-support 0.5% --min-confidence 60%
  cobasket itemsets retail.dat --min-count 100 -o itemsets.csv
  cobasket rules baskets.csv --workers 127.0.0.1:7411,127.0.0.1:7412"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Log each step on standard error; twice for more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,

    /// With json, each line on standard error is a JSON object, and each step is logged
    #[arg(
        long,
        env = "COBASKET_LOG_FORMAT",
        global = true,
        value_name = "FORMAT",
        default_value = "text"
    )]
    pub log_format: LogFormat,

    /// If started as root, read any credentials and then become the owner of DIR. For containers
    #[arg(
        long,
        env = "COBASKET_RUN_AS_OWNER",
        global = true,
        value_name = "DIR",
        hide_short_help = true
    )]
    pub run_as_owner: Option<PathBuf>,
}

// Building the options of every command would take a tenth of a small run.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Find what is bought together, or instead, with no threshold to choose
    Pairs(Box<PairsArgs>),
    /// Mine association rules: baskets with these items also have those
    Rules(Box<RulesArgs>),
    /// Mine frequent itemsets: items that share many baskets
    Itemsets(Box<ItemsetsArgs>),
    /// Show which rules changed from one period, store or file to another
    Compare(Box<CompareArgs>),
    /// Load the baskets once, and serve a page on which to explore them
    Explore(Box<ExploreArgs>),
    /// Show how files are read, what is in them, and which thresholds suit them
    Inspect(Box<DataArgs>),
    /// Suggest items for each basket from saved rules
    Recommend(Box<RecommendArgs>),
    /// Measure how good suggestions would be, and save the best rules for them
    Evaluate(Box<EvaluateArgs>),
    /// Serve counts to coordinators
    Worker(Box<WorkerArgs>),
    /// Write a cluster's TLS credentials: DIR/coordinator and DIR/worker
    Keygen(crate::keygen::KeygenArgs),
    /// Ask a worker whether it is serving; exit 0 if so
    Health(HealthArgs),
    /// Write synthetic baskets from a seed
    Generate(Box<GenerateArgs>),
    /// Measure how mining scales with workers, baskets and support
    Scale(Box<ScaleArgs>),
    /// Print a script that lets a shell complete commands and options
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Reads now, and keeps, any credentials that the command was given.
    pub fn read_credentials(&self) -> Result<(), Error> {
        fn of_coordinator(data: &DataArgs) -> (&ProcessOptions, Role) {
            (&data.options.cluster.process, Role::Coordinator)
        }
        let (process, role) = match self {
            Command::Pairs(args) => of_coordinator(&args.mining.data),
            Command::Rules(args) => of_coordinator(&args.itemsets.mining.data),
            Command::Itemsets(args) => of_coordinator(&args.mining.data),
            Command::Compare(args) => of_coordinator(&args.rules.itemsets.mining.data),
            Command::Inspect(args) => of_coordinator(args),
            Command::Explore(args) => of_coordinator(&args.data),
            Command::Evaluate(args) => of_coordinator(&args.data),
            Command::Worker(args) => (&args.process, Role::Worker),
            _ => return Ok(()),
        };
        process.security(role).map(drop)
    }
}

#[test]
fn the_definition_is_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
