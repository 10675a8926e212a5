//! `--customer` and `--value`, in files as people save them.

use super::{assert_figures, names, rows};
use crate::support::Folder;

const LONG: &str = "itemsets in.csv --basket receipt --item product --min-count 1";

#[test]
fn money_is_exact_and_an_item_s_lines_add_up() {
    let lines = [
        "1;tea;3;0,1",
        "1;tea;-1;0,1",
        "1;jam;1;\"1.000,0001 €\"",
        "1;;1;5",
        "2;tea;1;",
        "2;jam;2;(0,35)",
    ];
    let folder = Folder::with("in.csv", format!("receipt;product;n;price\n{}\n", lines.join("\n")));
    let found = rows(&folder, &format!("{LONG} --value n*price"));
    assert_figures(&found, "tea", &[("value", 0.2)], 0.);
    assert_figures(&found, "jam,tea", &[("value", 999.5001), ("basket-value", 502.25005)], 0.);
    assert_eq!(names(&rows(&folder, &format!("{LONG} --value n*price --max value=0.2"))), ["tea"]);
}

#[test]
fn one_household_s_list_is_left_out() {
    let baskets = (0..12)
        .map(|it| (format!("c{}", it % 6), ["gin", "tonic"]))
        .chain((0..20).map(|_| ("c1".to_owned(), ["pills", "prunes"])));
    let lines = baskets
        .enumerate()
        .flat_map(|(receipt, (who, items))| items.map(|it| format!("{receipt},{who},{it}\n")));
    let folder =
        Folder::with("in.csv", "receipt,who,product\n".to_owned() + &String::from_iter(lines));
    let command = "rules in.csv --basket receipt --item product --customer who";
    let found = rows(&folder, command);
    assert_eq!(names(&found), ["tonic>gin", "gin>tonic"]);
    assert_figures(&found, "gin>tonic", &[("customers", 6.)], 0.);
    folder.run(command).says(&["6 customers", "left out 2 rules with fewer than 5 customers"]);
    assert_eq!(folder.run(&format!("{command} --count-only")).ok(), "2\n");
    assert_eq!(rows(&folder, &format!("{command} --top 1")).len(), 2);
    assert_eq!(rows(&folder, &format!("{command} --min-customers 1")).len(), 4);
}

#[test]
fn a_row_that_is_a_basket_has_a_customer_and_a_total() {
    let folder = Folder::with(
        "list.csv",
        "who,items,paid\n7,tea;jam,3.5\n7.0,tea,1\n,tea;jam,4\nNULL,tea,\n8,jam,2\n",
    );
    folder.write("hot.csv", "who,tea,jam,paid\n7,1,1,3.5\n7.0,1,0,1\n,1,1,4\nNULL,1,0,\n8,0,1,2\n");
    for file in ["list.csv --items items", "hot.csv --layout one-hot", "hot.csv"] {
        let command = format!("itemsets {file} --customer who --value paid --min-customers 1");
        let found = rows(&folder, &command);
        assert_figures(&found, "tea", &[("customers", 1.), ("basket-value", 2.125)], 0.);
        assert_figures(&found, "jam", &[("customers", 2.)], 0.);
        assert!(found.len() == 3 && found[0].get("value").is_none());
        folder.run(&command).says(&["no customer is named in 2 baskets"]);
        folder.run(&format!("{command} --sort value")).fails(2, &["basket-value"]);
    }
}

#[test]
fn a_bad_cell_is_named() {
    for (row, words) in [
        (
            "2,a,jam,free",
            &["line 3", "\"free\" in column paid is no amount", "--where 'paid!=free'"][..],
        ),
        ("2,a,jam,1e12", &["line 3", "more than 100,000,000,000"]),
        ("2,1.23457E+15,jam,1", &["line 3", "an id that a spreadsheet spoilt"]),
        ("1,b,jam,1", &["the basket key \"1\" has rows of two customers"]),
    ] {
        let folder =
            Folder::with("in.csv", format!("receipt,who,product,paid\n1,a,tea,2.5\n{row}\n"));
        folder.run(&format!("{LONG} --customer who --value paid")).fails(2, words);
    }
}

#[test]
fn inspect_and_the_advice_propose_both_but_not_a_total_that_each_row_repeats() {
    let line = |row: usize| {
        let (receipt, product) = (row / 3, ["tea", "jam", "oats", "gin", "figs"][row % 5]);
        format!(
            "{},{product},{},{}.5,{receipt}.25,{}\n",
            100 + receipt,
            1 + row % 2,
            row % 5,
            receipt % 9
        )
    };
    let header = "InvoiceNo,Description,Quantity,UnitPrice,Amount,CustomerID\n";
    let folder = Folder::with("in.csv", header.to_owned() + &String::from_iter((0..300).map(line)));
    let options = "--customer CustomerID --value 'Quantity*UnitPrice'";
    folder.run("pairs in.csv").fails(2, &[&format!("add: {options}")]);
    let report = folder.run("inspect in.csv --basket InvoiceNo --item Description").ok();
    assert!(
        report.contains(&format!(
            "cobasket pairs in.csv --basket InvoiceNo --item Description {options}\n"
        )),
        "{report}"
    );
}

