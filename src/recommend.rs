//! The `recommend` command.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use cobasket_input::{Catalog, CatalogOptions, InputError, NamedReader, ReadOptions};
use cobasket_output::{Destination, Format, counted, grouped};
use cobasket_recommend::{
    Error, FORMATS, Order, Recommender, SavedRules, Style, Tally, refuse_degrees,
};

use crate::args::{OutputArgs, ROWS_ON_A_TERMINAL, positive};
use crate::failure::{Failure, say};
use crate::saving;

/// A table is laid out in memory, and is for people to read.
const MAX_TABLE_ROWS: usize = 100_000;

#[derive(Args)]
pub struct RecommendArgs {
    /// Rules that `cobasket rules` saved as CSV, TSV, JSON Lines or Parquet
    rules: PathBuf,

    /// Files or folders of baskets; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Most items to suggest for one basket
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = positive::<usize>)]
    limit: usize,

    /// What makes a rule the best
    #[arg(long, value_name = "MEASURE", default_value = "confidence", value_parser = order())]
    sort: Order,

    /// The column that names each basket [default: one that looks like an id; else file and line]
    #[arg(long, value_name = "COL")]
    id: Option<String>,

    /// Take the rules' items as they are, even those that look like levels or cells which no basket has
    #[arg(long)]
    plain_items: bool,

    // These are known only so that they can be refused with a reason.
    #[arg(long, hide = true)]
    fuzzy: bool,
    #[arg(long, hide = true, alias = "t-norm")]
    terms: Vec<String>,

    /// Write the suggestions to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// [default: by the extension of --output; else a table on a terminal, and CSV in a pipe]
    #[arg(long, ignore_case = true, value_parser = OutputArgs::format_parser(is_offered))]
    format: Option<Format>,

    /// Threads [default: the cores that this process may use]
    #[arg(long, env = "COBASKET_THREADS", value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    #[command(flatten)]
    input: ReadOptions,

    #[command(flatten)]
    catalog: CatalogOptions,
}

fn order() -> impl TypedValueParser<Value = Order> {
    PossibleValuesParser::new(["confidence", "lift"])
        .map(|name| if name == "lift" { Order::Lift } else { Order::Confidence })
}

fn is_offered(format: Format) -> bool {
    FORMATS.contains(&format)
}

pub fn run(args: &RecommendArgs) -> Result<(), Failure> {
    let started = Instant::now();
    if args.fuzzy || !args.terms.is_empty() {
        return Err(refuse_degrees("--fuzzy, --terms and --t-norm are for mining").into());
    }
    let file = args.output.as_deref().filter(|path| path.as_os_str() != "-");
    let style = style(args, file)?;
    let inputs = || args.files.iter().chain([&args.rules]).chain(&args.catalog.catalog);
    if inputs().filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err(Failure::Usage("standard input can be read only once".to_owned()));
    }
    saving::check(inputs(), args.output.iter().filter(|_| file.is_some()))?;
    let name = file.map_or("the results".into(), Path::to_string_lossy);
    let destination = file.map_or_else(|| Ok(Destination::stdout()), Destination::file);
    let mut destination = destination.map_err(|error| Failure::writing(&name, error))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
    (pool.use_current_thread().build_global())
        .map_err(|error| Failure::Run(format!("cannot start threads: {error}")))?;

    let (recommender, mut baskets) = open(args)?;
    let tally = match recommender.write(&mut baskets, style, &mut destination) {
        Ok(tally) => tally,
        Err(Error::Input(error)) => return Err(error.into()),
        Err(Error::Io(error)) => return Err(Failure::writing(name, error)),
    };
    destination.finish().map_err(|error| Failure::writing(name, error))?;

    say(closing_line(tally, started.elapsed()));
    let doubt = match tally.recognised {
        0 if tally.baskets > 0 && recommender.has_rules() => "no basket holds an item of any rule",
        _ if recommender.lacks_catalog() => "only some of the rules' labels show a product's id",
        _ => return Ok(()),
    };
    say(format_args!("{doubt}\n  try: the rules' own --catalog options, if baskets hold ids"));
    Ok(())
}

fn style(args: &RecommendArgs, file: Option<&Path>) -> Result<Style, Failure> {
    let outlet = OutputArgs::outlet(file, args.format, is_offered)?;
    Ok(Style {
        format: outlet.format,
        limit: args.limit,
        has_groups: args.input.by.is_some(),
        table_rows: if outlet.is_glance { ROWS_ON_A_TERMINAL } else { MAX_TABLE_ROWS },
        width: outlet.width,
    })
}

fn open(args: &RecommendArgs) -> Result<(Recommender, NamedReader), InputError> {
    let rules = SavedRules::read(&args.rules, args.sort)?;
    if rules.has_groups() && args.input.by.is_none() {
        return Err(InputError::new("these rules were mined with --by, so each is for one group")
            .at(rules.file())
            .hint("the same --by here, to give each basket the rules of its own group"));
    }
    let catalog = Catalog::open(&args.catalog, &args.input)?;
    let mut baskets = NamedReader::open(&args.files, &args.input, args.id.as_deref())?;
    let (count, file) = (counted(rules.count(), "rule"), rules.file());
    say(format_args!("read {count} from {file}, for {}", baskets.description()));
    let recommender = Recommender::new(rules, catalog, &mut baskets)?;
    let lacking =
        if args.plain_items { Vec::new() } else { recommender.check_fit(&mut baskets)? };
    if !lacking.is_empty() {
        let columns = lacking.join(" or ");
        say(format_args!("the table has no column {columns}, so no rule that needs it applies"));
    }
    Ok((recommender, baskets))
}

fn closing_line(tally: Tally, elapsed: Duration) -> String {
    let (items, served) = (counted(tally.suggestions, "item"), grouped(tally.served));
    let (baskets, seconds) = (counted(tally.baskets, "basket"), elapsed.as_secs_f64());
    match tally.is_cut_short {
        true => format!(
            "suggested {items} for {served} of the first {baskets} (-o suggestions.csv serves them all)"
        ),
        false => format!("suggested {items} for {served} of {baskets}, in {seconds:.2} s"),
    }
}
