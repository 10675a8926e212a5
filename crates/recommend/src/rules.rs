//! Lists of rules: as they were read, stored in memory or on disk, and ranked best first.

use std::cmp::Ordering;

use cobasket_memory::{Shortage, Stash, Use};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The index of a label among the sorted labels of the rules.
pub type Item = u32;

/// The measure that decides which of two rules is better. Confidence and lift break ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    /// The share of the antecedent's baskets that hold the consequent.
    Confidence,
    /// How many times likelier the antecedent makes the consequent.
    Lift,
    /// The column `score`, which `evaluate` saves.
    Score,
}

/// About the most memory for a rule, and for each of its items, while its index is being built.
const RULE_BYTES: usize = 200;
const ITEM_BYTES: usize = 24;

fn weight(rules: usize, items: usize) -> usize {
    rules * RULE_BYTES + items * ITEM_BYTES
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// Where its antecedent starts, its consequent starts and it ends, in a list of items.
    pub bounds: [u32; 3],
    pub count: u64,
    pub confidence: f64,
    pub lift: f64,
    pub score: f64,
}

impl Rule {
    /// The score of a rule with no antecedent, which offers a best seller once no other rule is left.
    pub const FILLER: f64 = f64::NEG_INFINITY;
}

/// Rules in any order.
#[derive(Default)]
pub struct Rules {
    pub items: Vec<Item>,
    pub rules: Vec<Rule>,
}

/// [`Rules`] in memory, or on disk.
pub struct StoredRules {
    items: Stash<Item>,
    bounds: Stash<[u32; 3]>,
    figures: Stash<[u64; 4]>,
}

/// Rules, best first. A rule's group is one more item of its antecedent.
pub struct Ranked {
    all: Rules,
    has_groups: bool,
}

impl Rules {
    /// The greatest [`weight`](Self::weight) at which the items of a list fit 32-bit offsets.
    pub const MOST_WEIGHT: usize = (u32::MAX as usize / 4).saturating_mul(ITEM_BYTES);

    /// About the most memory that the rules take with their index.
    pub fn weight(&self) -> usize {
        weight(self.rules.len(), self.items.len())
    }

    pub fn append(&mut self, more: Rules) {
        let before = self.items.len() as u32;
        let moved = |rule: Rule| Rule { bounds: rule.bounds.map(|bound| bound + before), ..rule };
        self.items.extend(more.items);
        self.rules.extend(more.rules.into_iter().map(moved));
    }

    pub fn store(self) -> Result<StoredRules, Shortage> {
        let figures =
            |it: &Rule| [it.count, it.confidence.to_bits(), it.lift.to_bits(), it.score.to_bits()];
        Ok(StoredRules {
            items: Stash::new(self.items, Use::Input)?,
            bounds: Stash::new(self.rules.iter().map(|it| it.bounds).collect(), Use::Input)?,
            figures: Stash::new(self.rules.iter().map(figures).collect(), Use::Input)?,
        })
    }

    fn side(&self, rule: &Rule, side: usize) -> &[Item] {
        &self.items[rule.bounds[side] as usize..rule.bounds[side + 1] as usize]
    }
}

impl StoredRules {
    /// As [`Rules::weight`].
    pub fn weight(&self) -> usize {
        weight(self.bounds.len(), self.items.len())
    }

    /// Loads the rules, with each item `renumbered` and each side sorted.
    pub fn read(&self, renumbered: &[Item]) -> Result<Rules, Shortage> {
        let rule = |(&bounds, &[count, confidence, lift, score]): (&[u32; 3], &[u64; 4])| Rule {
            bounds,
            count,
            confidence: f64::from_bits(confidence),
            lift: f64::from_bits(lift),
            score: f64::from_bits(score),
        };
        let mut items: Vec<Item> =
            self.items.read()?.iter().map(|&it| renumbered[it as usize]).collect();
        let rules: Vec<Rule> =
            self.bounds.read()?.iter().zip(&*self.figures.read()?).map(rule).collect();
        for [start, middle, end] in rules.iter().map(|rule| rule.bounds.map(|it| it as usize)) {
            items[start..middle].sort_unstable();
            items[middle..end].sort_unstable();
        }
        Ok(Rules { items, rules })
    }
}

impl Ranked {
    pub fn new(mut all: Rules, order: Order, has_groups: bool) -> Ranked {
        let measures = |rule: &Rule| match order {
            _ if rule.score == Rule::FILLER => (Rule::FILLER, 0.0, 0.0, rule.count),
            Order::Confidence => (0.0, rule.confidence, rule.lift, rule.count),
            Order::Lift => (0.0, rule.lift, rule.confidence, rule.count),
            Order::Score => (rule.score, rule.confidence, rule.lift, rule.count),
        };
        let mut rules = std::mem::take(&mut all.rules);
        let sides = |rule: &Rule| [all.side(rule, 0), all.side(rule, 1)];
        rules.par_sort_unstable_by(|a, b| {
            let by_measures = measures(b).partial_cmp(&measures(a)).unwrap_or(Ordering::Equal);
            by_measures.then_with(|| sides(a).cmp(&sides(b)))
        });
        Ranked { all: Rules { rules, ..all }, has_groups }
    }

    pub fn rules(&self) -> &[Rule] {
        &self.all.rules
    }

    /// The rules whose ranks are wanted.
    pub fn only(&self, is_wanted: impl Fn(usize) -> bool) -> Rules {
        let mut kept = Rules::default();
        for (_, rule) in self.rules().iter().enumerate().filter(|&(rank, _)| is_wanted(rank)) {
            let bounds = rule.bounds.map(|bound| bound - rule.bounds[0] + kept.items.len() as u32);
            kept.items.extend([self.conditions(rule), self.consequent(rule)].into_iter().flatten());
            kept.rules.push(Rule { bounds, ..*rule });
        }
        kept
    }

    /// What a basket must hold: the group, if any, and then the antecedent.
    pub fn conditions(&self, rule: &Rule) -> &[Item] {
        self.all.side(rule, 0)
    }

    pub fn antecedent(&self, rule: &Rule) -> &[Item] {
        &self.conditions(rule)[usize::from(self.has_groups)..]
    }

    pub fn consequent(&self, rule: &Rule) -> &[Item] {
        self.all.side(rule, 1)
    }
}
