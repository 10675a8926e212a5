//! Suggestions as columns in memory.

use std::collections::VecDeque;
use std::io::Write;

use arrow_schema::DataType;
use cobasket_input::{InputError, Labels, NamedBatch, NamedReader};
use cobasket_output::{Batch, Error, Preview, Records, Values, typed_labels, write_records};
use rayon::prelude::*;

use crate::index::Index;
use crate::lines::COLUMNS;
use crate::{Recommender, Style, Totals, table};

/// A file's rows are written once there are this many, whatever the threads or the memory limit.
const ROWS_AT_ONCE: usize = 1 << 15;

/// All the suggestions of a run.
pub struct Suggestions {
    /// The suggestions, with the columns of the CSV output.
    pub records: Records,
    /// The first few suggestions, as a table for a person.
    pub preview: Preview,
    /// The counts of baskets and suggestions.
    pub totals: Totals,
}

/// Some suggestions, column by column.
#[derive(Default)]
struct Part {
    /// The name of each basket that was served.
    names: Labels,
    groups: Labels,
    /// The item, both sides of the rule, and then the rank, count, confidence and lift.
    rows: Batch,
    totals: Totals,
}

impl Recommender {
    /// As [`write`](Self::write), into memory. Items are integers if the rules' are.
    pub fn collect(
        &self,
        baskets: &mut NamedReader,
        style: Style,
    ) -> Result<Suggestions, InputError> {
        let (mut all, mut preview) = (Part::default(), table::TableBuilder::new(self, style));
        while let Some(batches) = baskets.next_batches()? {
            let index = self.index_for(&batches, style)?;
            preview.add(&batches, &index);
            let parts: Vec<_> = batches.par_iter().map(|it| self.part(it, &index, style)).collect();
            parts.into_iter().for_each(|part| all.append(part));
        }

        let totals = all.totals;
        let records =
            self.records(all, style, baskets.name_type().as_ref(), self.rules.item_type());
        Ok(Suggestions { records, preview: preview.finish().0, totals })
    }

    /// As [`write`](Self::write), for Parquet and xlsx.
    pub(crate) fn write_columns(
        &self,
        baskets: &mut NamedReader,
        style: Style,
        out: &mut (dyn Write + Send),
    ) -> Result<Totals, Error> {
        let (mut totals, mut parts, mut has_ended) = (Totals::default(), VecDeque::new(), false);
        let mut next = || {
            let mut open = Part::default();
            while !has_ended && open.rows.codes.len() < ROWS_AT_ONCE {
                if let Some(part) = parts.pop_front() {
                    open.append(part);
                } else if let Some(batches) = baskets.next_batches()? {
                    let index = self.index_for(&batches, style)?;
                    parts.par_extend(batches.par_iter().map(|it| self.part(it, &index, style)));
                } else {
                    has_ended = true;
                }
            }
            totals.add(open.totals);
            Ok::<_, Error>(self.records(open, style, None, None))
        };
        let first = next()?;
        write_records(
            style.format,
            "Suggestions",
            first,
            || Ok(Some(next()?).filter(|it| it.rows > 0)),
            out,
        )?;
        Ok(totals)
    }

    /// Names and items are text, unless they are given a type of integer.
    fn records(
        &self,
        all: Part,
        style: Style,
        name_type: Option<&DataType>,
        item_type: Option<&DataType>,
    ) -> Records {
        let Batch { codes: items, sets: [antecedents, consequents], numbers } = all.rows;
        let [ranks, counts, confidences, lifts] = numbers.try_into().unwrap_or_default();
        let served = ranks.iter().scan(0, |served, &rank| {
            *served += u32::from(rank == 1.0);
            Some(*served - 1)
        });
        let served: Vec<u32> = served.collect();
        let shown = self.items.shown().iter().map(String::as_str);
        // A group is an item of its rules, but is never shown as one.
        let shown =
            (0..).zip(shown).map(|(item, it)| if self.rules.is_group(item) { "0" } else { it });
        let labels = typed_labels(shown, item_type);
        let values = [
            Values::Labels(typed_labels(all.names.iter(), name_type), served.clone()),
            Values::Labels(typed_labels(all.groups.iter(), None), served),
            Values::numbers(ranks, true),
            Values::Labels(labels.clone(), items),
            Values::Sets(labels.clone(), antecedents),
            Values::Sets(labels, consequents),
            Values::numbers(counts, true),
            Values::Measures(confidences.into()),
            Values::Measures(lifts.into()),
        ];
        let columns = COLUMNS.into_iter().zip(values).filter(|(name, _)| style.has_column(name));
        Records {
            columns: columns.map(|(name, values)| (name.to_owned(), values)).collect(),
            rows: all.totals.suggestions as usize,
            item_kind: None,
        }
    }

    fn part(&self, batch: &NamedBatch, index: &Index, style: Style) -> Part {
        let (mut part, mut search) = (Part::default(), self.search(index, style));
        for basket in batch.baskets() {
            for suggestion in self.suggest(basket, &mut search, &mut part.totals) {
                let rule = suggestion.rule;
                if suggestion.rank == 1 {
                    part.names.push(&basket.name());
                    part.groups.push(basket.group().unwrap_or_default());
                }
                let numbers =
                    [suggestion.rank as f64, rule.count as f64, rule.confidence, rule.lift];
                part.rows.sets[0].push(suggestion.antecedent.iter().copied());
                part.rows.sets[1].push(suggestion.consequent.iter().copied());
                part.rows.push(suggestion.item, numbers.into_iter());
            }
        }
        part
    }
}

impl Part {
    fn append(&mut self, other: Part) {
        other.names.iter().for_each(|name| self.names.push(name));
        other.groups.iter().for_each(|group| self.groups.push(group));
        self.rows.append(&other.rows, 0..other.rows.codes.len());
        self.totals.add(other.totals);
    }
}
