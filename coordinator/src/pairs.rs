//! `pairs`: counts every pair of items, and keeps those that the sizes of the baskets do not explain.

mod candidates;

use cobasket_common::{Count, Error, ItemId, Selection, Sums};
use cobasket_memory::Lease;
use cobasket_patterns::{
    Answer, Counts, Figures, Group, Listed, Observer, OwnedRow, PairQuery, PairTest, Query, Rows,
    SizeModel, Vocabulary,
};
use cobasket_search::Limits;
use foldhash::HashMap;
use rayon::prelude::*;

use crate::appraise::{by_group, in_batches, list, retain_within_bounds};
use crate::checkpoint::Journal;
use crate::dataset::Dataset;
use crate::mine::BYTES_FOR_AN_ITEM;
use crate::miner::{Miner, Scope};
use candidates::Candidates;

/// One basket is no evidence, however little was expected.
const LEAST_COUNT: Count = Count(2);

type Pair = [ItemId; 2];

impl Dataset {
    /// The pairs of some baskets, or else of each group or of all.
    pub(crate) fn mine_pairs(
        &mut self,
        query: &Query,
        pairs: PairQuery,
        among: Option<Selection>,
        journal: Option<&Journal>,
        observer: Observer<'_>,
    ) -> Result<Answer, Error> {
        let min_count = |baskets| least_count(query, pairs, baskets);
        let search = search_for_pairs(query);
        let names = if among.is_some() { Vec::new() } else { self.groups_in_order() };
        let fewest = among.map(|among| self.count_baskets(among)).transpose()?;
        let fewest = fewest.or(names.iter().map(|it| it.1).min());
        let lowest = min_count(fewest.unwrap_or(self.items.baskets()));
        let mut miner = Miner::new(self, &search, lowest.max(Count(1)), true, journal, observer);
        // Nearly every item is in the vocabulary, so the baskets must make way for it.
        let _lease = Lease::up_to(miner.vocabulary.items().len() * BYTES_FOR_AN_ITEM);
        let mut scopes: Vec<Scope> =
            names.into_iter().map(|it| miner.group_scope(it.0)).collect::<Result<_, _>>()?;
        scopes.extend(among.map(|among| miner.scope(None, among)).transpose()?);
        scopes.extend(scopes.is_empty().then(|| miner.whole_scope()));
        let test = PairTest::new(pairs, scopes.iter().map(|scope| scope.distinct_items));

        // The limit on results is for those that pass the filters too.
        let unfiltered = Query { max_results: query.most_to_filter(), ..query.clone() };
        let (mut groups, mut linked) = (Vec::new(), Listed::default());
        for (place, scope) in scopes.iter_mut().enumerate() {
            let finder = Finder {
                query: &unfiltered,
                test: &test,
                place,
                min_count: min_count(scope.baskets),
            };
            groups.push(match pairs.apart {
                true => finder.find_apart(&mut miner, &search, scope, &mut linked)?,
                false => finder.find_together(&mut miner, &search, scope, &mut linked)?,
            });
        }
        let listed = miner.finish_pairs(query, &test, &scopes, &linked)?;
        miner.into_answer(query, groups, Vec::new(), Vec::new(), Some(listed))
    }
}

/// The count that a pair needs among this many baskets.
pub(crate) fn least_count(query: &Query, pairs: PairQuery, baskets: Count) -> Count {
    let least = match (pairs.apart, pairs.all) {
        (true, _) => Count(0),
        (_, all) => Count(query.least_customers().unwrap_or(0)).max(if all {
            Count(1)
        } else {
            LEAST_COUNT
        }),
    };
    least.max(query.min_count.max(query.min_support.map(|it| it.of(baskets))).unwrap_or_default())
}

/// Every pair is an itemset of this search, so it can have no limit.
pub(crate) fn search_for_pairs(query: &Query) -> Query {
    Query {
        min_length: 2,
        max_length: 2,
        constraints: query.constraints.clone(),
        max_results: u64::MAX,
        stop: query.stop.clone(),
        ..Query::default()
    }
}

/// The expected count and the p-value of a pair, if it passes the test.
#[inline]
pub(crate) fn tested(
    test: &PairTest,
    model: &SizeModel,
    pair: Pair,
    count: Count,
) -> Option<Figures> {
    let most = test.most_expected(count);
    let expected = Some(model.expected(model.item(pair[0]), model.item(pair[1]), most))
        .filter(|&it| it <= most)?;
    let mut figures = Figures { ln_p: test.ln_p(count, expected)?, ..Figures::default() };
    (figures.worth.expected, figures.counts.both) = (expected, count);
    Some(figures)
}

