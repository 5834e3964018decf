//! The local archive: saving, finding, verifying and restoring sessions.

pub mod objects;
pub mod ports;

mod ancestors;
mod checkpoint;
mod context;
mod copies;
mod damage;
mod delete;
pub(crate) mod discover;
pub(crate) mod error;
mod examine;
mod failures;
mod filter;
mod find;
mod input;
mod purged;
mod repair;
mod restore;
mod resume;
mod scrub;
mod sessions;
pub mod shell;
mod small_sidecars;
mod strays;
mod verify;

pub use checkpoint::{Checkpoint, Outcome, Saved, Skip, Warning, checkpoint};
pub use context::Archive;
pub use copies::{Copies, copies};
pub use damage::KnownDamage;
pub use delete::delete;
pub use error::{ArchiveError, Candidate};
pub use filter::SessionFilter;
pub use find::find;
pub(crate) use find::{is_named, unique_name};
pub use ports::Risk;
pub use restore::{
    Advice, Gap, Placement, Restoration, RestoreOptions, Restored, cat, lost, restore, restore_all,
};
pub use resume::{
    Resume, ResumePlan, Resumption, plan_resume, resume, resume_in_place, resumption,
};
pub use sessions::{Listing, Notice, SessionSummary, is_empty, list};
pub(crate) use small_sidecars::working_folder;
pub use verify::{Affected, BucketAudit, Damage, Verification, damage_in, verify};
pub(crate) use {
    ancestors::{Ancestor, Ancestry},
    checkpoint::{checkpoint_named, file_state, is_unchanged_in, skip_reason},
    damage::REPAIR,
    discover::{collect, usual_folders},
    examine::{Examination, known_damage},
    input::Input,
    objects::{Objects, suspect_digest},
    purged::Purges,
    repair::{repair, repair_sessions},
    restore::{checkpoint_live_files, choose, put::sidecar_folder, write::match_file},
    resume::folder_here,
    scrub::scrub,
    sessions::{filed_under, list_only, list_visiting, stored_header},
    verify::{check_unnamed, lost_catalogs, verify_session},
};
