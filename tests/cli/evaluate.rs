//! `evaluate`, and what `recommend` does with scores, best sellers and excluded items.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::{Folder, line};

const LONG: &str = "--basket id --item item";

/// Thirty days of 100 baskets. `pair` gives the two items of a basket on a day.
fn sales(mut pair: impl FnMut(usize) -> [usize; 2]) -> Folder {
    let basket = |id: usize| {
        pair(id / 100)
            .map(|item| format!("{id},2024-04-{:02},{},p{item}\n", 1 + id / 100, id % 50))
            .concat()
    };
    Folder::with("in.csv", format!("id,day,who,item\n{}", String::from_iter((0..3000).map(basket))))
}

/// The hit rates of the rules and of the best sellers, in percent.
fn rates(text: &str) -> [f64; 2] {
    let rate = |start: &str| {
        let row = text.lines().find(|line| line.starts_with(start)).unwrap();
        row.rsplit(' ').next().unwrap().trim_end_matches('%').parse().unwrap()
    };
    [rate("Rules, filled"), rate("Best sellers alone")]
}

fn partners(item: usize, shift: usize) -> [usize; 2] {
    [item, 100 + (item + shift) % 40]
}

#[test]
fn a_link_is_found_and_no_byte_depends_on_the_workers() {
    let rng = &mut Rng::with_seed(1);
    let folder =
        sales(|_| partners(rng.usize(..40), if rng.u8(..4) > 0 { 0 } else { rng.usize(..40) }));
    for more in ["", "--time day", "--customer who"] {
        let run = |how: &str| {
            let text =
                folder.run(&format!("evaluate in.csv {LONG} {more} --save rules.csv {how}")).ok();
            (text, folder.read("rules.csv"))
        };
        let alone = run("--threads 1");
        let [rules, best_sellers] = rates(&alone.0);
        assert!((68.0..85.0).contains(&rules) && best_sellers < 12.0, "{}", alone.0);
        for how in ["--threads 3 --spill-above 0", "--local-workers 3 --shared-storage"] {
            assert!(run(how) == alone, "{more} {how}");
        }
    }
}

