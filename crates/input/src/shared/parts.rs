//! The worker's half: surveys parts, and loads the baskets of its slices from them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use cobasket_common::{Message, Stop};
use cobasket_memory::{Lease, Use};
use foldhash::HashMap;

use super::ranks::{self, Spread, meeting};
use super::served::Served;
use super::{Part, SharedReply, SharedRequest, Summary, Survey, Task};
use crate::block::{Block, Payload};
use crate::deal::{block_of, on_all_threads};
use crate::error::{InputError, Result};
use crate::files::{InputFile, IsOver};
use crate::load::Loader;
use crate::lock;
use crate::opener::{FileSetup, Naming, OpenFile, Opener};
use crate::parallel::{map_pieces, pieces_at_once};
use crate::store::Patience;

const LARGEST_BLOCK: usize = 1 << 20;
const SAMPLES: Range<u64> = 2..1 << 16;

/// Reads parts of shared files for one shard.
pub struct PartReader {
    served: Served,
    patience: Patience,
    /// The blocks of surveyed parts, by the part's number, for as long as memory has room.
    kept: Mutex<HashMap<u32, Kept>>,
}

struct Kept {
    bytes: Range<u64>,
    blocks: Vec<Ranked>,
    lease: Lease,
}

struct Ranked {
    block: Block,
    /// A range that holds its ranks.
    ranks: Range<u64>,
}

/// One request, with its files.
struct Reading<'a> {
    request: &'a SharedRequest,
    files: BTreeMap<usize, InputFile>,
    first: Arc<FileSetup>,
    is_over: IsOver<'a>,
    kept: &'a Mutex<HashMap<u32, Kept>>,
}

impl PartReader {
    /// A reader that opens nothing outside `data`, if that is given.
    pub fn new(data: Option<&Path>, patience: Patience) -> Result<PartReader> {
        Ok(PartReader { served: Served::new(data, &patience)?, patience, kept: Mutex::default() })
    }

    /// Does what is asked, on the current rayon pool. An error means that this worker cannot serve
    /// the files. A fault in them is part of the reply, in the words that `tell` gives it.
    pub fn answer(
        &mut self,
        request: &SharedRequest,
        loader: &Loader,
        tell: &(dyn Fn(InputError) -> Message + Sync),
    ) -> Result<SharedReply> {
        let columns = request.options.readable_columns.clone();
        request.options.check().and_then(|()| request.options.check_readable())?;
        let mut files = BTreeMap::new();
        for (&number, file) in &request.files {
            files.insert(number, self.served.admit(file, !columns.is_empty())?);
        }
        let mut named = request.parts.iter().map(|part| part.file).chain([request.first]);
        if !named.all(|number| files.contains_key(&number)) {
            return Err(InputError::new("a part was asked for without its file"));
        }
        let first = match open(request, &files, request.first, None) {
            Ok(first) => first.setup,
            Err(error) if error.is_resources() => return Err(error),
            Err(error) => return Err(InputError::new(tell(error))),
        };
        let (is_over, kept) = (&*self.patience.is_over, &self.kept);
        let reading = Reading { request, files, first, is_over, kept };
        let mut reply = SharedReply { columns, ..SharedReply::default() };
        let as_fault =
            |error: InputError| if error.is_resources() { Err(error) } else { Ok(tell(error)) };
        match &request.task {
            Task::Survey { sample_bytes } => {
                let survey = |part: &Part| {
                    reading
                        .survey(part, *sample_bytes)
                        .or_else(|it| as_fault(it).map(Survey::Faulty))
                };
                reply.surveys = reading.for_each_part(survey)?;
            }
            Task::Load(ranks) => {
                lock(kept).retain(|&number, _| request.parts.iter().any(|it| it.number == number));
                let loaded = reading.for_each_part(|part| reading.load(part, ranks, loader));
                reply.fault = loaded.err().map(as_fault).transpose()?;
            }
            Task::Hash => {
                let hash = |part: &Part| {
                    reading.files[&part.file].fingerprint(&reading.first.plan, is_over)
                };
                reply.hashes = reading.for_each_part(hash)?;
            }
        }
        Ok(reply)
    }
}

