//! Text that loaders parse as it stands, and the choice of its delimiter.

use super::text::Text;
use super::{Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::error::{InputError, Result};
use crate::syntax::{Syntax, last_line_end};

/// The usual delimiters, from the least likely to be part of a label.
const DELIMITERS: [(u8, &str, &str); 4] =
    [(b'\t', "tab", "tab"), (b';', "semicolon", "';'"), (b'|', "bar", "'|'"), (b',', "comma", ",")];

const SAMPLE_BYTES: usize = 32 << 10;

/// FIMI files have many cells to the byte, and their whole run may take milliseconds.
const WORDS_SAMPLE_BYTES: usize = 4 << 10;

pub(super) struct Plain {
    pub text: Text,
    pub syntax: Syntax,
}

impl Rows for Plain {
    fn sample(&mut self) -> Result<Chunk> {
        let size = match self.syntax {
            Syntax::Words => WORDS_SAMPLE_BYTES,
            _ => SAMPLE_BYTES,
        };
        (self.text).sample(size, |bytes| self.syntax.last_record_end(bytes))
    }

    fn start(&mut self, offset: usize, _: Selection) -> Result<()> {
        self.text.skip(offset);
        Ok(())
    }

    fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        let chunk = (self.text).next_chunk(size, spare, |bytes| self.syntax.last_record_end(bytes));
        Ok(chunk?.map(Piece::Ready))
    }
}

pub(super) fn open_as(mut text: Text, syntax: Syntax) -> Result<Source> {
    take_stated_delimiter(&mut text)?;
    let (format, shape) = match syntax {
        Syntax::Braces => ("in braces".to_owned(), Shape::Lists),
        Syntax::Delimited(byte) => match DELIMITERS.iter().find(|known| known.0 == byte) {
            Some((_, name, _)) => (format!("{name}-separated"), Shape::Unknown),
            None => (format!("separated by {:?}", byte as char), Shape::Unknown),
        },
        _ => ("space-separated".to_owned(), Shape::Unknown),
    };
    let file = text.file.clone();
    Ok(Source {
        origin: Origin { file, syntax },
        format,
        shape,
        rows: Box::new(Plain { text, syntax }),
    })
}

pub(super) fn open(mut text: Text, extension: &str, precedent: Option<Syntax>) -> Result<Source> {
    let syntax = match take_stated_delimiter(&mut text)? {
        Some(delimiter) => Syntax::Delimited(delimiter),
        None => {
            let sample = text.sample(SAMPLE_BYTES, last_line_end)?;
            choose_syntax(&sample.bytes, extension, precedent)?
        }
    };
    open_as(text, syntax)
}

/// Excel takes a first line such as `sep=;` to state the delimiter.
fn take_stated_delimiter(text: &mut Text) -> Result<Option<u8>> {
    let [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = *text.peek(6)? else {
        return Ok(None);
    };
    text.read_line()?;
    Ok(Some(delimiter))
}

/// How a sample splits at one delimiter.
struct Trial {
    delimiter: u8,
    argument: &'static str,
    /// The share of rows that have more than one cell.
    split: f64,
    /// The share of rows that have the commonest number of cells, if that is more than one.
    steady: f64,
    has_wrong_quote: bool,
}

impl Trial {
    fn new(sample: &str, delimiter: u8, argument: &'static str) -> Self {
        let syntax = Syntax::Delimited(delimiter);
        // The sample ends at a line break, which may be inside a quoted cell.
        let end = syntax.last_record_end(format!("{sample}\n").as_bytes());
        let mut widths = Vec::new();
        let scan = syntax.for_each_row(&sample[..end.unwrap_or(0).min(sample.len())], |row| {
            widths.push(row.len());
            Ok(())
        });
        let rows = widths.len().max(1) as f64;
        widths.retain(|&width| width > 1);
        widths.sort_unstable();
        let commonest = widths.chunk_by(|a, b| a == b).map(<[usize]>::len).max();
        Self {
            delimiter,
            argument,
            split: widths.len() as f64 / rows,
            steady: commonest.unwrap_or(0) as f64 / rows,
            has_wrong_quote: scan.is_err(),
        }
    }
}

fn choose_syntax(bytes: &[u8], extension: &str, precedent: Option<Syntax>) -> Result<Syntax> {
    let holds = |byte| memchr::memchr(byte, bytes).is_some();
    let is_numbers = || (bytes.iter()).all(|b| b.is_ascii_digit() || b.is_ascii_whitespace());
    let is_words = || extension == "dat" || is_numbers();
    // Tabs alone may keep the places of blank cells.
    if !b",;|".iter().any(|&b| holds(b)) && (holds(b' ') || extension == "dat") && is_words() {
        return Ok(Syntax::Words);
    }
    let sample = String::from_utf8_lossy(bytes);
    let mut trials: Vec<Trial> = (DELIMITERS.iter())
        .filter(|(delimiter, ..)| holds(*delimiter))
        .map(|&(delimiter, _, argument)| Trial::new(&sample, delimiter, argument))
        .collect();
    if trials.iter().any(|t| !t.has_wrong_quote && t.split > 0.0) {
        trials.retain(|trial| !trial.has_wrong_quote && trial.split > 0.0);
    }
    let lines = || sample.lines().map(str::trim).filter(|l| !l.is_empty());
    let spaced = || lines().filter(|line| line.contains(' ')).count() * 2 > lines().count();
    let chosen = match &trials[..] {
        [] => match precedent {
            Some(syntax @ (Syntax::Delimited(_) | Syntax::Words)) => Some(syntax),
            _ if !lines().any(|line| line.contains(' ')) => Some(Syntax::Delimited(b',')),
            _ => (!matches!(extension, "csv" | "tsv")).then_some(Syntax::Words),
        },
        // Either each line is one quoted cell, or a quote is wrong and the scan will say where.
        [.., last] if trials.iter().all(|t| t.has_wrong_quote || t.split == 0.0) => {
            let furthest = trials.iter().max_by(|a, b| a.split.total_cmp(&b.split));
            Some(Syntax::Delimited(furthest.unwrap_or(last).delimiter))
        }
        _ => best(&trials)
            .filter(|trial| trial.split >= 0.2 || !spaced())
            .filter(|trial| extension != "dat" || trial.delimiter == b'\t')
            .map(|trial| Syntax::Delimited(trial.delimiter)),
    };
    chosen.ok_or_else(|| doubt(&trials))
}

/// The delimiter that makes a regular table, or else splits far more rows than any other.
fn best(trials: &[Trial]) -> Option<&Trial> {
    let steadiest = (trials.iter().rev()).max_by(|a, b| a.steady.total_cmp(&b.steady))?;
    let dominates = |trial: &&Trial| {
        let mut others = trials.iter().filter(|t| t.delimiter != trial.delimiter);
        others.all(|other| trial.split >= 3.0 * other.split)
    };
    (Some(steadiest).filter(|trial| trial.steady >= 0.85)).or_else(|| trials.iter().find(dominates))
}

fn doubt(trials: &[Trial]) -> InputError {
    let error = InputError::new("it is not clear what separates the cells");
    match trials {
        [] => error
            .hint("--delimiter space, if each word is an item")
            .hint("--delimiter , if each line is one cell"),
        [only] => error.hint(format!("--delimiter {}", only.argument)).hint("--delimiter space"),
        _ => (trials.iter())
            .fold(error, |error, trial| error.hint(format!("--delimiter {}", trial.argument))),
    }
}
