//! Frequent itemsets as they are stored, and the ways to go through them.

mod parts;
mod stored;
mod tree;
mod walk;

pub use parts::{Part, Parts};
pub use tree::{List, Slot, Tree, TreeCopy};
pub use walk::Visitor;
