//! Excel workbooks. A sheet has about a million rows at most, so it is read whole.

use std::collections::VecDeque;
use std::fmt::Display;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use cobasket_common::Hint;
use cobasket_memory::{Lease, Shortage};
use jiff::civil::DateTime;

use super::stream::Stream;
use super::{Extent, Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::{self, Selection};
use crate::error::{InputError, Result, excerpt};
use crate::files::InputFile;
use crate::options::ReadOptions;
use crate::syntax::{RowWriter, Syntax, Unit};
use crate::value::{Cell, DAY, Moment, Number, Typed};

const CHUNK_BYTES: usize = 64 << 10;

type Workbook = Xlsx<Cursor<Bytes>>;

/// Opens a workbook. `archive` is the error for a zip archive that is no workbook.
pub(super) fn open(
    file: &InputFile,
    mut stream: Stream,
    options: &ReadOptions,
    archive: InputError,
) -> Result<Source> {
    let bytes = stream.read_all()?;
    let _lease = lease_for(&bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes))
        .map_err(|error| if file.extension() == "xlsx" { unreadable(error) } else { archive })?;
    let sheet = match &options.sheet {
        Some(wanted) => find_sheet(&workbook.sheet_names(), wanted)?,
        None => only_sheet(&mut workbook)?,
    };
    let mut chunks = read_sheet(&mut workbook, &sheet, options.skip_lines.unwrap_or(0))?;
    chunks[0].source_bytes = stream.progress.take();
    let origin = Origin { file: file.name().into(), syntax: Syntax::Numbered(Unit::Row) };
    let format = format!("sheet {}", excerpt(&sheet));
    Ok(Source::new(origin.clone(), format, Shape::Unknown, Sheet { origin, chunks }))
}

/// Leases memory for a workbook's strings and one sheet's cells, going by the size of their XML.
fn lease_for(workbook: &[u8]) -> Result<Lease, Shortage> {
    let (mut lease, mut strings, mut sheet) = (Lease::default(), 0u64, 0);
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(workbook)) else { return Ok(lease) };
    for index in 0..archive.len() {
        match archive.by_index_raw(index) {
            Ok(part) if part.name_raw().ends_with(b"sharedStrings.xml") => strings = part.size(),
            Ok(part) => sheet = sheet.max(part.size() / 4),
            Err(_) => {}
        }
    }
    match lease.insist(usize::try_from(strings.saturating_add(sheet)).unwrap_or(usize::MAX)) {
        true => Ok(lease),
        false => Err(Shortage::of_memory("this workbook", "its sheet saved as CSV")),
    }
}

struct Sheet {
    origin: Origin,
    chunks: VecDeque<Chunk>,
}

impl Sheet {
    /// The rows of some chunks, from the one with the number `from`.
    fn joined<'a>(&self, chunks: impl Iterator<Item = &'a Chunk>, from: usize) -> Result<Vec<u8>> {
        let mut rows = RowWriter::default();
        for chunk in chunks {
            self.origin.for_each_row(chunk, |row, number| {
                if row.offset >= from {
                    rows.row(number, (0..row.len()).map(|column| row.cell(column)));
                }
                Ok(())
            })?;
        }
        Ok(rows.finish())
    }
}

impl Rows for Sheet {
    fn sample(&mut self, extent: Extent) -> Result<Chunk> {
        let chunks = extent.bytes(CHUNK_BYTES) / CHUNK_BYTES;
        let bytes = self.joined(self.chunks.iter().take(chunks), 0)?;
        Ok(Chunk { bytes, is_last: chunks >= self.chunks.len(), ..Chunk::default() })
    }

    fn start(&mut self, number: usize, _: Selection) -> Result<()> {
        self.chunks[0].bytes = self.joined(self.chunks.iter().take(1), number)?;
        Ok(())
    }

    fn next(&mut self, _: usize, _: Vec<u8>) -> Result<Option<Piece>> {
        Ok(self.chunks.pop_front().map(Piece::Ready))
    }
}

