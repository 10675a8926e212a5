//! The `cobasket` command: arguments, progress and exit codes.

mod advice;
mod args;
mod failure;
mod generate;
mod inspect;
mod load;
mod local_workers;
mod memory;
mod mine;
mod progress;
mod provenance;
mod recommend;
mod saving;
mod serve;
mod summary;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use args::{Cli, Command};
use failure::Failure;

fn main() -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.verbose);
    let outcome = match &cli.command {
        Command::Itemsets(args) => mine::run(args, None, cli.verbose),
        Command::Rules(args) => mine::run(&args.mining, Some(args), cli.verbose),
        Command::Inspect(args) => inspect::run(args, cli.verbose),
        Command::Recommend(args) => recommend::run(args),
        Command::Worker(args) => serve::run(args),
        Command::Generate(args) => generate::run(args),
    };
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn start_logging(verbose: u8) {
    let level = match verbose {
        0 => return,
        1 => Level::INFO,
        _ => Level::DEBUG,
    };
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(io::stderr().is_terminal());
    tracing_subscriber::registry()
        .with(lines.with_target(false))
        .with(Targets::new().with_target("cobasket", level))
        .init();
}
