//! Finds the best offers for one basket after another.

use crate::items::Item;
use crate::trie::{Key, Mask, Node, OTHER_ITEMS, Offer, Trie, span};

/// A binary search costs about as much as testing this many children.
const SEARCH_COST: usize = 8;

/// One thread's working memory.
pub struct Search<'a> {
    trie: &'a Trie,
    limit: usize,
    /// The keys of the basket, sorted.
    basket: Vec<Key>,
    /// For each key, its place in `basket` counted from 1, or 0.
    places: Vec<u32>,
    /// Nodes to visit, each with the number of the basket's keys that are behind it.
    pending: Vec<(u32, u32)>,
    /// The best offers so far, best first, each of a different item.
    best: Vec<Offer>,
}

impl<'a> Search<'a> {
    pub fn new(trie: &'a Trie, limit: usize) -> Self {
        let places = vec![0; trie.key_of.len()];
        Self { trie, limit, basket: Vec::new(), places, pending: Vec::new(), best: Vec::new() }
    }

    /// The best offers of items that the basket lacks, best first.
    pub fn best(&mut self, items: impl Iterator<Item = Item>) -> &[Offer] {
        let lacking = !self.hold(items) | OTHER_ITEMS;
        self.best.clear();
        self.pending.push((0, 0));
        while let Some((node, behind)) = self.pending.pop() {
            let node = &self.trie.nodes[node as usize];
            if node.best_rule <= self.worst_useful_rule() && self.may_improve(node, lacking) {
                self.take_offers(node);
                self.push_children(node, behind as usize);
            }
        }
        &self.best
    }

    /// Makes these items the basket, and returns their mask.
    fn hold(&mut self, items: impl Iterator<Item = Item>) -> Mask {
        self.basket.drain(..).for_each(|key| self.places[key as usize] = 0);
        let mut mask = 0;
        for item in items {
            mask |= self.trie.mask_of[item as usize];
            self.basket.push(self.trie.key_of[item as usize]);
        }
        self.basket.sort_unstable();
        self.basket.dedup();
        (self.basket.iter().zip(1..)).for_each(|(&key, place)| self.places[key as usize] = place);
        mask
    }

    #[inline]
    fn worst_useful_rule(&self) -> u32 {
        self.best.get(self.limit.wrapping_sub(1)).map_or(u32::MAX, |last| last.rule)
    }

    /// In dense data the best rules mostly offer what the basket has, or has been offered.
    #[inline]
    fn may_improve(&self, node: &Node, lacking: Mask) -> bool {
        let wanted = node.offered & lacking;
        let unbeatable = self.best.iter().take_while(|offer| offer.rule <= node.best_rule);
        let settled = || unbeatable.fold(0, |all, o| all | self.trie.mask_of[o.item as usize]);
        wanted & OTHER_ITEMS != 0 || (wanted != 0 && wanted & !settled() != 0)
    }

    #[inline]
    fn take_offers(&mut self, node: &Node) {
        for &offer in self.trie.offers_at(node) {
            if offer.rule > self.worst_useful_rule() {
                break;
            }
            if self.places[self.trie.key_of[offer.item as usize] as usize] != 0 {
                continue;
            }
            match self.best.iter().position(|other| other.item == offer.item) {
                Some(place) if self.best[place] < offer => continue,
                Some(place) => _ = self.best.remove(place),
                None => {}
            }
            self.best.insert(self.best.partition_point(|other| *other < offer), offer);
            self.best.truncate(self.limit);
        }
    }

    /// Adds the children that the basket holds, so that the rarest is visited first.
    #[inline]
    fn push_children(&mut self, node: &Node, behind: usize) {
        let (keys, ahead) = (&self.trie.keys[span(&node.children)], &self.basket[behind..]);
        if keys.len() <= ahead.len() * SEARCH_COST {
            let children = node.children.clone().zip(keys).rev();
            let placed = children.map(|(child, &key)| (child, self.places[key as usize]));
            self.pending.extend(placed.filter(|&(_, place)| place != 0));
        } else {
            self.pending.extend(ahead.iter().rev().filter_map(|key| {
                let child = node.children.start + keys.binary_search(key).ok()? as u32;
                Some((child, self.places[*key as usize]))
            }));
        }
    }
}
