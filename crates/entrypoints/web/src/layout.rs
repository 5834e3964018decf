//! The frame around every page, and the pieces that several pages use.

use axum::http::HeaderMap;
use maud::{DOCTYPE, Markup, html};
use session_hoarder::Provider;

use crate::{site::Site, words::capitalised};

/// Each part of the viewer, with its path and its key.
const TABS: [(&str, &str, &str); 3] =
    [("Sessions", "/", "1"), ("Overview", "/overview", "2"), ("Imports", "/imports", "3")];

/// What every script says when a request gets no answer.
const NO_ANSWER: &str =
    "The viewer does not answer. Run “hoarder serve” again, and open the address that it prints.";

pub struct Frame<'a> {
    pub title: &'a str,
    /// The path of the tab that the page belongs to.
    pub tab: &'a str,
    /// The page's own scripts, in `assets/`.
    pub scripts: &'a [&'a str],
}

impl Frame<'_> {
    pub fn wrap(&self, site: &Site, content: &Markup) -> Markup {
        let asset = |name: &str| site.link(&format!("/assets/{name}"));
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · Session Hoarder" }
                    link rel="icon" href=(asset("icon.svg"));
                    link rel="stylesheet" href=(asset("style.css"));
                    @for script in ["keys.js"].iter().chain(self.scripts) {
                        script type="module" src=(asset(script)) {}
                    }
                }
                body data-no-answer=(NO_ANSWER) {
                    a.skip href="#main" { "Skip to content" }
                    header.bar {
                        a.brand href=(site.link("/")) {
                            img src=(asset("icon.svg")) alt="" width="20" height="20";
                            span { "Session Hoarder" }
                        }
                        nav aria-label="Main" {
                            @for (name, path, key) in TABS {
                                a href=(site.link(path)) aria-keyshortcuts=(key) aria-current=[(path == self.tab).then_some("page")] { (name) }
                            }
                        }
                    }
                    main #main { (content) }
                }
            }
        }
    }
}

/// Whether the request is from a script, which wants a fragment without the frame.
pub fn is_fetch(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-dest").is_some_and(|destination| destination == "empty")
}

/// Says why there is nothing to show, and what to do.
pub fn empty_state(title: &str, advice: &Markup) -> Markup {
    html! { div.blank { h2 { (title) } p { (advice) } } }
}

/// The next step for an archive without sessions.
pub fn import_advice(site: &Site) -> Markup {
    html! { a href=(site.link("/imports")) { "Import your sessions" } ", or run " code { "hoarder import" } "." }
}

pub fn source_badge(provider: &Provider) -> Markup {
    html! { span.badge data-source=(provider.as_str()) { (provider.as_str()) } }
}

/// A message with its backticked parts shown as code.
pub fn with_code(message: &str) -> Markup {
    html! {
        @for (index, part) in message.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A message, which has no final full stop, as a sentence.
pub fn as_sentence(message: &str) -> Markup {
    with_code(&format!("{}.", capitalised(message.trim_end_matches('.'))))
}

/// Lists the first `most` cases. `rest` says where to find the others.
pub fn limited_list(cases: &[Markup], most: usize, rest: &str) -> Markup {
    html! {
        ul.cases {
            @for case in cases.iter().take(most) { li { (case) } }
            @if cases.len() > most { li.faint { "And " (cases.len() - most) " more. " (with_code(rest)) "." } }
        }
    }
}
