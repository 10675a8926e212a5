//! Decides how a file is read, from the options and its first rows. In doubt, it refuses.

mod advice;
mod cells;
mod fimi;
mod header;
mod layout;
mod recurs;
mod role;
mod sample;
mod suspicion;
mod table;
mod tabular;

use crate::chunk::Record;
use crate::columns::Selection;
use crate::error::{InputError, Result};
use crate::files::InputFile;
use crate::format::{Shape, Source};
use crate::options::{Layout, ReadOptions, SharedKeys};
use crate::plan::{Condition, Grouping, Items, Plan, column_of, group_column};
use role::Role;
use sample::Sample;

pub(crate) use header::title_rows;

/// How to read one file.
pub(crate) struct Decision {
    pub plan: Plan,
    /// Where in the sample the data starts.
    pub data_offset: usize,
    pub title_rows: usize,
    /// The file has no rows at all, so it shows no layout.
    pub is_empty: bool,
    /// A column that seems to name each basket.
    pub likely_id: Option<usize>,
    /// The only row, if it was taken for data because nothing below it could show a header.
    pub lone_row: Option<Vec<String>>,
}

impl Decision {
    fn without_columns(plan: Plan, is_empty: bool) -> Self {
        Self { plan, data_offset: 0, title_rows: 0, is_empty, likely_id: None, lone_row: None }
    }
}

/// The layout that the options state or imply.
fn stated_layout(options: &ReadOptions) -> Option<Layout> {
    let is_long = options.item.is_some() || !options.basket.is_empty();
    (options.layout)
        .or(is_long.then_some(Layout::Long))
        .or(options.items.as_ref().map(|_| Layout::Baskets))
        .or(names_table_columns(options).then_some(Layout::Table))
}

fn names_table_columns(options: &ReadOptions) -> bool {
    !(options.categorical.is_empty() && options.numeric.is_empty())
}

/// Refuses options that contradict each other.
pub(crate) fn check_options(options: &ReadOptions) -> Result<()> {
    let layout = stated_layout(options);
    let is_long = options.item.is_some() || !options.basket.is_empty();
    let needs_names = layout.is_some_and(Layout::needs_names);
    let merges_files = is_long && options.shared_keys == Some(SharedKeys::Merge);
    let cause = if is_long && layout != Some(Layout::Long) {
        "--basket and --item are for --layout long"
    } else if options.items.is_some() && layout != Some(Layout::Baskets) {
        "--items is for a list in one column; with a row for each item, the option is --item"
    } else if names_table_columns(options) && layout != Some(Layout::Table) {
        "--categorical, --cuts and --terms are for --layout table"
    } else if options.by.is_some() && group_column(options).is_none() && merges_files {
        "with --shared-keys merge a basket may span files, so --by @file cannot hold"
    } else if options.no_header && options.header {
        "--header and --no-header cannot both hold"
    } else if options.no_header && needs_names {
        "this layout names its items after the columns, so --no-header cannot hold"
    } else {
        return (options.conditions.iter()).try_for_each(|text| column_of(text).map(drop));
    };
    Err(InputError::new(cause))
}

/// `precedent` is the plan of the run's first file, which settles doubt about a header.
pub(crate) fn decide(
    file: &InputFile,
    source: &mut Source,
    options: &ReadOptions,
    precedent: Option<&Plan>,
) -> Result<Decision> {
    if let Shape::Lists = source.shape {
        refuse_columns(options, &source.format)?;
        let plan =
            Plan { grouping: Grouping::new(&file.name(), &[], &[], options)?, ..Plan::EVERY_CELL };
        return Ok(Decision::without_columns(plan, false));
    }
    let mut chunk = source.rows.sample()?;
    let mut records = source.origin.records(&chunk)?;
    // Only text with no shape of its own can have a sample that is all blank rows.
    while records.is_empty() && !chunk.bytes.is_empty() && matches!(source.shape, Shape::Unknown) {
        source.rows.start(chunk.bytes.len(), Selection::ALL)?;
        chunk = source.rows.sample()?;
        records = source.origin.records(&chunk)?;
    }
    let (syntax, is_dat) = (source.origin.syntax, file.extension() == "dat");

    let (title_rows, role) = match &source.shape {
        Shape::Columns(_) => (0, Role::Data),
        _ if records.is_empty() => {
            return Ok(Decision::without_columns(Plan::EVERY_CELL, true));
        }
        _ => match header::find(&records, options, precedent, syntax) {
            // A `.dat` file has a header only on evidence.
            (_, Role::Unclear) if is_dat => (0, Role::Data),
            (0, Role::Unclear) if recurs::further_on(file, &records[0]) => (0, Role::Data),
            found => found,
        },
    };
    let (top, rows) = records.split_at(title_rows + usize::from(role != Role::Data));
    let names = match &source.shape {
        Shape::Columns(names) => Some(names.clone()),
        _ => top.last().map(Record::to_strings),
    };
    let plan = Sample::new(names, rows, syntax, options)
        .map(|sample| Sample { is_dat, ..sample })
        .and_then(|sample| make_plan(sample, role, &file.name(), options));
    let plan = match (role, plan) {
        (Role::Unclear, Ok(_)) => {
            let first = &records[title_rows];
            return Err(header::doubt(first).at(source.origin.place(first.line)));
        }
        (Role::Data, plan) => plan?,
        (_, plan) => plan.map_err(|error| {
            let is_evident = header::is_evident(&records[title_rows..], options, syntax);
            if is_evident { error } else { error.unsure_of_header() }
        })?,
    };
    let is_lone = || role == Role::Data && matches!(source.shape, Shape::Unknown) && chunk.is_last;
    Ok(Decision {
        lone_row: match &records[..] {
            [row] if is_lone() => Some(row.to_strings()),
            _ => None,
        },
        likely_id: layout::likely_id(&plan, rows),
        is_empty: rows.is_empty() && matches!(plan.items, Items::Cells { .. }),
        data_offset: match rows.first() {
            _ if top.is_empty() => 0,
            Some(row) => row.offset,
            None => chunk.bytes.len(),
        },
        plan,
        title_rows,
    })
}

fn make_plan(sample: Sample<'_>, role: Role, file: &str, options: &ReadOptions) -> Result<Plan> {
    let items = layout::choose(&sample, options, role == Role::Unclear)?;
    let Sample { names, rows, syntax, .. } = sample;
    let conditions = (options.conditions.iter())
        .map(|text| Condition::new(text, &names, rows, syntax, options))
        .collect::<Result<_>>()?;
    let grouping = Grouping::new(file, &names, rows, options)?;
    if let Items::List { column, .. } | Items::Long { item: column, .. } = items
        && grouping.as_ref().and_then(Grouping::column) == Some(column)
    {
        return Err(InputError::new("the column that holds the items cannot also be that of --by"));
    }
    let plan = Plan { names, has_header: role == Role::Header, conditions, grouping, items };
    Ok(if plan.is_every_cell() { Plan::EVERY_CELL } else { plan })
}

/// Braces and JSON lists have no columns for options to name.
fn refuse_columns(options: &ReadOptions, format: &str) -> Result<()> {
    let names_columns = options.items.is_some()
        || options.header
        || group_column(options).is_some()
        || !options.ignore.is_empty()
        || !options.conditions.is_empty()
        || stated_layout(options).is_some_and(|layout| layout != Layout::Baskets);
    if !names_columns {
        return Ok(());
    }
    let cause = format!("this file holds lists of items ({format}), so it has no columns");
    Err(InputError::new(cause).hint("no option about layout, columns or a header"))
}
