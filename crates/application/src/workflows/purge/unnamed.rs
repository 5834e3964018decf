//! Finds a session's text in objects that no catalog refers to.
//!
//! pi-session-hoarder left such an object for each earlier revision. So does a checkpoint that is
//! killed just before its commit.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Read},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, Segment, SessionId},
};

use crate::{
    OrLog, Result,
    archive::ports::{Beginning, PurgeRecord},
    sources::{MAX_LINE_BYTES, Recognition},
    workflows::App,
};

/// Adds to `record` the objects that begin with its session's header or with one of its entries.
/// Returns the objects that could not be attributed to any session.
pub fn claim(
    app: &App,
    record: &mut PurgeRecord,
    catalogs: &[Catalog],
    objects: Vec<Digest>,
) -> Result<Vec<Digest>> {
    let (mut unknown, mut own_lines) = (Vec::new(), None);
    for digest in objects {
        app.task.cancel.check()?;
        let whole = [Segment { digest, bytes: u64::MAX }];
        let open = || app.archive.objects.peek(&whole);
        let sources = &app.archive.sources;
        let start =
            sources.recognise(sources.pi(), |source| source.format().recognise(&mut open()));
        let mut is_known = false;
        if let Ok((source, Recognition::Session(header))) = start {
            let began = Some(Beginning::of_header(&header));
            if (SessionId { provider: source.name(), id: header.id }) != record.session() {
                continue;
            }
            if record.may_have_begun(began) {
                record.objects.insert(digest);
                continue;
            }
            // If every entry has the session id, a later segment looks like a new header.
            is_known = true;
        }
        let own = own_lines.get_or_insert_with(|| entries_of(app, record, catalogs));
        let first = entries(open().take(MAX_LINE_BYTES)).next();
        if first.is_some_and(|line| own.contains(&line)) {
            record.objects.insert(digest);
        } else if !is_known {
            unknown.push(digest);
        }
    }
    Ok(unknown)
}

/// The session's entries, as far as they can be read from its objects and its files.
fn entries_of(app: &App, record: &PurgeRecord, catalogs: &[Catalog]) -> HashSet<Digest> {
    let mut all = HashSet::new();
    for revision in catalogs.iter().flat_map(Catalog::revisions) {
        all.extend(entries(app.archive.objects.peek(&revision.segments)));
    }
    for path in &record.files {
        let file = app.archive.sources.files.open(path).or_log("open a purged session's file");
        all.extend(file.into_iter().flat_map(|file| entries(BufReader::new(file))));
    }
    all
}

/// The digest of each line that is a JSON object. Other lines could occur in any session.
fn entries(text: impl BufRead) -> impl Iterator<Item = Digest> {
    let lines = text.split(b'\n').map_while(Result::ok);
    lines.filter(|line| line.starts_with(b"{\"")).map(Digest::of)
}
