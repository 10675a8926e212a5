//! Tries the options that a refusal suggests, and keeps those that give sound baskets.
//!
//! A suggestion may lead to another refusal, whose suggestions are then added to it. So each line
//! of advice holds every option that the file needs.

mod keys;
mod proposals;
mod trial;

use cobasket_common::Hint;

use crate::detect::{Head, first_chunk};
use crate::error::{InputError, Suggestion};
use crate::files::InputFile;
use crate::format::{self, Extent, Opening, Source};
use crate::options::ReadOptions;
use crate::plan::Plan;
use trial::Trial;

/// Options to try together, one in each `Hint`.
type Proposal = Vec<Hint>;

const MOST_TRIALS: usize = 60;
const MOST_SETTINGS: usize = 7;
const MOST_LINES: usize = 5;

const BY_HAND: &str = "`--basket COL --item COL`, `--items COL`, or a `--layout` with `--ignore COL`, to say where the items are";

/// Replaces the suggestions of `error` by those that work. `source` is the open file, or `None` if
/// opening it failed.
pub(crate) fn advise(
    mut error: InputError,
    file: &InputFile,
    source: Option<Source>,
    opening: Opening<'_>,
    precedent: Option<&Plan>,
) -> InputError {
    if !error.has_suggestions() {
        return error;
    }
    let suggested = error.take_suggestions();
    let mut adviser =
        Adviser { file, opening, precedent, found: Vec::new(), proposed: None, trials: 0 };
    match source {
        Some(source) => adviser.try_on(source, &[]),
        None => suggested.iter().for_each(|it| adviser.try_anew(&it.settings)),
    }
    // A sheet of notes gives a few baskets too.
    adviser.found.sort_by_key(|it| it.0.is_tiny() && name(&it.1.settings[0]) == "sheet");
    if !adviser.found.is_empty() {
        let error = error.with_suggestions(adviser.found.into_iter().map(|it| it.1));
        return error.with_extras(adviser.proposed.unwrap_or_default());
    }
    // If nothing works, the options that would settle the doubt are still worth knowing.
    if error.is_about_layout() { error.hint(BY_HAND) } else { error.with_suggestions(suggested) }
}

struct Adviser<'a> {
    file: &'a InputFile,
    opening: Opening<'a>,
    precedent: Option<&'a Plan>,
    found: Vec<(Trial, Suggestion)>,
    /// `--customer` and `--value`, as far as the first reading that works has such columns.
    proposed: Option<Hint>,
    trials: usize,
}

/// The sample that a run would detect the layout from, and a larger one to try proposals on.
#[derive(Clone, Copy)]
struct Heads<'a> {
    usual: &'a Head<'a>,
    large: &'a Head<'a>,
}

