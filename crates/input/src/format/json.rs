//! JSON and JSON Lines: records that are lists of items, or objects whose keys are columns.
//!
//! Lists may also be as Python prints them.

mod fields;

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::decoded::{self, Decoder, SAMPLE_BYTES};
use super::text::Text;
use super::{HEAD_BYTES, Shape, Source};
use crate::columns::Selection;
use crate::error::{InputError, Result};
use crate::limits::RECORD_BYTES;
use crate::options::ReadOptions;
use crate::syntax::{RowWriter, Separator, Syntax, escaped, for_each_item, is_bracketed};
use crate::value::{Cell, Number, Typed};
use fields::Field;

pub(super) fn is_json(head: &str, extension: &str) -> bool {
    let has_key = || {
        let key = head.strip_prefix('{')?.trim_start();
        let (_, rest) = escaped::read(key).ok().filter(|_| key.starts_with('"'))?;
        Some(rest.trim_start().starts_with(':'))
    };
    let first = decoded::first_line(head).trim_end().trim_end_matches(',');
    let is_printed = is_bracketed(first)
        && first[1..].starts_with(['\'', '"'])
        && !first.starts_with("{\"")
        && !first.contains("':");
    matches!(extension, "json" | "jsonl" | "ndjson")
        || is_printed && record_ends(first.as_bytes()).next() == Some(first.len())
        || (head.starts_with('[') && !matches!(extension, "csv" | "tsv"))
        || has_key() == Some(true)
}

/// Opens a JSON file. If it `may_be_wrapped`, the records may be a list inside one object.
pub(super) fn open(mut text: Text, may_be_wrapped: bool, options: &ReadOptions) -> Result<Source> {
    let wrapper = if may_be_wrapped { wrapper_length(&mut text, options)? } else { None };
    text.skip(wrapper.unwrap_or(0));
    let head = text.peek(HEAD_BYTES)?;
    let mut marks = (head.iter().enumerate()).filter(|(_, byte)| !byte.is_ascii_whitespace());
    // In a document, the first bracket holds the records; in JSON Lines, it starts one.
    let (is_document, start, has_keys) = match [marks.next(), marks.next(), marks.next()] {
        [Some((at, b'[')), Some((_, &first @ (b'[' | b'{' | b'('))), next] => {
            (true, at + 1, first == b'{' && next.is_none_or(|it| *it.1 != b'\''))
        }
        [Some((at, b'[')), Some((_, b']')), None] => (true, at + 1, false),
        [Some((_, &first @ (b'[' | b'{' | b'('))), next, _] => {
            (false, 0, first == b'{' && next.is_none_or(|it| *it.1 != b'\''))
        }
        _ => return Err(InputError::new("this is not JSON: it starts with neither [ nor {")),
    };
    text.skip(start);
    let mut json = Json { is_document, is_wrapped: wrapper.is_some(), record: None };
    let mut shape = Shape::Lists;
    if has_keys {
        let sample = text.sample(SAMPLE_BYTES, |bytes| json.last_record_end(bytes))?;
        let (sample, mut record, mut names) =
            (String::from_utf8_lossy(&sample.bytes), Field::default(), Vec::new());
        let mut rest = &*sample;
        while let Ok((object, length)) = parse(rest) {
            record.learn(object, 0);
            rest = rest[length..].trim_start().trim_start_matches(',');
        }
        record.name_columns("", &mut names);
        (json.record, shape) = (Some(record), Shape::Columns(names));
    }
    let format = if is_document { "JSON" } else { "JSON Lines" };
    let lists = json.record.iter().flat_map(Field::lists).collect();
    Ok(Source { lists, ..decoded::source(text, json, format, shape) })
}

