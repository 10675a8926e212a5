//! Sums the shards' counts of candidates, and keeps the frequent ones.
//!
//! A shard reports only the counts that reach its local threshold. So a sum may be short
//! by a known amount; if that could matter, the silent shards are asked.

use cobasket_common::{Candidate, Count, Request, Tally};
use cobasket_patterns::Kind;

use crate::Plan;
use crate::level::Candidates;
use crate::shards::{Fault, Round};

/// Going through this many cells of a row takes as long as sorting one of its tallies.
const CELLS_FOR_A_TALLY: usize = 4;

/// The least count that each shard reports unasked, given the baskets of each.
///
/// A frequent itemset reaches its shard's share of the minimum count in at least
/// one shard, so any local threshold up to that share misses none. A local threshold well below it
/// makes most shards report such an itemset, which saves asking them for it.
pub fn local_thresholds(
    min_count: Count,
    baskets: impl Iterator<Item = Count> + Clone,
) -> impl Iterator<Item = Count> {
    let all: Count = baskets.clone().sum();
    baskets.map(move |shard| {
        if shard == all {
            return min_count;
        }
        let share = (u128::from(min_count.0) * u128::from(shard.0)).div_ceil(all.0.into()) as u64;
        Count((share - share / 3).max(1))
    })
}

/// Adds up one round of replies. Nothing carries over from one round to the next.
#[derive(Default)]
pub struct Sums {
    min_count: Count,
    /// Replies hold earlier siblings that the search has no use for.
    drops_earlier: bool,
    is_filtered: bool,
    /// The baskets of each shard.
    baskets: Vec<Count>,
    local_thresholds: Vec<Count>,
    /// The sums of the candidates that may be frequent, in order.
    sums: Vec<Tally>,
    /// The places of those to which a shard that did not report could add.
    unsure: Vec<usize>,
    /// By column, for the row that is being added up: its count, and what its reporters might have
    /// kept back. All are 0 between rows.
    cells: Vec<(u64, u64)>,
    columns: Vec<u32>,
}

impl Sums {
    pub fn new(plan: &Plan<'_>) -> Sums {
        let drops_earlier = plan.both_ways && plan.goal.kind == Kind::All;
        Sums { min_count: plan.min_count, drops_earlier, ..Sums::default() }
    }

    /// Starts a round: has each shard count the candidates, and waits for all replies.
    pub fn count(
        &mut self,
        candidates: Candidates<'_>,
        round: &mut dyn Round,
    ) -> Result<(), Fault> {
        self.baskets.clear();
        round.baskets(&mut self.baskets);
        self.local_thresholds.clear();
        self.local_thresholds
            .extend(local_thresholds(self.min_count, self.baskets.iter().copied()));
        let (level, filtered) = (candidates.depth, round.filtered(candidates.places())?);
        self.is_filtered = filtered.is_some();
        let request = |&threshold: &Count| match &filtered {
            Some(candidates) => Request::Recount { level, candidates },
            None => Request::Count { level, rows: candidates.places(), threshold },
        };
        let requests = || self.local_thresholds.iter().map(request).enumerate();
        requests().try_for_each(|(shard, request)| round.send(shard, &request))?;
        requests().try_for_each(|(shard, request)| round.receive(shard, &request))
    }

    /// Adds up the replies, and asks again for any count that a shard kept back and that could matter.
    pub fn add_up(
        &mut self,
        candidates: Candidates<'_>,
        round: &mut dyn Round,
    ) -> Result<(), Fault> {
        self.sums.clear();
        self.unsure.clear();
        if self.baskets.len() == 1 && !self.is_filtered {
            // The local threshold of an only shard is the minimum count.
            self.sums.extend_from_slice(round.reply(0));
            return Ok(());
        }
        self.sum_replies(round, candidates.level.len());
        self.ask_for_unseen(round, candidates.depth)
    }

    /// Puts the candidates whose sums reach the minimum count in the place of `frequent`, in order.
    pub fn threshold(&mut self, frequent: &mut Vec<Tally>) {
        std::mem::swap(frequent, &mut self.sums);
        // Any other sum was kept because it reaches the minimum count.
        if self.unsure.iter().any(|&place| frequent[place].count < self.min_count) {
            frequent.retain(|tally| tally.count >= self.min_count);
        }
        if self.drops_earlier {
            frequent.retain(|tally| tally.candidate.column > tally.candidate.row);
        }
    }

