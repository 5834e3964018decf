//! Says what went wrong with a request, without quoting the reply.
//!
//! S3's error replies can echo the access key and the session token, and `object_store` puts the
//! whole reply in its message. So only the status and the error code are taken from the message.

use std::{error::Error as StdError, iter};

use hoarder_application::{
    Error,
    replica::{BucketError, BucketFault},
};
use object_store::{
    client::HttpError,
    path::Error::{BadSegment, EmptySegment},
};

/// A failure that is already understood. It travels inside the error of `object_store`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Cause {
    pub fault: BucketFault,
    detail: String,
}

impl Cause {
    pub fn new(fault: BucketFault, detail: String) -> Self {
        Self { fault, detail }
    }

    pub fn expired() -> Self {
        Self::new(BucketFault::Expired, "the credentials have expired".into())
    }

    pub fn into_error(self, action: &'static str, target: &str) -> Error {
        failed(action, target, self.fault, self.detail)
    }
}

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

    if let Some(cause) = known_cause(error) {
        return cause.into_error(action, target);
    }
    let root = || root_message(error);
    let text = error.to_string();
    let (status, code) = status_and_code(&text);
    let reply = [status, code].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let answered = format!("the server answered {reply}");
    let denied = matches!(code, Some("InvalidToken" | "InvalidAccessKeyId"));
    let lacks_bucket =
        matches!(error, NotFound { .. }) || (status.is_some() && code == Some("NoSuchBucket"));

    let (fault, detail) = match (error, status) {
        (InvalidPath { source: BadSegment { path, .. } | EmptySegment { path } }, _) => (
            BucketFault::OddKey,
            format!("the key {path:?} has a control character, or an empty, . or .. part"),
        ),
        _ if lacks_bucket => (BucketFault::NoBucket, "the bucket does not exist".into()),
        (PermissionDenied { .. } | Unauthenticated { .. }, _) | (_, Some("401" | "403")) => {
            (BucketFault::Denied, format!("access is denied ({reply})").replace(" ()", ""))
        }
        (_, Some(_)) if denied => (BucketFault::Denied, answered),
        (_, Some("501")) => (BucketFault::Refused, answered),
        (_, Some(status)) if status.starts_with('5') || matches!(status, "408" | "429") => {
            (BucketFault::Unavailable, answered)
        }
        (_, Some(_)) => (BucketFault::Refused, answered),
        _ if causes(error).any(|cause| cause.is::<HttpError>()) => {
            (BucketFault::Unavailable, root())
        }
        _ => (BucketFault::Refused, root().split('<').next().unwrap_or_default().to_owned()),
    };
    failed(action, target, fault, detail)
}

/// Like [`explain`], but names the permission that only a delete needs.
pub fn explain_delete(action: &'static str, target: &str, error: &object_store::Error) -> Error {
    match status_and_code(&error.to_string()) {
        (Some("403"), None | Some("AccessDenied")) => {
            failed(action, target, BucketFault::DeleteDenied, "s3:DeleteObject is denied (403)")
        }
        _ => explain(action, target, error),
    }
}

/// The cause that the credentials, the connection or the reply has shown, if any.
pub fn known_cause(error: &object_store::Error) -> Option<Cause> {
    let carried = causes(error).find_map(|cause| cause.downcast_ref::<Cause>()).cloned();
    // A store that an embedding program built has only the reply's text.
    let expired = || is_expired(code_in(&error.to_string())).then(Cause::expired);
    carried.or_else(|| untrusted("the server", error)).or_else(expired)
}

/// The cause, if the TLS handshake with `server` failed because of its certificate.
pub fn untrusted(server: &str, error: &(dyn StdError + 'static)) -> Option<Cause> {
    let connecting = causes(error).filter_map(|cause| cause.downcast_ref::<reqwest::Error>());
    // The error of rustls is hidden in an I/O error.
    let message = root_message(connecting.last()?);
    let why = message.strip_prefix("invalid peer certificate: ")?;
    let detail = format!("the certificate of {server} is not trusted ({why})");
    Some(Cause::new(BucketFault::Certificate, detail))
}

fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    iter::successors(Some(error), |cause| (*cause).source())
}

fn root_message(error: &(dyn StdError + 'static)) -> String {
    causes(error).last().unwrap_or(error).to_string()
}

pub fn is_expired(code: Option<&str>) -> bool {
    matches!(code, Some("ExpiredToken" | "TokenRefreshRequired"))
}

/// Whether the store cannot do what was asked, such as a conditional PUT.
pub fn is_not_implemented(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::NotImplemented { .. })
        || status_and_code(&error.to_string()).0 == Some("501")
}

/// Whether a refusal lacks the code that says why, as the reply to a HEAD does.
pub fn is_unexplained(error: &object_store::Error) -> bool {
    matches!(status_and_code(&error.to_string()), (Some("400" | "403"), None))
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
    (between(text, "status code: ", " "), code_in(text))
}

pub fn code_in(reply: &str) -> Option<&str> {
    between(reply, "<Code>", "</Code>")
}

/// Whether a "not found" error is about the key. A missing bucket has its own error code, except in
/// the reply to a HEAD.
pub fn is_missing_key(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::NotFound { .. })
        && !error.to_string().contains("<Code>NoSuchBucket<")
}

/// The single word between two marks.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let word = text.split_once(start)?.1.split_once(end)?.0;
    (word.len() <= 64 && word.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-')))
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
