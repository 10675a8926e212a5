//! The bookkeeping of one search task: the tree of what it found, its figures, and the next level.

use std::time::Instant;

use cobasket_common::{Candidate, Count, Error, MAX_LEVELS, Tally};
use cobasket_patterns::{Kind, Tree};

use crate::branch::{Branch, Leave, LeftLevel, Rest};
use crate::extensions::{Extensions, Sorter};
use crate::level::{Candidates, Covered, Member, NextLevel};
use crate::shards::Shards;
use crate::stats::SearchStats;
use crate::{Goal, Plan};

/// An entry of a list takes as much memory as this many baskets of a bitmap, and more.
const BITS_FOR_AN_ENTRY: u64 = 32;

/// The work on the candidates of one request.
pub struct Pass<'a> {
    pub candidates: Candidates<'a>,
    /// The frequent ones, in order.
    pub frequent: Vec<Tally>,
    pub next: NextLevel,
    /// How many of `frequent`, and how many rows, have been extended.
    extended: (usize, usize),
}

/// Hears a task's figures after each step, and says whether it is to go on. The last argument is
/// the size of its tree.
pub type Watch<'a> = &'a mut dyn FnMut(&mut SearchStats, usize) -> Result<Leave, Error>;

/// Takes one branch after another through all its passes.
pub struct Task<'a> {
    plan: &'a Plan<'a>,
    goal: Goal,
    sorter: Sorter<'a>,
    /// What was found in the last branch.
    pub tree: Tree,
    pub stats: SearchStats,
    clock: Instant,
    /// The buffers of passes that have ended.
    spare: Vec<(Vec<Tally>, NextLevel)>,
    /// The levels at a lower depth than this are being left.
    lowest_kept: usize,
    /// What has been left so far. Its `first_row` is that of the level that was left last.
    pub rest: Rest,
}

