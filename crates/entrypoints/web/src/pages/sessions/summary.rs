//! What the whole list adds up to, beyond the page that is shown.

use maud::{Markup, html};
use session_hoarder::{
    Browsed, Matches,
    words::{cost, cost_basis, count, number},
};

use super::filters::Filters;
use crate::words::{abbreviate, clipped};

pub fn line(filters: &Filters, found: &Browsed) -> Markup {
    let model = Some(&filters.model).filter(|model| !model.is_empty());
    html! {
        p.summary role="status" {
            @match found.matches {
                Some(matches) => (matched(matches, found.filtered)),
                None => (totals(found)),
            }
            @if model.is_some() || filters.days().is_some() {
                " " span.faint {
                    "The figures count only "
                    @match model { Some(model) => { "the replies of " bdi { (clipped(model)) } }, None => "messages" }
                    @if let Some(days) = filters.days() { " since " (days.first().strftime("%b %-d, %Y")) }
                    "."
                }
            }
        }
    }
}

fn matched(Matches { exact, weaker, is_cut }: Matches, among: usize) -> Markup {
    html! {
        strong { (number(exact)) " of " (count(among as u64, "session")) @if exact == 1 { " matches" } @else { " match" } }
        @if weaker > 0 { ", and " (number(weaker)) @if exact > 0 { " more" } " only weakly" }
        "."
        @if is_cut { " Further matches are neither counted nor listed." }
    }
}

/// The same figures as in the Overview, which counts subagents and deleted sessions too.
fn totals(Browsed { totals, filtered, deleted, .. }: &Browsed) -> Markup {
    let subagents = totals.sessions - filtered - deleted;
    let folded = (subagents > 0).then(|| count(subagents as u64, "subagent"));
    let unlisted = (*deleted > 0).then(|| format!("{} deleted and not listed", number(*deleted)));
    let included: Vec<_> = folded.into_iter().chain(unlisted).collect();
    html! {
        strong { (count(totals.sessions as u64, "session")) }
        @if !included.is_empty() { " (including " (included.join(", and ")) ")" }
        " · " (count(totals.messages, "message"))
        @if let Some(tokens) = totals.usage.tokens() { " · " (abbreviate(tokens)) " tokens" }
        @if let Some(cost) = cost(&totals.cost) {
            " · " strong { (cost) }
            @if let Some(basis) = Some(cost_basis(&totals.cost)).filter(|basis| !basis.is_empty()) { " (" (basis) ")" }
        }
        "."
    }
}
