//! What the archive needs from the world.
//!
//! [`ObjectStore`], [`Catalogs`] and [`UnitOfWork`] hold the archive itself, and you can supply your
//! own. The crate `hoarder-test-contracts` checks that an adapter keeps their promises.

mod agent;
mod catalogs;
mod decisions;
mod files;
mod host;
mod location;
mod notes;
mod objects;
mod projects;
mod purges;
mod settings;
mod turns;

pub use agent::{Agent, Base, Habits, Header, Recognition, SessionFolder, SidecarRef, WorksIn};
pub(crate) use agent::{Captures, MAX_LINE_BYTES};
pub use catalogs::{Catalogs, Flaw, Inspection, UnitOfWork};
pub use decisions::{Consent, Decision, Decisions};
pub use files::{Files, NewFile, Refusal, SourceFile, Stamp};
pub use host::{Host, ReplacedTool};
pub use location::Location;
pub use notes::{Archived, Failure, Notes, Scan, SourceNote};
pub use objects::{Draft, ObjectStore};
pub use projects::{Checkouts, OptOut, OptOuts, Projects};
pub use purges::{Beginning, BucketKey, PurgeRecord, Purges};
pub use settings::SettingsFile;
pub use turns::Turns;
pub(crate) use turns::Unshared;
