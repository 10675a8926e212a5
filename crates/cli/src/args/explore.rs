//! The options of `explore`.

use clap::Args;

use super::DataArgs;

#[derive(Args)]
pub struct ExploreArgs {
    /// The port on loopback [default: any free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,

    #[command(flatten)]
    pub data: DataArgs,
}
