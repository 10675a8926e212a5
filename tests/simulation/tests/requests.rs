//! A worker refuses a bad request, and goes on serving other runs.
#![cfg(unix)]

use std::sync::Arc;

use cobasket_common::{Candidate, Count, Derivation, Edge, MAX_ITEMS, Request, Term, Trapezoid};
use cobasket_coordinator::{Connection, Replies};
use cobasket_input::Reader;
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::run_request::Step;
use cobasket_proto::{self as proto, CountRequest, RunReply, RunRequest, count_request};
use cobasket_simulation::start_worker;
use cobasket_worker::RunDecoder;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tonic::{Code, Status};

const ITEMS: usize = 4;

fn start() -> Step {
    Step::Start(proto::Start { version: proto::VERSION.to_owned(), run: 7 })
}

fn end_of_input() -> Step {
    Step::EndOfInput(proto::EndOfInput {})
}

fn block(bytes: usize, header: Option<&str>) -> Step {
    Step::Block(proto::BlockPart {
        bytes: vec![0; bytes].into(),
        header: header.map(str::to_owned),
    })
}

fn labels(labels: usize) -> Step {
    Step::Labels(proto::LabelsPart { labels: vec![0; labels] })
}

fn terms(shapes: impl Iterator<Item = [f64; 4]>) -> Vec<Step> {
    let terms = shapes.map(|shape| Term { column: 0, label: 0, shape: Trapezoid(shape) }).collect();
    let derivation = Derivation { labels: 1, terms, ..Derivation::default() };
    proto::derivation_parts(&derivation).map(Step::Derivation).collect()
}

/// All but the last of `steps` must be accepted.
#[track_caller]
fn refusal(steps: impl IntoIterator<Item = Step>) -> Status {
    let (mut decoder, mut steps) = (RunDecoder::default(), steps.into_iter());
    let refusal = steps.find_map(|step| decoder.push(RunRequest { step: Some(step) }).err());
    assert!(steps.next().is_none(), "it was refused too soon: {refusal:?}");
    assert!(decoder.push(RunRequest { step: Some(start()) }).is_err());
    refusal.expect("it was accepted")
}

#[test]
fn a_message_that_is_malformed_or_out_of_turn_is_refused() {
    let own_files = |options: &str| {
        Step::ReadOwnFiles(proto::ReadOwnFiles {
            glob: "*".to_owned(),
            options: options.to_owned(),
        })
    };
    let item_counts = || Step::CountItems(proto::CountItems::default());
    for steps in [
        vec![end_of_input()],
        vec![start(), start()],
        vec![start(), item_counts()],
        vec![start(), block(1, Some("{}"))],
        vec![start(), block(1, None), end_of_input()],
        vec![start(), own_files("[")],
        vec![start(), own_files("{}"), own_files("{}")],
        vec![start(), own_files("{}"), block(1, None)],
        vec![start(), end_of_input(), block(1, None)],
        vec![start(), end_of_input(), labels(1), item_counts()],
        [vec![start(), end_of_input()], terms([[0.0, f64::NAN, 1.0, 2.0]].into_iter())].concat(),
    ] {
        assert_eq!(refusal(steps).code(), Code::InvalidArgument);
    }
}

#[test]
fn a_request_over_a_limit_is_refused_with_the_limit() {
    cobasket_memory::set_limit(256 << 20);
    let too_many = proto::DerivationPart { labels: 3_000_000, ..Default::default() };
    let for_memory = refusal([start(), end_of_input(), Step::Derivation(too_many)]);
    assert!(for_memory.message().contains("2097152 derived items"), "{for_memory}");

    cobasket_memory::set_limit(16 << 30);
    let many_labels = proto::DerivationPart { labels: u32::MAX, ..Default::default() };
    let edges = vec![Edge { column: 0, from: 0.0 }; (1 << 22) + 1];
    let nested = (0..8000).map(|from| [from.into(), 1e9, 1e9, 1e9]);
    for (steps, limit) in [
        (vec![labels(MAX_ITEMS + 1)], "16777216 frequent items"),
        (vec![Step::Derivation(many_labels)], "16777216 derived items"),
        (proto::edges_parts(&edges).map(Step::Edges).collect(), "4194304 buckets"),
        (terms(std::iter::repeat_n([0.0; 4], 9000)), "8192 ranges or terms"),
        (terms(nested), "16777216 overlaps"),
    ] {
        let refusal = refusal([start(), end_of_input()].into_iter().chain(steps));
        assert!(refusal.message().contains(limit), "{refusal}");
    }
    let refusal = refusal([start(), block(1, None), block(256 << 20, None)]);
    assert!(refusal.message().contains("268435456 bytes in a block"), "{refusal}");
}

#[test]
fn another_release_is_refused_with_both_versions() {
    let refusal = refusal([Step::Start(proto::Start { version: "9.9.9".to_owned(), run: 7 })]);
    assert_eq!(refusal.code(), Code::FailedPrecondition);
    assert!(refusal.message().contains("9.9.9") && refusal.message().contains(proto::VERSION));
}

/// A shard with no baskets that is ready to count, for as long as its call is kept.
struct Shard {
    worker: Arc<dyn Connection>,
    key: u64,
    _call: (mpsc::Sender<RunRequest>, Replies<RunReply>),
}

