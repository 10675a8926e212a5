//! What is in the files, and which thresholds suit them.

mod ladder;
mod scales;

use std::collections::BTreeMap;

use cobasket_common::{Count, Error, Hint, counted, grouped, printable};
use cobasket_coordinator::Dataset;
use cobasket_input::Layout;
use cobasket_output::{Scale, decimals, how_degrees_combine, lay_out, percent, with_decimals};
use cobasket_patterns::{BasketInfo, Fraction, Items, Query};

use crate::load::{Loaded, Purpose, load};
use crate::options::{Data, LoadOptions};
use crate::saving::Outputs;
use crate::session::Session;
use crate::threads;
use ladder::Ladder;

const COMMONEST_SHOWN: usize = 10;

/// What `inspect` found.
pub struct Inspection {
    /// All of it, for a person.
    pub text: String,
    /// The number of baskets.
    pub baskets: u64,
    /// The number of distinct items.
    pub items: usize,
    /// The options that suit `rules`, unless there are no items.
    pub suggestion: Option<Hint>,
    /// The options that suit `pairs`, if that applies.
    pub for_pairs: Option<Hint>,
}

/// Shows how baskets are read, what is in them and which thresholds suit them, within a `width`.
pub fn inspect(
    data: impl Into<Data>,
    options: &LoadOptions,
    width: Option<u16>,
    outputs: &Outputs,
    session: &Session,
) -> Result<Inspection, Error> {
    let data = data.into();
    threads::run(options.cluster.prepare()?, || {
        survey(
            &mut load(&data, options, Purpose::Mining, outputs, session)?,
            options,
            width,
            session,
        )
    })
}

fn survey(
    Loaded { dataset, .. }: &mut Loaded,
    options: &LoadOptions,
    width: Option<u16>,
    session: &Session,
) -> Result<Inspection, Error> {
    let (reporter, mut input) = (&session.reporter, options.input.clone());
    options.numbers.t_norm_in_use(&mut input)?;
    let (scales, has_levels) = (Scale::all(&dataset.items), !options.catalog.levels.is_empty());
    let mut sections = vec![overview(dataset, &scales, has_levels)];
    sections.extend(scales.iter().map(|scale| scales::draw(scale, &dataset.items)));
    sections.push(commonest(&dataset.items, width));

    let (baskets, items) = (dataset.items.baskets().0, dataset.items.names.len());
    let (mut suggestion, mut for_pairs) = (None, None);
    if items > 0 {
        let against_returns =
            dataset.account().against_returns().map(|it| Hint::option("where", it));
        let is_table = matches!(input.layout, Some(Layout::Table | Layout::Degrees))
            || !input.categorical.is_empty();
        let mut ladder = Ladder::new(&dataset.items, is_table || has_levels);
        let proposed = dataset.account().outline.iter().map(|outline| outline.proposed.clone());
        let for_both: Hint = against_returns.into_iter().chain(proposed).collect();
        for_pairs = dataset.basket_info.is_plain.then(|| for_both.clone());
        // The table of thresholds counts every pair, whoever bought it.
        dataset.basket_info = BasketInfo::default();
        dataset.forget_groups();
        let query = Query { stop: session.stop.clone(), ..ladder.query() };
        reporter.searching();
        let pairs = dataset.mine(&query, &|event| reporter.observe(event));
        reporter.clear();
        let has_pairs = match pairs.and_then(|pairs| ladder.count(&pairs)) {
            Err(Error::TooLarge(_)) => false,
            outcome => outcome.map(|()| true)?,
        };
        sections.push(ladder.table(has_pairs));
        suggestion = Some([for_both].into_iter().chain(ladder.suggestion()).collect());
    }
    sections.retain(|section| !section.is_empty());
    Ok(Inspection { text: sections.join("\n"), baskets, items, suggestion, for_pairs })
}

fn overview(dataset: &Dataset, scales: &[Scale], has_levels: bool) -> String {
    let (baskets, sizes) = (dataset.items.baskets().0, &dataset.items.sizes);
    let mut lines = format!(
        "Read     {}\nBaskets  {}\nItems    {}\n",
        dataset.account().description,
        grouped(baskets),
        grouped(dataset.items.names.len() as u64)
    );
    let t_norm = dataset.items.t_norm;
    if let Some((&smallest, &largest)) = sizes.keys().next().zip(sizes.keys().next_back()) {
        let mean = sizes.iter().map(|(&size, count)| f64::from(size) * count.0 as f64).sum::<f64>()
            / baskets as f64;
        let [median, most] =
            [50, 90].map(|share| size_at(sizes, Fraction::percent(share).of(Count(baskets))));
        lines += &format!(
            "Sizes    {smallest} to {largest} items; mean {mean:.1}, median {median}, nine in ten at most {most}\n"
        );
        let has_merged = scales.iter().flat_map(|scale| &scale.items).any(|item| item.is_merged);
        let included = [
            (has_levels, "the ancestors of its products"),
            (has_merged, "every range that its numbers are in"),
            (t_norm.is_some(), "each item of a degree above 0"),
        ];
        for (_, items) in included.into_iter().filter(|&(applies, _)| applies) {
            lines += &format!("         a basket's size counts {items}\n");
        }
    }
    if let Some(t_norm) = t_norm {
        lines += &format!("T-norm   {}\n", how_degrees_combine(t_norm));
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

fn commonest(items: &Items, width: Option<u16>) -> String {
    let counts = Counts::of(items);
    let row = |(name, count): (String, Count)| {
        let [count, support] = counts.cells(items.unit().in_baskets(count));
        vec![printable(&name), count, support]
    };
    let rows = items.commonest(COMMONEST_SHOWN).into_iter().map(row).collect();
    lay_out(["Commonest items", counts.heading(), "Support"], 1, rows, width)
}

/// How a column of counts is shown.
#[derive(Clone, Copy)]
struct Counts {
    baskets: Count,
    /// None, unless they are sums of degrees.
    decimals: usize,
}

impl Counts {
    fn of(items: &Items) -> Counts {
        let baskets = items.baskets();
        Counts { baskets, decimals: decimals(baskets, items.unit()) }
    }

    fn heading(self) -> &'static str {
        if self.decimals == 0 { "Baskets" } else { "Degrees" }
    }

    /// A count in baskets, and its support.
    fn cells(self, count: f64) -> [String; 2] {
        [with_decimals(count, self.decimals), percent(count / self.baskets.0 as f64)]
    }
}
