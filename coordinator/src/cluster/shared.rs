//! Baskets in storage that every worker can read. The coordinator only names the parts.

use std::sync::OnceLock;

use cobasket_common::{Error, message};
use cobasket_input::{Account, PartMap, Patience, Reader, SharedReply, SharedRequest};
use cobasket_patterns::{Event, Observer};
use cobasket_search::Fault;

use super::balance::{SLICES_PER_WORKER, share_out};
use super::dealt::RETURN_TIMEOUT;
use super::link::{all_at_once, without_lost};
use super::peer::named;
use super::pool::WorkerPool;
use super::remote::Remote;
use super::supply::{Arrival, Need, Supply, loads};

pub(super) struct Shared {
    parts: PartMap,
    slices: usize,
    patience: Patience,
    /// The bytes that progress has yet to be told of. A part may be surveyed more than once.
    unread: u64,
    /// The hash of each file; empty if none is needed, and `None` until they are known.
    hashes: Option<Vec<u64>>,
    /// The first worker to answer, and its `--columns`.
    columns: OnceLock<(String, Vec<String>)>,
    has_tried: bool,
    has_loaded: bool,
}

impl Shared {
    pub fn new(
        reader: Reader,
        patience: &Patience,
        needs_hashes: bool,
        workers: usize,
    ) -> Result<Shared, Error> {
        Ok(Shared {
            unread: reader.total_bytes().unwrap_or(0),
            parts: reader.divide(workers, patience)?,
            patience: patience.clone(),
            slices: workers * SLICES_PER_WORKER,
            hashes: (!needs_hashes).then(Vec::new),
            columns: OnceLock::new(),
            has_tried: false,
            has_loaded: false,
        })
    }

    /// Has every part surveyed, and every file hashed. Returns false if a worker was lost first.
    fn prepare(&mut self, pool: &mut WorkerPool, observer: Observer<'_>) -> Result<bool, Error> {
        let peers = pool.peers.clone();
        while let requests = self.parts.surveys(peers.len(), self.slices)?
            && !requests.is_empty()
        {
            let (replies, mut is_complete) = (self.ask_all(pool, &requests)?, true);
            for ((peer, request), reply) in peers.iter().zip(&requests).zip(replies) {
                let recorded = reply.ok_or(Fault::Lost).and_then(|reply| {
                    self.parts.record(request, reply).ok_or_else(|| peer.malformed())
                });
                let bytes = Fault::unless_lost(recorded)?;
                is_complete &= bytes.is_some();
                let bytes = bytes.unwrap_or(0).min(self.unread);
                self.unread -= bytes;
                observer(Event::Read(bytes));
            }
            if !is_complete {
                return Ok(false);
            }
        }
        if self.hashes.is_none() {
            let replies = self.ask_all(pool, &self.parts.hashes(peers.len()))?;
            let all: Option<Vec<SharedReply>> = replies.into_iter().collect();
            self.hashes = all.map(|all| all.into_iter().flat_map(|it| it.hashes).collect());
        }
        Ok(self.hashes.is_some())
    }

    /// Sends each worker its request. The shards stay empty, and are left for the load, since they
    /// keep what they have read. A lost worker has no reply.
    fn ask_all(
        &self,
        pool: &mut WorkerPool,
        requests: &[SharedRequest],
    ) -> Result<Vec<Option<SharedReply>>, Error> {
        let remotes = pool.open_shards(&pool.peers.clone()).into_iter().zip(requests);
        let answers = all_at_once(remotes, |(remote, request)| {
            remote.and_then(|remote| Ok((self.ask(&remote, request)?, remote)))
        });
        let mut replies = Vec::new();
        for answer in answers {
            let (reply, remote) = Fault::unless_lost(answer)?.unzip();
            replies.push(reply);
            pool.idle.extend(remote);
        }
        Ok(replies)
    }

