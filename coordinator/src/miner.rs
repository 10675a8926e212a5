//! Gets the workers ready, and runs the searches that one set of baskets takes.

use std::time::Duration;

use cobasket_common::{Count, Error, ItemId, Recoding, Selection};
use cobasket_patterns::{
    Answer, ByItem, Cost, CriticalValues, Group, Kind, Lengths, Listed, Observer, Pass, Query,
    RuleQuery, SmallGroup, Tree, Vocabulary,
};
use cobasket_search::{Archive, Found, Goal, Limits, Plan, cost_of_loading};

use crate::appraise::Appraiser;
use crate::checkpoint::Journal;
use crate::cluster::CandidateFilter;
use crate::dataset::{Dataset, Held};

/// Some baskets that are mined together: one group's, the others', or all.
pub struct Scope {
    pub name: Option<String>,
    pub among: Selection,
    pub baskets: Count,
    /// Its items that have ids, in order. A group may have few of them, and then takes little time.
    pub items: Vec<(ItemId, Count)>,
    pub distinct_items: usize,
    /// How many of its baskets have each number of items, in order.
    pub sizes: Vec<(u32, Count)>,
}

impl Scope {
    fn longest_basket(&self) -> u32 {
        self.sizes.last().map_or(0, |it| it.0)
    }
}

/// A dataset whose items have been recoded for one query.
pub struct Miner<'a> {
    pub dataset: &'a mut Dataset,
    observer: Observer<'a>,
    journal: Option<&'a Journal>,
    pub vocabulary: Vocabulary,
    pub appraiser: Appraiser,
    /// The risk that `--significant` allows is shared by this many groups.
    pub groups: usize,
    /// How many items may be in a consequent.
    consequents: usize,
    both_ways: bool,
    keep_baskets: bool,
    /// The scope that the workers are ready to count, and down to which count of an item.
    indexed: Option<(Selection, Count)>,
    passes: Vec<Pass>,
    /// The CPU time that this process took before the first search.
    own_loading: Duration,
}

