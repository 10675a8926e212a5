//! Suggests items for baskets from saved rules.

use std::path::Path;
use std::time::{Duration, Instant};

use cobasket_common::{Error, Message, counted, grouped, printable};
use cobasket_input::{Catalog, CatalogOptions, Input, InputError, NamedReader, ReadOptions};
use cobasket_output::{Destination, Format};
use cobasket_patterns::Pattern;
use cobasket_recommend::{FORMATS, Order, Recommender, SavedRules, Style, Suggestions, Totals};

use crate::options::{ClusterOptions, MemoryOptions, ProcessOptions};
use crate::saving::{self, OutputTarget, Outputs, PREVIEW_ROWS};
use crate::session::Session;
use crate::threads;

/// A table's rows are limited, as it is laid out in memory and is for people to read.
const MAX_TABLE_ROWS: usize = 100_000;

const USUAL_LIMIT: usize = 3;

/// Enough to say how well the rules serve.
const MANY_BASKETS: u64 = 100;

/// How to read the baskets, and what to suggest for each.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct RecommendOptions {
    /// Most items to suggest for one basket [default: 3]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = crate::parse::positive::<usize>))]
    pub limit: Option<usize>,

    /// What makes a rule the best: confidence, lift or score [default: score if the rules have one, else confidence]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MEASURE", value_parser = crate::parse::name::<Order>))]
    pub sort: Option<Order>,

    /// Make up --limit with the best sellers that the rules know
    #[cfg_attr(feature = "clap", arg(long))]
    pub fill: bool,

    /// Never offer this item; * stands for any text (repeatable)
    #[cfg_attr(feature = "clap", arg(long, value_name = "ITEM"))]
    pub exclude: Vec<Pattern>,

    /// The column that names each basket [default: one that looks like an id; else file and line]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub id: Option<String>,

    /// Take the rules' items as they are, even those that look like levels or cells which no basket has
    #[cfg_attr(feature = "clap", arg(long))]
    pub plain_items: bool,

    /// Threads [default: the cores that this process may use]
    #[cfg_attr(feature = "clap", arg(long, env = "COBASKET_THREADS", value_name = "N", value_parser = crate::parse::processes))]
    pub threads: Option<usize>,

    /// The memory limit.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub memory: MemoryOptions,

    /// How rows become baskets.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub input: ReadOptions,

    /// The catalog that the rules were mined with.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub catalog: CatalogOptions,
}

impl RecommendOptions {
    /// See [`ClusterOptions::prepare`].
    pub fn prepare(&self) -> Result<usize, Error> {
        let process = ProcessOptions {
            threads: self.threads,
            memory: self.memory.clone(),
            ..Default::default()
        };
        ClusterOptions { process, ..Default::default() }.prepare()
    }
}

/// A request for suggestions. Each of its methods reads the rules and the baskets anew.
#[derive(Clone, Debug)]
pub struct Recommendation {
    /// Rules that were saved as CSV, TSV, JSON Lines or Parquet, or a frame of them.
    pub rules: Input,
    /// The baskets to serve.
    pub baskets: Vec<Input>,
    /// The options.
    pub options: RecommendOptions,
}

impl Recommendation {
    /// Whether suggestions can be written in a format.
    pub fn can_write(format: Format) -> bool {
        FORMATS.contains(&format)
    }

    /// Writes the suggestions to a file, whole or not at all, or else to standard output.
    pub fn write(
        &self,
        file: Option<&Path>,
        target: OutputTarget,
        session: &Session,
    ) -> Result<(), Error> {
        let (started, style) = (Instant::now(), self.style(target)?);
        let outputs = Outputs { uses_stdout: file.is_none(), ..Outputs::files(file) };
        outputs.check()?;
        saving::footprints(self.paths()).iter().try_for_each(|it| outputs.spare(it))?;
        let name = &file.map_or("the results".into(), Path::to_string_lossy);
        let destination = file.map_or_else(|| Ok(Destination::stdout()), Destination::file);
        let mut destination = destination.map_err(|error| Error::writing(name, error))?;
        threads::run(self.options.prepare()?, || {
            let (recommender, mut baskets) = open(self, session)?;
            let totals = recommender
                .write(&mut baskets, style, &mut destination)
                .map_err(|it| it.about(name))?;
            destination.finish().map_err(|error| Error::writing(name, error))?;
            report_omissions(&baskets, &self.options, session)?;
            session.reporter.say(closing_line(totals, started.elapsed()).into());
            advise(&recommender, totals, &self.options, session);
            Ok(())
        })
    }

    /// Keeps the suggestions in memory.
    pub fn collect(&self, session: &Session) -> Result<Suggestions, Error> {
        let style = self.style(OutputTarget { is_preview: true, ..Format::Table.into() })?;
        threads::run(self.options.prepare()?, || {
            let (recommender, mut baskets) = open(self, session)?;
            let suggestions = recommender.collect(&mut baskets, style)?;
            report_omissions(&baskets, &self.options, session)?;
            advise(&recommender, suggestions.totals, &self.options, session);
            Ok(suggestions)
        })
    }

