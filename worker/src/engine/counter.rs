//! Answers the requests of a pass.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use cobasket_common::{Candidate, MAX_LEVELS, Request, Tally};

use super::baskets::Baskets;
use super::bitmaps::{self, Bitmaps};
use super::block::Block;
use super::degrees;
use super::kernel::{Job, Squeeze};
use super::level::{Family, Form, Level, suits_bitmaps};
use super::lists;
use super::shard::Shard;
use super::tallies::Tallies;
use crate::holding::WorkError;

/// A request that names a level or candidate that does not exist.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a request named a level or a candidate that does not exist")]
pub struct BadRequest;

/// One stack of levels over a shard. Each thread that counts has its own.
pub struct Counter {
    shard: Arc<Shard>,
    /// Level 1 and up. Those from `height` on are kept only for their memory.
    levels: Vec<Level>,
    height: usize,
    workspace: Workspace,
}

#[derive(Default)]
struct Workspace {
    both_ways: bool,
    tallies: Tallies,
    baskets: Baskets,
    lists: lists::Scratch,
    bitmaps: bitmaps::Scratch,
    degrees: degrees::Scratch,
}

impl Counter {
    /// A stack that holds level 0 alone.
    pub fn new(shard: Arc<Shard>) -> Counter {
        let workspace = Workspace { both_ways: shard.both_ways, ..Workspace::default() };
        Counter { shard, levels: Vec::new(), height: 0, workspace }
    }

    /// Carries out a request. Its reply, if it has one, is in [`Counter::reply`].
    pub fn answer(&mut self, request: &Request<'_>) -> Result<(), WorkError> {
        Ok(self.shard.kernel.run(Answer { counter: self, request })?)
    }

    /// The reply to the last request.
    pub fn reply(&self) -> &[Tally] {
        self.workspace.tallies.as_slice()
    }
}

struct Answer<'a> {
    counter: &'a mut Counter,
    request: &'a Request<'a>,
}

impl Job for Answer<'_> {
    type Output = Result<(), BadRequest>;

    #[inline(always)]
    fn run<S: Squeeze>(self) -> Self::Output {
        let Counter { shard, levels, height, workspace } = self.counter;
        let (Request::Count { level: depth, .. }
        | Request::Recount { level: depth, .. }
        | Request::Extend { level: depth, .. }) = *self.request;
        if depth > *height || depth >= MAX_LEVELS {
            return Err(BadRequest);
        }
        if levels.len() == depth {
            levels.push(Level::default());
        }
        let (below, above) = levels.split_at_mut(depth);
        let level = below.last().unwrap_or(&shard.items);

        workspace.tallies.clear();
        match self.request {
            Request::Count { rows, floor, .. } => {
                workspace.count(level, rows.clone(), floor.0.max(1))
            }
            Request::Recount { candidates, .. } => workspace.recount(level, candidates),
            Request::Extend { survivors, .. } => {
                *height = depth + 1;
                workspace.extend::<S>(level, survivors, &mut above[0])
            }
        }
    }
}

