//! Tells a Pi session from other files by its first entry.

use std::io::{self, BufRead, Read};

use hoarder_application::archive::ports::{Header, MAX_LINE_BYTES, Recognition};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{field, objects_in, text};

/// Longer ids are not Pi's, and would be copied into every record.
const MAX_ID_BYTES: usize = 1024;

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

/// As in Pi, lines that do not parse are passed over, and the first one that does decides.
pub fn recognise(file: &mut dyn BufRead) -> io::Result<Recognition> {
    let mut start = file.take(MAX_LINE_BYTES);
    let mut line = Vec::new();
    while start.read_until(b'\n', &mut line)? > 0 {
        let decoded = String::from_utf8_lossy(&line);
        let first = objects_in(&decoded, r#"{"type":"session""#).find_map(|it| field(Some(it)));
        if let Some(first) = first {
            return Ok(classify(&first));
        }
        line.clear();
    }
    Ok(Recognition::Foreign(match start.limit() {
        MAX_LINE_BYTES => "it is empty",
        0 => "it has no entry in its first 16 MB",
        _ => "it has no line that is a JSON object",
    }))
}

fn classify(first: &First<'_>) -> Recognition {
    let id = text(first.id);
    match (text(first.r#type).as_deref(), id) {
        (Some("session"), Some(id)) if id.len() <= MAX_ID_BYTES => Recognition::Session(Header {
            id: id.into_owned(),
            cwd: text(first.cwd).map(Into::into),
            started_at: text(first.timestamp).and_then(|time| time.parse().ok()),
            forked: first.parent_session.or(first.branched_from).is_some(),
        }),
        (Some("session"), _) => Recognition::Foreign("its header has no id of at most 1,024 bytes"),
        (Some("title"), _) => Recognition::Foreign("it is in oh-my-pi's format, which is not Pi's"),
        (
            Some(
                "message"
                | "model_change"
                | "thinking_level_change"
                | "compaction"
                | "branch_summary"
                | "label"
                | "session_info"
                | "custom"
                | "custom_message"
                | "usage"
                | "context_edit",
            ),
            _,
        ) if first.timestamp.is_some() => Recognition::Headerless,
        _ if text(first.kind).as_deref() == Some("header") => {
            Recognition::Foreign("it is in pi-agent-core's library format, which Pi does not open")
        }
        _ => Recognition::Foreign("its first entry is not a Pi session header"),
    }
}
