//! A sheet of text and then numbers, under a frozen header with filters. Text goes into string cells,
//! which are never run as formulas.

use std::io::{self, BufWriter, Write};

use cobasket_memory::Folder;
use rust_xlsxwriter::{
    DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError,
};

use crate::Error;
use crate::glossary::Form;

/// In characters. Longer text wraps.
const WIDEST: usize = 48;

/// What a heading needs besides its text, for its filter's button.
const BUTTON: usize = 4;

pub struct Heading {
    text: String,
    width: usize,
    format: Format,
    is_number: bool,
}

impl Heading {
    /// For text of up to this many characters.
    pub fn text(text: &str, longest: usize) -> Heading {
        // Capitals are wider than the digit that a width is measured in.
        let width = longest.saturating_add(longest / 4).min(WIDEST);
        Heading::new(text, width, Format::new().set_text_wrap())
    }

    pub fn number(text: &str, form: Form) -> Heading {
        let (pattern, width) = match form {
            Form::Whole => ("#,##0", 14),
            Form::Estimate => ("[<1]0.00;#,##0.0", 14),
            Form::Count | Form::Ratio => ("#,##0.00", 14),
            Form::Money => ("#,##0.00", 17),
            Form::Share => ("[=0]0.0%;[<0.01]0.000%;0.0%", 12),
            Form::Change => ("+0.0%;-0.0%;0.0%", 12),
            Form::Small => ("[<0.001]0.0E+00;0.000", 12),
        };
        let format = flush_right(Format::new().set_num_format(pattern));
        Heading { is_number: true, ..Heading::new(text, width, format) }
    }

    fn new(text: &str, width: usize, format: Format) -> Heading {
        let width = width.max(text.chars().count().min(WIDEST) + BUTTON);
        Heading {
            text: text.to_owned(),
            width,
            format: format.set_align(FormatAlign::Top),
            is_number: false,
        }
    }
}

/// Numbers and their headings end at one edge, short of the filter's button.
fn flush_right(format: Format) -> Format {
    format.set_align(FormatAlign::Right).set_indent(2)
}

/// It goes to disk as it is written.
pub struct Sheet<'w> {
    sheet: &'w mut Worksheet,
    columns: u16,
    rows: u32,
}

impl<'w> Sheet<'w> {
    pub fn new(
        workbook: &'w mut Workbook,
        name: &str,
        headings: Vec<Heading>,
    ) -> Result<Self, XlsxError> {
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet.set_name(name)?.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
        sheet.set_landscape().set_print_fit_to_pages(1, 0);
        let header = Format::new().set_bold().set_background_color(0xE2F0F1);
        for (column, Heading { text, width, format, is_number }) in (0..).zip(&headings) {
            sheet.set_column_width(column, *width as f64)?.set_column_format(column, format)?;
            let header = if *is_number { flush_right(header.clone()) } else { header.clone() };
            sheet.write_string_with_format(0, column, text, &header)?;
        }
        Ok(Sheet { sheet, columns: headings.len() as u16, rows: 0 })
    }

    pub fn add(
        &mut self,
        texts: &[String],
        numbers: impl Iterator<Item = f64>,
    ) -> Result<(), XlsxError> {
        self.start_row();
        (0..).zip(texts).try_for_each(|(column, text)| self.put_text(column, text))?;
        (texts.len() as u16..).zip(numbers).try_for_each(|(column, it)| self.put_number(column, it))
    }

    pub fn start_row(&mut self) {
        self.rows += 1;
    }

    pub fn put_text(&mut self, column: u16, text: &str) -> Result<(), XlsxError> {
        self.sheet.write_string(self.rows, column, text).map(drop)
    }

    pub fn put_number(&mut self, column: u16, number: f64) -> Result<(), XlsxError> {
        match number {
            _ if number.is_nan() => Ok(()),
            _ if number.is_infinite() => self.put_text(column, "inf"),
            _ => self.sheet.write_number(self.rows, column, number).map(drop),
        }
    }

    pub fn finish(self) -> Result<&'w mut Worksheet, XlsxError> {
        self.sheet.autofilter(0, 0, self.rows, self.columns - 1)
    }
}

pub fn new_workbook() -> Result<Workbook, Error> {
    let mut workbook = Workbook::new();
    // A fixed date, so that the same results are the same bytes.
    workbook.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
    );
    workbook.set_tempdir(Folder::choose().map_err(cobasket_common::Error::from)?.path())?;
    Ok(workbook)
}

pub fn save(mut workbook: Workbook, out: &mut (dyn Write + Send)) -> Result<(), Error> {
    let mut out = BufWriter::new(out);
    workbook.save_to_writer(&mut out)?;
    Ok(out.flush()?)
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Error {
        match error {
            XlsxError::MaxStringLengthExceeded => Error::too_large(
                "a set is longer than the 32,767 characters that a cell holds\n  try: `--format csv` or parquet",
            ),
            XlsxError::RowColumnLimitError => Error::too_large(
                "a sheet holds at most 1,048,575 rows\n  try: `--format csv` or parquet",
            ),
            XlsxError::IoError(error) => Error::Io(error),
            other => Error::Io(io::Error::other(other.to_string())),
        }
    }
}