fn unreadable(error: impl Display) -> InputError {
    InputError::new(format!("this is not a readable xlsx workbook: {error}"))
}

/// Finds a sheet by name before position, since sheets are often named by year.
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
    // In a workbook of results, the later sheets only present the first.
    if filled.get(1..).is_some_and(|later| later == ["Findings", "Method"]) {
        filled.truncate(1);
    }
    if filled.len() > 1 {
        let error = InputError::new("more than one sheet holds data");
        return Err((filled.iter().take(8)).fold(error, |e, name| {
            e.suggest([Hint::option("sheet", name)], "if that holds the baskets")
        }));
    }
    (filled.pop().or_else(|| visible.pop().map(|sheet| sheet.name)))
        .ok_or_else(|| InputError::new("the workbook has no visible sheet"))
}

/// Reads a whole sheet. There is at least one chunk, and the first has enough rows to show the
/// layout.
fn read_sheet(workbook: &mut Workbook, sheet: &str, skipped_rows: u64) -> Result<VecDeque<Chunk>> {
    const SHEET_COLUMNS: u32 = 1 << 14;
    const LEAST_ROWS: usize = 100;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut chunks, mut rows) = (VecDeque::new(), RowWriter::default());
    let chunk = |rows: RowWriter| Chunk { bytes: rows.finish(), ..Chunk::default() };
    let (mut open_row, mut next_column, mut written) = (None, 0, 0);
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
        let (row, column) = cell.pos;
        if u64::from(row) < skipped_rows || cell.value == DataRef::Empty && cell.formula.is_none() {
            continue;
        }
        if open_row != Some(row) {
            if rows.len() >= CHUNK_BYTES && written >= LEAST_ROWS {
                chunks.push_back(chunk(std::mem::take(&mut rows)));
            }
            rows.start_row(u64::from(row) + 1);
            (open_row, next_column, written) = (Some(row), 0, written + 1);
        }
        if !(next_column..SHEET_COLUMNS).contains(&column) {
            return Err(unreadable("its cells are out of order"));
        }
        (next_column..column).for_each(|_| rows.cell(""));
        write(&cell.value, Typed::Fault { row, column: column as u16 }, &mut rows);
        next_column = column + 1;
    }
    chunks.push_back(chunk(rows));
    Ok(chunks)
}

/// Writes one cell. `fault` stands for an error, or for an empty value: a formula with no result.
fn write(value: &DataRef<'_>, fault: Typed, rows: &mut RowWriter) {
    let typed = match value {
        DataRef::SharedString(text) => return rows.cell(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return rows.cell(text);
        }
        DataRef::Error(error) => {
            return rows.typed_cell(Cell { text: &error.to_string(), typed: Some(&fault) });
        }
        DataRef::Empty => fault,
        DataRef::Int(number) => Typed::Number(Number::Whole(*number)),
        DataRef::Float(number) => Typed::Number(Number::of_float(*number)),
        DataRef::Bool(flag) => Typed::Flag(*flag),
        DataRef::DateTime(serial) => {
            time(serial).unwrap_or(Typed::Number(Number::of_float(serial.as_f64())))
        }
    };
    rows.typed_cell(Cell { text: &typed.to_string(), typed: Some(&typed) });
}

fn time(serial: &ExcelDateTime) -> Option<Typed> {
    const MILLION: i32 = 1_000_000;
    match serial.as_f64() {
        _ if !serial.is_datetime() => None,
        days @ 0.0..1.0 => {
            Some(Typed::Clock((days * DAY as f64 * 1000.0).round() as i64 * i64::from(MILLION)))
        }
        1.0..3e6 => {
            let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
            let [month, day, hour, minute, second] =
                [month, day, hour, minute, second].map(|it| it as i8);
            let nanosecond = i32::from(milli) * MILLION;
            let civil = DateTime::new(year as i16, month, day, hour, minute, second, nanosecond);
            civil.ok().map(|civil| Typed::Moment(Moment::of_civil(civil)))
        }
        _ => None,
    }
}
