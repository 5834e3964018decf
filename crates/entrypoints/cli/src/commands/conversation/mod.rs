//! The commands that read what sessions say: `show`, `export`, `get`, `grep` and `secrets`.

pub mod export;
pub mod get;
pub mod grep;
pub mod secrets;
pub mod show;

mod found;

use session_hoarder::{Conversation, Outlined};

use crate::args::Download;

/// A session, and how much of it.
#[derive(clap::Args)]
pub struct Selection {
    /// A session id, a unique start or end of one, or a session file
    session: String,
    /// Include abandoned branches and other entries that the agent would not resume
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    download: Download,
}

impl Selection {
    fn steps<'a, S: Outlined>(&self, conversation: &'a Conversation<S>) -> Vec<&'a S> {
        if self.all { conversation.steps.iter().collect() } else { conversation.branch(None) }
    }
}
