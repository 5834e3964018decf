//! Registers the MCP server in the agents and the watcher with a service manager, and undoes that.
//!
//! Both are a [`Registration`](ports::Registration): one entry in a file of another program. Each
//! entry that Hoarder writes has a [`Record`](ports::Record), and an entry that differs from its
//! record belongs to the user.

pub mod ports;

mod connect;
mod connections;
pub(crate) mod error;
mod step;
mod undo;

use std::sync::Arc;

pub use connect::{ConnectOptions, connect, plan_connect};
pub(crate) use connections::connections;
pub use connections::{Connection, ConnectionState};
pub use error::SetupError;
use ports::{Machine, Records};
pub use step::{SetupAction, SetupStep};
pub use undo::{disconnect, plan_disconnect};

use crate::{Locks, Task, sources::Registry};

/// The lock that keeps two setups from changing the same records.
const LOCK: &str = "setup";

/// The ports that setup uses.
pub struct Installer {
    pub(crate) task: Arc<Task>,
    pub(crate) sources: Registry,
    pub(crate) machine: Arc<dyn Machine>,
    pub(crate) records: Arc<dyn Records>,
    pub(crate) locks: Arc<dyn Locks>,
}
