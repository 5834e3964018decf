//! The stored formats of the tools that Hoarder replaces. Only `format` uses this module, for
//! records whose version predates Hoarder.

pub mod pi_session_hoarder;
