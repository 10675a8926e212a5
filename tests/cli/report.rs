//! What the HTML report holds. tests/browser checks how it behaves.

use serde_json::{Value, json};

use crate::support::{Folder, line};

/// This run has more results than a page lists.
const MANY: &str = "rules many.dat --min-count 2 --min-confidence 20%";

fn shop() -> Folder {
    Folder::with("baskets.txt", "{a,b}{a,b}{a,b,c}{a}{c}")
}

fn many() -> Folder {
    let mut rng = fastrand::Rng::with_seed(1);
    let baskets: String = (0..60).map(|_| line((0..10).filter(|_| rng.u8(..10) < 7))).collect();
    Folder::with("many.dat", baskets)
}

/// Bread goes with jam in the north, and with ham in the south. The kiosk has one basket.
fn chain() -> Folder {
    let sales = [
        ("north", "jam", 8),
        ("north", "ham", 2),
        ("south", "jam", 2),
        ("south", "ham", 8),
        ("kiosk", "gum", 1),
    ];
    let rows: String = (sales.into_iter())
        .flat_map(|(store, topping, baskets)| vec![(store, topping); baskets])
        .enumerate()
        .map(|(id, (store, topping))| format!("{id},{store},bread\n{id},{store},{topping}\n"))
        .collect();
    Folder::with("sales.csv", format!("id,store,item\n{rows}"))
}

fn page(folder: &Folder, args: &str) -> String {
    folder.run(&format!("{args} --format html")).ok()
}

pub fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"<script type="application/json" id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn report(folder: &Folder, args: &str) -> Value {
    data_of(&page(folder, args))
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn sum(list: &Value, field: usize) -> u64 {
    each(list).map(|entry| entry[field].as_u64().unwrap()).sum()
}

/// The listed rules, each as JSON Lines would have it.
fn rules(report: &Value) -> Vec<Value> {
    let label = |place: &Value| report["labels"][place.as_u64().unwrap() as usize].clone();
    let rule = |row: &Value| {
        let side = |field: usize| each(&row[field]).map(label).collect::<Value>();
        let mut rule = json!({"antecedent": side(1), "consequent": side(2)});
        for (name, number) in each(&report["columns"]).zip(each(&row[4])) {
            rule[name.as_str().unwrap()] = number.clone();
        }
        rule
    };
    each(&report["rows"]).map(rule).collect()
}

