//! A streaming call behind blocking methods. A task reads its replies all the time, so that a lost
//! worker is noticed even while nothing is asked of it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use cobasket_common::{Error, Message};
use cobasket_proto::run_reply::Step;
use cobasket_proto::{PULSE_INTERVAL, Pulse, RunReply, SearchedPart, TalliesPart};
use cobasket_search::Fault;
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::network::Replies;
use super::peer::{Peer, PendingReply};
use super::traffic::TrafficCounter;

/// Messages that may wait in each direction.
const QUEUE: usize = 4;

/// How often a long wait asks whether the run has been stopped.
const TICK: Duration = Duration::from_millis(100);

pub(super) struct Call<Q, A> {
    /// Dropped before `requests`, so that closing the call is not mistaken for a lost worker.
    replies: Mutex<mpsc::Receiver<A>>,
    /// Locked for a whole list of parts, so that two lists do not interleave.
    requests: Mutex<mpsc::Sender<Q>>,
    shared: Arc<Shared>,
}

struct Shared {
    peer: Arc<Peer>,
    traffic: Arc<TrafficCounter>,
    pending: Mutex<Vec<PendingReply>>,
    ending: OnceLock<Fault>,
}

/// What a reply means for the call.
pub(super) enum ReplyKind {
    Plain,
    /// The last part of a reply: it is passed on, and marks the request as answered.
    Final,
    /// An empty reply: it only marks the request as answered.
    Receipt,
    BadInput(Option<Message>),
    Pulse(Pulse),
}

pub(super) trait Reply: prost::Message + 'static {
    fn kind(&self) -> ReplyKind;
}

impl Reply for RunReply {
    fn kind(&self) -> ReplyKind {
        match &self.step {
            Some(Step::Parsed(_)) => ReplyKind::Receipt,
            Some(Step::BadInput(bad)) => {
                ReplyKind::BadInput(serde_json::from_str(&bad.message).ok())
            }
            Some(Step::Pulse(pulse)) => ReplyKind::Pulse(*pulse),
            _ => ReplyKind::Plain,
        }
    }
}

impl Reply for TalliesPart {
    fn kind(&self) -> ReplyKind {
        if self.last { ReplyKind::Final } else { ReplyKind::Plain }
    }
}

impl Reply for SearchedPart {
    /// A slow worker just takes fewer branches, so its replies are not timed.
    fn kind(&self) -> ReplyKind {
        ReplyKind::Plain
    }
}

/// The sending half of a call, with its first message already queued.
pub(super) fn open_with<Q>(first: Q) -> (mpsc::Sender<Q>, ReceiverStream<Q>) {
    let (sender, receiver) = mpsc::channel(QUEUE);
    assert!(sender.try_send(first).is_ok(), "a new queue has room");
    (sender, ReceiverStream::new(receiver))
}

impl<Q: prost::Message, A: Reply> Call<Q, A> {
    /// Starts to relay `replies`. To save a round trip, requests may precede the call's opening.
    pub fn new(
        peer: Arc<Peer>,
        traffic: Arc<TrafficCounter>,
        requests: mpsc::Sender<Q>,
        replies: impl Future<Output = Result<Replies<A>, Status>> + Send + 'static,
    ) -> Self {
        let shared =
            Arc::new(Shared { peer, traffic, pending: Mutex::default(), ending: OnceLock::new() });
        let (sender, receiver) = mpsc::channel(QUEUE);
        shared.peer.context.runtime.spawn(shared.clone().pump(replies, sender));
        Call { replies: receiver.into(), requests: requests.into(), shared }
    }

    pub fn peer(&self) -> &Arc<Peer> {
        &self.shared.peer
    }

    /// Fails if the call has ended.
    pub fn check(&self) -> Result<(), Fault> {
        self.shared.ending.get().cloned().map_or(Ok(()), Err)
    }

    /// Counts the worker as busy until it has answered the next request.
    pub fn expect_reply(&self) {
        self.shared
            .pending
            .lock()
            .expect("counting replies does not panic")
            .push(self.peer().expect_reply());
    }

