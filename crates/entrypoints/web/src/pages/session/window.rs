//! The part of a branch that is sent at once, and the links to what is before and after it.

use maud::{Markup, html};
use session_hoarder::words::number;

use super::{
    branches::{Branch, switcher},
    entries::Entries,
    view::View,
};
use crate::site::Link;

const ITEMS: usize = 60;
/// The most on either side of the reader that a page keeps when it is renewed.
const MAX_ITEMS: usize = 500;
/// How many come before the entry that a page opens at.
const LEAD: usize = 12;
/// A window ends early once it has this much markup.
const BYTES: usize = 300_000;

/// The branch that the address names, unless the reader is at an entry that is not on it.
pub fn branch(view: &View, target: Option<usize>) -> Branch {
    let named = Branch::through(&view.session, view.branch_position().or(target));
    match reader_position(view).filter(|at| named.item_of(*at).is_none()) {
        Some(at) => Branch::through(&view.session, Some(at)),
        None => named,
    }
}

fn reader_position(view: &View) -> Option<usize> {
    view.position_of(view.address.around.as_deref()?)
}

/// What a page starts with: the entries around the reader or `target`, or those that the address names.
pub fn first(view: &View, branch: &Branch, target: Option<usize>) -> Markup {
    let (entries, address) = (Entries { view, branch, target }, &view.address);
    let length = branch.items.len();
    let item = |at: Option<usize>| branch.item_of(at?);
    let (at, before, after) = match (item(reader_position(view)), address.from, address.to) {
        (Some(at), ..) => (at, LEAD, ITEMS),
        _ if address.end.is_some() => (length, ITEMS, 0),
        (None, Some(from), _) => (from.min(length - 1), 0, ITEMS),
        (None, None, Some(to)) => (to.clamp(1, length), ITEMS, 0),
        (None, None, None) => item(target).map_or((0, 0, ITEMS), |at| (at, LEAD, ITEMS)),
    };
    let before = address.before.unwrap_or(0).clamp(before, MAX_ITEMS);
    let after = address.after.unwrap_or(0).clamp(after, MAX_ITEMS);
    html! { div #entries { (backward(&entries, at, before)) (forward(&entries, at, after)) } }
}

/// The entries that replace a "Show earlier" or "Show later" link.
pub fn more(view: &View, branch: &Branch) -> Markup {
    let entries = Entries { view, branch, target: None };
    match view.address.to {
        Some(to) => backward(&entries, to.min(branch.items.len()), ITEMS),
        None => forward(&entries, view.address.from.unwrap_or(0).min(branch.items.len()), ITEMS),
    }
}

fn forward(entries: &Entries<'_>, from: usize, count: usize) -> Markup {
    let Entries { view, branch, .. } = entries;
    let shown = take(entries, (from..branch.items.len()).take(count));
    let (next, following) = (from + shown.len(), view.session.tree.children(branch.end));
    let link = |path| link(view, branch, path).with("from", next);
    html! {
        @for item in shown { (item) }
        @if next < branch.items.len() {
            a.more href=(link("/session")) data-more=(link("/session/more")) {
                "Show later entries (" (number(branch.items.len() - next)) ")"
            }
        } @else {
            @if !following.is_empty() { (switcher(view, following, None)) }
            p #end .faint { "End of the conversation" }
        }
    }
}

fn backward(entries: &Entries<'_>, to: usize, count: usize) -> Markup {
    let shown = take(entries, (0..to).rev().take(count));
    let start = to - shown.len();
    let link = |path| link(entries.view, entries.branch, path).with("to", start);
    html! {
        @if start > 0 {
            a.more.earlier href=(link("/session")) data-more=(link("/session/more")) {
                "Show earlier entries (" (number(start)) ")"
            }
        }
        @for item in shown.iter().rev() { (item) }
    }
}

fn take(entries: &Entries<'_>, indexes: impl Iterator<Item = usize>) -> Vec<Markup> {
    let mut bytes = 0;
    let within = |index| {
        let item = (bytes < BYTES).then(|| entries.item(index))?;
        bytes += item.0.len();
        Some(item)
    };
    indexes.map_while(within).collect()
}

/// An address that stays on this branch.
pub fn link(view: &View, branch: &Branch, path: &str) -> Link {
    view.link(path).with("branch", branch.end.map_or("", |at| view.name_of(at)))
}

/// The buttons that move through the branch, above the `panel` about the session.
pub fn side(view: &View, branch: &Branch, panel: &Markup) -> Markup {
    let page = link(view, branch, "/session");
    html! {
        div.side {
            nav.jump aria-label="Conversation" {
                a #to-start .button href=(page) aria-keyshortcuts="g" { "Start" kbd { "g" } }
                a #to-end .button href={ (page.clone().with("end", "yes")) "#end" } aria-keyshortcuts="G" { "End" kbd { "G" } }
                button #unfold hidden aria-keyshortcuts="e" aria-pressed="false" { "Expand" kbd { "e" } }
                button.details popovertarget="about" aria-keyshortcuts="d" { "Details" }
            }
            (panel)
        }
    }
}
