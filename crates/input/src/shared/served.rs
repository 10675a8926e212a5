//! Turns the files that a coordinator names into files that this worker may read.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::SharedFile;
use crate::delta::DeltaTable;
use crate::error::{InputError, Result, unreadable};
use crate::files::InputFile;
use crate::listing::is_delta_table;
use crate::store::{Patience, Root, Store, Stored, Stores, without_secrets};

pub(super) struct Served {
    /// `None` for a local worker, which may read whatever its user may.
    root: Option<Root>,
    stores: Stores,
    tables: HashMap<(PathBuf, Option<u64>), Option<DeltaTable>>,
}

impl Served {
    pub fn new(data: Option<&Path>, patience: &Patience) -> Result<Served> {
        let root = data.map(|data| Root::new(data, patience)).transpose()?;
        Ok(Served { root, stores: Stores::new(patience), tables: HashMap::default() })
    }

    /// If the worker `hides_columns`, a file is read only as what it is: another extension, or another
    /// version of its Delta table or none, could give a hidden column a name that is served.
    pub fn admit(&mut self, file: &SharedFile, hides_columns: bool) -> Result<InputFile> {
        let (store, real) = self.locate(&file.path)?;
        if hides_columns && Path::new(&file.name).file_name() != file.path.file_name() {
            return Err(InputError::new("it was asked for under another name").at(&file.name));
        }
        // A pipe would hold its thread for ever.
        if !store.is_remote() {
            store.file(&real).map_err(|error| unreadable(&error).at(file.path.display()))?;
        }
        let delta = match &file.table {
            Some((folder, version)) => {
                let (_, folder) = self.locate(folder)?;
                let table = self.table(&store, &folder, (!hides_columns).then_some(*version))?;
                let delta = table.and_then(|it| {
                    it.file(&file.path)
                        .or_else(|| it.file(&real))
                        .or_else(|| it.file(&in_real_folder(&store, &file.path)?))
                });
                let cause = "its Delta table has changed during the run";
                let delta = delta.filter(|it| it.version() == *version);
                Some(delta.ok_or_else(|| InputError::new(cause).at(&file.name))?)
            }
            None if hides_columns && self.is_in_table(&store, &real)? => {
                return Err(InputError::new("it lies in a Delta table").at(&file.name));
            }
            None => None,
        };
        let stored = InputFile::of_stored(Stored { store, path: real, stamp: file.stamp });
        let (path, folder) = (file.name.clone().into(), file.folder.clone());
        Ok(InputFile { path, folder, scope: file.scope.0, delta, ..stored })
    }

    fn locate(&mut self, path: &Path) -> Result<(Store, PathBuf)> {
        let Some(root) = &self.root else {
            // The path was listed, so a `?` in it is part of a key.
            let store = self.stores.of_folder(&without_secrets(path))?;
            let real = store.real_path(path).map_err(|it| unreadable(&it).at(path.display()))?;
            return Ok((store, real));
        };
        Ok((root.store.clone(), root.admit(path)?))
    }

    fn is_in_table(&mut self, store: &Store, real: &Path) -> Result<bool> {
        for folder in store.ancestors(real).skip(1) {
            if self.table(store, folder, None)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn table(
        &mut self,
        store: &Store,
        folder: &Path,
        version: Option<u64>,
    ) -> Result<Option<&DeltaTable>> {
        let key = (folder.to_owned(), version);
        if !self.tables.contains_key(&key) {
            let open = || DeltaTable::open(store, folder, self.root.as_ref(), version);
            let table =
                is_delta_table(store, folder, folder).and_then(|it| it.then(open).transpose());
            self.tables.insert(key.clone(), table.map_err(|it| it.at(folder.display()))?);
        }
        Ok(self.tables[&key].as_ref())
    }
}

/// The path as a log has it, if the file itself is a link.
fn in_real_folder(store: &Store, path: &Path) -> Option<PathBuf> {
    Some(store.real_path(path.parent()?).ok()?.join(path.file_name()?))
}
