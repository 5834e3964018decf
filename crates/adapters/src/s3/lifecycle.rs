//! Reads from a reply's headers what the bucket's lifecycle rules do to an object.

use hoarder_application::archive::Risk;
use object_store::client::HttpResponse;

/// The storage classes whose objects can be read only after a temporary restore.
const COLD: [&str; 2] = ["GLACIER", "DEEP_ARCHIVE"];

pub fn risk(response: &HttpResponse) -> Option<Risk> {
    let header = |name| response.headers().get(name);
    let is_cold = header("x-amz-storage-class").is_some_and(|class| COLD.iter().any(|it| class == it))
        // Intelligent-Tiering keeps its class when it archives an object.
        || header("x-amz-archive-status").is_some();
    // Directory buckets answer "NotImplemented" here, for every object.
    let expires = header("x-amz-expiration").is_some_and(|rule| rule != "NotImplemented");
    is_cold.then_some(Risk::Cold).or(expires.then_some(Risk::Expires))
}
