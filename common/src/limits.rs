//! The most that one side may ask of the other. docs/cluster.md lists them.

/// Item ids in a recoding, and labels in a derivation.
pub const MAX_ITEMS: usize = 1 << 24;

/// Candidates in one request, and tallies in one reply.
pub const MAX_CANDIDATES: usize = 2 * MAX_ITEMS;

/// The most money on one row, so that it is exact in a float and its sums fit their integers.
pub const MAX_LINE_VALUE: u64 = 100_000_000_000;
