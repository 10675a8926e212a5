//! Keeps count of what a search has found and spent.

mod size;

use std::time::Duration;

use cobasket_patterns::{Kind, Pass, binomial};

use crate::Goal;
use crate::archive::Accounts;
use crate::effort::Effort;
pub use size::Size;

/// The figures of one search task, or the sum of several.
pub struct SearchStats {
    goal: Goal,
    /// The hypercubes found, by the length of the core and then the number of perfect extensions.
    hypercubes: Vec<Vec<Hypercubes>>,
    /// The passes, by length. `frequent` holds only what was counted.
    passes: Vec<Pass>,
    /// The time and traffic of the passes, by length.
    efforts: Vec<Effort>,
    /// Nodes gone through in looking for closed or maximal itemsets.
    visited: u64,
    /// What was found since the last check against the limits.
    unchecked: Size,
    /// The least size of the whole search, going by its longest itemset.
    implied: Size,
}

/// The hypercubes of one shape.
#[derive(Clone, Copy, Default)]
struct Hypercubes {
    found: u64,
    /// The size of one of them, worked out when the first is found.
    each: Option<Size>,
}

impl SearchStats {
    pub fn new(goal: Goal) -> SearchStats {
        SearchStats {
            goal,
            hypercubes: Vec::new(),
            passes: Vec::new(),
            efforts: Vec::new(),
            visited: 0,
            unchecked: Size::default(),
            implied: Size::default(),
        }
    }

    /// As if the range with these accounts had just been searched, at no cost.
    pub fn restored(goal: Goal, accounts: &Accounts) -> SearchStats {
        let mut stats = SearchStats::new(goal);
        for &[core, perfect, found] in &accounts.hypercubes {
            stats.record(core as usize, perfect as usize, found);
        }
        for &[length, candidates, frequent] in &accounts.passes {
            stats.record_counting(length as usize, candidates, frequent);
        }
        stats.record_visited(accounts.visited);
        stats
    }

    /// What a search task has recorded since it was last absorbed.
    pub fn accounts(&self) -> Accounts {
        let passes = (0..).zip(&self.passes).filter(|(_, pass)| pass.candidates > 0);
        Accounts {
            hypercubes: self
                .shapes()
                .map(|(core, more, found)| [core as u64, more as u64, found])
                .collect(),
            passes: passes.map(|(length, pass)| [length, pass.candidates, pass.frequent]).collect(),
            visited: self.visited,
        }
    }

    /// The core, the perfect extensions and the number of each shape of hypercube that was found.
    fn shapes(&self) -> impl Iterator<Item = (usize, usize, u64)> {
        self.hypercubes.iter().enumerate().flat_map(|(core, shapes)| {
            let found = shapes.iter().enumerate().filter(|(_, hypercubes)| hypercubes.found > 0);
            found.map(move |(perfect, hypercubes)| (core, perfect, hypercubes.found))
        })
    }

    /// Records new nodes. Whether a closed or maximal one is kept is not known until it is counted.
    #[inline]
    pub fn record_found(&mut self, core: usize, perfect: usize, nodes: u64) {
        match self.goal.kind {
            Kind::All if nodes > 0 => self.record(core, perfect, nodes),
            _ => self.record_visited(nodes),
        }
    }

    #[inline]
    fn record_visited(&mut self, nodes: u64) {
        self.visited += nodes;
        self.unchecked.itemsets = self.unchecked.itemsets.saturating_add(nodes);
    }

    /// Records a node as closed or maximal.
    pub fn record_kept(&mut self, core: usize, perfect: usize) {
        self.record(core, perfect, 1);
    }