impl<'a> Task<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Task<'a> {
        let (goal, sorter, clock) = (plan.goal, Sorter::new(plan), Instant::now());
        let (tree, spare, lowest_kept, rest) = Default::default();
        let stats = SearchStats::new(goal);
        Task { plan, goal, sorter, tree, stats, clock, spare, lowest_kept, rest }
    }

    /// Starts the tree of a branch, and returns its rows with their nodes.
    pub fn begin(&mut self, branch: &Branch, items: &[Member]) -> Vec<Member> {
        (self.clock, self.lowest_kept) = (Instant::now(), branch.depth());
        self.tree.reset(self.plan.ids, branch.largest);
        Member::plant(branch.own(items), &mut self.tree)
    }

    /// Takes off the front of `rest` what fits in one reply. Covered rows are passed over; which
    /// rows are known to be covered by now changes no result.
    pub fn next_pass<'l>(&mut self, rest: &mut Candidates<'l>) -> Option<Pass<'l>> {
        if rest.depth < self.lowest_kept {
            self.rest.first_row = self.rest.first_row.or(rest.places().next());
            return None;
        }
        while let Some(row) = rest.rows.first().filter(|_| rest.covered.holds(rest.first as usize))
        {
            self.tree.strike(row.slot);
            self.stats.record_counting(rest.depth + 2, row.columns.into(), 0);
            rest.split_off(1);
        }
        // The ranges of first items are cut to fit a reply already.
        let (most, mut candidates) =
            (if rest.depth == 0 { u64::MAX } else { self.plan.pace.candidates() }, 0);
        let last = (rest.first as usize..).zip(rest.rows).position(|(member, row)| {
            candidates += u64::from(row.columns);
            candidates >= most || rest.covered.ends_request(rest.level, member)
        });
        let last = last.or(rest.rows.len().checked_sub(1))?;
        let (frequent, next) = self.spare.pop().unwrap_or_default();
        Some(Pass { candidates: rest.split_off(last + 1), frequent, next, extended: (0, 0) })
    }

    /// Checks and records the counts of a pass, and drops the candidates that join exclusive items.
    pub fn record(&mut self, pass: &mut Pass<'_>, shards: &mut impl Shards) -> Result<(), Error> {
        let Candidates { depth, level, rows, .. } = pass.candidates;
        if self.plan.pace.is_remote {
            check_counts(level, &pass.frequent)?;
        }
        self.sorter.drop_exclusive(level, &mut pass.frequent);
        let candidates = rows.iter().map(|row| u64::from(row.columns)).sum();
        self.stats.record_counting(depth + 2, candidates, pass.frequent.len() as u64);
        shards.take_effort(self.stats.effort(depth + 2));
        Ok(())
    }

    /// Stores more frequent itemsets of a pass, until the classes that they form fill the next level.
    /// Returns whether that level has anything to count.
    pub fn extend(&mut self, pass: &mut Pass<'_>, watch: Watch<'_>) -> Result<bool, Error> {
        if pass.candidates.depth < self.lowest_kept {
            self.leave(pass);
        }
        let Pass { candidates, frequent, next, extended } = pass;
        let (mut tallies_done, mut rows_done) = *extended;
        let Candidates { depth, level, covered, first, rows } = *candidates;
        next.members.clear();
        next.survivors.clear();
        next.weight = 0;
        if rows_done == rows.len() {
            return Ok(false);
        }
        let (pace, mut is_full) = (&self.plan.pace, false);
        for tallies in
            frequent[tallies_done..].chunk_by_mut(|a, b| a.candidate.row == b.candidate.row)
        {
            let place = (tallies[0].candidate.row - first) as usize;
            self.keep_all(depth, &rows[rows_done..place]);
            (tallies_done, rows_done) = (tallies_done + tallies.len(), place + 1);
            covered.mark(level, tallies);
            self.extend_row(depth, level, &rows[place], tallies, next);
            is_full = next.members.len() >= pace.level_members || next.weight >= pace.level_counts;
            if is_full {
                break;
            }
        }
        if !is_full {
            self.keep_all(depth, &rows[rows_done..]);
        }
        *extended = (tallies_done, if is_full { rows_done } else { rows.len() });
        let is_at_a_limit = depth + 1 >= MAX_LEVELS || self.tree.size() > Tree::MOST_BYTES;
        self.lowest_kept = match watch(&mut self.stats, self.tree.size())? {
            Leave::Nothing if !is_at_a_limit => self.lowest_kept,
            Leave::OneLevel if !is_at_a_limit => self.lowest_kept + 1,
            _ => usize::MAX,
        };
        let since = std::mem::replace(&mut self.clock, Instant::now());
        self.stats.effort(depth + 2).in_all += self.clock - since;
        next.covered = Covered::new(&next.members, self.plan.skips_covered());
        Ok(!next.members.is_empty())
    }

    /// Leaves the rows of a pass that are not extended yet, and what is left of the level above it.
    #[cold]
    fn leave(&mut self, pass: &mut Pass<'_>) {
        let Rest { first_row, levels } = &mut self.rest;
        let NextLevel { members, survivors, .. } = &pass.next;
        let rows = first_row.take().map(|first| (members[..].into(), first));
        if rows.is_some() || !levels.is_empty() {
            levels.push(LeftLevel { survivors: survivors[..].into(), rows });
        }
        let Candidates { depth, rows, .. } = pass.candidates;
        let (tallies_done, rows_done) = pass.extended;
        *first_row = pass.candidates.places().nth(rows_done);
        // Whoever takes those rows counts them again.
        let candidates = rows[rows_done..].iter().map(|row| u64::from(row.columns)).sum();
        let frequent = (pass.frequent.len() - tallies_done) as u64;
        self.stats.forget_counting(depth + 2, candidates, frequent);
        pass.extended.1 = rows.len();
    }

    pub fn end_pass(&mut self, pass: Pass<'_>) {
        self.spare.push((pass.frequent, pass.next));
    }

    /// Stores the frequent extensions of one row, and makes them a class of
    /// the next level if they have candidates worth counting.
    #[inline]
    fn extend_row(
        &mut self,
        depth: usize,
        level: &[Member],
        row: &Member,
        tallies: &mut [Tally],
        next: &mut NextLevel,
    ) {
        let item = |tally: &Tally| level[tally.candidate.column as usize].item;
        let Some(Extensions { earlier, children, perfect }) =
            self.sorter.sort(level, row.count, tallies)
        else {
            return self.tree.strike(row.slot);
        };

        let length = depth + 2;
        let mut inherited = row.inherited as usize;
        self.tree.link(row.slot);
        self.tree.begin_list(perfect.len(), children.len());
        for tally in perfect {
            self.tree.push_perfect(item(tally));
            // Each doubles the hypercube, as if it were a node with the earlier ones.
            self.stats.record_found(length, inherited, 1);
            inherited += 1;
        }
        self.stats.record_found(length, inherited, children.len() as u64);
        match self.goal.kind {
            Kind::All => {}
            Kind::Maximal if !(earlier.is_empty() && children.is_empty()) => {
                self.tree.strike(row.slot)
            }
            Kind::Closed if self.sorter.leaves_open(row.count, earlier, children) => {
                self.tree.strike(row.slot)
            }
            Kind::Closed | Kind::Maximal => self.keep(row, length - 1, inherited),
        }

        let is_counted = self.is_worth_counting(length, inherited, children.len());
        if is_counted {
            next.members.extend(
                earlier.iter().map(|tally| Member { item: item(tally), ..Member::default() }),
            );
            next.survivors.extend(earlier.iter().map(|tally| tally.candidate));
            next.weight += earlier.iter().map(|tally| self.weight(row, tally.count)).sum::<u64>();
        }
        for (later, tally) in (0..children.len()).rev().zip(children) {
            let (item, count) = (item(tally), tally.count);
            let slot = self.tree.push_node(item, count);
            if is_counted {
                let columns = if self.goal.kind == Kind::All {
                    later
                } else {
                    earlier.len() + children.len() - 1
                };
                next.members.push(Member {
                    item,
                    count,
                    columns: columns as u32,
                    inherited: inherited as u32,
                    slot,
                });
                next.survivors.push(tally.candidate);
                next.weight += self.weight(row, count);
            } else if self.goal.kind != Kind::All {
                self.tree.strike(slot);
            }
        }
    }

    /// About the memory that an extension of `row` takes on the workers, in entries of a list.
    #[inline]
    fn weight(&self, row: &Member, count: Count) -> u64 {
        // An extension in an eighth of the row's baskets will be a bitmap, unless it has degrees.
        let is_dense = self.plan.t_norm.is_none() & (count.0 >= row.count.0 / 8);
        if is_dense { row.count.0 / BITS_FOR_AN_ENTRY } else { count.0 }
    }

    /// Whether a class of `size` itemsets, each with this many items in its core, must be counted.
    #[inline]
    fn is_worth_counting(&self, core: usize, perfect: usize, size: usize) -> bool {
        let Goal { lengths, kind, is_for_lookup, .. } = self.goal;
        let can_be_long_enough = is_for_lookup || core - 1 + perfect + size >= lengths.min;
        can_be_long_enough
            && match kind {
                Kind::All => size > 1 && core < lengths.max,
                // Only its own row shows whether an itemset is closed or maximal.
                Kind::Closed | Kind::Maximal => size > 0 && core + perfect <= lengths.max,
            }
    }

    /// Keeps rows that have no frequent extension, and so are both closed and maximal.
    #[inline]
    fn keep_all(&mut self, depth: usize, rows: &[Member]) {
        if self.goal.kind != Kind::All {
            let rows = rows.iter().filter(|row| row.is_row());
            rows.for_each(|row| self.keep(row, depth + 1, row.inherited as usize));
        }
    }

    fn keep(&mut self, row: &Member, core: usize, perfect: usize) {
        match row.count >= self.goal.least_kept {
            true => self.stats.record_kept(core, perfect),
            false => self.tree.strike(row.slot),
        }
    }
}

/// No itemset is more common than one that it extends, and all that follows relies on that.
fn check_counts(level: &[Member], frequent: &[Tally]) -> Result<(), Error> {
    let is_possible = |&Tally { candidate: Candidate { row, column }, count }: &Tally| {
        let (own, other) = (level[row as usize].count, level[column as usize].count);
        // An earlier sibling's count is not kept.
        count <= own && (column < row || count <= other)
    };
    match frequent.iter().all(is_possible) {
        true => Ok(()),
        false => Err(Error::resources(
            "the workers' counts contradict each other\n  try: one build of cobasket everywhere",
        )),
    }
}
