//! The Rust library: a dataset that is loaded once gives what a run of the command line gives.

use std::sync::{Arc, Mutex};

use cobasket_core::{
    By, ClusterOptions, Count, Dataset, Error, Format, Found, Kind, LoadOptions, Measure, Message,
    NumberOptions, Piece, Query, ReadOptions, Reporter, Session, Stop,
};
use fastrand::Rng;

use crate::support::Folder;
use crate::support::workers::Worker;

const ITEMS: usize = 12;

/// Each basket's store and items.
fn sales(rng: &mut Rng) -> Vec<(usize, Vec<String>)> {
    let percent = rng.u32(15..85);
    let mut basket = |_| {
        let items = (0..ITEMS).filter(|&item| item == 0 || rng.u32(..100) < percent);
        let items = items.map(|item| format!("p{item}")).collect();
        (rng.usize(..3), items)
    };
    (0..200).map(&mut basket).collect()
}

fn folder_with(sales: &[(usize, Vec<String>)]) -> Folder {
    let rows = sales.iter().enumerate().flat_map(|(receipt, (store, items))| {
        items.iter().map(move |item| format!("{receipt},s{store},{item}\n"))
    });
    Folder::with("s.csv", format!("receipt,store,item\n{}", rows.collect::<String>()))
}

fn options(workers: &[Worker], by: Option<&str>) -> LoadOptions {
    let (basket, item, by) = (vec!["receipt".into()], Some("item".into()), by.map(Into::into));
    let workers = workers.iter().map(|worker| worker.address.clone()).collect();
    LoadOptions {
        input: ReadOptions { basket, item, by, ..Default::default() },
        cluster: ClusterOptions { workers, ..Default::default() },
        ..Default::default()
    }
}

fn csv(found: &Found) -> String {
    let mut text = Vec::new();
    found.write(Format::Csv.into(), &mut text, "memory").unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn a_dataset_answers_again_and_again_as_the_command_line_does() {
    let (folder, session) = (folder_with(&sales(&mut Rng::with_seed(1))), &Session::default());
    let at = |count, query: Query| Query { min_count: Some(Count(count)), ..query };
    let questions = [
        ("rules --min-count 40", at(40, Query::rules())),
        (
            "itemsets --min-count 9 --closed",
            at(9, Query { kind: Kind::Closed, ..Query::default() }),
        ),
        (
            "rules --top 5 --measures all",
            Query { top: Some(5), all_measures: true, ..Query::rules() },
        ),
        ("itemsets --min-count 500", at(500, Query::default())),
        ("itemsets --min-count 20", at(20, Query::default())),
    ];
    let workers = [Worker::start(), Worker::start()];
    for (workers, by) in [(&[][..], None), (&workers, None), (&workers, Some("store"))] {
        let mut dataset =
            Dataset::load(folder.path("s.csv"), &options(workers, by), session).unwrap();
        let by = by.map(|by| format!("--by {by}")).unwrap_or_default();
        for (command, query) in &questions {
            let refusal =
                dataset.mine(&at(5, Query { max_results: 3, ..Query::default() }), session);
            assert!(matches!(refusal, Err(Error::TooLarge(_))));
            let run = folder.run(&format!("{command} s.csv --basket receipt --item item {by}"));
            assert_eq!(csv(&dataset.mine(query, session).unwrap()), run.stdout, "{command} {by}");
        }
    }
}

#[test]
fn counts_are_those_of_a_scan() {
    let (workers, session) =
        ([Worker::start(), Worker::start(), Worker::start()], &Session::default());
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let sales = sales(rng);
        // Some name an item twice, or one that nobody bought.
        let mut itemset =
            |_| (0..rng.usize(..9)).map(|_| format!("p{}", rng.usize(..=ITEMS))).collect();
        let itemsets: Vec<Vec<String>> =
            (0..if seed < 2 { 2500 } else { 60 }).map(&mut itemset).collect();
        let (folder, options) =
            (folder_with(&sales), options(&workers[..seed as usize % 4], Some("store")));
        let mut dataset = Dataset::load(folder.path("s.csv"), &options, session).unwrap();
        for (by, groups) in [(By::Nothing, 1), (By::Group, 3)] {
            let counted = dataset.count(&itemsets, by, session).unwrap();
            assert_eq!(counted.len(), groups);
            for counted in counted {
                let is_own =
                    |store| counted.group.as_ref().is_none_or(|it| *it == format!("s{store}"));
                let own = sales.iter().filter(|(store, _)| is_own(*store));
                let scan = |items: &Vec<String>| {
                    own.clone().filter(|it| items.iter().all(|item| it.1.contains(item))).count()
                        as f64
                };
                assert_eq!(
                    counted.counts,
                    Vec::from_iter(itemsets.iter().map(scan)),
                    "seed {seed}"
                );
                assert_eq!(counted.baskets, own.count() as u64);
            }
        }
    }
}

