//! The `pairs`, `rules`, `itemsets` and `compare` commands.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use cobasket_common::{counted, printable};
use cobasket_core::{Error, Found, Outputs, PREVIEW_ROWS, PairQuery, Query, Session, View};
use cobasket_output::{self as output, Destination};
use cobasket_patterns::Group;

use crate::args::{MiningArgs, file_or_stdout, target};
use crate::logging::say;
use crate::memory::{leave_huge_pages_to_workers, take_over_process, use_huge_pages_sooner};

/// `has_confidence` is whether one was typed.
pub fn run(
    args: &MiningArgs,
    mut query: Query,
    has_confidence: bool,
    session: &Session,
) -> Result<(), Error> {
    let (started, file, options) =
        (Instant::now(), file_or_stdout(&args.output.output), &args.data.options);
    let target = target(file, args.output.format, |_| true)?;
    let is_preview = target.is_preview && query.limit.is_none() && !query.count_only;
    if is_preview {
        let picks_thresholds = !has_confidence && !has_threshold(&query);
        (query.limit, query.view) =
            (Some(PREVIEW_ROWS), Some(View { rows: PREVIEW_ROWS, picks_thresholds }));
    }
    let outputs = Outputs {
        checkpoint: args.checkpoint.clone(),
        uses_stdout: file.is_none(),
        format: Some(target.format),
        ..Outputs::files(file.into_iter().chain(args.output.summary.as_deref()))
    };
    if query.pairs.is_some() || options.input.reads_receipts() {
        use_huge_pages_sooner();
    }
    if options.cluster.has_workers() {
        leave_huge_pages_to_workers(options.cluster.local_workers.unwrap_or(0));
    }
    take_over_process(options.cluster.prepare()?)?;
    let mut found = cobasket_core::mine(args.data.data(), options, &query, &outputs, session)?;

    let name = &file.map_or("the results".into(), Path::to_string_lossy);
    let failed = |error| Error::writing(name, error);
    let mut destination =
        file.map_or_else(|| Ok(Destination::stdout()), Destination::file).map_err(failed)?;
    found.write(target, &mut destination, name)?;
    // The summary may follow on the same stream.
    destination.flush().map_err(failed)?;
    if let Some(path) = &args.output.summary {
        save_text(&found.summary()?, path)
            .map_err(|error| Error::writing(path.display(), error))?;
    }
    destination.finish().map_err(failed)?;
    if args.checkpoint.is_some() {
        output::sync_stdout().map_err(failed)?;
    }
    found.finish();

    say(closing_line(&found, is_preview, started)?);
    found.remarks()?.into_iter().for_each(say);
    Ok(())
}

fn has_threshold(query: &Query) -> bool {
    query.min_support.is_some()
        || query.min_count.is_some()
        || query.top.is_some()
        || !query.bounds.is_empty()
        || query.max_results != Query::default().max_results
}

fn closing_line(found: &Found, is_preview: bool, started: Instant) -> Result<String, Error> {
    let (answer, total, kept) = (found.answer(), found.total()?, found.count()?);
    let (query, noun) = (&answer.query, answer.query.noun());
    let least = |group: &Group| output::amount(group.min_count, query.unit());
    let among = match (&answer.groups[..], query.pairs, &query.compare) {
        ([from, to], _, Some(names)) => {
            let side = |name: &Option<String>, group: &Group| {
                let name = name.as_deref().map_or("the rest".to_owned(), printable);
                format!(
                    "{name} ({}, a count of {})",
                    counted(group.baskets.0, "basket"),
                    least(group)
                )
            };
            format!("from {} to {}", side(&names.from, from), side(&names.to, to))
        }
        (groups, ..) if answer.is_grouped() => {
            format!("in {}", counted(groups.len() as u64, "group"))
        }
        (_, Some(PairQuery { apart: true, .. }), _) => "bought instead of each other".to_owned(),
        (_, Some(PairQuery { all: false, .. }), _) => "bought together".to_owned(),
        (groups, ..) => format!("with a count of at least {}", least(&groups[0])),
    };
    let seconds = started.elapsed().as_secs_f64();
    let line = format!("found {} {among}, in {seconds:.2} s", counted(total, noun));
    Ok(match kept < total && !answer.query.count_only {
        true if is_preview => {
            let shown = match answer.unlisted_total {
                Some(_) => counted(kept, "distinct finding"),
                None => format!("the {kept} best"),
            };
            format!("{line}\nshowed {shown}; -o {noun}s.csv saves them all")
        }
        true => format!("{line}; kept the {kept} best"),
        false => line,
    })
}

fn save_text(text: &str, path: &Path) -> io::Result<()> {
    let mut destination = Destination::file(path)?;
    destination.write_all(text.as_bytes())?;
    destination.finish()
}
