//! Gives each worker that searches a copy of all the baskets.
//!
//! Dealt baskets are packed by their shards and passed on. Those of shared storage never pass
//! through the coordinator, so each worker reads them all, into a *whole shard* beside its share.

use std::sync::{Arc, Mutex, Weak};

use bytes::Bytes;
use cobasket_common::{Error, Recoding};
use cobasket_proto::Bundle;
use cobasket_search::Fault;

use super::peer::Peer;
use super::shard::Shard;
use super::{Cluster, shared};

/// All the baskets that are being mined, in item ids.
pub(super) struct BasketCopy {
    origin: Origin,
    /// The shards whose workers have it.
    holders: Mutex<Vec<Weak<Shard>>>,
}

enum Origin {
    Sent(Vec<Bundle>),
    Read(Recoding),
}

impl BasketCopy {
    /// Whether the worker of a shard lacks it. It is taken to have it from now on.
    fn is_new_to(&self, shard: &Arc<Shard>) -> bool {
        let mut holders = self.holders.lock().expect("listing does not panic");
        let is_new = holders.iter().all(|holder| holder.as_ptr() != Arc::as_ptr(shard));
        holders.extend(is_new.then(|| Arc::downgrade(shard)));
        is_new
    }
}

impl Cluster {
    pub(super) fn make_copy(&self, recoding: &Recoding) -> Result<BasketCopy, Error> {
        let origin = if self.chooser.is_shared() {
            Origin::Read(recoding.clone())
        } else {
            Origin::Sent(self.pack(recoding)?)
        };
        Ok(BasketCopy { origin, holders: Mutex::default() })
    }

    /// Gets the worker of a `shard` ready to search, and returns the shard on which it can.
    pub(super) fn brief(
        &self,
        shard: &Arc<Shard>,
        copy: &BasketCopy,
        plan: Bytes,
    ) -> Result<Arc<Shard>, Fault> {
        let (shard, bundles) = match &copy.origin {
            Origin::Sent(bundles) if copy.is_new_to(shard) => (shard.clone(), &bundles[..]),
            Origin::Sent(_) => (shard.clone(), &[][..]),
            Origin::Read(recoding) => {
                let whole = self.whole_shard(shard.peer().expect("it is remote"))?;
                if copy.is_new_to(&whole) {
                    whole.pack_in_place(recoding, &self.log)?;
                }
                (whole, &[][..])
            }
        };
        shard.sharing().brief(bundles, plan).map(|()| shard)
    }

    fn whole_shard(&self, peer: &Arc<Peer>) -> Result<Arc<Shard>, Fault> {
        let wholes = || self.whole_shards.lock().expect("listing does not panic");
        if let Some(whole) = wholes().iter().find(|whole| whole.is_on(peer)) {
            return Ok(whole.clone());
        }
        // The manager is free during the reading, which all workers do at once.
        let (remote, request) = self.manager().open_whole(peer)?;
        let arrival = shared::load_again(remote, &request)?;
        let whole = self.manager().adopt_whole(arrival)?;
        self.log.derivation.iter().try_for_each(|derivation| whole.derive(derivation))?;
        wholes().push(whole.clone());
        Ok(whole)
    }
}
