//! Shares a search among tasks, which may be threads of this process or of the workers.
//!
//! The itemsets under each first item can be found without the others. So the first items are cut
//! into ranges, which tasks take on demand. What a task leaves of its branch is handed out again,
//! and a range is finished when all its branches are.

mod range;
mod tasks;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Instant;

use cobasket_common::{Error, MAX_LEVELS};
use cobasket_patterns::{Event, Observer, Pass, Tree};

use crate::Plan;
use crate::archive::{Archive, Finished};
use crate::branch::{Branch, Rest};
use crate::limits::Limits;
use crate::ranges::{FirstLevel, Size};
use crate::stats::SearchStats;
use range::OpenRange;

/// The most parts into which a branch is cut for idle tasks. Each part may be cut again.
const MOST_PARTS: usize = 4;

/// The outcome of a search.
pub struct Found {
    /// One for each range of first items, in order.
    pub trees: Vec<Tree>,
    /// The work on each length.
    pub passes: Vec<Pass>,
}

/// One search, and how far it has come.
pub struct Schedule<'a> {
    pub(crate) plan: &'a Plan<'a>,
    pub(crate) first: FirstLevel,
    limits: &'a Limits<'a>,
    archive: Option<&'a dyn Archive>,
    observer: Observer<'a>,
    started: Instant,
    queue: Mutex<Queue>,
    /// Wakes the tasks that wait for a branch.
    changed: Condvar,
    /// Whether a task waits, and there is no branch for it.
    is_starved: AtomicBool,
    progress: Mutex<Progress>,
}

/// A branch that is in the hands of one task. It must be completed or put back.
pub struct Assignment {
    pub(crate) branch: Branch,
    range: Arc<Mutex<OpenRange>>,
    /// The branch of the range whose tree has the nodes of its rows. `None` at depth 0.
    parent: Option<usize>,
}

#[derive(Default)]
struct Queue {
    /// The ranges that no task has begun.
    ranges: VecDeque<Range<u32>>,
    /// What is left of the others. It goes first, so that few ranges are open at a time.
    branches: VecDeque<Assignment>,
    busy: usize,
    waiting: usize,
    /// The counts of the first items of the ranges that have been begun, and of the finished ones.
    begun: u64,
    finished: u64,
}

/// The ranges that are finished.
struct Progress {
    first_items: usize,
    all_first_items: usize,
    stats: SearchStats,
    /// Each tree with the start of its range.
    trees: Vec<(u32, Tree)>,
}

impl Progress {
    fn add(&mut self, rows: &Range<u32>, stats: &mut SearchStats, tree: Option<Tree>) {
        self.first_items += rows.len();
        self.stats.absorb(stats);
        self.trees.extend(tree.map(|tree| (rows.start, tree)));
    }
}

