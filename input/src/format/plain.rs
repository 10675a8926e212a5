//! Text that loaders parse as it stands, and the choice of its delimiter.

use super::delimiter::{self, DELIMITERS};
use super::text::Text;
use super::{Piece, Rows, Shape, Source};
use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::error::Result;
use crate::syntax::{Syntax, last_line_end};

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
            delimiter::choose(&sample.bytes, extension, precedent)?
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
