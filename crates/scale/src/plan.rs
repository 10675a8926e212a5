//! Which runs make up the experiments.

use std::fmt;
use std::path::PathBuf;

use clap::ValueEnum;
use cobasket_common::{Count, Error, counted, grouped};
use cobasket_generate::Recipe;
use cobasket_patterns::{Fraction, Strategy};
use serde::Serialize;

/// Below this count, most subsets of the longest generated baskets are frequent.
const LEAST_COUNT: u64 = 3;

/// What varies from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Experiment {
    /// More workers on the same baskets
    SpeedUp,
    /// More baskets on the same workers
    SizeUp,
    /// Baskets that grow with the workers
    ScaleUp,
    /// Lower support on the same baskets and workers
    Support,
    /// More workers that divide the baskets, and that divide the search
    Strategies,
}

/// How workers come by their baskets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    /// Each reads files of its own.
    Held,
    /// The coordinator sends them.
    Dealt,
}

/// The baskets to mine.
pub enum Data {
    /// The start of a recipe's series.
    Generated {
        /// The recipe.
        recipe: Recipe,
        /// The baskets of the largest run.
        baskets: u64,
    },
    /// The user's files and folders.
    Files(Vec<PathBuf>),
}

impl Data {
    /// The number of baskets. `None` for files, whose size is not known until they are read.
    pub(crate) fn baskets(&self) -> Option<u64> {
        match self {
            Data::Generated { baskets, .. } => Some(*baskets),
            Data::Files(_) => None,
        }
    }
}

/// Everything that is to be measured.
pub struct Plan {
    /// The experiments to run.
    pub experiments: Vec<Experiment>,
    /// The baskets.
    pub data: Data,
    /// Numbers of workers, in rising order. There is at least one.
    pub worker_counts: Vec<usize>,
    /// The support of every experiment but the sweep.
    pub support: Fraction,
    /// The supports of the sweep, in falling order.
    pub supports: Vec<Fraction>,
    /// Where the baskets are. If they are held, size-up is also run with dealt ones.
    pub placement: Placement,
    /// How often each point is run.
    pub repeats: usize,
    /// More arguments for `cobasket itemsets`.
    pub mining_options: Vec<String>,
}

/// One setting that is run several times. Experiments may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub(crate) workers: usize,
    /// The number of baskets. `None` for the user's files, which are always read whole.
    pub(crate) baskets: Option<u64>,
    pub(crate) support: Fraction,
    pub(crate) placement: Placement,
    pub(crate) strategy: Strategy,
}

impl Plan {
    /// The points of one experiment, in order. Size-up and the sweep run on `fixed_workers`.
    pub(crate) fn points_of(&self, experiment: Experiment, fixed_workers: usize) -> Vec<Point> {
        let Plan { support, placement, .. } = *self;
        let baskets = self.data.baskets();
        // The model is one of counting, and is fitted to generated baskets.
        let strategy = if baskets.is_some() { Strategy::Counts } else { Strategy::Auto };
        let whole = Point { workers: fixed_workers, baskets, support, placement, strategy };
        let most = self.worker_counts[self.worker_counts.len() - 1] as u64;
        let grown = |workers: usize| whole.baskets.map(|all| all * workers as u64 / most);
        let counts = || self.worker_counts.iter().copied();
        match experiment {
            _ if !self.experiments.contains(&experiment) => Vec::new(),
            Experiment::SpeedUp => counts().map(|workers| Point { workers, ..whole }).collect(),
            Experiment::SizeUp => {
                let mut placements = vec![placement, Placement::Dealt];
                placements.dedup();
                let sizes = |placement| {
                    counts().map(move |count| Point { baskets: grown(count), placement, ..whole })
                };
                placements.into_iter().flat_map(sizes).collect()
            }
            Experiment::ScaleUp => counts()
                .map(|workers| Point { workers, baskets: grown(workers), ..whole })
                .collect(),
            Experiment::Support => {
                self.supports.iter().map(|&support| Point { support, ..whole }).collect()
            }
            Experiment::Strategies => {
                // With a copy on each, the most workers then hold no more than in other runs.
                let few = Point {
                    baskets: grown(self.worker_counts[0]),
                    placement: Placement::Dealt,
                    ..whole
                };
                let series =
                    |strategy| counts().map(move |workers| Point { workers, strategy, ..few });
                [Strategy::Counts, Strategy::Search].into_iter().flat_map(series).collect()
            }
        }
    }

    /// Every point once, if all of them can be run.
    pub(crate) fn points(&self, fixed_workers: usize) -> Result<Vec<Point>, Error> {
        if let (Some(experiment), None) =
            (self.experiments.iter().find(|it| it.resizes()), self.data.baskets())
        {
            return Err(Error::input(format!(
                "{experiment} needs baskets of several sizes, and files are read whole\n  \
                 try: --experiments speed-up,support, or no FILE for generated baskets"
            )));
        }
        let mut points = Vec::new();
        for &experiment in Experiment::value_variants() {
            for point in self.points_of(experiment, fixed_workers) {
                point.check()?;
                if !points.contains(&point) {
                    points.push(point);
                }
            }
        }
        Ok(points)
    }
}

impl Experiment {
    /// Whether the experiment needs data of several sizes.
    pub fn resizes(self) -> bool {
        matches!(self, Experiment::SizeUp | Experiment::ScaleUp)
    }
}

impl Point {
    /// Whether two points must give the same results, byte for byte.
    pub(crate) fn asks_the_same_as(&self, other: &Point) -> bool {
        (self.baskets, self.support) == (other.baskets, other.support)
    }

    fn check(&self) -> Result<(), Error> {
        let Some(baskets) = self.baskets else { return Ok(()) };
        let Count(count) = self.support.of(Count(baskets));
        let problem =
            if baskets < self.workers as u64 && self.placement == Placement::Held || baskets == 0 {
                "a worker would have none\n  try: more --baskets".to_owned()
            } else if count < LEAST_COUNT {
                format!(
                    "that is a count of {count}, at which nearly every itemset is frequent\n  \
                 try: more --baskets, or a higher --min-support"
                )
            } else {
                return Ok(());
            };
        Err(Error::input(format!("one run has {self}, and {problem}")))
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let baskets = self.baskets.map_or_else(|| "the".to_owned(), grouped);
        let workers = counted(self.workers as u64, "worker");
        let place = if self.placement == Placement::Held { "held on" } else { "dealt to" };
        write!(f, "{baskets} baskets {place} {workers} at {}", self.support)?;
        f.write_str(if self.strategy == Strategy::Search { ", dividing the search" } else { "" })
    }
}

impl fmt::Display for Experiment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no value is hidden").get_name())
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