impl<'a> Schedule<'a> {
    /// A search of the ranges that the `archive` lacks, which saves each there. Those are of about
    /// so many `counts`, or else each takes one request.
    pub fn new(
        plan: &'a Plan<'a>,
        counts: Option<u64>,
        limits: &'a Limits<'a>,
        archive: Option<&'a dyn Archive>,
        observer: Observer<'a>,
    ) -> Result<Schedule<'a>, Error> {
        let (started, first) = (Instant::now(), FirstLevel::new(plan));
        let stats = SearchStats::new(plan.goal);
        let mut progress =
            Progress { first_items: 0, all_first_items: 0, stats, trees: Vec::new() };
        progress.stats.record_counting(1, plan.distinct_items as u64, 0);
        let size = counts.map_or(first.request, Size::of_counts);
        let (mut queue, mut next) = (Queue::default(), 0);
        for Finished { rows, accounts, tree } in
            archive.map(Archive::restore).transpose()?.unwrap_or_default()
        {
            let (rows, mut stats) =
                (plan.places_of(&rows), SearchStats::restored(plan.goal, &accounts));
            queue
                .ranges
                .extend(first.cut(std::mem::replace(&mut next, rows.end)..rows.start, size));
            limits.check(&mut stats)?;
            progress.add(&rows, &mut stats, tree);
        }
        queue.ranges.extend(first.cut(next..first.rows.end, size));
        progress.all_first_items =
            progress.first_items + queue.ranges.iter().map(Range::len).sum::<usize>();
        let (queue, progress) = (queue.into(), progress.into());
        let (changed, is_starved) = Default::default();
        Ok(Schedule {
            plan,
            first,
            limits,
            archive,
            observer,
            started,
            queue,
            changed,
            is_starved,
            progress,
        })
    }

    /// The next branch. It waits while others may yet leave one. `None` once the search has ended
    /// or failed, or `is_over` says so.
    pub fn take(&self, is_over: impl Fn() -> bool) -> Option<Assignment> {
        let mut queue = self.queue();
        while self.limits.first_error().is_ok() && !is_over() {
            if let Some(mut next) = queue.branches.pop_front().or_else(|| self.begin(&mut queue)) {
                let idle = queue.waiting.saturating_sub(queue.branches.len() + queue.ranges.len());
                let rows = next.branch.rows.len().div_ceil(MOST_PARTS.min(1 + idle));
                queue.branches.extend(next.split_off(rows));
                queue.busy += 1;
                self.announce(&queue);
                return Some(next);
            }
            if queue.busy == 0 {
                break;
            }
            queue.waiting += 1;
            self.is_starved.store(true, Relaxed);
            queue = self.changed.wait(queue).expect("no task panics with the queue");
            queue.waiting -= 1;
        }
        self.changed.notify_all();
        None
    }

    /// Hands a branch out again, as its task is lost.
    pub fn put_back(&self, assignment: Assignment) {
        let mut queue = self.queue();
        queue.branches.push_front(assignment);
        queue.busy -= 1;
        self.announce(&queue);
    }

    /// Stops every task. Only the first error is kept.
    pub fn fail(&self, error: Error) {
        self.limits.stop(error);
        let _queue = self.queue();
        self.changed.notify_all();
    }

    /// Whether there is nothing more to search.
    pub fn has_ended(&self) -> bool {
        let queue = self.queue();
        queue.busy + queue.branches.len() + queue.ranges.len() == 0
            || self.limits.first_error().is_err()
    }

    /// About what share of the search is done, going by the counts of the first items.
    pub fn share_done(&self) -> f64 {
        let queue = self.queue();
        queue.begun.midpoint(queue.finished) as f64 / self.first.counts.max(1) as f64
    }

    /// What was found, once the search has ended.
    pub fn finish(self) -> Result<Found, Error> {
        self.limits.first_error()?;
        assert!(self.has_ended(), "a part of the search was never done");
        let Progress { stats, mut trees, .. } = self.progress.into_inner().expect("no task panics");
        let passes = stats.passes(self.started.elapsed(), self.plan.pace.threads);
        trees.sort_unstable_by_key(|&(start, _)| start);
        Ok(Found { trees: trees.into_iter().map(|(_, tree)| tree).collect(), passes })
    }

    /// Whether a task is waiting for a branch.
    pub fn is_starved(&self) -> bool {
        self.is_starved.load(Relaxed)
    }

    /// Takes what a task found in its branch, and what it left.
    pub(crate) fn complete(
        &self,
        assignment: Assignment,
        stats: &mut SearchStats,
        tree: Option<Tree>,
        rest: Rest,
    ) -> Result<(), Error> {
        self.limits.check(stats)?;
        let Assignment { branch, range, parent } = assignment;
        let mut open = range.lock().expect("no task panics");
        if branch.depth() + rest.levels.len() >= MAX_LEVELS {
            return Err(self.limits.too_many_itemsets());
        }
        let own = rest.first_row.map(|row| (branch.from(row), parent));
        let above = branch.above(&rest.levels);
        let place =
            open.add(branch, parent, stats, tree).ok_or_else(|| self.limits.too_many_itemsets())?;
        let left: Vec<_> = (own.into_iter().chain(above.into_iter().map(|it| (it, Some(place)))))
            .map(|(branch, parent)| Assignment { branch, range: range.clone(), parent })
            .collect();
        open.unfinished = open.unfinished + left.len() - 1;
        let finished = if open.unfinished == 0 { self.close(&mut open)? } else { 0 };
        drop(open);

        let mut queue = self.queue();
        queue.branches.extend(left);
        (queue.busy, queue.finished) = (queue.busy - 1, queue.finished + finished);
        self.announce(&queue);
        Ok(())
    }

    fn begin(&self, queue: &mut Queue) -> Option<Assignment> {
        let branch = Branch::of_range(queue.ranges.pop_front()?, &self.first.items);
        queue.begun += self.counts_of(&branch);
        let range = Arc::new(OpenRange::new(branch.clone(), self.plan.goal).into());
        Some(Assignment { branch, range, parent: None })
    }

    /// Keeps a range whose branches are all done. Returns the counts of its first items.
    fn close(&self, range: &mut OpenRange) -> Result<u64, Error> {
        let tree = range.join(&self.first.items, self.plan.ids)?;
        let OpenRange { whole, stats, .. } = range;
        let frequent = whole.own(&self.first.items).iter().filter(|row| row.is_row()).count();
        stats.record_found(1, 0, frequent as u64);
        self.limits.check(stats)?;
        self.archive.iter().try_for_each(|archive| {
            archive.save(&self.plan.ids_at(&whole.rows), &stats.accounts(), tree.as_ref())
        })?;
        let progress = &mut *self.progress.lock().expect("no task panics");
        progress.add(&whole.rows, stats, tree);
        let passes = &|| progress.stats.passes(self.started.elapsed(), self.plan.pace.threads);
        let (done, total) = (progress.first_items, progress.all_first_items);
        (self.observer)(Event::Searched { done, total, passes });
        Ok(self.counts_of(whole))
    }

    fn counts_of(&self, range: &Branch) -> u64 {
        range.own(&self.first.items).iter().map(|row| row.count.0).sum()
    }

    /// Tells the tasks of a change in the queue. Each that takes a branch wakes the next.
    fn announce(&self, queue: &Queue) {
        let is_empty = queue.branches.is_empty() && queue.ranges.is_empty();
        self.is_starved.store(is_empty && queue.waiting > 0, Relaxed);
        if queue.waiting > 0 && (!is_empty || queue.busy == 0) {
            self.changed.notify_one();
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("no task panics with the queue")
    }
}

impl Assignment {
    /// Keeps its first `rows`, and returns any others.
    fn split_off(&mut self, rows: usize) -> Option<Assignment> {
        let row = self.branch.rows.clone().nth(rows)?;
        let branch = self.branch.from(row);
        self.branch.rows.end = row;
        self.range.lock().expect("no task panics").unfinished += 1;
        Some(Assignment { branch, range: self.range.clone(), parent: self.parent })
    }
}
