//! A random query, its answer by brute force, and a real answer in the same words.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use cobasket_common::{Count, ItemId};
use cobasket_patterns::{Answer, Constraints, Kind, Measure, Pattern, Query, RuleQuery};
use fastrand::Rng;

use crate::sales::{Basket, Sales};

/// Below this, a group would not be mined.
const LEAST_COUNT: u64 = 5;

#[derive(Debug)]
pub struct Question {
    min_count: u64,
    kind: Kind,
    wants_rules: bool,
    top: Option<u64>,
    containing: Option<String>,
    excluded: Option<String>,
    pub by_region: bool,
    has_receipts: bool,
}

/// The group, the itemset or antecedent, the consequent, and the counts of the whole and of the
/// antecedent.
pub type Line = (String, BTreeSet<String>, BTreeSet<String>, [u64; 2]);

impl Question {
    pub fn random(rng: &mut Rng, sales: &Sales) -> Question {
        let mut some_item = || {
            let basket = &sales.baskets[rng.usize(..sales.baskets.len())];
            rng.choice(&basket.items).cloned().filter(|_| rng.usize(..4) == 0)
        };
        let (containing, excluded) = (some_item(), some_item());
        Question {
            min_count: LEAST_COUNT + rng.u64(..=sales.baskets.len() as u64 / 12),
            kind: [Kind::All, Kind::All, Kind::Closed, Kind::Maximal][rng.usize(..4)],
            wants_rules: rng.bool(),
            top: Some(rng.u64(1..40)).filter(|_| rng.usize(..4) == 0),
            containing,
            excluded,
            by_region: rng.usize(..4) == 0,
            has_receipts: sales.has_receipts,
        }
    }

    pub fn query(&self) -> Query {
        let rules = RuleQuery { min_interest: None, ..RuleQuery::default() };
        Query {
            min_count: Some(Count(self.min_count)),
            kind: self.kind,
            top: self.top,
            constraints: Constraints {
                containing: patterns(&self.containing),
                ..Default::default()
            },
            rules: self.wants_rules.then_some(rules),
            measures: Vec::from_iter(
                (self.has_receipts && self.wants_rules).then_some(Measure::Expected),
            ),
            min_customers: self.has_receipts.then_some(1),
            ..Query::default()
        }
    }

    pub fn excluded(&self) -> Vec<Pattern> {
        patterns(&self.excluded)
    }

    /// The answer by brute force, in no particular order.
    pub fn oracle(&self, sales: &Sales) -> Vec<Line> {
        let mut groups = BTreeMap::<&str, Vec<&Basket>>::new();
        for basket in &sales.baskets {
            groups.entry(if self.by_region { basket.region } else { "" }).or_default().push(basket);
        }
        groups.iter().flat_map(|(name, baskets)| self.oracle_for_group(name, baskets)).collect()
    }

    /// The answer for one group. An itemset is a bit mask over the group's items.
    fn oracle_for_group(&self, group: &str, baskets: &[&Basket]) -> Vec<Line> {
        let items: BTreeSet<&String> = baskets.iter().flat_map(|basket| &basket.items).collect();
        let items: Vec<_> =
            items.into_iter().filter(|&it| self.excluded.as_ref() != Some(it)).collect();
        let bits = || (0..items.len()).map(|place| (1usize << place, items[place]));
        let mut counts = vec![0u64; 1 << items.len()];
        for basket in baskets {
            let held = bits().filter(|it| basket.items.contains(it.1)).map(|(bit, _)| bit).sum();
            subsets(held).for_each(|set| counts[set] += 1);
        }
        let labels =
            |set: usize| bits().filter(|it| set & it.0 != 0).map(|it| it.1.clone()).collect();
        let is_wanted = |&set: &usize| {
            let mut larger = bits().filter(|it| set & it.0 == 0).map(|(bit, _)| counts[set | bit]);
            let holds = |item| bits().any(|(bit, label)| set & bit != 0 && label == item);
            counts[set] >= self.min_count
                && self.containing.as_ref().is_none_or(holds)
                && match self.kind {
                    Kind::All => true,
                    Kind::Closed => larger.all(|count| count < counts[set]),
                    Kind::Maximal => larger.all(|count| count < self.min_count),
                }
        };

        let mut lines = Vec::<Line>::new();
        for set in (1..counts.len()).filter(is_wanted) {
            if !self.wants_rules {
                lines.push((group.to_owned(), labels(set), BTreeSet::new(), [counts[set], 0]));
                continue;
            }
            for side in subsets(set).filter(|&side| side != set && 2 * counts[set] >= counts[side])
            {
                lines.push((
                    group.to_owned(),
                    labels(side),
                    labels(set ^ side),
                    [counts[set], counts[side]],
                ));
            }
        }
        lines.sort_by_key(|line| std::cmp::Reverse(line.3[0]));
        let last = self.top.and_then(|top| lines.get(top as usize - 1)).map_or(0, |line| line.3[0]);
        lines.retain(|line| line.3[0] >= last);
        lines
    }
}

/// The subsets of a bit mask, without the empty one.
fn subsets(set: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), move |&last| Some(last.wrapping_sub(1) & set))
        .take_while(|&it| it > 0)
}

fn patterns(item: &Option<String>) -> Vec<Pattern> {
    item.iter().map(|item| item.parse().expect("any text is a pattern")).collect()
}

/// All that output is made from, in its order.
#[derive(PartialEq)]
pub struct Transcript {
    pub lines: Vec<Line>,
    /// The figures of each line, and the totals.
    pub figures: Vec<String>,
}

impl Transcript {
    pub fn of(answer: &Answer) -> Transcript {
        let passes: Vec<_> =
            answer.passes.iter().map(|it| (it.length, it.candidates, it.frequent)).collect();
        let totals = format!("{:?} {passes:?} {:?}", answer.baskets, answer.fruitful_count);
        let mut transcript = Transcript { lines: Vec::new(), figures: vec![totals] };
        let (rows, label) =
            (answer.rows(), |item: ItemId| answer.vocabulary.label(item).to_owned());
        for part in 0..rows.parts() {
            rows.visit(part, |row| {
                let counts = row.figures.counts;
                transcript.lines.push((
                    answer.groups[row.group].name.clone().unwrap_or_default(),
                    row.antecedent_items().map(label).collect(),
                    row.consequent_items().map(label).collect(),
                    [
                        counts.both.0,
                        if row.consequent.is_empty() { 0 } else { counts.antecedent.0 },
                    ],
                ));
                transcript.figures.push(format!("{:?}", row.figures));
                ControlFlow::Continue(())
            });
        }
        transcript
    }
}
