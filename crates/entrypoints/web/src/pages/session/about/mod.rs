//! The heading and the sidebar of a conversation.

mod costs;
mod export;
mod facts;
mod handoff;

use axum::{
    Router,
    http::HeaderMap,
    routing::{get, post},
};
use maud::{Markup, html};
use session_hoarder::{Body, IndexedSession, Listed, Resumption, words::number};

use super::{
    branches::Branch,
    revisions,
    text::{one_line, plain},
    view::{SessionRequest, View},
};
use crate::{
    failure::Result,
    layout::{Frame, is_fetch, source_badge},
    pages::secrets,
    site::{Site, fits_in_url},
    words::{entries, when},
};

const MAX_ROWS: usize = 500;
/// A longer list starts closed.
const SHORT: usize = 12;

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/session/revisions", get(revisions::list))
        .route("/session/secrets", get(secrets_found))
        .route("/session/export", get(export::page))
        .route("/session/export/file", get(export::file))
        .route("/session/handoff", post(handoff::page))
}

/// What is known of a session beyond its own entries.
pub struct About {
    resumption: Option<Resumption>,
    parent: Option<IndexedSession>,
    pub family: Option<Listed>,
}

impl About {
    pub async fn of(view: &View) -> Result<Self> {
        let (hoarder, catalog) = (&view.site.hoarder, &view.session.catalog);
        let resumption = hoarder.resumption(catalog).await;
        let resumption = resumption
            .inspect_err(|error| error.log("find how to resume a session"))
            .ok()
            .flatten();
        let parent = match view.conversation().opening.parent {
            Some(_) => hoarder.parent(catalog.key().clone()).await?,
            None => None,
        };
        Ok(Self { resumption, parent, family: hoarder.subagents(catalog.key().clone()).await? })
    }

    pub fn heading(&self, view: &View, title: &str) -> Markup {
        let all = view.conversation();
        let started = all.opening.started_at.or(all.summary.started_at);
        let branches = view.session.tree.count();
        html! {
            header.heading {
                h1 { bdi { (title) } }
                p {
                    (source_badge(&all.summary.session.provider))
                    @if let Some(time) = started { span { (when(time)) } }
                    span { (entries(all.steps.len())) }
                    @if branches > 1 { span { (number(branches)) " branches" } }
                    @if let Some(machine) = &all.summary.machine { span.machine { "from " bdi { (one_line(machine)) } } }
                    @if let Some(project) = all.summary.project.as_ref().filter(|name| fits_in_url(name)) {
                        a.project href=(view.site.project(project)) title="Its project" { bdi { (one_line(project)) } }
                    }
                    @if let Some(folder) = &all.opening.cwd { bdi.folder title=(one_line(folder)) { (one_line(folder)) } }
                }
                (self.parent(view))
            }
        }
    }

    fn parent(&self, view: &View) -> Markup {
        let opening = &view.conversation().opening;
        let relation = if opening.subagent { "Subagent of " } else { "Forked from " };
        html! {
            @match (&self.parent, &opening.parent) {
                (Some(parent), _) => p.parent { span { (relation) (session_link(&view.site, parent)) } },
                (None, Some(name)) => p.parent { span title=(one_line(name)) { (relation) "a session that was not found in the archive" } },
                (None, None) if opening.subagent => p.parent { span { "A subagent" } },
                (None, None) => {},
            }
        }
    }

