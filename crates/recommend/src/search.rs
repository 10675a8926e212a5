//! Finds the best offers for one basket after another, by branch and bound.

use std::cmp::Reverse;

use crate::columns::{Columns, Match};
use crate::index::Index;
use crate::items::Items;
use crate::rules::Item;
use crate::trie::{Key, Node, Offer, Trie};

/// A binary search costs about as much as testing this many children.
const SEARCH_COST: usize = 8;

/// One thread's working memory.
pub struct Search<'a> {
    pub index: &'a Index,
    columns: &'a Columns,
    is_excluded: &'a [bool],
    limit: usize,
    /// The keys of the basket, sorted.
    basket: Vec<Key>,
    /// For each key, its place in `basket` counted from 1, or 0.
    places: Vec<u32>,
    /// For each column, whether the basket has a value in it.
    has_column: Vec<bool>,
    pending: Vec<Visit>,
    /// The best offers so far, best first, each of a different item.
    best: Vec<Offer>,
}

/// A node whose path the basket holds.
#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    best_rule: u32,
    /// The number of the basket's keys up to the last of the path.
    behind: u32,
}

impl<'a> Search<'a> {
    pub fn new(index: &'a Index, items: &'a Items, limit: usize) -> Self {
        let columns = items.columns();
        Self {
            index,
            columns,
            is_excluded: items.excluded(),
            limit,
            basket: Vec::new(),
            places: vec![0; index.key_of.len()],
            has_column: vec![false; columns.all().len()],
            pending: Vec::new(),
            best: Vec::new(),
        }
    }

    /// Starts on an empty basket.
    pub fn clear(&mut self) {
        self.basket.drain(..).for_each(|key| self.places[key as usize] = 0);
        self.has_column.fill(false);
    }

    #[inline]
    pub fn add(&mut self, found: Match) {
        match found {
            Match::Item(item) => self.basket.push(self.index.key_of[item as usize]),
            Match::Column(column) => self.has_column[column as usize] = true,
        }
    }

    /// The best offers of items that the basket lacks, best first.
    pub fn best(&mut self) -> &[Offer] {
        self.basket.sort_unstable();
        self.basket.dedup();
        (self.basket.iter().zip(1..)).for_each(|(&key, place)| self.places[key as usize] = place);

        self.best.clear();
        for (owner, trie) in &self.index.tries {
            if owner.is_none_or(|item| self.may_offer(item)) {
                self.walk(trie, owner.is_some());
            }
        }
        &self.best
    }

    fn walk(&mut self, trie: &Trie, has_one_item: bool) {
        // No rule that ranks below this one can change the answer.
        let mut bound = self.last_rule();
        self.pending.push(Visit { node: 0, best_rule: trie.nodes[0].best_rule, behind: 0 });
        while let Some(visit) = self.pending.pop() {
            if visit.best_rule > bound {
                continue;
            }
            let node = &trie.nodes[visit.node as usize];
            for &offer in trie.offers_at(node) {
                if offer.rule > bound {
                    break;
                }
                if self.may_offer(offer.item) {
                    self.take(offer);
                    bound = if has_one_item { offer.rule } else { self.last_rule() };
                }
            }
            self.push_children(trie, node, visit.behind as usize, bound);
        }
    }

    #[inline]
    fn may_offer(&self, item: Item) -> bool {
        self.places[self.index.key_of[item as usize] as usize] == 0
            && !self.is_excluded[item as usize]
            && self.columns.of(item).is_none_or(|column| !self.has_column[column as usize])
    }

    /// The rule of the last suggestion, once there are enough.
    #[inline]
    fn last_rule(&self) -> u32 {
        self.best.get(self.limit.wrapping_sub(1)).map_or(u32::MAX, |last| last.rule)
    }

    fn take(&mut self, offer: Offer) {
        match self.best.iter().position(|other| other.item == offer.item) {
            Some(place) if self.best[place] < offer => return,
            Some(place) => _ = self.best.remove(place),
            None => {}
        }
        self.best.insert(self.best.partition_point(|other| *other < offer), offer);
        self.best.truncate(self.limit);
    }

    /// Adds the children that the basket holds, so that the most promising is visited first.
    #[inline]
    fn push_children(&mut self, trie: &Trie, parent: &Node, behind: usize, bound: u32) {
        let (keys, ahead) = (trie.keys_from(parent), &self.basket[behind..]);
        let before = self.pending.len();
        let mut push = |child: usize| {
            let node = parent.children.start + child as u32;
            let best_rule = trie.nodes[node as usize].best_rule;
            if best_rule <= bound {
                let behind = self.places[keys[child] as usize];
                self.pending.push(Visit { node, best_rule, behind });
            }
        };
        if keys.len() <= ahead.len() * SEARCH_COST {
            (0..keys.len()).filter(|&c| self.places[keys[c] as usize] != 0).for_each(&mut push);
        } else {
            ahead.iter().filter_map(|key| keys.binary_search(key).ok()).for_each(&mut push);
        }
        self.pending[before..].sort_unstable_by_key(|visit| Reverse(visit.best_rule));
    }
}
