//! A product list, which gives items readable names or puts them into categories.

mod choice;
mod options;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use cobasket_common::{Hint, grouped};
use foldhash::{HashMap, HashSet};

use crate::chunk::Origin;
use crate::columns;
use crate::condition::Condition;
use crate::error::{InputError, Result, excerpt};
use crate::frame::Input;
use crate::options::ReadOptions;
use crate::plan::refuse_zero_byte;
use crate::spelling::{case_variants, fold};
use crate::table::{Table, TableReader};
use crate::transit::ENTRY_MARK;

pub use choice::Choice;
pub use options::{CatalogOptions, Unlisted};

/// Each product's *entry*: its cell in one column of the catalog, unless that is blank.
type Entries = HashMap<String, String>;

/// The name and the ancestors of each product.
#[derive(Default)]
pub struct Catalog {
    /// The catalog file. Absent if the entries come from a column of the sales, as part of each
    /// label.
    listed: Option<Arc<Listed>>,
    rolls_up: bool,
    folds_case: bool,
    drops_unlisted: bool,
    /// Whether the catalog gives names or ancestors, and is not there for conditions alone.
    has_entries: bool,
    /// The listed products. Kept only if a condition or `--unlisted` needs them.
    products: HashSet<String>,
    entry_of_product: Entries,
    products_with_entry: HashMap<String, usize>,
    /// The name and the entries of each column of `--levels`.
    levels: Vec<(String, Entries)>,
    ancestors: HashSet<String>,
    /// The products that fail a condition.
    dropped: HashSet<String>,
    /// Whether a product that the catalog lacks fails a condition.
    drops_missing: bool,
}

struct Listed {
    table: Table,
    origin: Origin,
    key: usize,
}

impl Catalog {
    /// Reads the catalog that the options name, if any, and amends the options of the `baskets` to
    /// suit.
    pub fn open(options: &CatalogOptions, baskets: &mut ReadOptions) -> Result<Option<Catalog>> {
        options.check()?;
        let catalog = Catalog {
            rolls_up: options.roll_up.is_some(),
            folds_case: baskets.fold_case,
            drops_unlisted: options.unlisted == Some(Unlisted::Drop),
            has_entries: true,
            ..Catalog::default()
        };
        match &options.catalog {
            Some(input) => catalog.read(input.clone(), options, baskets).map(Some),
            None if options.entry().is_none() && options.unlisted.is_some() => {
                Err(InputError::new("`--unlisted` is for `--catalog`, `--label` or `--roll-up`"))
            }
            None => {
                baskets.entry = options.entry().cloned();
                Ok(options.entry().map(|_| catalog))
            }
        }
    }

    fn read(
        mut self,
        input: Input,
        options: &CatalogOptions,
        baskets: &mut ReadOptions,
    ) -> Result<Catalog> {
        let read = TableReader::open(input, &options.reading(baskets))
            .and_then(|it| Ok((it.origin.clone(), it.read_all()?)));
        let (origin, table) =
            read.map_err(|error| error.rename_option("encoding", "catalog-encoding"))?;
        let key = options.catalog_key.as_ref().map_or(Ok(0), |key| table.column(key))?;
        let is_tested =
            baskets.conditions.iter().any(|it| Condition::names_column(it, &table.columns));
        if is_tested {
            baskets.catalog_columns.clone_from(&table.columns);
        }
        let listed = Listed { table, origin, key };
        let column = entry_column(&listed, options, is_tested || self.drops_unlisted)?;
        let levels = level_columns(&listed, options, column)
            .map_err(|error| error.at(&listed.table.file))?;
        self.has_entries = column.is_some() || !levels.is_empty();
        self.set_entries(
            column.map(|column| self.entries(&listed, column)).transpose()?.unwrap_or_default(),
        );
        for column in levels {
            let (name, entries) =
                (listed.table.columns[column].clone(), self.entries(&listed, column)?);
            let distinct: HashSet<_> = entries.values().collect();
            self.ancestors.extend(distinct.iter().map(|entry| format!("{name}={entry}")));
            self.levels.push((name, entries));
        }
        let products =
            listed.table.rows.iter().map(|row| self.folded(&row.cells[key]).into_owned());
        self.products = products.take_while(|_| is_tested || !self.has_entries).collect();
        self.products.remove("");
        Ok(Catalog { listed: Some(listed.into()), ..self })
    }

