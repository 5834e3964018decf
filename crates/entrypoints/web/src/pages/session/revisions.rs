//! A session's revisions, with where each is kept and whether it is intact.

use axum::http::HeaderMap;
use maud::{Markup, html};
use session_hoarder::{
    Change, Copies, Damage, Error, Revision, Sidecar,
    words::{number, size},
};

use super::{text::one_line, view::SessionRequest};
use crate::{
    failure::Result,
    layout::{Frame, is_fetch, with_code},
    words::when,
};

/// How many are listed at first, and at each request for more.
const FIRST: usize = 5;
const MORE: usize = 100;

/// Lists revisions, latest first. The script fetches it separately, as it checks their objects.
///
/// It does not read the conversation, so as a page of its own it works for a damaged session.
pub async fn list(headers: HeaderMap, request: SessionRequest) -> Result<Markup> {
    let (hoarder, address) = (&request.site.hoarder, &request.address);
    let catalog = hoarder.catalog(&address.id).await?;
    let copies = hoarder.copies(&catalog).await?;
    let checked = hoarder.damage_in(&catalog).await;
    let end = address.to.unwrap_or(usize::MAX).min(copies.len());
    let start = end.saturating_sub(if address.to.is_some() { MORE } else { FIRST });
    let older = request.link("/session/revisions").with("to", start);
    let fault = checked.as_ref().map_or_else(Some, |all| all.first().map(|damage| &damage.error));
    let rows = html! {
        @if let Some(error) = fault.filter(|_| address.to.is_none()) {
            p.notice.bad { @if checked.is_ok() { "Damaged: " } @else { "Not checked: " } (with_code(&error.explained())) "." }
        }
        @for (revision, copies) in catalog.revisions()[start..end].iter().zip(&copies[start..end]).rev() {
            (row(&request, revision, *copies, checked.as_deref().map_or(Check::Failed, |all| Check::of(revision, all))))
        }
        @if start > 0 { a.older href=(older) data-more=(older) { "Show older (" (number(start)) ")" } }
    };
    if is_fetch(&headers) {
        return Ok(rows);
    }
    let content = html! {
        div.revisions {
            h1 { "Revisions of " bdi { (one_line(&catalog.session().id)) } }
            p.soft { "A download is a verified, exact copy, so secrets are not masked. " code { "hoarder restore --revision N" } " restores a revision to its agent's folder." }
            (rows)
        }
    };
    Ok(Frame { title: "Revisions", tab: "/", scripts: &[] }.wrap(&request.site, &content))
}

/// What reading a revision's local objects showed.
#[derive(Clone, Copy)]
enum Check {
    Intact,
    Damaged,
    /// Its session file is intact, but not a sidecar that it adds.
    OutputDamaged,
    Failed,
}

impl Check {
    fn of(revision: &Revision, damage: &[Damage]) -> Self {
        let mut affected = damage.iter().flat_map(|damage| &damage.affects);
        let is_in_sidecar = |damage: &Damage| {
            revision.sidecars.iter().any(|Sidecar { content, .. }| match damage.error {
                Error::ContentMismatch(digest) => content.digest == digest,
                _ => content.segments.iter().any(|it| damage.object() == Some(it.digest)),
            })
        };
        if affected.any(|affected| affected.revisions.contains(&revision.number)) {
            Self::Damaged
        } else if damage.iter().any(is_in_sidecar) {
            Self::OutputDamaged
        } else {
            Self::Intact
        }
    }
}

fn row(
    request: &SessionRequest,
    revision: &Revision,
    Copies { local, remote }: Copies,
    check: Check,
) -> Markup {
    let change = match revision.change {
        Change::Created => "created",
        Change::Appended(_) if revision.segments.is_empty() => "output added",
        Change::Appended(_) => "appended",
        Change::Rewritten(_) => "rewritten",
    };
    let link = request.link("/session/download").with("revision", revision.number);
    html! {
        div.revision {
            span { b { (revision.number) } " " (change) @if revision.headerless { ", no header" } }
            a href=(link) title={ "Exactly as archived. SHA-256 " (revision.digest) } aria-label={ "Download revision " (revision.number) } {
                "↓ " (size(revision.bytes))
            }
            span.faint { (when(revision.captured_at)) }
            span.places {
                @match (local, remote, check) {
                    (false, None | Some(false), _) => span.badge.bad title="`hoarder verify` says more" { "not here" },
                    (_, _, Check::Damaged) => span.badge.bad { "damaged" },
                    (_, _, Check::OutputDamaged) => span.badge.bad { "output damaged" },
                    (false, Some(true), _) => span.badge { "pruned" },
                    (true, _, Check::Failed) => span.badge { "not checked" },
                    (true, _, Check::Intact) => span.badge.good title="The copy on this machine was just checked against its hashes" { "intact" },
                }
                @match remote {
                    Some(true) => span.badge title="Going by this machine's receipts. `hoarder verify --remote` checks the bucket" { "in S3" },
                    Some(false) => span.badge.warn title="`hoarder sync` uploads it" { "not in S3" },
                    None => {},
                }
            }
        }
    }
}
