//! The user's and a project's `session-hoarder.json`, and what each may decide.

mod edit;
mod keys;
mod search;
mod sources;
mod target;
mod values;

use std::{
    fmt,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

pub use edit::Edit;
use keys::Keys;
pub use search::{ExtraRoot, SearchSettings};
pub use sources::Sources;
pub use target::TargetDraft;
pub use values::Assignment;

use crate::replica::Target;

/// The largest settings file that is read.
pub const MAX_FILE_BYTES: u64 = 1_000_000;

/// A project can neither make checkpoints spin nor put them off for long.
const PROJECT_DEBOUNCE: RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(300);
/// A project can neither skip the last checkpoint nor keep the agent from exiting.
const PROJECT_SHUTDOWN: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(30);

/// The user's own settings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The file that they are read from, which need not exist.
    pub file: PathBuf,
    /// The master switch. No project can turn it back on.
    pub enabled: bool,
    /// The agents whose sessions are collected.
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
    /// Whether each project gets a database in pi-archive's layout, kept current.
    pub project_database: bool,
    /// The groups of tools that the agent is not given.
    pub disabled_tools: Vec<ToolGroup>,
    /// What the separate file of search settings says.
    pub search: SearchSettings,
    /// What is wrong in the file.
    pub problems: Vec<Problem>,
}

/// Tools for the agent that are switched off together. Each costs context on every request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ToolGroup {
    /// Those that search across sessions.
    Search,
    /// Those that search and read within one session.
    History,
    /// The one that lists and deletes sessions.
    Sessions,
    /// The one that compacts the session.
    Compaction,
    /// Those that recall, store and forget memories.
    Memory,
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
    /// Reads the text of `file`, or gives the defaults if there is none.
    ///
    /// Fails only when the archive's place cannot be told. Other faults are in `problems`.
    pub fn parse(file: &Path, text: Option<&[u8]>) -> Result<Self, Problem> {
        let mut keys = Keys::parse(file, text)?;
        let storage_root = keys.text("storageRoot", "a path", |path| {
            let other_home = path.starts_with('~') && path != "~" && !path.starts_with("~/");
            !path.trim().is_empty() && !path.contains('\0') && !other_home
        });
        if let Some(problem) = keys.problems.pop() {
            return Err(problem);
        }
        let enabled = keys.flag("enabled").unwrap_or(true);
        let sources = keys.take("sources", Sources::RULE, Sources::read).unwrap_or_default();
        let usual = Timings::default();
        let timings = Timings {
            debounce: keys.millis("debounceMs").unwrap_or(usual.debounce),
            shutdown_timeout: keys.millis("shutdownTimeoutMs").unwrap_or(usual.shutdown_timeout),
        };
        let retrieval_confirmation_bytes =
            keys.count("retrievalConfirmationBytes").unwrap_or(104_857_600);
        let project_database = keys.flag("projectDatabase").unwrap_or(false);
        keys.refuse("gitCatalogEnabled", Effect::Ignored, "counts only in a project's settings");
        keys.effect = Effect::Ignored;
        let groups = r#"a list of "search", "history", "sessions", "compaction" and "memory""#;
        let disabled_tools = keys
            .take("disabledTools", groups, |it| serde_json::from_value(it).ok())
            .unwrap_or_default();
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
            project_database,
            disabled_tools,
            search: SearchSettings::default(),
            problems: keys.finish(),
        })
    }

    /// The bucket, if uploads to it are on.
    pub fn selected_target(&self) -> Option<&Target> {
        self.target.as_ref().filter(|_| self.s3_selected)
    }
}

/// The settings in one folder of a project.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProjectSettings {
    /// The project says `enabled: false`.
    pub opted_out: bool,
    /// The file has a fault, and may have been meant to say `enabled: false`.
    pub doubtful: bool,
    /// Whether it asks for catalogs in the worktree.
    pub git_catalog: Option<bool>,
    debounce: Option<Duration>,
    shutdown_timeout: Option<Duration>,
    /// What is wrong in the file.
    pub problems: Vec<Problem>,
}

impl ProjectSettings {
    /// Reads the text of `file`.
    pub fn parse(file: &Path, text: &[u8]) -> Self {
        let mut keys = match Keys::parse(file, Some(text)) {
            Ok(keys) => keys,
            Err(problem) => {
                let doubtful = text.windows(7).any(|word| word == b"enabled");
                return Self { doubtful, ..Self::unreadable(problem) };
            }
        };
        // Whoever wrote one of these wanted the data elsewhere, so carrying on could betray them.
        for key in ["storageRoot", "storageTarget", "s3", "retrievalConfirmationBytes"] {
            keys.refuse(key, Effect::StopsCollection, "can be set only in the global settings");
        }
        let (given, enabled) = (keys.values.contains_key("enabled"), keys.flag("enabled"));
        for key in ["projectDatabase", "sources"] {
            keys.refuse(key, Effect::Ignored, "counts only in the global settings");
        }
        Self {
            opted_out: enabled == Some(false),
            doubtful: given && enabled.is_none(),
            git_catalog: keys.flag("gitCatalogEnabled"),
            debounce: keys.millis("debounceMs"),
            shutdown_timeout: keys.millis("shutdownTimeoutMs"),
            problems: keys.finish(),
        }
    }

    /// The settings of a file that says nothing because of `problem`.
    pub fn unreadable(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    /// `timings` with this project's values in their place, clamped.
    pub fn adjust(&self, timings: Timings) -> Timings {
        let clamped = |own: Option<Duration>, range: RangeInclusive<Duration>| {
            own.map(|own| own.clamp(*range.start(), *range.end()))
        };
        Timings {
            debounce: clamped(self.debounce, PROJECT_DEBOUNCE).unwrap_or(timings.debounce),
            shutdown_timeout: clamped(self.shutdown_timeout, PROJECT_SHUTDOWN)
                .unwrap_or(timings.shutdown_timeout),
        }
    }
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
    /// The key is passed over.
    Ignored,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file.display(), self.message)?;
        f.write_str(match self.effect {
            Effect::StopsCollection => "",
            Effect::StopsUploads => ", so nothing is uploaded",
            Effect::Ignored => " and is ignored",
        })
    }
}
