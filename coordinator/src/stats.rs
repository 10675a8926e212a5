//! What a run reports about itself, while it runs and afterwards.

use std::sync::Arc;

use serde::Serialize;

/// The work on itemsets of one length.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Pass {
    /// Items in each itemset.
    pub length: usize,
    /// Itemsets that were judged, by counting or by inference.
    pub candidates: u64,
    /// Itemsets found: the frequent ones, or only the closed or maximal ones.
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

impl Pass {
    pub(crate) fn add(&mut self, other: &Pass) {
        self.candidates = self.candidates.saturating_add(other.candidates);
        self.frequent = self.frequent.saturating_add(other.frequent);
        self.inferred = self.inferred.saturating_add(other.inferred);
        self.seconds += other.seconds;
        self.bytes_sent += other.bytes_sent;
        self.bytes_received += other.bytes_received;
    }

    /// Adds the passes of one more search to a list that is in order of length.
    pub(crate) fn add_all(totals: &mut Vec<Pass>, passes: &[Pass]) {
        for pass in passes {
            match totals.binary_search_by_key(&pass.length, |total| total.length) {
                Ok(place) => totals[place].add(pass),
                Err(place) => totals.insert(place, *pass),
            }
        }
    }
}

/// One worker's part in a run.
#[derive(Clone, Debug, Serialize)]
pub struct WorkerShare {
    /// The worker's address, or `embedded`.
    pub address: String,
    /// Baskets in its shards.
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

/// Hears, from any thread, a line for the user about a fault or a checkpoint.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;
