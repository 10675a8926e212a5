//! Weka's ARFF, dense and sparse.

use std::borrow::Cow;

use super::decoded::{self, Decoder, first_line};
use super::text::Text;
use super::{Shape, Source};
use crate::columns::Selection;
use crate::error::{InputError, Result};
use crate::syntax::{RowWriter, escaped};

pub(super) fn is_arff(head: &str) -> bool {
    let mut lines = head.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('%'));
    first.is_some_and(|line| after_keyword(line, "@relation").is_some())
}

fn after_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

pub(super) fn open(mut text: Text) -> Result<Source> {
    let (mut names, mut omitted) = (Vec::new(), Vec::new());
    loop {
        let line = text.read_line()?;
        let line = line.ok_or_else(|| InputError::new("this ARFF file has no @data line"))?;
        if after_keyword(line.trim(), "@data").is_some() {
            let shape = Shape::Columns(names);
            return Ok(decoded::source(text, Arff { omitted }, "ARFF", shape));
        }
        if let Some(declaration) = after_keyword(line.trim(), "@attribute") {
            let attribute = attribute(declaration).map_err(|error| error.at(text.last_place()))?;
            names.push(attribute.0);
            omitted.push(attribute.1);
        }
    }
}

/// An attribute's name, and the value that it has where a sparse row omits it.
fn attribute(declaration: &str) -> Result<(String, String)> {
    let (name, kind) = token(declaration)?;
    let omitted = match kind.trim_start().strip_prefix('{') {
        // Weka would take the one value of `{t}` to be in every row, which no writer means.
        Some(values) => match token(values)? {
            (_, rest) if rest.trim_start().starts_with('}') => "".into(),
            (first, _) => first,
        },
        None if after_keyword(kind.trim(), "relational").is_some() => {
            return Err(InputError::new("a relational attribute cannot be read"));
        }
        None if after_keyword(kind.trim(), "string").is_some() => "".into(),
        None => "0".into(),
    };
    Ok((name.trim().to_owned(), omitted.into_owned()))
}

/// The next name or value, and what follows it. A missing value, `?`, is blank.
fn token(text: &str) -> Result<(Cow<'_, str>, &str)> {
    let text = text.trim_ascii_start();
    if text.starts_with(['\'', '"']) {
        return escaped::read(text);
    }
    let is_end = |byte: u8| byte <= b' ' || matches!(byte, b',' | b'{' | b'}' | b'%');
    let (token, rest) = text.split_at(text.bytes().position(is_end).unwrap_or(text.len()));
    Ok((if token == "?" { "" } else { token }.into(), rest))
}

fn after_separator(text: &str) -> &str {
    let text = text.trim_ascii_start();
    text.strip_prefix(',').unwrap_or(text).trim_ascii_start()
}

struct Arff {
    omitted: Vec<String>,
}

impl Decoder for Arff {
    fn decode(&self, text: &str, _: Option<&Selection>, row: &mut RowWriter) -> Result<usize> {
        let line = first_line(text);
        if line.starts_with('%') {
            return Ok(line.len());
        }
        row.keep_row();
        let rest = match line.strip_prefix('{') {
            Some(entries) => self.decode_sparse(entries, row)?,
            None => self.decode_dense(line, row)?,
        };
        match after_separator(rest).as_bytes() {
            [] | [b'%', ..] => Ok(line.len()),
            [b'{', ..] => Err(InputError::new("a row with a weight cannot be read")),
            _ => Err(self.wrong_width("more")),
        }
    }
}

impl Arff {
    fn decode_dense<'a>(&self, mut rest: &'a str, row: &mut RowWriter) -> Result<&'a str> {
        for column in 0..self.omitted.len() {
            if rest.trim_ascii_start().is_empty() {
                return Err(self.wrong_width("fewer"));
            }
            let value;
            (value, rest) = token(if column == 0 { rest } else { after_separator(rest) })?;
            row.cell(&value);
        }
        Ok(rest)
    }

    fn decode_sparse<'a>(&self, mut rest: &'a str, row: &mut RowWriter) -> Result<&'a str> {
        let mut next = 0;
        loop {
            rest = after_separator(rest);
            if let Some(rest) = rest.strip_prefix('}') {
                self.omitted[next..].iter().for_each(|cell| row.cell(cell));
                return Ok(rest);
            }
            let (index, after_index) = token(rest)?;
            let column = index.parse().ok();
            let Some(column) = column.filter(|c| (next..self.omitted.len()).contains(c)) else {
                let width = self.omitted.len();
                return Err(InputError::quoting(rest, |rest| {
                    format!(
                        "{rest} should be a closing brace, or a rising attribute number below {width}"
                    )
                }));
            };
            let value;
            (value, rest) = token(after_index)?;
            (self.omitted[next..column].iter()).for_each(|cell| row.cell(cell));
            row.cell(&value);
            next = column + 1;
        }
    }

    fn wrong_width(&self, comparison: &str) -> InputError {
        let width = self.omitted.len();
        InputError::new(format!("this row has {comparison} values than the {width} attributes"))
    }
}
