//! What a run reports about itself, while it runs and afterwards.

use serde::Serialize;

/// The work on itemsets of one length.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pass {
    /// Items in each itemset.
    pub length: usize,
    /// Itemsets that were judged, by counting or by inference.
    pub candidates: u64,
    /// Candidates that were frequent.
    pub frequent: u64,
    /// Candidates known to be frequent without counting, through perfect extensions.
    pub inferred: u64,
    /// This pass's part of the wall-clock time. Passes overlap, so from pass 2
    /// on the time is shared out in proportion to their work.
    pub seconds: f64,
    /// Message bytes to workers.
    pub bytes_sent: u64,
    /// Message bytes from workers.
    pub bytes_received: u64,
}

/// One worker's part in a run.
#[derive(Clone, Debug, Serialize)]
pub struct WorkerShare {
    /// The worker's address, or `embedded`.
    pub address: String,
    /// Baskets in its shard.
    pub baskets: u64,
}

/// A step forward in a run.
pub enum Event<'a> {
    /// This many more bytes of input have been dealt.
    Read(u64),
    /// More of the search is finished.
    Searched {
        /// First items whose itemsets have all been found.
        done: usize,
        /// First items in all.
        total: usize,
        /// Adds up each pass so far, which is worth doing only if it is shown.
        passes: &'a dyn Fn() -> Vec<Pass>,
    },
}

/// Hears of each [`Event`], from any thread.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);
