//! The list of memories, each with a link to the entry that it came from.

use maud::{Markup, html};
use session_hoarder::{Error, Held, MemoryKind, Recall, Recalled, Recollection};

use super::view::View;
use crate::{
    failure::Result,
    layout::{empty_state, with_code},
    site::{Link, Site},
    words::{clipped, when},
};

const PAGE: usize = 10;
/// How many repeats of a memory are linked.
const REPEATS_SHOWN: usize = 3;

pub fn form(site: &Site, view: &View) -> Markup {
    html! {
        form #recall action=(view.path()) role="search" {
            (site.token_field()) (view.hidden_fields())
            input type="search" name="q" value=(view.q) placeholder="Search memories" aria-label="Search memories"
                aria-keyshortcuts="/" autocomplete="off" spellcheck="false" maxlength="1000";
            select name="type" aria-label="Type" {
                option value="" { "All types" }
                @for kind in MemoryKind::ALL { option selected[view.kind() == Some(kind)] { (kind.name()) } }
            }
            noscript { button { "Apply" } }
        }
    }
}

pub async fn part(site: &Site, view: &View) -> Result<Markup> {
    let page = view.page();
    let recall = Recall {
        kind: view.kind(),
        project: view.project().map(Into::into),
        offset: (page - 1) * PAGE,
        limit: PAGE,
        ..Recall::of(&view.q)
    };
    site.prepare_index().await;
    let found = match site.hoarder.recall(recall).await {
        // The charts say so.
        Err(Error::UnknownProject { .. }) => return Ok(html! {}),
        found => found?,
    };
    let turn = |page: usize| View { page: page.to_string(), ..view.clone() }.link(site);
    Ok(html! {
        @if found.incomplete {
            p.notice { (with_code("Some memories may be missing. `hoarder memory status` says why.")) }
        }
        @if found.memories.is_empty() { (nothing(&found)) } @else {
            ol { @for memory in &found.memories { (row(site, memory)) } }
            @if found.is_unlearned { p.aside { (with_code("No memories have been learned from sessions yet. Run `hoarder memory learn --all`.")) } }
        }
        @if page > 1 || found.more {
            nav.pager aria-label="Pages of memories" {
                span role="status" { "Page " (page) }
                @if page > 1 { a.button data-state="previous" href=(turn(page - 1)) { "Previous" } }
                @if found.more { a.button data-state="next" href=(turn(page + 1)) { "Next" } }
            }
        }
    })
}

fn nothing(found: &Recollection) -> Markup {
    if !found.is_blank {
        return empty_state("No memory matches", &html! { "Try other words, or all types." });
    }
    let advice = "`hoarder memory learn --all` learns from your sessions, and \
                  `hoarder memory remember` stores a note.";
    empty_state("No memories yet", &with_code(advice))
}

fn row(site: &Site, Recalled { memory, repeats, reversed_by }: &Recalled) -> Markup {
    let Held { said, source } = memory;
    let is_command = said.kind == MemoryKind::Procedure && !memory.is_note();
    // A shell's backticks and a lone one are part of the quote.
    let has_code = !is_command && said.text.matches('`').count().is_multiple_of(2);
    let others: Vec<_> = repeats.iter().filter_map(|repeat| origin(site, repeat)).collect();
    html! {
        li.stale[reversed_by.is_some()] {
            span.badge { (memory.label()) }
            p.quote.command[is_command] dir="auto" { @if has_code { (with_code(&said.text)) } @else { (said.text) } }
            p.about {
                @if let Some(later) = reversed_by {
                    span {
                        span.badge.warn { "No longer current" } " "
                        @match origin(site, later) {
                            Some(link) => a href=(link) title=(later.said.text) { "What replaced it" },
                            None => span title=(later.said.text) { "A later note replaced it" },
                        }
                    }
                }
                span { (memory.author()) }
                @if let Some(project) = &source.project { bdi { (clipped(project)) } }
                @if let Some(at) = said.at { (when(at)) }
                code title="The hash to pass to hoarder memory forget" { (said.hash.short()) }
                @if let Some(link) = origin(site, memory) { a data-stop href=(link) { "Source" } }
                @if !others.is_empty() {
                    span {
                        "also in"
                        @for (index, link) in others.iter().take(REPEATS_SHOWN).enumerate() {
                            " " a href=(link) aria-label={ "Source " (index + 2) } { "#" (index + 2) }
                        }
                        @if others.len() > REPEATS_SHOWN { " and " (others.len() - REPEATS_SHOWN) " more" }
                    }
                }
            }
        }
    }
}

/// The entry in which it was said. A note from the command line has none.
fn origin(site: &Site, held: &Held) -> Option<Link> {
    let (key, session) = held.source.session.as_ref()?;
    Some(site.session(key, session, held.said.entry.as_deref()))
}
