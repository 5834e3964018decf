//! What the user has decided. It is stored durably, outside the index.

use std::path::PathBuf;

use hoarder_domain::{Digest, archive::CatalogKey};

use crate::Result;

/// The user's decisions, stored durably where no project's files can change them.
pub trait Decisions: Send + Sync {
    /// Whether the decision is in force.
    fn holds(&self, decision: &Decision) -> Result<bool>;

    /// Records the decision, or withdraws it.
    fn set(&self, decision: &Decision, holds: bool) -> Result<()>;

    /// The sessions marked [`Decision::Deleted`].
    fn deleted(&self) -> Result<Vec<CatalogKey>>;
}

/// One thing that a user can agree to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Catalogs may be written in the worktrees of the repository with this Git folder.
    GitCatalog(PathBuf),
    /// This session was opened while the bucket with this location id was selected.
    Upload(Digest, CatalogKey),
    /// The user deleted this session's file. The archive keeps the session, but searches and
    /// `restore --all` skip it.
    Deleted(CatalogKey),
    /// The recovery key with this id is saved somewhere other than this machine.
    KeySaved(Digest),
    /// The user has seen this notice, so it is not shown again.
    Told(String),
}
