//! Tells a Pi session from other files by its first entry.

use std::io::{self, BufRead};

use hoarder_application::sources::{Header, Recognition};
use hoarder_domain::is_among;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::sources::jsonl::{MAX_ID_BYTES, NO_ID, first_of, folder, text};

/// The types of all entries but the header.
const ENTRY_TYPES: &str = "message model_change thinking_level_change compaction branch_summary \
    label session_info custom custom_message usage context_edit";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct First<'a> {
    #[serde(borrow)]
    r#type: Option<&'a RawValue>,
    kind: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    cwd: Option<&'a RawValue>,
    timestamp: Option<&'a RawValue>,
    parent_session: Option<&'a RawValue>,
    branched_from: Option<&'a RawValue>,
}

/// As in Pi, lines that do not parse are skipped, and the first one that does decides.
pub fn recognise(file: &mut dyn BufRead) -> io::Result<Recognition> {
    first_of(file, r#"{"type":"session""#, classify)
}

/// What a file is whose first object is `json`.
pub fn classify(json: &str) -> Option<Recognition> {
    let first: First<'_> = serde_json::from_str(json).ok()?;
    let is_entry = |kind: &str| is_among(ENTRY_TYPES, kind);
    Some(match (text(first.r#type).as_deref(), text(first.id)) {
        (Some("session"), Some(id)) if id.len() <= MAX_ID_BYTES => Recognition::Session(Header {
            id: id.into_owned(),
            cwd: text(first.cwd).map(folder),
            started_at: text(first.timestamp).and_then(|time| time.parse().ok()),
            forked: first.parent_session.or(first.branched_from).is_some(),
            ..Header::default()
        }),
        (Some("session"), _) => Recognition::Foreign(NO_ID),
        (Some(kind), _) if is_entry(kind) && first.timestamp.is_some() => Recognition::Headerless,
        _ if text(first.kind).as_deref() == Some("header") => {
            Recognition::Foreign("it is in pi-agent-core's library format, which Pi does not open")
        }
        _ => Recognition::Foreign("its first entry is not a Pi session header"),
    })
}
