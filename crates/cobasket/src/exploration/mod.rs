//! Baskets that answer a buyer's questions at once: about any item, store, period and level of the
//! catalog. Each answer is that of a command, which it names.

mod command;
mod directory;
mod question;

use std::sync::Arc;
use std::time::Instant;

use cobasket_common::{Count, Error, MOST_HELD, Selection, message, printable};
use cobasket_coordinator::{ItemSpace, Recipe};
use cobasket_input::{Catalog, NamedPeriod, case_variants, days_in_words, find_column, periods_of};
use cobasket_output::Provenance;
use cobasket_patterns::{Pattern, Query};
use serde::Serialize;

use crate::dataset::Dataset;
use crate::found::Found;
use crate::load::{Purpose, span};
use crate::options::{Data, LoadOptions, refuse};
use crate::provenance::{group_noun, provenance};
use crate::saving::Outputs;
use crate::session::Session;
use crate::threads;
pub use directory::Directory;
pub use question::{List, Question};

/// Loaded baskets, and all the ways to look at them.
pub struct Exploration {
    dataset: Dataset,
    data: Data,
    periods: Vec<NamedPeriod>,
    levels: Vec<Level>,
    /// `--exclude` for the rolled-up levels, at which products go by their ids alone.
    excluded: Vec<Pattern>,
    /// The level whose items the dataset has.
    current: usize,
}

/// The items as they were loaded, or a column of the catalog that they are rolled up to.
#[derive(Default)]
struct Level {
    column: Option<String>,
    /// Its items, while the dataset has another level's.
    parked: ItemSpace,
    /// Present once its items have been derived.
    directory: Option<Arc<Directory>>,
}

/// What there is to choose from.
#[derive(Clone, Debug, Serialize)]
pub struct Choices {
    /// What was read.
    pub source: String,
    /// The number of baskets.
    pub baskets: u64,
    /// The days that they cover, in words.
    pub period: Option<String>,
    /// The name of each level. The first is that of the items as they were loaded.
    pub levels: Vec<String>,
    /// What one group is called.
    pub group_noun: Option<String>,
    /// Each group with its baskets.
    pub groups: Vec<(String, u64)>,
    /// Each period with its unit.
    pub periods: Vec<(String, &'static str)>,
    /// The most items in a question.
    pub most_items: usize,
}

impl Exploration {
    /// Reads the baskets. Questions may pick a group of `by`, a period of `time`, and a column of the
    /// catalog: one of its `levels`, or by default any.
    pub fn load(
        data: impl Into<Data>,
        options: &LoadOptions,
        session: &Session,
    ) -> Result<Exploration, Error> {
        let (data, mut options) = (data.into(), options.clone());
        refuse([(
            options.input.by.as_ref().is_some_and(|by| by.contains([',', ':', '@'])),
            "here `--by` is one column, such as the store\n  try: `--time COL`, to choose among periods",
        )])?;
        let wanted = std::mem::take(&mut options.catalog.levels);
        refuse([(
            !wanted.is_empty() && options.catalog.catalog.is_none(),
            "`--levels` needs `--catalog`",
        )])?;
        let dataset =
            Dataset::load_for(Purpose::Exploring, &data, &options, &Outputs::default(), session)?;
        let loaded = &dataset.loaded;
        refuse([(
            !loaded.dataset.basket_info.is_plain,
            "only sales can be explored, and no table or degrees\n  try: `cobasket rules` with `-o report.html`",
        )])?;
        let groups = loaded.dataset.groups();
        let folded = groups.iter().filter(|_| options.input.fold_case).map(|it| (*it.0, it.1.0));
        if let Some(alike) = case_variants(folded).first() {
            let [one, other] = [alike[0], alike[1]].map(printable);
            return Err(Error::input(message!(
                "{} and {} are two groups, which `--fold-case` could not tell apart\n  try: one spelling for each",
                one,
                other
            )));
        }
        let all =
            Vec::from_iter(loaded.catalog.iter().flat_map(Catalog::columns).map(str::to_owned));
        let named = wanted
            .iter()
            .flat_map(|it| it.split(','))
            .map(|it| Ok(all[find_column(&all, it)?].clone()));
        let mut columns =
            if wanted.is_empty() { all.clone() } else { named.collect::<Result<_, Error>>()? };
        columns.retain(|it| Some(it) != options.catalog.roll_up.as_ref());
        let levels = [None].into_iter().chain(columns.into_iter().map(Some));
        let levels = levels.map(|column| Level { column, ..Level::default() }).collect();
        let periods = periods_of(&Vec::from_iter(loaded.days.iter().map(|it| it.0)));
        let excluded = dataset.excluded_at_any_level();
        let mut exploration = Exploration { dataset, data, periods, levels, excluded, current: 0 };
        exploration
            .run(0, session, |own| own.dataset.loaded.dataset.prepare_focus(Selection::ALL))?;
        Ok(exploration)
    }