    /// Adds up a row at a time, so the work grows no faster than the replies do.
    fn sum_replies(&mut self, round: &dyn Round, members: usize) {
        let Sums { min_count, local_thresholds, sums, unsure, cells, columns, .. } = self;
        let all_unseen: u64 = local_thresholds.iter().map(|threshold| threshold.0 - 1).sum();
        cells.resize(cells.len().max(members), (0, 0));
        // Each reply from the row that is being added up on, and the length of that row.
        let mut replies: Vec<(&[Tally], usize)> =
            (0..local_thresholds.len()).map(|shard| (round.reply(shard), 0)).collect();
        let first_row = |reply: &[Tally]| reply.first().map_or(u32::MAX, |it| it.candidate.row);
        let mut next_row = replies.iter().map(|it| first_row(it.0)).fold(u32::MAX, u32::min);
        while next_row < u32::MAX {
            let row = std::mem::replace(&mut next_row, u32::MAX);
            let (mut first, mut last, mut reported) = (u32::MAX, 0, 0);
            for ((reply, length), threshold) in replies.iter_mut().zip(&*local_thresholds) {
                (*reply, *length) = (&reply[*length..], 0);
                for tally in reply.iter().take_while(|tally| tally.candidate.row == row) {
                    let (sum, seen) = &mut cells[tally.candidate.column as usize];
                    (*sum, *seen, *length) =
                        (*sum + tally.count.0, *seen + threshold.0 - 1, *length + 1);
                }
                let (own, rest) = reply.split_at(*length);
                if let Some((start, end)) = own.first().zip(own.last()) {
                    (first, last) =
                        (first.min(start.candidate.column), last.max(end.candidate.column));
                }
                (reported, next_row) = (reported + own.len(), next_row.min(first_row(rest)));
            }
            let mut keep = |column: u32| {
                let (count, seen) = std::mem::take(&mut cells[column as usize]);
                let unseen = all_unseen - seen;
                // The local thresholds keep a column that no shard reported short of this.
                if count + unseen >= min_count.0 {
                    unsure.extend((unseen > 0).then_some(sums.len()));
                    sums.push(Tally { candidate: Candidate { row, column }, count: Count(count) });
                }
            };
            if (last - first) as usize <= CELLS_FOR_A_TALLY * reported {
                (first..last + 1).for_each(keep);
            } else {
                columns.clear();
                let own = replies.iter().flat_map(|&(reply, length)| &reply[..length]);
                columns.extend(own.map(|tally| tally.candidate.column));
                columns.sort_unstable();
                columns.dedup();
                columns.iter().for_each(|&column| keep(column));
            }
        }
    }

    fn ask_for_unseen(&mut self, round: &mut dyn Round, level: usize) -> Result<(), Fault> {
        if self.unsure.is_empty() {
            return Ok(());
        }
        let mut asked = Vec::new();
        // A shard whose local threshold is 1 has reported all that it holds.
        for shard in
            (0..self.local_thresholds.len()).filter(|&shard| self.local_thresholds[shard].0 > 1)
        {
            let mut reported = round.reply(shard).iter().map(|tally| tally.candidate).peekable();
            let is_missing = |&place: &usize| {
                let candidate = self.sums[place].candidate;
                while reported.next_if(|&other| other < candidate).is_some() {}
                reported.peek() != Some(&candidate)
            };
            let missing: Vec<usize> = self.unsure.iter().copied().filter(is_missing).collect();
            if !missing.is_empty() {
                let candidates: Vec<_> =
                    missing.iter().map(|&place| self.sums[place].candidate).collect();
                round.send(shard, &Request::Recount { level, candidates: &candidates })?;
                asked.push((shard, missing, candidates));
            }
        }
        for (shard, missing, candidates) in asked {
            round.receive(shard, &Request::Recount { level, candidates: &candidates })?;
            for (place, tally) in missing.into_iter().zip(round.reply(shard)) {
                self.sums[place].count += tally.count;
            }
        }
        Ok(())
    }
}
