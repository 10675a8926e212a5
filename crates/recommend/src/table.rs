//! Suggestions as a table for a person.

use std::io::Write;

use cobasket_common::{grouped, printable};
use cobasket_input::{NamedBasket, NamedBatch, NamedReader};
use cobasket_output::{Preview, listed, percent};

use crate::index::Index;
use crate::{Error, Recommender, Style, Suggestion, Totals};

pub fn write(
    recommender: &Recommender,
    baskets: &mut NamedReader,
    style: Style,
    out: &mut dyn Write,
) -> Result<Totals, Error> {
    let mut table = TableBuilder::new(recommender, style);
    while !table.totals.is_cut_short
        && let Some(batches) = baskets.next_batches()?
    {
        table.add(&batches, &*recommender.index_for(&batches, style)?);
    }
    let (preview, totals) = table.finish();
    out.write_all(preview.text(style.width).as_bytes())?;
    Ok(totals)
}

/// A table that takes baskets until it is full.
pub struct TableBuilder<'a> {
    recommender: &'a Recommender,
    style: Style,
    rows: Vec<Vec<String>>,
    totals: Totals,
}

impl<'a> TableBuilder<'a> {
    pub fn new(recommender: &'a Recommender, style: Style) -> Self {
        TableBuilder { recommender, style, rows: Vec::new(), totals: Totals::default() }
    }

    pub fn add(&mut self, batches: &[NamedBatch], index: &Index) {
        let mut search = self.recommender.search(index, self.style);
        for basket in batches.iter().flat_map(|batch| batch.baskets()) {
            if self.rows.len() >= self.style.table_rows {
                self.totals.is_cut_short = true;
                return;
            }
            let suggestions = self.recommender.suggest(basket, &mut search, &mut self.totals);
            self.rows.extend(suggestions.map(|it| row(self.recommender, basket, &it)));
        }
    }

    pub fn finish(self) -> (Preview, Totals) {
        let header = ["Basket", "Add", "Because it has", "Confidence", "Lift", "Count"];
        (
            Preview { header: header.map(String::from).into(), texts: 3, rows: self.rows },
            self.totals,
        )
    }
}

fn row(recommender: &Recommender, basket: NamedBasket<'_>, suggestion: &Suggestion) -> Vec<String> {
    let (shown, rule) = (recommender.items.shown(), suggestion.rule);
    let name = match basket.group() {
        _ if suggestion.rank > 1 => String::new(),
        Some(group) => format!("{} ({group})", basket.name()),
        None => basket.name().into_owned(),
    };
    let antecedent = suggestion.antecedent.iter();
    vec![
        printable(&name),
        printable(&shown[suggestion.item as usize]),
        match suggestion.antecedent {
            [] => "(a best seller)".to_owned(),
            _ => listed(antecedent.map(|&item| shown[item as usize].as_str())),
        },
        percent(rule.confidence),
        format!("{:.2}", rule.lift),
        grouped(rule.count),
    ]
}
