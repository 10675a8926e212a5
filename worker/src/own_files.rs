//! Reads the files under a worker's `--data` folder that a coordinator asks for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cobasket_common::OwnFiles;
use cobasket_input::{InputError, Loader, ReadOptions, Reader, hash_of};
use glob::Pattern;
use rayon::prelude::*;

use crate::holding::LoadError;

/// Deeper than this, a link must be leading in a circle.
const MAX_DEPTH: usize = 32;

/// A larger file is taken to hold a basket.
const LARGEST_EMPTY_FILE: u64 = 16 << 10;

const ABANDONED: &str = "the coordinator has gone";

/// Says whether the run has ended, so that there is no point in reading on.
type IsOver<'a> = &'a (dyn Fn() -> bool + Sync);

/// Parses every file that matches `glob` into `loader`.
pub fn read(
    data: &Path,
    glob: &str,
    options: &ReadOptions,
    loader: &Loader,
    is_over: IsOver<'_>,
) -> Result<OwnFiles, LoadError> {
    let files = find(data, glob, is_over).map_err(LoadError::OwnFiles)?;
    let description = load(&files, options, loader, is_over).map_err(InputError::without_rows)?;
    let fingerprint = |path: &PathBuf| {
        let hashed = File::open(path)
            .and_then(|file| Ok((file.metadata()?.len(), hash_of(UntilOver(file, is_over))?)));
        let (size, hash) = hashed.map_err(|error| LoadError::OwnFiles(unreadable(path, &error)))?;
        // Two stores that were both closed for a day may well have the same file.
        let is_empty = size <= LARGEST_EMPTY_FILE && holds_no_basket(path, options);
        Ok((!is_empty).then(|| (path.display().to_string(), hash)))
    };
    let fingerprints: Vec<_> =
        files.par_iter().map(fingerprint).collect::<Result<_, LoadError>>()?;
    Ok(OwnFiles { description, fingerprints: fingerprints.into_iter().flatten().collect() })
}

fn load(
    files: &[PathBuf],
    options: &ReadOptions,
    loader: &Loader,
    is_over: IsOver<'_>,
) -> Result<String, InputError> {
    let reader = Reader::open(files, options)?;
    let description = reader.description();
    reader.deal(1, &|_, block| match is_over() {
        true => Err(InputError::new(ABANDONED)),
        false => loader.add(block),
    })?;
    Ok(description)
}

struct UntilOver<'a>(File, IsOver<'a>);

impl Read for UntilOver<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() { Err(io::Error::other(ABANDONED)) } else { self.0.read(buffer) }
    }
}

fn holds_no_basket(path: &Path, options: &ReadOptions) -> bool {
    let loader = Loader::default();
    load(&[path.to_owned()], options, &loader, &|| false)
        .and_then(|_| loader.finish())
        .is_ok_and(|loaded| loaded.baskets == 0)
}

/// The matching files, in order of name. A matching folder stands for all that it holds.
fn find(data: &Path, glob: &str, is_over: IsOver<'_>) -> Result<Vec<PathBuf>, String> {
    let mut steps = Vec::new();
    for component in
        Path::new(glob).components().filter(|&component| component != Component::CurDir)
    {
        let Component::Normal(step) = component else {
            return Err(format!(
                "{glob} leads outside its --data folder\n  try: a pattern within that folder, such as '*.csv'"
            ));
        };
        steps.push(
            Pattern::new(&step.to_string_lossy())
                .map_err(|error| format!("{glob}: {}", error.msg))?,
        );
    }
    let root = fs::canonicalize(data).map_err(|error| unreadable(data, &error))?;
    let mut search = Search { root, found: BTreeMap::new(), is_over };
    search.visit(data, &steps, 0)?;
    if search.found.is_empty() {
        return Err(format!("no file under {} matches {glob}", data.display()));
    }
    Ok(search.found.into_values().collect())
}

struct Search<'a> {
    root: PathBuf,
    /// By their real path, so that a file and a link to it are read once.
    found: BTreeMap<PathBuf, PathBuf>,
    is_over: IsOver<'a>,
}

impl Search<'_> {
    /// Nothing is opened or listed before it is known to lie within the root.
    fn visit(&mut self, path: &Path, steps: &[Pattern], depth: usize) -> Result<(), String> {
        if (self.is_over)() {
            return Err(ABANDONED.to_owned());
        }
        let cannot_read = |error: io::Error| unreadable(path, &error);
        if !steps.is_empty() && !path.is_dir() && steps != [any_depth()] {
            return Ok(());
        }
        let real = fs::canonicalize(path).map_err(cannot_read)?;
        if !real.starts_with(&self.root) {
            return Err(format!(
                "{} is a link that leads outside its --data folder",
                path.display()
            ));
        }
        if real.is_file() {
            self.found.entry(real).or_insert_with(|| path.to_owned());
            return Ok(());
        }
        if depth >= MAX_DEPTH {
            return Err(format!("{} lies more than {MAX_DEPTH} folders deep", path.display()));
        }

        let (step, below) = match steps {
            [] => (None, steps),
            [first, rest @ ..] if *first == any_depth() => {
                self.visit(path, rest, depth + 1)?;
                (None, steps)
            }
            [first, rest @ ..] => (Some(first), rest),
        };
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(cannot_read)?;
        entries.sort();
        for entry in entries {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            // As in a folder given as FILE, what is hidden or left by other programs must be asked for.
            let is_asked_for = step.is_some_and(|step| step.as_str().starts_with(['.', '_', '~']));
            if (is_asked_for || !name.starts_with(['.', '_', '~']))
                && step.is_none_or(|step| step.matches(&name))
            {
                self.visit(&entry, below, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn any_depth() -> Pattern {
    Pattern::new("**").expect("a valid pattern")
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("{} cannot be read: {error}", path.display())
}

#[test]
fn reading_stops_when_the_run_is_over() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let read_until = |last: usize| {
        let (asked, loader) = (AtomicUsize::new(0), Loader::default());
        let is_over = || asked.fetch_add(1, Relaxed) >= last;
        let outcome = read(&data, "shop.csv", &ReadOptions::default(), &loader, &is_over);
        (outcome.is_ok(), loader.finish().unwrap().baskets)
    };
    assert_eq!(read_until(usize::MAX), (true, 5000));
    assert!(matches!(read_until(4), (false, 1..5000)));
}
