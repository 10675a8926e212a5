//! Deals shards, runs the passes and derives rules.
//!
//! A run goes [`Cluster`], [`Dataset`], [`Itemsets`], and then [`Rules`] if the
//! [`Query`] asks for them.

mod cluster;
mod dataset;
mod error;
mod fraction;
mod itemsets;
mod query;
mod rules;
mod search;
mod sizes;
mod stats;
mod vocabulary;

pub use cluster::{Cluster, RemoteWorkers};
pub use dataset::Dataset;
pub use error::Error;
pub use fraction::{Fraction, NotAFraction};
pub use itemsets::{Itemsets, Part, Visitor};
pub use query::{DEFAULT_MAX_RESULTS, Query, RuleQuery};
pub use rules::{Rule, RuleCounts, Rules};
pub use stats::{Event, Observer, Pass, WorkerShare};
pub use vocabulary::{Vocabulary, compare_labels};
