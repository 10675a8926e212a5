//! The options of `itemsets` and `rules`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use cobasket_common::Count;
use cobasket_coordinator::{DEFAULT_MAX_RESULTS, Fraction, NotAFraction, Query, RuleQuery};
use cobasket_input::ReadOptions;
use cobasket_output::Format;

use super::{ClusterArgs, positive};
use crate::failure::Failure;

#[derive(Args)]
pub struct MiningArgs {
    /// Files or folders of baskets; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    thresholds: ThresholdArgs,

    #[command(flatten)]
    pub input: ReadOptions,

    #[command(flatten)]
    pub output: OutputArgs,

    #[command(flatten)]
    pub cluster: ClusterArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Thresholds")]
struct ThresholdArgs {
    /// Least share of baskets, as 1% or 0.01 [default: 1%, unless --min-count is given]
    #[arg(long, value_name = "SHARE", value_parser = support)]
    min_support: Option<Fraction>,

    /// Least number of baskets
    #[arg(long, value_name = "N", value_parser = positive::<u64>)]
    min_count: Option<u64>,

    /// Fewest items in an itemset, or on both sides of a rule together
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    min_length: Option<usize>,

    /// Most items in an itemset, or on both sides of a rule together
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    max_length: Option<usize>,

    /// Fail, before writing anything, if there are more results than this
    #[arg(long, value_name = "N", value_parser = positive::<u64>, default_value_t = DEFAULT_MAX_RESULTS)]
    max_results: u64,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the results to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// [default: by the extension of --output; else the 20 best as a table on a terminal, and CSV in a pipe]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Format::names()).try_map(|name| name.parse::<Format>()))]
    pub format: Option<Format>,

    /// Keep only the N best: rules by lift, itemsets by count
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    pub limit: Option<usize>,

    /// Print only the number of results
    #[arg(long)]
    pub count_only: bool,

    /// Write the figures of the run to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Thresholds")]
pub struct RulesArgs {
    /// Least share of the antecedent's baskets that hold the consequent, as 50% or 0.5
    #[arg(long, value_name = "SHARE", value_parser = share, default_value_t = RuleQuery::default().min_confidence)]
    min_confidence: Fraction,

    /// Most items on the left of a rule
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    max_antecedent: Option<usize>,

    /// Most items on the right of a rule
    #[arg(long, value_name = "N", value_parser = positive::<usize>)]
    max_consequent: Option<usize>,

    #[command(flatten, next_help_heading = None)]
    pub mining: MiningArgs,
}

impl MiningArgs {
    pub fn query(&self, rules: Option<RuleQuery>) -> Result<Query, Failure> {
        let thresholds = &self.thresholds;
        let (min_length, max_length) =
            (thresholds.min_length.unwrap_or(1), thresholds.max_length.unwrap_or(usize::MAX));
        if min_length > max_length {
            return Err(Failure::Usage(format!(
                "--min-length {min_length} is more than --max-length {max_length}"
            )));
        }
        Ok(Query {
            min_support: thresholds.min_support,
            min_count: thresholds.min_count.map(Count),
            min_length,
            max_length,
            max_results: thresholds.max_results,
            count_only: self.output.count_only,
            rules,
        })
    }
}

impl RulesArgs {
    pub fn query(&self) -> RuleQuery {
        RuleQuery {
            min_confidence: self.min_confidence,
            max_antecedent: self.max_antecedent.unwrap_or(usize::MAX),
            max_consequent: self.max_consequent.unwrap_or(usize::MAX),
        }
    }
}

fn share(text: &str) -> Result<Fraction, String> {
    text.parse().map_err(|error: NotAFraction| {
        let meant = [format!("{text}%"), text.replace(',', ".")]
            .into_iter()
            .find(|other| other.parse::<Fraction>().is_ok());
        meant.map_or_else(|| error.to_string(), |meant| format!("{error}\n  try: {meant}"))
    })
}

fn support(text: &str) -> Result<Fraction, String> {
    share(text).map_err(|message| match text.parse::<u64>() {
        Ok(count) => format!("{message}\n  try: --min-count {count}, for a number of baskets"),
        Err(_) => message,
    })
}
