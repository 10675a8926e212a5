//! Loads files and reduces the result to something that can be compared.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use cobasket_input::{
    Block, InputError, Loaded, Loader, PartReader, Patience, ReadOptions, Reader, SharedRequest,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

/// Sorted baskets of sorted labels.
pub type Baskets = Vec<Vec<String>>;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn sorted(mut baskets: Baskets) -> Baskets {
    for basket in &mut baskets {
        basket.sort();
        basket.dedup();
    }
    baskets.sort();
    baskets
}

/// Baskets from shorthand: `a+b c .` is {a,b}, {c} and an empty one. `_` stands for a space.
pub fn baskets(shorthand: &str) -> Baskets {
    let labels = |basket: &str| {
        let labels = basket.split('+').filter(|label| *label != ".");
        labels.map(|label| label.replace('_', " ")).collect()
    };
    sorted(shorthand.split_whitespace().map(labels).collect())
}

/// Options from a command line without quoting, such as `--basket order id --item 2`.
pub fn options(arguments: &str) -> ReadOptions {
    let mut fields = serde_json::Map::new();
    for argument in arguments.split("--").skip(1).map(str::trim) {
        let (name, value) = argument.split_once(' ').unwrap_or((argument, ""));
        let field = fields.entry(name.replace('-', "_")).or_insert(Value::Null);
        *field = match name {
            "header" | "no-header" | "fill-down" | "fold-case" => true.into(),
            "skip-lines" => value.parse::<u64>().unwrap().into(),
            "basket" | "categorical" | "ignore" | "where" => {
                let earlier = field.as_array().cloned().unwrap_or_default();
                earlier.into_iter().chain([value.into()]).collect()
            }
            _ => value.into(),
        };
    }
    serde_json::from_value(fields.into()).unwrap()
}

/// A temporary folder of files.
pub struct Folder(TempDir);

impl Folder {
    pub fn new(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().to_owned()
    }

    pub fn open(&self, arguments: &str) -> Result<Reader, InputError> {
        Reader::open(&[self.path()], &options(arguments))
    }

    /// The baskets, or the message with the folder's path taken out.
    pub fn load_split(
        &self,
        arguments: &str,
        size: usize,
        shards: usize,
    ) -> Result<Baskets, String> {
        let loaded = (self.open(arguments)).and_then(|reader| load(reader, size, shards));
        // Workers that read their own parts must find the same. Which of several faults they meet
        // first may differ.
        if size < 1 << 10 {
            let shared = self
                .open(arguments)
                .and_then(|it| load_shared(it, shards + size % 3, size.is_multiple_of(2)));
            assert_eq!(shared.as_ref().ok(), loaded.as_ref().ok(), "{arguments}: {shared:?}");
        }
        let prefix = format!("{}{}", self.path().display(), std::path::MAIN_SEPARATOR);
        loaded.map_err(|error| error.to_string().replace(&prefix, ""))
    }

    /// Loads whole and in tiny blocks, which must agree.
    pub fn load(&self, arguments: &str) -> Result<Baskets, String> {
        let whole = self.load_split(arguments, 1 << 20, 1);
        assert_eq!(whole, self.load_split(arguments, 7, 1));
        whole
    }
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>, arguments: &str) -> Result<Baskets, String> {
    Folder::new(&[(name, bytes.as_ref())]).load(arguments)
}

#[track_caller]
pub fn assert_reads(name: &str, bytes: impl AsRef<[u8]>, arguments: &str, expected: &str) {
    let text = String::from_utf8_lossy(bytes.as_ref());
    assert_eq!(read(name, &bytes, arguments), Ok(baskets(expected)), "{text}");
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, arguments: &str, expected: &str) {
    let outcome = read(name, bytes, arguments);
    assert!(
        outcome.as_ref().is_err_and(|message| message.contains(expected)),
        "expected {expected:?}, got {outcome:?}"
    );
}

pub fn load(reader: Reader, size: usize, shards: usize) -> Result<Baskets, InputError> {
    let loaders: Vec<Loader> = (0..shards).map(|_| Loader::default()).collect();
    let (total, dealt) = (reader.total_bytes(), AtomicU64::new(0));
    reader.deal_blocks_of(size, shards, &|shard, block: Block| {
        dealt.fetch_add(block.source_bytes(), Ordering::Relaxed);
        let header = serde_json::to_string(&block.header).unwrap();
        let header = serde_json::from_str(&header).unwrap();
        loaders[shard].add(Block { header, ..block })
    })?;
    let mut all = Vec::new();
    for loader in loaders {
        all.extend(unpack(&loader.finish()?));
    }
    assert!(all.is_empty() || total == Some(dealt.into_inner()));
    Ok(sorted(all))
}

/// As a cluster on shared storage would. If it `loses_all`, each slice is loaded by a worker that
/// has surveyed nothing.
pub fn load_shared(reader: Reader, workers: usize, loses_all: bool) -> Result<Baskets, InputError> {
    const SLICES_EACH: usize = 3;
    let new = || PartReader::new(None, Patience::default()).unwrap();
    let ask = |worker: &mut PartReader, request: &SharedRequest, loader: &Loader| {
        let request = serde_json::from_slice(&serde_json::to_vec(request).unwrap()).unwrap();
        let mut reply = worker.answer(&request, loader, &|error| error.message())?;
        reply.fault.take().map_or(Ok(reply), |fault| Err(InputError::new(fault)))
    };
    let part_bytes = reader.total_bytes().unwrap() / (workers as u64 + 1);
    let mut parts = reader.divide_into(part_bytes, workers, &Patience::default())?;
    let mut readers: Vec<PartReader> = (0..workers).map(|_| new()).collect();
    while let requests @ [_, ..] = &parts.surveys(workers, workers * SLICES_EACH)?[..] {
        for (worker, request) in readers.iter_mut().zip(requests) {
            parts.record(request, ask(worker, request, &Loader::default())?).unwrap();
        }
    }
    let mut all = Vec::new();
    for (place, reader) in readers.into_iter().enumerate() {
        let (loader, slices) = (Loader::default(), place * SLICES_EACH..(place + 1) * SLICES_EACH);
        let request = parts.load(&Vec::from_iter(slices));
        ask(&mut if loses_all { new() } else { reader }, &request, &loader)?;
        all.extend(unpack(&loader.finish()?));
    }
    Ok(sorted(all))
}

/// Checks what `Loaded` promises, and spells out its baskets.
fn unpack(loaded: &Loaded) -> Baskets {
    let mut counts = vec![0; loaded.labels.len()];
    let mut baskets = Vec::new();
    for batch in &loaded.batches {
        let batch = batch.read().unwrap();
        for codes in batch.baskets() {
            let labels: HashSet<u32> = codes.iter().map(|&c| batch.label_of[c as usize]).collect();
            assert_eq!(labels.len(), codes.len());
            labels.iter().for_each(|&label| counts[label as usize] += 1);
            let spelled = labels.iter().map(|&l| loaded.labels[l as usize].to_owned());
            baskets.push(spelled.collect());
        }
    }
    assert_eq!(counts, loaded.counts);
    assert!(!counts.contains(&0));
    assert_eq!(loaded.labels.iter().collect::<HashSet<_>>().len(), counts.len());
    assert_eq!(loaded.baskets, baskets.len() as u64);
    baskets
}
