//! A shard on a worker over gRPC.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Derivation, Edge, ItemCounts, MAX_CANDIDATES, OwnFiles,
    Recoding, Request, Selection, Tally,
};
use cobasket_input::{Block, ReadOptions, SharedReply, SharedRequest};
use cobasket_patterns::Usage;
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::run_request::Step;
use cobasket_proto::{
    self as proto, Bundle, Bundles, CountRequest, Malformed, RunReply, RunRequest, SearchRequest,
    SearchedPart, TalliesPart, count_request, search_request,
};
use cobasket_search::{Fault, Spent};

use super::call::{Call, open_with};
use super::greeting::Greeting;
use super::link::{CountStream, Link, Sharing};
use super::listing::Listing;
use super::network::Connection;
use super::peer::Peer;
use super::traffic::TrafficCounter;

/// The most parts in one reply. Each but the last few holds 128 KiB or more.
const MAX_PARTS: usize = 1 << 15;

pub(super) struct Remote {
    run: Call<RunRequest, RunReply>,
    connection: Arc<dyn Connection>,
    /// What the worker knows the shard by.
    key: u64,
}

impl Remote {
    pub fn new(greeting: Greeting, peer: Arc<Peer>) -> Remote {
        let Greeting { connection, requests, replies, started, .. } = greeting;
        let traffic = peer.context.traffic.clone();
        let run = Call::new(peer, traffic, requests, async { Ok(replies) });
        Remote { run, connection: connection.into(), key: started.shard }
    }

    pub fn holder(&self) -> &Arc<Peer> {
        self.run.peer()
    }

    /// Fails if the worker has gone, or has refused something that has no reply.
    pub fn check(&self) -> Result<(), Fault> {
        self.run.check()
    }

    /// Adds a block to the shard.
    pub fn add(&self, block: Block) -> Result<(), Fault> {
        let header = serde_json::to_string(&block.header).expect("a header is plain data");
        self.run.expect_reply();
        self.send(proto::block_parts(header, block.bytes).map(Step::Block))
    }

    /// In place of blocks, has the worker read its own files.
    pub fn read_own_files(&self, glob: &str, options: &ReadOptions) -> Result<OwnFiles, Fault> {
        let options = serde_json::to_string(options).expect("options are plain data");
        self.send([Step::ReadOwnFiles(proto::ReadOwnFiles { glob: glob.to_owned(), options })])?;
        self.receive(|reply, files| {
            let Reply::OwnFiles(part) = reply else { return Err(Malformed) };
            let last = part.last;
            part.append_to(files).map(|()| last)
        })
    }

    /// In place of blocks, has the worker read parts of shared files.
    pub fn read_shared(
        &self,
        request: &SharedRequest,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<SharedReply, Fault> {
        let json = serde_json::to_vec(request).expect("a request is plain data");
        self.send(proto::shared_parts(json).map(Step::Shared))?;
        let next = || self.run.receive_unless(is_stopped);
        let json = self.gather(next, |reply, json: &mut Vec<u8>| {
            let Reply::Shared(part) = reply else { return Err(Malformed) };
            json.extend_from_slice(&part.json);
            Ok(part.last)
        })?;
        serde_json::from_slice(&json).map_err(|_| self.holder().malformed())
    }

    /// Ends the loading, and returns the shard's labels with their counts.
    pub fn end_input(&self) -> Result<Listing, Fault> {
        self.ask_for_item_counts(Step::EndOfInput(proto::EndOfInput {}))
    }

    fn ask_for_item_counts(&self, request: Step) -> Result<Listing, Fault> {
        self.send([request])?;
        self.receive(|reply, listing: &mut Listing| {
            let Reply::ItemCounts(part) = reply else { return Err(Malformed) };
            let last = part.last;
            part.append_to(&mut listing.item_counts, &mut listing.labels).map(|()| last)
        })
    }

    fn await_ready(&self) -> Result<(), Fault> {
        self.receive(|reply, _: &mut ()| match reply {
            Reply::Ready(_) => Ok(true),
            _ => Err(Malformed),
        })
    }

    fn send(&self, steps: impl IntoIterator<Item = Step>) -> Result<(), Fault> {
        self.run.send(steps.into_iter().map(|step| RunRequest { step: Some(step) }))
    }

    /// Puts a reply together with `append`, which says whether a part was the last.
    fn receive<T: Default>(
        &self,
        append: impl Fn(Reply, &mut T) -> Result<bool, Malformed>,
    ) -> Result<T, Fault> {
        self.gather(|| self.run.receive(), append)
    }

    fn gather<T: Default>(
        &self,
        next: impl Fn() -> Result<RunReply, Fault>,
        append: impl Fn(Reply, &mut T) -> Result<bool, Malformed>,
    ) -> Result<T, Fault> {
        let mut whole = T::default();
        for _ in 0..MAX_PARTS {
            match next()?.step.ok_or(Malformed).and_then(|it| append(it, &mut whole)) {
                Ok(true) => return Ok(whole),
                Ok(false) => {}
                Err(Malformed) => break,
            }
        }
        Err(self.holder().malformed())
    }
}

impl Link for Remote {
    fn peer(&self) -> Option<&Arc<Peer>> {
        Some(self.holder())
    }

