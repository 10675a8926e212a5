//! Results as a workbook: the data for programs, the findings for people, and how they were made.

pub mod sheet;

use std::io::Write;

use cobasket_common::{ItemId, counted, grouped};
use cobasket_patterns::{Answer, OwnedRow, Row};
use rust_xlsxwriter::{Format, FormatAlign, Workbook, XlsxError};

use crate::columns::{Column, Columns};
use crate::glossary::{self, Form, Term};
use crate::notation::{Dialect, in_braces};
use crate::report::{describe, group_namer, side_names, title, uninteresting_rules};
use crate::results::Results;
use crate::table::capitalised;
use crate::{Error, Provenance, Style};
use sheet::{Heading, Sheet, new_workbook, save};

/// Nobody reads more, and the sheet of data has them all.
const MOST_FINDINGS: usize = 10_000;

pub fn write(
    answer: &Answer,
    style: &Style,
    provenance: &Provenance,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    let mut workbook = new_workbook()?;
    let total = write_data(&mut workbook, answer, style)?;
    let (columns, sides) = (glossary::columns(answer, style), side_names(answer, provenance));
    let (terms, columns): (Vec<_>, Vec<_>) =
        glossary::terms(answer, style, &columns, sides.as_ref()).into_iter().unzip();
    let shown = write_findings(&mut workbook, answer, style, provenance, &terms, &columns)?;

    let (noun, order) = (answer.query.noun(), style.sort.unwrap_or(answer.query.usual_order()));
    let kept = style.limit.map_or(total, |limit| total.min(limit as u64));
    let order = if order.name() == "p" {
        "the surest first".to_owned()
    } else {
        format!("best first by {order}")
    };
    let findings = match shown < total {
        true => format!("The first {} of {}, {order}", grouped(shown), counted(total, noun)),
        false => format!("{}, {order}", counted(total, noun)),
    };
    let baskets = match sides {
        Some(_) => answer.groups.iter().map(|side| side.baskets).sum(),
        None => answer.baskets,
    };
    let mut facts = vec![
        ("Findings".to_owned(), findings),
        (capitalised(noun) + "s", format!("{}, for programs", counted(kept, "row"))),
        ("Baskets".to_owned(), grouped(baskets.0)),
    ];
    facts.extend(describe(answer, provenance, uninteresting_rules(answer, total)?));
    write_method(&mut workbook, &title(answer, provenance), &facts, &terms)?;
    save(workbook, out).map(|()| total)
}

/// The columns and the order of CSV.
fn write_data<'a>(
    workbook: &mut Workbook,
    answer: &'a Answer,
    style: &Style,
) -> Result<u64, Error> {
    let (columns, rows) = (Columns::new(answer, style), answer.rows());
    let results = Results::new(answer, &rows, style)?;
    let texts = columns.names().count() - columns.numbers.len();
    let text =
        |name| Heading::text(name, if columns.sets.contains(&name) { usize::MAX } else { 0 });
    let numbers =
        columns.numbers.iter().map(|column| Heading::number(&column.name, Form::of(column)));
    let headings = columns.names().take(texts).map(text).chain(numbers).collect();
    let mut sheet = Sheet::new(workbook, &(capitalised(answer.query.noun()) + "s"), headings)?;
    let spell = |labels: &mut dyn Iterator<Item = &'a str>| {
        let mut text = String::new();
        match columns.are_single {
            true => text.extend(labels),
            false => Dialect::BRACES.write_set(labels.map(in_braces), &mut text),
        }
        text
    };
    let add = |batch: &mut Vec<OwnedRow>, row: &Row<'_>| batch.push(Row::to_owned(*row));
    let total = results.for_each_batch(add, |batch| {
        batch.iter().try_for_each(|row| {
            let numbers = columns.numbers.iter().map(|column| column.of(&row.figures).as_float());
            Ok(sheet.add(&texts_of(answer, row, str::to_owned, spell), numbers)?)
        })
    })?;
    Ok(sheet.finish().map(|_| total)?)
}

