//! Copies of the archive in an S3 bucket: where things go in it, and what is known to be there.

mod receipt;
mod record;
mod target;

pub use receipt::{Ledger, Publication, Receipt, RemoteObject};
pub use record::{MAX_ADOPTED_BYTES, MAX_RECORD_BYTES, Record};
pub use target::{Location, Target};