    /// Every file that the run reads.
    fn paths(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        let inputs = self.baskets.iter().chain([&self.rules]).chain(&self.options.catalog.catalog);
        inputs.filter_map(Input::path)
    }

    fn style(
        &self,
        OutputTarget { format, is_preview, width }: OutputTarget,
    ) -> Result<Style, Error> {
        let limit = self.options.limit.unwrap_or(USUAL_LIMIT);
        crate::options::refuse([
            (
                self.paths().filter(|path| path.as_os_str() == "-").count() > 1,
                "standard input can be read only once",
            ),
            (limit == 0, "`--limit` must be 1 or more"),
            (
                !Recommendation::can_write(format),
                "suggestions are written as a table, CSV, TSV, JSON Lines, Parquet or xlsx",
            ),
        ])?;
        let table_rows = if is_preview { PREVIEW_ROWS } else { MAX_TABLE_ROWS };
        Ok(Style { format, limit, has_groups: self.options.input.by.is_some(), table_rows, width })
    }
}

/// Says what was left out of the baskets, which is known only once they have been read.
fn report_omissions(
    baskets: &NamedReader,
    options: &RecommendOptions,
    session: &Session,
) -> Result<(), InputError> {
    let (account, conditions) = (baskets.account(), &options.input.conditions);
    account.omissions(conditions).into_iter().for_each(|it| session.reporter.say(it.printable()));
    account.verdict(conditions)?.into_iter().for_each(|warning| session.reporter.warn(warning));
    Ok(())
}

fn advise(
    recommender: &Recommender,
    totals: Totals,
    options: &RecommendOptions,
    session: &Session,
) {
    let doubt = match totals.recognised {
        0 if totals.baskets > 0 && recommender.has_rules() => "no basket holds an item of any rule",
        _ if recommender.lacks_catalog() => "only some of the rules' labels show a product's id",
        _ if !options.fill
            && totals.baskets >= MANY_BASKETS
            && 2 * totals.served < totals.baskets =>
        {
            let cause =
                "most baskets got no suggestion, so offering the best sellers may do better";
            let ways_out =
                ["`--fill`", "`cobasket evaluate`, which measures that and saves better rules"];
            return session
                .reporter
                .say(ways_out.into_iter().fold(Message::from(cause), Message::hint));
        }
        _ => return,
    };
    let way_out = "the rules' own `--catalog` options, if baskets hold ids";
    session.reporter.say(Message::from(doubt).hint(way_out));
}

fn open(
    request: &Recommendation,
    session: &Session,
) -> Result<(Recommender, NamedReader), InputError> {
    let (options, say) = (&request.options, |remark: String| session.reporter.say(remark.into()));
    let rules = SavedRules::read(request.rules.clone(), options.sort, options.fill)?;
    if rules.has_groups() && options.input.by.is_none() {
        return Err(InputError::new(
            "these rules were mined with `--by`, so each is for one group",
        )
        .at(rules.file())
        .hint("the same `--by` here, to give each basket the rules of its own group"));
    }
    let mut input = options.input.clone();
    let mut catalog = Catalog::open(&options.catalog, &mut input)?;
    let mut baskets =
        NamedReader::open(&request.baskets, &input, options.id.as_deref())?.until(&session.stop);
    if let Some(catalog) = &mut catalog {
        catalog.choose(&baskets.account().left_to_catalog(&input.conditions), &input, &[])?;
        if input.entry.is_some() {
            let labels =
                baskets.peek()?.iter().flat_map(|batch| batch.baskets()).flat_map(|it| it.labels());
            let mut sold = std::collections::HashMap::new();
            labels.for_each(|label| *sold.entry(label).or_default() += 1);
            catalog.learn(&Vec::from_iter(sold));
        }
    }
    let (count, file) = (counted(rules.count(), "rule"), rules.file());
    say(format!("read {count} from {file}, for {}", baskets.description()));
    let mut recommender = Recommender::new(rules, catalog, &mut baskets)?;
    for pattern in options.exclude.iter().filter(|pattern| !recommender.exclude(pattern)) {
        session.reporter.warn(
            format!("no item of the rules matches \"{}\"", printable(&pattern.to_string())).into(),
        );
    }
    let lacking =
        if options.plain_items { Vec::new() } else { recommender.check_fit(&mut baskets)? };
    if !lacking.is_empty() {
        let columns = lacking.join(" or ");
        say(format!("the table has no column {columns}, so no rule that needs it applies"));
    }
    Ok((recommender, baskets))
}

fn closing_line(totals: Totals, elapsed: Duration) -> String {
    let (items, served) = (counted(totals.suggestions, "item"), grouped(totals.served));
    let (baskets, seconds) = (counted(totals.baskets, "basket"), elapsed.as_secs_f64());
    match totals.is_cut_short {
        true => format!(
            "suggested {items} for {served} of the first {baskets} (-o suggestions.csv serves them all)"
        ),
        false => format!("suggested {items} for {served} of {baskets}, in {seconds:.2} s"),
    }
}
