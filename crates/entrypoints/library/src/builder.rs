//! The only place where adapters are wired to ports.

use std::sync::Arc;

#[cfg(feature = "s3")]
use hoarder_adapters::s3::{PATIENCE, S3Buckets, StoreBuckets};
use hoarder_adapters::{
    filesystem::{
        self, Disk, FsCache, FsCatalogs, FsDecisions, FsEvents, FsFiles, FsHistories, FsLocation,
        FsLocks, FsMemories, FsObjects, FsOptOuts, FsPurges, FsReceipts, FsSettings,
        FsSetupRecords,
    },
    git::GitProjects,
    predecessors::LocalPredecessors,
    sources::{claude::Claude, codex::Codex, pi::Pi},
    sqlite::{MemoryIndex, SqliteIndex, SqliteProjects},
};
use hoarder_application::{
    OrLog, Result,
    archive::ports::{Catalogs, ObjectStore},
    replica::{Buckets, pin_consents},
    sources::Registry,
    workflows::{Jobs, Ports, ports::SettingsFile},
};
use hoarder_domain::replica::Target;
use hoarder_failpoints::Failpoints;

use crate::{Environment, Hoarder, buckets, semantic};

/// Chooses where a [`Hoarder`] keeps its archive. What you leave out is in the archive's folder.
#[must_use]
pub struct Builder {
    environment: Environment,
    objects: Option<Arc<dyn ObjectStore>>,
    catalogs: Option<Arc<dyn Catalogs>>,
    buckets: Arc<dyn Buckets>,
    /// The target of a replica that the program chose.
    fixed_target: Option<Target>,
    failpoints: Failpoints,
}

impl Builder {
    pub(crate) fn new(environment: Environment) -> Self {
        Self {
            environment,
            objects: None,
            catalogs: None,
            buckets: buckets::usual(),
            fixed_target: None,
            failpoints: Failpoints::default(),
        }
    }

    /// Keeps the objects in a store of your own.
    pub fn objects(self, objects: impl ObjectStore + 'static) -> Self {
        Self { objects: Some(Arc::new(objects)), ..self }
    }

    /// Keeps the catalogs in a store of your own, which also supplies each unit of work.
    pub fn catalogs(self, catalogs: impl Catalogs + 'static) -> Self {
        Self { catalogs: Some(Arc::new(catalogs)), ..self }
    }

    /// Replicates to `store`, in place of any bucket in the settings.
    ///
    /// It gets the sessions of the sources that the settings name, or Pi's if they name none.
    /// [`Hoarder::allow_uploads`] adds or removes a source.
    ///
    /// The store must support [`PutMode::Create`](crate::object_store::PutMode::Create), and give
    /// ETags if you want to prune. Its receipts are filed under `name` and tied to how it displays
    /// itself, so give another store another name.
    #[cfg(feature = "s3")]
    pub fn replica(self, name: &str, store: Arc<dyn crate::object_store::ObjectStore>) -> Self {
        let fixed_target = Some(buckets::target_for(name, &*store));
        let buckets = Arc::new(StoreBuckets { store, patience: PATIENCE, fixed: true });
        Self { buckets, fixed_target, ..self }
    }

    /// Lets a test stand in for the bucket in the settings, and wait less for a server that hangs.
    #[cfg(feature = "s3")]
    #[doc(hidden)]
    pub fn bucket_for_tests(
        self,
        store: Option<Arc<dyn crate::object_store::ObjectStore>>,
        patience: std::time::Duration,
    ) -> Self {
        let buckets: Arc<dyn Buckets> = match store {
            Some(store) => Arc::new(StoreBuckets { store, patience, fixed: false }),
            None => Arc::new(S3Buckets::new(patience)),
        };
        Self { buckets, ..self }
    }

    /// Lets a test fail the archive's I/O.
    #[doc(hidden)]
    pub fn failpoints(self, failpoints: Failpoints) -> Self {
        Self { failpoints, ..self }
    }

