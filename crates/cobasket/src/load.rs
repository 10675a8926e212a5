//! Starts a run: finds the workers, loads the baskets, and says how they were read.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cobasket_common::{Count, Day, Error, Message, Selection, VALUE_UNITS, counted, printable};
use cobasket_coordinator::{
    Checkpoint, Cluster, Dataset, ItemSpace, Recipe, RemoteWorkers, Source, Surroundings,
};
use cobasket_input::{Catalog, Footprint, Listing, Patience, ReadOptions, Reader, days_in_words};
use cobasket_output::money;
use cobasket_patterns::{BasketInfo, Division, Event, Strategy, Unmatched};
use cobasket_proto::Role;

use crate::local_workers::LocalWorkers;
use crate::misreads;
use crate::options::{ClusterOptions, Data, LoadOptions, parse};
use crate::saving::{self, Outputs};
use crate::session::{LatestReporter, Reporter, Session, notify};

const USUAL_WAIT_SECONDS: u32 = 20;

/// Baskets that are ready to be mined.
pub struct Loaded {
    pub dataset: Dataset,
    /// What was read and how, without paths or the addresses of workers, which a report must not hold.
    pub source: String,
    /// Arrow's name for the type of the items, if they were read as integers.
    pub item_type: Option<String>,
    pub checkpoint: Option<Checkpoint>,
    pub reporter: LatestReporter,
    /// Where all the files that were read lie, here or in stores.
    pub footprints: Vec<Footprint>,
    /// They are stopped when this is dropped, after the dataset.
    _local_workers: LocalWorkers,
    /// No basket has two items, so no threshold would find a rule.
    pub has_single_items: bool,
    pub catalog: Option<Catalog>,
    /// For exploring with a catalog, the labels as they were read.
    pub labels_as_read: Option<ItemSpace>,
    /// Under `--time`, the days that have baskets, in order.
    pub days: Vec<(Day, Count)>,
    /// If each file that was named is a group, their names, in the order in which they were given.
    pub file_groups: Vec<String>,
}

/// What baskets are loaded for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Mining,
    /// Other items will be derived from the labels too.
    Exploring,
    /// Some baskets will be fetched, so no worker may read its own.
    Evaluating,
}

/// Refuses `outputs` that would harm the input. The run keeps a checkpoint if they have one.
pub fn load(
    data: &Data,
    options: &LoadOptions,
    purpose: Purpose,
    outputs: &Outputs,
    session: &Session,
) -> Result<Loaded, Error> {
    let reporter = &*session.reporter;
    let mut input = options.input.clone();
    let numbers = &options.numbers.divisions(&mut input)?;
    let others = saving::footprints(options.other_inputs().cloned());
    others.iter().try_for_each(|input| outputs.spare(input))?;
    let mut catalog = Catalog::open(&options.catalog, &mut input)?;
    let mut loaded = loop {
        let (loaded, can_read_again) =
            read(data, &input, &options.cluster, purpose, outputs, session)?;
        // A code such as `007` makes its column words. If it came after the sample, read again.
        match loaded.dataset.columns_with_codes() {
            columns
                if can_read_again && columns.iter().any(|it| !input.categorical.contains(it)) =>
            {
                input.categorical.extend(columns)
            }
            _ => break loaded,
        }
    };
    loaded.footprints.extend(others);
    let dataset = &mut loaded.dataset;
    dataset.basket_info.is_in_stores &= !options.cluster.holds_one_table;
    let mut warnings = dataset.account().verdict(&input.conditions)?;
    let mut omissions = dataset.account().omissions(&input.conditions);
    let (mut labels, mut gaps) = (dataset.items.names.len(), Vec::new());
    if let Some(catalog) = &mut catalog {
        let sold: Vec<_> = dataset.items.iter().map(|(name, count)| (name, count.0)).collect();
        catalog.learn(&sold);
        (labels, gaps) = (catalog.products(&sold), catalog.gaps(&sold)?);
        let choice =
            catalog.choose(&dataset.account().left_to_catalog(&input.conditions), &input, &sold)?;
        omissions.extend(choice.omissions);
        warnings.extend(choice.warnings);
        loaded.item_type = None;
    }
    loaded.has_single_items =
        dataset.items.baskets().0 > 1 && dataset.items.sizes.keys().next_back() == Some(&1);
    warnings.extend(loaded.has_single_items.then(|| misreads::SINGLE_ITEMS.into()));

    let may_be_swapped = purpose == Purpose::Exploring && options.catalog.catalog.is_some();
    loaded.labels_as_read = may_be_swapped.then(|| dataset.labels_as_read());
    let recipe = Recipe {
        may_be_swapped,
        catalog: catalog.as_ref(),
        excluded: &options.exclude,
        numbers,
        folds_case: input.fold_case,
    };
    let unmatched = dataset.derive(&recipe)?;
    warnings.extend(
        misreads::split_products(&dataset.items).chain(misreads::false_product(&dataset.items)),
    );
    let mut read = what_was_read(dataset, labels, input.by.is_some(), gaps)
        + &receipts(dataset, &mut warnings)?;
    if input.time.is_some() {
        loaded.days = dataset.days(Selection::ALL)?;
        read.extend(span(&loaded.days).map(|days| format!("; {}", days_in_words(days))));
        let dated: Count = loaded.days.iter().map(|it| it.1).sum();
        let undated = dataset.items.baskets().0.saturating_sub(dated.0);
        warnings.extend((undated > 0).then(|| {
            format!(
                "no time is given for {}; such a basket is in no period",
                counted(undated, "basket")
            )
            .into()
        }));
    }
    let read = Message::from(read);
    reporter.say(omissions.into_iter().fold(read, |line, it| line.and("; ").and(it.printable())));
    warnings.into_iter().for_each(|warning| reporter.warn(warning));
    unmatched.iter().for_each(|unmatched| warn_unmatched(unmatched, reporter));
    if let Data::Here(files) = data {
        let groups = dataset.groups();
        let names = files.iter().map(ToString::to_string);
        loaded.file_groups = names
            .filter(|name| groups.len() == files.len() && groups.contains_key(&**name))
            .collect();
    }
    Ok(Loaded { catalog, ..loaded })
}