    pub fn panel(&self, view: &View, branch: &Branch) -> Markup {
        let (all, resumption, family) =
            (view.conversation(), self.resumption.as_ref(), self.family.as_ref());
        let steps = || branch.items.iter().map(|&at| (at, &view.step(at).entry));
        let prompts = steps().filter(|(_, entry)| matches!(entry.body, Body::Prompt { .. }));
        let prompts = prompts.map(|(at, entry)| html! {
        a href=(view.link_to(at)) { bdi { (Some(one_line(&entry.text())).filter(|line| !line.is_empty()).unwrap_or("An attachment".into())) } }
    });
        let subagents = family.iter().flat_map(|family| &family.subagents).map(
            |Listed { session, totals, .. }| {
                html! {
                    (session_link(&view.site, session))
                    (costs::beside(None, &totals.cost))
                }
            },
        );
        let problems = all.problems.iter().map(
        |problem| html! { span.faint { "Line " (problem.line) ": " } (one_line(&problem.text)) },
    );
        html! {
                aside #about popover aria-label="About this session" {
                    @if let Some(resumption) = resumption { (resume(resumption)) }
                    section.share {
                        a.button href=(view.link("/session/export")) { "Export…" }
                        form method="post" action=(view.link("/session/handoff")) data-waiting="Writing…" { button { "Hand off…" } }
                    }
                    section.secrets {
                        h2 { "Secrets" }
                        div data-load=(view.link("/session/secrets")) data-eager {
                            a.pending href=(view.link("/session/secrets")) { "Look for secrets" }
                        }
                    }
                    (costs::totals(view, family))
                    (list("Subagents", "lines models", subagents.collect(), SHORT))
                    (list("Models", "models", costs::models(view), SHORT))
                    (list("Prompts", "lines", prompts.collect(), SHORT))
                    (facts::lists(view, branch))
                    (list("Parse problems", "problems", problems.collect(), SHORT))
                    details open {
                        summary { h2 { "Revisions" } span { (number(all.summary.revisions)) } }
                        div data-load=(view.link("/session/revisions")) data-eager {
                            a.pending href=(view.link("/session/revisions")) { "Show" }
                        }
                        p.soft { "Downloads are exact copies, so secrets are not masked. To share a session, " a href=(view.link("/session/export")) { "export it" } "." }
                        @for notice in all.summary.notices.iter().take(SHORT) { p.notice { (notice) } }
                    }
                    p.hints { kbd { "j" } kbd { "k" } " move " kbd { "↵" } " open or close " kbd { "d" } " details" }
                }
        }
    }
}

/// The script fetches this after the page, as it reads all the text of every revision.
async fn secrets_found(headers: HeaderMap, request: SessionRequest) -> Result<Markup> {
    let found = request.site.hoarder.secrets_in(&request.address.id).await?;
    let found = secrets::of_one_session(&request.site, &found);
    Ok(if is_fetch(&headers) { found } else { subpage(&request, "Secrets", &found) })
}

/// A page about a session, with a link back to it.
fn subpage(request: &SessionRequest, title: &str, content: &Markup) -> Markup {
    let content = html! {
        div.subpage {
            a data-back href=(request.link("/session")) { "← Back to the session" }
            h1 { (title) }
            (content)
        }
    };
    Frame { title, tab: "/", scripts: &["about.js"] }.wrap(&request.site, &content)
}

fn session_link(
    site: &Site,
    IndexedSession { key, session, title, .. }: &IndexedSession,
) -> Markup {
    html! { a href=(site.session(key, session, None)) { bdi { (one_line(title.as_deref().unwrap_or("Untitled"))) } } }
}

fn resume(resumption: &Resumption) -> Markup {
    let (Resumption::Resume(command) | Resumption::Restore(command)) = resumption;
    let only_restores = command.starts_with("hoarder restore ");
    html! {
        section.resume {
            h2 { @if only_restores { "Restore" } @else { "Resume" } }
            button #copy data-copy="command" aria-keyshortcuts="c" aria-live="polite" { "Copy" }
            @if only_restores { p.soft { "No agent can resume this session by itself. This command writes it to a file:" } }
            @else if matches!(resumption, Resumption::Restore(_)) { p.soft { "Some or all of this session is not in the agent's folders. This command restores it and starts the agent:" } }
            code.command #command { (plain(command)) }
        }
    }
}

/// A collapsible list, open if it has at most `short` rows. An empty one is left out.
fn list(title: &str, class: &str, rows: Vec<Markup>, short: usize) -> Markup {
    let length = rows.len();
    html! {
        @if length > 0 {
            details open[length <= short] {
                summary { h2 { (title) } span { (number(length)) } }
                ul class=(class) {
                    @for row in rows.into_iter().take(MAX_ROWS) { li { (row) } }
                    @if length > MAX_ROWS { li.faint { "and " (number(length - MAX_ROWS)) " more" } }
                }
            }
        }
    }
}
