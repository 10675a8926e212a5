//! What a report or a saved file says about the input.

use cobasket_input::{Layout, days_in_words, without_folders};
use cobasket_output::{ItemKind, Provenance, Scale};
use cobasket_patterns::Division;

use crate::load::{Loaded, span};
use crate::options::LoadOptions;

pub fn provenance(loaded: &Loaded, options: &LoadOptions, is_for_report: bool) -> Provenance {
    let items = &loaded.dataset.items;
    // A report holds no paths, which tell of the user and the machine.
    let name = |path: String| without_folders(&path).to_owned();
    let terms = options.numbers.terms.iter().map(|path| name(path.display().to_string()));
    let excluded: Vec<String> = options.exclude.iter().map(ToString::to_string).collect();
    let steps = [
        ("Only rows where", options.input.conditions.join(" and ")),
        ("Numbers read as names", options.input.categorical.join(", ")),
        ("Fuzzy terms", terms.collect()),
        ("Product list", options.catalog.catalog.iter().map(|it| name(it.to_string())).collect()),
        ("Items named by", options.catalog.label.clone().unwrap_or_default()),
        ("Items rolled up to", options.catalog.roll_up.clone().unwrap_or_default()),
        ("Levels", options.catalog.levels.join(", ")),
        ("Items left out", excluded.join(", ")),
        ("Grouped by", options.input.by.clone().unwrap_or_default()),
        ("Customer", options.input.customer.clone().unwrap_or_default()),
        ("Value", options.input.value.clone().unwrap_or_default()),
    ];
    // Finding the commonest items and the scales takes a noticeable part of a quick run over many items.
    let (commonest, scales) = match is_for_report {
        true => (items.commonest(Provenance::COMMONEST), Scale::all(items)),
        false => Default::default(),
    };
    let item_kind = match loaded.dataset.account().outline.as_ref().map(|it| it.layout) {
        _ if !items.numeric.iter().all(|it| matches!(it.division, Division::Ranges { .. })) => {
            ItemKind::Fuzzy
        }
        Some(Layout::Table) => ItemKind::Table,
        _ if !options.catalog.levels.is_empty() => ItemKind::Levels,
        _ => ItemKind::Plain,
    };
    Provenance {
        item_kind: Some(item_kind),
        reading: loaded.source.clone(),
        are_options_unknown: false,
        period: span(&loaded.days).map(days_in_words).or_else(|| period_of_groups(loaded, options)),
        group_noun: options.input.by.as_deref().map(group_noun),
        title: None,
        groups_are_files: options.input.groups_by_file(),
        steps: steps
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|it| (it.0.to_owned(), it.1))
            .collect(),
        items: items.names.len(),
        commonest,
        scales,
    }
}

/// What one group is called: `store` under `--by store_id`, and `month` under `--by date:month`.
pub fn group_noun(by: &str) -> String {
    let noun = |part: &str| {
        let name = part.rsplit([':', '@']).next().unwrap_or(part).trim().replace('_', " ");
        let name =
            [" id", " ID", " Id"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
        // A column may go by its position.
        if name.bytes().all(|it| it.is_ascii_digit()) { "group" } else { name }.to_owned()
    };
    Vec::from_iter(by.split(',').map(noun)).join(" and ")
}

/// Whether groups are stretches of the calendar.
pub fn are_groups_periods(options: &LoadOptions) -> bool {
    let by = options.input.by.as_ref().filter(|by| !by.contains(','));
    let unit = by.and_then(|it| it.rsplit_once(':')).map(|it| it.1.trim().to_lowercase());
    unit.is_some_and(|unit| ["year", "quarter", "month", "week", "day"].contains(&&*unit))
}

/// From the first group to the last, if they are periods.
fn period_of_groups(loaded: &Loaded, options: &LoadOptions) -> Option<String> {
    are_groups_periods(options).then_some(())?;
    let mut names = loaded.dataset.groups().into_keys().filter(|name| !name.starts_with('('));
    let first = names.next()?;
    Some(names.next_back().map_or(first.to_owned(), |last| format!("{first} to {last}")))
}
