//! All that one seed stands for, and the judging of how it went.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cobasket_common::Error;
use cobasket_coordinator::{
    Checkpoint, Cluster, Dataset, Divisions, Notify, Recipe, RemoteWorkers, Source, Surroundings,
};
use cobasket_input::{Patience, Reader};
use cobasket_patterns::{Fraction, Strategy};
use cobasket_proto::Security;
use cobasket_worker::Kernel;
use fastrand::Rng;

use crate::meddler::Meddler;
use crate::question::{Question, Transcript};
use crate::sales::{Sales, Shape};
use crate::schedule::{Doom, Harm, PATIENCE, Schedule, Supply};
use crate::world::{Simulated, World};
use crate::{Outcome, Report};

pub struct Scenario {
    sales: Sales,
    question: Question,
    schedule: Schedule,
    /// Present if the coordinator is killed, and keeps a checkpoint.
    sequel: Option<Sequel>,
    /// Workers read files themselves, where they would otherwise be dealt them.
    is_shared: bool,
}

/// The run that resumes.
#[derive(Debug)]
struct Sequel {
    /// `None` for an embedded worker.
    schedule: Option<Schedule>,
    /// Bytes that the checkpoint has lost from its end.
    torn: u64,
}

/// Where one scenario is played.
struct Stage {
    data: PathBuf,
    checkpoints: PathBuf,
    meddler: Option<Meddler>,
    report: Arc<Mutex<Report>>,
}

impl Scenario {
    pub fn new(seed: u64, strategy: Strategy) -> Scenario {
        let rng = &mut Rng::with_seed(seed);
        let shape = [Shape::Lists, Shape::Long, Shape::Table][rng.usize(..3)];
        let supply = [Supply::Files, Supply::Files, Supply::Pipes, Supply::Stores, Supply::Stores]
            [rng.usize(..5)];
        let sales = Sales::random(rng, shape);
        let (question, workers) = (Question::random(rng, &sales), rng.usize(1..=4));
        let (mut schedule, mut sequel) = (Schedule::random(rng, supply, workers, strategy), None);
        match rng.usize(..5) {
            0 => schedule.add_doom(rng),
            1 => {
                schedule.add_coordinator_death(rng);
                let workers = if supply == Supply::Stores { workers } else { rng.usize(0..=4) };
                // A checkpoint serves either strategy.
                let strategy = [Strategy::Counts, Strategy::Search][rng.clone().usize(..2)];
                let schedule =
                    (workers > 0).then(|| Schedule::random(rng, supply, workers, strategy));
                sequel =
                    Some(Sequel { schedule, torn: if rng.bool() { 0 } else { rng.u64(..200) } });
            }
            _ => {}
        }
        let is_shared = supply == Supply::Files && seed % 2 == 1;
        Scenario { sales, question, schedule, sequel, is_shared }
    }

    pub fn describe(&self) -> String {
        let Scenario { sales, question, schedule, sequel, is_shared } = self;
        let baskets = sales.baskets.len();
        format!(
            "{baskets} baskets as {:?}, shared: {is_shared}\n{question:?}\n{schedule:?}\n{sequel:?}",
            sales.shape
        )
    }

    /// Plays the scenario, and fails with what went wrong. `report` is filled in either way.
    pub fn play(&self, meddler: Option<Meddler>, report: Arc<Mutex<Report>>) -> Result<(), String> {
        let folder = tempfile::tempdir().expect("there is room for a few files");
        let (data, checkpoints) = (folder.path().join("data"), folder.path().join("checkpoints"));
        let stores = if self.schedule.supply == Supply::Stores { self.schedule.workers } else { 1 };
        self.sales.write(&data, stores).expect("there is room for a few files");
        let stage = Stage { data, checkpoints, meddler, report };

        let undisturbed = self
            .mine(Cluster::embedded(Kernel::default()), Supply::Files, false, &stage.data, None)
            .map_err(|error| format!("the undisturbed run failed: {error}"))?;
        let (mut found, mut expected) =
            (undisturbed.lines.clone(), self.question.oracle(&self.sales));
        found.sort();
        expected.sort();
        if found != expected {
            return Err("the undisturbed answer is not the oracle's".to_owned());
        }
        self.run(Some(&self.schedule), &stage, &undisturbed)?;
        let Some(Sequel { schedule, torn }) = &self.sequel else { return Ok(()) };
        tear(&stage.checkpoints, *torn).expect("the checkpoints are the simulation's own");
        self.run(schedule.as_ref(), &stage, &undisturbed)
    }

