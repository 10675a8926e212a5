//! Files as users give them. The first byte picks the options, and the second the extension.

use std::io::Write;

use cobasket_input::{Catalog, CatalogOptions, Loader, NamedReader, ReadOptions, Reader};
use cobasket_recommend::{Order, SavedRules};
use tempfile::NamedTempFile;

const EXTENSIONS: [&str; 6] = [".csv", ".dat", ".txt", ".jsonl", ".arff", ".tsv"];

const OPTIONS: [&str; 21] = [
    r#"{}"#,
    r#"{"layout": "baskets"}"#,
    r#"{"basket": ["1"], "item": "2"}"#,
    r#"{"layout": "one-hot"}"#,
    r#"{"layout": "table"}"#,
    r#"{"layout": "degrees"}"#,
    r#"{"items": "2"}"#,
    r#"{"basket": ["1"], "item": "2", "by": "3:week", "where": ["4>0.5"]}"#,
    r#"{"layout": "baskets", "by": "1:month", "where": ["1>=2024-01-02"], "date_order": "dmy"}"#,
    r#"{"categorical": ["1"], "numeric": ["2"], "by": "3", "decimal": "comma"}"#,
    r#"{"encoding": "gbk", "ignore": ["1"]}"#,
    r#"{"encoding": "utf-16le", "no_header": true}"#,
    r#"{"delimiter": ";", "skip_lines": 1, "header": true}"#,
    r#"{"delimiter": "space", "layout": "baskets"}"#,
    r#"{"items": "1", "item_delimiter": "|", "by": "@file"}"#,
    r#"{"basket": ["a,b"], "item": "c", "where": ["a!=x"], "sheet": "1"}"#,
    r#"{"basket": ["1"], "item": "2", "fill_down": true, "where": ["3 not in a,2"], "by": "4"}"#,
    r#"{"basket": ["1"], "item": "2", "by": "3:hour", "time_zone": "Asia/Kolkata"}"#,
    r#"{"basket": ["1"], "item": "2", "where": ["3<=2024-Q1"], "escape": "\\"}"#,
    r#"{"layout": "one-hot", "yes": "sim", "fold_case": true}"#,
    r#"{"items": "1"}"#,
];

fn save(bytes: &[u8]) -> Option<(NamedTempFile, ReadOptions)> {
    let ([options, extension], contents) = bytes.split_first_chunk()?;
    let pick = |byte: &u8, choices: usize| usize::from(byte.wrapping_sub(b'a')) % choices;
    let mut file =
        NamedTempFile::with_suffix(EXTENSIONS[pick(extension, EXTENSIONS.len())]).unwrap();
    file.write_all(contents).unwrap();
    Some((file, serde_json::from_str(OPTIONS[pick(options, OPTIONS.len())]).unwrap()))
}

/// A file gives the same baskets, or is refused, however it is cut into blocks and shards.
pub fn baskets(bytes: &[u8]) {
    let Some((file, options)) = save(bytes) else { return };
    let load = |block: usize, shards: usize| {
        let loaders: Vec<Loader> = (0..shards).map(|_| Loader::default()).collect();
        let reader = Reader::open(&[file.path().to_owned()], &options).ok()?;
        reader.deal_blocks_of(block, shards, &|shard, block| loaders[shard].add(block)).ok()?;
        let (mut baskets, mut counts) = (0, std::collections::BTreeMap::<String, u64>::new());
        for loader in loaders {
            let loaded = loader.finish().ok()?;
            baskets += loaded.baskets;
            for (label, count) in loaded.labels.iter().zip(loaded.counts) {
                *counts.entry(label.to_owned()).or_default() += count;
            }
        }
        Some((baskets, counts))
    };
    assert_eq!(load(1 << 20, 1), load(13, 2));
}

/// The other files that are read: saved rules, a catalog, and baskets to make suggestions for.
pub fn lists(bytes: &[u8]) {
    let Some((file, options)) = save(bytes) else { return };
    let path = file.path().to_owned();
    let _ = SavedRules::read(&path, Some(Order::Confidence), false);
    if let Ok(mut reader) = NamedReader::open(std::slice::from_ref(&path), &options, None) {
        while let Ok(Some(_)) = reader.next_batches() {}
    }
    let catalog = CatalogOptions {
        catalog: Some(path.into()),
        label: Some("2".to_owned()),
        levels: vec!["2,3".to_owned()],
        ..CatalogOptions::default()
    };
    let _ = Catalog::open(&catalog, &mut options.clone());
}
