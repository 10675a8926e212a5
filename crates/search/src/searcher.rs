//! Runs the algorithm on one branch at a time.

use cobasket_common::Error;
use cobasket_patterns::Kind;

use crate::branch::{Branch, Rest};
use crate::level::{Candidates, Covered};
use crate::ranges::FirstLevel;
use crate::shards::Shards;
use crate::sum::Sums;
use crate::task::{Task, Watch};
use crate::{Plan, algorithm};

pub struct Searcher<'a> {
    plan: &'a Plan<'a>,
    first: &'a FirstLevel,
    sums: Sums,
    /// Holds what was found.
    pub task: Task<'a>,
}

impl<'a> Searcher<'a> {
    pub fn new(plan: &'a Plan<'a>, first: &'a FirstLevel) -> Searcher<'a> {
        Searcher { plan, first, sums: Sums::new(plan), task: Task::new(plan) }
    }

    /// Searches a branch until `watch` says otherwise, and returns what is left of it.
    pub fn search(
        &mut self,
        branch: &Branch,
        shards: &mut impl Shards,
        watch: Watch<'_>,
    ) -> Result<Rest, Error> {
        let Searcher { plan, first, sums, task } = self;
        let own = task.begin(branch, &first.items);
        if plan.goal.lengths.max <= 1 && plan.goal.kind == Kind::All {
            return Ok(Rest::default());
        }
        for (depth, survivors) in branch.path.iter().enumerate() {
            shards.broadcast(depth, survivors)?;
        }
        let (depth, level) = (branch.depth(), branch.level(&first.items));
        let (covered, requests) = match depth {
            0 => (&first.covered, first.cut(branch.rows.clone(), first.request)),
            _ => (&Covered::new(level, plan.skips_covered()), vec![branch.rows.clone()]),
        };
        for places in requests {
            let rows = &own[(places.start - branch.rows.start) as usize..][..places.len()];
            let candidates = Candidates { depth, level, covered, first: places.start, rows };
            algorithm::search(candidates, shards, sums, task, watch)?;
        }
        Ok(std::mem::take(&mut task.rest))
    }
}
