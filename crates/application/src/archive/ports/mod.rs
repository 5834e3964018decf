//! The archive's ports: the traits through which it does I/O.
//!
//! [`ObjectStore`], [`Catalogs`] and [`UnitOfWork`] hold the archive itself, and you can supply your
//! own. The crate `hoarder-test-contracts` checks that an adapter keeps their promises.

mod cache;
mod catalogs;
mod findings;
mod objects;
mod purges;
mod receipts;

pub use cache::{Archived, CachedFile, Failure, FileCache, NewRevisions, Origins, Scan};
pub use catalogs::{Catalogs, Flaw, Inspection, UnitOfWork};
pub use findings::{Coverage, Findings, KeyAtRisk, Risk};
pub use objects::{Draft, ObjectStore};
pub use purges::{Beginning, BucketKey, KnownNotice, PurgeNotice, PurgeRecord, PurgeRecords};
pub use receipts::Receipts;
