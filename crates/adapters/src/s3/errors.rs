//! Says what went wrong with a request, without quoting the reply.
//!
//! S3's error replies can echo the access key and the session token, and `object_store` puts the
//! whole reply in its message. So only the status and the error code are taken from the message.

use std::{error::Error as _, iter};

use hoarder_application::{
    Error,
    replica::{BucketError, BucketFault},
};
use object_store::{
    client::HttpError,
    path::Error::{BadSegment, EmptySegment},
};

use super::credentials::NoCredentials;

pub fn failed(
    action: &'static str,
    target: &str,
    fault: BucketFault,
    detail: impl Into<String>,
) -> Error {
    BucketError { action, target: target.into(), fault, detail: detail.into() }.into()
}

pub fn explain(action: &'static str, target: &str, error: &object_store::Error) -> Error {
    use object_store::Error::{InvalidPath, NotFound, PermissionDenied, Unauthenticated};

    let causes = || iter::successors(error.source(), |cause| (*cause).source());
    let root = || causes().last().map_or_else(|| error.to_string(), ToString::to_string);
    let text = error.to_string();
    let (status, code) = status_and_code(&text);
    let reply = [status, code].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let answered = format!("the server answered {reply}");
    let denied = matches!(code, Some("ExpiredToken" | "InvalidToken" | "InvalidAccessKeyId"));
    let lacks_credentials = causes().any(|cause| cause.is::<NoCredentials>());
    let lacks_bucket =
        matches!(error, NotFound { .. }) || (status.is_some() && code == Some("NoSuchBucket"));

    let (fault, detail) = match (error, status) {
        _ if lacks_credentials => (BucketFault::Credentials, root()),
        (InvalidPath { source: BadSegment { path, .. } | EmptySegment { path } }, _) => (
            BucketFault::OddKey,
            format!("the key {path:?} has a control character, or an empty, . or .. part"),
        ),
        _ if lacks_bucket => (BucketFault::NoBucket, "the bucket does not exist".into()),
        (PermissionDenied { .. } | Unauthenticated { .. }, _) | (_, Some("401" | "403")) => {
            (BucketFault::Denied, format!("access is denied ({reply})").replace(" ()", ""))
        }
        (_, Some(_)) if denied => (BucketFault::Denied, answered),
        (_, Some(status)) if status.starts_with('5') || matches!(status, "408" | "429") => {
            (BucketFault::Unavailable, answered)
        }
        (_, Some(_)) => (BucketFault::Refused, answered),
        _ if causes().any(|cause| cause.is::<HttpError>()) => (BucketFault::Unavailable, root()),
        _ => (BucketFault::Refused, root().split('<').next().unwrap_or_default().to_owned()),
    };
    failed(action, target, fault, detail)
}

/// The error for a refusal that concerns only this key, so that other downloads may still work.
/// Wrong or expired credentials have their own codes.
pub fn about_key(key: &str, error: &object_store::Error) -> Option<Error> {
    let (text, key) = (error.to_string(), key.to_owned());
    let (status, code) = status_and_code(&text);
    match code? {
        "InvalidObjectState" => Some(Error::RemoteCold { key }),
        code if code == "AccessDenied" || code.starts_with("KMS.") => {
            Some(Error::RemoteRefused { key, reply: format!("{} {code}", status?) })
        }
        _ => None,
    }
}

fn status_and_code(text: &str) -> (Option<&str>, Option<&str>) {
    (between(text, "status code: ", " "), between(text, "<Code>", "</Code>"))
}

/// Whether a "not found" error is about the key. A missing bucket has its own error code, except in
/// the reply to a HEAD.
pub fn is_missing_key(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::NotFound { .. })
        && !error.to_string().contains("<Code>NoSuchBucket<")
}

/// The single word between two marks.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let word = text.split_once(start)?.1.split_once(end)?.0;
    (word.len() <= 64 && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '.'))
        .then_some(word)
}

#[cfg(test)]
mod tests {
    use object_store::path::Path;

    use super::*;

    #[test]
    fn a_key_that_ends_a_listing_is_named_with_what_to_do() {
        for (key, shown) in [("p/a\tb", r#""p/a\tb""#), ("p//b", r#""p//b""#)] {
            let message =
                explain("list", "s3://b", &Path::parse(key).unwrap_err().into()).explained();
            assert!(message.contains(shown) && message.contains("Delete it"), "{message}");
        }
    }
}
