//! Keeps every slice of the baskets in exactly one shard on a live worker.

use std::sync::Arc;
use std::time::Duration;

use cobasket_common::{Error, Selection, message};
use cobasket_input::{SharedRequest, Vocabulary};
use cobasket_patterns::Observer;
use cobasket_search::Fault;

use super::balance::StragglerWatch;
use super::link::all_at_once;
use super::peer::{Peer, named};
use super::pool::WorkerPool;
use super::remote::Remote;
use super::shard::{ReplayLog, Shard, Totals};
use super::supply::{Arrival, Need, Supply, loads};

/// How often one step is tried, if each try loses a worker.
const MAX_TRIES: usize = 5;

pub(super) type Shards = Vec<Arc<Shard>>;

pub(super) struct ShardManager {
    pub supply: Box<dyn Supply>,
    /// The distinct labels of all shards.
    pub labels: Vocabulary,
    /// The sum of the shards' item counts at the first load. Every rebuild must give the same.
    pub totals: Option<Totals>,
    /// Watches for stragglers, with the group by whose baskets it compares the workers.
    watch: Option<(Selection, StragglerWatch)>,
    may_move: bool,
    /// About how long moving a shard takes.
    moving_time: Duration,
    /// Why recovery failed, kept so that the other count streams fail alike.
    pub failure: Option<Error>,
    pool: WorkerPool,
}

impl ShardManager {
    /// Loads all the baskets.
    pub fn load(
        pool: WorkerPool,
        supply: Box<dyn Supply>,
        observer: Observer<'_>,
    ) -> Result<(ShardManager, Shards), Error> {
        /// A longer load was most likely held up by a pipe or a fault.
        const LONGEST_MOVE: Duration = Duration::from_secs(30);

        let started = pool.context.network.now();
        let mut manager = ShardManager {
            may_move: supply.can_move(),
            supply,
            labels: Vocabulary::default(),
            totals: None,
            watch: None,
            moving_time: Duration::ZERO,
            failure: None,
            pool,
        };
        let shards = manager.complete(Vec::new(), &ReplayLog::default(), true, observer)?;
        manager.moving_time = (manager.now() - started).min(LONGEST_MOVE);
        Ok((manager, shards))
    }

