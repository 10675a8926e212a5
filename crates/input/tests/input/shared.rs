//! Parts of files that workers read for themselves. The harness also loads every other test's files
//! in that way.

use std::fs;

use cobasket_input::{Listing, Loader, PartReader, Patience, Reader};
use serde_json::json;

use crate::harness::{Folder, load, load_shared, options};
use crate::writers::{delimited, json_lines, objects, parquet_lists, parquet_table};

const LONG: &str = "--basket receipt --item product";

/// A header, and three rows for each receipt.
fn sales(rows: usize) -> Vec<Vec<String>> {
    let row = |it: usize| [format!("{}", it / 3), format!("p{}", it % 7), "ok".to_owned()].into();
    [["receipt", "product", "note"].map(str::to_owned).into()]
        .into_iter()
        .chain((0..rows).map(row))
        .collect()
}

#[test]
fn a_fault_in_any_part_has_the_line_that_one_reader_gives_it() {
    for bad in [1500, 2399] {
        let mut rows = sales(2400);
        // Line breaks in cells make some parts end inside a record, and lines outnumber rows.
        rows.iter_mut().skip(1).step_by(3).for_each(|row| row[2] = "a\n7,p1,b\n".to_owned());
        rows[bad][0] = String::new();
        let mut lists = b"# note\n".to_vec();
        (1..2400).for_each(|it| {
            lists.extend(if it == bad { b"a,\xff,c,d,e,f\r\n" } else { b"tea,jam,oat\r\n" }.iter())
        });
        let marked = ["\u{feff}".as_bytes(), &delimited(&rows, ",", "\r\n")].concat();
        for (name, bytes, arguments) in [
            ("a.csv", marked, LONG),
            ("a.jsonl", json_lines(&objects(&rows)), LONG),
            ("a.parquet", parquet_table(&rows), LONG),
            ("a.txt", [b"tea,jam\n".repeat(5000), lists].concat(), "--layout baskets --no-header"),
        ] {
            let folder = Folder::new(&[(name, &bytes)]);
            let open = || folder.open(arguments).unwrap();
            let expected = load(open(), 1 << 20, 1).unwrap_err().to_string();
            assert!(expected.contains(", line ") || expected.contains(", row "), "{expected}");
            for workers in [2, 5] {
                let error = load_shared(open(), workers, workers == 2).unwrap_err();
                assert_eq!(error.to_string(), expected, "{workers} workers");
            }
        }
    }
}

#[test]
fn text_that_is_hard_to_cut_is_surveyed_only_a_few_times() {
    let mut long_cell = sales(90);
    long_cell[60][2] = "a\n7,p1,b\n".repeat(4000);
    for (text, most) in
        [(delimited(&sales(4000), ",", "\r"), 1), (delimited(&long_cell, ",", "\n"), 14)]
    {
        let (folder, patience) = (Folder::new(&[("a.csv", &text)]), Patience::default());
        let mut parts = folder.open(LONG).unwrap().divide_into(512, 1, &patience).unwrap();
        let (mut worker, mut rounds) = (PartReader::new(None, patience).unwrap(), 0);
        while let Some(request) = parts.surveys(1, 1).unwrap().pop() {
            let reply = worker.answer(&request, &Loader::default(), &|it| it.message()).unwrap();
            parts.record(&request, reply).unwrap();
            rounds += 1;
        }
        assert!((1..=most).contains(&rounds), "{rounds}");
    }
}

#[test]
fn rows_that_a_delta_table_deletes_stay_out_of_every_part() {
    // The rows 0, 3 and 9, which lie in two of the three row groups.
    let vector = "^Bg9^0rr910000000000iXQKl0rr91000625c8Xg000932(<@9";
    let vector =
        json!({"storageType": "i", "pathOrInlineDv": vector, "sizeInBytes": 38, "cardinality": 3});
    let baskets: Vec<_> = (0..14).map(|it| vec![format!("{it:02}").repeat(200)]).collect();
    let folder = Folder::new(&[("a.parquet", &parquet_lists(&baskets))]);
    let list = json!({"type": "array", "elementType": "string", "containsNull": true});
    let schema = json!({"type": "struct", "fields": [{"name": "items", "type": list, "nullable": true, "metadata": {}}]});
    let features = ["deletionVectors"];
    let log = [
        json!({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}}),
        json!({"metaData": {"id": "1", "format": {"provider": "parquet", "options": {}}, "partitionColumns": [], "schemaString": schema.to_string(), "configuration": {}}}),
        json!({"add": {"path": "a.parquet", "partitionValues": {}, "size": 1, "modificationTime": 0, "dataChange": true, "deletionVector": vector}}),
    ];
    let commit = |version: u64| folder.path().join(format!("_delta_log/{version:020}.json"));
    fs::create_dir(folder.path().join("_delta_log")).unwrap();
    fs::write(commit(0), json_lines(&log)).unwrap();
    let readers = [1, 3, 8].map(|workers| (workers, folder.open("").unwrap()));
    // Workers read the version that the coordinator listed.
    let removal =
        json!({"remove": {"path": "a.parquet", "dataChange": true, "deletionVector": vector}});
    fs::write(commit(1), json_lines(&[removal])).unwrap();
    let current = (0..14).filter(|it| ![0, 3, 9].contains(it)).map(|it| baskets[it].clone());
    for (workers, reader) in readers {
        assert_eq!(load_shared(reader, workers, false).unwrap(), Vec::from_iter(current.clone()));
    }
}

#[test]
fn where_keys_count_up_a_worker_needs_few_parts_but_its_own() {
    let folder = Folder::new(&[("a.csv", &delimited(&sales(30_000), ",", "\n"))]);
    let mut parts = folder.open(LONG).unwrap().divide(8, &Patience::default()).unwrap();
    let mut worker = PartReader::new(None, Patience::default()).unwrap();
    for request in parts.surveys(8, 8).unwrap() {
        let reply = worker.answer(&request, &Loader::default(), &|it| it.message()).unwrap();
        parts.record(&request, reply).unwrap();
    }
    assert!(parts.surveys(8, 8).unwrap().is_empty());
    for slice in 0..8 {
        let request = serde_json::to_value(parts.load(&[slice])).unwrap();
        assert!((2..=4).contains(&request["parts"].as_array().unwrap().len()), "{request}");
    }
}

#[test]
fn a_file_that_changes_while_it_is_read_fails_by_name() {
    let rows = sales(30_000);
    for (name, bytes) in
        [("a.csv", delimited(&rows, ",", "\n")), ("a.parquet", parquet_table(&rows[..1500]))]
    {
        let folder = Folder::new(&[(name, &bytes)]);
        let open =
            || Reader::of_listing(Listing::of(&[folder.path()]).unwrap(), &options(LONG)).unwrap();
        let (dealt, shared) = (open(), open());
        let file = fs::File::options().write(true).open(folder.path().join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        for outcome in [load(dealt, 1 << 16, 2), load_shared(shared, 2, false)] {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(name) && error.contains("changed during the run"), "{error}");
        }
    }
}
