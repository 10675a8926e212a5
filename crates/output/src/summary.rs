//! The figures that `--summary` writes, and that `cobasket scale` reads.

use std::time::Duration;

use cobasket_common::Count;
use cobasket_patterns::{Answer, Pass, Strategies, Usage, WorkerShare};
use serde::{Deserialize, Serialize};
use serde_json::Number;

/// The figures of a run.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    /// The baskets that were read.
    pub baskets: u64,
    /// Distinct items, frequent or not.
    pub items: u64,
    /// The threshold. With groups, the lowest of their thresholds.
    pub min_count: Option<Number>,
    /// The itemsets that were found, before any limit.
    pub itemsets: u64,
    /// `null` if rules were not asked for.
    pub rules: Option<u64>,
    /// Wall-clock time.
    pub seconds: f64,
    /// In order of length. The first pass also loads the baskets.
    pub passes: Vec<Pass>,
    /// Each worker's part in the run.
    pub workers: Vec<WorkerShare>,
    /// What the coordinator's process used, up to its last result.
    pub coordinator: Usage,
    /// The search tasks that ran at the same time.
    #[serde(rename = "lanes")]
    pub tasks: usize,
    /// What the workers divided. `null` with no workers.
    pub strategy: Option<Strategies>,
    /// The coordinator's CPU time from its first block to the end of the search, so without writing.
    #[serde(default)]
    pub coordinating_cpu_seconds: f64,
    /// The groups of `--by`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupSummary>,
}

#[derive(Serialize, Deserialize)]
pub struct GroupSummary {
    name: String,
    baskets: u64,
    /// `null` for a group that was too small to mine.
    min_count: Option<Number>,
}

impl Summary {
    /// `results` is the number of results before any limit.
    pub fn new(answer: &Answer, items: usize, results: u64, elapsed: Duration) -> Summary {
        let rules = answer.query.rules.map(|_| results);
        let unit = answer.query.unit();
        let in_baskets = |count: Count| match unit.split(count) {
            (baskets, 0) => Some(baskets.into()),
            _ => Number::from_f64(unit.in_baskets(count)),
        };
        let mined = answer.groups.iter().filter_map(|group| {
            Some(GroupSummary {
                name: group.name.clone()?,
                baskets: group.baskets.0,
                min_count: in_baskets(group.min_count),
            })
        });
        let small = answer.small_groups.iter().map(|group| GroupSummary {
            name: group.name.clone(),
            baskets: group.baskets.0,
            min_count: None,
        });
        Summary {
            baskets: answer.baskets.0,
            items: items as u64,
            min_count: answer.groups.iter().map(|group| group.min_count).min().and_then(in_baskets),
            itemsets: rules.map_or(results, |_| answer.itemsets()),
            rules,
            seconds: elapsed.as_secs_f64(),
            passes: answer.passes.clone(),
            workers: answer.workers.clone(),
            coordinator: Usage::of_this_process(),
            tasks: answer.tasks,
            strategy: answer.strategy,
            coordinating_cpu_seconds: answer.own_cpu_seconds,
            groups: mined.chain(small).collect(),
        }
    }
}
