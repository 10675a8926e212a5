//! The figures that `--summary` writes.

use cobasket_coordinator::{Pass, WorkerShare};
use serde::Serialize;

#[derive(Serialize)]
pub struct Summary<'a> {
    pub baskets: u64,
    /// Distinct items, frequent or not.
    pub items: usize,
    pub min_count: u64,
    pub itemsets: u64,
    /// `null` if rules were not asked for.
    pub rules: Option<u64>,
    pub seconds: f64,
    pub passes: &'a [Pass],
    pub workers: &'a [WorkerShare],
}
