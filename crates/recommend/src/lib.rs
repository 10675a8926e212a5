//! Suggests items for baskets from saved rules.
//!
//! `saved` reads the rules, `rules` ranks them, `index` puts them into each `trie`, and `search` walks
//! the branches that a basket holds. `items` matches the labels of baskets to those of rules, with
//! the help of `columns` for tables, and `fit` finds rules that these baskets could never meet.

mod columns;
mod fit;
mod index;
mod items;
mod lines;
mod records;
mod rules;
mod saved;
mod search;
mod table;
mod trie;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use cobasket_common::message;
use cobasket_input::{Catalog, InputError, Layout, NamedBasket, NamedBatch, NamedReader};
use cobasket_output::{Error, Format, write_in_order};
use cobasket_patterns::Pattern;
use rayon::prelude::*;

use columns::{Columns, Match};
use index::Index;
use items::Items;
use lines::Lines;
pub use records::Suggestions;
pub use rules::Order;
use rules::{Item, Rule, Rules};
pub use saved::SavedRules;
use search::Search;

/// The error for fuzzy rules or baskets. `sign` says what showed them to be fuzzy.
pub fn refuse_degrees(sign: &str) -> InputError {
    InputError::new(message!(
        "{}; recommend does not handle fuzzy rules or `--layout degrees`",
        sign
    ))
    .hint("rules about ranges, mined with `--layout table` and without `--fuzzy` or `--terms`")
}

/// The formats in which suggestions can be written.
pub const FORMATS: [Format; 6] =
    [Format::Table, Format::Csv, Format::Tsv, Format::Jsonl, Format::Parquet, Format::Xlsx];

/// What to write.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// One of [`FORMATS`].
    pub format: Format,
    /// The most items to suggest for one basket.
    pub limit: usize,
    /// Whether baskets are read with `--by`, so that each has a group.
    pub has_groups: bool,
    /// A table takes no further basket once it has this many rows.
    pub table_rows: usize,
    /// The columns that a table may take up, if they are limited.
    pub width: Option<u16>,
}

impl Style {
    fn has_column(self, name: &str) -> bool {
        self.has_groups || name != "group"
    }
}

/// What a run saw and wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The baskets that were looked at.
    pub baskets: u64,
    /// The baskets that hold an item of any rule.
    pub recognised: u64,
    /// The baskets that have a suggestion.
    pub served: u64,
    /// The suggestions.
    pub suggestions: u64,
    /// Whether a table ended before the baskets did.
    pub is_cut_short: bool,
}

impl Totals {
    fn add(&mut self, other: Totals) {
        self.baskets += other.baskets;
        self.recognised += other.recognised;
        self.served += other.served;
        self.suggestions += other.suggestions;
    }
}

/// Rules, ready to be matched against baskets.
pub struct Recommender {
    rules: SavedRules,
    items: Items,
    /// The index of all the rules, if they fit in memory.
    index: Option<Arc<Index>>,
}

/// An item to add to a basket, and the best rule that says so.
struct Suggestion<'a> {
    /// Its rank among the basket's suggestions, from 1.
    rank: usize,
    item: Item,
    /// The rule's place in its index.
    place: usize,
    rule: &'a Rule,
    antecedent: &'a [Item],
    consequent: &'a [Item],
}

impl Recommender {
    /// A catalog translates between the baskets' ids and the rules' labels, or names the rules' ids.
    /// It also gives ancestors. `baskets` is set to read a table as it was read for mining.
    pub fn new(
        mut rules: SavedRules,
        catalog: Option<Catalog>,
        baskets: &mut NamedReader,
    ) -> Result<Self, InputError> {
        if baskets.layout() == Layout::Degrees {
            return Err(refuse_degrees("these baskets hold their items to a degree"));
        }
        let columns = Columns::new(rules.labels(), rules.item_kind(), baskets);
        let folds_case = baskets.folds_case();
        let all = rules.take_all()?;
        let (items, index) = rayon::join(
            || Items::new(&rules, columns, catalog, folds_case),
            || all.map(|all| Arc::new(Index::new(all, &rules))),
        );
        Ok(Self { items: items?, index, rules })
    }