#[test]
fn counts_of_fuzzy_items_are_those_of_the_search() {
    let (folder, session) = (Folder::new(), &Session::default());
    for t_norm in [cobasket_core::TNorm::Min, cobasket_core::TNorm::Product] {
        let rows =
            (0..60).map(|row| format!("0.{},0.{},0.{}\n", row % 7 + 1, row % 9 + 1, row % 89 + 10));
        folder.write("t.csv", format!("a,b,c\n{}", rows.collect::<String>()));
        let numbers = NumberOptions { t_norm: Some(t_norm), ..Default::default() };
        let options = LoadOptions { numbers, ..Default::default() };
        let mut dataset = Dataset::load(folder.path("t.csv"), &options, session).unwrap();
        let (found, mut itemsets, mut counts) =
            (dataset.mine(&Query::default(), session).unwrap(), vec![], vec![]);
        let keep = |it: cobasket_core::Finding<'_>| {
            itemsets.push(Vec::from_iter(it.antecedent.iter().map(ToString::to_string)));
            counts.push(it.figures.counts.both.0 as f64 / 1e6);
        };
        found.for_each(keep).unwrap();
        assert_eq!(counts.len(), 7);
        assert_eq!(dataset.count(&itemsets, By::Nothing, session).unwrap()[0].counts, counts);
    }
}

#[test]
fn results_can_be_cut_down_and_sent_to_another_process() {
    let (folder, session) = (folder_with(&sales(&mut Rng::with_seed(2))), &Session::default());
    let mut dataset =
        Dataset::load(folder.path("s.csv"), &options(&[], Some("store")), session).unwrap();
    for (sort, limit) in [(None, None), (Some(Measure::Jaccard), Some(40))] {
        let query =
            Query { min_count: Some(Count(6)), max_length: 3, sort, limit, ..Query::rules() };
        let found = dataset.mine(&query, session).unwrap();
        let (all, copy) =
            (csv(&found), Found::from_bytes(&found.to_bytes(&Stop::default()).unwrap()).unwrap());
        assert_eq!((csv(&copy), copy.total()), (all.clone(), found.total()));
        let lines: Vec<_> = all.lines().collect();
        let slice = copy.slice(30, -7, 3, &Stop::default()).unwrap();
        assert_eq!(Vec::from_iter(csv(&slice).lines()), [0, 31, 24, 17].map(|line| lines[line]));
        for name in ["a.parquet", "a.xlsx", "a.html"] {
            slice.save(folder.path(name), None, &Stop::default()).unwrap();
        }
        assert!(matches!(
            slice.save(folder.path("s.csv"), None, &Stop::default()),
            Err(Error::Input(_))
        ));
    }
    assert!(matches!(Found::from_bytes(b"0.0.0\n"), Err(Error::Input(_))));
}

#[test]
fn an_error_has_a_place_a_cause_and_options_to_try() {
    let (folder, session) = (folder_with(&sales(&mut Rng::with_seed(3))), &Session::default());
    let mut options = options(&[], None);
    options.input.item = None;
    let message = Dataset::load(folder.path("s.csv"), &options, session).err().unwrap().message();
    assert!(message.place().unwrap().ends_with("s.csv"));
    assert!(message.cause().to_string().starts_with("a row for each item needs both"));
    let hint = message.hints().next().unwrap();
    let Piece::Options(hint) = &hint.pieces()[0] else { panic!("{hint}") };
    assert!(hint.options().any(|option| option == ("item", Some("item"))));
}

