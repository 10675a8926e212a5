//! One thread's share of a shard.

use std::borrow::Cow;

use super::baskets::Baskets;
use super::vocabulary::Vocabulary;
use crate::block::Block;
use crate::error::Result;
use crate::syntax::{Syntax, Visitor, as_text, small_number};

/// Parses blocks one after another, with a vocabulary of its own.
#[derive(Default)]
pub(super) struct Parser {
    pub vocabulary: Vocabulary,
    pub baskets: Baskets,
}

impl Parser {
    pub fn parse(&mut self, block: &Block) -> Result<()> {
        let header = &block.header;
        self.baskets.expect(block.bytes.len() * 8);
        let mut visitor = EveryCell { parser: self, keep_empty: header.syntax == Syntax::Braces };
        as_text(&block.bytes)
            .and_then(|text| header.syntax.scan(text, &mut visitor))
            .map_err(|fault| fault.locate(&header.file, header.first_line, &block.bytes))
    }

    #[inline]
    fn push_label(&mut self, label: &str) -> Result<()> {
        let label = label.trim();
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

    #[inline(always)]
    fn end_row(&mut self, _: usize) -> Result<()> {
        if self.keep_empty || !self.parser.baskets.is_open_empty() {
            self.parser.baskets.end_basket();
        }
        Ok(())
    }
}
