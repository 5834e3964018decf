//! An entry in its session, and what an overview needs to know of it.

use hoarder_domain::{
    archive::Catalog,
    conversation::{
        Block, Body, Effect, Entry, Fact, Model, Setting, Standing, Title, Usage, UsageKind,
    },
    prices::Cost,
};

use super::Bytes;
use crate::{
    Result,
    archive::{Archive, objects::read_all},
};

/// An entry in its session.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What it says.
    pub entry: Entry,
    /// Its parent's id.
    pub parent: Option<String>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// The model and effort that were selected when it was written.
    pub setting: Setting,
    /// What it did, such as the files that it read or changed.
    pub effect: Effect,
    /// What it cost.
    pub cost: Cost,
    /// Its line in its file.
    pub line: u64,
    /// Its JSON, if it is of a type that is not known or holds an extension's data.
    pub raw: Option<String>,
    /// Where its line is.
    pub span: Span,
}

/// The bytes of a line, in the revision that it was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub(super) revision: u32,
    pub(super) offset: u64,
    pub(super) length: u64,
}

impl Span {
    /// Its bytes, with no download. There are none if the catalog lacks its revision.
    pub(super) fn read(self, archive: &Archive, catalog: &Catalog) -> Result<Vec<u8>> {
        let Self { revision, offset, length } = self;
        let Some(revision) = catalog.revision(revision) else { return Ok(Vec::new()) };
        let bytes = Bytes::of(archive, catalog, revision, offset)?;
        let read = read_all(|sink| bytes.read(archive, offset..offset + length, sink))?;
        Ok(read)
    }
}

impl Step {
    /// A reply's reasoning effort: as the reply records it, or else as selected for its model.
    pub fn effort(&self) -> Option<&str> {
        let Body::Reply(reply) = &self.entry.body else { return None };
        reply.effort.as_deref().or(self.setting.effort.as_deref())
    }
}

/// What an overview needs to know of an entry. A [`Step`] has it, and so has a
/// [`Stub`](super::Stub).
pub trait Outlined {
    /// Its id.
    fn id(&self) -> &str;

    /// Whether it is on the branch that is resumed.
    fn standing(&self) -> Standing;

    /// Where its line is.
    fn span(&self) -> Span;

    /// The model that was asked.
    fn model(&self) -> Option<&Model>;

    /// What its usage was for, that usage, and what it cost.
    fn spent(&self) -> Option<(UsageKind, Usage, Cost)>;

    /// What it did.
    fn facts(&self) -> &[Fact];

    /// If it is a context edit, the id of the entry that it edits and what replaces that.
    fn edit(&self) -> Option<(&str, Option<&[Block]>)>;

    /// Lets an unmasked title follow it.
    fn offer_to(&self, title: &mut Title);
}

impl Outlined for Step {
    fn id(&self) -> &str {
        &self.entry.id
    }

    fn standing(&self) -> Standing {
        self.standing
    }

    fn span(&self) -> Span {
        self.span
    }

    fn model(&self) -> Option<&Model> {
        self.entry.model()
    }

    fn spent(&self) -> Option<(UsageKind, Usage, Cost)> {
        Some((self.entry.usage_kind(), self.entry.usage?, self.cost))
    }

    fn facts(&self) -> &[Fact] {
        &self.effect.facts
    }

    fn edit(&self) -> Option<(&str, Option<&[Block]>)> {
        let Body::ContextEdit { target, replacement } = &self.entry.body else { return None };
        Some((target.as_deref()?, replacement.as_deref()))
    }

    fn offer_to(&self, title: &mut Title) {
        title.follow(&self.entry, &self.effect.facts);
    }
}
