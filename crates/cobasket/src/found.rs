//! The answer to a query, to be looked at, cut down and saved.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use cobasket_common::{Error, ItemId, Message, Stop};
use cobasket_coordinator::Checkpoint;
use cobasket_input::Footprint;
use cobasket_memory::{Lease, Shortage};
use cobasket_output::{
    self as output, Destination, Format, Preview, Provenance, Records, Style, Summary,
};
use cobasket_patterns::{Answer, Figures, Listed, OwnedRow};
use serde::{Deserialize, Serialize};

use crate::load::Loaded;
use crate::saving::{OutputTarget, Outputs};
use crate::{advice, threads};

/// About what a row takes while it is being listed, with its copy in bytes.
const BYTES_FOR_A_LISTED_ROW: usize = OwnedRow::BYTES + 64;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Itemsets, rules or pairs. They no longer need the baskets or the workers.
///
/// Rules are derived anew by each method that goes through them, so millions take little memory.
#[derive(Serialize, Deserialize)]
pub struct Found {
    answer: Answer,
    /// Arrow's name for the type of the items, if they were read as integers.
    item_type: Option<String>,
    /// The files that saving must not replace.
    footprints: Vec<Footprint>,
    provenance: Provenance,
    has_single_items: bool,
    /// Says which thresholds a view took, if it took its own.
    picked: Option<Message>,
    threads: usize,
    /// The number of results before any limit, once something has gone through them.
    #[serde(skip)]
    total: OnceLock<u64>,
    #[serde(skip)]
    checkpoint: Option<Checkpoint>,
    #[serde(skip, default = "Instant::now")]
    started: Instant,
}

/// One itemset or rule.
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    /// Present if the baskets were mined in groups.
    pub group: Option<&'a str>,
    /// The antecedent of a rule, or the items of an itemset.
    pub antecedent: Vec<&'a str>,
    /// Empty for an itemset.
    pub consequent: Vec<&'a str>,
    /// Its counts, from which [`Measure::of`](crate::Measure::of) gives any measure that the query named.
    pub figures: Figures,
}

impl Found {
    pub(crate) fn new(
        mut answer: Answer,
        picked: Option<Message>,
        loaded: &Loaded,
        provenance: Provenance,
        started: Instant,
    ) -> Found {
        answer.query.stop = Stop::default();
        Found {
            total: answer.unlisted_total.map_or_else(OnceLock::new, OnceLock::from),
            answer,
            picked,
            item_type: loaded.item_type.clone(),
            footprints: loaded.footprints.clone(),
            provenance,
            has_single_items: loaded.has_single_items,
            threads: rayon::current_num_threads(),
            checkpoint: loaded.checkpoint.clone(),
            started,
        }
    }

    /// Results that were read, and not mined.
    pub(crate) fn of_given(
        answer: Answer,
        provenance: Provenance,
        footprints: Vec<Footprint>,
    ) -> Found {
        Found {
            answer,
            item_type: None,
            footprints,
            provenance,
            has_single_items: false,
            picked: None,
            threads: rayon::current_num_threads(),
            total: OnceLock::new(),
            checkpoint: None,
            started: Instant::now(),
        }
    }

    /// Makes every method fail soon after `stop` is requested, even while it sorts or counts.
    pub fn until(mut self, stop: &Stop) -> Found {
        self.answer.query.stop = stop.clone();
        self
    }

    /// The query, the groups and the passes.
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    /// The number of results, within the query's limit.
    pub fn count(&self) -> Result<u64, Error> {
        let listed = self.answer.listed.as_ref().filter(|_| !self.answer.query.count_only);
        let rows = listed.map_or_else(|| self.total(), |it| Ok(it.rows()))?;
        Ok(rows.min(self.answer.query.limit.map_or(u64::MAX, |limit| limit as u64)))
    }

    /// The number of results, before the query's limit.
    pub fn total(&self) -> Result<u64, Error> {
        match self.total.get() {
            Some(&total) => Ok(total),
            None => self
                .go_through("", || Ok(((), self.answer.rows().count()?)))
                .and_then(|()| self.total()),
        }
    }

