//! Answers a question about a few items from just the baskets that hold them.
//!
//! One count of the items in those baskets gives every result, so there is no search. Until the answer
//! is made, an item's id is its place in the dataset.

use cobasket_common::{Count, Error, ItemId, Selection};
use cobasket_patterns::{
    Answer, Counts, Figures, Group, Measure, OwnedRow, PairQuery, PairTest, Query, compare_labels,
};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::appraise::{Appraiser, retain_within_bounds};
use crate::compare::{test_changes, turn_to_other};
use crate::dataset::{Dataset, Held};
use crate::pairs::{least_count, pair_row, tested};

/// Enough for all the baskets and both sides of a comparison.
const BACKDROPS_KEPT: usize = 3;

/// What is known of a selection of baskets, whichever items are asked about.
pub(crate) struct Backdrop {
    among: Selection,
    baskets: Count,
    /// The count of each item.
    counts: Vec<Count>,
    distinct_items: usize,
    /// It keeps the model of the baskets' sizes.
    appraiser: Appraiser,
    /// The customers of the items for which they have been needed.
    customers: HashMap<ItemId, u64>,
}

/// The baskets of a backdrop that hold the items in focus.
struct Focus<'a> {
    dataset: &'a Dataset,
    query: &'a Query,
    backdrop: &'a mut Backdrop,
    items: Vec<ItemId>,
    baskets: Count,
    /// The count of each item among them.
    counts: Vec<Count>,
}

impl Dataset {
    /// Does ahead of time what the first question about some items in these baskets would.
    pub fn prepare_focus(&mut self, among: Selection) -> Result<(), Error> {
        let known = self.backdrops.iter().position(|it| it.among == among);
        let backdrop = match known {
            Some(place) => self.backdrops.remove(place),
            None => {
                self.backdrops.truncate(BACKDROPS_KEPT - 1);
                Backdrop::new(self, among)?
            }
        };
        self.backdrops.insert(0, backdrop);
        Ok(())
    }

    pub(crate) fn mine_focused(
        &mut self,
        query: &Query,
        focus: &[usize],
        sides: &[Selection],
    ) -> Result<Answer, Error> {
        for &among in sides.iter().rev() {
            self.prepare_focus(among)?;
            if query.stop.is_requested() {
                return Err(Error::Stopped);
            }
        }
        let mut backdrops = std::mem::take(&mut self.backdrops);
        let answer = self.answer_from(query, focus, &mut backdrops[..sides.len()]);
        self.backdrops = backdrops;
        answer
    }

    fn answer_from(
        &self,
        query: &Query,
        focus: &[usize],
        backdrops: &mut [Backdrop],
    ) -> Result<Answer, Error> {
        let (rows, compared) = match (&mut *backdrops, query.pairs) {
            ([backdrop], Some(pairs)) => {
                let mut rows = Vec::new();
                for (done, &item) in focus.iter().enumerate() {
                    let mut own = Focus::new(self, query, &[item], backdrop)?.pairs(pairs)?;
                    // A pair of two chosen items was listed under the earlier one.
                    own.retain(|row| {
                        row.items.iter().all(|it| !focus[..done].contains(&it.index()))
                    });
                    rows.append(&mut own);
                }
                (rows, 0)
            }
            ([backdrop], None) => {
                let mut side = Focus::new(self, query, focus, backdrop)?;
                (side.passing(side.rules())?, 0)
            }
            ([from, to], _) => {
                let mut from = Focus::new(self, query, focus, from)?;
                changes(&mut from, &mut Focus::new(self, query, focus, to)?)?
            }
            _ => unreachable!("a question has one side or two"),
        };
        if rows.len() as u64 > query.max_results {
            return Err(query.too_many_results(rows.len() as u64));
        }
        let group = |side: &Backdrop| Group {
            baskets: side.baskets,
            min_count: side.min_count(query),
            ..Group::default()
        };
        let groups = backdrops.iter().map(group).collect();
        let least = backdrops[0].min_count(query).max(Count(1));
        let items_considered = Some(backdrops[0].counts.iter().filter(|&&it| it >= least).count());
        let answer = Answer::of_rows(query.clone(), &self.items, groups, rows)?;
        Ok(Answer { compared: compared as f64, items_considered, ..answer })
    }
}

/// The rules that pass on either side, and the number of those that reach the minimum count.
fn changes<'a>(from: &mut Focus<'a>, to: &mut Focus<'a>) -> Result<(Vec<OwnedRow>, usize), Error> {
    let (earlier, mut later) = (from.rules(), to.rules());
    let compared = earlier.len() + later.len();
    let mut rows = from.passing(earlier)?;
    let seen: HashSet<ItemId> = rows.iter().map(consequent).collect();
    later.retain(|row| !seen.contains(&consequent(row)));
    let mut later = to.passing(later)?;
    to.add_own_figures(&mut rows, true)?;
    from.add_own_figures(&mut later, false)?;
    rows.append(&mut later);
    Ok((rows, compared))
}

fn consequent(row: &OwnedRow) -> ItemId {
    row.items[row.consequent[0]]
}

fn by_place(dataset: &Dataset, held: &Held) -> Vec<Count> {
    let mut counts = vec![Count(0); dataset.items.names.len()];
    held.items.iter().for_each(|&(place, count)| counts[place] = count);
    counts
}

