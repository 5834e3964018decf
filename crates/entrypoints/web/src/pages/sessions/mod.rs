//! The list of sessions, with its search and filters.

mod filters;
mod rows;

use axum::extract::{Query, State};
use filters::Filters;
use maud::{Markup, html};
use session_hoarder::{Browsed, Facets, words::count};

use crate::{
    failure::Result,
    layout::{Frame, empty_state, import_advice},
    site::Site,
};

pub async fn page(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    let list = list(State(site.clone()), Query(filters.clone())).await?;
    let content = html! {
        h1.unseen { "Sessions" }
        (filters.form(&site, &Facets::default()))
        div #list { (list) }
    };
    Ok(Frame { title: "Sessions", tab: "/", scripts: &["sessions.js"] }.wrap(&site, &content))
}

/// The form with all of its options, which take longer to find than the list.
pub async fn form(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    Ok(filters.form(&site, &site.hoarder.facets().await?))
}

pub async fn list(State(site): State<Site>, Query(filters): Query<Filters>) -> Result<Markup> {
    site.prepare_index().await;
    let found = site.hoarder.browse(filters.browse()).await?;
    Ok(html! {
        @if found.incomplete {
            p.notice { "The index is still being built, so some sessions may be missing. Reload in a moment." }
        }
        @if let Some(gap) = &found.semantic_gap {
            p.notice { "Note: " (gap) "." }
        }
        @if found.sessions.is_empty() && !found.incomplete {
            (nothing(&site, &filters))
        } @else if !found.sessions.is_empty() {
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
    let all = count(found.filtered as u64, "session");
    let page = filters.page();
    html! {
        nav.pager aria-label="Pages" {
            span role="status" {
                @if !filters.q.trim().is_empty() { "Matches " (first) "–" (last) " in " (all) }
                @else if found.more || page > 1 { (first) "–" (last) " of " (all) }
                @else { (all) }
            }
            span.hints { kbd { "/" } " search " kbd { "j" } kbd { "k" } " move " kbd { "↵" } " open" }
            @if page > 1 { a.button rel="prev" href=(filters.link(site, page - 1)) { "Previous" } }
            @if found.more { a.button rel="next" href=(filters.link(site, page + 1)) { "Next" } }
        }
    }
}
