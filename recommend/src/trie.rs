//! The antecedents of all rules as one tree, so that a basket meets only rules that it may hold.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use crate::items::Item;
use crate::saved::SavedRules;

/// An item's place in the order along branches: groups first, and then the rarest.
pub type Key = u32;

/// A set of items that is exact for those most often offered. The rest share [`OTHER_ITEMS`].
pub type Mask = u128;

pub const OTHER_ITEMS: Mask = 1 << (Mask::BITS - 1);

/// A rule's suggestion of one item. A lesser offer is a better one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offer {
    /// The rule's place in the ranking.
    pub rule: u32,
    pub item: Item,
}

/// An antecedent, or the start of one.
pub struct Node {
    pub children: Range<u32>,
    /// The best offer of each item among the rules with this antecedent, best first.
    pub offers: Range<u32>,
    /// The best rule here or below.
    pub best_rule: u32,
    /// The items offered here or below.
    pub offered: Mask,
}

pub struct Trie {
    /// The root, and then level by level, so that siblings are side by side in order of key.
    pub nodes: Vec<Node>,
    /// The key that leads to each node.
    pub keys: Vec<Key>,
    pub offers: Vec<Offer>,
    pub key_of: Vec<Key>,
    pub mask_of: Vec<Mask>,
}

impl Trie {
    pub fn new(rules: &SavedRules) -> Self {
        let (key_of, mask_of) = number_items(rules);
        let mut trie =
            Self { nodes: Vec::new(), keys: vec![0], offers: Vec::new(), key_of, mask_of };
        let mut paths: Vec<(Vec<Key>, u32)> = (rules.ranked().par_iter().enumerate())
            .map(|(rank, rule)| (trie.path(rules.conditions(rule)), rank as u32))
            .collect();
        paths.par_sort_unstable();
        trie.grow(rules, &paths);
        trie.summarise();
        trie
    }

    fn path(&self, items: &[Item]) -> Vec<Key> {
        let mut path: Vec<Key> = items.iter().map(|&item| self.key_of[item as usize]).collect();
        path.sort_unstable();
        path.dedup();
        path
    }

    /// `paths` holds each rule's path and rank, sorted.
    fn grow(&mut self, rules: &SavedRules, paths: &[(Vec<Key>, u32)]) {
        let mut last_offered_at = vec![usize::MAX; self.key_of.len()];
        // For each node in turn, its depth and the paths that pass through it.
        let mut pending = std::collections::VecDeque::from([(0, paths)]);
        while let Some((depth, paths)) = pending.pop_front() {
            let (node, first_offer, first_child) =
                (self.nodes.len(), self.offers.len() as u32, self.keys.len() as u32);
            let (ending, longer) = paths.split_at(paths.partition_point(|p| p.0.len() == depth));
            for &(_, rule) in ending {
                for &item in rules.consequent(&rules.ranked()[rule as usize]) {
                    if std::mem::replace(&mut last_offered_at[item as usize], node) != node {
                        self.offers.push(Offer { rule, item });
                    }
                }
            }
            for branch in longer.chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                self.keys.push(branch[0].0[depth]);
                pending.push_back((depth + 1, branch));
            }
            self.nodes.push(Node {
                children: first_child..self.keys.len() as u32,
                offers: first_offer..self.offers.len() as u32,
                best_rule: u32::MAX,
                offered: 0,
            });
        }
    }

    /// Notes in each node what lies below it.
    fn summarise(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            let own = self.offers_at(node).iter().map(|o| (o.rule, self.mask_of[o.item as usize]));
            let children = self.nodes[span(&node.children)].iter();
            let below = children.map(|child| (child.best_rule, child.offered));
            let summary = own.chain(below).fold((u32::MAX, 0), |a, b| (a.0.min(b.0), a.1 | b.1));
            (self.nodes[index].best_rule, self.nodes[index].offered) = summary;
        }
    }

    #[inline]
    pub fn offers_at(&self, node: &Node) -> &[Offer] {
        &self.offers[span(&node.offers)]
    }
}

#[inline]
pub fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Gives each item its key and its mask.
fn number_items(rules: &SavedRules) -> (Vec<Key>, Vec<Mask>) {
    let count = rules.labels().len();
    let (mut needed, mut offered) = (vec![0u32; count], vec![0u32; count]);
    for rule in rules.ranked() {
        rules.conditions(rule).iter().for_each(|&item| needed[item as usize] += 1);
        rules.consequent(rule).iter().for_each(|&item| offered[item as usize] += 1);
    }
    let (mut key_of, mut mask_of) = (vec![0; count], vec![OTHER_ITEMS; count]);
    let mut items: Vec<usize> = (0..count).collect();
    items.sort_by_key(|&item| (!rules.is_group(item as Item), needed[item]));
    (items.iter().zip(0..)).for_each(|(&item, key)| key_of[item] = key);
    items.sort_by_key(|&item| Reverse(offered[item]));
    (items.iter().zip(0..Mask::BITS)).for_each(|(&item, bit)| mask_of[item] = 1 << bit);
    (key_of, mask_of)
}