/// The length of `{"orders": ` in the likes of `{"orders": [{...}]}`, if that object is the whole
/// file.
fn wrapper_length(text: &mut Text, options: &ReadOptions) -> Result<Option<usize>> {
    let head = String::from_utf8_lossy(text.peek(HEAD_BYTES)?).into_owned();
    let find = || {
        let mut rest = head.trim_start().strip_prefix('{')?;
        loop {
            let (key, length) = parse::<String>(rest).ok()?;
            rest = rest[length..].trim_start().strip_prefix(':')?.trim_start();
            if rest.strip_prefix('[').is_some_and(|it| it.trim_start().starts_with(['[', '{'])) {
                let is_named = options.column_lists().any(|it| it.starts_with(&format!("{key}.")));
                return (!is_named).then_some(head.len() - rest.len());
            }
            rest = rest[parse::<&RawValue>(rest).ok()?.1..].trim_start().strip_prefix(',')?;
        }
    };
    let Some(length) = find() else { return Ok(None) };
    if head[..length].contains("\"columns\"") && head[length + 1..].trim_start().starts_with('[') {
        return Err(InputError::new(
            "this JSON keeps the names of its columns apart from its rows",
        )
        .hint(r#"an object for each row, as pandas writes with orient="records""#));
    }
    let bytes = text.peek(RECORD_BYTES)?.trim_ascii_end();
    Ok(record_ends(bytes).next().is_none_or(|end| end == bytes.len()).then_some(length))
}

/// The end of each record, up to any bracket that closes the list of them all.
fn record_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (mut depth, mut position) = (0usize, 0);
    std::iter::from_fn(move || {
        loop {
            let byte = *bytes.get(position)?;
            position += 1;
            match byte {
                b'"' | b'\'' => {
                    while let Some(&inner) = bytes.get(position) {
                        position += 1 + usize::from(inner == b'\\');
                        if inner == byte {
                            break;
                        }
                    }
                }
                b'[' | b'{' | b'(' => depth += 1,
                b']' | b'}' | b')' => {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        return Some(position);
                    }
                }
                _ => {}
            }
        }
    })
}

struct Json {
    is_document: bool,
    /// The document is inside an object.
    is_wrapped: bool,
    /// The keys of the records, if those are objects.
    record: Option<Field>,
}

/// Decodes a list that Python printed into a row, and returns its length.
fn write_printed(text: &str, row: &mut RowWriter) -> Option<Result<usize>> {
    let list = &text[..record_ends(text.as_bytes()).next()?];
    let add = |item: &str| {
        row.cell(item);
        Ok(())
    };
    let is_printed = is_bracketed(list) && list.contains('\'') && !list.contains("':");
    is_printed
        .then(|| for_each_item(list, &Separator::Quoting(Syntax::Braces), add).map(|()| list.len()))
}

impl Decoder for Json {
    fn last_record_end(&self, bytes: &[u8]) -> Option<usize> {
        record_ends(bytes).last()
    }

    fn decode(&self, text: &str, used: Option<&Selection>, row: &mut RowWriter) -> Result<usize> {
        if text.starts_with(',') || (self.is_document && text.trim_end() == "]") {
            return Ok(1);
        }
        if self.is_wrapped && text.starts_with(']') {
            return match text.contains('[') {
                true => Err(InputError::new("another list follows that of the records")
                    .hint("a file with one of them")),
                false => Ok(text.len()),
            };
        }
        if let Some(record) = &self.record {
            let (object, length) = parse(text)?;
            return record.write(object, used, row).map(|()| length);
        }
        row.keep_row();
        match parse::<Vec<&RawValue>>(text) {
            Ok((items, length)) => items
                .into_iter()
                .try_for_each(|it| scalar(it).map(|it| row.cell(&it)))
                .map(|()| length),
            Err(error) => write_printed(text, row).unwrap_or(Err(error)),
        }
    }

    fn is_one_document(&self) -> bool {
        self.is_document || self.is_wrapped
    }

    fn check_end(&self, text: &str) -> Result<()> {
        let after_records = &text[self.last_record_end(text.as_bytes()).unwrap_or(0)..];
        if self.is_document && !after_records.contains(']') {
            return Err(InputError::new("the JSON ends before its closing ]"));
        }
        Ok(())
    }
}

/// The value that `text` starts with, and its length.
fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let cause = match values.next() {
        Some(Ok(value)) => return Ok((value, values.byte_offset())),
        Some(Err(error)) => error.to_string(),
        None => "there is none".to_owned(),
    };
    // serde_json's line and column count from the start of the record, so they are dropped.
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |cut| cut.0);
    let message = |cause: &str| format!("this JSON record cannot be read: {cause}");
    // The parser quotes a string that stands where a record should, and that may be a whole list.
    let bare = cause.split_once('"').map_or(cause, |(before, _)| before.trim_end());
    Err(InputError::new(message(cause))
        .bare(message(bare))
        .hint(r#"records that are all lists, as in ["tea","jam"], or all objects"#))
}

fn write_scalar(value: &RawValue, row: &mut RowWriter) -> Result<()> {
    let typed = match value.get().as_bytes() {
        [first @ (b't' | b'f'), ..] => Some(Typed::Flag(*first == b't')),
        // A whole number has one reading, and may have more digits than a float.
        digits @ [b'-' | b'0'..=b'9', ..] if digits.contains(&b'.') => {
            value.get().parse().ok().map(|it| Typed::Number(Number::of_float(it)))
        }
        _ => None,
    };
    row.typed_cell(Cell { text: &scalar(value)?, typed: typed.as_ref() });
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
