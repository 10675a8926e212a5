//! Reads a file's first rows with one proposal, and judges the baskets that result.

use cobasket_common::{counted, grouped};
use foldhash::HashMap;

use crate::detect::cells::{is_number, share};
use crate::detect::{Decision, Head};
use crate::error::{Result, excerpt};
use crate::label::Label;
use crate::load::Vocabulary;
use crate::plan::{Item, Items};
use crate::syntax::{Row, trim};
use crate::transit::{PairWriter, RECEIPT_MARK, stable_hash};
use crate::varint::read_field;

const ITEMS_SHOWN: usize = 3;

/// The baskets that one proposal gave.
#[derive(Default)]
pub(super) struct Trial {
    labels: Vocabulary,
    baskets: Vec<Vec<u32>>,
    rows: usize,
    /// The rows that a condition dropped, or that have no item in a long file.
    lost: usize,
    /// The items that were read, with any repeats.
    entries: usize,
    is_long: bool,
    /// The sample is the whole file.
    is_whole: bool,
    leaves_items: bool,
}

impl Trial {
    /// Fails as the run would, unless that is for a few faulty rows that no option helps with.
    pub fn run(
        head: &Head<'_>,
        Decision { plan, filter, mut filler, data_offset, .. }: Decision,
    ) -> Result<Trial> {
        let rows = &head.rows[head.rows.partition_point(|row| row.offset < data_offset)..];
        let mut trial = Trial {
            rows: rows.len(),
            is_whole: head.chunk.is_last,
            is_long: matches!(plan.items, Items::Long { .. }),
            ..Trial::default()
        };
        let mut pairs = trial.is_long.then(|| PairWriter::new(&plan, None, Vec::new()));
        let (mut filtering, mut scratch, mut faults) =
            (filter.start(&plan, head.source.origin.syntax), String::new(), 0);
        let mut left: HashMap<usize, Vec<&str>> = HashMap::default();
        let used = plan.used();
        for record in rows {
            let mut row: Row<'_> = record.row.clone();
            plan.add_folder(&mut row);
            filler.iter_mut().for_each(|filler| filler.fill_row(&mut row));
            let outcome = filtering.admits(&row).and_then(|is_admitted| match &mut pairs {
                _ if !is_admitted => Ok(false),
                Some(pairs) => pairs.add(&row).map(|()| true),
                None => {
                    trial.baskets.push(Vec::new());
                    let basket = trial.baskets.len() - 1;
                    let add = |item: Item<'_>| match item {
                        Item::Label(label) => trial.add(basket, trim(label)),
                        Item::Number { column, .. } => {
                            trial.add(basket, &format!("{}={}", plan.name(column), row.get(column)))
                        }
                    };
                    plan.for_each_item(&row, &mut scratch, add).map(|()| true)
                }
            });
            match outcome {
                Ok(is_admitted) => trial.lost += usize::from(!is_admitted),
                Err(error) if error.has_suggestions() || faults > rows.len() / 100 => {
                    return Err(error);
                }
                Err(_) => faults += 1,
            }
            let unused = record.filled().filter(|it| !used.contains(it.0) && !is_number(it.1));
            unused.for_each(|(column, cell)| left.entry(column).or_default().push(cell));
        }
        pairs.map_or(Ok(()), |pairs| trial.group(&pairs.pairs))?;
        for basket in &mut trial.baskets {
            basket.sort_unstable();
            basket.dedup();
        }
        let labels: foldhash::HashSet<&str> = trial.labels.labels().iter().collect();
        let holds_item = |cell: &&str| {
            labels.contains(cell)
                || !trial.is_long
                    && cell.split_once([':', ' ']).is_some_and(|it| labels.contains(it.1.trim()))
        };
        // A second column of a long file may name the same product.
        let may_be_items = !(trial.is_long && plan.has_header || plan.layout().names_items());
        trial.leaves_items =
            may_be_items && left.values().any(|cells| share(cells, 50, holds_item));
        Ok(trial)
    }

    fn add(&mut self, basket: usize, label: &str) -> Result<()> {
        if !label.is_empty() && Label::group(label).is_none() {
            let (code, basket) = (self.labels.code(label)?, &mut self.baskets[basket]);
            basket.push(code);
            self.entries += 1;
        }
        Ok(())
    }

    fn group(&mut self, mut pairs: &[u8]) -> Result<()> {
        let (mut places, mut basket) = (HashMap::default(), 0);
        while let Some((key, item)) = read_field(&mut pairs).zip(read_field(&mut pairs)) {
            if !key.is_empty() {
                basket = *places.entry(key).or_insert(self.baskets.len());
                self.baskets.resize(places.len(), Vec::new());
            }
            self.lost += usize::from(item.is_empty());
            if item.first() != Some(&RECEIPT_MARK) {
                self.add(basket, &String::from_utf8_lossy(item))?;
            }
        }
        Ok(())
    }

    /// Whether the baskets are worth mining. If the user `has_conditions`, rows are meant to be
    /// lost.
    pub fn is_sound(&self, has_conditions: bool) -> bool {
        let (baskets, items) =
            (self.baskets.len(), self.baskets.iter().map(Vec::len).sum::<usize>());
        let several = self.baskets.iter().filter(|basket| basket.len() > 1).count();
        // In a long file that is not sorted, the rows of one basket may lie far apart.
        let has_several = several * 50 > baskets || several > 0 && !(self.is_long && self.is_whole);
        let loses = self.leaves_items
            || !has_conditions && self.lost > (self.rows / 5).max(1)
            || items * 10 < self.entries * 4;
        has_several && !loses && (baskets > 1 || self.is_tiny())
    }

    pub fn is_tiny(&self) -> bool {
        self.rows < 4
    }

    /// A hash that is equal for proposals that give the same baskets.
    pub fn signature(&self) -> u64 {
        let label = |&code: &u32| stable_hash(self.labels.labels()[code as usize].as_bytes());
        let basket = |basket: &Vec<u32>| {
            stable_hash(&basket.iter().map(label).fold(0, u64::wrapping_add).to_le_bytes())
        };
        self.baskets.iter().map(basket).fold(0, u64::wrapping_add)
    }

    /// How many baskets there are, and one of them.
    pub fn describe(&self) -> (String, Option<String>) {
        let among = if self.is_whole {
            String::new()
        } else {
            format!(" in the first {} rows", grouped(self.rows as u64))
        };
        let example = self.baskets.iter().find(|basket| basket.len() > 1).map(|basket| {
            let shown = |&code: &u32| {
                let label = &self.labels.labels()[code as usize];
                let is_odd =
                    label.len() > 40 || label.contains(|c: char| c.is_control() || c == ',');
                if is_odd { excerpt(label) } else { label.to_owned() }
            };
            let mut items: Vec<_> = basket.iter().take(ITEMS_SHOWN).map(shown).collect();
            items.extend((basket.len() > ITEMS_SHOWN).then(|| "…".to_owned()));
            format!("{{{}}}", items.join(", "))
        });
        (counted(self.baskets.len() as u64, "basket") + &among, example)
    }
}
