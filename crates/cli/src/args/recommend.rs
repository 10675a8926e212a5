//! The options of `recommend` and `evaluate`.

use std::path::PathBuf;

use clap::Args;
use cobasket_core::{EvaluateOptions, Format, Input, RecommendOptions, Recommendation};

use super::{DataArgs, format_parser};

#[derive(Args)]
pub struct RecommendArgs {
    /// Rules that `cobasket rules` saved as CSV, TSV, JSON Lines or Parquet
    pub rules: Input,

    /// Files or folders of baskets; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<Input>,

    // These are known only so that they can be refused with a reason.
    #[arg(long, hide = true)]
    pub fuzzy: bool,
    #[arg(long, hide = true, alias = "t-norm")]
    pub terms: Vec<String>,

    /// Write the suggestions to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// [default: by the extension of --output; else a table on a terminal, and CSV in a pipe]
    #[arg(long, ignore_case = true, value_parser = format_parser(Recommendation::can_write))]
    pub format: Option<Format>,

    #[command(flatten)]
    pub options: RecommendOptions,
}

#[derive(Args)]
pub struct EvaluateArgs {
    #[command(flatten)]
    pub options: EvaluateOptions,

    #[command(flatten)]
    pub data: DataArgs,
}
