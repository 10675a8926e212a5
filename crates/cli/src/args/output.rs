//! The options that say how results are written.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cobasket_core::parse::{measure_or_all, positive};
use cobasket_core::{Error, Format, Measure, OutputTarget};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the results to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// [default: by the extension of --output; else 20 findings on a terminal, and CSV in a pipe]
    #[arg(long, ignore_case = true, value_parser = format_parser(|_| true))]
    pub format: Option<Format>,

    /// Add a column for each of these measures, or for all
    #[arg(long, value_name = "MEASURE,...", value_delimiter = ',', value_parser = measure_or_all)]
    pub measures: Vec<Option<Measure>>,

    /// Best first by this measure [default with --limit: lift for rules, count for itemsets]
    #[arg(long, value_name = "MEASURE")]
    pub sort: Option<Measure>,

    /// Keep only the N best
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub limit: Option<usize>,

    /// Print only the number of results
    #[arg(long)]
    pub count_only: bool,

    /// Write the figures of the run to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
}

/// `None` for standard output.
pub fn file_or_stdout(output: &Option<PathBuf>) -> Option<&Path> {
    output.as_deref().filter(|path| path.as_os_str() != "-")
}

/// Settles `-o` and `--format` for any command. No `file` is standard output.
pub fn target(
    file: Option<&Path>,
    asked: Option<Format>,
    can_write: fn(Format) -> bool,
) -> Result<OutputTarget, Error> {
    match file {
        Some(path) => OutputTarget::file(path, asked, can_write),
        None if !io::stdout().is_terminal() => Ok(asked.unwrap_or(Format::Csv).into()),
        None if asked.is_some_and(Format::is_binary) => {
            Err(Error::input("a terminal cannot show that format\n  try: -o FILE"))
        }
        None => {
            let (format, width) = (asked.unwrap_or(Format::Table), Some(terminal_width()));
            Ok(OutputTarget { format, is_preview: asked.is_none(), width })
        }
    }
}

pub fn format_parser(can_write: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let names = Format::names().filter(move |name| name.parse().is_ok_and(can_write));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>())
}

pub fn terminal_width() -> u16 {
    console::Term::stdout().size().1
}
