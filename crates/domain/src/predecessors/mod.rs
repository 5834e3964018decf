//! The stored formats of the tools that Hoarder replaces. Only `format` calls them, for a record
//! whose version is from before Hoarder.

pub mod pi_session_hoarder;
