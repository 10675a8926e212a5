//! [`Records`] whose labels are text, as a file.

use std::io::Write;

use arrow_array::ArrayRef;
use arrow_array::cast::AsArray;

use crate::glossary::Form;
use crate::notation::{Dialect, in_braces};
use crate::parquet::ParquetWriter;
use crate::records::{Records, Values};
use crate::xlsx::sheet::{Heading, Sheet, new_workbook, save};
use crate::{Error, Format, ItemKind};

/// Writes `first`, and then the parts that `next` gives, which have the same columns. A workbook
/// has one sheet of this `name`, and any format but Parquet and xlsx is taken for one of lines.
pub fn write_records(
    format: Format,
    name: &str,
    first: Records,
    mut next: impl FnMut() -> Result<Option<Records>, Error>,
    out: &mut (dyn Write + Send),
) -> Result<(), Error> {
    let names = Vec::from_iter(first.columns.iter().map(|it| it.0.clone()));
    let mut for_each = |first, each: &mut dyn FnMut(&Records) -> Result<(), Error>| {
        each(&first)?;
        std::iter::from_fn(|| next().transpose()).try_for_each(|part| each(&part?))
    };
    match format {
        Format::Parquet => {
            let empty =
                first.columns.iter().map(|(name, values)| (&**name, values.to_parquet(0..0)));
            let (mut file, kind) =
                (ParquetWriter::new(out, "results", empty, true)?, first.item_kind);
            for_each(first, &mut |part| {
                Ok(file.write_columns(
                    &Vec::from_iter(part.columns.iter().map(|it| &it.1)),
                    part.rows,
                )?)
            })?;
            Ok(file.finish(kind.map(ItemKind::metadata))?)
        }
        Format::Xlsx => {
            let mut workbook = new_workbook()?;
            let mut sheet =
                Sheet::new(&mut workbook, name, first.columns.iter().map(heading).collect())?;
            for_each(first, &mut |part| fill(&mut sheet, part))?;
            sheet.finish()?;
            save(workbook, out)
        }
        _ => {
            let labels = first.columns.iter().flat_map(|it| match &it.1 {
                Values::Sets(labels, _) => Some(labels.as_string::<i32>().iter().flatten()),
                _ => None,
            });
            let dialect = Dialect::new(format, labels.flatten());
            out.write_all(dialect.header(names.iter().map(String::as_str)).as_bytes())?;
            for_each(first, &mut |part| {
                (0..part.rows)
                    .try_for_each(|row| Ok(out.write_all(line(dialect, part, row).as_bytes())?))
            })
        }
    }
}

fn label(labels: &ArrayRef, code: u32) -> &str {
    labels.as_string::<i32>().value(code as usize)
}

fn heading((name, values): &(String, Values)) -> Heading {
    match values {
        Values::Labels(labels, codes) => {
            Heading::text(name, codes.iter().map(|&it| label(labels, it).len()).max().unwrap_or(0))
        }
        Values::Sets(..) => Heading::text(name, usize::MAX),
        Values::Counts(_) => Heading::number(name, Form::Whole),
        Values::Measures(_) if ["support", "confidence"].contains(&&**name) => {
            Heading::number(name, Form::Share)
        }
        Values::Measures(_) => Heading::number(name, Form::Ratio),
    }
}

fn fill(sheet: &mut Sheet<'_>, records: &Records) -> Result<(), Error> {
    for row in 0..records.rows {
        sheet.start_row();
        for (column, (_, values)) in (0..).zip(&records.columns) {
            match values {
                Values::Labels(labels, codes) => sheet.put_text(column, label(labels, codes[row])),
                Values::Sets(labels, sets) => {
                    let (mut text, own) = (String::new(), sets.get(row).iter());
                    Dialect::BRACES
                        .write_set(own.map(|&it| in_braces(label(labels, it))), &mut text);
                    sheet.put_text(column, &text)
                }
                Values::Counts(counts) => sheet.put_number(column, counts[row] as f64),
                Values::Measures(values) => sheet.put_number(column, values[row]),
            }?;
        }
    }
    Ok(())
}

/// Its measures must be finite.
fn line(dialect: Dialect, records: &Records, row: usize) -> String {
    let (start, between, end) = dialect.line_marks();
    let mut text = start.to_owned();
    for (place, (name, values)) in records.columns.iter().enumerate() {
        text.extend((place > 0).then_some(between));
        text += &dialect.key(name);
        match values {
            Values::Labels(labels, codes) => text += &dialect.spell_cell(label(labels, codes[row])),
            Values::Sets(labels, sets) => dialect.write_set(
                sets.get(row).iter().map(|&it| dialect.spell_label(label(labels, it))),
                &mut text,
            ),
            Values::Counts(counts) => text += itoa::Buffer::new().format(counts[row]),
            Values::Measures(values) => text += zmij::Buffer::new().format(values[row]),
        }
    }
    text + end
}
