//! The query, its thresholds and measures, the itemsets that a search stores, and the rules that
//! follow from them. Nothing here knows where baskets are.

mod answer;
mod constraints;
mod decimal;
mod entries;
mod exclusive;
mod expected;
mod fraction;
mod items;
mod measure;
mod numeric;
mod pair_test;
mod query;
mod sizes;
mod stats;
mod strategy;
mod trie;
mod vocabulary;

pub use answer::{
    Answer, ByItem, Chunk, Flaw, GivenItemsets, GivenRules, Group, LEAST_GROUP_COUNT, Listed,
    OwnedRow, Row, Rows, SmallGroup, Sorted, different,
};
pub use constraints::{Constraints, Pattern, Unmatched};
pub use decimal::Decimal;
pub use entries::{Entries, EntryFilter};
pub use exclusive::{ColumnItems, ExclusiveItems, ItemRelations};
pub use expected::{CountsBySize, Profile, SizeModel};
pub use fraction::{Fraction, NotAFraction};
pub use items::{Items, compare_labels};
pub use measure::fisher::{CriticalValues, ln_two_sided};
pub use measure::tails::ln_poisson_upper;
pub use measure::{Bound, Counts, Figures, Measure, Worth};
pub use numeric::{Division, NumericColumn};
pub use pair_test::PairTest;
pub use query::{
    BasketInfo, Comparison, DEFAULT_MAX_RESULTS, Kind, PairQuery, Query, RuleQuery, View,
};
pub use sizes::{Lengths, binomial};
pub use stats::{Cost, Event, Observer, Pass, Usage, WorkerShare};
pub use strategy::{Strategies, Strategy};
pub use trie::{List, Part, Slot, Tree, TreeCopy, Visitor};
pub use vocabulary::Vocabulary;
