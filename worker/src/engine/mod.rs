//! The counting engine. It sees dense item ids and counts, and nothing of
//! files, labels or the network.

mod baskets;
mod bitmaps;
mod block;
mod counter;
mod degrees;
mod kernel;
mod level;
mod lists;
mod shard;
mod tallies;

pub use baskets::Baskets;
pub use counter::{BadRequest, Counter};
pub use degrees::{Graded, GradedBaskets, GradedBlock};
pub use kernel::Kernel;
pub use shard::Shard;

#[cfg(test)]
mod tests;
