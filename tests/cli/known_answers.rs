//! Textbook cases, mistakes that other miners have made, and public data.

use std::path::PathBuf;

use crate::support::{Folder, Run, line, mine_file};

const PEANUT_BUTTER: &str = "{bread,jelly,peanut-butter}{bread,peanut-butter}{bread,milk,peanut-butter}{beer,bread}{beer,milk}";

/// The FIMI lines of an answer, which must be the same embedded and on three workers.
#[track_caller]
fn mine(baskets: &str, command: &str) -> Vec<String> {
    mine_file("baskets.txt", baskets, command)
}

#[test]
fn the_apriori_paper() {
    let expected = [
        "A (2)",
        "A C (2)",
        "B (3)",
        "B C (2)",
        "B C E (2)",
        "B E (3)",
        "C (3)",
        "C E (2)",
        "E (3)",
    ];
    assert_eq!(mine("{A,C,D}{B,C,E}{A,B,C,E}{B,E}", "itemsets --min-count 2"), expected);
}

#[test]
fn bread_and_peanut_butter() {
    let folder = Folder::with("baskets.txt", PEANUT_BUTTER);
    let rules = folder.run("rules baskets.txt --min-count 1 --min-confidence 0 --format tsv").ok();
    for (sides, support, confidence) in [
        ("{bread}\t{peanut-butter}\t", 3. / 5., 3. / 4.),
        ("{peanut-butter}\t{bread}\t", 3. / 5., 1.),
        ("{beer}\t{bread}\t", 1. / 5., 1. / 2.),
        ("{peanut-butter}\t{jelly}\t", 1. / 5., 1. / 3.),
        ("{jelly}\t{peanut-butter}\t", 1. / 5., 1.),
    ] {
        let numbers = rules.lines().find_map(|rule| rule.strip_prefix(sides)).unwrap();
        let numbers: Vec<f64> = numbers.split('\t').map(|number| number.parse().unwrap()).collect();
        assert_eq!(numbers[3..5], [support, confidence], "{sides}");
    }
}

#[test]
fn pasquier() {
    let count = |kind| {
        mine("1 3 4\n2 3 5\n1 2 3 5\n2 5\n1 2 3 5\n", &format!("itemsets --min-support 0.4 {kind}"))
            .len()
    };
    assert_eq!(["", "--closed", "--maximal"].map(count), [15, 5, 1]);
}

#[test]
fn support_exactly_on_the_threshold_is_enough() {
    let baskets = "fig oat\n".repeat(14) + &"rye\n".repeat(36);
    assert_eq!(
        mine(&baskets, "itemsets --min-support 0.28"),
        ["fig (14)", "fig oat (14)", "oat (14)", "rye (36)"]
    );
}

#[test]
fn confidence_exactly_on_the_threshold_is_enough() {
    let baskets = "fig oat\n".repeat(3) + "fig\nrye\n";
    assert_eq!(mine(&baskets, "rules --min-confidence 0.75"), ["fig => oat (3)", "oat => fig (3)"]);
}

#[test]
fn an_item_twice_in_a_basket_counts_once() {
    assert_eq!(mine("a,b,a\na,a\n", "itemsets"), ["a (2)", "a b (1)", "b (1)"]);
}

#[test]
fn padding_is_no_item() {
    assert_eq!(
        mine("a,b,\na,,\n,,\nb,a,c\n", "itemsets --min-support 60%"),
        ["a (3)", "a b (2)", "b (2)"]
    );
}

#[test]
fn an_empty_basket_counts() {
    assert_eq!(mine("{a}{a,b}{}{}", "itemsets --min-support 50%"), ["a (2)"]);
}

#[test]
fn an_item_in_every_basket_is_reported_like_any_other() {
    assert_eq!(
        mine("{a,bag}{b,bag}{a,bag}", "itemsets --min-count 2"),
        ["a (2)", "a bag (2)", "bag (3)"]
    );
    assert_eq!(
        mine("{a,bag}{b,bag}{a,bag}", "rules --min-count 2"),
        ["a => bag (2)", "bag => a (2)"]
    );
}

#[test]
fn there_is_no_hidden_cap_on_length() {
    // Each basket lacks another item, so no extension is perfect and all twelve passes count.
    let baskets: String =
        (0..13).map(|lacking| line((0..13).filter(|&item| item != lacking))).collect();
    assert_eq!(mine(&baskets, "itemsets --min-count 1").len(), (1 << 13) - 2);
    assert_eq!(mine(&baskets, "itemsets --min-count 1 --min-length 12").len(), 13);
}

