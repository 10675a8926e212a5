//! The workers that a run has now, and the search for those that it lacks.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cobasket_common::{Error, RunId, message};
use cobasket_patterns::Strategy;
use cobasket_proto::{SILENCE, Security};
use cobasket_search::Fault;
use tokio::runtime::{self, Runtime};

use super::greeting::{GREETING_TIMEOUT, Greeting, Reason, greet};
use super::link::all_at_once;
use super::network::{Restart, Surroundings};
use super::peer::{Context, Location, Peer};
use super::remote::Remote;

/// Where to find running workers.
#[derive(Clone, Debug)]
pub struct RemoteWorkers {
    /// Each is `HOST:PORT`. A host may stand for several workers.
    pub names: Vec<String>,
    /// Wait until there are this many workers.
    pub expected: Option<usize>,
    /// How long to wait for the expected workers, for one that makes no progress, or for a lost one
    /// that the run cannot do without.
    pub patience: Duration,
    /// Each worker brings its own baskets, so none may be left out or be a stranger.
    pub hold_the_data: bool,
    /// What they divide, unless they hold the data.
    pub strategy: Strategy,
    /// How traffic is protected.
    pub security: Security,
}

pub(super) struct WorkerPool {
    pub wanted: RemoteWorkers,
    pub context: Arc<Context>,
    /// The distinct workers that were alive when last checked.
    pub peers: Vec<Arc<Peer>>,
    /// The lost workers, in the order in which their loss was seen.
    pub lost: Vec<Arc<Peer>>,
    /// Every location at which one of `peers` answers.
    pub reached: Vec<(Location, Arc<Peer>)>,
    /// The empty shard that each worker was greeted with, until it is given baskets.
    pub idle: Vec<Remote>,
    _runtime: Networking,
    /// The last field, as dropping it may stop the workers.
    restart: Option<Restart>,
}

/// A name or an address with no worker.
pub(super) struct Absence {
    pub entry: usize,
    pub name: String,
    pub reason: Reason,
}

struct Networking(Option<Runtime>);

