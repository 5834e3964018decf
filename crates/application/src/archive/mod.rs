//! The local archive: saving sessions, finding them, proving them intact and bringing them back.

pub mod objects;
pub mod ports;

mod checkpoint;
mod import;
mod input;
mod policy;
mod repair;
mod restore;
mod run;
mod sessions;
mod status;
mod verify;

use std::sync::Arc;

pub use checkpoint::{Checkpoint, Outcome, Saved, Skip, Warning, checkpoint};
use hoarder_domain::settings::Settings;
pub use import::{Import, ImportOptions, import};
pub use policy::Policy;
use ports::{Agent, Catalogs, Files, Notes, ObjectStore, OptOuts, Projects};
pub use repair::repair;
pub use restore::{
    Gap, Placement, Restoration, RestoreOptions, Restored, cat, restore, restore_all,
};
pub use run::Run;
pub use sessions::{Listing, Notice, SessionFilter, SessionSummary, find, list};
pub use status::{Status, status};
pub use verify::{Affected, Damage, Verification, verify};

use crate::replica::Receipts;

/// The settings and the ports that the use cases work through.
#[derive(Clone)]
#[allow(missing_docs, reason = "each field's type documents it")]
pub struct Archive {
    pub settings: Settings,
    pub objects: Arc<dyn ObjectStore>,
    pub catalogs: Arc<dyn Catalogs>,
    pub receipts: Arc<dyn Receipts>,
    pub notes: Arc<dyn Notes>,
    pub opt_outs: Arc<dyn OptOuts>,
    pub files: Arc<dyn Files>,
    pub projects: Arc<dyn Projects>,
    pub agent: Arc<dyn Agent>,
}
