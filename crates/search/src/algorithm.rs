//! The algorithm: Eclat's search (Zaki, 2000), counted by count distribution (Agrawal and Shafer, 1996).
//!
//! L(k) is a level of frequent itemsets of k items. Two of them that differ only in their last item
//! make a candidate, so a level stands for its candidates C(k+1) without listing them.

use cobasket_common::Error;

use crate::level::Candidates;
use crate::shards::Shards;
use crate::sum::Sums;
use crate::task::{Task, Watch};

/// Finds the frequent itemsets among `candidates`, C(k), and all that extend them. `task` stores them.
/// `watch` may have it leave the rest to others.
pub fn search(
    mut candidates: Candidates<'_>,
    shards: &mut impl Shards,
    sums: &mut Sums,
    task: &mut Task<'_>,
    watch: Watch<'_>,
) -> Result<(), Error> {
    // A pass takes as much of C(k) as fits in one reply.
    while let Some(mut pass) = task.next_pass(&mut candidates) {
        let part = pass.candidates;
        shards.ask(part.depth, |round| {
            sums.count(part, round)?; // Count: each shard, in its own baskets.
            sums.add_up(part, round) // Sum: over all shards.
        })?;
        sums.threshold(&mut pass.frequent); // Threshold: L(k) is what reaches the minimum count.
        task.record(&mut pass, shards)?;

        // Extend: join L(k) with itself into C(k+1), as many classes at a time as workers have room for.
        while task.extend(&mut pass, watch)? {
            shards.broadcast(part.depth, &pass.next.survivors)?; // Broadcast: the shards do the same.
            search(pass.next.candidates(part.depth + 1), shards, sums, task, watch)?;
        }
        task.end_pass(pass);
    }
    Ok(())
}
