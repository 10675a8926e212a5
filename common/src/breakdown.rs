//! More about some itemsets than their counts: the sizes, customers and money of their baskets.

use std::num::NonZeroU32;

use crate::{LabelIndex, Selection};

/// Money is held in whole units, of which this many make 1.
pub const VALUE_UNITS: u64 = 10_000;

/// Itemsets, end to end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Itemsets {
    labels: Vec<LabelIndex>,
    ends: Vec<usize>,
}

impl Itemsets {
    /// Adds an itemset. It is counted soonest if its rarest label comes first.
    pub fn push(&mut self, labels: impl IntoIterator<Item = LabelIndex>) {
        self.labels.extend(labels);
        self.ends.push(self.labels.len());
    }

    /// The number of itemsets.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The labels of one itemset.
    #[inline]
    pub fn get(&self, index: usize) -> &[LabelIndex] {
        &self.labels[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// Each itemset, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[LabelIndex]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<I: IntoIterator<Item = LabelIndex>> FromIterator<I> for Itemsets {
    fn from_iter<T: IntoIterator<Item = I>>(all: T) -> Itemsets {
        let mut itemsets = Itemsets::default();
        all.into_iter().for_each(|labels| itemsets.push(labels));
        itemsets
    }
}

/// What a shard is to say about each itemset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Its count among the baskets of each size.
    Sizes,
    /// Its [`Sums`].
    Sums,
    /// Its sums among the baskets of some customers, and who those are, since other shards may have
    /// the same.
    Customers(CustomerShare),
}

/// One of several parts that all customers are cut into by their hashes, which bounds a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CustomerShare {
    /// Which part. The first has the baskets with no customer too.
    pub index: u32,
    /// How many parts there are.
    pub shares: NonZeroU32,
}

impl CustomerShare {
    /// Whether it has the customer with this hash.
    #[inline]
    pub fn has(self, customer: u128) -> bool {
        (customer >> 96) as u32 % self.shares == self.index
    }
}

/// Asks a shard about some itemsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BreakdownRequest {
    /// Distinct itemsets, with any two labels in the same order throughout. One with a label that
    /// the shard lacks is in no basket.
    pub itemsets: Itemsets,
    /// The baskets to look in.
    pub among: Selection,
    /// What to say.
    pub detail: Detail,
}

/// What the baskets that hold one itemset add up to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sums {
    /// Their number.
    pub count: u64,
    /// Those that have no customer.
    pub anonymous: u64,
    /// Their distinct customers.
    pub customers: u64,
    /// The most of them that one customer has.
    pub most_of_a_customer: u64,
    /// The money on the itemset's own items, in [`VALUE_UNITS`].
    pub value: i128,
    /// All their money, in [`VALUE_UNITS`].
    pub total: i128,
}

impl Sums {
    /// Adds the sums of other baskets, whose customers are taken to be others too.
    #[inline]
    pub fn add(&mut self, other: &Sums) {
        self.count += other.count;
        self.anonymous += other.anonymous;
        self.customers += other.customers;
        self.most_of_a_customer = self.most_of_a_customer.max(other.most_of_a_customer);
        self.value += other.value;
        self.total += other.total;
    }
}

/// A shard's reply to a [`BreakdownRequest`], or a part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breakdown {
    /// One for each itemset. There are none under [`Detail::Sizes`].
    pub sums: Vec<Sums>,
    /// Each size or customer, with the end of its cells. One may come several times.
    pub keys: Vec<(u128, usize)>,
    /// An itemset's place in the request, and its count among the baskets of one key.
    pub cells: Vec<(u32, u32)>,
}

impl Breakdown {
    /// Each key with its cells.
    pub fn by_key(&self) -> impl Iterator<Item = (u128, &[(u32, u32)])> {
        let mut start = 0;
        self.keys
            .iter()
            .map(move |&(key, end)| (key, &self.cells[std::mem::replace(&mut start, end)..end]))
    }

    /// Adds the reply for other baskets.
    pub fn merge(mut self, other: Breakdown) -> Breakdown {
        if self == Breakdown::default() {
            return other;
        }
        self.sums.resize(self.sums.len().max(other.sums.len()), Sums::default());
        self.sums.iter_mut().zip(&other.sums).for_each(|(own, other)| own.add(other));
        self.keys.extend(other.keys.iter().map(|&(key, end)| (key, end + self.cells.len())));
        self.cells.extend(other.cells);
        self
    }
}
