//! The archive in a local folder, laid out as `docs/storage.md` says, and the sources' files.

mod cache;
mod catalogs;
mod decisions;
mod disk;
mod events;
mod files;
mod findings;
mod histories;
mod keyed_lines;
mod location;
mod locks;
mod log;
pub(crate) mod long_paths;
mod memories;
mod objects;
mod opt_outs;
mod outside;
mod purges;
mod receipts;
mod records;
mod settings;
mod setup;
mod shared_sync;
mod sidecars;
mod sync;
mod temp;
mod unpacked;

pub use cache::FsCache;
pub use catalogs::FsCatalogs;
pub use decisions::FsDecisions;
pub use disk::Disk;
pub use events::FsEvents;
pub use files::FsFiles;
pub(crate) use files::{open_regular, stamp};
pub use histories::FsHistories;
pub use location::FsLocation;
pub use locks::FsLocks;
pub use log::{log_path, open_log};
pub use memories::FsMemories;
pub use objects::FsObjects;
pub use opt_outs::FsOptOuts;
#[cfg(feature = "s3")]
pub(crate) use outside::create_secret_file;
pub(crate) use outside::replace_file;
pub use purges::FsPurges;
pub use receipts::FsReceipts;
pub(crate) use settings::read_small;
pub use settings::{FsSettings, expand_home, storage_root};
pub use setup::FsSetupRecords;

/// This machine's host name, without its domain.
pub fn host_name() -> String {
    let name = gethostname::gethostname();
    let name = name.to_string_lossy();
    let short = name.split('.').next().filter(|it| hoarder_domain::settings::is_machine_name(it));
    short.unwrap_or("another machine").into()
}
