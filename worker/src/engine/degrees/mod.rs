//! A family whose baskets hold its members to a degree. A count is a sum of t-norms.
//!
//! Each basket has a *weight*: its degree of the items that the family shares. Members keep
//! their own degrees, so a product takes its factors in the order of the items.

mod lists;
mod norm;
mod vectors;

use std::ops::Range;

use cobasket_common::TNorm;

use lists::Lists;
use norm::{Min, Norm, Product};
use vectors::Vectors;

/// The sums of this many candidates are collected at a time.
const SUMS_AT_ONCE: usize = 1 << 14;

/// A member of a basket, and how far the basket holds it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Graded {
    /// Its number.
    pub member: u32,
    /// Up to [`WHOLE_DEGREE`](cobasket_common::WHOLE_DEGREE).
    pub degree: u32,
}

/// Flat baskets, each with a weight and at least two members, in any order.
#[derive(Default)]
pub struct GradedBaskets {
    entries: Vec<Graded>,
    ends: Vec<u32>,
    weights: Vec<u32>,
}

impl GradedBaskets {
    /// Adds a basket, unless it holds no candidate.
    #[inline(always)]
    pub fn push(&mut self, weight: u32, entries: impl Iterator<Item = Graded>) {
        let start = self.entries.len();
        self.entries.extend(entries);
        if self.entries.len() - start < 2 || weight == 0 {
            return self.entries.truncate(start);
        }
        self.ends.push(self.entries.len() as u32);
        self.weights.push(weight);
    }

    #[inline(always)]
    fn get(&self, basket: usize) -> &[Graded] {
        let start = basket.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start as usize..self.ends[basket] as usize]
    }

    fn iter(&self) -> impl Iterator<Item = &[Graded]> {
        (0..self.ends.len()).map(|basket| self.get(basket))
    }
}

/// Some of a family's baskets, in whichever form is counted faster.
pub struct GradedBlock(Form);

enum Form {
    Vectors(Vectors),
    Lists(Lists),
}

impl GradedBlock {
    /// The members of `baskets` must be below `family_size`.
    pub fn new(baskets: GradedBaskets, family_size: usize) -> GradedBlock {
        // One step through a list costs about as much as this many lanes of a vector.
        const LANES_PER_STEP: u64 = 24;

        let as_vectors = (family_size as u64).pow(2) / 2;
        let steps: u64 = baskets.iter().map(|basket| (basket.len() as u64).pow(2)).sum();
        GradedBlock(
            match as_vectors.saturating_mul(baskets.ends.len() as u64) <= steps * LANES_PER_STEP {
                true => Form::Vectors(Vectors::new(&baskets, family_size)),
                false => Form::Lists(Lists::new(baskets, family_size)),
            },
        )
    }
}

/// All the baskets of one family.
pub struct Degrees {
    pub t_norm: TNorm,
    pub blocks: Vec<GradedBlock>,
}

#[derive(Default)]
pub struct Scratch {
    sums: Vec<u64>,
    vectors: vectors::Scratch,
    renumbered: Vec<Option<u32>>,
}

impl Degrees {
    /// Shows `each` one row after another with its sums by column, of which those
    /// after the row are right, or with `both_ways` all but its own.
    #[inline(always)]
    pub fn count(
        &self,
        family_size: usize,
        rows: Range<usize>,
        both_ways: bool,
        scratch: &mut Scratch,
        mut each: impl FnMut(usize, &[u64]),
    ) {
        let step = SUMS_AT_ONCE.div_ceil(family_size);
        for start in rows.clone().step_by(step) {
            let rows = start..rows.end.min(start + step);
            scratch.sums.clear();
            scratch.sums.resize(rows.len() * family_size, 0);
            for block in &self.blocks {
                match self.t_norm {
                    TNorm::Min => block.count::<Min>(rows.clone(), both_ways, scratch),
                    TNorm::Product => block.count::<Product>(rows.clone(), both_ways, scratch),
                }
            }
            rows.zip(scratch.sums.chunks(family_size)).for_each(|(row, sums)| each(row, sums));
        }
    }

    /// The family that `columns` form under `row`.
    #[inline(always)]
    pub fn project(
        &self,
        row: usize,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        scratch: &mut Scratch,
    ) -> Degrees {
        let mut blocks = Vec::with_capacity(self.blocks.len());
        for block in &self.blocks {
            blocks.push(match self.t_norm {
                TNorm::Min => block.project::<Min>(row, columns.clone(), scratch),
                TNorm::Product => block.project::<Product>(row, columns.clone(), scratch),
            });
        }
        Degrees { blocks, ..*self }
    }
}

impl GradedBlock {
    #[inline(always)]
    fn count<N: Norm>(&self, rows: Range<usize>, both_ways: bool, scratch: &mut Scratch) {
        match &self.0 {
            Form::Vectors(vectors) => {
                vectors.count::<N>(rows, both_ways, &mut scratch.vectors, &mut scratch.sums)
            }
            Form::Lists(lists) => lists.count::<N>(rows, &mut scratch.sums),
        }
    }

    #[inline(always)]
    fn project<N: Norm>(
        &self,
        row: usize,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        scratch: &mut Scratch,
    ) -> GradedBlock {
        match &self.0 {
            Form::Vectors(vectors) => {
                GradedBlock(Form::Vectors(vectors.project::<N>(row, columns, &mut scratch.vectors)))
            }
            Form::Lists(lists) => GradedBlock::new(
                lists.project::<N>(row, columns.clone(), &mut scratch.renumbered),
                columns.len(),
            ),
        }
    }
}
