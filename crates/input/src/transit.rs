//! The long layout in transit: keys and items, routed so that a basket's rows meet in one shard.
//!
//! A pair is two fields, each a length and its bytes. An empty key repeats the one before.
//! Under `--by`, a basket's group travels as one more of its items. So do its customer, its day and,
//! after each item, its value: as a mark and the bytes of a number.

use std::cmp::Ordering;
use std::ops::Range;

use cobasket_common::Day;
use xxhash_rust::xxh3::xxh3_64;

use crate::columns;
use crate::error::{InputError, Result, excerpt};
use crate::limits::check_label;
use crate::plan::{GroupLabels, Items, Plan, is_total, row_of_totals};
use crate::syntax::{Row, is_same};
use crate::value::{Typed, is_error_mark, is_missing, is_rounded_id};
use crate::varint::{read_field, write_field};

/// Separates a product from its name or category in a label, where the sales hold both.
pub(crate) const ENTRY_MARK: char = '\u{1f}';

/// Separates the parts of a key of several columns. Text never holds it.
const KEY_SEPARATOR: u8 = 0;

/// Comes before a file's number at the start of a key. UTF-8 never holds it.
const PREFIX_MARK: u8 = 0xff;

/// Starts a customer, a day or a value in the place of an item. UTF-8 never holds it.
pub(crate) const RECEIPT_MARK: u8 = 0xff;

/// The file number that a key starts with, if any, and the rest.
pub(crate) fn split_key(key: &[u8]) -> (Option<u32>, &[u8]) {
    match key.split_first_chunk() {
        Some((&[PREFIX_MARK, a, b, c, d], rest)) => (Some(u32::from_le_bytes([a, b, c, d])), rest),
        _ => (None, key),
    }
}

/// A key as the user knows it: its parts, with commas between them.
pub(crate) fn key_text(key: &[u8]) -> String {
    String::from_utf8_lossy(split_key(key).1).replace(char::from(KEY_SEPARATOR), ",")
}

/// Orders keys by file and then part by part, with whole numbers by size and before text.
pub(crate) fn key_order(a: &[u8], b: &[u8]) -> Ordering {
    fn parts(key: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        key.split(|&byte| byte == KEY_SEPARATOR).map(|part| {
            (if part.iter().all(u8::is_ascii_digit) { part.len() } else { usize::MAX }, part)
        })
    }
    let ((a_file, a), (b_file, b)) = (split_key(a), split_key(b));
    a_file.cmp(&b_file).then_with(|| parts(a).cmp(parts(b)))
}

/// A hash that is the same in every process and version. Its high half chooses the slice.
#[inline]
pub(crate) fn stable_hash(key: &[u8]) -> u64 {
    xxh3_64(key)
}

/// The hash of each key, once for each run of it.
pub(crate) fn key_hashes(mut pairs: &[u8]) -> impl Iterator<Item = u64> {
    let keys = std::iter::from_fn(move || {
        read_field(&mut pairs).filter(|_| read_field(&mut pairs).is_some())
    });
    keys.filter(|key| !key.is_empty()).map(stable_hash)
}

/// Gives each shard the pairs whose keys are in its slices.
pub(crate) fn share_out(pairs: Vec<u8>, shard_of_slice: &[usize], shards: usize) -> Vec<Vec<u8>> {
    if shards == 1 {
        return vec![pairs];
    }
    let mut shares: Vec<_> =
        (0..shards).map(|_| Vec::with_capacity(pairs.len() / shards)).collect();
    let (mut rest, mut shard, mut start) = (&pairs[..], 0, 0);
    loop {
        let end = pairs.len() - rest.len();
        let key = read_field(&mut rest);
        if key.is_none_or(|key| !key.is_empty()) {
            shares[shard].extend_from_slice(&pairs[std::mem::replace(&mut start, end)..end]);
            let Some(key) = key else { return shares };
            let slice = ((stable_hash(key) >> 32) * shard_of_slice.len() as u64) >> 32;
            shard = shard_of_slice[slice as usize];
        }
        read_field(&mut rest);
    }
}

