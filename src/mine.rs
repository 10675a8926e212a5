//! The `itemsets` and `rules` commands.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, process};

use cobasket_coordinator::{Cluster, Dataset, Itemsets, RemoteWorkers, RuleQuery, Rules};
use cobasket_input::Reader;
use cobasket_output::{self as output, Destination, Format, Style, counted};

use crate::advice;
use crate::args::{ClusterArgs, MiningArgs, OutputArgs};
use crate::failure::{Failure, say};
use crate::local_workers::LocalWorkers;
use crate::progress::Progress;
use crate::summary::Summary;

const ROWS_ON_A_TERMINAL: usize = 20;

/// The exit code of a process that was interrupted.
const INTERRUPTED: i32 = 130;

pub fn run(args: &MiningArgs, rules: Option<RuleQuery>, verbose: u8) -> Result<(), Failure> {
    let started = Instant::now();
    let query = args.query(rules)?;
    let explain = |error| advice::explain(error, &query);
    let style = style(&args.output)?;
    check_outputs(args)?;
    let pool = args.cluster.process.thread_pool().use_current_thread().build_global();
    pool.map_err(|error| Failure::Run(format!("cannot start threads: {error}")))?;

    let reader = Reader::open(&args.files, &args.input).map_err(|error| explain(error.into()))?;
    let description = reader.description();
    let mut local_workers = LocalWorkers::default();
    let cluster = cluster(&args.cluster, &mut local_workers, verbose)?.map_err(explain)?;

    let progress = Progress::new(io::stderr().is_terminal() && verbose == 0);
    progress.reading(reader.total_bytes());
    let dataset =
        Dataset::load(cluster, reader, &|event| progress.observe(event)).map_err(explain)?;
    progress.clear();
    let (items, workers) = (dataset.labels().len(), dataset.workers());
    let commonest = dataset.labels().map(|(_, count)| count).max().unwrap_or_default();
    say(format_args!(
        "read {description}: {}, {}",
        counted(dataset.baskets().0, "basket"),
        counted(items as u64, "item")
    ));

    progress.searching();
    let itemsets = dataset.mine(&query, &|event| progress.observe(event)).map_err(explain)?;
    progress.clear();
    drop(local_workers);

    let (results, destination) = write_results(&itemsets, &args.output, style)?;
    if let Some(path) = &args.output.summary {
        let summary = Summary {
            baskets: itemsets.baskets().0,
            items,
            min_count: itemsets.min_count().0,
            itemsets: itemsets.total(),
            rules: query.rules.is_some().then_some(results),
            seconds: started.elapsed().as_secs_f64(),
            passes: itemsets.passes(),
            workers: &workers,
        };
        write_summary(&summary, path).map_err(|error| Failure::writing(path.display(), error))?;
    }
    destination.finish().map_err(|error| Failure::writing(name(&args.output), error))?;

    say(closing_line(&itemsets, results, &args.output, style, started.elapsed()));
    if results == 0 {
        say(advice::nothing_found(&itemsets, commonest));
    }
    Ok(())
}

fn style(args: &OutputArgs) -> Result<Style, Failure> {
    let on_terminal = file(args).is_none() && io::stdout().is_terminal();
    let format = match (args.format, file(args)) {
        (Some(format), _) => format,
        (None, Some(path)) => Format::for_file(path).ok_or_else(|| {
            let formats = Format::names().collect::<Vec<_>>().join(", ");
            Failure::Usage(format!("no format goes with the name {}\n  try: another extension, or --format with one of {formats}", path.display()))
        })?,
        (None, None) if on_terminal => Format::Table,
        (None, None) => Format::Csv,
    };
    let limit = args.limit.or((on_terminal && args.format.is_none()).then_some(ROWS_ON_A_TERMINAL));
    Ok(Style { format, limit, width: on_terminal.then(|| console::Term::stdout().size().1) })
}

fn file(args: &OutputArgs) -> Option<&PathBuf> {
    args.output.as_ref().filter(|path| path.as_os_str() != "-")
}

fn name(args: &OutputArgs) -> String {
    file(args).map_or_else(|| "the results".to_owned(), |path| path.display().to_string())
}

