//! Matches the labels in baskets to those in rules. Either may be ids where the other are names.

use cobasket_input::{Catalog, InputError, Label, fold};
use cobasket_patterns::Pattern;
use foldhash::HashMap;

use crate::columns::{Columns, Match};
use crate::rules::Item;
use crate::saved::SavedRules;

pub struct Items {
    by_label: HashMap<String, Item>,
    /// Whether the keys of `by_label` are folded, as for `--fold-case`.
    folds_case: bool,
    columns: Columns,
    catalog: Option<Catalog>,
    /// Whether the rules were saved with the catalog's names for products, rather than their ids.
    has_names: bool,
    shown: Vec<String>,
    /// For each item, whether it is never to be offered.
    is_excluded: Vec<bool>,
    lacks_catalog: bool,
}

impl Items {
    pub fn new(
        rules: &SavedRules,
        columns: Columns,
        catalog: Option<Catalog>,
        folds_case: bool,
    ) -> Result<Self, InputError> {
        let labels = rules.labels();
        let key = |label: &String| match folds_case && Label::group(label).is_none() {
            true => fold(label),
            false => label.clone(),
        };
        let mut items = Self {
            by_label: labels.iter().map(key).zip(0..).collect(),
            folds_case,
            columns,
            catalog: None,
            has_names: false,
            shown: labels.to_vec(),
            is_excluded: vec![false; labels.len()],
            lacks_catalog: false,
        };
        let Some(catalog) = catalog else {
            items.add_ids(labels);
            return Ok(items);
        };
        // Rules that were mined with this catalog hold none of the ids that it replaces.
        let is_id = |label: &String| catalog.entry(label).is_some() && !catalog.has_entry(label);
        if !labels.iter().any(is_id) {
            items.has_names = true;
        } else if catalog.rolls_up() {
            return Err(InputError::new("these rules are about products, not their categories")
                .at(rules.file())
                .hint("`--label` in place of `--roll-up`, to show the products by name")
                .hint("mining the rules with the same `--roll-up`"));
        } else {
            items.shown = labels.iter().map(|label| catalog.name(label)).collect();
        }
        Ok(Self { catalog: Some(catalog), ..items })
    }

    /// Lets `label [id]` be found by its id, unless that could mean another item too.
    fn add_ids(&mut self, labels: &[String]) {
        let mut by_id = HashMap::default();
        let mut has_bare_label = false;
        for (label, item) in labels.iter().zip(0..).filter(|(l, _)| Label::group(l).is_none()) {
            match id_in(label) {
                Some(id) => _ = by_id.entry(id).and_modify(|o| *o = None).or_insert(Some(item)),
                None => has_bare_label = true,
            }
        }
        self.lacks_catalog = has_bare_label && !by_id.is_empty();
        for (id, item) in by_id.into_iter().filter_map(|(id, item)| Some((id, item?))) {
            self.by_label.entry(id.to_owned()).or_insert(item);
        }
    }

    /// Calls `each` with a basket's label as the rules would spell it, and then its ancestors.
    #[inline]
    pub fn for_each_name(&self, label: &str, mut each: impl FnMut(&str)) {
        let Some(catalog) = &self.catalog else { return each(label) };
        if !catalog.keeps(label) {
            return;
        }
        let product = catalog.split(label).0;
        match catalog.entry(label) {
            _ if !self.has_names => each(product),
            // Among other sales, the product may have shared its entry, or had it alone.
            Some(entry) if product != label && !catalog.rolls_up() => {
                [entry, &format!("{entry} [{product}]")].into_iter().for_each(&mut each)
            }
            _ => each(&catalog.name(label)),
        }
        catalog.ancestors(label).for_each(|ancestor| each(&ancestor));
    }

    /// Calls `each` with every item and column of the rules that a basket's label matches.
    #[inline]
    pub fn for_each_match(&self, label: &str, mut each: impl FnMut(Match)) {
        self.columns.for_each_match(label, &mut each);
        self.for_each_name(label, |name| {
            self.item_named(name).into_iter().for_each(|item| each(Match::Item(item)))
        });
    }

    /// Has the items that match never be offered, by their names or their ids. False if there are none.
    pub fn exclude(&mut self, pattern: &Pattern, labels: &[String]) -> bool {
        let is_match = |label: &str| {
            let parts = id_in(label).map(|id| [id, &label[..label.len() - id.len() - " []".len()]]);
            parts.into_iter().flatten().chain([label]).any(|name| pattern.matches(name))
        };
        let mut matches = Vec::from_iter(
            (0..labels.len()).filter(|&it| is_match(&labels[it]) || is_match(&self.shown[it])),
        );
        // A product's id does not stand for its whole category.
        if !self.catalog.as_ref().is_some_and(|it| it.rolls_up() || it.has_levels()) {
            self.for_each_name(&pattern.to_string(), |name| {
                matches.extend(self.item_named(name).map(|it| it as usize))
            });
        }
        matches.iter().for_each(|&item| self.is_excluded[item] = true);
        !matches.is_empty()
    }

    pub fn excluded(&self) -> &[bool] {
        &self.is_excluded
    }

    #[inline]
    fn item_named(&self, name: &str) -> Option<Item> {
        let folded = || self.by_label.get(&self.folds_case.then(|| fold(name))?);
        self.by_label.get(name).or_else(folded).copied()
    }

    /// Whether a rule's label is that of a product in the catalog.
    pub fn is_in_catalog(&self, label: &str) -> bool {
        self.catalog.as_ref().is_some_and(|catalog| {
            catalog.knows(label)
                || catalog.has_entry(label)
                || id_in(label).is_some_and(|id| catalog.name(id) == label)
        })
    }

    pub fn has_catalog(&self) -> bool {
        self.catalog.is_some()
    }

    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The label to write for each item.
    pub fn shown(&self) -> &[String] {
        &self.shown
    }

    pub fn lacks_catalog(&self) -> bool {
        self.lacks_catalog
    }
}

/// The id of `label [id]`.
fn id_in(label: &str) -> Option<&str> {
    Some(label.strip_suffix(']')?.rsplit_once(" [")?.1)
}
