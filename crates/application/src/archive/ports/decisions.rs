use std::{collections::BTreeSet, path::PathBuf};

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Provider},
};

use crate::Result;

/// What this user has agreed to, kept durably and out of any project's reach.
pub trait Decisions: Send + Sync {
    /// Whether the decision stands.
    fn holds(&self, decision: &Decision) -> Result<bool>;

    /// Makes it stand, or takes it back.
    fn set(&self, decision: &Decision, holds: bool) -> Result<()>;

    /// The sessions for which [`Decision::Deleted`] stands.
    fn deleted(&self) -> Result<Vec<CatalogKey>>;

    /// The consent to the bucket with this location id. One that cannot be understood allows nothing.
    fn consent(&self, location: Digest) -> Result<Option<Consent>>;

    /// Stores it in one step, and then removes any blanket consent to that bucket.
    fn set_consent(&self, location: Digest, consent: &Consent) -> Result<()>;

    /// Whether the bucket has a blanket consent: one of release 0.1.0, which names no sources.
    fn has_blanket_consent(&self, location: Digest) -> Result<bool>;

    /// The location ids of all buckets that have one.
    fn blanket_consents(&self) -> Result<Vec<Digest>>;
}

/// What the user has said about uploads to one bucket.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Consent {
    /// Whether they selected it with the wizard, and did not only write it into the settings.
    pub confirmed: bool,
    /// The sources whose sessions all go up.
    pub allowed: BTreeSet<Provider>,
    /// Those that they keep local. They have yet to decide on a source that is in neither.
    pub denied: BTreeSet<Provider>,
}

/// One thing that a user can agree to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Catalogs may be written in the worktrees of the repository with this Git folder.
    GitCatalog(PathBuf),
    /// This session was opened while the bucket with this location id was selected.
    Upload(Digest, CatalogKey),
    /// The user deleted this session's file. The archive keeps it, but offers it only by name.
    Deleted(CatalogKey),
    /// The user has been told about this, and need not be again.
    Told(String),
}