impl<'a> Miner<'a> {
    /// Recodes the items that reach `lowest`. Without `keep_baskets` the workers can index their
    /// baskets only once, which saves their memory.
    pub fn new(
        dataset: &'a mut Dataset,
        query: &Query,
        lowest: Count,
        keep_baskets: bool,
        journal: Option<&'a Journal>,
        observer: Observer<'a>,
    ) -> Miner<'a> {
        let (vocabulary, ids) = Vocabulary::new(&dataset.items, query, lowest);
        let passes = vec![Pass { length: 1, ..Pass::default() }];
        let both_ways = query.searched_kind() != Kind::All;
        Miner {
            consequents: vocabulary.consequents(),
            own_loading: dataset.cpu_at_start.elapsed(),
            appraiser: Appraiser::new(dataset, ids),
            groups: 1,
            dataset,
            observer,
            journal,
            vocabulary,
            both_ways,
            keep_baskets,
            indexed: None,
            passes,
        }
    }

    pub fn whole_scope(&self) -> Scope {
        Scope {
            name: None,
            among: Selection::ALL,
            baskets: self.dataset.items.baskets(),
            items: self.vocabulary.items().zip(self.vocabulary.counts().iter().copied()).collect(),
            distinct_items: self.dataset.items.names.len(),
            sizes: self
                .dataset
                .items
                .sizes
                .iter()
                .map(|(&size, &baskets)| (size, baskets))
                .collect(),
        }
    }

    pub fn group_scope(&self, name: String) -> Result<Scope, Error> {
        let among = self.dataset.selection(Some(&name));
        self.scope(Some(name), among)
    }

    pub fn scope(&self, name: Option<String>, among: Selection) -> Result<Scope, Error> {
        let Held { baskets, items: held, sizes } = self.dataset.counts_among(among)?;
        let mut items: Vec<_> = held
            .iter()
            .filter_map(|&(place, count)| Some((self.appraiser.ids[place]?, count)))
            .collect();
        items.sort_unstable();
        Ok(Scope { name, among, baskets, items, distinct_items: held.len(), sizes })
    }

    pub fn mine(
        &mut self,
        query: &Query,
        scope: &Scope,
        least: Count,
        limits: &Limits<'_>,
    ) -> Result<Group, Error> {
        let least_kept =
            query.top.map_or(Ok(least), |top| self.threshold_for_top(query, scope, top, least))?;
        // What is maximal depends on what is frequent, so that threshold must stay as it was given.
        let min_count = if query.kind == Kind::Maximal { least } else { least_kept };
        let (group, passes) = self.mine_at(query, scope, min_count, least_kept, limits)?;
        Pass::add_all(&mut self.passes, &passes);
        Ok(group)
    }

    /// Finds the itemsets that reach `min_count`, and for rules the counts of their subsets.
    pub fn mine_at(
        &mut self,
        query: &Query,
        scope: &Scope,
        min_count: Count,
        least_kept: Count,
        limits: &Limits<'_>,
    ) -> Result<(Group, Vec<Pass>), Error> {
        self.index(scope, min_count)?;
        let first_items = self.vocabulary.first_items();
        let kind = query.searched_kind();
        let skips_subsets = kind != Kind::All || first_items < self.vocabulary.items().len();
        let rules = query.rules.map(|rules| RuleQuery {
            max_consequent: rules.max_consequent.min(self.consequents),
            ..rules
        });
        let mut goal = Goal {
            lengths: query.lengths(),
            kind,
            least_kept,
            rules,
            is_unfiltered: query.is_unfiltered(),
            is_for_lookup: rules.is_some() && !skips_subsets,
            keeps_trees: !(query.count_only
                && rules.is_none()
                && query.is_unfiltered()
                && query.top.is_none()),
        };
        if kind != query.kind {
            // The filter looks up each itemset with one more item.
            (goal.lengths.max, goal.is_for_lookup) = (goal.lengths.max.saturating_add(1), true);
        }
        let plan = Plan {
            first_items,
            distinct_items: scope.distinct_items,
            ..self.plan(goal, scope, min_count)
        };
        let found = self.search(&plan, scope, None, limits)?;

        let mut subsets = None;
        if rules.is_some() && skips_subsets {
            // With no item required, the subsets of the results are simply all the frequent itemsets.
            // Nor will a candidate filter do if wider rules are needed, which closed or maximal results lack.
            let needs_more =
                kind != Kind::All && rules.is_some_and(|rules| rules.min_interest.is_some());
            let filter = (first_items < self.vocabulary.items().len() && !needs_more)
                .then(|| CandidateFilter::new(found.trees.iter(), &scope.items))
                .transpose()?;
            subsets = Some(self.count_subsets(query, scope, min_count, filter)?);
        }
        let longest = found.passes.last().map_or(0, |pass| pass.length);
        let critical_values = query.rules.and_then(|rules| {
            let lengths = Lengths {
                max: goal.lengths.max.min(scope.longest_basket() as usize),
                ..goal.lengths
            };
            Some(CriticalValues::new(
                rules.significant? / self.groups as f64,
                scope.distinct_items,
                lengths,
                &rules,
                longest,
            ))
        });
        let frequent = scope.items.iter().copied().filter(|&(_, count)| count >= min_count);
        let group = Group {
            name: scope.name.clone(),
            baskets: scope.baskets,
            min_count,
            least_kept,
            itemsets_by_length: found
                .passes
                .iter()
                .map(|pass| (pass.length, pass.frequent))
                .collect(),
            item_counts: ByItem::new(frequent),
            trees: found.trees,
            subsets,
            critical_values,
        };
        Ok((group, found.passes))
    }

    /// Counts, in all baskets, every subset of the groups' itemsets.
    pub fn count_subsets_over_all(
        &mut self,
        query: &Query,
        groups: &[Group],
    ) -> Result<Vec<Tree>, Error> {
        let trees = groups.iter().flat_map(|group| &group.trees);
        let scope = self.whole_scope();
        let filter = CandidateFilter::new(trees, &scope.items)?;
        self.index(&scope, Count(1))?;
        self.count_subsets(query, &scope, Count(1), Some(filter))
    }

    fn count_subsets(
        &mut self,
        query: &Query,
        scope: &Scope,
        min_count: Count,
        filter: Option<CandidateFilter>,
    ) -> Result<Vec<Tree>, Error> {
        if filter.is_some() {
            self.dataset.cluster.prepare_to_count()?;
        }
        let plan = self.plan(Goal::subsets(query.lengths().max), scope, min_count);
        let found = self.search(&plan, scope, filter.as_ref(), &Limits::of(query))?;
        let costs = found.passes.iter().map(|pass| Pass {
            frequent: 0,
            inferred: 0,
            candidates: pass.candidates - pass.inferred,
            ..*pass
        });
        Pass::add_all(&mut self.passes, &costs.collect::<Vec<_>>());
        Ok(found.trees)
    }

    fn search(
        &self,
        plan: &Plan<'_>,
        scope: &Scope,
        filter: Option<&CandidateFilter>,
        limits: &Limits<'_>,
    ) -> Result<Found, Error> {
        let (cluster, group) = (&self.dataset.cluster, scope.name.as_deref());
        let digest = filter.map(|filter| filter.digest);
        let journal = self.journal.map(|it| it.of_search(plan, &self.vocabulary, group, digest));
        let archive = journal.as_ref().map(|journal| journal as &dyn Archive);
        let found = cluster.search(plan, filter, limits, archive, self.observer)?;
        for &Pass { length, candidates, frequent, cost, .. } in &found.passes {
            tracing::info!(run = %cluster.run(), length, candidates, frequent, seconds = cost.seconds, "pass");
        }
        Ok(found)
    }

    fn plan<'s>(&'s self, goal: Goal, scope: &'s Scope, min_count: Count) -> Plan<'s> {
        Plan {
            goal,
            min_count,
            items: &scope.items,
            ids: self.vocabulary.items().len(),
            first_items: self.vocabulary.items().len(),
            distinct_items: 0,
            longest_basket: scope.longest_basket(),
            both_ways: self.both_ways,
            pace: self.dataset.cluster.pace().in_unit(self.dataset.items.unit()),
            shard_baskets: self.dataset.cluster.shard_baskets(),
            exclusive: self.vocabulary.exclusive(),
            t_norm: self.dataset.items.t_norm,
        }
    }

    /// Gets the workers ready to count the items of `scope` that reach `min_count`, unless they are.
    pub fn index(&mut self, scope: &Scope, min_count: Count) -> Result<(), Error> {
        let is_ready =
            |&(among, lowest): &(Selection, Count)| among == scope.among && lowest <= min_count;
        if self.indexed.as_ref().is_some_and(|indexed| is_ready(indexed) || !self.keep_baskets) {
            return Ok(());
        }
        let label = |&(item, count): &(ItemId, Count)| {
            (count >= min_count).then(|| self.appraiser.label(item))
        };
        let label_of_item = scope.items.iter().map(label).collect();
        // A degree is below 1, so with degrees this is too few.
        let frequent = scope.items.iter().map(|it| it.1).filter(|&count| count >= min_count);
        let in_baskets = |count| self.dataset.items.unit().split(count).0;
        let (entries, least) = (frequent.map(in_baskets).sum(), in_baskets(min_count));
        let Dataset { cluster, started, .. } = &mut *self.dataset;
        let Miner { both_ways, keep_baskets, .. } = *self;
        let recoding = Recoding { label_of_item, among: scope.among, both_ways, keep_baskets };
        cluster.prepare(recoding, entries, least)?;
        tracing::info!(run = %cluster.run(), group = scope.name, min_count = min_count.0, elapsed = ?started.elapsed(), "numbered the items");
        self.indexed = Some((scope.among, min_count));
        Ok(())
    }

    /// Counts itemsets, which undoes [`index`](Self::index).
    pub fn count(
        &mut self,
        itemsets: impl Iterator<Item = Vec<ItemId>>,
        among: Selection,
    ) -> Result<Vec<Count>, Error> {
        let place = |item: ItemId| Some(self.appraiser.places[item.index()]);
        let itemsets: Vec<_> =
            itemsets.map(|items| items.into_iter().map(place).collect()).collect();
        self.indexed = None;
        self.dataset.count(&itemsets, among)
    }

    /// The answer, whose results are `listed` or else follow from the `groups`.
    pub fn into_answer(
        mut self,
        query: &Query,
        groups: Vec<Group>,
        small_groups: Vec<SmallGroup>,
        chain: Vec<Tree>,
        listed: Option<Listed>,
    ) -> Result<Answer, Error> {
        let mut answer = Answer {
            query: query.clone(),
            vocabulary: self.vocabulary,
            baskets: self.dataset.items.baskets(),
            groups,
            small_groups,
            chain,
            passes: self.passes,
            tasks: self.dataset.cluster.pace().tasks,
            listed,
            ..Answer::default()
        };
        answer.rows().check_size_quickly()?;
        self.appraiser.finish(self.dataset, &mut answer)?;

        let cluster = &self.dataset.cluster;
        let (traffic, workers) = (cluster.take_traffic(), cluster.shares());
        let mut searching = Cost::default();
        answer.passes.iter().for_each(|pass| searching.add(&pass.cost));
        let seconds = self.dataset.started.elapsed().as_secs_f64() - searching.seconds;
        answer.passes[0].cost =
            cost_of_loading(seconds, traffic, self.own_loading.as_secs_f64(), &workers, &searching);
        let own_cpu_seconds = self.dataset.cpu_at_start.elapsed().as_secs_f64();
        Ok(Answer { workers, strategy: cluster.take_strategies(), own_cpu_seconds, ..answer })
    }
}
