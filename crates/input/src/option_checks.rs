//! Checks the options against each other, and against the columns of a file.

use crate::columns::find_columns;
use crate::condition::Condition;
use crate::error::{InputError, Result};
use crate::options::{Layout, ReadOptions, SharedKeys};
use crate::plan::{group_columns, receipt_columns};
use crate::value::Zone;

impl ReadOptions {
    /// Refuses options that contradict each other, or that are misspelt.
    pub fn check(&self) -> Result<()> {
        let layout = self.stated_layout();
        let is_escape =
            |text: &String| matches!(text.as_bytes(), [byte] if byte.is_ascii_punctuation());
        let cause = if self.names_key() && layout != Some(Layout::Long) {
            "`--basket` and `--item` are for `--layout long`"
        } else if self.items.is_some() && layout != Some(Layout::Baskets) {
            "`--items` is for a list in one column; with a row for each item, the option is `--item`"
        } else if self.names_table_columns() && layout != Some(Layout::Table) {
            "`--categorical`, `--cuts` and `--terms` are for `--layout table`"
        } else if self.yes.is_some() && layout != Some(Layout::OneHot) {
            "`--yes` is for `--layout one-hot`"
        } else if self.entry.is_some() && layout != Some(Layout::Long) {
            "`--label` and `--roll-up` need `--catalog`, unless the sales have a row for each item"
        } else if self.reads_receipts() && matches!(layout, Some(Layout::Table | Layout::Degrees)) {
            "`--customer`, `--value` and `--time` are for sales, and a table's rows are no baskets"
        } else if self.groups_by_file()
            && self.names_key()
            && self.shared_keys.is_some_and(SharedKeys::merges)
        {
            "with `--shared-keys merge` a basket may span files, so `--by @file` cannot hold"
        } else if self.no_header && self.header {
            "`--header` and `--no-header` cannot both hold"
        } else if !self.escape.iter().all(is_escape) {
            "`--escape` takes one character, such as a backslash"
        } else {
            self.time_zone.as_deref().map(Zone::named).transpose()?;
            return self.conditions.iter().try_for_each(|text| Condition::check_syntax(text));
        };
        Err(InputError::new(cause))
    }

    /// Whether a condition names a column of the catalog, and none of these.
    pub(crate) fn is_for_catalog(&self, condition: &str, names: &[String]) -> bool {
        Condition::column_of(condition, names).is_err()
            && Condition::names_column(condition, &self.catalog_columns)
    }

    /// Whether every column that the options name is among these.
    pub(crate) fn finds_columns(&self, names: &[String]) -> bool {
        let lists: Vec<&str> = self
            .column_lists()
            .chain(self.categorical.iter().chain(&self.numeric).map(String::as_str))
            .collect();
        let is_found = |text: &String| {
            Condition::column_of(text, names).is_ok() || self.is_for_catalog(text, names)
        };
        find_columns(names, &lists).is_ok()
            && group_columns(names, self).is_ok()
            && receipt_columns(names, self).is_ok()
            && self.conditions.iter().all(is_found)
    }
}
