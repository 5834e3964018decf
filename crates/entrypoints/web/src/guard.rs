//! Admits only the user who started the viewer, and sets the headers that isolate its pages.
//!
//! The token is in each address and never in a cookie, which a browser would also send to any other
//! server on this host.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-dns-prefetch-control", "off"),
];

pub struct Guard {
    pub port: u16,
    pub token: String,
    /// It is exchanged for the token, once.
    pub ticket: String,
    ticket_is_used: AtomicBool,
}

impl Guard {
    pub fn new(port: u16) -> io::Result<Self> {
        let (token, ticket) = (secret()?, secret()?);
        Ok(Self { port, token, ticket, ticket_is_used: AtomicBool::new(false) })
    }

    /// The answer to a request that is not let in.
    fn refusal(&self, request: &Request) -> Option<Response> {
        let header_text =
            |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let query =
            url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let has = |key: &str, secret: &str| {
            let mut values = query.filter(|(name, _)| name == key);
            values.any(|(_, value)| value.as_bytes().ct_eq(secret.as_bytes()).into())
        };
        // Any other name could be an attacker's that resolves to this machine (DNS rebinding).
        let host = header_text(header::HOST).filter(|host| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string()
        });
        let is_foreign = header_text(header::ORIGIN)
            .is_some_and(|origin| origin.strip_prefix("http://") != host);
        if host.is_none() || is_foreign {
            let rule =
                "The viewer accepts requests only from its own pages, at 127.0.0.1 or localhost.\n";
            Some((StatusCode::FORBIDDEN, rule).into_response())
        } else if has("token", &self.token) {
            None
        } else if has("ticket", &self.ticket) && !self.ticket_is_used.swap(true, Ordering::SeqCst) {
            Some(Redirect::to(&format!("/?token={}", self.token)).into_response())
        } else {
            let advice = "This address lacks the viewer's token, which changes each time the \
                          viewer starts.\nOpen the address that `hoarder serve` printed.\n";
            Some((StatusCode::UNAUTHORIZED, advice).into_response())
        }
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal(&request) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    // Private text stays out of the browser's disk cache.
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(const_hex::encode(bytes))
}
