//! One file, pipe or frame of the input, and the hash of what it holds.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_ipc::writer::StreamWriter;
use cobasket_common::printable;
use xxhash_rust::xxh3::Xxh3Default;

use crate::delta::DeltaFile;
use crate::error::{Result, unreadable};
use crate::folder::FolderCell;
use crate::frame::Frame;
use crate::paths::FileId;
use crate::plan::Plan;
use crate::spelling::fold;
use crate::store::{Opened, Stored};

/// Says whether the run has ended, so that there is no point in going on.
pub type IsOver<'a> = &'a (dyn Fn() -> bool + Sync);

/// A file, a pipe, standard input or a frame.
#[derive(Clone)]
pub(crate) struct InputFile {
    /// The path, or the name of a frame.
    pub path: PathBuf,
    pub frame: Option<Arc<Frame>>,
    /// Where it lies, unless it is a pipe or a frame.
    pub stored: Option<Stored>,
    /// The size in bytes, which is unknown for a pipe.
    pub size: Option<u64>,
    /// The hash of a pipe so far, since a pipe cannot be read again.
    pub piped: Option<RunningHash>,
    /// The cells that its folders give to each of its rows.
    pub folder: Vec<FolderCell>,
    /// The number of the first file in its [`KeyScope`](crate::block::KeyScope).
    pub scope: usize,
    pub delta: Option<DeltaFile>,
}

/// The hash of all that has been read so far.
#[derive(Clone, Default)]
pub(crate) struct RunningHash(Arc<Mutex<Xxh3Default>>);

impl RunningHash {
    fn state(&self) -> MutexGuard<'_, Xxh3Default> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl io::Write for RunningHash {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.state().update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Hashed<R>(R, RunningHash);

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        self.1.state().update(&buffer[..length]);
        Ok(length)
    }
}

/// The files of a [`Reader`](crate::Reader), to be hashed once they have been read.
pub struct Contents(pub(crate) Vec<InputFile>, pub(crate) Arc<Plan>);

impl Contents {
    /// The XXH3 hash of each file, as stored or piped.
    pub fn hashes(&self) -> Result<Vec<u64>> {
        self.0.iter().map(|file| file.fingerprint(&self.1, &|| false)).collect()
    }
}

/// A reader that fails once the run is over.
struct Until<'a>(Box<dyn Read + Send>, IsOver<'a>);

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1() {
            Err(io::Error::other(cobasket_common::Error::Stopped))
        } else {
            self.0.read(buffer)
        }
    }
}

/// The XXH3 hash of all that `bytes` gives.
pub(crate) fn hash_of(bytes: impl Read) -> io::Result<u64> {
    let mut hash = RunningHash::default();
    io::copy(&mut io::BufReader::with_capacity(128 << 10, bytes), &mut hash)?;
    Ok(hash.state().digest())
}

/// The hash of a frame, written as an Arrow stream.
fn hash_of_frame(frame: &Frame) -> Result<u64, arrow_schema::ArrowError> {
    let hash = RunningHash::default();
    let mut stream = StreamWriter::try_new(hash.clone(), &frame.schema)?;
    frame.batches.iter().try_for_each(|batch| stream.write(batch))?;
    Ok(hash.state().digest())
}

impl InputFile {
    /// `size` is unknown for a pipe.
    pub fn at(path: PathBuf, size: Option<u64>) -> InputFile {
        let piped = size.is_none().then(RunningHash::default);
        let (frame, stored, delta) = (None, None, None);
        InputFile { path, frame, stored, size, piped, folder: Vec::new(), scope: 0, delta }
    }

    pub fn of_stored(stored: Stored) -> InputFile {
        let file = InputFile::at(stored.path.clone(), Some(stored.stamp.size));
        InputFile { stored: Some(stored), ..file }
    }

    pub fn of_frame(frame: &Arc<Frame>) -> InputFile {
        let size = frame.batches.iter().map(|batch| batch.get_array_memory_size() as u64).sum();
        InputFile {
            frame: Some(frame.clone()),
            ..InputFile::at(frame.name.clone().into(), Some(size))
        }
    }

    /// Its [`hash`](Self::hash), mixed with any partitions that the plan uses and any renamed
    /// columns.
    pub fn fingerprint(&self, plan: &Plan, is_over: IsOver<'_>) -> Result<u64> {
        let used = plan.used();
        let is_used = |name: &str| {
            (plan.own_columns()..plan.names.len())
                .any(|it| used.contains(it) && fold(plan.name(it)) == fold(name))
        };
        let cells =
            self.folder.iter().filter(|it| is_used(&it.column)).map(|it| [&it.column, &it.value]);
        let renamed = self.delta.iter().flat_map(DeltaFile::columns).filter(|it| it.0 != it.1);
        let words = cells.chain(renamed.map(|it| [&it.0, &it.1])).flatten();
        let mix = |hash, word: &String| xxhash_rust::xxh3::xxh3_64_with_seed(word.as_bytes(), hash);
        Ok(words.fold(self.hash(is_over)?, mix))
    }

    /// The hash of its bytes, and then of the rows that a Delta table has deleted from it.
    pub fn hash(&self, is_over: IsOver<'_>) -> Result<u64> {
        let deleted =
            self.delta.as_ref().map(DeltaFile::deleted_rows).transpose()?.unwrap_or_default();
        let deleted: Vec<u8> = deleted.into_iter().flat_map(u64::to_le_bytes).collect();
        let hash = match (&self.piped, &self.frame) {
            (Some(piped), _) => Ok(piped.state().digest()),
            (_, Some(frame)) => hash_of_frame(frame).map_err(io::Error::other),
            _ => self.open().and_then(|file| hash_of(Until(file, is_over).chain(&deleted[..]))),
        };
        hash.map_err(|error| unreadable(&error).at(self.name()))
    }

    /// The cells that its folders give, except for columns that the file has itself.
    pub fn folder_beside(&self, names: &[String]) -> Vec<&FolderCell> {
        let is_own = |cell: &FolderCell| names.iter().any(|name| fold(name) == fold(&cell.column));
        self.folder.iter().filter(|cell| !is_own(cell)).collect()
    }

    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn id(&self) -> Option<FileId> {
        if self.is_stdin() { FileId::of_stdin() } else { FileId::of(&self.path) }
    }

    /// The file's name in messages.
    pub fn name(&self) -> String {
        if self.is_stdin() {
            "standard input".to_owned()
        } else {
            printable(&self.path.to_string_lossy())
        }
    }

    /// Its bytes in order.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        if let Some(opened) = self.open_stored()? {
            return Ok(Box::new(opened.from(0)));
        }
        let bytes: Box<dyn Read + Send> =
            if self.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) };
        Ok(match &self.piped {
            Some(hash) => Box::new(Hashed(bytes, hash.clone())),
            None => bytes,
        })
    }

    /// Its bytes by range, unless it is a pipe.
    pub fn open_stored(&self) -> io::Result<Option<Opened>> {
        self.stored.as_ref().map(Stored::open).transpose()
    }

    /// The extension in lower case, looking past one that names a compression.
    pub fn extension(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        let name = name.to_string_lossy().to_lowercase();
        let mut extensions = name.split('.').skip(1).collect::<Vec<_>>().into_iter();
        let extension = extensions.rfind(|part| !matches!(*part, "gz" | "zst" | "zstd"));
        extension.unwrap_or_default().to_owned()
    }
}
