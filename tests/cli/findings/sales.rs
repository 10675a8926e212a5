//! Random sales with customers and money, and the right figures for them by the definitions alone.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::oracle::{Set, expected, hypergeometric, poisson, subsets, weighted_expected};

pub const ITEMS: usize = 8;
pub const STORES: usize = 3;
pub const GROUPS: [&str; 3] = ["east", "north", "south"];

#[derive(Clone)]
pub struct Basket {
    pub group: usize,
    pub store: usize,
    customer: Option<usize>,
    /// A product, which may come twice, and its money in cents. An item has two products.
    lines: Vec<(usize, i64)>,
}

/// Some baskets.
#[derive(Clone)]
pub struct Sales(pub Vec<Basket>);

pub fn label(item: usize) -> String {
    char::from(b'a' + item as u8).to_string()
}

/// An item's departments. One of them spans two, and one has none.
pub fn departments(item: usize) -> Set {
    [2 * item, 2 * item + 1].into_iter().filter_map(department).collect()
}

fn department(product: usize) -> Option<usize> {
    (product < 2 * ITEMS - 2).then_some(product / 5)
}

pub fn catalog() -> String {
    let row = |it| {
        format!(
            "p{it},{},{}\n",
            label(it / 2),
            department(it).map_or(String::new(), |it| format!("d{it}"))
        )
    };
    "product,item,department\n".to_owned() + &String::from_iter((0..2 * ITEMS).map(row))
}

impl Sales {
    /// Items 0 and 1 go together, 2 and 3 apart, and in one group each, 4 and 5 together and 6 and 7 apart.
    pub fn random(rng: &mut Rng) -> Sales {
        let basket = |_| {
            let (group, store, appetite) =
                (rng.usize(..GROUPS.len()), rng.usize(..STORES), rng.u8(10..50));
            let mut items: Set = (0..6).filter(|_| rng.u8(..100) < appetite).collect();
            for (one, other, applies) in [(0, 1, true), (4, 5, group == 1)] {
                if applies && items.contains(&one) != items.contains(&other) && rng.u8(..10) > 0 {
                    items = &items ^ &Set::from([other]);
                }
            }
            if items.contains(&2) {
                items.remove(&3);
            }
            let has_six = rng.bool();
            items.extend(
                [(6, has_six), (7, if group == 2 { !has_six } else { rng.bool() })]
                    .into_iter()
                    .filter(|it| it.1)
                    .map(|it| it.0),
            );
            items.extend(items.is_empty().then(|| rng.usize(..ITEMS)));
            let mut lines = Vec::new();
            for item in items {
                lines.extend(
                    (0..rng.usize(1..3)).map(|_| (2 * item + rng.usize(..2), rng.i64(-200..900))),
                );
            }
            // A customer keeps to one store, so that the sum over stores is right too.
            let customer = Some(STORES * rng.usize(..6) + store).filter(|_| rng.u8(..8) > 0);
            Basket { group, store, customer, lines }
        };
        Sales((0..900).map(basket).collect())
    }

    /// The file of one store, with its rows in no order. Some rows lack their basket's customer.
    pub fn file(&self, store: usize, rng: &mut Rng) -> String {
        let mut rows = Vec::new();
        for (receipt, basket) in self.0.iter().enumerate().filter(|it| it.1.store == store) {
            for (place, &(product, cents)) in basket.lines.iter().enumerate() {
                let customer = basket.customer.filter(|_| place == 0 || rng.bool());
                let customer = customer.map_or(String::new(), |it| format!("c{it}"));
                let (group, money) = (GROUPS[basket.group], cents as f64 / 100.0);
                rows.push(format!(
                    "{receipt},{group},{customer},p{product},{},{money}\n",
                    label(product / 2)
                ));
            }
        }
        rng.shuffle(&mut rows);
        "receipt,region,customer,product,name,paid\n".to_owned() + &rows.concat()
    }

    pub fn only(&self, is_kept: impl Fn(&Basket) -> bool) -> Sales {
        Sales(self.0.iter().filter(|it| is_kept(it)).cloned().collect())
    }

    pub fn sets(&self) -> Vec<Set> {
        self.0.iter().map(|basket| basket.lines.iter().map(|line| line.0 / 2).collect()).collect()
    }

    fn holding(&self, set: &Set) -> impl Iterator<Item = &Basket> + Clone {
        self.0
            .iter()
            .filter(|basket| set.iter().all(|&item| basket.lines.iter().any(|it| it.0 / 2 == item)))
    }

