//! A branch that a worker searches in a copy of all the baskets: what it is sent, what it does, and
//! what comes back.

use std::time::{Duration, Instant};

use cobasket_common::{Count, Error, ItemId, MAX_LEVELS, TNorm, Unit};
use cobasket_patterns::{ExclusiveItems, Tree, TreeCopy};
use cpu_time::ThreadTime;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::archive::Accounts;
use crate::branch::{Branch, Leave, Rest};
use crate::effort::Trip;
use crate::ranges::FirstLevel;
use crate::schedule::{Assignment, Schedule};
use crate::searcher::Searcher;
use crate::shards::Shards;
use crate::stats::SearchStats;
use crate::{Goal, Pace, Plan};

/// A report for [`Schedule::receive`], and the tree if it is wanted.
type Searched = (Vec<u8>, Option<Tree>);

/// Once its turn is over, a worker leaves one more level after each such share of the turn. So the
/// highest levels, which are not worth a message, are finished where they are.
const STEPS_IN_A_TURN: u32 = 16;

/// A turn lasts at least this many times as long as its first step, which whoever takes the rest of
/// the branch must repeat.
const LEAST_OVER_FIRST_STEP: u32 = 4;

/// The parts of a [`Plan`] that a worker needs. They are borrowed when sent, and owned when received.
#[derive(Serialize, Deserialize)]
struct Terms<Items, Exclusive> {
    goal: Goal,
    min_count: Count,
    items: Items,
    ids: usize,
    first_items: usize,
    longest_basket: u32,
    both_ways: bool,
    exclusive: Option<Exclusive>,
    t_norm: Option<TNorm>,
}

type OwnTerms = Terms<Vec<(ItemId, Count)>, ExclusiveItems>;

/// A search as a worker knows it.
pub struct WorkerPlan {
    terms: OwnTerms,
    first: FirstLevel,
}

/// What a worker says of a branch, beside its tree.
#[derive(Serialize, Deserialize)]
struct Report {
    accounts: Accounts,
    /// By length.
    cpu: Vec<Duration>,
    rest: Rest,
}

/// Bytes that are not what the other side must have sent.
#[derive(Debug)]
pub struct Garbled;

impl OwnTerms {
    fn plan(&self) -> Plan<'_> {
        let Terms { goal, min_count, ids, first_items, longest_basket, both_ways, t_norm, .. } =
            *self;
        Plan {
            goal,
            min_count,
            items: &self.items,
            ids,
            first_items,
            distinct_items: 0,
            longest_basket,
            both_ways,
            exclusive: self.exclusive.as_ref(),
            t_norm,
            pace: Pace::embedded().in_unit(Unit::under(t_norm)),
            // An only shard has no share to work out.
            shard_baskets: vec![Count(1)],
        }
    }
}

impl WorkerPlan {
    /// Reads what [`Schedule::plan_bytes`] gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<WorkerPlan, Garbled> {
        let terms: OwnTerms = unpack(bytes)?;
        let Terms { ref items, ids, first_items, .. } = terms;
        let is_possible = items.is_sorted_by(|a, b| a.0 < b.0)
            && items.last().is_none_or(|last| last.0.index() < ids)
            && items.iter().try_fold(0u64, |sum, it| sum.checked_add(it.1.0)).is_some()
            && [first_items, ids, cobasket_common::MAX_ITEMS].is_sorted()
            && terms.min_count > Count(0)
            && terms.exclusive.as_ref().is_none_or(|exclusive| exclusive.items() == ids);
        let first = is_possible.then(|| FirstLevel::new(&terms.plan())).ok_or(Garbled)?;
        Ok(WorkerPlan { terms, first })
    }

    /// What the baskets must be indexed for: the number of items, whether rows are counted both
    /// ways, and the t-norm.
    pub fn index(&self) -> (usize, bool, Option<TNorm>) {
        (self.terms.items.len(), self.terms.both_ways, self.terms.t_norm)
    }

    /// Searches what [`Assignment::to_bytes`] gave, for about a `turn` of CPU time.
    pub fn search(
        &self,
        branch: &[u8],
        turn: Duration,
        shards: &mut impl Shards,
    ) -> Result<Result<Searched, Error>, Garbled> {
        let (branch, plan): (Branch, _) = (unpack(branch)?, self.terms.plan());
        if !branch.is_possible(&self.first.items, plan.ids) || branch.depth() >= MAX_LEVELS {
            return Err(Garbled);
        }
        let (started, cpu, mut due) = (Instant::now(), ThreadTime::now(), None);
        let most_bytes = cobasket_memory::slice() / 4;
        let mut searcher = Searcher::new(&plan, &self.first);
        let rest = searcher.search(&branch, shards, &mut |_, tree_bytes| {
            let due = due.get_or_insert_with(|| turn.max(cpu.elapsed() * LEAST_OVER_FIRST_STEP));
            // The CPU's clock is the slower one to read.
            let is_due = started.elapsed() >= *due && cpu.elapsed() >= *due;
            *due = due.saturating_add(if is_due { turn / STEPS_IN_A_TURN } else { Duration::ZERO });
            Ok(match (tree_bytes > most_bytes, is_due) {
                (true, _) => Leave::All,
                (false, true) => Leave::OneLevel,
                (false, false) => Leave::Nothing,
            })
        });
        Ok(rest.map(|rest| {
            let (stats, mut times) = (&searcher.task.stats, searcher.task.stats.times());
            let all = times.iter().sum::<Duration>().max(Duration::from_nanos(1));
            let share = cpu.elapsed().div_duration_f64(all);
            times.iter_mut().for_each(|time| *time = time.mul_f64(share));
            let report = pack(&Report { accounts: stats.accounts(), cpu: times, rest });
            (report, plan.goal.keeps_trees.then_some(searcher.task.tree))
        }))
    }
}

