//! Matches the labels in baskets to those in rules. Either may be ids where the other are names.

use cobasket_input::{Catalog, GROUP_MARK, InputError};
use foldhash::HashMap;

use crate::saved::SavedRules;

/// The place of a label among those of the rules.
pub type Item = u32;

pub struct Items {
    by_label: HashMap<String, Item>,
    /// Turns a basket's products into the names that the rules were saved with.
    catalog: Option<Catalog>,
    shown: Vec<String>,
    lacks_catalog: bool,
}

impl Items {
    pub fn new(rules: &SavedRules, catalog: Option<Catalog>) -> Result<Self, InputError> {
        let labels = rules.labels();
        let mut items = Self {
            by_label: labels.iter().cloned().zip(0..).collect(),
            catalog: None,
            shown: labels.to_vec(),
            lacks_catalog: false,
        };
        let Some(catalog) = catalog else {
            items.add_ids(labels);
            return Ok(items);
        };
        // Rules that were mined with this catalog hold none of the ids that it replaces.
        let is_id = |label: &String| catalog.entry(label).is_some() && !catalog.has_entry(label);
        if !labels.iter().any(is_id) {
            items.catalog = Some(catalog);
        } else if catalog.rolls_up() {
            return Err(InputError::new("these rules are about products, not their categories")
                .at(rules.file())
                .hint("--label in place of --roll-up, to show the products by name")
                .hint("mining the rules with the same --roll-up"));
        } else {
            items.shown = labels.iter().map(|label| catalog.name(label)).collect();
        }
        Ok(items)
    }

    /// Lets `label [id]` be found by its id, unless that could mean another item too.
    fn add_ids(&mut self, labels: &[String]) {
        let mut by_id = HashMap::default();
        let mut has_bare_label = false;
        for (label, item) in labels.iter().zip(0..).filter(|(l, _)| !l.starts_with(GROUP_MARK)) {
            match label.strip_suffix(']').and_then(|label| label.rsplit_once(" [")) {
                Some((_, id)) => {
                    _ = by_id.entry(id).and_modify(|o| *o = None).or_insert(Some(item))
                }
                None => has_bare_label = true,
            }
        }
        self.lacks_catalog = has_bare_label && !by_id.is_empty();
        for (id, item) in by_id.into_iter().filter_map(|(id, item)| Some((id, item?))) {
            self.by_label.entry(id.to_owned()).or_insert(item);
        }
    }

    /// The item that a basket's label stands for, if any rule holds it.
    #[inline]
    pub fn find(&self, label: &str) -> Option<Item> {
        match &self.catalog {
            Some(catalog) => self.by_label.get(&catalog.name(label)),
            None => self.by_label.get(label),
        }
        .copied()
    }

    /// The label to write for each item.
    pub fn shown(&self) -> &[String] {
        &self.shown
    }

    pub fn lacks_catalog(&self) -> bool {
        self.lacks_catalog
    }
}
