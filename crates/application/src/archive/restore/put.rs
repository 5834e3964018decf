//! Restores one revision, with its sidecars and its ancestors.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::SystemTime,
};

use hoarder_domain::archive::{Catalog, Content, FileName, Revision, Sidecar};

use super::{
    Advice, Gap, Placement, Restored,
    age::restored_mtime,
    export,
    folder::Folder,
    place::{Destination, Places},
    write::{FileRestore, Written},
};
use crate::{
    Error, OrLog, Result,
    archive::{
        Ancestry, Archive, Input,
        ancestors::file_id_at,
        discover::named_folder,
        ports::{Archived, CachedFile, Scan},
        shell, small_sidecars, stored_header,
    },
    sources::{Base, SmallSidecar, Source, Stamp, TitleList, WorksIn},
};

pub struct RevisionRestore<'a> {
    pub archive: &'a Archive,
    pub places: &'a Places,
    pub catalog: &'a Catalog,
    pub revision: &'a Revision,
    pub partial: bool,
    /// The user asked for this specific revision, and not just for the session.
    pub is_exact: bool,
}

impl RevisionRestore<'_> {
    pub fn run(&self) -> Result<Restored> {
        let Self { archive, places, catalog, revision, .. } = *self;
        let (source, folder) = (self.source()?, places.folders.of(archive, catalog, revision)?);
        let Ancestry { ancestors: earlier, missing, .. } =
            Ancestry::of(archive, catalog, revision)?;
        // Ancestors come first, so that the agent never finds a file that it cannot resume.
        let (mut ancestors, mut advice) = (Vec::new(), Vec::new());
        for ancestor in earlier.iter().rev() {
            let (catalog, revision) = (&*ancestor.catalog, ancestor.revision());
            let restore = RevisionRestore { catalog, revision, is_exact: false, ..*self };
            let own = places.of(archive, catalog, revision, &Folder::default())?.path;
            if ancestor.is_in(archive, &own) {
                ancestors.push(own);
                continue;
            }
            let Written { path, gaps, .. } = restore.file(&Folder::default())?;
            if places.is_for_agents() && gaps.is_empty() && is_copy(source, &path) {
                let (name, revision) = (shell::name_of(catalog), revision.number);
                advice.push(Advice::AncestorDiffers { name, revision, own });
            }
            ancestors.push(path);
        }
        advice.extend(missing.and_then(|base| missing_ancestor(archive, source, base)));

        let Written { path, placement, gaps } = self.file(&folder)?;
        let works_in = match source.resumer().habits().works_in {
            WorksIn::HeaderFolder if folder.own_exists => folder.own.as_ref().map(PathBuf::from),
            _ => folder.here.clone(),
        };
        let mut restored = Restored {
            session: catalog.session().clone(),
            revision: revision.number,
            openable: !revision.headerless && gaps.iter().all(|gap| gap.bytes.start > 0),
            folder: works_in.filter(|_| places.is_for_agents()),
            path,
            placement,
            sidecars: Vec::new(),
            ancestors,
            gaps,
            notices: Vec::new(),
            advice,
        };
        let title = source.titles().filter(|_| places.is_for_agents()).map(TitleList::sidecar_name);
        for sidecar in catalog.sidecars(revision) {
            if sidecar.label() == SmallSidecar::WORKING_FOLDER && places.is_for_agents() {
                continue;
            }
            if title != Some(sidecar.label()) {
                self.sidecar(sidecar, &mut restored)?;
            } else if !is_copy(source, &restored.path) {
                small_sidecars::restore_title(archive, catalog, sidecar, &restored.path)
                    .or_log("restore a title");
            }
        }
        if places.is_for_agents() {
            restored.advice.extend(self.advice(&restored, &folder)?);
        }
        Ok(restored)
    }

    fn source(&self) -> Result<&dyn Source> {
        self.archive.source_of(self.catalog)
    }

    fn file(&self, folder: &Folder) -> Result<Written> {
        let Self { archive, places, catalog, revision, .. } = *self;
        if places.is_for_agents() {
            let is_wanted = !self.is_exact || revision.number == catalog.current().number;
            if let Some(path) = export::in_container(archive, catalog)?.filter(|_| is_wanted) {
                return Ok(Written { path, placement: Placement::Present, gaps: Vec::new() });
            }
            self.mark_folder(folder)?;
        }
        let content = catalog.content(revision);
        let to = places.of(archive, catalog, revision, folder)?;
        if let Some(written) = self.export(&to.path, folder)? {
            return Ok(written);
        }
        let written = FileRestore {
            may_be_ahead: !self.is_exact,
            // With `--to`, each requested revision gets a file of its own.
            may_append: !self.is_exact || places.is_for_agents(),
            ..self.file_restore(to, &content)?
        }
        .write(archive)?;
        if matches!(written.placement, Placement::Present | Placement::Ahead) {
            remember_folder(archive, &written.path, folder);
        } else {
            self.cache_file(&written.path, written.gaps.is_empty(), folder)?;
        }
        Ok(written)
    }

    /// Claims a folder of the agent's for the sessions of the working folder.
    fn mark_folder(&self, folder: &Folder) -> Result<()> {
        let Some(cwd) = folder.other().or(folder.own.as_deref()) else { return Ok(()) };
        let mut tried = None;
        // Another project may claim the same one first.
        while let Some(marker) = self.source()?.layout().missing_marker(cwd)
            && tried.replace(marker.clone()).as_ref() != Some(&marker)
        {
            let mut file = self.archive.sources.files.create(marker.parent().unwrap_or(&marker))?;
            file.write_all(cwd.as_bytes()).map_err(Error::io("write", &marker))?;
            file.publish(&marker, SystemTime::now().into())?;
        }
        Ok(())
    }

    /// Writes a log's session in its agent's own form, if it has one, where the log would go.
    fn export(&self, log: &Path, folder: &Folder) -> Result<Option<Written>> {
        let Self { archive, catalog, revision, .. } = *self;
        let mut main = None;
        for (name, bytes) in export::files(archive, catalog, revision, log)? {
            let path = log.with_file_name(name.base_name());
            main =
                Some(export::write(archive, &path, &bytes, revision.number, revision.modified_at)?);
        }
        // The file is a container again.
        let sessions = main.iter().flat_map(|main| archive.sources.list(&named_folder(&main.path)));
        for path in sessions.flatten().filter(|path| archive.sources.is_contained(path)) {
            self.cache_file(&path, true, folder)?;
        }
        Ok(main)
    }

    fn file_restore<'a>(&self, to: Destination, content: &'a Content) -> Result<FileRestore<'a>> {
        let modified_at = match self.places.is_for_agents() {
            true => restored_mtime(self.source()?, self.revision.modified_at),
            false => self.revision.modified_at,
        };
        let (number, partial) = (self.revision.number, self.partial);
        let (may_be_ahead, may_append) = (true, true);
        Ok(FileRestore { to, content, number, modified_at, partial, may_be_ahead, may_append })
    }

    /// Caches the file, so that the next import sees a copy and not a change to the session.
    fn cache_file(&self, path: &Path, exact: bool, folder: &Folder) -> Result<()> {
        let Self { archive, catalog, revision, .. } = *self;
        let header = stored_header(archive, catalog, catalog.last_openable(revision));
        let (cwd, source) = (header.and_then(|header| header.cwd), self.source()?);
        let was_moved = source.resumer().habits().moves_sessions && folder.own != cwd;
        let moved_to = folder.own.clone().filter(|_| was_moved);
        let is_as_written = |stamp: &Stamp| {
            !exact || stamp.bytes == revision.bytes || archive.sources.is_contained(path)
        };
        let archived = archive.sources.stamp(path)?.filter(is_as_written).map(|stamp| Archived {
            key: catalog.key().clone(),
            id: catalog.session().id.clone(),
            stamp,
            // The file's mtime was set in the past, so any write changes the stamp.
            racy: false,
            digest: revision.digest,
            exact,
            salvaged: !exact,
            scan: Scan { moved_to, version: source.format().scan_version(), ..Scan::default() },
        });
        archive.cache.set_file(&CachedFile {
            path: path.into(),
            cwd,
            placed_in: folder.other().filter(|_| self.places.is_for_agents()).map(Into::into),
            archived,
        });
        Ok(())
    }

    /// A damaged sidecar is reported as a gap, and does not fail the restore.
    fn sidecar(&self, sidecar: &Sidecar, restored: &mut Restored) -> Result<()> {
        let name = match &sidecar.name {
            Some(name) => name.as_str().to_owned(),
            None => format!("entry-{:.64}.log", sidecar.entry_id.as_deref().unwrap_or_default()),
        };
        let layout = self.source()?.layout();
        let own = sidecar.name.as_ref().and_then(|name| layout.sidecar_place(&restored.path, name));
        if own.is_none() && self.archive.sources.is_contained(&restored.path) {
            return Ok(());
        }
        let beside =
            || sidecar_folder(&restored.path).join(FileName::from_parts([name.as_str()]).as_str());
        let to = Destination::at(own.unwrap_or_else(beside));
        let gaps = match self.file_restore(to, &sidecar.content)?.write(self.archive) {
            Ok(written) => {
                restored.sidecars.push(written.path);
                written.gaps
            }
            Err(error) if error.is_unavailable() => {
                vec![Gap { sidecar: None, bytes: 0..sidecar.content.bytes(), error }]
            }
            Err(error) => return Err(error),
        };
        let named = |gap| Gap { sidecar: Some(name.clone()), ..gap };
        restored.gaps.extend(gaps.into_iter().map(named));
        Ok(())
    }

    fn advice(&self, restored: &Restored, folder: &Folder) -> Result<Vec<Advice>> {
        let Self { archive, places, catalog, revision, .. } = *self;
        let (source, name) = (self.source()?, shell::name_of(catalog));
        let mut advice = Vec::new();
        let own = places.of(archive, catalog, revision, folder)?.path;
        let is_copy = is_copy(source, &restored.path);
        let opens_copy = source.resumer().habits().opens_any_file;
        // Pi can open an earlier revision that was asked for, so that needs no advice.
        if is_copy && restored.gaps.is_empty() && !(self.is_exact && opens_copy) {
            let (revision, copy) = (revision.number, restored.path.clone());
            advice.push(Advice::Diverged { name, revision, own, copy, opens_copy });
        } else if !is_copy && revision.number == catalog.current().number {
            advice.extend(resume_advice(source, catalog, &restored.path, folder));
            if source.resumer().habits().expires_sessions
                && restored.placement == Placement::Written
            {
                advice.push(Advice::Expires { name: name.clone(), agent: source.title() });
            }
            let was_elsewhere =
                folder.other().is_some() || restored.placement == Placement::Appended;
            if was_elsewhere && matches!(source.resumer().habits().works_in, WorksIn::Option(_)) {
                advice.push(Advice::NeedsFolder { name, agent: source.title() });
            }
        }
        if places.folders.is_chosen() && restored.placement == Placement::Written {
            let seen = archive.files_of(catalog.key())?.iter().map(|cached| &cached.path);
            for path in seen.filter(|path| **path != restored.path) {
                let is_same =
                    source.layout().file_name(path) == source.layout().file_name(&restored.path);
                if let Some(stamp) = archive.sources.stamp(path)?.filter(|_| is_same) {
                    let archived = archive.cache.file(path).and_then(|cached| cached.archived);
                    let is_archived = archived.is_some_and(|saved| saved.stamp == stamp);
                    advice.push(Advice::OldFile { left: path.clone(), is_archived });
                }
            }
        }
        Ok(advice)
    }
}

