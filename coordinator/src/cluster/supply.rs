//! What dealt baskets and a store's own have in common: they can be loaded, and loaded again.

use std::sync::Arc;

use cobasket_common::Error;
use cobasket_input::{Account, SharedRequest};
use cobasket_patterns::Observer;

use super::balance::Load;
use super::listing::Listing;
use super::peer::Peer;
use super::pool::WorkerPool;
use super::remote::Remote;
use super::shard::Shard;

/// Where baskets come from, in slices.
pub(super) trait Supply: Send {
    fn slices(&self) -> usize;

    /// What was read and how, once it has been.
    fn account(&self) -> Account;

    /// Whether any worker can hold any slice.
    fn can_move(&self) -> bool;

    /// For each worker that has files of its own, their hashes.
    fn own_files(&self) -> Vec<Vec<u64>> {
        Vec::new()
    }

    /// What has one worker read every basket, if workers can.
    fn request_for_all(&self) -> Option<SharedRequest> {
        None
    }

    /// Tries once to load what is needed. A shard whose worker is lost meanwhile is left out.
    fn load(
        &mut self,
        pool: &mut WorkerPool,
        need: &Need<'_>,
        observer: Observer<'_>,
    ) -> Result<Vec<Arrival>, Error>;
}

pub(super) struct Need<'a> {
    /// The slices that no shard holds.
    pub slices: &'a [usize],
    pub held: &'a [Arc<Shard>],
    /// Whether to look for lost workers even though others are left. One that keeps returning
    /// only to fail again must not use up all the tries.
    pub welcomes_back: bool,
}

/// A shard that has just been loaded, with its labels and their counts.
pub(super) struct Arrival {
    pub remote: Remote,
    pub slices: Vec<usize>,
    pub listing: Listing,
}

/// What each worker holds, by some `size` of its shards.
pub(super) fn loads(
    pool: &WorkerPool,
    shards: &[Arc<Shard>],
    size: impl Fn(&Shard) -> usize,
) -> Vec<Load> {
    let load = |peer: &Arc<Peer>| {
        let own = shards.iter().filter(|shard| shard.is_on(peer));
        (peer.clone(), own.map(|shard| size(shard)).sum())
    };
    pool.peers.iter().map(load).collect()
}
