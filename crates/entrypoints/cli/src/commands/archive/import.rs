use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use session_hoarder::{
    Checkpoint, Error, Hoarder, Import, ImportOptions, Provider, Refusal, Result, Skip,
    SourceStatus, Warning, report,
};

use crate::{
    Exit,
    args::Scope,
    commands::{
        old_archive,
        search::{index, semantic},
        sources::upload_notice,
    },
    output::{Output, count, size, with_progress},
};

/// How many lost sidecars a later import names.
const LOST_SIDECARS_NAMED: usize = 5;
/// A first import names this many malformed lines, even if they are in several sessions.
const MALFORMED_LINES_NAMED: usize = 3;
const NO_FOLDER: &str = "No sessions found: no agent has a session folder yet. To import another \
    folder, run `hoarder import PATH`";

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, databases or account exports to import [default: the agents' session folders]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// List each skipped file with the reason, and every sidecar that was lost
    #[arg(long)]
    explain_skips: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let (only, sources) = (args.scope.source.map(Provider::from), hoarder.sources().await?);
    let is_asked = |name| args.paths.is_empty() && only.as_ref().is_none_or(|only| only == name);
    let asked = sources.iter().find(|source| only.is_some() && is_asked(&source.provider));
    if let Some(SourceStatus { title, export: true, .. }) = asked {
        return Err(Error::Refused(format!(
            "{title} is read from an export, so name its file: `hoarder import FILE`"
        )));
    }
    let off = sources.iter().filter(|source| source.installed && !source.enabled);
    let off: Vec<_> = off.filter(|source| is_asked(&source.provider)).collect();
    if let (Some(_), [source]) = (&only, off.as_slice()) {
        upload_notice(hoarder, source).inspect(|notice| output.warn(notice));
    }

    let options = ImportOptions { paths: args.paths, since: args.scope.since.0 };
    let Imported { import, mut lines, exit } =
        import(hoarder, only.clone(), options, args.explain_skips, output).await?;
    if let Some(source) = asked.filter(|_| lines == [NO_FOLDER]) {
        lines = vec![format!("No sessions found: {} has no session folder here", source.title)];
    }
    lines.extend(advice_to_enable(&off, only.is_some()));
    let grown: BTreeSet<_> = import.archived().map(|(_, saved)| &saved.session.provider).collect();
    let grown = sources.iter().filter(|source| grown.contains(&source.provider));
    lines.extend(grown.filter_map(SourceStatus::local_notice));
    let json = || report::ImportAndSources::of(report::Import::of(hoarder, &import), &off);
    output.report(json, lines)?;
    Ok(exit)
}

/// One sentence for all the installed sources that are off.
fn advice_to_enable(off: &[&SourceStatus], was_imported: bool) -> Option<String> {
    let who = report::listed(&report::each(off, |source| source.title));
    let names = report::each(off, |source| source.provider.as_str()).join(" ");
    let enable = format!("`hoarder config sources enable {names}`");
    Some(match off {
        [] => return None,
        _ if was_imported => format!("{who} was imported once. To keep archiving it, run {enable}"),
        [_] => format!("{who} is installed but not archived. To add it, run {enable}"),
        _ => format!("{who} are installed but not archived. To add them, run {enable}"),
    })
}

/// An import whose warnings and errors have been printed.
pub struct Imported {
    pub import: Import,
    pub lines: Vec<String>,
    pub exit: Exit,
}

pub async fn import(
    hoarder: &Hoarder,
    only: Option<Provider>,
    options: ImportOptions,
    explain_skips: bool,
    output: &Output,
) -> Result<Imported> {
    let import = match only {
        Some(source) => with_progress(hoarder, "Archiving").import_source(source, options).await?,
        None => with_progress(hoarder, "Archiving").import(options).await?,
    };

    warn(&import, output);
    if explain_skips {
        for (path, sidecar) in hoarder.lost_sidecars().await? {
            warn_of_file(&path, &Warning::Sidecar(sidecar, Refusal::Missing), output);
        }
    } else {
        warn_of_lost_sidecars(&import, output);
    }
    warn_of_lines(&import, output);
    index::warn_of_unread(&import.index, import.index_failure.as_ref(), output);
    if import.index_failure.is_none() {
        semantic::keep_up_or_warn(hoarder, output).await;
    }
    import.project_failures.iter().for_each(|error| output.warn(error.explained()));
    explain(&import, explain_skips, output);
    let mut failures: Vec<_> =
        import.failures.iter().map(|(path, error)| (failure(path, error), error)).collect();
    failures.sort_by(|a, b| a.0.cmp(&b.0));
    failures.dedup_by(|a, b| a.0 == b.0);
    output.errors_as(failures);
    old_archive(hoarder).inspect(|text| output.note(text));

    let passed_over = import.skipped().any(|(_, skip)| !matches!(skip, Skip::NoSession(_)));
    let exit = if !import.failures.is_empty() {
        Exit::Failed
    } else if import.checkpoints.iter().all(|file| file.saved().is_none()) && !passed_over {
        Exit::Negative
    } else {
        Exit::Done
    };
    Ok(Imported { lines: summary(hoarder, &import, explain_skips), import, exit })
}

