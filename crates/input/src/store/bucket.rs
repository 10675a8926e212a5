//! One bucket or web server, whose keys are shown as files and folders.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Mutex;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::path::Path as Key;
use object_store::{GetOptions, ObjectMeta};
use percent_encoding::percent_decode_str;
use url::Url;
use xxhash_rust::xxh3::xxh3_64;

use super::address::{Address, Service};
use super::failure::{Failure, changed};
use super::requests::Requests;
use super::{Entry, Patience, Stamp, lock};
use crate::error::Result;

pub(crate) struct Bucket {
    origin: String,
    is_web: bool,
    /// A web server is asked for a listing only if its URL ends in a slash.
    can_list: bool,
    requests: Requests,
    known: Mutex<Known>,
}

/// What listing has shown. A folder is listed once, with all that lies under it.
#[derive(Default)]
struct Known {
    /// Each is empty, or ends in a slash.
    prefixes: Vec<String>,
    objects: BTreeMap<String, Stamp>,
}

fn stamp_of(object: &ObjectMeta) -> Stamp {
    // A listing and a header may quote one tag differently.
    let bare = |tag: &String| xxh3_64(tag.trim_start_matches("W/").trim_matches('"').as_bytes());
    let modified = object.last_modified.timestamp() as u64;
    Stamp { size: object.size, modified, tag: object.e_tag.as_ref().map(bare) }
}

fn prefix_of(key: &Key) -> String {
    if key.as_ref().is_empty() { String::new() } else { format!("{key}/") }
}

impl Known {
    fn covers(&self, key: &str) -> bool {
        self.prefixes.iter().any(|it| key.starts_with(it))
    }

    /// The rest of each key that starts with `prefix`.
    fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.objects.range(prefix.to_owned()..).map_while(move |it| it.0.strip_prefix(prefix))
    }
}

impl Bucket {
    pub(super) fn new(address: &Address, patience: &Patience) -> Result<Bucket> {
        let is_web = address.service == Service::Web;
        Ok(Bucket {
            origin: address.origin(),
            is_web,
            can_list: !is_web || address.ends_in_slash,
            requests: Requests::new(address, patience)?,
            known: Mutex::default(),
        })
    }

    /// Fails for a path in another store, and for one with `..` in it.
    pub(super) fn key_of(&self, path: &Path) -> io::Result<Key> {
        let path = path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let key = path.strip_prefix(&self.origin).filter(|it| it.is_empty() || it.starts_with('/'));
        let key = key.ok_or_else(|| io::Error::other("it lies in another store"))?;
        Key::parse(key).map_err(|error| Failure::of(&error.into()).into())
    }

    pub(super) fn path_of(&self, key: &str) -> PathBuf {
        format!("{}/{key}", self.origin).trim_end_matches('/').into()
    }

    pub(super) fn url_of(&self, path: &Path) -> Option<Url> {
        let mut url = Url::parse(&self.origin).ok()?;
        url.path_segments_mut().ok()?.pop_if_empty().extend(self.key_of(path).ok()?.parts());
        Some(url)
    }

    pub(super) fn path_at(&self, url: &Url) -> Option<PathBuf> {
        let own = Url::parse(&self.origin).ok()?;
        let key = Key::parse(percent_decode_str(url.path()).decode_utf8().ok()?).ok()?;
        let is_own = (own.scheme(), own.authority()) == (url.scheme(), url.authority());
        is_own.then(|| self.path_of(key.as_ref()))
    }

