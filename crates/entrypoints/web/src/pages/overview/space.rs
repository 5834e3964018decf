//! What the sessions take as files, and what they take here.

use maud::{Markup, html};
use session_hoarder::{
    SessionSummary, Status,
    words::{count, size},
};

use crate::site::Site;

pub fn card(site: &Site, status: &Status) -> Markup {
    let sum =
        |part: fn(&SessionSummary) -> u64| status.listing.sessions.iter().map(part).sum::<u64>();
    let (files, stored) = (sum(|session| session.bytes), status.stored_bytes);
    let rows =
        [("Session files", files), ("Archive", stored), ("Search index", status.index_bytes)];
    let most = files.max(stored).max(status.index_bytes).max(1);
    // What is missing or pruned takes no space here, and that is no saving.
    let is_whole = status.damage.is_empty() && status.remote_objects == 0;
    html! {
        section.card.ranking.space aria-label="Space" {
            header {
                h2 { "Space" }
                @if files > stored && is_whole {
                    span.badge.good { (size(files - stored)) " saved, " ((files - stored) * 100 / files) "%" }
                }
            }
            ol {
                @for (name, bytes) in rows {
                    li title=(count(bytes, "byte")) {
                        span.name { (name) }
                        svg width="100%" height="18" aria-hidden="true" {
                            rect.value.other[name != "Archive"] y="5" height="8" rx="2" width=(format!("{:.2}%", bytes as f64 * 100.0 / most as f64)) {}
                        }
                        span.figure { (size(bytes)) }
                    }
                }
            }
            p.aside {
                (count(sum(|_| 1), "session")) ", " (count(sum(|session| session.revisions as u64), "revision")) " and "
                (count(sum(|session| session.sidecars as u64), "sidecar")) " in " code { (site.hoarder.root().display()) } ". "
                @if is_whole { "The space saved does not count the index, which can be rebuilt." }
                @if status.remote_objects > 0 { " Pruned data takes no space on this machine." }
            }
            p.aside { "The archive keeps any secret that a session had. " a href=(site.link("/secrets")) { "Look for secrets" } "." }
        }
    }
}
