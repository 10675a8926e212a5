//! The messages that ask for a breakdown of itemsets, and that carry it.

use std::mem;

use cobasket_common::varint::{get, put};
use cobasket_common::{self as common, Breakdown, BreakdownRequest, CustomerShare, Itemsets, Sums};

use crate::parts::{BYTES_IN_A_PART, ENTRIES_IN_A_PART};
use crate::selection::{selection_message, selection_of};
use crate::{BreakdownPart, Detail, ItemsetsPart, Malformed};

/// No shard has more baskets, or a sum of money with more bits. So sums over shards cannot overflow.
const MAX_COUNT: u64 = u32::MAX as u64;
const MONEY_BITS: u32 = 112;

/// Writes each of `all`, and starts a new part whenever one is full.
fn pack<T>(all: impl Iterator<Item = T>, write: impl Fn(&mut Vec<u8>, T)) -> Vec<Vec<u8>> {
    let (mut parts, mut open) = (Vec::new(), Vec::new());
    for each in all {
        write(&mut open, each);
        parts.extend((open.len() >= BYTES_IN_A_PART).then(|| mem::take(&mut open)));
    }
    parts.push(open);
    parts
}

/// The messages that carry a request.
pub fn itemsets_parts(request: &BreakdownRequest) -> impl Iterator<Item = ItemsetsPart> + use<> {
    let parts = pack(request.itemsets.iter(), |bytes, labels| {
        put(bytes, labels.len() as u64);
        labels.iter().for_each(|&label| put(bytes, label.into()));
    });
    let (detail, share, shares) = match request.detail {
        common::Detail::Sizes => (Detail::Sizes, 0, 0),
        common::Detail::Sums => (Detail::Sums, 0, 0),
        common::Detail::Customers(it) => (Detail::Customers, it.index, it.shares.get()),
    };
    let (among, count) = (request.among, parts.len());
    parts.into_iter().zip(1..).map(move |(itemsets, number)| ItemsetsPart {
        itemsets: itemsets.into(),
        among: selection_message(among),
        detail: detail.into(),
        last: number == count,
        share,
        shares,
    })
}

impl ItemsetsPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, itemsets: &mut Itemsets) -> Result<(), Malformed> {
        let (bytes, mut labels) = (&mut &self.itemsets[..], Vec::new());
        while !bytes.is_empty() {
            for _ in 0..get_small(bytes)? {
                labels.push(get_small(bytes)?);
            }
            itemsets.push(labels.drain(..));
        }
        Ok(())
    }

    /// The request that this part ends.
    pub fn request(&self, itemsets: Itemsets) -> Result<BreakdownRequest, Malformed> {
        let detail = match Detail::try_from(self.detail).map_err(|_| Malformed)? {
            Detail::Sizes => common::Detail::Sizes,
            Detail::Sums => common::Detail::Sums,
            Detail::Customers => common::Detail::Customers(CustomerShare {
                index: self.share,
                shares: self.shares.try_into().map_err(|_| Malformed)?,
            }),
        };
        Ok(BreakdownRequest { itemsets, among: selection_of(&self.among)?, detail })
    }
}

/// The messages that carry a reply.
pub fn breakdown_parts(breakdown: &Breakdown) -> Vec<BreakdownPart> {
    let sums = pack(breakdown.sums.iter(), |bytes, sums| {
        [sums.count, sums.anonymous, sums.customers, sums.most_of_a_customer]
            .into_iter()
            .for_each(|it| put(bytes, it));
        for money in [sums.value, sums.total] {
            put_wide(bytes, ((money << 1) ^ (money >> 127)) as u128);
        }
    });
    let runs = breakdown.by_key();
    let runs =
        runs.flat_map(|(key, cells)| cells.chunks(ENTRIES_IN_A_PART).map(move |it| (key, it)));
    let cells = pack(runs, |bytes, (key, cells)| {
        put_wide(bytes, key);
        put(bytes, cells.len() as u64);
        for &(itemset, count) in cells {
            put(bytes, itemset.into());
            put(bytes, count.into());
        }
    });
    let empty = BreakdownPart::default;
    let sums = sums.into_iter().map(|sums| BreakdownPart { sums: sums.into(), ..empty() });
    let cells = cells.into_iter().map(|cells| BreakdownPart { cells: cells.into(), ..empty() });
    sums.chain(cells).chain([BreakdownPart { last: true, ..empty() }]).collect()
}

impl BreakdownPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, breakdown: &mut Breakdown) -> Result<(), Malformed> {
        let bytes = &mut &self.sums[..];
        while !bytes.is_empty() {
            let mut count = || get(bytes).filter(|&it| it <= MAX_COUNT).ok_or(Malformed);
            let [count, anonymous, customers, most_of_a_customer] =
                [count()?, count()?, count()?, count()?];
            let mut money = || match get_wide(bytes)? {
                coded if coded >> MONEY_BITS > 0 => Err(Malformed),
                coded => Ok((coded >> 1) as i128 ^ -((coded & 1) as i128)),
            };
            breakdown.sums.push(Sums {
                count,
                anonymous,
                customers,
                most_of_a_customer,
                value: money()?,
                total: money()?,
            });
        }
        let bytes = &mut &self.cells[..];
        while !bytes.is_empty() {
            let key = get_wide(bytes)?;
            for _ in 0..get_small(bytes)? {
                breakdown.cells.push((get_small(bytes)?, get_small(bytes)?));
            }
            breakdown.keys.push((key, breakdown.cells.len()));
        }
        Ok(())
    }
}

fn put_wide(bytes: &mut Vec<u8>, number: u128) {
    put(bytes, number as u64);
    put(bytes, (number >> 64) as u64);
}

fn get_wide(bytes: &mut &[u8]) -> Result<u128, Malformed> {
    let (low, high) = get(bytes).zip(get(bytes)).ok_or(Malformed)?;
    Ok(u128::from(low) | u128::from(high) << 64)
}

#[inline]
fn get_small(bytes: &mut &[u8]) -> Result<u32, Malformed> {
    get(bytes).and_then(|number| number.try_into().ok()).ok_or(Malformed)
}

#[test]
fn a_reply_of_several_parts_survives_the_trip() {
    let sums = |n: i128| Sums {
        count: 9,
        anonymous: 2,
        customers: 3,
        most_of_a_customer: 4,
        value: -n << 70,
        total: n,
    };
    let sent = Breakdown {
        sums: (0..100_000).map(sums).collect(),
        keys: (1..=10).map(|n| (u128::MAX / n, n as usize * 50_000)).collect(),
        cells: (0..500_000).map(|n| (n, u32::MAX - n)).collect(),
    };
    let (parts, mut received) = (breakdown_parts(&sent), Breakdown::default());
    parts.iter().for_each(|part| part.append_to(&mut received).unwrap());
    assert!(parts.len() > 4 && received == sent);
}
