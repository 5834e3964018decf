//! Where sessions come from: the supported sources, which of them are on, and their files.

mod connector;
mod container;
pub(crate) mod error;
mod files;
mod format;
mod layout;
mod port;
mod reader;
mod registry;
mod resumer;
mod sessions;
mod sidecar;
mod titles;

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

pub use connector::{Connector, Launch, McpCommands, McpSettings, SERVER_NAME};
pub(crate) use container::Extracted;
pub use container::{Container, Contents, Listing, Listings};
pub use error::SourceError;
pub use files::{Files, NewFile, Refusal, SourceFile, Stamp};
pub(crate) use format::MAX_LINE_BYTES;
pub use format::{Base, Format, Header, Recognition, Spelling};
use hoarder_domain::{
    archive::{CatalogKey, Provider, SessionId},
    settings,
};
pub use layout::Layout;
pub use port::{SessionFolder, Source};
pub use reader::{FieldKind, Item, LineProblem, LineReader, LineString};
pub use registry::Registry;
pub use resumer::{Habits, Resumer, WorksIn};
pub(crate) use sidecar::Captures;
pub use sidecar::{SidecarRef, SmallSidecar};
pub(crate) use titles::MAX_TITLE_LINE_BYTES;
pub use titles::TitleList;

use crate::{Result, Task, memo::Memo};

const MAX_SIDECAR_BYTES: u64 = 4_000_000_000;

#[derive(Clone)]
pub(crate) enum Collecting {
    /// The sources that the settings name, or else all that are installed.
    Enabled,
    /// The sources that the settings name, or else only Pi.
    InsidePi,
    /// This source, whatever the settings say.
    Only(Provider),
}

/// The sources, as one task sees them.
pub struct Sources {
    task: Arc<Task>,
    registry: Registry,
    pub(crate) files: Arc<dyn Files>,
    pub(crate) collecting: Collecting,
    /// Each source's folders, in the registry's order.
    folders: OnceLock<Vec<Vec<SessionFolder>>>,
    /// The last part of each of those folders' paths.
    folder_names: OnceLock<foldhash::HashSet<OsString>>,
    /// For each folder that has been looked at, the position of the source whose files it has.
    owners: Memo<OsString, Option<usize>>,
    listings: Arc<dyn Listings>,
    /// For each path outside those folders that has been looked at, the position of the source whose container it is.
    containers: Memo<OsString, Option<usize>>,
    /// Each container that has been opened.
    opened: Memo<PathBuf, Box<dyn Contents>>,
    /// The sessions in each container that has been listed.
    versions: Memo<PathBuf, BTreeMap<String, Stamp>>,
    /// Each list of titles that has been read.
    titles: Memo<PathBuf, titles::TitleLines>,
    /// Held while a line is appended to a list of titles.
    appending: Mutex<()>,
}

