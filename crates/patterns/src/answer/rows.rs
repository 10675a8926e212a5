//! The results of an answer, in parts that can be visited at the same time.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use cobasket_common::{Count, Error};
use rayon::prelude::*;

use super::filter::RuleFilter;
use super::lookup::Lookup;
use super::row::Row;
use super::splitter::Splitter;
use super::{Group, Listed, least_rules};
use crate::query::Query;
use crate::sizes::splits;
use crate::trie::{Part, Parts, Tree};
use crate::vocabulary::Vocabulary;

/// The lines of this many itemsets stay in cache between formatting and writing.
const ITEMSETS_IN_A_PART: u64 = 4096;

/// An itemset yields several rules, so parts are smaller.
const ITEMSETS_IN_A_PART_OF_RULES: u64 = 512;

/// A part is cut smaller still if its itemsets could yield more rules than this.
const RULES_IN_A_PART: u64 = 1 << 19;

/// The longest itemset for the quick writer, which keeps the text of every prefix.
const LONGEST_PLAIN: usize = 256;

/// Results. Rules are derived as they are visited, and never stored.
///
/// Their order depends only on the baskets and the query.
pub struct Rows<'a> {
    pub(super) query: &'a Query,
    pub(super) vocabulary: &'a Vocabulary,
    filters: Vec<RuleFilter<'a>>,
    chain: Option<Lookup<'a>>,
    /// In place of the trees, if those cannot give the results.
    listed: Option<&'a Listed>,
    /// While the commonest itemsets are being picked, a count that is known to be too low.
    pub(super) beaten_count: AtomicU64,
    /// How the trees are cut into parts, worked out when first needed.
    cuts: OnceLock<Vec<Cut<'a>>>,
}

