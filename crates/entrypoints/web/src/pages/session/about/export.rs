//! A session with its secrets masked, as `hoarder export` prints it.

use axum::{extract::Query, http::header::CONTENT_TYPE, response::IntoResponse};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{
    Error, Export,
    report::{self, text},
    words::count,
};

use super::subpage;
use crate::{
    failure::Result,
    pages::session::{downloads::saved_as, no_such, view::SessionRequest},
    words::entries,
};

#[derive(Deserialize)]
pub struct Choice {
    /// Every branch, and not only the one that the agent would resume.
    all: Option<String>,
    format: Option<String>,
}

async fn export(request: &SessionRequest, choice: &Choice) -> Result<Export> {
    let export = request.hoarder().export(&request.address.id, choice.all.is_some()).await;
    export.map_err(|error| request.failure(error))
}

/// Says what the export has and what it masks, before it is downloaded.
pub async fn page(request: SessionRequest, Query(choice): Query<Choice>) -> Result<Markup> {
    let export = export(&request, &choice).await?;
    let (all, shared) = (choice.all.as_deref().unwrap_or_default(), export.steps().len());
    let others = export.conversation.steps.len() - shared - export.removed;
    let file =
        |format| request.link("/session/export/file").with("format", format).with("all", all);
    let page = request.link("/session/export");
    let content = html! {
        ul.outcome {
            li { strong {
                @match export.masked {
                    0 => "No secret was recognised, so nothing is masked.",
                    masked => { (count(masked as u64, "secret")) " masked." }
                }
            } @if export.masked > 1 { " Each repeat counts." } }
            li {
                @if choice.all.is_some() {
                    "It has " (entries(shared)) ", from all branches. " a href=(page) { "Only the branch that is resumed" }
                } @else {
                    "It has " (entries(shared)) ", from the branch that is resumed. "
                    @if others > 0 { a href=(page.clone().with("all", "yes")) { "Include the other branches" } }
                }
            }
            @if export.removed > 0 { li { "It leaves out " (entries(export.removed)) " that a rewrite removed." } }
        }
        @if let Some(error) = &export.unchecked {
            p.notice { "Could not check whether text was removed from its parent or its forks: " (error) }
        }
        div.actions {
            a.button href=(file("markdown")) { "Download Markdown" }
            a.button href=(file("json")) { "Download JSON" }
        }
        p.soft { "Read it before you share it. It still has paths, " code { "!!" } " commands and any secret that masking missed." }
    };
    Ok(subpage(&request, "Export", &content))
}

pub async fn file(
    request: SessionRequest,
    Query(choice): Query<Choice>,
) -> Result<impl IntoResponse> {
    let (kind, ending, write): (_, _, fn(&Export) -> _) = match choice.format.as_deref() {
        None | Some("markdown") => ("text/markdown; charset=utf-8", ".md", markdown),
        Some("json") => ("application/json", ".json", json),
        Some(_) => return Err(no_such("format")),
    };
    let export = export(&request, &choice).await?;
    let name = saved_as(&export.conversation.summary.session, ending);
    let written = tokio::task::spawn_blocking(move || write(&export)).await;
    let written = written.map_err(|panic| Error::Bug(panic.to_string()))??;
    Ok(([(CONTENT_TYPE, kind.into()), name], written))
}

fn markdown(export: &Export) -> session_hoarder::Result<String> {
    Ok(text::markdown(&export.conversation, &export.steps()))
}

fn json(export: &Export) -> session_hoarder::Result<String> {
    let conversation = report::Conversation::of(&export.conversation, &export.steps());
    let json = text::safe_json(&report::Export::of(conversation, Some(export)));
    Ok(json.map_err(|cause| Error::Output(cause.into()))? + "\n")
}
