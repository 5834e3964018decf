//! The rules of stored records, of lines of history, of the schedule, of prices, search, secrets and
//! settings.

mod composition;
mod format;
mod lineage;
mod prices;
mod records;
mod schedule;
mod search;
mod secrets;
mod settings;
mod tree;

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, CatalogKey, Change, Revision, Segment, SessionId},
};

fn key() -> CatalogKey {
    CatalogKey::new(Digest::of("project"), &SessionId::pi("a"))
}

fn segment(text: &str) -> Segment {
    Segment { digest: Digest::of(text), bytes: text.len() as u64 }
}

/// A revision that starts a line, in which the file is `text`. [`catalog`] gives it its number.
fn created(text: &str) -> Revision {
    Revision {
        number: 1,
        first_number: None,
        change: Change::Created,
        digest: Digest::of(text),
        bytes: text.len() as u64,
        lines: Some(text.matches('\n').count() as u64),
        headerless: false,
        segments: vec![segment(text)],
        sidecars: Vec::new(),
        source: None,
        modified_at: Time::from_millis(1000),
        captured_at: Time::from_millis(2000),
    }
}

fn appended(before: &str, added: &str) -> Revision {
    let change = Change::Appended(Digest::of(before));
    Revision { change, segments: vec![segment(added)], ..created(&format!("{before}{added}")) }
}

fn rewritten(before: &str, text: &str) -> Revision {
    Revision { change: Change::Rewritten(Digest::of(before)), ..created(text) }
}

fn catalog(revisions: impl IntoIterator<Item = Revision>) -> Catalog {
    let mut numbered = (1..).zip(revisions).map(|(number, it)| Revision { number, ..it });
    let mut catalog = Catalog::new(key(), SessionId::pi("a"), numbered.next().unwrap()).unwrap();
    numbered.for_each(|revision| catalog.push(revision).unwrap());
    catalog
}