#[test]
fn options_are_checked_by_the_library() {
    let (folder, session) = (Folder::with("s.csv", "tea,jam\ntea\n"), &Session::default());
    type Spoil = fn(&mut LoadOptions, &mut Query);
    let faults: [(&str, Spoil); 9] = [
        ("--min-count must be", |_, query| query.min_count = Some(Count(0))),
        ("--min-length 3 is more", |_, query| (query.min_length, query.max_length) = (3, 2)),
        ("is a measure of rules", |_, query| query.sort = Some(Measure::Confidence)),
        ("no antecedent", |_, query| query.constraints.antecedent = vec!["tea".parse().unwrap()]),
        ("--threads are from 1", |options, _| options.cluster.process.threads = Some(0)),
        ("--expect-workers needs", |options, _| options.cluster.expect_workers = Some(2)),
        ("write HOST:PORT", |options, _| options.cluster.workers = vec!["a:b".into()]),
        ("--bins is from 1", |options, _| options.numbers.bins = Some(0)),
        ("need --catalog", |options, _| options.catalog.levels = vec!["aisle".into()]),
    ];
    for (words, spoil) in faults {
        let (mut options, mut query) = Default::default();
        spoil(&mut options, &mut query);
        let found = cobasket_core::mine(
            folder.path("s.csv"),
            &options,
            &query,
            &Default::default(),
            session,
        );
        assert!(
            matches!(found, Err(Error::Input(it)) if it.to_string().contains(words)),
            "{words}"
        );
    }
}

#[test]
fn a_stopped_run_gives_no_results() {
    let (folder, session) = (Folder::with("s.csv", "tea,jam\ntea\n"), &Session::default());
    let mut dataset =
        Dataset::load(folder.path("s.csv"), &LoadOptions::default(), session).unwrap();
    let found = dataset.mine(&Query::rules(), session).unwrap();
    session.stop.request();
    assert_eq!(csv(&found).lines().count(), 3);
    assert_eq!(found.save(folder.path("a.csv"), None, &session.stop), Err(Error::Stopped));
    assert_eq!(found.until(&session.stop).for_each(drop), Err(Error::Stopped));
    assert_eq!(dataset.mine(&Query::rules(), session).err(), Some(Error::Stopped));
    assert_eq!(dataset.mine(&Query::rules(), &Session::default()).unwrap().count(), Ok(2));
}

#[derive(Default)]
struct Remarks(Mutex<String>);

impl Reporter for Remarks {
    fn say(&self, remark: Message) {
        *self.0.lock().unwrap() += &remark.to_string();
    }
}

#[test]
fn a_dataset_outlives_its_workers_and_tells_the_question_that_recovers() {
    let (folder, workers) = (folder_with(&sales(&mut Rng::with_seed(4))), [Worker::start()]);
    let (mut options, session) = (options(&workers, None), Session::default());
    options.cluster.wait = Some(1);
    let mut dataset = Dataset::load(folder.path("s.csv"), &options, &session).unwrap();
    let query = Query { min_count: Some(Count(30)), ..Query::default() };
    let expected = csv(&dataset.mine(&query, &session).unwrap());
    session.stop.request();
    drop(workers);
    assert!(matches!(dataset.mine(&query, &Session::default()), Err(Error::Worker { .. })));

    let _worker = Worker::at(&options.cluster.workers[0], &[]);
    let remarks = Arc::new(Remarks::default());
    let session = Session { reporter: remarks.clone(), ..Session::default() };
    assert_eq!(csv(&dataset.mine(&query, &session).unwrap()), expected);
    assert!(remarks.0.lock().unwrap().contains("recovered"));
}

#[test]
fn sorting_by_a_measure_needs_no_column_of_it() {
    let (folder, session) = (folder_with(&sales(&mut Rng::with_seed(5))), &Session::default());
    let mut dataset = Dataset::load(folder.path("s.csv"), &options(&[], None), session).unwrap();
    for measure in Measure::all()
        .filter(|&it| it != Measure::ChainRatio && !it.needs_sums() && !it.is_test_outcome())
    {
        let mut best = |measures| {
            let (sort, limit, mut rows) = (Some(measure), Some(20), Vec::new());
            let query = Query { max_length: 3, sort, limit, measures, ..Query::rules() };
            let found = dataset.mine(&query, session).unwrap();
            found
                .for_each(|it| rows.push(format!("{:?}{:?}", it.antecedent, it.consequent)))
                .unwrap();
            rows
        };
        assert_eq!(best(vec![]), best(vec![measure]), "{measure}");
    }
}