/// The first and the last of some days, which are in order.
pub fn span(days: &[(Day, Count)]) -> Option<(Day, Day)> {
    Some((days.first()?.0, days.last()?.0))
}

/// The customers and the money of all baskets, if they were read, to end the line about the input.
fn receipts(dataset: &Dataset, warnings: &mut Vec<Message>) -> Result<String, Error> {
    let BasketInfo { has_customers, has_totals, is_in_stores, .. } = dataset.basket_info;
    if !has_customers && !has_totals {
        return Ok(String::new());
    }
    let all = dataset.sums_of_all(dataset.selection(None))?;
    let noun = if is_in_stores { "store-customer" } else { "customer" };
    let customers = has_customers.then(|| counted(all.customers, noun));
    let value =
        has_totals.then(|| format!("a value of {}", money(all.total as f64 / VALUE_UNITS as f64)));
    warnings.extend((has_customers && all.anonymous > 0).then(|| {
        format!(
            "no customer is named in {}; such a basket counts, but adds no customer",
            counted(all.anonymous, "basket")
        )
        .into()
    }));
    Ok(format!("; {}", Vec::from_iter(customers.into_iter().chain(value)).join(", ")))
}

/// Also says whether the input could be read again, as a pipe cannot.
fn read(
    data: &Data,
    input: &ReadOptions,
    cluster: &ClusterOptions,
    purpose: Purpose,
    outputs: &Outputs,
    session: &Session,
) -> Result<(Loaded, bool), Error> {
    let reporter = &*session.reporter;
    // The stop counts only until the baskets are loaded. Reading them again may be for another question.
    let first_stop = Arc::new(session.stop.clone());
    let (source, item_type, can_read_again) = match data {
        Data::OnWorkers(_) if cluster.workers.is_empty() => {
            return Err(Error::input("`--on-workers` needs `--workers`"));
        }
        Data::OnWorkers(_) if cluster.strategy == Some(Strategy::Search) => {
            return Err(Error::input(
                "`--strategy search` copies baskets, and those of `--on-workers` never leave their stores\n  try: `--strategy counts`",
            ));
        }
        Data::OnWorkers(_) if cluster.shared_storage => {
            return Err(Error::input("`--on-workers` cannot go with `--shared-storage`"));
        }
        Data::Here(files) if files.is_empty() => {
            return Err(Error::input("there is no file to read"));
        }
        Data::OnWorkers(glob) => {
            input.check()?;
            (Source::OnWorkers { glob: glob.clone(), options: input.clone() }, None, true)
        }
        Data::Here(files) => {
            let (is_shared, stop) = (
                purpose != Purpose::Evaluating && cluster.shares(files)?,
                Arc::downgrade(&first_stop),
            );
            let is_over = Arc::new(move || stop.upgrade().is_some_and(|stop| stop.is_requested()));
            let patience = Patience { is_over, ..Patience::of(cluster.wait) };
            input.check()?;
            let reader =
                Reader::of_listing(Listing::with(files, &patience)?, input)?.until(&session.stop);
            reader.account().read().footprints.iter().try_for_each(|it| outputs.spare(it))?;
            let (item_type, bytes) =
                (reader.item_type().map(|it| it.to_string()), reader.total_bytes());
            reporter.reading(bytes);
            let needs_hashes = outputs.checkpoint.is_some();
            let source = match is_shared {
                true => Source::Shared { reader, patience, needs_hashes },
                false => Source::Files(reader),
            };
            (source, item_type, bytes.is_some())
        }
    };
    let latest = LatestReporter::new(session.reporter.clone().into());
    let open = |folder: &PathBuf| Checkpoint::open(folder, notify(&latest));
    let checkpoint = outputs.checkpoint.as_ref().map(open).transpose()?;
    let is_on_workers = matches!(data, Data::OnWorkers(_));
    let (cluster, _local_workers) = connect(cluster, &source, session, &latest)?;
    let observer = &|event: Event<'_>| reporter.observe(event);
    let dataset = Dataset::load(cluster, source, checkpoint.clone(), observer);
    reporter.clear();
    let dataset = dataset?;
    let footprints = dataset.account().footprints.clone();
    let mut stores = footprints.iter().filter(|_| is_on_workers);
    if let Err(refusal) = stores.try_for_each(|store| outputs.spare(store)) {
        checkpoint.into_iter().for_each(Checkpoint::abandon);
        return Err(refusal);
    }
    let source = match data {
        Data::OnWorkers(glob) => format!("{glob} on each worker"),
        Data::Here(_) => dataset.account().short_description.clone(),
    };
    let has_single_items = false;
    let loaded = Loaded {
        dataset,
        source,
        reporter: latest,
        footprints,
        item_type,
        checkpoint,
        _local_workers,
        has_single_items,
        catalog: None,
        labels_as_read: None,
        days: Vec::new(),
        file_groups: Vec::new(),
    };
    Ok((loaded, can_read_again))
}

