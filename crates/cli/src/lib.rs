//! The `cobasket` command: it turns arguments into calls of `cobasket-core`, and takes over the
//! process. It is a library too, so that the Python package can install the same command.

mod args;
mod evaluate;
mod explore;
mod generate;
mod health;
mod inspect;
mod keygen;
mod launcher;
mod logging;
mod memory;
mod mine;
mod owner;
mod progress;
mod recommend;
mod scale;
mod secrets;
mod serve;
mod signals;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use clap::CommandFactory;
use cobasket_core::{Error, Session};
use cobasket_memory::Shortage;

use args::{Cli, Command};
pub use launcher::{launch_as, own_words};
pub use memory::{Allocator, release as release_memory, start_with_small_pages};

/// Runs the command that `words` give, and returns its exit code.
///
/// It takes over the process: its signals, its log, its memory limit and the global thread pool.
pub fn command_line(words: Vec<OsString>) -> u8 {
    start_with_small_pages();
    let outcome = Cli::read(&words).and_then(|cli| Shortage::catch(|| run(&cli, &words))?);
    // If a signal is being handled, it decides how the process ends.
    drop(signals::hold());
    let Err(error) = outcome.or_else(|it| if it == Error::ClosedPipe { Ok(()) } else { Err(it) })
    else {
        return 0;
    };
    logging::say(secrets::hide(format!("error: {error}"), &words));
    if matches!(error, Error::Input(_)) { 2 } else { 1 }
}

fn run(cli: &Cli, words: &[OsString]) -> Result<(), Error> {
    let worker = if let Command::Worker(args) = &cli.command { Some(args) } else { None };
    let verbose = logging::start(cli.log_format, cli.verbose, worker.is_some());
    cobasket_input::quiet_guarded_panics();
    if let Some(folder) = &cli.run_as_owner {
        cli.command.read_credentials()?;
        owner::become_owner_of(folder)?;
    }
    let is_server = worker.is_some() || matches!(cli.command, Command::Explore(_));
    signals::watch(is_server, worker.is_none_or(|args| args.child))?;
    let progress = progress::Progress::new(io::stderr().is_terminal() && verbose == 0);
    let log_options = (0..verbose).map(|_| "--verbose").chain(logging::for_local_workers());
    let command = own_words().into_iter().chain(log_options.map(OsString::from)).collect();
    // A signal stops a run by ending the process.
    let session = &Session { reporter: Arc::new(progress), command, ..Session::default() };
    match &cli.command {
        Command::Pairs(args) => mine::run(&args.mining, args.query(), false, session),
        Command::Itemsets(args) => mine::run(&args.mining, args.query(), false, session),
        Command::Rules(args) => {
            mine::run(&args.itemsets.mining, args.query(), args.has_confidence(), session)
        }
        Command::Compare(args) => mine::run(
            &args.rules.itemsets.mining,
            args.query(),
            args.rules.has_confidence(),
            session,
        ),
        Command::Inspect(args) => inspect::run(args, &secrets::shown(words), session),
        Command::Recommend(args) => recommend::run(args, session),
        Command::Explore(args) => explore::run(args, session),
        Command::Evaluate(args) => evaluate::run(args, session),
        Command::Worker(args) => serve::run(args),
        Command::Keygen(args) => keygen::run(args),
        Command::Health(args) => health::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Scale(args) => {
            // The runs that it starts inherit this setting, so huge pages must be allowed again.
            memory::choose_page_size(None);
            scale::run(args)
        }
        Command::Completions { shell } => {
            // `generate` would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(
                *shell,
                &mut args::help::whole(Cli::command()),
                "cobasket",
                &mut script,
            );
            io::stdout().write_all(&script).map_err(|error| Error::writing("the script", error))
        }
    }
}
