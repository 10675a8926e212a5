//! What the simulation needs to know of each message.

use cobasket_proto::{
    CountRequest, Pulse, RunReply, RunRequest, SearchRequest, SearchedPart, TalliesPart,
    count_request, run_reply, run_request, search_request,
};
use prost::Message;

use crate::meddler::Meddler;
use crate::schedule::Phase;
use crate::world::World;

pub trait Request: Message + Send + Sync + 'static {
    type Reply: Message + Send + Sync + 'static;

    fn phase(&mut self, world: &mut World, machine: usize) -> Option<Phase>;

    /// Whether the coordinator measures how long its reply takes.
    fn is_timed(&self) -> bool;

    /// Whether this is the last part of the reply to a timed request.
    fn is_final(reply: &Self::Reply) -> bool;

    fn meddle(meddler: Meddler, reply: &mut Self::Reply);

    /// A pulse, if this kind of call carries them.
    fn pulse(_is_stuck: bool) -> Option<Self::Reply> {
        None
    }

    fn is_pulse(_: &Self::Reply) -> bool {
        false
    }
}

impl Request for RunRequest {
    type Reply = RunReply;

    fn phase(&mut self, world: &mut World, machine: usize) -> Option<Phase> {
        use run_request::Step;
        let phase = match self.step.as_mut()? {
            Step::Start(start) => {
                if world.machines[machine].is_upgraded {
                    // The worker cannot be made newer, so the coordinator is made to seem older.
                    start.version = "0.0.0".to_owned();
                }
                return Some(if world.has_begun { Phase::Rejoining } else { Phase::Connecting });
            }
            Step::Block(_) | Step::ReadOwnFiles(_) | Step::Shared(_) => Phase::Loading,
            Step::EndOfInput(_) => Phase::FirstCounts,
            Step::Edges(_) => Phase::Histogram,
            Step::Derivation(_) => Phase::Derivation,
            Step::CountItems(_) => Phase::ItemCounts,
            Step::Itemsets(_) => Phase::Breakdown,
            Step::Labels(_) | Step::Recode(_) => Phase::Recoding,
            Step::Pack(_) => Phase::Packing,
            Step::Baskets(_) | Step::Plan(_) => Phase::Briefing,
            Step::TakeUsage(_) | Step::Pulse(_) => return None,
        };
        world.has_begun = true;
        Some(phase)
    }

    fn is_timed(&self) -> bool {
        matches!(&self.step, Some(run_request::Step::Block(part)) if part.header.is_some())
    }

    fn is_final(reply: &RunReply) -> bool {
        matches!(reply.step, Some(run_reply::Step::Parsed(_)))
    }

    fn meddle(meddler: Meddler, reply: &mut RunReply) {
        (meddler.run)(reply);
    }

    fn pulse(is_stuck: bool) -> Option<RunReply> {
        Some(RunReply { step: Some(run_reply::Step::Pulse(Pulse { is_stuck })) })
    }

    fn is_pulse(reply: &RunReply) -> bool {
        matches!(reply.step, Some(run_reply::Step::Pulse(_)))
    }
}

impl Request for CountRequest {
    type Reply = TalliesPart;

    fn phase(&mut self, _: &mut World, _: usize) -> Option<Phase> {
        match self.step.as_ref()? {
            count_request::Step::Shard(_) => None,
            count_request::Step::Count(_) => Some(Phase::Count),
            count_request::Step::Recount(_) => Some(Phase::Recount),
            count_request::Step::Extend(_) => Some(Phase::Extend),
        }
    }

    fn is_timed(&self) -> bool {
        use count_request::Step;
        matches!(&self.step, Some(Step::Count(_)))
            || matches!(&self.step, Some(Step::Recount(part)) if part.last)
    }

    fn is_final(reply: &TalliesPart) -> bool {
        reply.last
    }

    fn meddle(meddler: Meddler, reply: &mut TalliesPart) {
        (meddler.count)(reply);
    }
}

impl Request for SearchRequest {
    type Reply = SearchedPart;

    fn phase(&mut self, world: &mut World, _: usize) -> Option<Phase> {
        let search_request::Step::Branch(part) = self.step.as_mut()? else { return None };
        if world.schedule.has_short_turns {
            // These searches are too small to outlast a real turn.
            part.turn_nanos = part.turn_nanos.map(|_| 0);
        }
        Some(Phase::Search)
    }

    fn is_timed(&self) -> bool {
        matches!(&self.step, Some(search_request::Step::Branch(part)) if part.turn_nanos.is_some())
    }

    fn is_final(reply: &SearchedPart) -> bool {
        reply.last
    }

    fn meddle(meddler: Meddler, reply: &mut SearchedPart) {
        (meddler.search)(reply);
    }
}
