//! The right answer, by the definitions alone: every subset of every basket.

use std::collections::{BTreeMap, BTreeSet};

pub type Set = BTreeSet<usize>;

pub struct Oracle {
    /// Every set that some basket holds, the empty one too.
    pub counts: BTreeMap<Set, u64>,
}

pub struct Rule {
    pub antecedent: Set,
    pub consequent: Set,
    pub count: u64,
    pub antecedent_count: u64,
    pub consequent_count: u64,
}

impl Oracle {
    pub fn new(baskets: &[Set]) -> Oracle {
        let mut copies = BTreeMap::<&Set, u64>::new();
        for basket in baskets {
            *copies.entry(basket).or_default() += 1;
        }
        let mut counts = BTreeMap::new();
        for (basket, copies) in copies {
            for subset in subsets(basket) {
                *counts.entry(subset).or_default() += copies;
            }
        }
        Oracle { counts }
    }

    pub fn itemsets(&self, min_count: u64) -> impl Iterator<Item = (&Set, u64)> {
        let counts = self.counts.iter().map(|(set, &count)| (set, count));
        counts.filter(move |&(set, count)| count >= min_count && !set.is_empty())
    }

    /// Every split of every frequent itemset, whatever its confidence.
    pub fn rules(&self, min_count: u64) -> impl Iterator<Item = Rule> {
        self.itemsets(min_count).flat_map(move |(set, count)| {
            let sides =
                subsets(set).into_iter().filter(|side| !side.is_empty() && side.len() < set.len());
            sides.map(move |antecedent| {
                let consequent: Set = set - &antecedent;
                let (antecedent_count, consequent_count) =
                    (self.counts[&antecedent], self.counts[&consequent]);
                Rule { antecedent, consequent, count, antecedent_count, consequent_count }
            })
        })
    }
}

pub fn subsets(set: &Set) -> Vec<Set> {
    set.iter().fold(vec![Set::new()], |without, &item| {
        let with = without.iter().map(|subset| subset | &Set::from([item]));
        with.chain(without.iter().cloned()).collect()
    })
}
