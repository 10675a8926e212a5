//! JSON and JSON Lines: records that are lists of items, or objects whose keys are columns.

use std::borrow::Cow;
use std::fmt;

use foldhash::HashMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::decoded::{self, Decoder, SAMPLE_BYTES};
use super::text::Text;
use super::{HEAD_BYTES, Shape, Source};
use crate::columns::Selection;
use crate::error::{InputError, Result, excerpt};
use crate::syntax::{RowWriter, escaped};

pub(super) fn is_json(head: &str, extension: &str) -> bool {
    let has_key = || {
        let key = head.strip_prefix('{')?.trim_start();
        let (_, rest) = escaped::read(key).ok().filter(|_| key.starts_with('"'))?;
        Some(rest.trim_start().starts_with(':'))
    };
    matches!(extension, "json" | "jsonl" | "ndjson")
        || (head.starts_with('[') && !matches!(extension, "csv" | "tsv"))
        || has_key() == Some(true)
}

pub(super) fn open(mut text: Text) -> Result<Source> {
    let head = text.peek(HEAD_BYTES)?;
    let mut marks = (head.iter().enumerate()).filter(|(_, byte)| !byte.is_ascii_whitespace());
    // In a document, the first bracket holds the records; in JSON Lines, it starts one.
    let (is_document, start, first) = match [marks.next(), marks.next(), marks.next()] {
        [Some((at, b'[')), Some((_, &first @ (b'[' | b'{'))), _] => (true, at + 1, first),
        [Some((at, b'[')), Some((_, b']')), None] => (true, at + 1, b'['),
        [Some((_, &first @ (b'[' | b'{'))), ..] => (false, 0, first),
        _ => {
            return Err(InputError::new("this is not JSON: it starts with neither [ nor {"));
        }
    };
    text.skip(start);
    let mut json = Json { is_document, columns: None };
    let mut shape = Shape::Lists;
    if first == b'{' {
        let sample = text.sample(SAMPLE_BYTES, |bytes| json.last_record_end(bytes))?;
        let names = keys(&String::from_utf8_lossy(&sample.bytes));
        json.columns = Some(names.iter().cloned().zip(0..).collect());
        shape = Shape::Columns(names.iter().map(|name| name.trim().to_owned()).collect());
    }
    let format = if is_document { "JSON" } else { "JSON Lines" };
    Ok(decoded::source(text, json, format, shape))
}

/// The keys of the objects in `text`, up to any fault, which decoding will report.
fn keys(mut text: &str) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    let mut names = Vec::new();
    while let Ok((Object(members), length)) = parse(text) {
        let keys = members.iter().filter_map(|(key, _)| scalar(key).ok());
        names.extend(keys.filter(|key| seen.insert(key.clone())).map(String::from));
        text = text[length..].trim_start().trim_start_matches(',');
    }
    names
}

struct Json {
    is_document: bool,
    /// The column of each key, if records are objects.
    columns: Option<HashMap<String, usize>>,
}

impl Decoder for Json {
    fn last_record_end(&self, bytes: &[u8]) -> Option<usize> {
        let (mut depth, mut end, mut position) = (0usize, None, 0);
        while let Some(&byte) = bytes.get(position) {
            position += 1;
            match byte {
                b'"' => {
                    while let Some(&byte) = bytes.get(position) {
                        position += 1 + usize::from(byte == b'\\');
                        if byte == b'"' {
                            break;
                        }
                    }
                }
                b'[' | b'{' => depth += 1,
                b']' | b'}' if depth == 0 => break,
                b']' | b'}' => {
                    depth -= 1;
                    end = if depth == 0 { Some(position) } else { end };
                }
                _ => {}
            }
        }
        end
    }

    fn decode(&self, text: &str, used: Option<&Selection>, row: &mut RowWriter) -> Result<usize> {
        if text.starts_with(',') || (self.is_document && text.trim_end() == "]") {
            return Ok(1);
        }
        let Some(columns) = &self.columns else {
            let (items, length) = parse::<Vec<&RawValue>>(text)?;
            row.keep_row();
            for item in items {
                row.cell(&scalar(item)?);
            }
            return Ok(length);
        };
        let (Object(members), length) = parse(text)?;
        let mut cells = vec![None; columns.len()];
        for (key, value) in members {
            let key = scalar(key)?;
            match columns.get(&*key) {
                Some(&column) if cells[column].replace(value).is_some() => {
                    let cause = format!("the key {} comes twice in one record", excerpt(&key));
                    return Err(InputError::new(cause));
                }
                None if !matches!(used, Some(Selection::Only(_))) => return Err(late_key(&key)),
                _ => {}
            }
        }
        for (column, value) in cells.into_iter().enumerate() {
            match (value, used) {
                (None, _) => row.cell(""),
                (Some(value), None) => write(value, row).unwrap_or_else(|_| row.cell("nested")),
                (Some(value), Some(used)) if used.contains(column) => write(value, row)?,
                (Some(value), _) if matches!(value.get(), "null" | "\"\"") => row.cell(""),
                (Some(_), _) => row.cell("-"),
            }
        }
        Ok(length)
    }

    fn check_end(&self, text: &str) -> Result<()> {
        let after_records = &text[self.last_record_end(text.as_bytes()).unwrap_or(0)..];
        if self.is_document && !after_records.contains(']') {
            return Err(InputError::new("the JSON ends before its closing ]"));
        }
        Ok(())
    }
}

fn late_key(key: &str) -> InputError {
    let key = excerpt(key);
    InputError::new(format!("the key {key} is in none of the first records"))
        .hint("giving the first record every key")
}

/// The value that `text` starts with, and its length.
fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let cause = match values.next() {
        Some(Ok(value)) => return Ok((value, values.byte_offset())),
        Some(Err(error)) => error.to_string(),
        None => "there is none".to_owned(),
    };
    // The parser's own place counts from the start of the record.
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |cut| cut.0);
    let message = |cause: &str| format!("this JSON record cannot be read: {cause}");
    // The parser quotes a string that stands where a record should, and that may be a whole list.
    let bare = cause.split_once('"').map_or(cause, |(before, _)| before.trim_end());
    Err(InputError::new(message(cause))
        .bare(message(bare))
        .hint(r#"records that are all lists, as in ["tea","jam"], or all objects"#))
}

fn write(value: &RawValue, row: &mut RowWriter) -> Result<()> {
    if !value.get().starts_with('[') {
        row.cell(&scalar(value)?);
        return Ok(());
    }
    let (items, _) = parse::<Vec<&RawValue>>(value.get())?;
    let items: Vec<_> = items.into_iter().map(scalar).collect::<Result<_>>()?;
    items.iter().for_each(|item| row.list_item(item));
    row.end_list();
    Ok(())
}

/// A value as text. A number stays as it is written.
fn scalar(value: &RawValue) -> Result<Cow<'_, str>> {
    let text = value.get();
    match text.as_bytes() {
        b"null" => Ok("".into()),
        [b'"', ..] if text.contains('\\') => Ok(parse::<String>(text)?.0.into()),
        [b'"', ..] => Ok(text[1..text.len() - 1].into()),
        [b'[' | b'{', ..] => {
            let cause = |text: &str| format!("{text} is nested too deeply to be an item");
            Err(InputError::quoting(text, cause)
                .hint("records that hold strings, numbers or lists of them"))
        }
        _ => Ok(text.into()),
    }
}

/// An object's members in order, unparsed.
struct Object<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
