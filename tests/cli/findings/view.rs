//! The few results that a terminal shows.

use std::collections::BTreeMap;

use cobasket_core::{Dataset, Format, Found, LoadOptions, OutputTarget, Query, Session, View};

use crate::support::Folder;

fn view(file: impl AsRef<std::path::Path>, options: &LoadOptions, query: Query) -> Found {
    let (session, view) = (&Session::default(), Some(View { rows: 20, picks_thresholds: true }));
    Dataset::load(file.as_ref(), options, session)
        .unwrap()
        .mine(&Query { view, ..query }, session)
        .unwrap()
}

/// Checks that there are twenty rules, of which none holds all the items of another and no three
/// share two items.
pub fn assert_varied(file: impl AsRef<std::path::Path>, options: &LoadOptions, query: Query) {
    let (found, mut sets) = (view(file, options, query), Vec::new());
    found
        .for_each(|it| sets.push(crate::support::sorted([it.antecedent, it.consequent].concat())))
        .unwrap();
    let mut together = BTreeMap::<_, usize>::new();
    for (place, set) in sets.iter().enumerate() {
        let mut others = sets[..place].iter().chain(&sets[place + 1..]);
        assert!(!others.any(|other| other.iter().all(|it| set.contains(it))), "{set:?}");
        (1..set.len())
            .for_each(|b| (0..b).for_each(|a| *together.entry([set[a], set[b]]).or_default() += 1));
    }
    assert!(sets.len() == 20 && together.values().all(|&rules| rules <= 2), "{sets:?}");
    assert!(found.total().unwrap() > 20);
    assert!(found.preview(20).unwrap().header.contains(&"Adjusted lift".to_owned()));
}

#[test]
fn twenty_rules_differ() {
    for sort in [None, Some(cobasket_core::Measure::Confidence)] {
        let query = Query { min_count: Some(cobasket_core::Count(5)), sort, ..Query::rules() };
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop.csv");
        assert_varied(file, &LoadOptions::default(), query);
    }
}

#[test]
fn of_a_rule_and_its_mirror_the_more_confident_is_shown() {
    let folder = Folder::with("in.txt", "{a,b}".repeat(6) + "{a}{a}{c}");
    let (found, mut sides) =
        (view(folder.path("in.txt"), &LoadOptions::default(), Query::rules()), Vec::new());
    found.for_each(|it| sides.push((it.antecedent, it.consequent))).unwrap();
    assert_eq!((sides, found.total().unwrap()), (vec![(vec!["b"], vec!["a"])], 2));
    assert!(found.remarks().unwrap().is_empty());
}

#[test]
fn thresholds_are_picked_for_nothing_and_for_far_too_much_but_not_in_a_pipe() {
    let sparse = "{a,b}".repeat(6) + &String::from_iter((0..2000).map(|it| format!("{{x{it}}}")));
    let dense =
        format!("{{{}}}", Vec::from_iter((0..20).map(|it| format!("x{it}"))).join(",")).repeat(2);
    for (baskets, words) in [
        (sparse, "give nothing, so this view took --top"),
        (dense, "so this view took --max-length 3"),
    ] {
        let folder = Folder::with("in.txt", baskets);
        let found = view(folder.path("in.txt"), &LoadOptions::default(), Query::rules());
        assert!(
            found.count().unwrap() > 0 && found.remarks().unwrap()[0].to_string().contains(words)
        );
        assert!(!folder.run("rules in.txt --count-only").stderr.contains("this view"));
    }
}

#[test]
fn rules_about_ranges_are_short_and_name_two_columns_at_most_twice() {
    // Two pairs of columns that go together, and one that goes with the first pair.
    let row = |n: u32| format!("{0},{0},{0},{1},{1}\n", n % 10, n / 10);
    let folder =
        Folder::with("in.csv", "a,b,c,x,y\n".to_owned() + &String::from_iter((0..100).map(row)));
    let mut options = LoadOptions::default();
    options.input.layout = Some(cobasket_core::Layout::Table);
    let (found, mut columns) = (view(folder.path("in.csv"), &options, Query::rules()), Vec::new());
    let initials = |items: Vec<&str>| {
        String::from_iter(crate::support::sorted(items).iter().map(|it| &it[..1]))
    };
    found.for_each(|it| columns.push(initials([it.antecedent, it.consequent].concat()))).unwrap();
    for pair in ["ab", "ac", "bc", "xy"] {
        assert_eq!(columns.iter().filter(|it| *it == pair).count(), 2, "{columns:?}");
    }
}

#[test]
fn a_narrow_terminal_loses_columns_and_keeps_its_lines_whole() {
    let mut options = LoadOptions::default();
    (options.input.basket, options.input.item) = (vec!["receipt".into()], Some("product".into()));
    (options.input.customer, options.input.value) = (Some("customer".into()), Some("price".into()));
    let found =
        view(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/till.csv"), &options, Query::rules());
    for (width, has_confidence) in [(120, true), (64, false)] {
        let (target, mut text) = (
            OutputTarget { format: Format::Table, width: Some(width), is_preview: true },
            Vec::new(),
        );
        found.write(target, &mut text, "").unwrap();
        let text = String::from_utf8(text).unwrap();
        assert!(text.lines().all(|line| line.chars().count() <= width.into()), "{text}");
        assert!(text.contains("Extra") && text.contains("Confidence") == has_confidence, "{text}");
    }
}
