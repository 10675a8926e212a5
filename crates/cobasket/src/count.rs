//! Counts given itemsets in a loaded dataset.

use std::collections::HashMap;

use cobasket_common::{Count, Error, Sums, VALUE_UNITS, composed};
use cobasket_coordinator as coordinator;

use crate::dataset::Dataset;
use crate::session::Session;
use crate::threads;

/// How [`Dataset::count`] splits the baskets, or what it counts in place of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum By {
    /// Not at all.
    Nothing,
    /// Into the groups of [`ReadOptions::by`](crate::ReadOptions::by).
    Group,
    /// By their number of items. Empty baskets are among them.
    Size,
    /// Their distinct customers. In stores, the sum of each store's.
    Customer,
    /// The money that an itemset's own items took in them.
    Value,
}

/// The counts of some itemsets among some baskets.
#[derive(Clone, Debug, PartialEq)]
pub struct Counted {
    /// Present under [`By::Group`].
    pub group: Option<String>,
    /// Present under [`By::Size`].
    pub size: Option<u32>,
    /// The number of those baskets.
    pub baskets: u64,
    /// For each itemset, the baskets that hold it, or their customers or its value. For fuzzy items
    /// it is a sum of degrees.
    pub counts: Vec<f64>,
}

/// Each item by its place in the dataset, if it has one.
type Itemset = Vec<Option<usize>>;

impl Dataset {
    /// Counts itemsets, however rare. Items are named as results name them; an unknown one is in no basket.
    pub fn count<S: AsRef<str>>(
        &mut self,
        itemsets: &[impl AsRef<[S]>],
        by: By,
        session: &Session,
    ) -> Result<Vec<Counted>, Error> {
        let threads = self.begin(session)?;
        let (dataset, is_grouped) = (&mut self.loaded.dataset, self.options.input.by.is_some());
        let places: HashMap<&str, usize> = dataset.items.iter().map(|it| it.0).zip(0..).collect();
        let place = |name: &S| places.get(&*composed(name.as_ref())).copied();
        let itemsets: &Vec<Itemset> =
            &itemsets.iter().map(|it| it.as_ref().iter().map(place).collect()).collect();
        let basket_info = dataset.basket_info;
        threads::run(threads, || match by {
            By::Nothing => {
                in_groups(dataset, itemsets, vec![(None, dataset.items.baskets())], session)
            }
            By::Group if is_grouped => {
                let groups = dataset.groups_in_order().into_iter().map(|it| (Some(it.0), it.1));
                in_groups(dataset, itemsets, groups.collect(), session)
            }
            By::Size if basket_info.is_plain => by_size(dataset, itemsets),
            By::Customer if basket_info.has_customers => {
                summed(dataset, itemsets, |it| it.customers as f64)
            }
            By::Value if basket_info.has_values => {
                summed(dataset, itemsets, |it| it.value as f64 / VALUE_UNITS as f64)
            }
            By::Group => Err(Error::input("the baskets are not in groups\n  try: `--by COL`")),
            By::Size => Err(Error::input("size means nothing for a table, degrees or `--levels`")),
            By::Customer => {
                Err(Error::input("the baskets have no customers\n  try: `--customer COL`"))
            }
            By::Value => Err(Error::input(
                "the items have no values\n  try: `--value COL`, with a row for each item",
            )),
        })
    }
}

fn in_groups(
    dataset: &mut coordinator::Dataset,
    itemsets: &[Itemset],
    groups: Vec<(Option<String>, Count)>,
    session: &Session,
) -> Result<Vec<Counted>, Error> {
    let unit = dataset.items.unit();
    let count = |(group, baskets): (Option<String>, Count)| {
        if session.stop.is_requested() {
            return Err(Error::Stopped);
        }
        let counts = dataset.count(itemsets, dataset.selection(group.as_deref()))?;
        let counts = counts.into_iter().map(|count| unit.in_baskets(count)).collect();
        Ok(Counted { group, size: None, baskets: baskets.0, counts })
    };
    groups.into_iter().map(count).collect()
}

fn by_size(dataset: &coordinator::Dataset, itemsets: &[Itemset]) -> Result<Vec<Counted>, Error> {
    let ((asked, places), mut all) = (dataset.ask_for(itemsets), HashMap::new());
    for (size, counts) in dataset.count_by_size(asked.itemsets, dataset.selection(None))? {
        all.extend(counts.into_iter().map(|(place, count)| ((size as u32, place), count)));
    }
    let of_size = |(&size, baskets): (&u32, &Count)| {
        let count = |place: &Option<usize>| {
            place.and_then(|it| all.get(&(size, it))).map_or(0, |&it| it.min(baskets.0)) as f64
        };
        Counted {
            group: None,
            size: Some(size),
            baskets: baskets.0,
            counts: places.iter().map(count).collect(),
        }
    };
    Ok(dataset.items.sizes.iter().map(of_size).collect())
}

fn summed(
    dataset: &coordinator::Dataset,
    itemsets: &[Itemset],
    figure: fn(&Sums) -> f64,
) -> Result<Vec<Counted>, Error> {
    let (asked, places) = dataset.ask_for(itemsets);
    let sums = dataset.sums(asked, dataset.selection(None))?;
    let counts =
        places.into_iter().map(|place| place.map_or(0.0, |it| figure(&sums[it]))).collect();
    Ok(vec![Counted { group: None, size: None, baskets: dataset.items.baskets().0, counts }])
}
