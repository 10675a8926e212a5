//! The `Count` call: one stack of levels over the shard of a run.

use std::sync::Arc;

use cobasket_common::{Candidate, Count, Request};
use cobasket_proto::count_request::Step;
use cobasket_proto::{self as proto, CountRequest, Malformed, TalliesPart};
use tonic::{Status, Streaming};

use super::{Replies, State, compute};
use crate::engine::Counter;

pub async fn serve(
    state: Arc<State>,
    mut requests: Streaming<CountRequest>,
    replies: Replies<TalliesPart>,
) -> Result<(), Status> {
    let Some(Step::Run(run)) = requests.message().await?.and_then(|first| first.step) else {
        return Err(Malformed.into());
    };
    let shard = state.shards().get(&run).cloned();
    let shard = shard.ok_or_else(|| Status::not_found("it no longer holds this run's baskets"))?;

    let mut lane = Lane { counter: Counter::new(shard), candidates: Vec::new() };
    let mut steps = Vec::new();
    while let Some(request) = requests.message().await? {
        let step = request.step.ok_or(Malformed)?;
        // Steps with no reply wait for the next one that has one. That saves a trip to a
        // counting thread, and a new level is counted while it is still in that thread's cache.
        let has_reply = match &step {
            Step::Count(_) => true,
            Step::Recount(part) => part.last,
            Step::Extend(_) | Step::Run(_) => false,
        };
        steps.push(step);
        if has_reply {
            let steps = std::mem::take(&mut steps);
            let parts;
            (lane, parts) =
                compute(move || lane.answer(steps).map(|parts| (lane, parts))).await??;
            for part in parts {
                replies.send(part).await?;
            }
        }
    }
    Ok(())
}

struct Lane {
    counter: Counter,
    /// What has arrived so far of a list that comes in parts.
    candidates: Vec<Candidate>,
}

impl Lane {
    /// Takes each step in turn, and returns the reply to the last.
    fn answer(&mut self, steps: Vec<Step>) -> Result<Vec<TalliesPart>, Status> {
        for step in steps {
            if let Step::Recount(part) | Step::Extend(part) = &step {
                part.append_to(&mut self.candidates)?;
                if !part.last {
                    continue;
                }
            }
            let candidates = &self.candidates;
            self.counter.answer(&match step {
                Step::Count(rows) => Request::Count {
                    level: rows.level as usize,
                    rows: rows.start..rows.end,
                    floor: Count(rows.floor),
                },
                Step::Recount(part) => Request::Recount { level: part.level as usize, candidates },
                Step::Extend(part) => {
                    Request::Extend { level: part.level as usize, survivors: candidates }
                }
                Step::Run(_) => return Err(Malformed.into()),
            })?;
            self.candidates.clear();
        }
        Ok(proto::tallies_parts(self.counter.reply()).collect())
    }
}
