//! How the rows of one file become baskets. A plan travels with each block.

mod admit;
mod flags;
mod grouping;
mod receipt;
mod table;
mod totals;

use cobasket_common::{Hint, Message, message};
use serde::{Deserialize, Serialize};

use crate::columns::{self, Selection};
use crate::error::{InputError, Result, excerpt};
use crate::options::Layout;
use crate::syntax::{Row, Separator, for_each_item};

pub(crate) use admit::{refuse_zero_byte, too_wide};
pub(crate) use flags::Flags;
pub use grouping::BLANK_GROUP;
pub(crate) use grouping::{DateUnit, GroupLabels, Grouping, group_columns};
pub(crate) use receipt::{ReceiptColumns, receipt_columns};
pub(crate) use table::{Column, ColumnKind};
pub use totals::is_total;
pub(crate) use totals::{Totals, row_of_totals};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// A name for each column; blank where there is none.
    pub names: Vec<String>,
    /// The cells of the last columns, which `key=value` folders give to every row.
    pub folder: Vec<String>,
    pub has_header: bool,
    pub grouping: Option<Grouping>,
    #[serde(default, skip_serializing_if = "ReceiptColumns::is_empty")]
    pub receipt: ReceiptColumns,
    pub items: Items,
    /// How to detect a row of totals, unless no row may be taken for one.
    pub totals: Option<Totals>,
}

/// Where in a row the items are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Items {
    /// Each cell is an item, except any `padding`, such as `nan`, at the end of the row.
    Cells { ignored: Vec<usize>, padding: Option<String> },
    /// One cell lists the items.
    List { column: usize, separator: Separator },
    /// The items are the names of the columns whose cells say yes.
    OneHot { ignored: Vec<usize>, flags: Flags },
    /// Each item is a column's name and value.
    Table { ignored: Vec<usize>, columns: Vec<Column> },
    /// The items are the names of the columns, and the cells are their degrees.
    Degrees { ignored: Vec<usize>, columns: Vec<Column> },
    /// One cell holds one item, and the key says which basket it is in.
    Long {
        key: Vec<usize>,
        item: usize,
        /// The column that gives the item a name or a category, in place of a catalog.
        entry: Option<usize>,
        /// The parts of the key that hold digits, so that the likes of `NULL` is no key.
        numbered: Vec<usize>,
    },
}