/// Picks the key and item out of each row of a long file.
pub(crate) struct PairWriter<'a> {
    columns: Columns<'a>,
    groups: Option<GroupLabels<'a>>,
    pub pairs: Vec<u8>,
    /// Where the last key is in `pairs`.
    last_key: Range<usize>,
    /// The customer's cell in the last row.
    last_customer: String,
    /// The cell of the time in the last row, and its day.
    last_time: (String, Option<Typed>, Day),
    joined: Vec<u8>,
}

struct Columns<'a> {
    plan: &'a Plan,
    key: &'a [usize],
    item: usize,
    entry: Option<usize>,
    numbered: &'a [usize],
    prefix: Option<u32>,
}

impl<'a> PairWriter<'a> {
    /// `prefix` starts every key. `pairs` is an empty allocation to use.
    pub fn new(plan: &'a Plan, prefix: Option<u32>, pairs: Vec<u8>) -> Self {
        let Items::Long { ref key, item, entry, ref numbered } = plan.items else {
            unreachable!("only a long file has pairs")
        };
        let groups = plan.grouping.as_ref().map(GroupLabels::new);
        let columns = Columns { plan, key, item, entry, numbered, prefix };
        Self {
            columns,
            groups,
            pairs,
            last_key: 0..0,
            last_customer: String::new(),
            last_time: (String::new(), None, 0),
            joined: Vec::new(),
        }
    }

    /// Adds a row that the plan admits.
    #[inline(always)]
    pub fn add(&mut self, row: &Row<'_>) -> Result<()> {
        let pairs = &mut self.pairs;
        let key = self.columns.key_of(row, &mut self.joined)?;
        let is_same_key = is_same(key, &pairs[self.last_key.clone()]);
        if is_same_key {
            write_field(pairs, &[]);
        } else {
            write_field(pairs, key);
            self.last_key = pairs.len() - key.len()..pairs.len();
        }
        let item = self.columns.id_in(row, self.columns.item)?;
        // Checked here, where the line is still known.
        check_label(item)?;
        match self.columns.entry.filter(|_| !item.is_empty()) {
            None => write_field(pairs, item.as_bytes()),
            Some(entry) => write_with_entry(pairs, item, row.get(entry))?,
        }
        if !self.columns.plan.receipt.is_empty() {
            self.add_receipt(row, is_same_key)?;
        }
        if let Some(groups) = &mut self.groups {
            let pairs = &mut self.pairs;
            let (label, is_new) = groups.of(row)?;
            if is_new || !is_same_key {
                check_label(label)?;
                write_field(pairs, &[]);
                write_field(pairs, label.as_bytes());
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn add_receipt(&mut self, row: &Row<'_>, is_same_key: bool) -> Result<()> {
        let plan = self.columns.plan;
        let mut write = |number: &[u8]| {
            self.pairs.extend([0, 1 + number.len() as u8, RECEIPT_MARK]);
            self.pairs.extend_from_slice(number);
        };
        match plan.value_of(row)? {
            0 => {}
            value => write(&value.to_le_bytes()),
        }
        let cell = plan.receipt.customer.map_or("", |column| row.get(column));
        if !(is_same_key && is_same(cell.as_bytes(), self.last_customer.as_bytes())) {
            cell.clone_into(&mut self.last_customer);
            match plan.customer_of(row)? {
                0 => {}
                customer => write(&customer.to_le_bytes()),
            }
        }
        if let Some(column) = plan.receipt.time() {
            let (cell, (text, typed, day)) = (row.cell(column), &mut self.last_time);
            let is_new =
                !is_same(cell.text.as_bytes(), text.as_bytes()) || cell.typed != typed.as_ref();
            if is_new {
                cell.text.clone_into(text);
                (*typed, *day) = (cell.typed.copied(), plan.day_of(row)?);
            }
            if *day != 0 && (is_new || !is_same_key) {
                write(&day.to_le_bytes());
            }
        }
        Ok(())
    }
}

/// An item with its name or category, as the one label that a [`Catalog`](crate::Catalog) takes
/// apart.
fn write_with_entry(pairs: &mut Vec<u8>, item: &str, entry: &str) -> Result<()> {
    let label = format!("{item}{ENTRY_MARK}{}", entry.replace(ENTRY_MARK, " "));
    check_label(&label).map(|()| write_field(pairs, label.as_bytes()))
}

impl Columns<'_> {
    /// The row's key, which is built in `joined` if it has several parts.
    #[inline(always)]
    fn key_of<'r>(&self, row: &'r Row<'_>, joined: &'r mut Vec<u8>) -> Result<&'r [u8]> {
        let part = |column| match self.id_in(row, column)? {
            part if matches!(
                part.as_bytes(),
                [b'0'..=b'9'] | [b'$'..=u8::MAX, .., b'0'..=b'9']
            ) =>
            {
                Ok(part.as_bytes())
            }
            part => self.check_part(column, part).map(|()| part.as_bytes()),
        };
        if let (&[column], None) = (self.key, self.prefix) {
            return part(column);
        }
        joined.clear();
        if let Some(prefix) = self.prefix {
            joined.push(PREFIX_MARK);
            joined.extend(prefix.to_le_bytes());
        }
        for &column in self.key {
            joined.extend_from_slice(part(column)?);
            joined.push(KEY_SEPARATOR);
        }
        joined.pop();
        Ok(joined)
    }

