//! One worker's share of the baskets, ready to be counted.

use cobasket_common::TNorm;
use rayon::prelude::*;

use super::baskets::Baskets;
use super::bitmaps::Bitmaps;
use super::block::Block;
use super::degrees::{Degrees, GradedBlock};
use super::kernel::Kernel;
use super::level::{Form, Level, suits_bitmaps};

/// Level 0 of every [`Counter`](super::Counter): the frequent items.
pub struct Shard {
    pub(super) items: Level,
    pub(super) both_ways: bool,
    pub(super) kernel: Kernel,
}

impl Shard {
    /// Indexes baskets of item ids below `items`. With `both_ways`, each row will be
    /// counted against its earlier siblings too.
    pub fn new(parts: Vec<Baskets>, items: usize, both_ways: bool, kernel: Kernel) -> Shard {
        let mut level = Level::default();
        let form = if suits_bitmaps(&parts, items) {
            Form::Bitmaps(Bitmaps::new(&parts, items, &mut level.words))
        } else {
            Form::Lists(
                parts.into_par_iter().map(|part| Block::new(part, items, both_ways)).collect(),
            )
        };
        level.push(items, 0, form);
        Shard { items: level, both_ways, kernel }
    }

    /// As [`Shard::new`], for baskets that hold their items to a degree.
    pub(crate) fn of_degrees(
        blocks: Vec<GradedBlock>,
        t_norm: TNorm,
        items: usize,
        both_ways: bool,
        kernel: Kernel,
    ) -> Shard {
        let mut level = Level::default();
        level.push(items, 0, Form::Degrees(Degrees { t_norm, blocks }));
        Shard { items: level, both_ways, kernel }
    }
}
