//! Writes itemsets and rules as tables and files.

mod best;
mod destination;
mod format;
mod itemset_lines;
mod notation;
mod numbers;
mod ordered;
mod rule_lines;
mod table;
mod text;

use std::io::{self, Write};
use std::ops::ControlFlow;

use cobasket_coordinator::{Itemsets, Rules};

pub use destination::{Destination, remove_unfinished_files};
pub use format::Format;
pub use notation::in_braces;
pub use numbers::{counted, grouped, percent};
pub use ordered::write_in_order;
pub use table::{lay_out, printable};

use itemset_lines::ItemsetLines;
use notation::Notation;
use rule_lines::RuleLines;

/// The lines of this many itemsets stay in cache between formatting and writing.
const ITEMSETS_IN_A_PART: u64 = 4096;

/// A table is laid out in memory, and is for people to read.
const MAX_TABLE_ROWS: usize = 100_000;

/// Why results were not written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format cannot hold the answer.
    #[error("{0}")]
    TooLong(String),
}

/// How to write results.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// The format.
    pub format: Format,
    /// Write only this many of the best, best first.
    pub limit: Option<usize>,
    /// The columns that a table may take up, if they are limited.
    pub width: Option<u16>,
}

impl Style {
    /// How many of the best results to collect, or `None` to stream them all.
    fn best(&self) -> Option<usize> {
        match self.format {
            Format::Table => Some(self.limit.unwrap_or(usize::MAX).min(MAX_TABLE_ROWS + 1)),
            _ => self.limit,
        }
    }
}

fn check_table(rows: usize) -> Result<(), Error> {
    if rows > MAX_TABLE_ROWS {
        let most = grouped(MAX_TABLE_ROWS as u64);
        return Err(Error::TooLong(format!(
            "a table holds at most {most} rows\n  try: --limit 100, or --format csv"
        )));
    }
    Ok(())
}

/// Writes the itemsets, and returns how many there are, written or not.
pub fn write_itemsets(
    itemsets: &Itemsets,
    style: Style,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    let parts = itemsets.parts(ITEMSETS_IN_A_PART);
    let best = style.best().map(|limit| best::itemsets(itemsets, &parts, limit));
    let Some(notation) = Notation::new(style.format, itemsets.vocabulary()) else {
        let best = best.unwrap_or_default();
        check_table(best.len())?;
        out.write_all(table::of_itemsets(itemsets, &best, style.width).as_bytes())?;
        return Ok(itemsets.total());
    };

    out.write_all(notation.header(&notation::ITEMSET_COLUMNS).as_bytes())?;
    let lines = || ItemsetLines::new(&notation, itemsets.baskets());
    match best {
        None => write_in_order(parts.len(), out, lines, |lines, part, sink| {
            lines.write_part(&parts[part], sink)
        })?,
        Some(best) => write_in_order(
            best.len().div_ceil(SORTED_IN_A_PART),
            out,
            lines,
            |lines, part, sink| {
                nth_part(&best, part)
                    .iter()
                    .for_each(|itemset| lines.write(&itemset.items, itemset.count, sink));
            },
        )?,
    }
    Ok(itemsets.total())
}

/// Writes the rules, and returns how many there are, written or not.
pub fn write_rules(
    rules: &Rules<'_>,
    style: Style,
    out: &mut (dyn Write + Send),
) -> Result<u64, Error> {
    let vocabulary = rules.itemsets().vocabulary();
    let best = style.best().map(|limit| best::rules(rules, limit));
    let Some(notation) = Notation::new(style.format, vocabulary) else {
        let (best, total) = best.unwrap_or_default();
        check_table(best.len())?;
        out.write_all(table::of_rules(vocabulary, &best, style.width).as_bytes())?;
        return Ok(total);
    };

    out.write_all(notation.header(&notation::RULE_COLUMNS).as_bytes())?;
    let lines = || RuleLines::new(&notation);
    let Some((best, total)) = best else {
        let total = std::sync::atomic::AtomicU64::new(0);
        write_in_order(rules.parts(), out, lines, |lines, part, sink| {
            let mut written = 0;
            rules.visit(part, |rule| {
                written += 1;
                lines.write(rule, sink);
                if sink.has_failed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            total.fetch_add(written, std::sync::atomic::Ordering::Relaxed);
        })?;
        return Ok(total.into_inner());
    };
    write_in_order(best.len().div_ceil(SORTED_IN_A_PART), out, lines, |lines, part, sink| {
        nth_part(&best, part).iter().for_each(|rule| lines.write(&rule.as_rule(), sink));
    })?;
    Ok(total)
}

const SORTED_IN_A_PART: usize = 2048;

fn nth_part<T>(results: &[T], part: usize) -> &[T] {
    results.chunks(SORTED_IN_A_PART).nth(part).unwrap_or_default()
}
