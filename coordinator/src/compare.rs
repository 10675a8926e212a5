//! `compare`: the rules of either of two groups, with their counts in both.

use std::path::Path;

use cobasket_common::{Count, Error, Hint, Message, Selection, message, printable};
use cobasket_input::fold;
use cobasket_memory::{Lease, Shortage};
use cobasket_patterns::{
    Answer, Comparison, Counts, Figures, Fraction, Group, LEAST_GROUP_COUNT, Listed, Measure,
    Observer, OwnedRow, Query, Rows, RuleQuery, Vocabulary, ln_two_sided,
};
use cobasket_search::Limits;
use foldhash::HashSet;

use crate::appraise::{in_batches, list, retain_within_bounds};
use crate::checkpoint::Journal;
use crate::dataset::Dataset;
use crate::miner::Miner;

const GROUPS_LISTED: usize = 12;

/// What a rule takes in a set.
const BYTES_FOR_A_RULE: usize = 160;

impl Dataset {
    pub(crate) fn compare(
        &mut self,
        query: &Query,
        comparison: &Comparison,
        journal: Option<&Journal>,
        observer: Observer<'_>,
    ) -> Result<Answer, Error> {
        let (from, to) = self.groups_to_compare(comparison)?;
        let label = self.group_labels[&to].0;
        let selections = [
            from.as_deref().map_or(Selection::all_but(label), |it| self.selection(Some(it))),
            Selection::group(label),
        ];
        let query = Query { compare: Some(Comparison { from, to: Some(to) }), ..query.clone() };
        self.compare_among(&query, selections, journal, observer)
    }

    /// Compares the second selection of baskets with the first.
    pub(crate) fn compare_among(
        &mut self,
        query: &Query,
        selections: [Selection; 2],
        journal: Option<&Journal>,
        observer: Observer<'_>,
    ) -> Result<Answer, Error> {
        let baskets = [self.count_baskets(selections[0])?, self.count_baskets(selections[1])?];
        // The default share of a small group would be a count of 1, at which all is a rule.
        let is_default = query.min_count.is_none() && query.min_support.is_none();
        let min_counts = baskets.map(|it| {
            query.min_count_among(it).max(if is_default { LEAST_GROUP_COUNT } else { Count(0) })
        });
        let in_a_group = &Query {
            rules: query.rules.map(|rules| RuleQuery { significant: None, ..rules }),
            bounds: query
                .bounds
                .iter()
                .copied()
                .filter(|it| !it.measure.is_test_outcome())
                .collect(),
            max_results: query.most_to_filter(),
            ..query.clone()
        };
        let mut miner =
            Miner::new(self, in_a_group, min_counts[0].min(min_counts[1]), true, journal, observer);
        let (mut groups, limits) = (Vec::new(), Limits::of(in_a_group));
        for (side, name) in ["from", "to"].into_iter().enumerate() {
            let scope = miner.scope(Some(name.to_owned()), selections[side])?;
            groups.push(Group {
                name: None,
                ..miner.mine(in_a_group, &scope, min_counts[side], &limits)?
            });
        }

        let vocabulary = std::mem::take(&mut miner.vocabulary);
        let compared = groups.iter().map(|it| rules_compared(in_a_group, &vocabulary, it));
        let compared = compared.sum::<Result<f64, Error>>()?;
        let critical =
            query.rules.and_then(|it| it.significant).map_or(0.0, |risk| (risk / compared).ln());
        let (mut listed, mut seen, mut lease) =
            (Listed::default(), HashSet::default(), Lease::default());
        miner.appraiser.too_personal = 0;
        for (side, group) in groups.iter().enumerate() {
            let each = |mut rows: Vec<OwnedRow>| {
                let key = |row: &OwnedRow| (row.items.clone(), row.consequent.clone());
                rows.retain(|row| side == 0 || !seen.contains(&key(row)));
                miner.appraiser.filter(
                    miner.dataset,
                    in_a_group,
                    (selections[side], None),
                    &mut rows,
                )?;
                seen.extend(rows.iter().filter(|_| side == 0).map(key));
                if !lease.insist(seen.len() * BYTES_FOR_A_RULE) {
                    return Err(Shortage::of_memory(
                        "so many rules to compare",
                        "a higher `--min-count`",
                    )
                    .into());
                }
                miner.add_other_group(query, &mut rows, selections[1 - side], side == 0)?;
                rows.retain(|row| row.figures.ln_p <= critical);
                retain_within_bounds(&mut rows, query, Measure::is_test_outcome);
                list(rows, &mut listed, query)
            };
            in_batches(&Rows::of_group(in_a_group, &vocabulary, group), query, each)?;
        }
        // Such a rule may yet pass in the other group, so their number says nothing.
        (miner.vocabulary, miner.appraiser.too_personal) = (vocabulary, 0);
        Ok(Answer {
            compared,
            ..miner.into_answer(query, groups, Vec::new(), Vec::new(), Some(listed))?
        })
    }

