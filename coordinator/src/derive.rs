//! From what was read to the items that are mined: applies the catalog, divides numeric columns,
//! and drops what is excluded.

use std::iter::once;
use std::rc::Rc;

use cobasket_common::{
    Count, Derivation, Error, Hint, LabelIndex, Selection, Term, Trapezoid, message,
};
use cobasket_input::{Catalog, Label, case_variants, is_code, is_missing};
use cobasket_patterns::{
    ColumnItems, Division, Entries, EntryFilter, ItemRelations, NumericColumn, Pattern, Query,
    Unmatched,
};
use foldhash::{HashMap, HashSet};

use crate::dataset::Dataset;
use crate::numeric::Divisions;

/// How to get items from labels and numbers.
pub struct Recipe<'a> {
    /// Names products, rolls them up, or adds their ancestors.
    pub catalog: Option<&'a Catalog>,
    /// Drops the items that match. A product goes by its id, entry or name, and takes no ancestor with it
    /// that another product does not bring.
    pub excluded: &'a [Pattern],
    /// What numeric columns become.
    pub numbers: &'a Divisions,
    /// Whether names that differ only in letter case or spacing are one item.
    pub folds_case: bool,
    /// Whether other items may be [swapped](Dataset::swap_items) for these, and back.
    pub may_be_swapped: bool,
}

/// The items that have been derived so far. Two with one name are one item.
struct Derived<'a> {
    excluded: &'a [Pattern],
    /// Whether each excluded pattern has matched an item.
    has_matched: Vec<bool>,
    places: HashMap<String, usize>,
    aliases: Vec<Vec<String>>,
    /// For each name that has other spellings, all of them, with the commonest first.
    spellings: HashMap<String, Rc<[String]>>,
}

impl Derived<'_> {
    /// The place of an item, unless it is excluded under its name or another.
    fn add(&mut self, mut name: String, mut aliases: Vec<String>) -> Option<usize> {
        if let Some(all) = self.spellings.get(&name) {
            name.clone_from(&all[0]);
            aliases.extend(all[1..].iter().filter(|_| !self.places.contains_key(&name)).cloned());
        }
        let mut is_excluded = false;
        for (pattern, has_matched) in self.excluded.iter().zip(&mut self.has_matched) {
            if once(&name).chain(&aliases).any(|name| pattern.matches(name)) {
                (is_excluded, *has_matched) = (true, true);
            }
        }
        (!is_excluded).then(|| {
            *self.places.entry(name).or_insert_with(|| {
                self.aliases.push(aliases);
                self.aliases.len() - 1
            })
        })
    }

    /// What a product becomes: itself, then its ancestors.
    fn add_product(&mut self, product: &str, catalog: Option<&Catalog>) -> Vec<usize> {
        let Some(catalog) = catalog else {
            return self.add(product.to_owned(), Vec::new()).into_iter().collect();
        };
        if !catalog.keeps(product) {
            return Vec::new();
        }
        let aliases = once(catalog.split(product).0)
            .chain(catalog.entry(product))
            .map(str::to_owned)
            .collect();
        let Some(own) = self.add(catalog.name(product), aliases) else { return Vec::new() };
        let ancestors = catalog.ancestors(product).filter_map(|name| self.add(name, Vec::new()));
        once(own).chain(ancestors).collect()
    }

    fn add_column(&mut self, column: &NumericColumn) -> ColumnItems {
        let add = |(name, shape)| Some((self.add(name, Vec::new())?, shape));
        ColumnItems {
            items: column.items().into_iter().filter_map(add).collect(),
            are_ranges: matches!(column.division, Division::Ranges { is_quantity: true, .. }),
        }
    }
}

impl Dataset {
    /// The columns that were taken for numbers, and turned out to hold a code such as `007`.
    pub fn columns_with_codes(&self) -> Vec<String> {
        let numeric = self
            .number_labels
            .iter()
            .filter_map(|it| Label::number(it))
            .filter(|it| it.named_as.is_empty());
        let mut numeric: HashSet<&str> = numeric.map(|it| it.column).collect();
        let cells = self
            .items
            .names
            .iter()
            .filter(|_| !self.number_labels.is_empty())
            .filter_map(|label| label.rsplit_once('='));
        let mut columns: Vec<_> = cells
            .filter(|(column, cell)| is_code(cell) && numeric.remove(column))
            .map(|it| it.0.to_owned())
            .collect();
        columns.sort_unstable();
        columns
    }