#[test]
fn a_threshold_that_nothing_reaches_gives_one_that_would_find_something() {
    let folder = Folder::with("baskets.txt", "{a,b}{a,b}{a}{b}{c}{c}{d}");
    for (command, advice) in [
        ("itemsets baskets.txt --min-support 90%", "--min-support 42.8%"),
        ("itemsets baskets.txt --min-count 4", "--min-count 3"),
        ("rules baskets.txt --min-confidence 90%", "--min-confidence 66.6%"),
        ("rules baskets.txt --min-count 3", "--min-count 2"),
        ("rules baskets.txt --min-count 6", "--min-support 28.5%"),
    ] {
        let run = folder.run(&format!("{command} --format fimi"));
        run.says(&[advice]);
        assert_eq!(run.ok(), "");
        let (start, _) = command.split_once(" --").unwrap();
        assert_ne!(folder.run(&format!("{start} {advice} --format fimi")).ok(), "");
    }
}

#[test]
fn hundreds_of_thousands_of_products_need_no_matrix() {
    let baskets: String =
        (0..177_000).map(|order| line([2 * order, 2 * order + 1, 400_000 + order % 2])).collect();
    assert_eq!(
        mine(&baskets, "itemsets --min-count 2 --layout baskets"),
        ["400000 (88500)", "400001 (88500)"]
    );
}

/// Needs the public data sets; see docs/development.md.
#[test]
#[ignore = "needs COBASKET_TEST_DATA"]
fn public_data() {
    let data = PathBuf::from(
        std::env::var_os("COBASKET_TEST_DATA").expect("COBASKET_TEST_DATA is not set"),
    );
    let groceries = "stores/groceries.csv";
    let itemsets = [
        ("fimi/chess.dat", "count 2877", [622, 498, 34]),
        ("fimi/chess.dat", "count 2238", [48_731, 23_892, 891]),
        ("fimi/chess.dat", "count 1598", [1_272_932, 369_450, 11_463]),
        ("fimi/mushroom.dat", "count 3250", [565, 140, 41]),
        ("fimi/mushroom.dat", "count 813", [574_431, 4_885, 547]),
        ("fimi/mushroom.dat", "count 407", [3_755_511, 12_843, 1_442]),
        ("fimi/retail.dat", "count 882", [159, 159, 78]),
        ("fimi/retail.dat", "count 89", [7_589, 7_572, 3_452]),
        ("fimi/T10I4D100K.dat", "count 1000", [385, 385, 370]),
        ("fimi/T10I4D100K.dat", "count 100", [27_532, 26_806, 4_054]),
        (groceries, "support 1%", [333, 333, 243]),
        (groceries, "support 0.1%", [13_492, 13_464, 7_794]),
    ];
    let itemsets = itemsets.into_iter().flat_map(|(file, threshold, counts)| {
        let kinds = ["", "--closed", "--maximal"].into_iter().zip(counts);
        kinds.map(move |(kind, count)| (file, format!("itemsets --min-{threshold} {kind}"), count))
    });
    let titanic =
        "rules --layout table --min-support 0.5% --min-confidence 80% --consequent-from survived=*";
    let others = [
        ("fimi/retail.dat", "itemsets --min-count 4", 4_106_008),
        ("tables/titanic.csv", titanic, 12),
        ("tables/titanic.csv", &format!("{titanic} --non-redundant"), 8),
        (
            groceries,
            "rules --min-support 0.1% --min-confidence 80% --max-consequent 1 --non-redundant",
            410 - 18,
        ),
        (groceries, "rules --min-support 1% --max-consequent 1", 15),
        (groceries, "rules --min-support 1%", 15),
        (groceries, "rules --min-support 0.1% --max-consequent 1", 5_668),
        (
            groceries,
            "rules --min-support 0.1% --max-consequent 1 --min-confidence 50.0001%",
            5_668 - 452,
        ),
        (groceries, "rules --min-support 0.1%", 5_829),
        (groceries, "rules --min-support 0.1% --min-confidence 80% --max-consequent 1", 410),
        (groceries, "rules --min-support 0.1% --min-confidence 80%", 413),
    ];
    let folder = Folder::new();
    let run = |file: &str, command: &str| -> String {
        Run::from(folder.command(command).arg(data.join(file)).output().unwrap()).ok()
    };
    for (file, command, expected) in
        itemsets.chain(others.map(|(file, command, count)| (file, command.to_owned(), count)))
    {
        let answer = run(file, &format!("{command} --format fimi"));
        assert_eq!(answer.lines().count(), expected, "{file}: {command}");
        for strategy in ["counts", "search"] {
            let command =
                format!("{command} --format fimi --local-workers 3 --strategy {strategy}");
            assert!(run(file, &command) == answer, "{file}: {command}");
        }
    }

    let rules = run(groceries, "rules --min-support 0.1% --format tsv");
    let honey = rules
        .lines()
        .find_map(|rule| rule.strip_prefix("{honey}\t{whole milk}\t11\t15\t"))
        .unwrap();
    assert!(honey.rsplit('\t').next().unwrap().starts_with("2.870009"));
}
