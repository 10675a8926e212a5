//! Reads the rules that `cobasket rules` saved.

use arrow_schema::DataType;
use cobasket_input::{Cells, Input, InputError, Label, Labels, ReadOptions, TableReader, composed};
use cobasket_memory::Shortage;
use cobasket_output::ItemKind;
use cobasket_output::spreadsheet::{unguarded, unguarded_label};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::refuse_degrees;
use crate::rules::{Item, Order, Ranked, Rule, Rules, StoredRules};

const COLUMNS: [&str; 5] = ["antecedent", "consequent", "count", "confidence", "lift"];

/// Rules, in parts that each fit in memory.
///
/// A rule's group is one more item of its antecedent, labelled as baskets label their group.
pub struct SavedRules {
    file: String,
    has_groups: bool,
    /// Present if the file says what its items are.
    item_kind: Option<ItemKind>,
    /// The type of the items, if they were saved as integers.
    item_type: Option<DataType>,
    /// The label of each item. They are sorted, so that items compare as their labels do.
    labels: Vec<String>,
    order: Order,
    parts: Vec<StoredRules>,
    /// The item for each number that the parts use.
    renumbered: Vec<Item>,
    count: u64,
}

/// The rules of one stretch of the file, with their items still as labels.
#[derive(Default)]
struct Part {
    labels: Labels,
    rules: Vec<Rule>,
    /// If best sellers are wanted, the count of each rule's consequent.
    consequent_counts: Vec<u64>,
}

/// Where the table has what a rule needs.
#[derive(Clone, Copy)]
struct Places {
    usual: [usize; 5],
    group: Option<usize>,
    score: Option<usize>,
    consequent_count: Option<usize>,
}

/// For each group and item that is a whole consequent, a rule that offers it to any basket.
type BestSellers = HashMap<(Option<Item>, Item), Rule>;

impl SavedRules {
    /// Reads a file in any format that baskets may have. Without an `order`, rules go by their score if
    /// they have one, and else by confidence. To `fill` adds the best sellers, after all the rules.
    pub fn read(
        input: impl Into<Input>,
        order: Option<Order>,
        fill: bool,
    ) -> Result<Self, InputError> {
        let table = TableReader::open(input, &ReadOptions::default())?;
        let item_kind = table.metadata(ItemKind::KEY).and_then(ItemKind::from_name);
        if item_kind == Some(ItemKind::Fuzzy) {
            return Err(refuse_degrees("these rules are fuzzy").at(table.file()));
        }
        let place =
            |wanted| table.columns().iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let (group, usual_order) =
            (place("group"), place("score").map_or(Order::Confidence, |_| Order::Score));
        let order = order.unwrap_or(usual_order);
        let mut saved = Self {
            file: table.file().to_owned(),
            has_groups: group.is_some(),
            item_kind,
            item_type: None,
            labels: Vec::new(),
            order,
            parts: Vec::new(),
            renumbered: Vec::new(),
            count: 0,
        };
        // JSON Lines with no rule is an empty file. Any row that it does hold is refused as too wide.
        if table.columns().is_empty() {
            return table.fold(&[], |(), _| Ok(()), |()| ()).map(|()| saved);
        }
        let needed =
            |is_needed: bool, name| is_needed.then(|| find_column(&table, name)).transpose();
        let (score, consequent_count) =
            (needed(order == Order::Score, "score")?, needed(fill, "consequent_count")?);
        let places = Places { usual: find_columns(&table)?, group, score, consequent_count };
        saved.item_type = table.integer_type(places.usual[0]);
        let used = Vec::from_iter(
            [group, score, consequent_count].into_iter().flatten().chain(places.usual),
        );
        let (mut known, mut open, mut parts) = (HashMap::default(), Rules::default(), Vec::new());
        let mut best_sellers = BestSellers::default();
        table.fold(
            &used,
            |part: &mut Part, row| part.add(row, places),
            |part| {
                saved.count += part.rules.len() as u64;
                let (rules, consequent_counts) = part.numbered(&mut known);
                note_best_sellers(&rules, &consequent_counts, group.is_some(), &mut best_sellers);
                open.append(rules);
                if open.weight() > cobasket_memory::room().min(Rules::MOST_WEIGHT) / 4 {
                    parts.push(std::mem::take(&mut open).store());
                }
            },
        )?;
        for ((group, item), rule) in best_sellers {
            let start = open.items.len() as u32;
            open.items.extend(group.into_iter().chain([item]));
            let end = open.items.len() as u32;
            open.rules.push(Rule { bounds: [start, end - 1, end], ..rule });
        }
        parts.push(open.store());
        saved.parts = parts.into_iter().collect::<Result<_, _>>()?;

        let mut labels: Vec<(String, Item)> = known.into_iter().collect();
        labels.par_sort_unstable();
        saved.renumbered = vec![0; labels.len()];
        (labels.iter().zip(0..)).for_each(|((_, old), new)| saved.renumbered[*old as usize] = new);
        saved.labels = labels.into_iter().map(|(label, _)| label).collect();
        Ok(saved)
    }

