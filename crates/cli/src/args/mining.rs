//! The options of `itemsets`, `rules`, `pairs` and `compare`.

use std::path::PathBuf;

use clap::Args;
use cobasket_core::parse::{bound, interest, positive, share, support};
use cobasket_core::{
    Bound, Comparison, Constraints, Count, Data, Decimal, Fraction, Input, Kind, LoadOptions,
    Measure, PairQuery, Pattern, Query, RuleQuery,
};

use super::OutputArgs;

#[derive(Args)]
pub struct DataArgs {
    /// Files or folders of baskets; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present = "on_workers")]
    files: Vec<Input>,

    /// In place of FILE: each worker reads its own files that match, and no basket leaves it
    #[arg(
        long,
        help_heading = "Input",
        value_name = "GLOB",
        conflicts_with = "files",
        requires = "workers"
    )]
    on_workers: Option<String>,

    #[command(flatten)]
    pub options: LoadOptions,
}

impl DataArgs {
    pub fn data(&self) -> Data {
        self.on_workers.clone().map_or_else(|| Data::Here(self.files.clone()), Data::OnWorkers)
    }
}

/// What every mining command takes.
#[derive(Args)]
pub struct MiningArgs {
    #[command(flatten)]
    filters: FilterArgs,

    #[command(flatten)]
    pub data: DataArgs,

    #[command(flatten)]
    pub output: OutputArgs,

    /// Save finished work in this folder, so that the same command can resume
    #[arg(long, env = "COBASKET_CHECKPOINT", help_heading = "Where it runs", value_name = "DIR")]
    pub checkpoint: Option<PathBuf>,
}

#[derive(Args)]
struct FilterArgs {
    /// Least share of baskets, as 1% or 0.01 [default but for pairs: 1%, without --min-count or --top]
    #[arg(long, help_heading = THRESHOLDS, value_name = "SHARE", value_parser = support)]
    min_support: Option<Fraction>,

    /// Least number of baskets
    #[arg(long, help_heading = THRESHOLDS, value_name = "N", value_parser = positive::<u64>)]
    min_count: Option<u64>,

    /// With --customer: least number of distinct customers [default: 5]
    #[arg(long, help_heading = THRESHOLDS, value_name = "N")]
    min_customers: Option<u64>,

    /// Least value of a measure, as in jaccard=0.1 (repeatable)
    #[arg(long, help_heading = THRESHOLDS, value_name = "MEASURE=X", value_parser = |text: &str| bound(text, true))]
    min: Vec<Bound>,

    /// Greatest value of a measure, as in fisher=1e-6 (repeatable)
    #[arg(long, help_heading = THRESHOLDS, value_name = "MEASURE=X", value_parser = |text: &str| bound(text, false))]
    max: Vec<Bound>,

    /// Fail, before writing anything, if there are more results than this
    #[arg(long, help_heading = THRESHOLDS, value_name = "N", value_parser = positive::<u64>, default_value_t = Query::default().max_results)]
    max_results: u64,

    /// Holds at least one of these items; * stands for any text (repeatable)
    #[arg(long, help_heading = SHAPE, value_name = "ITEM")]
    containing: Vec<Pattern>,
}

#[derive(Args)]
pub struct ItemsetsArgs {
    #[command(flatten)]
    pub mining: MiningArgs,

    /// The K results with the highest support, and any that tie with the last
    #[arg(long, help_heading = THRESHOLDS, value_name = "K", value_parser = positive::<u64>)]
    top: Option<u64>,

    /// Fewest items in an itemset, or on both sides of a rule together
    #[arg(long, help_heading = SHAPE, value_name = "N", value_parser = positive::<usize>)]
    min_length: Option<usize>,

    /// Most items in an itemset, or on both sides of a rule together
    #[arg(long, help_heading = SHAPE, value_name = "N", value_parser = positive::<usize>)]
    max_length: Option<usize>,

    /// Only itemsets that lose baskets when any item is added
    #[arg(long, help_heading = SHAPE)]
    closed: bool,

    /// Only itemsets that are no longer frequent when any item is added
    #[arg(long, help_heading = SHAPE)]
    maximal: bool,
}

#[derive(Args)]
struct SidesArgs {
    /// The two sides share no entry in this column of the catalog
    #[arg(long, help_heading = SHAPE, value_name = "COL")]
    across: Option<String>,

    /// All the items share an entry in this column of the catalog
    #[arg(long, help_heading = SHAPE, value_name = "COL")]
    within: Option<String>,
}

#[derive(Args)]
pub struct PairsArgs {
    /// What is bought instead, in place of what is bought together
    #[arg(long)]
    apart: bool,

    /// Every pair that reaches --min-count, untested
    #[arg(long)]
    all: bool,

    #[command(flatten)]
    pub mining: MiningArgs,

    #[command(flatten)]
    sides: SidesArgs,
}

#[derive(Args)]
pub struct CompareArgs {
    /// The group of --by to start from [default: all the others]
    #[arg(long, value_name = "GROUP")]
    from: Option<String>,

    /// The group whose changes are wanted. Of just two groups, neither need be named
    #[arg(long, value_name = "GROUP")]
    to: Option<String>,