    /// The columns of the catalog file, but for that of the products.
    pub fn columns(&self) -> Vec<&str> {
        let Some(Listed { table, key, .. }) = self.listed.as_deref() else { return Vec::new() };
        table.columns.iter().enumerate().filter(|it| it.0 != *key).map(|it| &**it.1).collect()
    }

    /// Whether it names products, or gives them ancestors.
    pub fn has_entries(&self) -> bool {
        self.has_entries
    }

    /// The same catalog file under the same conditions, with `--roll-up` on this column.
    pub fn rolled_up(&self, column: &str) -> Result<Catalog> {
        let listed =
            self.listed.as_ref().ok_or_else(|| InputError::new("there is no `--catalog`"))?;
        let mut catalog = Catalog {
            listed: Some(listed.clone()),
            rolls_up: true,
            folds_case: self.folds_case,
            drops_unlisted: self.drops_unlisted,
            has_entries: true,
            products: self.products.clone(),
            dropped: self.dropped.clone(),
            drops_missing: self.drops_missing,
            ..Catalog::default()
        };
        catalog.set_entries(self.entries(listed, listed.table.column(column)?)?);
        Ok(catalog)
    }

    fn folded<'a>(&self, product: &'a str) -> Cow<'a, str> {
        if self.folds_case { fold(product).into() } else { product.into() }
    }

    /// A label's product as it was written, and any entry that its own row gave it.
    pub fn split<'a>(&self, label: &'a str) -> (&'a str, &'a str) {
        match self.listed {
            None => label.rsplit_once(ENTRY_MARK).unwrap_or((label, "")),
            Some(_) => (label, ""),
        }
    }

    fn product_in<'a>(&self, label: &'a str) -> Cow<'a, str> {
        self.folded(self.split(label).0)
    }

    fn entries(&self, Listed { table, origin, key }: &Listed, column: usize) -> Result<Entries> {
        let mut entries = Entries::default();
        entries.reserve(table.rows.len());
        for row in &table.rows {
            let (product, entry) = (&row.cells[*key], &row.cells[column]);
            for cell in [row.cell(*key), row.cell(column)] {
                cell.fault()
                    .map_or_else(|| refuse_zero_byte(cell.text), Err)
                    .map_err(|error| error.at(origin.place(row.line)))?;
            }
            match entries.entry(self.folded(product).into_owned()) {
                _ if product.is_empty() || entry.is_empty() => {}
                Entry::Vacant(vacant) => drop(vacant.insert(entry.clone())),
                Entry::Occupied(known) if self.folded(known.get()) == self.folded(entry) => {}
                Entry::Occupied(known) => {
                    let [product, earlier, entry] =
                        [product, known.get(), entry].map(|text| excerpt(text));
                    let error =
                        InputError::new(format!("{product} is {entry} here, but {earlier} above"));
                    return Err(error
                        .at(origin.place(row.line))
                        .hint("one row for each product")
                        .hint("`--catalog-key COL`, if another column has the products"));
                }
            }
        }
        Ok(if self.folds_case { unify(entries) } else { entries })
    }

    fn set_entries(&mut self, entries: Entries) {
        entries
            .values()
            .for_each(|entry| *self.products_with_entry.entry(entry.clone()).or_default() += 1);
        self.entry_of_product = entries;
    }

    /// If the entries come from the sales, gives each product its commonest one. `sold` has each
    /// label with its count of baskets.
    pub fn learn(&mut self, sold: &[(&str, u64)]) {
        if self.listed.is_some() {
            return;
        }
        let mut sold: Vec<_> = sold.iter().filter(|it| !self.split(it.0).1.is_empty()).collect();
        sold.sort_unstable_by_key(|&&(label, count)| (count, Reverse(label)));
        let entries = sold
            .iter()
            .map(|it| (self.product_in(it.0).into_owned(), self.split(it.0).1.to_owned()))
            .collect();
        self.set_entries(if self.folds_case { unify(entries) } else { entries });
    }

    /// The number of products that the `sold` labels stand for.
    pub fn products(&self, sold: &[(&str, u64)]) -> usize {
        match self.listed {
            Some(_) => sold.len(),
            None => sold.iter().map(|it| self.split(it.0).0).collect::<HashSet<_>>().len(),
        }
    }

    /// Says how many sold products are not listed, and how many have no entry. Refuses a catalog
    /// that lists none of them.
    pub fn gaps(&self, sold: &[(&str, u64)]) -> Result<Vec<String>> {
        let unknown: Vec<_> = sold.iter().filter(|it| !self.knows(it.0)).collect();
        let mut missing: HashSet<_> = unknown.iter().map(|it| self.product_in(it.0)).collect();
        let gap = |count: usize, what: &str| {
            let fate = if self.drops_unlisted && count > 0 { " and dropped" } else { "" };
            format!("{} {what}{fate}", grouped(count as u64))
        };
        let mut blank = missing.len();
        let Some(Listed { table, key, .. }) = self.listed.as_deref() else {
            return Ok(Vec::from_iter((blank > 0).then(|| gap(blank, "with a blank entry"))));
        };
        for row in &table.rows {
            missing.remove(&self.folded(&row.cells[*key]));
        }
        blank -= missing.len();
        let (file, lacks_all) = (&table.file, unknown.len() == sold.len() && blank == 0);
        if lacks_all && let Some(commonest) = sold.iter().min_by_key(|it| (Reverse(it.1), it.0)) {
            let example = excerpt(commonest.0);
            let cause = format!("{file} has an entry for none of the products, such as {example}");
            let found = |&column: &usize| {
                let cells = table.rows.iter().map(|row| self.folded(&row.cells[column]));
                cells.filter(|cell| missing.contains(&**cell)).count()
            };
            let error = InputError::new(cause);
            return Err(
                match (0..table.columns.len()).max_by_key(found).filter(|it| found(it) > 0) {
                    Some(key) => error
                        .hint(Hint::option("catalog-key", columns::spelling(&table.columns, key))),
                    None => {
                        error.hint("a catalog with a column that spells them as the baskets do")
                    }
                },
            );
        }
        let mut gaps = vec![gap(missing.len(), &format!("not in {file}"))];
        gaps.extend((blank > 0).then(|| gap(blank, &format!("with a blank entry in {file}"))));
        Ok(gaps)
    }

    /// Whether several products can become one item.
    pub fn rolls_up(&self) -> bool {
        self.rolls_up
    }

    /// Whether products bring their ancestors with them.
    pub fn has_levels(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Whether the catalog says anything about a product.
    pub fn knows(&self, label: &str) -> bool {
        match self.has_entries {
            true => {
                self.entry(label).is_some()
                    || self.levels.iter().any(|it| it.1.contains_key(&*self.product_in(label)))
            }
            false => self.products.contains(&*self.product_in(label)),
        }
    }

    /// Whether a product is mined at all.
    pub fn keeps(&self, label: &str) -> bool {
        self.is_chosen(label) && (!self.drops_unlisted || self.knows(label))
    }

    /// The product's cell in the chosen column, unless it is missing or blank.
    pub fn entry<'a>(&'a self, label: &'a str) -> Option<&'a str> {
        let own = Some(self.split(label).1).filter(|own| self.rolls_up && !own.is_empty());
        own.or_else(|| self.entry_of_product.get(&*self.product_in(label)).map(String::as_str))
    }

    /// For each label, a number for its product's cell in any column, unless that is blank.
    pub fn number_entries<'a>(
        &self,
        column: &str,
        labels: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Option<u32>>> {
        let Some(listed) = &self.listed else { return Ok(Vec::new()) };
        let (entries, mut numbers) =
            (self.entries(listed, listed.table.column(column)?)?, HashMap::default());
        let number = |label| {
            let next = numbers.len() as u32;
            Some(*numbers.entry(entries.get(&*self.product_in(label))?).or_insert(next))
        };
        Ok(labels.map(number).collect())
    }

    /// Whether this is the entry of any product.
    pub fn has_entry(&self, entry: &str) -> bool {
        self.products_with_entry.contains_key(entry)
    }

    /// The items that a product brings with it, one for each level in which it has a cell.
    pub fn ancestors(&self, label: &str) -> impl Iterator<Item = String> {
        let levels = self.levels.iter();
        levels.filter_map(move |(column, entries)| {
            Some(format!("{column}={}", entries.get(&*self.product_in(label))?))
        })
    }

    /// The item that a product becomes. Without `--roll-up`, no two products have one name.
    pub fn name(&self, label: &str) -> String {
        let product = self.split(label).0;
        // An entry that ends like `label [id]` could be mistaken for another product's name.
        let needs_id = |entry: &str| self.products_with_entry[entry] > 1 || entry.ends_with(']');
        let name = match self.entry(label) {
            Some(entry) if !self.rolls_up && needs_id(entry) => format!("{entry} [{product}]"),
            Some(entry) => entry.to_owned(),
            None if self.has_entry(product) => format!("{product} (not in the catalog)"),
            None => product.to_owned(),
        };
        if self.ancestors.contains(&name) { name + " (product)" } else { name }
    }
}

