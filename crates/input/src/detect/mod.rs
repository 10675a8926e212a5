//! Decides how a file is read, from the options and its first rows. In doubt it refuses, and
//! `advice` tries options that would settle the doubt.

pub(crate) mod cells;
mod doubt;
mod header;
mod layout;
pub(crate) mod names;
mod receipt;
mod role;
mod sample;
mod table;

use crate::chunk::{Chunk, SampleRow};
use crate::columns::Selection;
use crate::condition::Condition;
use crate::error::{InputError, Result, excerpt};
use crate::files::InputFile;
use crate::fill::{Filler, refuse_unfilled};
use crate::filter::Filter;
use crate::format::{Extent, Shape, Source};
use crate::options::{Layout, ReadOptions};
use crate::plan::{Grouping, Items, Plan, ReceiptColumns, Totals};
use cobasket_common::Hint;
use header::Preamble;
use role::Role;

pub(crate) use doubt::misfits;
pub(crate) use header::title_rows;
pub(crate) use sample::Sample;

/// How to read one file.
pub(crate) struct Decision {
    pub plan: Plan,
    pub filter: Filter,
    pub filler: Option<Filler>,
    /// The names of the file's own columns, if it has any.
    pub header: Vec<String>,
    /// Where in the sample the data starts.
    pub data_offset: usize,
    /// The header, titles and units, in words for the user.
    pub top: String,
    pub has_rows: bool,
    /// A column that seems to name each basket.
    pub likely_id: Option<usize>,
    /// The only row, if it was taken for data because nothing below it could show a header.
    pub lone_row: Option<Vec<String>>,
    /// `--customer` and `--value`, for columns that seem to hold those and were not named.
    pub proposed: Hint,
}

/// The first rows of a file.
pub(crate) struct Head<'a> {
    pub file: &'a InputFile,
    pub source: &'a Source,
    pub chunk: &'a Chunk,
    pub rows: &'a [SampleRow<'a>],
    /// The plan of the run's first file, which settles doubt about a header.
    pub precedent: Option<&'a Plan>,
}

pub(crate) fn decide(
    file: &InputFile,
    source: &mut Source,
    options: &ReadOptions,
    precedent: Option<&Plan>,
) -> Result<Decision> {
    let chunk = first_chunk(source, Extent::Usual)?;
    let rows = &source.origin.sample_rows(&chunk)?;
    Head { file, source, chunk: &chunk, rows, precedent }.decide(options)
}

/// The first chunk that is not all blank. A file of lists needs no sample to detect its layout.
pub(crate) fn first_chunk(source: &mut Source, extent: Extent) -> Result<Chunk> {
    if matches!(source.shape, Shape::Lists) && extent == Extent::Usual {
        return Ok(Chunk::default());
    }
    loop {
        let chunk = source.rows.sample(extent)?;
        if chunk.is_last || chunk.bytes.is_empty() || !chunk.bytes.trim_ascii().is_empty() {
            return Ok(chunk);
        }
        source.rows.start(chunk.bytes.len(), Selection::ALL)?;
    }
}