    #[inline]
    fn record(&mut self, core: usize, perfect: usize, found: u64) {
        let hypercubes = entry(entry(&mut self.hypercubes, core), perfect);
        hypercubes.found += found;
        let each = *hypercubes.each.get_or_insert_with(|| {
            if self.goal.kind == Kind::All {
                // Every subset of a frequent itemset is frequent, found yet or not.
                self.implied = self.implied.max(Size::of_subsets(&self.goal, core + perfect));
            }
            Size::of_hypercube(&self.goal, core, perfect)
        });
        self.unchecked = self.unchecked.plus(each, found);
    }

    pub fn record_counting(&mut self, length: usize, candidates: u64, frequent: u64) {
        let pass = entry(&mut self.passes, length);
        pass.candidates += candidates;
        pass.frequent += frequent;
    }

    pub fn forget_counting(&mut self, length: usize, candidates: u64, frequent: u64) {
        self.passes[length].candidates -= candidates;
        self.passes[length].frequent -= frequent;
    }

    /// The time that was spent on each length, from 0.
    pub fn times(&self) -> Vec<Duration> {
        self.efforts.iter().map(|effort| effort.in_all).collect()
    }

    pub fn effort(&mut self, length: usize) -> &mut Effort {
        entry(&mut self.efforts, length)
    }

    /// What was found since the last call, and the least size of the whole search.
    pub fn take_unchecked(&mut self) -> (Size, Size) {
        (std::mem::take(&mut self.unchecked), self.implied)
    }

    /// Moves a search task's figures into these.
    pub fn absorb(&mut self, task: &mut SearchStats) {
        for (core, perfect, found) in task.shapes() {
            entry(entry(&mut self.hypercubes, core), perfect).found += found;
        }
        task.hypercubes.iter_mut().flatten().for_each(|hypercubes| hypercubes.found = 0);
        self.visited += std::mem::take(&mut task.visited);
        for (length, pass) in std::mem::take(&mut task.passes).iter().enumerate() {
            entry(&mut self.passes, length).add(pass);
        }
        for (length, effort) in task.efforts.iter_mut().enumerate() {
            self.effort(length).absorb(effort);
        }
    }

    /// Every pass from 1 on, with `elapsed` shared among them. The workers have `threads` in all.
    pub fn passes(&self, elapsed: Duration, threads: usize) -> Vec<Pass> {
        let mut found = vec![0u64; 2];
        for (core, perfect, hypercubes) in self.shapes() {
            let shortest = if self.goal.lengths.only_largest { core + perfect } else { core };
            for length in shortest..=self.goal.lengths.max.min(core + perfect) {
                let total = entry(&mut found, length);
                *total = total
                    .saturating_add(binomial(perfect, length - core).saturating_mul(hypercubes));
            }
        }

        let busy = self.efforts.iter().map(|effort| effort.in_all).sum::<Duration>();
        // A search task also waits behind other passes, so its time shares out only what is left after counting.
        let counting: f64 = self.efforts.iter().map(|effort| effort.counting(threads)).sum();
        let idle = (elapsed.as_secs_f64() - counting).max(0.0);
        let fit =
            if counting > elapsed.as_secs_f64() { elapsed.as_secs_f64() / counting } else { 1.0 };
        let pass = |length: usize| {
            let counted = self.passes.get(length).copied().unwrap_or_default();
            let frequent = found.get(length).copied().unwrap_or(0);
            let inferred = if length > 1 { frequent.saturating_sub(counted.frequent) } else { 0 };
            let candidates = counted.candidates.saturating_add(inferred);
            let effort = self.efforts.get(length).cloned().unwrap_or_default();
            let share = effort.in_all.div_duration_f64(busy.max(Duration::from_nanos(1)));
            let cost = effort.cost(effort.counting(threads) * fit + share * idle, threads);
            Pass { length, candidates, frequent, inferred, cost }
        };
        let passes = (1..found.len().max(self.passes.len())).map(pass);
        passes.filter(|pass| pass.length == 1 || pass.candidates > 0).collect()
    }
}

#[inline]
fn entry<T: Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize_with(index + 1, T::default);
    }
    &mut table[index]
}
