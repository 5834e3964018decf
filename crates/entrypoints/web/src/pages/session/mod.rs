//! One conversation.
//!
//! A page has a window of one branch's entries, with code plain and folds empty, so that it takes
//! no longer for a long session than to read it. Its script asks for the rest as it comes into view.

mod about;
mod branches;
mod downloads;
mod entries;
mod folds;
mod revisions;
mod shelf;
mod text;
mod tools;
mod view;
mod window;

use std::sync::Arc;

use axum::{Extension, Router, routing::get};
use branches::Branch;
use maud::{Markup, html};
use text::{Painter, gist};
use view::View;

use crate::{
    failure::{Failure, Result},
    layout::{Frame, blank},
    site::Site,
};

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/session", get(page))
        .route("/session/more", get(more))
        .route("/session/part", get(part))
        .route("/session/full", get(downloads::full_output))
        .route("/session/revisions", get(revisions::list))
        .route("/session/download", get(downloads::revision))
        .route("/session/image", get(downloads::image))
        .route("/session/output", get(downloads::output))
        .route("/session/text", get(downloads::text))
        .layer(Extension(Arc::new(shelf::Shelf::default())))
}

async fn page(view: View) -> Result<Markup> {
    let resumption = view.site.hoarder.resumption(&view.session.catalog).await.ok().flatten();
    view.render(move |view| {
        let (all, asked) = (view.all(), view.address.entry.as_deref());
        let target = asked.and_then(|id| view.named(id));
        let branch = Branch::through(&view.session, target.or_else(|| view.named_branch()));
        let title = all.title().map_or("Untitled".into(), |it| gist(&it));
        let content = html! {
            div.session {
                (about::heading(view, &title))
                div.reading {
                    @if let Some(id) = asked.filter(|_| target.is_none()) {
                        p.notice { "This session has no entry " code { (gist(id)) } " here, so it is shown from its start." }
                    }
                    @if branch.items.is_empty() {
                        (blank("Nothing was said in this session", &html! { "It has no entry that can be read. Its exact file is among its revisions." }))
                    } @else {
                        (window::first(view, &branch, target))
                    }
                }
                (about::aside(view, &branch, resumption.as_ref()))
            }
        };
        Ok(Frame { title: &title, tab: "/", script: Some("session.js") }.around(&view.site, &content))
    })
    .await
}

/// The entries next to those that a page has.
async fn more(view: View) -> Result<Markup> {
    view.render(|view| {
        let end = view.named_branch().ok_or_else(view::changed)?;
        Ok(window::more(view, &Branch::through(&view.session, Some(end))))
    })
    .await
}

/// What is in a fold, or a text with its code coloured.
async fn part(view: View) -> Result<Markup> {
    view.render(|view| Ok(folds::inside(view, view.part()?, &Painter::new()))).await
}

fn no_such(what: &str) -> Failure {
    Failure::not_found(format!("the archive has no such {what}"))
}