    /// A run must fail by name if a fault has doomed it, and otherwise be as if undisturbed.
    fn run(
        &self,
        schedule: Option<&Schedule>,
        stage: &Stage,
        undisturbed: &Transcript,
    ) -> Result<(), String> {
        let report = stage.report.clone();
        let notify: Notify =
            Arc::new(move |news| report.lock().expect("a report").news.push(news.to_owned()));
        let network = schedule
            .map(|it| Simulated::new(World::new(it.clone(), stage.data.clone()), stage.meddler));
        let run = || {
            let open = |_| Checkpoint::open(&stage.checkpoints, notify.clone());
            let checkpoint = self.sequel.as_ref().map(open).transpose()?;
            let cluster = match &network {
                Some(network) => connect(network, notify.clone())?,
                None => Cluster::embedded(Kernel::default()),
            };
            let is_shared = self.is_shared && network.is_some();
            self.mine(cluster, self.schedule.supply, is_shared, &stage.data, checkpoint)
        };
        let outcome = run();

        let world = network.as_ref().map(Simulated::world);
        let doom = world.as_ref().and_then(|world| world.doom());
        let mut report = stage.report.lock().expect("a report");
        let struck = world.iter().flat_map(|world| &world.struck);
        report.struck.extend(struck.clone().map(|fault| format!("{:?}", fault.phase)));
        let is_loss = |news: &String| news.contains("lost worker");
        if self.sequel.is_none()
            && struck.clone().all(|it| it.harm.is_mild())
            && report.news.iter().any(is_loss)
        {
            return Err("a healthy worker was lost".to_owned());
        }
        report.has_thin_link |= struck.clone().any(|it| it.harm == Harm::ThinLink);
        report.outcome = match (outcome, doom) {
            // The death of the coordinator may come after its last request has been answered.
            (Ok(answer), None | Some(Doom::CoordinatorKilled)) if answer == *undisturbed => {
                Outcome::Answered
            }
            (Ok(_), None | Some(Doom::CoordinatorKilled)) => {
                return Err("the answer is wrong".to_owned());
            }
            (Ok(_), Some(doom)) => return Err(format!("there is an answer in spite of {doom:?}")),
            (Err(error), Some(doom)) if error.to_string().contains(doom.words()) => {
                Outcome::Failed(doom.words())
            }
            (Err(error), _) => return Err(format!("under {doom:?} the run failed: {error}")),
        };
        Ok(())
    }

    fn mine(
        &self,
        cluster: Cluster,
        supply: Supply,
        is_shared: bool,
        data: &Path,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Transcript, Error> {
        let (options, mut _pipes) = (self.sales.options(self.question.by_region), Vec::new());
        let source = match supply {
            Supply::Files if is_shared => Source::Shared {
                reader: Reader::open(&[data.to_owned()], &options)?,
                patience: Patience::default(),
                needs_hashes: checkpoint.is_some(),
            },
            Supply::Files => Source::Files(Reader::open(&[data.to_owned()], &options)?),
            Supply::Pipes => {
                let paths;
                (paths, _pipes) = self.sales.pipes().expect("a few pipes can be made");
                Source::Files(Reader::open(&paths, &options)?)
            }
            Supply::Stores => Source::OnWorkers { glob: "*.csv".to_owned(), options },
        };
        let mut dataset = Dataset::load(cluster, source, checkpoint, &|_| ())?;
        let numbers = Divisions { max_range_support: Fraction::percent(0), ..Default::default() };
        dataset.derive(&Recipe {
            may_be_swapped: false,
            folds_case: false,
            catalog: None,
            excluded: &self.question.excluded(),
            numbers: &numbers,
        })?;
        Ok(Transcript::of(&dataset.mine(&self.question.query(), &|_| ())?))
    }
}

fn connect(network: &Simulated, notify: Notify) -> Result<Cluster, Error> {
    let world = network.world();
    let mut names: Vec<String> = (0..world.machines.len()).map(|it| world.name(it)).collect();
    names.dedup();
    let workers = RemoteWorkers {
        names,
        expected: world.schedule.are_expected.then_some(world.machines.len()),
        patience: PATIENCE,
        hold_the_data: world.schedule.supply == Supply::Stores,
        strategy: world.schedule.strategy,
        security: Security::default(),
    };
    drop(world);
    Cluster::connect_in(
        Surroundings { network: Arc::new(network.clone()), notify, restart: None },
        &workers,
    )
}

fn tear(checkpoints: &Path, bytes: u64) -> std::io::Result<()> {
    for entry in fs::read_dir(checkpoints)? {
        let file = File::options().write(true).open(entry?.path())?;
        file.set_len(file.metadata()?.len().saturating_sub(bytes))?;
    }
    Ok(())
}