    pub(super) fn find(&self, path: &Path) -> io::Result<Entry> {
        let key = self.key_of(path)?;
        let (prefix, mut absence) = (prefix_of(&key), io::Error::from(ErrorKind::NotFound));
        let is_web_folder = self.is_web && self.can_list;
        if !prefix.is_empty() && !is_web_folder && !lock(&self.known).covers(&prefix) {
            match self.head(&key) {
                // An empty object may be the marker of a folder.
                Ok(stamp) if stamp.size == 0 && self.is_folder(path)? => {}
                Ok(stamp) => return Ok(Entry::File(stamp)),
                // A key that may list only one folder is denied that folder's own name.
                Err(error) if is_absence(&error) => absence = error,
                Err(error) => return Err(error),
            }
        }
        self.list(&key)?;
        let known = lock(&self.known);
        match (known.objects.get(key.as_ref()), known.under(&prefix).next()) {
            (Some(stamp), Some(_)) if stamp.size > 0 => {
                Err(io::Error::other("it is the name of both an object and a folder"))
            }
            (_, Some(_)) => Ok(Entry::Folder),
            (Some(&stamp), None) => Ok(Entry::File(stamp)),
            (None, None) if prefix.is_empty() && self.can_list => Ok(Entry::Folder),
            (None, None) => Err(absence),
        }
    }

    /// Asks for an object even if a listing lacked it, as it may be newer than that.
    pub(super) fn find_afresh(&self, path: &Path) -> io::Result<Stamp> {
        self.head(&self.key_of(path)?)
    }

    pub(super) fn is_folder(&self, path: &Path) -> io::Result<bool> {
        let key = self.key_of(path)?;
        match self.list(&key) {
            Ok(()) => Ok(lock(&self.known).under(&prefix_of(&key)).next().is_some()),
            Err(error) if is_absence(&error) => Ok(false),
            // A web server need not list the folders above the one that was named.
            Err(error) if self.is_web && error.kind() == ErrorKind::InvalidInput => Ok(false),
            Err(error) => Err(error),
        }
    }

    pub(super) fn entries(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let key = self.key_of(folder)?;
        self.list(&key)?;
        let (prefix, known) = (prefix_of(&key), lock(&self.known));
        let mut names: Vec<_> =
            known.under(&prefix).filter_map(|it| it.split('/').next()).collect();
        names.sort_unstable();
        names.dedup();
        Ok(names.into_iter().map(|name| self.path_of(&format!("{prefix}{name}"))).collect())
    }

    /// Bytes of the version of an object that has this `stamp`.
    pub(super) fn read(&self, key: &Key, stamp: Stamp, range: Range<u64>) -> io::Result<Bytes> {
        let options = GetOptions::new().with_range(Some(range.clone()));
        let outcome = self.requests.read(|client| {
            let (key, options) = (key.clone(), options.clone());
            async move {
                let reply = client.get_opts(&key, options).await?;
                Ok((stamp_of(&reply.meta), reply.bytes().await?))
            }
        });
        match outcome {
            Ok((now, bytes)) => stamp.check(now).and_then(|()| {
                let is_whole = bytes.len() as u64 == range.end - range.start;
                is_whole.then_some(bytes).ok_or_else(|| ErrorKind::UnexpectedEof.into())
            }),
            // The range lies past its new end.
            Err(Failure { status: Some(416), .. }) => Err(changed()),
            Err(failure) => Err(failure.into()),
        }
    }

    fn head(&self, key: &Key) -> io::Result<Stamp> {
        // A signed URL allows no HEAD.
        let options = GetOptions::new().with_head(!self.is_web);
        let options = options.with_range(self.is_web.then_some(0..1_u64));
        let outcome = self.requests.look(|client| {
            let (key, options) = (key.clone(), options.clone());
            async move { Ok(stamp_of(&client.get_opts(&key, options).await?.meta)) }
        });
        match outcome {
            Err(Failure { status: Some(416), .. }) => Ok(Stamp { size: 0, modified: 0, tag: None }),
            outcome => Ok(outcome?),
        }
    }

    /// Makes all that lies under a folder known.
    fn list(&self, folder: &Key) -> io::Result<()> {
        let prefix = prefix_of(folder);
        if !self.can_list || lock(&self.known).covers(&prefix) {
            return Ok(());
        }
        let objects: Vec<ObjectMeta> =
            self.requests.look(|client| client.list(Some(folder)).try_collect())?;
        let mut known = lock(&self.known);
        known.objects.extend(objects.iter().map(|it| (it.location.to_string(), stamp_of(it))));
        known.prefixes.push(prefix);
        Ok(())
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
}
