//! A worker's `--data`: the folder that nothing may lead out of.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use super::{Patience, Store, Stores, without_secrets};
use crate::error::{InputError, Result, unreadable};

#[derive(Clone)]
pub(crate) struct Root {
    pub store: Store,
    /// As it was given, without any secret.
    pub path: PathBuf,
    real: PathBuf,
}

impl Root {
    pub fn new(data: &Path, patience: &Patience) -> Result<Root> {
        let (store, path) = (Stores::new(patience).of_folder(data)?, without_secrets(data));
        let real = store.real_path(&path).map_err(|it| unreadable(&it).at(path.display()))?;
        Ok(Root { store, path, real })
    }

    pub fn holds(&self, real: &Path) -> bool {
        real.starts_with(&self.real)
    }

    /// The real path of something within the folder that is not hidden. Anything else is refused,
    /// in words that do not tell whether it exists.
    pub fn admit(&self, path: &Path) -> Result<PathBuf> {
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        let outside = "it leads outside its --data folder";
        let cause = match self.store.real_path(path) {
            Ok(real) => match real.strip_prefix(&self.real) {
                Ok(rest) if rest.iter().any(is_hidden) => {
                    "it leads to a hidden file, and none is served"
                }
                Ok(_) => return Ok(real),
                Err(_) => outside,
            },
            Err(error) if self.would_hold(path) => {
                return Err(unreadable(&error).at(path.display()));
            }
            Err(_) => outside,
        };
        Err(InputError::new(cause).at(path.display()))
    }

    /// Whether a path that leads nowhere breaks off within the folder.
    fn would_hold(&self, path: &Path) -> bool {
        let nearest = path.ancestors().find_map(|it| self.store.real_path(it).ok());
        nearest.is_some_and(|it| self.holds(&it))
            && path.components().all(|it| it != Component::ParentDir)
    }
}
