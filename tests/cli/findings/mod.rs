//! Expected counts, customers and value; `pairs` and `compare`; the view on a terminal.

mod cases;
mod chance;
mod known;
mod properties;
mod receipts;
mod sales;
mod view;

use serde_json::Value;

use crate::support::Folder;

/// The rows that a command gives.
#[track_caller]
fn rows(folder: &Folder, command: &str) -> Vec<Value> {
    parsed(&folder.run(&format!("{command} --format jsonl")).ok())
}

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A row's group and sides, as in `north: a,b>c`.
fn name(row: &Value) -> String {
    let side = |key: &str| match &row[key] {
        Value::Array(items) => {
            Some(Vec::from_iter(items.iter().filter_map(Value::as_str)).join(","))
        }
        other => other.as_str().map(str::to_owned),
    };
    let sides = ["items", "item", "other", "antecedent", "consequent"].map(side);
    side("group").map(|it| it + ": ").unwrap_or_default()
        + &Vec::from_iter(sides.into_iter().flatten()).join(">")
}

fn names(rows: &[Value]) -> Vec<String> {
    rows.iter().map(name).collect()
}

/// Checks some numbers of the row of this name, each to within `slack`.
#[track_caller]
fn assert_figures(rows: &[Value], wanted: &str, figures: &[(&str, f64)], slack: f64) {
    let row = rows.iter().find(|row| name(row) == wanted).unwrap_or_else(|| panic!("no {wanted}"));
    for &(column, figure) in figures {
        assert!((row[column].as_f64().unwrap() - figure).abs() <= slack, "{column} of {row}");
    }
}
