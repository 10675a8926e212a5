//! The options that coordinators and workers share.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use cobasket_common::{Error, Message};
use cobasket_proto::{Credentials, Role, Security};
use cobasket_worker::Kernel;

use super::memory::MemoryOptions;

/// The threads, memory and credentials of a process.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct ProcessOptions {
    /// Threads for this process and for each local worker [default: the cores that it may use]
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_THREADS", value_name = "N", value_parser = super::parse::processes))]
    pub threads: Option<usize>,

    /// Use mutual TLS, with ca.crt, tls.crt and tls.key from this folder; see `cobasket keygen`
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_CREDENTIALS", value_name = "DIR", value_parser = clap::builder::TypedValueParser::map(clap::builder::PathBufValueParser::new(), CredentialsFolder::from)))]
    pub credentials: Option<CredentialsFolder>,

    /// Without --credentials, allow unencrypted traffic with other machines and other users
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_INSECURE", value_parser = clap::builder::FalseyValueParser::new()))]
    pub insecure: bool,

    /// Count with these instructions: portable, avx2 or avx512 [default: the fastest here]
    #[cfg_attr(
        feature = "clap",
        arg(long, env = "COBASKET_KERNEL", value_name = "NAME", hide_short_help = true)
    )]
    pub kernel: Option<Kernel>,

    /// The memory limit.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub memory: MemoryOptions,
}

/// A folder of TLS credentials, from a path. They are read once, as the process may give up the
/// right to read them again.
#[derive(Clone, Debug)]
pub struct CredentialsFolder(PathBuf, Arc<OnceLock<Result<Credentials, Message>>>);

impl<P: Into<PathBuf>> From<P> for CredentialsFolder {
    fn from(path: P) -> CredentialsFolder {
        CredentialsFolder(path.into(), Arc::default())
    }
}

impl CredentialsFolder {
    pub(crate) fn path(&self) -> &std::path::Path {
        &self.0
    }
}

impl ProcessOptions {
    /// How this process protects its traffic.
    pub fn security(&self, role: Role) -> Result<Security, Error> {
        let Some(CredentialsFolder(folder, read)) = &self.credentials else {
            return Ok(if self.insecure { Security::Insecure } else { Security::Loopback });
        };
        let credentials = read.get_or_init(|| Credentials::read(folder, role));
        credentials.clone().map(Security::MutualTls).map_err(Error::Input)
    }

    /// The threads that were asked for or that the cores allow, within the memory limit.
    pub fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.threads.unwrap_or_else(cores).min(cobasket_memory::most_threads())
    }
}
