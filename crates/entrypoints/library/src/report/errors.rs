//! What went wrong, as part of a report.

use super::*;
use crate::{CatalogKey, Error, Time};

reports! {
    /// An error, and what to do about it.
    struct Fault(error: &Error) {
        message: String = error.to_string(),
        hint: Option<String> = error.hint().map(Into::into),
    }

    /// The error that ended a command.
    struct Fatal(error: &Error) {
        #[serde(flatten)]
        fault: Fault = Fault::of(error),
        /// The sessions that an ambiguous name matches.
        #[serde(skip_serializing_if = "Option::is_none")]
        candidates: Option<Vec<String>> = match error {
            Error::AmbiguousSession { candidates, .. } => {
                Some(each(candidates, |candidate| candidate.name.clone()))
            }
            _ => None,
        },
    }

    struct SessionMessage(key: &CatalogKey, message: String) {
        id: String = key.id(),
        message: String = message,
    }

    struct FileMessage(path: &Path, message: String) {
        path: String = path_text(path),
        message: String = message,
    }

    /// Attempts that have failed one after another.
    struct Failure(failure: &crate::Failure) {
        path: String = path_text(&failure.path),
        message: String = failure.message.clone(),
        since: Time = failure.since,
        last_at: Time = failure.last_at,
        attempts: u32 = failure.attempts,
    }
}

pub(super) fn session_failures(failures: &[(CatalogKey, Error)]) -> Vec<SessionMessage> {
    each(failures, |(key, error)| SessionMessage::of(key, error.explained()))
}

/// The same as sentences, each starting with its session.
pub(super) fn labelled(failures: &[(CatalogKey, Error)]) -> Vec<String> {
    each(failures, |(key, error)| format!("{}: {}", key.label(), error.explained()))
}

pub(super) fn explained(errors: &[Error]) -> Vec<String> {
    each(errors, Error::explained)
}
