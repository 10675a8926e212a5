//! Opens each file with the plan that suits it.

use std::sync::Arc;

use crate::chunk::Origin;
use crate::columns::{are_same_names, find_column};
use crate::detect;
use crate::error::{InputError, Result};
use crate::files::InputFile;
use crate::format::{self, Piece, Rows, Shape};
use crate::options::ReadOptions;
use crate::plan::Plan;

/// The files of a run, and what is asked of them.
pub(crate) struct Opener {
    pub files: Vec<InputFile>,
    pub options: ReadOptions,
    pub naming: Naming,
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
    pub format: String,
    is_empty: bool,
    lone_row: Option<Vec<String>>,
}

/// A file with rows still to take.
pub(crate) struct OpenFile {
    pub reading: Arc<Reading>,
    rows: Box<dyn Rows>,
}

impl OpenFile {
    /// About `size` bytes of rows. `spare` is an allocation to reuse.
    pub fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        self.rows.next(size, spare).map_err(|error| error.at(&self.reading.origin.file))
    }
}

impl Opener {
    /// The first file that holds any data, or else the last.
    pub fn open_first(&self) -> Result<OpenFile> {
        let mut first = self.open(0, None)?;
        while first.reading.is_empty && first.reading.number + 1 < self.files.len() {
            first = self.open(first.reading.number + 1, None)?;
        }
        Ok(self.open_fellow(&first.reading).unwrap_or(first))
    }

    /// If this file is one row, the next file with data, provided that it has that row as its header.
    fn open_fellow(&self, reading: &Reading) -> Option<OpenFile> {
        let row = reading.lone_row.as_ref()?;
        // A pipe cannot be looked at and then opened again.
        let later = (reading.number + 1..self.files.len())
            .take_while(|&number| self.files[number].size.is_some());
        for number in later {
            let fellow = self.open(number, None).ok()?;
            let Reading { plan, is_empty, lone_row, .. } = &*fellow.reading;
            if !is_empty && lone_row.as_ref() != Some(row) {
                return (plan.has_header && are_same_names(&plan.names, row)).then_some(fellow);
            }
        }
        None
    }

    /// Opens a file, which must have the layout of the `first`.
    pub fn open(&self, number: usize, first: Option<&Reading>) -> Result<OpenFile> {
        self.try_open(number, first).map_err(|error| error.at(self.files[number].name()))
    }

    fn try_open(&self, number: usize, first: Option<&Reading>) -> Result<OpenFile> {
        let (file, options) = (&self.files[number], &self.options);
        let mut source = format::open(file, options, first.map(|first| first.origin.syntax))?;
        let decision = detect::decide(file, &mut source, options, first.map(|f| &*f.plan))?;
        let plan = decision.plan;
        if let Some(first) = first.filter(|_| !decision.is_empty) {
            check_alike(&plan, first)?;
        }
        let id = match &self.naming {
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
            lone_row: decision.lone_row,
        };
        Ok(OpenFile { reading: Arc::new(reading), rows: source.rows })
    }
}

fn check_alike(plan: &Plan, first: &Reading) -> Result<()> {
    if plan.layout() == first.plan.layout() {
        return Ok(());
    }
    let (this, that) = (plan.describe(), first.plan.describe());
    let cause = format!("this file has {this}, but {} has {that}", first.origin.file);
    Err(InputError::new(cause).hint("naming only files of one layout"))
}