    #[command(flatten)]
    pub rules: RulesArgs,
}

const THRESHOLDS: &str = "Thresholds";
const SHAPE: &str = "Which items";

#[derive(Args)]
pub struct RulesArgs {
    #[command(flatten)]
    pub itemsets: ItemsetsArgs,

    #[command(flatten)]
    sides: SidesArgs,

    /// Least share of the antecedent's baskets that hold the consequent, as 50% or 0.5 [default: 50%]
    #[arg(long, help_heading = THRESHOLDS, value_name = "SHARE", value_parser = share)]
    min_confidence: Option<Fraction>,

    /// Least lift
    #[arg(long, help_heading = THRESHOLDS, value_name = "X")]
    min_lift: Option<Decimal>,

    /// Drop a rule if part of its antecedent, or none, gives as much confidence
    #[arg(long, help_heading = THRESHOLDS)]
    non_redundant: bool,

    /// Drop rules that chance explains; ALPHA, such as 0.05, is the risk of keeping even one
    #[arg(long, help_heading = THRESHOLDS, value_name = "ALPHA", value_parser = share)]
    significant: Option<Fraction>,

    /// Keep a rule about ranges only if it is X times as confident as wider rules predict; 0 keeps all [default: 1.1]
    #[arg(long, help_heading = THRESHOLDS, value_name = "X", value_parser = interest)]
    min_interest: Option<Decimal>,

    /// Most items on the left of a rule
    #[arg(long, help_heading = SHAPE, value_name = "N", value_parser = positive::<usize>)]
    max_antecedent: Option<usize>,

    /// Most items on the right of a rule
    #[arg(long, help_heading = SHAPE, value_name = "N", value_parser = positive::<usize>)]
    max_consequent: Option<usize>,

    /// The left holds at least one of these items (repeatable)
    #[arg(long, help_heading = SHAPE, value_name = "ITEM")]
    antecedent: Vec<Pattern>,

    /// The right holds at least one of these items (repeatable)
    #[arg(long, help_heading = SHAPE, value_name = "ITEM")]
    consequent: Vec<Pattern>,

    /// The left holds nothing but these items (repeatable)
    #[arg(long, help_heading = SHAPE, value_name = "ITEM")]
    antecedent_from: Vec<Pattern>,

    /// The right holds nothing but these items (repeatable)
    #[arg(long, help_heading = SHAPE, value_name = "ITEM")]
    consequent_from: Vec<Pattern>,
}

impl MiningArgs {
    fn query(&self) -> Query {
        let MiningArgs { filters, output, .. } = self;
        Query {
            min_support: filters.min_support,
            min_count: filters.min_count.map(Count),
            min_customers: filters.min_customers,
            constraints: Constraints {
                containing: filters.containing.clone(),
                ..Constraints::default()
            },
            bounds: [&filters.min[..], &filters.max].concat(),
            max_results: filters.max_results,
            measures: output.measures.iter().copied().map_while(|measure| measure).collect(),
            all_measures: output.measures.contains(&None),
            sort: output.sort,
            limit: output.limit,
            count_only: output.count_only,
            ..Query::default()
        }
    }
}

impl ItemsetsArgs {
    pub fn query(&self) -> Query {
        Query {
            top: self.top,
            min_length: self.min_length.unwrap_or(1),
            max_length: self.max_length.unwrap_or(usize::MAX),
            kind: Kind::of(self.closed, self.maximal),
            ..self.mining.query()
        }
    }
}

impl SidesArgs {
    fn added_to(&self, query: Query) -> Query {
        Query { across: self.across.clone(), within: self.within.clone(), ..query }
    }
}

impl PairsArgs {
    pub fn query(&self) -> Query {
        let pairs = Some(PairQuery { apart: self.apart, all: self.all });
        self.sides.added_to(Query { pairs, ..self.mining.query() })
    }
}

impl CompareArgs {
    pub fn query(&self) -> Query {
        let compare = Some(Comparison { from: self.from.clone(), to: self.to.clone() });
        Query { compare, ..self.rules.query() }
    }
}

impl RulesArgs {
    pub fn has_confidence(&self) -> bool {
        self.min_confidence.is_some()
    }

    pub fn query(&self) -> Query {
        let mut query = self.sides.added_to(self.itemsets.query());
        query.rules = Some(RuleQuery {
            min_confidence: self.min_confidence.unwrap_or(RuleQuery::default().min_confidence),
            max_antecedent: self.max_antecedent.unwrap_or(usize::MAX),
            max_consequent: self.max_consequent.unwrap_or(usize::MAX),
            non_redundant: self.non_redundant,
            significant: self.significant.map(Fraction::rounded),
            min_interest: self.min_interest.or(RuleQuery::default().min_interest),
        });
        query.bounds.extend(self.min_lift.map(|limit| Bound {
            measure: Measure::Lift,
            limit,
            is_least: true,
        }));
        query.constraints.antecedent.clone_from(&self.antecedent);
        query.constraints.consequent.clone_from(&self.consequent);
        query.constraints.antecedent_from.clone_from(&self.antecedent_from);
        query.constraints.consequent_from.clone_from(&self.consequent_from);
        query
    }
}