    /// The levels, groups and periods that a question may name.
    pub fn choices(&self) -> Choices {
        let Dataset { loaded, options } = &self.dataset;
        let first = options.catalog.roll_up.as_deref().unwrap_or("product");
        let groups = loaded.dataset.groups_in_order().into_iter();
        Choices {
            source: loaded.source.clone(),
            baskets: self.dataset.baskets(),
            period: span(&loaded.days).map(days_in_words),
            levels: self
                .levels
                .iter()
                .map(|it| it.column.as_deref().unwrap_or(first).replace('_', " "))
                .collect(),
            group_noun: options.input.by.as_deref().map(group_noun),
            groups: groups.map(|(name, baskets)| (name, baskets.0)).collect(),
            periods: self.periods.iter().map(|it| (it.name.clone(), it.unit)).collect(),
            most_items: MOST_HELD,
        }
    }

    /// The items of a level. It can be searched while questions are being answered.
    pub fn directory(&mut self, level: usize, session: &Session) -> Result<Arc<Directory>, Error> {
        self.run(level, session, |own| Ok(own.current_directory()))
    }

    /// One list of findings, and the command that gives the same.
    pub fn ask(
        &mut self,
        question: &Question,
        list: List,
        session: &Session,
    ) -> Result<(Found, String), Error> {
        let started = Instant::now();
        self.run(question.level, session, |own| {
            let (focus, sides) = (own.focus(question)?, own.sides(question, list)?);
            let (basket_info, stop) =
                (own.dataset.loaded.dataset.basket_info, session.stop.clone());
            let (query, query_options) = question.query(list, &own.typed_names(&focus))?;
            let mut query = Query { basket_info, stop, ..query };
            query.add_measures(false);
            let answer = own.dataset.loaded.dataset.mine_among(&query, &focus, &sides)?;
            if answer.groups.iter().any(|side| side.baskets == Count(0)) {
                return Err(Error::input("no basket was bought there in that period"));
            }
            let options = own.options_for(question, list);
            let period = own.period_covered(&sides);
            let about =
                Provenance { period, items: 0, ..provenance(&own.dataset.loaded, &options, false) };
            let command = command::line(&query, &own.data, &options, query_options);
            Ok((Found::new(answer, None, &own.dataset.loaded, about, started), command))
        })
    }

    /// Calls a function on each thread that answers questions, as an allocator may need.
    pub fn on_each_thread(&mut self, each: fn(), session: &Session) -> Result<(), Error> {
        threads::run(self.dataset.begin(session)?, || Ok(rayon::broadcast(|_| each()))).map(drop)
    }

    /// Does some work with the items of a level.
    fn run<T: Send>(
        &mut self,
        level: usize,
        session: &Session,
        work: impl FnOnce(&mut Exploration) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        threads::run(self.dataset.begin(session)?, || self.move_to(level).and_then(|()| work(self)))
    }

    fn move_to(&mut self, level: usize) -> Result<(), Error> {
        refuse([(level >= self.levels.len(), "there is no such level")])?;
        let (before, is_new) = (self.current, self.levels[level].directory.is_none());
        self.swap_to(level);
        if is_new && let Err(error) = self.derive() {
            self.swap_to(before);
            return Err(error);
        }
        self.dataset.loaded.dataset.announce_items()
    }

    fn swap_to(&mut self, level: usize) {
        for turn in [self.current, level] {
            self.dataset.loaded.dataset.swap_items(&mut self.levels[turn].parked);
        }
        self.current = level;
    }

