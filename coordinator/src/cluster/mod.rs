//! The workers of a run, wherever they are.

mod discovery;
mod embedded;
mod pace;
mod remote;

use std::iter::Sum;
use std::thread;

use cobasket_common::{
    Bucket, Census, Derivation, Edge, LabelIndex, Numbering, OwnFiles, Request, Tally,
};
use cobasket_input::{Block, ReadOptions};
use cobasket_worker::Kernel;

pub use discovery::RemoteWorkers;
pub(crate) use pace::Pace;

use crate::error::Error;

/// The workers of one run. Dropping it ends the run on each.
pub struct Cluster {
    links: Vec<Box<dyn Link>>,
    pace: Pace,
}

/// One worker, for the length of one run. Its methods are called in this order.
pub(crate) trait Link: Send + Sync {
    fn address(&self) -> &str;

    /// Adds a block to the worker's shard.
    fn add(&self, block: Block) -> Result<(), Error>;

    /// In place of blocks, has the worker read its own files.
    fn read_own_files(&mut self, glob: &str, options: &ReadOptions) -> Result<OwnFiles, Error>;

    /// Returns the first census, which has the labels.
    fn end_input(&mut self) -> Result<Census, Error>;

    /// Counts the values of numeric columns, in one bucket for each edge.
    fn histogram(&mut self, edges: &[Edge]) -> Result<Vec<Bucket>, Error>;

    /// Puts derived labels in the place of those that were read.
    fn derive(&mut self, derivation: &Derivation) -> Result<(), Error>;

    /// Counts the labels of one group, or of all baskets.
    fn census(&mut self, group: Option<LabelIndex>) -> Result<Census, Error>;

    /// Gives the worker its item ids, and waits until it can count.
    fn number(&mut self, numbering: &Numbering) -> Result<(), Error>;

    /// Bytes moved by the calls above since this was last called.
    fn take_traffic(&self) -> Traffic;

    fn open_lane(&self) -> Result<Box<dyn Lane + '_>, Error>;
}

/// One stack of levels on one worker. Sending and receiving are apart so that
/// all workers can count at once.
pub(crate) trait Lane {
    fn send(&mut self, request: &Request<'_>) -> Result<(), Error>;

    /// Waits for the reply to the last request.
    fn receive(&mut self) -> Result<(), Error>;

    /// The last reply received.
    fn reply(&self) -> &[Tally];

    /// Bytes moved since this was last called.
    fn take_traffic(&mut self) -> Traffic;
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traffic {
    pub sent: u64,
    pub received: u64,
}

impl Sum for Traffic {
    fn sum<I: Iterator<Item = Traffic>>(parts: I) -> Traffic {
        parts.fold(Traffic::default(), |a, b| Traffic {
            sent: a.sent + b.sent,
            received: a.received + b.received,
        })
    }
}

impl Cluster {
    /// One worker inside this process, on the current rayon pool.
    pub fn embedded(kernel: Kernel) -> Cluster {
        Cluster { links: vec![Box::new(embedded::Embedded::new(kernel))], pace: Pace::embedded() }
    }

    /// Starts a run on each of some running workers.
    pub fn connect(workers: &RemoteWorkers) -> Result<Cluster, Error> {
        let remotes = workers.connect()?;
        let pace = Pace::remote(&remotes.iter().map(remote::Remote::capacity).collect::<Vec<_>>());
        Ok(Cluster {
            links: remotes.into_iter().map(|remote| Box::new(remote) as _).collect(),
            pace,
        })
    }

    pub(crate) fn links(&self) -> &[Box<dyn Link>] {
        &self.links
    }

    pub(crate) fn pace(&self) -> Pace {
        self.pace
    }

    /// Calls `ask` on all workers at once, with each one's shard number.
    pub(crate) fn ask_each<T: Send>(
        &mut self,
        ask: impl Fn(usize, &mut dyn Link) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let (first, others) = self.links.split_first_mut().expect("a cluster has a worker");
        let ask = &ask;
        thread::scope(|scope| {
            let others: Vec<_> = (1..)
                .zip(others)
                .map(|(shard, link)| scope.spawn(move || ask(shard, link.as_mut())))
                .collect();
            let others = others
                .into_iter()
                .map(|other| other.join().expect("asking a worker does not panic"));
            [ask(0, first.as_mut())].into_iter().chain(others).collect()
        })
    }
}
