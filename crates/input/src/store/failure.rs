//! Why a request to an object store failed.
//!
//! The library's messages quote the URL and the server's reply, and either may hold a key. So none
//! is passed on: only the status, the server's one-word code, or the cause that the socket gave.

use std::error::Error;
use std::io::{self, ErrorKind};

use object_store::client::HttpError;

use crate::error::InputError;

/// A cause with a way out, carried through `io::Error`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Failure {
    pub kind: ErrorKind,
    pub cause: String,
    hint: Option<&'static str>,
    pub status: Option<u16>,
}

/// The kind of a failure that may pass.
pub(super) const OUTAGE: ErrorKind = ErrorKind::TimedOut;

impl Failure {
    pub fn new(kind: ErrorKind, cause: impl Into<String>) -> Failure {
        Failure { kind, cause: cause.into(), hint: None, status: None }
    }

    pub fn hint(self, hint: &'static str) -> Failure {
        Failure { hint: Some(hint), ..self }
    }

    pub fn of(error: &object_store::Error) -> Failure {
        let chain = || std::iter::successors(Some(error as &dyn Error), |&it| it.source());
        let text = error.to_string();
        if let Some(failure) = Failure::of_status(&text) {
            return failure;
        }
        if chain().any(|it| it.is::<HttpError>()) {
            let cause = chain().last().map(ToString::to_string).unwrap_or_default();
            let cause = if cause.contains("://") { "the request failed" } else { &cause };
            return match cause.contains("certificate") {
                true => Failure::new(ErrorKind::Other, cause)
                    .hint("SSL_CERT_FILE, with the certificate of the server's authority"),
                false => Failure::new(OUTAGE, cause),
            };
        }
        match error {
            object_store::Error::NotSupported { .. } => {
                Failure::new(ErrorKind::Other, "its server does not send ranges of bytes")
                    .hint("downloading it, or piping it to standard input")
            }
            object_store::Error::InvalidPath { .. } => {
                Failure::new(ErrorKind::Other, "a name in it has an empty part, `.` or `..`")
            }
            _ if text.contains("redirect without LOCATION") => {
                Failure::new(ErrorKind::Other, "its bucket is in another region")
                    .hint("AWS_REGION, with the bucket's region")
            }
            _ => Failure::new(ErrorKind::Other, "its store sent a reply that makes no sense")
                .hint("checking the address of the store, and its credentials"),
        }
    }

    /// The library keeps the status private, but for its text.
    fn of_status(text: &str) -> Option<Failure> {
        let (_, reply) = text.split_once("non-2xx status code: ")?;
        let status: u16 = reply.get(..3)?.parse().ok()?;
        let code = reply.split_once("<Code>").and_then(|it| it.1.split_once("</Code>"));
        let code = code.map(|it| it.0).filter(|it| it.bytes().all(|it| it.is_ascii_alphabetic()));
        let said = code.map_or(format!("HTTP {status}"), |code| format!("HTTP {status}, {code}"));
        let failure = match status {
            404 => Failure::new(ErrorKind::NotFound, said),
            401 | 403 => {
                Failure::new(ErrorKind::PermissionDenied, format!("access is denied ({said})"))
                    .hint("checking the key, and what it may read and list")
            }
            408 | 429 | 500 | 502.. => Failure::new(OUTAGE, said),
            _ => Failure::new(ErrorKind::InvalidInput, format!("its store refuses ({said})")),
        };
        Some(Failure { status: Some(status), ..failure })
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> io::Error {
        io::Error::new(failure.kind, failure)
    }
}

impl InputError {
    /// Adds the way out that a store gave with its `error`.
    pub(crate) fn with_hint_of(self, error: &io::Error) -> InputError {
        let failure = error.get_ref().and_then(|it| it.downcast_ref::<Failure>());
        failure.and_then(|it| it.hint).into_iter().fold(self, InputError::hint)
    }
}

pub(super) fn changed() -> io::Error {
    let failure = Failure::new(ErrorKind::Other, "it has changed during the run");
    failure.hint("a copy that nothing writes to").into()
}

pub(super) fn copy(error: &io::Error) -> io::Error {
    let own = error.get_ref().and_then(|it| it.downcast_ref::<Failure>()).cloned();
    own.unwrap_or_else(|| Failure::new(error.kind(), error.to_string())).into()
}