impl Backdrop {
    fn new(dataset: &Dataset, among: Selection) -> Result<Backdrop, Error> {
        let held = dataset.counts_among(among)?;
        let ids = (0..dataset.items.names.len() as u32).map(|place| Some(ItemId(place)));
        let mut appraiser = Appraiser::new(dataset, ids.collect());
        appraiser.model(dataset, among)?;
        Ok(Backdrop {
            among,
            baskets: held.baskets,
            counts: by_place(dataset, &held),
            distinct_items: held.items.len(),
            appraiser,
            customers: HashMap::default(),
        })
    }

    fn min_count(&self, query: &Query) -> Count {
        match query.pairs {
            Some(pairs) => least_count(query, pairs, self.baskets),
            None => query.min_count_among(self.baskets),
        }
    }
}

impl<'a> Focus<'a> {
    fn new(
        dataset: &'a Dataset,
        query: &'a Query,
        places: &[usize],
        backdrop: &'a mut Backdrop,
    ) -> Result<Focus<'a>, Error> {
        let items = Vec::from_iter(places.iter().map(|&place| ItemId(place as u32)));
        let holding =
            std::array::from_fn(|at| items.get(at).map(|&it| backdrop.appraiser.label(it)));
        backdrop.appraiser.holding = holding;
        let held = dataset.counts_among(Selection { holding, ..backdrop.among })?;
        let counts = by_place(dataset, &held);
        Ok(Focus { dataset, query, backdrop, items, baskets: held.baskets, counts })
    }

    /// The other items that reach the minimum count beside these.
    fn others(&self) -> Vec<ItemId> {
        let (least, all) =
            (self.backdrop.min_count(self.query), (0..self.counts.len() as u32).map(ItemId));
        all.filter(|it| self.counts[it.index()] >= least && !self.items.contains(it)).collect()
    }

    fn counts_with(&self, other: ItemId) -> Counts {
        Counts {
            both: self.counts[other.index()],
            antecedent: self.baskets,
            consequent: self.backdrop.counts[other.index()],
            baskets: self.backdrop.baskets,
        }
    }

    fn rules(&self) -> Vec<OwnedRow> {
        let rule = |other| OwnedRow {
            group: 0,
            items: self.items.iter().copied().chain([other]).collect(),
            consequent: [self.items.len()].into(),
            figures: Figures { counts: self.counts_with(other), ..Figures::default() },
        };
        self.others().into_iter().map(rule).collect()
    }

    /// Gives rows their worth, and keeps those that pass the query's filters on it.
    fn passing(&mut self, mut rows: Vec<OwnedRow>) -> Result<Vec<OwnedRow>, Error> {
        let Backdrop { appraiser, among, .. } = &mut *self.backdrop;
        appraiser.filter(self.dataset, self.query, (*among, None), &mut rows).map(|()| rows)
    }

    /// Completes rules from the other side of a comparison.
    fn add_own_figures(&mut self, rows: &mut [OwnedRow], is_to: bool) -> Result<(), Error> {
        for row in rows.iter_mut() {
            let counts = self.counts_with(consequent(row));
            turn_to_other(&mut row.figures, counts);
        }
        let Backdrop { appraiser, among, .. } = &mut *self.backdrop;
        appraiser
            .complete(self.dataset, self.query, *among, rows)
            .map(|()| test_changes(rows, is_to))
    }

    fn pairs(&mut self, pairs: PairQuery) -> Result<Vec<OwnedRow>, Error> {
        let (own, names, mut others) = (self.items[0], &self.dataset.items.names, self.others());
        let Backdrop { appraiser, among, counts, baskets, distinct_items, .. } =
            &mut *self.backdrop;
        let test = PairTest::new(pairs, [*distinct_items].into_iter());
        // No pair is expected more often than either of its items occurs.
        others.retain(|it| !pairs.apart || counts[it.index()].0 as f64 >= test.least_expected());
        let model = appraiser.model(self.dataset, *among)?;
        let judge = |&other: &ItemId| {
            let mut pair = [own, other];
            let figures = tested(&test, model, pair, self.counts[other.index()])?;
            pair.sort_unstable_by(|a, b| compare_labels(&names[a.index()], &names[b.index()]));
            Some(pair_row(figures, pair, pair.map(|item| counts[item.index()]), *baskets))
        };
        let mut rows: Vec<OwnedRow> = others.par_iter().filter_map(judge).collect();
        retain_within_bounds(&mut rows, self.query, |it: Measure| !it.needs_sums());
        appraiser.filter_by_sums(self.dataset, self.query, *among, &mut rows, |_, _| true)?;
        if let Some(least) = self.query.least_customers().filter(|_| pairs.apart) {
            self.keep_widely_bought(&mut rows, least)?;
        }
        Ok(rows)
    }

    /// Keeps the pairs whose items each have so many customers. Those of the pair are customers of both.
    fn keep_widely_bought(&mut self, rows: &mut Vec<OwnedRow>, least: u64) -> Result<(), Error> {
        let Backdrop { appraiser, among, customers, .. } = &mut *self.backdrop;
        let is_in_doubt = |row: &OwnedRow| row.figures.worth.customers < least;
        let doubted =
            rows.iter().filter(|row| is_in_doubt(row)).flat_map(|row| row.items.iter().copied());
        let unknown: HashSet<ItemId> =
            doubted.filter(|item| !customers.contains_key(item)).collect();
        let counted = appraiser.customers(self.dataset, *among, unknown.iter().copied())?;
        customers.extend(unknown.iter().copied().zip(counted));
        rows.retain(|row| {
            !is_in_doubt(row) || row.items.iter().all(|item| customers[item] >= least)
        });
        Ok(())
    }
}
