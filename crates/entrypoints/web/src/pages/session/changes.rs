//! Tells an open page whether its session has changed, without reading the session.

use session_hoarder::{Catalog, Change, Listed, Revision};

use super::view::SessionRequest;
use crate::failure::Result;

/// Names what a page was made from.
pub fn version(catalog: &Catalog) -> String {
    name(catalog.head())
}

/// The same for its subagents, which work while the session itself waits.
pub fn family_version(family: Option<&Listed>) -> u64 {
    family.iter().flat_map(|family| &family.subagents).map(|subagent| subagent.session.bytes).sum()
}

fn name(revision: &Revision) -> String {
    format!("{}-{}", revision.number, revision.digest.short())
}

/// What has happened since the version that the page has `seen`.
pub async fn since(request: SessionRequest) -> Result<&'static str> {
    let catalog = request.site.hoarder.catalog(&request.address.id).await?;
    let (revisions, family) =
        (catalog.revisions(), request.site.hoarder.subagents(catalog.key().clone()).await?);
    let seen = revisions.iter().rposition(|revision| Some(name(revision)) == request.address.seen);
    Ok(match seen.map(|seen| &revisions[seen + 1..]) {
        Some([]) if request.address.family == Some(family_version(family.as_ref())) => "unchanged",
        Some(later) if later.iter().all(|it| matches!(it.change, Change::Appended(_))) => "grown",
        _ => "rewritten",
    })
}
