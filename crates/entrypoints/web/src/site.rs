//! What every page works with: the archive, and the addresses of the other pages.

use std::{fmt, sync::Arc, time::Duration};

use maud::{Markup, html};
use session_hoarder::{CatalogKey, Hoarder, SessionId};
use url::form_urlencoded::byte_serialize;

#[derive(Clone)]
pub struct Site {
    pub hoarder: Hoarder,
    token: Arc<str>,
}

/// An address in the viewer, with the token.
#[derive(Clone)]
pub struct Link(String);

impl Site {
    pub fn new(hoarder: Hoarder, token: &str) -> Self {
        Self { hoarder, token: token.into() }
    }

    /// Waits a moment for an index that has to be built, and then leaves that to go on. What is read
    /// meanwhile says that it is incomplete.
    pub async fn prepare_index(&self) {
        let hoarder = self.hoarder.clone();
        let built = tokio::spawn(async move { hoarder.catch_up().await });
        drop(tokio::time::timeout(Duration::from_secs(1), built).await);
    }

    pub fn link(&self, path: &str) -> Link {
        Link(format!("{path}?token={}", self.token))
    }

    /// The page of a session, or with `entry` that page opened at one of its entries.
    pub fn session(&self, key: &CatalogKey, session: &SessionId, entry: Option<&str>) -> Link {
        let link = self.link("/session").with("id", key.handle(session));
        link.with("entry", entry.map_or("", entry_name))
    }

    /// What a form that is sent with GET needs, since that replaces the query of its address.
    pub fn token_field(&self) -> Markup {
        html! { input type="hidden" name="token" value=(self.token); }
    }
}

/// Whether the list can be filtered by a model or a folder, which takes its whole name in an address.
pub fn fits_an_address(name: &str) -> bool {
    name.len() <= 4096
}

/// An entry's id as addresses have it. One entry can have hundreds of them, and its id any length.
pub fn entry_name(id: &str) -> &str {
    &id[..id.floor_char_boundary(1024)]
}

impl Link {
    /// The same with one more parameter, unless its value is empty.
    pub fn with(self, name: &str, value: impl fmt::Display) -> Self {
        match byte_serialize(format!("{value}").as_bytes()).collect::<String>() {
            value if value.is_empty() => self,
            value => Self(format!("{}&{name}={value}", self.0)),
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
