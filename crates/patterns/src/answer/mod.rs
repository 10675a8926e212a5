//! The answer to a query: tries of itemsets, from which results are read as rows.

mod chunk;
mod filter;
mod given;
mod least_rules;
mod listed;
mod lookup;
mod omissions;
mod row;
mod rows;
mod sorted;
mod spill;
mod splitter;
mod variety;

use cobasket_common::{Count, Error, ItemId};
use serde::{Deserialize, Serialize};

pub use chunk::Chunk;
pub use given::{Flaw, GivenItemsets, GivenRules};
pub use listed::Listed;
pub use lookup::ByItem;
pub use row::{OwnedRow, Row};
pub use rows::Rows;
pub use sorted::Sorted;
pub use variety::different;

use crate::fraction::Fraction;
use crate::items::Items;
use crate::measure::fisher::CriticalValues;
use crate::measure::{Counts, Measure};
use crate::query::{Query, RuleQuery};
use crate::stats::{Pass, WorkerShare};
use crate::trie::Tree;
use crate::vocabulary::Vocabulary;

/// A group whose minimum count would be lower is not mined: its results would be chance.
pub const LEAST_GROUP_COUNT: Count = Count(5);

/// All that a run found. It no longer needs the workers.
#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    /// What was asked for.
    pub query: Query,
    /// The items that results may hold.
    pub vocabulary: Vocabulary,
    /// Baskets over all groups.
    pub baskets: Count,
    /// The groups that were mined, in order. If the baskets are not in groups, one holds them all. A
    /// comparison has its two sides here, with no names.
    pub groups: Vec<Group>,
    /// The groups that were too small to mine.
    pub small_groups: Vec<SmallGroup>,
    /// The work on each length of itemset.
    pub passes: Vec<Pass>,
    /// Who held how many baskets at the end, and what each used.
    pub workers: Vec<WorkerShare>,
    /// Parts of the search that were in progress at once.
    pub tasks: usize,
    /// What the workers divided. `None` if there were none, or they had nothing to search.
    pub strategy: Option<crate::Strategies>,
    /// The CPU time that this process took to find the results, before any is written.
    pub own_cpu_seconds: f64,
    /// For an empty answer, a lower count that would find something, if one is known.
    pub fruitful_count: Option<Count>,
    /// For an empty list, the counts of the most confident rule that the other options allow, if one
    /// is known.
    pub most_confident: Option<Counts>,
    /// With groups: the counts of their itemsets, and of all subsets, among all baskets.
    #[serde(skip)]
    pub chain: Vec<Tree>,
    /// If present, these are the results, and there are no trees.
    #[serde(skip)]
    pub listed: Option<Listed>,
    /// If only a [view](Query::view) of the results is listed, the number of them all.
    pub unlisted_total: Option<u64>,
    /// The results that were left out because too few customers are behind them.
    pub too_personal: u64,
    /// For listed results, the rules that the least interest left out.
    pub uninteresting: u64,
    /// For a comparison, the rules that reach the minimum count in each group, added up.
    pub compared: f64,
    /// The items that results were picked from, if the vocabulary has only some of them.
    pub items_considered: Option<usize>,
}

/// The itemsets of some baskets that were mined together.
#[derive(Default, Serialize, Deserialize)]
pub struct Group {
    /// The group's name, or `None` if it is all the baskets.
    pub name: Option<String>,
    /// Its baskets.
    pub baskets: Count,
    /// The count that made an itemset frequent.
    pub min_count: Count,
    /// Under `--top`, a maximal itemset needs this count to be a result.
    pub least_kept: Count,
    /// How many itemsets the search found of each length.
    pub itemsets_by_length: Vec<(usize, u64)>,
    /// The counts of its frequent items.
    pub item_counts: ByItem<Count>,
    /// Its itemsets, in a tree for each range of first items.
    #[serde(skip)]
    pub trees: Vec<Tree>,
    /// The counts that rules need, if `trees` lacks some.
    #[serde(skip)]
    pub subsets: Option<Vec<Tree>>,
    /// Present if rules are tested for significance.
    #[serde(skip)]
    pub critical_values: Option<CriticalValues>,
}