    #[inline(always)]
    fn id_in<'r>(&self, row: &'r Row<'_>, column: usize) -> Result<&'r str> {
        match row.get(column) {
            cell if is_rounded_id(cell) => Err(self.rounded(column, cell)),
            cell if is_error_mark(cell) => {
                Err(self.no_value(column, cell, "a spreadsheet's error"))
            }
            cell => Ok(cell),
        }
    }

    /// Refuses a part of a key that would make one basket of rows that have nothing in common.
    #[inline]
    fn check_part(&self, column: usize, part: &str) -> Result<()> {
        let is_numbered =
            || self.numbered.contains(&column) && !part.bytes().any(|it| it.is_ascii_digit());
        match part {
            "" => Err(self.no_value(column, part, "blank")),
            _ if (is_total(part) && column == 0)
                || is_numbered() && part.split(' ').any(is_total) =>
            {
                Err(row_of_totals(self.plan, column, part))
            }
            // A spreadsheet's subtotals are each named for their key, and have no item.
            _ if self.numbered.contains(&column) && part.split(' ').any(is_total) => {
                Err(row_of_totals(self.plan, self.item, ""))
            }
            _ if part.starts_with("# ") && part.split(' ').count() > 2 => {
                Err(self.no_value(column, part, "a comment"))
            }
            _ if is_numbered()
                && self.plan.names.iter().any(|it| it.eq_ignore_ascii_case(part)) =>
            {
                Err(InputError::new("this row is a header whose columns are in another order")
                    .hint("giving each export as a file of its own"))
            }
            _ if is_numbered() && (is_missing(part) || part == "None") => {
                Err(self.no_value(column, part, "missing"))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn no_value(&self, column: usize, cell: &str, what: &str) -> InputError {
        let role = if column == self.item { "item" } else { "basket key" };
        let name = columns::spelling(&self.plan.names, column);
        let shown = if cell.is_empty() { String::new() } else { format!(": {}", excerpt(cell)) };
        let error = InputError::new(format!("the {role} in column {name} is {what}{shown}"));
        self.plan.skippable(error, column, cell)
    }

    #[cold]
    fn rounded(&self, column: usize, cell: &str) -> InputError {
        let (cell, name) = (excerpt(cell), columns::spelling(&self.plan.names, column));
        InputError::new(format!("{cell} in column {name} is an id that a spreadsheet rounded"))
            .hint("exporting the file again with that column as text")
    }
}
