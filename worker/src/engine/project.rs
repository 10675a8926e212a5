//! Makes a family of the next level from one row of its parent.
//!
//! Nearly all families are small, and are made in one piece. Any other goes through a
//! [`Collector`] or a [`Striper`], which may put it on disk.

use std::slice;

use cobasket_memory::Shortage;

use super::baskets::Baskets;
use super::bitmaps::{Bitmaps, width_for};
use super::block::Block;
use super::collector::{Collector, Open};
use super::counter::Workspace;
use super::degrees::{Degrees, GradedBaskets};
use super::kernel::Squeeze;
use super::level::{Family, Form, Level, Mold, suits_bitmaps};
use super::lists::Lists;
use super::stored::{Cells, Striper};

impl Workspace {
    /// The family that `columns` form under `row`. `words` are those of the parent's level.
    #[inline(always)]
    pub(super) fn project<S: Squeeze>(
        &mut self,
        parent: &Family,
        words: &[u64],
        row: usize,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        next: &mut Level,
    ) -> Result<Form, Shortage> {
        let mold = Mold { size: columns.len(), ..self.mold };
        match &parent.form {
            Form::Bitmaps(bitmaps) => {
                let start = next.words.len();
                let bitmaps =
                    bitmaps.project::<S>(words, row, columns, &mut self.bitmaps, &mut next.words);
                match next.admits(size_of_val(&next.words[start..])) {
                    true => Ok(Form::Bitmaps(bitmaps)),
                    false => to_stripes(bitmaps, start, mold, next),
                }
            }
            Form::Lists(lists) => {
                let (mut collector, baskets) = (Collector::new(mold), &mut self.baskets);
                self.lists.project(lists, parent.size, row as u32, columns, baskets, &collector)?;
                if collector.is_empty()
                    && let Some(form) = in_one_piece(baskets, mold, next)
                {
                    return Ok(form);
                }
                collector.take(baskets);
                collector.finish(next)
            }
            Form::Degrees(Degrees { t_norm, blocks }) => {
                let mut collector = Collector::<GradedBaskets, 2>::new(mold);
                let (mut held, mut bytes) = (Vec::with_capacity(blocks.len()), 0);
                for block in blocks {
                    let block =
                        block.project::<S>(*t_norm, row, columns.clone(), &mut self.degrees);
                    bytes += block.bytes();
                    held.push(block);
                    if bytes > mold.slice {
                        held.drain(..).for_each(|block| collector.add(block));
                    }
                }
                if collector.is_empty() && next.admits(bytes) {
                    return Ok(Form::Degrees(Degrees { t_norm: *t_norm, blocks: held }));
                }
                held.into_iter().for_each(|block| collector.add(block));
                collector.finish_graded(*t_norm, next)
            }
            Form::Stored(stored) => {
                stored.project(row, &columns.collect::<Vec<_>>(), mold, self.kernel, next)
            }
        }
    }
}

/// `None` if the level has no room for it.
#[inline(always)]
fn in_one_piece(baskets: &Baskets, mold: Mold, level: &mut Level) -> Option<Form> {
    let Mold { size, both_ways, .. } = mold;
    if suits_bitmaps(baskets.shape(), size) {
        if !level.admits(size * width_for(baskets.len()) * size_of::<u64>()) {
            return None;
        }
        return Some(Form::Bitmaps(Bitmaps::new(slice::from_ref(baskets), size, &mut level.words)));
    }
    if !level.admits(Baskets::bytes(baskets, size)) {
        return None;
    }
    Some(Form::Lists(Lists::Blocks(vec![Block::new(baskets.to_fit(), size, both_ways)])))
}

/// Takes bitmaps back out of a level that has no room for them. They are its words from `start` on.
#[cold]
fn to_stripes(
    bitmaps: Bitmaps,
    start: usize,
    mold: Mold,
    level: &mut Level,
) -> Result<Form, Shortage> {
    let mut striper = Striper::new(Cells::Bits { in_every_count: 0 }, mold);
    striper.push_bitmaps(bitmaps, &level.words[start..])?;
    level.words.truncate(start);
    level.words.shrink_to_fit();
    striper.finish(level)
}