    /// Has the items that match never be offered. Returns whether the rules have any.
    pub fn exclude(&mut self, pattern: &Pattern) -> bool {
        self.items.exclude(pattern, self.rules.labels())
    }

    /// Whether there is any rule.
    pub fn has_rules(&self) -> bool {
        self.rules.count() > 0
    }

    /// Whether the rules show the ids of only some products, so that the rest match no plain id.
    pub fn lacks_catalog(&self) -> bool {
        self.items.lacks_catalog()
    }

    /// Writes the suggestions for each basket, in the reader's order.
    pub fn write(
        &self,
        baskets: &mut NamedReader,
        style: Style,
        out: &mut (dyn Write + Send),
    ) -> Result<Totals, Error> {
        if style.format == Format::Table {
            return table::write(self, baskets, style, out);
        }
        if style.format.is_binary() {
            return self.write_columns(baskets, style, out);
        }
        let lines = Lines::new(self, style);
        let mut header = Some(lines.header());
        let total = Mutex::new(Totals::default());
        while let Some(batches) = baskets.next_batches()? {
            // The header is held back until now, so that a fault in a small file leaves no output at all.
            out.write_all(header.take().unwrap_or_default().as_bytes())?;
            let index = self.index_for(&batches, style)?;
            let new_state = || (self.search(&index, style), String::new());
            write_in_order(batches.len(), out, new_state, |(search, text), batch, sink| {
                let mut totals = Totals::default();
                for basket in batches[batch].baskets() {
                    text.clear();
                    lines.write(basket, self.suggest(basket, search, &mut totals), text);
                    sink.text().push(text.as_bytes());
                }
                total.lock().expect("adding does not panic").add(totals);
            })?;
        }
        Ok(total.into_inner().expect("adding does not panic"))
    }

    /// An index of at least the rules that give these baskets their suggestions.
    ///
    /// A rule that loses among some of the rules loses among all. So if they do not fit in memory,
    /// each part meets only the winners of the parts before it.
    fn index_for(&self, batches: &[NamedBatch], style: Style) -> Result<Arc<Index>, InputError> {
        if let Some(index) = &self.index {
            return Ok(index.clone());
        }
        let mut winners = Rules::default();
        for part in self.rules.parts() {
            winners.append(part?);
            let index = Index::new(winners, &self.rules);
            let has_won: Vec<_> =
                index.rules.rules().iter().map(|_| AtomicBool::new(false)).collect();
            batches.par_iter().for_each(|batch| {
                let mut search = self.search(&index, style);
                for basket in batch.baskets() {
                    let suggestions = self.suggest(basket, &mut search, &mut Totals::default());
                    suggestions.for_each(|it| has_won[it.place].store(true, Relaxed));
                }
            });
            winners = index.rules.only(|place| has_won[place].load(Relaxed));
        }
        Ok(Arc::new(Index::new(winners, &self.rules)))
    }

    fn search<'s>(&'s self, index: &'s Index, style: Style) -> Search<'s> {
        Search::new(index, &self.items, style.limit)
    }

    fn suggest<'s>(
        &'s self,
        basket: NamedBasket<'_>,
        search: &'s mut Search<'_>,
        totals: &mut Totals,
    ) -> impl ExactSizeIterator<Item = Suggestion<'s>> + use<'s> {
        let mut is_recognised = false;
        search.clear();
        for label in basket.labels() {
            self.items.for_each_match(label, |found| {
                is_recognised |= matches!(found, Match::Item(item) if !self.rules.is_group(item));
                search.add(found);
            });
        }
        let rules = &search.index.rules;
        let offers = search.best();
        totals.add(Totals {
            baskets: 1,
            recognised: is_recognised.into(),
            served: (!offers.is_empty()).into(),
            suggestions: offers.len() as u64,
            is_cut_short: false,
        });
        offers.iter().zip(1..offers.len() + 1).map(|(offer, rank)| {
            let (place, item) = (offer.rule as usize, offer.item);
            let rule = &rules.rules()[place];
            let (antecedent, consequent) = (rules.antecedent(rule), rules.consequent(rule));
            Suggestion { rank, item, place, rule, antecedent, consequent }
        })
    }
}
