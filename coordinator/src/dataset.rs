//! Baskets that workers hold, and pass 1 over them.

use std::collections::BTreeMap;
use std::time::Instant;

use cobasket_common::{Census, Count, LabelIndex, OwnFiles, TNorm, Unit};
use cobasket_input::{GROUP_MARK, NumberLabel, ReadOptions, Reader};
use foldhash::HashMap;

use crate::cluster::Cluster;
use crate::constraints::{Pattern, Unmatched};
use crate::error::Error;
use crate::numeric::NumericColumn;
use crate::rivals::Kinship;
use crate::stats::{Event, Observer, WorkerShare};

/// Where the baskets come from.
pub enum Source {
    /// Files here, which are dealt to the workers.
    Files(Reader),
    /// Files under each worker's own data folder. No basket leaves its worker.
    OnWorkers {
        /// Which files.
        glob: String,
        /// How to read them.
        options: ReadOptions,
    },
}

/// Baskets held by the workers of a cluster.
pub struct Dataset {
    pub(crate) cluster: Cluster,
    pub(crate) started: Instant,
    description: String,
    /// The distinct items of all shards.
    pub(crate) names: Vec<String>,
    pub(crate) counts: Vec<Count>,
    /// Other names that each item answers to. Empty without a catalog.
    pub(crate) aliases: Vec<Vec<String>>,
    pub(crate) sizes: BTreeMap<u32, Count>,
    pub(crate) shards: Vec<Shard>,
    /// The labels that stand for numeric columns, in order.
    pub(crate) number_labels: Vec<String>,
    /// What each of those became.
    pub(crate) numeric: Vec<NumericColumn>,
    pub(crate) kinship: Kinship,
    /// Present if items have degrees.
    pub(crate) t_norm: Option<TNorm>,
}

/// What the coordinator knows of one shard.
#[derive(Default)]
pub(crate) struct Shard {
    pub baskets: Count,
    /// Where each of the shard's labels stands in `names`, if it is an item.
    pub places: Vec<Option<usize>>,
    /// The label and the baskets of each group that the shard has.
    pub groups: BTreeMap<String, (LabelIndex, Count)>,
    /// The label of each numeric column that the shard has, and its place in `number_labels`.
    pub numeric: Vec<(LabelIndex, usize)>,
}

impl Dataset {
    /// Has the workers load their shards, and sums their counts of each label.
    pub fn load(
        mut cluster: Cluster,
        source: Source,
        observer: Observer<'_>,
    ) -> Result<Dataset, Error> {
        let started = Instant::now();
        let (description, mut censuses) = match source {
            Source::Files(reader) => {
                let (description, links) = (reader.description(), cluster.links());
                reader.deal(links.len(), &|shard, block| {
                    observer(Event::Read(block.source_bytes()));
                    links[shard].add(block)
                })?;
                (description, cluster.ask_each(|_, link| link.end_input())?)
            }
            Source::OnWorkers { glob, options } => load_on_workers(&mut cluster, &glob, &options)?,
        };

        let labels = censuses.iter_mut().map(|census| std::mem::take(&mut census.labels));
        let (names, number_labels, mut shards) = reconcile(labels.collect());
        for (shard, census) in shards.iter_mut().zip(&censuses) {
            shard.baskets = census.baskets();
            for (label, baskets) in shard.groups.values_mut() {
                *baskets = census.counts.get(*label as usize).map_or(Count(0), |&(_, count)| count);
            }
        }
        let mut dataset = Dataset {
            cluster,
            started,
            description,
            names,
            counts: Vec::new(),
            aliases: Vec::new(),
            sizes: BTreeMap::new(),
            shards,
            number_labels,
            numeric: Vec::new(),
            kinship: Kinship::default(),
            t_norm: None,
        };
        (dataset.counts, dataset.sizes) = dataset.sum(&censuses);
        tracing::info!(baskets = dataset.baskets().0, items = dataset.names.len(), elapsed = ?started.elapsed(), "loaded");
        Ok(dataset)
    }

    /// Adds up a census of each shard: the count of each item, and of each size of basket.
    pub(crate) fn sum(&self, censuses: &[Census]) -> (Vec<Count>, BTreeMap<u32, Count>) {
        let (mut counts, mut sizes) = (vec![Count(0); self.names.len()], BTreeMap::new());
        for (shard, census) in self.shards.iter().zip(censuses) {
            for &(label, count) in &census.counts {
                if let Some(&Some(place)) = shard.places.get(label as usize) {
                    counts[place] += count;
                }
            }
            census
                .sizes
                .iter()
                .for_each(|&(size, baskets)| *sizes.entry(size).or_default() += baskets);
        }
        (counts, sizes)
    }

    /// What was read and how.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Baskets in all shards.
    pub fn baskets(&self) -> Count {
        self.shards.iter().map(|shard| shard.baskets).sum()
    }

    /// What one basket adds to the count of an item.
    pub fn unit(&self) -> Unit {
        Unit::under(self.t_norm)
    }

    /// The columns of numbers, by name, once the items are [derived](Self::derive).
    pub fn numeric_columns(&self) -> &[NumericColumn] {
        &self.numeric
    }

    /// Each distinct item with its count, in no particular order.
    pub fn items(&self) -> impl ExactSizeIterator<Item = (&str, Count)> {
        self.names.iter().map(String::as_str).zip(self.counts.iter().copied())
    }

    /// The `most` commonest items, commonest first.
    pub fn commonest_items(&self, most: usize) -> Vec<(String, Count)> {
        commonest(self.items().collect(), most)
    }

