//! Excel workbooks. A sheet has about a million rows at most, so it is read whole.

use std::fmt::Display;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::plain::Plain;
use super::stream::Stream;
use super::text::Text;
use super::{Shape, Source};
use crate::chunk::Origin;
use crate::columns;
use crate::error::{InputError, Result, excerpt};
use crate::files::InputFile;
use crate::options::ReadOptions;
use crate::syntax::{RowWriter, Syntax, Unit};
use crate::value::format_moment;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn open(file: &InputFile, mut stream: Stream, options: &ReadOptions) -> Result<Source> {
    let mut workbook = Workbook::new(Cursor::new(stream.read_all()?))
        .map_err(|error| unreadable(error).hint("unpacking it, if it is a zip archive"))?;
    let sheet = match &options.sheet {
        Some(wanted) => find_sheet(&workbook.sheet_names(), wanted)?,
        None => only_sheet(&mut workbook)?,
    };
    let rows = read_sheet(&mut workbook, &sheet, options.skip_lines.unwrap_or(0))?;
    let text = Text::from_bytes(file, rows, stream.progress);
    let (file, syntax) = (text.file.clone(), Syntax::Numbered(Unit::Row));
    Ok(Source {
        origin: Origin { file, syntax },
        format: format!("sheet {}", excerpt(&sheet)),
        shape: Shape::Unknown,
        rows: Box::new(Plain { text, syntax }),
    })
}

fn unreadable(error: impl Display) -> InputError {
    InputError::new(format!("this is not a readable xlsx workbook: {error}"))
}

/// A name comes before a position, since sheets are often named by year.
fn find_sheet(names: &[String], wanted: &str) -> Result<String> {
    let named = names.iter().find(|name| *name == wanted);
    let found = named.or_else(|| Some(&names[columns::find_column(names, wanted).ok()?]));
    found.cloned().ok_or_else(|| {
        InputError::new(format!("there is no sheet {}", excerpt(wanted)))
            .note("sheets", columns::list(names))
    })
}

/// The one visible sheet that holds anything.
fn only_sheet(workbook: &mut Workbook) -> Result<String> {
    let mut visible = workbook.sheets_metadata().to_vec();
    visible.retain(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet);
    let mut filled = Vec::new();
    for sheet in &visible {
        let mut cells = (workbook.worksheet_cells_reader(&sheet.name)).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            if *cell.get_value() != DataRef::Empty {
                filled.push(sheet.name.clone());
                break;
            }
        }
    }
    if filled.len() > 1 {
        let error = InputError::new("more than one sheet holds data");
        return Err(
            (filled.iter().take(8)).fold(error, |e, name| e.hint(format!("--sheet {name:?}")))
        );
    }
    (filled.pop().or_else(|| visible.pop().map(|sheet| sheet.name)))
        .ok_or_else(|| InputError::new("the workbook has no visible sheet"))
}

fn read_sheet(workbook: &mut Workbook, sheet: &str, skipped_rows: u64) -> Result<Vec<u8>> {
    const SHEET_COLUMNS: u32 = 1 << 14;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut rows = RowWriter::default();
    let (mut open_row, mut next_column) = (None, 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if u64::from(row) < skipped_rows || *cell.get_value() == DataRef::Empty {
            continue;
        }
        if open_row != Some(row) {
            rows.start_row(u64::from(row) + 1);
            (open_row, next_column) = (Some(row), 0);
        }
        if !(next_column..SHEET_COLUMNS).contains(&column) {
            return Err(unreadable("its cells are out of order"));
        }
        (next_column..column).for_each(|_| rows.cell(""));
        write(cell.get_value(), &mut rows);
        next_column = column + 1;
    }
    Ok(rows.finish())
}

fn write(value: &DataRef<'_>, rows: &mut RowWriter) {
    match value {
        DataRef::SharedString(text) => rows.cell(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            rows.cell(text);
        }
        DataRef::Int(number) => rows.cell(&number.to_string()),
        DataRef::Float(number) => rows.cell(&number.to_string()),
        DataRef::Bool(flag) => rows.cell(if *flag { "true" } else { "false" }),
        DataRef::DateTime(serial) => match serial.as_datetime() {
            Some(moment) if serial.is_datetime() => rows.cell(&format_moment(moment)),
            _ => rows.cell(&serial.as_f64().to_string()),
        },
        DataRef::Error(error) => rows.cell(&error.to_string()),
        DataRef::Empty => rows.cell(""),
    }
}
