//! The options of `worker`.

use std::path::PathBuf;

use clap::Args;

use super::ProcessArgs;
use super::cluster::address;

#[derive(Args)]
pub struct WorkerArgs {
    /// The address to serve on; port 0 takes any free one
    #[arg(long, env = "COBASKET_LISTEN", value_name = "HOST:PORT", value_parser = address, default_value = "127.0.0.1:7411")]
    pub listen: String,

    /// A folder of this machine's own baskets, which a coordinator may mine with --on-workers
    #[arg(long, env = "COBASKET_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,

    /// Print the address on standard output, and stop when standard input closes
    #[arg(long, hide = true)]
    pub child: bool,

    #[command(flatten)]
    pub process: ProcessArgs,
}
