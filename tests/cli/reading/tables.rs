//! A folder is a table: partitions, Delta's log, and the tables that cannot be read.

use std::fs;

use serde_json::json;

use super::{EACH_ITEM, census, counts};
use crate::support::Folder;
use crate::support::workers::Worker;

/// Ten baskets of tea and milk, in a column `items`.
const PARQUET: &[u8] = include_bytes!(
    "../../fixtures/reading/delta-overwritten/part-00000-bddcf3f1-c2e3-4648-91fd-3ed78b29d080-c000.snappy.parquet"
);

/// The rows 0, 3 and 9, as Delta writes a small deletion vector into its log.
const THREE_ROWS: &str = "^Bg9^0rr910000000000iXQKl0rr91000625c8Xg000932(<@9";

/// A table whose columns are renamed from those of its one file, which has these properties.
fn delta(features: &[&str], file: serde_json::Value) -> Folder {
    let column = |name: &str, stored: &str, id: u32, kind: serde_json::Value| {
        let mapping =
            json!({"delta.columnMapping.id": id, "delta.columnMapping.physicalName": stored});
        json!({"name": name, "type": kind, "nullable": true, "metadata": mapping})
    };
    let list = json!({"type": "array", "elementType": "string", "containsNull": true});
    let fields = [
        column("shop", "col-1", 1, json!("string")),
        column("bought", "items", 2, list),
        column("added", "col-3", 3, json!("string")),
    ];
    let features = [&["columnMapping", "deletionVectors"], features].concat();
    let mut add = json!({"path": "x/a%20b.parquet", "partitionValues": {"col-1": "north"}, "size": PARQUET.len(), "modificationTime": 0, "dataChange": true});
    add.as_object_mut().unwrap().extend(file.as_object().unwrap().clone());
    let actions = [
        json!({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}}),
        json!({"metaData": {
            "id": "1", "format": {"provider": "parquet", "options": {}}, "partitionColumns": ["shop"],
            "schemaString": json!({"type": "struct", "fields": fields}).to_string(),
            "configuration": {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "3"},
        }}),
        json!({"add": add}),
    ];
    let folder = Folder::with("data/t/x/a b.parquet", PARQUET);
    folder.write("data/t/x/old.parquet", PARQUET);
    folder.write(
        "data/t/_delta_log/00000000000000000000.json",
        actions.map(|it| it.to_string()).join("\n"),
    );
    folder
}

#[test]
fn a_delta_table_has_its_current_columns_and_rows_by_any_path() {
    let vector = json!({"storageType": "i", "pathOrInlineDv": THREE_ROWS, "sizeInBytes": 38, "cardinality": 3});
    let folder = delta(&[], json!({"deletionVector": vector}));
    let store = Worker::with(&["--data", folder.path("data").to_str().unwrap()]);
    let on_workers = format!("--workers {} --on-workers", store.address);
    for place in [
        "data",
        "data/t",
        "data/t/x",
        &format!("data/t/x --shared-storage --workers {}", store.address),
        &format!("{on_workers} t"),
        &format!("{on_workers} **/*.parquet"),
    ] {
        let run = folder
            .run(&format!("{EACH_ITEM} {place} --items bought --where shop=north --where added="));
        assert_eq!(census(run), (7, counts("tea=7 milk=7")), "{place}");
    }
    folder.run("itemsets data/t/x/old.parquet").fails(2, &["old.parquet", "no current rows"]);
}

#[test]
fn a_delta_table_that_cannot_be_read_rightly_is_refused() {
    let refusal =
        |folder: Folder, words| folder.run("itemsets data --items bought").fails(2, words);
    refusal(delta(&["fromTheFuture"], json!({})), &["Delta table", "fromTheFuture"]);
    refusal(delta(&[], json!({"path": "gone.parquet"})), &["gone.parquet", "Delta table"]);
    let gap = delta(&[], json!({}));
    gap.write("data/t/_delta_log/00000000000000000002.json", "{\"commitInfo\": {}}");
    refusal(gap, &["Delta table"]);
}

#[test]
fn a_delta_log_leads_no_worker_outside_its_folder() {
    let folder = delta(&[], json!({"path": "../../private.parquet"}));
    folder.write("private.parquet", PARQUET);
    assert_eq!(census(folder.run(&format!("{EACH_ITEM} data --items bought"))).0, 10);
    for (data, glob) in [("data", "t"), ("data/t/x", "*")] {
        let store = Worker::with(&["--data", folder.path(data).to_str().unwrap()]);
        let command =
            format!("itemsets --items bought --workers {} --on-workers {glob}", store.address);
        folder.run(&command).fails(2, &["outside", "--data"]);
        let command =
            format!("itemsets data --items bought --shared-storage --workers {}", store.address);
        folder.run(&command).fails(2, &["outside", "--data"]);
    }
}

