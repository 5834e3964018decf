//! How `grep` and `secrets` say where something was found, and what they could not read.

use session_hoarder::{EntrySpeaker, Error, Origin, SessionSummary, Standing};

use crate::{
    Exit,
    commands::worst,
    output::{Line, Output, Style, count},
};

pub fn heading(session: &SessionSummary) -> Line {
    let project = format!("  {}", session.project.as_deref().unwrap_or("no project"));
    Line::new(Style::Name, &session.session.id).with(Style::Dim, project)
}

/// An entry's id and which of its texts matched. For text that `get` does not print, the file's line.
pub fn place(
    (entry_id, speaker, role): (&str, Option<EntrySpeaker>, &str),
    origin: Origin,
    (revision, line): (u32, u64),
    standing: Standing,
) -> String {
    let in_file = format!("revision {revision}, line {line}");
    let text = match (origin, speaker) {
        (Origin::Sidecar, _) => "full output",
        (Origin::Reasoning, _) => "reasoning",
        (Origin::Other, _) => &in_file,
        (Origin::Output, Some(EntrySpeaker::Model)) => "tool call",
        (_, Some(EntrySpeaker::Tool)) => "tool result",
        (_, Some(EntrySpeaker::Command)) => "command",
        _ => role,
    };
    let mark = if standing == Standing::Active { "" } else { &format!("({})", standing.name()) };
    let parts = [entry_id, text, mark].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("  ")
}

/// Reports each session that was not wholly read, in the words that come with its error.
pub fn report_unread<'a>(
    unread: impl IntoIterator<Item = (String, &'a Error)>,
    output: &Output,
) -> Exit {
    let (remote, errors): (Vec<_>, Vec<_>) =
        unread.into_iter().partition(|(_, error)| matches!(error, Error::ObjectRemote { .. }));
    let exit = worst(errors.iter().map(|(_, error)| *error));
    output.errors_as(errors);
    if !remote.is_empty() {
        let sessions = count(remote.len(), "session");
        output.note(format_args!(
            "{sessions} not fully read, because some data is only in S3; `hoarder pull` fetches what is missing"
        ));
    }
    exit
}
