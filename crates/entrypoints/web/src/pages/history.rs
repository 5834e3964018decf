//! The sessions behind a file, a line or a commit, as `hoarder blame` finds them.

use axum::extract::{Query, State};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{Attribution, Blame, Blamed, IndexedSession, Standing};

use crate::{
    failure::Result,
    layout::{Frame, as_sentence, empty_state, source_badge},
    query::page_number,
    site::Site,
    words::{clipped, when},
};

const PAGE: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Asked {
    target: String,
    /// Where a relative path starts, and whose repository has the commit.
    folder: String,
    page: String,
}

pub async fn page(State(site): State<Site>, Query(asked): Query<Asked>) -> Result<Markup> {
    let (target, page) = (asked.target.trim(), page_number(&asked.page));
    let turn = |page: usize| {
        site.link("/history")
            .with("target", target)
            .with("folder", &asked.folder)
            .with("page", page)
    };
    let blame = Blame {
        folder: asked.folder.clone().into(),
        offset: (page - 1) * PAGE,
        limit: PAGE,
        ..Blame::of(target)
    };
    site.prepare_index().await;
    let blamed = if target.is_empty() { None } else { Some(site.hoarder.blame(blame).await) };
    let content = html! {
        div.history {
            h1 {
                "History"
                @if let Some(Ok(blamed)) = &blamed { " of " bdi { (clipped(&blamed.target)) } }
            }
            (form(&site, target, &asked.folder))
            @if !asked.folder.is_empty() { p.aside { "In " bdi { (clipped(&asked.folder)) } } }
            @match &blamed {
                None => (empty_state("Why is this code here?", &html! { "Name a file, a line or a commit to see the sessions behind it." })),
                // The form stays, so that a mistyped path can be corrected.
                Some(Err(error)) => p.notice.bad role="alert" { (as_sentence(&error.explained())) },
                Some(Ok(blamed)) => {
                    (found(&site, blamed))
                    nav.pager aria-label="Pages" {
                        span.range {}
                        @if page > 1 { a.button rel="prev" href=(turn(page - 1)) { "Previous" } }
                        @if blamed.more { a.button rel="next" href=(turn(page + 1)) { "Next" } }
                    }
                },
            }
        }
    };
    Ok(Frame { title: "History", tab: "", scripts: &[] }.wrap(&site, &content))
}

pub fn form(site: &Site, target: &str, folder: &str) -> Markup {
    html! {
        form.blame action="/history" {
            (site.token_field())
            input type="hidden" name="folder" value=(folder);
            input type="search" name="target" value=(target) placeholder="PATH, PATH:LINE or a commit" aria-label="File, line or commit"
                required autocomplete="off" spellcheck="false" maxlength="4096";
            button { "Show history" }
        }
    }
}

fn found(site: &Site, blamed: &Blamed) -> Markup {
    html! {
        @for gap in &blamed.gaps { p.notice { (as_sentence(&gap.to_string())) } }
        @if blamed.sessions.is_empty() {
            (empty_state("No session found", &as_sentence(&clipped(&blamed.none_found()))))
        } @else {
            ol.card { @for found in &blamed.sessions { (row(site, found)) } }
        }
    }
}

fn row(site: &Site, found: &Attribution) -> Markup {
    let Attribution { session, under, entry_id, at, standing, prompt, explanation, .. } = found;
    let link =
        |session: &IndexedSession, entry| site.session(&session.key, &session.session, entry);
    let title = |session: &IndexedSession| html! { bdi { (session.title.as_deref().unwrap_or("Untitled")) } };
    html! {
        li {
            header {
                (source_badge(&session.session.provider))
                a data-stop href=(link(session, Some(entry_id))) { (title(session)) }
                @if *standing != Standing::Active { span.badge.warn { (standing.name()) } }
                @if let Some(at) = at { span.figure.faint { (when(*at)) } }
            }
            p.soft {
                (as_sentence(&found.verdict()))
                @if let Some(parent) = under { " A subagent of " a href=(link(parent, None)) { (title(parent)) } "." }
            }
            dl {
                @for (who, text) in [("Prompt", prompt), ("Agent", explanation)] {
                    @if let Some(text) = text { dt { (who) } dd dir="auto" { (text) } }
                }
            }
        }
    }
}
