//! Finds the itemsets that each basket of a pile holds, and adds the basket to their figures.

use cobasket_common::{Breakdown, BreakdownRequest, Detail, Sums};
use cobasket_memory::{Lease, Shortage, Stash};
use foldhash::HashMap;

use super::piles::{self, Basket, Pile, PileKind};
use super::too_much;
use super::tree::{NONE, PrefixTree};

/// A node with this many times the basket's items as children is searched, and not scanned.
const MOST_SCANNED: usize = 8;

/// One thread's share of a breakdown.
pub struct Matcher<'a> {
    tree: &'a PrefixTree,
    detail: Detail,
    /// For each item, its place in the current basket, or `NONE`.
    places: Vec<u32>,
    /// The nodes that the current basket holds and that are yet to be counted, each with its value.
    pending: Vec<(u32, i128)>,
    /// Each itemset's count under the current key, and the itemsets for which that is not 0.
    counts: Vec<u32>,
    touched: Vec<u32>,
    breakdown: Breakdown,
    lease: Lease,
}

impl<'a> Matcher<'a> {
    pub fn new(tree: &'a PrefixTree, request: &BreakdownRequest) -> Result<Self, Shortage> {
        let (itemsets, detail) = (request.itemsets.len(), request.detail);
        let sums = vec![Sums::default(); if detail == Detail::Sizes { 0 } else { itemsets }];
        let mut matcher = Matcher {
            tree,
            detail,
            places: vec![NONE; tree.first_nodes.len()],
            pending: Vec::new(),
            counts: vec![0; itemsets],
            touched: Vec::new(),
            breakdown: Breakdown { sums, ..Breakdown::default() },
            lease: Lease::default(),
        };
        matcher.keep_to_budget().map(|()| matcher)
    }

    pub fn add(&mut self, pile @ Pile { kind, pieces }: &Pile) -> Result<(), Shortage> {
        if let PileKind::Customers(_) = kind {
            let words: usize = pieces.iter().map(Stash::len).sum();
            let most_words = 2 * cobasket_memory::slice() / size_of::<u32>();
            let pieces = match words > most_words {
                true => vec![self.add_large_customers(pile, most_words / 8)?.into()],
                false => pieces.iter().map(Stash::read).collect::<Result<Vec<_>, _>>()?,
            };
            let baskets = pieces.iter().flat_map(|piece| piles::baskets(*kind, piece));
            let mut baskets: Vec<_> = baskets.map(|it| (it.receipt.customer(), it)).collect();
            baskets.sort_unstable_by_key(|it| it.0);
            for own in baskets.chunk_by(|a, b| a.0 == b.0) {
                own.iter().for_each(|&(_, basket)| self.add_basket::<true>(basket));
                self.end_key(*kind, own[0].0);
            }
            return self.keep_to_budget();
        }
        match kind {
            PileKind::Size(_) => pile.for_each(|basket| self.add_basket::<false>(basket))?,
            _ => pile.for_each(|basket| self.add_basket::<true>(basket))?,
        }
        self.end_key(*kind, if let PileKind::Size(size) = *kind { size as u128 } else { 0 });
        self.keep_to_budget()
    }

    /// Adds each customer who has over `most_words`, a piece at a time, and returns the other baskets.
    /// One id may stand for all who have no card, and so have more baskets than memory holds.
    fn add_large_customers(
        &mut self,
        pile: &Pile,
        most_words: usize,
    ) -> Result<Vec<u32>, Shortage> {
        let (mut large, mut rest) = (HashMap::<u128, usize>::default(), Vec::new());
        pile.for_each(|it| *large.entry(it.receipt.customer()).or_default() += it.words())?;
        large.retain(|_, words| *words > most_words);
        for &customer in large.keys() {
            pile.for_each(|basket| {
                if basket.receipt.customer() == customer {
                    self.add_basket::<true>(basket);
                }
            })?;
            self.end_key(pile.kind, customer);
        }
        pile.for_each(|basket| {
            if !large.contains_key(&basket.receipt.customer()) {
                basket.write(&mut rest);
            }
        })?;
        Ok(rest)
    }

    pub fn finish(self) -> Breakdown {
        self.breakdown
    }

    #[inline]
    fn add_basket<const SUMS: bool>(&mut self, Basket { items, receipt }: Basket<'_>) {
        let Matcher { tree, places, pending, counts, touched, breakdown, .. } = self;
        let value = |place: usize| if SUMS { i128::from(receipt.value(place)) } else { 0 };
        let total = if SUMS { receipt.total() } else { 0 };
        let mut count = |itemset: u32, value: i128| {
            let Some(count) = counts.get_mut(itemset as usize) else { return };
            touched.extend((*count == 0).then_some(itemset));
            *count += 1;
            if SUMS {
                let sums = &mut breakdown.sums[itemset as usize];
                (sums.value, sums.total) = (sums.value + value, sums.total + total);
            }
        };
        count(tree.nodes[0].itemset, 0);
        for (place, &item) in items.iter().enumerate() {
            places[item as usize] = place as u32;
            let node = tree.first_nodes[item as usize];
            pending.extend((node != NONE).then(|| (node, value(place))));
        }
        while let Some((node, so_far)) = pending.pop() {
            let node = &tree.nodes[node as usize];
            count(node.itemset, so_far);
            let first = node.children.start;
            let last_items = &tree.last_items[first as usize..node.children.end as usize];
            if last_items.len() <= MOST_SCANNED * items.len() {
                for (&item, child) in last_items.iter().zip(first..) {
                    let place = places[item as usize];
                    if place != NONE {
                        pending.push((child, so_far + value(place as usize)));
                    }
                }
            } else {
                for (place, item) in items.iter().enumerate() {
                    if let Ok(child) = last_items.binary_search(item) {
                        pending.push((first + child as u32, so_far + value(place)));
                    }
                }
            }
        }
        items.iter().for_each(|&item| places[item as usize] = NONE);
    }

    /// Ends the baskets of one size or one customer, or those that have none.
    fn end_key(&mut self, kind: PileKind, key: u128) {
        let Breakdown { sums, keys, cells } = &mut self.breakdown;
        let is_anonymous = kind == PileKind::Anonymous;
        let is_listed = self.detail != Detail::Sums && !is_anonymous && !self.touched.is_empty();
        for itemset in self.touched.drain(..) {
            let count = std::mem::take(&mut self.counts[itemset as usize]);
            cells.extend(is_listed.then_some((itemset, count)));
            if let Some(sums) = sums.get_mut(itemset as usize) {
                sums.count += u64::from(count);
                sums.anonymous += if is_anonymous { count.into() } else { 0 };
                sums.customers += u64::from(!is_anonymous);
                let of_customer = if is_anonymous { 0 } else { count.into() };
                sums.most_of_a_customer = sums.most_of_a_customer.max(of_customer);
            }
        }
        keys.extend(is_listed.then_some((key, cells.len())));
    }

    fn keep_to_budget(&mut self) -> Result<(), Shortage> {
        let Breakdown { sums, keys, cells } = &self.breakdown;
        let bytes = size_of_val(&sums[..]) + 2 * (size_of_val(&keys[..]) + size_of_val(&cells[..]));
        self.lease.insist(bytes).then_some(()).ok_or_else(too_much)
    }
}