/// A group that was left out because its minimum count would be too low.
#[derive(Serialize, Deserialize)]
pub struct SmallGroup {
    /// Its name.
    pub name: String,
    /// Its baskets.
    pub baskets: Count,
}

impl Answer {
    /// Results that no search gave. Each of their items goes by its place in `all`, in any order.
    pub fn of_rows(
        query: Query,
        all: &Items,
        groups: Vec<Group>,
        mut rows: Vec<OwnedRow>,
    ) -> Result<Answer, Error> {
        let mut used = Vec::from_iter(rows.iter().flat_map(|row| &row.items).map(|it| it.index()));
        used.sort_unstable();
        used.dedup();
        let (names, counts) =
            used.iter().map(|&it| (all.names[it].clone(), all.counts[it])).unzip();
        let own = Items { names, counts, ..Items::default() };
        let (vocabulary, ids) = Vocabulary::new(&own, &Query::default(), Count(0));
        let id = |item: &ItemId| {
            ids[used.partition_point(|&it| it < item.index())].expect("every item has an id")
        };
        for row in &mut rows {
            let consequent = Vec::from_iter(row.consequent.iter().map(|&at| id(&row.items[at])));
            row.items.iter_mut().for_each(|item| *item = id(item));
            row.items.sort_unstable_by_key(|&item| vocabulary.label_rank(item));
            row.consequent =
                (0..row.items.len()).filter(|&at| consequent.contains(&row.items[at])).collect();
        }
        let (baskets, listed) =
            (groups.iter().map(|it| it.baskets).sum(), Listed::of(rows, false)?);
        Ok(Answer { query, vocabulary, baskets, groups, listed: Some(listed), ..Answer::default() })
    }

    /// Whether the baskets were mined in groups.
    pub fn is_grouped(&self) -> bool {
        self.groups.first().is_none_or(|group| group.name.is_some())
    }

    /// The itemsets that the search found, within the query's own length limits.
    pub fn itemsets(&self) -> u64 {
        self.groups.iter().fold(0, |total, group| total.saturating_add(group.itemsets(&self.query)))
    }

    /// Whether there is no result at all.
    pub fn is_empty(&self) -> bool {
        let are_none =
            || self.groups.iter().all(|it| Rows::are_none(&self.query, &self.vocabulary, it));
        match &self.listed {
            Some(listed) => listed.rows() == 0,
            // A group alone lacks the counts among all baskets.
            None if self.is_grouped() => self.rows().count() == Ok(0),
            None => are_none(),
        }
    }

    /// The `wanted` most confident rules at any confidence, unless that would take a look at more than
    /// `most` rules.
    pub fn most_confident_rules(&self, wanted: usize, most: u64) -> Option<Vec<OwnedRow>> {
        let rules = RuleQuery { min_confidence: Fraction::percent(0), ..self.query.rules? };
        let query = Query { rules: Some(rules), max_results: most, ..self.query.clone() };
        let rows = Some(self.rows_for(&query)).filter(|rows| rows.most() <= most)?;
        let sorted = rows.sorted_where(Some(Measure::Confidence), wanted, |_| true).ok()?;
        sorted.collect::<Result<_, _>>().ok()
    }

    /// The results.
    pub fn rows(&self) -> Rows<'_> {
        self.rows_for(&self.query)
    }

    /// The results of a query that differs from the one mined only in its confidence or its
    /// bounds, or in asking for less.
    pub fn rows_for<'a>(&'a self, query: &'a Query) -> Rows<'a> {
        let chain = self.is_grouped().then(|| (&self.chain[..], query.unit().times(self.baskets)));
        Rows::new(query, &self.vocabulary, &self.groups, chain, self.listed.as_ref())
    }
}

impl Group {
    /// As [`Answer::itemsets`], for this group.
    pub fn itemsets(&self, query: &Query) -> u64 {
        let wanted =
            self.itemsets_by_length.iter().filter(|&&(length, _)| length >= query.min_length);
        wanted.fold(0, |total, &(_, itemsets)| total.saturating_add(itemsets))
    }
}
