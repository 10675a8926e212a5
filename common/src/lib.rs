//! What the coordinator and its workers must agree on: items, counts, the requests that make up a
//! pass, and errors.

mod breakdown;
mod degree;
mod derivation;
mod error;
mod figures;
mod item_counts;
mod limits;
mod message;
mod pass;
mod run;
mod selection;
mod stop;
mod text;
pub mod varint;

pub use breakdown::{
    Breakdown, BreakdownRequest, CustomerShare, Detail, Itemsets, Sums, VALUE_UNITS,
};
pub use degree::{TNorm, Trapezoid, Unit, WHOLE_DEGREE};
pub use derivation::{Bucket, Derivation, Edge, Term};
pub use error::Error;
pub use figures::{counted, grouped};
pub use item_counts::{ItemCounts, LabelIndex, OwnFiles, Recoding};
pub use limits::{MAX_CANDIDATES, MAX_ITEMS, MAX_LINE_VALUE};
pub use message::{Hint, Message, Piece, ToMessage};
pub use pass::{Candidate, MAX_LEVELS, Request, Tally};
pub use run::RunId;
pub use selection::{Day, Groups, Holding, MOST_HELD, Selection};
pub use stop::Stop;
pub use text::{composed, printable, printable_lines, shell_word};

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};

/// A frequent item. Ids are dense, and the rarest item is 0.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ItemId(pub u32);

impl ItemId {
    /// The item's place in a table that has an entry for every frequent item.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A number of baskets, or a sum of their degrees: see [`Unit`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Count(pub u64);

impl Add for Count {
    type Output = Count;

    #[inline]
    fn add(self, other: Count) -> Count {
        Count(self.0 + other.0)
    }
}

impl AddAssign for Count {
    #[inline]
    fn add_assign(&mut self, other: Count) {
        self.0 += other.0;
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Count>>(counts: I) -> Count {
        counts.fold(Count(0), Add::add)
    }
}
