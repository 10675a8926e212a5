//! Mistakes that can be planted in the simulated transport.

use cobasket_common::{Count, Tally};
use cobasket_proto::{RunReply, SearchedPart, TalliesPart, tallies_parts};

/// Changes replies on their way, to show that a mistake would be caught.
#[derive(Clone, Copy)]
pub struct Meddler {
    /// For the replies of `Run` calls.
    pub run: fn(&mut RunReply),
    /// For the replies of `Count` calls.
    pub count: fn(&mut TalliesPart),
    /// For the replies of `Search` calls.
    pub search: fn(&mut SearchedPart),
    /// Whether to leave alone the connections that the run starts with.
    pub only_after_a_fault: bool,
}

impl Meddler {
    /// Changes nothing.
    pub const HONEST: Meddler =
        Meddler { run: |_| (), count: |_| (), search: |_| (), only_after_a_fault: false };

    /// A rebuilt shard counts one basket twice, for the first candidate of each reply.
    pub const DOUBLE_COUNT: Meddler = Meddler {
        count: |part| {
            rewrite(part, |all| all.iter_mut().take(1).for_each(|it| it.count += Count(1)))
        },
        only_after_a_fault: true,
        ..Meddler::HONEST
    };
}

/// Changes the tallies in a reply that is one part.
pub fn rewrite(part: &mut TalliesPart, change: impl Fn(&mut Vec<Tally>)) {
    let mut tallies = Vec::new();
    part.append_to(&mut tallies).expect("the worker's own reply is well formed");
    change(&mut tallies);
    part.tallies = tallies_parts(&tallies).next().expect("a reply has a part").tallies;
}
