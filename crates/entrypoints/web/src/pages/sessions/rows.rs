//! The sessions of one page of the list.

use std::collections::BTreeSet;

use maud::{Markup, html};
use session_hoarder::{
    Hit, Listed, Snippet,
    words::{cost, cost_basis, count, number},
};

use crate::{
    layout::source_badge,
    site::Site,
    words::{abbreviate, clipped, model_name, when},
};

pub fn table(site: &Site, sessions: &[Listed]) -> Markup {
    html! {
        div.sessions {
            div.row.heads aria-hidden="true" {
                span { "Session" } span { "Project" } span { "Model" }
                span.figure { "Messages" } span.figure { "Tokens" } span.figure { "Est. cost" } span.figure { "Last active" }
            }
            ol { @for listed in sessions { li { (row(site, listed)) (subagents(site, listed)) } } }
        }
    }
}

fn subagents(site: &Site, listed: &Listed) -> Markup {
    html! {
        @if !listed.subagents.is_empty() {
            details.subagents {
                summary {
                    (count(listed.subagents.len() as u64, "subagent"))
                    @if let Some(cost) = cost(&listed.cost_with_subagents()) { " · " (cost) " with the session" }
                }
                @for subagent in &listed.subagents { (row(site, subagent)) }
            }
        }
    }
}

fn row(site: &Site, Listed { session, totals, models, hit, .. }: &Listed) -> Markup {
    let entry = hit.as_ref().map(|hit| hit.entry_id.as_str());
    let found = hit.iter().flat_map(|Hit { snippet, .. }| {
        snippet.highlights.iter().map(|range| &snippet.text[range.clone()])
    });
    let found: BTreeSet<_> = found.collect();
    let target = hit.as_ref().map_or(session, |hit| &hit.session);
    let link = site.session(&target.key, &target.session, entry);
    let link = found.into_iter().fold(link, |link, word| link.with("mark", word));
    html! {
        a.row data-stop href=(link) {
            span.what {
                (source_badge(&session.session.provider))
                @match &session.title {
                    Some(title) => bdi.title { (title) },
                    None => span.title.faint { "Untitled" },
                }
            }
            bdi.project title=[session.opening.cwd.as_deref().map(clipped)] { (clipped(session.project.as_deref().unwrap_or_default())) }
            span.model title=(models.iter().map(|model| clipped(model)).collect::<Vec<_>>().join("\n")) {
                bdi { (models.first().map(|model| clipped(model_name(model))).unwrap_or_default()) }
                @if models.len() > 1 { " +" (models.len() - 1) }
            }
            span.figure.messages { (number(totals.messages as usize)) }
            span.figure.tokens { (totals.usage.tokens().map(abbreviate).unwrap_or_default()) }
            span.figure.cost title=(cost_basis(&totals.cost)) { (cost(&totals.cost).unwrap_or_default()) }
            span.figure.date { @if let Some(time) = session.updated_at { (when(time)) } }
            @if let Some(hit) = hit { (excerpt(hit)) }
        }
    }
}

fn excerpt(hit: &Hit) -> Markup {
    let Snippet { text, highlights } = &hit.snippet;
    let ends = [0].into_iter().chain(highlights.iter().map(|range| range.end));
    html! {
        span.snippet {
            bdi.speaker { @if hit.under.is_some() { "subagent · " } (clipped(hit.label())) @if let Some(caveat) = hit.fit.caveat() { " · " (caveat) } }
            @for (end, next) in ends.zip(highlights.iter().map(Some).chain([None])) {
                (&text[end..next.map_or(text.len(), |range| range.start)])
                @if let Some(next) = next { mark { (&text[next.clone()]) } }
            }
        }
    }
}
