//! The algorithm: count, sum, threshold, extend, broadcast.

use std::ops::Range;
use std::time::Instant;

use cobasket_common::{Candidate, Count, ItemId, MAX_LEVELS, Tally};

use super::ledger::{Ledger, Limits};
use super::sum::Shards;
use super::{MAX_TALLIES, Plan};
use crate::cluster::{Cluster, Pace};
use crate::error::Error;
use crate::itemsets::{Slot, Tree};
use crate::sizes::Lengths;
use crate::vocabulary::Vocabulary;

/// A frequent itemset in a level.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its last item. Its siblings share the others.
    item: ItemId,
    pub count: Count,
    /// How many members of its family follow it.
    later_siblings: u32,
    /// Perfect extensions of the itemsets that it extends.
    optional: u32,
    slot: Slot,
}

impl Member {
    /// The frequent items, as one family.
    pub fn first_level(vocabulary: &Vocabulary) -> Vec<Member> {
        let items = vocabulary.items().zip(vocabulary.items().rev());
        let member = |(item, later): (ItemId, ItemId)| Member {
            item,
            count: vocabulary.count(item),
            later_siblings: later.0,
            optional: 0,
            slot: Slot::default(),
        };
        items.map(member).collect()
    }
}

/// A level in the making, with the buffers that making it takes.
#[derive(Default)]
struct NextLevel {
    frequent: Vec<Tally>,
    members: Vec<Member>,
    survivors: Vec<Candidate>,
    counts: u64,
}

/// One lane of the search.
pub struct Searcher<'a> {
    shards: Shards<'a>,
    limits: &'a Limits,
    pace: Pace,
    lengths: Lengths,
    /// Rules look up subsets, which takes siblings in id order and no short itemset left out.
    for_rules: bool,
    items: usize,
    tree: Tree,
    ledger: Ledger,
    clock: Instant,
    spare: Vec<NextLevel>,
}

impl<'a> Searcher<'a> {
    pub fn new(
        cluster: &'a Cluster,
        plan: &'a Plan<'_>,
        limits: &'a Limits,
    ) -> Result<Searcher<'a>, Error> {
        Ok(Searcher {
            shards: Shards::open(cluster, plan)?,
            limits,
            pace: cluster.pace(),
            lengths: plan.query.lengths(),
            for_rules: plan.query.rules.is_some(),
            items: plan.vocabulary.items().len(),
            tree: Tree::default(),
            ledger: Ledger::new(plan.query),
            clock: Instant::now(),
            spare: Vec::new(),
        })
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    /// Finds every frequent itemset whose first item is in `range`.
    pub fn search(&mut self, items: &[Member], range: Range<u32>) -> Result<&Tree, Error> {
        let mut rows = items[range.start as usize..range.end as usize].to_vec();
        self.tree.reset(self.items, rows.iter().map(|row| row.count).max().unwrap_or_default());
        self.tree.begin_list(0, rows.len());
        for row in &mut rows {
            row.slot = self.tree.push_node(row.item, row.count);
        }
        self.ledger.record(1, 0, rows.len() as u64);
        self.clock = Instant::now();
        if self.lengths.max > 1 {
            self.pass(0, items, range.start, &rows)?;
        }
        self.limits.check(&mut self.ledger)?;
        Ok(&self.tree)
    }

    /// Counts the candidates of some rows of a level, the first of which is
    /// member `first`, and searches everything below them.
    fn pass(
        &mut self,
        depth: usize,
        level: &[Member],
        first: u32,
        rows: &[Member],
    ) -> Result<(), Error> {
        let mut next = self.spare.pop().unwrap_or_default();
        let mut frequent = std::mem::take(&mut next.frequent);
        self.shards.count(depth, first..first + rows.len() as u32, &mut frequent)?;
        let candidates = rows.iter().map(|row| u64::from(row.later_siblings)).sum();
        self.ledger.record_counting(depth + 2, candidates, frequent.len() as u64);
        self.charge(depth);

        for tallies in frequent.chunk_by_mut(|a, b| a.candidate.row == b.candidate.row) {
            let row = &rows[(tallies[0].candidate.row - first) as usize];
            self.extend(depth, level, row, tallies, &mut next);
            if next.members.len() >= self.pace.level_members
                || next.counts >= self.pace.level_counts
            {
                self.descend(depth, &mut next)?;
            }
        }
        self.descend(depth, &mut next)?;
        next.frequent = frequent;
        self.spare.push(next);
        Ok(())
    }

