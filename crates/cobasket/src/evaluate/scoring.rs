//! Ways to score a rule of one item, and the suggestions that follow. They rank as those of `recommend` do.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;
use std::fmt;

use cobasket_common::{Error, Stop};
use cobasket_coordinator::{PairCounts, Weighted};
use cobasket_output::{Batch, ItemKind, Records, Values, typed_labels};
use rayon::prelude::*;

use super::held_out::Trial;

/// An item keeps this many rules beyond the limit, as a basket may have some of their items already.
const SPARE_RULES: usize = 15;

const NUMBERS: [&str; 7] =
    ["count", "antecedent_count", "consequent_count", "support", "confidence", "lift", "score"];

/// One way to score a rule.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Each basket weighs 1 over its size, as a link in a small basket says more.
    is_weighted: bool,
    /// So many baskets without the consequent are added, which holds back rules that rest on few.
    caution: u32,
    /// The score is divided by the consequent's share of the baskets, to this power.
    damping: f64,
}

/// What the rules of all settings share.
pub struct Scorer {
    /// Each item's place among the sorted labels, which breaks ties.
    ranks: Vec<u32>,
    least_count: u64,
    least_customers: u64,
    limit: usize,
}

#[derive(Clone, Copy)]
struct Rule {
    antecedent: u32,
    consequent: u32,
    count: u64,
    score: f64,
    confidence: f64,
    lift: f64,
}

/// For each item, the others that it may offer, with the baskets that hold both.
type Partners = Vec<Vec<(u32, Weighted)>>;

impl Setting {
    /// Of equally good settings, the earlier is picked.
    fn all() -> impl Iterator<Item = Setting> {
        let with = |is_weighted, caution| {
            [0.0, 0.25, 0.5].map(|damping| Setting { is_weighted, caution, damping })
        };
        [false, true].into_iter().flat_map(move |is_weighted| {
            [0, 10, 40, 160].into_iter().flat_map(move |it| with(is_weighted, it))
        })
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_weighted { "weighted confidence" } else { "confidence" };
        write!(f, "{kind}, caution {}, damping {}", self.caution, self.damping)
    }
}

impl Scorer {
    pub fn new(names: &[String], least_count: u64, least_customers: u64, limit: usize) -> Scorer {
        let (mut in_order, mut ranks) = (Vec::from_iter(0..names.len()), vec![0; names.len()]);
        in_order.par_sort_unstable_by_key(|&item| &names[item]);
        in_order.into_iter().zip(0..).for_each(|(item, rank)| ranks[item] = rank);
        Scorer { ranks, least_count, least_customers, limit }
    }

    /// Each setting, with the number of trials that it gets right.
    pub fn try_settings(
        &self,
        counts: &PairCounts,
        trials: &[Trial],
        stop: &Stop,
    ) -> Result<Vec<(Setting, usize)>, Error> {
        let partners = self.partners(counts);
        let hits = |setting| match stop.is_requested() {
            true => Err(Error::Stopped),
            false => Ok((
                setting,
                self.hits(counts, &self.rules(counts, &partners, setting), trials)
                    .into_iter()
                    .filter(|&it| it)
                    .count(),
            )),
        };
        Setting::all().map(hits).collect()
    }

    /// The hit rate of a setting, that of the best sellers, and the margin of their difference.
    pub fn measure(
        &self,
        counts: &PairCounts,
        setting: Setting,
        trials: &[Trial],
    ) -> (f64, f64, f64) {
        let own = self.hits(counts, &self.rules(counts, &self.partners(counts), setting), trials);
        let best_sellers = self.best_first(counts, (0..self.ranks.len() as u32).collect());
        let plain = Vec::from_iter(
            trials.iter().map(|trial| self.is_hit(trial, best_sellers.iter().copied())),
        );
        let share = |count: usize| count as f64 / trials.len() as f64;
        let [own_rate, plain_rate] =
            [&own, &plain].map(|hits| share(hits.iter().filter(|&&it| it).count()));
        let mut purchases: BTreeMap<u64, (i32, i32)> = BTreeMap::new();
        for ((trial, own), plain) in trials.iter().zip(own).zip(plain) {
            let (lead, baskets) = purchases.entry(trial.purchase).or_default();
            (*lead, *baskets) = (*lead + i32::from(own) - i32::from(plain), *baskets + 1);
        }
        let squared_error = |(lead, baskets): (i32, i32)| {
            (f64::from(lead) - f64::from(baskets) * (own_rate - plain_rate)).powi(2)
        };
        let spread = purchases.into_values().map(squared_error).sum::<f64>().sqrt();
        (own_rate, plain_rate, 1.96 * spread / trials.len() as f64)
    }

