//! The `scale` command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use cobasket_common::shell_word;
use cobasket_core::{Error, Outputs};
use cobasket_input::Listing;
use cobasket_output::Destination;
use cobasket_scale::{
    Forecast, Step, measure, terminal_report, write_page, write_passes, write_runs,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::ScaleArgs;
use crate::logging::say;
use crate::{launcher, signals};

pub fn run(args: &ScaleArgs) -> Result<(), Error> {
    let started = Instant::now();

    let (plan, site) = (args.plan()?, args.site.settle(launcher::own_words())?);
    let paths = paths(&args.output)?;
    let outputs = Outputs::files(&paths);
    outputs.check()?;
    // Without files, the baskets are generated. A file that cannot be listed is reported by its run.
    Listing::of(&args.files).iter().try_for_each(|it| outputs.spare(it.footprint()))?;

    let bar = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
    let study = measure(plan, site, &|step| show(&bar, step))?;
    drop(bar);

    let forecast = Forecast::new(&study, args.scenario());
    let [page, runs, passes] = &paths;
    let files = [
        draft(page, |out| write_page(&study, forecast.as_ref(), &typed(), out))?,
        draft(runs, |out| write_runs(&study, out))?,
        draft(passes, |out| write_passes(&study, out))?,
    ];
    // The three files belong together, so a signal must not come between them.
    let whole = signals::hold();
    for (file, path) in files.into_iter().zip(&paths) {
        file.finish().map_err(|error| Error::writing(path.display(), error))?;
    }
    drop(whole);

    (io::stdout().write_all(terminal_report(&study, forecast.as_ref()).as_bytes()))
        .map_err(|error| Error::writing("the table", error))?;
    let [page, runs, passes] = paths.each_ref().map(|path| path.display());
    let seconds = started.elapsed().as_secs_f64();
    say(format_args!("the answers agreed; wrote {page}, {runs} and {passes}, in {seconds:.0} s"));
    Ok(())
}

/// The page, and the tables of runs and of passes.
fn paths(page: &Path) -> Result<[PathBuf; 3], Error> {
    if !page.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("html")) {
        return Err(Error::input(format!(
            "{} would hold a web page\n  try: a name that ends in .html",
            page.display()
        )));
    }
    let beside = |ending| {
        let mut name = page.with_extension("").into_os_string();
        name.push(ending);
        PathBuf::from(name)
    };
    Ok([page.to_owned(), beside("-runs.csv"), beside("-passes.csv")])
}

fn draft(
    path: &Path,
    write: impl FnOnce(&mut Destination) -> io::Result<()>,
) -> Result<Destination, Error> {
    let file = Destination::file(path).and_then(|mut file| write(&mut file).map(|()| file));
    file.map_err(|error| Error::writing(path.display(), error))
}

/// The command as it was typed, without secrets and the addresses of workers, which a page must not hold.
fn typed() -> String {
    let words = crate::secrets::shown(&Vec::from_iter(std::env::args_os()));
    let words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let mut words = words.skip_while(|word| word != "scale");
    let mut line = "cobasket".to_owned();
    while let Some(word) = words.next() {
        line.push(' ');
        if word == "--workers" || word.starts_with("--workers=") {
            line += "--workers HOST:PORT,...";
            words.by_ref().take((word == "--workers").into()).for_each(drop);
        } else {
            line += &shell_word(&word);
        }
    }
    line
}

/// The bar is drawn only on a terminal. A log has a line for each run.
fn show(bar: &ProgressBar, step: Step<'_>) {
    let begin = |template: &str| {
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
    };
    match step {
        Step::Starting => {
            begin("preparing, {human_pos} baskets generated");
            bar.tick();
        }
        Step::Generated(baskets) => bar.inc(baskets),
        Step::Running { done, total, point } => {
            begin("running  {bar:30} {pos} of {len} runs, {elapsed}\n{wide_msg}");
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            bar.set_message(point.to_string());
            if bar.is_hidden() {
                say(format_args!("run {} of {total}: {point}", done + 1));
            }
        }
    }
}