impl Adviser<'_> {
    fn options_with(&self, settings: &[Hint]) -> ReadOptions {
        let mut options = self.opening.options.clone();
        settings.iter().for_each(|setting| apply(setting, &mut options));
        options
    }

    /// Tries `settings` on the file opened afresh. A pipe cannot be reopened, so it is not tried.
    fn try_anew(&mut self, settings: &[Hint]) {
        let options = &self.options_with(settings);
        match self.file.size.map(|_| format::open(self.file, Opening { options, ..self.opening })) {
            Some(Ok(source)) => self.try_on(source, settings),
            Some(Err(error)) => self.follow(error, None, settings),
            None => {}
        }
    }

    fn try_on(&mut self, mut source: Source, settings: &[Hint]) {
        let chunks = [Extent::Usual, Extent::Large].map(|extent| first_chunk(&mut source, extent));
        let [Ok(usual), large] = chunks else { return };
        let large = large.ok();
        let rows = [&usual, large.as_ref().unwrap_or(&usual)]
            .map(|chunk| (chunk, source.origin.sample_rows(chunk)));
        let (file, precedent) = (self.file, self.precedent);
        let head = |chunk, rows| Head { file, source: &source, chunk, rows, precedent };
        match rows {
            [(_, Err(error)), _] => self.follow(error, None, settings),
            [_, (_, Err(error))] if error.has_suggestions() && file.size.is_some() => {
                self.follow(error, None, settings)
            }
            [(chunk, Ok(ref rows)), (large, ref more)] => {
                let usual = &head(chunk, rows);
                let large = more.as_ref().ok().map(|more| head(large, more));
                self.attempt(Heads { usual, large: large.as_ref().unwrap_or(usual) }, settings);
            }
        }
    }

    fn attempt(&mut self, heads: Heads<'_>, settings: &[Hint]) {
        let options = self.options_with(settings);
        let has_conditions = !self.opening.options.conditions.is_empty();
        let run = |()| {
            let decision = heads.usual.decide(&options)?;
            Ok((decision.proposed.clone(), Trial::run(heads.large, decision)?))
        };
        let trial = match options.check().and_then(run) {
            Ok((proposed, trial)) if !settings.is_empty() && trial.is_sound(has_conditions) => {
                self.proposed.get_or_insert(proposed);
                trial
            }
            Ok(_) => return,
            Err(error) => return self.follow(error, Some(heads), settings),
        };
        let (signature, (baskets, example)) = (trial.signature(), trial.describe());
        let suggestion =
            Suggestion { settings: settings.to_vec(), remark: Some(baskets.into()), example };
        match self.found.iter_mut().find(|known| known.0.signature() == signature) {
            Some((_, known)) if known.settings.len() > settings.len() => *known = suggestion,
            Some(_) => {}
            None => self.found.push((trial, suggestion)),
        }
    }

    /// Tries what an error suggests, added to the `settings` that led to it. Of the kinds of layout
    /// that a table allows, only the likeliest that works is offered: the others would mislead.
    fn follow(&mut self, mut error: InputError, heads: Option<Heads<'_>>, settings: &[Hint]) {
        let kinds = match heads.filter(|_| error.is_about_layout()) {
            Some(heads) => proposals::all(heads, &self.options_with(settings)).unwrap_or_default(),
            None => vec![error.take_suggestions().into_iter().map(|it| it.settings).collect()],
        };
        let found = self.found.len();
        for proposals in kinds {
            for more in proposals.iter().filter(|more| adds_to(settings, more)) {
                if self.trials < MOST_TRIALS && self.found.len() < MOST_LINES {
                    self.trials += 1;
                    match heads.filter(|_| !more.iter().any(changes_rows)) {
                        Some(heads) => self.attempt(heads, &[settings, more].concat()),
                        None => self.try_anew(&[settings, more].concat()),
                    }
                }
            }
            if self.found.len() > found {
                break;
            }
        }
    }
}

/// Whether `more` adds to `settings`, and undoes none of them.
fn adds_to(settings: &[Hint], more: &[Hint]) -> bool {
    let may_repeat = |setting| matches!(name(setting), "ignore" | "where");
    let undoes = |old, new| old == new || name(old) == name(new) && !may_repeat(new);
    settings.len() + more.len() <= MOST_SETTINGS
        && !more.iter().any(|new| settings.iter().any(|old| undoes(old, new)))
}

fn name(setting: &Hint) -> &str {
    setting.options().next().map_or("", |(name, _)| name)
}

/// Whether an option changes the rows and cells, so that the file must be opened again to try it.
fn changes_rows(setting: &Hint) -> bool {
    matches!(name(setting), "skip-lines" | "delimiter" | "escape" | "encoding" | "sheet")
}

/// Sets a suggested option. Every option given to [`InputError::suggest`] must be listed here.
fn apply(setting: &Hint, options: &mut ReadOptions) {
    for (name, value) in setting.options() {
        let value = value.map(str::to_owned);
        match name {
            "layout" => options.layout = serde_json::from_value(value.into()).ok(),
            "basket" => options.basket = Vec::from_iter(value),
            "item" => options.item = value,
            "items" => options.items = value,
            "ignore" => options.ignore.extend(value),
            "item-delimiter" => options.item_delimiter = value,
            "yes" => options.yes = value,
            "where" => options.conditions.extend(value),
            "fill-down" => options.fill_down = true,
            "fold-case" => options.fold_case = true,
            "header" => options.header = true,
            "no-header" => options.no_header = true,
            "skip-lines" => options.skip_lines = value.and_then(|lines| lines.parse().ok()),
            "delimiter" => options.delimiter = value,
            "escape" => options.escape = value,
            "encoding" => options.encoding = value,
            "sheet" => options.sheet = value,
            _ => unreachable!("--{name} is never suggested"),
        }
    }
}
