//! What a page shows when it cannot be made.

use axum::{
    extract::{Request, State},
    http::{Method, StatusCode},
    middleware::Next,
    response::{IntoResponse, Response},
};
use maud::html;
use session_hoarder::{BucketError, BucketFault, Error};

use crate::{
    layout::{Frame, is_fetch, with_code},
    site::{Link, Site},
    words::capitalised,
};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone)]
pub struct Failure {
    status: StatusCode,
    cause: String,
    hint: Option<String>,
    /// The label and link of a button that offers a next step.
    offer: Option<(&'static str, Link)>,
}

impl Failure {
    pub fn not_found(cause: impl Into<String>) -> Self {
        Self { status: StatusCode::NOT_FOUND, cause: cause.into(), hint: None, offer: None }
    }

    /// Asks the user to confirm by following `link`.
    pub fn confirm(cause: String, button: &'static str, link: Link) -> Self {
        Self { status: StatusCode::CONFLICT, cause, hint: None, offer: Some((button, link)) }
    }

    pub fn offering(self, button: &'static str, link: Link) -> Self {
        Self { offer: Some((button, link)), ..self }
    }

    pub fn hinting(self, hint: &str) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn caused_by(self, cause: String) -> Self {
        Self { cause, ..self }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::UnknownSession(_)
            | Error::UnknownEntry { .. }
            | Error::UnknownProject { .. }
            | Error::UnknownRevision { .. } => StatusCode::NOT_FOUND,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let hint = match error {
            // The usual hint is for uploads, and says that the sessions are still on this machine.
            Error::Bucket(BucketError { fault: BucketFault::Unavailable, .. }) => {
                Some("This is only in the bucket. Check the network and the endpoint, then reload")
            }
            _ => error.hint(),
        };
        Self { status, cause: error.to_string(), hint: hint.map(Into::into), offer: None }
    }
}

/// The response only carries the failure. [`explain`] has the `Site` that is needed to render it.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

pub async fn no_such_page() -> Failure {
    Failure::not_found("there is no page at this address")
}

/// Renders a failure as a page, or as a fragment for a script.
pub async fn explain(State(site): State<Site>, request: Request, next: Next) -> Response {
    let is_fetch = is_fetch(request.headers());
    let is_post = request.method() == Method::POST;
    let mut response = next.run(request).await;
    let Some(Failure { status, cause, hint, offer }) = response.extensions_mut().remove() else {
        return response;
    };
    let title = match status {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::CONFLICT => "Continue?",
        _ => "That did not work",
    };
    let content = html! {
        div.blank.failure role="alert" {
            h2 { (title) }
            p { (capitalised(&cause)) }
            @match offer {
                // To confirm a request is to repeat it.
                Some((button, link)) if is_post && status == StatusCode::CONFLICT => form method="post" action=(link) { button { (button) } },
                Some((button, link)) => div { a.button href=(link) { (button) } },
                None => {},
            }
            p {
                @if let Some(hint) = hint { (with_code(&hint)) ". " }
                a href=(site.link("/")) { "Back to all sessions" }
            }
        }
    };
    let frame = Frame { title, tab: "", scripts: &[] };
    (status, if is_fetch { content } else { frame.wrap(&site, &content) }).into_response()
}
