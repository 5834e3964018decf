//! The styles, scripts and icon, which are part of the binary.

use axum::{
    extract::Path,
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::IntoResponse,
};

use crate::failure::{Failure, Result};

const STYLE: &str = concat!(
    include_str!("../assets/base.css"),
    include_str!("../assets/about.css"),
    include_str!("../assets/history.css"),
    include_str!("../assets/imports.css"),
    include_str!("../assets/overview.css"),
    include_str!("../assets/session.css"),
    include_str!("../assets/sessions.css"),
    include_str!("../assets/text.css"),
);

pub async fn file(Path(name): Path<String>) -> Result<impl IntoResponse> {
    let script = |text| ("text/javascript; charset=utf-8", text);
    let (kind, text) = match name.as_str() {
        "style.css" => ("text/css; charset=utf-8", STYLE),
        "icon.svg" => ("image/svg+xml", include_str!("../assets/icon.svg")),
        "about.js" => script(include_str!("../assets/about.js")),
        "imports.js" => script(include_str!("../assets/imports.js")),
        "overview.js" => script(include_str!("../assets/overview.js")),
        "keys.js" => script(include_str!("../assets/keys.js")),
        "session-follow.js" => script(include_str!("../assets/session-follow.js")),
        "session-found.js" => script(include_str!("../assets/session-found.js")),
        "session-parts.js" => script(include_str!("../assets/session-parts.js")),
        "session-place.js" => script(include_str!("../assets/session-place.js")),
        "session-merge.js" => script(include_str!("../assets/session-merge.js")),
        "session.js" => script(include_str!("../assets/session.js")),
        "sessions.js" => script(include_str!("../assets/sessions.js")),
        _ => return Err(Failure::not_found("there is no such file")),
    };
    // The token in the address is new at each start, so a new version is never missed.
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, "private, max-age=86400")], text))
}