impl Drop for Networking {
    fn drop(&mut self) {
        // A name server that is slow to answer must not hold up the end of the run.
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl WorkerPool {
    pub fn new(
        wanted: RemoteWorkers,
        run: RunId,
        around: Surroundings,
    ) -> Result<WorkerPool, Error> {
        let threads = rayon::current_num_threads().div_ceil(4);
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
        let runtime = runtime
            .map_err(|error| Error::resources(format!("cannot start networking: {error}")))?;
        let Surroundings { network, notify, restart } = around;
        let (handle, traffic) = (runtime.handle().clone(), Arc::default());
        let patience = wanted.patience.max(SILENCE);
        Ok(WorkerPool {
            wanted,
            context: Arc::new(Context { run, network, runtime: handle, notify, patience, traffic }),
            peers: Vec::new(),
            lost: Vec::new(),
            reached: Vec::new(),
            idle: Vec::new(),
            _runtime: Networking(Some(runtime)),
            restart,
        })
    }

    /// Moves the lost workers out of `peers`, and starts others in their place if it can.
    pub fn remove_lost(&mut self) {
        for peer in self.peers.extract_if(.., |peer| peer.is_lost()) {
            self.reached.retain(|(_, other)| !Arc::ptr_eq(other, &peer));
            self.idle.retain(|remote| !Arc::ptr_eq(remote.holder(), &peer));
            let name = &mut self.wanted.names[peer.location.entry];
            match self.restart.as_ref().map(|restart| restart(name)) {
                Some(Ok(new)) => *name = new,
                Some(Err(error)) => {
                    self.context.tell(&format!("warning: cannot restart worker {name}: {error}"));
                }
                None => {}
            }
            self.lost.push(peer);
        }
    }

    /// Tries each address at which no worker is known, and says where there is still none.
    pub fn discover(&mut self, timeout: Duration) -> Vec<Absence> {
        self.remove_lost();
        let (mut locations, mut absences) = (Vec::new(), Vec::new());
        let names = self.wanted.names.iter().enumerate();
        let (wanted, context) = (&self.wanted, &self.context);
        for found in all_at_once(names, |(entry, _)| resolve(wanted, entry, context, timeout)) {
            match found {
                Ok(found) => locations.extend(found),
                Err(absence) => absences.push(absence),
            }
        }
        locations.retain(|location| {
            !self.reaches(location.entry, |address| address == location.address)
        });

        let attempt = |location: &Location| {
            context.runtime.spawn(greet(context.clone(), location.clone(), timeout))
        };
        let attempts: Vec<_> = locations.iter().map(attempt).collect();
        let mut failures = Vec::new();
        for (location, attempt) in locations.into_iter().zip(attempts) {
            match self.context.runtime.block_on(attempt).expect("connecting does not panic") {
                Ok(greeting) if self.is_stuck(greeting.started.worker) => {}
                Ok(greeting) => {
                    // A worker that is reached by two addresses is one worker.
                    let known = self.peers.iter().find(|peer| peer.id == greeting.started.worker);
                    let peer = known.cloned().unwrap_or_else(|| {
                        let Greeting { started, round_trip, .. } = greeting;
                        let context = self.context.clone();
                        let peer =
                            Arc::new(Peer::new(location.clone(), started, round_trip, context));
                        self.peers.push(peer.clone());
                        self.idle.push(Remote::new(greeting, peer.clone()));
                        peer
                    });
                    self.reached.push((location, peer));
                }
                Err(reason) => failures.push((location, reason)),
            }
        }
        for (Location { entry, address, name }, reason) in failures {
            // A name such as `localhost` has IPv4 and IPv6 addresses, but a worker listens on one.
            if !self.reaches(entry, |other| other.is_ipv4() != address.is_ipv4()) {
                absences.push(Absence { entry, name, reason });
            }
        }
        absences
    }

    fn is_stuck(&self, worker: u64) -> bool {
        self.lost.iter().any(|peer| peer.id == worker && peer.is_stuck())
    }

    fn reaches(&self, entry: usize, is_such: impl Fn(SocketAddr) -> bool) -> bool {
        self.reached
            .iter()
            .any(|(location, _)| location.entry == entry && is_such(location.address))
    }

    /// Starts an empty shard on each of some peers.
    pub fn open_shards(&mut self, peers: &[Arc<Peer>]) -> Vec<Result<Remote, Fault>> {
        let idle = peers.iter().map(|peer| {
            let place = self.idle.iter().position(|remote| Arc::ptr_eq(remote.holder(), peer));
            (peer, place.map(|place| self.idle.remove(place)))
        });
        all_at_once(idle, |(peer, idle)| idle.map_or_else(|| open_another(peer), Ok))
    }
}

fn open_another(peer: &Arc<Peer>) -> Result<Remote, Fault> {
    let greeting = greet(peer.context.clone(), peer.location.clone(), GREETING_TIMEOUT);
    let greeting = async {
        tokio::select! {
            greeting = greeting => greeting,
            () = peer.until_lost() => Err(Reason::Silent(String::new())),
        }
    };
    match peer.context.runtime.block_on(greeting) {
        Ok(greeting) if greeting.started.worker == peer.id => {
            Ok(Remote::new(greeting, peer.clone()))
        }
        Ok(_) => Err(peer.lose("it was restarted".to_owned())),
        Err(Reason::Missing(cause) | Reason::Silent(cause)) => Err(peer.lose(cause)),
        Err(Reason::Refused(error)) => Err(error.into()),
    }
}

fn resolve(
    wanted: &RemoteWorkers,
    entry: usize,
    context: &Context,
    timeout: Duration,
) -> Result<Vec<Location>, Absence> {
    let name = &wanted.names[entry];
    let absent = |reason| Absence { entry, name: name.clone(), reason };
    let found = context.runtime.block_on(async {
        tokio::select! {
            found = context.network.resolve(name) => found.map_err(|error| error.to_string()),
            // A resolver waits 5 s for its first server before it asks the second.
            () = context.network.time_out(3 * timeout) => Err("the name server is silent".to_owned()),
        }
    });
    let mut addresses = found.map_err(|cause| absent(Reason::Missing(cause)))?;
    addresses.sort_unstable();
    addresses.dedup();
    if addresses.is_empty() {
        return Err(absent(Reason::Missing("the name has no address".to_owned())));
    }
    if !addresses.iter().all(|&address| wanted.security.allows(address)) {
        return Err(absent(Reason::Refused(Error::Input(message!(
            "worker {} is on another machine, and the baskets would travel unencrypted\n  try: `--credentials DIR`, from cobasket keygen\n  try: `--insecure`, on a network that you trust",
            name
        )))));
    }
    let location = |&address| Location {
        entry,
        address,
        name: if addresses.len() == 1 { name.clone() } else { format!("{name} ({address})") },
    };
    Ok(addresses.iter().map(location).collect())
}
