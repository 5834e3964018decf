//! Gives each subject the ports that it uses.

use std::sync::Arc;

use super::ports::{FileEvents, Location, SettingsFile};
use crate::{
    Locks, Task,
    archive::{
        Archive, Objects, Purges,
        ports::{Catalogs, FileCache, Findings, NewRevisions, ObjectStore, PurgeRecords, Receipts},
    },
    blame::{Blamer, ports::CodeHistory},
    decisions::Decisions,
    git_catalog::{GitCatalogWriter, Worktrees},
    index::{self, Indexer, models::Models, ports::IndexStore},
    memory::{Memories, ports::LearnedStore},
    notes::NoteStore,
    predecessors::Predecessors,
    project_database::{Databases, ports::ProjectDatabases},
    projects::{
        Projects,
        ports::{Histories, Host, OptOuts, ProjectFolders},
    },
    replica::{Buckets, Consents, KeyFiles, Replica, ReplicaFindings},
    setup::{
        Installer,
        ports::{Machine, Records},
    },
    sources::{Collecting, Files, Listings, Registry, Sources},
    tools::{self, Tools},
};

/// An adapter for every port. No use case gets all of these.
#[allow(missing_docs, reason = "each field's type documents it")]
pub struct Ports {
    pub settings_file: Arc<dyn SettingsFile>,
    pub location: Arc<dyn Location>,
    pub locks: Arc<dyn Locks>,
    pub decisions: Arc<dyn Decisions>,
    pub file_events: Arc<dyn FileEvents>,
    pub predecessors: Arc<dyn Predecessors>,
    pub machine: Arc<dyn Machine>,
    pub setup_records: Arc<dyn Records>,

    pub sources: Registry,
    pub files: Arc<dyn Files>,
    pub listings: Arc<dyn Listings>,

    pub project_folders: Arc<dyn ProjectFolders>,
    pub opt_outs: Arc<dyn OptOuts>,
    pub histories: Arc<dyn Histories>,
    pub host: Arc<dyn Host>,
    pub worktrees: Arc<dyn Worktrees>,
    pub code_history: Arc<dyn CodeHistory>,
    pub project_databases: Arc<dyn ProjectDatabases>,

    pub objects: Arc<dyn ObjectStore>,
    pub catalogs: Arc<dyn Catalogs>,
    pub receipts: Arc<dyn Receipts>,
    pub purges: Arc<dyn PurgeRecords>,
    pub findings: Arc<dyn Findings>,
    pub file_cache: Arc<dyn FileCache>,
    pub new_revisions: Arc<dyn NewRevisions>,

    pub buckets: Arc<dyn Buckets>,
    pub key_files: Arc<dyn KeyFiles>,
    pub host_name: String,
    pub consents: Arc<dyn Consents>,
    pub replica_findings: Arc<dyn ReplicaFindings>,

    pub index: Arc<dyn IndexStore>,
    pub fallback_index: Arc<dyn IndexStore>,
    pub models: Arc<dyn Models>,
    pub notes: Arc<dyn NoteStore>,
    pub learned: Arc<dyn LearnedStore>,
}

/// The context of every subject, for one task. Only a workflow takes it whole.
#[allow(missing_docs, reason = "each field's type documents it")]
pub struct App {
    pub task: Arc<Task>,
    pub archive: Arc<Archive>,
    pub git: Arc<GitCatalogWriter>,
    pub replica: Replica,
    pub indexer: Arc<Indexer>,
    pub blamer: Arc<Blamer>,
    pub memories: Arc<Memories>,
    pub databases: Databases,
    pub tools: Tools,
    pub installer: Installer,
    pub(super) settings_file: Arc<dyn SettingsFile>,
    pub(super) predecessors: Arc<dyn Predecessors>,
    pub(super) locks: Arc<dyn Locks>,
}

impl App {
    pub(super) fn new(ports: &Ports, task: Task, collecting: Collecting) -> Self {
        let task = Arc::new(task);
        let archive = Arc::new(archive(ports, &task, collecting));
        let git = Arc::new(GitCatalogWriter {
            archive: archive.clone(),
            worktrees: ports.worktrees.clone(),
        });
        let index = ports.index.clone();
        let replica = Replica {
            task: task.clone(),
            archive: archive.clone(),
            git: git.clone(),
            notes: ports.notes.clone(),
            buckets: ports.buckets.clone(),
            key_files: ports.key_files.clone(),
            machine: task.settings.machine_name.clone().unwrap_or_else(|| ports.host_name.clone()),
            consents: ports.consents.clone(),
            findings: ports.replica_findings.clone(),
            recall_cwd: Box::new(move |key| index::cwd_of(&*index, key)),
            locks: ports.locks.clone(),
        };
        let indexer = Arc::new(Indexer {
            task: task.clone(),
            archive: archive.clone(),
            store: ports.index.clone(),
            fallback: ports.fallback_index.clone(),
            models: ports.models.clone(),
            locks: ports.locks.clone(),
        });
        let blamer =
            Arc::new(Blamer { indexer: indexer.clone(), history: ports.code_history.clone() });
        let memories = Arc::new(Memories {
            task: task.clone(),
            archive: archive.clone(),
            indexer: indexer.clone(),
            notes: ports.notes.clone(),
            learned: ports.learned.clone(),
        });
        let databases = Databases {
            task: task.clone(),
            archive: archive.clone(),
            indexer: indexer.clone(),
            store: ports.project_databases.clone(),
            worktrees: ports.worktrees.clone(),
        };
        let tools = Tools {
            host: tools::Host::Pi,
            task: task.clone(),
            archive: archive.clone(),
            indexer: indexer.clone(),
            blamer: blamer.clone(),
            memories: memories.clone(),
        };
        let installer = Installer {
            task: task.clone(),
            sources: ports.sources.clone(),
            machine: ports.machine.clone(),
            records: ports.setup_records.clone(),
            locks: ports.locks.clone(),
        };
        Self {
            task,
            archive,
            git,
            replica,
            indexer,
            blamer,
            memories,
            databases,
            tools,
            installer,
            settings_file: ports.settings_file.clone(),
            predecessors: ports.predecessors.clone(),
            locks: ports.locks.clone(),
        }
    }
}

fn archive(ports: &Ports, task: &Arc<Task>, collecting: Collecting) -> Archive {
    Archive {
        task: task.clone(),
        sources: Sources::new(
            task.clone(),
            ports.sources.clone(),
            ports.files.clone(),
            ports.listings.clone(),
            collecting,
        ),
        projects: Projects {
            task: task.clone(),
            folders: ports.project_folders.clone(),
            opt_outs: ports.opt_outs.clone(),
            histories: ports.histories.clone(),
            host: ports.host.clone(),
            known: Default::default(),
        },
        objects: Objects::new(
            task.clone(),
            ports.objects.clone(),
            ports.receipts.clone(),
            ports.findings.clone(),
        ),
        purges: Purges {
            task: task.clone(),
            records: ports.purges.clone(),
            notices: Default::default(),
            locks: ports.locks.clone(),
        },
        catalogs: ports.catalogs.clone(),
        cache: ports.file_cache.clone(),
        new_revisions: ports.new_revisions.clone(),
        decisions: ports.decisions.clone(),
        lookups: Default::default(),
    }
}
