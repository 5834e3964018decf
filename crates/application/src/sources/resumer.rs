//! How a source's own program continues a session.

use std::path::Path;

/// The commands that resume a session, and what else a restore must allow for.
pub trait Resumer: Send + Sync {
    /// The program and arguments that, in its working folder, resume the session `id` in `file`.
    /// A session that cannot be resumed has none.
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>>;

    /// The program and arguments that start a new interactive session with `prompt`, if it has any.
    fn start_command(&self, _prompt: &str) -> Option<Vec<String>> {
        None
    }

    /// The command that has to run before the session `id` in `file` can be resumed.
    fn before_resume(&self, _id: &str, _file: &Path) -> Option<Vec<String>> {
        None
    }

    /// The command that makes the agent delete the session `id`: its files and the agent's records.
    fn delete_command(&self, _id: &str) -> Option<Vec<String>> {
        None
    }

    /// What a restore and a resume have to allow for.
    fn habits(&self) -> Habits {
        Habits::default()
    }
}

/// How an agent treats the sessions that it finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Habits {
    /// The agent resumes a file by its path, so the file can have any name.
    pub opens_any_file: bool,
    /// The agent deletes files that have not been written for some weeks.
    pub deletes_old_files: bool,
    /// The agent deletes sessions whose last turn is some weeks old, whatever their files' times.
    pub expires_sessions: bool,
    /// A line can move a session to another working folder.
    pub moves_sessions: bool,
    /// Where a resumed session works.
    pub works_in: WorksIn,
}

/// Where a resumed session works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WorksIn {
    /// The folder that the agent is started in.
    #[default]
    StartFolder,
    /// The folder that follows this option.
    Option(&'static str),
    /// The folder in the session's header. If that is gone, the agent offers its start folder.
    HeaderFolder,
}
