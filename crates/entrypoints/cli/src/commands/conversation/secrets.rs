use std::collections::HashMap;

use session_hoarder::{
    Error, FoundSecret, Hoarder, Result, Secrets, SessionId,
    report::{self, text::place},
    words,
};

use super::found::{heading, report_unread};
use crate::{
    Exit,
    args::Filter,
    output::{Line, Output, Style, count, width, with_progress},
};

pub async fn run(hoarder: &Hoarder, filter: Filter, output: &Output) -> Result<Exit> {
    let filter = filter.checked(hoarder).await?;
    let looking = with_progress(hoarder, "Looking").secrets(filter).await;
    let Secrets { found, different, sessions, unread } = looking?;
    output.report_styled(|| report::each(&found, report::Secret::of), || to_text(&found))?;

    let named = |(session, error): &(Option<SessionId>, Error)| match session {
        Some(session) => format!("{} was not fully read: {error}", session.id),
        None => error.to_string(),
    };
    let exit = report_unread(unread.iter().map(|failure| (named(failure), &failure.1)), output);
    if found.is_empty() {
        let sessions = count(sessions, "session");
        let rest =
            if unread.is_empty() { "" } else { ", or in the readable parts of the other sessions" };
        output.note(format_args!("no recognisable secret in {sessions}{rest}"));
        return Ok(exit);
    }
    let affected = found.chunk_by(|a, b| a.session.key == b.session.key).count();
    output.note(format_args!(
        "{} in {}, in {} of {}",
        count(different, "secret"),
        count(found.len(), "place"),
        words::number(affected),
        count(sessions + unread.len(), "session"),
    ));
    output.note(
        "rotate each real secret first, then erase its sessions with `hoarder purge SESSION`; \
         `hoarder get SESSION ENTRY` shows one unmasked",
    );
    Ok(exit)
}

/// Each secret has one row in a session, at its first place there.
fn to_text(found: &[FoundSecret]) -> Vec<Line> {
    let (mut lines, width) = (Vec::new(), width());
    for of_session in found.chunk_by(|a, b| a.session.key == b.session.key) {
        lines.extend((!lines.is_empty()).then(Line::default));
        lines.push(heading(&of_session[0].session).clipped(width));
        let mut places = HashMap::<_, usize>::new();
        of_session.iter().for_each(|secret| *places.entry(secret.number).or_default() += 1);
        for secret in of_session {
            let Some(places) = places.remove(&secret.number) else { continue };
            let [id, role] =
                [&secret.entry_id, &secret.role].map(|text| text.as_deref().unwrap_or(""));
            let mut labels =
                place((id, secret.speaker, role), secret.origin, secret.in_file, secret.standing);
            if places > 1 {
                labels += &format!(", and {}", count(places - 1, "more place"));
            }
            let name = format!("  #{} {}  ", secret.number, secret.kind);
            lines.extend(Line::new(Style::Bold, name).with(Style::Dim, labels).wrapped(width));
            lines.extend(Line::plain(format!("    {}", secret.preview)).wrapped(width));
        }
    }
    lines
}