    pub fn send(&self, parts: impl IntoIterator<Item = Q>) -> Result<(), Fault> {
        self.check()?;
        let requests = self.requests.lock().expect("sending does not panic");
        for part in parts {
            self.shared.traffic.sent.fetch_add(part.encoded_len() as u64, Relaxed);
            let is_sent = match requests.try_send(part) {
                Err(TrySendError::Full(part)) => self.peer().context.runtime.block_on(async {
                    tokio::select! {
                        sent = requests.send(part) => Ok(sent.is_ok()),
                        () = self.peer().until_lost() => Err(Fault::Lost),
                    }
                })?,
                sent => sent.is_ok(),
            };
            if !is_sent {
                // The call has ended, and its replies say why.
                loop {
                    self.receive()?;
                }
            }
        }
        Ok(())
    }

    pub fn receive(&self) -> Result<A, Fault> {
        let reply = self.replies.lock().expect("receiving does not panic").blocking_recv();
        self.or_ending(reply)
    }

    /// As [`receive`](Self::receive), for a reply so slow that the run may be stopped meanwhile.
    pub fn receive_unless(&self, is_stopped: &dyn Fn() -> bool) -> Result<A, Fault> {
        let mut replies = self.replies.lock().expect("receiving does not panic");
        while !is_stopped() {
            let reply = async { tokio::time::timeout(TICK, replies.recv()).await };
            if let Ok(reply) = self.peer().context.runtime.block_on(reply) {
                return self.or_ending(reply);
            }
        }
        Err(Error::Stopped.into())
    }

    fn or_ending(&self, reply: Option<A>) -> Result<A, Fault> {
        // If no ending was recorded, the run is over and its runtime has dropped the relay.
        reply.ok_or_else(|| self.check().err().unwrap_or(Fault::Lost))
    }
}

impl Shared {
    async fn pump<A: Reply>(
        self: Arc<Self>,
        opening: impl Future<Output = Result<Replies<A>, Status>>,
        caller: mpsc::Sender<A>,
    ) {
        let ending = tokio::select! {
            ending = self.relay(opening, &caller) => ending,
            () = self.peer.until_lost() => Fault::Lost,
            () = caller.closed() => return,
        };
        self.ending.get_or_init(|| ending);
    }

    /// Passes replies on, and returns why there are no more.
    async fn relay<A: Reply>(
        &self,
        opening: impl Future<Output = Result<Replies<A>, Status>>,
        caller: &mpsc::Sender<A>,
    ) -> Fault {
        let failed = |status| -> Replies<A> { Box::pin(tokio_stream::once(Err(status))) };
        let (mut replies, mut stuck_for) = (opening.await.unwrap_or_else(failed), Duration::ZERO);
        loop {
            let reply = match replies.next().await {
                Some(Ok(reply)) => reply,
                // The caller has ended the call, and the worker is not to blame.
                _ if caller.is_closed() => return Fault::Lost,
                Some(Err(status)) => return self.peer.fault(&status),
                None => return self.peer.lose("the connection was closed".to_owned()),
            };
            let kind = reply.kind();
            if !matches!(kind, ReplyKind::Pulse(_)) {
                self.traffic.received.fetch_add(reply.encoded_len() as u64, Relaxed);
            }
            match kind {
                ReplyKind::Pulse(Pulse { is_stuck: false }) => stuck_for = Duration::ZERO,
                ReplyKind::Pulse(Pulse { is_stuck: true }) => {
                    stuck_for += PULSE_INTERVAL;
                    if stuck_for >= self.peer.context.patience {
                        return self.peer.lose_as_stuck();
                    }
                }
                ReplyKind::BadInput(Some(message)) => return Fault::Fatal(Error::Input(message)),
                ReplyKind::BadInput(None) => return self.peer.malformed(),
                ReplyKind::Receipt | ReplyKind::Final if !self.mark_answered() => {
                    return self.peer.malformed();
                }
                ReplyKind::Receipt => {}
                // This fails only if the caller has gone, which ends the relay.
                ReplyKind::Plain | ReplyKind::Final => drop(caller.send(reply).await),
            }
        }
    }

    /// Marks one request as answered. Returns false if none was pending.
    fn mark_answered(&self) -> bool {
        self.pending.lock().expect("counting replies does not panic").pop().is_some()
    }
}