    /// How many baskets have each number of items.
    pub fn basket_sizes(&self) -> &BTreeMap<u32, Count> {
        &self.sizes
    }

    /// The baskets in each group, if they are in groups.
    pub fn groups(&self) -> BTreeMap<&str, Count> {
        let mut groups = BTreeMap::<&str, Count>::new();
        for (name, &(_, baskets)) in self.shards.iter().flat_map(|shard| &shard.groups) {
            *groups.entry(name).or_default() += baskets;
        }
        groups
    }

    /// Has all the baskets mined together, even if they are in groups.
    pub fn forget_groups(&mut self) {
        self.shards.iter_mut().for_each(|shard| shard.groups.clear());
    }

    /// Who holds how many baskets.
    pub fn workers(&self) -> Vec<WorkerShare> {
        let shares = self.cluster.links().iter().zip(&self.shards);
        shares
            .map(|(link, shard)| WorkerShare {
                address: link.address().to_owned(),
                baskets: shard.baskets.0,
            })
            .collect()
    }

    /// Says what may have been meant, if no item matches `pattern`.
    pub fn unmatched(&self, pattern: &Pattern) -> Option<Unmatched> {
        if (0..self.names.len()).any(|place| self.is_match(place, pattern)) {
            return None;
        }
        let loose = pattern.loosened();
        let similar = self.items().filter(|(name, _)| loose.matches(&name.to_lowercase()));
        let similar = commonest(similar.collect(), 3).into_iter().map(|(name, _)| name).collect();
        Some(Unmatched { pattern: pattern.clone(), similar })
    }

    pub(crate) fn is_match(&self, place: usize, pattern: &Pattern) -> bool {
        let aliases = self.aliases.get(place).into_iter().flatten();
        [&self.names[place]].into_iter().chain(aliases).any(|name| pattern.matches(name))
    }
}

fn commonest(mut items: Vec<(&str, Count)>, most: usize) -> Vec<(String, Count)> {
    let order = |a: &(&str, Count), b: &(&str, Count)| {
        b.1.cmp(&a.1).then_with(|| crate::compare_labels(a.0, b.0))
    };
    if most < items.len() {
        items.select_nth_unstable_by(most, order);
        items.truncate(most);
    }
    items.sort_unstable_by(order);
    items.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
}

/// Matches the shards' labels by their text, and sets aside those of groups and numeric columns.
fn reconcile(labels: Vec<Vec<String>>) -> (Vec<String>, Vec<String>, Vec<Shard>) {
    let mut numeric = BTreeMap::<String, Vec<(usize, LabelIndex)>>::new();
    let (mut names, mut shards) = (Vec::new(), Vec::<Shard>::new());
    let mut places = HashMap::<String, usize>::default();
    // The labels of one shard are distinct, so the last shard's need not be remembered.
    for (shards_left, labels) in (0..labels.len()).rev().zip(labels) {
        let mut shard = Shard::default();
        for (index, label) in (0..).zip(labels) {
            if label.contains(GROUP_MARK) {
                if NumberLabel::parse(&label).is_some() {
                    numeric.entry(label).or_default().push((shards.len(), index));
                } else {
                    shard
                        .groups
                        .insert(label[GROUP_MARK.len_utf8()..].to_owned(), (index, Count(0)));
                }
                shard.places.push(None);
                continue;
            }
            shard.places.push(Some(places.get(&label).copied().unwrap_or_else(|| {
                if shards_left > 0 {
                    places.insert(label.clone(), names.len());
                }
                names.push(label);
                names.len() - 1
            })));
        }
        shards.push(shard);
    }
    for (place, holders) in numeric.values().enumerate() {
        holders.iter().for_each(|&(shard, label)| shards[shard].numeric.push((label, place)));
    }
    shards.iter_mut().for_each(|shard| shard.numeric.sort_unstable());
    (names, numeric.into_keys().collect(), shards)
}

fn load_on_workers(
    cluster: &mut Cluster,
    glob: &str,
    options: &ReadOptions,
) -> Result<(String, Vec<Census>), Error> {
    let loaded = cluster.ask_each(|_, link| {
        let mut load = || Ok((link.read_own_files(glob, options)?, link.end_input()?));
        let (files, mut census) = load().map_err(|error| match error {
            Error::Input(message) => Error::Input(format!("worker {}: {message}", link.address())),
            other => other,
        })?;
        if options.by.as_deref() == Some("@file") {
            // Every store may well call its file by one name.
            for label in census.labels.iter_mut().filter(|label| label.starts_with(GROUP_MARK)) {
                label.insert_str(GROUP_MARK.len_utf8(), &format!("{} ", link.address()));
            }
        }
        Ok(((link.address().to_owned(), files), census))
    })?;
    let (files, censuses): (Vec<(String, OwnFiles)>, _) = loaded.into_iter().unzip();

    let mut holders = HashMap::default();
    for (worker, own) in &files {
        for (name, hash) in &own.fingerprints {
            let &mut (other_worker, other_name) = holders.entry(hash).or_insert((worker, name));
            if other_worker != worker {
                return Err(Error::Input(format!(
                    "{other_name} on worker {other_worker} and {name} on worker {worker} are the same, so their baskets would count twice\n  try: giving each worker a --data folder of its own"
                )));
            }
        }
    }
    let described: Vec<String> =
        files.iter().map(|(worker, own)| format!("\n  {worker}: {}", own.description)).collect();
    Ok((format!("{glob} on each worker{}\nin all", described.concat()), censuses))
}
