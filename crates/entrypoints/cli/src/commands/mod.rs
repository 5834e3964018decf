//! One module for each command: its call to the library, its JSON and its text.

mod cat;
mod git;
mod import;
mod log;
mod restore;
mod sessions;
mod status;
mod verify;

use std::io::{self, Write};

use clap::CommandFactory;
use serde_json::{Value, json};
use session_hoarder::{Effect, Error, Hoarder, Notice, Result};

use crate::{
    Exit,
    args::{Cli, Command},
    output::Output,
};

pub async fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::Import(args) => import::run(&open(output)?, args, output).await,
        Command::Status => status::run(&Hoarder::open()?, output).await,
        Command::Sessions(args) => sessions::run(&open(output)?, args, output).await,
        Command::Log { session } => log::run(&open(output)?, &session, output).await,
        Command::Cat(args) => cat::run(&open(output)?, args, output).await,
        Command::Restore(args) => restore::run(&open(output)?, args, output).await,
        Command::Verify(args) => verify::run(&open(output)?, args, output).await,
        Command::Git { switch } => git::run(&open(output)?, switch, output).await,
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
    problems.filter(|it| it.effect != Effect::StopsCollection).for_each(|it| output.warn(it));
    Ok(hoarder)
}

/// What to say about an archive that pi-session-hoarder left at its fixed place.
fn old_archive(hoarder: &Hoarder) -> Option<String> {
    let (old, file) = (hoarder.archive_at_old_place()?, hoarder.settings().file.display());
    Some(format!(
        "there is another archive at {}. To use it, set \"storageRoot\" to that path in {file}",
        old.display()
    ))
}

fn notices_json(notices: &[Notice]) -> Value {
    let one = |notice: &Notice| {
        let kind = match notice {
            Notice::Fuller(_) => "fuller",
            Notice::Headerless(_) => "headerless",
            Notice::OtherLine(_) => "otherLine",
        };
        json!({ "kind": kind, "revision": notice.revision(), "message": notice.to_string() })
    };
    notices.iter().map(one).collect()
}

/// A path in JSON. Bytes that are not UTF-8 become U+FFFD.
fn path_json(path: &std::path::Path) -> Value {
    path.to_string_lossy().into()
}

/// The worst outcome among errors that did not stop a command.
fn worst<'a>(errors: impl IntoIterator<Item = &'a Error>) -> Exit {
    errors.into_iter().map(Exit::from).max().unwrap_or(Exit::Done)
}
