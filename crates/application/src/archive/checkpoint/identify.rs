//! Works out which session a file belongs to.

use std::{io, path::Path};

use hoarder_domain::{
    Digest, Repository,
    archive::{Catalog, CatalogKey, FileInfo, SessionId},
};

use super::Skip;
use crate::{
    Error, Result,
    archive::{
        Archive, Input,
        ports::{Archived, Beginning, CachedFile},
        stored_header,
    },
    projects::ports::OptOut,
    sources::{Header, Recognition, SmallSidecar, Source},
};

pub struct SessionFile<'a> {
    pub path: &'a Path,
    pub source: &'a dyn Source,
    pub session: SessionId,
    /// The file's header. If that is lost, a substitute built from the cache or the path.
    pub header: Header,
    pub recognition: Recognition,
}

impl<'a> SessionFile<'a> {
    /// Reads the start of the file. If it has lost its header, the cache identifies its session.
    pub fn of(
        archive: &'a Archive,
        path: &'a Path,
        cached: Option<&CachedFile>,
    ) -> Result<Result<Self, Skip>> {
        if archive.sources.container_at(path).is_some() {
            return Ok(Err(Skip::NoSession("it holds no conversation")));
        }
        let archived = cached.and_then(|cached| cached.archived.as_ref());
        let before = archived.and_then(|saved| archive.sources.filed_under(&saved.key, &saved.id));
        let mut input = Input::start_of(archive, path)?;
        let likely = before.unwrap_or_else(|| archive.sources.at(path));
        let (source, recognition) =
            archive.sources.recognise(likely, |source| input.recognise(source))?;
        let cwd = cached.and_then(|cached| cached.cwd.clone());
        let header = match (&recognition, archived.filter(|_| before.is_some())) {
            (Recognition::Session(header), _) => {
                let cwd = match header.cwd.clone().or_else(|| noted_folder(source, path)).or(cwd) {
                    None => opted_out_folder(archive, source, path)?,
                    cwd => cwd,
                };
                Header { id: source.layout().id_at(path, header), cwd, ..header.clone() }
            }
            (_, Some(archived)) => Header { id: archived.id.clone(), cwd, ..Header::default() },
            (Recognition::Foreign(Recognition::UNKNOWN), None)
                if source.layout().shares_folders() =>
            {
                let cause = io::Error::new(io::ErrorKind::InvalidData, Recognition::UNKNOWN);
                return Err(Error::source(path)(cause));
            }
            (Recognition::Foreign(reason), None) => return Ok(Err(Skip::NoSession(reason))),
            (Recognition::Headerless, None) => {
                let Some(header) = source.layout().header_from_path(path) else {
                    return Ok(Err(Skip::NoSession("it has no header, and no id in its name")));
                };
                match cwd.or(header.cwd.clone()) {
                    None => Header { cwd: opted_out_folder(archive, source, path)?, ..header },
                    cwd => Header { cwd, ..header },
                }
            }
        };
        let session = SessionId { provider: source.name(), id: header.id.clone() };
        Ok(Ok(Self { path, source, session, header, recognition }))
    }

    /// Whether the file still starts as it did. A container's session starts as its log does, which
    /// may have been begun in another folder.
    pub fn is_still(&self, archive: &Archive, now: Recognition) -> bool {
        match archive.sources.is_contained(self.path) {
            true => now.header().is_some_and(|header| header.id == self.header.id),
            false => now == self.recognition,
        }
    }

    pub fn is_headerless(&self) -> bool {
        !matches!(self.recognition, Recognition::Session(_))
    }

    /// Where and when the session began, if the file still has its header.
    pub fn beginning(&self) -> Option<Beginning> {
        (!self.is_headerless()).then(|| Beginning::of_header(&self.header))
    }

    /// Where the file came from, or `None` if that equals `known`.
    pub fn file_info(
        &self,
        archive: &Archive,
        known: Option<&FileInfo>,
        moved_to: Option<&str>,
    ) -> Result<Option<FileInfo>> {
        let (file, cwd_digest) = (self.source.layout().file_name(self.path), self.cwd_digest());
        // Once seen outside the extra roots, a session stays the user's own.
        let foreign = known.is_none_or(|known| known.root.is_some());
        let root = archive.task.settings.search.root_of(self.path).map(|root| root.label.clone());
        let root = root.filter(|_| foreign && !self.is_in_source_folders(archive));
        let mut info = match known {
            Some(known) if self.is_headerless() => FileInfo { file, root, ..known.clone() },
            Some(known) if known.cwd_digest == cwd_digest => {
                FileInfo { file, root, started_at: self.header.started_at, ..known.clone() }
            }
            _ => {
                let project = self.repository(archive)?.name;
                FileInfo { file, project, root, cwd_digest, started_at: self.header.started_at }
            }
        };
        if let Some(folder) = moved_to {
            info.project.clone_from(&archive.projects.repository(folder)?.name);
        }
        Ok((known != Some(&info)).then_some(info))
    }

