//! Results as one web page that needs nothing else.
//!
//! The page is fixed text around one JSON document. Its script puts users' text
//! into text nodes only, so the one thing to escape is the end of that document.

mod content;
mod findings;
mod paths;
mod plot;
mod run;
mod scale;
mod survey;
mod top_rows;

use std::io::{self, Write};

use cobasket_patterns::{Answer, OwnedRow};

pub use run::{Provenance, how_degrees_combine, uninteresting_rules};
pub(crate) use run::{describe, group_namer, side_names, title};
pub use scale::{Scale, ScaleItem};

use crate::{Error, Style};
use content::Content;
use survey::Survey;

/// The page lists this many of the best results, besides those that the [`Survey`] picks.
const BEST: usize = 10_000;

/// What the report and the explorer share. Scripts have one scope, and each uses only those before it.
const SHARED_STYLES: [&str; 2] =
    [include_str!("components/page.css"), include_str!("components/table.css")];
const SHARED_SCRIPTS: [&str; 5] = [
    include_str!("components/dom.js"),
    include_str!("components/numbers.js"),
    include_str!("components/results.js"),
    include_str!("components/findings.js"),
    include_str!("components/table.js"),
];

const SCRIPTS: [&str; 8] = [
    include_str!("page/data.js"),
    include_str!("page/filter.js"),
    include_str!("page/overview.js"),
    include_str!("page/scales.js"),
    include_str!("page/listing.js"),
    include_str!("page/plot.js"),
    include_str!("page/graph.js"),
    include_str!("page/groups.js"),
];

/// Fills a template's `{{styles}}` and `{{scripts}}` with the report's components and then its own,
/// and its `{{data}}` with some JSON.
pub fn page_with_components(
    template: &str,
    styles: &[&str],
    scripts: &[&str],
    json: &str,
) -> String {
    // The data goes in last, so that no label is taken for a placeholder.
    template
        .replace("{{styles}}", &[&SHARED_STYLES, styles].concat().join("\n"))
        .replace("{{scripts}}", &[&SHARED_SCRIPTS, scripts].concat().join("\n"))
        .replace("{{data}}", &json.replace('<', "\\u003c"))
}

/// Writes the page, and returns how many results there are before any limit.
pub fn write(
    answer: &Answer,
    style: &Style,
    provenance: &Provenance,
    out: &mut dyn Write,
) -> Result<u64, Error> {
    let (json, total) = report_data(answer, style, provenance)?;
    let styles = [include_str!("page/report.css"), include_str!("page/charts.css")];
    let page = page_with_components(include_str!("page/page.html"), &styles, &SCRIPTS, &json);
    out.write_all(page.as_bytes())?;
    Ok(total)
}

/// The JSON that the components draw, and how many results there are before any limit.
pub fn report_data(
    answer: &Answer,
    style: &Style,
    provenance: &Provenance,
) -> Result<(String, u64), Error> {
    let (best, survey, total) = gather(answer, style)?;
    let uninteresting = uninteresting_rules(answer, total)?;
    let content = Content::new(answer, style, provenance, &best, &survey, total, uninteresting);
    Ok((serde_json::to_string(&content).map_err(io::Error::from)?, total))
}

/// The best results, a survey of all within the limit, and their number before the limit.
fn gather<'a>(
    answer: &'a Answer,
    style: &Style,
) -> Result<(Vec<OwnedRow>, Survey<'a>, u64), Error> {
    let rows = answer.rows();
    let sorted = rows.sorted(style.sort, style.limit.unwrap_or(BEST))?;
    let total = sorted.total;
    let (mut best, mut survey) = (Vec::new(), Survey::new(answer));
    for row in sorted {
        let row = row?;
        if style.limit.is_some() {
            survey.add(&row.as_row());
        }
        if best.len() < BEST {
            best.push(row);
        }
    }
    if style.limit.is_none() {
        survey.add_all(&rows)?;
    }
    survey.sort_and_trim();
    Ok((best, survey, total))
}
