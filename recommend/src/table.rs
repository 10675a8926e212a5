//! Suggestions as a table for a person.

use std::io::Write;

use cobasket_input::{NamedBasket, NamedReader};
use cobasket_output::{grouped, lay_out, listed, percent, printable};

use crate::{Error, Recommender, Style, Suggestion, Tally};

pub fn write(
    recommender: &Recommender,
    baskets: &mut NamedReader,
    style: Style,
    out: &mut dyn Write,
) -> Result<Tally, Error> {
    let (mut search, mut tally, mut rows) = (recommender.search(style), Tally::default(), vec![]);
    'filling: while let Some(batches) = baskets.next_batches()? {
        for basket in batches.iter().flat_map(|batch| batch.baskets()) {
            if rows.len() >= style.table_rows {
                tally.is_cut_short = true;
                break 'filling;
            }
            let suggestions = recommender.suggest(basket, &mut search, &mut tally);
            rows.extend(suggestions.map(|suggestion| row(recommender, basket, &suggestion)));
        }
    }
    let header = ["Basket", "Add", "Because it has", "Confidence", "Lift", "Count"];
    out.write_all(lay_out(header, 3, rows, style.width).as_bytes())?;
    Ok(tally)
}

fn row(recommender: &Recommender, basket: NamedBasket<'_>, suggestion: &Suggestion) -> Vec<String> {
    let (shown, rule) = (recommender.items.shown(), suggestion.rule);
    let name = match basket.group() {
        _ if suggestion.rank > 1 => String::new(),
        Some(group) => format!("{} ({group})", basket.name()),
        None => basket.name().into_owned(),
    };
    let antecedent = recommender.rules.antecedent(rule).iter();
    vec![
        printable(&name),
        printable(&shown[suggestion.item as usize]),
        listed(antecedent.map(|&item| shown[item as usize].as_str())),
        percent(rule.confidence),
        format!("{:.2}", rule.lift),
        grouped(rule.count),
    ]
}
