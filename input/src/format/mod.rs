//! File formats.

mod stream;
mod text;

use crate::error::Result;
use crate::files::{InputFile, unreadable};
use crate::options::ReadOptions;
use crate::syntax::Syntax;

pub(crate) use text::Text;

/// Opens a file and tells its syntax.
pub(crate) fn open(file: &InputFile, options: &ReadOptions) -> Result<(Text, Syntax)> {
    let stream = stream::Stream::open(file).map_err(|error| unreadable(&error).at(file.name()))?;
    let mut text = Text::new(file, stream, options.encoding.as_deref())?;
    let head = text.peek(16 << 10)?;
    let syntax = if head.trim_ascii_start().starts_with(b"{") {
        Syntax::Braces
    } else if file.extension() == "dat" {
        Syntax::Words
    } else {
        let delimiter = b",;\t".iter().find(|delimiter| head.contains(delimiter));
        delimiter.map_or(Syntax::Words, |&delimiter| Syntax::Delimited(delimiter))
    };
    Ok((text, syntax))
}
