//! Tells an open page whether its session has changed, from the catalog alone.

use session_hoarder::{Catalog, Change, Revision};

use super::view::SessionRequest;
use crate::failure::Result;

/// Names what a page was made from.
pub fn version(catalog: &Catalog) -> String {
    name(catalog.head())
}

fn name(revision: &Revision) -> String {
    format!("{}-{}", revision.number, revision.digest.short())
}

/// What has happened since the version that the page has `seen`.
pub async fn since(request: SessionRequest) -> Result<&'static str> {
    let catalog = request.site.hoarder.catalog(&request.address.id).await?;
    let revisions = catalog.revisions();
    let seen = revisions.iter().rposition(|revision| Some(name(revision)) == request.address.seen);
    Ok(match seen.map(|seen| &revisions[seen + 1..]) {
        Some([]) => "unchanged",
        Some(later) if later.iter().all(|it| matches!(it.change, Change::Appended(_))) => "grown",
        _ => "rewritten",
    })
}