/// Whether the name of a file marks it as a second version.
pub fn is_copy(source: &dyn Source, path: &Path) -> bool {
    source.layout().file_name(path).unmarked() != source.layout().file_name(path)
}

/// What to know or do before resuming the file at `path` in `folder`.
pub fn resume_advice(
    source: &dyn Source,
    catalog: &Catalog,
    path: &Path,
    folder: &Folder,
) -> Vec<Advice> {
    let (id, name, title) = (&catalog.session().id, shell::name_of(catalog), source.title());
    let mut advice = Vec::new();
    if source.resumer().resume_command(id, path).is_none() {
        return advice;
    }
    let is_another = |file: &PathBuf| {
        source.layout().file_name(file).base_name() != source.layout().file_name(path).base_name()
    };
    if source.layout().registered_file(id).is_some_and(|file| is_another(&file))
        && let Some(command) = source.resumer().delete_command(id).as_deref().and_then(shell::line)
    {
        advice.push(Advice::OlderFileRegistered { name: name.clone(), agent: title, command });
    }
    let first = source.resumer().before_resume(id, path).as_deref().and_then(shell::line);
    advice.extend(first.map(|command| Advice::RunFirst { command }));
    match (&folder.own, &folder.here, source.resumer().habits().works_in) {
        (Some(own), None, _) => advice.push(Advice::NoFolder { name, folder: own.clone() }),
        (Some(own), Some(here), WorksIn::HeaderFolder) if folder.other().is_some() => {
            advice.push(match folder.own_exists {
                true => Advice::KeepsFolder { agent: title, folder: own.clone() },
                false => Advice::AsksForFolder { agent: title, folder: here.clone() },
            });
        }
        _ => {}
    }
    advice
}

/// Advice about an ancestor that the archive lacks, unless its file is on this machine.
pub fn missing_ancestor(archive: &Archive, source: &dyn Source, base: Base) -> Option<Advice> {
    let is_match = |path: &PathBuf| {
        file_id_at(source, path).as_ref() == Some(&base.file_id)
            && Input::session(archive, path).is_ok_and(|input| input.length >= base.bytes)
    };
    let is_here = archive.sources.files_in(source).any(|path| is_match(&path));
    (!is_here).then_some(Advice::MissingAncestor { file_id: base.file_id })
}

/// Caches the folder in which the file at `path` is resumed, if that is not the session's own.
pub fn remember_folder(archive: &Archive, path: &Path, folder: &Folder) {
    if let Some(cached) = archive.cache.file(path).filter(|_| folder.here.is_some()) {
        let placed_in = folder.other().map(str::to_owned);
        if placed_in != cached.placed_in {
            archive.cache.set_file(&CachedFile { placed_in, ..cached });
        }
    }
}

/// Where the sidecars of a restored session go, if its agent has no place for them.
pub fn sidecar_folder(session: &Path) -> PathBuf {
    session.with_extension("sidecars")
}
