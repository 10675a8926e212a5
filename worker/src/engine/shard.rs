//! One worker's share of the baskets, ready to be counted.

use cobasket_common::Count;
use rayon::prelude::*;

use super::baskets::Baskets;
use super::bitmaps::Bitmaps;
use super::block::Block;
use super::kernel::Kernel;
use super::level::{Form, Level, suits_bitmaps};

/// Level 0 of every [`Counter`](super::Counter): the frequent items.
pub struct Shard {
    pub(super) items: Level,
    pub(super) floor: u64,
    pub(super) kernel: Kernel,
}

impl Shard {
    /// Indexes baskets of item ids below `items`. Counts under `floor` will be
    /// reported only on request.
    pub fn new(parts: Vec<Baskets>, items: usize, floor: Count, kernel: Kernel) -> Shard {
        let mut level = Level::default();
        let form = if suits_bitmaps(&parts, items) {
            Form::Bitmaps(Bitmaps::new(&parts, items, &mut level.words))
        } else {
            Form::Lists(parts.into_par_iter().map(|part| Block::new(part, items)).collect())
        };
        level.push(items, form);
        Shard { items: level, floor: floor.0.max(1), kernel }
    }
}
