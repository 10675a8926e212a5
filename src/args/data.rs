//! The options that say which baskets to load.

use std::path::PathBuf;

use clap::Args;
use cobasket_coordinator::Pattern;
use cobasket_input::{CatalogOptions, ReadOptions};

#[derive(Args)]
pub struct DataArgs {
    /// Files or folders of baskets; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present = "on_workers")]
    pub files: Vec<PathBuf>,

    /// In place of FILE: each worker reads its own files that match, and no basket leaves it
    #[arg(
        long,
        help_heading = "Input",
        value_name = "GLOB",
        conflicts_with = "files",
        requires = "workers"
    )]
    pub on_workers: Option<String>,

    /// Drop this item, but not its baskets; * stands for any text (repeatable)
    #[arg(long, help_heading = "Input", value_name = "ITEM")]
    pub exclude: Vec<Pattern>,

    #[command(flatten)]
    pub input: ReadOptions,

    #[command(flatten)]
    pub catalog: CatalogOptions,
}
