//! A search that a worker does by itself, a branch at a time, in a copy of all the baskets.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cobasket_common::{Candidate, Count, Error, Request, Tally};
use cobasket_proto::{Bundle, SearchedPart, searched_parts};
use cobasket_search::{Effort, Fault, Round, Shards, WorkerPlan};

use crate::copy;
use crate::engine::{Counter, Kernel, Shard};
use crate::error::WorkError::{self, BadRequest};

/// A plan, and the baskets to carry it out in.
pub struct Search {
    plan: WorkerPlan,
    copy: Arc<Shard>,
}

/// The only shard of a search.
struct Alone<'a> {
    counter: &'a mut Counter,
    /// Why the last request failed, which the search itself only passes on.
    failure: Option<WorkError>,
}

impl Search {
    /// Indexes `bundles` for a plan. If there are none, the copy of the search `before` does.
    pub fn new(
        plan: &[u8],
        bundles: Vec<Bundle>,
        before: Option<Arc<Search>>,
        kernel: Kernel,
    ) -> Result<Search, WorkError> {
        let plan = WorkerPlan::from_bytes(plan).map_err(|_| BadRequest)?;
        // An old copy goes first, so that the two are never in memory together.
        let copy = match before.filter(|it| bundles.is_empty() && it.plan.index() == plan.index()) {
            Some(before) => before.copy.clone(),
            None if bundles.is_empty() => return Err(BadRequest),
            None => Arc::new(copy::index(bundles, plan.index(), kernel)?),
        };
        Ok(Search { plan, copy })
    }

    /// What one task counts with.
    pub fn counter(&self) -> Counter {
        Counter::new(self.copy.clone())
    }

    /// Searches a branch for about a `turn` of CPU time, and returns the reply.
    pub fn answer(
        &self,
        branch: &[u8],
        turn: Duration,
        counter: &mut Counter,
    ) -> Result<Vec<SearchedPart>, WorkError> {
        let mut alone = Alone { counter, failure: None };
        let Ok(Ok((report, tree))) = self.plan.search(branch, turn, &mut alone) else {
            return Err(alone.failure.unwrap_or(BadRequest));
        };
        let mut stretches = Vec::new();
        if let Some(tree) = tree {
            tree.for_each_stretch(|bytes| stretches.push(Bytes::copy_from_slice(bytes)))?;
        }
        Ok(searched_parts(report, stretches))
    }
}

impl Alone<'_> {
    fn answer(&mut self, request: &Request<'_>) -> Result<(), Error> {
        self.counter.answer(request).map_err(|error| self.failure.insert(error).clone().into())
    }
}

impl Shards for Alone<'_> {
    fn broadcast(&mut self, level: usize, survivors: &[Candidate]) -> Result<(), Error> {
        self.answer(&Request::Extend { level, survivors })
    }

    fn ask(
        &mut self,
        _: usize,
        mut ask: impl FnMut(&mut dyn Round) -> Result<(), Fault>,
    ) -> Result<(), Error> {
        Fault::unless_lost(ask(self)).map(drop)
    }

    fn take_effort(&mut self, _: &mut Effort) {}
}

impl Round for Alone<'_> {
    fn baskets(&self, baskets: &mut Vec<Count>) {
        // An only shard has no share to work out.
        baskets.push(Count(1));
    }

    fn filtered(&mut self, _: Range<u32>) -> Result<Option<Vec<Candidate>>, Fault> {
        Ok(None)
    }

    fn send(&mut self, _: usize, request: &Request<'_>) -> Result<(), Fault> {
        Ok(self.answer(request)?)
    }

    fn receive(&mut self, _: usize, _: &Request<'_>) -> Result<(), Fault> {
        Ok(())
    }

    fn reply(&self, _: usize) -> &[Tally] {
        self.counter.reply()
    }
}
