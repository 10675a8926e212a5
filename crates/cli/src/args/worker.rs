//! The options of `worker` and `health`.

use std::path::PathBuf;

use clap::Args;
use cobasket_core::ProcessOptions;
use cobasket_core::parse::address;

const DEFAULT_ADDRESS: &str = "127.0.0.1:7411";

#[derive(Args)]
pub struct WorkerArgs {
    /// The address to serve on; port 0 takes any free one
    #[arg(long, env = "COBASKET_LISTEN", value_name = "HOST:PORT", value_parser = address, default_value = DEFAULT_ADDRESS)]
    pub listen: String,

    /// The folder, or its URL, that a coordinator may mine with --on-workers or --shared-storage
    #[arg(long, env = "COBASKET_DATA", hide_env_values = true, value_name = "DIR")]
    pub data: Option<PathBuf>,

    /// The only columns that a run may read from those files
    #[arg(long, env = "COBASKET_COLUMNS", value_name = "COL,COL", value_delimiter = ',')]
    pub columns: Vec<String>,

    /// Serve Prometheus metrics at /metrics, unencrypted; on loopback unless a host is given
    #[arg(long, env = "COBASKET_METRICS", value_name = "[HOST:]PORT", value_parser = metrics_address)]
    pub metrics: Option<String>,

    /// Print the address on standard output, and stop when standard input closes
    #[arg(long, hide = true)]
    pub child: bool,

    /// Read shared storage wherever the parent says
    #[arg(long, hide = true, requires = "child")]
    pub read_anywhere: bool,

    /// The processes on this machine that the default memory limit leaves an equal share to
    #[arg(long, hide = true, value_name = "N", default_value_t = 0)]
    pub neighbours: usize,

    #[command(flatten)]
    pub process: ProcessOptions,
}

#[derive(Args)]
pub struct HealthArgs {
    /// The worker to ask. No credentials are needed
    #[arg(env = "COBASKET_LISTEN", value_name = "HOST:PORT", value_parser = address, default_value = DEFAULT_ADDRESS)]
    pub worker: String,
}

fn metrics_address(text: &str) -> Result<String, String> {
    if text.parse::<u16>().is_ok() {
        return Ok(format!("127.0.0.1:{text}"));
    }
    // A host alone would be given the worker's own port.
    let with_port = address(text).ok().filter(|address| address == text);
    with_port.ok_or_else(|| "write PORT or HOST:PORT, such as 9411 or 0.0.0.0:9411".to_owned())
}