struct CountStream(#[expect(dead_code)] mpsc::Sender<CountRequest>, Replies<proto::TalliesPart>);

impl Shard {
    async fn on(worker: &Arc<dyn Connection>) -> Result<Shard, Status> {
        let (requests, queued) = mpsc::channel(4);
        for step in [start(), end_of_input(), labels(ITEMS), Step::Recode(Default::default())] {
            requests.send(RunRequest { step: Some(step) }).await.unwrap();
        }
        let (mut replies, mut key) = (worker.run(queued.into()).await?, 0);
        loop {
            match replies.next().await.unwrap()?.step.unwrap() {
                Reply::Started(started) => key = started.shard,
                Reply::Ready(_) => break,
                _ => {}
            }
        }
        Ok(Shard { worker: worker.clone(), key, _call: (requests, replies) })
    }

    /// Opens a count stream, and waits for its first reply.
    async fn ask(&self, requests: &[Request<'_>]) -> Result<CountStream, Status> {
        let (sender, queued) = mpsc::channel(requests.len() + 1);
        let first = CountRequest { step: Some(count_request::Step::Shard(self.key)) };
        for request in [first].into_iter().chain(requests.iter().flat_map(proto::request_parts)) {
            sender.send(request).await.unwrap();
        }
        let mut replies = self.worker.count(queued.into()).await?;
        replies.next().await.unwrap().map(|_| CountStream(sender, replies))
    }
}

fn count(level: usize, end: u32) -> Request<'static> {
    Request::Count { level, rows: 0..end, threshold: Count(1) }
}

#[tokio::test]
async fn a_bad_stream_fails_alone() {
    let shard = Shard::on(&start_worker(None)).await.unwrap();
    let pairs = |pairs: &[(u32, u32)]| {
        Vec::from_iter(pairs.iter().map(|&(row, column)| Candidate { row, column }))
    };
    let (twice, split) = (pairs(&[(0, 1), (0, 2), (0, 1)]), pairs(&[(0, 1), (1, 2), (0, 2)]));
    let (outside, backwards, sound) =
        (pairs(&[(0, 9)]), pairs(&[(2, 1)]), pairs(&[(0, 2), (0, 1)]));
    let extend = |survivors| Request::Extend { level: 0, survivors };
    for bad in [
        count(1, 1),
        count(0, ITEMS as u32 + 1),
        Request::Recount { level: 0, candidates: &twice },
        Request::Recount { level: 0, candidates: &outside },
        extend(&twice),
        extend(&split),
        extend(&outside),
        extend(&backwards),
    ] {
        let refusal = shard.ask(&[bad.clone(), count(0, 1)]).await.err();
        assert_eq!(refusal.map(|it| it.code()), Some(Code::InvalidArgument), "{bad:?}");
    }
    // Requests with no reply are carried out as they pile up, so a bad one shows with no count
    // after it.
    let mut pile = vec![extend(&sound); 1000];
    shard.ask(&[&pile[..], &[count(1, 2)]].concat()).await.unwrap();
    pile[500] = extend(&twice);
    assert!(shard.ask(&pile).await.is_err());
}

#[tokio::test]
async fn streams_and_shards_are_limited_and_end_with_their_run() {
    let worker = start_worker(None);
    let (mut shards, mut streams) = (Vec::new(), Vec::new());
    for _ in 0..256 {
        shards.push(Shard::on(&worker).await.unwrap());
    }
    assert!(Shard::on(&worker).await.is_err_and(|it| it.message().contains("256 shards")));
    for _ in 0..512 {
        streams.push(shards[0].ask(&[count(0, 1)]).await.unwrap());
    }
    assert!(
        shards[0]
            .ask(&[count(0, 1)])
            .await
            .is_err_and(|it| it.message().contains("512 count streams"))
    );
    shards[1].ask(&[count(0, 1)]).await.unwrap();

    drop(shards.swap_remove(0));
    for mut stream in streams {
        assert_eq!(stream.1.next().await.unwrap().unwrap_err().code(), Code::Cancelled);
    }
    Shard::on(&worker).await.unwrap();
}

/// Sends a run's steps, and returns how the call ends. Each must be accepted but the last.
async fn ending(worker: &Arc<dyn Connection>, steps: Vec<Step>) -> Status {
    let (requests, queued) = mpsc::channel(steps.len());
    for step in steps {
        requests.send(RunRequest { step: Some(step) }).await.unwrap();
    }
    let mut replies = worker.run(queued.into()).await.unwrap();
    loop {
        match replies.next().await.unwrap() {
            Ok(reply) => assert!(!matches!(reply.step, Some(Reply::Baskets(_) | Reply::Ready(_)))),
            Err(status) => return status,
        }
    }
}

#[tokio::test]
async fn a_store_sends_no_basket_whatever_it_is_asked() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.txt"), "{a,b}{a,c}").unwrap();
    let own = proto::ReadOwnFiles { glob: "*".to_owned(), options: "{}".to_owned() };
    let reader = Reader::open(&[folder.path().join("in.txt")], &Default::default()).unwrap();
    let survey = reader.divide(1, &Default::default()).unwrap().surveys(1, 1).unwrap().remove(0);
    let shared = proto::shared_parts(serde_json::to_vec(&survey).unwrap()).next().unwrap();
    for read in [Step::ReadOwnFiles(own), Step::Shared(shared)] {
        let pack = Step::Pack(proto::Pack::default());
        let steps = vec![start(), read, end_of_input(), labels(3), pack];
        let refusal = ending(&start_worker(Some(folder.path().to_owned())), steps).await;
        assert_eq!(refusal.code(), Code::PermissionDenied);
    }
}

#[tokio::test]
async fn baskets_or_a_plan_that_make_no_sense_are_refused() {
    let plan = || Step::Plan(proto::PlanPart { plan: vec![0xff; 9].into(), last: true });
    let baskets =
        |entries| Step::Baskets(proto::BasketsPart { baskets: vec![2, 0, 1].into(), entries });
    for steps in [vec![plan()], vec![baskets(Some(9))], vec![baskets(None), plan()]] {
        let steps = [vec![start(), end_of_input()], steps].concat();
        assert_eq!(ending(&start_worker(None), steps).await.code(), Code::InvalidArgument);
    }
}
