//! Gives results the figures that only the baskets know, and applies the filters on those.

use cobasket_common::{Count, Error, Holding, ItemId, LabelIndex, Selection, Sums, VALUE_UNITS};
use cobasket_memory::{Lease, Shortage};
use cobasket_patterns::{
    Chunk, Counts, CriticalValues, Figures, Listed, Measure, OwnedRow, Profile, Query, Row, Rows,
    SizeModel, ln_poisson_upper,
};
use rayon::prelude::*;

use crate::breakdown::{Asked, runs_within};
use crate::dataset::{Dataset, Held};

/// Each batch of results takes a pass over the baskets, so batches are as large as this if memory allows.
const BYTES_IN_A_BATCH: usize = 128 << 20;

/// Knows which of a dataset's items each id stands for.
pub(crate) struct Appraiser {
    /// The id of each item of the dataset.
    pub ids: Vec<Option<ItemId>>,
    /// The cluster's label for each item of the dataset.
    labels: Vec<LabelIndex>,
    /// The dataset's item for each id.
    pub places: Vec<usize>,
    /// The model of the baskets that were last asked about.
    model: Option<(Selection, SizeModel, Lease)>,
    /// The results that were left out because too few customers are behind them.
    pub too_personal: u64,
    /// Items that every result and every longer side holds, so that only their baskets need a look.
    pub holding: Holding,
}

/// One side of a rule.
enum Side {
    Item(ItemId),
    /// The place of several items among those that were asked about.
    Longer(usize),
}

impl Appraiser {
    pub fn new(dataset: &Dataset, ids: Vec<Option<ItemId>>) -> Appraiser {
        let mut places = vec![0; ids.iter().flatten().count()];
        ids.iter()
            .enumerate()
            .for_each(|(place, id)| _ = id.inspect(|id| places[id.index()] = place));
        Appraiser {
            ids,
            labels: dataset.labels(),
            places,
            model: None,
            too_personal: 0,
            holding: Holding::default(),
        }
    }

    pub fn label(&self, item: ItemId) -> LabelIndex {
        self.labels[self.places[item.index()]]
    }

    /// How some baskets and their items are spread over the sizes.
    pub fn model(&mut self, dataset: &Dataset, among: Selection) -> Result<&SizeModel, Error> {
        if self.model.take_if(|known| known.0 != among).is_some() || self.model.is_none() {
            let Held { items, sizes, .. } = dataset.counts_among(among)?;
            let (mut model, mut lease) = (SizeModel::new(&sizes), Lease::default());
            let most_counts = items.iter().map(|it| (it.1.0 as usize).min(sizes.len()));
            for part in runs_within(most_counts, counts_in_a_pass()) {
                let places = items[part].iter().map(|it| it.0);
                let counts = dataset
                    .count_by_size(places.clone().map(|it| [self.labels[it]]).collect(), among)?;
                let bytes =
                    model.add_items(&Vec::from_iter(places.map(|it| self.ids[it])), &counts);
                if !lease.insist(lease.bytes() + bytes) {
                    let what = "the count of each frequent item at each size of basket";
                    return Err(Shortage::of_memory(what, "a higher `--min-count`").into());
                }
            }
            self.model = Some((among, model, lease));
        }
        Ok(&self.model.as_ref().expect("it was just made").1)
    }

    /// Gives rows of some baskets the figures that the query needs, and drops those that fail on them.
    pub fn filter(
        &mut self,
        dataset: &Dataset,
        query: &Query,
        (among, critical): (Selection, Option<&CriticalValues>),
        rows: &mut Vec<OwnedRow>,
    ) -> Result<(), Error> {
        let critical = critical.filter(|_| query.tests_expected());
        if critical.is_none() && !query.bounds.iter().any(|it| it.measure.needs_expected()) {
            // Then only the rows that stay need their expected counts.
            self.filter_by_sums(dataset, query, among, rows, |_, _| true)?;
            return if query.needs_expected() {
                self.add_expected(dataset, among, rows)
            } else {
                Ok(())
            };
        }
        self.add_expected(dataset, among, rows)?;
        retain_within_bounds(rows, query, |it| it.needs_expected() && !it.needs_sums());
        if let Some(critical) = critical {
            self.keep_significant(dataset, among, critical, rows)?;
        }
        self.filter_by_sums(dataset, query, among, rows, |_, _| true)
    }

    /// The part of [`filter`](Self::filter) that is about customers and money.
    pub fn filter_by_sums(
        &mut self,
        dataset: &Dataset,
        query: &Query,
        among: Selection,
        rows: &mut Vec<OwnedRow>,
        is_wanted: impl Fn(&OwnedRow, &Sums) -> bool,
    ) -> Result<(), Error> {
        if query.needs_sums() {
            let mut sums = self.add_sums(dataset, query, among, rows)?;
            rows.retain(|row| sums.next().is_some_and(|sums| is_wanted(row, &sums)));
            retain_within_bounds(rows, query, Measure::needs_sums);
            // For items that are bought apart, it is each item that needs its customers.
            let is_apart = query.pairs.is_some_and(|pairs| pairs.apart);
            let least = query.least_customers().filter(|_| !is_apart).unwrap_or(0);
            let before = rows.len();
            rows.retain(|row| row.figures.worth.customers >= least);
            self.too_personal += (before - rows.len()) as u64;
        }
        Ok(())
    }

