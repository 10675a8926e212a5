//! The coordinator's half: opens files one after another, each with the plan that suits it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::chunk::Origin;
use crate::columns::find_column;
use crate::detect;
use crate::error::{InputError, Result};
use crate::files::{self, InputFile};
use crate::format::{self, Piece, Rows, Shape};
use crate::options::{Layout, ReadOptions};
use crate::plan::Plan;

/// Decides how files are read, and cuts them into blocks.
pub struct Reader {
    pub(crate) options: ReadOptions,
    naming: Naming,
    files: Vec<InputFile>,
    /// The first file that holds any row. The others must have its layout.
    first: Arc<Reading>,
    current: Arc<Reading>,
    rows: Box<dyn Rows>,
}

/// Which column names a basket that is one row.
pub(crate) enum Naming {
    Nameless,
    /// One that looks like an id, if there is one.
    Likely,
    Column(String),
}

/// How one file is read.
pub(crate) struct Reading {
    /// Its place in the list of files.
    pub number: usize,
    pub origin: Origin,
    pub plan: Arc<Plan>,
    /// The column that names each basket.
    pub id: Option<usize>,
    format: String,
    is_empty: bool,
}

impl Reader {
    /// Opens files, folders, pipes or `-` for standard input, and decides their layout or refuses.
    ///
    /// Only the first file is looked at now. The others are checked as they are reached.
    pub fn open(paths: &[PathBuf], options: &ReadOptions) -> Result<Self> {
        Self::open_with(paths, options.clone(), Naming::Nameless)
    }

    pub(crate) fn open_with(
        paths: &[PathBuf],
        options: ReadOptions,
        naming: Naming,
    ) -> Result<Self> {
        detect::check_options(&options)?;
        let files = files::list(paths)?;
        if files.is_empty() {
            return Err(InputError::new("no file was given"));
        }
        let (mut first, mut rows) = open_file(&files, 0, &options, &naming, None)?;
        while first.is_empty && first.number + 1 < files.len() {
            (first, rows) = open_file(&files, first.number + 1, &options, &naming, None)?;
        }
        Ok(Self { options, naming, files, current: first.clone(), first, rows })
    }

    /// What is read and how, as in `sales.csv as a basket a row, comma-separated, no header`.
    pub fn description(&self) -> String {
        let Reading { origin, plan, format, .. } = &*self.first;
        let others = match self.files.len() - 1 {
            0 => String::new(),
            1 => " and 1 more file".to_owned(),
            more => format!(" and {more} more files"),
        };
        format!("{}{others} as {}, {format}", origin.file, plan.describe())
    }

    /// The layout that was asked for or found.
    pub fn layout(&self) -> Layout {
        self.first.plan.layout()
    }

    /// The files, with those of folders listed.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub(crate) fn file_names(&self) -> Vec<String> {
        self.files.iter().map(InputFile::name).collect()
    }

    /// The size of the files as stored, unless one is a pipe.
    pub fn total_bytes(&self) -> Option<u64> {
        self.files.iter().map(|file| file.size).sum()
    }

    /// About `size` bytes of the input. `spare` is an allocation to reuse.
    pub(crate) fn next_piece(
        &mut self,
        size: usize,
        mut spare: Vec<u8>,
    ) -> Result<Option<(Arc<Reading>, Piece)>> {
        loop {
            let piece = self.rows.next(size, std::mem::take(&mut spare));
            if let Some(piece) = piece.map_err(|error| error.at(&self.current.origin.file))? {
                return Ok(Some((self.current.clone(), piece)));
            }
            let next = self.current.number + 1;
            if next == self.files.len() {
                return Ok(None);
            }
            (self.current, self.rows) =
                open_file(&self.files, next, &self.options, &self.naming, Some(&self.first))?;
        }
    }
}

fn open_file(
    files: &[InputFile],
    number: usize,
    options: &ReadOptions,
    naming: &Naming,
    first: Option<&Reading>,
) -> Result<(Arc<Reading>, Box<dyn Rows>)> {
    let file = &files[number];
    let open = || {
        let mut source = format::open(file, options, first.map(|first| first.origin.syntax))?;
        let decision = detect::decide(file, &mut source, options, first.map(|first| &*first.plan))?;
        let plan = decision.plan;
        if let Some(first) = first.filter(|_| !decision.is_empty) {
            check_alike(&plan, first)?;
        }
        let id = match naming {
            Naming::Column(id) if !decision.is_empty => Some(find_column(&plan.names, id)?),
            Naming::Likely => decision.likely_id,
            _ => None,
        };
        let mut used = plan.used();
        id.into_iter().for_each(|column| used.add(column));
        source.rows.start(decision.data_offset, used)?;
        let header = match source.shape {
            Shape::Unknown if plan.has_header => ", with a header",
            Shape::Unknown => ", no header",
            _ => "",
        };
        let title = match decision.title_rows {
            0 => String::new(),
            1 => " below 1 title row".to_owned(),
            rows => format!(" below {rows} title rows"),
        };
        let reading = Reading {
            number,
            origin: source.origin,
            plan: Arc::new(plan),
            id,
            format: format!("{}{header}{title}", source.format),
            is_empty: decision.is_empty,
        };
        Ok((Arc::new(reading), source.rows))
    };
    open().map_err(|error: InputError| error.at(file.name()))
}

fn check_alike(plan: &Plan, first: &Reading) -> Result<()> {
    if plan.layout() == first.plan.layout() {
        return Ok(());
    }
    let (this, that) = (plan.describe(), first.plan.describe());
    let cause = format!("this file has {this}, but {} has {that}", first.origin.file);
    Err(InputError::new(cause).hint("naming only files of one layout"))
}
