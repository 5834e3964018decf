//! What an import did, and why it left files out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    path::Path,
    time::SystemTime,
};

use maud::{Markup, html};
use session_hoarder::{
    Error, Import, Skip, SourceStatus, Warning,
    report::{container_of, place_text},
    words::{count, number, size},
};

use crate::{
    layout::{limited_list, with_code},
    site::Site,
    words::when,
};

/// How many cases of one kind are listed.
const SHOWN: usize = 50;

pub fn stopped(error: &Error) -> Markup {
    refused("The import stopped", &error.explained())
}

fn refused(title: &str, cause: &str) -> Markup {
    html! {
        section.card.report {
            header { h2 { (title) } span.faint { (when(SystemTime::now().into())) } }
            p.notice.bad role="alert" { (with_code(cause)) }
        }
    }
}

/// `export` is the name of the file that was read, if the sources' folders were not.
pub async fn finished(site: &Site, import: &Import, export: Option<&str>) -> Markup {
    if let Some(refusal) = export.and_then(|name| without_conversations(import, name)) {
        return refusal;
    }
    let sources = site.hoarder.sources().await.unwrap_or_default();
    let is_grown = |source: &&SourceStatus| {
        import.archived().any(|(_, saved)| saved.session.provider == source.provider)
    };
    let local = sources.iter().filter(is_grown).filter_map(SourceStatus::local_notice);
    let (archived, skipped) = (import.archived().count(), import.skipped().count());
    let unchanged = import.checkpoints.len() - archived - skipped;
    let sessions: BTreeSet<_> = import.archived().map(|(_, saved)| &saved.key).collect();
    let bytes = import.archived().map(|(_, saved)| saved.added_bytes).sum();
    let mut skips = BTreeMap::<_, Vec<_>>::new();
    for (path, skip) in import.skipped() {
        skips.entry(skip.to_string()).or_default().push(path);
    }
    let failures: Vec<_> = import
        .failures
        .iter()
        .map(|(path, error)| about(place_text(path), &error.explained()))
        .collect();
    let lost_summary = import.lost_sidecars_summary();
    let (lost, others): (Vec<_>, Vec<_>) = import
        .warnings()
        .partition(|(_, warning)| lost_summary.is_some() && warning.is_lost_sidecar());
    let lost: Vec<_> =
        lost.iter().map(|(path, warning)| about(place_text(path), warning)).collect();
    let warnings = warnings(import, &others);
    let title = match (archived, unchanged, failures.len()) {
        (0, 0, 0) if export.is_some() => "Nothing was archived".into(),
        (0, 0, 0) => "No sessions found".into(),
        (0, _, 0) => "Nothing new to archive".into(),
        (0, ..) => "Nothing was archived".into(),
        _ => format!("Archived {} ({} new)", count(sessions.len() as u64, "session"), size(bytes)),
    };
    let counts = [
        ("Archived", archived),
        ("Unchanged", unchanged),
        ("Skipped", skipped),
        ("Failed", failures.len()),
    ];
    html! {
        section.card.report {
            header {
                h2 { (title) }
                @if let Some(name) = export { bdi.soft { "from " (name) } }
                @if archived > 0 { a href=(site.link("/")) { "Show sessions" } }
                span.faint { (when(SystemTime::now().into())) }
            }
            @if archived + unchanged + failures.len() == 0 && export.is_none() {
                p.soft { (with_code("Enable the agents that you use below, or name a folder with `hoarder import PATH`.")) }
            }
            dl { @for (name, files) in counts { div.bad[name == "Failed" && files > 0] { dt { (name) } dd { (number(files)) } } } }
            @for notice in local { p.soft { (with_code(&notice)) "." } }
            @if !failures.is_empty() {
                details open {
                    summary { (amount(import.failures.iter().map(|(path, _)| &**path))) " failed. Remove the cause and import again" }
                    (limited_list(&failures, SHOWN, "`hoarder import` has the full list"))
                }
            }
            @for (reason, files) in &skips {
                details {
                    summary { (amount(files.iter().copied())) " skipped: " (with_code(reason)) }
                    @let files: Vec<_> = files.iter().map(|path| html! { code { (place_text(path)) } }).collect();
                    (limited_list(&files, SHOWN, "`hoarder import --explain-skips` has the full list"))
                }
            }
            @if let Some(summary) = lost_summary {
                details {
                    summary { (summary) }
                    (limited_list(&lost, SHOWN, "`hoarder import --explain-skips` has the full list"))
                }
            }
            @if !warnings.is_empty() {
                details {
                    summary { (count(warnings.len() as u64, "warning")) }
                    (limited_list(&warnings, SHOWN, "None of these warnings stopped a session from being archived"))
                }
            }
        }
    }
}

/// The report on an export that could not be read or has no conversation, if this is one.
fn without_conversations(import: &Import, name: &str) -> Option<Markup> {
    let no_session = import.skipped().filter(|(_, skip)| matches!(skip, Skip::NoSession(_)));
    let (title, cause) = match &import.failures[..] {
        _ if no_session.count() < import.checkpoints.len() => return None,
        [] => (
            "No conversations found",
            format!(
                "{name} has no conversation that Hoarder can read. Pick the ZIP that the service \
                 gave you, or the file of conversations in it."
            ),
        ),
        [(_, error)] => ("Nothing was archived", error.explained()),
        _ => return None,
    };
    Some(refused(title, &cause))
}

/// A number of files, or of sessions if all are inside a database or an export.
fn amount<'a>(mut paths: impl ExactSizeIterator<Item = &'a Path>) -> String {
    let number = paths.len() as u64;
    count(number, if paths.all(|path| container_of(path).is_some()) { "session" } else { "file" })
}

/// Those about the whole import come first.
fn warnings(import: &Import, of_files: &[(&Path, &Warning)]) -> Vec<Markup> {
    let general = import.index_failure.iter().chain(&import.project_failures);
    let general = general.map(|error| with_code(&error.explained()));
    let unread = import.index.unread.iter().map(|(key, error)| {
        about(key.label(), &format!("search may miss parts of it: {}", error.explained()))
    });
    let of_files = of_files.iter().map(|(path, warning)| about(place_text(path), warning));
    let of_lines = import.index.problems.iter().map(|(key, problem)| about(key.label(), problem));
    general.chain(unread).chain(of_files).chain(of_lines).collect()
}

fn about(subject: impl Display, message: &impl ToString) -> Markup {
    html! { code { (subject) } br; (with_code(&message.to_string())) }
}
