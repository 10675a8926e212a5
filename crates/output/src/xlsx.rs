//! Results as one sheet of a workbook. Labels are string cells, which are never run as formulas.

use std::io::{self, BufWriter, Write};

use cobasket_common::ItemId;
use cobasket_memory::Folder;
use cobasket_patterns::{Answer, OwnedRow, Row};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::Error;
use crate::columns::Columns;
use crate::notation::{Dialect, in_braces};
use crate::results::Results;
use crate::table::capitalised;

const SET_WIDTH: f64 = 44.0;

pub fn write(
    answer: &Answer,
    columns: &Columns,
    results: Results<'_, '_>,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    let mut workbook = Workbook::new();
    // A fixed date, so that the same results are the same bytes.
    workbook.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
    );
    workbook.set_tempdir(Folder::choose().map_err(cobasket_common::Error::from)?.path())?;
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_name(capitalised(answer.query.noun()) + "s")?.set_freeze_panes(1, 0)?;
    let bold = Format::new().set_bold();
    for (column, name) in (0..).zip(columns.names()) {
        let width =
            if columns.sets.contains(&name) { SET_WIDTH } else { name.len().max(8) as f64 + 4.0 };
        sheet.set_column_width(column, width)?.write_string_with_format(0, column, name, &bold)?;
    }

    let mut line = 0;
    let total = results.for_each_batch(
        |batch: &mut Vec<OwnedRow>, row| batch.push(Row::to_owned(*row)),
        |batch| {
            batch.iter().try_for_each(|row| {
                line += 1;
                Ok(write_row(sheet, line, answer, columns, &row.as_row())?)
            })
        },
    )?;
    sheet.autofilter(0, 0, line, columns.names().count() as u16 - 1)?;
    let mut out = BufWriter::new(out);
    workbook.save_to_writer(&mut out)?;
    out.flush()?;
    Ok(total)
}

fn write_row(
    sheet: &mut Worksheet,
    line: u32,
    answer: &Answer,
    columns: &Columns,
    row: &Row<'_>,
) -> Result<(), XlsxError> {
    let set = |items: &mut dyn Iterator<Item = ItemId>| {
        if columns.are_single {
            return items.map(|it| answer.vocabulary.label(it)).collect();
        }
        let mut text = String::new();
        Dialect::BRACES
            .write_set(items.map(|it| in_braces(answer.vocabulary.label(it))), &mut text);
        text
    };
    let sets = [set(&mut row.antecedent_items()), set(&mut row.consequent_items())];
    let mut places = 0..;
    for (text, place) in
        answer.groups[row.group].name.iter().chain(&sets[..columns.sets.len()]).zip(&mut places)
    {
        sheet.write_string(line, place, text)?;
    }
    for (column, place) in columns.numbers.iter().zip(places) {
        match column.of(row.figures).as_float() {
            value if value.is_nan() => continue,
            value if value.is_infinite() => sheet.write_string(line, place, "inf")?,
            value => sheet.write_number(line, place, value)?,
        };
    }
    Ok(())
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Error {
        match error {
            XlsxError::MaxStringLengthExceeded => Error::too_large(
                "a set is longer than the 32,767 characters that a cell holds\n  try: `--format csv` or parquet",
            ),
            XlsxError::IoError(error) => Error::Io(error),
            other => Error::Io(io::Error::other(other.to_string())),
        }
    }
}