    /// Whether the agent has moved the file of `known` to another of its folders, as Codex does
    /// when it archives a thread.
    pub fn was_moved_from(&self, archive: &Archive, known: &FileInfo) -> bool {
        let file = self.source.layout().file_name(self.path);
        file != known.file
            && file.base_name() == known.file.base_name()
            && self.is_in_source_folders(archive)
    }

    pub fn is_in_source_folders(&self, archive: &Archive) -> bool {
        self.source.folders().iter().any(|folder| archive.sources.is_in(folder, self.path))
    }

    fn cwd_digest(&self) -> Option<Digest> {
        self.header.cwd.as_ref().map(Digest::of)
    }

    fn repository(&self, archive: &Archive) -> Result<Repository> {
        Ok(match &self.header.cwd {
            Some(cwd) => Repository::clone(&*archive.projects.repository(cwd)?),
            None if self.source.is_export() => Repository::outside_git(self.source.name().as_str()),
            None => Repository::outside_git("unknown"),
        })
    }

    /// Whether `catalog` is this session's, even if its project's id has changed since.
    fn belongs_to(&self, archive: &Archive, catalog: &Catalog) -> Result<bool> {
        let file = self.source.layout().file_name(self.path);
        // A folder that is not in the agent's own file can change, or be unknown for a copy.
        let has_fixed_folder = matches!(&self.recognition, Recognition::Session(own) if own.cwd.is_some() && !own.is_log);
        let same = |info: &FileInfo| {
            if self.is_headerless() {
                return info.file == file;
            }
            (!has_fixed_folder || info.cwd_digest == self.cwd_digest())
                && info.started_at == self.header.started_at
        };
        if catalog.revisions().iter().filter_map(|each| each.source.as_ref()).any(same) {
            return Ok(true);
        }
        let first = &catalog.revisions()[0];
        if first.source.is_some() {
            return Ok(false);
        }
        // pi-session-hoarder did not record where a file came from, so compare the stored header
        // or, if that object is gone, the digest.
        if let Some(stored) = stored_header(archive, catalog, first) {
            return Ok(stored.cwd == self.header.cwd && stored.started_at == self.header.started_at);
        }
        Input::session(archive, self.path)?.starts_with(first.digest, first.bytes)
    }
}

/// The working folder that the agent has noted outside the session's file.
fn noted_folder(source: &dyn Source, path: &Path) -> Option<String> {
    let mut all = source.layout().small_sidecars(path).into_iter();
    Some(all.find(|small| small.name == SmallSidecar::WORKING_FOLDER)?.text.to_string())
}

/// The opted-out folder that `path` may belong to. Used when the working folder is unknown,
/// so that only the path can link the file to an opt-out.
fn opted_out_folder(archive: &Archive, source: &dyn Source, path: &Path) -> Result<Option<String>> {
    let covers =
        |opt_out: &&OptOut| opt_out.folders().any(|it| source.layout().may_fall_under(path, it));
    let opt_out = archive.projects.known_opt_outs()?.iter().find(covers);
    Ok(opt_out.map(|opt_out| opt_out.folder.to_string_lossy().into_owned()))
}

/// The key of the session's catalog, which may not exist yet.
pub fn key(
    archive: &Archive,
    file: &SessionFile<'_>,
    cached: Option<&CachedFile>,
) -> Result<CatalogKey> {
    match known_key(archive, file, cached)? {
        Some(key) => Ok(key),
        None => Ok(CatalogKey::new(file.repository(archive)?.id, &file.session)),
    }
}

/// The key of the catalog that the session already has.
pub fn known_key(
    archive: &Archive,
    file: &SessionFile<'_>,
    cached: Option<&CachedFile>,
) -> Result<Option<CatalogKey>> {
    let archived = cached.and_then(|cached| cached.archived.as_ref());
    let is_same = |saved: &&Archived| saved.id == file.session.id && saved.key.fits(&file.session);
    if let Some(archived) = archived.filter(is_same) {
        return Ok(Some(archived.key.clone()));
    }
    let candidates = archive.last_written_first(archive.keys_of(&file.session)?);
    if candidates.is_empty() {
        return Ok(None);
    }
    for key in &candidates {
        if let Ok(catalog) = archive.catalog(key)
            && file.belongs_to(archive, &catalog)?
        {
            return Ok(Some(key.clone()));
        }
    }
    let repository = file.repository(archive)?.id;
    let only_one = file.is_headerless() && candidates.len() == 1;
    Ok(candidates.into_iter().find(|key| only_one || key.repository() == repository))
}
