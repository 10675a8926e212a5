//! Itemsets as a prefix tree, in which a basket finds those that it holds.

use std::ops::Range;

use cobasket_common::{Itemsets, LabelIndex};

use crate::error::WorkError;

/// Stands for no item, no node or no itemset.
pub const NONE: u32 = u32::MAX;

/// A node is an itemset or a prefix of one. Node 0 is the empty set, and siblings are in item order.
pub struct PrefixTree {
    pub nodes: Vec<Node>,
    /// The last item of each node.
    pub last_items: Vec<u32>,
    /// For each label, its item plus 1, or 0 if no itemset has it.
    item_of_label: Vec<u32>,
    /// For each item, the node that has it alone, or `NONE`.
    pub first_nodes: Vec<u32>,
}

pub struct Node {
    pub children: Range<u32>,
    /// Its place among the itemsets, or `NONE` if it is only a prefix.
    pub itemset: u32,
}

impl PrefixTree {
    /// Leaves out the itemsets that have a label of `labels` or more.
    pub fn new(itemsets: &Itemsets, labels: usize) -> Result<PrefixTree, WorkError> {
        let of = |&place: &u32| itemsets.get(place as usize);
        let is_possible = |place: &u32| of(place).iter().all(|&label| (label as usize) < labels);
        let mut sorted: Vec<u32> = (0..itemsets.len() as u32).filter(is_possible).collect();
        sorted.sort_unstable_by_key(of);
        if sorted.windows(2).any(|pair| of(&pair[0]) == of(&pair[1])) {
            return Err(WorkError::BadRequest);
        }

        // Items are numbered in the order of their labels, which keeps siblings in order.
        let mut used: Vec<LabelIndex> = sorted.iter().flat_map(of).copied().collect();
        used.sort_unstable();
        used.dedup();
        let mut item_of_label = vec![0; labels];
        used.iter().zip(1..).for_each(|(&label, item)| item_of_label[label as usize] = item);
        let first_nodes = vec![NONE; used.len()];
        let mut tree =
            PrefixTree { nodes: Vec::new(), last_items: vec![NONE], item_of_label, first_nodes };

        // For each node, breadth first: its length, and the itemsets that start with it.
        let mut prefixes = vec![(0, &sorted[..])];
        while let Some(&(length, mut below)) = prefixes.get(tree.nodes.len()) {
            let is_whole = below.first().is_some_and(|first| of(first).len() == length);
            let itemset =
                is_whole.then(|| below.split_off_first()).flatten().map_or(NONE, |it| *it);
            let first = prefixes.len() as u32;
            for alike in below.chunk_by(|a, b| of(a)[length] == of(b)[length]) {
                let item = tree.item(of(&alike[0])[length]);
                if length == 0 {
                    tree.first_nodes[item as usize] = prefixes.len() as u32;
                }
                tree.last_items.push(item);
                prefixes.push((length + 1, alike));
            }
            tree.nodes.push(Node { children: first..prefixes.len() as u32, itemset });
        }
        Ok(tree)
    }

    /// A label's item, or `NONE` if no itemset has it.
    #[inline]
    pub fn item(&self, label: LabelIndex) -> u32 {
        self.item_of_label[label as usize].wrapping_sub(1)
    }

    pub fn labels(&self) -> usize {
        self.item_of_label.len()
    }
}
