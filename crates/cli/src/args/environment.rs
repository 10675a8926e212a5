//! Reads the command line, with the `COBASKET_*` variables that still apply to it.

use std::env;
use std::ffi::OsString;

use clap::{Arg, CommandFactory, FromArgMatches};
use cobasket_core::{ClusterOptions, Error};

use super::{Cli, help};
use crate::logging::{self, LogFormat};
use crate::secrets;

/// A local worker inherits variables that were meant for its coordinator or for other workers.
const CHILD_OVERRIDES: (&str, &[&str]) =
    ("child", &["columns", "credentials", "data", "metrics", "run_as_owner"]);

impl Cli {
    /// Help and a plain usage error end the process here.
    pub fn read(words: &[OsString]) -> Result<Cli, Error> {
        Cli::try_words(words).map_err(|error| {
            let (is_json, has_secret) =
                (asks_for_json(&split(words)), secrets::shown(words) != words);
            if !error.use_stderr() || !(is_json || has_secret) {
                error.exit();
            }
            logging::start(if is_json { LogFormat::Json } else { LogFormat::Text }, 0, false);
            Error::input(error.to_string().trim_start_matches("error: ").trim_end().to_owned())
        })
    }

    fn try_words(words: &[OsString]) -> Result<Cli, clap::Error> {
        let typed = split(words);
        let settle = |arg: Arg| if ignores_variable(&arg, &typed) { arg.env(None) } else { arg };
        let mut command = Cli::command();
        if std::env::vars_os().any(|(name, _)| name.as_encoded_bytes().starts_with(b"COBASKET_"))
            || typed.iter().any(|word| ["-h", "--help", "help"].contains(&&**word))
        {
            command = help::whole(command)
                .mut_args(settle)
                .mut_subcommands(|command| command.mut_args(settle));
        }
        if typed.iter().any(|word| word == "-h") {
            command = command.mut_subcommands(help::shorten);
        }
        let program = [OsString::from(command.get_name())];
        Cli::from_arg_matches(&command.try_get_matches_from(program.iter().chain(words))?)
    }
}

/// The options and their values, each as a word of its own.
fn split(words: &[OsString]) -> Vec<String> {
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let parts = |word: String| match word.split_once('=') {
        Some((option, value)) if option.starts_with("--") => vec![option.into(), value.into()],
        _ => vec![word],
    };
    words.take_while(|word| word != "--").flat_map(parts).collect()
}

fn ignores_variable(arg: &Arg, words: &[String]) -> bool {
    let Some(variable) = arg.get_env() else { return false };
    let is_typed =
        |option: &str| words.iter().any(|word| *word == format!("--{}", option.replace('_', "-")));
    // Compose and systemd pass on a variable that has no value as an empty one.
    env::var_os(variable).is_some_and(|value| value.is_empty())
        || ClusterOptions::OVERRIDES
            .iter()
            .chain([&CHILD_OVERRIDES])
            .any(|(option, others)| is_typed(option) && others.contains(&arg.get_id().as_str()))
}

/// For a command line that could not be parsed.
fn asks_for_json(words: &[String]) -> bool {
    let typed = words.iter().skip_while(|word| *word != "--log-format").nth(1).cloned();
    typed.or_else(|| env::var("COBASKET_LOG_FORMAT").ok()).is_some_and(|format| format == "json")
}
