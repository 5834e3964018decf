//! One module for each command: its arguments, its call to the library and its text.

pub mod archive;
pub mod compact;
pub mod config;
pub mod conversation;
pub mod handoff;
pub mod memory;
mod npm_shim;
pub mod replica;
pub mod search;
pub mod serve;
pub mod setup;
mod sources;
mod start;

use std::io::{self, Write};

use clap::CommandFactory;
use session_hoarder::{CatalogKey, Effect, Error, Hoarder, Result};

use crate::{
    Exit,
    args::{Cli, Command, Download},
    output::{Output, prompt, size},
};

pub async fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::Setup(args) => setup::run(&open(output)?, args, output).await,
        Command::Import(args) => archive::import::run(&open(output)?, args, output).await,
        Command::Watch => archive::watch::run(&open(output)?, output).await,
        Command::Status => archive::status::run(&Hoarder::open()?, output).await,
        Command::Sessions(args) => archive::sessions::run(&open(output)?, args, output).await,
        Command::Search(args) => search::query::run(&open(output)?, *args, output).await,
        Command::Grep(args) => conversation::grep::run(&open(output)?, args, output).await,
        Command::Blame(args) => search::blame::run(&open(output)?, args, output).await,
        Command::Secrets(args) => conversation::secrets::run(&open(output)?, args, output).await,
        Command::Show(args) => conversation::show::run(&open(output)?, args, output).await,
        Command::Get(args) => conversation::get::run(&open(output)?, args, output).await,
        Command::Export(args) => conversation::export::run(&open(output)?, args, output).await,
        Command::Compact(args) => compact::run(&open(output)?, args, output).await,
        Command::Handoff(args) => handoff::run(&open(output)?, args, output).await,
        Command::Mcp => hoarder_mcp::serve(&open(output)?, ".".as_ref()).await.map(|()| Exit::Done),
        Command::Serve(args) => serve::run(open(output)?, args, output).await,
        Command::Stats(args) => search::stats::run(&open(output)?, args, output).await,
        Command::Memory(args) => memory::run(&open(output)?, args, output).await,
        Command::Index(args) => search::index::run(&open(output)?, args, output).await,
        Command::Rebuild(args) => search::index::rebuild(&open(output)?, args, output).await,
        Command::Log { session } => archive::log::run(&open(output)?, &session, output).await,
        Command::Cat(args) => archive::cat::run(&open(output)?, args, output).await,
        Command::Restore(args) => archive::restore::run(&open(output)?, args, output).await,
        Command::Resume(args) => archive::resume::run(&open(output)?, args, output).await,
        Command::Verify(args) => archive::verify::run(&open(output)?, args, output).await,
        Command::Storage(choice) => replica::storage::run(&Hoarder::open()?, choice, output).await,
        Command::Sync(download) => replica::sync::run(&open(output)?, download, output).await,
        Command::Pull(args) => replica::pull::run(&open(output)?, args, output).await,
        Command::Prune(args) => replica::prune::run(&open(output)?, args, output).await,
        Command::Purge(args) => archive::purge::run(&open(output)?, args, output).await,
        Command::Git { switch } => archive::git::run(&open(output)?, switch, output).await,
        Command::Config(args) => config::run(args, output).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hoarder", &mut script);
            io::stdout().write_all(&script).map_err(Error::Output)?;
            Ok(Exit::Done)
        }
    }
}

/// Opens the archive, and warns of the faults in the settings that no command fails on.
fn open(output: &Output) -> Result<Hoarder> {
    let hoarder = Hoarder::open()?;
    let problems = hoarder.settings().problems.iter();
    problems
        .filter(|problem| problem.effect != Effect::StopsCollection)
        .for_each(|problem| output.warn(problem));
    Ok(hoarder)
}

/// Runs `job`, and again with the user's consent if it turns out to need a large download.
async fn downloading<T>(
    hoarder: &Hoarder,
    download: Download,
    job: impl AsyncFn(Hoarder) -> Result<T>,
) -> Result<T> {
    let allowed = hoarder.allowing_large_downloads();
    match job(if download.yes { allowed.clone() } else { hoarder.clone() }).await {
        Err(Error::LargeDownload { bytes }) if prompt::is_possible() => {
            let agreed = prompt::confirm(&format!("Download {} from S3?", size(bytes))).await;
            if agreed { job(allowed).await } else { Err(Error::DownloadDeclined) }
        }
        result => result,
    }
}

/// The key of the session that `--session` names.
async fn key_of(hoarder: &Hoarder, session: Option<&str>) -> Result<Option<CatalogKey>> {
    let Some(session) = session else { return Ok(None) };
    Ok(Some(hoarder.catalog(session).await?.key().clone()))
}

/// Prints the errors of single sessions, and gives the worst outcome among them.
fn print_failures(failures: &[(CatalogKey, Error)], output: &Output) -> Exit {
    let named = failures.iter().map(|(key, error)| (format!("{}: {error}", key.label()), error));
    output.errors_as(named);
    worst(failures.iter().map(|(_, error)| error))
}

/// What to say about an archive that pi-session-hoarder left at its fixed place.
fn old_archive(hoarder: &Hoarder) -> Option<String> {
    let (old, file) = (hoarder.archive_at_old_place()?, hoarder.settings().file.display());
    Some(format!(
        "there is another archive at {}. To use it, set \"storageRoot\" to that path in {file}",
        old.display()
    ))
}

/// Says that nothing was found, or that there was nothing to look in.
async fn note_no_match(hoarder: &Hoarder, output: &Output) -> Result<()> {
    if !hoarder.is_empty().await? {
        output.note("nothing matches");
        return Ok(());
    }
    output.note("no session is archived yet; run `hoarder import` first");
    old_archive(hoarder).inspect(|text| output.note(text));
    Ok(())
}

/// The worst outcome among errors that did not stop a command.
fn worst<'a>(errors: impl IntoIterator<Item = &'a Error>) -> Exit {
    errors.into_iter().map(Exit::from).max().unwrap_or(Exit::Done)
}
