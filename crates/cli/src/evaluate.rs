//! The `evaluate` command.

use std::io::{self, IsTerminal, Write};

use cobasket_core::{Error, Session, evaluate};

use crate::args::{EvaluateArgs, terminal_width};
use crate::memory::take_over_process;

pub fn run(args: &EvaluateArgs, session: &Session) -> Result<(), Error> {
    take_over_process(args.data.options.cluster.prepare()?)?;
    let evaluation = evaluate(args.data.data(), &args.data.options, &args.options, session)?;
    let text = evaluation.text(io::stdout().is_terminal().then(terminal_width));
    io::stdout().write_all(text.as_bytes()).map_err(|error| Error::writing("the figures", error))
}
