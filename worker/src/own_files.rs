//! Reads the files under a worker's `--data` folder that a coordinator asks for.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use cobasket_common::{Error, OwnFiles};
use cobasket_input::{InputError, Listing, Loader, Patience, ReadOptions, Reader, SharedKeys};

use crate::lock;

/// Parses every file that matches `glob` into `loader`.
pub fn read(
    data: &Path,
    glob: &str,
    options: &ReadOptions,
    loader: &Loader,
    patience: &Patience,
) -> Result<OwnFiles, Error> {
    let is_over = &*patience.is_over;
    options.check_readable()?;
    let listing = Listing::matching(data, glob, patience).map_err(InputError::without_rows)?;
    let read = || {
        let reader = Reader::of_listing(listing, options)?;
        let (account, fingerprints) = (reader.account(), reader.fingerprints(is_over)?);
        let keys = (options.shared_keys == Some(SharedKeys::Merge)).then(|| Mutex::new(Vec::new()));
        reader.deal(1, &|_, block| {
            if is_over() {
                return Err(InputError::new(Error::Stopped.message()));
            }
            if let Some(keys) = &keys {
                add_keys(&mut lock(keys), block.key_hashes());
            }
            loader.add(block)
        })?;
        let mut keys =
            keys.unwrap_or_default().into_inner().unwrap_or_else(PoisonError::into_inner);
        keep_distinct(&mut keys);
        let account = serde_json::to_vec(&account.read()).expect("an account is plain data");
        Ok(OwnFiles { account, fingerprints, keys })
    };
    read().map_err(|error| for_coordinator(error, options).into())
}

/// As much of a fault in the files as may leave this machine.
pub fn for_coordinator(error: InputError, options: &ReadOptions) -> InputError {
    if options.readable_columns.is_empty() || error.is_resources() {
        return error.without_rows();
    }
    tracing::warn!(reason = ?error.to_string(), "a run could not read the files");
    options.refusal_of_readable()
}

/// Adds basket keys. Repeats are removed before the list grows, so that it is never much longer
/// than the number of baskets.
fn add_keys(keys: &mut Vec<u64>, more: impl Iterator<Item = u64>) {
    for key in more {
        if keys.len() == keys.capacity() {
            keep_distinct(keys);
            keys.reserve(keys.len());
        }
        keys.push(key);
    }
}

fn keep_distinct(keys: &mut Vec<u64>) {
    keys.sort_unstable();
    keys.dedup();
}

#[test]
fn reading_stops_when_the_run_is_over() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let read_until = |last: usize| {
        let (asked, loader) = (AtomicUsize::new(0), Loader::default());
        let is_over = std::sync::Arc::new(move || asked.fetch_add(1, Relaxed) >= last);
        let patience = Patience { is_over, ..Patience::default() };
        let outcome = read(&data, "shop.csv", &ReadOptions::default(), &loader, &patience);
        (outcome.is_ok(), loader.finish().unwrap().baskets)
    };
    assert_eq!(read_until(usize::MAX), (true, 5000));
    assert!((0..40).any(|last| matches!(read_until(last), (false, 1..5000))));
}
