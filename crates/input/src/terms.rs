//! A file of fuzzy terms: for each column, named triangles and trapezoids.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use toml::Spanned;

use crate::error::{InputError, Result, excerpt};
use crate::label::refuse_zero_in_label;
use crate::limits::check_label;

const MAX_BYTES: u64 = 1 << 20;

const EXAMPLE: &str = "a [COLUMN] line, and under it lines such as tall = [170, 185, inf, inf]";

/// The terms of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnTerms {
    /// The column's name or position.
    pub column: String,
    /// Each term's name and the four corners of its trapezoid, from left to right.
    pub terms: Vec<(String, [f64; 4])>,
}

/// Reads a TOML file with a table for each column.
pub fn read_terms(path: &Path) -> Result<Vec<ColumnTerms>> {
    let (file, mut text) = (crate::without_secrets(path).display().to_string(), String::new());
    if crate::is_url(path) {
        return Err(InputError::new("a file of terms must be on this machine").at(&file));
    }
    File::open(path)
        .and_then(|opened| opened.take(MAX_BYTES + 1).read_to_string(&mut text))
        .map_err(|error| InputError::new(format!("cannot be read: {error}")).at(&file))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(InputError::new("a file of terms has at most 1 MiB").at(&file));
    }
    parse_terms(&text, &file)
}

/// As [`read_terms`], for the text of a file.
pub fn parse_terms(text: &str, file: &str) -> Result<Vec<ColumnTerms>> {
    let place = |span: Range<usize>| {
        let before = text.bytes().take(span.start);
        format!("{file}, line {}", 1 + before.filter(|&byte| byte == b'\n').count())
    };
    let tables: BTreeMap<String, BTreeMap<String, Spanned<Vec<f64>>>> = toml::from_str(text)
        .map_err(|error| {
            InputError::new(error.message().to_owned())
                .at(place(error.span().unwrap_or(0..0)))
                .hint(EXAMPLE)
        })?;
    if tables.is_empty() || tables.values().any(BTreeMap::is_empty) {
        return Err(InputError::new("each column needs at least one term").at(file).hint(EXAMPLE));
    }

    let term = |(name, corners): (String, Spanned<Vec<f64>>)| {
        let corners =
            trapezoid(&name, corners.get_ref()).map_err(|e| e.at(place(corners.span())))?;
        Ok((name.trim().to_owned(), corners))
    };
    let column = |(column, terms): (String, BTreeMap<_, _>)| {
        let mut terms: Vec<(String, [f64; 4])> =
            terms.into_iter().map(term).collect::<Result<_>>()?;
        terms.sort_by(|a, b| a.1.partial_cmp(&b.1).expect("corners are in order"));
        Ok(ColumnTerms { column, terms })
    };
    tables.into_iter().map(column).collect()
}

fn trapezoid(name: &str, corners: &[f64]) -> Result<[f64; 4]> {
    check_label(name).and_then(|()| refuse_zero_in_label(name))?;
    let refuse = |fault: &str| Err(InputError::new(format!("{} {fault}", excerpt(name))));
    let corners @ [a, b, c, d] = match *corners {
        _ if name.trim() != name || name.is_empty() => {
            return refuse("is blank or has outer space");
        }
        [a, b, c] => [a, b, b, c],
        [a, b, c, d] => [a, b, c, d],
        _ => return refuse("needs three numbers for a triangle, or four for a trapezoid"),
    };
    if !(a <= b && b <= c && c <= d) || a == f64::INFINITY || d == f64::NEG_INFINITY {
        return refuse("needs its numbers in rising order");
    }
    // A side that never ends has no slope, so the term is full all along it.
    Ok(match corners {
        _ if b == f64::INFINITY || c == f64::NEG_INFINITY => return refuse("never reaches 1"),
        _ => [a, if a.is_finite() { b } else { a }, if d.is_finite() { c } else { d }, d],
    })
}
