//! Turns paths, or a pattern within a worker's folder, into the files of a table.

mod copies;
mod footprint;
mod partition;
mod pattern;
mod tables;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::delta::DeltaTable;
use crate::error::{InputError, Result, unreadable};
use crate::files::{InputFile, IsOver};
use crate::folder;
use crate::frame::Input;
use crate::paths::FileId;
use crate::store::{Entry, Patience, Root, Store, Stored, Stores, without_secrets};
use pattern::{BACKUP_ENDS, MatchState, PathPattern, is_passed_over};

pub(crate) use copies::find_copies;
pub use footprint::{Clash, Footprint};
pub(crate) use partition::number_key_scopes;
pub(crate) use tables::is_delta_table;

/// Deeper than this, a link must be leading in a circle.
const MAX_DEPTH: usize = 32;

const DATA_EXTENSIONS: &str = "csv tsv txt dat json jsonl ndjson parquet xlsx arff arrow feather";

/// The files to read, in order.
#[derive(Clone, Default)]
pub struct Listing {
    pub(crate) files: Vec<InputFile>,
    /// Files that seem to hold data, but are not part of the table.
    pub(crate) skipped: Vec<String>,
    pub(crate) footprint: Footprint,
}

impl Listing {
    /// A folder stands for its table: its files and those of its subfolders, in order of name.
    pub fn of(inputs: &[impl Clone + Into<Input>]) -> Result<Listing> {
        Listing::with(inputs, &Patience::default())
    }

    /// As [`of`](Self::of), with this `patience` for an object store, now and when it is read.
    pub fn with(inputs: &[impl Clone + Into<Input>], patience: &Patience) -> Result<Listing> {
        let mut lister = Lister::new(None, PathPattern::default(), &|| false);
        let mut stores = Stores::new(patience);
        for input in inputs {
            match input.clone().into() {
                Input::Frame(frame) => lister.listing.files.push(InputFile::of_frame(&frame)),
                Input::Path(path) if path == Path::new("-") => {
                    lister.listing.files.push(InputFile::at(path, None))
                }
                Input::Path(given) => {
                    let (before, path) = (lister.listing.files.len(), without_secrets(&given));
                    lister.store = stores.of(&given)?;
                    lister.start(&path)?;
                    if lister.listing.files.len() == before && lister.is_folder(&path)? {
                        return Err(lister
                            .found_nothing("this folder holds no files")
                            .at(path.display()));
                    }
                }
            }
        }
        lister.finish("no file was given")
    }

    /// Where the listed files lie.
    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    /// As [`of`](Self::of), for the paths under `data` that match a pattern. No file is opened
    /// before it is known to lie within that folder.
    pub fn matching(data: &Path, glob: &str, patience: &Patience) -> Result<Listing> {
        let root = Root::new(data, patience)?;
        let data = &root.path.clone();
        let mut lister = Lister::new(Some(root), PathPattern::of(glob)?, &*patience.is_over);
        lister.listing.footprint.glob = glob.to_owned();
        lister.start(data)?;
        lister.finish(&format!("no file under {} matches {glob}", data.display()))
    }
}

struct Lister<'a> {
    /// The store of the input that is being listed.
    store: Store,
    /// A folder that nothing may lead out of.
    root: Option<Root>,
    pattern: PathPattern,
    is_over: IsOver<'a>,
    listing: Listing,
    /// The Delta table of each folder that has been asked about, if it is one.
    tables: HashMap<PathBuf, Option<Arc<DeltaTable>>>,
}

impl<'a> Lister<'a> {
    fn new(root: Option<Root>, pattern: PathPattern, is_over: IsOver<'a>) -> Self {
        let store = root.as_ref().map(|it| it.store.clone()).unwrap_or_default();
        let (listing, tables) = Default::default();
        Lister { store, root, pattern, is_over, listing, tables }
    }

    fn is_folder(&self, path: &Path) -> Result<bool> {
        self.store.is_folder(path).map_err(|error| unreadable(&error).at(path.display()))
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        self.store.real_path(path).map_err(|error| unreadable(&error).at(path.display()))
    }

    fn check_within(&self, path: &Path) -> Result<()> {
        self.root.iter().try_for_each(|root| root.admit(path).map(drop))
    }

    fn start(&mut self, path: &Path) -> Result<()> {
        self.visit(path, self.pattern.first(), 0)
    }

    fn visit(&mut self, path: &Path, state: MatchState, depth: usize) -> Result<()> {
        if (self.is_over)() {
            return Err(InputError::stopped());
        }
        let is_match = self.pattern.has_matched(&state);
        if !is_match && depth > 0 && !self.is_folder(path)? {
            return Ok(());
        }
        self.check_within(path)?;
        let cannot_read = |error: io::Error| unreadable(&error).at(path.display());
        let found = self.store.find(path).map_err(cannot_read)?;
        let may_be_of_table =
            found == Entry::Folder || path.extension().is_some_and(|it| it == "parquet");
        if is_match
            && may_be_of_table
            && let Some(table) = self.table_around(&self.real_path(path)?, found)?
        {
            return self.add_table_files(&table, path);
        }
        let file = match found {
            Entry::Folder => return self.visit_folder(path, state, depth),
            _ if !is_match => return Ok(()),
            Entry::File(stamp) => {
                InputFile::of_stored(Stored { store: self.store.clone(), path: path.into(), stamp })
            }
            Entry::Other if self.root.is_none() => InputFile::at(path.to_owned(), None),
            Entry::Other => {
                return Err(InputError::new("a worker serves no pipe or device").at(path.display()));
            }
        };
        let folder = folder::cells_of(path, depth.saturating_sub(1));
        self.listing.files.push(InputFile { folder, ..file });
        Ok(())
    }

