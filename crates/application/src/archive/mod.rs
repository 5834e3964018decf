//! The local archive: saving sessions, finding them, proving them intact and bringing them back.

pub mod objects;
pub mod ports;

mod agents;
mod ancestors;
mod checkpoint;
mod copies;
mod delete;
mod discover;
mod failures;
mod find;
mod import;
mod input;
mod job;
mod memo;
mod opt_outs;
mod policy;
mod purge;
mod repair;
mod restore;
mod resume;
mod run;
mod sessions;
mod shell;
mod sources;
mod status;
mod strays;
mod suspects;
mod verify;
mod whereabouts;

use std::sync::Arc;

pub use agents::Agents;
pub use checkpoint::{Checkpoint, Outcome, Saved, Skip, Warning, checkpoint, checkpoint_named};
pub use copies::{Copies, copies};
pub use delete::delete;
pub use find::find;
pub use import::{Import, ImportOptions, import};
pub use job::Job;
use ports::{
    Catalogs, Decisions, Files, Host, Location, Notes, ObjectStore, OptOuts, Projects, Purges,
    SettingsFile, Turns,
};
pub use purge::{Purge, PurgePreview, Remains, preview_purge, purge, unblock};
pub use restore::{
    Advice, Gap, Placement, Restoration, RestoreOptions, Restored, cat, lost, restore, restore_all,
};
pub use resume::{
    Resume, ResumePlan, Resumption, plan_resume, resume, resume_in_place, resumption,
};
pub use run::Run;
pub use sessions::{Listing, Notice, SessionFilter, SessionSummary, list};
pub use sources::{SourceStatus, set_sources, sources, switch_sources};
pub use status::{Status, status};
pub use verify::{Affected, Damage, Verification, verify};
pub(crate) use {
    ancestors::{Ancestor, Ancestry},
    discover::{collect, usual_folders},
    import::import_except,
    input::Input,
    policy::Policy,
    repair::{mend_all, repair},
    restore::choose,
    sessions::{project_ids, stored_header},
    suspects::suspect_name,
    verify::{check_unnamed, damage_in, faults_of, lost_catalogs},
};

use crate::{
    health::ports::Findings,
    index::ports::Index,
    memory::ports::Memories,
    project::ports::ProjectDatabases,
    replica::{Buckets, Receipts},
    watch::FileEvents,
    worktree::Worktrees,
};

/// The ports that the use cases work through.
#[derive(Clone)]
#[allow(missing_docs, reason = "each field's type documents it")]
pub struct Archive {
    pub settings_file: Arc<dyn SettingsFile>,
    pub location: Arc<dyn Location>,
    pub objects: Arc<dyn ObjectStore>,
    pub catalogs: Arc<dyn Catalogs>,
    pub receipts: Arc<dyn Receipts>,
    pub buckets: Arc<dyn Buckets>,
    pub index: Arc<dyn Index>,
    /// Stands in for `index` while that is unusable and its disk cannot be written.
    pub spare_index: Arc<dyn Index>,
    pub memories: Arc<dyn Memories>,
    pub project_databases: Arc<dyn ProjectDatabases>,
    pub notes: Arc<dyn Notes>,
    pub findings: Arc<dyn Findings>,
    pub opt_outs: Arc<dyn OptOuts>,
    pub decisions: Arc<dyn Decisions>,
    pub purges: Arc<dyn Purges>,
    pub turns: Arc<dyn Turns>,
    pub worktrees: Arc<dyn Worktrees>,
    pub files: Arc<dyn Files>,
    pub file_events: Arc<dyn FileEvents>,
    pub projects: Arc<dyn Projects>,
    pub agents: Agents,
    pub host: Arc<dyn Host>,
}
