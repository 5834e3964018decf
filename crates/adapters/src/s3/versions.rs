//! Finds out whether a bucket keeps what was deleted, from the headers of its replies.

use std::cell::Cell;

use hoarder_application::replica::Deleted;
use object_store::client::HttpResponse;

tokio::task_local! {
    /// `object_store` returns none of those headers, so the HTTP client leaves the answer here.
    static DELETED: Cell<Deleted>;
}

/// Runs `request`, and says what its reply shows to be left of a deleted key.
pub async fn after<T>(request: impl Future<Output = T>) -> (T, Deleted) {
    DELETED
        .scope(Cell::new(Deleted::Gone), async { (request.await, DELETED.with(Cell::get)) })
        .await
}

/// Notes a delete marker in the reply to a request that [`after`] runs. Only a bucket that has or
/// had versioning makes one.
pub fn note(response: &HttpResponse) {
    if response.headers().get("x-amz-delete-marker").is_some_and(|marker| marker == "true") {
        DELETED.try_with(|deleted| deleted.set(Deleted::VersionKept)).ok();
    }
}
