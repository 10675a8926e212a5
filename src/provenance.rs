//! What a report says about the input.

use std::path::PathBuf;

use cobasket_coordinator::Dataset;
use cobasket_output::{Format, Provenance, Scale};

use crate::args::DataArgs;

pub fn provenance(data: &DataArgs, dataset: &Dataset, format: Format) -> Provenance {
    // The description of workers' own files names their addresses, which a report must not hold.
    let reading = match &data.on_workers {
        Some(glob) => format!("{glob} on each worker"),
        None => dataset.description().to_owned(),
    };
    let file =
        |path: &Option<PathBuf>| path.iter().map(|path| path.display().to_string()).collect();
    let excluded: Vec<String> = data.exclude.iter().map(ToString::to_string).collect();
    let steps = [
        ("Only rows where", data.input.conditions.join(" and ")),
        ("Numbers read as names", data.input.categorical.join(", ")),
        ("Fuzzy terms", file(&data.numbers.terms)),
        ("Product list", file(&data.catalog.catalog)),
        ("Items named by", data.catalog.label.clone().unwrap_or_default()),
        ("Items rolled up to", data.catalog.roll_up.clone().unwrap_or_default()),
        ("Levels", data.catalog.levels.join(", ")),
        ("Items left out", excluded.join(", ")),
        ("Grouped by", data.input.by.clone().unwrap_or_default()),
    ];
    // Finding them takes a noticeable part of a quick run over many items.
    let (commonest, scales) = match format {
        Format::Html => (dataset.commonest_items(Provenance::COMMONEST), Scale::all(dataset)),
        _ => Default::default(),
    };
    Provenance {
        reading,
        steps: steps.into_iter().filter(|(_, text)| !text.is_empty()).collect(),
        items: dataset.items().len(),
        commonest,
        scales,
    }
}
