//! Text formats that are rewritten as numbered rows, a chunk at a time and in parallel.

use std::ops::Range;
use std::sync::Arc;

use super::text::Text;
use super::{Extent, Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Lines, Origin};
use crate::columns::Selection;
use crate::error::Result;
use crate::syntax::{Fault, RowWriter, Syntax, Unit, last_line_end};

pub(super) const SAMPLE_BYTES: usize = 64 << 10;

/// Rewrites the records of one format.
pub(super) trait Decoder: Send + Sync + 'static {
    /// The end of the last whole record.
    fn last_record_end(&self, bytes: &[u8]) -> Option<usize> {
        last_line_end(bytes.strip_suffix(b"\r").unwrap_or(bytes))
    }

    /// Writes the record that `text` starts with, and returns its length.
    ///
    /// `used` is `None` for a sample, in which a column that cannot be read is no error.
    fn decode(&self, text: &str, used: Option<&Selection>, row: &mut RowWriter) -> Result<usize>;

    /// Whether the records lie inside something that the file opens and closes.
    fn is_one_document(&self) -> bool {
        false
    }

    /// Checks the text of the file's last chunk.
    fn check_end(&self, _text: &str) -> Result<()> {
        Ok(())
    }
}

/// The first line of `text`, without its line break.
pub(super) fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

pub(super) fn source(text: Text, decoder: impl Decoder, format: &str, shape: Shape) -> Source {
    let origin = Origin { file: text.file.clone(), syntax: Syntax::Numbered(Unit::Line) };
    let rows = Decoded { text, decoder: Arc::new(decoder), used: Arc::new(Selection::ALL) };
    Source::new(origin, format.to_owned(), shape, rows)
}

struct Decoded {
    text: Text,
    decoder: Arc<dyn Decoder>,
    used: Arc<Selection>,
}

impl Rows for Decoded {
    fn sample(&mut self, extent: Extent) -> Result<Chunk> {
        let chunk = (self.text)
            .sample(extent.bytes(SAMPLE_BYTES), |bytes| self.decoder.last_record_end(bytes))?;
        // A fault at the end must wait for any in the records before it.
        let (file, is_last) = (self.text.file.clone(), chunk.is_last);
        Ok(Chunk {
            is_last,
            ..decode(&*self.decoder, file, Chunk { is_last: false, ..chunk }, None)?
        })
    }

    fn start(&mut self, line: usize, used: Selection) -> Result<()> {
        self.used = Arc::new(used);
        self.text.skip_to_line(line as u64)
    }

    fn keep_to(&mut self, bytes: &Range<u64>, lines_before: u64) -> Result<Option<u64>> {
        if self.decoder.is_one_document() {
            Ok(None)
        } else {
            self.text.keep_to(bytes, lines_before)
        }
    }

    fn lines_if_whole(&self) -> Option<u64> {
        self.text.lines_if_whole()
    }

    fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        let (decoder, used) = (self.decoder.clone(), self.used.clone());
        let file = self.text.file.clone();
        let chunk = (self.text).next_chunk(size, spare, |bytes| decoder.last_record_end(bytes))?;
        Ok(chunk.map(|chunk| {
            Piece::Deferred(Box::new(move || decode(&*decoder, file, chunk, Some(&used))))
        }))
    }
}

fn decode(
    decoder: &dyn Decoder,
    file: Arc<str>,
    chunk: Chunk,
    used: Option<&Selection>,
) -> Result<Chunk> {
    let mut rows = RowWriter::default();
    let mut lines = Lines::new(&chunk.bytes, chunk.first_line);
    Origin::lines_of(file).scan(&chunk.bytes, chunk.first_line, |content| {
        let text = content.text;
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let offset = text.len() - rest.len();
            rows.start_row(lines.at(offset));
            let length = decoder.decode(rest, used, &mut rows);
            rest = rest[length.map_err(|error| Fault { offset, error })?..].trim_start();
        }
        let offset = text.trim_end().len();
        match chunk.is_last {
            true => (decoder.check_end(text)).map_err(|error| Fault { offset, error }),
            false => Ok(()),
        }
    })?;
    Ok(Chunk { bytes: rows.finish(), ..chunk })
}
