//! The archive in a local folder, laid out as `docs/storage.md` says, and the files of agents.

mod catalogs;
mod decisions;
mod disk;
mod events;
mod files;
mod findings;
mod location;
mod memories;
mod notes;
mod objects;
mod opt_outs;
mod outside;
mod purges;
mod receipts;
mod settings;
mod sidecars;
mod sync;
mod temp;
mod turns;

pub use catalogs::FsCatalogs;
pub use decisions::FsDecisions;
pub use disk::Disk;
pub use events::FsEvents;
pub use files::FsFiles;
pub(crate) use files::open_regular;
pub use location::FsLocation;
pub use memories::FsMemories;
pub use notes::FsNotes;
pub use objects::FsObjects;
pub use opt_outs::FsOptOuts;
pub(crate) use outside::replace_file;
pub use purges::FsPurges;
pub use receipts::FsReceipts;
pub(crate) use settings::read_small;
pub use settings::{FsSettings, expand_home, storage_root};
pub use turns::FsTurns;
