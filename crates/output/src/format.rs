//! The output formats and their names.

use std::path::Path;
use std::str::FromStr;

use cobasket_common::{Error, Message};
use cobasket_patterns::Query;

/// A way to write results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Aligned columns for a person, best first.
    Table,
    /// Comma-separated values.
    Csv,
    /// Tab-separated values.
    Tsv,
    /// One JSON object on each line.
    Jsonl,
    /// Items and a count in brackets, as other miners write them.
    Fimi,
    /// Typed columns, with each set as a list of strings.
    Parquet,
    /// A workbook: the data, the findings, and how they were made.
    Xlsx,
    /// A report: one web page, with a table and charts.
    Html,
}

/// Each format's name, then the other extensions that mean it.
const NAMES: [(Format, &str, &[&str]); 8] = [
    (Format::Table, "table", &[]),
    (Format::Csv, "csv", &[]),
    (Format::Tsv, "tsv", &["tab"]),
    (Format::Jsonl, "jsonl", &["ndjson"]),
    (Format::Fimi, "fimi", &["dat"]),
    (Format::Parquet, "parquet", &["pq"]),
    (Format::Xlsx, "xlsx", &[]),
    (Format::Html, "html", &["htm"]),
];

/// Extensions that promise something other than what any format writes.
const FOREIGN: [&str; 10] =
    ["json", "xml", "pdf", "xls", "ods", "gz", "zst", "zip", "arrow", "feather"];

impl Format {
    /// The name of each format.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().map(|(_, name, _)| name)
    }

    /// Whether the format is unfit for a terminal.
    pub fn is_binary(self) -> bool {
        matches!(self, Format::Parquet | Format::Xlsx)
    }

    /// Refuses results for which the format has no form.
    pub fn check_suits(self, query: &Query) -> Result<(), Error> {
        let cause = "a FIMI line has one count, and a comparison has several";
        match self == Format::Fimi && query.compare.is_some() {
            true => Err(Error::input(Message::from(cause).hint("`--format csv`, xlsx or parquet"))),
            false => Ok(()),
        }
    }

    /// The most rows that the format holds, and the format's name in the error for more.
    pub(crate) fn capacity(self) -> Option<(usize, &'static str)> {
        match self {
            // A table's rows are limited, as it is laid out in memory and is for people to read.
            Format::Table => Some((100_000, "a table")),
            Format::Xlsx => Some((1_048_575, "a sheet")),
            _ => None,
        }
    }

    /// The format that a file's extension asks for: CSV if it asks for nothing,
    /// and `None` if it asks for something that cannot be written.
    pub fn for_file(path: &Path) -> Option<Format> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let known = NAMES
            .into_iter()
            .find(|&(_, name, others)| name == extension || others.contains(&&*extension));
        known
            .map(|(format, ..)| format)
            .or((!FOREIGN.contains(&&*extension)).then_some(Format::Csv))
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Format, String> {
        let known = NAMES.into_iter().find(|(_, name, _)| name.eq_ignore_ascii_case(text));
        known
            .map(|(format, ..)| format)
            .ok_or_else(|| format!("write one of {}", Vec::from_iter(Format::names()).join(", ")))
    }
}
