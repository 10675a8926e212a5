//! Runs tests/fixtures/reading/cases.toml, which the Python tests run too.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{EACH_ITEM, census};
use crate::support::workers::Worker;
use crate::support::{Run, cobasket};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/reading");

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    read: String,
    #[serde(default)]
    says: Vec<String>,
    #[serde(default)]
    advised: bool,
    baskets: Option<u64>,
    items: Option<BTreeMap<String, u64>>,
}

/// `place` is what comes just before the file.
fn check(case: &Case, place: &str) {
    let run = |options: &str| {
        let read = case.read.replace(" L", " --basket receipt --item product");
        let words = shlex::split(&format!("{EACH_ITEM} {place} {read} {options}")).unwrap();
        Run::from(cobasket().args(words).current_dir(FOLDER).output().unwrap())
    };
    let mut last = run("");
    let mut said = last.stderr.clone();
    if case.advised || case.baskets.is_none() {
        assert_eq!(last.code, Some(2), "{}", last.stderr);
    }
    if case.advised {
        let advice = last.stderr.split_once("try: ").unwrap().1.lines().next().unwrap();
        last = run(advice.split("  (").next().unwrap());
        said += &last.stderr;
    }
    assert!(case.says.iter().all(|words| said.contains(words)), "{said}");
    if let Some(baskets) = case.baskets {
        let found = census(last);
        assert_eq!(found, (baskets, case.items.clone().unwrap_or_else(|| found.1.clone())));
    }
}

fn check_all(place: &str) {
    let Cases { case: cases } =
        toml::from_str(include_str!("../../fixtures/reading/cases.toml")).unwrap();
    let fails = |case: &&Case| std::panic::catch_unwind(|| check(case, place)).is_err();
    assert_eq!(cases.iter().filter(fails).map(|case| &*case.read).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn embedded() {
    check_all("");
}

#[test]
fn dealt_to_workers() {
    let workers = [Worker::start(), Worker::start()];
    check_all(&crate::support::workers::option(&workers));
}

#[test]
fn in_shared_storage() {
    let workers = [(); 3].map(|()| Worker::with(&["--data", FOLDER]));
    check_all(&format!("--shared-storage {}", crate::support::workers::option(&workers)));
}

#[test]
fn in_a_store() {
    let store = Worker::with(&["--data", FOLDER]);
    check_all(&format!("--workers {} --on-workers", store.address));
}
