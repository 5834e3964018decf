//! Use cases that span several subjects, and the wiring of the subjects' contexts.

pub mod ports;

mod app;
mod catch_up;
mod checkpoint;
mod embed;
pub(crate) mod error;
mod follow;
mod health;
mod import;
mod jobs;
mod lost_sidecars;
mod pull;
mod purge;
mod select_bucket;
mod serve_tools;
mod sources;
mod status;
mod verify;
mod watch;

pub use app::{App, Ports};
pub use checkpoint::checkpoint;
pub use error::WorkflowError;
pub use follow::{Following, Level, LiveEvent, LiveSession, LiveState, LiveStatus, Sweep};
pub use import::{Import, ImportOptions, import};
pub use jobs::Jobs;
pub use lost_sidecars::lost_sidecars;
pub use pull::{pull, purged_elsewhere, receive};
pub use purge::{Purge, PurgePreview, Remains, preview_purge, purge, purge_remote, unblock};
pub use select_bucket::{Agreement, Dialog, Setup, SetupOptions, select_local, set_up};
pub use serve_tools::ToolServer;
pub use sources::{SourceStatus, set_sources, sources, switch_sources};
pub use status::{Status, status};
pub use verify::{repair, verify, verify_with_bucket};
pub use watch::{WatchEvent, watch};
