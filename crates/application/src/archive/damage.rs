//! Describes damage to the user.

use std::fmt;

use hoarder_domain::archive::{Catalog, CatalogKey};
use serde::{Deserialize, Serialize};

use super::Risk;
use crate::Error;

pub(crate) const REPAIR: &str = "hoarder verify --repair";

/// Damage that has not been repaired. There is at most one of these for each session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KnownDamage {
    /// The catalog of the affected session, if there is one.
    pub key: Option<CatalogKey>,
    /// That session's id.
    pub id: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub hint: String,
    /// The command that repairs the damage or confirms its repair.
    pub command: String,
}

impl KnownDamage {
    /// Uses the hint of `error`. `command` keeps reporting the error until it is repaired.
    pub(crate) fn new(key: Option<&CatalogKey>, error: &Error, command: &str) -> Self {
        let hint = match error.hint() {
            Some(hint) if hint.contains(command) => hint.to_owned(),
            Some(hint) => format!("{hint}. Then run `{command}`"),
            None => format!("Run `{command}`"),
        };
        let (id, key) = (key.map(CatalogKey::id), key.cloned());
        // Limit the length, as the error may quote an untrusted record from the bucket.
        let message = format!("{:.1000}", error.to_string());
        Self { key, id, message, hint, command: command.into() }
    }

    /// All that is wrong with a session's objects and catalog on this machine.
    pub(super) fn of_session(catalog: &Catalog, errors: &[Error]) -> Option<Self> {
        let (first, others) = errors.split_first()?;
        let in_bucket = Risk::of(first).is_some();
        let command = if in_bucket { "hoarder pull" } else { REPAIR };
        let mut damage = Self::new(Some(catalog.key()), first, command);
        damage.id = Some(catalog.session().id.clone());
        if !others.is_empty() {
            damage.message += &format!(" (and {} more)", others.len());
        }
        if matches!(first, Error::ObjectMissing(_) | Error::ObjectCorrupt { .. }) {
            damage.hint = format!(
                "Run `{REPAIR}`. If no copy is left, `hoarder restore --partial` saves what is \
                 intact, and `hoarder purge` removes the session"
            );
        }
        Some(damage)
    }

    /// A session whose catalog and history log are both gone.
    pub(super) fn of_lost_catalog(key: &CatalogKey, error: &Error) -> Self {
        let hint = format!(
            "`{REPAIR}` archives the session again if its file exists. `hoarder pull` fetches it \
             if it was uploaded. Otherwise `hoarder purge` removes what is left"
        );
        Self { hint, ..Self::new(Some(key), error, REPAIR) }
    }

    /// A corrupt object that no catalog refers to.
    pub(super) fn of_unnamed(error: &Error) -> Self {
        let hint = "No session needs it, so delete it from objects/sha256 in the archive".into();
        Self { hint, ..Self::new(None, error, "hoarder verify") }
    }

    /// A session that is intact here, but partly missing or changed in the bucket.
    pub(crate) fn of_lost_upload(catalog: &Catalog) -> Self {
        Self {
            key: Some(catalog.key().clone()),
            id: Some(catalog.session().id.clone()),
            message: "part of the session is missing or changed in the bucket".into(),
            hint: "`hoarder sync` uploads the missing parts again, and \
                   `hoarder verify --remote --repair` replaces what is corrupt"
                .into(),
            command: "hoarder sync".into(),
        }
    }

    /// The session, what is wrong and what to do, as one line.
    pub fn explained(&self) -> String {
        format!("{self}. {}", self.hint)
    }

    /// A few words for a status bar.
    pub fn brief(&self) -> String {
        // The end of an id is more distinctive than its start, which is often a time.
        let end = |id: &String| id.chars().skip(id.chars().count().saturating_sub(8)).collect();
        let what: String = self.id.as_ref().map_or("archive".into(), end);
        format!("{what} damaged: {}", self.command)
    }
}

impl fmt::Display for KnownDamage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.id {
            Some(id) => write!(f, "session {id}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
