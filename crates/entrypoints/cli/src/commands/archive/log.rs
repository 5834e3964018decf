use session_hoarder::{Catalog, Change, Hoarder, Result, Revision, report};

use crate::{
    Exit,
    output::{
        Align::{Left, Right},
        Output, count, size, table, when,
    },
};

pub async fn run(hoarder: &Hoarder, session: &str, output: &Output) -> Result<Exit> {
    let catalog = hoarder.catalog(session).await?;
    let revisions = || catalog.revisions().iter();
    let row = |revision: &Revision| {
        let Revision { number, captured_at, bytes, digest, .. } = *revision;
        let change = describe(&catalog, revision);
        [number.to_string(), when(captured_at), size(bytes), digest.short(), change]
    };
    let columns = [
        ("REVISION", Right),
        ("CAPTURED", Left),
        ("SIZE", Right),
        ("DIGEST", Left),
        ("CHANGE", Left),
    ];
    let json = || report::each(revisions(), |revision| report::Revision::of(&catalog, revision));
    output.report(json, table(columns, revisions().map(row)))?;
    Ok(Exit::Done)
}

fn describe(catalog: &Catalog, revision: &Revision) -> String {
    let parent = catalog.parent(revision);
    let added = revision.segments.iter().map(|segment| segment.bytes).sum();
    let mut parts = vec![match revision.change {
        Change::Created if revision.source.is_none() => "saved by pi-session-hoarder".into(),
        Change::Created if revision == &catalog.revisions()[0] => "created".into(),
        Change::Created => "another file of this session".into(),
        Change::Appended(_) if added == 0 => "same text".into(),
        Change::Appended(_) => format!("appended {}", size(added)),
        Change::Rewritten(_) => "rewritten".into(),
    }];
    if let Some(parent) = parent.filter(|parent| parent.number + 1 != revision.number) {
        parts.push(format!("follows revision {}", parent.number));
    }
    if !revision.sidecars.is_empty() {
        parts.push(count(revision.sidecars.len(), "sidecar"));
    }
    if revision.headerless {
        parts.push("no header".into());
    }
    parts.join(", ")
}
