//! The commands that read what sessions say: `show`, `export`, `get`, `grep` and `secrets`.

pub mod export;
pub mod get;
pub mod grep;
pub mod secrets;
pub mod show;

mod found;

use session_hoarder::{Conversation, Hoarder, Result, Step};

use super::downloading;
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
    async fn load(&self, hoarder: &Hoarder) -> Result<Conversation> {
        let load = async |hoarder: Hoarder| hoarder.conversation(&self.session).await;
        downloading(hoarder, self.download, load).await
    }

    fn steps<'a>(&self, conversation: &'a Conversation) -> Vec<&'a Step> {
        if self.all { conversation.steps.iter().collect() } else { conversation.branch(None) }
    }
}
