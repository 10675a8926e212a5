//! Text that loaders parse as it stands, and the choice of its delimiter.

use std::ops::Range;

use super::comments::Comments;
use super::decoded::{self, Decoder, first_line};
use super::delimiter::{self, DELIMITERS};
use super::text::Text;
use super::{Extent, Opening, Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::error::Result;
use crate::syntax::{RowWriter, Separator, Syntax, last_line_end};

const SAMPLE_BYTES: usize = 32 << 10;

/// FIMI files have many cells to the byte, and their whole run may take milliseconds.
const WORDS_SAMPLE_BYTES: usize = 4 << 10;

struct Plain {
    text: Text,
    syntax: Syntax,
    comments: Option<Comments>,
}

impl Plain {
    fn cutter(&self) -> impl Fn(&[u8]) -> Option<usize> + use<> {
        let (syntax, comments) = (self.syntax, self.comments);
        move |bytes| {
            comments.map_or_else(|| syntax.last_record_end(bytes), |it| it.last_record_end(bytes))
        }
    }

    fn without_comments(&self, mut chunk: Chunk) -> Chunk {
        chunk.comments += self.comments.map_or(0, |comments| comments.erase(&mut chunk.bytes));
        chunk
    }
}

impl Rows for Plain {
    fn sample(&mut self, extent: Extent) -> Result<Chunk> {
        let usual = if self.syntax == Syntax::Words { WORDS_SAMPLE_BYTES } else { SAMPLE_BYTES };
        let chunk = self.text.sample(extent.bytes(usual), self.cutter())?;
        Ok(self.without_comments(chunk))
    }

    fn start(&mut self, offset: usize, _: Selection) -> Result<()> {
        if let Some(comments) = self.comments {
            self.text.comments += comments.erase(&mut self.text.peek(offset)?[..offset].to_vec());
        }
        self.text.skip(offset);
        Ok(())
    }

    fn keep_to(&mut self, bytes: &Range<u64>, lines_before: u64) -> Result<Option<u64>> {
        self.text.keep_to(bytes, lines_before)
    }

    fn lines_if_whole(&self) -> Option<u64> {
        self.text.lines_if_whole()
    }

    fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>> {
        let chunk = self.text.next_chunk(size, spare, self.cutter());
        Ok(chunk?.map(|chunk| Piece::Ready(self.without_comments(chunk))))
    }
}

/// Decodes lines whose delimiter is longer than one byte. They have no quoting.
struct Split(String);

impl Decoder for Split {
    fn decode(&self, text: &str, _: Option<&Selection>, row: &mut RowWriter) -> Result<usize> {
        first_line(text).split(&self.0).for_each(|cell| row.cell(cell));
        Ok(first_line(text).len())
    }
}

pub(super) fn open_as(
    mut text: Text,
    separator: Separator,
    opening: Opening<'_>,
) -> Result<Source> {
    take_stated_delimiter(&mut text)?;
    let syntax = match separator {
        Separator::Quoting(syntax) => syntax.with_escape(opening.options.escape_byte()),
        Separator::Text(between) => {
            let format = format!("separated by {between:?}");
            return Ok(decoded::source(text, Split(between), &format, Shape::Unknown));
        }
    };
    let (format, shape) = match syntax.delimiter() {
        None if syntax == Syntax::Braces => ("in braces".to_owned(), Shape::Lists),
        None => ("space-separated".to_owned(), Shape::Unknown),
        Some(byte) => match DELIMITERS.iter().find(|known| known.0 == byte) {
            Some((_, name, _)) => (format!("{name}-separated"), Shape::Unknown),
            None => (format!("separated by {:?}", byte as char), Shape::Unknown),
        },
    };
    let width = syntax.delimiter().map(|_| head(&mut text)).transpose()?;
    let width =
        width.and_then(|head| delimiter::table_width(&String::from_utf8_lossy(&head), syntax));
    let comments =
        (opening.has_comments && syntax != Syntax::Braces).then_some(Comments { syntax, width });
    let origin = Origin { file: text.file.clone(), syntax };
    Ok(Source::new(origin, format, shape, Plain { text, syntax, comments }))
}

pub(super) fn open(mut text: Text, extension: &str, opening: Opening<'_>) -> Result<Source> {
    let syntax = match take_stated_delimiter(&mut text)? {
        Some(delimiter) => Syntax::Delimited(delimiter),
        None => delimiter::choose(&head(&mut text)?, extension, opening)?,
    };
    open_as(text, Separator::Quoting(syntax), opening)
}

/// The first lines, without those that may be comments, unless that leaves none.
fn head(text: &mut Text) -> Result<Vec<u8>> {
    let head = text.sample(SAMPLE_BYTES, last_line_end)?.bytes;
    let mut bare = head.clone();
    Comments { syntax: Syntax::Words, width: None }.erase(&mut bare);
    Ok(if bare.trim_ascii().is_empty() { head } else { bare })
}

/// Excel takes a first line such as `sep=;` to state the delimiter.
fn take_stated_delimiter(text: &mut Text) -> Result<Option<u8>> {
    let [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] = *text.peek(6)? else {
        return Ok(None);
    };
    text.read_line()?;
    Ok(Some(delimiter))
}
