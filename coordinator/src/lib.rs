//! Workers, shards, recovery and checkpoints, and the searches that a query takes.
//!
//! A [`Cluster`] loads a [`Dataset`], which is mined or counted.

mod appraise;
mod breakdown;
mod checkpoint;
mod cluster;
mod compare;
mod count;
mod dataset;
mod derive;
mod finish;
mod focus;
mod item_space;
mod mine;
mod miner;
mod numeric;
mod pair_counts;
mod pairs;
mod top;

use std::sync::Arc;

pub use breakdown::Asked;
pub use checkpoint::Checkpoint;
pub use cluster::{
    Cluster, Connection, Network, RemoteWorkers, Replies, Restart, Source, Surroundings,
};
pub use dataset::Dataset;
pub use derive::Recipe;
pub use item_space::ItemSpace;
pub use numeric::{Divisions, MAX_BINS, Treatment};
pub use pair_counts::{PairCount, PairCounts, Weighted};
pub use top::ADVICE_RULES;

/// Hears, from any thread, a line for the user about a fault or a checkpoint.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;
