//! The archive's copy in an S3 bucket: the layout of its keys, and what is known to be uploaded.

mod layout;
mod receipt;
mod record;
mod target;

pub use layout::{Layout, NameKey};
pub use receipt::{Ledger, Publication, Receipt, RemoteObject};
pub use record::{MAX_ADOPTED_BYTES, MAX_RECORD_BYTES, Record};
pub use target::{Location, Target};
