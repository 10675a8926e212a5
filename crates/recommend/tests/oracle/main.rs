//! Random rules and baskets, against trying every rule on every basket.

mod saving;

use std::collections::BTreeSet;
use std::fs;

use cobasket_input::{Catalog, CatalogOptions, Layout, NamedReader, ReadOptions};
use cobasket_output::Format;
use cobasket_recommend::{Order, Recommender, SavedRules, Style};
use fastrand::Rng;
use saving::{write_json, write_parquet};
use serde_json::{Value, json};

type Set = BTreeSet<String>;

struct Rule {
    sides: [Set; 2],
    /// Count, confidence and lift.
    measures: [f64; 3],
}

/// What a basket holds, and the further items that must not be suggested to it.
#[derive(Default)]
struct Basket {
    held: Set,
    barred: Set,
}

/// Low numbers are the likeliest, so that rules match.
fn set(rng: &mut Rng, items: usize, length: usize) -> Set {
    let mut item = || (rng.f64().powi(3) * items as f64) as usize;
    (0..length).map(|_| format!("é,\"{}", item())).collect()
}

/// Measures have few values, so that there are ties.
fn rules(rng: &mut Rng, set: impl Fn(&mut Rng, usize) -> Set) -> Vec<Rule> {
    let rule = |rng: &mut Rng| Rule {
        sides: [rng.usize(1..5), rng.usize(1..4)].map(|length| set(rng, length)),
        measures: [1.0, 4.0, 2.0].map(|divisor| f64::from(rng.u8(1..5)) / divisor),
    };
    (0..rng.usize(1..400)).map(|_| rule(rng)).collect()
}

fn some_of(rng: &mut Rng, labels: &[String], length: usize) -> Set {
    (0..length).map(|_| labels[rng.usize(..labels.len())].clone()).collect()
}

fn expected(rules: &mut [Rule], baskets: &[Basket], order: Order, limit: usize) -> Vec<Value> {
    let priority = if order == Order::Lift { [2, 1, 0] } else { [1, 2, 0] };
    let key = |rule: &Rule| (priority.map(|measure| -rule.measures[measure]), rule.sides.clone());
    rules.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
    let mut rows = Vec::new();
    for (id, basket) in baskets.iter().enumerate() {
        let mut seen = &basket.held | &basket.barred;
        let matching = rules.iter().filter(|rule| rule.sides[0].is_subset(&basket.held));
        let offers = matching.flat_map(|rule| rule.sides[1].iter().map(move |item| (rule, item)));
        let fresh = offers.filter(|(_, item)| seen.insert(item.to_string())).take(limit);
        rows.extend(fresh.zip(1..).map(|((rule, item), rank)| {
            let ([antecedent, consequent], [count, confidence, lift]) =
                (&rule.sides, rule.measures);
            json!({
                "basket": id.to_string(), "rank": rank, "item": item,
                "antecedent": antecedent, "consequent": consequent,
                "count": count as u64, "confidence": confidence, "lift": lift,
            })
        }));
    }
    rows
}

/// One random question: `file` spells `baskets`, each with its place as its id.
struct Case {
    rules: Vec<Rule>,
    baskets: Vec<Basket>,
    file: String,
    options: ReadOptions,
    /// A CSV file with the levels `shelf` and `aisle`.
    catalog: Option<String>,
}

fn compare(draw: impl Fn(&mut Rng) -> Case) {
    let folder = tempfile::tempdir().unwrap();
    let [rules_file, baskets_file, catalog_file] =
        ["rules", "baskets", "catalog"].map(|name| folder.path().join(name));
    let mut suggestions = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let Case { mut rules, baskets, file, options, catalog } = draw(rng);
        let order = if rng.bool() { Order::Confidence } else { Order::Lift };
        let limit = [1, 2, 3, 1000][rng.usize(..4)];

        [write_json, write_parquet][rng.usize(..2)](&rules, &rules_file);
        fs::write(&baskets_file, file).unwrap();
        let catalog = catalog.and_then(|text| {
            fs::write(&catalog_file, text).unwrap();
            let (catalog, levels) = (Some((&catalog_file).into()), vec!["shelf,aisle".to_owned()]);
            Catalog::open(
                &CatalogOptions { catalog, levels, ..Default::default() },
                &mut options.clone(),
            )
            .unwrap()
        });

        let files = std::slice::from_ref(&baskets_file);
        let reader = &mut NamedReader::open(files, &options, Some("id")).unwrap();
        let saved = SavedRules::read(&rules_file, Some(order), false).unwrap();
        let recommender = Recommender::new(saved, catalog, reader).unwrap();
        let style =
            Style { format: Format::Jsonl, limit, has_groups: false, table_rows: 0, width: None };
        let mut text = Vec::new();
        let totals = recommender.write(reader, style, &mut text).unwrap();

        let found = serde_json::Deserializer::from_slice(&text).into_iter();
        let found: Vec<Value> = found.map(Result::unwrap).collect();
        assert_eq!(found, expected(&mut rules, &baskets, order, limit), "seed {seed}");
        assert_eq!(
            (totals.baskets, totals.suggestions),
            (baskets.len() as u64, found.len() as u64)
        );
        suggestions += found.len();
    }
    assert!(suggestions > 1000, "{suggestions}");
}

