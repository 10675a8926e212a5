//! Opens each file with the plan that suits it.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::DataType;
use cobasket_common::Stop;

use crate::account::RunningAccount;
use crate::advice::advise;
use crate::block::KeyScope;
use crate::chunk::Origin;
use crate::columns::{are_same_names, find_column, spelling, spellings};
use crate::detect::{self, Decision};
use crate::error::{InputError, Result};
use crate::files::InputFile;
use crate::fill::Filler;
use crate::filter::Filter;
use crate::format::{self, Opening, Piece, Rows, Source};
use crate::options::{Layout, ReadOptions, SharedKeys};
use crate::outline::{Outline, positions};
use crate::plan::{Items, Plan};
use crate::readable;
use crate::syntax::{Syntax, Unit};

/// The files of a run, and what is asked of them.
pub(crate) struct Opener {
    pub files: Vec<InputFile>,
    pub options: ReadOptions,
    pub naming: Naming,
    pub stop: Stop,
    pub account: RunningAccount,
}

/// Which column names a basket that is one row.
#[derive(Clone)]
pub(crate) enum Naming {
    Nameless,
    /// One that looks like an id, if there is one.
    Likely,
    Column(String),
}

/// How one file is read.
pub(crate) struct FileSetup {
    /// The file's index in the listing.
    pub number: usize,
    pub origin: Origin,
    pub plan: Arc<Plan>,
    pub filter: Filter,
    /// The files that its basket keys may span, if the layout is long.
    pub scope: Option<Arc<KeyScope>>,
    /// The column that names each basket.
    pub id: Option<usize>,
    pub format: String,
    /// The pieces are not text, but coded baskets or pairs.
    pub is_coded: bool,
    /// Starts every key of a long file, to keep those of different files apart.
    pub key_prefix: Option<u32>,
    /// The Arrow type of the items, if they are integers.
    pub item_type: Option<DataType>,
    /// The Arrow type of the baskets' names, if they are integers.
    pub name_type: Option<DataType>,
    pub is_frame: bool,
    /// The layout and header. Absent if the file has no rows, and so shows no layout.
    pub outline: Option<Outline>,
    /// The syntax of the file as it is stored.
    syntax: Syntax,
}

/// A file with rows still to take.
pub(crate) struct OpenFile {
    pub setup: Arc<FileSetup>,
    rows: Box<dyn Rows>,
    /// For `--fill-down`: the filler, and the origin of the rows before they are filled.
    filler: Option<(Filler, Origin)>,
}

impl OpenFile {
    /// About `size` bytes of rows. `spare` is an allocation to reuse.
    pub fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        let piece =
            self.rows.next(size, spare).map_err(|error| error.at(&self.setup.origin.file))?;
        let Some((filler, origin)) = &mut self.filler else { return Ok(piece) };
        let fill = |piece: Piece| filler.fill(&self.setup.plan, origin, piece.into_chunk()?);
        Ok(piece.map(fill).transpose()?.map(Piece::Ready))
    }

    /// As [`Rows::keep_to`]. Unless it `may_cut`, all the rows are kept.
    pub fn keep_to(
        &mut self,
        bytes: &Range<u64>,
        lines_before: u64,
        may_cut: bool,
    ) -> Result<Option<u64>> {
        // A blank cell may take its value from any row above it.
        let may_cut = may_cut && self.filler.is_none();
        let kept = self.rows.keep_to(if may_cut { bytes } else { &(0..u64::MAX) }, lines_before);
        Ok(kept.map_err(|error| error.at(&self.setup.origin.file))?.filter(|_| may_cut))
    }

    pub fn is_typed(&self) -> bool {
        self.setup.syntax == Syntax::Numbered(Unit::Row)
    }

    /// As [`Rows::stretch`].
    pub fn stretch(&self) -> Option<u64> {
        self.rows.stretch()
    }

    /// As [`Rows::lines_if_whole`].
    pub fn lines_if_whole(&self) -> Option<u64> {
        self.rows.lines_if_whole()
    }
}

impl Opener {
    pub fn check_stop(&self) -> Result<()> {
        if self.stop.is_requested() { Err(InputError::stopped()) } else { Ok(()) }
    }

    /// The first file that holds any data, or else the last.
    pub fn open_first(&self) -> Result<OpenFile> {
        let mut first = self.open(0, None)?;
        while first.setup.outline.is_none() && first.setup.number + 1 < self.files.len() {
            first = self.open(first.setup.number + 1, None)?;
        }
        Ok(self.open_file_headed_by_row(&first.setup).unwrap_or(first))
    }

    /// Finds the next file with data, if this file is a single row and that row is its header.
    fn open_file_headed_by_row(&self, setup: &FileSetup) -> Option<OpenFile> {
        let row = setup.outline.as_ref()?.lone_row.as_ref()?;
        // A pipe cannot be looked at and then opened again.
        let later = (setup.number + 1..self.files.len())
            .take_while(|&number| self.files[number].size.is_some());
        for number in later {
            let next = self.open(number, None).ok()?;
            if let Some(outline) =
                next.setup.outline.as_ref().filter(|it| it.lone_row.as_ref() != Some(row))
            {
                return are_same_names(&outline.header, row).then_some(next);
            }
        }
        None
    }

    /// Opens a file, which must have the layout of the `first`.
    pub fn open(&self, number: usize, first: Option<&FileSetup>) -> Result<OpenFile> {
        let file = &self.files[number];
        self.open_file(file, number, &self.files[file.scope].name(), first)
    }

