//! The messages of a search that workers share.

use std::time::Duration;

use bytes::Bytes;
use cobasket_memory::{Shortage, Stash, Use};
use xxhash_rust::xxh3::Xxh3Default;

use crate::parts::{BYTES_IN_A_PART, ranges};
use crate::search_request::Step;
use crate::{BasketsPart, BranchPart, Malformed, PlanPart, SearchRequest, SearchedPart};

/// The most bytes of a bundle, a plan, a branch or a report.
const MAX_PACKED_BYTES: usize = 256 << 20;

/// Some baskets, laid out as [`BasketsPart`] says, in memory or on disk.
#[derive(Debug)]
pub struct Bundle {
    /// The baskets.
    pub bytes: Stash<u8>,
    /// The items of them all.
    pub entries: u32,
}

/// Puts bundles together from their parts.
#[derive(Debug, Default)]
pub struct Bundles {
    /// Those that are whole.
    pub whole: Vec<Bundle>,
    open: Vec<u8>,
}

impl Bundle {
    /// Keeps `bytes` where there is room.
    pub fn new(mut bytes: Vec<u8>, entries: u32) -> Result<Bundle, Shortage> {
        bytes.shrink_to_fit();
        Ok(Bundle { bytes: Stash::new(bytes, Use::Input)?, entries })
    }

    /// The messages that carry it.
    pub fn parts(&self) -> Result<impl Iterator<Item = BasketsPart> + use<>, Shortage> {
        let entries = self.entries;
        let parts = cut(self.bytes.read()?.into_owned().into());
        Ok(parts
            .map(move |(baskets, last)| BasketsPart { baskets, entries: last.then_some(entries) }))
    }
}

impl Bundles {
    /// Adds the next part. The inner error is this machine's.
    pub fn push(&mut self, part: &BasketsPart) -> Result<Result<(), Shortage>, Malformed> {
        append(&mut self.open, &part.baskets)?;
        let Some(entries) = part.entries else { return Ok(Ok(())) };
        if entries as usize > self.open.len() {
            return Err(Malformed);
        }
        Ok(Bundle::new(std::mem::take(&mut self.open), entries).map(|it| self.whole.push(it)))
    }

    /// All of them, unless the last was cut short.
    pub fn finish(self) -> Result<Vec<Bundle>, Malformed> {
        if self.open.is_empty() { Ok(self.whole) } else { Err(Malformed) }
    }
}

/// Adds a part to the bytes before it, unless they grow too many.
pub fn append(whole: &mut Vec<u8>, part: &[u8]) -> Result<(), Malformed> {
    let fits =
        whole.len() + part.len() <= MAX_PACKED_BYTES.min(cobasket_memory::room().max(8 << 20));
    fits.then(|| whole.extend_from_slice(part)).ok_or(Malformed)
}

/// The messages that carry a plan.
pub fn plan_parts(plan: Bytes) -> impl Iterator<Item = PlanPart> {
    cut(plan).map(|(plan, last)| PlanPart { plan, last })
}

/// The messages that carry a branch.
pub fn branch_parts(branch: Vec<u8>, turn: Duration) -> impl Iterator<Item = SearchRequest> {
    cut(branch.into()).map(move |(branch, last)| {
        let turn_nanos = last.then_some(turn.as_nanos() as u64);
        SearchRequest { step: Some(Step::Branch(BranchPart { branch, turn_nanos })) }
    })
}

/// The messages that carry a report and the `stretches` of a tree. The last has the checksum.
pub fn searched_parts(report: Vec<u8>, stretches: Vec<Bytes>) -> Vec<SearchedPart> {
    let (mut hasher, empty) = (Xxh3Default::new(), SearchedPart::default);
    hasher.update(&report);
    stretches.iter().for_each(|stretch| hasher.update(stretch));
    let tree_size = stretches.iter().map(Bytes::len).sum::<usize>() as u64;
    let mut parts: Vec<_> =
        cut(report.into()).map(|(report, _)| SearchedPart { report, ..empty() }).collect();
    let mut stretches = stretches.into_iter();
    let last = parts.last_mut().expect("there is a part");
    (last.tree, last.tree_size) = (stretches.next().unwrap_or_default(), tree_size);
    parts.extend(stretches.map(|tree| SearchedPart { tree, tree_size, ..empty() }));
    let last = parts.last_mut().expect("there is a part");
    (last.last, last.checksum) = (true, hasher.digest());
    parts
}

fn cut(bytes: Bytes) -> impl Iterator<Item = (Bytes, bool)> {
    ranges(bytes.len(), BYTES_IN_A_PART).map(move |(range, last)| (bytes.slice(range), last))
}