/// The row of a tested pair, whose items are in label order and have these counts. Its `item` is the
/// rarer of the two.
pub(crate) fn pair_row(
    mut figures: Figures,
    pair: Pair,
    counts: [Count; 2],
    baskets: Count,
) -> OwnedRow {
    let other = usize::from(counts[0] <= counts[1]);
    figures.counts = Counts {
        antecedent: counts[1 - other],
        consequent: counts[other],
        baskets,
        ..figures.counts
    };
    // A pair's only simpler rule has no antecedent.
    (figures.commonest_item, figures.best_simpler) = (counts[other], (counts[other], baskets));
    OwnedRow { group: 0, items: pair.into(), consequent: [other].into(), figures }
}

/// Finds the pairs that are linked in one group.
struct Finder<'a> {
    query: &'a Query,
    test: &'a PairTest,
    /// The group's place in the answer.
    place: usize,
    min_count: Count,
}

impl Finder<'_> {
    fn find_together(
        &self,
        miner: &mut Miner<'_>,
        search: &Query,
        scope: &Scope,
        linked: &mut Listed,
    ) -> Result<Group, Error> {
        // The model cannot go to disk, so it takes its memory before the index does.
        miner.appraiser.model(miner.dataset, scope.among)?;
        let group = miner.mine(search, scope, self.min_count, &Limits::of(search))?;
        let (model, vocabulary) =
            (miner.appraiser.model(miner.dataset, scope.among)?, &miner.vocabulary);
        let found = Rows::of_group(search, vocabulary, &group);
        let judge_part = |part| {
            let mut rows = Vec::new();
            for_each_pair(&found, part, |pair, count| {
                rows.extend(self.judge(pair, count, model, scope, vocabulary))
            });
            rows
        };
        in_steps(found.parts(), judge_part, |rows| list(rows, linked, self.query))?;
        Ok(Group { trees: Vec::new(), ..group })
    }

    /// Only pairs with a high expected count can pass, and those include pairs that never meet.
    fn find_apart(
        &self,
        miner: &mut Miner<'_>,
        search: &Query,
        scope: &mut Scope,
        linked: &mut Listed,
    ) -> Result<Group, Error> {
        let least = self.test.least_expected();
        let model = miner.appraiser.model(miner.dataset, scope.among)?;
        let mut norms: Vec<_> =
            scope.items.iter().map(|&(item, _)| (model.norm(model.item(item)), item)).collect();
        norms.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        norms.truncate(norms.partition_point(|it| it.0 * norms[0].0 >= least));
        miner.keep_widely_bought(self.query, scope.among, &mut norms)?;
        let ranks: HashMap<ItemId, usize> = norms.iter().map(|it| it.1).zip(0..).collect();
        scope.items.retain(|it| ranks.contains_key(&it.0));
        let candidates = Candidates::new(&norms, least)?;

        let group = miner.mine(search, scope, Count(1), &Limits::of(search))?;
        let (model, vocabulary) =
            (miner.appraiser.model(miner.dataset, scope.among)?, &miner.vocabulary);
        let judge = |pair, count: Count| {
            (count >= self.min_count).then(|| self.judge(pair, count, model, scope, vocabulary))?
        };
        let found = Rows::of_group(search, vocabulary, &group);
        let judge_met = |part| {
            let mut rows = Vec::new();
            for_each_pair(&found, part, |pair, count| {
                if candidates.meet(pair.map(|item| ranks[&item])) {
                    rows.extend(judge(pair, count));
                }
            });
            rows
        };
        in_steps(found.parts(), judge_met, |rows| list(rows, linked, self.query))?;
        let judge_unmet = |rank: usize| {
            let (item, others) = (norms[rank].1, candidates.unmet(rank).map(|it| norms[it].1));
            let pairs = others.map(|other| [item.min(other), item.max(other)]);
            let pairs = pairs.filter(|pair| pair[0].index() < vocabulary.first_items());
            pairs.filter_map(|pair| judge(pair, Count(0))).collect()
        };
        in_steps(norms.len(), judge_unmet, |rows| list(rows, linked, self.query))?;
        Ok(Group { trees: Vec::new(), min_count: self.min_count, ..group })
    }

    /// The row of a pair that passes.
    #[inline]
    fn judge(
        &self,
        mut pair: Pair,
        count: Count,
        model: &SizeModel,
        scope: &Scope,
        vocabulary: &Vocabulary,
    ) -> Option<OwnedRow> {
        let figures = tested(self.test, model, pair, count)?;
        pair.sort_unstable_by_key(|&item| vocabulary.label_rank(item));
        let counts = pair.map(|item| scope.items[scope.items.partition_point(|it| it.0 < item)].1);
        let is_admitted =
            vocabulary.entries().admits(pair[..1].iter().copied(), pair[1..].iter().copied());
        is_admitted.then(|| OwnedRow {
            group: self.place,
            ..pair_row(figures, pair, counts, scope.baskets)
        })
    }
}

