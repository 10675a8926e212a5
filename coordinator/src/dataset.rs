//! Baskets that workers hold, and pass 1 over them.

use std::collections::BTreeMap;
use std::time::Instant;

use cobasket_common::{
    Bucket, Count, Day, Derivation, Error, Groups, ItemCounts, LabelIndex, Selection,
};
use cobasket_input::{Account, Label, Labels, Layout};
use cobasket_patterns::{BasketInfo, Items, Observer};
use cpu_time::ProcessTime;
use foldhash::HashMap;

use crate::checkpoint::{Checkpoint, Origin};
use crate::cluster::{Cluster, Inventory, Source, Totals};
use crate::focus::Backdrop;

/// Baskets held by the workers of a cluster.
pub struct Dataset {
    pub(crate) cluster: Cluster,
    pub(crate) started: Instant,
    pub(crate) cpu_at_start: ProcessTime,
    account: Account,
    /// The distinct items of all shards.
    pub items: Items,
    /// What is known about the baskets besides their items.
    pub basket_info: BasketInfo,
    /// With a catalog: each label that was read, and the places of the items that it gives.
    pub(crate) products: Vec<(String, Vec<usize>)>,
    /// For each of the cluster's labels, its place among the items, if it is an item.
    pub(crate) places: Vec<Option<usize>>,
    /// The label and the baskets of each group.
    pub(crate) group_labels: BTreeMap<String, (LabelIndex, Count)>,
    /// The same baskets, by label.
    pub(crate) group_baskets: HashMap<LabelIndex, Count>,
    /// The baskets that conditions on the catalog left with no row, once they have been counted.
    pub(crate) emptied: Option<Count>,
    /// What gave the current items, if they are not the labels as they were read.
    pub(crate) derivation: Option<Derivation>,
    /// Those of the latest questions about a few items, latest first.
    pub(crate) backdrops: Vec<Backdrop>,
    /// The labels that stand for numeric columns, in order.
    pub(crate) number_labels: Vec<String>,
    /// The cluster's index of each of those labels.
    pub(crate) number_columns: Vec<LabelIndex>,
    /// Whether another question may follow, so that the workers must keep their baskets as they are.
    pub is_kept: bool,
    pub(crate) checkpoint: Option<(Checkpoint, Origin)>,
}

/// What some baskets hold.
pub(crate) struct Held {
    pub baskets: Count,
    /// The place and the count of each item.
    pub items: Vec<(usize, Count)>,
    /// How many baskets have each number of items, in order.
    pub sizes: Vec<(u32, Count)>,
}

impl Dataset {
    /// Has the workers load their shards, and sums their counts of each label. With a `checkpoint`,
    /// mining saves its work there, and resumes from it.
    pub fn load(
        mut cluster: Cluster,
        source: Source,
        checkpoint: Option<Checkpoint>,
        observer: Observer<'_>,
    ) -> Result<Dataset, Error> {
        let (started, cpu_at_start) = (Instant::now(), ProcessTime::now());
        let (options, contents) = match &source {
            Source::Files(reader) => (reader.options().clone(), Some(reader.contents())),
            Source::Shared { reader, .. } => (reader.options().clone(), None),
            Source::OnWorkers { options, .. } => (options.clone(), None),
        };
        let is_in_stores = matches!(source, Source::OnWorkers { .. });
        let Inventory { account, labels, totals, own_files: mut files } =
            cluster.load(source, observer)?;
        if checkpoint.is_some() {
            files.extend(contents.map(|contents| contents.hashes()).transpose()?);
        }
        let layout = account.outline.as_ref().map(|outline| outline.layout);
        let basket_info = BasketInfo {
            is_plain: !matches!(layout, Some(Layout::Table | Layout::Degrees)),
            has_customers: options.customer.is_some(),
            has_totals: options.value.is_some(),
            has_values: options.value.is_some() && layout.is_none_or(|it| it == Layout::Long),
            is_in_stores,
        };
        let mut dataset = Dataset {
            basket_info,
            products: Vec::new(),
            cluster,
            started,
            cpu_at_start,
            account,
            items: Items { sizes: totals.sizes, ..Items::default() },
            places: Vec::new(),
            group_labels: BTreeMap::new(),
            group_baskets: HashMap::default(),
            emptied: None,
            derivation: None,
            backdrops: Vec::new(),
            number_labels: Vec::new(),
            number_columns: Vec::new(),
            is_kept: false,
            checkpoint: checkpoint.map(|it| (it, Origin::new(&files, &options, &labels))),
        };
        dataset.sort_out(&labels, totals.counts);
        let (run, baskets, items) =
            (dataset.cluster.run(), dataset.items.baskets().0, dataset.items.names.len());
        tracing::info!(%run, baskets, items, elapsed = ?started.elapsed(), "loaded");
        Ok(dataset)
    }

