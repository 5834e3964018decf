//! What the reader's modules produce from a line.

use hoarder_domain::{Digest, conversation::Body};

use super::usage::Request;

/// An entry that has no id or parent yet.
pub struct Part {
    pub body: Body,
    /// The digest by which its copies are recognised.
    pub origin: Option<Digest>,
    /// The request whose usage it holds.
    pub request: Option<Request>,
}

impl Part {
    pub fn new(body: Body, origin: Option<Digest>) -> Self {
        Self { body, origin, request: None }
    }
}
