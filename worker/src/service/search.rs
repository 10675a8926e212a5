//! The `Search` call: one search task, which is sent a branch at a time.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cobasket_proto::search_request::Step;
use cobasket_proto::{self as proto, Malformed, SearchRequest, SearchedPart};
use cpu_time::ThreadTime;
use tonic::{Status, Streaming};

use super::run::ShardState;
use super::{Replies, State};

/// No turn is longer, so that work ends soon after its coordinator has gone.
const LONGEST_TURN: Duration = Duration::from_secs(2);

pub async fn serve(
    state: Arc<State>,
    mut requests: Streaming<SearchRequest>,
    replies: Replies<SearchedPart>,
) -> Result<(), Status> {
    let Some(Step::Shard(key)) = requests.message().await?.and_then(|first| first.step) else {
        return Err(Malformed.into());
    };
    let held = state.shard(key)?;
    held.attend(converse(&held, requests, replies)).await
}

async fn converse(
    held: &Arc<ShardState>,
    mut requests: Streaming<SearchRequest>,
    replies: Replies<SearchedPart>,
) -> Result<(), Status> {
    let (search, _permit) = held.open_search()?;
    let (mut counter, mut bytes) = (search.counter(), Vec::new());
    while let Some(request) = requests.message().await? {
        let Some(Step::Branch(part)) = request.step else { return Err(Malformed.into()) };
        proto::append(&mut bytes, &part.branch)?;
        let Some(turn) = part.turn_nanos.map(Duration::from_nanos) else { continue };
        let (search, branch, received) = (search.clone(), take(&mut bytes), Instant::now());
        let answer = move |_: &ShardState| {
            let started = ThreadTime::now();
            let parts = search.answer(&branch, turn.min(LONGEST_TURN), &mut counter);
            parts.map(|parts| (counter, parts, started.elapsed()))
        };
        let (mut parts, cpu);
        (counter, parts, cpu) = held.compute(answer).await??;
        if let Some(last) = parts.last_mut() {
            last.cpu_nanos = cpu.as_nanos() as u64;
            last.held_nanos = received.elapsed().as_nanos() as u64;
        }
        for part in parts {
            replies.send(part).await?;
        }
    }
    Ok(())
}
