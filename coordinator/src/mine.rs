//! Answers a query, over all the baskets or group by group.

use cobasket_common::{Count, Error, Selection};
use cobasket_memory::Lease;
use cobasket_patterns::{
    Answer, LEAST_GROUP_COUNT, Observer, Query, Rows, SmallGroup, compare_labels,
};
use cobasket_search::Limits;

use crate::checkpoint::{Identity, Journal};
use crate::dataset::Dataset;
use crate::miner::Miner;

/// About what an item takes in a vocabulary and in a search, besides its text.
pub(crate) const BYTES_FOR_AN_ITEM: usize = 200;

impl Dataset {
    /// Finds what `query` asks for. Unless the dataset [is kept](Self::is_kept), no question can follow.
    pub fn mine(&mut self, query: &Query, observer: Observer<'_>) -> Result<Answer, Error> {
        let query = &self.fit(query)?;
        let journal = self.checkpoint.as_ref().map(|(checkpoint, origin)| {
            let derivation = self.cluster.derivation();
            checkpoint.journal(Identity::of(origin, &self.items, &self.places, derivation, query))
        });
        let journal = journal.transpose()?;
        if let Some(pairs) = query.pairs {
            return self.mine_pairs(query, pairs, None, journal.as_ref(), observer);
        }
        if let Some(comparison) = &query.compare {
            return self.compare(query, comparison, journal.as_ref(), observer);
        }
        let least_group_count = query.unit().times(LEAST_GROUP_COUNT);
        let groups = self.groups_in_order();
        if groups.is_empty() {
            return self.mine_whole(query, journal.as_ref(), observer);
        }
        // `--top` with no threshold stops at the least count, rather than ruling every group out.
        let least =
            if query.top.is_some() && query.min_count.is_none() && query.min_support.is_none() {
                LEAST_GROUP_COUNT
            } else {
                Count(0)
            };
        let min_count =
            |baskets| query.min_count_among(baskets).max(query.unit().times(least.min(baskets)));
        let (mined, small): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|&(_, baskets)| min_count(baskets) >= least_group_count);

        let lowest =
            mined.iter().map(|&(_, baskets)| min_count(baskets)).min().unwrap_or(Count(u64::MAX));
        let mut miner = Miner::new(self, query, lowest, true, journal.as_ref(), observer);
        miner.groups = mined.len();
        let limits = Limits::of(query);
        let mut groups = Vec::new();
        for (name, baskets) in mined {
            let scope = miner.group_scope(name)?;
            groups.push(miner.mine(query, &scope, min_count(baskets), &limits)?);
        }
        let chain = miner.count_subsets_over_all(query, &groups)?;
        let small = small.into_iter().map(|(name, baskets)| SmallGroup { name, baskets }).collect();
        miner.into_answer(query, groups, small, chain, None)
    }

    /// Finds the pairs of one selection of baskets, or compares two. With items in `focus`, it finds
    /// only the pairs that hold that one item, or the rules that have just those as their antecedent and
    /// one item as their consequent.
    pub fn mine_among(
        &mut self,
        query: &Query,
        focus: &[usize],
        sides: &[Selection],
    ) -> Result<Answer, Error> {
        let query = &self.fit(query)?;
        let mut answer = match (focus, query.pairs, sides) {
            ([], Some(pairs), &[among]) => {
                self.mine_pairs(query, pairs, Some(among), None, &|_| ())
            }
            ([], None, &[from, to]) => self.compare_among(query, [from, to], None, &|_| ()),
            _ => self.mine_focused(query, focus, sides),
        }?;
        answer.baskets = answer.groups.iter().map(|group| group.baskets).sum();
        Ok(answer)
    }

    /// The name and the baskets of each group.
    pub fn groups_in_order(&self) -> Vec<(String, Count)> {
        let mut groups: Vec<_> =
            self.groups().into_iter().map(|it| (it.0.to_owned(), it.1)).collect();
        groups.sort_by(|a, b| compare_labels(&a.0, &b.0));
        groups
    }

    /// The query with the dataset's t-norm and kind of baskets, and with no least interest unless there are ranges.
    fn fit(&self, query: &Query) -> Result<Query, Error> {
        let mut query =
            Query { t_norm: self.items.t_norm, basket_info: self.basket_info, ..query.clone() };
        if let Some(rules) = &mut query.rules {
            rules
                .min_interest
                .take_if(|least| least.rounded <= 0.0 || !self.items.relations.has_ranges());
        }
        query.check_degrees().map(|()| query)
    }

    fn mine_whole(
        &mut self,
        query: &Query,
        journal: Option<&Journal>,
        observer: Observer<'_>,
    ) -> Result<Answer, Error> {
        let min_count = query.min_count_among(self.items.baskets());
        // Advice for an empty answer needs the rare items too, if they make up most of the baskets.
        let entries = |is_frequent| {
            self.items
                .counts
                .iter()
                .copied()
                .filter(|&count| (count >= min_count) == is_frequent)
                .sum::<Count>()
        };
        let is_asked_again = query.top.is_some()
            || query.view.is_some()
            || query.needs_expected()
            || query.needs_sums();
        let keep_baskets = self.is_kept || is_asked_again || entries(true) < entries(false);

        let mut miner = Miner::new(self, query, min_count, keep_baskets, journal, observer);
        let group = miner.mine(query, &miner.whole_scope(), min_count, &Limits::of(query))?;
        let mut would_find = None;
        if !keep_baskets && Rows::are_none(query, &miner.vocabulary, &group) {
            would_find = miner.highest_fruitful_count(query, min_count);
        }
        let mut answer = miner.into_answer(query, vec![group], Vec::new(), Vec::new(), None)?;
        let needs_advice =
            keep_baskets && !query.view.is_some_and(|it| it.picks_thresholds) && answer.is_empty();
        // Recoding every item takes memory that cannot go to disk.
        let bytes =
            || self.items.names.iter().map(|name| BYTES_FOR_AN_ITEM + name.len()).sum::<usize>();
        if needs_advice && Lease::default().insist(2 * bytes()) {
            let mut miner = Miner::new(self, query, Count(1), true, journal, observer);
            would_find = miner.highest_fruitful_count(query, min_count);
        }
        answer.fruitful_count = would_find;
        Ok(answer)
    }
}
