//! Random rules and baskets, against trying every rule on every basket.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use cobasket_input::{NamedReader, ReadOptions};
use cobasket_output::Format;
use cobasket_recommend::{Order, Recommender, SavedRules, Style};
use fastrand::Rng;
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};

type Set = BTreeSet<String>;

struct Rule {
    sides: [Set; 2],
    /// Count, confidence and lift.
    measures: [f64; 3],
}

/// Low numbers are the likeliest, so that rules match.
fn set(rng: &mut Rng, items: usize, length: usize) -> Set {
    let mut item = || (rng.f64().powi(3) * items as f64) as usize;
    (0..length).map(|_| format!("é,\"{}", item())).collect()
}

/// Measures have few values, so that there are ties.
fn rule(rng: &mut Rng, items: usize) -> Rule {
    let lengths = [rng.usize(1..5), rng.usize(1..4)];
    Rule {
        sides: lengths.map(|length| set(rng, items, length)),
        measures: [1.0, 4.0, 2.0].map(|divisor| f64::from(rng.u8(1..5)) / divisor),
    }
}

fn write_json(rules: &[Rule], path: &Path) {
    let lines = rules.iter().map(|Rule { sides: [a, c], measures: [count, confidence, lift] }| {
        json!({"antecedent": a, "consequent": c, "count": count, "confidence": confidence, "lift": lift})
    });
    fs::write(path, lines.map(|line| format!("{line}\n")).collect::<String>()).unwrap();
}

fn write_parquet(rules: &[Rule], path: &Path) {
    let list = "(LIST) { repeated group list { required binary element (STRING); } }";
    let schema = parse_message_type(&format!(
        "message rules {{ required group antecedent {list} required group consequent {list} \
         required double count; required double confidence; required double lift; }}"
    ));
    let (file, schema) = (File::create(path).unwrap(), Arc::new(schema.unwrap()));
    let mut file = SerializedFileWriter::new(file, schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for side in 0..2 {
        let labels = rules.iter().flat_map(|rule| rule.sides[side].iter().enumerate());
        let (repetition, values): (Vec<i16>, Vec<ByteArray>) =
            labels.map(|(place, label)| (i16::from(place > 0), label.as_str().into())).unzip();
        let mut column = group.next_column().unwrap().unwrap();
        let (writer, definition) = (column.typed::<ByteArrayType>(), vec![1; values.len()]);
        writer.write_batch(&values, Some(&definition), Some(&repetition)).unwrap();
        column.close().unwrap();
    }
    for measure in 0..3 {
        let values: Vec<f64> = rules.iter().map(|rule| rule.measures[measure]).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<DoubleType>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
}

fn expected(rules: &mut [Rule], baskets: &[Set], order: Order, limit: usize) -> Vec<Value> {
    let priority = if order == Order::Lift { [2, 1, 0] } else { [1, 2, 0] };
    let key = |rule: &Rule| (priority.map(|measure| -rule.measures[measure]), rule.sides.clone());
    rules.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
    let mut rows = Vec::new();
    for (id, basket) in baskets.iter().enumerate() {
        let mut seen = basket.clone();
        let matching = rules.iter().filter(|rule| rule.sides[0].is_subset(basket));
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

#[test]
fn the_trie_agrees_with_a_scan() {
    let folder = tempfile::tempdir().unwrap();
    let [rules_file, baskets_file] = ["rules", "baskets"].map(|name| folder.path().join(name));
    let mut suggestions = 0;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        // With few items each has its own trie; with many, most share one.
        let items = [5, 20, 400][rng.usize(..3)];
        let mut rules: Vec<Rule> = (0..rng.usize(1..400)).map(|_| rule(rng, items)).collect();
        let lengths: Vec<usize> = (0..30).map(|_| rng.usize(..items.min(80))).collect();
        let baskets: Vec<Set> = lengths.iter().map(|&length| set(rng, items, length)).collect();
        let order = if rng.bool() { Order::Confidence } else { Order::Lift };
        let limit = [1, 2, 3, 1000][rng.usize(..4)];

        [write_json, write_parquet][rng.usize(..2)](&rules, &rules_file);
        let records = baskets.iter().enumerate().map(|(id, list)| json!({"id": id, "list": list}));
        fs::write(&baskets_file, Value::from_iter(records).to_string()).unwrap();

        let recommender = Recommender::new(SavedRules::read(&rules_file, order).unwrap(), None);
        let options = ReadOptions { items: Some("list".to_owned()), ..ReadOptions::default() };
        let reader = NamedReader::open(std::slice::from_ref(&baskets_file), &options, None);
        let style =
            Style { format: Format::Jsonl, limit, has_groups: false, table_rows: 0, width: None };
        let mut text = Vec::new();
        let tally = recommender.unwrap().write(&mut reader.unwrap(), style, &mut text).unwrap();

        let found = serde_json::Deserializer::from_slice(&text).into_iter();
        let found: Vec<Value> = found.map(Result::unwrap).collect();
        assert_eq!(found, expected(&mut rules, &baskets, order, limit), "seed {seed}");
        assert_eq!((tally.baskets, tally.suggestions), (30, found.len() as u64));
        suggestions += found.len();
    }
    assert!(suggestions > 3000);
}
