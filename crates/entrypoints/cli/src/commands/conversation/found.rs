//! How `grep` and `secrets` name a session, and say what they could not read.

use session_hoarder::{Error, SessionSummary};

use crate::{
    Exit,
    commands::worst,
    output::{Line, Output, Style, count},
};

pub fn heading(session: &SessionSummary) -> Line {
    let project = format!("  {}", session.project.as_deref().unwrap_or("no project"));
    Line::new(Style::Name, &session.session.id).with(Style::Dim, project)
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
