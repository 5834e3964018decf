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
    words::{abbreviate, clipped, when},
};

pub fn table(site: &Site, sessions: &[Listed]) -> Markup {
    let is_exact = |listed: &Listed| listed.hit.as_ref().is_none_or(|hit| hit.fit.is_exact());
    let (exact, weaker) = sessions.split_at(sessions.partition_point(is_exact));
    let rows = |sessions: &[Listed]| {
        html! { ol { @for listed in sessions { li { (row(site, listed)) (subagents(site, listed)) } } } }
    };
    let lacks_price = |listed: &Listed| listed.cost_with_subagents().unpriced_tokens > 0;
    html! {
        div.sessions {
            div.row.heads aria-hidden="true" {
                span { "Session" } span { "Project" } span { "Model" }
                span.figure { "Messages" } span.figure { "Tokens" } span.figure { "Est. cost" } span.figure { "Last active" }
            }
            (rows(exact))
            @if !weaker.is_empty() {
                section.weaker aria-labelledby="weaker" { h2 #weaker { "Weaker matches" } (rows(weaker)) }
            }
        }
        @if sessions.iter().any(lacks_price) {
            p.aside { "A cost with + leaves out tokens that have no list price. Set your own prices with the " code { "prices" } " setting." }
        }
    }
}

fn subagents(site: &Site, listed: &Listed) -> Markup {
    html! {
        @if !listed.subagents.is_empty() {
            details.subagents {
                summary data-key={ "subagents " (listed.session.key) } {
                    (count(listed.subagents.len() as u64, "subagent"))
                    @if let Some(cost) = cost(&listed.cost_with_subagents()) { " · " (cost) " with the session" }
                }
                @for subagent in &listed.subagents { (row(site, subagent)) }
            }
        }
    }
}

fn row(site: &Site, Listed { session, machine, totals, models, hit, .. }: &Listed) -> Markup {
    let entry = hit.as_ref().map(|hit| hit.entry_id.as_str());
    let found = hit.iter().flat_map(|Hit { snippet, .. }| {
        snippet.highlights.iter().map(|range| &snippet.text[range.clone()])
    });
    let found: BTreeSet<_> = found.collect();
    let target = hit.as_ref().map_or(session, |hit| &hit.session);
    let link = site.session(&target.key, &target.session, entry);
    let link = found.into_iter().fold(link, |link, word| link.with("mark", word));
    html! {
        a.row data-stop data-key=(session.key) href=(link) {
            span.what {
                (source_badge(&session.session.provider))
                @match &session.title {
                    Some(title) => bdi.title { (title) },
                    None => span.title.faint { "Untitled" },
                }
                @if let Some(machine) = machine { bdi.badge.machine title={ "From " (clipped(machine)) } { (clipped(machine)) } }
            }
            bdi.project title=[session.opening.cwd.as_deref().map(clipped)] { (clipped(session.project.as_deref().unwrap_or_default())) }
            span.model title=(models.iter().map(|model| clipped(model)).collect::<Vec<_>>().join("\n")) {
                bdi { (models.first().map(|model| clipped(model)).unwrap_or_default()) }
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
    let caveat = hit.fit.caveat().or((!hit.fit.is_exact()).then_some("longer word"));
    let ends = [0].into_iter().chain(highlights.iter().map(|range| range.end));
    html! {
        span.snippet {
            bdi.speaker { @if hit.under.is_some() { "subagent · " } (clipped(hit.label())) @if let Some(caveat) = caveat { " · " (caveat) } }
            @for (end, next) in ends.zip(highlights.iter().map(Some).chain([None])) {
                (&text[end..next.map_or(text.len(), |range| range.start)])
                @if let Some(next) = next { mark { (&text[next.clone()]) } }
            }
        }
    }
}
