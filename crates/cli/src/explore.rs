//! The `explore` command.

use std::io::{self, Write};

use cobasket_core::{Error, Exploration, Session};
use cobasket_explore::{Explorer, Port};

use crate::args::ExploreArgs;
use crate::logging::say;
use crate::memory;

/// It ends only with the process.
pub fn run(args: &ExploreArgs, session: &Session) -> Result<(), Error> {
    let (port, options) = (Port::take(args.port.unwrap_or(0))?, &args.data.options);
    options.cluster.prepare()?;
    memory::enforce();
    let exploration = Exploration::load(args.data.data(), options, session)?;
    let explorer = Explorer::start(port, exploration, session, memory::release)?;
    say("open this address in a browser; Ctrl-C stops it");
    writeln!(io::stdout(), "{}", explorer.url())
        .map_err(|error| Error::writing("the address", error))?;
    loop {
        std::thread::park();
    }
}