    /// Gives the current level its items, unless they were loaded, and its directory.
    fn derive(&mut self) -> Result<(), Error> {
        let (Dataset { loaded, options }, level) =
            (&mut self.dataset, &mut self.levels[self.current]);
        if let (Some(column), Some(catalog), Some(labels)) =
            (&level.column, &loaded.catalog, &loaded.labels_as_read)
        {
            let catalog = catalog.rolled_up(column)?;
            loaded.dataset.swap_items(&mut labels.copy());
            loaded.dataset.derive(&Recipe {
                catalog: Some(&catalog),
                excluded: &self.excluded,
                numbers: &options.numbers.divisions(&mut options.input.clone())?,
                folds_case: options.input.fold_case,
                may_be_swapped: true,
            })?;
        }
        level.directory = Some(Directory::new(loaded).into());
        Ok(())
    }

    fn current_directory(&self) -> Arc<Directory> {
        self.levels[self.current].directory.clone().expect("a level gets it on first use")
    }

    /// The places of the question's items.
    fn focus(&self, question: &Question) -> Result<Vec<usize>, Error> {
        let directory = self.current_directory();
        let place = |name: &String| {
            directory
                .place(name)
                .ok_or_else(|| Error::input(message!("no item is called {}", printable(name))))
        };
        let places: Vec<usize> =
            question.items.iter().take(MOST_HELD + 1).map(place).collect::<Result<_, _>>()?;
        let is_repeated = (1..places.len()).any(|at| places[..at].contains(&places[at]));
        match places.len() > MOST_HELD || is_repeated {
            true => Err(Error::input(format!("a question has up to {MOST_HELD} different items"))),
            false => Ok(places),
        }
    }

    fn period(&self, name: &str) -> Result<&NamedPeriod, Error> {
        let found = self.periods.iter().find(|period| period.name == name);
        found
            .ok_or_else(|| Error::input(message!("no basket is of the period {}", printable(name))))
    }

    /// The baskets that a list is about, after any that they are compared with.
    fn sides(&self, question: &Question, list: List) -> Result<Vec<Selection>, Error> {
        let dataset = &self.dataset.loaded.dataset;
        let side = |group: Option<&str>, period: Option<&str>| {
            if let Some(name) = group.filter(|name| !dataset.groups().contains_key(name)) {
                return Err(Error::input(message!("no group is called {}", printable(name))));
            }
            let days = period.map(|name| self.period(name)).transpose()?.map(|it| it.days);
            Ok(Selection { days, ..dataset.selection(group) })
        };
        let (group, period) = (question.group.as_deref(), question.period.as_deref());
        let own = side(group, period)?;
        let from = match (question.from_group.as_deref(), question.from_period.as_deref(), period) {
            _ if list != List::Changed => return Ok(vec![own]),
            (Some(from), None, _) if group.is_some() => side(Some(from), period)?,
            (None, Some(from), Some(to)) if self.period(from)?.unit == self.period(to)?.unit => {
                side(group, Some(from))?
            }
            _ => own,
        };
        refuse([(from == own, "a comparison is of two groups, or of two periods of one kind")])?;
        Ok(vec![from, own])
    }

    fn period_covered(&self, sides: &[Selection]) -> Option<String> {
        let all = span(&self.dataset.loaded.days)?;
        let mut spans =
            Vec::from_iter(sides.iter().map(|side| days_in_words(side.days.unwrap_or(all))));
        spans.dedup();
        Some(spans.join(", and "))
    }
}

impl Dataset {
    /// The patterns of `--exclude`, and the ids of the products that they caught under another name.
    fn excluded_at_any_level(&self) -> Vec<Pattern> {
        let patterns = &self.options.exclude;
        let is_caught_by_name = |product: &&str| {
            self.loaded.catalog.as_ref().is_some_and(|it| it.keeps(product))
                && !patterns.iter().any(|it| it.matches(product))
        };
        let mut ids =
            Vec::from_iter(self.loaded.dataset.products_left_out().filter(is_caught_by_name));
        ids.sort_unstable();
        patterns.iter().cloned().chain(ids.into_iter().map(Pattern::exactly)).collect()
    }
}
