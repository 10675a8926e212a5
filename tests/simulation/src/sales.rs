//! Random baskets, and the files or pipes that hold them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, PipeReader, Write};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use cobasket_input::{Layout, ReadOptions};
use fastrand::Rng;

const PRODUCTS: [&str; 9] = ["ale", "bread", "cheese", "dates", "eggs", "figs", "7", "42", "ham"];
const COLUMNS: [&str; 4] = ["size", "colour", "paid", "price"];
const CELLS: [[&str; 3]; 4] = [
    ["small", "large", "huge"],
    ["red", "green", "blue"],
    ["cash", "card", "cheque"],
    ["1.5", "2.5", "3.5"],
];

/// How baskets are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A row each, dealt by block.
    Lists,
    /// A row for each item, dealt by key.
    Long,
    /// Records with a numeric column, which takes histograms.
    Table,
}

pub struct Basket {
    pub region: &'static str,
    pub items: BTreeSet<String>,
}

pub struct Sales {
    pub shape: Shape,
    pub baskets: Vec<Basket>,
    /// Whether their customers and values are read.
    pub has_receipts: bool,
    /// The baskets of each file. A small file is one block, so there are many.
    files: Vec<Range<usize>>,
}

impl Sales {
    pub fn random(rng: &mut Rng, shape: Shape) -> Sales {
        let (mut baskets, mut files) = (Vec::new(), Vec::new());
        for _ in 0..rng.usize(6..40) {
            let start = baskets.len();
            // Files differ in their tastes, so shards differ in their labels and counts.
            let favourite = rng.usize(..PRODUCTS.len());
            baskets.extend((0..rng.usize(3..12)).map(|_| Basket::random(rng, shape, favourite)));
            files.push(start..baskets.len());
        }
        Sales { shape, baskets, has_receipts: shape != Shape::Table && rng.usize(..3) == 0, files }
    }

    pub fn options(&self, by_region: bool) -> ReadOptions {
        let (name, names) =
            (|name: &str| Some(name.to_owned()), |name: &str| vec![name.to_owned()]);
        let by = name("region").filter(|_| by_region);
        let [customer, value] =
            ["customer", "paid"].map(|it| name(it).filter(|_| self.has_receipts));
        let common = ReadOptions {
            header: true,
            delimiter: name(","),
            by,
            customer,
            value,
            ..Default::default()
        };
        match self.shape {
            Shape::Lists => {
                ReadOptions { items: name("items"), item_delimiter: name(";"), ..common }
            }
            Shape::Long => ReadOptions { basket: names("receipt"), item: name("item"), ..common },
            Shape::Table => ReadOptions {
                layout: Some(Layout::Table),
                ignore: names("receipt,region"),
                ..common
            },
        }
    }

    /// Shares the files among numbered folders in `root`.
    pub fn write(&self, root: &Path, folders: usize) -> io::Result<()> {
        for (number, baskets) in self.files.iter().enumerate() {
            let folder = root.join((number % folders).to_string());
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(format!("{number:02}.csv")), self.text(baskets.clone()))?;
        }
        Ok(())
    }

    /// A pipe for each file, which stays open as long as its reader is kept.
    pub fn pipes(&self) -> io::Result<(Vec<PathBuf>, Vec<PipeReader>)> {
        let pipe = |baskets: &Range<usize>| {
            let (reader, mut writer) = io::pipe()?;
            // It fits in the pipe's buffer.
            writer.write_all(self.text(baskets.clone()).as_bytes())?;
            Ok((PathBuf::from(format!("/dev/fd/{}", reader.as_raw_fd())), reader))
        };
        self.files.iter().map(pipe).collect()
    }

    fn text(&self, baskets: Range<usize>) -> String {
        let mut text = match self.shape {
            Shape::Lists => "receipt,region,items,customer,paid\n".to_owned(),
            Shape::Long => "receipt,region,item,customer,paid\n".to_owned(),
            Shape::Table => format!("receipt,region,{}\n", COLUMNS.join(",")),
        };
        for (receipt, Basket { region, items }) in
            baskets.clone().zip(&self.baskets[baskets.clone()])
        {
            // A customer keeps to one file, so that stores give the sums that dealt baskets do.
            let paid =
                |row: &str| format!("{row},c{}-{},{}.25", baskets.start, receipt % 3, row.len());
            let items: Vec<&str> = items.iter().map(String::as_str).collect();
            let cell = |column: &str| {
                items.iter().find_map(|item| item.strip_prefix(column)?.strip_prefix('='))
            };
            let rows = match self.shape {
                Shape::Lists => vec![paid(&items.join(";"))],
                Shape::Long => items.iter().map(|item| paid(item)).collect(),
                Shape::Table => vec![COLUMNS.map(|column| cell(column).unwrap_or("")).join(",")],
            };
            text.extend(rows.iter().map(|row| format!("r{receipt},{region},{row}\n")));
        }
        text
    }
}

impl Basket {
    fn random(rng: &mut Rng, shape: Shape, favourite: usize) -> Basket {
        let mut items = BTreeSet::new();
        if shape == Shape::Table {
            for (column, cells) in COLUMNS.iter().zip(CELLS) {
                let cell = if rng.bool() { favourite % 3 } else { rng.usize(..3) };
                items.insert(format!("{column}={}", cells[cell]));
            }
        } else {
            let is_bought = |&(place, _): &(usize, &str)| {
                place == favourite || rng.usize(..PRODUCTS.len() + 4) > place + 3
            };
            items.extend((0..).zip(PRODUCTS).filter(is_bought).map(|(_, item)| item.to_owned()));
            // A perfect extension.
            if items.contains("figs") {
                items.insert("dates".to_owned());
            }
        }
        Basket { region: ["north", "north", "south", "east"][rng.usize(..4)], items }
    }
}

/// Moves the first basket in a folder of [`Sales::write`] to another receipt. The file's size
/// stays.
pub fn tamper_with(folder: &Path) -> io::Result<()> {
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let file = files.collect::<io::Result<BTreeSet<_>>>()?.pop_first().expect("it has a file");
    fs::write(&file, fs::read_to_string(&file)?.replacen("\nr", "\nR", 1))
}