    /// Reads the settings to find the archive. Nothing is written until there is something to archive,
    /// except that a consent to uploads from release 0.1.0 is tied to the sources that are on.
    ///
    /// Fails only if the settings do not tell where the archive is. With any other fault in them
    /// the archive can still be read; see [`Settings::problems`](crate::Settings::problems).
    pub fn open(self) -> Result<Hoarder> {
        let environment = self.environment;
        let settings_file = FsSettings::in_folder(&environment.agent_dir);
        let settings_file: Arc<dyn SettingsFile> = match self.fixed_target {
            Some(target) => Arc::new(buckets::FixedTarget { settings_file, target }),
            None => Arc::new(settings_file),
        };
        let settings = settings_file.read()?;
        let root = filesystem::storage_root(&settings, environment.home.as_deref())?;
        let location = FsLocation::new(&root, &settings);
        let disk = Disk::new(location.clone(), self.failpoints);
        let ports = Ports {
            settings_file,
            location: Arc::new(location),
            buckets: self.buckets,
            key_files: buckets::key_files(&environment),
            host_name: filesystem::host_name(),
            objects: self.objects.unwrap_or_else(|| Arc::new(FsObjects(disk.clone()))),
            catalogs: self.catalogs.unwrap_or_else(|| Arc::new(FsCatalogs::new(disk.clone()))),
            receipts: Arc::new(FsReceipts::new(disk.clone())),
            index: Arc::new(SqliteIndex(disk.clone())),
            fallback_index: Arc::new(MemoryIndex::default()),
            models: semantic::models(disk.clone()),
            learned: Arc::new(FsMemories::new(disk.clone())),
            notes: Arc::new(FsMemories::new(disk.clone())),
            project_databases: Arc::new(SqliteProjects),
            predecessors: Arc::new(LocalPredecessors {
                agent_dir: environment.agent_dir.clone(),
                current_dir: environment.current_dir.clone(),
                temp_dir: environment.temp_dir.clone(),
            }),
            machine: Arc::new(environment.machine()),
            setup_records: Arc::new(FsSetupRecords(disk.clone())),
            listings: Arc::new(FsCache::new(disk.clone())),
            file_cache: Arc::new(FsCache::new(disk.clone())),
            new_revisions: Arc::new(FsCache::new(disk.clone())),
            replica_findings: Arc::new(FsCache::new(disk.clone())),
            consents: Arc::new(FsDecisions(disk.clone())),
            histories: Arc::new(FsHistories(disk.clone())),
            findings: Arc::new(FsCache::new(disk.clone())),
            opt_outs: Arc::new(FsOptOuts(disk.clone())),
            decisions: Arc::new(FsDecisions(disk.clone())),
            purges: Arc::new(FsPurges(disk.clone())),
            locks: Arc::new(FsLocks(disk.clone())),
            worktrees: Arc::new(GitProjects),
            code_history: Arc::new(GitProjects),
            files: Arc::new(FsFiles::new(disk, &environment.temp_dir)),
            file_events: Arc::new(FsEvents),
            project_folders: Arc::new(GitProjects),
            sources: sources(&environment),
            host: Arc::new(pi(&environment)),
        };
        let hoarder = Hoarder {
            job: Jobs::new(ports),
            large_downloads: false,
            settings: settings.into(),
            environment: environment.into(),
            root: root.into(),
        };
        // An archive that cannot be written still opens, and then its sources cannot be changed.
        hoarder
            .job
            .run_here(|app| pin_consents(&app.replica))
            .or_log("limit an old consent to the sources that are on");
        Ok(hoarder)
    }
}

/// Every supported source.
pub(crate) fn sources(environment: &Environment) -> Registry {
    let is_claude_chosen = environment.variables.contains_key("CLAUDE_CONFIG_DIR");
    let first = Registry::new(pi(environment))
        .with(Arc::new(Claude::new(environment.claude_dir.clone(), is_claude_chosen)))
        .with(Arc::new(Codex { dir: environment.codex_dir.clone() }));
    environment.sources().into_iter().fold(first, Registry::with)
}

fn pi(environment: &Environment) -> Pi {
    Pi {
        agent_dir: environment.agent_dir.clone(),
        home: environment.home.clone(),
        session_dir: environment.session_dir.clone(),
        current_dir: environment.current_dir.clone(),
    }
}
