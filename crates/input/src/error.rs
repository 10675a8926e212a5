//! The crate's one error: a cause, a place and a way out.

use std::fmt::Display;

use cobasket_common::{Error, Hint, Message, Piece, message, printable};
use cobasket_memory::Shortage;

pub(crate) type Result<T, E = InputError> = std::result::Result<T, E>;

/// Input that cannot be read, or not without guessing. It displays as the whole message.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
pub struct InputError(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    place: Option<String>,
    cause: Message,
    /// The cause without its quotation, which may span several cells and so must stay on this
    /// machine.
    bare_cause: Option<String>,
    /// The supposed header may be a basket, so the column names in the notes may be data.
    is_header_unsure: bool,
    is_resources: bool,
    /// It is unclear where the items are, so `advice` tries every layout.
    is_about_layout: bool,
    notes: Vec<(&'static str, String)>,
    hints: Vec<Message>,
    suggestions: Vec<Suggestion>,
    /// Options that the suggestions do not need, and that would make the results worth more.
    extras: Hint,
}

/// Options that may read the file rightly.
#[derive(Debug)]
pub(crate) struct Suggestion {
    pub settings: Vec<Hint>,
    /// When the options apply, or what they gave when tried. Without it, the suggestion is not
    /// shown.
    pub remark: Option<Message>,
    /// A basket that the options gave when tried.
    pub example: Option<String>,
}

impl InputError {
    /// An error that has no place yet.
    #[cold]
    pub fn new(cause: impl Into<Message>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    /// The error returned when the user cancels a run.
    pub(crate) fn stopped() -> Self {
        Self::new(Error::Stopped.message())
    }

    /// An error whose cause quotes text that may span several cells.
    #[cold]
    pub(crate) fn quoting(text: &str, cause: impl Fn(&str) -> String) -> Self {
        Self::new(cause(&excerpt(text))).bare(cause("\"...\""))
    }

    /// Sets the cause that [`without_rows`](Self::without_rows) uses.
    pub(crate) fn bare(mut self, cause: String) -> Self {
        self.0.bare_cause = Some(cause);
        self
    }

    /// Records that the row which was taken for a header may be a basket.
    pub(crate) fn unsure_of_header(mut self) -> Self {
        self.0.is_header_unsure = true;
        self
    }

    /// Whether this machine lacks the memory or the disk, so that the input is not at fault.
    pub fn is_resources(&self) -> bool {
        self.0.is_resources
    }

    /// Says where the fault is, unless that is already known more exactly.
    pub fn at(mut self, place: impl Display) -> Self {
        if !self.is_resources() {
            self.0.place.get_or_insert_with(|| printable(&place.to_string()));
        }
        self
    }

    /// Adds an indented line such as `columns: a, b`.
    pub(crate) fn note(mut self, heading: &'static str, text: impl Display) -> Self {
        self.0.notes.push((heading, printable(&text.to_string())));
        self
    }

    /// Leaves out every cell but the offending one, for a message that goes to another machine.
    pub fn without_rows(mut self) -> Self {
        let message = &mut *self.0;
        if let Some(cause) = message.bare_cause.take() {
            message.cause = cause.into();
        }
        message.notes.retain(|(heading, _)| matches!(*heading, "columns" | "sheets"));
        message.suggestions.iter_mut().for_each(|suggestion| suggestion.example = None);
        if message.is_header_unsure {
            message.notes.clear();
            message.hints.clear();
            message.suggestions.clear();
            message.extras = Hint::default();
            return self.hint("the same options on the machine that has the file, to see its rows");
        }
        self
    }

    /// Proposes `--customer` and `--value` after the suggestions.
    pub(crate) fn with_extras(mut self, extras: Hint) -> Self {
        self.0.extras = extras;
        self
    }

    /// Adds something for the user to try.
    pub fn hint(mut self, hint: impl Into<Message>) -> Self {
        self.0.hints.push(hint.into().printable());
        self
    }

    /// Adds options to try, and says when they apply. `advice` tests them where it can.
    pub(crate) fn suggest(self, settings: impl Into<Vec<Hint>>, remark: &'static str) -> Self {
        let remark = Some(remark.into());
        self.with_suggestions([Suggestion { settings: settings.into(), remark, example: None }])
    }

    /// Adds options that are shown only if `advice` finds that they work.
    pub(crate) fn suggest_if_it_works(self, all: impl IntoIterator<Item = Vec<Hint>>) -> Self {
        let untried = |settings| Suggestion { settings, remark: None, example: None };
        self.with_suggestions(all.into_iter().map(untried))
    }

    pub(crate) fn with_suggestions(mut self, more: impl IntoIterator<Item = Suggestion>) -> Self {
        self.0.suggestions.extend(more);
        self
    }

    pub(crate) fn has_suggestions(&self) -> bool {
        !self.0.suggestions.is_empty() || self.0.is_about_layout
    }

    pub(crate) fn about_layout(mut self) -> Self {
        self.0.is_about_layout = true;
        self
    }

    pub(crate) fn is_about_layout(&self) -> bool {
        self.0.is_about_layout
    }

    /// Drops the suggestions, when another question must be settled first.
    pub(crate) fn without_suggestions(mut self) -> Self {
        (self.0.suggestions, self.0.is_about_layout) = (Vec::new(), false);
        self
    }

    pub(crate) fn take_suggestions(&mut self) -> Vec<Suggestion> {
        std::mem::take(&mut self.0.suggestions)
    }

    /// Replaces an option in the hints, for a file such as the catalog that has options of its own.
    pub(crate) fn rename_option(mut self, old: &str, new: &str) -> Self {
        let rename = |piece: &Piece| match piece {
            Piece::Options(hint) if *hint == Hint::flag(old) => Piece::Options(Hint::flag(new)),
            other => other.clone(),
        };
        for hint in &mut self.0.hints {
            *hint = hint.pieces().iter().map(rename).fold(Message::default(), Message::and);
        }
        self
    }

    /// The place, the cause, the notes and the hints.
    pub fn message(&self) -> Message {
        let Details { place, cause, notes, suggestions, extras, hints, .. } = &*self.0;
        let place = place.clone().map_or_else(Message::default, |it| Piece::Place(it).into());
        let mut message = place.and(cause.clone());
        for (heading, text) in notes {
            message = message.and(format!("\n  {heading}: {text}"));
        }
        for Suggestion { settings, remark, example } in suggestions {
            let Some(remark) = remark else { continue };
            let options: Hint = settings.iter().cloned().collect();
            message = message.hint(options.remark(remark.clone()));
            // The example is text from the data, so it stays off the line that the user pastes.
            if let Some(basket) = example {
                message = message.and(message!("\n       such as {}", basket));
            }
        }
        if extras.options().next().is_some() {
            let extras = extras.clone().remark("to see what each finding is worth");
            message = message.and(message!("\n  add: {}", extras));
        }
        hints.iter().cloned().fold(message, Message::hint)
    }
}

impl From<InputError> for Error {
    fn from(error: InputError) -> Error {
        match error.is_resources() {
            true => Error::Resources(error.message()),
            false => Error::Input(error.message()),
        }
    }
}

impl From<Shortage> for InputError {
    fn from(shortage: Shortage) -> Self {
        let mut error = Self::new(shortage.message());
        error.0.is_resources = true;
        error
    }
}

/// Text from a file, quoted, shortened and made safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

pub(crate) fn unreadable(error: &std::io::Error) -> InputError {
    match error.kind() {
        std::io::ErrorKind::NotFound => InputError::new("there is no such file or folder"),
        _ => InputError::new(format!("cannot be read: {error}")).with_hint_of(error),
    }
}