/// Prints the files' warnings, except those about lost sidecars.
fn warn(import: &Import, output: &Output) {
    let mut problems = BTreeSet::new();
    for (path, warning) in import.warnings().filter(|(_, warning)| !warning.is_lost_sidecar()) {
        match warning {
            Warning::Settings(problem) => drop(problems.insert(problem)),
            _ => warn_of_file(path, warning, output),
        }
    }
    problems.iter().for_each(|problem| output.warn(problem));
}

/// A first import meets many sidecars that a reboot has long since removed, and only counts them.
fn warn_of_lost_sidecars(import: &Import, output: &Output) {
    let lost: Vec<_> = import.warnings().filter(|(_, warning)| warning.is_lost_sidecar()).collect();
    let summary = import.lost_sidecars_summary();
    let named = if summary.is_some() && import.is_first() { 0 } else { LOST_SIDECARS_NAMED };
    lost.iter().take(named).for_each(|(path, warning)| warn_of_file(path, warning, output));
    if let Some(summary) = summary.filter(|_| lost.len() > named) {
        output.warn(summary + "; `hoarder import --explain-skips` lists them");
    }
}

/// A first import that finds malformed lines in several sessions only counts them.
fn warn_of_lines(import: &Import, output: &Output) {
    let problems = &import.index.problems;
    let lines: BTreeSet<_> = problems.iter().map(|(key, problem)| (key, problem.line)).collect();
    let sessions: BTreeSet<_> = problems.iter().map(|(key, _)| key).collect();
    if import.is_first() && sessions.len() > 1 && lines.len() > MALFORMED_LINES_NAMED {
        output.warn(format_args!(
            "{} of {} are malformed. They are archived exactly, but `search` and `show` may miss \
             parts of them; `hoarder index rebuild` lists them",
            count(lines.len(), "line"),
            count(sessions.len(), "session"),
        ));
    } else {
        index::warn_of_lines(&import.index, import.archived(), output);
    }
}

fn warn_of_file(path: &Path, warning: &Warning, output: &Output) {
    output.warn(format_args!("{}: {warning}", report::place_text(path)));
}

/// An opt-out, a purge or a folder that cannot be read is always reported, and other skips on request.
fn explain(import: &Import, each_file: bool, output: &Output) {
    let mut opted_out = BTreeMap::<_, usize>::new();
    for (path, skip) in import.skipped() {
        if each_file || matches!(skip, Skip::Unreadable(_)) {
            output.note(format_args!("skipped {}: {skip}", report::place_text(path)));
        } else if matches!(skip, Skip::OptedOut(_) | Skip::Purged) {
            *opted_out.entry(skip.to_string()).or_default() += 1;
        }
    }
    for (reason, sessions) in opted_out {
        output.note(format_args!("skipped {}: {reason}", count(sessions, "session")));
    }
}

/// A fault in a project's settings is told once, not for each of its sessions.
fn failure(path: &Path, error: &Error) -> String {
    match error {
        Error::Settings(_) | Error::Source { .. } | Error::SourceChanged(_) => error.to_string(),
        _ => format!("{}: {error}", report::place_text(path)),
    }
}

fn summary(hoarder: &Hoarder, import: &Import, explained: bool) -> Vec<String> {
    // A session can have several files.
    let archived: BTreeSet<_> = import.archived().map(|(_, saved)| &saved.key).collect();
    let saved = import.checkpoints.iter().filter_map(Checkpoint::saved);
    let unchanged = saved.map(|saved| &saved.key).collect::<BTreeSet<_>>().len() - archived.len();
    let mut lines = Vec::new();
    if !archived.is_empty() {
        let sidecars = import.archived().map(|(_, saved)| saved.added_sidecars).sum();
        let sidecars = Some(sidecars).filter(|&added| added > 0);
        lines.push(format!(
            "Archived {}{} ({} new) in {}",
            count(archived.len(), "session"),
            sidecars.map(|added| format!(" and {}", count(added, "sidecar"))).unwrap_or_default(),
            size(import.archived().map(|(_, saved)| saved.added_bytes).sum()),
            hoarder.root().display()
        ));
    }
    if unchanged > 0 {
        lines.push(format!("{} already archived", count(unchanged, "session")));
    }
    if !import.failures.is_empty() {
        lines.push(format!("{} failed", amount(import.failures.iter().map(|(path, _)| &**path))));
    }
    if lines.is_empty() && import.skipped().all(|(_, skip)| matches!(skip, Skip::NoSession(_))) {
        lines.push(match report::each(&import.searched, report::path_text).as_slice() {
            [] => NO_FOLDER.into(),
            searched => format!("No sessions found in {}", searched.join(", ")),
        });
    }
    if import.skipped().next().is_some() {
        let hint = if explained { "" } else { " (--explain-skips says why)" };
        lines.push(format!("{} skipped{hint}", amount(import.skipped().map(|(path, _)| path))));
    }
    lines
}

/// `2 files and 30 sessions`, where the sessions are those inside a database or an export.
fn amount<'a>(paths: impl Iterator<Item = &'a Path>) -> String {
    let (files, sessions): (Vec<_>, Vec<_>) =
        paths.partition(|path| report::container_of(path).is_none());
    let parts = [(files.len(), "file"), (sessions.len(), "session")].into_iter();
    report::each(parts.filter(|part| part.0 > 0), |(number, noun)| count(number, noun))
        .join(" and ")
}