impl Head<'_> {
    /// Whether the format leaves it open if a row is a title, a header or data.
    fn is_text(&self) -> bool {
        matches!(self.source.shape, Shape::Unknown)
    }

    /// Whether the file ends in `.dat`, as the FIMI benchmark files do.
    fn is_dat(&self) -> bool {
        self.file.extension() == "dat"
    }

    pub fn decide(&self, options: &ReadOptions) -> Result<Decision> {
        let top = self.top(options)?;
        let decision = match self.is_text() && self.rows.is_empty() {
            true => Ok(self.decision(Plan::EVERY_CELL, Filter::default(), top)),
            false => self.plan(top, options),
        };
        match (top.role, decision) {
            (Role::Data, decision) | (Role::Header, decision @ Ok(_)) => decision,
            (Role::Header, Err(error)) if header::is_evident(self, top, options) => Err(error),
            (Role::Header, Err(error)) => Err(error.unsure_of_header()),
            (Role::Unclear, decision) => {
                Err(header::doubt(self, top, decision.err()).unsure_of_header())
            }
        }
    }

    fn plan(&self, top: Preamble, options: &ReadOptions) -> Result<Decision> {
        let sample = &Sample::new(self, top, options)?;
        let (names, rows) = (&sample.names, &*sample.rows);
        let convention = |column| sample.convention(column, options);
        let mut plan = Plan {
            items: layout::choose(sample, options)?,
            grouping: Grouping::new(&self.file.name(), names, options, convention)?,
            receipt: ReceiptColumns::new(names, options, convention, |it| sample.cells(it))?,
            names: names.clone(),
            folder: sample.folder.to_vec(),
            has_header: top.role == Role::Header,
            totals: None,
        };
        if plan.grouped().any(|column| plan.holds_items(column)) {
            return Err(InputError::new(
                "the column that holds the items cannot also be that of `--by`",
            ));
        }
        if plan.receipt.columns().any(|column| plan.holds_items(column)) {
            return Err(InputError::new(
                "the column that holds the items cannot also be that of `--customer`, `--value` or `--time`",
            ));
        }
        let is_all_items = options.layout == Some(Layout::Baskets) && plan.holds_items(0);
        let sums_from = if self.is_text() { rows } else { &[] };
        plan.totals = (!is_all_items
            && !matches!(self.source.shape, Shape::Lists)
            && plan.layout() != Layout::Long)
            .then(|| Totals::new(&plan, sums_from, self.chunk.is_last));

        let mut filter = Filter::default();
        for (place, text) in
            options.conditions.iter().enumerate().filter(|it| !options.is_for_catalog(it.1, names))
        {
            let mut condition = Condition::new(text, names, options, convention)?;
            condition.tests_baskets =
                matches!(plan.items, Items::List { column, .. } if column == condition.column);
            filter.conditions.push((place, condition));
        }
        if plan.layout() == Layout::Long {
            let is_free = |&column: &usize| {
                !plan.used_for_baskets().contains(column)
                    && !filter.tested().any(|it| it == column)
                    && column < plan.own_columns()
            };
            let quantity = names::best(names, names::QUANTITIES).filter(is_free);
            let has_gap = |column| rows.iter().any(|row| row.get(column).is_empty());
            filter.has_gaps = filter.conditions.iter().any(|(_, it)| has_gap(it.column));
            filter.quantity = quantity.filter(|&column| self.source.rows.may_be_negative(column));
        }
        self.refuse_lists(&plan, &filter)?;
        receipt::refuse_total(sample, &plan)?;
        let filler = options.fill_down.then(|| Filler::new(&plan, &filter, rows));
        filler.as_ref().map_or_else(|| refuse_unfilled(&plan, &filter, rows), |_| Ok(()))?;
        let header =
            if sample.has_names { names[..plan.own_columns()].to_vec() } else { Vec::new() };
        let (likely_id, proposed) =
            (sample.likely_id(&plan), receipt::propose(sample, &plan, options));
        if plan.is_every_cell() && filter.conditions.is_empty() {
            plan = Plan { totals: plan.totals, ..Plan::EVERY_CELL };
        }
        let carried = filler
            .iter()
            .flat_map(Filler::carried)
            .map(|it| format!(", {} filled down across baskets", names[it]));
        let carried: String = carried.collect();
        let decision = self.decision(plan, filter, top);
        Ok(Decision {
            filler,
            header,
            likely_id,
            proposed,
            top: decision.top + &carried,
            ..decision
        })
    }

    /// Refuses a column of lists as a key, an item or a group, or in a condition, which would see
    /// only its text.
    fn refuse_lists(&self, plan: &Plan, filter: &Filter) -> Result<()> {
        let tests = |column| {
            filter.conditions.iter().any(|(_, it)| it.column == column && !it.drops_blanks())
        };
        let is_one_value = |&&column: &&usize| {
            plan.layout() == Layout::Long && plan.used().contains(column)
                || plan.grouped().chain(plan.receipt.columns()).any(|it| it == column)
                || tests(column)
        };
        let Some(&column) = self.source.lists.iter().find(is_one_value) else { return Ok(()) };
        let name = excerpt(plan.name(column));
        let error =
            InputError::new(format!("the column {name} holds lists, not one value in each row"));
        Err(match plan.layout() {
            Layout::Long => error
                .hint(Hint::option("items", plan.name(column)).remark("if each row is a basket")),
            _ => error.hint("a file with a row for each item, to choose among a basket's items"),
        })
    }

    fn decision(&self, plan: Plan, filter: Filter, top: Preamble) -> Decision {
        let is_text = self.is_text();
        let is_lone =
            is_text && self.rows.len() == 1 && top.role == Role::Data && self.chunk.is_last;
        Decision {
            plan,
            filter,
            filler: None,
            header: Vec::new(),
            data_offset: self.source.origin.offset_of(top.rows(), self.rows, self.chunk),
            top: if is_text { top.to_string() } else { String::new() },
            has_rows: self.rows.len() > top.rows() || !self.chunk.is_last,
            likely_id: None,
            proposed: Hint::default(),
            lone_row: is_lone.then(|| self.rows[0].to_strings()),
        }
    }
}
