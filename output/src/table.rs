//! Results as a table for a person.

use std::io::Write;

use cobasket_common::ItemId;
use cobasket_coordinator::{Answer, Figures, Measure, Row};
use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, Table, TableComponent, presets,
};

use crate::notation::in_braces;
use crate::numbers::{amount, percent, rounded};
use crate::results::Results;
use crate::{Error, Style};

pub fn write(
    answer: &Answer,
    style: &Style,
    results: Results<'_, '_>,
    out: &mut dyn Write,
) -> Result<u64, Error> {
    let are_rules = answer.query.rules.is_some();
    let (sets, count, usual): (&[&str], _, &[_]) = match are_rules {
        true => {
            (&["Baskets with", "Also have"], "How often", &[Measure::Confidence, Measure::Lift])
        }
        false => (&["Items"], "Baskets", &[]),
    };
    // Beside its groups' figure stands the chain's, to show what is special to the group.
    let compared = answer.is_grouped().then_some(if are_rules {
        Measure::Confidence
    } else {
        Measure::Support
    });
    let mut measures = Vec::new();
    let support = (!(are_rules && answer.is_grouped())).then_some(Measure::Support);
    for measure in
        usual.iter().copied().chain(support).chain(style.sort).chain(style.measures.iter().copied())
    {
        if measure != Measure::Count && !measures.contains(&measure) {
            measures.push(measure);
        }
    }

    let mut header: Vec<String> = answer
        .is_grouped()
        .then_some("Group")
        .iter()
        .chain(sets)
        .map(|&name| name.to_owned())
        .collect();
    let texts = header.len();
    header.push(count.to_owned());
    for &measure in &measures {
        header.push(measure.name()[..1].to_uppercase() + &measure.name()[1..]);
        header.extend((Some(measure) == compared).then(|| "In chain".to_owned()));
    }
    let amount = |count| amount(count, answer.query.unit());
    let cells =
        |row: &Row<'_>| {
            let counts = row.figures.counts;
            let mut cells: Vec<String> =
                answer.groups[row.group].name.iter().map(|name| printable(name)).collect();
            cells.push(set(answer, row.antecedent_items()));
            match are_rules {
                true => cells.extend([
                    set(answer, row.consequent_items()),
                    format!("{} of {}", amount(counts.both), amount(counts.antecedent)),
                ]),
                false => cells.push(amount(counts.both)),
            }
            for &measure in &measures {
                cells.push(shown(measure, row.figures));
                cells.extend((Some(measure) == compared).then(|| {
                    shown(measure, &Figures { counts: row.figures.chain, ..*row.figures })
                }));
            }
            cells
        };

    let mut rows = Vec::new();
    let total = results.for_each_batch(
        |batch: &mut Vec<_>, row| batch.push(cells(row)),
        |batch| {
            rows.extend(batch);
            Ok(())
        },
    )?;
    out.write_all(lay_out(header, texts, rows, style.width).as_bytes())?;
    Ok(total)
}

fn shown(measure: Measure, figures: &Figures) -> String {
    match measure {
        Measure::Support | Measure::Confidence => percent(measure.of(figures)),
        _ => rounded(measure.of(figures)),
    }
}

/// The first `texts` columns may wrap; the rest are numbers. No rows give no table.
pub fn lay_out<H: ToString>(
    header: impl IntoIterator<Item = H>,
    texts: usize,
    rows: Vec<Vec<String>>,
    width: Option<u16>,
) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_header(header.into_iter().map(|name| name.to_string())).add_rows(rows);
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if place > 0 { 2 } else { 0 }, 0));
        if place >= texts {
            column
                .set_constraint(ColumnConstraint::ContentWidth)
                .set_cell_alignment(CellAlignment::Right);
        } else {
            // A set wraps between its labels, not inside one.
            column.set_delimiter(',');
        }
    }
    table.trim_fmt() + "\n"
}

fn set(answer: &Answer, items: impl Iterator<Item = ItemId>) -> String {
    items
        .map(|item| printable(&in_braces(answer.vocabulary.label(item))))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Spells out control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