fn of_lists(rules: Vec<Rule>, lists: Vec<Set>) -> Case {
    let records = lists.iter().enumerate().map(|(id, list)| json!({"id": id, "list": list}));
    Case {
        rules,
        file: Value::from_iter(records).to_string(),
        baskets: lists.into_iter().map(|held| Basket { held, ..Basket::default() }).collect(),
        options: ReadOptions { items: Some("list".to_owned()), ..ReadOptions::default() },
        catalog: None,
    }
}

#[test]
fn the_trie_agrees_with_a_scan() {
    compare(|rng| {
        // With few items each has its own trie; with many, most share one.
        let items = [5, 20, 400][rng.usize(..3)];
        let rules = rules(rng, |rng, length| set(rng, items, length));
        let lengths: Vec<usize> = (0..30).map(|_| rng.usize(..items.min(80))).collect();
        of_lists(rules, lengths.iter().map(|&length| set(rng, items, length)).collect())
    });
}

#[test]
fn a_basket_holds_the_ancestors_of_its_products() {
    // The last product is not in the catalog.
    let products: Vec<String> = (0..13).map(|product| format!("p{product}")).collect();
    let places = |product: usize| (product / 2, product / 6);
    let ancestors = |product: usize| {
        [format!("shelf={}", places(product).0), format!("aisle={}", places(product).1)]
    };
    let labels: Vec<String> = (0..12).flat_map(ancestors).chain(products.clone()).collect();
    let rows = (0..12).map(|it| format!("p{it},{},{}\n", places(it).0, places(it).1));
    let catalog = format!("product,shelf,aisle\n{}", rows.collect::<String>());
    compare(|rng| {
        let rules = rules(rng, |rng, length| some_of(rng, &labels, length));
        let lists = (0..30).map(|id| some_of(rng, &products, id % 5)).collect();
        let mut case = of_lists(rules, lists);
        for Basket { held, .. } in &mut case.baskets {
            let own: Vec<usize> = (0..12).filter(|&it| held.contains(&products[it])).collect();
            held.extend(own.into_iter().flat_map(ancestors));
        }
        Case { catalog: Some(catalog.clone()), ..case }
    });
}

#[test]
fn a_row_meets_the_ranges_around_its_numbers_and_needs_no_other_value() {
    const NUMERIC: [&str; 3] = ["x", "x=y", "z"];
    let ends = [-2.0, 0.0, 1.5, 3.0];
    let ranges: Vec<[f64; 2]> =
        (0..4).flat_map(|first| (first..4).map(move |last| [ends[first], ends[last]])).collect();
    let label = |column: &str, &[least, most]: &[f64; 2]| match least < most {
        true => format!("{column}=[{least},{most}]"),
        false => format!("{column}={least}"),
    };
    let words = ["NA", "007", "7"].map(|word| format!("word={word}"));
    let numbers = NUMERIC.iter().flat_map(|column| ranges.iter().map(|ends| label(column, ends)));
    let labels: Vec<String> = numbers.chain(words.clone()).collect();
    compare(|rng| {
        let mut rules = rules(rng, |rng, length| some_of(rng, &labels, length.min(2)));
        // This rule applies to no row, but shows what each column holds.
        rules[0].sides[0].extend(labels.iter().cloned());
        let (mut file, mut baskets) = (format!("id,{},word\n", NUMERIC.join(",")), Vec::new());
        // In a few rows, a column may show no number at all.
        for id in 0..[2, 40][rng.usize(..2)] {
            let (mut basket, mut cells) = (Basket::default(), vec![id.to_string()]);
            for column in NUMERIC {
                let value = f64::from(rng.i8(-5..8)) / 2.0;
                let spellings = [format!("{value}"), format!("{value:.2}"), format!("${value}")];
                let spelling = rng.choice(spellings).filter(|_| rng.u8(..3) > 0);
                for ends in ranges.iter().filter(|_| spelling.is_some()) {
                    let is_met = (ends[0]..=ends[1]).contains(&value);
                    let set = if is_met { &mut basket.held } else { &mut basket.barred };
                    set.insert(label(column, ends));
                }
                cells.push(spelling.unwrap_or_else(|| rng.choice(["", "?", "NA"]).unwrap().into()));
            }
            let word = rng.choice(["", "?", "NA", "007", "7", "other"]).unwrap();
            if !matches!(word, "" | "?") {
                basket.held.insert(format!("word={word}"));
                basket.barred.extend(words.clone());
            }
            file += &format!("{},{word}\n", cells.join(","));
            baskets.push(basket);
        }
        let options = ReadOptions { layout: Some(Layout::Table), ..ReadOptions::default() };
        Case { rules, baskets, file, options, catalog: None }
    });
}