    fn visit_folder(&mut self, path: &Path, state: MatchState, depth: usize) -> Result<()> {
        if depth >= MAX_DEPTH {
            let cause = format!("it lies more than {MAX_DEPTH} folders deep");
            return Err(InputError::new(cause).at(path.display()));
        }
        self.listing.footprint.folders.extend(FileId::of(path).map(|it| (it, state.clone())));
        for entry in self.store.entries(path).map_err(|it| unreadable(&it).at(path.display()))? {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            let is_passed_over = is_passed_over(&name, || self.is_folder(&entry).unwrap_or(false));
            let below = self.pattern.below(&state, &name, is_passed_over);
            if !below.is_empty() {
                self.visit(&entry, below, depth + 1)?;
            } else if is_passed_over
                && !(self.root.is_some() && name.starts_with('.'))
                && self.pattern.has_matched(&self.pattern.below(&state, &name, false))
                && holds_data(&self.store, &entry, &name)
            {
                self.listing.skipped.push(entry.display().to_string());
            }
        }
        Ok(())
    }

    /// Lists the current files of a Delta table at or under the path `given` by the user.
    fn add_table_files(&mut self, table: &DeltaTable, given: &Path) -> Result<()> {
        let (real, before) = (self.real_path(given)?, self.listing.files.len());
        for (path, folder, delta) in table.files_under(&real) {
            let as_given = |rest: &Path| match self.store.is_remote() {
                true => path.to_owned(),
                false => given.components().chain(rest.components()).collect(),
            };
            let path = path.strip_prefix(&real).map_or(path.to_owned(), as_given);
            let missing =
                |error| unreadable(&error).at(format!("{}, of a Delta table", path.display()));
            self.check_within(&path)?;
            let file = InputFile::of_stored(self.store.logged_file(&path).map_err(missing)?);
            self.listing.files.push(InputFile { folder, delta: Some(delta), ..file });
        }
        if self.listing.files.len() == before {
            let name = format!("{} (no current rows of its Delta table)", given.display());
            self.listing.skipped.push(name);
        }
        Ok(())
    }

    /// The Delta table that a real path is, or lies in. Another kind of table is refused.
    fn table_around(&mut self, real: &Path, found: Entry) -> Result<Option<Arc<DeltaTable>>> {
        for folder in self.store.ancestors(real).skip(usize::from(found != Entry::Folder)) {
            if !self.tables.contains_key(folder) {
                let open = || DeltaTable::open(&self.store, folder, self.root.as_ref(), None);
                let table = is_delta_table(&self.store, folder, real)
                    .and_then(|is_one| is_one.then(open).transpose())
                    .map_err(|it| it.at(folder.display()))?;
                let id = table.as_ref().and_then(|_| FileId::of(folder));
                self.listing.footprint.tables.extend(id);
                self.tables.insert(folder.to_owned(), table.map(Arc::new));
            }
            if let Some(table) = &self.tables[folder] {
                return Ok(Some(table.clone()));
            }
        }
        Ok(None)
    }

    fn found_nothing(&self, cause: &str) -> InputError {
        let skipped = self.listing.skipped.iter().take(3);
        skipped.fold(InputError::new(cause.to_owned()), |error, name| error.note("skipped", name))
    }

    /// `if_empty` is the cause of the error for a listing with no files.
    fn finish(mut self, if_empty: &str) -> Result<Listing> {
        if self.listing.files.is_empty() {
            return Err(self.found_nothing(if_empty));
        }
        self.listing.footprint.files = copies::distinct_ids(&self.listing.files)?;
        partition::align_columns(&mut self.listing.files);
        Ok(self.listing)
    }
}

fn holds_data(store: &Store, path: &Path, name: &str) -> bool {
    let original = BACKUP_ENDS.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let extension = InputFile::at(original.into(), None).extension();
    match store.find(path) {
        // Where a link leads is not told, as it may be outside a worker's folder.
        _ if path.is_symlink() => is_data_name(name, &extension),
        Ok(Entry::Folder) => {
            name.starts_with('_') && !matches!(name, "_spark_metadata" | "__MACOSX" | "__pycache__")
        }
        Ok(Entry::File(stamp)) => stamp.size > 0 && is_data_name(name, &extension),
        _ => false,
    }
}

fn is_data_name(name: &str, extension: &str) -> bool {
    !name.starts_with("._")
        && !name.starts_with("~$")
        && DATA_EXTENSIONS.split(' ').any(|it| it == extension)
}
