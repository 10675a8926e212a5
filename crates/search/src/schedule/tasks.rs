//! Search tasks that are threads of this process.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use cobasket_common::Error;
use cobasket_memory::Shortage;

use super::Schedule;
use crate::branch::Leave;
use crate::searcher::Searcher;
use crate::shards::Shards;

impl Schedule<'_> {
    /// Runs the passes until the search has ended, or `is_enough` has once said so. `open` gives
    /// each task its own view of the shards.
    pub fn search<S: Shards>(
        &self,
        open: impl Fn() -> S + Sync,
        is_enough: impl Fn() -> bool + Sync,
    ) {
        let (pace, is_over) = (self.plan.pace, AtomicBool::new(false));
        let run_task = || {
            let (mut shards, mut searcher) = (open(), Searcher::new(self.plan, &self.first));
            while let Some(assignment) = self.take(|| is_over.load(Relaxed)) {
                let started = Instant::now();
                let rest = searcher.search(&assignment.branch, &mut shards, &mut |stats, _| {
                    self.limits.check(stats)?;
                    if is_enough() {
                        is_over.store(true, Relaxed);
                    }
                    let must_share = self.is_starved() && started.elapsed() >= pace.least_turn;
                    Ok(if must_share || is_over.load(Relaxed) {
                        Leave::All
                    } else {
                        Leave::Nothing
                    })
                })?;
                let task = &mut searcher.task;
                let tree = self.plan.goal.keeps_trees.then(|| task.tree.keep()).transpose()?;
                self.complete(assignment, &mut task.stats, tree, rest)?;
            }
            Ok(())
        };
        let run_task = || self.guard(run_task);
        let tasks = if self.first.items.len() < 2 { 1 } else { pace.tasks };
        if pace.is_remote || tasks < 2 {
            // Remote tasks mostly wait on the network, so they get threads outside the pool.
            thread::scope(|scope| {
                (1..tasks).for_each(|_| drop(scope.spawn(run_task)));
                run_task();
            });
        } else {
            // The pool's threads reuse the memory that they freed after loading.
            rayon::broadcast(|thread| (thread.index() < tasks).then(run_task));
        }
    }

    /// Runs a task. However it fails, no other is left waiting for its branch.
    pub fn guard(&self, task: impl FnOnce() -> Result<(), Error>) {
        match panic::catch_unwind(AssertUnwindSafe(|| Shortage::catch(task))) {
            Ok(outcome) => {
                outcome.unwrap_or_else(|lost| Err(lost.into())).unwrap_or_else(|it| self.fail(it))
            }
            Err(bug) => {
                self.fail(Error::Stopped);
                panic::resume_unwind(bug)
            }
        }
    }
}
