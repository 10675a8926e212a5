//! Rows as bytes, and runs of them on disk.

use std::convert::Infallible;
use std::io::{self, BufReader, Read};

use cobasket_common::{Error, ItemId, varint};
use cobasket_memory::{Extent, Shortage};

use super::row::OwnedRow;
use crate::measure::Figures;

/// Rows in order.
pub type Run<'a> = Box<dyn Iterator<Item = Result<OwnedRow, Error>> + Send + 'a>;

/// A run that is not being read yet, and so takes no memory.
pub struct Spilled {
    extent: Extent,
    rows: usize,
    bytes_read: u64,
}

impl Spilled {
    pub fn write(rows: impl Iterator<Item = OwnedRow>) -> Result<Spilled, Shortage> {
        let mut bytes = Vec::new();
        let rows = rows.map(|row| encode(row, &mut bytes)).count();
        Ok(Spilled { extent: Extent::holding(&bytes)?, rows, bytes_read: 0 })
    }

    pub fn into_run(self, buffer_bytes: usize) -> Run<'static> {
        let rows = self.rows;
        let mut reader = BufReader::with_capacity(buffer_bytes, self);
        let lost = |error: io::Error| Error::resources(error.to_string());
        Box::new((0..rows).map(move |_| decode(&mut reader).map_err(lost)))
    }
}

impl Read for Spilled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.extent.bytes() - self.bytes_read).min(buffer.len() as u64);
        let buffer = &mut buffer[..length as usize];
        self.extent.read(self.bytes_read, buffer).map_err(io::Error::other)?;
        self.bytes_read += length;
        Ok(buffer.len())
    }
}

/// Shows each of the figures to `swap` as a number, and puts what that returns in its place.
fn swap_each<E>(
    figures: &mut Figures,
    mut swap: impl FnMut(u64) -> Result<u64, E>,
) -> Result<(), E> {
    let Figures { counts, baseline, commonest_item, best_simpler, worth, baseline_worth, ln_p } =
        figures;
    let tables = [counts, baseline].into_iter().flat_map(|table| {
        [&mut table.both, &mut table.antecedent, &mut table.consequent, &mut table.baskets]
    });
    let counts = tables.chain([commonest_item, &mut best_simpler.0, &mut best_simpler.1]);
    for number in
        counts.map(|it| &mut it.0).chain([&mut worth.customers, &mut baseline_worth.customers])
    {
        *number = swap(*number)?;
    }
    let floats =
        [worth, baseline_worth].map(|it| [&mut it.expected, &mut it.value, &mut it.basket_value]);
    for float in floats.into_iter().flatten().chain([ln_p]) {
        *float = f64::from_bits(swap(float.to_bits())?);
    }
    Ok(())
}

pub fn encode(mut row: OwnedRow, bytes: &mut Vec<u8>) {
    let sizes =
        [row.group, row.items.len(), row.consequent.len()].into_iter().map(|size| size as u64);
    let items = row.items.iter().map(|item| item.0.into());
    let places = row.consequent.iter().map(|&place| place as u64);
    sizes.chain(items).chain(places).for_each(|number| varint::put(bytes, number));
    let Ok(()) = swap_each(&mut row.figures, |number| {
        varint::put(bytes, number);
        Ok::<_, Infallible>(number)
    });
}

pub fn decode(reader: &mut impl Read) -> io::Result<OwnedRow> {
    let mut next = || {
        let (mut byte, mut outcome) = ([0], Ok(()));
        let number = varint::read(|| {
            outcome = reader.read_exact(&mut byte);
            outcome.is_ok().then_some(byte[0])
        });
        outcome.and(number.ok_or(io::ErrorKind::InvalidData.into()))
    };
    let (group, items, consequent) = (next()? as usize, next()?, next()?);
    let items = (0..items).map(|_| Ok(ItemId(next()? as u32))).collect::<io::Result<_>>()?;
    let consequent = (0..consequent).map(|_| Ok(next()? as usize)).collect::<io::Result<_>>()?;
    let mut figures = Figures::default();
    swap_each(&mut figures, |_| next())?;
    Ok(OwnedRow { group, items, consequent, figures })
}
