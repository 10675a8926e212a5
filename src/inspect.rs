//! The `inspect` command: what is in the files, and which thresholds suit them.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;

use cobasket_common::Count;
use cobasket_coordinator::{Answer, Dataset, Error, Fraction, Query};
use cobasket_output::{amount, counted, grouped, lay_out, percent, printable};

use crate::args::{InspectArgs, terminal_width};
use crate::failure::Failure;
use crate::load::{Loaded, load};

const COMMONEST_SHOWN: usize = 10;

/// In hundredths of a percent.
const LADDER: [u64; 13] = [9000, 7500, 5000, 2500, 1000, 500, 200, 100, 50, 20, 10, 5, 1];

/// Under this count, in all but the smallest data, most pairs are chance.
const LEAST_COUNT: u64 = 5;

const CONFIDENCES: [u64; 7] = [90, 80, 50, 30, 20, 10, 5];

/// The suggested thresholds are the highest that give about this many pairs, and rules between them.
const ENOUGH_PAIRS: u64 = 200;
const ENOUGH_RULES: u64 = 20;

/// One threshold, and what passes it.
#[derive(Clone)]
struct Rung {
    support: Fraction,
    count: Count,
    items: u64,
    pairs: u64,
    /// Rules with one item on each side, at each of `CONFIDENCES`.
    rules: [u64; CONFIDENCES.len()],
}

pub fn run(args: &InspectArgs, verbose: u8) -> Result<(), Failure> {
    let Loaded { mut dataset, progress, local_workers: _local_workers } =
        load(&args.data, &args.data.settle()?, &args.cluster, verbose)?;
    let width = io::stdout().is_terminal().then(terminal_width);
    let mut sections = vec![overview(&dataset), commonest(&dataset, width)];

    if dataset.items().len() > 0 {
        let mut ladder = ladder(&dataset);
        let query = Query {
            min_count: ladder.last().map(|rung| rung.count),
            min_length: 2,
            max_length: 2,
            ..Query::default()
        };
        dataset.forget_groups();
        progress.searching();
        let pairs = dataset.mine(&query, &|event| progress.observe(event));
        progress.clear();
        let has_pairs = match pairs.and_then(|pairs| count_pairs(&pairs, &mut ladder)) {
            Err(Error::TooManyResults { .. }) => false,
            outcome => outcome.map(|()| true)?,
        };
        sections.extend([
            ladder_table(&ladder, has_pairs),
            format!("Try next:\n  {}\n", next_command(&ladder)),
        ]);
    }
    sections.retain(|section| !section.is_empty());
    io::stdout()
        .write_all(sections.join("\n").as_bytes())
        .map_err(|error| Failure::writing("the report", error))
}

fn overview(dataset: &Dataset) -> String {
    let (baskets, sizes) = (dataset.baskets().0, dataset.basket_sizes());
    let mut lines = format!(
        "Read     {}\nBaskets  {}\nItems    {}\n",
        dataset.description(),
        grouped(baskets),
        grouped(dataset.items().len() as u64)
    );
    if let Some((&smallest, &largest)) = sizes.keys().next().zip(sizes.keys().next_back()) {
        let mean = sizes.iter().map(|(&size, count)| f64::from(size) * count.0 as f64).sum::<f64>()
            / baskets as f64;
        let [median, most] =
            [50, 90].map(|share| size_at(sizes, Fraction::percent(share).of(Count(baskets))));
        lines += &format!(
            "Sizes    {smallest} to {largest} items; mean {mean:.1}, median {median}, nine in ten at most {most}\n"
        );
    }
    let groups = dataset.groups();
    if let Some((smallest, largest)) = groups.values().min().zip(groups.values().max()) {
        lines += &format!(
            "Groups   {}, of {} to {}\n",
            grouped(groups.len() as u64),
            grouped(smallest.0),
            counted(largest.0, "basket")
        );
    }
    lines
}

/// The size of the `place`th smallest basket.
fn size_at(sizes: &BTreeMap<u32, Count>, place: Count) -> u32 {
    let mut seen = Count(0);
    let reaches = |&(_, &count): &(&u32, &Count)| {
        seen += count;
        seen >= place
    };
    sizes.iter().find(reaches).map_or(0, |(&size, _)| size)
}

