//! One connection, which shows each message to the world before it passes it on.

use std::sync::Arc;
use std::time::Duration;

use cobasket_coordinator::{Connection, Replies};
use cobasket_proto::{
    CountRequest, PULSE_INTERVAL, RunReply, RunRequest, SearchRequest, SearchedPart, TalliesPart,
};
use prost::Message;
use tokio::sync::{mpsc, watch};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, async_trait};

use crate::meddler::Meddler;
use crate::message::Request;
use crate::schedule::{Doom, Phase};
use crate::world::{Ending, Hang, Simulated};

/// What a slow worker takes over each reply.
const LAG: Duration = Duration::from_millis(500);

/// Bytes a second. Messages here are small, so this makes some take longer than a run's patience.
pub const THIN_LINK: u32 = 16;

/// More than a worker is ever sent at once here.
const QUEUE: usize = 1 << 12;

#[derive(Clone)]
pub struct Wire {
    pub network: Simulated,
    pub machine: usize,
    pub worker: Arc<dyn Connection>,
    pub ending: watch::Receiver<Option<Ending>>,
    pub hang: watch::Receiver<Hang>,
    pub meddler: Option<Meddler>,
}

#[async_trait]
impl Connection for Wire {
    async fn run(&self, requests: ReceiverStream<RunRequest>) -> Result<Replies<RunReply>, Status> {
        let (to_worker, queued) = mpsc::channel(QUEUE);
        Ok(self.relay(requests, to_worker, self.worker.run(queued.into()).await?))
    }

    async fn count(
        &self,
        requests: ReceiverStream<CountRequest>,
    ) -> Result<Replies<TalliesPart>, Status> {
        let (to_worker, queued) = mpsc::channel(QUEUE);
        Ok(self.relay(requests, to_worker, self.worker.count(queued.into()).await?))
    }

    async fn search(
        &self,
        requests: ReceiverStream<SearchRequest>,
    ) -> Result<Replies<SearchedPart>, Status> {
        let (to_worker, queued) = mpsc::channel(QUEUE);
        Ok(self.relay(requests, to_worker, self.worker.search(queued.into()).await?))
    }
}

impl Wire {
    fn relay<Q: Request>(
        &self,
        mut requests: ReceiverStream<Q>,
        to_worker: mpsc::Sender<Q>,
        mut from_worker: Replies<Q::Reply>,
    ) -> Replies<Q::Reply> {
        let (wire, (replies, receiver)) = (self.clone(), mpsc::channel(QUEUE));
        tokio::spawn(async move {
            let (mut ending, mut pending) = (wire.ending.clone(), Vec::new());
            let ending = tokio::select! {
                biased;
                ending = ending.wait_for(Option::is_some) => ending.ok().and_then(|it| *it),
                () = wire.carry(&mut requests, &to_worker, &mut from_worker, &replies, &mut pending) => None,
            };
            drop((requests, pending));
            let ending = ending.or(*wire.ending.borrow());
            let status = match ending {
                None => return,
                Some(Ending::Reset) => Status::unavailable("connection reset"),
                Some(Ending::Frozen | Ending::CutOff) => Status::unavailable("operation timed out"),
                Some(Ending::CoordinatorKilled) => Status::aborted(Doom::CoordinatorKilled.words()),
            };
            let _ = replies.send(Err(status)).await;
            if ending == Some(Ending::Frozen) {
                std::future::pending::<()>().await;
            }
        });
        Box::pin(ReceiverStream::new(receiver))
    }

