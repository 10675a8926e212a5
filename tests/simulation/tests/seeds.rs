//! A quick slice of the seeds, and proof that they would show a mistake.
#![cfg(unix)]

use cobasket_common::{Candidate, Count, Tally};
use cobasket_proto::run_reply::Step;
use cobasket_proto::{RunReply, SearchedPart, TalliesPart};
use cobasket_simulation::{Meddler, Outcome, STRATEGIES, Strategy, rewrite, simulate};

/// A seed whose run has dealt baskets, histograms and several passes, and ends in an answer.
const PLAIN_SEED: u64 = 11;

#[test]
fn each_seed_ends_in_the_exact_answer_or_the_failure_that_is_due() {
    for (seed, strategy) in (0..30).flat_map(|seed| STRATEGIES.map(|it| (seed, it))) {
        let report = simulate(seed, strategy, None);
        assert_eq!(report.mistake, None, "seed {seed}: {report:#?}");
    }
}

#[test]
fn a_seed_replays_its_faults_and_its_outcome() {
    let outcomes = (40..46).map(|seed| {
        let [first, second] = [(); 2].map(|()| simulate(seed, STRATEGIES[seed as usize % 3], None));
        assert_eq!((first.scenario, first.outcome), (second.scenario, second.outcome));
        first.outcome
    });
    assert!(outcomes.collect::<Vec<_>>().contains(&Outcome::Answered));
}

#[test]
fn a_rebuilt_shard_that_counts_one_basket_twice_is_caught() {
    let is_caught = |seed| {
        simulate(seed, Strategy::Counts, Some(Meddler::DOUBLE_COUNT))
            .mistake
            .is_some_and(|it| it == "the answer is wrong")
    };
    assert!((0..40).any(is_caught));
}

#[test]
fn a_malformed_reply_fails_the_run_by_name() {
    fn each(part: &mut TalliesPart, change: fn(&mut Tally)) {
        rewrite(part, |tallies| tallies.iter_mut().for_each(change));
    }
    let counts: [fn(&mut TalliesPart); 7] = [
        |part| part.tallies = vec![0xff; 20].into(),
        |part| *part = TalliesPart::default(),
        |part| rewrite(part, |tallies| tallies.extend(tallies.last().copied())),
        |part| each(part, |tally| tally.count = Count(u64::MAX)),
        |part| each(part, |tally| tally.candidate.row += 1000),
        |part| each(part, |tally| tally.candidate.column += 1000),
        |part| {
            each(part, |it| it.candidate = Candidate { column: it.candidate.row, ..it.candidate })
        },
    ];
    fn item_counts(reply: &mut RunReply, change: fn(&mut cobasket_proto::ItemCountsPart)) {
        if let Some(Step::ItemCounts(part)) = &mut reply.step {
            change(part);
        }
    }
    let runs: [fn(&mut RunReply); 6] = [
        |reply| reply.step = None,
        |reply| {
            item_counts(reply, |part| {
                part.listed.iter_mut().for_each(|it| it.text = vec![b'a'; it.text.len()].into())
            })
        },
        |reply| {
            item_counts(reply, |part| part.listed.iter_mut().for_each(|it| it.text.truncate(1)))
        },
        |reply| {
            item_counts(reply, |part| part.sizes.iter_mut().for_each(|it| it.counts.fill(u64::MAX)))
        },
        |reply| {
            item_counts(reply, |part| part.counts.iter_mut().for_each(|it| it.keys.fill(u32::MAX)))
        },
        |reply| {
            if let Some(Step::Buckets(part)) = &mut reply.step {
                part.least.fill(f64::NAN);
            }
        },
    ];
    let searches: [fn(&mut SearchedPart); 5] = [
        |part| *part = SearchedPart::default(),
        |part| part.tree = part.tree.iter().map(|byte| byte ^ 1).collect(),
        |part| part.tree.truncate(3),
        |part| part.tree_size += 1,
        |part| part.report.truncate(3),
    ];
    let meddlers = (counts.map(|count| Meddler { count, ..Meddler::HONEST }).into_iter())
        .chain(runs.map(|run| Meddler { run, ..Meddler::HONEST }))
        .map(|meddler| (meddler, Strategy::Counts))
        .chain(searches.map(|search| (Meddler { search, ..Meddler::HONEST }, Strategy::Search)));
    for (number, (meddler, strategy)) in meddlers.enumerate() {
        let mistake = simulate(PLAIN_SEED, strategy, Some(meddler)).mistake.unwrap_or_default();
        let is_named =
            mistake.contains("failed: worker ") && mistake.contains("sent a malformed reply");
        assert!(is_named, "meddler {number}: {mistake}");
    }
}
