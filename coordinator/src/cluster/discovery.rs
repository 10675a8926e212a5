//! From the names that the user gave to one link for each distinct worker.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cobasket_proto::Security;
use tokio::runtime::{self, Runtime};

use super::remote::Remote;
use crate::error::Error;

/// How long a worker that was only just started has to begin listening.
const GRACE: Duration = Duration::from_secs(2);

const RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// Where to find running workers.
#[derive(Clone, Debug)]
pub struct RemoteWorkers {
    /// Each is `HOST:PORT`. A host may stand for several workers.
    pub names: Vec<String>,
    /// Wait until there are this many workers.
    pub expected: Option<usize>,
    /// How long to wait for the expected workers.
    pub patience: Duration,
    /// Each worker brings its own baskets, so none may be left out or be a stranger.
    pub hold_the_data: bool,
    /// How traffic is protected.
    pub security: Security,
}

impl RemoteWorkers {
    pub(super) fn connect(&self) -> Result<Vec<Remote>, Error> {
        let threads = rayon::current_num_threads().div_ceil(4);
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
        let runtime = Arc::new(
            runtime
                .map_err(|error| Error::Resources(format!("cannot start networking: {error}")))?,
        );

        let deadline = Instant::now() + if self.expected.is_some() { self.patience } else { GRACE };
        let mut reached = BTreeMap::new();
        loop {
            let missing = runtime.block_on(self.reach_more(&runtime, &mut reached))?;
            let mut workers: Vec<u64> = reached.values().map(Remote::worker_id).collect();
            workers.sort_unstable();
            workers.dedup();
            let problem = match (missing, self.expected) {
                (Some(missing), _) => missing,
                (None, Some(expected)) if workers.len() < expected => Error::Resources(format!(
                    "expected {expected} workers, but {} stands for only {}",
                    self.names.join(","),
                    workers.len()
                )),
                (None, Some(expected)) if workers.len() > expected && self.hold_the_data => {
                    return Err(Error::Resources(format!(
                        "expected {expected} workers, but found {}",
                        workers.len()
                    )));
                }
                (None, None) if self.hold_the_data && self.may_hide_workers(&reached) => {
                    return Err(Error::Input(format!(
                        "{} may stand for several workers, and one that is down would be left out unseen\n  try: --expect-workers N",
                        self.names.join(",")
                    )));
                }
                (None, _) => return Ok(distinct(reached.into_values())),
            };
            if Instant::now() >= deadline {
                return Err(problem);
            }
            tracing::debug!(%problem, "waiting for workers");
            std::thread::sleep(RETRY_INTERVAL);
        }
    }

    /// Whether a name stands for several workers, or is the only one and so is likely meant to.
    fn may_hide_workers(&self, reached: &BTreeMap<(usize, SocketAddr), Remote>) -> bool {
        let is_one_machine =
            |name: &String| name.parse::<SocketAddr>().is_ok() || name.starts_with("localhost:");
        let mut workers: Vec<_> =
            reached.iter().map(|(&(name, _), remote)| (name, remote.worker_id())).collect();
        workers.dedup();
        workers.len() > self.names.len()
            || matches!(&self.names[..], [only] if !is_one_machine(only))
    }

    /// Tries each address that is not reached yet, and says who is still missing.
    async fn reach_more(
        &self,
        runtime: &Arc<Runtime>,
        reached: &mut BTreeMap<(usize, SocketAddr), Remote>,
    ) -> Result<Option<Error>, Error> {
        let mut missing = None;
        let mut attempts = Vec::new();
        for (place, name) in self.names.iter().enumerate() {
            let addresses = match resolve(name).await {
                Ok(addresses) => addresses,
                Err(error) => {
                    missing.get_or_insert(error);
                    continue;
                }
            };
            for &address in &addresses {
                if !self.security.allows(address) {
                    return Err(Error::Input(format!(
                        "worker {name} is on another machine, and the baskets would travel unencrypted\n  try: --credentials DIR, from cobasket keygen\n  try: --insecure, on a network that you trust"
                    )));
                }
                if !reached.contains_key(&(place, address)) {
                    let shown = if addresses.len() == 1 {
                        name.clone()
                    } else {
                        format!("{name} ({address})")
                    };
                    attempts.push((
                        place,
                        address,
                        tokio::spawn(Remote::start(
                            runtime.clone(),
                            shown,
                            address,
                            self.security.clone(),
                        )),
                    ));
                }
            }
        }

        let mut failures = Vec::new();
        for (place, address, attempt) in attempts {
            match attempt.await.expect("connecting does not panic") {
                Ok(remote) => drop(reached.insert((place, address), remote)),
                Err(error) => failures.push((place, address, error)),
            }
        }
        // A name such as `localhost` has an address in each IP family, and a worker listens in one.
        let answers_in_other_family = |place, address: SocketAddr| {
            reached.keys().any(|&(other_place, other)| {
                other_place == place && other.is_ipv4() != address.is_ipv4()
            })
        };
        failures.retain(|&(place, address, _)| !answers_in_other_family(place, address));
        Ok(missing.or(failures.into_iter().next().map(|(_, _, error)| error)))
    }
}

async fn resolve(name: &str) -> Result<Vec<SocketAddr>, Error> {
    let unknown = |reason: String| Error::Worker {
        address: name.to_owned(),
        problem: format!("cannot be found: {reason}"),
    };
    let mut addresses: Vec<_> =
        tokio::net::lookup_host(name).await.map_err(|error| unknown(error.to_string()))?.collect();
    addresses.sort_unstable();
    addresses.dedup();
    if addresses.is_empty() {
        return Err(unknown("the name has no address".to_owned()));
    }
    Ok(addresses)
}

/// A worker that is reached by two addresses is one worker.
fn distinct(remotes: impl Iterator<Item = Remote>) -> Vec<Remote> {
    let mut distinct: Vec<Remote> = Vec::new();
    for remote in remotes {
        if distinct.iter().all(|known| known.worker_id() != remote.worker_id()) {
            distinct.push(remote);
        }
    }
    distinct
}
