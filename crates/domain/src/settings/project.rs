//! A project's `.pi/session-hoarder.json`.

use std::{ops::RangeInclusive, path::Path, time::Duration};

use super::{Effect, Problem, Timings, keys::Keys};

/// A project cannot make checkpoints run constantly, or delay them for long.
const PROJECT_DEBOUNCE: RangeInclusive<Duration> =
    Duration::from_secs(1)..=Duration::from_secs(300);
/// A project can neither skip the last checkpoint nor keep the agent from exiting.
const PROJECT_SHUTDOWN: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(30);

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
            Err(problem) => return Self::unreadable(problem, may_opt_out(text)),
        };
        // Whoever wrote one of these wanted the data elsewhere, so it must not be archived here.
        for key in ["storageRoot", "storageTarget", "s3", "retrievalConfirmationBytes"] {
            keys.refuse(key, Effect::StopsCollection, "can be set only in the global settings");
        }
        let enabled = keys.enabled();
        for key in ["prices", "projectDatabase", "sources"] {
            keys.refuse(key, Effect::Ignored, "applies only in the global settings");
        }
        Self {
            opted_out: enabled == Some(false),
            doubtful: enabled.is_none(),
            git_catalog: keys.flag("gitCatalogEnabled"),
            debounce: keys.millis("debounceMs"),
            shutdown_timeout: keys.millis("shutdownTimeoutMs"),
            problems: keys.finish(),
        }
    }

    /// The settings for a file that cannot be used because of `problem`.
    pub fn unreadable(problem: Problem, doubtful: bool) -> Self {
        Self { doubtful, problems: vec![problem], ..Self::default() }
    }

    /// Only the opt-out, and the faults that may hide one.
    pub fn only_opt_out(&self) -> Self {
        let problems = if self.doubtful { self.problems.clone() } else { Vec::new() };
        Self { opted_out: self.opted_out, doubtful: self.doubtful, problems, ..Self::default() }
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

/// Whether a file that is not JSON may have been meant as an opt-out. In UTF-16, as PowerShell
/// writes it, a zero follows each letter.
fn may_opt_out(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text).to_lowercase().replace('\0', "");
    text.trim() == "false"
        || text.contains("disabl")
        || text.replace("catalogenabled", "").contains("enabl")
}
