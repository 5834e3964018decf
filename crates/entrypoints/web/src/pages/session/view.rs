//! What a request is about, and the addresses of other things in the same session.

use std::{ops::Deref, sync::Arc};

use axum::{
    extract::{FromRequestParts, Query},
    http::request::Parts,
};
use serde::Deserialize;
use session_hoarder::{Conversation, Error, Hoarder, Step, words::size};

use super::{
    cache::{Session, SessionCache},
    text::DiffBudget,
};
use crate::{
    failure::{Failure, Result},
    site::{Link, Site, entry_name},
};

#[derive(Deserialize)]
pub struct Address {
    pub id: String,
    /// The entry to open at, or that a part belongs to.
    pub entry: Option<String>,
    /// An entry on the branch to show, which is not marked.
    branch: Option<String>,
    /// Where a window starts or ends, among the items of that branch.
    pub from: Option<usize>,
    pub to: Option<usize>,
    /// The window ends where the branch does.
    pub end: Option<String>,
    /// The entry that the reader is at, and how many items a page has before and after it.
    pub around: Option<String>,
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// The version of the session that a page has.
    pub seen: Option<String>,
    pub family: Option<u64>,
    at: Option<usize>,
    block: Option<usize>,
    result: Option<usize>,
    pub revision: Option<u32>,
    /// The user has agreed to a large download from S3.
    fetch: Option<String>,
}

/// An entry, or one of its blocks, that can be linked to.
#[derive(Clone, Copy)]
pub struct Part {
    /// The entry's position among the steps. Its id may be shared with an entry that it replaced.
    pub at: usize,
    /// The block, unless the whole entry is meant.
    pub block: Option<usize>,
    /// The position of the result, if that block is a call.
    pub result: Option<usize>,
}

impl Part {
    pub fn whole(at: usize) -> Self {
        Self { at, block: None, result: None }
    }

    pub fn block(at: usize, block: usize) -> Self {
        Self { at, block: Some(block), result: None }
    }
}

/// A request about a session, before the session is parsed.
pub struct SessionRequest {
    pub site: Site,
    pub address: Address,
    /// The request's own address, with the download confirmed.
    confirmed: Link,
}

impl FromRequestParts<Site> for SessionRequest {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self> {
        let Query(address) = Query::try_from_uri(&parts.uri)
            .map_err(|_| Failure::not_found("this is not a valid address for a session"))?;
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let confirmed = pairs
            .filter(|(name, _)| name != "token")
            .fold(site.link(parts.uri.path()), |link, (name, value)| link.with(&name, value))
            .with("fetch", "yes");
        Ok(Self { site: site.clone(), address, confirmed })
    }
}

impl SessionRequest {
    pub fn link(&self, path: &str) -> Link {
        self.site.link(path).with("id", &self.address.id)
    }

    /// The handle, allowing large downloads if the user has agreed.
    pub fn hoarder(&self) -> Hoarder {
        match self.address.fetch {
            Some(_) => self.site.hoarder.allowing_large_downloads(),
            None => self.site.hoarder.clone(),
        }
    }

    pub fn failure(&self, error: Error) -> Failure {
        const PRUNED: &str = "this was pruned from this machine";
        match &error {
            Error::LargeDownload { bytes } => {
                let cause = format!("{PRUNED}, and reading it means downloading {}", size(*bytes));
                Failure::confirm(cause, "Fetch it from S3", self.confirmed.clone())
            }
            Error::ObjectRemote { target, .. } => {
                let cause = format!("{PRUNED}, and is only in the S3 target {target:?}");
                Failure::from(error).caused_by(cause)
            }
            Error::ObjectMissing(_) | Error::ObjectCorrupt { .. } | Error::ContentMismatch(_) => {
                Failure::from(error).offering("Show its revisions", self.link("/session/revisions"))
            }
            _ => error.into(),
        }
    }
}

/// A request together with its parsed session.
pub struct View {
    request: SessionRequest,
    pub session: Arc<Session>,
    pub diff_budget: DiffBudget,
}

impl Deref for View {
    type Target = SessionRequest;

    fn deref(&self) -> &SessionRequest {
        &self.request
    }
}

impl FromRequestParts<Site> for View {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, site: &Site) -> Result<Self> {
        let request = SessionRequest::from_request_parts(parts, site).await?;
        let cache = parts.extensions.get::<Arc<SessionCache>>().expect("the routes have a cache");
        let session = cache.get(&request.hoarder(), &request.address.id).await;
        let session = session.map_err(|error| request.failure(error))?;
        Ok(Self { request, session, diff_budget: DiffBudget::default() })
    }
}

impl View {
    /// Renders a response on a blocking thread, so that other requests do not wait.
    pub async fn render<T: Send + 'static>(
        self,
        make: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let made = tokio::task::spawn_blocking(move || make(&self)).await;
        made.map_err(|panic| Error::Bug(panic.to_string()))?
    }

    pub fn conversation(&self) -> &Conversation {
        &self.session.conversation
    }

    pub fn step(&self, at: usize) -> &Step {
        &self.conversation().steps[at]
    }

    /// The name of the step `at` in addresses.
    pub fn name_of(&self, at: usize) -> &str {
        entry_name(&self.step(at).entry.id)
    }

    /// The position of the entry with this name.
    pub fn position_of(&self, name: &str) -> Option<usize> {
        let shortened =
            || (0..self.conversation().steps.len()).rfind(|&at| self.name_of(at) == name);
        self.conversation().position(name).or_else(shortened)
    }

    pub fn branch_position(&self) -> Option<usize> {
        self.position_of(self.address.branch.as_deref()?)
    }

    /// The part that the address names. A rewrite of the session can move an entry.
    pub fn part(&self) -> Result<Part> {
        let Address { at, block, result, entry, .. } = &self.address;
        let steps = &self.conversation().steps;
        let at = at.filter(|at| *at < steps.len() && entry.as_deref() == Some(self.name_of(*at)));
        let part = at.map(|at| Part { at, block: *block, result: *result });
        part.filter(|part| part.at.max(part.result.unwrap_or(0)) < steps.len()).ok_or_else(changed)
    }

    /// The page, opened at an entry.
    pub fn link_to(&self, at: usize) -> Link {
        self.link("/session").with("entry", self.name_of(at))
    }

    pub fn link_for(&self, path: &str, Part { at, block, result }: Part) -> Link {
        let text =
            |number: Option<usize>| number.map(|number| number.to_string()).unwrap_or_default();
        let link = self.link(path).with("entry", self.name_of(at)).with("at", at);
        link.with("block", text(block)).with("result", text(result))
    }

    /// A path relative to the session's working folder.
    pub fn relative<'a>(&self, path: &'a str) -> &'a str {
        let below = self.conversation().opening.cwd.as_ref().and_then(|cwd| path.strip_prefix(cwd));
        below.and_then(|rest| rest.strip_prefix(['/', '\\'])).unwrap_or(path)
    }
}

pub fn changed() -> Failure {
    Failure::not_found("the session has changed since this page was made. Reload the page")
}
