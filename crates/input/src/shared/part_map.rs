//! The coordinator's half: cuts files into parts, and learns from their surveys who must read which.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{self, Path};
use std::time::Duration;

use super::ranks::{close_gaps, meeting};
use super::{Part, SharedFile, SharedReply, SharedRequest, Summary, Survey, Task, slices};
use crate::account::Account;
use crate::error::{InputError, Result, unreadable};
use crate::files::InputFile;
use crate::options::ReadOptions;
use crate::reader::Reader;
use crate::store::Patience;

/// Two workers read the part in which their slices meet, so each should have many. But each part
/// costs a look at the start of its file, so a small input has few.
const PARTS_PER_WORKER: Range<u64> = 2..16;
const USUAL_PART: u64 = 1 << 20;
const LARGEST_PART: u64 = 32 << 20;

/// Some warnings need several rows of a basket in one part.
const SMALLEST_PART: u64 = 512;

const SAMPLES_PER_WORKER: u64 = 512;

/// The files of a run, as parts that workers read for themselves.
pub struct PartMap {
    options: ReadOptions,
    patience: Duration,
    files: Vec<SharedFile>,
    first: usize,
    block_size: usize,
    sample_bytes: u64,
    /// In the order of the input.
    parts: Vec<(Part, Option<Survey>)>,
    /// The ranks of each slice, once every part has been surveyed.
    slices: Vec<Range<u64>>,
    account: Account,
}

impl Reader {
    /// Cuts the input into parts for about so many `workers`, without reading any more of it.
    pub fn divide(self, workers: usize, patience: &Patience) -> Result<PartMap> {
        let each = self.total_bytes().unwrap_or(0) / workers as u64;
        let count = (each / USUAL_PART).clamp(PARTS_PER_WORKER.start, PARTS_PER_WORKER.end);
        self.divide_into(each.div_ceil(count).clamp(SMALLEST_PART, LARGEST_PART), workers, patience)
    }

    /// As [`divide`](Self::divide), with parts of about `part_bytes`.
    pub fn divide_into(
        self,
        part_bytes: u64,
        workers: usize,
        patience: &Patience,
    ) -> Result<PartMap> {
        let all = &self.opener.files;
        let files = all.iter().map(|file| share(file, all)).collect::<Result<Vec<_>>>()?;
        let each = (self.total_bytes().unwrap_or(0) / workers as u64).max(1);
        let mut parts = Vec::new();
        for (file, SharedFile { stamp, .. }) in files.iter().enumerate().skip(self.first.number) {
            // Every part of these would unpack the file, only to find that it cannot be cut.
            let is_packed = all[file]
                .path
                .extension()
                .is_some_and(|it| it == "gz" || it == "zst" || it == "xlsx");
            let count = if is_packed { 1 } else { stamp.size.div_ceil(part_bytes.max(1)).max(1) };
            let cut =
                |at: u64| (u128::from(stamp.size) * u128::from(at) / u128::from(count)) as u64;
            for at in 0..count {
                // The last part reaches to the end, whatever the file says of its size.
                let bytes = cut(at)..if at + 1 == count { u64::MAX } else { cut(at + 1) };
                parts.push((
                    Part { number: parts.len() as u32, file, bytes, lines_before: 0 },
                    None,
                ));
            }
        }
        Ok(PartMap {
            options: self.options().clone(),
            patience: patience.limit,
            files,
            first: self.first.number,
            block_size: self.block_size(workers),
            sample_bytes: each.div_ceil(SAMPLES_PER_WORKER),
            parts,
            slices: Vec::new(),
            account: self.account().read(),
        })
    }
}

/// One of `all` the files, as a worker is told of it.
fn share(file: &InputFile, all: &[InputFile]) -> Result<SharedFile> {
    let refuse = |cause: &'static str| {
        InputError::new(cause).hint("leaving out `--shared-storage`").at(file.name())
    };
    let stored =
        file.stored.as_ref().ok_or_else(|| refuse("it is no file that a worker could open"))?;
    let absolute = |path: &Path| match stored.store.is_remote() {
        _ if path.to_str().is_none() => Err(refuse("its path is not UTF-8, so it cannot be sent")),
        true => Ok(path.to_owned()),
        false => path::absolute(path).map_err(|error| unreadable(&error).at(file.name())),
    };
    let table = file.delta.as_ref().map(|it| absolute(it.table()).map(|at| (at, it.version())));
    Ok(SharedFile {
        name: file.path.to_string_lossy().into_owned(),
        path: absolute(&stored.path)?,
        stamp: stored.stamp,
        folder: file.folder.clone(),
        scope: (file.scope, all[file.scope].name()),
        table: table.transpose()?,
    })
}

impl PartMap {
    /// The next requests, one for each of so many `workers`. None are left once every part is known
    /// to be sound, and the ranks are then cut into `slices`. Fails with the first fault in the input.
    pub fn surveys(&mut self, workers: usize, slices: usize) -> Result<Vec<SharedRequest>> {
        self.join_ragged();
        self.number_lines()?;
        let open: Vec<Part> =
            self.parts.iter().filter(|it| it.1.is_none()).map(|it| it.0.clone()).collect();
        if !open.is_empty() {
            let sample_bytes = self.sample_bytes;
            return Ok(self.share_out(open, workers, || Task::Survey { sample_bytes }));
        }
        if self.slices.is_empty() {
            self.slices = slices::cut(self.summaries().map(|it| &it.1.spread), slices);
        }
        Ok(Vec::new())
    }

