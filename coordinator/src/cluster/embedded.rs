//! The real worker, called with no socket in between.

use std::sync::{Arc, Mutex, MutexGuard};

use cobasket_common::{
    Breakdown, BreakdownRequest, Bucket, Derivation, Edge, Error, ItemCounts, Recoding, Request,
    Selection, Tally,
};
use cobasket_input::{Labels, Loader, Reader};
use cobasket_patterns::{Event, Observer, Usage};
use cobasket_proto::Bundle;
use cobasket_search::Fault;
use cobasket_worker::{Counter, Kernel, LoadedShard, Shard, WorkError};
use cpu_time::ProcessTime;

use super::link::{CountStream, Link};
use super::peer::Peer;
use super::traffic::TrafficCounter;

pub(super) const ADDRESS: &str = "embedded";

pub(super) struct Embedded {
    kernel: Kernel,
    started: ProcessTime,
    state: Mutex<State>,
}

struct State {
    loaded: LoadedShard,
    shard: Option<Arc<Shard>>,
}

impl Embedded {
    /// Reads all the input into one shard. Also returns its labels and their counts.
    pub fn load(
        kernel: Kernel,
        reader: Reader,
        observer: Observer<'_>,
    ) -> Result<(Embedded, Labels, ItemCounts), Error> {
        let (loader, started) = (Loader::default(), ProcessTime::now());
        reader.deal(1, &|_, block| {
            observer(Event::Read(block.source_bytes()));
            loader.add(block)
        })?;
        let (loaded, labels, item_counts) = LoadedShard::new(loader)?;
        let state = State { loaded, shard: None }.into();
        Ok((Embedded { kernel, started, state }, labels, item_counts))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("the worker does not panic")
    }
}

impl Link for Embedded {
    fn peer(&self) -> Option<&Arc<Peer>> {
        None
    }

    fn histogram(&self, edges: &[Edge]) -> Result<Vec<Bucket>, Fault> {
        Ok(self.state().loaded.histogram(edges)?)
    }

    fn derive(&self, derivation: &Derivation) -> Result<(), Fault> {
        Ok(self.state().loaded.derive(derivation)?)
    }

    fn item_counts(&self, among: Selection) -> Result<ItemCounts, Fault> {
        Ok(self.state().loaded.item_counts(among)?)
    }

    fn break_down(&self, request: &BreakdownRequest) -> Result<Breakdown, Fault> {
        Ok(self.state().loaded.break_down(request)?)
    }

    fn recode(&self, recoding: &Recoding) -> Result<(), Fault> {
        let mut state = self.state();
        // The old index goes first, so that the two are never in memory together.
        state.shard = None;
        state.shard = Some(Arc::new(state.loaded.recode(recoding, self.kernel)?));
        Ok(())
    }

    fn pack(&self, recoding: &Recoding, _: bool) -> Result<Vec<Bundle>, Fault> {
        Ok(self.state().loaded.pack(recoding)?)
    }

    fn usage(&self) -> Result<Usage, Fault> {
        let cpu_seconds = self.started.elapsed().as_secs_f64();
        Ok(Usage { cpu_seconds, ..Usage::of_this_process() })
    }

    fn open_stream(&self, _: &Arc<TrafficCounter>) -> Result<Box<dyn CountStream>, Fault> {
        Ok(Box::new(Counter::new(self.state().shard.clone().ok_or(WorkError::BadRequest)?)))
    }
}

impl CountStream for Counter {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Fault> {
        Ok(self.answer(request)?)
    }

    fn receive(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn reply(&self) -> &[Tally] {
        Counter::reply(self)
    }
}
