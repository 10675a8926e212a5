//! Results as a table for a person.

use cobasket_common::ItemId;
use cobasket_coordinator::{Itemsets, Vocabulary};
use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, Table, TableComponent, presets,
};

use crate::best::{OwnedItemset, OwnedRule};
use crate::notation::in_braces;
use crate::numbers::{grouped, percent};

pub fn of_itemsets(itemsets: &Itemsets, best: &[OwnedItemset], width: Option<u16>) -> String {
    let rows = best.iter().map(|itemset| {
        vec![
            set(itemsets.vocabulary(), itemset.items.iter().copied()),
            grouped(itemset.count.0),
            percent(itemset.count.0 as f64 / itemsets.baskets().0 as f64),
        ]
    });
    lay_out(&["Items"], &["Baskets", "Support"], rows, width)
}

pub fn of_rules(vocabulary: &Vocabulary, best: &[OwnedRule], width: Option<u16>) -> String {
    let rows = best.iter().map(OwnedRule::as_rule).map(|rule| {
        let counts = rule.counts;
        vec![
            set(vocabulary, rule.antecedent_items()),
            set(vocabulary, rule.consequent_items()),
            format!("{} of {}", grouped(counts.both.0), grouped(counts.antecedent.0)),
            percent(counts.confidence()),
            format!("{:.2}", counts.lift()),
            percent(counts.both.0 as f64 / counts.baskets.0 as f64),
        ]
    });
    lay_out(
        &["Baskets with", "Also have"],
        &["How often", "Confidence", "Lift", "Support"],
        rows,
        width,
    )
}

/// Columns of text, which may wrap, and then columns of numbers, which do not. No rows give no table.
pub fn lay_out(
    texts: &[&str],
    numbers: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    width: Option<u16>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_header([texts, numbers].concat()).add_rows(rows);
    if table.is_empty() {
        return String::new();
    }
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if place > 0 { 2 } else { 0 }, 0));
        if place >= texts.len() {
            column
                .set_constraint(ColumnConstraint::ContentWidth)
                .set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}

fn set(vocabulary: &Vocabulary, items: impl Iterator<Item = ItemId>) -> String {
    items.map(|item| printable(&in_braces(vocabulary.label(item)))).collect::<Vec<_>>().join(", ")
}

/// Spells out control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}