    /// Shows each result to `each`, in the order in which they would be written.
    pub fn for_each<'a>(&'a self, mut each: impl FnMut(Finding<'a>) + Send) -> Result<(), Error> {
        let Answer { groups, vocabulary, .. } = &self.answer;
        let label = |item: ItemId| vocabulary.label(item);
        self.for_each_row(|row| {
            let row = row.as_row();
            each(Finding {
                group: groups[row.group].name.as_deref(),
                antecedent: row.antecedent_items().map(label).collect(),
                consequent: row.consequent_items().map(label).collect(),
                figures: *row.figures,
            });
            Ok(())
        })
    }

    /// The results as columns in memory, which convert to Arrow.
    pub fn records(&self, stop: &Stop) -> Result<Records, Error> {
        let (style, item_type) =
            (self.style(Format::Parquet)?, self.item_type.as_ref().and_then(|it| it.parse().ok()));
        self.go_through("the results", || {
            output::collect(
                &self.answer,
                &style,
                item_type.as_ref(),
                self.provenance.item_kind,
                stop,
            )
        })
    }

    /// The cells of a table of the best few results.
    pub fn preview(&self, rows: usize) -> Result<Preview, Error> {
        let style = Style {
            limit: Some(rows.min(self.count()? as usize).max(1)),
            ..self.style(Format::Table)?
        };
        threads::run(self.threads, || {
            output::preview(&self.answer, &style).map_err(|it| it.about(""))
        })
    }

    /// The JSON from which a report draws itself, for only the best `rows`.
    pub fn report_data(&self, rows: usize) -> Result<String, Error> {
        let style = Style { limit: Some(rows), ..self.style(Format::Html)? };
        self.go_through("", || output::report_data(&self.answer, &style, &self.provenance))
    }

    /// Writes the results, or for a query that only counts them, their number. `name` is what
    /// messages call `out`.
    pub fn write(
        &self,
        target: OutputTarget,
        out: &mut (dyn Write + Send),
        name: &str,
    ) -> Result<(), Error> {
        if self.answer.query.count_only {
            return writeln!(out, "{}", self.count()?).map_err(|error| Error::writing(name, error));
        }
        let style = Style { width: target.width, ..self.style(target.format)? };
        self.go_through(name, || {
            Ok(((), output::write(&self.answer, &style, &self.provenance, out)?))
        })
    }

