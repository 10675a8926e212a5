//! The sheets of a workbook that are for people.

use cobasket_input::{ReadOptions, read_table};

use crate::support::Folder;

fn sheet(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    let options = ReadOptions { sheet: Some(name.to_owned()), ..ReadOptions::default() };
    let table = read_table(&folder.path("out.xlsx"), &options).unwrap();
    [table.columns].into_iter().chain(table.rows.into_iter().map(|row| row.cells)).collect()
}

#[test]
fn the_findings_are_best_first_under_plain_headings_after_the_data() {
    let basket = |(id, items): (usize, &str)| {
        String::from_iter(items.split(' ').map(|it| format!("{id},7,2024-03-0{},{it}\n", id + 1)))
    };
    let baskets =
        ["=1+1 tea jam", "=1+1 tea jam", "tea oats", "tea oats", "oats"].into_iter().enumerate();
    let folder = Folder::with(
        "in.csv",
        format!("id,store_id,day,item\n{}", String::from_iter(baskets.map(basket))),
    );
    folder
        .run("rules in.csv --basket id --item item --time day --consequent-from jam -o out.xlsx")
        .ok();
    assert_eq!(sheet(&folder, "1")[0][..3], ["antecedent", "consequent", "count"]);
    assert_eq!(
        sheet(&folder, "Findings"),
        [
            ["Baskets with", "Also have", "Baskets", "Support", "Confidence", "Lift"],
            ["=1+1", "jam", "2", "0.4", "1", "2.5"],
            ["=1+1 + tea", "jam", "2", "0.4", "1", "2.5"],
            ["tea", "jam", "2", "0.4", "0.5", "1.25"],
        ]
    );
    let method = sheet(&folder, "Method");
    for fact in
        [["Period", "1 March 2024 to 5 March 2024"], ["Findings", "3 rules, best first by lift"]]
    {
        assert!(method.contains(&fact.map(String::from).into()), "{method:?}");
    }
    folder.run("pairs in.csv --basket id --item item --all --by store_id -o out.xlsx").ok();
    assert_eq!(sheet(&folder, "Findings")[0][..4], ["Store", "Item", "Bought with", "Baskets"]);
    let path = folder.path("in.csv");
    folder
        .run(&format!(
            "pairs {} --basket id --item item --all --by @file -o out.xlsx",
            path.display()
        ))
        .ok();
    assert_eq!(sheet(&folder, "Findings")[1][0], "in.csv");
}
