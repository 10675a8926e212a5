//! Where files lie: on a disk or in an object store. Everything else lists and reads through this.
//!
//! An object has a path as a file does, such as `s3://bucket/sales/part-0.parquet`, so names,
//! extensions and `key=value` folders need no second logic. That path never holds a secret.

mod address;
mod bucket;
mod client;
mod failure;
mod opened;
mod profile;
mod requests;
mod root;
mod windows;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::error::Result;
use crate::lock;
use address::Address;
use bucket::Bucket;

pub use address::{has_secret, is_in_a_bucket, is_url, without_secrets};
pub(crate) use opened::{Cursor, Opened};
pub(crate) use root::Root;

/// The file system, or one bucket or web server.
#[derive(Clone, Default)]
pub(crate) enum Store {
    #[default]
    Disk,
    Remote(Arc<Bucket>),
}

/// The stores of one run. Each is connected to once, however many of its objects are named.
pub(crate) struct Stores {
    patience: Patience,
    known: Vec<(Address, Store)>,
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entry {
    Folder,
    File(Stamp),
    /// A pipe or a device.
    Other,
}

/// What tells one version of a file from the next, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    /// Nanoseconds on a disk, and seconds in an object store.
    modified: u64,
    /// The hash of an object's ETag.
    tag: Option<u64>,
}

/// A file as it was when it was listed. Reading any other version of it fails.
#[derive(Clone)]
pub(crate) struct Stored {
    pub store: Store,
    pub path: PathBuf,
    pub stamp: Stamp,
}

/// How long to wait for an object store that does not answer.
#[derive(Clone)]
pub struct Patience {
    /// The longest outage that reading outlasts.
    pub limit: Duration,
    /// Asked now and then during a wait, which ends if it says so.
    pub is_over: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Patience {
    /// Waits for so many seconds, or else for long enough that a server can restart.
    pub fn of(seconds: Option<u32>) -> Patience {
        let limit = Duration::from_secs(seconds.unwrap_or(60).into());
        Patience { limit, is_over: Arc::new(|| false) }
    }
}

impl Default for Patience {
    fn default() -> Patience {
        Patience::of(None)
    }
}

impl Stamp {
    fn of(metadata: &fs::Metadata) -> Stamp {
        let since = metadata.modified().ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
        let modified = since.unwrap_or_default().as_nanos() as u64;
        Stamp { size: metadata.len(), modified, tag: None }
    }

    /// Fails unless the file is `now` what it was.
    fn check(&self, now: Stamp) -> io::Result<()> {
        let is_same = match self.tag.zip(now.tag) {
            Some((before, now)) => before == now,
            None => self.modified == now.modified,
        };
        if is_same && self.size == now.size { Ok(()) } else { Err(failure::changed()) }
    }
}

impl Stores {
    pub fn new(patience: &Patience) -> Stores {
        Stores { patience: patience.clone(), known: Vec::new() }
    }

    /// The store of a path or URL that the user gave.
    pub fn of(&mut self, given: &Path) -> Result<Store> {
        self.at(Address::of(given))
    }

    /// As [`of`](Self::of), for a folder or what may lie in one.
    pub fn of_folder(&mut self, given: &Path) -> Result<Store> {
        self.at(Address::of(given).map(|it| Address { ends_in_slash: true, ..it }))
    }

    fn at(&mut self, address: Option<Address>) -> Result<Store> {
        let Some(address) = address else { return Ok(Store::Disk) };
        if let Some((_, store)) = self.known.iter().find(|it| it.0.is_served_like(&address)) {
            return Ok(store.clone());
        }
        let bucket = Bucket::new(&address, &self.patience);
        let bucket = bucket.map_err(|error| error.at(address.path().display()))?;
        Ok(self.known.push_mut((address, Store::Remote(Arc::new(bucket)))).1.clone())
    }
}

impl Store {
    pub fn is_remote(&self) -> bool {
        matches!(self, Store::Remote(_))
    }

    pub fn find(&self, path: &Path) -> io::Result<Entry> {
        match self {
            Store::Remote(bucket) => bucket.find(path),
            Store::Disk => fs::metadata(path).map(|it| match it.is_file() {
                true => Entry::File(Stamp::of(&it)),
                false if it.is_dir() => Entry::Folder,
                false => Entry::Other,
            }),
        }
    }

    /// A folder that may not be looked into is none. But a store that is down is an error, lest a
    /// Delta table be taken for plain files.
    pub fn is_folder(&self, path: &Path) -> io::Result<bool> {
        match self {
            Store::Disk => Ok(path.is_dir()),
            Store::Remote(bucket) => bucket.is_folder(path),
        }
    }

    /// What a folder holds, in order of name.
    pub fn entries(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut paths = match self {
            Store::Disk => fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect(),
            Store::Remote(bucket) => bucket.entries(folder),
        }?;
        paths.sort();
        Ok(paths)
    }

    /// The absolute path, with no link in it.
    pub fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Store::Disk => fs::canonicalize(path),
            Store::Remote(bucket) => bucket.key_of(path).map(|key| bucket.path_of(key.as_ref())),
        }
    }

    /// A real path and the folders above it, nearest first.
    pub fn ancestors<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Path> {
        real.ancestors().take_while(move |folder| match self {
            Store::Disk => true,
            Store::Remote(bucket) => bucket.key_of(folder).is_ok(),
        })
    }

    /// The URL by which a Delta log knows a real path.
    pub fn url_of(&self, real: &Path) -> Option<Url> {
        match self {
            Store::Disk => Url::from_file_path(real).ok(),
            Store::Remote(bucket) => bucket.url_of(real),
        }
    }

    /// The path for a URL in a Delta log, if it lies in this store.
    pub fn path_at(&self, url: &Url) -> Option<PathBuf> {
        match self {
            Store::Disk => url.to_file_path().ok().filter(|_| url.scheme() == "file"),
            Store::Remote(bucket) => bucket.path_at(url),
        }
    }

    /// A file that a table's log names. A commit may have come between the listing of its folder
    /// and that of the log.
    pub fn logged_file(&self, path: &Path) -> io::Result<Stored> {
        match (self.file(path), self) {
            (Err(error), Store::Remote(bucket)) if error.kind() == io::ErrorKind::NotFound => {
                let stamp = bucket.find_afresh(path)?;
                Ok(Stored { store: self.clone(), path: path.to_owned(), stamp })
            }
            (found, _) => found,
        }
    }

    /// The file at `path`, as it is now.
    pub fn file(&self, path: &Path) -> io::Result<Stored> {
        match self.find(path)? {
            Entry::File(stamp) => Ok(Stored { store: self.clone(), path: path.to_owned(), stamp }),
            _ => Err(io::Error::other("it is not a file")),
        }
    }
}
