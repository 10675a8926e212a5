//! The real worker, called with no socket in between.

use std::sync::Arc;

use cobasket_common::{
    Bucket, Census, Derivation, Edge, LabelIndex, Numbering, OwnFiles, Request, Tally,
};
use cobasket_input::{Block, Loader, ReadOptions};
use cobasket_worker::{BadRequest, Counter, Holding, Kernel, Shard, WorkError};

use super::{Lane, Link, Traffic};
use crate::error::Error;

const ADDRESS: &str = "embedded";

pub struct Embedded {
    kernel: Kernel,
    loader: Loader,
    holding: Holding,
    shard: Option<Arc<Shard>>,
}

impl Embedded {
    pub fn new(kernel: Kernel) -> Embedded {
        Embedded { kernel, loader: Loader::default(), holding: Holding::default(), shard: None }
    }
}

impl Link for Embedded {
    fn address(&self) -> &str {
        ADDRESS
    }

    fn add(&self, block: Block) -> Result<(), Error> {
        Ok(self.loader.add(block)?)
    }

    fn read_own_files(&mut self, _: &str, _: &ReadOptions) -> Result<OwnFiles, Error> {
        Err(Error::Input("it has no files of its own\n  try: --workers".to_owned()))
    }

    fn end_input(&mut self) -> Result<Census, Error> {
        let census;
        (self.holding, census) = Holding::new(std::mem::take(&mut self.loader))?;
        Ok(census)
    }

    fn histogram(&mut self, edges: &[Edge]) -> Result<Vec<Bucket>, Error> {
        Ok(self.holding.histogram(edges)?)
    }

    fn derive(&mut self, derivation: &Derivation) -> Result<(), Error> {
        Ok(self.holding.derive(derivation)?)
    }

    fn census(&mut self, group: Option<LabelIndex>) -> Result<Census, Error> {
        Ok(self.holding.census(group)?)
    }

    fn number(&mut self, numbering: &Numbering) -> Result<(), Error> {
        // The old index goes first, so that the two are never in memory together.
        self.shard = None;
        self.shard = Some(Arc::new(self.holding.number(numbering, self.kernel)?));
        Ok(())
    }

    fn take_traffic(&self) -> Traffic {
        Traffic::default()
    }

    fn open_lane(&self) -> Result<Box<dyn Lane + '_>, Error> {
        Ok(Box::new(Counter::new(self.shard.clone().ok_or(WorkError::from(BadRequest))?)))
    }
}

impl Lane for Counter {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Error> {
        Ok(self.answer(request)?)
    }

    fn receive(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn reply(&self) -> &[Tally] {
        Counter::reply(self)
    }

    fn take_traffic(&mut self) -> Traffic {
        Traffic::default()
    }
}

impl From<WorkError> for Error {
    fn from(error: WorkError) -> Error {
        match error {
            WorkError::BadRequest(error) => {
                Error::Worker { address: ADDRESS.to_owned(), problem: format!("failed: {error}") }
            }
            WorkError::Resources(message) => Error::Resources(message),
        }
    }
}