/// What one cell adds to a basket.
pub(crate) enum Item<'a> {
    /// An item's label, which may be blank or untrimmed.
    Label(&'a str),
    /// A value in a numeric column. `label` is the column's
    /// [`Label::Number`](crate::Label::Number).
    Number { column: usize, label: &'a str, value: f64 },
}

impl Plan {
    /// Every row is a basket and every cell an item.
    pub const EVERY_CELL: Self = Self {
        names: Vec::new(),
        folder: Vec::new(),
        has_header: false,
        grouping: None,
        receipt: ReceiptColumns::NONE,
        items: Items::Cells { ignored: Vec::new(), padding: None },
        totals: None,
    };

    pub fn is_every_cell(&self) -> bool {
        let is_folder = |column: &usize| *column >= self.own_columns();
        matches!(&self.items, Items::Cells { ignored, padding: None } if ignored.iter().all(is_folder))
            && self.grouping.is_none()
            && self.receipt.is_empty()
            && !self.has_header
    }

    pub fn layout(&self) -> Layout {
        match self.items {
            Items::Cells { .. } | Items::List { .. } => Layout::Baskets,
            Items::OneHot { .. } => Layout::OneHot,
            Items::Table { .. } => Layout::Table,
            Items::Degrees { .. } => Layout::Degrees,
            Items::Long { .. } => Layout::Long,
        }
    }

    /// The layout, in words for the user.
    pub fn describe(&self) -> String {
        let spell = |columns: &[usize]| {
            let names = columns.iter().map(|&column| match self.name(column) {
                "" => format!("column {}", column + 1),
                name => name.escape_debug().to_string(),
            });
            names.collect::<Vec<_>>().join(" and ")
        };
        let layout = match &self.items {
            Items::Cells { padding: None, .. } => "a basket a row",
            Items::Cells { padding: Some(word), .. } => {
                &format!("a basket a row, padded with {word}")
            }
            Items::OneHot { .. } => "a column for each item",
            Items::Table { .. } => "a table of column=value",
            Items::Degrees { .. } => "a column of degrees for each item",
            Items::List { column, .. } => {
                return format!("a list of items in {}", spell(&[*column]));
            }
            Items::Long { key, item, .. } => {
                return format!("a row for each item ({} by {})", spell(&[*item]), spell(key));
            }
        };
        match self.ignored() {
            [] => layout.to_owned(),
            ignored => format!("{layout} (without {})", spell(ignored)),
        }
    }

    fn ignored(&self) -> &[usize] {
        match &self.items {
            Items::Cells { ignored, .. }
            | Items::OneHot { ignored, .. }
            | Items::Table { ignored, .. }
            | Items::Degrees { ignored, .. } => ignored,
            Items::List { .. } | Items::Long { .. } => &[],
        }
    }

    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    pub fn holds_items(&self, column: usize) -> bool {
        match self.items {
            Items::List { column: items, .. } | Items::Long { item: items, .. } => items == column,
            _ => !self.ignored().contains(&column),
        }
    }

    /// The columns of the basket key. Only the long layout has any.
    pub fn key(&self) -> &[usize] {
        if let Items::Long { key, .. } = &self.items { key } else { &[] }
    }

    /// The columns of `--by`.
    pub fn grouped(&self) -> impl Iterator<Item = usize> + Clone {
        self.grouping.iter().flat_map(Grouping::columns)
    }

    /// The columns that are read.
    pub fn used(&self) -> Selection {
        let mut used = self.used_for_baskets();
        self.receipt.columns().for_each(|column| used.add(column));
        used
    }

    /// The columns that say which items, basket and group a row has.
    pub fn used_for_baskets(&self) -> Selection {
        let mut used = match &self.items {
            Items::List { column, .. } => Selection::Only(vec![*column]),
            Items::Long { key, item, entry, .. } => {
                Selection::Only(key.iter().chain([item]).chain(entry).copied().collect())
            }
            _ => Selection::AllBut(self.ignored().to_vec()),
        };
        self.grouped().for_each(|column| used.add(column));
        used
    }

    /// Calls `each` for each item of a row that is a whole basket.
    #[inline]
    pub fn for_each_item(
        &self,
        row: &Row<'_>,
        scratch: &mut String,
        mut each: impl FnMut(Item<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut cells = row.filled();
        match &self.items {
            Items::List { column, separator } => {
                for_each_item(row.get(*column), separator, |label| each(Item::Label(label)))
            }
            Items::Cells { ignored, padding } => {
                let is_item = |&(column, _): &(usize, &str)| !ignored.contains(&column);
                let end = padding.as_ref().map_or(row.len(), |padding| {
                    cells
                        .clone()
                        .filter(is_item)
                        .filter(|it| it.1 != padding)
                        .last()
                        .map_or(0, |it| it.0 + 1)
                });
                let mut items = cells.take_while(|&(column, _)| column < end).filter(is_item);
                items.try_for_each(|(_, cell)| each(Item::Label(cell)))
            }
            Items::OneHot { ignored, flags } => cells.try_for_each(|(column, cell)| {
                if cell == "0" && flags.yes.is_none() || ignored.contains(&column) {
                    return Ok(());
                }
                match flags.read(row.cell(column), self.name(column)) {
                    Some(true) => each(Item::Label(self.required_name(column)?)),
                    Some(false) => Ok(()),
                    None => Err(self.no_flag(column, cell, flags)),
                }
            }),
            Items::Table { ignored, columns } | Items::Degrees { ignored, columns } => {
                cells.filter(|(place, _)| !ignored.contains(place)).try_for_each(|(place, _)| {
                    let (name, cell) = (self.required_name(place)?, row.cell(place));
                    let column = columns.get(place).ok_or_else(|| too_wide(row.len(), place))?;
                    let item = match self.items {
                        Items::Table { .. } => column.read(place, name, cell, scratch)?,
                        _ => column.read_degree(place, name, cell)?,
                    };
                    item.map_or(Ok(()), &mut each)
                })
            }
            Items::Long { .. } => Err(InputError::new("a row of a long file is no whole basket")),
        }
    }

    #[cold]
    fn no_flag(&self, column: usize, cell: &str, flags: &Flags) -> InputError {
        let (cell, name) = (excerpt(cell), excerpt(self.name(column)));
        let expected = Message::from(match flags.yes {
            Some(_) => "the word of `--yes`, nor one that the first rows have for no",
            None => "0/1, true/false, yes/no or a quantity",
        });
        let error = self.ignorable(message!("{} under {} is not {}", cell, name, expected), column);
        match flags.yes {
            Some(_) => error,
            None => error.hint("`--yes WORD`, if another word means bought"),
        }
    }

    #[inline(always)]
    pub fn required_name(&self, column: usize) -> Result<&str> {
        Some(self.name(column))
            .filter(|name| !name.is_empty())
            .ok_or_else(|| self.ignorable(format!("column {} has no name", column + 1), column))
    }

    fn ignorable(&self, cause: impl Into<Message>, column: usize) -> InputError {
        let ignore = Hint::option("ignore", columns::spelling(&self.names, column));
        InputError::new(cause).suggest([ignore], "if that column holds no item")
    }
}
