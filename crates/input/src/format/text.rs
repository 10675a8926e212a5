//! Decodes a stream and cuts it at record boundaries.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use cobasket_common::message;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::line_range::LineRange;
use super::stream::{Progress, Stream};
use crate::chunk::{Chunk, Origin};
use crate::error::{InputError, Result, unreadable};
use crate::files::InputFile;
use crate::limits::RECORD_BYTES;
use crate::store::Opened;
use crate::syntax::{Fault, as_utf8, line_breaks};

/// UTF-8 text, read a run of whole records at a time.
pub(super) struct Text {
    pub file: Arc<str>,
    source: Box<dyn Read + Send>,
    progress: Progress,
    /// The encoding that is being turned into UTF-8, if any.
    decoding: Option<&'static Encoding>,
    /// Read but not yet handed out; it starts at the start of a record, on line `line`.
    pending: Vec<u8>,
    line: u64,
    /// The source has no more bytes.
    ended: bool,
    /// The last chunk has been handed out.
    finished: bool,
    /// The comment lines that were consumed since the last chunk.
    pub comments: u64,
    /// The file by range, if its bytes are the text as it stands.
    stored: Option<Opened>,
    /// The offset in that file of what is pending, until a chunk is taken.
    offset: u64,
    part: Option<PartOfText>,
}

/// What is known of the range that the text is kept to.
struct PartOfText {
    first_line: u64,
    /// The file goes on after it.
    is_followed: bool,
    is_ragged: bool,
}

impl Text {
    pub fn new(file: &InputFile, stream: Stream, encoding: Option<&str>) -> Result<Self> {
        let stated = encoding.map(find_encoding).transpose()?;
        let marked = Encoding::for_bom(&stream.head).map(|(encoding, _)| encoding);
        let decoding = marked.or(stated).filter(|&encoding| encoding != UTF_8);
        let source = DecodeReaderBytesBuilder::new()
            .encoding(decoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream.bytes);
        Ok(Self {
            file: file.name().into(),
            source: Box::new(source),
            progress: stream.progress,
            decoding,
            pending: Vec::new(),
            line: 1,
            ended: false,
            finished: false,
            comments: 0,
            stored: stream.stored.filter(|_| decoding.is_none()),
            offset: Encoding::for_bom(&stream.head).map_or(0, |(_, length)| length as u64),
            part: None,
        })
    }

    /// As [`Rows::keep_to`](super::Rows::keep_to).
    pub fn keep_to(&mut self, bytes: &Range<u64>, lines_before: u64) -> Result<Option<u64>> {
        let Some(stored) = &self.stored else { return Ok(None) };
        let end = bytes.end.min(stored.size());
        if *bytes != (0..u64::MAX) {
            let lines = LineRange::new(stored, self.offset, bytes);
            self.source = Box::new(lines.map_err(|error| unreadable(&error))?);
            (self.pending, self.ended) = (Vec::new(), false);
            self.line = self.line.saturating_add(lines_before);
            self.comments = if bytes.start == 0 { self.comments } else { 0 };
            let is_followed = end < stored.size();
            self.part = Some(PartOfText { first_line: self.line, is_followed, is_ragged: false });
        }
        Ok(Some(end.saturating_sub(bytes.start)))
    }

    /// As [`Rows::lines_if_whole`](super::Rows::lines_if_whole).
    pub fn lines_if_whole(&self) -> Option<u64> {
        self.part.as_ref().map_or(Some(0), |it| (!it.is_ragged).then(|| self.line - it.first_line))
    }

    /// Gives a fault its file and line. Its offset counts from the first byte not yet consumed.
    pub fn locate(&self, fault: Fault) -> InputError {
        Origin::lines_of(self.file.clone()).locate(fault, self.line, &self.pending)
    }

    /// Consumes bytes that have been peeked at.
    pub fn skip(&mut self, length: usize) {
        self.line += line_breaks(&self.pending[..length]);
        self.offset += length as u64;
        self.pending.drain(..length);
    }

