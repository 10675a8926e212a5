//! The crate's one error: a cause, a place and a way out.

use std::fmt::{self, Display};

pub(crate) type Result<T, E = InputError> = std::result::Result<T, E>;

/// Input that cannot be read, or not without guessing. It displays as the whole message.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(Box<Message>);

#[derive(Debug)]
struct Message {
    place: Option<String>,
    cause: String,
    notes: Vec<(&'static str, String)>,
}

impl InputError {
    /// An error that has no place yet.
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(Box::new(Message { place: None, cause: cause.to_string(), notes: Vec::new() }))
    }

    /// Says where the fault is, unless that is already known more exactly.
    pub fn at(mut self, place: impl Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Adds an indented line such as `columns: a, b`.
    pub(crate) fn note(mut self, heading: &'static str, text: impl Display) -> Self {
        self.0.notes.push((heading, text.to_string()));
        self
    }

    /// Leaves out the sample of rows, for a message that goes to another machine.
    pub fn without_rows(mut self) -> Self {
        self.0.notes.retain(|(heading, _)| !heading.ends_with("row"));
        self
    }

    /// Adds a way out.
    pub fn hint(self, text: impl Display) -> Self {
        self.note("try", text)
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