    /// The customers of each item, among some baskets.
    pub fn customers(
        &self,
        dataset: &Dataset,
        among: Selection,
        items: impl Iterator<Item = ItemId>,
    ) -> Result<Vec<u64>, Error> {
        let mut asked = Asked::default();
        for item in items {
            asked.add(&[self.label(item)], dataset.items.counts[self.places[item.index()]]);
        }
        Ok(dataset.sums(asked, among)?.iter().map(|sums| sums.customers).collect())
    }

    /// Keeps the rules that beat their expected counts. Each item of a longer consequent must do so too,
    /// against all the other items: else a real link would carry along two items that only size links.
    fn keep_significant(
        &mut self,
        dataset: &Dataset,
        among: Selection,
        critical: &CriticalValues,
        rows: &mut Vec<OwnedRow>,
    ) -> Result<(), Error> {
        let passes = |row: &OwnedRow| {
            let Figures { counts, worth, .. } = row.figures;
            critical.admit(row.items.len(), ln_poisson_upper(counts.both.0, worth.expected))
        };
        rows.retain(passes);
        for nth in 0..rows.iter().map(|row| row.consequent.len()).max().unwrap_or(0) {
            let is_tested = |row: &OwnedRow| row.consequent.len() > nth.max(1);
            let with_one = |row: &OwnedRow| OwnedRow {
                consequent: [row.consequent[nth]].into(),
                ..row.clone()
            };
            let mut probes: Vec<_> =
                rows.iter().filter(|row| is_tested(row)).map(with_one).collect();
            self.add_expected(dataset, among, &mut probes)?;
            let mut outcomes = probes.iter().map(passes);
            rows.retain(|row| !is_tested(row) || outcomes.next() == Some(true));
        }
        Ok(())
    }

    /// Gives rows of some baskets the figures that the query needs.
    pub fn complete(
        &mut self,
        dataset: &Dataset,
        query: &Query,
        among: Selection,
        rows: &mut [OwnedRow],
    ) -> Result<(), Error> {
        query.needs_expected().then(|| self.add_expected(dataset, among, rows)).transpose()?;
        query.needs_sums().then(|| self.add_sums(dataset, query, among, rows)).transpose().map(drop)
    }

    fn add_expected(
        &mut self,
        dataset: &Dataset,
        among: Selection,
        rows: &mut [OwnedRow],
    ) -> Result<(), Error> {
        let sizes = dataset.items.sizes.len();
        let most_counts = |row: &OwnedRow| {
            let (Counts { antecedent, consequent, .. }, right) =
                (row.figures.counts, row.consequent.len());
            let sides = [(row.items.len() - right, antecedent), (right, consequent)];
            sides.into_iter().filter(|it| it.0 > 1).map(|it| sizes.min(it.1.0 as usize)).sum()
        };
        runs_within(rows.iter().map(most_counts), counts_in_a_pass())
            .into_iter()
            .try_for_each(|run| self.add_expected_in_one_pass(dataset, among, &mut rows[run]))
    }

    fn add_expected_in_one_pass(
        &mut self,
        dataset: &Dataset,
        among: Selection,
        rows: &mut [OwnedRow],
    ) -> Result<(), Error> {
        // The model has the single items. Each longer side is asked for once.
        let (mut asked, mut long_sides) = (Asked::default(), Vec::new());
        let mut place = |mut items: Vec<ItemId>| {
            if let [item] = items[..] {
                return Side::Item(item);
            }
            let place = asked.add(&self.labels_of(&mut items), Count(0));
            long_sides.extend((place == long_sides.len()).then_some((items, Vec::new())));
            Side::Longer(place)
        };
        let sides = rows.iter().map(OwnedRow::as_row);
        let sides: Vec<_> = sides
            .map(|it| {
                [place(it.antecedent_items().collect()), place(it.consequent_items().collect())]
            })
            .collect();
        for (size, counts) in
            dataset.count_by_size(asked.itemsets, Selection { holding: self.holding, ..among })?
        {
            counts.into_iter().for_each(|(side, count)| long_sides[side].1.push((size, count)));
        }

        let model = self.model(dataset, among)?;
        let profiles: Vec<Profile> = long_sides
            .into_par_iter()
            .map(|(items, counts)| model.itemset(&items, &counts))
            .collect();
        rows.par_iter_mut().zip(sides).for_each(|(row, sides)| {
            let [left, right] = sides.map(|side| match side {
                Side::Item(item) => model.item(item),
                Side::Longer(place) => &profiles[place],
            });
            row.figures.worth.expected = model.expected(left, right, f64::INFINITY);
        });
        Ok(())
    }