#[test]
fn a_link_that_only_the_held_out_baskets_have_gives_no_hit() {
    let rng = &mut Rng::with_seed(2);
    let folder = sales(|day| partners(rng.usize(..40), if day < 27 { 0 } else { 20 }));
    let text = folder.run(&format!("evaluate in.csv {LONG} --time day --limit 1")).ok();
    assert_eq!(rates(&text)[0], 0.0, "{text}");
    for words in [
        "300 baskets of 28 April 2024 to 30 April",
        "2,700 other",
        "300 baskets of 25 April",
        "not clearly better",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
}

#[test]
fn a_pair_that_needs_its_held_out_basket_to_be_a_rule_gives_no_hit() {
    let pairs = (0..1500).map(|item| line([2 * item, 2 * item + 1]).repeat(3));
    let folder = Folder::with("in.dat", String::from_iter(pairs));
    let rate = |least| rates(&folder.run(&format!("evaluate in.dat --min-count {least}")).ok())[0];
    assert_eq!(rate(3), 0.0);
    assert!(rate(2) > 70.0);
}

#[test]
fn a_long_basket_is_held_out_with_its_few_copies_but_not_with_many() {
    let rate = |baskets: String| {
        rates(&Folder::with("in.dat", baskets).run("evaluate in.dat --min-count 1").ok())[0]
    };
    let orders = (0..1000).map(|order| line([0, 1, 2, 3, 4].map(|it| 5 * order + it)).repeat(2));
    assert_eq!(rate(String::from_iter(orders)), 0.0);
    assert_eq!(rate(line([1, 2, 3, 4, 5]).repeat(1000)), 100.0);
}

#[test]
fn repeated_orders_are_no_more_evidence_and_a_loss_is_called_one() {
    let margin = |copies: usize| {
        let basket =
            |order: usize| line([0, 1, 2, 3, 4].map(|it| 100 + 5 * order + it)).repeat(copies);
        let linked = |order: usize| {
            line([1, 2, 3, 4, 5].map(|it| it + order % 8 * 5).into_iter().chain([9000 + order]))
                .repeat(copies)
        };
        let baskets = String::from_iter((0..1000).map(basket).chain((0..1000).map(linked)));
        let text = Folder::with("in.dat", baskets).run("evaluate in.dat --min-count 9").ok();
        text.split_once("± ").unwrap().1.split(' ').next().unwrap().parse::<f64>().unwrap()
    };
    assert!(margin(4) > 0.7 * margin(1));
    let run = sales(|day| [1, 2 + day]).run(&format!("evaluate in.csv {LONG} --min-count 900"));
    assert!(run.ok().contains("are worse than"));
}

#[test]
fn saved_rules_have_the_counts_of_all_baskets_and_need_their_customers() {
    let rng = &mut Rng::with_seed(3);
    let folder = sales(|_| partners(rng.usize(..40), rng.usize(..9)));
    for format in ["csv", "tsv", "jsonl", "parquet"] {
        folder
            .run(&format!(
                "evaluate in.csv {LONG} --customer who --min-customers 8 --save r.{format}"
            ))
            .ok();
        let offers = |rules: &str| folder.run(&format!("recommend {rules} in.csv {LONG}")).ok();
        assert!(offers(&format!("r.{format}")) == offers("r.csv"), "{format}");
    }
    let mined = folder.run(&format!(
        "rules in.csv {LONG} --customer who --min-customers 8 --min-count 3 --min-confidence 0"
    ));
    let without_last = |text: String| {
        BTreeSet::from_iter(text.lines().map(|it| it.rsplit_once(',').unwrap().0.replace('"', "")))
    };
    let saved = without_last(folder.read("r.csv"));
    assert!(saved.len() > 200 && saved == without_last(mined.ok()));
}

#[test]
fn what_cannot_be_evaluated_is_refused() {
    let folder = sales(|_| [1, 2]);
    let run = |options: &str| folder.run(&format!("evaluate in.csv {LONG} {options}"));
    run("--by who").fails(2, &["--by"]);
    folder.write("kinds.csv", "item,kind\np1,a\np2,b\n");
    run("--time day --catalog kinds.csv --where kind=a").fails(2, &["--time", "catalog"]);
    run("--time day --where day<2024-04-03").fails(2, &["three days"]);
    run("--where id<50").fails(2, &["too few baskets"]);
    run("--save in.csv").fails(2, &["would replace"]);
    run("--save rules.xlsx").fails(2, &["Parquet"]);
}

const RULES: &str = "antecedent,consequent,count,consequent_count,confidence,lift,score
{a},{b},8,20,0.8,4,1
{a},{c},5,50,0.5,1,2
{d},{e},5,40,0.5,1.25,3
{d},{=f},5,40,0.5,1.25,3
{d},\"{a,g}\",5,90,0.5,0.5,0
";

fn offers(options: &str) -> String {
    let folder = Folder::with("rules.csv", RULES);
    folder.write("in.txt", "{a}{c}");
    let text = folder.run(&format!("recommend rules.csv in.txt {options}")).ok();
    let cells = text.lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
    Vec::from_iter(cells.map(|cells| format!("{}{}", &cells[0][7..], cells[2]))).join(" ")
}

#[test]
fn a_score_ranks_the_rules_and_best_sellers_come_after_them() {
    assert_eq!(offers(""), "1c 1b");
    assert_eq!(offers("--sort confidence"), "1b 1c");
    assert_eq!(offers("--fill"), "1c 1b 1'=f 2'=f 2e 2b");
    assert_eq!(offers("--fill --exclude c --exclude =*"), "1b 1e 2e 2b");
}

#[test]
fn parquet_and_xlsx_hold_the_suggestions_of_csv() {
    let folder = Folder::with("rules.csv", RULES);
    folder.write("in.txt", "{a}{c}".repeat(7000));
    let read = |name: &str, threads: u8| {
        folder
            .run(&format!("recommend rules.csv in.txt --fill -o {name} --threads {threads}"))
            .ok();
        let table = cobasket_input::read_table(&folder.path(name), &Default::default()).unwrap();
        let plain = |cell: &String| {
            cell.parse::<f64>().map_or_else(
                |_| cell.replace(['"', '\'', '[', ']', '{', '}'], ""),
                |it| it.to_string(),
            )
        };
        let rows = Vec::from_iter(
            table.rows.iter().map(|row| Vec::from_iter(row.cells.iter().map(plain))),
        );
        ((table.columns, rows), std::fs::read(folder.path(name)).unwrap())
    };
    let (csv, parquet) = (read("out.csv", 2).0, read("out.parquet", 1));
    assert_eq!(csv.1[3], ["in.txt#2", "1", "=f", "", "=f", "40", "0.4", "1"]);
    assert!(parquet.0 == csv && read("out.xlsx", 2).0 == csv && read("out.parquet", 3) == parquet);
}