/// Finds, before the work, what would keep the results from being saved or would lose data.
fn check_outputs(args: &MiningArgs) -> Result<(), Failure> {
    let identity =
        |path: &PathBuf| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    let mut in_use: Vec<_> = args.files.iter().filter_map(identity).collect();
    for path in file(&args.output).into_iter().chain(&args.output.summary) {
        // Opening a pipe twice would end it for its reader.
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir()) {
            continue;
        }
        if identity(path).is_some_and(|path| in_use.contains(&path)) {
            return Err(Failure::Usage(format!(
                "writing {} would replace another file of this run\n  try: another name",
                path.display()
            )));
        }
        in_use.extend(identity(path));
        // This fails only if an earlier turn of the loop has set it.
        let _ = ctrlc::set_handler(|| {
            output::remove_unfinished_files();
            process::exit(INTERRUPTED);
        });
        Destination::file(path)
            .map_err(|error| Failure::Usage(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(())
}

fn cluster(
    args: &ClusterArgs,
    local_workers: &mut LocalWorkers,
    verbose: u8,
) -> Result<Result<Cluster, cobasket_coordinator::Error>, Failure> {
    let names = match args.local_workers {
        Some(count) => local_workers
            .start(count, &args.process, verbose)
            .map_err(|error| Failure::Run(format!("cannot start a local worker: {error}")))?,
        None if args.workers.is_empty() => {
            return Ok(Ok(Cluster::embedded(args.process.kernel.unwrap_or_default())));
        }
        None => args.workers.clone(),
    };
    let patience = Duration::from_secs(args.wait.into());
    Ok(Cluster::connect(&RemoteWorkers {
        names,
        expected: args.expect_workers,
        patience,
        insecure: args.process.insecure,
    }))
}

/// Returns the number of results, and their destination, which is not yet finished.
fn write_results(
    itemsets: &Itemsets,
    args: &OutputArgs,
    style: Style,
) -> Result<(u64, Destination), Failure> {
    let query = itemsets.query();
    let explain = |error| advice::explain(error, query);
    let cannot_write = |error| Failure::writing(name(args), error);
    let open = || {
        file(args)
            .map_or_else(|| Ok(Destination::stdout()), |path| Destination::file(path))
            .map_err(cannot_write)
    };
    let rules = query.rules.clone().map(|rules| Rules::new(itemsets, rules));

    if args.count_only {
        let results = rules.map_or(Ok(itemsets.total()), |rules| rules.count()).map_err(explain)?;
        let mut destination = open()?;
        let kept = args.limit.map_or(results, |limit| results.min(limit as u64));
        writeln!(destination, "{kept}").map_err(cannot_write)?;
        return Ok((results, destination));
    }
    rules.as_ref().map_or(Ok(()), Rules::check_size).map_err(explain)?;
    let mut destination = open()?;
    let written = match &rules {
        Some(rules) => output::write_rules(rules, style, &mut destination),
        None => output::write_itemsets(itemsets, style, &mut destination),
    };
    match written {
        Ok(results) => Ok((results, destination)),
        Err(output::Error::Io(error)) => Err(cannot_write(error)),
        Err(output::Error::TooLong(message)) => Err(Failure::Run(message)),
    }
}

fn write_summary(summary: &Summary<'_>, path: &Path) -> io::Result<()> {
    let mut destination = Destination::file(path)?;
    destination.write_all((serde_json::to_string_pretty(summary)? + "\n").as_bytes())?;
    destination.finish()
}

fn closing_line(
    itemsets: &Itemsets,
    results: u64,
    args: &OutputArgs,
    style: Style,
    elapsed: Duration,
) -> String {
    let noun = if itemsets.query().rules.is_some() { "rule" } else { "itemset" };
    let found = format!(
        "found {} in {} or more, in {:.2} s",
        counted(results, noun),
        counted(itemsets.min_count().0, "basket"),
        elapsed.as_secs_f64()
    );
    match style.limit {
        Some(limit) if (limit as u64) < results && !args.count_only => {
            let more = if args.limit.is_none() {
                format!(" (-o {noun}s.csv saves them all)")
            } else {
                String::new()
            };
            format!("{found}; these are the {limit} best{more}")
        }
        _ => found,
    }
}