fn commonest(dataset: &Dataset, width: Option<u16>) -> String {
    let row = |(name, count): (String, Count)| {
        vec![
            printable(&name),
            amount(count, dataset.unit()),
            percent(dataset.unit().in_baskets(count) / dataset.baskets().0 as f64),
        ]
    };
    lay_out(
        ["Commonest items", "Baskets", "Support"],
        1,
        dataset.commonest_items(COMMONEST_SHOWN).into_iter().map(row).collect(),
        width,
    )
}

/// From the highest threshold that any item reaches, down to the lowest that means something.
fn ladder(dataset: &Dataset) -> Vec<Rung> {
    let rung = |points| {
        let support = Fraction::basis_points(points);
        let count = support.of(dataset.baskets());
        let items =
            dataset.items().filter(|&(_, own)| own >= dataset.unit().times(count)).count() as u64;
        Rung { support, count, items, pairs: 0, rules: Default::default() }
    };
    let mut ladder: Vec<Rung> = LADDER.map(rung).into();
    let least = LEAST_COUNT.min(dataset.baskets().0.div_ceil(10));
    ladder.dedup_by_key(|rung| rung.count);
    ladder.retain(|rung| rung.count.0 >= least);
    let lowest = ladder.len() - 1;
    ladder.split_off(ladder.iter().position(|rung| rung.items > 0).unwrap_or(lowest))
}

fn count_pairs(pairs: &Answer, ladder: &mut [Rung]) -> Result<(), Error> {
    let (ladders, _) = pairs.rows().fold(
        || ladder.to_vec(),
        |ladder, pair| {
            let both = pair.figures.counts.both;
            let item_counts =
                || pair.items.iter().map(|item| pairs.vocabulary.counts()[item.index()]);
            let rules = CONFIDENCES.map(|least| {
                item_counts()
                    .filter(|&item| Fraction::percent(least).is_reached(both, item))
                    .count() as u64
            });
            ladder
                .iter_mut()
                .filter(|rung| both >= pairs.query.unit().times(rung.count))
                .for_each(|rung| rung.add(1, rules));
            ControlFlow::Continue(())
        },
    )?;
    for counted in ladders {
        ladder
            .iter_mut()
            .zip(counted)
            .for_each(|(rung, counted)| rung.add(counted.pairs, counted.rules));
    }
    Ok(())
}

impl Rung {
    fn add(&mut self, pairs: u64, rules: [u64; CONFIDENCES.len()]) {
        self.pairs += pairs;
        self.rules.iter_mut().zip(rules).for_each(|(total, more)| *total += more);
    }
}

fn ladder_table(ladder: &[Rung], has_pairs: bool) -> String {
    let pairs =
        |rung: &Rung| if has_pairs { grouped(rung.pairs) } else { "not counted".to_owned() };
    let row = |rung: &Rung| {
        vec![rung.support.to_string(), grouped(rung.count.0), grouped(rung.items), pairs(rung)]
    };
    lay_out(["Support", "Baskets", "Items", "Pairs"], 0, ladder.iter().map(row).collect(), None)
}

/// This command again, as `rules` with thresholds.
fn next_command(ladder: &[Rung]) -> String {
    let enough = ENOUGH_PAIRS.min(ladder.last().map_or(0, |lowest| lowest.pairs));
    let rung = ladder.iter().find(|rung| rung.pairs >= enough).expect("the lowest rung has enough");
    let enough = ENOUGH_RULES.min(rung.rules[CONFIDENCES.len() - 1]);
    let place = rung
        .rules
        .iter()
        .position(|&rules| rules >= enough)
        .expect("the lowest confidence has enough");

    let mut words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    words.remove(words.iter().position(|word| word == "inspect").expect("this is that command"));
    let quote = |word: &String| shlex::try_quote(word).map_or_else(|_| word.clone(), Into::into);
    // In data this dense, long itemsets are past counting.
    let is_dense = rung.pairs > 5 * rung.items;
    format!(
        "cobasket rules {} --min-support {} --min-confidence {}%{}",
        words.iter().map(quote).collect::<Vec<_>>().join(" "),
        rung.support,
        CONFIDENCES[place],
        if is_dense { " --max-length 3" } else { "" }
    )
}
