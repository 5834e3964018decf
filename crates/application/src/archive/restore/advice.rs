//! What the user has to know, or do, before resuming a restored session.

use std::{fmt, path::PathBuf};

/// Advice about a restored session. In each variant, `name` is the session's id, quoted for a
/// shell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Advice {
    /// The working `folder` is not on this machine, and no clone of its repository is known.
    NoFolder { name: String, folder: String },
    /// The local file, `own`, is another version and was kept. `revision` is in `copy`.
    Diverged { name: String, revision: u32, own: PathBuf, copy: PathBuf, opens_copy: bool },
    /// `revision` is the latest revision of a version other than the one being resumed.
    OtherVersion { name: String, revision: u32 },
    /// Another file of the session is still at its old path, `left`.
    OldFile { left: PathBuf, is_archived: bool },
    /// The agent wants this command run first.
    RunFirst { command: String },
    /// The agent's own records point to an earlier file of the session until `command` is run.
    OlderFileRegistered { name: String, agent: &'static str, command: String },
    /// An ancestor, the earlier file with this id, is neither archived nor on this machine.
    MissingAncestor { file_id: String },
    /// The session continues this `revision` of session `name`, but the local file differs.
    AncestorDiffers { name: String, revision: u32, own: PathBuf },
    /// The agent works in the header's `folder` for as long as that exists.
    KeepsFolder { agent: &'static str, folder: String },
    /// Unless given a folder, the agent resumes in the last turn's, which may be another machine's.
    NeedsFolder { name: String, agent: &'static str },
    /// The agent deletes an old session as it starts, unless it is started on that session.
    Expires { name: String, agent: &'static str },
    /// The agent will find the session's folder gone, and offer to use `folder`.
    AsksForFolder { agent: &'static str, folder: PathBuf },
}

impl Advice {
    /// Whether the session cannot be resumed until the user acts on this advice.
    pub fn prevents_resuming(&self) -> bool {
        matches!(
            self,
            Self::MissingAncestor { .. }
                | Self::AncestorDiffers { .. }
                | Self::OlderFileRegistered { .. }
        )
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFolder { name, folder } => write!(
                f,
                "its folder {folder:.300} is not on this machine, so its agent will not list it. \
                 `hoarder resume {name} --cwd DIR` resumes it in DIR, and `hoarder restore {name} \
                 --cwd DIR` restores it for use in DIR"
            ),
            Self::Diverged { name, revision, own, copy, opens_copy } => {
                let (own, copy) = (own.display(), copy.display());
                write!(
                    f,
                    "the file here differs from revision {revision}, perhaps because the session \
                     was continued on two machines. Both are kept: yours is {own}, and that \
                     revision is {copy}. "
                )?;
                match opens_copy {
                    true => f.write_str("The agent can open either file by its path. `hoarder resume` uses the one that was written last"),
                    false => write!(
                        f,
                        "The agent resumes your file. To resume the other, run `hoarder import`, \
                         delete yours, and run `hoarder restore {name} --revision {revision}`"
                    ),
                }
            }
            Self::OtherVersion { name, revision } => write!(
                f,
                "this session was also continued elsewhere. \
                 `hoarder restore {name} --revision {revision}` gets that version"
            ),
            Self::OldFile { left, is_archived } => {
                write!(f, "another file of this session is still at {}. ", left.display())?;
                f.write_str(match is_archived {
                    true => "That file is archived, so you can delete it",
                    false => "Keep that file, because it has lines that are not archived",
                })
            }
            Self::RunFirst { command } => write!(f, "run `{command}` before you resume it"),
            Self::OlderFileRegistered { name, agent, command } => write!(
                f,
                "a prompt was edited on another machine, and {agent} here still uses the version \
                 from before the edit. Run `hoarder import`, `{command}` and then `hoarder resume \
                 {name}`"
            ),
            Self::MissingAncestor { file_id } => write!(
                f,
                "it cannot be resumed without its earlier turns in {file_id}, which the archive \
                 lacks. Unless you purged them, run `hoarder sync` on the machine that has them, and \
                 `hoarder pull` here"
            ),
            Self::AncestorDiffers { name, revision, own } => write!(
                f,
                "it continues a version of session {name} that differs from the one here. To \
                 switch versions, run `hoarder import`, delete {}, and run `hoarder restore \
                 {name} --revision {revision}`",
                own.display()
            ),
            Self::KeepsFolder { agent, folder } => write!(
                f,
                "{agent} keeps using the old folder, {folder:.300}, while that folder exists. To work in the new one, fork the session"
            ),
            Self::NeedsFolder { name, agent } => write!(
                f,
                "start it with `hoarder resume {name}`, since {agent} would otherwise work in the folder of its last turn"
            ),
            Self::Expires { name, agent } => write!(
                f,
                "{agent} deletes a session whose last turn is over 30 days old, unless you resume it first. Run `hoarder resume {name}` before you start {agent} in any other way"
            ),
            Self::AsksForFolder { agent, folder } => write!(
                f,
                "{agent} will say that the session's folder is gone: choose to continue in {}",
                folder.display()
            ),
        }
    }
}
