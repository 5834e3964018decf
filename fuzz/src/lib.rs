//! What the fuzz targets share. `scripts/fuzz` runs them.

pub mod json;
pub mod secret;
pub mod session;
pub mod sources;