    /// Replaces the lost shards, after a step has been tried this many times.
    pub fn recover(
        &mut self,
        shards: Shards,
        log: &ReplayLog,
        tries: usize,
    ) -> Result<Shards, Error> {
        let outcome = match &self.failure {
            Some(failure) => Err(failure.clone()),
            None if tries >= MAX_TRIES => Err(self.give_up()),
            None if !shards.iter().any(|shard| shard.is_lost()) => Ok(shards),
            None => {
                let started = self.now();
                self.complete(shards, log, tries == 1, &|_| ()).inspect(|_| {
                    let seconds = (self.now() - started).as_secs_f64();
                    self.pool.context.tell(&format!("recovered in {seconds:.1} s; going on"));
                })
            }
        };
        outcome.inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// Returns new shards in the place of `shards`, if some workers have been holding up the rest.
    pub fn relieve(&mut self, shards: impl Fn() -> Shards, log: &ReplayLog) -> Option<Shards> {
        let (among, now) = (log.counted(), self.now());
        self.watch.take_if(|(watched, _)| *watched != among);
        let (_, watch) = self.watch.get_or_insert_with(|| {
            let baskets = |shard: &Shard| shard.baskets(among).0 as usize;
            (among, StragglerWatch::new(loads(&self.pool, &shards(), baskets), now))
        });
        if !self.may_move || !watch.finds_stragglers(now, self.moving_time) {
            return None;
        }
        let mut kept = shards();
        kept.retain(|shard| !shard.peer().is_some_and(|peer| peer.is_slow()));
        // The old shards are still there, so the run can go on whatever happens.
        let moved = self.complete(kept, log, false, &|_| ()).inspect_err(|error| {
            self.may_move = false;
            self.pool.context.tell(&format!("warning: nothing was moved: {error}"));
        });
        moved.ok()
    }

    /// An empty shard on a worker, and the request that fills it from shared storage.
    pub fn open_whole(&mut self, peer: &Arc<Peer>) -> Result<(Remote, SharedRequest), Fault> {
        let request = self.supply.request_for_all().expect("the storage is shared");
        Ok((self.pool.open_shards(std::slice::from_ref(peer)).remove(0)?, request))
    }

    /// Takes on a shard that must hold all the baskets of the first load.
    pub fn adopt_whole(&mut self, arrival: Arrival) -> Result<Arc<Shard>, Fault> {
        let whole = [Arc::new(self.adopt(vec![arrival])?.pop().ok_or(Fault::Lost)?)];
        if self.totals != Some(Totals::of_shards(self.labels.labels().len(), &whole)) {
            return Err(self.other_baskets().into());
        }
        let [whole] = whole;
        Ok(whole)
    }

    fn complete(
        &mut self,
        mut shards: Shards,
        log: &ReplayLog,
        welcomes_back: bool,
        observer: Observer<'_>,
    ) -> Result<Shards, Error> {
        // The first deal counts as no try, so that the one after it may welcome a worker back.
        for tries in usize::from(self.totals.is_some()).. {
            shards.retain(|shard| !shard.is_lost());
            let mut is_held = vec![false; self.supply.slices()];
            shards.iter().flat_map(|it| &it.slices).for_each(|&slice| is_held[slice] = true);
            let slices: Vec<usize> = (0..is_held.len()).filter(|&slice| !is_held[slice]).collect();
            if slices.is_empty() {
                break;
            }
            if tries > MAX_TRIES {
                return Err(self.give_up());
            }
            let need =
                Need { slices: &slices, held: &shards, welcomes_back: welcomes_back && tries == 1 };
            let arrivals = self.supply.load(&mut self.pool, &need, observer)?;
            let fresh = self.adopt(arrivals)?;
            for replayed in all_at_once(fresh, |shard| log.replay(&shard).map(|()| shard)) {
                shards.extend(Fault::unless_lost(replayed)?.map(Arc::new));
            }
        }

        let totals = Totals::of_shards(self.labels.labels().len(), &shards);
        if self.totals.as_ref().is_some_and(|before| *before != totals) {
            return Err(self.other_baskets());
        }
        (self.totals, self.watch) = (Some(totals), None);
        Ok(shards)
    }

    /// Matches the labels of new shards with those known.
    fn adopt(&mut self, arrivals: Vec<Arrival>) -> Result<Vec<Shard>, Error> {
        let (known, mut shards) = (self.labels.labels().len(), Vec::new());
        for Arrival { remote, slices, listing } in arrivals {
            let contents =
                listing.match_with(&mut self.labels).map_err(|_| remote.holder().malformed());
            let shard = |contents| Shard { link: Box::new(remote), slices, contents };
            shards.extend(Fault::unless_lost(contents)?.map(shard));
        }
        if self.totals.is_some() && self.labels.labels().len() > known {
            return Err(self.other_baskets());
        }
        Ok(shards)
    }

    fn other_baskets(&self) -> Error {
        Error::Resources(message!(
            "the baskets that were loaded again are not those of {}\n  try: input that nothing writes to during the run",
            self.pool.lost.last().map_or("the first load".to_owned(), |peer| named([peer]))
        ))
    }

    fn give_up(&mut self) -> Error {
        self.pool.remove_lost();
        let last = self.pool.lost.last().expect("a try fails by losing a worker");
        Error::Worker {
            address: last.name().to_owned(),
            problem: message!(
                "was lost ({}), and one step has now lost a worker {} times in a row\n  try: its log; if it runs out of memory, a lower --memory-limit on the workers",
                last.lost_because().unwrap_or_default(),
                MAX_TRIES
            ),
        }
    }

    fn now(&self) -> Duration {
        self.pool.context.network.now()
    }
}
