//! Decodes a stream and cuts it at record boundaries.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::stream::{Progress, Stream};
use crate::error::{InputError, Result};
use crate::files::{InputFile, unreadable};
use crate::limits::RECORD_BYTES;
use crate::syntax::{Fault, line_breaks};

/// UTF-8 text, read a run of whole records at a time.
pub(crate) struct Text {
    pub file: String,
    source: Box<dyn Read + Send>,
    progress: Progress,
    /// The encoding that is being turned into UTF-8, if any.
    decoding: Option<&'static Encoding>,
    /// Read but not yet handed out; it starts at the start of a record, on line `line`.
    pending: Vec<u8>,
    line: u64,
    ended: bool,
}

/// Whole records.
pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    pub source_bytes: u64,
}

impl Text {
    pub(super) fn new(file: &InputFile, stream: Stream, encoding: Option<&str>) -> Result<Self> {
        let stated = encoding.map(find_encoding).transpose()?;
        let marked = Encoding::for_bom(&stream.magic).map(|(encoding, _)| encoding);
        let decoding = marked.or(stated).filter(|&encoding| encoding != UTF_8);
        let source = DecodeReaderBytesBuilder::new()
            .encoding(decoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream.bytes);
        Ok(Self {
            file: file.name(),
            source: Box::new(source),
            progress: stream.progress,
            decoding,
            pending: Vec::new(),
            line: 1,
            ended: false,
        })
    }

    /// At least `length` bytes, if there are so many, without consuming them.
    pub fn peek(&mut self, length: usize) -> Result<&[u8]> {
        let start = self.pending.len();
        if self.ended || start >= length {
            return Ok(&self.pending);
        }
        let wanted = length - start;
        self.pending.reserve(wanted);
        let read = (self.source.by_ref().take(wanted as u64)).read_to_end(&mut self.pending);
        self.ended = read.map_err(|error| unreadable(&error).at(&self.file))? < wanted;
        if let Some(encoding) = self.decoding {
            self.refuse_garbled(encoding, start.saturating_sub(2))?;
        }
        Ok(&self.pending)
    }

    /// The decoder writes U+FFFD for bytes that mean nothing in the encoding.
    fn refuse_garbled(&self, encoding: &'static Encoding, from: usize) -> Result<()> {
        let Some(offset) = memchr::memmem::find(&self.pending[from..], "\u{fffd}".as_bytes())
        else {
            return Ok(());
        };
        let error = InputError::new(format!("this is not {} text", encoding.name()))
            .hint("--encoding with the file's encoding");
        let offset = from + offset;
        Err(Fault { offset, error }.locate(&self.file, self.line, &self.pending))
    }

    /// The length of a run of whole records of about `size` bytes, or of one longer record.
    fn measure(
        &mut self,
        mut size: usize,
        last_record_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize> {
        loop {
            let length = self.peek(size)?.len();
            if self.ended && length <= size {
                return Ok(length);
            }
            if let Some(end) = last_record_end(&self.pending[..size]) {
                return Ok(end);
            }
            if size >= RECORD_BYTES {
                let limit = RECORD_BYTES >> 20;
                let cause = format!("this record is longer than the limit of {limit} MiB");
                let error = InputError::new(cause).hint("looking for a quote that is never closed");
                return Err(Fault { offset: 0, error }.locate(&self.file, self.line, &[]));
            }
            size = (size * 2).min(RECORD_BYTES);
        }
    }

    /// Takes about `size` bytes of whole records. `spare` is an allocation to reuse.
    pub fn next_chunk(
        &mut self,
        size: usize,
        mut spare: Vec<u8>,
        last_record_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Chunk>> {
        let end = self.measure(size, last_record_end)?;
        let source_bytes = self.progress.take();
        if end == 0 && source_bytes == 0 {
            return Ok(None);
        }
        spare.clear();
        spare.extend_from_slice(&self.pending[end..]);
        let mut bytes = std::mem::replace(&mut self.pending, spare);
        bytes.truncate(end);
        let first_line = self.line;
        self.line += line_breaks(&bytes);
        Ok(Some(Chunk { bytes, first_line, source_bytes }))
    }
}

fn find_encoding(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        InputError::new(format!("--encoding {name} is not a known encoding"))
            .hint("utf-8, utf-16le, windows-1252, latin2, gbk, big5, shift_jis or euc-kr")
    })
}
