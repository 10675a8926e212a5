//! What a shard can be asked, whether it is in this process or behind a network.

use std::sync::Arc;
use std::thread;

use bytes::Bytes;
use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Derivation, Edge, Error, ItemCounts, Recoding, Request,
    Selection, Tally,
};
use cobasket_patterns::Usage;
use cobasket_proto::{Bundle, SearchRequest, SearchedPart};
use cobasket_search::{Fault, Spent};

use super::call::Call;
use super::peer::Peer;
use super::traffic::TrafficCounter;

/// One loaded shard, in its own labels.
pub(super) trait Link: Send + Sync {
    /// The worker that holds it, unless that is embedded.
    fn peer(&self) -> Option<&Arc<Peer>>;

    /// Counts the values of numeric columns, in one bucket for each edge.
    fn histogram(&self, edges: &[Edge]) -> Result<Vec<Bucket>, Fault>;

    /// Puts derived labels in the place of those that were read.
    fn derive(&self, derivation: &Derivation) -> Result<(), Fault>;

    /// Counts the labels of some baskets.
    fn item_counts(&self, among: Selection) -> Result<ItemCounts, Fault>;

    /// Sums up the baskets that hold each of some itemsets.
    fn break_down(&self, request: &BreakdownRequest) -> Result<Breakdown, Fault>;

    /// Gives the worker its item ids, and waits until it can count.
    fn recode(&self, recoding: &Recoding) -> Result<(), Fault>;

    /// The shard's baskets, in item ids. To `keep` them makes them its next copy, and returns none.
    fn pack(&self, recoding: &Recoding, keep: bool) -> Result<Vec<Bundle>, Fault>;

    /// What the worker's process has used since the shard was started.
    fn usage(&self) -> Result<Usage, Fault>;

    fn open_stream(&self, traffic: &Arc<TrafficCounter>) -> Result<Box<dyn CountStream>, Fault>;

    /// The same shard as a part of a shared search, unless it is embedded.
    fn sharing(&self) -> Option<&dyn Sharing> {
        None
    }
}

/// What a worker is asked when the search is divided, and not the baskets.
pub(super) trait Sharing: Sync {
    /// Sends a plan, and waits until the worker can search. With no `bundles`, it keeps its last copy.
    fn brief(&self, bundles: &[Bundle], plan: Bytes) -> Result<(), Fault>;

    fn open_search(&self, traffic: &Arc<TrafficCounter>) -> Call<SearchRequest, SearchedPart>;
}

/// One stack of levels on one shard. Sending and receiving are apart so that
/// all workers can count at once.
pub(super) trait CountStream {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Fault>;

    /// Waits for the reply to the last request that has one. Earlier replies are passed over.
    fn receive(&mut self) -> Result<(), Fault>;

    /// The last reply received.
    fn reply(&self) -> &[Tally];

    /// What the last reply took, by the worker's own clocks. `None` for an embedded worker.
    fn spent(&self) -> Option<Spent> {
        None
    }
}

/// Calls `ask` for all workers or shards at once.
pub(super) fn all_at_once<W: Send, T: Send>(
    each: impl IntoIterator<Item = W>,
    ask: impl Fn(W) -> T + Sync,
) -> Vec<T> {
    let (mut each, ask) = (each.into_iter(), &ask);
    let first = each.next();
    thread::scope(|scope| {
        let others: Vec<_> = each.map(|other| scope.spawn(move || ask(other))).collect();
        let others =
            others.into_iter().map(|other| other.join().expect("asking a worker does not panic"));
        first.map(ask).into_iter().chain(others).collect()
    })
}

/// Leaves out the answers of lost workers. Any other fault fails the run.
pub(super) fn without_lost<T>(answers: Vec<Result<T, Fault>>) -> Result<Vec<T>, Error> {
    answers.into_iter().filter_map(|answer| Fault::unless_lost(answer).transpose()).collect()
}
