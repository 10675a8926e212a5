//! Baskets that are loaded once, and asked many times.

use std::time::Instant;

use cobasket_common::Error;
use cobasket_output::Format;
use cobasket_patterns::Query;

use crate::found::Found;
use crate::load::{Loaded, Purpose, load, warn_unmatched};
use crate::options::{Data, LoadOptions, refuse};
use crate::provenance::{are_groups_periods, provenance};
use crate::saving::Outputs;
use crate::session::Session;
use crate::{threads, thresholds};

/// Baskets that this process or its workers hold. Dropping it frees them.
pub struct Dataset {
    pub(crate) loaded: Loaded,
    pub(crate) options: LoadOptions,
}

/// Loads baskets for one question, and frees them. It first refuses `outputs` that could not be
/// saved or would harm the input, and keeps a checkpoint if they have one.
pub fn mine(
    data: impl Into<Data>,
    options: &LoadOptions,
    query: &Query,
    outputs: &Outputs,
    session: &Session,
) -> Result<Found, Error> {
    let (started, data) = (Instant::now(), data.into());
    options.check(query)?;
    outputs.check()?;
    outputs.format.iter().try_for_each(|format| format.check_suits(query))?;
    let mut options = options.clone();
    options.catalog.looked_up.extend(query.across.iter().chain(&query.within).cloned());
    threads::run(options.cluster.prepare()?, || {
        let mut dataset =
            Dataset { loaded: load(&data, &options, Purpose::Mining, outputs, session)?, options };
        dataset.answer(query, outputs.format.is_none_or(|it| it == Format::Html), started, session)
    })
}

impl Dataset {
    /// Reads the baskets, here or on the workers that the options name.
    pub fn load(
        data: impl Into<Data>,
        options: &LoadOptions,
        session: &Session,
    ) -> Result<Dataset, Error> {
        Dataset::load_for(Purpose::Mining, &data.into(), options, &Outputs::default(), session)
    }

    pub(crate) fn load_for(
        purpose: Purpose,
        data: &Data,
        options: &LoadOptions,
        outputs: &Outputs,
        session: &Session,
    ) -> Result<Dataset, Error> {
        let (threads, mut options) = (options.cluster.prepare()?, options.clone());
        options.catalog.is_kept = true;
        let mut loaded = threads::run(threads, || load(data, &options, purpose, outputs, session))?;
        loaded.dataset.is_kept = true;
        let dataset = Dataset { loaded, options };
        // Workers keep the baskets that such a condition empties, and would count them in a period.
        let picks_days = purpose != Purpose::Mining && dataset.options.input.time.is_some();
        refuse([(
            picks_days && dataset.has_catalog_conditions(),
            "`--time` cannot go with `--where` on a column of the catalog here\n  try: `--exclude`, or `--unlisted drop` with a shorter catalog",
        )])?;
        Ok(dataset)
    }

    pub(crate) fn has_catalog_conditions(&self) -> bool {
        !self.loaded.dataset.account().left_to_catalog(&self.options.input.conditions).is_empty()
    }

    /// The number of baskets.
    pub fn baskets(&self) -> u64 {
        self.loaded.dataset.items.baskets().0
    }

    /// Each distinct item with the baskets that hold it, in no particular order.
    pub fn items(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        let items = &self.loaded.dataset.items;
        items.iter().map(|(name, count)| (name, items.unit().in_baskets(count)))
    }

    /// Finds the itemsets, rules or pairs that `query` asks for. After an error, it can be asked again.
    pub fn mine(&mut self, query: &Query, session: &Session) -> Result<Found, Error> {
        self.options.check(query)?;
        threads::run(self.begin(session)?, || self.answer(query, true, Instant::now(), session))
    }

    /// Starts one more question, and returns how many threads it takes.
    pub(crate) fn begin(&mut self, session: &Session) -> Result<usize, Error> {
        *self.loaded.reporter.lock().expect("replacing does not panic") = session.reporter.clone();
        self.loaded.dataset.begin_question();
        self.options.cluster.prepare()
    }

    fn answer(
        &mut self,
        query: &Query,
        may_be_report: bool,
        started: Instant,
        session: &Session,
    ) -> Result<Found, Error> {
        let (loaded, reporter) = (&mut self.loaded, &*session.reporter);
        let unmatched =
            query.constraints.patterns().filter_map(|it| loaded.dataset.items.unmatched(it));
        unmatched.for_each(|unmatched| warn_unmatched(&unmatched, reporter));
        let mut query = Query {
            stop: session.stop.clone(),
            t_norm: loaded.dataset.items.t_norm,
            basket_info: loaded.dataset.basket_info,
            ..query.clone()
        };
        let is_grouped = self.options.input.by.is_some();
        query.check(is_grouped)?;
        query.add_measures(is_grouped);
        // Two files are compared in the order in which they were given.
        if let (Some(comparison), [first, second]) = (&mut query.compare, &loaded.file_groups[..])
            && comparison.from.is_none()
            && comparison.to.is_none()
        {
            (comparison.from, comparison.to) = (Some(first.clone()), Some(second.clone()));
        }
        loaded.dataset.look_up_entries(&query, loaded.catalog.as_ref())?;
        reporter.searching();
        let may_pick = !loaded.has_single_items && loaded.checkpoint.is_none();
        let answer =
            thresholds::mine(&mut loaded.dataset, &query, may_pick, &|it| reporter.observe(it));
        reporter.clear();
        let (answer, picked) = answer?;
        let mut about = provenance(loaded, &self.options, may_be_report);
        // The two sides need not cover all that was read. If they are periods, the title names them.
        if query.compare.is_some() {
            about.commonest.clear();
            about.period.take_if(|_| are_groups_periods(&self.options));
        }
        Ok(Found::new(answer, picked, loaded, about, started))
    }
}