    /// All the rules, if they fit in memory with their index. They are then no longer kept in parts.
    pub(crate) fn take_all(&mut self) -> Result<Option<Rules>, Shortage> {
        let weight: usize = self.parts.iter().map(StoredRules::weight).sum();
        if weight > cobasket_memory::room().min(Rules::MOST_WEIGHT) && self.parts.len() > 1 {
            return Ok(None);
        }
        let mut all = Rules::default();
        for part in std::mem::take(&mut self.parts) {
            all.append(part.read(&self.renumbered)?);
        }
        Ok(Some(all))
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = Result<Rules, Shortage>> {
        self.parts.iter().map(|part| part.read(&self.renumbered))
    }

    pub(crate) fn rank(&self, rules: Rules) -> Ranked {
        Ranked::new(rules, self.order, self.has_groups)
    }

    /// What messages call the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The number of rules.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Whether the rules were mined with `--by`.
    pub fn has_groups(&self) -> bool {
        self.has_groups
    }

    pub(crate) fn item_kind(&self) -> Option<ItemKind> {
        self.item_kind
    }

    pub(crate) fn item_type(&self) -> Option<&DataType> {
        self.item_type.as_ref()
    }

    pub(crate) fn labels(&self) -> &[String] {
        &self.labels
    }

    pub(crate) fn is_group(&self, item: Item) -> bool {
        self.has_groups && Label::group(&self.labels[item as usize]).is_some()
    }
}

fn find_columns(table: &TableReader) -> Result<[usize; 5], InputError> {
    let mut columns = [0; 5];
    for (column, name) in columns.iter_mut().zip(COLUMNS) {
        *column = find_column(table, name)?;
    }
    Ok(columns)
}

fn find_column(table: &TableReader, name: &str) -> Result<usize, InputError> {
    cobasket_input::find_column(table.columns(), name).map_err(|error| {
        error.at(table.file()).hint(match name {
            "score" => "rules that were saved by: `cobasket evaluate FILE --save rules.csv`",
            _ => "the rules first, as saved by: `cobasket rules FILE -o rules.csv`",
        })
    })
}

fn note_best_sellers(
    rules: &Rules,
    consequent_counts: &[u64],
    has_groups: bool,
    all: &mut BestSellers,
) {
    for (rule, &count) in rules.rules.iter().zip(consequent_counts) {
        let [start, middle, end] = rule.bounds.map(|bound| bound as usize);
        if let [item] = rules.items[middle..end] {
            let share =
                Some(rule.confidence / rule.lift).filter(|it| it.is_finite()).unwrap_or(0.0);
            let filler = Rule { count, confidence: share, lift: 1.0, score: Rule::FILLER, ..*rule };
            all.entry((has_groups.then(|| rules.items[start]), item)).or_insert(filler);
        }
    }
}

fn whole_count(row: &Cells<'_>, column: usize) -> Result<u64, InputError> {
    match row.number(column)? {
        ..0.0 => Err(row.refuse(column, "a count")),
        count if count.fract() == 0.0 => Ok(count as u64),
        count => Err(refuse_degrees(&format!("a count of {count} is a sum of degrees"))),
    }
}

impl Part {
    /// Replaces labels with numbers. `known` has the number of each label so far.
    fn numbered(self, known: &mut HashMap<String, Item>) -> (Rules, Vec<u64>) {
        let number = |label| {
            known.get(label).copied().unwrap_or_else(|| {
                let item = known.len() as Item;
                known.insert(str::to_owned(label), item);
                item
            })
        };
        (
            Rules { items: self.labels.iter().map(number).collect(), rules: self.rules },
            self.consequent_counts,
        )
    }

    fn add(
        &mut self,
        row: &Cells<'_>,
        Places { usual, group, score, consequent_count }: Places,
    ) -> Result<(), InputError> {
        let [antecedent, consequent, count, confidence, lift] = usual;
        self.consequent_counts.extend(consequent_count.map(|it| whole_count(row, it)).transpose()?);
        let start = self.labels.len();
        if let Some(group) = group {
            self.labels.push(&Label::Group(&composed(&unguarded(row.text(group)))).encode());
        }
        row.set(antecedent, |label| self.labels.push(&unguarded_label(label)))?;
        let middle = self.labels.len();
        row.set(consequent, |label| self.labels.push(&unguarded_label(label)))?;
        let rule = Rule {
            bounds: [start, middle, self.labels.len()].map(|bound| bound as u32),
            count: whole_count(row, count)?,
            confidence: row.number(confidence)?,
            lift: row.number(lift)?,
            score: score.map_or(Ok(0.0), |score| row.number(score))?,
        };
        if !(0.0..=1.0).contains(&rule.confidence) {
            return Err(row.refuse(confidence, "a share from 0 to 1"));
        }
        self.rules.push(rule);
        Ok(())
    }
}
