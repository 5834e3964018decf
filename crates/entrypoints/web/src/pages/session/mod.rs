//! One conversation.
//!
//! To keep long sessions fast, a page has only a window of one branch's entries, with code not
//! highlighted and folds empty. Its script fetches the rest as it scrolls into view.

mod about;
mod branches;
mod cache;
mod changes;
mod downloads;
mod entries;
mod folds;
mod output;
mod record;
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
use record::Record;
use text::{Highlighter, one_line};
use view::View;

use crate::{
    failure::{Failure, Result},
    layout::{Frame, empty_state},
    site::Site,
};

/// `session-merge.js` comes first, to see the page before any other script changes it.
const SCRIPTS: &[&str] = &[
    "session-merge.js",
    "session-place.js",
    "session-parts.js",
    "session-found.js",
    "session-follow.js",
    "session.js",
    "about.js",
];

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/session", get(page))
        .route("/session/changes", get(changes::since))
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
        let branch = window::branch(view, target);
        let title = all.title().map_or("Untitled".into(), |title| one_line(&title));
        let content = html! {
            div.session data-changes=(view.link("/session/changes").with("seen", changes::version(&view.session.catalog)).with("family", changes::family_version(about.family.as_ref()))) {
                (about.heading(view, &title))
                a.skip href="#reading" { "Skip to the conversation" }
                (window::side(view, &branch, &about.panel(view, &branch)))
                div #reading {
                    div.notices {
                        p #news .notice role="status" {}
                        (branches::elsewhere(view, &branch))
                    }
                    @if let Some(id) = asked.filter(|_| target.is_none()) {
                        p.notice { "This session has no entry " code { (one_line(id)) } " here, so it is shown from its start." }
                    }
                    @if branch.items.is_empty() {
                        (empty_state("This session has no messages", &html! { "It has no entry that can be read. You can download its original file under Revisions." }))
                    } @else {
                        (window::first(view, &branch, target))
                    }
                }
            }
        };
        Ok(Frame { title: &title, tab: "/", scripts: SCRIPTS }.wrap(&view.site, &content))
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
    let part = view.part()?;
    let record = Record::of(&view, part).await;
    view.render(move |view| Ok(folds::inside(view, part, &record, &Highlighter::new()))).await
}

fn no_such(what: &str) -> Failure {
    Failure::not_found(format!("the archive has no such {what}"))
}