impl Assignment {
    /// The branch, for [`WorkerPlan::search`].
    pub fn to_bytes(&self) -> Vec<u8> {
        pack(&self.branch)
    }
}

impl Schedule<'_> {
    /// The plan, for [`WorkerPlan::from_bytes`].
    pub fn plan_bytes(&self) -> Vec<u8> {
        let Plan {
            goal,
            min_count,
            items,
            ids,
            first_items,
            longest_basket,
            both_ways,
            exclusive,
            t_norm,
            ..
        } = *self.plan;
        pack(&Terms {
            goal,
            min_count,
            items,
            ids,
            first_items,
            longest_basket,
            both_ways,
            exclusive,
            t_norm,
        })
    }

    /// Room for the tree of a branch.
    pub fn room_for(&self, assignment: &Assignment, size: usize) -> TreeCopy {
        TreeCopy::new(self.plan.ids, assignment.branch.largest, size)
    }

    /// Completes a branch with what a worker found in it. Below its first items the tree is taken on
    /// trust, as counts are: to go through it would cost the coordinator a tenth of the search.
    pub fn receive(
        &self,
        assignment: Assignment,
        report: &[u8],
        tree: Option<Tree>,
        trip: Trip,
    ) -> Result<Result<(), Error>, Garbled> {
        let Report { accounts, cpu, rest } = unpack(report)?;
        let (branch, items, ids) = (&assignment.branch, &self.first.items, self.plan.ids);
        let rows = branch.own(items).iter().filter(|row| row.is_row());
        let rows: Vec<_> = rows.map(|row| (row.item, row.count)).collect();
        let is_possible = |left: &Branch| {
            let has_room = |tree: &Tree| {
                left.own(items).iter().all(|row| !row.is_row() || tree.has_room_for(row.slot))
            };
            left.is_possible(items, ids) && tree.as_ref().is_none_or(has_room)
        };
        if !(accounts.are_possible(ids)
            && cpu.len().max(rest.levels.len()) <= MAX_LEVELS + 2
            && cpu.iter().all(|time| time.as_secs() < u32::MAX.into())
            && tree.is_some() == self.plan.goal.keeps_trees
            && tree.as_ref().is_none_or(|tree| tree.starts_with(&rows))
            && rest.first_row.is_none_or(|row| row > branch.rows.start && row < branch.rows.end)
            && branch.above(&rest.levels).iter().all(is_possible))
        {
            return Err(Garbled);
        }
        let mut stats = SearchStats::restored(self.plan.goal, &accounts);
        for (length, cpu) in cpu.into_iter().enumerate() {
            stats.effort(length).record_work(trip.worker, cpu);
        }
        stats.effort(branch.depth() + 2).record_trip(trip);
        Ok(self.complete(assignment, &mut stats, tree, rest))
    }
}

fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("it is plain data")
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Garbled> {
    postcard::from_bytes(bytes).map_err(|_| Garbled)
}
