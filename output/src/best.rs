//! Keeps the best few results in bounded memory.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use cobasket_common::{Count, ItemId};
use cobasket_coordinator::{Itemsets, Part, Rule, RuleCounts, Rules, Vocabulary};
use rayon::prelude::*;

/// An itemset that outlives its visit.
pub struct OwnedItemset {
    /// In label order.
    pub items: Vec<ItemId>,
    pub count: Count,
}

/// A rule that outlives its visit.
pub struct OwnedRule {
    items: Vec<ItemId>,
    consequent: Vec<usize>,
    counts: RuleCounts,
}

impl OwnedRule {
    pub fn as_rule(&self) -> Rule<'_> {
        Rule {
            items: &self.items,
            consequent: &self.consequent,
            is_first_of_itemset: true,
            counts: self.counts,
        }
    }
}

/// The best itemsets, best first: by count, then labels.
pub fn itemsets(itemsets: &Itemsets, parts: &[Part<'_>], limit: usize) -> Vec<OwnedItemset> {
    let vocabulary = itemsets.vocabulary();
    let order = |a: &OwnedItemset, b: &OwnedItemset| {
        b.count
            .cmp(&a.count)
            .then_with(|| by_labels(vocabulary, a.items.iter().copied(), b.items.iter().copied()))
    };
    let (best, _) = select(parts.len(), limit, order, |part, best| {
        parts[part].for_each(|items, count| {
            if best.bar().is_none_or(|bar| count >= bar.count) {
                let mut items = items.to_vec();
                itemsets.sort_by_label(&mut items);
                best.offer(OwnedItemset { items, count });
            }
        });
    });
    best
}

/// The best rules, best first: by lift, then count, then labels. Also the number of all rules.
pub fn rules(rules: &Rules<'_>, limit: usize) -> (Vec<OwnedRule>, u64) {
    let vocabulary = rules.itemsets().vocabulary();
    let order = |a: &Rule<'_>, b: &Rule<'_>| {
        (b.counts.lift().total_cmp(&a.counts.lift()))
            .then(b.counts.both.cmp(&a.counts.both))
            .then_with(|| by_labels(vocabulary, a.antecedent_items(), b.antecedent_items()))
            .then_with(|| by_labels(vocabulary, a.consequent_items(), b.consequent_items()))
    };
    let owned_order = |a: &OwnedRule, b: &OwnedRule| order(&a.as_rule(), &b.as_rule());
    select(rules.parts(), limit, owned_order, |part, best| {
        rules.visit(part, |rule| {
            best.seen += 1;
            if best.bar().is_none_or(|bar| order(rule, &bar.as_rule()).is_lt()) {
                best.offer(OwnedRule {
                    items: rule.items.to_vec(),
                    consequent: rule.consequent.to_vec(),
                    counts: rule.counts,
                });
            }
            ControlFlow::Continue(())
        });
    })
}

fn by_labels(
    vocabulary: &Vocabulary,
    a: impl Iterator<Item = ItemId>,
    b: impl Iterator<Item = ItemId>,
) -> Ordering {
    a.map(|item| vocabulary.label_rank(item)).cmp(b.map(|item| vocabulary.label_rank(item)))
}

/// Lets `visit` offer the results of each part, and keeps the first `limit` in `order`.
fn select<T: Send, O: Fn(&T, &T) -> Ordering + Sync + Send + Copy>(
    parts: usize,
    limit: usize,
    order: O,
    visit: impl Fn(usize, &mut Best<T, O>) + Sync,
) -> (Vec<T>, u64) {
    let empty = || Best { kept: Vec::new(), limit, order, is_trimmed: false, seen: 0 };
    let add_part = |mut best, part| {
        visit(part, &mut best);
        best
    };
    let mut best =
        (0..parts).into_par_iter().fold(empty, add_part).reduce(empty, |mut best, other| {
            best.seen += other.seen;
            other.kept.into_iter().for_each(|result| best.offer(result));
            best
        });
    best.kept.par_sort_unstable_by(order);
    best.kept.truncate(limit);
    (best.kept, best.seen)
}

struct Best<T, O> {
    /// Up to twice `limit`, unsorted.
    kept: Vec<T>,
    limit: usize,
    order: O,
    is_trimmed: bool,
    seen: u64,
}

impl<T, O: Fn(&T, &T) -> Ordering> Best<T, O> {
    /// A result that is known not to be among the best, so neither is anything worse.
    fn bar(&self) -> Option<&T> {
        self.is_trimmed.then(|| &self.kept[self.limit])
    }

    fn offer(&mut self, result: T) {
        self.kept.push(result);
        if self.kept.len() / 2 > self.limit {
            self.kept.select_nth_unstable_by(self.limit, &self.order);
            self.kept.truncate(self.limit + 1);
            self.is_trimmed = true;
        }
    }
}
