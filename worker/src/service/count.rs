//! The `Count` call: one stack of levels over a shard.

mod decode;

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cobasket_common::{Count, MAX_CANDIDATES, MAX_ITEMS, Request};
use cobasket_proto::count_request::Step;
use cobasket_proto::{self as proto, CountRequest, Malformed, TalliesPart};
use cpu_time::ThreadTime;
use tonic::{Status, Streaming};

pub use decode::CountDecoder;

use super::run::{RecodedShard, ShardState, at_most};
use super::{Replies, State, coordinator_gone};
use crate::engine::Counter;

/// The most messages without a reply that are held back until one that has a reply arrives.
const MAX_WAITING: usize = 4;

pub async fn serve(
    state: Arc<State>,
    mut requests: Streaming<CountRequest>,
    replies: Replies<TalliesPart>,
) -> Result<(), Status> {
    let Some(Step::Shard(key)) = requests.message().await?.and_then(|first| first.step) else {
        return Err(Malformed.into());
    };
    let held = state.shard(key)?;
    held.attend(converse(&held, requests, replies)).await
}

async fn converse(
    held: &Arc<ShardState>,
    mut requests: Streaming<CountRequest>,
    replies: Replies<TalliesPart>,
) -> Result<(), Status> {
    let (RecodedShard { shard, items }, _permit) = held.open_stream()?;
    let mut stream =
        CountStream { counter: Counter::new(shard), decoder: CountDecoder::new(items) };
    let mut waiting = Vec::new();
    let (mut cpu, mut held_for) = (Duration::ZERO, Duration::ZERO);
    while let Some(request) = requests.message().await? {
        // Messages with no reply wait for the next one that has one. That saves a trip to a
        // counting thread, and a new level is counted while it is still in that thread's cache.
        let can_wait = matches!(request.step, Some(Step::Extend(_))) && waiting.len() < MAX_WAITING;
        waiting.push(request);
        if !can_wait {
            let (requests, received) = (take(&mut waiting), Instant::now());
            let answer = move |held: &ShardState| {
                let started = ThreadTime::now();
                stream.answer(&requests, held).map(|parts| (stream, parts, cpu + started.elapsed()))
            };
            let mut parts;
            (stream, parts, cpu) = held.compute(answer).await??;
            held_for += received.elapsed();
            if let Some(last) = parts.last_mut() {
                last.cpu_nanos = take(&mut cpu).as_nanos() as u64;
                last.held_nanos = take(&mut held_for).as_nanos() as u64;
            }
            for part in parts {
                replies.send(part).await?;
            }
        }
    }
    Ok(())
}

struct CountStream {
    counter: Counter,
    decoder: CountDecoder,
}

impl CountStream {
    /// Takes each message in turn, and returns what they are answered with.
    fn answer(
        &mut self,
        requests: &[CountRequest],
        held: &ShardState,
    ) -> Result<Vec<TalliesPart>, Status> {
        let mut parts = Vec::new();
        for request in requests {
            match self.decoder.push(request)? {
                None => {}
                Some(Request::Count { level, rows, threshold }) => {
                    parts = self.count(level, rows, threshold, held)?;
                }
                Some(extend @ Request::Extend { .. }) => self.counter.answer(&extend)?,
                Some(recount @ Request::Recount { .. }) => {
                    self.counter.answer(&recount)?;
                    parts = proto::tallies_parts(self.counter.reply()).collect();
                }
            }
        }
        Ok(parts)
    }

    /// Counts a stretch of rows at a time, so as to stop before a reply outgrows its limit, or soon
    /// after the coordinator has gone.
    fn count(
        &mut self,
        level: usize,
        mut rows: Range<u32>,
        threshold: Count,
        held: &ShardState,
    ) -> Result<Vec<TalliesPart>, Status> {
        let stretch = (MAX_ITEMS / self.decoder.longest_row(level).max(1)).max(1) as u32;
        let (mut parts, mut tallies) = (Vec::new(), 0);
        while held.begin_step() {
            let end = rows.end.min(rows.start.saturating_add(stretch));
            self.counter.answer(&Request::Count { level, rows: rows.start..end, threshold })?;
            rows.start = end;
            let reply = self.counter.reply();
            tallies += reply.len();
            at_most(MAX_CANDIDATES, tallies, "candidates in a reply")?;
            if rows.is_empty() {
                parts.extend(proto::tallies_parts(reply));
                return Ok(parts);
            }
            let filled = proto::tallies_parts(reply).filter(|part| !part.tallies.is_empty());
            parts.extend(filled.map(|part| TalliesPart { last: false, ..part }));
        }
        Err(coordinator_gone())
    }
}