    pub fn count(&self, set: &Set) -> u64 {
        self.holding(set).count() as u64
    }

    pub fn customers(&self, set: &Set) -> usize {
        self.holding(set).filter_map(|it| it.customer).collect::<BTreeSet<_>>().len()
    }

    pub fn expected(&self, [left, right]: &[Set; 2]) -> f64 {
        expected(&self.sets(), left, right)
    }

    /// The expected count of a pair among all the baskets but those of one `group`.
    pub fn expected_without(&self, group: &Sales, sides @ [left, right]: &[Set; 2]) -> f64 {
        let (all, own) = (self.sets(), group.sets());
        let of_size = |sets: &[Set], size| sets.iter().filter(|it| it.len() == size).count() as f64;
        let weights =
            Vec::from_iter((0..=ITEMS).map(|it| 1.0 - of_size(&own, it) / of_size(&all, it)));
        let scale = |side: &Set| {
            let holding = all.iter().filter(|it| it.is_superset(side));
            (self.count(side) - group.count(side)) as f64
                / holding.map(|it| weights[it.len()]).sum::<f64>()
        };
        weighted_expected(&all, left, right, |size| weights[size])
            * sides.iter().map(scale).product::<f64>()
    }

    /// The most baskets with some items that one customer has.
    pub fn most_of_a_customer(&self, set: &Set) -> u64 {
        let customers = self.holding(set).filter_map(|it| it.customer);
        customers
            .clone()
            .map(|one| customers.clone().filter(|&it| it == one).count() as u64)
            .max()
            .unwrap_or(0)
    }

    /// The itemsets of at most three items that reach a count.
    pub fn frequent(&self, min_count: u64) -> Vec<Set> {
        let all = subsets(&(0..ITEMS).collect()).into_iter();
        all.filter(|set| (1..=3).contains(&set.len()) && self.count(set) >= min_count).collect()
    }

    /// The rules of those that hold in half of their baskets.
    pub fn rules(&self, min_count: u64) -> Vec<[Set; 2]> {
        let splits = |set: Set| subsets(&set).into_iter().map(move |left| [&set - &left, left]);
        let is_rule = |[left, right]: &[Set; 2]| {
            !left.is_empty()
                && !right.is_empty()
                && 2 * self.count(&(left | right)) >= self.count(left)
        };
        self.frequent(min_count).into_iter().flat_map(splits).filter(is_rule).collect()
    }

    /// The columns of customers and money. An itemset has an empty second side.
    pub fn worth(&self, sides @ [left, right]: &[Set; 2]) -> Value {
        let set = &(left | right);
        let (count, lines) = (self.count(set), self.holding(set).flat_map(|it| &it.lines));
        let value = lines.clone().filter(|it| set.contains(&(it.0 / 2))).map(|it| it.1).sum::<i64>()
            as f64
            / 100.0;
        let total = lines.map(|it| it.1).sum::<i64>() as f64 / 100.0;
        let mut json = json!({"customers": self.customers(set), "value": value, "basket-value": total / count as f64});
        if !right.is_empty() {
            json["extra-value"] = json!(value * (1.0 - self.expected(sides) / count as f64));
        }
        json
    }
}

/// The upper or the lower tail at `count`.
pub fn poisson_tail(count: u64, mean: f64, is_lower: bool) -> f64 {
    poisson(if is_lower { 0..count + 1 } else { count..count + 400 }, mean)
}

/// The chance that `own` or more of `own + others` fall to a side that has this `share` of the odds.
pub fn binomial_tail(own: u64, others: u64, share: f64) -> f64 {
    let all = own + others;
    let term = |k: u64| {
        crate::support::oracle::ln_choose(all, k).exp()
            * share.powi(k as i32)
            * (1.0 - share).powi((all - k) as i32)
    };
    (own..=all).map(term).sum()
}

/// Fisher's two-sided test of `[both, antecedent]` in two groups.
pub fn two_sided([one, of_one]: [u64; 2], [other, of_other]: [u64; 2]) -> f64 {
    let margins @ [left, right, all] = [of_one, one + other, of_one + of_other];
    let chances = ((left + right).saturating_sub(all)..=left.min(right))
        .map(|it| hypergeometric(it, margins));
    chances.filter(|&chance| chance <= hypergeometric(one, margins) * (1.0 + 1e-7)).sum()
}
