//! Logs errors without ever logging session text or a credential.
//!
//! A log event may hold counts, digests, session ids and paths. It may include an error only
//! through [`Error::redacted`].

use crate::Error;

/// For an error that must not stop the current task.
pub trait OrLog<T> {
    /// Returns the value, or logs a warning that Hoarder could not do `what`.
    fn or_log(self, what: &str) -> Option<T>;
}

impl<T, E: Into<Error>> OrLog<T> for Result<T, E> {
    fn or_log(self, what: &str) -> Option<T> {
        self.map_err(|error| error.into().log(what)).ok()
    }
}

impl Error {
    /// Logs a warning that Hoarder could not do `what`, unless the work was cancelled.
    pub fn log(&self, what: &str) {
        if !matches!(self, Self::Cancelled) {
            tracing::warn!(error = ?self.redacted(), "could not {what}");
        }
    }

    /// The message, if it is known to quote nothing that a user, an agent or a server wrote.
    /// Otherwise only the variant's name, which is also the default for new variants.
    pub fn redacted(&self) -> String {
        match self {
            Self::Io { .. }
            | Self::Source { .. }
            | Self::SourceChanged(_)
            | Self::Busy(_)
            | Self::NewerFormat { .. }
            | Self::ArchiveMissing { .. }
            | Self::Disabled(_)
            | Self::ObjectMissing(_)
            | Self::ObjectCorrupt { .. }
            | Self::ContentMismatch(_)
            | Self::Bucket(_)
            | Self::RemoteMissing { .. }
            | Self::RemoteChanged { .. }
            | Self::RemoteCold { .. }
            | Self::RemoteExpires { .. }
            | Self::IndexUnwritable(_)
            | Self::ForeignDatabase(_)
            | Self::TrackedDatabase(_) => self.to_string(),
            Self::Store(cause) | Self::Output(cause) => {
                format!("{}: {}", self.name(), cause.kind())
            }
            Self::Settings(problem) => format!("{}: {}", self.name(), problem.file.display()),
            Self::CatalogDamaged { key, .. } => format!("{}: {key}", self.name()),
            Self::RemoteCorrupt { key, .. } | Self::RemoteRefused { key, .. } => {
                format!("{}: {key}", self.name())
            }
            _ => self.name().into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{io, path::Path};

    use super::*;

    #[test]
    fn an_error_that_can_quote_text_is_logged_by_its_name() {
        let text = || "the user's words".to_owned();
        for (error, logged) in [
            (Error::Refused(text()), "Refused"),
            (Error::Bug(text()), "Bug"),
            (Error::QuerySyntax(text()), "QuerySyntax"),
            (Error::UnknownSession(text()), "UnknownSession"),
            (Error::Store(io::Error::other(text())), "Store: other error"),
            (Error::RemoteCorrupt { key: "a/b".into(), reason: text() }, "RemoteCorrupt: a/b"),
            (
                Error::io("read", Path::new("/a"))(io::ErrorKind::NotFound.into()),
                "cannot read /a: entity not found",
            ),
        ] {
            assert_eq!(error.redacted(), logged);
        }
    }
}
