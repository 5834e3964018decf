use serde_json::{Value, json};
use session_hoarder::{Catalog, Change, Hoarder, Result, Revision};

use crate::{
    Exit,
    output::{
        Align::{Left, Right},
        Output, table,
        words::{count, size, when},
    },
};

pub async fn run(hoarder: &Hoarder, session: &str, output: &Output) -> Result<Exit> {
    let catalog = hoarder.catalog(session).await?;
    let revisions = || catalog.revisions().iter();
    let row = |it: &Revision| {
        let change = describe(&catalog, it);
        [it.number.to_string(), when(it.captured_at), size(it.bytes), it.digest.short(), change]
    };
    let columns = [
        ("REVISION", Right),
        ("CAPTURED", Left),
        ("SIZE", Right),
        ("DIGEST", Left),
        ("CHANGE", Left),
    ];
    output.report(
        || revisions().map(|revision| to_json(&catalog, revision)).collect(),
        || table(columns, revisions().map(row)),
    )?;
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

fn to_json(catalog: &Catalog, revision: &Revision) -> Value {
    let sidecars = revision.sidecars.iter().map(|it| {
        json!({
            "name": it.name,
            "entryId": it.entry_id,
            "line": it.line,
            "digest": it.content.digest,
            "bytes": it.content.bytes(),
        })
    });
    json!({
        "revision": revision.number,
        "digest": revision.digest,
        "bytes": revision.bytes,
        "change": match revision.change {
            Change::Created => "created",
            Change::Appended(_) => "appended",
            Change::Rewritten(_) => "rewritten",
        },
        "parent": catalog.parent(revision).map(|parent| parent.number),
        "headerless": revision.headerless,
        "modifiedAt": revision.modified_at,
        "capturedAt": revision.captured_at,
        "addedSidecars": sidecars.collect::<Value>(),
    })
}