#[test]
fn other_tables_are_refused_by_name() {
    for (mark, name) in
        [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")]
    {
        let folder = Folder::with("t/data/a.parquet", PARQUET);
        folder.write(&format!("t/{mark}"), "{}");
        for path in [".", "t", "t/data", "t/data/a.parquet"] {
            folder.run(&format!("itemsets {path}")).fails(2, &[name]);
        }
    }
}

#[test]
fn folders_are_columns_in_every_layout() {
    for (text, options, items) in [
        ("tea,jam\ntea\n", "", "tea=2 jam=1"),
        ("{tea,jam}{tea}", "", "tea=2 jam=1"),
        ("tea,jam\n1,1\n1,0\n", "", "tea=2 jam=1"),
        ("id,item\n1,tea\n1,jam\n2,tea\n", "--basket id --item item", "tea=2 jam=1"),
        ("pay\ncash\ncard\n", "--layout table --ignore day,shop", "pay=cash=1 pay=card=1"),
    ] {
        let folder = Folder::with("t/day=2024-03-01/shop=a%2Fb/sales.txt", text);
        folder.write("t/day=2024-04-01/shop=c/sales.txt", b"\xff never opened");
        let command = format!("{EACH_ITEM} t {options} --where day=2024-03");
        assert_eq!(census(folder.run(&command)), (2, counts(items)), "{text}");
        folder.run(&format!("{command} --by shop")).says(&["a/b (2 baskets)"]);
    }
}

#[test]
fn only_the_folders_within_a_table_give_items() {
    let folder = Folder::with("run=1/t/plan=full/a.csv", "pay\ncash\n");
    folder.write("run=1/t/plan=__HIVE_DEFAULT_PARTITION__/a.csv", "pay\ncash\n");
    let run = folder.run(&format!("{EACH_ITEM} run=1/t --layout table"));
    assert_eq!(census(run), (2, counts("pay=cash=2 plan=full=1")));
}

#[test]
fn a_files_own_column_comes_before_its_folders() {
    let folder = Folder::with("t/year=2023/a.csv", "year,list\n2024,a|b\n2023,c|d\n");
    folder.write("t/year=2024/a.csv", "year,list\n2024,a|e\n");
    let run = folder.run(&format!("{EACH_ITEM} t --items list --where year=2024"));
    assert_eq!(census(run), (2, counts("a=2 b=1 e=1")));
}

#[test]
fn a_hard_link_is_the_same_file() {
    let folder = Folder::with("t/a.csv", "tea,jam\ntea\n");
    fs::hard_link(folder.path("t/a.csv"), folder.path("t/b.csv")).unwrap();
    folder.run("itemsets t").fails(2, &["b.csv", "given twice", "a.csv"]);
    let store = Worker::with(&["--data", folder.path("t").to_str().unwrap()]);
    folder
        .run(&format!("itemsets --workers {} --on-workers *", store.address))
        .fails(2, &["given twice"]);
}

#[test]
fn other_formats_are_named_with_a_pipe() {
    let tar = [&b"sales.csv"[..], &[0; 248], b"ustar\0"].concat();
    for (bytes, name, command) in [
        (&b"SQLite format 3\0\x10"[..], "SQLite", "sqlite3 -header -csv 'my sales'"),
        (b"\x01\x02\x03\x04\x05\x06\x07\x08DUCK", "DuckDB", "duckdb"),
        (b"ORC\x11\0\0", "ORC", "read_orc"),
        (b"PK\x03\x04\x14\0", "zip", "unzip -p 'my sales' | cobasket"),
        (b"BZh91AY&SY\x01", "bzip2", "bzip2 -dc"),
        (b"\xfd7zXZ\0\0", "xz", "xz -dc"),
        (&tar, "tar", "tar -xOf"),
    ] {
        let output = Folder::with("my sales", bytes).command("itemsets").arg("my sales").output();
        crate::support::Run::from(output.unwrap()).fails(2, &[name, command]);
    }
    assert_eq!(census(Folder::with("a", "ORCHID,BZh\nBZh\n").run(&format!("{EACH_ITEM} a"))).0, 2);
}
