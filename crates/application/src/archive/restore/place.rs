//! Chooses a restored session's path. Session text may supply names, but never the root folder.

use std::{
    cmp::Reverse,
    collections::HashSet,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::{Catalog, FileName, Revision};

use super::{
    folder::{Folder, Folders},
    put::is_copy,
    write::unpacked,
};
use crate::{
    Error, Result,
    archive::{Archive, RestoreOptions, stored_header},
    sources::{Header, SessionFolder, Source},
};

pub struct Places {
    to: Option<PathBuf>,
    /// Under `to`, each project gets its own folder, as in the agent's tree.
    by_project: bool,
    pub folders: Folders,
    live: Vec<SessionFolder>,
    strays: HashSet<PathBuf>,
}

pub struct Destination {
    /// Where the agent looks for the file.
    pub path: PathBuf,
    /// Other local files that may hold the same content, or an earlier state of it.
    pub others: Vec<PathBuf>,
    /// The path to which `.revision-N` or `.partial` is added for a second version.
    pub for_copy: PathBuf,
}

impl Destination {
    pub fn at(path: PathBuf) -> Self {
        Self { others: Vec::new(), for_copy: path.clone(), path }
    }
}

impl Places {
    pub fn for_one(archive: &Archive, options: &RestoreOptions) -> Result<Self> {
        if options.to.is_some() && options.cwd.is_some() {
            let reason = "a session can be restored to a folder of your choice or to its \
                          agent's folder, not both";
            return Err(Error::Refused(reason.into()));
        }
        let mut strays: HashSet<_> = archive.cache.strays().into_iter().collect();
        strays.retain(|path| {
            path.parent().is_some_and(|folder| archive.projects.folders.exists(folder))
        });
        let folders = Folders::new(archive, options.cwd.as_deref())?;
        let live = archive.sources.all().flat_map(Source::folders).filter(|it| it.live).collect();
        Ok(Self { to: options.to.clone(), by_project: false, folders, live, strays })
    }

    pub fn for_all(archive: &Archive, options: &RestoreOptions) -> Result<Self> {
        if options.cwd.is_some() {
            let reason = "a working folder can be given only for one session";
            return Err(Error::Refused(reason.into()));
        }
        Ok(Self { by_project: true, ..Self::for_one(archive, options)? })
    }

    /// Whether the files go where their agents find them.
    pub fn is_for_agents(&self) -> bool {
        self.to.is_none()
    }

    /// Where to restore `revision`. An existing file stays where it is, unless the user has chosen
    /// another working folder.
    pub fn of(
        &self,
        archive: &Archive,
        catalog: &Catalog,
        revision: &Revision,
        folder: &Folder,
    ) -> Result<Destination> {
        let source = archive.source_of(catalog)?;
        let layout = source.layout();
        let recorded = catalog.source(revision).map(|source| source.file.unmarked());
        let by_default = || {
            let header = stored_header(archive, catalog, catalog.last_openable(revision));
            let bare = Header { id: catalog.session().id.clone(), ..Header::default() };
            layout.default_file_name(&header.unwrap_or(bare))
        };
        let file = recorded.clone().unwrap_or_else(by_default);
        let cached_files = archive.files_of(catalog.key())?;
        let seen =
            cached_files.iter().filter_map(|file| Some((&file.path, file.archived.as_ref()?)));
        let seen = seen.filter(|(path, _)| !archive.sources.is_contained(path));
        if let Some(to) = &self.to {
            let project = layout.project_folder(folder.own.as_deref());
            let below = if self.by_project { to.join(project.as_str()) } else { to.clone() };
            let path = below.join(file.as_str());
            let others =
                seen.map(|(path, _)| path.clone()).filter(|other| other.parent() == path.parent());
            return Ok(Destination { others: others.collect(), ..Destination::at(path) });
        }

        let file = if layout.would_find(&file) { file } else { by_default() };
        let usual = layout.place_for(folder.other().or(folder.own.as_deref()), &file);
        let is_match = |name: &FileName| {
            let known = [Some(&file), recorded.as_ref().filter(|name| !name.is_superseded())];
            recorded.is_none()
                || known.iter().flatten().any(|own| own.base_name() == name.base_name())
        };
        let mut seen: Vec<_> =
            seen.filter(|(path, _)| is_match(&layout.file_name(path).unmarked())).collect();
        let end = catalog.furthest(revision).digest;
        seen.sort_by_key(|(path, archived)| {
            let is_in_usual_place = archive.sources.exists(path) && **path == usual;
            (!is_in_usual_place, archived.digest != end, Reverse(archived.stamp.changed))
        });
        let for_copy = layout.place_for_copy(&usual);
        let (copies, homes): (Vec<_>, Vec<_>) =
            seen.into_iter().map(|(path, _)| path.clone()).partition(|path| is_copy(source, path));

        let registered = layout.registered_file(&catalog.session().id);
        let registered =
            registered.filter(|path| layout.file_name(path).base_name() == file.base_name());
        let mut homes: Vec<_> =
            registered.into_iter().chain(homes).filter(|home| self.is_live(home)).collect();
        let is_misplaced = |path: &PathBuf| {
            let (old, new) = (folder.own.as_deref(), folder.other());
            new.is_some()
                && layout.project_folder(old) != layout.project_folder(new)
                && *path != usual
        };
        if self.folders.is_chosen() {
            homes.retain(|path| !is_misplaced(path));
        }
        let places = homes.iter().chain([&usual]).cloned().chain(layout.other_places(&usual));
        let path = { places }.find(|path| archive.sources.exists(path)).unwrap_or_else(|| {
            unpacked(homes.iter().find(|path| !is_misplaced(path)).unwrap_or(&usual))
        });
        let others = homes.into_iter().chain(copies).filter(|other| {
            *other != path && (self.is_live(other) || other.parent() == for_copy.parent())
        });
        Ok(Destination { others: others.collect(), for_copy: layout.place_for_copy(&path), path })
    }

    fn is_live(&self, path: &Path) -> bool {
        self.strays.contains(path) || self.live.iter().any(|folder| folder.holds(path))
    }
}