    /// Stores the frequent extensions of one row, and makes them a family of
    /// the next level if they have candidates worth counting.
    #[inline]
    fn extend(
        &mut self,
        depth: usize,
        level: &[Member],
        row: &Member,
        tallies: &mut [Tally],
        next: &mut NextLevel,
    ) {
        let item = |tally: &Tally| level[tally.candidate.column as usize].item;
        // Rarest first keeps later families small and brings out perfect extensions.
        if self.for_rules {
            tallies
                .sort_unstable_by_key(|tally| (tally.count == row.count, tally.candidate.column));
        } else {
            tallies.sort_unstable_by_key(|tally| (tally.count, tally.candidate.column));
        }
        // An item in every basket of `row` changes no count below it, so it is set aside.
        let perfect = tallies.iter().rev().take_while(|tally| tally.count == row.count).count();
        let (children, perfect) = tallies.split_at(tallies.len() - perfect);

        let length = depth + 2;
        let mut optional = row.optional as usize;
        self.tree.link(row.slot);
        self.tree.begin_list(perfect.len(), children.len());
        for tally in perfect {
            self.tree.push_optional(item(tally));
            self.ledger.record(length, optional, 1);
            optional += 1;
        }
        self.ledger.record(length, optional, children.len() as u64);

        let longest = length - 1 + optional + children.len();
        let worth_counting = children.len() > 1
            && length < self.lengths.max
            && (self.for_rules || longest >= self.lengths.min);
        for (later_siblings, tally) in (0..children.len() as u32).rev().zip(children) {
            let (item, count) = (item(tally), tally.count);
            let slot = self.tree.push_node(item, count);
            if worth_counting {
                next.members.push(Member {
                    item,
                    count,
                    later_siblings,
                    optional: optional as u32,
                    slot,
                });
                next.survivors.push(tally.candidate);
                next.counts += count.0;
            }
        }
    }

    /// Broadcasts the next level, searches below it, and empties it.
    fn descend(&mut self, depth: usize, next: &mut NextLevel) -> Result<(), Error> {
        self.limits.check(&mut self.ledger)?;
        self.charge(depth);
        if next.members.is_empty() {
            return Ok(());
        }
        if depth + 1 >= MAX_LEVELS || self.tree.is_full() {
            return Err(Error::TooManyItemsets { at_least: self.limits.itemsets() });
        }
        self.shards.broadcast(depth, &next.survivors)?;
        let mut first = 0;
        while first < next.members.len() {
            let rows = rows_of_one_reply(&next.members[first..]);
            self.pass(depth + 1, &next.members, first as u32, rows)?;
            first += rows.len();
        }
        next.members.clear();
        next.survivors.clear();
        next.counts = 0;
        Ok(())
    }

    /// Books the time and traffic since the last call to the pass over level `depth`.
    fn charge(&mut self, depth: usize) {
        let since = std::mem::replace(&mut self.clock, Instant::now());
        self.ledger.record_cost(depth + 2, self.clock - since, self.shards.take_traffic());
    }
}

/// The leading rows, at least one, whose candidates fit in a reply.
fn rows_of_one_reply(members: &[Member]) -> &[Member] {
    let mut candidates = 0;
    let past = members.iter().position(|member| {
        candidates += u64::from(member.later_siblings);
        candidates >= MAX_TALLIES
    });
    past.map_or(members, |last| &members[..=last])
}
