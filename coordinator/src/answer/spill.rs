//! Runs of rows in a temporary file, which has no name and so cannot be left behind.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use cobasket_common::{Count, ItemId};

use super::row::OwnedRow;
use crate::measure::Figures;

/// Rows in order.
pub type Run<'a> = Box<dyn Iterator<Item = io::Result<OwnedRow>> + Send + 'a>;

/// Holds any number of runs. The file is made when the first is written.
#[derive(Clone, Default)]
pub struct Spill(Arc<Mutex<Option<File>>>);

impl Spill {
    /// Writes rows, and returns the means to read them back.
    pub fn write(&self, rows: impl Iterator<Item = OwnedRow>) -> io::Result<Run<'static>> {
        let mut bytes = Vec::new();
        let count = rows.map(|row| encode(row, &mut bytes)).count();
        let start = self.at(SeekFrom::End(0), |file| {
            let start = file.stream_position()?;
            file.write_all(&bytes).map(|()| start)
        })?;
        let mut reader =
            BufReader::with_capacity(1 << 15, Stretch { spill: self.clone(), position: start });
        Ok(Box::new((0..count).map(move |_| decode(&mut reader))))
    }

    fn at<T>(
        &self,
        position: SeekFrom,
        access: impl FnOnce(&mut File) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        file.seek(position)?;
        access(file)
    }
}

/// Reads from a position of its own.
struct Stretch {
    spill: Spill,
    position: u64,
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.spill.at(SeekFrom::Start(self.position), |file| file.read(buffer))?;
        self.position += read as u64;
        Ok(read)
    }
}

fn counts_of(figures: &mut Figures) -> impl Iterator<Item = &mut Count> {
    let Figures { counts, chain, commonest_item, best_simpler } = figures;
    let tables = [counts, chain].into_iter();
    let tables = tables.flat_map(|table| {
        [&mut table.both, &mut table.antecedent, &mut table.consequent, &mut table.baskets]
    });
    tables.chain([commonest_item, &mut best_simpler.0, &mut best_simpler.1])
}

fn encode(mut row: OwnedRow, bytes: &mut Vec<u8>) {
    let sizes =
        [row.group, row.items.len(), row.consequent.len()].into_iter().map(|size| size as u64);
    let items = row.items.iter().map(|item| item.0.into());
    let places = row.consequent.iter().map(|&place| place as u64);
    for number in
        sizes.chain(items).chain(places).chain(counts_of(&mut row.figures).map(|count| count.0))
    {
        leb128::write::unsigned(bytes, number).expect("a vector takes any bytes");
    }
}

fn decode(reader: &mut impl Read) -> io::Result<OwnedRow> {
    let mut next = || leb128::read::unsigned(reader).map_err(io::Error::other);
    let (group, items, consequent) = (next()? as usize, next()?, next()?);
    let items = (0..items).map(|_| Ok(ItemId(next()? as u32))).collect::<io::Result<_>>()?;
    let consequent = (0..consequent).map(|_| Ok(next()? as usize)).collect::<io::Result<_>>()?;
    let mut figures = Figures::default();
    counts_of(&mut figures).try_for_each(|count| next().map(|number| count.0 = number))?;
    Ok(OwnedRow { group, items, consequent, figures })
}