    /// The names of the two groups. `None` stands for all but the second.
    fn groups_to_compare(
        &self,
        Comparison { from, to }: &Comparison,
    ) -> Result<(Option<String>, String), Error> {
        let names: Vec<String> = self.groups_in_order().into_iter().map(|it| it.0).collect();
        let refuse = |cause: Message| {
            let more = names.len().saturating_sub(GROUPS_LISTED);
            let listed = names.iter().take(GROUPS_LISTED).map(|name| printable(name));
            let listed: Vec<_> =
                listed.chain((more > 0).then(|| format!("and {more} more"))).collect();
            cause.and(format!("\n  groups: {}", listed.join(", ")))
        };
        let find = |option: &str, wanted: &String| {
            let is_alike = |name: &&String| {
                fold(name) == fold(wanted.trim()) || Path::new(name).ends_with(wanted)
            };
            match Vec::from_iter(names.iter().filter(is_alike))[..] {
                _ if names.contains(wanted) => Ok(wanted.clone()),
                [name] => Ok(name.clone()),
                _ => Err(Error::Input(refuse(message!(
                    "{} names no one group",
                    Hint::option(option, wanted)
                )))),
            }
        };
        let from = from.as_ref().map(|it| find("from", it)).transpose()?;
        match (from, to.as_ref().map(|it| find("to", it)).transpose()?, &names[..]) {
            (_, _, [] | [_]) => Err(Error::Input(refuse("a comparison needs two groups".into()))),
            (Some(from), Some(to), _) if from == to => {
                Err(Error::input("`--from` and `--to` name the same group"))
            }
            (from, Some(to), _) => Ok((from, to)),
            (Some(from), None, [first, second]) if from == *second => {
                Ok((Some(from), first.clone()))
            }
            (_, None, [first, second]) => Ok((Some(first.clone()), second.clone())),
            _ => Err(Error::Input(
                refuse("it is not clear which groups to compare".into())
                    .hint("`--from A --to B`, or `--to B` for B against all the rest"),
            )),
        }
    }
}

impl Miner<'_> {
    /// Gives the rules of one group their figures in the `other`, and their p-values.
    fn add_other_group(
        &mut self,
        query: &Query,
        rows: &mut [OwnedRow],
        other: Selection,
        is_other_to: bool,
    ) -> Result<(), Error> {
        let sets = rows.iter().map(OwnedRow::as_row).flat_map(|row| {
            [row.items.to_vec(), row.antecedent_items().collect(), row.consequent_items().collect()]
        });
        let (counts, baskets) = (self.count(sets, other)?, self.dataset.count_baskets(other)?);
        for (row, &[both, antecedent, consequent]) in rows.iter_mut().zip(counts.as_chunks().0) {
            turn_to_other(&mut row.figures, Counts { both, antecedent, consequent, baskets });
        }
        self.appraiser.complete(self.dataset, query, other, rows)?;
        test_changes(rows, is_other_to);
        Ok(())
    }
}

/// The rules of a group at any confidence. Confidence is what is tested, so those that it kept out count too.
fn rules_compared(query: &Query, vocabulary: &Vocabulary, group: &Group) -> Result<f64, Error> {
    let rules = query.rules.map(|rules| RuleQuery {
        min_confidence: Fraction::percent(0),
        min_interest: None,
        non_redundant: false,
        ..rules
    });
    let all = Query { rules, bounds: Vec::new(), max_results: u64::MAX, ..query.clone() };
    let rows = Rows::of_group(&all, vocabulary, group);
    Ok(if query.constraints.is_empty() { rows.most() } else { rows.count()? } as f64)
}

/// Makes a rule's figures its baseline, and starts on those in the other group.
pub(crate) fn turn_to_other(figures: &mut Figures, other: Counts) {
    figures.baseline = other;
    swap_sides(figures);
}

/// Gives rules that were [turned](turn_to_other) their p-values, and makes `from` their baseline.
pub(crate) fn test_changes(rows: &mut [OwnedRow], is_other_to: bool) {
    for Figures { counts: one, baseline: other, ln_p, .. } in
        rows.iter_mut().map(|row| &mut row.figures)
    {
        // The group and the consequent are the two sides, among the baskets with the antecedent.
        let (consequent, baskets) = (one.both + other.both, one.antecedent + other.antecedent);
        *ln_p = ln_two_sided(&Counts {
            both: one.both,
            antecedent: one.antecedent,
            consequent,
            baskets,
        });
    }
    rows.iter_mut().filter(|_| !is_other_to).for_each(|row| swap_sides(&mut row.figures));
}

fn swap_sides(figures: &mut Figures) {
    *figures = Figures {
        baseline: figures.counts,
        baseline_worth: figures.worth,
        ..figures.of_baseline()
    };
}