/// Gives entries that differ only in letter case their commonest spelling.
fn unify(mut entries: Entries) -> Entries {
    let mut counts: HashMap<String, u64> = HashMap::default();
    entries.values().for_each(|entry| *counts.entry(entry.clone()).or_default() += 1);
    let variants = case_variants(counts.iter().map(|(entry, &count)| (&**entry, count)));
    let commonest: HashMap<&str, &str> =
        variants.iter().flat_map(|all| all.iter().map(|&it| (it, all[0]))).collect();
    entries.values_mut().for_each(|entry| {
        commonest.get(&**entry).into_iter().for_each(|it| (*it).clone_into(entry))
    });
    entries
}

/// The column of `--label` or `--roll-up`. A catalog that `has_other_use` needs none.
fn entry_column(
    Listed { table, key, .. }: &Listed,
    options: &CatalogOptions,
    has_other_use: bool,
) -> Result<Option<usize>> {
    match options.entry() {
        Some(column) => table.column(column).map(Some),
        None if !options.levels.is_empty() => Ok(None),
        None if options.looked_up.iter().any(|it| table.column(it).is_ok()) => Ok(None),
        None if table.columns.len() == 2 => Ok(Some(1 - key)),
        None if has_other_use || options.is_kept || !options.looked_up.is_empty() => Ok(None),
        None => Err(InputError::new("no column of the catalog was chosen")
            .at(&table.file)
            .note("columns", columns::list(&table.columns))
            .hint("`--label COL`, to show products by name")
            .hint("`--roll-up COL`, to mine categories in place of products")
            .hint("`--levels COL,COL`, to mine categories beside products")),
    }
}

fn level_columns(
    Listed { table, key, .. }: &Listed,
    options: &CatalogOptions,
    entry: Option<usize>,
) -> Result<Vec<usize>> {
    let mut levels = columns::find_columns(&table.columns, &options.levels)?;
    levels.sort_unstable();
    levels.dedup();
    let is_item =
        |&column: &usize| column == *key || (options.roll_up.is_some() && Some(column) == entry);
    let Some(column) = levels.iter().copied().find(is_item) else { return Ok(levels) };
    let name = excerpt(&table.columns[column]);
    let cause = format!("{name} gives the items themselves, which are always mined");
    Err(InputError::new(cause).hint("`--levels` without it"))
}
