//! What was done on a branch: its files, commits and pull requests, and the outputs that were saved.

use maud::{Markup, html};
use session_hoarder::{Fact, absolute_path, words::size};

use super::{SHORT, list};
use crate::{
    pages::session::{
        branches::Branch,
        text::one_line,
        view::{Part, View},
    },
    site::fits_in_url,
};

/// Each fact has a link to where it was first done.
pub fn lists(view: &View, branch: &Branch) -> Markup {
    let mut steps: Vec<_> = branch.items.iter().chain(branch.results.values()).copied().collect();
    steps.sort_unstable();
    let facts =
        steps.iter().flat_map(|&at| view.step(at).effect.facts.iter().map(move |fact| (at, fact)));
    let (places, facts): (Vec<_>, Vec<_>) = facts.unzip();
    let [mut changed, mut read, mut commits, mut requests] = [const { Vec::new() }; 4];
    for index in Fact::distinct(&facts) {
        let link = view.link_to(places[index]);
        let file = |path: &str| {
            let name = one_line(view.relative(path));
            html! { a href=(link) title=(one_line(path)) { bdi { (name) } } (history(view, &absolute_path(path, view.conversation().opening.cwd.as_deref().unwrap_or_default()), &name)) }
        };
        let named = |name: &str, text: &str| html! { a href=(link) title=(one_line(text)) { @if !name.is_empty() { code { (name) } " " } bdi { (one_line(text)) } } };
        match facts[index] {
            Fact::Changed { path } => changed.push(file(path)),
            Fact::Read { path } => read.push(file(path)),
            Fact::Commit { hash, subject } => {
                let name = hash.get(..7).unwrap_or(hash);
                commits.push(html! { (named(name, subject)) (history(view, hash, name)) });
            }
            Fact::PullRequest { url, title } => {
                requests.push(named(&format!("#{}", url.rsplit('/').next().unwrap_or(url)), title));
            }
        }
    }
    html! {
        (list("Files changed", "lines files", changed, SHORT))
        (list("Files read", "lines files", read, 0))
        (list("Commits", "lines", commits, SHORT))
        (list("Pull requests", "lines", requests, SHORT))
        (list("Full outputs", "lines", steps.iter().filter_map(|&at| output(view, at)).collect(), 0))
    }
}

/// A link to the sessions behind a file or a commit.
fn history(view: &View, target: &str, name: &str) -> Markup {
    let folder = view.conversation().opening.cwd.as_deref().unwrap_or_default();
    html! {
        @if !target.is_empty() && fits_in_url(target) && fits_in_url(folder) {
            a.history href=(view.site.link("/history").with("target", target).with("folder", folder)) title="History" aria-label={ "History of " (name) } {
                svg viewBox="0 0 16 16" aria-hidden="true" { circle cx="8" cy="8" r="6" {} path d="M8 4.5V8l2.5 1.5" {} }
            }
        }
    }
}

/// The entry `at` with a link to the exact bytes of its sidecar, if it has one.
fn output(view: &View, at: usize) -> Option<Markup> {
    let sidecar = view.conversation().sidecar(&view.step(at).entry)?;
    let name = one_line(view.name_of(at));
    Some(html! {
        a href=(view.link_to(at)) { "Entry " bdi { (name) } }
        a.figure href=(view.link_for("/session/output/exact", Part::whole(at))) title="Exactly as archived, with any terminal codes" aria-label={ "Download the output of entry " (name) } {
            "↓ " (size(sidecar.content.bytes()))
        }
    })
}
