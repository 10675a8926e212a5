//! The options that say where the work runs.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use clap::builder::FalseyValueParser;
use cobasket_proto::DEFAULT_PORT;
use cobasket_worker::Kernel;

use super::positive;

/// Deep enough for the longest itemset that a search allows.
const STACK_SIZE: usize = 16 << 20;

const MAX_THREADS: usize = 1024;

#[derive(Args)]
#[command(next_help_heading = "Where it runs")]
pub struct ClusterArgs {
    /// Start N worker processes on this machine, and stop them afterwards
    #[arg(long, env = "COBASKET_LOCAL_WORKERS", value_name = "N", value_parser = processes, conflicts_with = "workers")]
    pub local_workers: Option<usize>,

    /// Use running workers. A host name may stand for several
    #[arg(long, env = "COBASKET_WORKERS", value_name = "HOST:PORT,...", value_delimiter = ',', value_parser = address)]
    pub workers: Vec<String>,

    /// Wait until --workers stands for this many
    #[arg(long, env = "COBASKET_EXPECT_WORKERS", value_name = "N", value_parser = positive::<usize>, requires = "workers")]
    pub expect_workers: Option<usize>,

    /// Seconds to wait for --expect-workers
    #[arg(long, env = "COBASKET_WAIT", value_name = "SECONDS", default_value_t = 20)]
    pub wait: u32,

    #[command(flatten)]
    pub process: ProcessArgs,
}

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

#[derive(Args)]
pub struct ProcessArgs {
    /// Threads for this process and for each local worker [default: the cores that it may use]
    #[arg(long, env = "COBASKET_THREADS", value_name = "N", value_parser = processes)]
    pub threads: Option<usize>,

    /// Allow unencrypted traffic with other machines
    #[arg(long, env = "COBASKET_INSECURE", value_parser = FalseyValueParser::new())]
    pub insecure: bool,

    /// Count with these instructions: portable, avx2 or avx512 [default: the fastest here]
    #[arg(long, env = "COBASKET_KERNEL", value_name = "NAME", hide_short_help = true)]
    pub kernel: Option<Kernel>,
}

impl ProcessArgs {
    pub fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZero::get))
    }

    /// The pool that does this process's computing.
    pub fn thread_pool(&self) -> rayon::ThreadPoolBuilder {
        rayon::ThreadPoolBuilder::new().num_threads(self.thread_count()).stack_size(STACK_SIZE)
    }
}

fn processes(text: &str) -> Result<usize, String> {
    Some(positive(text)?)
        .filter(|&count| count <= MAX_THREADS)
        .ok_or_else(|| format!("the most is {MAX_THREADS}"))
}

/// `HOST:PORT`, or a host alone for the usual port.
fn address(text: &str) -> Result<String, String> {
    let text = text.trim();
    match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
        None if !text.is_empty() => Ok(format!("{text}:{DEFAULT_PORT}")),
        Some((host, port))
            if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() =>
        {
            Ok(text.to_owned())
        }
        _ => Err(format!("write HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")),
    }
}