    /// Settles the items. It is called once, on the labels as they were read. Returns the patterns that excluded nothing.
    pub fn derive(&mut self, recipe: &Recipe<'_>) -> Result<Vec<Unmatched>, Error> {
        let Recipe { catalog, excluded, numbers, folds_case, may_be_swapped } = *recipe;
        self.items.t_norm = numbers.t_norm_in_use();
        self.basket_info.is_plain &=
            self.items.t_norm.is_none() && !catalog.is_some_and(Catalog::has_levels);
        let has_numbers = !self.number_labels.is_empty() || self.items.t_norm.is_some();
        if catalog.is_none() && excluded.is_empty() && !has_numbers && !folds_case {
            return Ok(Vec::new());
        }
        self.items.numeric = self.divide(numbers)?;

        let has_matched = vec![false; excluded.len()];
        let spellings = if folds_case { self.spellings(catalog) } else { HashMap::default() };
        let mut items = Derived {
            excluded,
            has_matched,
            places: HashMap::default(),
            aliases: Vec::new(),
            spellings,
        };
        // The groups lose their emptied baskets only once.
        let emptied = match (self.emptied, catalog) {
            (None, Some(catalog)) => self.emptied_by(catalog)?,
            (known, _) => Vec::from_iter(known),
        };
        self.emptied = Some(emptied.first().copied().unwrap_or_default());
        let numeric: HashSet<&str> =
            self.items.numeric.iter().map(|column| &*column.name).collect();
        if numeric.len() < self.items.numeric.len() {
            return Err(Error::input(
                "the files have their columns in different orders\n  try: naming the column in `--cuts` or `--terms`, in place of its position",
            ));
        }
        let mut given = Vec::new();
        for label in &self.items.names {
            let is_blank = is_missing_number(label, &numeric)?;
            given.push(if is_blank { Vec::new() } else { items.add_product(label, catalog) });
        }
        let columns = self.items.numeric.iter().map(|column| items.add_column(column)).collect();
        self.items.relations =
            ItemRelations { columns, lineage: given.iter().flat_map(|own| pairs(own)).collect() };

        let is_renamed_only =
            !has_numbers && (given.iter().enumerate()).all(|(place, given)| given[..] == [place]);
        let read =
            std::mem::replace(&mut self.items.names, vec![String::new(); items.places.len()]);
        items.places.into_iter().for_each(|(name, place)| self.items.names[place] = name);
        // A product's id does not name its whole category.
        self.items.aliases =
            if catalog.is_some_and(Catalog::rolls_up) { Vec::new() } else { items.aliases };
        if !is_renamed_only || !emptied.is_empty() || may_be_swapped {
            self.count_derived(&given)?;
        }
        self.forget_empty(emptied);
        self.products = read.into_iter().zip(given).take_while(|_| catalog.is_some()).collect();
        let unmatched =
            excluded.iter().zip(items.has_matched).filter(|(_, has_matched)| !has_matched);
        Ok(unmatched.filter_map(|(pattern, _)| self.items.unmatched(pattern)).collect())
    }

    /// Looks up the items in the columns of a query's `--across` and `--within`. Call it before mining.
    pub fn look_up_entries(
        &mut self,
        query: &Query,
        catalog: Option<&Catalog>,
    ) -> Result<(), Error> {
        let entries = |column: &str| {
            let labels = self.products.iter().map(|it| &*it.0);
            let numbers = catalog
                .map(|it| it.number_entries(column, labels))
                .transpose()?
                .unwrap_or_default();
            let mut entries: Entries = vec![Vec::new(); self.items.names.len()];
            for ((_, places), number) in self.products.iter().zip(numbers) {
                places.iter().for_each(|&place| entries[place].extend(number));
            }
            for own in &mut entries {
                own.sort_unstable();
                own.dedup();
            }
            Ok::<_, Error>(entries)
        };
        let [across, within] =
            [&query.across, &query.within].map(|it| it.as_deref().map(entries).transpose());
        self.items.entries = EntryFilter { across: across?, within: within? };
        Ok(())
    }

    fn spellings(&self, catalog: Option<&Catalog>) -> HashMap<String, Rc<[String]>> {
        let mut counts: HashMap<String, u64> = HashMap::default();
        for (label, count) in self.items.iter() {
            *counts
                .entry(catalog.map_or_else(|| label.to_owned(), |it| it.name(label)))
                .or_default() += count.0;
        }
        let variants = case_variants(counts.iter().map(|(name, &count)| (&**name, count)));
        let variants =
            variants.into_iter().map(|all| all.into_iter().map(str::to_owned).collect::<Rc<[_]>>());
        variants
            .flat_map(|all| (0..all.len()).map(move |it| (all[it].clone(), all.clone())))
            .collect()
    }