    /// Notes the reply to a survey, and returns the bytes that were surveyed. `None` if it does not
    /// answer the request.
    pub fn record(&mut self, request: &SharedRequest, reply: SharedReply) -> Option<u64> {
        if reply.surveys.len() != request.parts.len() {
            return None;
        }
        for (part, survey) in request.parts.iter().zip(reply.surveys) {
            let place = self.parts.binary_search_by_key(&part.number, |it| it.0.number).ok()?;
            self.parts[place].1 = Some(survey);
        }
        Some(request.parts.iter().map(|part| self.size_of(part)).sum())
    }

    /// The request that loads these slices.
    pub fn load(&self, slices: &[usize]) -> SharedRequest {
        let mut ranks: Vec<_> = slices.iter().map(|&it| self.slices[it].clone()).collect();
        ranks.retain(|it| !it.is_empty());
        ranks.sort_unstable_by_key(|it| it.start);
        close_gaps(&mut ranks, 0);
        let is_needed =
            |it: &Summary| it.spread.spans.iter().any(|it| meeting(&ranks, it).is_some());
        let parts = self.summaries().filter(|it| is_needed(it.1)).map(|it| it.0.clone()).collect();
        self.request(parts, Task::Load(ranks))
    }

    /// One request for each of so many `workers`. Their replies hold the hash of every file, in order,
    /// as [`Contents::hashes`](crate::Contents::hashes) would give them.
    pub fn hashes(&self, workers: usize) -> Vec<SharedRequest> {
        let whole = |file| Part { number: 0, file, bytes: 0..u64::MAX, lines_before: 0 };
        self.share_out((0..self.files.len()).map(whole).collect(), workers, || Task::Hash)
    }

    /// The report on reading, which is complete once every part has been surveyed.
    pub fn account(&self) -> Account {
        let mut account = self.account.clone();
        self.summaries().for_each(|(_, summary)| account.merge(&summary.account));
        account
    }

    /// Joins each part that ends inside a record to the next, which did not start at one. It grows
    /// by half at least, so that no text is surveyed more than a few times.
    fn join_ragged(&mut self) {
        let mut joined: Vec<(Part, Option<Survey>)> = Vec::new();
        // Where the last part must reach.
        let mut least_end = 0;
        for (part, survey) in std::mem::take(&mut self.parts) {
            let Range { start, end } = part.bytes;
            let is_ragged = matches!(survey, Some(Survey::Ragged));
            match joined.last_mut().filter(|it| it.0.file == part.file && start < least_end) {
                Some(last) => (last.0.bytes.end, last.1) = (end, None),
                None => {
                    least_end = 0;
                    joined.push((part, survey));
                }
            }
            if is_ragged {
                least_end = least_end.max(end.saturating_add((end - start) / 2 + 1));
            }
        }
        self.parts = joined;
    }

    /// Gives parts their lines, as far as all are whole. A faulty one that did not know its lines is
    /// surveyed again, so that its message names the right one.
    fn number_lines(&mut self) -> Result<()> {
        let mut lines = 0;
        for (part, survey) in &mut self.parts {
            lines = if part.bytes.start == 0 { 0 } else { lines };
            let knew_lines = std::mem::replace(&mut part.lines_before, lines) == lines;
            match survey {
                Some(Survey::Whole(summary)) => lines = lines.saturating_add(summary.lines),
                Some(Survey::Faulty(message)) if knew_lines => {
                    return Err(InputError::new(message.clone()));
                }
                Some(Survey::Ragged) => {
                    let cause = "a worker finds more in this file than its size allows";
                    return Err(InputError::new(cause).at(&self.files[part.file].name));
                }
                _ => {
                    *survey = None;
                    break;
                }
            }
        }
        Ok(())
    }

    fn summaries(&self) -> impl Iterator<Item = (&Part, &Summary)> {
        self.parts.iter().filter_map(|(part, survey)| match survey {
            Some(Survey::Whole(summary)) => Some((part, &**summary)),
            _ => None,
        })
    }

    fn size_of(&self, part: &Part) -> u64 {
        part.bytes.end.min(self.files[part.file].stamp.size) - part.bytes.start
    }

    /// Gives each worker a run of neighbouring parts, with about as many bytes as the others.
    fn share_out(
        &self,
        parts: Vec<Part>,
        workers: usize,
        task: impl Fn() -> Task,
    ) -> Vec<SharedRequest> {
        let total: u64 = parts.iter().map(|part| self.size_of(part)).sum();
        let (mut shares, mut before) = (vec![Vec::new(); workers], 0);
        for part in parts {
            let middle = u128::from(before + self.size_of(&part) / 2);
            before += self.size_of(&part);
            shares[(middle * workers as u128 / (u128::from(total) + 1)) as usize].push(part);
        }
        shares.into_iter().map(|parts| self.request(parts, task())).collect()
    }

    fn request(&self, parts: Vec<Part>, task: Task) -> SharedRequest {
        let mut files = BTreeMap::new();
        for number in parts.iter().map(|part| part.file).chain([self.first]) {
            files.entry(number).or_insert_with(|| self.files[number].clone());
        }
        let PartMap { first, block_size, patience, .. } = *self;
        SharedRequest {
            options: self.options.clone(),
            patience,
            task,
            files,
            first,
            parts,
            block_size,
        }
    }
}
