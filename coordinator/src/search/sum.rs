//! Sums the shards' counts of candidates, and keeps the frequent ones.
//!
//! A shard reports only the counts that reach its floor. So a sum may be short
//! by a known amount; if that could matter, the silent shards are asked.

use std::ops::Range;

use cobasket_common::{Candidate, Count, Request, Tally};
use cobasket_worker::Counter;

use super::Plan;
use crate::cluster::{Cluster, Lane, Traffic};
use crate::error::Error;
use crate::query::Kind;

/// The least count that each shard reports unasked.
///
/// A frequent itemset reaches its shard's share of the minimum count in at least
/// one shard, so any floor up to that share misses none. A floor well below it
/// makes most shards report such an itemset, which saves asking them for it.
pub fn floors(plan: &Plan<'_>) -> Vec<Count> {
    let all: Count = plan.shard_baskets.iter().copied().sum();
    let floor = |&shard: &Count| {
        if shard == all {
            return plan.min_count;
        }
        let share =
            (u128::from(plan.min_count.0) * u128::from(shard.0)).div_ceil(all.0.into()) as u64;
        Count((share - share / 3).max(1))
    };
    plan.shard_baskets.iter().map(floor).collect()
}

/// One lane on every worker.
pub struct Shards<'a> {
    lanes: Vec<Box<dyn Lane + 'a>>,
    floors: Vec<Count>,
    min_count: Count,
    /// Replies hold earlier siblings that the search has no use for.
    drops_shadows: bool,
    guide: Option<Counter>,
    sums: Vec<Sum>,
    merged: Vec<Sum>,
}

#[derive(Clone, Copy)]
struct Sum {
    tally: Tally,
    /// The most that the shards that did not report could add.
    unseen: u64,
}

impl<'a> Shards<'a> {
    pub fn open(cluster: &'a Cluster, plan: &Plan<'_>) -> Result<Shards<'a>, Error> {
        Ok(Shards {
            lanes: cluster.links().iter().map(|link| link.open_lane()).collect::<Result<_, _>>()?,
            floors: floors(plan),
            min_count: plan.min_count,
            drops_shadows: plan.both_ways && plan.goal.kind == Kind::All,
            guide: plan.guide.clone().map(Counter::new),
            sums: Vec::new(),
            merged: Vec::new(),
        })
    }

    /// Makes `survivors` the level above `level` on every worker.
    pub fn broadcast(&mut self, level: usize, survivors: &[Candidate]) -> Result<(), Error> {
        let request = Request::Extend { level, survivors };
        self.guide.iter_mut().try_for_each(|guide| guide.answer(&request))?;
        self.lanes.iter_mut().try_for_each(|lane| lane.send(&request))
    }

    /// Puts the frequent candidates of `rows` into `frequent`, in order.
    pub fn count(
        &mut self,
        level: usize,
        rows: Range<u32>,
        frequent: &mut Vec<Tally>,
    ) -> Result<(), Error> {
        frequent.clear();
        if let Some(guide) = &mut self.guide {
            guide.answer(&Request::Count { level, rows, floor: Count(1) })?;
            let candidates: Vec<Candidate> =
                guide.reply().iter().map(|tally| tally.candidate).collect();
            self.ask_all(|_| Request::Recount { level, candidates: &candidates })?;
            self.sum_replies();
        } else {
            self.ask_all(|floor| Request::Count { level, rows: rows.clone(), floor })?;
            if let [only] = &self.lanes[..] {
                // Its floor is the minimum count.
                frequent.extend_from_slice(only.reply());
            } else {
                self.sum_replies();
                self.sums.retain(|sum| sum.tally.count.0 + sum.unseen >= self.min_count.0);
                self.ask_for_unseen(level)?;
            }
        }
        frequent.extend(
            self.sums.drain(..).map(|sum| sum.tally).filter(|tally| tally.count >= self.min_count),
        );
        if self.drops_shadows {
            frequent.retain(|tally| tally.candidate.column > tally.candidate.row);
        }
        Ok(())
    }

    pub fn take_traffic(&mut self) -> Traffic {
        self.lanes.iter_mut().map(|lane| lane.take_traffic()).sum()
    }

    /// Sends each worker the request for its floor, and waits for all replies.
    fn ask_all<'r>(&mut self, request: impl Fn(Count) -> Request<'r>) -> Result<(), Error> {
        self.lanes
            .iter_mut()
            .zip(&self.floors)
            .try_for_each(|(lane, &floor)| lane.send(&request(floor)))?;
        self.lanes.iter_mut().try_for_each(|lane| lane.receive())
    }

    fn sum_replies(&mut self) {
        let all_unseen: u64 = self.floors.iter().map(|floor| floor.0 - 1).sum();
        for (lane, floor) in self.lanes.iter().zip(&self.floors) {
            self.merged.clear();
            let mut earlier = self.sums.iter().copied().peekable();
            for &Tally { candidate, count } in lane.reply() {
                while let Some(sum) = earlier.next_if(|sum| sum.tally.candidate < candidate) {
                    self.merged.push(sum);
                }
                let fresh = Sum { tally: Tally { candidate, count: Count(0) }, unseen: all_unseen };
                let mut sum =
                    earlier.next_if(|sum| sum.tally.candidate == candidate).unwrap_or(fresh);
                sum.tally.count += count;
                sum.unseen -= floor.0 - 1;
                self.merged.push(sum);
            }
            self.merged.extend(earlier);
            std::mem::swap(&mut self.sums, &mut self.merged);
        }
    }

    fn ask_for_unseen(&mut self, level: usize) -> Result<(), Error> {
        let unsure: Vec<usize> =
            (0..self.sums.len()).filter(|&place| self.sums[place].unseen > 0).collect();
        let mut asked = Vec::new();
        // A shard whose floor is 1 has reported all that it holds.
        for (lane, _) in self.lanes.iter_mut().zip(&self.floors).filter(|(_, floor)| floor.0 > 1) {
            let mut reported = lane.reply().iter().map(|tally| tally.candidate).peekable();
            let is_missing = |&place: &usize| {
                let candidate = self.sums[place].tally.candidate;
                while reported.next_if(|&other| other < candidate).is_some() {}
                reported.peek() != Some(&candidate)
            };
            let missing: Vec<usize> = unsure.iter().copied().filter(is_missing).collect();
            if !missing.is_empty() {
                let candidates: Vec<_> =
                    missing.iter().map(|&place| self.sums[place].tally.candidate).collect();
                lane.send(&Request::Recount { level, candidates: &candidates })?;
                asked.push((lane, missing));
            }
        }
        for (lane, missing) in asked {
            lane.receive()?;
            for (place, tally) in missing.into_iter().zip(lane.reply()) {
                self.sums[place].tally.count += tally.count;
            }
        }
        Ok(())
    }
}
