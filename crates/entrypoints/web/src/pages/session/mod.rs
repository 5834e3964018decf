//! One conversation.
//!
//! To keep long sessions fast, a page has only a window of one branch's entries, with code not
//! highlighted and folds empty. Its script fetches the rest as it scrolls into view.

mod about;
mod branches;
mod cache;
mod downloads;
mod entries;
mod folds;
mod revisions;
mod text;
mod tools;
mod view;
mod window;

use std::sync::Arc;

use about::About;
use axum::{Extension, Router, routing::get};
use branches::Branch;
use maud::{Markup, html};
use text::{Highlighter, one_line};
use view::View;

use crate::{
    failure::{Failure, Result},
    layout::{Frame, empty_state},
    site::Site,
};

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/session", get(page))
        .route("/session/more", get(more))
        .route("/session/part", get(part))
        .merge(about::routes())
        .merge(downloads::routes())
        .layer(Extension(Arc::new(cache::SessionCache::default())))
}

async fn page(view: View) -> Result<Markup> {
    let about = About::of(&view).await?;
    view.render(move |view| {
        let (all, asked) = (view.conversation(), view.address.entry.as_deref());
        let target = asked.and_then(|id| view.position_of(id));
        let branch = Branch::through(&view.session, target.or_else(|| view.branch_position()));
        let title = all.title().map_or("Untitled".into(), |title| one_line(&title));
        let content = html! {
            div.session {
                (about.heading(view, &title))
                div.reading {
                    @if let Some(id) = asked.filter(|_| target.is_none()) {
                        p.notice { "This session has no entry " code { (one_line(id)) } " here, so it is shown from its start." }
                    }
                    @if branch.items.is_empty() {
                        (empty_state("This session has no messages", &html! { "It has no entry that can be read. You can download its original file under Revisions." }))
                    } @else {
                        (window::first(view, &branch, target))
                    }
                }
                (window::side(view, &branch, &about.panel(view, &branch)))
            }
        };
        Ok(Frame { title: &title, tab: "/", scripts: &["session.js", "about.js"] }.wrap(&view.site, &content))
    })
    .await
}

/// The entries before or after those that a page has.
async fn more(view: View) -> Result<Markup> {
    view.render(|view| {
        let end = view.branch_position().ok_or_else(view::changed)?;
        Ok(window::more(view, &Branch::through(&view.session, Some(end))))
    })
    .await
}

/// The content of a fold, or a text with its code highlighted.
async fn part(view: View) -> Result<Markup> {
    view.render(|view| Ok(folds::inside(view, view.part()?, &Highlighter::new()))).await
}

fn no_such(what: &str) -> Failure {
    Failure::not_found(format!("the archive has no such {what}"))
}