/// `labels` is the number of items before any was derived or dropped.
fn what_was_read(dataset: &Dataset, labels: usize, is_grouped: bool, gaps: Vec<String>) -> String {
    let (items, numeric) = (dataset.items.names.len(), &dataset.items.numeric);
    let read = if numeric.is_empty() { labels } else { items };
    let mut figures =
        vec![counted(dataset.items.baskets().0, "basket"), counted(read as u64, "item")];
    figures.extend(is_grouped.then(|| counted(dataset.groups().len() as u64, "group")));
    figures.extend(gaps);
    let mut line = format!("read {}: {}", dataset.account().description, figures.join(", "));
    if items != read {
        line += &format!("; {} to mine", counted(items as u64, "item"));
    }
    let columns =
        |is_such: fn(&Division) -> bool| numeric.iter().filter(|it| is_such(&it.division)).count();
    for (columns, form) in [
        (columns(|division| matches!(division, Division::Ranges { .. })), "ranges"),
        (columns(|division| matches!(division, Division::Terms(_))), "fuzzy terms"),
    ] {
        if columns > 0 {
            line += &format!("; {} as {form}", counted(columns as u64, "numeric column"));
        }
    }
    line
}

pub fn warn_unmatched(unmatched: &Unmatched, reporter: &dyn Reporter) {
    let similar: Vec<String> =
        unmatched.similar.iter().map(|name| format!("\"{}\"", printable(name))).collect();
    let similar = if similar.is_empty() {
        String::new()
    } else {
        format!("\n  similar: {}", similar.join(", "))
    };
    reporter.warn(format!("no item matches \"{}\"{similar}", unmatched.pattern).into());
}

fn connect(
    options: &ClusterOptions,
    source: &Source,
    session: &Session,
    latest: &LatestReporter,
) -> Result<(Cluster, LocalWorkers), Error> {
    let hold_the_data = matches!(source, Source::OnWorkers { .. });
    let is_shared = matches!(source, Source::Shared { .. });
    let local_workers = match options.local_workers {
        Some(count) => LocalWorkers::start(count, &options.process, &session.command, is_shared)
            .map_err(|error| Error::resources(format!("cannot start a local worker: {error}")))?,
        None if options.workers.is_empty() => {
            let kernel = options.process.kernel.unwrap_or_default();
            return Ok((Cluster::embedded(kernel), LocalWorkers::default()));
        }
        None => LocalWorkers::default(),
    };
    let named = || options.workers.iter().map(|name| parse::address(name)).collect();
    let workers = RemoteWorkers {
        names: local_workers.addresses().map_or_else(named, Ok).map_err(Error::Input)?,
        expected: options.expect_workers,
        patience: Duration::from_secs(options.wait.unwrap_or(USUAL_WAIT_SECONDS).into()),
        hold_the_data,
        strategy: options.strategy.unwrap_or_default(),
        // Local workers are on loopback, and have no credentials.
        security: options.local_workers.map_or_else(
            || options.process.security(Role::Coordinator),
            |_| Ok(Default::default()),
        )?,
    };
    let real = Surroundings::real(workers.security.clone());
    let around = Surroundings { notify: notify(latest), restart: local_workers.restart(), ..real };
    Ok((Cluster::connect_in(around, &workers)?, local_workers))
}