#[test]
fn the_advice_shows_no_customer_or_value_among_the_items() {
    let line = |row: usize| {
        format!("{},{},{},1.5\n", 100 + row / 2, ["tea", "jam", "oats"][row % 3], row / 2 % 7)
    };
    let folder = Folder::with(
        "in.csv",
        "receipt,product,who,paid\n".to_owned() + &String::from_iter((0..300).map(line)),
    );
    folder.run("pairs in.csv --customer who --value paid").fails(2, &["{tea, jam}"]);
}

#[test]
fn one_id_for_most_baskets_is_one_customer_in_any_memory() {
    let line = |row: usize| {
        let who = if row % 10 < 2 { row / 10 % 900 } else { 9999 };
        format!("{},{who},{}\n", row / 2, ["tea", "jam"][row % 2])
    };
    let folder = Folder::with(
        "in.csv",
        "receipt,who,product\n".to_owned() + &String::from_iter((0..20_000).map(line)),
    );
    for options in ["", "--spill-above 1KiB", "--spill-above 1KiB --local-workers 2"] {
        let found = rows(&folder, &format!("{LONG} --customer who {options}"));
        assert_figures(&found, "jam,tea", &[("count", 10_000.), ("customers", 901.)], 0.);
    }
}

#[test]
fn money_is_read_with_any_currency() {
    let amounts =
        ["12,-", "R$ 1,50", "-1,50 zł", "2,5 kr.", "EUR 1.000,25", "(Rs.4)", "₹3", " $ -  ", "100"];
    let line = |(row, amount): (usize, &&str)| format!("{};i{row};{amount}\n", row / 2);
    let lines = String::from_iter(amounts.iter().enumerate().map(line));
    let folder = Folder::with("in.csv", format!("receipt;product;paid\n{lines}"));
    let found = rows(&folder, &format!("{LONG} --value paid"));
    for (row, value) in [12., 1.5, -1.5, 2.5, 1000.25, -4., 3., 0., 100.].into_iter().enumerate() {
        assert_figures(&found, &format!("i{row}"), &[("value", value)], 0.);
    }
    folder.run(&format!("{LONG} --value paid --decimal point")).fails(2, &["another decimal mark"]);
    for [large, small] in [["1.299,-", "12,-"], ["1.299 EUR", "12,00 EUR"]] {
        folder.write("in.csv", format!("receipt;product;paid\n1;tea;{large}\n1;jam;{small}\n"));
        assert_figures(
            &rows(&folder, &format!("{LONG} --value paid")),
            "jam,tea",
            &[("value", 1311.)],
            0.,
        );
    }
    for amount in ["1.5k", "3 FOR 2", "2 kg", "5 PCS", "75¢"] {
        folder.write("in.csv", format!("receipt;product;paid\n1;tea;2\n1;jam;{amount}\n"));
        folder.run(&format!("{LONG} --value paid")).fails(2, &["no amount of money"]);
    }
}

#[test]
fn a_web_shop_s_first_rows_give_the_customer_but_no_value() {
    let order = |it: usize| format!("{it},c{},bag,{it}.5,{it}.5\n{it},,tea,,{it}.5\n", it / 2);
    let lines = String::from_iter((0..10).map(order)) + "10,,tea,1,1\n";
    let folder = Folder::with("in.csv", format!("receipt,who,product,first,each\n{lines}"));
    let command = format!("{LONG} --customer who --where product!=bag");
    folder.run(&command).fails(2, &["--fill-down"]);
    assert_figures(
        &rows(&folder, &format!("{command} --fill-down")),
        "tea",
        &[("customers", 5.)],
        0.,
    );
    folder.run(&format!("{command} --fill-down")).says(&["no customer is named in 1 basket;"]);
    for column in ["first", "each"] {
        folder.run(&format!("{LONG} --value {column}")).fails(2, &["one amount for each basket"]);
    }
    let order = |it: usize| format!("{it},bag,{it}.5\n,tea,{it}.5\n");
    folder.write(
        "in.csv",
        format!("receipt,product,total\n{}", String::from_iter((0..10).map(order))),
    );
    folder.run(&format!("{LONG} --fill-down --value total")).fails(2, &["one amount for each"]);
}
