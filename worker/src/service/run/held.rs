//! What the `Run` call of one shard shares with its lanes and its computations.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cobasket_common::RunId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tonic::Status;

use crate::engine::Shard;
use crate::service::{State, compute, coordinator_gone};

const MAX_SHARDS: usize = 256;

/// Twice what a coordinator opens, as those of its last search may still be closing.
const MAX_LANES: usize = 512;

/// One shard of one run.
pub struct Held {
    pub run: RunId,
    numbered: Mutex<Option<Numbered>>,
    lanes: Arc<Semaphore>,
    is_over: watch::Sender<bool>,
}

/// A shard that is ready to be counted.
#[derive(Clone)]
pub struct Numbered {
    pub shard: Arc<Shard>,
    pub items: usize,
}

impl Held {
    /// Whether the `Run` call has ended, so that nobody wants what is being computed.
    pub fn is_over(&self) -> bool {
        *self.is_over.borrow()
    }

    pub async fn until_over(&self) {
        // The sender is `self`'s own, so the wait cannot fail.
        let _ = self.is_over.subscribe().wait_for(|&is_over| is_over).await;
    }

    /// Starts `work` on a counting thread, unless the call has ended by the time one is free.
    pub fn compute<T, F>(
        self: &Arc<Self>,
        work: F,
    ) -> impl Future<Output = Result<T, Status>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&Held) -> T + Send + 'static,
    {
        let held = self.clone();
        let result = compute(move || (!held.is_over()).then(|| work(&held)));
        async { result.await?.ok_or_else(coordinator_gone) }
    }

    /// The lane counts against the limit until the permit is dropped.
    pub fn open_lane(&self) -> Result<(Numbered, OwnedSemaphorePermit), Status> {
        let permit = self.lanes.clone().try_acquire_owned().map_err(|_| {
            Status::out_of_range(format!("a worker takes at most {MAX_LANES} lanes on a shard"))
        })?;
        let not_ready = || Status::invalid_argument("a lane was opened before items were numbered");
        Ok((self.numbered().clone().ok_or_else(not_ready)?, permit))
    }

    pub fn set_numbered(&self, numbered: Option<Numbered>) {
        // Bound to a name, so that it is freed after the lock is released.
        let _old = std::mem::replace(&mut *self.numbered(), numbered);
    }

    fn numbered(&self) -> MutexGuard<'_, Option<Numbered>> {
        self.numbered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lists a shard among the worker's, until it is dropped.
pub struct Lease {
    /// What calls to `Count` know the shard by.
    pub key: u64,
    pub held: Arc<Held>,
    state: Arc<State>,
}

impl Lease {
    pub fn new(state: Arc<State>, run: RunId) -> Result<Lease, Status> {
        let held = Arc::new(Held {
            run,
            numbered: Mutex::default(),
            lanes: Arc::new(Semaphore::new(MAX_LANES)),
            is_over: watch::Sender::new(false),
        });
        let (key, mut shards) = (fastrand::u64(..), state.shards());
        if shards.len() >= MAX_SHARDS {
            return Err(Status::resource_exhausted(format!(
                "it holds {MAX_SHARDS} shards already\n  try: again when other runs have ended"
            )));
        }
        shards.insert(key, held.clone());
        drop(shards);
        Ok(Lease { key, held, state })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.state.shards().remove(&self.key);
        self.held.is_over.send_replace(true);
        self.held.set_numbered(None);
        tracing::info!(run = %self.held.run, "run ended; its data is freed");
    }
}
