//! The options that say how results are written.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cobasket_coordinator::Measure;
use cobasket_output::{Format, Style};

use super::positive;
use crate::failure::Failure;

pub const ROWS_ON_A_TERMINAL: usize = 20;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the results to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// [default: by the extension of --output; else the 20 best as a table on a terminal, and CSV in a pipe]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Format::names()).try_map(|name| name.parse::<Format>()))]
    format: Option<Format>,

    /// Add a column for each of these measures, or for all
    #[arg(long, value_name = "MEASURE,...", value_delimiter = ',', value_parser = measure_or_all)]
    measures: Vec<Option<Measure>>,

    /// Best first by this measure [default with --limit: lift for rules, count for itemsets]
    #[arg(long, value_name = "MEASURE")]
    sort: Option<Measure>,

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

impl OutputArgs {
    /// `None` for standard output.
    pub fn file(&self) -> Option<&PathBuf> {
        self.output.as_ref().filter(|path| path.as_os_str() != "-")
    }

    /// `is_possible` says which measures `all` stands for.
    pub fn style(&self, is_possible: impl Fn(Measure) -> bool) -> Result<Style, Failure> {
        let on_terminal = self.file().is_none() && io::stdout().is_terminal();
        let format = match (self.format, self.file()) {
            (Some(format), _) if format.is_binary() && on_terminal => {
                return Err(Failure::Usage("a terminal cannot show that format\n  try: -o FILE".to_owned()));
            }
            (Some(format), _) => format,
            (None, Some(path)) => Format::for_file(path).ok_or_else(|| {
                let formats = Format::names().collect::<Vec<_>>().join(", ");
                Failure::Usage(format!("no format goes with the name {}\n  try: another extension, or --format with one of {formats}", path.display()))
            })?,
            (None, None) if on_terminal => Format::Table,
            (None, None) => Format::Csv,
        };
        let all = || Measure::all().filter(|&measure| is_possible(measure)).collect();
        Ok(Style {
            format,
            measures: self
                .measures
                .iter()
                .flat_map(|measure| measure.map_or_else(all, |measure| vec![measure]))
                .collect(),
            sort: self.sort,
            limit: self
                .limit
                .or((on_terminal && self.format.is_none()).then_some(ROWS_ON_A_TERMINAL)),
            width: on_terminal.then(terminal_width),
        })
    }
}

pub fn terminal_width() -> u16 {
    console::Term::stdout().size().1
}

fn measure_or_all(text: &str) -> Result<Option<Measure>, String> {
    (!text.trim().eq_ignore_ascii_case("all")).then(|| text.parse()).transpose()
}
