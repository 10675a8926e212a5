//! The study as one web page that needs nothing else, not even a script.

mod axis;
mod chart;
mod details;
mod figures;
mod forecast;
mod method;

use std::cmp::Reverse;
use std::io::{self, Write};

use cobasket_common::{counted, grouped};
use minijinja::{Environment, UndefinedBehavior, Value, context};

use crate::strategies::Contest;
use crate::study::Sample;
use crate::units::significant;
use crate::{Experiment, Forecast, NoModel, Study, metrics, tables};

/// A name that ends in `.html` has its values escaped.
const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("page.html")),
    ("model.html", include_str!("model.html")),
    ("floats.html", include_str!("floats.html")),
    ("chart.html", include_str!("chart.html")),
    ("page.css", include_str!("page.css")),
];

/// Writes the page. `command` is the one that repeats the study.
pub fn write_page(
    study: &Study,
    forecast: Result<&Forecast, &NoModel>,
    command: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let render = || {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        TEMPLATES.iter().try_for_each(|(name, text)| templates.add_template(name, text))?;
        templates.get_template("page.html")?.render(content(study, forecast, command))
    };
    out.write_all(render().map_err(io::Error::other)?.as_bytes())
}

fn content(study: &Study, forecast: Result<&Forecast, &NoModel>, command: &str) -> Value {
    let series = |experiment| Some(study.samples_of(experiment)).filter(|it| !it.is_empty());
    let reference = reference(study);
    let by_workers = series(Experiment::SpeedUp).unwrap_or_else(|| vec![reference]);
    context! {
        command,
        method => method::phrases(study, reference),
        oversubscription => tables::oversubscription(study),
        fixed_workers => counted(study.fixed_workers as u64, "worker"),
        speed_up => series(Experiment::SpeedUp).map(|samples| context! {
            figure => figures::speed_up(study, &samples),
            base => counted(samples[0].point.workers as u64, "worker"),
            best => best_speed_up(study, &samples),
        }),
        size_up => series(Experiment::SizeUp).map(|samples| context! {
            figure => figures::size_up(&samples),
        }),
        scale_up => series(Experiment::ScaleUp).map(|samples| context! {
            figure => figures::scale_up(&samples),
            shard => grouped(samples[0].baskets() / samples[0].point.workers as u64),
        }),
        sweep => series(Experiment::Support).map(|samples| context! {
            figure => figures::support(&samples),
        }),
        strategies => Contest::of(study).map(|contest| context! {
            figure => figures::strategies(&contest),
            table => contest.table(),
            findings => contest.findings(),
            is_by_clock => contest.is_by_clock,
            baskets => counted(contest.series[0][0].baskets(), "basket"),
        }),
        reference => context! {
            baskets => counted(reference.baskets(), "basket"),
            workers => counted(reference.point.workers as u64, "worker"),
            support => reference.point.support.to_string(),
            itemsets => counted(reference.typical().itemsets, "frequent itemset"),
            seconds => (!reference.is_oversubscribed()).then(|| significant(reference.median(metrics::clock))),
            passes => details::passes(reference),
        },
        shares => figures::shares(reference, &by_workers),
        resources => figures::resources(&by_workers),
        all_times => tables::times(study),
        all_resources => details::resources(study),
        model => forecast.ok().map(|forecast| forecast::section(study, forecast)),
        no_model => forecast.err().map(ToString::to_string),
    }
}

/// The point whose passes are shown: on all the baskets, and as near as there is to the usual
/// support and placement on the fixed workers.
fn reference(study: &Study) -> &Sample {
    let merit = |sample: &&Sample| {
        let (point, plan) = (sample.point, &study.plan);
        let is_usual = (
            point.support == plan.support,
            point.placement == plan.placement,
            Reverse(point.strategy),
        );
        (sample.baskets(), is_usual, point.workers == study.fixed_workers)
    };
    study.samples.iter().max_by_key(merit).expect("a plan has points")
}

/// The speed-up on the most workers for which one was measured.
fn best_speed_up(study: &Study, samples: &[&Sample]) -> Option<Value> {
    samples[1..].iter().rev().find_map(|sample| {
        let gain = study.speed_up(sample)?.median;
        let ideal = sample.point.workers as f64 / samples[0].point.workers as f64;
        Some(context! {
            workers => sample.point.workers,
            gain => format!("{gain:.2}"),
            efficiency => format!("{:.0}%", gain / ideal * 100.0),
        })
    })
}
