//! Has the workers search, a branch at a time, each in its own copy of all the baskets.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cobasket_common::{Count, Error, Unit};
use cobasket_patterns::{Tree, TreeCopy};
use cobasket_proto::{self as proto, SearchRequest, SearchedPart};
use cobasket_search::{Assignment, Fault, Plan, Schedule, Trip};
use xxhash_rust::xxh3::Xxh3Default;

use super::Cluster;
use super::call::Call;
use super::copy::BasketCopy;
use super::link::all_at_once;
use super::peer::Peer;
use super::shard::Shard;
use super::traffic::TrafficCounter;

/// A *turn* is the CPU time for which a worker keeps a branch. It is at least this, or else the
/// coordinator would be busy with messages.
const SHORTEST_TURN: Duration = Duration::from_millis(8);

/// A longer turn would hold up a stop, and lose more with its worker.
const LONGEST_TURN: Duration = Duration::from_millis(250);

/// Turns grow with the search, so that the last of them add about this share to its time.
const TURNS_IN_A_SEARCH: u32 = 12;

/// A turn lasts at least this many round trips.
const TRIPS_IN_A_TURN: u32 = 8;

const RANGES_FOR_A_THREAD: u64 = 8;

/// A range whose first items have fewer baskets than this is not worth a message.
const LEAST_RANGE: u64 = 1 << 11;

/// The memory that the parts of a reply may take on their way.
const BYTES_FOR_A_REPLY: u64 = 8 << 20;

/// The most tasks on one worker, which is within what it takes.
const MOST_TASKS: usize = 256;

/// What the tasks of one search share.
struct Searchers<'a> {
    cluster: &'a Cluster,
    schedule: &'a Schedule<'a>,
    copy: &'a BasketCopy,
    plan: Bytes,
    /// The workers that have had tasks, in order.
    enlisted: Mutex<Vec<Arc<Peer>>>,
    /// The CPU time of all the branches so far.
    cpu_nanos: AtomicU64,
}

/// One worker's part in the search.
struct Post {
    shard: Arc<Shard>,
    peer: Arc<Peer>,
    /// Its place among the enlisted.
    place: usize,
    /// The shard that has the copy and the plan. Those wait for its first branch, so a small search
    /// troubles few workers.
    briefing: OnceLock<Result<Arc<Shard>, Fault>>,
    has_searched: AtomicBool,
}

/// A worker's whole reply about a branch.
struct Searched {
    report: Vec<u8>,
    tree: Option<Tree>,
    held: Duration,
}

/// What the counts of the first items in a range should add up to.
pub(super) fn range_counts(plan: &Plan<'_>) -> u64 {
    let first_items = plan.items.iter().filter(|it| it.0.index() < plan.first_items);
    let all: u64 =
        first_items.map(|it| it.1).filter(|&it| it >= plan.min_count).map(|it| it.0).sum();
    let least = Unit::under(plan.t_norm).times(Count(LEAST_RANGE));
    (all / RANGES_FOR_A_THREAD / plan.pace.threads.max(1) as u64).max(least.0)
}

/// Carries on until the `schedule` has ended or failed.
pub(super) fn search(cluster: &Cluster, schedule: &Schedule<'_>, copy: &BasketCopy) {
    let (plan, (enlisted, cpu_nanos)) = (schedule.plan_bytes().into(), Default::default());
    let searchers = Searchers { cluster, schedule, copy, plan, enlisted, cpu_nanos };
    thread::scope(|scope| searchers.enlist(scope, 0));
}