    /// Carries messages both ways, until either side or a fault has ended the call.
    async fn carry<Q: Request>(
        &self,
        requests: &mut ReceiverStream<Q>,
        to_worker: &mpsc::Sender<Q>,
        from_worker: &mut Replies<Q::Reply>,
        replies: &mpsc::Sender<Result<Q::Reply, Status>>,
        pending: &mut Vec<PendingReply>,
    ) {
        let (mut phase, mut hang, mut has_started) = (None, self.hang.clone(), false);
        loop {
            // Even a worker that hangs answers `Start`, which takes no work.
            let is_greeting = !has_started && Q::pulse(false).is_some();
            if !is_greeting && *hang.borrow() == Hang::ForEver {
                return hang_for_ever::<Q>(replies).await;
            }
            let is_slow = self.network.world().machines[self.machine].is_slow;
            tokio::select! {
                biased;
                Ok(()) = hang.changed(), if !is_greeting => {
                    let hang = *hang.borrow();
                    if let Hang::For(time) = hang {
                        self.spend::<Q>(time, true, replies).await;
                    }
                }
                // A slow worker takes one request at a time, which holds up the sender.
                request = requests.next(), if !is_slow || pending.is_empty() => {
                    let Some(mut request) = request else { return };
                    phase = request.phase(&mut self.network.world(), self.machine);
                    if !self.survives(phase, false) {
                        return;
                    }
                    if !is_greeting && *hang.borrow() == Hang::ForEver {
                        continue;
                    }
                    self.transmit::<Q>(request.encoded_len(), is_greeting, replies).await;
                    pending.extend(request.is_timed().then(|| PendingReply::new(&self.network, is_slow)));
                    let _ = to_worker.send(request).await;
                }
                reply = from_worker.next() => {
                    let Some(mut reply) = reply else { return };
                    // The worker's own pulses follow the real clock, so they are dropped.
                    if reply.as_ref().is_ok_and(Q::is_pulse) {
                        continue;
                    }
                    self.transmit::<Q>(reply.as_ref().map_or(0, Message::encoded_len), is_greeting, replies).await;
                    has_started = true;
                    let is_final = reply.as_ref().is_ok_and(Q::is_final);
                    if pending.pop_if(|_| is_final).is_some_and(|pending| pending.0.is_none()) {
                        // Time passes for all, so the others must have answered first.
                        let _ = self.network.prompt_pending.subscribe().wait_for(|&it| it == 0).await;
                        tokio::task::yield_now().await;
                        self.network.world().now += LAG;
                    }
                    if !self.survives(phase, true) {
                        return;
                    }
                    if let (Ok(reply), Some(meddler)) = (&mut reply, self.meddler) {
                        Q::meddle(meddler, reply);
                    }
                    let _ = replies.send(reply).await;
                }
            }
        }
    }

    /// Takes the time that a thin link needs for a message.
    async fn transmit<Q: Request>(
        &self,
        bytes: usize,
        is_greeting: bool,
        replies: &mpsc::Sender<Result<Q::Reply, Status>>,
    ) {
        if self.network.world().machines[self.machine].has_thin_link && !is_greeting {
            self.spend::<Q>(Duration::from_secs(bytes as u64) / THIN_LINK, false, replies).await;
        }
    }

    /// Lets `time` pass, with the pulses that a worker would send in it, and then one of progress.
    async fn spend<Q: Request>(
        &self,
        time: Duration,
        is_stuck: bool,
        replies: &mpsc::Sender<Result<Q::Reply, Status>>,
    ) {
        self.network.world().now += time;
        let pulses = std::iter::repeat_n(is_stuck, time.div_duration_f64(PULSE_INTERVAL) as usize);
        for pulse in pulses.chain([false]).filter_map(Q::pulse) {
            let _ = replies.send(Ok(pulse)).await;
        }
    }

    /// Whether the connection is still there after the faults that this message sets off.
    fn survives(&self, phase: Option<Phase>, is_reply: bool) -> bool {
        let mut world = self.network.world();
        let is_open = self.ending.borrow().is_none();
        phase.filter(|_| is_open).inspect(|&phase| world.pass(self.machine, phase, is_reply));
        self.ending.borrow().is_none()
    }
}

/// Sends pulses of a stuck worker, until the coordinator has given the call up.
async fn hang_for_ever<Q: Request>(replies: &mpsc::Sender<Result<Q::Reply, Status>>) {
    while let Some(pulse) = Q::pulse(true)
        && replies.send(Ok(pulse)).await.is_ok()
    {}
    replies.closed().await
}

/// Counts a reply as pending until this is dropped. It holds `None` if the worker is slow.
struct PendingReply(Option<watch::Sender<usize>>);

impl PendingReply {
    fn new(network: &Simulated, is_slow: bool) -> PendingReply {
        let prompt_pending = (!is_slow).then(|| network.prompt_pending.clone());
        PendingReply(prompt_pending.inspect(|pending| pending.send_modify(|count| *count += 1)))
    }
}

impl Drop for PendingReply {
    fn drop(&mut self) {
        self.0.iter().for_each(|pending| pending.send_modify(|count| *count -= 1));
    }
}
