//! Measures how good suggestions would be, on baskets that their rules have not seen.
//!
//! One part of the baskets is held out to pick the settings, and another to give the figure.

mod held_out;
mod scoring;
mod text;

use std::path::{Path, PathBuf};
use std::time::Instant;

use cobasket_common::{Count, Error, Selection, counted};
use cobasket_output::{Destination, Format, Records, write_records};
use cobasket_patterns::Query;
use serde::Serialize;

use crate::dataset::Dataset;
use crate::load::Purpose;
use crate::options::{Data, LoadOptions, refuse};
use crate::saving::{OutputTarget, Outputs};
use crate::session::Session;
use crate::threads;
use held_out::HeldOut;
use scoring::{Scorer, Setting};

const USUAL_LIMIT: usize = 5;

/// No rule rests on fewer baskets than this, or than one in so many, which bounds the pairs.
const LEAST_COUNT: u64 = 3;
const RAREST_SHARE: u64 = 100_000;

/// What to measure, and where to save the best rules.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct EvaluateOptions {
    /// Save the best rules, mined on all the baskets, for `cobasket recommend`
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULES"))]
    pub save: Option<PathBuf>,

    /// Suggestions for each basket [default: 5]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = crate::parse::positive::<usize>))]
    pub limit: Option<usize>,

    /// Least number of baskets behind a rule [default: 3, or one in 100,000]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = crate::parse::positive::<u64>))]
    pub min_count: Option<u64>,

    /// With --customer: least number of customers behind a rule [default: 5]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub min_customers: Option<u64>,
}

/// How often a hidden item was among the suggestions for the rest of its basket.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The suggestions for each basket.
    pub limit: usize,
    /// The baskets that picked the settings.
    pub validation: Part,
    /// Each setting in words, with its hit rate on those. The first is the best, and was picked.
    pub settings: Vec<(String, f64)>,
    /// The baskets that gave the figures below.
    pub test: Part,
    /// The hit rate of the rules, made up with best sellers as by `recommend --fill`.
    pub hit_rate: f64,
    /// That of the best sellers alone.
    pub best_sellers_hit_rate: f64,
    /// The half-width of the 95% interval of the difference between those two.
    pub margin: f64,
}

/// Some baskets that were held out.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// The number that were scored.
    pub baskets: usize,
    /// Their days in words, unless they were drawn at random.
    pub period: Option<String>,
    /// The baskets that their rules were mined on.
    pub mined_on: u64,
}

/// Tries ways to score rules of one item, and measures the best against the best sellers.
pub fn evaluate(
    data: impl Into<Data>,
    load: &LoadOptions,
    options: &EvaluateOptions,
    session: &Session,
) -> Result<Evaluation, Error> {
    let (started, data) = (Instant::now(), data.into());
    refuse([
        (
            matches!(data, Data::OnWorkers(_)),
            "evaluating looks at single baskets, and those of `--on-workers` never leave their stores\n  try: one store's files, as FILE",
        ),
        (
            load.input.by.is_some(),
            "the rules are evaluated on all the baskets, with no `--by`\n  try: `--where`, for one group",
        ),
        (
            options.limit == Some(0) || options.min_count == Some(0),
            "`--limit` and `--min-count` must be 1 or more",
        ),
    ])?;
    let query = Query { min_customers: options.min_customers, ..Query::rules() };
    load.check(&query)?;
    let outputs = Outputs::files(&options.save);
    outputs.check()?;
    let format = options.save.as_deref().map(format_of).transpose()?;
    let mut dataset = Dataset::load_for(Purpose::Evaluating, &data, load, &outputs, session)?;
    let basket_info = dataset.loaded.dataset.basket_info;
    refuse([(
        !basket_info.is_plain,
        "only sales can be evaluated, and no table, degrees or `--levels`",
    )])?;

    threads::run(dataset.begin(session)?, || {
        let least =
            Count(options.min_count.unwrap_or(LEAST_COUNT.max(dataset.baskets() / RAREST_SHARE)));
        let limit = options.limit.unwrap_or(USUAL_LIMIT);
        let least_customers = Query { basket_info, ..query }.least_customers().unwrap_or(0);
        let (loaded, stop) = (&mut dataset.loaded, &session.stop);
        let scorer = Scorer::new(&loaded.dataset.items.names, least.0, least_customers, limit);
        let [validation, test] = HeldOut::draw(loaded)?;

        let counts = validation.counts_before(&[&test], &mut loaded.dataset, least, stop)?;
        let mut tried = scorer.try_settings(&counts, &validation.trials, stop)?;
        tried.sort_by_key(|it| std::cmp::Reverse(it.1));
        let (best, validation_part): (Setting, _) = (tried[0].0, validation.part(counts.baskets));
        drop(counts);

        let counts = test.counts_before(&[], &mut loaded.dataset, least, stop)?;
        let (hit_rate, best_sellers_hit_rate, margin) = scorer.measure(&counts, best, &test.trials);
        let test = test.part(counts.baskets);
        drop(counts);

        if let Some((path, format)) = options.save.as_deref().zip(format) {
            let counts = loaded.dataset.count_pairs(Selection::ALL, least, stop)?;
            let rules = scorer.records(&counts, best, &loaded.dataset.items.names);
            let (saved, seconds) =
                (counted(rules.rows as u64, "rule"), started.elapsed().as_secs_f64());
            save(rules, path, format)?;
            session.reporter.say(
                format!(
                    "saved {saved} from all the baskets in {}, in {seconds:.2} s",
                    path.display()
                )
                .into(),
            );
        }
        let rate = |(setting, hits): (Setting, usize)| {
            (setting.to_string(), hits as f64 / validation.trials.len() as f64)
        };
        let settings = tried.into_iter().map(rate).collect();
        Ok(Evaluation {
            limit,
            validation: validation_part,
            settings,
            test,
            hit_rate,
            best_sellers_hit_rate,
            margin,
        })
    })
}

fn format_of(path: &Path) -> Result<Format, Error> {
    let can_read =
        |format| matches!(format, Format::Csv | Format::Tsv | Format::Jsonl | Format::Parquet);
    let refusal = |_| {
        Error::input(
            "`--save` writes CSV, TSV, JSON Lines or Parquet\n  try: `--save rules.parquet`",
        )
    };
    OutputTarget::file(path, None, can_read).map(|target| target.format).map_err(refusal)
}

fn save(rules: Records, path: &Path, format: Format) -> Result<(), Error> {
    let failed = |error| Error::writing(path.display(), error);
    let mut out = std::io::BufWriter::new(Destination::file(path).map_err(failed)?);
    write_records(format, "Rules", rules, || Ok(None), &mut out)
        .map_err(|it| it.about(path.display()))?;
    out.into_inner().map_err(|it| it.into_error()).and_then(Destination::finish).map_err(failed)
}
