//! The brief from which another agent can carry on a session, and the command that starts one on it.

use maud::{Markup, html};
use session_hoarder::{Error, HandoffOptions, report::text::shell_word};

use super::subpage;
use crate::{
    failure::{Failure, Result},
    pages::session::{text::plain, view::SessionRequest},
};

/// It answers a POST, because a handoff first archives what the session's files have gained.
pub async fn page(request: SessionRequest) -> Result<Markup> {
    let (hoarder, name) = (request.hoarder(), &request.address.id);
    let handoff = hoarder.handoff(name, HandoffOptions::default()).await;
    let handoff = handoff.map_err(|error| match error {
        Error::Refused(_) => {
            Failure::from(error).offering("Back to the session", request.link("/session"))
        }
        error => request.failure(error),
    })?;
    let (catalog, mut agents) = (hoarder.catalog(name).await?, hoarder.sources().await?);
    agents.retain(|agent| agent.takes_briefs);
    agents.sort_by_key(|agent| (!agent.installed, agent.provider == catalog.session().provider));
    let session = shell_word(&catalog.key().handle(catalog.session()));
    let commands = agents.iter().filter_map(|agent| {
        let to = agent.provider.as_str();
        Some((agent, format!("hoarder handoff {} --to {to}", session.as_ref()?)))
    });
    let commands: Vec<_> = commands.collect();
    let content = html! {
        p.soft { "Another agent can carry on from this brief. It has only what a model may see, with secrets masked. Paste it into any agent, or start one from a terminal." }
        @if let Some((_, first)) = commands.first() {
            section.card {
                header {
                    h2 { "Command" }
                    select aria-label="Agent" data-fills="command" {
                        @for (agent, command) in &commands {
                            option value=(command) { (agent.title) @if !agent.installed { " (not installed)" } }
                        }
                    }
                    button data-copy="command" aria-live="polite" { "Copy" }
                }
                code.command #command { (first) }
                @match &handoff.folder {
                    Some(folder) => p.aside { "The agent starts in " bdi { (plain(&folder.to_string_lossy())) } "." },
                    None => p.notice { "The session has no folder on this machine. Add " code { "--cwd DIR" } " to name one." },
                }
            }
        }
        section.card {
            header { h2 { "Brief" } button data-copy="brief" aria-keyshortcuts="c" aria-live="polite" { "Copy" } }
            pre #brief { (plain(&handoff.text)) }
        }
    };
    Ok(subpage(&request, "Hand off", &content))
}
