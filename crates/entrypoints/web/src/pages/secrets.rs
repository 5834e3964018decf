//! Where `hoarder secrets` finds secrets. It shows no title, since a title is not masked.

use std::collections::HashMap;

use axum::extract::{Query, State};
use maud::{Markup, html};
use serde::Deserialize;
use session_hoarder::{
    Error, FoundSecret, Secrets, SessionFilter, SessionId, SessionSummary,
    report::text::{place, safe_line, session_argument},
    words::{count, number},
};

use crate::{
    failure::Result,
    layout::{Frame, import_advice, limited_list, source_badge, with_code},
    site::Site,
    words::{clipped, when},
};

const MAX_SESSIONS: usize = 100;
/// How many secrets of one session are listed, and how many sessions that could not be read.
const MAX_ROWS: usize = 20;
const REST: &str = "`hoarder secrets` lists them all";

#[derive(Deserialize)]
pub struct Asked {
    project: Option<String>,
    /// A scan reads every session in full, so it begins only when the user asks.
    scan: Option<String>,
}

pub async fn page(State(site): State<Site>, Query(asked): Query<Asked>) -> Result<Markup> {
    let project = asked.project.filter(|name| !name.is_empty());
    let filter =
        SessionFilter { project: project.clone().map(Into::into), ..SessionFilter::default() };
    let secrets = match asked.scan {
        Some(_) => Some(site.hoarder.secrets(filter).await?),
        None => None,
    };
    let content = html! {
        div.subpage {
            h1 { "Secrets in " @match &project { Some(name) => bdi { (shown(name)) }, None => "the archive" } }
            p.soft { "A scan looks for recognisable secrets in all the text of every revision. It downloads nothing, and shows no secret." }
            form.actions action="/secrets" data-waiting="Scanning…" {
                (site.token_field())
                @if let Some(name) = &project { input type="hidden" name="project" value=(name); }
                input type="hidden" name="scan" value="yes";
                button.primary[secrets.is_none()] { @if secrets.is_some() { "Scan again" } @else { "Scan" } }
                span.waiting.soft role="status" { "This reads every session in full. Leaving the page stops it." }
            }
            @if let Some(secrets) = &secrets { (by_session(&site, secrets)) }
        }
    };
    Ok(Frame { title: "Secrets", tab: "/overview", scripts: &["about.js"] }.wrap(&site, &content))
}

fn by_session(site: &Site, secrets: &Secrets) -> Markup {
    let Secrets { found, different, sessions, unread } = secrets;
    let groups: Vec<_> = found.chunk_by(|a, b| a.session.key == b.session.key).collect();
    let all = count((sessions + unread.len()) as u64, "session");
    let unread_row = |(session, error): &(Option<SessionId>, Error)| {
        html! { @if let Some(session) = session { code { (shown(&session.id)) } br; } (why_unread(error)) }
    };
    html! {
        p.outcome {
            @if !found.is_empty() {
                strong { (count(*different as u64, "secret")) " in " (count(found.len() as u64, "place")) ", in " (number(groups.len())) " of " (all) "." }
                " Rotate each real secret first, then erase its sessions with " code { "hoarder purge" } ". A link opens the entry unmasked, in a new tab."
            } @else if !unread.is_empty() {
                strong { "None recognised in what could be read of " (all) "." }
            } @else if *sessions > 0 {
                strong { "None recognised in " (all) "." }
            } @else {
                "There is no session to scan. " (import_advice(site))
            }
        }
        @if !unread.is_empty() {
            div.notice {
                (count(unread.len() as u64, "session")) " could not be read in full:"
                (limited_list(&unread.iter().map(unread_row).collect::<Vec<_>>(), MAX_ROWS, REST))
            }
        }
        @for found in groups.iter().take(MAX_SESSIONS) {
            @let summary = &found[0].session;
            section.card {
                header {
                    (source_badge(&summary.session.provider))
                    h2 { a href=(site.session(&summary.key, &summary.session, None)) target="_blank" { bdi { (shown(&summary.session.id)) } } }
                    @if let Some(project) = &summary.project { bdi.soft { (shown(project)) } }
                    span.soft { (when(summary.active_at())) }
                }
                (rows(site, found, Some("_blank")))
                p.aside { (purge_command(summary)) }
            }
        }
        @if groups.len() > MAX_SESSIONS {
            p.faint { "And " (count((groups.len() - MAX_SESSIONS) as u64, "more session")) ". " (with_code(REST)) "." }
        }
    }
}

/// What a scan of one session found, for that session's page. It comes late, so it starts as one
/// line, which moves nothing below it.
pub fn of_one_session(site: &Site, Secrets { found, different, unread, .. }: &Secrets) -> Markup {
    html! {
        @match found.first() {
            Some(first) => details {
                summary { b { (count(*different as u64, "secret")) " found" } }
                (rows(site, found, None))
                p.soft { "Rotate each real secret first, then erase the session with " (purge_command(&first.session)) "." }
            },
            None if unread.is_empty() => p.soft { "None recognised." },
            None => {}
        }
        @for (_, error) in unread {
            p.notice {
                "Not all of it could be read: " (why_unread(error))
                @if found.is_empty() { " None recognised in the rest." }
            }
        }
    }
}

/// Each secret of a session has one row, at its first place there.
fn rows(site: &Site, found: &[FoundSecret], tab: Option<&str>) -> Markup {
    let mut places = HashMap::<_, u64>::new();
    found.iter().for_each(|secret| *places.entry(secret.number).or_default() += 1);
    let firsts = found.iter().filter_map(|secret| Some((secret, places.remove(&secret.number)?)));
    let firsts: Vec<_> = firsts.collect();
    html! {
        ul.found {
            @for (secret, places) in firsts.iter().take(MAX_ROWS) {
                @let entry = ("", secret.speaker, secret.role.as_deref().unwrap_or_default());
                @let place = shown(&place(entry, secret.origin, secret.in_file, secret.standing));
                li {
                    b { "#" (secret.number) " " (secret.kind) } " "
                    @match &secret.entry_id {
                        Some(id) => a href=(site.session(&secret.session.key, &secret.session.session, Some(id))) target=[tab] { (place) },
                        None => span { (place) },
                    }
                    @if *places > 1 { span.faint { ", and " (count(places - 1, "more place")) } }
                    code { (safe_line(&secret.preview)) }
                }
            }
            @if firsts.len() > MAX_ROWS { li.faint { "And " (number(firsts.len() - MAX_ROWS)) " more. " (with_code(REST)) "." } }
        }
    }
}

fn purge_command(SessionSummary { key, session, .. }: &SessionSummary) -> Markup {
    html! { code { "hoarder purge " (session_argument(&key.handle(session))) } }
}

fn why_unread(error: &Error) -> Markup {
    match error {
        Error::ObjectRemote { .. } => {
            with_code("some of its data is only in S3. `hoarder pull` fetches it.")
        }
        error => with_code(&format!("{}.", error.explained())),
    }
}

fn shown(name: &str) -> String {
    safe_line(&clipped(name))
}