/// Opens a file as the coordinator's reader would, with an account of its own.
fn open(
    request: &SharedRequest,
    files: &BTreeMap<usize, InputFile>,
    number: usize,
    first: Option<&FileSetup>,
) -> Result<OpenFile> {
    let (options, naming, stop) = (request.options.clone(), Naming::Nameless, Stop::default());
    let opener = Opener { files: Vec::new(), options, naming, stop, account: Default::default() };
    opener.open_file(&files[&number], number, &request.files[&number].scope.1, first)
}

impl Reading<'_> {
    /// Maps the parts on all threads. The earliest error is the one returned.
    fn for_each_part<T: Send>(&self, map: impl Fn(&Part) -> Result<T> + Sync) -> Result<Vec<T>> {
        let (parts, next, done) =
            (&self.request.parts, AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
        on_all_threads(false, || {
            while let place = next.fetch_add(1, Relaxed)
                && place < parts.len()
            {
                let outcome =
                    if (self.is_over)() { Err(InputError::stopped()) } else { map(&parts[place]) };
                next.fetch_max(if outcome.is_err() { parts.len() } else { 0 }, Relaxed);
                lock(&done).insert(place, outcome);
            }
        });
        std::mem::take(&mut *lock(&done)).into_values().collect()
    }

    /// The part's rows, and about the stored bytes that they take. `None` if it has none, as when
    /// its file can only be read whole, with the first part.
    fn open(&self, part: &Part) -> Result<Option<(OpenFile, u64)>> {
        let first = Some(&*self.first).filter(|it| it.number != part.file);
        let mut file = open(self.request, &self.files, part.file, first)?;
        // A run could choose a range that starts inside a hidden cell, and so make rows of its text.
        let may_cut = self.request.options.readable_columns.is_empty() || file.is_typed();
        let size = self.files[&part.file].size.unwrap_or(0);
        let kept = file.keep_to(&part.bytes, part.lines_before, may_cut)?;
        Ok(kept.or((part.bytes.start == 0).then_some(size)).map(|bytes| (file, bytes)))
    }

    /// Hands `each` the blocks of those stretches whose rank `is_wanted`, on several threads. Each
    /// comes with that rank, unless it holds keys.
    fn for_each_block(
        &self,
        part: &Part,
        file: &mut OpenFile,
        is_wanted: impl Fn(u64) -> bool,
        each: impl Fn(Block, Option<u64>) -> Result<()> + Sync,
    ) -> Result<()> {
        let (setup, size) = (file.setup.clone(), self.request.block_size.clamp(1, LARGEST_BLOCK));
        let threads = rayon::current_num_threads();
        let at_once = (pieces_at_once(size) / threads).clamp(1, 2 * threads);
        let mut taken = 0..;
        let mut take = || loop {
            if (self.is_over)() {
                return Err(InputError::stopped());
            }
            let stretch = file.stretch().or(taken.next()).unwrap_or(0);
            let rank = setup.scope.is_none().then(|| ranks::of_stretch(part.number, stretch));
            match file.next(size, Vec::new())? {
                Some(_) if rank.is_some_and(|it| !is_wanted(it)) => {}
                piece => return Ok(piece.map(|piece| (piece, rank))),
            }
        };
        let mut pieces = std::iter::from_fn(|| take().transpose()).fuse();
        let parse = |(piece, rank): (crate::format::Piece, _)| {
            let block = block_of(&setup, piece.into_chunk()?)?;
            block.filter(|it| !it.bytes.is_empty()).map_or(Ok(()), |block| each(block, rank))
        };
        while !map_pieces(&mut pieces, at_once, parse)?.is_empty() {}
        Ok(())
    }

    fn survey(&self, part: &Part, sample_bytes: u64) -> Result<Survey> {
        lock(self.kept).remove(&part.number);
        let Some((mut file, bytes)) = self.open(part)? else {
            return Ok(Survey::Whole(Box::default()));
        };
        let samples = (bytes / sample_bytes.max(1)).clamp(SAMPLES.start, SAMPLES.end) as usize;
        let empty = Kept { bytes: part.bytes.clone(), blocks: Vec::new(), lease: Lease::default() };
        let (spread, kept) = (Mutex::new(Spread::default()), Mutex::new(Some(empty)));
        let outcome = self.for_each_block(
            part,
            &mut file,
            |_| true,
            |block, rank| {
                let mut all = Vec::from_iter(rank);
                if rank.is_none() {
                    ranks::for_each_run(&block.bytes, |rank, _| all.push(rank));
                }
                let own = Spread::of(all, block.bytes.len(), samples);
                let ranks =
                    own.spans.first().zip(own.spans.last()).map_or(0..0, |it| it.0.start..it.1.end);
                lock(&kept).take_if(|kept| !kept.add(block, ranks));
                let spread = &mut *lock(&spread);
                *spread = std::mem::take(spread).merge(&own, samples);
                Ok(())
            },
        );
        let Some(lines) = file.lines_if_whole() else { return Ok(Survey::Ragged) };
        outcome?;
        lock(self.kept).extend(lock(&kept).take().map(|kept| (part.number, kept)));
        let (spread, account) =
            (std::mem::take(&mut *lock(&spread)), file.setup.filter.account.read());
        Ok(Survey::Whole(Box::new(Summary { lines, spread, account })))
    }

    fn load(&self, part: &Part, wanted: &[Range<u64>], loader: &Loader) -> Result<()> {
        let kept = lock(self.kept).remove(&part.number).filter(|it| it.bytes == part.bytes);
        let Some(Kept { mut blocks, mut lease, .. }) = kept else {
            return self.read(part, wanted, loader);
        };
        let add = |Ranked { block, ranks }| match (self.is_over)() {
            true => Err(InputError::stopped()),
            false => add_wanted(block, &ranks, wanted, loader),
        };
        while !blocks.is_empty() {
            let some = blocks.split_off(blocks.len().saturating_sub(rayon::current_num_threads()));
            lease.shrink_to(
                lease.bytes() - some.iter().map(|it| it.block.bytes.len()).sum::<usize>(),
            );
            match map_pieces(some.into_iter().map(Ok), usize::MAX, add) {
                // The survey did not know the part's lines, so the fault is looked for again.
                Err(error) if !error.is_resources() => {
                    return self.read(part, wanted, &Loader::default()).and(Err(error));
                }
                outcome => outcome?,
            };
        }
        Ok(())
    }

    fn read(&self, part: &Part, wanted: &[Range<u64>], loader: &Loader) -> Result<()> {
        let Some((mut file, _)) = self.open(part)? else { return Ok(()) };
        let is_wanted = |rank| meeting(wanted, &(rank..rank + 1)).is_some();
        self.for_each_block(part, &mut file, is_wanted, |block, rank| {
            add_wanted(block, &rank.map_or(0..u64::MAX, |it| it..it + 1), wanted, loader)
        })
    }
}

impl Kept {
    /// Says whether there was room.
    fn add(&mut self, block: Block, ranks: Range<u64>) -> bool {
        // A copy, as the block's own allocation may be much larger.
        let block = Block { bytes: Bytes::copy_from_slice(&block.bytes), ..block };
        let has_room = self.lease.cover(self.lease.bytes() + block.bytes.len(), Use::Input);
        self.blocks.push(Ranked { block, ranks });
        has_room
    }
}

/// Loads the `wanted` baskets of a block whose ranks lie in `ranks`.
fn add_wanted(
    block: Block,
    ranks: &Range<u64>,
    wanted: &[Range<u64>],
    loader: &Loader,
) -> Result<()> {
    let Some(met) = meeting(wanted, ranks) else { return Ok(()) };
    let is_long = matches!(block.header.payload, Payload::Pairs { .. });
    if !is_long || met.start <= ranks.start && ranks.end <= met.end {
        return loader.add(block);
    }
    let mut pairs = Vec::new();
    ranks::for_each_run(&block.bytes, |rank, run| {
        if meeting(wanted, &(rank..rank + 1)).is_some() {
            pairs.extend_from_slice(run);
        }
    });
    loader.add(Block { bytes: pairs.into(), ..block })
}
