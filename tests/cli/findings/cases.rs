//! Small cases with known answers, and what is refused.

use super::{assert_figures, names, rows};
use crate::support::Folder;

const EIGHT: &str = "{a,b}{a,b}{a,c}{c,d}{a,b,c}{a,b,d}{b,c,d}{a}";

#[test]
fn expected_counts_of_eight_baskets() {
    let folder = Folder::with("in.txt", EIGHT);
    let found = rows(
        &folder,
        "rules in.txt --min-count 1 --min-confidence 0 --measures expected,adjusted-lift",
    );
    for (rule, count, expected) in
        [("a>b", 4., 23. / 7.), ("c>d", 2., 88. / 63.), ("a,b>c", 1., 10. / 9.)]
    {
        assert_figures(
            &found,
            rule,
            &[("expected", expected), ("adjusted-lift", count / expected)],
            1e-12,
        );
    }
    let all = folder.run("rules in.txt --measures all").ok();
    assert!(all.lines().next().unwrap().ends_with("fisher,all-confidence,improvement"));
}

#[test]
fn a_pair_is_two_plain_cells_in_each_format() {
    let folder = Folder::with("in.csv", "=1+1,\"x,y\"\n=1+1,\"x,y\"\n");
    let ask = |format: &str| {
        folder
            .run(&format!("pairs in.csv --no-header --layout baskets --all --format {format}"))
            .ok()
    };
    assert_eq!(
        ask("csv"),
        "item,other,count,item_count,other_count,expected,lift,adjusted-lift\n'=1+1,\"x,y\",2,2,2,2.0,1.0,1.0\n"
    );
    assert!(ask("jsonl").starts_with(r#"{"item":"=1+1","other":"x,y","count":2,"#));
    assert_eq!(ask("fimi"), "=1+1 x,y (2)\n");
    for file in ["out.parquet", "out.xlsx"] {
        folder.run(&format!("pairs in.csv --no-header --layout baskets --all -o {file}")).ok();
        let items =
            folder.run(&format!("itemsets {file} --basket count --item other --format fimi"));
        assert_eq!(items.ok(), "x,y (1)\n");
    }
}

#[test]
fn two_files_are_compared_in_their_order_and_a_rule_that_fell_keeps_its_counts() {
    let folder = Folder::with("old.txt", "{a,b}".repeat(9) + "{a}");
    folder.write("new.txt", "{a}".repeat(7) + "{a,b}{c}");
    let found = rows(&folder, "compare old.txt new.txt --by @file --min-count 5");
    assert_eq!(names(&found), ["a>b", "b>a"]);
    let counts = [
        ("from_count", 9.),
        ("from_antecedent_count", 10.),
        ("to_count", 1.),
        ("to_antecedent_count", 8.),
    ];
    assert_figures(&found, "a>b", &counts, 0.);
    assert_figures(&found, "a>b", &[("change", -0.775), ("p", 126. / 43758.)], 1e-12);
    let back = rows(&folder, "compare old.txt new.txt --by @file --min-count 5 --to old.txt");
    assert_figures(&back, "a>b", &[("change", 0.775)], 1e-12);
}

#[test]
fn what_has_no_meaning_is_refused() {
    let folder = Folder::with("in.txt", EIGHT);
    folder.write("t.csv", "colour,size\nred,big\nred,small\nblue,big\n");
    folder.write("c.csv", "product,aisle\na,1\nb,2\n");
    for (command, words) in [
        ("pairs t.csv --layout table", "mean nothing for a table"),
        (
            "rules in.txt --catalog c.csv --levels aisle --measures expected",
            "expected goes by the sizes",
        ),
        ("itemsets in.txt --measures adjusted-lift", "is a measure of rules"),
        ("rules in.txt --min-customers 3", "needs --customer COL"),
        ("rules in.txt --sort value", "needs --value COL"),
        ("rules t.csv --layout table --customer size", "are for sales"),
        ("pairs in.txt --across aisle", "--catalog"),
        ("itemsets t.csv --items size --customer colour --maximal", "--min-customers 0"),
        ("pairs in.txt --catalog c.csv --within shelf", "no column is named \"shelf\""),
        ("pairs in.txt --all --apart", "cannot go with --apart"),
        ("compare in.txt", "--by COL"),
        ("compare in.txt --by @file", "needs two groups"),
        ("compare t.csv --layout table --by colour --to green", "groups: blue, red"),
        ("compare t.csv --layout table --by colour --from red --to RED", "the same group"),
    ] {
        folder.run(command).fails(2, &[words]);
    }
}

#[test]
fn an_empty_answer_names_its_cause() {
    let others =
        String::from_iter((0..300).map(|it| format!("{{x{},y{}}}", it % 10, it / 10 % 10)));
    let folder = Folder::with(
        "in.txt",
        "{a,b}".repeat(40) + &"{a,c}".repeat(40) + &"{b,d}".repeat(60) + &others,
    );
    folder
        .run("pairs in.txt --min-count 99")
        .says(&["both the test and every option", "fewer filters"]);
    let apart = folder.run("pairs in.txt --exclude a --exclude b --exclude 'x*' --apart");
    assert!(apart.stderr.contains("no pair meets less often") && !apart.stderr.contains("--all"));

    let rules = "rules in.txt --significant 0.05 --containing a --antecedent a --min-confidence";
    folder.run(&format!("{rules} 0.9")).says(&["try: --min-confidence 50%"]);
    assert_eq!(rows(&folder, &format!("{rules} 0.5")).len(), 2);
}
