//! Databases in pi-archive's layout: the one that we write in a project, and those that we import.

pub mod ports;

mod adopt;
mod collected;
mod write;

pub(crate) use collected::{is_collected, is_session_collected};
pub use write::{ProjectReport, keep_current_inside_agent, write};
pub(crate) use {
    adopt::adopt,
    write::{keep_current, root_of},
};
