//! Spells the options in a message as keywords: `--min-count 5` becomes `min_count=5`.

use std::fmt::Display;

use cobasket_common::printable_lines;
use cobasket_core::{Error, Hint, Message, Piece};
use pyo3::prelude::*;

pyo3::import_exception!(cobasket._errors, InputError);
pyo3::import_exception!(cobasket._errors, RunError);

/// The keywords that are `True` or `False`.
const FLAGS: [&str; 15] = [
    "all",
    "apart",
    "closed",
    "count_only",
    "fill",
    "fill_down",
    "fold_case",
    "fuzzy",
    "header",
    "insecure",
    "maximal",
    "no_header",
    "non_redundant",
    "plain_items",
    "shared_storage",
];

pub fn raise(error: Error) -> PyErr {
    match error {
        Error::Input(message) => InputError::new_err(spell(&message)),
        other => RunError::new_err(spell(&other.message())),
    }
}

pub fn spell(message: &Message) -> String {
    let spell = |piece: &Piece| match piece {
        Piece::Options(hint) => keywords(hint),
        Piece::Command(command) => {
            format!("cobasket.{}()", command.split(' ').next().unwrap_or_default())
        }
        other => other.to_string(),
    };
    printable_lines(&message.pieces().iter().map(spell).collect::<String>())
}

/// As Python source. All of the users' text that a hint holds is quoted here.
fn keywords(hint: &Hint) -> String {
    let mut all: Vec<(String, Vec<String>)> = Vec::new();
    for (name, value) in hint.options() {
        // A name can come from a worker.
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = if name == "from" { name + "_" } else { name };
        let value =
            value.map(literal).or_else(|| FLAGS.contains(&&*name).then(|| "True".to_owned()));
        match all.iter_mut().find(|known| known.0 == name) {
            Some((_, values)) => values.extend(value),
            None => all.push((name, Vec::from_iter(value))),
        }
    }
    let keyword = |(name, values): (String, Vec<String>)| match &values[..] {
        [] => name,
        [value] => format!("{name}={value}"),
        _ => format!("{name}=[{}]", values.join(", ")),
    };
    all.into_iter().map(keyword).collect::<Vec<_>>().join(", ")
}

/// A placeholder stands bare, and so does a number that Python would spell the same.
fn literal(value: &str) -> String {
    let is_number = value.parse::<u64>().is_ok_and(|it| it.to_string() == value)
        || value
            .parse::<f64>()
            .is_ok_and(|it| (1e-4..1e9).contains(&it) && it.to_string() == value);
    if is_number || ["COL", "DIR", "FILE", "N", "WORD"].contains(&value) {
        value.to_owned()
    } else {
        serde_json::Value::from(value).to_string()
    }
}

pub fn unreadable(error: impl Display) -> PyErr {
    raise(Error::input(format!("the data cannot be read: {error}")))
}
