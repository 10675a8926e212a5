//! The commands. Each takes keywords, and a listener that is called on the calling thread: `hear`
//! with each remark, and `show` while the run goes on.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{mem, process};

use cobasket_core::{Data, Error, Found, OutputTarget, Outputs, Recommendation, Session};
use pyo3::prelude::*;

use crate::attend::{attend, lock};
use crate::found::{Finding, Preview};
use crate::keywords::{Keywords, any};
use crate::messages::raise;
use crate::records::Records;
use crate::status::Status;

/// Loads baskets for one question. Gives the results and their summary.
#[pyfunction]
pub fn mine(
    command: &str,
    given: Keywords<'_>,
    listener: &Bound<'_, PyAny>,
) -> PyResult<(Finding, String)> {
    let (data, options, query, output) =
        (data(&given)?, given.load_options()?, given.query(command)?, output(&given)?);
    output.iter().try_for_each(|it| it.1.check_suits(&query)).map_err(raise)?;
    let outputs = Outputs {
        checkpoint: given.path("checkpoint")?,
        ..Outputs::files(output.iter().map(|it| &it.0))
    };
    run(listener, options.cluster.prepare(), move |session| {
        Finding::of_run(
            cobasket_core::mine(data, &options, &query, &outputs, session)?,
            output,
            session,
        )
    })
}

/// Refuses the keywords that `mine` would refuse before it reads anything.
#[pyfunction]
pub fn check(command: &str, given: Keywords<'_>) -> PyResult<()> {
    output(&given)?;
    given.load_options()?.check(&given.query(command)?).map_err(raise)
}

/// Baskets that stay loaded, until they are closed.
#[pyclass(frozen, module = "cobasket._native")]
pub struct Dataset {
    dataset: Arc<Mutex<Option<cobasket_core::Dataset>>>,
    threads: usize,
    /// The process that loaded it. A fork has none of its threads, and must leave its workers and files alone.
    owner: u32,
    #[pyo3(get)]
    baskets: u64,
    #[pyo3(get)]
    items: usize,
}

impl Drop for Dataset {
    fn drop(&mut self) {
        if self.owner != process::id() {
            mem::forget(self.dataset.clone());
        }
    }
}

