//! The crate's one error: a cause, a place and a way out.

use std::fmt::{self, Display};

use cobasket_memory::Shortage;

pub(crate) type Result<T, E = InputError> = std::result::Result<T, E>;

/// Input that cannot be read, or not without guessing. It displays as the whole message.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(Box<Message>);

#[derive(Debug, Default)]
struct Message {
    place: Option<String>,
    cause: String,
    /// The cause without its quotation, if that may span several cells.
    bare_cause: Option<String>,
    /// The names of columns in the notes may be cells of a basket.
    is_header_unsure: bool,
    is_resources: bool,
    notes: Vec<(&'static str, String)>,
}

impl InputError {
    /// An error that has no place yet.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Message { cause: cause.to_string(), ..Message::default() }))
    }

    /// An error whose cause quotes text that may span several cells.
    #[cold]
    pub(crate) fn quoting(text: &str, cause: impl Fn(&str) -> String) -> Self {
        Self::new(cause(&excerpt(text))).bare(cause("\"...\""))
    }

    /// Gives the cause as another machine may see it.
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
            self.0.place.get_or_insert_with(|| place.to_string());
        }
        self
    }

    /// Adds an indented line such as `columns: a, b`.
    pub(crate) fn note(mut self, heading: &'static str, text: impl Display) -> Self {
        self.0.notes.push((heading, text.to_string()));
        self
    }

    /// Leaves out every cell but the offending one, for a message that goes to another machine.
    pub fn without_rows(mut self) -> Self {
        let message = &mut *self.0;
        if let Some(cause) = message.bare_cause.take() {
            message.cause = cause;
        }
        message.notes.retain(|(heading, _)| matches!(*heading, "try" | "columns" | "sheets"));
        if message.is_header_unsure {
            message.notes.clear();
            return self.hint("the same options on the machine that has the file, to see its rows");
        }
        self
    }

    /// Adds a way out.
    pub fn hint(self, text: impl Display) -> Self {
        self.note("try", text)
    }
}

impl From<Shortage> for InputError {
    fn from(shortage: Shortage) -> Self {
        let mut error = Self::new(shortage);
        error.0.is_resources = true;
        error
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)?;
        self.notes.iter().try_for_each(|(heading, text)| write!(f, "\n  {heading}: {text}"))
    }
}

/// Text from a file, quoted, shortened and made safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
