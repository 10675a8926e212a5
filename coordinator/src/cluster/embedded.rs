//! The real worker, called with no socket in between.

use std::sync::Arc;

use cobasket_common::{Census, Numbering, Request, Tally};
use cobasket_input::{Block, Loader};
use cobasket_worker::{BadRequest, Counter, Kernel, Shard, Unnumbered};

use super::{Lane, Link, Traffic};
use crate::error::Error;

const ADDRESS: &str = "embedded";

pub struct Embedded {
    kernel: Kernel,
    loader: Loader,
    unnumbered: Option<Unnumbered>,
    shard: Option<Arc<Shard>>,
}

impl Embedded {
    pub fn new(kernel: Kernel) -> Embedded {
        Embedded { kernel, loader: Loader::default(), unnumbered: None, shard: None }
    }
}

impl Link for Embedded {
    fn address(&self) -> &str {
        ADDRESS
    }

    fn add(&self, block: Block) -> Result<(), Error> {
        Ok(self.loader.add(block)?)
    }

    fn census(&mut self) -> Result<Census, Error> {
        let (unnumbered, census) = Unnumbered::new(std::mem::take(&mut self.loader))?;
        self.unnumbered = Some(unnumbered);
        Ok(census)
    }

    fn number(&mut self, numbering: &Numbering) -> Result<(), Error> {
        let unnumbered = self.unnumbered.take().ok_or(BadRequest)?;
        self.shard = Some(Arc::new(unnumbered.number(numbering, self.kernel)?));
        Ok(())
    }

    fn take_traffic(&self) -> Traffic {
        Traffic::default()
    }

    fn open_lane(&self) -> Result<Box<dyn Lane + '_>, Error> {
        Ok(Box::new(Counter::new(self.shard.clone().ok_or(BadRequest)?)))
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

impl From<BadRequest> for Error {
    fn from(error: BadRequest) -> Error {
        Error::Worker { address: ADDRESS.to_owned(), problem: format!("failed: {error}") }
    }
}