    fn histogram(&self, edges: &[Edge]) -> Result<Vec<Bucket>, Fault> {
        self.send(proto::edges_parts(edges).map(Step::Edges))?;
        self.receive(|reply, buckets: &mut Vec<Bucket>| match reply {
            Reply::Buckets(part) if buckets.len() <= edges.len() => {
                part.append_to(buckets).map(|()| part.last)
            }
            _ => Err(Malformed),
        })
    }

    fn derive(&self, derivation: &Derivation) -> Result<(), Fault> {
        self.send(proto::derivation_parts(derivation).map(Step::Derivation))
    }

    fn item_counts(&self, among: Selection) -> Result<ItemCounts, Fault> {
        let among = proto::selection_message(among);
        self.ask_for_item_counts(Step::CountItems(proto::CountItems { among }))
            .map(|it| it.item_counts)
    }

    fn break_down(&self, request: &BreakdownRequest) -> Result<Breakdown, Fault> {
        self.send(proto::itemsets_parts(request).map(Step::Itemsets))?;
        self.receive(|reply, breakdown| match reply {
            Reply::Breakdown(part) => part.append_to(breakdown).map(|()| part.last),
            _ => Err(Malformed),
        })
    }

    fn recode(&self, recoding: &Recoding) -> Result<(), Fault> {
        let Recoding { ref label_of_item, among, both_ways, keep_baskets } = *recoding;
        let among = proto::selection_message(among);
        let recode = Step::Recode(proto::Recode { among, both_ways, keep_baskets });
        self.send(proto::labels_parts(label_of_item).map(Step::Labels).chain([recode]))?;
        self.await_ready()
    }

    fn pack(&self, recoding: &Recoding, keep: bool) -> Result<Vec<Bundle>, Fault> {
        let pack =
            Step::Pack(proto::Pack { among: proto::selection_message(recoding.among), keep });
        self.send(proto::labels_parts(&recoding.label_of_item).map(Step::Labels).chain([pack]))?;
        let (mut bundles, malformed) = (Bundles::default(), |_| self.holder().malformed());
        loop {
            match self.run.receive()?.step {
                Some(Reply::Baskets(part)) => bundles.push(&part).map_err(malformed)??,
                Some(Reply::Ready(_)) => return bundles.finish().map_err(malformed),
                _ => return Err(malformed(Malformed)),
            }
        }
    }

    fn usage(&self) -> Result<Usage, Fault> {
        self.send([Step::TakeUsage(proto::TakeUsage {})])?;
        self.receive(|reply, usage: &mut Usage| {
            let Reply::Usage(reported) = reply else { return Err(Malformed) };
            usage.cpu_seconds = Duration::from_nanos(reported.cpu_nanos).as_secs_f64();
            usage.peak_memory_bytes = Some(reported.peak_memory).filter(|&bytes| bytes > 0);
            Ok(true)
        })
    }

    fn open_stream(&self, traffic: &Arc<TrafficCounter>) -> Result<Box<dyn CountStream>, Fault> {
        let peer = self.holder();
        let (requests, stream) =
            open_with(CountRequest { step: Some(count_request::Step::Shard(self.key)) });
        let connection = self.connection.clone();
        let replies = async move { connection.count(stream).await };
        let call = Call::new(peer.clone(), traffic.clone(), requests, replies);
        Ok(Box::new(RemoteStream {
            call,
            reply: Vec::new(),
            spent: Spent::default(),
            is_pending: false,
        }))
    }

    fn sharing(&self) -> Option<&dyn Sharing> {
        Some(self)
    }
}

impl Sharing for Remote {
    fn brief(&self, bundles: &[Bundle], plan: Bytes) -> Result<(), Fault> {
        bundles.iter().try_for_each(|bundle| self.send(bundle.parts()?.map(Step::Baskets)))?;
        self.send(proto::plan_parts(plan).map(Step::Plan))?;
        self.await_ready()
    }

    fn open_search(&self, traffic: &Arc<TrafficCounter>) -> Call<SearchRequest, SearchedPart> {
        let (requests, stream) =
            open_with(SearchRequest { step: Some(search_request::Step::Shard(self.key)) });
        let connection = self.connection.clone();
        let replies = async move { connection.search(stream).await };
        Call::new(self.holder().clone(), traffic.clone(), requests, replies)
    }
}

struct RemoteStream {
    call: Call<CountRequest, TalliesPart>,
    reply: Vec<Tally>,
    spent: Spent,
    is_pending: bool,
}

impl CountStream for RemoteStream {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Fault> {
        if self.is_pending {
            // The last round was given up, because another worker was lost.
            self.receive()?;
        }
        if !matches!(request, Request::Extend { .. }) {
            self.is_pending = true;
            self.call.expect_reply();
        }
        self.call.send(proto::request_parts(request))
    }

    fn receive(&mut self) -> Result<(), Fault> {
        self.reply.clear();
        loop {
            let (part, before) = (self.call.receive()?, self.reply.len());
            let is_sound = part.append_to(&mut self.reply).is_ok()
                && (part.last || self.reply.len() > before)
                && self.reply.len() <= MAX_CANDIDATES;
            if !is_sound {
                return Err(self.call.peer().malformed());
            }
            if part.last {
                let [cpu, held] = [part.cpu_nanos, part.held_nanos].map(Duration::from_nanos);
                (self.spent, self.is_pending) = (Spent { cpu, held, replies: 1 }, false);
                return Ok(());
            }
        }
    }

    fn reply(&self) -> &[Tally] {
        &self.reply
    }

    fn spent(&self) -> Option<Spent> {
        Some(self.spent)
    }
}