    /// Sets aside the labels of groups and numeric columns. The rest are items.
    fn sort_out(&mut self, labels: &Labels, counts: Vec<Count>) {
        self.places.reserve(labels.len());
        self.items.names.reserve(labels.len());
        self.items.counts.reserve(labels.len());
        let mut numeric = BTreeMap::new();
        for ((index, label), count) in (0..).zip(labels.iter()).zip(counts) {
            let meaning = Label::decode(label);
            self.places.push(matches!(meaning, Label::Item(_)).then_some(self.items.names.len()));
            match meaning {
                Label::Item(name) => {
                    self.items.names.push(name.to_owned());
                    self.items.counts.push(count);
                }
                Label::Group(name) => _ = self.group_labels.insert(name.to_owned(), (index, count)),
                Label::Number(_) => _ = numeric.insert(label.to_owned(), index),
            }
        }
        (self.number_labels, self.number_columns) = numeric.into_iter().unzip();
        self.group_baskets = self.group_labels.values().copied().collect();
    }

    /// For each numeric column, a bucket for each of its edges.
    pub(crate) fn histograms(&self, edges: &[Vec<f64>]) -> Result<Vec<Vec<Bucket>>, Error> {
        let columns = self.number_columns.iter().copied().zip(edges.iter().map(Vec::as_slice));
        self.cluster.histograms(&columns.collect::<Vec<_>>())
    }

    /// Has the workers put `names` in the place of the labels that were read, and counts again.
    pub(crate) fn relabel(&mut self, derivation: Derivation) -> Result<(), Error> {
        self.derivation = Some(derivation.clone());
        self.cluster.derive(derivation)?;
        self.places = (0..self.items.names.len()).map(Some).collect();
        Totals { counts: self.items.counts, sizes: self.items.sizes } =
            self.cluster.item_counts()?;
        Ok(())
    }

    /// How the input was read, and what was left out.
    pub fn account(&self) -> &Account {
        &self.account
    }

    /// Restarts the clocks of a dataset that [is kept](Self::is_kept), and gives lost workers another chance.
    pub fn begin_question(&mut self) {
        (self.started, self.cpu_at_start) = (Instant::now(), ProcessTime::now());
        self.cluster.forget_failure();
    }

    /// The baskets in each group, if they are in groups.
    pub fn groups(&self) -> BTreeMap<&str, Count> {
        self.group_labels.iter().map(|(name, &(_, baskets))| (&**name, baskets)).collect()
    }

    /// Has all the baskets mined together, even if they are in groups.
    pub fn forget_groups(&mut self) {
        self.group_labels.clear();
    }

    /// The baskets of a group, or all.
    pub fn selection(&self, group: Option<&str>) -> Selection {
        group.map_or(Selection::ALL, |name| Selection::group(self.group_labels[name].0))
    }

    /// The baskets of each day, in order.
    pub fn days(&self, among: Selection) -> Result<Vec<(Day, Count)>, Error> {
        Ok(self.cluster.item_counts_among(among)?.days)
    }

    /// The number of some baskets.
    pub fn count_baskets(&self, among: Selection) -> Result<Count, Error> {
        match among.is_whole_groups() {
            true => Ok(self.baskets_of(among.groups)),
            false => Ok(self.cluster.item_counts_among(among)?.baskets()),
        }
    }

    pub(crate) fn baskets_of(&self, groups: Groups) -> Count {
        let of_group = |label| self.group_baskets.get(&label).map_or(0, |it| it.0);
        match groups {
            Groups::All => self.items.baskets(),
            Groups::Only(label) => Count(of_group(label)),
            Groups::AllBut(label) => Count(self.items.baskets().0 - of_group(label)),
        }
    }

    /// The counts and the sizes of some baskets, with each item by its place.
    pub(crate) fn counts_among(&self, among: Selection) -> Result<Held, Error> {
        if among == Selection::ALL {
            let sizes = self.items.sizes.iter().map(|(&size, &baskets)| (size, baskets)).collect();
            return Ok(Held {
                baskets: self.items.baskets(),
                items: self.items.counts.iter().copied().enumerate().collect(),
                sizes,
            });
        }
        let all = self.cluster.item_counts_among(among)?;
        let baskets =
            if among.is_whole_groups() { self.baskets_of(among.groups) } else { all.baskets() };
        let ItemCounts { counts, sizes, .. } = all;
        let placed =
            |(label, count): (LabelIndex, Count)| Some((self.places[label as usize]?, count));
        Ok(Held { baskets, items: counts.into_iter().filter_map(placed).collect(), sizes })
    }

    /// The cluster's label for each item.
    pub(crate) fn labels(&self) -> Vec<LabelIndex> {
        (0..).zip(&self.places).filter_map(|(label, place)| place.map(|_| label)).collect()
    }
}
