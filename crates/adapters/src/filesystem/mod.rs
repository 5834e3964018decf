//! The archive in a local folder, laid out as `docs/storage.md` says, and the files of agents.

mod catalogs;
mod disk;
mod files;
mod notes;
mod objects;
mod opt_outs;
mod receipts;
mod restored;
mod settings;
mod sidecars;
mod temp;

pub use catalogs::FsCatalogs;
pub use disk::Disk;
pub use files::FsFiles;
pub use notes::FsNotes;
pub use objects::FsObjects;
pub use opt_outs::FsOptOuts;
pub use receipts::FsReceipts;
pub(crate) use settings::read_small;
pub use settings::{expand_home, read_settings, storage_root};
