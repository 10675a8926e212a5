//! The `inspect` command.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};

use cobasket_common::shell_word;
use cobasket_core::{Error, Hint, Inspection, Outputs, Session, inspect};

use crate::args::{DataArgs, terminal_width};
use crate::memory::take_over_process;

/// `words` are the whole command.
pub fn run(args: &DataArgs, words: &[OsString], session: &Session) -> Result<(), Error> {
    take_over_process(args.options.cluster.prepare()?)?;
    let width = io::stdout().is_terminal().then(terminal_width);
    let outputs = Outputs { uses_stdout: true, ..Outputs::default() };
    let Inspection { mut text, suggestion, for_pairs, .. } =
        inspect(args.data(), &args.options, width, &outputs, session)?;
    text.extend(suggestion.is_some().then_some("\nTry next:\n"));
    for (command, options) in [("pairs", for_pairs), ("rules", suggestion)] {
        let line =
            |it: Hint| format!("  cobasket {command} {}\n", own_arguments(words, &it.to_string()));
        text.extend(options.map(line));
    }
    io::stdout().write_all(text.as_bytes()).map_err(|error| Error::writing("the report", error))
}

/// What followed `inspect`, as a shell would take it, and `more` options.
fn own_arguments(words: &[OsString], more: &str) -> String {
    let mut words: Vec<String> =
        words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    words.remove(words.iter().position(|word| word == "inspect").expect("this is that command"));
    let mut words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    // All that follows `--` is a file.
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), more.into());
    words.retain(|word| !word.is_empty());
    words.join(" ")
}
