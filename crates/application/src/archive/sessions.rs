//! Lists archived sessions.

use std::{collections::HashMap, fmt, path::Path};

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, CatalogKey, FileName, Revision, SessionId},
};
use itertools::Itertools;

use super::{Archive, restore::folder::moved_to};
use crate::{Error, Result, sources::Header};

/// Archived sessions.
#[derive(Debug, Default)]
pub struct Listing {
    /// The sessions, last written first.
    pub sessions: Vec<SessionSummary>,
    /// An error for each catalog that cannot be read.
    pub unreadable: Vec<Error>,
}

/// One session, at the revision that a plain restore gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionSummary {
    /// Its catalog.
    pub key: CatalogKey,
    /// Its id.
    pub session: SessionId,
    /// Its project's name.
    pub project: Option<String>,
    /// The machine that first uploaded it, if that is another one and this summary is from a list or
    /// a conversation.
    pub machine: Option<String>,
    /// Its file's name below the project's folder.
    pub file: Option<FileName>,
    /// When it began.
    pub started_at: Option<Time>,
    /// When its file was last written.
    pub modified_at: Time,
    /// The time of its last entry, if this summary is from a list and the index has the session.
    pub last_entry_at: Option<Time>,
    /// The revision's number.
    pub revision: u32,
    /// How many revisions it has.
    pub revisions: usize,
    /// Its length.
    pub bytes: u64,
    /// How many sidecars it has.
    pub sidecars: usize,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<Notice>,
    cwd_digest: Option<Digest>,
}

/// A revision that holds something which a plain restore does not give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    /// A rewrite of the file replaced this revision with less.
    Fuller(u32),
    /// This later revision has no header, so the agent cannot open it.
    Headerless(u32),
    /// This revision is the end of another version, from another file or machine.
    OtherLine(u32),
}

impl Notice {
    /// The revision that it points to.
    pub fn revision(self) -> u32 {
        match self {
            Self::Fuller(number) | Self::Headerless(number) | Self::OtherLine(number) => number,
        }
    }

    /// The revisions of `catalog` that hold something which `given` lacks.
    pub(super) fn all(catalog: &Catalog, given: &Revision) -> Vec<Self> {
        let fuller = catalog.fuller(given).into_iter().filter(|each| !each.headerless);
        // A file that the agent has superseded does not count as another version.
        let is_rival = |tip: &&Revision| {
            tip.number != given.number && catalog.precedence(tip) >= catalog.precedence(given)
        };
        let others = catalog.tips().into_iter().filter(is_rival);
        let other = |tip: &Revision| match tip.headerless {
            true => Self::Headerless(tip.number),
            false => Self::OtherLine(tip.number),
        };
        fuller.map(|each| Self::Fuller(each.number)).chain(others.map(other)).collect()
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Fuller(_) => "has more content: the file was later rewritten and became shorter",
            Self::Headerless(_) => "has later entries but no header, so its agent cannot open it",
            Self::OtherLine(_) => "is another version: the session was also continued elsewhere",
        };
        write!(f, "revision {} {what}", self.revision())
    }
}

impl SessionSummary {
    /// When it was last worked in. Copying or restoring a file changes only the file's time.
    pub fn active_at(&self) -> Time {
        self.last_entry_at.unwrap_or(self.modified_at)
    }

    pub(crate) fn of(archive: &Archive, catalog: &Catalog) -> Self {
        let revision = catalog.current();
        let mut summary = Self {
            key: catalog.key().clone(),
            session: catalog.session().clone(),
            project: None,
            machine: None,
            file: None,
            started_at: None,
            modified_at: revision.modified_at,
            last_entry_at: None,
            revision: revision.number,
            revisions: catalog.revisions().len(),
            bytes: revision.bytes,
            sidecars: catalog.sidecars(revision).len(),
            notices: Notice::all(catalog, revision),
            cwd_digest: None,
        };
        if let Some(source) = catalog.source(revision).cloned() {
            summary.project = Some(source.project);
            summary.file = Some(source.file);
            summary.started_at = source.started_at;
            summary.cwd_digest = source.cwd_digest;
        } else if let Some(header) = stored_header(archive, catalog, revision) {
            let repository =
                header.cwd.as_ref().and_then(|cwd| archive.projects.repository(cwd).ok());
            summary.project = repository.map(|repository| repository.name.clone());
            summary.file = Some(archive.sources.pi().layout().default_file_name(&header));
            summary.started_at = header.started_at;
            summary.cwd_digest = header.cwd.map(Digest::of);
        }
        summary
    }
}