/// The parts of one tree.
struct Cut<'a> {
    group: usize,
    parts: Parts<'a>,
    /// The number of parts in this tree and those before it.
    end: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn new(
        query: &'a Query,
        vocabulary: &'a Vocabulary,
        groups: &'a [Group],
        chain: Option<(&'a [Tree], Count)>,
        listed: Option<&'a Listed>,
    ) -> Rows<'a> {
        Rows {
            query,
            vocabulary,
            filters: groups.iter().map(|group| RuleFilter::new(query, vocabulary, group)).collect(),
            chain: chain.map(|(trees, baskets)| Lookup::new(trees, baskets)),
            listed,
            beaten_count: AtomicU64::new(0),
            cuts: OnceLock::new(),
        }
    }

    /// The results of one group, without the counts among all baskets.
    pub fn of_group(query: &'a Query, vocabulary: &'a Vocabulary, group: &'a Group) -> Rows<'a> {
        Rows::new(query, vocabulary, std::slice::from_ref(group), None, None)
    }

    /// Results that are listed already.
    pub fn of_listed(query: &'a Query, vocabulary: &'a Vocabulary, listed: &'a Listed) -> Rows<'a> {
        Rows::new(query, vocabulary, &[], None, Some(listed))
    }

    /// Whether a group has no result at all.
    pub fn are_none(query: &Query, vocabulary: &Vocabulary, group: &Group) -> bool {
        let rows = Rows::of_group(query, vocabulary, group);
        let has_row = |tree: &Tree| {
            let parts = tree.cut(query.lengths(), rows.part_size());
            let stop_at_first = |part| rows.visit_part(0, &part, |_| ControlFlow::Break(()));
            (0..parts.len()).any(|index| stop_at_first(parts.get(index)).is_break())
        };
        rows.known_count()
            .map_or_else(|| !group.trees.par_iter().rev().any(has_row), |count| count == 0)
    }

    /// The number of parts.
    pub fn parts(&self) -> usize {
        match self.listed {
            Some(listed) => listed.parts(),
            None => self.cuts().last().map_or(0, |cut| cut.end),
        }
    }

    /// Shows the rows of one part to `each`, until it breaks.
    pub fn visit(&self, part: usize, each: impl FnMut(&Row<'_>) -> ControlFlow<()>) {
        let _ = self.try_visit(part, each);
    }

    fn try_visit(
        &self,
        part: usize,
        each: impl FnMut(&Row<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.query.stop.is_requested() {
            return ControlFlow::Break(());
        }
        if let Some(listed) = self.listed {
            return listed.visit(part, each);
        }
        let (group, part) = self.part(part);
        self.visit_part(group, &part, each)
    }

    /// The itemsets of one part, if the rows are just those, with no figure but their count, and
    /// none is long.
    pub fn plain_itemsets(&self, part: usize) -> Option<Part<'a>> {
        let is_plain = self.chain.is_none()
            && self.listed.is_none()
            && self.query.measures.is_empty()
            && self.known_count().is_some()
            && self.itemsets_by_length().all(|(length, _)| length <= LONGEST_PLAIN);
        is_plain.then(|| self.part(part).1)
    }

    /// Counts the rows, and fails as soon as there are more than the query allows.
    pub fn count(&self) -> Result<u64, Error> {
        self.known_count()
            .map_or_else(|| Ok(self.fold(|| (), |(), _| ControlFlow::Continue(()))?.1), Ok)
    }

    /// Fails if there are more rows than the query allows, so that none is
    /// written in vain. They are counted only if there could be.
    pub fn check_size(&self) -> Result<(), Error> {
        if self.most() > self.query.max_results {
            self.count()?;
        }
        Ok(())
    }

    /// Fails if a quick count of some of the rules already shows too many.
    pub fn check_size_quickly(&self) -> Result<(), Error> {
        let is_possible = self.listed.is_none() && self.most() > self.query.max_results;
        match self.query.rules.filter(|_| is_possible && least_rules::suits(self.query)) {
            Some(rules) => least_rules::check(&self.filters, self.query, &rules),
            None => Ok(()),
        }
    }

    /// The most rows that there could be, which bounds the work of going through them.
    pub fn most(&self) -> u64 {
        let possible = self
            .itemsets_by_length()
            .map(|(length, itemsets)| itemsets.saturating_mul(self.most_rows(length)));
        possible.fold(0, u64::saturating_add)
    }

    /// Shows every row to `add`, with a state for each thread, unless it breaks. Returns the
    /// states and the number of rows, or fails as soon as there are more than the query allows.
    pub fn fold<S: Send>(
        &self,
        start: impl Fn() -> S + Sync,
        add: impl Fn(&mut S, &Row<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<(Vec<S>, u64), Error> {
        let (parts, most) = (self.parts(), self.query.max_results);
        let (next_part, total, stopped) =
            (AtomicUsize::new(0), AtomicU64::new(0), AtomicBool::new(false));
        let states = rayon::broadcast(|_| {
            let mut state = start();
            while let index = next_part.fetch_add(1, Relaxed)
                && index < parts
                && !stopped.load(Relaxed)
            {
                let mut found = 0;
                let flow = self.try_visit(index, |row| {
                    found += 1;
                    if found > most { ControlFlow::Break(()) } else { add(&mut state, row) }
                });
                if total.fetch_add(found, Relaxed) + found > most || flow.is_break() {
                    stopped.store(true, Relaxed);
                }
            }
            state
        });
        match total.into_inner() {
            at_least if at_least > most => Err(self.query.too_many_results(at_least)),
            total => Ok((states, total)),
        }
    }

    /// The number of rows, if the search has settled it.
    pub(super) fn known_count(&self) -> Option<u64> {
        let is_known = self.query.rules.is_none() && self.query.is_unfiltered();
        let found = || self.filters.iter().map(|filter| filter.group.itemsets(self.query)).sum();
        self.listed.map(Listed::rows).or_else(|| is_known.then(found))
    }

    fn itemsets_by_length(&self) -> impl Iterator<Item = (usize, u64)> {
        let all =
            self.filters.iter().flat_map(|filter| filter.group.itemsets_by_length.iter().copied());
        all.filter(|&(length, itemsets)| length >= self.query.min_length && itemsets > 0)
    }

    /// The most rows that one itemset can yield.
    fn most_rows(&self, length: usize) -> u64 {
        self.query.rules.map_or(1, |rules| splits(length, length, &rules))
    }

    fn part_size(&self) -> u64 {
        if self.query.rules.is_none() {
            return ITEMSETS_IN_A_PART;
        }
        let most =
            self.itemsets_by_length().map(|(length, _)| self.most_rows(length)).fold(1, u64::max);
        (RULES_IN_A_PART / most).clamp(16, ITEMSETS_IN_A_PART_OF_RULES)
    }

    /// A part, with the place of its group.
    fn part(&self, index: usize) -> (usize, Part<'a>) {
        let cut = &self.cuts()[self.cuts().partition_point(|cut| cut.end <= index)];
        (cut.group, cut.parts.get(index + cut.parts.len() - cut.end))
    }

    fn cuts(&self) -> &[Cut<'a>] {
        self.cuts.get_or_init(|| {
            let (lengths, size) = (self.query.lengths(), self.part_size());
            let trees = self.filters.iter().enumerate().flat_map(|(place, filter)| {
                filter.group.trees.iter().map(move |tree| (place, tree))
            });
            let cut = |(group, tree): (usize, &'a Tree)| (group, tree.cut(lengths, size));
            let cuts: Vec<_> =
                trees.collect::<Vec<_>>().into_par_iter().with_max_len(1).map(cut).collect();
            let mut end = 0;
            let number = |(group, parts): (usize, Parts<'a>)| {
                end += parts.len();
                Cut { group, parts, end }
            };
            cuts.into_iter().map(number).collect()
        })
    }

    fn visit_part(
        &self,
        group: usize,
        part: &Part<'_>,
        each: impl FnMut(&Row<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.query.stop.is_requested() {
            return ControlFlow::Break(());
        }
        let mut splitter = Splitter::new(&self.filters[group], self.chain.as_ref(), group, each);
        let mut flow = ControlFlow::Continue(());
        let beaten = Count(self.beaten_count.load(Relaxed));
        part.for_each(|items, count| {
            if count > beaten && flow.is_continue() {
                flow = splitter.itemset(items, count);
            }
        });
        flow
    }
}