    /// Writes a file, whole or not at all, unless it is one of the input. Without a `format`, the
    /// extension gives one.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        format: Option<Format>,
        stop: &Stop,
    ) -> Result<(), Error> {
        let (path, name) = (path.as_ref(), &path.as_ref().to_string_lossy());
        let (target, outputs) =
            (OutputTarget::file(path, format, |_| true)?, Outputs::files([path]));
        outputs.check()?;
        self.footprints.iter().try_for_each(|input| outputs.spare(input))?;
        let mut out =
            Stoppable(Destination::file(path).map_err(|it| Error::writing(name, it))?, stop);
        let written = self.write(target, &mut out, name);
        if stop.is_requested() { Err(Error::Stopped) } else { written }?;
        out.0.finish().map_err(|error| Error::writing(name, error))
    }

    /// The results at these places in the order of [`for_each`](Self::for_each): `count` of them, from
    /// `start` on in steps of `step`. They can be saved like any others.
    pub fn slice(&self, start: u64, step: i64, count: u64, stop: &Stop) -> Result<Found, Error> {
        let mut found = Found::from_bytes(&self.encode(&[])?)?;
        let _lease = lease_for(count)?;
        let listed = Listed::of(self.list(start, step, count, stop)?, true)?;
        (found.answer.listed, found.total) = (Some(listed), OnceLock::new());
        Ok(found)
    }

    /// All the results, for [`from_bytes`](Self::from_bytes) in another process with the same release.
    pub fn to_bytes(&self, stop: &Stop) -> Result<Vec<u8>, Error> {
        let count = if self.answer.query.count_only { 0 } else { self.count()? };
        let _lease = lease_for(count)?;
        self.encode(&if count == 0 { Vec::new() } else { self.list(0, 1, count, stop)? })
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Found, Error> {
        let own = bytes.strip_prefix(format!("{VERSION}\n").as_bytes());
        let (mut found, rows, uninteresting, total): (Found, Vec<_>, _, u64) = own.and_then(|it| rmp_serde::from_slice(it).ok()).ok_or_else(|| {
            Error::input("these results are damaged, or from another release\n  try: saving results as Parquet, which every release reads")
        })?;
        found.answer.listed = Some(Listed::of(rows, true)?);
        (found.total, found.answer.uninteresting) = (total.into(), uninteresting);
        Ok(found)
    }

    /// The figures of the run so far, as JSON.
    pub fn summary(&self) -> Result<String, Error> {
        let summary = Summary::new(
            &self.answer,
            self.provenance.items,
            self.total()?,
            self.started.elapsed(),
        );
        Ok(serde_json::to_string_pretty(&summary).expect("its keys are text") + "\n")
    }

    /// What was left out, or what would find something.
    pub fn remarks(&self) -> Result<Vec<Message>, Error> {
        // With single items or no group large enough, lower thresholds would not help.
        let has_no_groups = self.answer.groups.is_empty() && !self.answer.small_groups.is_empty();
        let needs_advice = self.total()? == 0 && !self.has_single_items && !has_no_groups;
        let (picked, left_out) = (self.picked.clone(), advice::left_out(&self.answer));
        let advice = || threads::run(self.threads, || Ok(advice::nothing_found(&self.answer)));
        let advice = needs_advice.then(advice).transpose()?;
        Ok(picked.into_iter().chain(left_out).chain(advice).collect())
    }

    /// Removes the run's checkpoint. Call it once the results are safe.
    pub fn finish(&mut self) {
        self.checkpoint.take().into_iter().for_each(Checkpoint::finish);
    }

    fn style(&self, format: Format) -> Result<Style, Error> {
        match &self.answer.query {
            query if query.count_only => Err(Error::input("`--count-only` keeps no results")),
            query => Ok(Style::of(query, format)),
        }
    }

    /// Runs `work`, which also gives the number of results before the limit, and notes that number.
    fn go_through<T: Send>(
        &self,
        name: &str,
        work: impl FnOnce() -> Result<(T, u64), output::Error> + Send,
    ) -> Result<T, Error> {
        let outcome = threads::run(self.threads, || work().map_err(|error| error.about(name)));
        // A stop cuts the rows short.
        let (value, total) =
            if self.answer.query.stop.is_requested() { Err(Error::Stopped) } else { outcome }?;
        self.total.get_or_init(|| total);
        Ok(value)
    }

    fn for_each_row(
        &self,
        each: impl FnMut(OwnedRow) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let style = self.style(Format::Csv)?;
        self.go_through("", || Ok(((), output::for_each(&self.answer, &style, each)?)))
    }

    fn list(&self, start: u64, step: i64, count: u64, stop: &Stop) -> Result<Vec<OwnedRow>, Error> {
        let (mut rows, mut offset, step) = (Vec::new(), -i128::from(start), i128::from(step));
        let outcome = self.for_each_row(|row| {
            let is_wanted =
                offset.checked_rem(step) == Some(0) && (0..count.into()).contains(&(offset / step));
            rows.extend(is_wanted.then_some(row));
            offset += 1;
            if stop.is_requested() || rows.len() as u64 == count {
                Err(Error::Stopped)
            } else {
                Ok(())
            }
        });
        // The last row that is wanted ends the visit too.
        outcome.or_else(|error| {
            if error == Error::Stopped && rows.len() as u64 == count { Ok(()) } else { Err(error) }
        })?;
        if step < 0 {
            rows.reverse();
        }
        Ok(rows)
    }

    fn encode(&self, rows: &[OwnedRow]) -> Result<Vec<u8>, Error> {
        let total = self.total()?;
        let uninteresting =
            threads::run(self.threads, || output::uninteresting_rules(&self.answer, total))?;
        let mut bytes = format!("{VERSION}\n").into_bytes();
        rmp_serde::encode::write(&mut bytes, &(self, rows, uninteresting, total))
            .expect("it is plain data");
        Ok(bytes)
    }
}

fn lease_for(rows: u64) -> Result<Lease, Error> {
    let mut lease = Lease::default();
    let has_room = lease.insist((rows as usize).saturating_mul(BYTES_FOR_A_LISTED_ROW));
    has_room
        .then_some(lease)
        .ok_or_else(|| Shortage::of_memory("so many results", "`--limit N`").into())
}

/// Fails once the run is stopped, so that the file never appears.
struct Stoppable<'a>(Destination, &'a Stop);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_requested() {
            Err(io::Error::other(Error::Stopped))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