/// The best results under plain headings. Returns their number.
fn write_findings<'a>(
    workbook: &mut Workbook,
    answer: &'a Answer,
    style: &Style,
    provenance: &Provenance,
    terms: &[Term],
    columns: &[&Column],
) -> Result<u64, Error> {
    let most = style.limit.map_or(MOST_FINDINGS, |limit| limit.min(MOST_FINDINGS));
    let best: Vec<OwnedRow> = answer.rows().sorted(style.sort, most)?.collect::<Result<_, _>>()?;
    let spell = |labels: &mut dyn Iterator<Item = &'a str>| Vec::from_iter(labels).join(" + ");
    let name_group = group_namer(answer, provenance);
    let texts = Vec::from_iter(best.iter().map(|row| texts_of(answer, row, &name_group, spell)));
    let group = answer
        .is_grouped()
        .then(|| capitalised(provenance.group_noun.as_deref().unwrap_or("group")));
    let names =
        group.as_deref().into_iter().chain(glossary::headings_of_sets(answer).iter().copied());
    let longest =
        |place: usize| texts.iter().map(|row| row[place].chars().count()).max().unwrap_or(0);
    let headings = names.enumerate().map(|(place, name)| Heading::text(name, longest(place)));
    let headings = headings.chain(terms.iter().map(|term| Heading::number(&term.title, term.form)));
    let mut sheet = Sheet::new(workbook, "Findings", headings.collect())?;
    for (row, texts) in best.iter().zip(&texts) {
        sheet.add(texts, columns.iter().map(|column| column.of(&row.figures).as_float()))?;
    }
    sheet.finish()?.set_active(true);
    Ok(best.len() as u64)
}

/// A row's group if it has one, and its one or two sets.
fn texts_of<'a>(
    answer: &'a Answer,
    row: &OwnedRow,
    name_group: impl Fn(&str) -> String,
    spell: impl Fn(&mut dyn Iterator<Item = &'a str>) -> String,
) -> Vec<String> {
    let (row, label) = (row.as_row(), |item: ItemId| answer.vocabulary.label(item));
    let consequent =
        (!row.consequent.is_empty()).then(|| spell(&mut row.consequent_items().map(label)));
    let group = answer.groups[row.group].name.as_deref().map(name_group);
    group
        .into_iter()
        .chain([spell(&mut row.antecedent_items().map(label))])
        .chain(consequent)
        .collect()
}

fn write_method(
    workbook: &mut Workbook,
    title: &str,
    facts: &[(String, String)],
    terms: &[Term],
) -> Result<(), XlsxError> {
    let sheet = workbook.add_worksheet().set_name("Method")?.set_screen_gridlines(false);
    sheet
        .set_column_width(0, 28)?
        .set_column_width(1, 100)?
        .set_landscape()
        .set_print_fit_to_pages(1, 0);
    let plain = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    let (bold, large) = (plain.clone().set_bold(), Format::new().set_bold().set_font_size(14));
    sheet.write_string_with_format(0, 0, title, &large)?;
    sheet.write_string(1, 0, "Counted by cobasket over every basket, with no sampling. Items that go together need not cause each other.")?;
    let facts = Vec::from_iter(facts.iter().map(|(heading, text)| (heading, text)));
    let meanings = Vec::from_iter(terms.iter().map(|term| (&term.title, &term.meaning)));
    let mut line = 1;
    for (part, entries) in [("How this was made", facts), ("What the columns mean", meanings)] {
        line += 2;
        sheet.write_string_with_format(line, 0, part, &large)?;
        for (heading, text) in entries {
            line += 1;
            sheet
                .write_string_with_format(line, 0, heading, &bold)?
                .write_string_with_format(line, 1, text, &plain)?;
        }
    }
    Ok(())
}
