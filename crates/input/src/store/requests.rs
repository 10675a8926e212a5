//! Blocking requests to an object store, which outlast an outage and never wait for ever.

use std::io::ErrorKind;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use object_store::ObjectStore;
use tokio::runtime::{self, Runtime};

use super::address::Address;
use super::failure::{Failure, OUTAGE};
use super::{Patience, client, lock};
use crate::error::{InputError, Result};

/// How often a wait asks whether the run is over.
const TICK: Duration = Duration::from_millis(100);

const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(20);

/// A store that is down at the first listing is more likely misspelt than restarting.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);

/// A server that has just restarted may for a moment know no key and no object.
const WAKING: Duration = Duration::from_secs(10);

pub(super) struct Requests {
    origin: String,
    client: Arc<dyn ObjectStore>,
    runtime: Option<Runtime>,
    patience: Patience,
    health: Mutex<Health>,
}

/// Shared by all requests, so that an outage is waited out once, and not once for each.
#[derive(Default)]
struct Health {
    has_answered: bool,
    /// The first and the latest failure since the last answer.
    outage: Option<(Instant, Instant)>,
}

impl Requests {
    pub fn new(address: &Address, patience: &Patience) -> Result<Requests> {
        let silence = (patience.limit / 3).clamp(LONGEST_PAUSE, LONGEST_SILENCE);
        let client = client::connect(address, silence)?;
        let threads = rayon::current_num_threads().div_ceil(4);
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
        let runtime = runtime
            .map_err(|error| InputError::new(format!("cannot start networking: {error}")))?;
        let (patience, health) = (patience.clone(), Mutex::default());
        Ok(Requests { origin: address.origin(), client, runtime: Some(runtime), patience, health })
    }

    /// Asks for something that is known to be there.
    pub fn read<T: Send + 'static, F>(
        &self,
        send: impl Fn(Arc<dyn ObjectStore>) -> F,
    ) -> Result<T, Failure>
    where
        F: Future<Output = object_store::Result<T>> + Send + 'static,
    {
        // The store may have restarted between two requests, with no outage to be seen.
        let may_be_waking = lock(&self.health).has_answered;
        self.request(self.patience.limit, may_be_waking.then(Instant::now), send)
    }

    /// Asks what is there.
    pub fn look<T: Send + 'static, F>(
        &self,
        send: impl Fn(Arc<dyn ObjectStore>) -> F,
    ) -> Result<T, Failure>
    where
        F: Future<Output = object_store::Result<T>> + Send + 'static,
    {
        let (limit, has_answered) = (self.patience.limit, lock(&self.health).has_answered);
        self.request(if has_answered { limit } else { limit.min(FIRST_PATIENCE) }, None, send)
    }

    /// Sends a request until it is answered, or the store has been down for `limit`. A denial
    /// is not believed soon after the `last_outage`.
    fn request<T: Send + 'static, F>(
        &self,
        limit: Duration,
        mut last_outage: Option<Instant>,
        send: impl Fn(Arc<dyn ObjectStore>) -> F,
    ) -> Result<T, Failure>
    where
        F: Future<Output = object_store::Result<T>> + Send + 'static,
    {
        let (mut pause, mut first_failure) = (TICK / 2, None);
        loop {
            let failure = match self.wait_for(send(self.client.clone()))? {
                Ok(answer) => {
                    *lock(&self.health) = Health { has_answered: true, outage: None };
                    return Ok(answer);
                }
                Err(error) => Failure::of(&error),
            };
            if failure.kind == OUTAGE {
                let now = *last_outage.insert(Instant::now());
                let since = self.note_outage(now, &failure).min(*first_failure.get_or_insert(now));
                if now - since >= limit {
                    let (seconds, cause) = (limit.as_secs(), failure.cause);
                    let cause = format!("its store has not answered in {seconds} s ({cause})");
                    return Err(Failure::new(OUTAGE, cause).hint("checking the store's address"));
                }
            } else if !matches!(failure.kind, ErrorKind::NotFound | ErrorKind::PermissionDenied)
                || last_outage.is_none_or(|it| it.elapsed() > WAKING.min(limit))
            {
                return Err(failure);
            }
            self.wait_for(async move { tokio::time::sleep(pause).await })?;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    /// Returns when the outage began. One that nobody has met of late is over.
    fn note_outage(&self, now: Instant, failure: &Failure) -> Instant {
        let outage = &mut lock(&self.health).outage;
        let current = outage.filter(|(_, latest)| now - *latest < LONGEST_SILENCE + WAKING);
        if current.is_none() {
            tracing::info!(store = self.origin, reason = failure.cause, "waiting for a store");
        }
        outage.insert((current.map_or(now, |it| it.0), now)).0
    }

    /// Runs `work` on the networking threads, so that any thread may wait for it.
    fn wait_for<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Failure> {
        let (sender, receiver) = mpsc::channel();
        let runtime = self.runtime.as_ref().expect("it is taken only by drop");
        let task = runtime.spawn(async move { drop(sender.send(work.await)) });
        let cause = loop {
            match receiver.recv_timeout(TICK) {
                _ if (self.patience.is_over)() => break "the run has ended",
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break "its credentials make no request",
            }
        };
        task.abort();
        Err(Failure::new(ErrorKind::Other, cause))
    }
}

impl Drop for Requests {
    fn drop(&mut self) {
        // The last holder may be a task of another runtime, which must not block.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
