//! One thread's share of a shard.

use std::borrow::Cow;

use cobasket_memory::{Lease, Shortage};

use super::baskets::Baskets;
use super::keyed::KeyedItems;
use super::vocabulary::Vocabulary;
use crate::block::{Block, Payload};
use crate::coded::{Token, read_token};
use crate::error::Result;
use crate::plan::{GroupLabels, Item, Plan, is_total};
use crate::syntax::{self, Fault, Syntax, Visitor, small_number, trim};
use crate::transit::RECEIPT_MARK;
use crate::value::{Cell, Typed};
use crate::varint::{damaged, read_field};

/// The memory for the open batch, and for the blocks that wait for this parser.
const BUFFER_BYTES: usize = 4 << 20;

/// The memory for a label's count, and for its entries in the tables that merge the vocabularies.
const BYTES_FOR_A_LABEL: usize = 40;

/// Parses blocks one after another, with a vocabulary of its own.
#[derive(Default)]
pub(super) struct Parser {
    pub vocabulary: Vocabulary,
    pub baskets: Baskets,
    pub keyed: KeyedItems,
    /// The lease for what cannot be moved to disk.
    pub lease: Lease,
    /// Some label is a word such as `Total`.
    has_total: bool,
}

impl Parser {
    pub fn parse(&mut self, block: &Block) -> Result<()> {
        let origin = &block.header.origin;
        match &block.header.payload {
            Payload::Rows { first_line, plan } => {
                self.baskets.expect(block.bytes.len() * 8);
                origin.scan(&block.bytes, *first_line, |content| {
                    self.parse_rows(content, origin.syntax, plan)
                })
            }
            Payload::Coded => {
                self.baskets.expect(block.bytes.len() * 8);
                self.parse_coded(&block.bytes).map_err(|error| error.at(&origin.file))
            }
            Payload::Pairs { scope } => {
                self.keyed.add_scope(scope);
                (self.parse_pairs(&block.bytes, scope.number)).map_err(|e| e.at(&origin.file))
            }
        }
    }

    /// Spills to disk whatever the last block has pushed over the memory budget.
    pub fn keep_to_budget(&mut self) -> Result<(), Shortage> {
        let labels = self.vocabulary.labels().len();
        if !self.lease.insist(BUFFER_BYTES + self.vocabulary.bytes() + labels * BYTES_FOR_A_LABEL) {
            return Err(Shortage::of_memory(
                &format!("reading {labels} distinct items or more"),
                "fewer `--threads`, or `--ignore` for a column of ids",
            ));
        }
        self.baskets.check()?;
        self.keyed.keep_to_budget()
    }

    fn parse_rows(
        &mut self,
        content: syntax::Content<'_>,
        syntax: Syntax,
        plan: &Plan,
    ) -> Result<(), Fault> {
        if plan.is_every_cell() && plan.folder.is_empty() && !content.has_zero {
            let (known, keep_empty) = (self.vocabulary.labels().len(), syntax.keeps_blank_rows());
            let scanned = syntax.scan(content, &mut EveryCell { parser: self, keep_empty });
            // Rows are looked at whole only once some label could start a row of totals.
            let labels = self.vocabulary.labels();
            self.has_total |= (known..labels.len()).any(|code| is_total(&labels[code]));
            return match self.has_total && plan.totals.is_some() {
                true => syntax.for_each_row(content, |row| plan.check(row)).and(scanned),
                false => scanned,
            };
        }
        let mut scratch = String::new();
        let mut code_of_column = vec![None; plan.names.len()];
        let mut groups = plan.grouping.as_ref().map(GroupLabels::new);
        syntax.for_each_row(content, |row| {
            plan.add_folder(row);
            if plan.admits(row, syntax)? {
                plan.for_each_item(row, &mut scratch, |item| match item {
                    Item::Label(label) => self.push_label(label),
                    Item::Number { column, label, value } => {
                        let known = &mut code_of_column[column];
                        let code = known.map_or_else(|| self.vocabulary.code(label), Ok)?;
                        self.baskets.push_number(*known.insert(code), value);
                        Ok(())
                    }
                })?;
                if let Some(groups) = &mut groups {
                    self.baskets.push(self.vocabulary.code(groups.of(row)?.0)?);
                }
                if !plan.receipt.is_empty() {
                    self.baskets.set_customer(plan.customer_of(row)?);
                    self.baskets.set_day(plan.day_of(row)?);
                    self.baskets.add_value(None, plan.value_of(row)?);
                }
                self.baskets.end_basket();
            }
            Ok(())
        })
    }

