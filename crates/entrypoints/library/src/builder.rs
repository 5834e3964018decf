//! The only place where adapters are wired to ports.

use std::sync::Arc;

use hoarder_adapters::{
    filesystem::{
        self, Disk, FsCatalogs, FsDecisions, FsFiles, FsNotes, FsObjects, FsOptOuts, FsReceipts,
        FsSettings, FsTurns,
    },
    git::GitProjects,
    pi::Pi,
};
use hoarder_application::{
    Result,
    archive::{
        Archive,
        ports::{Catalogs, ObjectStore, SettingsFile},
    },
};
use hoarder_failpoints::Failpoints;

use crate::{Environment, Hoarder};

/// Chooses where a [`Hoarder`] keeps its archive. What you leave out is in the archive's folder.
#[must_use]
pub struct Builder {
    environment: Environment,
    objects: Option<Arc<dyn ObjectStore>>,
    catalogs: Option<Arc<dyn Catalogs>>,
    failpoints: Failpoints,
}

impl Builder {
    pub(crate) fn new(environment: Environment) -> Self {
        Self { environment, objects: None, catalogs: None, failpoints: Failpoints::default() }
    }

    /// Keeps the objects in a store of your own.
    pub fn objects(self, objects: impl ObjectStore + 'static) -> Self {
        Self { objects: Some(Arc::new(objects)), ..self }
    }

    /// Keeps the catalogs in a store of your own, which also supplies each unit of work.
    pub fn catalogs(self, catalogs: impl Catalogs + 'static) -> Self {
        Self { catalogs: Some(Arc::new(catalogs)), ..self }
    }

    /// Lets a test fail the archive's I/O.
    #[doc(hidden)]
    pub fn failpoints(self, failpoints: Failpoints) -> Self {
        Self { failpoints, ..self }
    }

    /// Reads the settings to find the archive. Nothing is written until there is something to archive.
    ///
    /// Fails only if the settings do not tell where the archive is. With any other fault in them
    /// the archive can still be read; see [`Settings::problems`](crate::Settings::problems).
    pub fn open(self) -> Result<Hoarder> {
        let environment = self.environment;
        let settings_file = FsSettings::in_folder(&environment.agent_dir);
        let settings = settings_file.read()?;
        let root = filesystem::storage_root(&settings, environment.home.as_deref())?;
        let disk = Disk::new(&root, self.failpoints);
        let archive = Archive {
            settings_file: Arc::new(settings_file),
            objects: self.objects.unwrap_or_else(|| Arc::new(FsObjects(disk.clone()))),
            catalogs: self.catalogs.unwrap_or_else(|| Arc::new(FsCatalogs(disk.clone()))),
            receipts: Arc::new(FsReceipts(disk.clone())),
            notes: Arc::new(FsNotes(disk.clone())),
            opt_outs: Arc::new(FsOptOuts(disk.clone())),
            decisions: Arc::new(FsDecisions(disk.clone())),
            turns: Arc::new(FsTurns(disk.clone())),
            worktrees: Arc::new(GitProjects),
            files: Arc::new(FsFiles::new(disk, &environment.temp_dir)),
            projects: Arc::new(GitProjects),
            agent: Arc::new(Pi {
                agent_dir: environment.agent_dir.clone(),
                home: environment.home.clone(),
                session_dir: environment.session_dir.clone(),
                current_dir: environment.current_dir.clone(),
            }),
        };
        Ok(Hoarder::new(archive, settings, environment, root))
    }
}
