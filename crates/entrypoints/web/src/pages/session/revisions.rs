//! A session's revisions, with where each is kept.

use axum::http::HeaderMap;
use maud::{Markup, html};
use session_hoarder::{
    Change, Copies, Revision,
    words::{number, size},
};

use super::{text::one_line, view::SessionRequest};
use crate::{
    failure::Result,
    layout::{Frame, is_fetch},
    words::when,
};

/// How many are listed at first, and at each request for more.
const FIRST: usize = 5;
const MORE: usize = 100;

/// Lists revisions, latest first. The script fetches it separately, as reading receipts can be slow.
///
/// It does not read the conversation, so as a page of its own it works for a damaged session.
pub async fn list(headers: HeaderMap, request: SessionRequest) -> Result<Markup> {
    let (hoarder, address) = (&request.site.hoarder, &request.address);
    let catalog = hoarder.catalog(&address.id).await?;
    let copies = hoarder.copies(&catalog).await?;
    let end = address.to.unwrap_or(usize::MAX).min(copies.len());
    let start = end.saturating_sub(if address.to.is_some() { MORE } else { FIRST });
    let older = request.link("/session/revisions").with("to", start);
    let rows = html! {
        @for (revision, copies) in catalog.revisions()[start..end].iter().zip(&copies[start..end]).rev() {
            (row(&request, revision, *copies))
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

fn row(request: &SessionRequest, revision: &Revision, Copies { local, remote }: Copies) -> Markup {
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
                @match (local, remote) {
                    (true, _) => span.badge.good { "local" },
                    (false, Some(true)) => span.badge { "pruned" },
                    (false, _) => span.badge.bad title="`hoarder verify` says more" { "not here" },
                }
                @match remote {
                    Some(true) => span.badge.good { "in S3" },
                    Some(false) => span.badge.warn title="`hoarder sync` uploads it" { "not in S3" },
                    None => {},
                }
            }
        }
    }
}