    fn ask(&self, remote: &Remote, request: &SharedRequest) -> Result<SharedReply, Fault> {
        let name = remote.holder().name();
        let mut reply = read(remote, request, &*self.patience.is_over)?;
        reply.columns.sort_unstable();
        let (first, columns) =
            self.columns.get_or_init(|| (name.to_owned(), reply.columns.clone()));
        if *columns != reply.columns {
            return Err(Error::input(message!(
                "workers {} and {} serve different columns, so they would not read the same baskets\n  try: the same --columns on every worker",
                first,
                name
            ))
            .into());
        }
        unless_faulty(reply)
    }
}

/// Fills a shard with baskets that have been read before.
pub(super) fn load_again(remote: Remote, request: &SharedRequest) -> Result<Arrival, Fault> {
    read(&remote, request, &|| false).and_then(unless_faulty).map_err(|fault| match fault {
        Fault::Fatal(error) => as_read_again(error).into(),
        lost => lost,
    })?;
    Ok(Arrival { listing: remote.end_input()?, remote, slices: Vec::new() })
}

fn read(
    remote: &Remote,
    request: &SharedRequest,
    is_stopped: &dyn Fn() -> bool,
) -> Result<SharedReply, Fault> {
    remote.read_shared(request, is_stopped).map_err(|fault| match fault {
        Fault::Fatal(Error::Input(cause)) => {
            Error::input(message!("worker {}: {}", remote.holder().name(), cause)).into()
        }
        other => other,
    })
}

fn unless_faulty(mut reply: SharedReply) -> Result<SharedReply, Fault> {
    reply.fault.take().map_or(Ok(reply), |fault| Err(Error::Input(fault).into()))
}

/// What has been read once was sound, so the user's input is not at fault.
fn as_read_again(error: Error) -> Error {
    match error {
        Error::Input(cause) => {
            Error::Resources(message!("the input cannot be read again: {}", cause))
        }
        other => other,
    }
}

impl Supply for Shared {
    fn slices(&self) -> usize {
        self.slices
    }

    fn account(&self) -> Account {
        self.parts.account()
    }

    fn can_move(&self) -> bool {
        true
    }

    fn own_files(&self) -> Vec<Vec<u64>> {
        self.hashes.iter().cloned().collect()
    }

    fn request_for_all(&self) -> Option<SharedRequest> {
        Some(self.parts.load(&Vec::from_iter(0..self.slices)))
    }

    fn load(
        &mut self,
        pool: &mut WorkerPool,
        need: &Need<'_>,
        observer: Observer<'_>,
    ) -> Result<Vec<Arrival>, Error> {
        let is_first = !std::mem::replace(&mut self.has_tried, true);
        if need.welcomes_back && !is_first {
            pool.discover(RETURN_TIMEOUT);
        }
        pool.await_any()?;
        if !self.prepare(pool, observer)? {
            return Ok(Vec::new());
        }
        let mut shares = share_out(need.slices, loads(pool, need.held, |shard| shard.slices.len()));
        // Neighbours stay together here, as they need the same parts.
        shares
            .iter_mut()
            .flat_map(|it| &mut it.1)
            .zip(need.slices)
            .for_each(|(own, &next)| *own = next);
        let (peers, shares): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        if !is_first {
            let share = (100 * need.slices.len()).div_ceil(self.slices);
            pool.context
                .tell(&format!("reading {share}% of the input again, on {}", named(&peers)));
        }
        let arrivals = without_lost(all_at_once(
            pool.open_shards(&peers).into_iter().zip(shares),
            |(remote, slices)| {
                let remote = remote?;
                self.ask(&remote, &self.parts.load(&slices))?;
                Ok(Arrival { listing: remote.end_input()?, remote, slices })
            },
        ));
        arrivals
            .map_err(|error| if self.has_loaded { as_read_again(error) } else { error })
            .inspect(|it| {
                self.has_loaded |=
                    it.iter().map(|it| it.slices.len()).sum::<usize>() == need.slices.len()
            })
    }
}
