//! Arrow IPC files, also known as Feather, and streams.

use std::io::{self, Cursor, Read, Seek};

use arrow_array::RecordBatch;
use arrow_ipc::reader::{FileReader, StreamReader};

use super::{Batches, ByteShares, Source, source};
use crate::error::{InputError, Result, unreadable};
use crate::files::InputFile;
use crate::format::stream::{Progress, Stream};
use crate::guard::guarded;

const FORMAT: &str = "Arrow";

pub(in crate::format) fn open_file(file: &InputFile, mut stream: Stream) -> Result<Source> {
    match &stream.stored {
        Some(stored) => open_stored(file, stored.from(0), stored.size()),
        None => open_stored(file, Cursor::new(stream.read_all()?), stream.progress.take()),
    }
}

fn open_stored(
    file: &InputFile,
    bytes: impl Read + Seek + Send + 'static,
    size: u64,
) -> Result<Source> {
    let reader = guarded(FORMAT, || FileReader::try_new(bytes, None))?;
    let shares = ByteShares { bytes_left: size, parts_left: reader.num_batches() as u64 };
    source(file, FORMAT, &reader.schema(), Box::new((reader, shares)))
}

impl<R: Read + Seek + Send> Batches for (FileReader<R>, ByteShares) {
    fn next(&mut self) -> Result<Option<(RecordBatch, u64)>> {
        let batch = guarded(FORMAT, || self.0.next().transpose())?;
        Ok(batch.map(|batch| (batch, self.1.take(1))))
    }
}

pub(in crate::format) fn open_stream(file: &InputFile, stream: Stream) -> Result<Source> {
    let reader = guarded(FORMAT, || StreamReader::try_new(stream.bytes, None))?;
    source(file, FORMAT, &reader.schema(), Box::new((reader, stream.progress)))
}

impl Batches for (StreamReader<Box<dyn Read + Send>>, Progress) {
    fn next(&mut self) -> Result<Option<(RecordBatch, u64)>> {
        let mut batch = guarded(FORMAT, || self.0.next().transpose())?;
        while batch.is_none() && continue_with_next(&mut self.0)? {
            batch = guarded(FORMAT, || self.0.next().transpose())?;
        }
        let bytes = self.1.take();
        // The end-of-stream marker has no rows, but its bytes count towards progress.
        let end = || (bytes > 0).then(|| RecordBatch::new_empty(self.0.schema()));
        Ok(batch.or_else(end).map(|batch| (batch, bytes)))
    }
}

/// Moves on to the next of several streams joined end to end, and returns whether there is one.
fn continue_with_next(reader: &mut StreamReader<Box<dyn Read + Send>>) -> Result<bool> {
    let (mut rest, mut first) =
        (std::mem::replace(reader.get_mut(), Box::new(io::empty())), Vec::new());
    if rest.by_ref().take(1).read_to_end(&mut first).map_err(|error| unreadable(&error))? == 0 {
        return Ok(false);
    }
    let rest: Box<dyn Read + Send> = Box::new(Cursor::new(first).chain(rest));
    let next = guarded(FORMAT, || StreamReader::try_new(rest, None))?;
    if next.schema().fields() != reader.schema().fields() {
        let cause = "this file holds several Arrow streams, and their columns differ";
        return Err(InputError::new(cause).hint("a file for each stream"));
    }
    *reader = next;
    Ok(true)
}
