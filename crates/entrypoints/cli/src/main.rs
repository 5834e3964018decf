//! The `hoarder` command. It parses arguments, calls the library and prints the answer.

mod args;
mod commands;
mod heap;
mod output;
mod signals;
mod time;

use std::{io::ErrorKind, process::ExitCode, time::Duration};

use clap::Parser;
use session_hoarder::Error;

use crate::{
    args::{Cli, Command},
    output::Output,
};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    /// Nothing was found, or damage was.
    Negative = 1,
    Failed = 2,
    Interrupted = 130,
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error {
            Error::UnknownSession(_)
            | Error::UnknownEntry { .. }
            | Error::UnknownMemory(_)
            | Error::UnknownRevision { .. }
            | Error::DownloadDeclined => Self::Negative,
            _ if error.is_damage() => Self::Negative,
            _ => Self::Failed,
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    session_hoarder::log_to_stderr();
    let output = Output::new(cli.json);
    let exit = run(cli, &output).unwrap_or_else(|error| match error {
        Error::Output(cause) if cause.kind() == ErrorKind::BrokenPipe => Exit::Done,
        Error::Cancelled => Exit::Interrupted,
        error => {
            output.fatal(&error);
            Exit::from(&error)
        }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli, output: &Output) -> Result<Exit, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stops_itself = matches!(cli.command, Command::Watch | Command::Serve(_));
    let result = runtime.block_on(async {
        tokio::select! {
            result = commands::run(cli.command, output) => result,
            never = heap::keep_trimming() => match never {},
            Ok(()) = tokio::signal::ctrl_c(), if !stops_itself => Err(Error::Cancelled),
        }
    });
    // Cancelled work gets a moment to remove its temp files.
    runtime.shutdown_timeout(Duration::from_secs(2));
    result
}