    /// Also returns the sums of each row.
    fn add_sums(
        &self,
        dataset: &Dataset,
        query: &Query,
        among: Selection,
        rows: &mut [OwnedRow],
    ) -> Result<impl Iterator<Item = Sums> + use<>, Error> {
        let mut asked = Asked::default();
        let add = |row: &OwnedRow| {
            asked.add(&self.labels_of(&mut row.items.clone()), row.figures.counts.both)
        };
        let places: Vec<usize> = rows.iter().map(add).collect();
        let all = dataset.sums(asked, Selection { holding: self.holding, ..among })?;
        for (row, sums) in rows.iter_mut().zip(places.iter().map(|&place| all[place])) {
            let worth = &mut row.figures.worth;
            worth.customers = sums.customers;
            worth.value = sums.value as f64 / VALUE_UNITS as f64;
            worth.basket_value = sums.total as f64 / (sums.count as f64 * VALUE_UNITS as f64);
            // Such a row may stay, as one that fell or is bought apart. Its money would be a receipt.
            if sums.count > 0 && query.least_customers().is_some_and(|it| sums.customers < it) {
                (worth.value, worth.basket_value) = (f64::NAN, f64::NAN);
            }
        }
        Ok(places.into_iter().map(move |place| all[place]))
    }

    /// Sorts the items by id, which puts the rarest first.
    fn labels_of(&self, items: &mut [ItemId]) -> Vec<LabelIndex> {
        items.sort_unstable();
        items.iter().map(|&item| self.label(item)).collect()
    }
}

/// Applies the query's bounds on the measures that are known by now.
pub(crate) fn retain_within_bounds(
    rows: &mut Vec<OwnedRow>,
    query: &Query,
    is_known: fn(Measure) -> bool,
) {
    let bounds = query.bounds.iter().filter(|bound| is_known(bound.measure));
    rows.retain(|row| bounds.clone().all(|bound| bound.admits(&row.figures)));
}

/// How many results are worth a pass over the baskets, and fit in memory.
pub(crate) fn batch_size() -> usize {
    (BYTES_IN_A_BATCH.min(cobasket_memory::room() / 4) / (4 * OwnedRow::BYTES)).max(64)
}

/// How many counts by size one pass over the baskets may give.
pub(crate) fn counts_in_a_pass() -> usize {
    (4 * BYTES_IN_A_BATCH).min(cobasket_memory::room() / 4) / SizeModel::BYTES_FOR_A_COUNT
}

/// Hands results to `each` in order, a batch at a time.
pub(crate) fn in_batches(
    rows: &Rows<'_>,
    query: &Query,
    mut each: impl FnMut(Vec<OwnedRow>) -> Result<(), Error>,
) -> Result<(), Error> {
    rows.check_size()?;
    let (size, mut batch) = (batch_size(), Vec::new());
    let add = |part: &mut Vec<OwnedRow>, row: &Row<'_>| part.push(Row::to_owned(*row));
    Chunk::Found(rows).for_each_batch(add, |part| {
        part.into_iter().try_for_each(|row| {
            batch.push(row);
            if batch.len() < size { Ok(()) } else { each(std::mem::take(&mut batch)) }
        })
    })?;
    match batch.is_empty() {
        _ if query.stop.is_requested() => Err(Error::Stopped),
        true => Ok(()),
        false => each(batch),
    }
}

/// Has `change` work on each run of rows of one group, and joins what it leaves.
pub(crate) fn by_group(
    mut rows: Vec<OwnedRow>,
    mut change: impl FnMut(usize, &mut Vec<OwnedRow>) -> Result<(), Error>,
) -> Result<Vec<OwnedRow>, Error> {
    // The rows of a single group, which may fill a batch, are never copied.
    let mut runs = Vec::new();
    while let Some(group) = rows.last().map(|row| row.group) {
        let own = match rows.partition_point(|row| row.group < group) {
            0 => std::mem::take(&mut rows),
            first => rows.split_off(first),
        };
        runs.push((group, own));
    }
    let mut changed = Vec::new();
    for (group, mut own) in runs.into_iter().rev() {
        change(group, &mut own)?;
        match changed.is_empty() {
            true => changed = own,
            false => changed.append(&mut own),
        }
    }
    Ok(changed)
}

/// Adds results to a list, unless the run is stopped or they are too many.
pub(crate) fn list(rows: Vec<OwnedRow>, listed: &mut Listed, query: &Query) -> Result<(), Error> {
    listed.extend(rows)?;
    match listed.rows() {
        _ if query.stop.is_requested() => Err(Error::Stopped),
        rows if rows > query.max_results => Err(query.too_many_results(rows)),
        _ => Ok(()),
    }
}
