//! The Git catalog: a file that a project can commit, to link its code to the session behind it.

use crate::{
    Digest, Time,
    archive::{BrokenRevision, Catalog, CatalogKey, Content, Revision, SessionId, Sidecar},
    replica::Target,
};

/// One revision of one session, as a list of its objects. It holds no text, path or credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitCatalog {
    /// The id of the project under which the session is archived.
    pub repository: Digest,
    /// The session.
    pub session: SessionId,
    /// The revision's number on the machine that wrote this catalog.
    pub revision: u32,
    /// When the revision was made.
    pub captured_at: Time,
    /// The session file.
    pub content: Content,
    /// Its sidecars.
    pub sidecars: Vec<Sidecar>,
    /// The state of the worktree, if Git could tell.
    pub git: Option<GitState>,
    /// The bucket that holds the objects, besides the local archive.
    pub s3: Option<S3Location>,
}

/// A worktree's Git state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GitState {
    /// The current commit. `None` before the first commit.
    pub head: Option<String>,
    /// The branch. There is none when the head is detached.
    pub branch: Option<String>,
    /// Whether any file other than the Git catalogs is changed or untracked.
    pub dirty: bool,
}

/// A bucket, without the endpoint and profile through which it is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct S3Location {
    /// The user's name for the target.
    pub target_id: String,
    /// The bucket's name.
    pub bucket: String,
    /// Its region.
    pub region: String,
    /// What comes before `<digest>.gz` in each object's key.
    pub key_prefix: String,
}

impl From<&Target> for S3Location {
    fn from(target: &Target) -> Self {
        Self {
            target_id: target.id.clone(),
            bucket: target.bucket.clone(),
            region: target.region.clone(),
            key_prefix: target.plain_layout().objects_prefix(),
        }
    }
}

impl GitCatalog {
    /// The catalog of one revision, with no Git state and no bucket.
    pub fn of(catalog: &Catalog, revision: &Revision) -> Self {
        Self {
            repository: catalog.key().repository(),
            session: catalog.session().clone(),
            revision: revision.number,
            captured_at: revision.captured_at,
            content: catalog.content(revision),
            sidecars: catalog.sidecars(revision).into_iter().cloned().collect(),
            git: None,
            s3: None,
        }
    }

    /// Whether this catalog should replace `old`. A change of Git state alone is not enough, or
    /// else committing the file would change it again.
    pub fn supersedes(&self, old: &Self) -> bool {
        let same = self.content.digest == old.content.digest && self.sidecars == old.sidecars;
        if same {
            self.s3.is_some() && self.s3 != old.s3
        } else {
            self.captured_at >= old.captured_at
        }
    }

    /// A catalog with only this revision, for an archive that has the objects but not the revision.
    pub fn standalone(self) -> Result<Catalog, BrokenRevision> {
        let revision =
            Revision::adopted(self.revision, self.content, self.sidecars, self.captured_at);
        Catalog::new(CatalogKey::new(self.repository, &self.session), self.session, revision)
    }
}
