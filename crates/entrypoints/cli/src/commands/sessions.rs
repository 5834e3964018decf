use serde_json::{Value, json};
use session_hoarder::{Hoarder, Result, SessionFilter, SessionSummary};

use super::{notices_json, old_archive, worst};
use crate::{
    Exit, args,
    output::{
        Align::{Left, Right},
        Output, table,
        words::{size, when},
    },
};

pub async fn run(hoarder: &Hoarder, args: args::Sessions, output: &Output) -> Result<Exit> {
    let provider = args.scope.source.map(Into::into);
    let filter = SessionFilter { provider, since: args.scope.since.0, project: args.project };
    let listing = hoarder.sessions(filter).await?;
    let sessions = || listing.sessions.iter();

    let row = |it: &SessionSummary| {
        let project = it.project.clone().unwrap_or_else(|| it.key.repository().short());
        [
            it.session.id.clone(),
            when(it.modified_at),
            it.revisions.to_string(),
            size(it.bytes),
            project,
        ]
    };
    let columns =
        [("SESSION", Left), ("WRITTEN", Left), ("REVS", Right), ("SIZE", Right), ("PROJECT", Left)];
    output.report(|| sessions().map(to_json).collect(), || table(columns, sessions().map(row)))?;
    output.errors(listing.unreadable.iter().map(|error| (error.to_string(), error)));
    if listing.sessions.is_empty() {
        output.note("no archived session matches; `hoarder import` adds new ones");
        old_archive(hoarder).inspect(|text| output.note(text));
        return Ok(worst(&listing.unreadable).max(Exit::Negative));
    }
    Ok(worst(&listing.unreadable))
}

fn to_json(summary: &SessionSummary) -> Value {
    json!({
        "id": summary.session.id,
        "provider": summary.session.provider,
        "project": summary.project,
        "repositoryId": summary.key.repository(),
        "file": summary.file,
        "startedAt": summary.started_at,
        "modifiedAt": summary.modified_at,
        "revision": summary.revision,
        "revisions": summary.revisions,
        "bytes": summary.bytes,
        "sidecars": summary.sidecars,
        "notices": notices_json(&summary.notices),
    })
}
