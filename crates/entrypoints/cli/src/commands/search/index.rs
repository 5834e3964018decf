use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use session_hoarder::{Error, Hoarder, IndexReport, Result, Saved, report};

use super::semantic;
use crate::{
    Exit,
    args::Source,
    commands::print_failures,
    output::{Output, count, with_progress},
    time::{Bound, parse_since},
};

/// How many problems of one file the text shows. The JSON and `hoarder show` have more.
const PROBLEMS_SHOWN: usize = 10;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Rebuild the search index from the archive
    Rebuild(Rebuild),
    /// Search by meaning as well as by words, with models that run on this machine
    #[command(subcommand)]
    Semantic(semantic::Args),
    /// Write a project's sessions to its .pi/archive.db, in pi-archive's layout
    Project {
        /// A folder of the project
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Rebuild {
    /// Only this agent's sessions
    #[arg(long, alias = "source")]
    provider: Option<Source>,
    /// Only sessions written since TIME: an age such as 30d or 12h, a date, or all
    #[arg(long, value_name = "TIME", default_value = "all", value_parser = parse_since)]
    since: Bound,
    /// Accepted for Hansard's users. It has no effect: a rebuild always reads the archived bytes
    #[arg(long, hide = true)]
    from_raw: bool,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    match args {
        Args::Rebuild(args) => rebuild(hoarder, args, output).await,
        Args::Semantic(args) => semantic::run(hoarder, args, output).await,
        Args::Project { folder } => project(hoarder, &folder, output).await,
    }
}

async fn project(hoarder: &Hoarder, folder: &Path, output: &Output) -> Result<Exit> {
    let report = with_progress(hoarder, "Writing").write_project_database(folder).await?;
    let exit = print_failures(&report.unread, output);
    let (path, sessions) = (report.path.display(), count(report.sessions, "session"));
    let text = format!("{path} has {sessions}; new entries: {}", report.added);
    output.report(|| report::ProjectDatabase::of(&report), vec![text])?;
    if report.sessions == 0 && report.unread.is_empty() {
        output.note("no session of this project is archived; `hoarder import` adds new ones");
        return Ok(Exit::Negative);
    }
    Ok(exit)
}

pub async fn rebuild(hoarder: &Hoarder, args: Rebuild, output: &Output) -> Result<Exit> {
    let Rebuild { provider, since, .. } = args;
    let which = session_hoarder::Rebuild { provider: provider.map(Into::into), since: since.0 };
    let report = with_progress(hoarder, "Indexing").rebuild_index(which).await?;
    warn_of_lines(&report, [], output);
    warn_of_unread(&report, None, output);
    semantic::keep_up_or_warn(hoarder, output).await;
    let mut lines = vec![format!("Indexed {}", count(report.sessions, "session"))];
    if report.kept > 0 {
        let kept = count(report.kept, "session");
        lines.push(kept + " not indexed again, because their data is only in S3");
    }
    output.report(|| report::Index::of(&report, None), lines)?;
    let is_damaged = report.unread.iter().any(|(_, error)| error.is_damage());
    Ok(if is_damaged { Exit::Negative } else { Exit::Done })
}

/// Prints the problems that indexing found. Each names its file if `archived` has it, or else its session.
pub fn warn_of_lines<'a>(
    report: &IndexReport,
    archived: impl IntoIterator<Item = (&'a Path, &'a Saved)>,
    output: &Output,
) {
    let files: HashMap<_, _> =
        archived.into_iter().map(|(path, saved)| (&saved.key, path)).collect();
    let mut problems: Vec<_> = report.problems.iter().collect();
    problems.sort_by_key(|(key, _)| key);
    for of_session in problems.chunk_by(|a, b| a.0 == b.0) {
        let key = &of_session[0].0;
        let name = files.get(key).map_or_else(|| key.label(), report::path_text);
        for (_, problem) in of_session.iter().take(PROBLEMS_SHOWN) {
            output.warn(format_args!("{name}: {problem}"));
        }
        if of_session.len() > PROBLEMS_SHOWN {
            let more = of_session.len() - PROBLEMS_SHOWN;
            output.warn(format_args!("{name}: and {more} more; --json lists them"));
        }
    }
}

/// Prints what could not be indexed.
pub fn warn_of_unread(report: &IndexReport, failure: Option<&Error>, output: &Output) {
    let (remote, others): (Vec<_>, Vec<_>) =
        report.unread.iter().partition(|(_, error)| matches!(error, Error::ObjectRemote { .. }));
    for (key, error) in others {
        let why = error.explained();
        output.warn(format_args!("{} may not be fully searchable: {why}", key.label()));
    }
    if !remote.is_empty() {
        let sessions = count(remote.len(), "session");
        output.note(format_args!("{sessions} not fully searchable, because some data is only in S3; `hoarder pull` fetches what is missing"));
    }
    failure.inspect(|error| output.warn(error.explained()));
}