    /// As [`open`](Self::open), for a file of a listing that is elsewhere. `scope` names the first
    /// file that it may share basket keys with.
    pub fn open_file(
        &self,
        file: &InputFile,
        number: usize,
        scope: &str,
        first: Option<&FileSetup>,
    ) -> Result<OpenFile> {
        self.try_open(file, number, scope, first).map_err(|error| error.at(file.name()))
    }

    /// Whether a file holds any row; `None` if it cannot be opened.
    pub fn has_rows(&self, number: usize, first: &FileSetup) -> Option<bool> {
        Some(self.open(number, Some(first)).ok()?.setup.outline.is_some())
    }

    fn decide(&self, file: &InputFile, first: Option<&FileSetup>) -> Result<(Source, Decision)> {
        let opening = Opening {
            options: &self.options,
            precedent: first.map(|it| it.syntax),
            has_comments: true,
        };
        let precedent = first.map(|first| &*first.plan);
        let advised = |error, source| advise(error, file, source, opening, precedent);
        let mut source = format::open(file, opening).map_err(|error| advised(error, None))?;
        match detect::decide(file, &mut source, &self.options, precedent) {
            Ok(decision) => Ok((source, decision)),
            Err(error) => Err(advised(error, Some(source))),
        }
    }

    fn try_open(
        &self,
        file: &InputFile,
        number: usize,
        scope: &str,
        first: Option<&FileSetup>,
    ) -> Result<OpenFile> {
        let options = &self.options;
        let (mut source, mut decision) = self.decide(file, first)?;
        readable::restrict(&mut decision, options)?;
        let outline = decision.has_rows.then(|| self.outline(file, &decision));
        if let Some((own, first)) = outline.as_ref().zip(first.and_then(|it| it.outline.as_ref())) {
            own.check_like(first, first.file())?;
        }
        for &place in outline.iter().flat_map(|it| &it.left_to_catalog) {
            self.account.lock().effect(place).is_for_catalog = true;
        }
        let Decision { plan, filter, filler, .. } = decision;
        let (plan, filter) = (Arc::new(plan), Filter { account: self.account.clone(), ..filter });
        let id = match &self.naming {
            Naming::Column(id) if decision.has_rows => Some(find_column(&plan.names, id)?),
            Naming::Likely => decision.likely_id,
            _ => None,
        };
        let mut used = plan.used();
        filter.tested().chain(id).chain(filter.quantity).for_each(|column| used.add(column));
        source.rows.start(decision.data_offset, used)?;
        let key_prefix =
            (options.shared_keys == Some(SharedKeys::Separate)).then_some(number as u32);
        // A basket that is one row is named from that row's text.
        let is_coded = (matches!(self.naming, Naming::Nameless) || plan.layout() == Layout::Long)
            && filler.is_none()
            && source.rows.use_fast_path(&plan, &filter, key_prefix)?;
        let types = source.rows.integer_types();
        let name_type = match (&plan.items, id) {
            (Items::Long { key, .. }, _) if key.len() > 1 || key_prefix.is_some() => None,
            (Items::Long { key, .. }, _) => types.get(key[0]).cloned().flatten(),
            (_, Some(id)) => types.get(id).cloned().flatten(),
            (_, None) => file.frame.as_ref().map(|_| DataType::Int64),
        };
        let setup = FileSetup {
            number,
            origin: if filler.is_some() { source.origin.numbered() } else { source.origin.clone() },
            scope: self.scope(file, scope, &plan).map(Arc::new),
            is_coded,
            key_prefix,
            item_type: item_type(file, &plan, types).filter(|_| options.entry.is_none()),
            name_type,
            is_frame: file.frame.is_some(),
            plan,
            filter,
            id,
            format: source.format + &decision.top,
            outline,
            syntax: source.origin.syntax,
        };
        Ok(OpenFile {
            setup: Arc::new(setup),
            rows: source.rows,
            filler: filler.map(|it| (it, source.origin)),
        })
    }

    fn outline(
        &self,
        file: &InputFile,
        Decision { plan, filter, header, lone_row, proposed, .. }: &Decision,
    ) -> Outline {
        let is_left = |place: &usize| filter.conditions.iter().all(|(own, _)| own != place);
        Outline {
            file: file.name(),
            layout: plan.layout(),
            description: plan.describe(),
            header: header.clone(),
            lone_row: lone_row.clone(),
            has_lone_row: lone_row.is_some(),
            positions: positions(&self.options),
            proposed: proposed.clone(),
            left_to_catalog: (0..self.options.conditions.len()).filter(is_left).collect(),
        }
    }

    fn scope(&self, file: &InputFile, name: &str, plan: &Plan) -> Option<KeyScope> {
        let Items::Long { key, item, .. } = &plan.items else { return None };
        let is_merged = self.options.shared_keys.is_some_and(SharedKeys::merges);
        let folder = (plan.own_columns()..).zip(&plan.folder).filter(|(column, _)| column != item);
        Some(KeyScope {
            number: if is_merged { 0 } else { file.scope as u32 },
            name: name.to_owned(),
            key: spellings(&plan.names, key),
            folder: folder
                .map(|(column, cell)| (spelling(&plan.names, column), cell.clone()))
                .collect(),
        })
    }
}

/// The integer type of the items, if they have one. `types` are those of the columns.
fn item_type(file: &InputFile, plan: &Plan, types: Vec<Option<DataType>>) -> Option<DataType> {
    match plan.layout() {
        Layout::OneHot | Layout::Degrees => file.frame.as_ref()?.name_type.clone(),
        Layout::Table => None,
        Layout::Baskets | Layout::Long => {
            let of_items = (0..).zip(types).filter(|&(column, _)| plan.holds_items(column));
            of_items.map(|(_, kind)| kind).reduce(|a, b| a.filter(|a| Some(a) == b.as_ref()))?
        }
    }
}