fn json_lines(folder: &Folder, args: &str) -> Vec<Value> {
    let lines = folder.run(&format!("{args} --format jsonl")).ok();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_small_answer_is_listed_whole_with_the_facts_of_its_run() {
    let (folder, args) = (shop(), "rules baskets.txt --min-count 2 --sort jaccard --exclude c");
    folder.run(&format!("{args} -o report.html")).ok();
    let report = data_of(&folder.read("report.html"));
    assert_eq!(rules(&report), json_lines(&folder, &format!("{args} --measures jaccard")));
    assert_eq!(report["commonest_items"], json!([["a", 4], ["b", 3]]));
    assert_eq!([&report["baskets"], &report["found"]], [5, 2]);
    assert_eq!(
        json!(report["run"].as_array().unwrap()[1..]),
        json!([
            ["Items left out", "c"],
            ["Minimum count", "2 baskets"],
            ["Minimum confidence", "50%"]
        ])
    );
}

#[test]
fn a_large_answer_lists_the_best_and_the_commonest_and_plots_all() {
    let folder = many();
    let (report, all) =
        (report(&folder, MANY), json_lines(&folder, &format!("{MANY} --sort lift")));
    let listed = rules(&report);
    assert!(listed.len() < all.len());
    assert_eq!(listed[..10_000], all[..10_000]);
    assert_eq!(sum(&report["cells"], 1), all.len() as u64);
    assert!(listed.contains(all.iter().max_by_key(|rule| rule["count"].as_u64()).unwrap()));
}

#[test]
fn the_bytes_do_not_depend_on_threads_or_workers() {
    let folder = many();
    let alone = page(&folder, &format!("{MANY} --threads 1"));
    assert!(alone == page(&folder, &format!("{MANY} --threads 3 --local-workers 2")));
}

#[test]
fn a_dot_has_the_geometric_mean_of_its_lifts() {
    // These eight rules have the same support and confidence.
    let folder = Folder::with("baskets.txt", "{a,b}{c,d}{e,g,h}{g,h}{f,g,h}{}{}{}");
    let report = report(&folder, "rules baskets.txt --max-length 2 --max count=1");
    let lifts: Vec<f64> = rules(&report).iter().map(|it| it["lift"].as_f64().unwrap()).collect();
    assert_eq!(lifts, [[8.0; 4], [8.0 / 3.0; 4]].concat());
    assert_eq!(report["cells"][0][1], 8);
    assert!((report["cells"][0][2].as_f64().unwrap() - (64.0_f64 / 3.0).sqrt()).abs() < 1e-6);
}

#[test]
fn a_limit_holds_for_the_plot_too() {
    let report = report(&shop(), "rules baskets.txt --min-confidence 0 --limit 3");
    assert_eq!(report["found"], 12);
    assert_eq!((rules(&report).len(), sum(&report["cells"], 1)), (3, 3));
}

#[test]
fn itemsets_are_counted_by_size_and_not_plotted() {
    let report = report(&shop(), "itemsets baskets.txt");
    assert_eq!(report["lengths"], json!([[1, 3], [2, 3], [3, 1]]));
    assert_eq!(report["grid"], Value::Null);
}

#[test]
fn each_group_shows_what_is_special_to_it() {
    let args = "rules sales.csv --basket id --item item --by store --min-support 50%";
    let report = report(&chain(), args);
    let listed = rules(&report);
    let special = |group: &Value| {
        let rule = &listed[group["special"][0].as_u64().unwrap() as usize];
        json!([group["name"], rule["consequent"], rule["count"], rule["chain_antecedent_count"]])
    };
    assert_eq!(
        each(&report["groups"]).map(special).collect::<Value>(),
        json!([["north", ["jam"], 8, 21], ["south", ["ham"], 8, 21]])
    );
    assert_eq!(report["small_groups"], json!([["kiosk", 1]]));
}

#[test]
fn labels_cannot_end_the_data_or_stand_for_a_placeholder() {
    let labels = ["<!--<script>", "</script>", "a\u{2028}\"b", "{{scripts}}"];
    let folder = Folder::with("baskets.jsonl", json!(labels).to_string());
    let page = page(&folder, "itemsets baskets.jsonl");
    assert_eq!(data_of(&page)["commonest_items"], json!(labels.map(|label| (label, 1))));
    assert_eq!(page.matches("<script").count(), 2);
    assert!(page.contains(r#""Content-Security-Policy" content="default-src 'none';"#));
}

fn fact(report: &Value, heading: &str) -> String {
    let fact = each(&report["run"]).find(|fact| fact[0] == heading);
    fact.unwrap()[1].as_str().unwrap().to_owned()
}

#[test]
fn sums_of_degrees_are_given_in_baskets() {
    let folder = Folder::with("tastes.csv", include_str!("../../examples/tastes.csv"));
    let args = "rules tastes.csv --t-norm product --min-support 25%";
    let report = report(&folder, args);
    assert_eq!(rules(&report), json_lines(&folder, &format!("{args} --sort lift")));
    assert_eq!(report["commonest_items"], json!([["blues", 2.6], ["jazz", 2.5], ["metal", 2.0]]));
    assert_eq!([&report["grid"]["least_support"], &report["grid"]["most_support"]], [0.25, 0.52]);
    assert_eq!(fact(&report, "Minimum count"), "1.25, as a sum of degrees");
    assert!(fact(&report, "T-norm").starts_with("product: "));
}

#[test]
fn the_rules_that_lack_interest_are_counted() {
    let folder = Folder::with("members.csv", include_str!("../../examples/members.csv"));
    for options in ["", "--closed", "--limit 3 --min-lift 2", "--consequent plan=*"] {
        let args = format!("rules members.csv --layout table --min-count 2 {options}");
        let [some, all] =
            ["1.1", "0"].map(|it| report(&folder, &format!("{args} --min-interest {it}")));
        let dropped = all["found"].as_u64().unwrap() - some["found"].as_u64().unwrap();
        assert!(dropped > 1);
        assert_eq!([&some["uninteresting"], &all["uninteresting"]], [dropped, 0], "{options}");
        assert!(fact(&some, "Minimum interest").contains(&format!("dropped {dropped} rules")));
    }
}

#[test]
fn an_answer_that_interest_emptied_says_so() {
    let folder = Folder::with("members.csv", include_str!("../../examples/members.csv"));
    let args = "rules members.csv --layout table --min-count 3 --min-length 3 --min-confidence 1";
    let run = folder.run(&format!("{args} --consequent-from plan=daytime --format html"));
    run.says(&["found 0 rules", "try: --min-interest 0"]);
    assert_eq!(data_of(&run.ok())["uninteresting"], 1);
}

#[test]
fn a_range_is_placed_among_the_values_of_its_column() {
    let folder = Folder::with("t.csv", "x,y\n1,1\n2,2\n3,3\n4,4\n,5\n");
    let args = "itemsets t.csv --cuts x=2,4 --max-range-support 60% --exclude y=* --exclude x=1";
    let scales = &report(&folder, args)["scales"];
    let place =
        |it: &Value| json!([it["label"], it["corners"][0], it["corners"][3], it["is_merged"]]);
    assert_eq!(
        each(scales).flat_map(|scale| each(&scale["items"])).map(place).collect::<Value>(),
        json!([
            ["x=[2,3]", 1.0, 3.0, false],
            ["x=4", 3.0, 4.0, false],
            ["x=[1,3]", 0.0, 3.0, true],
            ["x=[2,4]", 1.0, 4.0, true]
        ])
    );
}

#[test]
fn no_rule_of_any_length_among_unrelated_items_is_a_finding() {
    let mut rng = fastrand::Rng::with_seed(1);
    let baskets: String = (0..5000).map(|_| line((0..30).filter(|_| rng.u8(..5) == 0))).collect();
    let report = report(&Folder::with("in.dat", baskets), "rules in.dat --min-count 5");
    assert!(report["found"].as_u64() > Some(1000));
    assert_eq!(report["findings"], json!([[], [], []]));
}

#[test]
fn a_heading_says_if_only_special_pairs_or_two_groups_are_covered() {
    let sales = "sales.csv --basket id --item item --by store";
    let title = &report(&chain(), &format!("pairs {sales}"))["title"];
    assert_eq!(title, "What sells together in one store especially");
    let changes = report(&chain(), &format!("compare {sales} --from north --to south"));
    assert_eq!(changes["commonest_items"], json!([]));
}