impl Miner<'_> {
    /// Drops the items that too few customers buy. A pair that is bought apart may have none at all.
    fn keep_widely_bought(
        &self,
        query: &Query,
        among: Selection,
        items: &mut Vec<(f64, ItemId)>,
    ) -> Result<(), Error> {
        let Some(least) = query.least_customers() else { return Ok(()) };
        let customers =
            self.appraiser.customers(self.dataset, among, items.iter().map(|it| it.1))?;
        let mut customers = customers.into_iter();
        items.retain(|_| customers.next() >= Some(least));
        Ok(())
    }

    /// Keeps the linked pairs that are special to their groups and pass the bounds, with all their figures.
    fn finish_pairs(
        &mut self,
        query: &Query,
        test: &PairTest,
        scopes: &[Scope],
        linked: &Listed,
    ) -> Result<Listed, Error> {
        let (mut listed, is_grouped) = (Listed::default(), scopes[0].name.is_some());
        // A household that buys both in most weeks would make a pair special to its store.
        let must_be_shared = is_grouped
            && query.least_customers().is_some_and(|least| least > 0)
            && query.pairs.is_some_and(|it| !it.all && !it.apart);
        let vocabulary = std::mem::take(&mut self.vocabulary);
        let each = |mut rows: Vec<OwnedRow>| {
            if is_grouped {
                self.add_other_groups(&vocabulary, scopes, &mut rows)?;
                rows.retain(|row| test.is_special(&row.figures));
            }
            retain_within_bounds(&mut rows, query, |it| !it.needs_sums());
            let rows = by_group(rows, |group, rows| {
                let Scope { among, baskets, .. } = scopes[group];
                // One id may stand for all who have no card, and so for most of the expected count.
                let all = must_be_shared.then(|| self.dataset.sums_of_all(among)).transpose()?;
                let rest = all.map(|it| 1.0 - it.most_of_a_customer as f64 / baskets.0 as f64);
                let is_shared = |row: &OwnedRow, sums: &Sums| {
                    let count = Count(sums.count.saturating_sub(sums.most_of_a_customer));
                    rest.is_none_or(|it| {
                        test.ln_p(count, it * row.figures.worth.expected).is_some()
                    })
                };
                self.appraiser.filter_by_sums(self.dataset, query, among, rows, is_shared)
            })?;
            list(rows, &mut listed, query)
        };
        in_batches(&Rows::of_listed(query, &vocabulary, linked), query, each)?;
        self.vocabulary = vocabulary;
        Ok(listed)
    }

    /// Gives the pairs of some groups their counts in all groups, and what the others add to their
    /// expected counts.
    fn add_other_groups(
        &mut self,
        vocabulary: &Vocabulary,
        scopes: &[Scope],
        rows: &mut [OwnedRow],
    ) -> Result<(), Error> {
        let counts = self.count(rows.iter().map(|row| row.items.to_vec()), Selection::ALL)?;
        let (model, mut counts) =
            (self.appraiser.model(self.dataset, Selection::ALL)?, counts.into_iter());
        for own in rows.chunk_by_mut(|a, b| a.group == b.group) {
            let shares = model.shares_without(&scopes[own[0].group].sizes);
            for (row, both) in own.iter_mut().zip(&mut counts) {
                let (other, figures) = (row.consequent[0], &mut row.figures);
                let items = [row.items[1 - other], row.items[other]];
                let [antecedent, consequent] = items.map(|it| vocabulary.counts()[it.index()]);
                let baskets = self.dataset.items.baskets();
                figures.baseline = Counts { both, antecedent, consequent, baskets };
                let elsewhere = [
                    (items[0], Count(antecedent.0.saturating_sub(figures.counts.antecedent.0))),
                    (items[1], Count(consequent.0.saturating_sub(figures.counts.consequent.0))),
                ];
                figures.baseline_worth.expected =
                    figures.worth.expected + model.expected_among(&shares, elsewhere);
            }
        }
        Ok(())
    }
}

/// Shows `each` the pairs of one part of a search, in id order, with their counts.
#[inline]
pub(crate) fn for_each_pair(found: &Rows<'_>, part: usize, mut each: impl FnMut(Pair, Count)) {
    let part = found.plain_itemsets(part).expect("the search has no filter");
    part.for_each(|items, count| each([items[0].min(items[1]), items[0].max(items[1])], count));
}

/// Does some tasks on all threads, a few at a time, and hands what they give to `take` in order.
fn in_steps<T: Send>(
    tasks: usize,
    task: impl Fn(usize) -> Vec<T> + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<(), Error>,
) -> Result<(), Error> {
    let step = (cobasket_memory::slice() >> 20).clamp(1, 32) * rayon::current_num_threads();
    (0..tasks).step_by(step).try_for_each(|first| {
        take((first..tasks.min(first + step)).into_par_iter().flat_map_iter(&task).collect())
    })
}