impl Sources {
    pub(crate) fn new(
        task: Arc<Task>,
        registry: Registry,
        files: Arc<dyn Files>,
        listings: Arc<dyn Listings>,
        collecting: Collecting,
    ) -> Self {
        let (folders, folder_names, owners, containers, opened, versions, titles, appending) =
            Default::default();
        Self {
            task,
            registry,
            files,
            collecting,
            folders,
            folder_names,
            owners,
            listings,
            containers,
            opened,
            versions,
            titles,
            appending,
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &dyn Source> {
        self.registry.all()
    }

    /// The sources whose sessions are collected.
    pub(crate) fn collected(&self) -> impl Iterator<Item = &dyn Source> {
        self.all().filter(|source| self.collects(*source))
    }

    /// The files in the folders of `source`, as far as they can be read.
    pub(crate) fn files_in(&self, source: &dyn Source) -> impl Iterator<Item = PathBuf> {
        source.folders().into_iter().flat_map(|folder| self.files.walk(&folder)).flatten()
    }

    /// Pi, which is also the source of every session that the replaced tools stored.
    pub(crate) fn pi(&self) -> &dyn Source {
        self.registry.pi()
    }

    pub(crate) fn named(&self, provider: &Provider) -> Result<&dyn Source> {
        Ok(self.registry.named(provider)?)
    }

    /// The source whose session `id` is filed under `key`.
    pub(crate) fn filed_under(&self, key: &CatalogKey, id: &str) -> Option<&dyn Source> {
        self.all().find(|source| key.fits(&SessionId { provider: source.name(), id: id.into() }))
    }

    /// Whether any source uses such a name for long output in a temp folder.
    pub(crate) fn is_spill_name(&self, name: &str) -> bool {
        self.all().any(|source| source.layout().is_spill_name(name))
    }

    /// The first source for which `look` finds a session, trying `likely` first. If there is none,
    /// the result for `likely`.
    pub(crate) fn recognise<'a, E>(
        &'a self,
        likely: &'a dyn Source,
        mut look: impl FnMut(&dyn Source) -> Result<Recognition, E>,
    ) -> Result<(&'a dyn Source, Recognition), E> {
        let first = look(likely)?;
        if let Recognition::Foreign(_) = first {
            for other in self.all().filter(|source| source.name() != likely.name()) {
                if let session @ Recognition::Session(_) = look(other)? {
                    return Ok((other, session));
                }
            }
        }
        Ok((likely, first))
    }

    /// The source whose container or innermost folder holds `path`, or else Pi.
    pub(crate) fn at(&self, path: &Path) -> &dyn Source {
        let contained = path.parent().and_then(|file| Some(self.container_at(file)?.0));
        contained.or_else(|| self.owner_of(path)).unwrap_or(self.pi())
    }

    /// The source whose innermost folder holds `path`. Of two with the same folder,
    /// the one that was registered first has it.
    fn owner_of(&self, path: &Path) -> Option<&dyn Source> {
        // The files of one folder have one owner, except one that a source names itself.
        let names = self.folder_names.get_or_init(|| {
            self.folders()
                .iter()
                .flatten()
                .filter_map(|it| Some(it.path.file_name()?.into()))
                .collect()
        });
        let position = match path.parent().zip(path.file_name()) {
            Some((folder, name)) if !names.contains(name) => {
                *self.owners.get(folder.into(), || Ok(self.find_owner(path))).ok()?
            }
            _ => self.find_owner(path),
        }?;
        self.all().nth(position)
    }

    fn find_owner(&self, path: &Path) -> Option<usize> {
        let inside = self.folders().iter().enumerate().filter_map(|(source, folders)| {
            let around = folders.iter().filter(|folder| folder.holds(path));
            Some((around.map(|folder| folder.path.components().count()).max()?, source))
        });
        inside.min_by_key(|(depth, _)| Reverse(*depth)).map(|(_, source)| source)
    }

    fn folders(&self) -> &[Vec<SessionFolder>] {
        self.folders.get_or_init(|| self.all().map(Source::folders).collect())
    }

    /// Whether `folder` holds the session at `path`, or its container.
    pub(crate) fn is_in(&self, folder: &SessionFolder, path: &Path) -> bool {
        folder.holds(self.file_of(path))
    }

    /// Whether a file is named like the sessions of the folder that it is in.
    pub(crate) fn may_be_session(&self, path: &Path) -> bool {
        self.is_contained(path) || self.at(path).layout().may_be_session(path)
    }

    /// Whether a search of the folders of `source` can miss the file at `path`.
    pub(crate) fn is_stray(&self, source: &dyn Source, path: &Path) -> bool {
        let is_in_folders = source.folders().iter().any(|folder| folder.holds(path));
        !self.is_contained(path)
            && (!is_in_folders
                || !source.layout().may_be_session(path)
                || source.layout().needs_remembering(path))
    }

    pub(crate) fn collects(&self, source: &dyn Source) -> bool {
        use settings::Sources::{Auto, Listed, Unset};
        match (&self.collecting, &self.task.settings.sources) {
            (Collecting::Only(only), _) => *only == source.name(),
            (_, Listed(names)) => names.contains(&source.name()) && !source.is_export(),
            (_, Unset) if source.name() == Provider::pi() => true,
            (Collecting::InsidePi, Unset) => false,
            (_, Unset | Auto) => source.is_installed(),
        }
    }

    /// The name of `source` in a sentence, even if only a newer Hoarder knows it.
    pub(crate) fn title_of(&self, source: &Provider) -> String {
        self.named(source).map_or(source.as_str(), |source| source.title()).into()
    }

    /// The length of a sidecar, if it may be read.
    pub(crate) fn sidecar_bytes(&self, reference: &SidecarRef) -> Result<u64, Refusal> {
        if reference.within.is_none() && !self.is_spill_name(reference.name()) {
            return Err(Refusal::Name);
        }
        let bytes = self.files.sidecar_bytes(reference)?;
        if bytes > MAX_SIDECAR_BYTES { Err(Refusal::TooLarge) } else { Ok(bytes) }
    }
}
