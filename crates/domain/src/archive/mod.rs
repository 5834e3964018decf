//! Sessions as the archive holds them: catalogs of revisions, made of content-addressed objects.

mod catalog;
mod content;
mod file_names;
mod identity;
mod lineage;
mod revision;

pub use catalog::{BrokenRevision, Catalog};
pub use content::{Content, MAX_SEGMENT_BYTES, Segment};
pub use file_names::Precedence;
pub use identity::{CatalogKey, FileName, InvalidName, Provider, SessionId};
pub use revision::{Change, FileInfo, Revision, Sidecar, SidecarField};