    /// Consumes one line, and returns it without its line break.
    pub fn read_line(&mut self) -> Result<Option<String>> {
        let length = self.measure(1 << 10, |bytes| {
            let end = memchr::memchr2(b'\n', b'\r', bytes.split_last()?.1)?;
            Some(end + 1)
        })?;
        let bytes = &self.pending[..length];
        let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(length);
        let line = as_utf8(&bytes[..end]).map_err(|fault| self.locate(fault))?;
        let line = line.to_owned();
        let is_crlf = self.pending[end..].starts_with(b"\r\n");
        self.skip((end + 1 + usize::from(is_crlf)).min(self.pending.len()));
        Ok((length > 0).then_some(line))
    }

    /// Consumes the lines before this one.
    pub fn skip_to_line(&mut self, line: u64) -> Result<()> {
        while self.line < line && self.read_line()?.is_some() {}
        Ok(())
    }

    /// The place of the line that `read_line` last returned.
    pub fn last_place(&self) -> String {
        Origin::lines_of(self.file.clone()).place((self.line - 1).max(1))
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

    /// Refuses U+FFFD, which the decoder writes for bytes that mean nothing in the encoding.
    fn refuse_garbled(&self, encoding: &'static Encoding, from: usize) -> Result<()> {
        let Some(offset) = memchr::memmem::find(&self.pending[from..], "\u{fffd}".as_bytes())
        else {
            return Ok(());
        };
        let error = InputError::new(format!("this is not {} text", encoding.name()))
            .hint("`--encoding` with the file's encoding");
        let offset = from + offset;
        Err(self.locate(Fault { offset, error }))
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
                let offset = self.pending.len() - self.pending.trim_ascii_start().len();
                return Err(self.locate(Fault { offset, error }));
            }
            size = (size * 2).min(RECORD_BYTES);
        }
    }

    /// Copies whole records from the start: about `size` bytes, or more if lines are long.
    pub fn sample(
        &mut self,
        mut size: usize,
        last_record_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Chunk> {
        const LARGEST: usize = 1 << 20;
        let lines = size as u64 / 256;
        while size < LARGEST && self.peek(size)?.len() >= size {
            if line_breaks(&self.pending[..size]) >= lines {
                break;
            }
            size *= 2;
        }
        let end = self.measure(size, last_record_end)?;
        let is_last = self.ended && end == self.pending.len();
        Ok(Chunk {
            bytes: self.pending[..end].to_vec(),
            first_line: self.line,
            is_last,
            ..Chunk::default()
        })
    }

    /// Takes about `size` bytes of whole records. `spare` is an allocation to reuse.
    pub fn next_chunk(
        &mut self,
        size: usize,
        mut spare: Vec<u8>,
        last_record_end: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Chunk>> {
        if self.finished {
            return Ok(None);
        }
        let end = self.measure(size, &last_record_end)?;
        self.finished = self.ended && end == self.pending.len();
        let mut is_last = self.finished;
        // A part's last line ends in a line feed, unless it reaches to the end of the file.
        let may_be_cut = is_last && self.pending.last().is_none_or(|&byte| byte == b'\n');
        if let Some(part) = self.part.as_mut().filter(|it| may_be_cut && it.is_followed) {
            let rest = &self.pending[last_record_end(&self.pending).unwrap_or(0)..];
            (part.is_ragged, is_last) = (!rest.trim_ascii().is_empty(), false);
        }
        spare.clear();
        spare.extend_from_slice(&self.pending[end..]);
        let mut bytes = std::mem::replace(&mut self.pending, spare);
        bytes.truncate(end);
        let first_line = self.line;
        self.line += line_breaks(&bytes);
        Ok(Some(Chunk {
            bytes,
            first_line,
            source_bytes: self.progress.take(),
            is_last,
            comments: std::mem::take(&mut self.comments),
        }))
    }
}

fn find_encoding(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        InputError::new(message!("`--encoding` {} is not a known encoding", name))
            .hint("utf-8, utf-16le, windows-1252, latin2, gbk, big5, shift_jis or euc-kr")
    })
}