    fn parse_coded(&mut self, mut bytes: &[u8]) -> Result<()> {
        let mut codes = Vec::new();
        while !bytes.is_empty() {
            let code = match read_token(&mut bytes).ok_or_else(damaged)? {
                Token::EndOfBasket => {
                    self.baskets.end_basket();
                    continue;
                }
                Token::Label(label) => *codes.push_mut(self.vocabulary.code_of_bytes(label)?),
                Token::Again(label) => *codes.get(label).ok_or_else(damaged)?,
                Token::Number(number) => match self.vocabulary.known_number(number) {
                    Some(code) => code,
                    None => self.vocabulary.code(itoa::Buffer::new().format(number))?,
                },
            };
            self.baskets.push(code);
        }
        if self.baskets.is_open_empty() { Ok(()) } else { Err(damaged()) }
    }

    fn parse_pairs(&mut self, mut bytes: &[u8], file: u32) -> Result<()> {
        let mut partition = None;
        while !bytes.is_empty() {
            let key = read_field(&mut bytes).ok_or_else(damaged)?;
            let (before, item) = (bytes, read_field(&mut bytes).ok_or_else(damaged)?);
            if let [RECEIPT_MARK, number @ ..] = item {
                partition.and_then(|it| self.keyed.push_number(it, number)).ok_or_else(damaged)?;
                continue;
            }
            let end = before.len() - bytes.len();
            let number = small_number(before, end - item.len(), end);
            let code = match number.and_then(|number| self.vocabulary.known_number(number)) {
                None if !item.is_empty() => Some(self.vocabulary.code_of_bytes(item)?),
                code => code,
            };
            if !key.is_empty() {
                partition = Some(KeyedItems::partition_of(key));
            }
            (self.keyed).push(partition.ok_or_else(damaged)?, key, file, code);
        }
        Ok(())
    }

    #[inline(never)]
    fn push_label(&mut self, label: &str) -> Result<()> {
        let label = trim(label);
        if !label.is_empty() {
            self.baskets.push(self.vocabulary.code(label)?);
        }
        Ok(())
    }
}

/// The fast path: each row is a basket and each cell an item, so no row need be collected.
struct EveryCell<'p> {
    parser: &'p mut Parser,
    keep_empty: bool,
}

impl<'a> Visitor<'a> for EveryCell<'_> {
    fn cell(&mut self, cell: Cow<'a, str>) -> Result<()> {
        self.parser.push_label(&cell)
    }

    #[inline(always)]
    fn cell_in(&mut self, text: &'a str, start: usize, end: usize) -> Result<()> {
        let number = small_number(text.as_bytes(), start, end);
        match number.and_then(|number| self.parser.vocabulary.known_number(number)) {
            Some(code) => self.parser.baskets.push(code),
            None if start == end => {}
            None => self.parser.push_label(&text[start..end])?,
        }
        Ok(())
    }

    fn typed_cell(&mut self, text: &'a str, typed: Typed) -> Result<()> {
        Cell { text, typed: Some(&typed) }.fault().map_or_else(|| self.parser.push_label(text), Err)
    }

    #[inline(always)]
    fn end_row(&mut self, _: usize) -> Result<()> {
        if self.keep_empty || !self.parser.baskets.is_open_empty() {
            self.parser.baskets.end_basket();
        }
        Ok(())
    }
}
