//! Results as a table for a person.

mod cells;
mod layout;

use std::io::Write;

use cobasket_patterns::Answer;
use unicode_width::UnicodeWidthStr;

use crate::results::Results;
use crate::{Error, Format, Style};
pub use layout::{Preview, as_range, lay_out, listed};

pub fn write(answer: &Answer, style: &Style, out: &mut dyn Write) -> Result<u64, Error> {
    let (mut preview, total) = fill(answer, style)?;
    // Lines that the terminal folds are harder to read than a view with a column less.
    for heading in cells::spare_headings(answer, style) {
        let text = preview.clone().text(style.width);
        if style.width.is_some_and(|width| text.lines().any(|line| line.width() > width.into())) {
            preview.remove_column(&heading);
        }
    }
    out.write_all(preview.text(style.width).as_bytes())?;
    Ok(total)
}

/// The cells of the table that `style` would give, whatever its own format.
pub fn preview(answer: &Answer, style: &Style) -> Result<Preview, Error> {
    Ok(fill(answer, &Style { format: Format::Table, ..style.clone() })?.0)
}

fn fill(answer: &Answer, style: &Style) -> Result<(Preview, u64), Error> {
    let (columns, texts) = cells::columns(answer, style);
    let (found, mut rows) = (answer.rows(), Vec::new());
    let total = Results::new(answer, &found, style)?.for_each_batch(
        |batch: &mut Vec<_>, row| batch.push(columns.iter().map(|column| column.1(row)).collect()),
        |batch| {
            rows.extend(batch);
            Ok(())
        },
    )?;
    Ok((Preview { header: columns.into_iter().map(|it| it.0).collect(), texts, rows }, total))
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
