//! A sparse family's baskets, as lists: the work follows the pairs that occur,
//! not the pairs that could.

use super::baskets::Baskets;
use super::kernel::prefetch;

/// How many baskets ahead of a walk to start loading.
const LOOK_AHEAD: usize = 12;

/// Baskets, and for each member the baskets that hold it.
pub struct Block {
    /// Basket after basket, each from its last member to its first. So a
    /// member's later siblings are all that precedes it in a basket.
    members: Vec<u32>,
    /// Member after member, where each of its baskets starts in `members`.
    occurrences: Vec<u32>,
    /// Where each member starts in `occurrences`, and where the last one ends.
    bounds: Vec<u32>,
}

impl Block {
    /// Indexes baskets by member. Reading that index back also sorts every
    /// basket, with no comparison.
    pub fn new(baskets: Baskets, family_size: usize) -> Block {
        let (mut members, ends) = baskets.into_parts();
        let mut bounds = vec![0u32; family_size + 1];
        for &member in &members {
            bounds[member as usize + 1] += 1;
        }
        let mut total = 0;
        for bound in &mut bounds[1..] {
            total += std::mem::replace(bound, total);
        }

        let mut occurrences = vec![0u32; members.len()];
        let mut unfilled = Vec::with_capacity(ends.len());
        let mut start = 0;
        for (basket, &end) in ends.iter().enumerate() {
            for &member in &members[start as usize..end as usize] {
                let next = &mut bounds[member as usize + 1];
                occurrences[*next as usize] = basket as u32;
                *next += 1;
            }
            unfilled.push((start, end));
            start = end;
        }

        for (member, range) in bounds.windows(2).enumerate() {
            for occurrence in &mut occurrences[range[0] as usize..range[1] as usize] {
                let (start, end) = &mut unfilled[*occurrence as usize];
                *end -= 1;
                members[*end as usize] = member as u32;
                *occurrence = *start;
            }
        }
        Block { members, occurrences, bounds }
    }

    #[inline(always)]
    fn starts(&self, member: u32) -> &[u32] {
        let member = member as usize;
        &self.occurrences[self.bounds[member] as usize..self.bounds[member + 1] as usize]
    }
}

/// Calls `visit` with the later siblings of `row` in each basket that holds it.
#[inline(always)]
fn walk(blocks: &[Block], row: u32, mut visit: impl FnMut(LaterSiblings<'_>)) {
    for (index, block) in blocks.iter().enumerate() {
        let starts = block.starts(row);
        // A rare member has few baskets in each block, so look into the next block too.
        let following = blocks.get(index + 1).map(|next| (next, next.starts(row)));
        for (next, starts) in following.into_iter().chain((index == 0).then_some((block, starts))) {
            for &start in starts.iter().take(LOOK_AHEAD) {
                prefetch(&next.members, start as usize);
            }
        }
        for (place, &start) in starts.iter().enumerate() {
            if let Some(&ahead) = starts.get(place + LOOK_AHEAD) {
                prefetch(&block.members, ahead as usize);
            }
            visit(LaterSiblings { rest: block.members[start as usize..].iter(), row });
        }
    }
}

struct LaterSiblings<'a> {
    rest: std::slice::Iter<'a, u32>,
    row: u32,
}

impl Iterator for LaterSiblings<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        self.rest.next().filter(|&&member| member != self.row).map(|&member| member as usize)
    }
}

/// Tables with an entry for each member, which are left clean after each use.
#[derive(Default)]
pub struct Scratch {
    counts: Vec<u32>,
    reached: Vec<u32>,
    renumbered: Vec<u32>,
}

impl Scratch {
    /// Counts one row, then lets `read` see the count of every column and, in
    /// order, the columns that reach `floor`.
    #[inline(always)]
    pub fn count_row(
        &mut self,
        blocks: &[Block],
        family_size: usize,
        row: u32,
        floor: u64,
        read: impl FnOnce(&[u32], &[u32]),
    ) {
        if self.counts.len() < family_size {
            self.counts.resize(family_size, 0);
        }
        let counts = &mut self.counts[..family_size];
        let reached = &mut self.reached;
        let mut baskets = 0;
        reached.clear();
        walk(
            blocks,
            row,
            #[inline(always)]
            |siblings| {
                baskets += 1;
                for column in siblings {
                    counts[column] += 1;
                    if u64::from(counts[column]) == floor {
                        reached.push(column as u32);
                    }
                }
            },
        );
        reached.sort_unstable();
        read(counts, reached);

        // Clearing a stretch of this many counts costs about as much as walking one basket.
        const COUNTS_PER_BASKET: usize = 400;
        let later = &mut counts[row as usize..];
        if later.len() <= baskets * COUNTS_PER_BASKET {
            later.fill(0);
        } else {
            walk(
                blocks,
                row,
                #[inline(always)]
                |siblings| siblings.for_each(|column| counts[column] = 0),
            );
        }
    }

    /// Fills `into` with the baskets that hold `row`, cut down to `columns`,
    /// which become members 0, 1, 2 and so on.
    #[inline(always)]
    pub fn project(
        &mut self,
        blocks: &[Block],
        family_size: usize,
        row: u32,
        columns: impl Iterator<Item = usize> + Clone,
        into: &mut Baskets,
    ) {
        if self.renumbered.len() < family_size {
            self.renumbered.resize(family_size, Baskets::SKIP);
        }
        let renumbered = &mut self.renumbered[..family_size];
        let mut members = 0;
        for column in columns.clone() {
            renumbered[column] = members;
            members += 1;
        }
        into.clear();
        walk(
            blocks,
            row,
            #[inline(always)]
            |siblings| {
                into.push(members as usize + 1, siblings.map(|column| renumbered[column]));
            },
        );
        columns.for_each(|column| renumbered[column] = Baskets::SKIP);
    }
}
