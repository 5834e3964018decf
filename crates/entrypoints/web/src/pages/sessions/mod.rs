//! The list of sessions, with its search and filters.

mod filters;
pub mod rows;
mod summary;

use axum::{
    Router,
    extract::{Query, State},
    routing::get,
};
use filters::Filters;
use maud::{Markup, html};
use session_hoarder::{Browsed, Facets, words::number};

use crate::{
    failure::Result,
    layout::{Frame, empty_state, import_advice},
    site::Site,
};

pub fn routes() -> Router<Site> {
    Router::new()
        .route("/", get(page))
        .route("/sessions/form", get(form))
        .route("/sessions/list", get(list))
        .route("/sessions/version", get(version))
}

async fn page(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    let list = list(State(site.clone()), Query(filters.clone())).await?;
    let content = html! {
        h1.unseen { "Sessions" }
        (filters.form(&site, &Facets::default()))
        div #list { (list) }
    };
    Ok(Frame { title: "Sessions", tab: "/", scripts: &["sessions.js"] }.wrap(&site, &content))
}

/// The form with all of its options, which take longer to find than the list.
async fn form(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    Ok(filters.form(&site, &site.hoarder.facets().await?))
}

/// The script asks for this every few seconds, and for the list only when it has changed.
async fn version(State(site): State<Site>) -> Result<String> {
    site.prepare_index().await;
    Ok(site.hoarder.list_version().await?.to_string())
}

async fn list(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    site.prepare_index().await;
    let found = site.hoarder.browse(filters.browse()).await?;
    Ok(html! {
        data #version hidden value=[(!found.incomplete).then_some(found.version)] {}
        @if found.incomplete {
            p.notice { "The index is still being built, so some sessions may be missing." noscript { " Reload in a moment." } }
        }
        @if let Some(gap) = &found.semantic_gap {
            p.notice { "Note: " (gap) "." }
        }
        @if found.sessions.is_empty() && !found.incomplete {
            (nothing(&site, &filters))
        } @else if !found.sessions.is_empty() {
            (summary::line(&filters, &found))
            (rows::table(&site, &found.sessions))
            (pager(&site, &filters, &found))
        }
    })
}

fn nothing(site: &Site, filters: &Filters) -> Markup {
    let all = html! { a href=(site.link("/")) { "show all sessions" } };
    let query = filters.q.trim();
    match (query, filters.narrows()) {
        ("", false) if filters.offset() == 0 => {
            empty_state("No sessions yet", &import_advice(site))
        }
        ("", _) => {
            empty_state("No session matches these filters", &html! { "Widen them, or " (all) "." })
        }
        (_, true) => {
            let advice = html! { a href=(site.link("/").with("q", query)) { "Search without the filters" } ", or " (all) "." };
            empty_state(&format!("Nothing matches “{query}” with these filters"), &advice)
        }
        (_, false) => {
            let advice = html! { "Try fewer or other words, or " (all) "." };
            empty_state(&format!("Nothing matches “{query}”"), &advice)
        }
    }
}

fn pager(site: &Site, filters: &Filters, found: &Browsed) -> Markup {
    let (first, last) = (filters.offset() + 1, filters.offset() + found.sessions.len());
    let all = found.matches.map_or(found.filtered, |matches| matches.exact + matches.weaker);
    let page = filters.page();
    html! {
        nav.pager aria-label="Pages" {
            span.range { @if found.more || page > 1 { (number(first)) "–" (number(last)) " of " (number(all)) } }
            span.hints { kbd { "/" } " search " kbd { "j" } kbd { "k" } " move " kbd { "↵" } " open" }
            @if page > 1 { a.button rel="prev" href=(filters.link(site, page - 1)) { "Previous" } }
            @if found.more { a.button rel="next" href=(filters.link(site, page + 1)) { "Next" } }
        }
    }
}
