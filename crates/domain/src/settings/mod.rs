//! The user's and a project's `session-hoarder.json`, and what each may decide.

mod edit;
mod keys;
mod prices;
mod project;
mod search;
mod sources;
mod target;
mod tools;
mod values;

use std::{
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

pub use edit::Edit;
use keys::Keys;
pub use project::ProjectSettings;
pub use search::{ExtraRoot, SearchSettings};
pub use sources::Sources;
pub use target::TargetDraft;
pub use tools::ToolGroup;
pub use values::Assignment;

use crate::{prices::Prices, replica::Target};

/// The largest settings file that is read.
pub const MAX_FILE_BYTES: u64 = 1_000_000;

/// The user's own settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The file that they are read from, which need not exist.
    pub file: PathBuf,
    /// The master switch, which is also off if it cannot be understood. No project can turn it on.
    pub enabled: bool,
    /// The sources whose sessions are archived.
    pub sources: Sources,
    /// When checkpoints happen.
    pub timings: Timings,
    /// The size above which a download is confirmed first.
    pub retrieval_confirmation_bytes: u64,
    /// The archive's folder as the user wrote it, if not the default.
    pub storage_root: Option<String>,
    /// The bucket, if a valid one is configured.
    pub target: Option<Target>,
    /// What the file says about the bucket, even if that is not valid.
    pub written_target: TargetDraft,
    /// The mistyped or misplaced keys that leave the bucket in doubt. They are among `problems`.
    pub stray_target_keys: Vec<Problem>,
    /// Whether `storageTarget` selects that bucket.
    pub s3_selected: bool,
    /// Whether a sync and the background work bring in what other machines have uploaded.
    pub auto_pull: bool,
    /// What other machines call this one, if not its host name.
    pub machine_name: Option<String>,
    /// Whether each project gets a database in pi-archive's layout, kept current.
    pub project_database: bool,
    /// The groups of tools that the agent is not given.
    pub disabled_tools: Vec<ToolGroup>,
    /// The list prices of models, with the user's own.
    pub prices: Prices,
    /// What the separate file of search settings says.
    pub search: SearchSettings,
    /// What is wrong in the file.
    pub problems: Vec<Problem>,
}

/// When checkpoints happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timings {
    /// The quiet time that gathers changes into one checkpoint.
    pub debounce: Duration,
    /// The time that the last checkpoint may take.
    pub shutdown_timeout: Duration,
}

impl Default for Timings {
    fn default() -> Self {
        Self { debounce: Duration::from_secs(30), shutdown_timeout: Duration::from_secs(3) }
    }
}

impl Settings {
    /// Reads the text of `file`, or returns the defaults if there is none.
    ///
    /// Fails only if the archive's folder cannot be determined. Other faults are in `problems`.
    pub fn parse(file: &Path, text: Option<&[u8]>) -> Result<Self, Problem> {
        let mut keys = Keys::parse(file, text)?;
        let storage_root = keys.text("storageRoot", "a path", is_path);
        keys.take_misspelled("storageRoot");
        if let Some(problem) = keys.problems.pop() {
            return Err(problem);
        }
        let enabled = keys.enabled().unwrap_or(false);
        let sources = Sources::take(&mut keys);
        let usual = Timings::default();
        let timings = Timings {
            debounce: keys.millis("debounceMs").unwrap_or(usual.debounce),
            shutdown_timeout: keys.millis("shutdownTimeoutMs").unwrap_or(usual.shutdown_timeout),
        };
        let retrieval_confirmation_bytes =
            match keys.values.contains_key("retrievalConfirmationBytes") {
                true => keys.count("retrievalConfirmationBytes").unwrap_or(0),
                false => 104_857_600,
            };
        let auto_pull =
            !keys.values.contains_key("autoPull") || keys.flag("autoPull").unwrap_or(false);
        let machine_name = keys.text("machineName", "1-64 printable characters", is_machine_name);
        let project_database = keys.flag("projectDatabase").unwrap_or(false);
        keys.refuse("gitCatalogEnabled", Effect::Ignored, "applies only in a project's settings");
        let disabled_tools = tools::disabled(&mut keys);
        let prices = prices::take(&mut keys);
        let written_target = target::as_written(&keys);
        let stray_target_keys = target::take_strays(&mut keys);
        let (target, s3_selected) = target::read(&mut keys);
        let target = target.filter(|_| stray_target_keys.is_empty());
        let s3_selected = s3_selected && target.is_some();
        Ok(Self {
            file: file.to_owned(),
            enabled,
            sources,
            timings,
            retrieval_confirmation_bytes,
            storage_root,
            target,
            written_target,
            stray_target_keys,
            s3_selected,
            auto_pull,
            machine_name,
            project_database,
            disabled_tools,
            prices,
            search: SearchSettings::default(),
            problems: keys.finish(),
        })
    }

    /// The bucket, if uploads to it are on.
    pub fn selected_target(&self) -> Option<&Target> {
        self.target.as_ref().filter(|_| self.s3_selected)
    }
}

/// Whether `name` is fit to be shown as a machine's name.
pub fn is_machine_name(name: &str) -> bool {
    (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control)
}

/// Whether `text` is a path that does not start in another user's home.
fn is_path(text: &str) -> bool {
    let other_home = text.starts_with('~') && text != "~" && !text.starts_with("~/");
    !text.trim().is_empty() && !text.contains('\0') && !other_home
}

/// A fault in a settings file. It never quotes a value, which could be a secret.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The file.
    pub file: PathBuf,
    /// What is wrong, naming the key if one is at fault.
    pub message: String,
    /// What follows from it.
    pub effect: Effect,
}

/// What follows from a fault in the settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing is archived where the file applies.
    StopsCollection,
    /// Sessions are archived but not uploaded.
    StopsUploads,
    /// The agent is given none of Hoarder's tools.
    DisablesTools,
    /// The key is ignored.
    Ignored,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.display(), self.message)?;
        f.write_str(match self.effect {
            Effect::StopsCollection => "",
            Effect::StopsUploads => ", so nothing is uploaded",
            Effect::DisablesTools => ", so the agent gets none of Hoarder's tools",
            Effect::Ignored => " and is ignored",
        })
    }
}
