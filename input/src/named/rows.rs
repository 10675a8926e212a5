//! Names baskets that are each one row.

use super::NamedBatch;
use crate::chunk::{Chunk, Lines};
use crate::error::Result;
use crate::limits::check_label;
use crate::opener::Reading;
use crate::plan::{GroupLabels, Item};
use crate::syntax::{Syntax, Unit, trim};

pub(super) fn parse(reading: &Reading, chunk: &Chunk) -> Result<NamedBatch> {
    let Reading { origin, plan, id, .. } = reading;
    // Braces and JSON may put any number of baskets on a line.
    let is_counted = matches!(origin.syntax, Syntax::Braces | Syntax::Numbered(Unit::Line));
    let mut batch = NamedBatch { file: origin.file.clone(), ..NamedBatch::default() };
    let mut groups = plan.grouping.as_ref().map(GroupLabels::new);
    let mut lines = Lines::new(&chunk.bytes, chunk.first_line);
    let (mut scratch, mut records) = (String::new(), 0);
    origin.scan(&chunk.bytes, chunk.first_line, |text| {
        origin.syntax.for_each_row(text, |row| {
            records += 1;
            if !plan.admits(row, origin.syntax)? {
                return Ok(());
            }
            plan.for_each_item(row, &mut scratch, |item| {
                let label = match item {
                    Item::Label(label) => trim(label),
                    Item::Number { column, value, .. } => &format!("{}={value}", plan.name(column)),
                };
                match label {
                    "" => Ok(()),
                    label => check_label(label).map(|()| batch.labels.push(label)),
                }
            })?;
            if let Some(groups) = &mut groups {
                batch.labels.push(groups.of(row)?.0);
            }
            let place = if is_counted { records } else { origin.line_at(&mut lines, row.offset) };
            batch.end_basket(id.map_or("", |column| row.get(column)), place);
            Ok(())
        })
    })?;
    Ok(NamedBatch { records: is_counted.then_some(records), ..batch })
}