    /// How many baskets the catalog's conditions leave with no row: in all, and then in each group.
    fn emptied_by(&mut self, catalog: &Catalog) -> Result<Vec<Count>, Error> {
        let is_chosen = |place: &Option<usize>| {
            place.is_some_and(|it| catalog.is_chosen(&self.items.names[it]))
        };
        let pairs: Vec<_> = (0..)
            .zip(&self.places)
            .filter(|it| is_chosen(it.1))
            .map(|(label, _)| (label, 0))
            .collect();
        if pairs.len() == self.items.names.len() && catalog.is_chosen("") {
            return Ok(Vec::new());
        }
        if !self.number_labels.is_empty() {
            return Err(Error::input(
                "`--where` names a column of the catalog, and a table has no products",
            ));
        }
        // A row with a blank item has blank cells in the catalog, which may pass.
        let kept = if catalog.is_chosen("") { self.empty_baskets()? } else { Vec::new() };
        self.cluster.derive(Derivation { labels: 1, pairs, terms: Vec::new(), t_norm: None })?;
        let kept = kept.into_iter().chain(std::iter::repeat(Count(0)));
        Ok(self
            .empty_baskets()?
            .into_iter()
            .zip(kept)
            .map(|(all, kept)| Count(all.0 - kept.0))
            .collect())
    }

    fn empty_baskets(&self) -> Result<Vec<Count>, Error> {
        let of_group = |&(label, _): &(u32, _)| {
            let sizes = self.cluster.item_counts_among(Selection::group(label))?.sizes;
            Ok(sizes.first().filter(|it| it.0 == 0).map_or(Count(0), |it| it.1))
        };
        let of_all = self.cluster.item_counts()?.sizes.get(&0).copied().unwrap_or_default();
        once(Ok(of_all)).chain(self.group_labels.values().map(of_group)).collect()
    }

    /// Takes emptied baskets out of the totals. Workers keep them, where they add to no item's count.
    fn forget_empty(&mut self, emptied: Vec<Count>) {
        let counts = once(self.items.sizes.entry(0).or_default())
            .chain(self.group_labels.values_mut().map(|it| &mut it.1));
        counts.zip(emptied).for_each(|(baskets, emptied)| baskets.0 -= emptied.0);
        self.items.sizes.retain(|_, baskets| baskets.0 > 0);
        self.group_labels.retain(|_, (_, baskets)| baskets.0 > 0);
        self.group_baskets = self.group_labels.values().copied().collect();
    }

    /// Tells the workers what each label gives, and counts again: a basket with two
    /// products of one category holds that category once.
    fn count_derived(&mut self, given: &[Vec<usize>]) -> Result<(), Error> {
        let pairs = (0..)
            .zip(&self.places)
            .filter_map(|(old, &place)| Some((old, &given[place?])))
            .flat_map(|(old, places)| places.iter().map(move |&new| (old, new as LabelIndex)));
        let terms = self.number_columns.iter().zip(&self.items.relations.columns).flat_map(
            |(&column, own)| {
                let term = move |&(label, shape): &(usize, Trapezoid)| Term {
                    column,
                    label: label as LabelIndex,
                    shape,
                };
                own.items.iter().map(term)
            },
        );
        let (labels, pairs, terms) =
            (self.items.names.len() as u32, pairs.collect(), terms.collect());
        self.relabel(Derivation { labels, pairs, terms, t_norm: self.items.t_norm })
    }
}

fn pairs(places: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (1..places.len())
        .flat_map(move |later| places[..later].iter().map(move |&place| (place, places[later])))
}

/// A file whose first rows show no number in a column reads its other cells as words. If the column
/// has numbers further down or in another file, such a word marks a missing value or is a fault.
fn is_missing_number(label: &str, numeric: &HashSet<&str>) -> Result<bool, Error> {
    let mut splits = label.match_indices('=').map(|(at, _)| (&label[..at], &label[at + 1..]));
    match splits.find(|(column, _)| numeric.contains(column)) {
        None => Ok(false),
        Some((_, cell)) if is_missing(cell) => Ok(true),
        Some((column, cell)) => Err(Error::Input(message!(
            "{} holds both numbers and words, such as {}\n  try: mending those cells, or leaving them blank\n  try: {}",
            format!("{column:?}"),
            format!("{cell:?}"),
            Hint::option("categorical", column).remark("to make each value an item")
        ))),
    }
}
