//! The command line that gives one list of an exploration.

use cobasket_common::{Hint, shell_word};
use cobasket_input::{BLANK_GROUP, Input, Layout, Unlisted, without_secrets};
use cobasket_patterns::Query;
use serde_json::Value;

use super::{Exploration, List, Question};
use crate::options::{Data, LoadOptions};

/// Fields of the options for reading that are worked out, and never typed.
const UNTYPED: [&str; 4] = ["numeric", "entry", "catalog_columns", "known_header"];

impl Exploration {
    /// The options that load just the baskets and the items of a question.
    pub(super) fn options_for(&self, question: &Question, list: List) -> LoadOptions {
        let (loaded, mut options) = (&self.dataset.loaded, self.dataset.options.clone());
        let (input, catalog) = (&mut options.input, &mut options.catalog);
        let [by_group, by_period] = [&question.from_group, &question.from_period]
            .map(|it| it.is_some() && list == List::Changed);
        if let Some(column) = input.by.take_if(|_| !by_group) {
            let groups = loaded.dataset.groups();
            let are_bare = groups.keys().all(|name| *name == BLANK_GROUP || can_be_bare(name));
            input
                .conditions
                .extend(question.group.iter().map(|it| condition(&column, it, are_bare)));
            let layout = loaded.dataset.account().outline.as_ref().map(|it| it.layout);
            input
                .ignore
                .extend((layout != Some(Layout::Long) && input.items.is_none()).then_some(column));
        }
        if let (Some(column), Some(Ok(period))) =
            (&input.time, question.period.as_deref().map(|it| self.period(it)))
        {
            // Beside cells such as 20240301, a year alone would be a number.
            let spelled = |name: &String| match period.unit {
                "year" => (1..=4).map(|quarter| format!("{name}-Q{quarter}")).collect(),
                _ => vec![name.clone()],
            };
            let from = question.from_period.iter().filter(|_| by_period);
            input.conditions.push(
                match &Vec::from_iter(from.chain([&period.name]).flat_map(spelled))[..] {
                    [name] => format!("{column}={name}"),
                    names => format!("{column} in {}", names.join(",")),
                },
            );
            if by_period {
                input.by = Some(format!("{column}:{}", period.unit));
            }
        }
        if let Some(column) = &self.levels[question.level].column {
            (catalog.label, catalog.roll_up) = (None, Some(column.clone()));
            options.exclude.clone_from(&self.excluded);
        } else if loaded.catalog.as_ref().is_some_and(|it| !it.has_entries())
            && catalog.unlisted != Some(Unlisted::Drop)
            && !self.dataset.has_catalog_conditions()
        {
            *catalog = Default::default();
        }
        options
    }

    /// What a command calls the items at these places. Names that come from the sales depend on the
    /// rows that are read, so such a product goes by its id.
    pub(super) fn typed_names(&self, places: &[usize]) -> Vec<&str> {
        let (items, catalog) = (&self.dataset.loaded.dataset.items, &self.dataset.options.catalog);
        let goes_by_id = catalog.catalog.is_none() && catalog.label.is_some();
        let name = |&place: &usize| {
            let id = items.aliases.get(place).and_then(|it| it.first()).filter(|_| goes_by_id);
            id.unwrap_or(&items.names[place]).as_str()
        };
        places.iter().map(name).collect()
    }
}

/// Whether it is a plain word or a plain integer. Beside any other group, such as `07` beside `7`, a
/// condition needs quotes to tell them apart.
fn can_be_bare(value: &str) -> bool {
    value.chars().all(char::is_alphabetic) && value.to_lowercase().parse::<bool>().is_err()
        || value.parse::<u64>().is_ok_and(|it| it.to_string() == value)
}

/// A condition that only the cells of one group pass.
fn condition(column: &str, group: &str, is_bare: bool) -> String {
    let quote = ['"', '\'', '`'].into_iter().find(|&it| !group.contains(it)).unwrap_or('"');
    match group {
        BLANK_GROUP => format!("{column}="),
        _ if is_bare => format!("{column}={group}"),
        _ => format!("{column}={quote}{group}{quote}"),
    }
}

pub(super) fn line(
    query: &Query,
    data: &Data,
    options: &LoadOptions,
    query_options: Hint,
) -> String {
    let command = match (query.pairs, &query.compare) {
        (Some(_), _) => "pairs",
        (_, Some(_)) => "compare",
        _ => "rules",
    };
    let source = match data {
        Data::Here(files) => {
            Vec::from_iter(files.iter().map(|it| shell_word(&shown(it)).into_owned())).join(" ")
        }
        Data::OnWorkers(glob) => Hint::option("on-workers", glob).to_string(),
    };
    let all: Hint = reading(options).chain(listed(options)).chain([query_options]).collect();
    format!("cobasket {command} {source} {all}")
}

/// A frame has no path, so it stands as a file that the user is to name.
fn shown(input: &Input) -> String {
    input.path().map_or("FILE".to_owned(), |path| without_secrets(path).display().to_string())
}

/// Each field has the name of its option.
fn reading(options: &LoadOptions) -> impl Iterator<Item = Hint> + use<> {
    let Ok(Value::Object(fields)) = serde_json::to_value(&options.input) else {
        unreachable!("options are plain data")
    };
    let typed = fields.into_iter().filter(|(name, _)| !UNTYPED.contains(&&**name));
    typed.flat_map(|(name, value)| {
        let name = name.replace('_', "-");
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        values.into_iter().filter_map(move |value| match value {
            Value::Null | Value::Bool(false) => None,
            Value::Bool(true) => Some(Hint::flag(&name)),
            Value::String(text) => Some(Hint::option(&name, text)),
            other => Some(Hint::option(&name, other)),
        })
    })
}

/// The options about the catalog, the items and the workers.
fn listed(
    LoadOptions { catalog, exclude, cluster, .. }: &LoadOptions,
) -> impl Iterator<Item = Hint> {
    let single = [
        ("catalog", catalog.catalog.as_ref().map(shown)),
        ("catalog-key", catalog.catalog_key.clone()),
        ("catalog-encoding", catalog.catalog_encoding.clone()),
        ("label", catalog.label.clone()),
        ("roll-up", catalog.roll_up.clone()),
        ("unlisted", catalog.unlisted.map(|it| format!("{it:?}").to_lowercase())),
        ("workers", Some(cluster.workers.join(",")).filter(|it| !it.is_empty())),
        (
            "credentials",
            cluster.process.credentials.as_ref().map(|it| it.path().display().to_string()),
        ),
    ];
    let flags = [
        ("shared-storage", cluster.shared_storage && !cluster.workers.is_empty()),
        ("insecure", cluster.process.insecure),
    ];
    (single.into_iter().filter_map(|(name, value)| Some(Hint::option(name, value?))))
        .chain(flags.into_iter().filter(|it| it.1).map(|it| Hint::flag(it.0)))
        .chain(exclude.iter().map(|item| Hint::option("exclude", item)))
}