impl Searchers<'_> {
    /// Starts tasks on each worker that has had none. So many `tries` in a row have lost a worker.
    fn enlist<'s>(&'s self, scope: &'s Scope<'s, '_>, tries: usize) {
        let mut enlisted = self.enlisted.lock().expect("listing does not panic");
        for shard in self.cluster.shards() {
            let peer = shard.peer().expect("only remote workers share a search").clone();
            if enlisted.iter().any(|other| Arc::ptr_eq(other, &peer)) {
                continue;
            }
            enlisted.push(peer.clone());
            let (place, (briefing, has_searched)) = (enlisted.len() - 1, Default::default());
            let post = Post { shard, peer, place, briefing, has_searched };
            scope.spawn(move || {
                if self.serve(&post) || self.schedule.has_ended() {
                    return;
                }
                let tries = if post.has_searched.into_inner() { 1 } else { tries + 1 };
                match self.cluster.recover(tries) {
                    Ok(()) => self.enlist(scope, tries),
                    // The others need only the copy, so the input may well be gone.
                    Err(_) if self.has_survivors() => {}
                    Err(error) => self.schedule.fail(error),
                }
            });
        }
    }

    fn has_survivors(&self) -> bool {
        self.enlisted.lock().expect("listing does not panic").iter().any(|peer| !peer.is_lost())
    }

    /// Runs a task for each thread of a worker, and spare ones that keep it busy while trees are on
    /// their way. Returns false if the worker was lost.
    fn serve(&self, post: &Post) -> bool {
        let room = cobasket_memory::limit() / BYTES_FOR_A_REPLY / self.cluster.pace.workers;
        let threads = post.peer.capacity.threads;
        let tasks = (threads + threads.div_ceil(4)).min(room as usize).clamp(1, MOST_TASKS);
        all_at_once(0..tasks, |_| self.schedule.guard(|| self.run_task(post)));
        !post.peer.is_lost()
    }

    fn run_task(&self, post: &Post) -> Result<(), Error> {
        let (traffic, mut call, mut idle) =
            (Arc::<TrafficCounter>::default(), None, Instant::now());
        while let Some(assignment) = self.schedule.take(|| false) {
            let waiting = idle.elapsed();
            let brief = || self.cluster.brief(&post.shard, self.copy, self.plan.clone());
            let searched = post.briefing.get_or_init(brief).clone().and_then(|shard| {
                let call = call.get_or_insert_with(|| shard.sharing().open_search(&traffic));
                call.send(proto::branch_parts(assignment.to_bytes(), self.turn(&post.peer)))?;
                self.receive(call, &assignment)
            });
            let Some(Searched { report, tree, held }) = Fault::unless_lost(searched)? else {
                self.schedule.put_back(assignment);
                break;
            };
            let network = (idle.elapsed() - waiting).saturating_sub(held);
            let trip = Trip { worker: post.place, waiting, network, traffic: traffic.take() };
            match self.schedule.receive(assignment, &report, tree, trip) {
                Ok(completed) => completed?,
                Err(_) => return Fault::unless_lost(Err::<(), _>(post.peer.malformed())).map(drop),
            }
            post.has_searched.store(true, Relaxed);
            idle = Instant::now();
        }
        Ok(())
    }

    fn turn(&self, peer: &Peer) -> Duration {
        let each = self.cpu_nanos.load(Relaxed) / self.cluster.pace.threads.max(1) as u64;
        let turn =
            (Duration::from_nanos(each) / TURNS_IN_A_SEARCH).clamp(SHORTEST_TURN, LONGEST_TURN);
        // Idle tasks are waiting for what this one will leave.
        let turn = if self.schedule.is_starved() { SHORTEST_TURN / 2 } else { turn };
        turn.max(peer.capacity.round_trip * TRIPS_IN_A_TURN)
    }

    fn receive(
        &self,
        call: &Call<SearchRequest, SearchedPart>,
        assignment: &Assignment,
    ) -> Result<Searched, Fault> {
        let (mut report, mut tree, mut hasher) = (Vec::new(), None, Xxh3Default::new());
        let (malformed, mut size) = (|| call.peer().malformed(), 0);
        loop {
            let part = call.receive()?;
            proto::append(&mut report, &part.report).map_err(|_| malformed())?;
            [&part.report, &part.tree].iter().for_each(|bytes| hasher.update(bytes));
            if tree.is_none() && (1..u32::MAX.into()).contains(&part.tree_size) {
                size = part.tree_size as usize;
                tree = Some(self.schedule.room_for(assignment, size));
            }
            let filled = tree.as_ref().map_or(0, TreeCopy::size) + part.tree.len();
            if filled > size || part.report.is_empty() && part.tree.is_empty() {
                return Err(malformed());
            }
            tree.iter_mut().for_each(|tree| tree.append(&part.tree));
            if part.last {
                if filled < size || part.checksum != hasher.digest() {
                    return Err(malformed());
                }
                self.cpu_nanos.fetch_add(part.cpu_nanos, Relaxed);
                let tree = tree.map(TreeCopy::finish).transpose()?;
                return Ok(Searched { report, tree, held: Duration::from_nanos(part.held_nanos) });
            }
        }
    }
}
