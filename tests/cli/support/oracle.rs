//! The right answer, by the definitions alone: every subset of every basket.

use std::collections::{BTreeMap, BTreeSet};

use super::items::{Degrees, Items};

pub type Set = BTreeSet<usize>;

pub struct Oracle {
    /// Every set that some basket holds, the empty one too.
    counts: BTreeMap<Set, u64>,
    pub items: Set,
    /// The count of the empty set.
    pub baskets: u64,
    pub longest: usize,
    /// The items of each basket, without their degrees.
    plain: Vec<Set>,
}

impl Oracle {
    /// `totals` are the items' degrees over all the data.
    pub fn new(baskets: &[Degrees], items: &Items, totals: &Degrees) -> Oracle {
        let mut copies = BTreeMap::<&Degrees, u64>::new();
        for basket in baskets {
            *copies.entry(basket).or_default() += 1;
        }
        let mut counts = BTreeMap::new();
        for (basket, copies) in copies {
            for subset in
                subsets_where(&basket.keys().copied().collect(), |set| items.may_meet(set))
            {
                let degree = items.degree(&subset, basket, totals);
                *counts.entry(subset).or_default() += copies * degree;
            }
        }
        Oracle {
            counts,
            plain: baskets.iter().map(|it| it.keys().copied().collect()).collect(),
            items: baskets.iter().flat_map(Degrees::keys).copied().collect(),
            baskets: baskets.len() as u64 * items.unit(),
            longest: baskets.iter().map(Degrees::len).max().unwrap_or(0),
        }
    }

    pub fn count(&self, set: &Set) -> u64 {
        self.counts[set]
    }

    pub fn frequent(&self, min_count: u64) -> impl Iterator<Item = &Set> {
        self.counts
            .iter()
            .filter(move |&(set, &count)| count >= min_count && !set.is_empty())
            .map(|(set, _)| set)
    }

    /// For each set that has one, the largest count of a set with one more item.
    pub fn best_supersets(&self) -> BTreeMap<Set, u64> {
        let mut best = BTreeMap::<Set, u64>::new();
        for (set, &count) in &self.counts {
            for &item in set {
                let known = best.entry(set - &Set::from([item])).or_default();
                *known = count.max(*known);
            }
        }
        best
    }

    /// A rule's confidence less the best under a proper subset of its antecedent, as a fraction.
    pub fn improvement(&self, antecedent: &Set, consequent: &Set) -> (i64, i64) {
        let confidence =
            |left: &Set| (self.count(&(left | consequent)) as i64, self.count(left) as i64);
        let simpler = subsets(antecedent).into_iter().filter(|subset| subset != antecedent);
        let best = simpler
            .map(|subset| confidence(&subset))
            .max_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)))
            .unwrap();
        let own = confidence(antecedent);
        (own.0 * best.1 - best.0 * own.1, own.1 * best.1)
    }

    /// The greatest p-value among the tests of `--significant`.
    pub fn significance(&self, left: &Set, right: &Set) -> f64 {
        let (both, mut worst) = (self.count(&(left | right)), 0.0_f64);
        for (side, other) in [(left, right), (right, left)] {
            // With nothing held fixed, this is the test of the two sides.
            let rests = side.iter().map(|&item| side - &Set::from([item])).chain([Set::new()]);
            for rest in rests {
                let margins = [side.clone(), &rest | other, rest].map(|set| self.count(&set));
                worst = worst.max(
                    (both..=margins[0].min(margins[1])).map(|it| hypergeometric(it, margins)).sum(),
                );
            }
        }
        let alone =
            right.iter().map(|&item| Set::from([item])).map(|it| [&(left | right) - &it, it]);
        let rules = alone.chain([[left.clone(), right.clone()]]);
        rules
            .map(|[left, right]| poisson(both..both + 400, expected(&self.plain, &left, &right)))
            .fold(worst, f64::max)
    }
}

/// The chance that independent sides share this many baskets.
pub fn hypergeometric(shared: u64, [left, right, all]: [u64; 3]) -> f64 {
    (ln_choose(left, shared) + ln_choose(all - left, right - shared) - ln_choose(all, right)).exp()
}

/// The chance of any of these counts.
pub fn poisson(counts: std::ops::Range<u64>, mean: f64) -> f64 {
    let ln_term = |count: u64| (1..=count).map(|it| (mean / it as f64).ln()).sum::<f64>() - mean;
    counts.map(|count| ln_term(count).exp()).sum()
}

/// The count that the sizes of the baskets predict, term by term as docs/measures.md has it.
pub fn expected(baskets: &[Set], left: &Set, right: &Set) -> f64 {
    weighted_expected(baskets, left, right, |_| 1.0)
}

/// The same, with a weight for each size.
pub fn weighted_expected(
    baskets: &[Set],
    left: &Set,
    right: &Set,
    weight: impl Fn(usize) -> f64,
) -> f64 {
    let sizes: BTreeSet<usize> = baskets.iter().map(Set::len).collect();
    let of_size = |size: usize| {
        let own: Vec<&Set> = baskets.iter().filter(|it| it.len() == size).collect();
        let n = own.len() as f64;
        let p = |set: &Set| own.iter().filter(|it| it.is_superset(set)).count() as f64 / n;
        let of_item = |item: &usize| own.iter().filter(|it| it.contains(item)).count() as f64 / n;
        let items: Set = own.iter().copied().flatten().copied().collect();
        let d: f64 = items.iter().map(of_item).map(|p| p * (1.0 - p)).sum();
        let u = |set: &Set| p(set) * set.iter().map(|item| 1.0 - of_item(item)).sum::<f64>();
        weight(size)
            * n
            * (p(left) * p(right) - if d == 0.0 { 0.0 } else { u(left) * u(right) / d }).max(0.0)
    };
    sizes.into_iter().filter(|&size| size >= left.len() + right.len()).map(of_size).sum()
}

pub fn ln_choose(n: u64, k: u64) -> f64 {
    static LN_FACTORIALS: std::sync::LazyLock<Vec<f64>> = std::sync::LazyLock::new(|| {
        let logs = (0..2000).map(|n| f64::from(n).max(1.0).ln());
        logs.scan(0.0, |sum, log| Some(std::mem::replace(sum, *sum + log) + log)).collect()
    });
    LN_FACTORIALS[n as usize] - LN_FACTORIALS[k as usize] - LN_FACTORIALS[(n - k) as usize]
}

pub fn subsets(set: &Set) -> Vec<Set> {
    subsets_where(set, |_| true)
}

/// What holds for a set must hold for its subsets.
fn subsets_where(set: &Set, holds: impl Fn(&Set) -> bool) -> Vec<Set> {
    set.iter().fold(vec![Set::new()], |without, &item| {
        let with = without.iter().map(|subset| subset | &Set::from([item])).filter(&holds);
        with.chain(without.iter().cloned()).collect()
    })
}
