//! Answers that are known from elsewhere, and what a user would expect of small cases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Folder, Run, mine_file, sorted};

const DEGREES: &str = "a,b,c\n1,1,1\n.9,.7,.6\n.8,0,0\n.2,.3,.4\n";
const PEOPLE: &str = "age,married,cars\n23,no,1\n25,yes,1\n29,no,0\n34,yes,2\n38,yes,2\n";

/// The FIMI lines of an answer, which must be the same embedded and on three workers.
#[track_caller]
pub fn mine(table: &str, command: &str) -> Vec<String> {
    mine_file("in.csv", table, command)
}

#[test]
fn fuzzy_support_is_the_mean_degree() {
    let expected =
        ["a (2.9)", "a b (1.9)", "a b c (1.8)", "a c (1.8)", "b (2)", "b c (1.9)", "c (2)"];
    assert_eq!(mine(DEGREES, "itemsets --layout degrees"), expected);
    assert_eq!(mine(DEGREES, "itemsets --layout degrees --min-support 0.475").len(), 5);
    assert_eq!(mine(DEGREES, "itemsets --layout degrees --max count=1.8").len(), 2);
    assert!(mine(DEGREES, "itemsets --t-norm product").contains(&"a b c (1.402)".to_owned()));

    let rules =
        Folder::with("in.csv", DEGREES).run("rules in.csv --layout degrees --format tsv").ok();
    for (sides, support, confidence) in [
        ("{a}\t{b}\t", 0.475, 19.0 / 29.0),
        ("{b}\t{a}\t", 0.475, 0.95),
        ("{c}\t{a}\t", 0.45, 0.9),
        ("{a,c}\t{b}\t", 0.45, 1.0),
    ] {
        let rule = rules.lines().find_map(|rule| rule.strip_prefix(sides)).unwrap();
        let numbers: Vec<f64> = rule.split('\t').map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(numbers[3..5], [support, confidence], "{sides}");
    }
}

#[test]
fn a_rule_is_not_lost_to_where_a_cut_fell() {
    let command = "rules --cuts age=25,30,35 --min-support 0.4 --min-confidence 1";
    let rule = "age=[34,38] married=yes => cars=2 (2)".to_owned();
    assert!(mine(PEOPLE, command).contains(&rule));
    assert!(!mine(PEOPLE, &format!("{command} --max-range-support 39%")).contains(&rule));
}

#[test]
fn a_range_rule_stays_only_if_it_says_more_than_a_wider_one() {
    let table = |buyers: std::ops::Range<u32>| {
        let row = |age| format!("{age},{}\n", if buyers.contains(&age) { "yes" } else { "no" });
        "age,buys\n".to_owned() + &(20..70).map(row).collect::<String>()
    };
    let command = "rules --layout table --consequent buys=yes --min-confidence 50%";
    let wide = [
        "age=[20,39] => buys=yes (10)",
        "age=[30,49] => buys=yes (20)",
        "age=[40,59] => buys=yes (10)",
    ];
    assert_eq!(mine(&table(30..50), command), wide);
    assert_eq!(mine(&table(30..50), &format!("{command} --min-interest 0")).len(), 5);
    assert!(mine(&table(30..40), command).contains(&"age=[30,39] => buys=yes (10)".to_owned()));
}

#[test]
fn a_product_that_is_left_out_brings_no_ancestor() {
    let folder = Folder::with("in.txt", "{bag,skyr}{bag,kefir}{cup,skyr,kefir}");
    folder.write(
        "list.csv",
        "item,kind,aisle\nbag,kit,till\ncup,kit,till\nskyr,yogurt,dairy\nkefir,yogurt,dairy\n",
    );
    let mine = |options: &str| {
        folder
            .run(&format!(
                "itemsets in.txt --catalog list.csv --format fimi --min-count 3 {options}"
            ))
            .sorted_lines()
    };
    assert_eq!(
        mine("--levels kind"),
        ["kind=kit (3)", "kind=kit kind=yogurt (3)", "kind=yogurt (3)"]
    );
    assert_eq!(mine("--levels kind --exclude bag"), ["kind=yogurt (3)"]);
    assert_eq!(
        mine("--roll-up kind --levels aisle --exclude kit"),
        ["aisle=dairy (3)", "yogurt (3)"]
    );
}

/// Needs the public data sets; see docs/development.md.
#[test]
#[ignore = "needs COBASKET_TEST_DATA"]
fn groceries_across_their_levels() {
    let data = PathBuf::from(std::env::var_os("COBASKET_TEST_DATA").expect("it is not set"))
        .join("stores");
    let rows = |name: &str| {
        let reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_path(data.join(name));
        let cells = |row: csv::Result<csv::StringRecord>| {
            row.unwrap().iter().map(|cell| cell.trim().to_owned()).collect()
        };
        reader.unwrap().into_records().map(cells).collect::<Vec<Vec<String>>>()
    };
    let lineage = |row: Vec<String>| {
        (
            row[0].clone(),
            [row[0].clone(), format!("category={}", row[1]), format!("department={}", row[2])],
        )
    };
    let lineages: BTreeMap<_, _> =
        rows("groceries-hierarchy.csv").into_iter().map(lineage).collect();
    let mut holders = BTreeMap::<&String, Vec<bool>>::new();
    for (basket, products) in rows("groceries.csv").iter().enumerate() {
        for item in products.iter().flat_map(|product| &lineages[product]) {
            holders.entry(item).or_insert_with(|| vec![false; 9835])[basket] = true;
        }
    }

    let mut expected = BTreeMap::new();
    let mut open = vec![(Vec::<String>::new(), (0..9835).collect::<Vec<usize>>())];
    while let Some((set, baskets)) = open.pop() {
        for (&item, own) in
            holders.iter().filter(|(item, _)| set.last().is_none_or(|last| last < **item))
        {
            let is_kin = |lineage: &[String; 3]| {
                lineage.contains(item) && set.iter().any(|it| lineage.contains(it))
            };
            let shared: Vec<usize> =
                baskets.iter().copied().filter(|&basket| own[basket]).collect();
            if shared.len() >= 99 && !lineages.values().any(is_kin) {
                let larger = [&set[..], std::slice::from_ref(item)].concat();
                expected.insert(larger.clone(), shared.len() as u64);
                open.push((larger, shared));
            }
        }
    }

    let mine = |command: &str| {
        let mut command = Folder::new().command(&format!(
            "{command} groceries.csv --catalog groceries-hierarchy.csv --levels category,department --format jsonl"
        ));
        let lines = Run::from(command.current_dir(&data).output().unwrap()).ok();
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>()
    };
    let set = |items: &Value| serde_json::from_value::<Vec<String>>(items.clone()).unwrap();
    let found =
        mine("itemsets").into_iter().map(|it| (set(&it["items"]), it["count"].as_u64().unwrap()));
    assert!(sorted(found) == sorted(expected.clone()));

    let mut rules = Vec::new();
    for (items, &count) in &expected {
        for mask in 1..(1 << items.len()) - 1 {
            let side = |bit| {
                (0..items.len())
                    .filter(|at| mask >> at & 1 == bit)
                    .map(|at| items[at].clone())
                    .collect::<Vec<_>>()
            };
            rules.extend((2 * count >= expected[&side(1)]).then(|| (side(1), side(0))));
        }
    }
    let found =
        mine("rules").into_iter().map(|it| (set(&it["antecedent"]), set(&it["consequent"])));
    assert!(sorted(found) == sorted(rules));
}
