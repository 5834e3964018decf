//! What an import did, and why it left files out.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    path::Path,
    time::SystemTime,
};

use maud::{Markup, html};
use session_hoarder::{
    Error, Import, Warning,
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
    html! {
        section.card.report {
            header { h2 { "The import stopped" } span.faint { (when(SystemTime::now().into())) } }
            p.notice.bad role="alert" { (with_code(&error.explained())) }
        }
    }
}

pub fn finished(site: &Site, import: &Import) -> Markup {
    let (archived, skipped) = (import.archived().count(), import.skipped().count());
    let unchanged = import.checkpoints.len() - archived - skipped;
    let sessions: BTreeSet<_> = import.archived().map(|(_, saved)| &saved.key).collect();
    let bytes = import.archived().map(|(_, saved)| saved.added_bytes).sum();
    let mut skips = BTreeMap::<_, Vec<_>>::new();
    for (path, skip) in import.skipped() {
        skips.entry(skip.to_string()).or_default().push(html! { code { (path.display()) } });
    }
    let failures: Vec<_> = import
        .failures
        .iter()
        .map(|(path, error)| about(path.display(), &error.explained()))
        .collect();
    let lost_summary = import.lost_sidecars_summary();
    let (lost, others): (Vec<_>, Vec<_>) = import
        .warnings()
        .partition(|(_, warning)| lost_summary.is_some() && warning.is_lost_sidecar());
    let lost: Vec<_> = lost.iter().map(|(path, warning)| about(path.display(), warning)).collect();
    let warnings = warnings(import, &others);
    let title = match (archived, unchanged, failures.len()) {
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
                @if archived > 0 { a href=(site.link("/")) { "Show sessions" } }
                span.faint { (when(SystemTime::now().into())) }
            }
            @if archived + unchanged + failures.len() == 0 {
                p.soft { (with_code("Enable the agents that you use below, or name a folder with `hoarder import PATH`.")) }
            }
            dl { @for (name, files) in counts { div.bad[name == "Failed" && files > 0] { dt { (name) } dd { (number(files)) } } } }
            @if !failures.is_empty() {
                details open {
                    summary { (count(failures.len() as u64, "file")) " failed. Remove the cause and import again" }
                    (limited_list(&failures, SHOWN, "`hoarder import` has the full list"))
                }
            }
            @for (reason, files) in &skips {
                details {
                    summary { (count(files.len() as u64, "file")) " skipped: " (with_code(reason)) }
                    (limited_list(files, SHOWN, "`hoarder import --explain-skips` has the full list"))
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

/// Those about the whole import come first.
fn warnings(import: &Import, of_files: &[(&Path, &Warning)]) -> Vec<Markup> {
    let general = import.index_failure.iter().chain(&import.project_failures);
    let general = general.map(|error| with_code(&error.explained()));
    let unread = import.index.unread.iter().map(|(key, error)| {
        about(key.label(), &format!("search may miss parts of it: {}", error.explained()))
    });
    let of_files = of_files.iter().map(|(path, warning)| about(path.display(), warning));
    let of_lines = import.index.problems.iter().map(|(key, problem)| about(key.label(), problem));
    general.chain(unread).chain(of_files).chain(of_lines).collect()
}

fn about(subject: impl Display, message: &impl ToString) -> Markup {
    html! { code { (subject) } br; (with_code(&message.to_string())) }
}
