//! The ports of setup.

use std::path::{Path, PathBuf};

use hoarder_domain::archive::Provider;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Cancel, Result,
    sources::{Launch, McpSettings},
};

/// The other programs on this machine.
pub trait Machine: Send + Sync {
    /// How they should start the `hoarder` command at `program`.
    fn launch(&self, program: &Path) -> Result<Launch>;

    /// The MCP server's entry in an agent's settings. `file` replaces the file that is in use.
    fn agent(&self, settings: McpSettings, file: Option<&Path>) -> Box<dyn Registration>;

    /// The watcher's service. `file` replaces its usual file.
    fn service(&self, manager: ServiceManager, file: Option<&Path>) -> Box<dyn Registration>;

    /// Whether anything is at `path`.
    fn exists(&self, path: &Path) -> bool;

    /// Removes `path` if it is an empty folder.
    fn remove_if_empty(&self, path: &Path);
}

/// Hoarder's entry in a file of another program.
pub trait Registration {
    /// The file that has the entry, or would get it.
    fn file(&self) -> &Path;

    /// Whether the other program is here. Only this and the two changes may start a process.
    fn is_available(&self, cancel: &Cancel) -> bool;

    /// The entry as it is now.
    fn read(&self) -> Result<Option<Value>>;

    /// Whether the file has the table that the entry goes in.
    fn has_table(&self) -> bool;

    /// What [`read`](Self::read) gives after [`write`](Self::write).
    fn entry(&self, launch: &Launch) -> Value;

    /// The other program's command that `write` would run.
    fn command(&self, launch: &Launch) -> Option<String>;

    /// How the user can do what `write` does, starting with a verb in lower case.
    fn instructions(&self, launch: &Launch) -> String;

    /// Adds or replaces the entry, and puts it into effect.
    fn write(&self, launch: &Launch, cancel: &Cancel) -> Result<()>;

    /// Removes the entry if it is there. The table and the file go too, if `added` has them and
    /// nothing else is in them.
    fn remove(&self, added: &Added, cancel: &Cancel) -> Result<()>;
}

/// What setup has added, stored durably with the user's other decisions.
pub trait Records: Send + Sync {
    /// The record of the entry in `file`.
    fn of(&self, file: &Path) -> Result<Option<Record>>;

    /// Every record, or the reason why it cannot be read.
    fn all(&self) -> Result<Vec<Result<Record>>>;

    /// Adds or replaces a record.
    fn save(&self, record: &Record) -> Result<()>;

    /// Removes the record of the entry in `file`.
    fn forget(&self, file: &Path) -> Result<()>;
}

/// One entry that setup wrote. It is saved before the entry, so that a crash leaves none unknown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The file that has the entry.
    #[serde(rename = "about")]
    pub file: PathBuf,
    pub(super) owner: Owner,
    /// The `hoarder` command that the entry starts.
    pub(super) program: PathBuf,
    pub(super) entry: Value,
    /// The earlier entry of ours that an unfinished update may have left in place.
    pub(super) previous: Option<Value>,
    pub(super) finished: bool,
    pub(super) added: Added,
}

impl Record {
    pub(super) fn wrote(&self, entry: &Value) -> bool {
        self.entry == *entry || self.previous.as_ref() == Some(entry)
    }
}

/// What had to be created around an entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Added {
    /// The table of servers.
    pub table: bool,
    /// The file.
    pub file: bool,
    pub(super) folders: Vec<PathBuf>,
}

/// The program whose file has an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Owner {
    Agent(Provider),
    Service(ServiceManager),
}

/// A program that can keep the watcher running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ServiceManager {
    /// The user's instance of systemd.
    Systemd,
    /// The launchd of macOS.
    Launchd,
}

impl ServiceManager {
    pub(super) const ALL: [Self; 2] = [Self::Systemd, Self::Launchd];
}
