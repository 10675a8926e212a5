//! Packs a shard's baskets for other workers, and indexes a copy of all shards' baskets.

use std::sync::{Arc, OnceLock};

use cobasket_common::varint::{get, put};
use cobasket_common::{TNorm, WHOLE_DEGREE};
use cobasket_input::StoredBatch;
use cobasket_memory::Shortage;
use cobasket_proto::Bundle;
use rayon::prelude::*;

use crate::deriver::Deriver;
use crate::engine::{Baskets, Graded, GradedBaskets, Kernel, Shard};
use crate::error::WorkError::{self, BadRequest};
use crate::recode::into_blocks;

/// A bundle is closed once it has this many bytes.
const FULL: usize = 1 << 18;

/// Writes baskets into bundles.
struct Packer<'a> {
    item_of_label: &'a [u32],
    last_item: u32,
    has_degrees: bool,
    basket: Vec<Graded>,
    bytes: Vec<u8>,
    entries: u32,
    bundles: Result<Vec<Bundle>, Shortage>,
}

impl Packer<'_> {
    #[inline]
    fn push(&mut self, labels: impl Iterator<Item = Graded>) {
        let recode = |it: Graded| Graded { member: self.item_of_label[it.member as usize], ..it };
        self.basket.clear();
        self.basket.extend(labels.map(recode).filter(|it| it.member != Baskets::SKIP));
        if self.basket.len() < 2 {
            return;
        }
        put(&mut self.bytes, self.basket.len() as u64);
        for entry in &self.basket {
            // The commonest items have the last ids, and so take one byte.
            put(&mut self.bytes, (self.last_item - entry.member).into());
            if self.has_degrees {
                put(&mut self.bytes, entry.degree.into());
            }
        }
        self.entries += self.basket.len() as u32;
        if self.bytes.len() >= FULL {
            self.close();
        }
    }

    fn close(&mut self) {
        let (bytes, entries) = (std::mem::take(&mut self.bytes), std::mem::take(&mut self.entries));
        match (&mut self.bundles, Bundle::new(bytes, entries)) {
            (Ok(bundles), Ok(bundle)) => bundles.push(bundle),
            (Ok(_), Err(shortage)) => self.bundles = Err(shortage),
            (Err(_), _) => {}
        }
    }
}

/// The baskets of `batches` in ids below `items`, as at least one bundle.
pub fn pack(
    batches: &[Arc<StoredBatch>],
    item_of_label: &[u32],
    items: usize,
    deriver: Option<&Deriver>,
) -> Result<Vec<Bundle>, Shortage> {
    let pack = |batches: &[Arc<StoredBatch>]| {
        let mut packer = Packer {
            item_of_label,
            last_item: items.saturating_sub(1) as u32,
            has_degrees: deriver.is_some_and(|deriver| deriver.t_norm.is_some()),
            basket: Vec::new(),
            bytes: Vec::new(),
            entries: 0,
            bundles: Ok(Vec::new()),
        };
        if let Some(deriver) = deriver {
            deriver
                .for_each_basket(batches.iter().cloned(), |it| packer.push(it.iter().copied()))?;
        }
        for batch in batches.iter().filter(|_| deriver.is_none()) {
            let batch = batch.read()?;
            let label = |&code: &u32| Graded { member: batch.label_of[code as usize], degree: 0 };
            batch.baskets().for_each(|codes| packer.push(codes.iter().map(label)));
        }
        packer.close();
        packer.bundles
    };
    let share = batches.len().div_ceil(rayon::current_num_threads()).max(1);
    let shares: Vec<_> = batches.par_chunks(share).map(pack).collect::<Result<_, _>>()?;
    match shares.is_empty() {
        true => pack(&[]),
        false => Ok(shares.into_iter().flatten().collect()),
    }
}

/// Indexes the baskets of `bundles`, which hold ids below `items`. Each is freed once it is done.
pub fn index(
    bundles: Vec<Bundle>,
    (items, both_ways, t_norm): (usize, bool, Option<TNorm>),
    kernel: Kernel,
) -> Result<Shard, WorkError> {
    let blocks = into_blocks(bundles, |bundle| bundle.entries as usize, items).into_par_iter();
    let garbled = OnceLock::new();
    let unpack = |bundle: Bundle, take: &mut dyn FnMut(&[Graded])| {
        if unpack(&bundle.bytes.read()?, items, t_norm.is_some(), take).is_none() {
            garbled.get_or_init(|| BadRequest);
        }
        Ok(())
    };
    let shard = match t_norm {
        None => Shard::collect(items, both_ways, kernel, |into| {
            blocks.try_for_each(|block| {
                let entries: usize = block.iter().map(|bundle| bundle.entries as usize).sum();
                let mut baskets = Baskets::with_capacity(entries.min(into.entries_in_a_part()), 0);
                let mut take = |basket: &[Graded]| {
                    baskets.push(basket.len(), basket.iter().map(|it| it.member));
                    into.take_if_full(&mut baskets);
                };
                block.into_iter().try_for_each(|bundle| unpack(bundle, &mut take))?;
                into.take_last(baskets)
            })
        }),
        Some(t_norm) => Shard::of_degrees(t_norm, items, both_ways, kernel, |into| {
            blocks.try_for_each(|block| {
                let mut baskets = GradedBaskets::default();
                let mut take = |basket: &[Graded]| {
                    baskets.push(WHOLE_DEGREE, basket.iter().copied());
                    into.take_if_full(&mut baskets);
                };
                block.into_iter().try_for_each(|bundle| unpack(bundle, &mut take))?;
                into.take_last(baskets)
            })
        }),
    };
    garbled.into_inner().map_or(Ok(shard?), Err)
}

/// Shows `take` each basket. `None` at the first that no worker could have packed.
pub fn unpack(
    mut bytes: &[u8],
    items: usize,
    has_degrees: bool,
    take: &mut dyn FnMut(&[Graded]),
) -> Option<()> {
    // The number of the last basket that held each item.
    let (mut basket, mut last_basket, mut serial) = (Vec::new(), vec![0u32; items], 0);
    while !bytes.is_empty() {
        basket.clear();
        serial += 1;
        for _ in 0..get(&mut bytes)? {
            let item = items.checked_sub(1)?.checked_sub(get(&mut bytes)? as usize)?;
            let degree = if has_degrees { get(&mut bytes)? } else { 1 };
            let is_new = std::mem::replace(&mut last_basket[item], serial) != serial;
            (is_new && (1..=WHOLE_DEGREE.into()).contains(&degree)).then_some(())?;
            basket.push(Graded { member: item as u32, degree: degree as u32 });
        }
        take(&basket);
    }
    Some(())
}
