//! Makes sure that what a command writes can be saved, and harms nothing that it reads.

use std::path::{Path, PathBuf};

use cobasket_common::{Error, message};
use cobasket_coordinator::Checkpoint;
use cobasket_input::{Clash, FileId, Footprint, Input, Listing, is_url, without_secrets};
use cobasket_output::{Destination, Format};

/// The rows of a preview.
pub const PREVIEW_ROWS: usize = 20;

/// The format of results, and how much room they have, given where they go.
#[derive(Clone, Copy, Debug)]
pub struct OutputTarget {
    /// The format.
    pub format: Format,
    /// A person is looking and asked for no format, so a few rows will do.
    pub is_preview: bool,
    /// The columns of the terminal, if they go to one.
    pub width: Option<u16>,
}

impl OutputTarget {
    /// For a file, whose extension gives the format unless one was `asked` for.
    pub fn file(
        path: &Path,
        asked: Option<Format>,
        can_write: fn(Format) -> bool,
    ) -> Result<Self, Error> {
        let format = asked.or_else(|| Format::for_file(path).filter(|&format| can_write(format)));
        format.map(OutputTarget::from).ok_or_else(|| {
            let formats: Vec<_> = Format::names().filter(|it| it.parse().is_ok_and(can_write)).collect();
            Error::Input(message!("no format goes with the name {}\n  try: another extension, or `--format` with one of {}", without_secrets(path).display(), formats.join(", ")))
        })
    }
}

impl From<Format> for OutputTarget {
    fn from(format: Format) -> OutputTarget {
        OutputTarget { format, is_preview: false, width: None }
    }
}

/// All that a run writes.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    /// The files of results.
    pub files: Vec<PathBuf>,
    /// The only format in which results will be written, if that is known. It may spare some work.
    pub format: Option<Format>,
    /// A folder in which to save finished work, so that the same run can resume.
    pub checkpoint: Option<PathBuf>,
    /// Results go to standard output, which may be redirected to a file.
    pub uses_stdout: bool,
}

impl Outputs {
    /// Just these files.
    pub fn files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Outputs {
        let files = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Outputs { files, ..Outputs::default() }
    }

    /// Finds, before the work, what would keep them from being saved.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(url) = self.files.iter().chain(&self.checkpoint).find(|it| is_url(it)) {
            return Err(Error::input(message!(
                "cannot write {}: an object store is only read\n  try: a path on this machine",
                without_secrets(url).display()
            )));
        }
        let mut taken: Vec<_> = self.checkpoint.iter().map(|folder| place(folder)).collect();
        for path in self.files.iter().filter(|path| !Destination::is_stream(path)) {
            let is_checkpoint = |folder: &PathBuf| {
                let name = path.file_name().unwrap_or_default();
                Checkpoint::may_use(name.as_ref()) && place(&folder.join(name)) == place(path)
            };
            let shown = path.display();
            if taken.contains(&place(path)) || self.checkpoint.iter().any(is_checkpoint) {
                return Err(Error::input(message!(
                    "writing {} would replace another file of this run\n  try: another name",
                    shown
                )));
            }
            taken.push(place(path));
            Destination::file(path)
                .map_err(|error| Error::input(format!("cannot write {shown}: {error}")))?;
        }
        Ok(())
    }

    /// Refuses them if they would replace a file of the `input`, or be read as one by the next run.
    pub fn spare(&self, input: &Footprint) -> Result<(), Error> {
        if self.uses_stdout && FileId::of_stdout().is_some_and(|file| input.holds(file)) {
            return Err(Error::input(
                "standard output goes to a file that this run reads\n  try: a file that is not among the input",
            ));
        }
        let checkpoint = self.checkpoint.iter().map(|it| (it, it.join(Checkpoint::FIRST_FILE)));
        for (given, path) in self.files.iter().map(|it| (it, it.clone())).chain(checkpoint) {
            let given = given.display();
            return Err(Error::input(match input.clash(&path) {
                None => continue,
                Some(Clash::Replaces) => message!(
                    "writing {} would replace another file of this run, one that it reads\n  try: another name",
                    given
                ),
                Some(Clash::Joins) => message!(
                    "{} is inside the input, where the next run would take it for data\n  try: a place outside that folder",
                    given
                ),
            }));
        }
        Ok(())
    }
}

/// Where catalogs and other side inputs lie. One that cannot be listed is reported when it is read.
pub fn footprints(inputs: impl Iterator<Item = impl Into<Input>>) -> Vec<Footprint> {
    let on_disk =
        inputs.map(Into::<Input>::into).filter(|it| !it.path().is_some_and(|it| is_url(it)));
    let listings = on_disk.flat_map(|input| Listing::of(&[input]));
    listings.map(|listing| listing.footprint().clone()).collect()
}

/// What a path leads to, or else the nearest folder that exists and the rest of the way.
fn place(path: &Path) -> (Option<FileId>, String) {
    if let Some(file) = FileId::of(path) {
        return (Some(file), String::new());
    }
    let nearest = FileId::of_folders_above(path).into_iter().next();
    let (folder, way) = nearest.map_or((None, path.into()), |(folder, way)| (Some(folder), way));
    let way = way.to_string_lossy();
    // Other systems take names that differ only in letter case for one.
    (folder, if cfg!(target_os = "linux") { way.into() } else { way.to_lowercase() })
}
