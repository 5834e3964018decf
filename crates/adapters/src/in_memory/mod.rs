//! An archive that lives in memory, for tests and for examples of the ports.

mod catalogs;
mod objects;

pub use catalogs::MemoryCatalogs;
pub use objects::MemoryObjects;
