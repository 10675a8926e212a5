//! Stops a search that outgrows its limits.

use std::sync::{Mutex, OnceLock};

use cobasket_common::Error;
use cobasket_patterns::Query;

use crate::stats::{SearchStats, Size};

/// The running size of one or more searches, and the first error of any search task.
pub struct Limits<'a> {
    most: Size,
    found: Mutex<Size>,
    error: OnceLock<Error>,
    query: &'a Query,
}

impl Limits<'_> {
    /// Limits other than the query's own.
    pub fn new(results: u64, itemsets: u64, query: &Query) -> Limits<'_> {
        let (found, error) = Default::default();
        Limits { most: Size { results, itemsets }, found, error, query }
    }

    /// The query's own limits.
    pub fn of(query: &Query) -> Limits<'_> {
        Limits::new(query.max_results, query.most_to_filter(), query)
    }

    /// Fails if the search has grown too large or is to stop, or another search task has failed.
    pub(super) fn check(&self, task: &mut SearchStats) -> Result<(), Error> {
        let (more, implied) = task.take_unchecked();
        let size = self.add(more).max(implied);
        if size.results > self.most.results {
            Err(self.query.too_many_results(size.results))
        } else if size.itemsets > self.most.itemsets {
            Err(self.query.too_many_itemsets(size.itemsets))
        } else if self.query.stop.is_requested() {
            Err(Error::Stopped)
        } else {
            self.first_error()
        }
    }

    pub(super) fn too_many_itemsets(&self) -> Error {
        self.query.too_many_itemsets(self.add(Size::default()).itemsets)
    }

    /// Stops every search task. Only the first error is kept.
    pub(super) fn stop(&self, error: Error) {
        self.error.get_or_init(|| error);
    }

    pub(super) fn first_error(&self) -> Result<(), Error> {
        self.error.get().cloned().map_or(Ok(()), Err)
    }

    fn add(&self, more: Size) -> Size {
        let mut found = self.found.lock().expect("adding does not panic");
        *found = found.plus(more, 1);
        *found
    }
}