#[pymethods]
impl Dataset {
    #[new]
    fn load(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<Dataset> {
        let (data, options) = (data(&given)?, given.load_options()?);
        run(listener, options.cluster.prepare(), move |session| {
            let dataset = cobasket_core::Dataset::load(data, &options, session)?;
            let (baskets, items, threads) =
                (dataset.baskets(), dataset.items().len(), rayon::current_num_threads());
            Ok(Dataset {
                dataset: Arc::new(Some(dataset).into()),
                threads,
                owner: process::id(),
                baskets,
                items,
            })
        })
    }

    fn mine(
        &self,
        command: &str,
        given: Keywords<'_>,
        listener: &Bound<'_, PyAny>,
    ) -> PyResult<(Finding, String)> {
        let (dataset, query, output) =
            (self.dataset.clone(), given.query(command)?, output(&given)?);
        if self.owner != process::id() {
            return Err(raise(Error::input(
                "the dataset belongs to the process that loaded it\n  try: load() in this one",
            )));
        }
        Outputs::files(output.iter().map(|it| &it.0)).check().map_err(raise)?;
        run(listener, Ok(self.threads), move |session| {
            let found = lock(&dataset)
                .as_mut()
                .ok_or(Error::input("the dataset is closed"))?
                .mine(&query, session)?;
            Finding::of_run(found, output, session)
        })
    }

    fn close(&self, py: Python<'_>) {
        if self.owner == process::id() {
            py.detach(|| drop(lock(&self.dataset).take()));
        }
    }
}

/// The text, the numbers of baskets and items, and each suggested keyword with any value.
type Inspection = (String, u64, usize, Vec<(String, Option<String>)>);

#[pyfunction]
pub fn inspect(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<Inspection> {
    let (data, options) = (data(&given)?, given.load_options()?);
    run(listener, options.cluster.prepare(), move |session| {
        let found = cobasket_core::inspect(data, &options, None, &Outputs::default(), session)?;
        let options = found.suggestion.iter().flat_map(|hint| hint.options());
        let keywords =
            options.map(|(name, value)| (name.replace('-', "_"), value.map(str::to_owned)));
        Ok((found.text, found.baskets, found.items, keywords.collect()))
    })
}

/// Gives the text, and the figures as JSON.
#[pyfunction]
pub fn evaluate(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<(String, String)> {
    let (data, load, options) = (data(&given)?, given.load_options()?, given.evaluate_options()?);
    run(listener, load.cluster.prepare(), move |session| {
        let evaluation = cobasket_core::evaluate(data, &load, &options, session)?;
        Ok((evaluation.text(None), evaluation.to_json()))
    })
}

/// Writes rules that were not mined just now.
#[pyfunction]
pub fn report(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<()> {
    let (rules, title) = (rules(&given)?, given.one("title", any)?);
    let (path, format) =
        output(&given)?.ok_or_else(|| raise(Error::input("a report needs a path")))?;
    run(listener, given.cluster()?.prepare(), move |session| {
        Found::read_rules(rules, title)?.save(path, Some(format), &session.stop)
    })
}

/// What `recommend` gives.
#[pyclass(frozen, module = "cobasket._native")]
pub struct Suggestions {
    request: Recommendation,
    #[pyo3(get)]
    records: Records,
    #[pyo3(get)]
    preview: Preview,
    #[pyo3(get)]
    baskets: u64,
    #[pyo3(get)]
    served: u64,
}

#[pymethods]
impl Suggestions {
    #[new]
    fn recommend(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<Suggestions> {
        let request = Recommendation {
            rules: rules(&given)?,
            baskets: given.inputs("data")?,
            options: given.recommend_options()?,
        };
        run(listener, request.options.prepare(), move |session| {
            let cobasket_core::Suggestions { records, preview, totals } =
                request.collect(session)?;
            let records =
                Records { records: records.into(), threads: rayon::current_num_threads() };
            Ok(Suggestions {
                request,
                records,
                preview: Preview(preview),
                baskets: totals.baskets,
                served: totals.served,
            })
        })
    }

    fn save(
        &self,
        path: PathBuf,
        given: Keywords<'_>,
        listener: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (request, format) = (self.request.clone(), given.one("format", any)?);
        run(listener, request.options.prepare(), move |session| {
            request.write(
                Some(&path),
                OutputTarget::file(&path, format, Recommendation::can_write)?,
                session,
            )
        })
    }
}

fn rules(given: &Keywords<'_>) -> PyResult<cobasket_core::Input> {
    let rules: Result<[_; 1], _> = given.inputs("rules")?.try_into();
    rules.map(|[rules]| rules).map_err(|_| raise(Error::input("rules takes one file")))
}

pub fn data(given: &Keywords<'_>) -> PyResult<Data> {
    match (given.inputs("data")?, given.one("on_workers", any)?) {
        (files, None) => Ok(Data::Here(files)),
        (files, Some(glob)) if files.is_empty() => Ok(Data::OnWorkers(glob)),
        _ => Err(raise(Error::input("`--on-workers` takes the place of the data"))),
    }
}

fn output(given: &Keywords<'_>) -> PyResult<Option<(PathBuf, cobasket_core::Format)>> {
    let (path, format) =
        (given.path("output")?.filter(|it| it.as_os_str() != "-"), given.one("format", any)?);
    let with_format =
        |path: PathBuf| OutputTarget::file(&path, format, |_| true).map(|it| (path, it.format));
    path.map(with_format).transpose().map_err(raise)
}

pub fn run<T: Send + 'static>(
    listener: &Bound<'_, PyAny>,
    threads: Result<usize, Error>,
    work: impl FnOnce(&Session) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let status = Arc::new(Status::default());
    let pass_on = || {
        let mut remarks = status.take_remarks().into_iter();
        remarks.try_for_each(|remark| listener.call_method1("hear", remark).map(drop))
    };
    let tick = || pass_on().and_then(|()| listener.call_method1("show", status.stage()).map(drop));
    let (reporter, command) = (status.clone(), cobasket::own_words());
    let work =
        move |stop: &cobasket_core::Stop| work(&Session { reporter, stop: stop.clone(), command });
    let outcome = attend(listener.py(), threads.map_err(raise)?, tick, work)?;
    pass_on().map(|()| outcome)
}