/// The header at the start of a stored revision, if it has one and its objects can be read.
pub(crate) fn stored_header(
    archive: &Archive,
    catalog: &Catalog,
    revision: &Revision,
) -> Option<Header> {
    let content = catalog.content(revision);
    let format = archive.source_of(catalog).ok()?.format();
    let header = format.recognise(&mut archive.objects.peek(&content.segments)).ok()?.header()?;
    let cwd = header.cwd.or_else(|| super::working_folder(archive, catalog, revision));
    Some(Header { cwd, ..header })
}

/// Whether no session is archived.
pub fn is_empty(archive: &Archive) -> Result<bool> {
    Ok(archive.catalogs.keys()?.is_empty())
}

/// Every session, by what its catalog says.
pub fn list(archive: &Archive) -> Result<Listing> {
    list_visiting(archive, |_| {})
}

/// Like [`list`], for only some sessions.
pub(crate) fn list_only(archive: &Archive, keys: &[CatalogKey]) -> Result<Listing> {
    summarise_each(archive, keys, |_| {})
}

/// Like [`list`], but also passes every readable catalog to `visit`.
pub(crate) fn list_visiting(archive: &Archive, visit: impl Fn(&Catalog) + Sync) -> Result<Listing> {
    summarise_each(archive, &archive.keys()?, visit)
}

fn summarise_each(
    archive: &Archive,
    keys: &[CatalogKey],
    visit: impl Fn(&Catalog) + Sync,
) -> Result<Listing> {
    let origins = archive.cache.origins();
    let summarise = |key: &CatalogKey| {
        let catalog = archive.catalog(key)?;
        visit(&catalog);
        let machine =
            (!origins.is_empty()).then(|| origins.get(&key.to_string()).cloned()).flatten();
        Ok(SessionSummary { machine, ..SessionSummary::of(archive, &catalog) })
    };
    let summaries = archive.task.each(keys, summarise)?;
    let (mut sessions, unreadable): (Vec<_>, _) = summaries.into_iter().partition_result();
    let named =
        |summary: &SessionSummary| Some((summary.key.repository(), summary.project.clone()?));
    let names: HashMap<_, _> = sessions.iter().filter_map(named).collect();
    for summary in sessions.iter_mut().filter(|summary| summary.project.is_none()) {
        summary.project = names.get(&summary.key.repository()).cloned();
    }

    sessions.sort_by_cached_key(|summary| std::cmp::Reverse(summary.modified_at));
    Ok(Listing { sessions, unreadable })
}

/// A test of whether a session was filed under the project of `folder`, which must be absolute.
pub(crate) fn filed_under<'a>(
    archive: &'a Archive,
    folder: &Path,
) -> Result<impl Fn(&SessionSummary) -> bool + use<'a>> {
    let (projects, ids) = (&archive.projects, archive.projects.ids(folder)?);
    let wanted = projects.repository(&projects.folders.real_path(folder).to_string_lossy())?;
    // A session that its agent moved has the new project's name, and the old one's digests.
    let moved_into = move |summary: &SessionSummary| {
        summary.project.as_ref().filter(|name| **name == wanted.name)?;
        let catalog = archive.catalog(&summary.key).ok()?;
        let folder = moved_to(archive, &catalog, catalog.current()).ok()??;
        Some(projects.repository(&folder).ok()?.id)
    };
    Ok(move |summary: &SessionSummary| {
        let is_its = |id: Option<Digest>| id.is_some_and(|id| ids.contains(&id));
        is_its(Some(summary.key.repository()))
            || is_its(summary.cwd_digest)
            || is_its(moved_into(summary))
    })
}