    /// The rules of a setting, with the columns of saved rules and their score.
    pub fn records(&self, counts: &PairCounts, setting: Setting, names: &[String]) -> Records {
        let mut rules = self.rules(counts, &self.partners(counts), setting).concat();
        rules.par_sort_unstable_by(|a, b| self.order(a, b));
        let mut batch = Batch::default();
        for rule in &rules {
            let (count, of) =
                (rule.count as f64, |item: u32| counts.items[item as usize].count as f64);
            batch.sets[0].push([rule.antecedent]);
            batch.sets[1].push([rule.consequent]);
            let numbers = [
                count,
                of(rule.antecedent),
                of(rule.consequent),
                count / counts.baskets as f64,
                rule.confidence,
                rule.lift,
                rule.score,
            ];
            batch.push(0, numbers.into_iter());
        }
        let (labels, mut numbers) =
            (typed_labels(names.iter().map(String::as_str), None), batch.numbers.into_iter());
        let sets = ["antecedent", "consequent"]
            .into_iter()
            .zip(batch.sets.map(|sets| Values::Sets(labels.clone(), sets)));
        let numbers = NUMBERS.map(|name| {
            (name, Values::numbers(numbers.next().unwrap_or_default(), name.ends_with("count")))
        });
        let columns = sets.chain(numbers).map(|(name, values)| (name.to_owned(), values)).collect();
        Records { columns, rows: rules.len(), item_kind: Some(ItemKind::Plain) }
    }

    fn partners(&self, counts: &PairCounts) -> Partners {
        let mut partners = vec![Vec::new(); self.ranks.len()];
        for pair in counts.pairs.iter().filter(|it| {
            it.baskets.count >= self.least_count && it.customers >= self.least_customers
        }) {
            let [one, other] = pair.items;
            partners[one as usize].push((other, pair.baskets));
            partners[other as usize].push((one, pair.baskets));
        }
        partners
    }

    /// The best rules of each antecedent, best first.
    fn rules(&self, counts: &PairCounts, partners: &Partners, setting: Setting) -> Vec<Vec<Rule>> {
        let amount = |it: Weighted| if setting.is_weighted { it.weight } else { it.count } as f64;
        let mean = counts.items.iter().map(|&it| amount(it) as u128).sum::<u128>() as f64
            / counts.items.iter().map(|it| it.count).sum::<u64>() as f64;
        let baskets = counts.baskets as f64;
        let dampers = Vec::from_iter(
            counts.items.iter().map(|it| (it.count as f64 / baskets).powf(setting.damping)),
        );
        let kept = self.limit.saturating_add(SPARE_RULES);
        let own_rules = |(antecedent, partners): (usize, &Vec<(u32, Weighted)>)| {
            let own = counts.items[antecedent];
            let rule = |&(consequent, both): &(u32, Weighted)| Rule {
                antecedent: antecedent as u32,
                consequent,
                count: both.count,
                score: amount(both)
                    / (amount(own) + f64::from(setting.caution) * mean)
                    / dampers[consequent as usize],
                confidence: both.count as f64 / own.count as f64,
                lift: both.count as f64 * baskets
                    / (own.count as f64 * counts.items[consequent as usize].count as f64),
            };
            let mut rules = Vec::from_iter(partners.iter().map(rule));
            if rules.len() > kept {
                rules.select_nth_unstable_by(kept, |a, b| self.order(a, b));
                rules = rules[..kept].to_vec();
            }
            rules.sort_unstable_by(|a, b| self.order(a, b));
            rules
        };
        partners.par_iter().enumerate().map(own_rules).collect()
    }

    /// The better rule is the lesser.
    #[inline]
    fn order(&self, a: &Rule, b: &Rule) -> Ordering {
        let merits = |it: &Rule| (it.score, it.confidence, it.lift, it.count);
        let labels =
            |it: &Rule| [it.antecedent, it.consequent].map(|item| self.ranks[item as usize]);
        merits(b)
            .partial_cmp(&merits(a))
            .expect("no count is 0")
            .then_with(|| labels(a).cmp(&labels(b)))
    }

    fn best_first(&self, counts: &PairCounts, mut items: Vec<u32>) -> Vec<u32> {
        items.retain(|&item| counts.items[item as usize].count > 0);
        items.sort_unstable_by_key(|&item| {
            (Reverse(counts.items[item as usize].count), self.ranks[item as usize])
        });
        items
    }

    fn hits(&self, counts: &PairCounts, rules: &[Vec<Rule>], trials: &[Trial]) -> Vec<bool> {
        let mut is_offered = vec![false; rules.len()];
        rules.iter().flatten().for_each(|rule| is_offered[rule.consequent as usize] = true);
        let best_sellers = self.best_first(
            counts,
            (0..rules.len() as u32).filter(|&it| is_offered[it as usize]).collect(),
        );
        let is_hit = |trial: &Trial| {
            let shown = trial.items.iter().filter(|&&item| item != trial.hidden);
            // No later rule of an item can be among the best.
            let best = |&item: &u32| {
                rules[item as usize].iter().filter(|it| trial.lacks(it.consequent)).take(self.limit)
            };
            let mut offers = Vec::from_iter(shown.flat_map(best));
            offers.sort_unstable_by(|a, b| self.order(a, b));
            self.is_hit(
                trial,
                offers.iter().map(|rule| rule.consequent).chain(best_sellers.iter().copied()),
            )
        };
        trials.par_iter().map(is_hit).collect()
    }

    /// Whether the hidden item is among the first different `offers` that the rest of the basket lacks.
    fn is_hit(&self, trial: &Trial, offers: impl Iterator<Item = u32>) -> bool {
        let mut seen = Vec::new();
        for item in offers.filter(|&item| trial.lacks(item)) {
            if seen.len() == self.limit || item == trial.hidden {
                return seen.len() < self.limit;
            }
            seen.extend((!seen.contains(&item)).then_some(item));
        }
        false
    }
}

impl Trial {
    #[inline]
    fn lacks(&self, item: u32) -> bool {
        item == self.hidden || self.items.binary_search(&item).is_err()
    }
}