impl Workspace {
    #[inline(always)]
    fn count(&mut self, level: &Level, mut rows: Range<u32>, floor: u64) -> Result<(), BadRequest> {
        while !rows.is_empty() {
            let &Family { first, size, shadows, ref form } =
                level.family_of(rows.start).ok_or(BadRequest)?;
            // The last member has no later sibling.
            let last = if self.both_ways { size } else { size - 1 };
            let own_rows =
                shadows.max((rows.start - first) as usize)..last.min((rows.end - first) as usize);
            rows.start = first + size as u32;
            let (tallies, both_ways) = (&mut self.tallies, self.both_ways);
            let columns = |row: usize| if both_ways { 0..size } else { row + 1..size };
            match form {
                Form::Bitmaps(bitmaps) => {
                    for row in own_rows {
                        if both_ways {
                            bitmaps.count_row(&level.words, first, row, 0..row, floor, tallies);
                        }
                        bitmaps.count_row(&level.words, first, row, row + 1..size, floor, tallies);
                    }
                }
                Form::Lists(blocks) => {
                    for row in own_rows {
                        self.lists.count_row(
                            blocks,
                            row,
                            columns(row),
                            floor,
                            |counts, reached| {
                                let found = reached.iter().map(|&column| {
                                    (first + column, counts[column as usize].into())
                                });
                                tallies.offer(first + row as u32, floor, reached.len(), found);
                            },
                        );
                    }
                }
                Form::Degrees(degrees) => {
                    degrees.count(size, own_rows, both_ways, &mut self.degrees, |row, sums| {
                        let others = columns(row).filter(|&column| column != row);
                        let found = others.map(|column| (first + column as u32, sums[column]));
                        tallies.offer(first + row as u32, floor, size, found);
                    });
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn recount(&mut self, level: &Level, candidates: &[Candidate]) -> Result<(), BadRequest> {
        for candidates in candidates.chunk_by(|a, b| a.row == b.row) {
            let (&Family { first, size, ref form, .. }, row, columns) =
                locate(level, candidates, self.both_ways)?;
            match form {
                Form::Bitmaps(bitmaps) => {
                    bitmaps.count_row(&level.words, first, row, columns, 0, &mut self.tallies);
                }
                Form::Lists(blocks) => {
                    let all = if self.both_ways { 0..size } else { row + 1..size };
                    self.lists.count_row(blocks, row, all, u64::MAX, |counts, _| {
                        let found =
                            columns.map(|column| (first + column as u32, counts[column].into()));
                        self.tallies.offer(first + row as u32, 0, candidates.len(), found);
                    });
                }
                Form::Degrees(degrees) => {
                    degrees.count(
                        size,
                        row..row + 1,
                        self.both_ways,
                        &mut self.degrees,
                        |_, sums| {
                            let found =
                                columns.clone().map(|column| (first + column as u32, sums[column]));
                            self.tallies.offer(first + row as u32, 0, candidates.len(), found);
                        },
                    );
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn extend<S: Squeeze>(
        &mut self,
        level: &Level,
        survivors: &[Candidate],
        next: &mut Level,
    ) -> Result<(), BadRequest> {
        next.clear();
        for survivors in survivors.chunk_by(|a, b| a.row == b.row) {
            let (parent, row, columns) = locate(level, survivors, self.both_ways)?;
            let shadows = columns.clone().take_while(|&column| column < row).count();
            let size = survivors.len();
            let form = match &parent.form {
                Form::Bitmaps(bitmaps) => Form::Bitmaps(bitmaps.project::<S>(
                    &level.words,
                    row,
                    columns,
                    &mut self.bitmaps,
                    &mut next.words,
                )),
                Form::Lists(blocks) => {
                    self.lists.project(blocks, parent.size, row as u32, columns, &mut self.baskets);
                    let baskets = slice::from_ref(&self.baskets);
                    if suits_bitmaps(baskets, size) {
                        Form::Bitmaps(Bitmaps::new(baskets, size, &mut next.words))
                    } else {
                        Form::Lists(vec![Block::new(self.baskets.to_fit(), size, self.both_ways)])
                    }
                }
                Form::Degrees(degrees) => {
                    Form::Degrees(degrees.project(row, columns, &mut self.degrees))
                }
            };
            next.push(size, shadows, form);
        }
        Ok(())
    }
}

/// Finds the family of some candidates of one row, and numbers the row and
/// their columns within it.
#[inline(always)]
fn locate<'a>(
    level: &'a Level,
    candidates: &'a [Candidate],
    both_ways: bool,
) -> Result<(&'a Family, usize, impl ExactSizeIterator<Item = usize> + Clone), BadRequest> {
    let row = candidates[0].row;
    let family = level.family_of(row).ok_or(BadRequest)?;
    let first = family.first;
    let siblings = if both_ways { first } else { row + 1 }..first + family.size as u32;
    if !candidates
        .iter()
        .all(|candidate| siblings.contains(&candidate.column) && candidate.column != row)
    {
        return Err(BadRequest);
    }
    let columns = candidates.iter().map(move |candidate| (candidate.column - first) as usize);
    Ok((family, (row - first) as usize, columns))
}
