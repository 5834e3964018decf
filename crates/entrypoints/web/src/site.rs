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

    /// Updates the index, and waits up to a second for that. A longer update continues in the
    /// background, and results are marked incomplete until it ends.
    pub async fn prepare_index(&self) {
        let hoarder = self.hoarder.clone();
        let built = tokio::spawn(async move { hoarder.catch_up().await });
        drop(tokio::time::timeout(Duration::from_secs(1), built).await);
        let hoarder = self.hoarder.clone();
        // A search says so if this fails or is not done.
        tokio::spawn(async move { hoarder.embed(Duration::MAX).await });
    }

    pub fn link(&self, path: &str) -> Link {
        Link(format!("{path}?token={}", self.token))
    }

    /// The page of a session, or with `entry` that page opened at one of its entries.
    pub fn session(&self, key: &CatalogKey, session: &SessionId, entry: Option<&str>) -> Link {
        let link = self.link("/session").with("id", key.handle(session));
        link.with("entry", entry.map_or("", entry_name))
    }

    /// The page of a project.
    pub fn project(&self, name: &str) -> Link {
        self.link("/project").with("name", name)
    }

    /// The token as a hidden field, since a GET form replaces the query of its address.
    pub fn token_field(&self) -> Markup {
        html! { input type="hidden" name="token" value=(self.token); }
    }
}

/// Whether the name of a model, a project or a file is short enough to be a filter in an address.
pub fn fits_in_url(name: &str) -> bool {
    name.len() <= 4096
}

/// An entry's id, cut short for addresses. An id can be of any length, and be in hundreds of links.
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
