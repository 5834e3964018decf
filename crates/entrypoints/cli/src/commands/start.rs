//! Starts an agent in place of this process.

use std::{
    io,
    path::{Path, PathBuf},
    process::Command,
};

use session_hoarder::{Error, Result};

use crate::Exit;

/// Looks a program up from here, since the session's folder may hold one of that name.
pub fn find(program: &str, advice: &str) -> Result<PathBuf> {
    let found = which::which(program).ok().and_then(|path| std::path::absolute(path).ok());
    found.ok_or_else(|| Error::Refused(format!("`{program}` is not on PATH. {advice}")))
}

/// Runs `program` with the arguments of each command. The last takes the place of this process, and
/// so gets its terminal, its signals and its exit status.
pub fn start(program: &Path, commands: &[Vec<String>], folder: Option<&Path>) -> Result<Exit> {
    let mut commands = commands.iter().peekable();
    while let Some(words) = commands.next() {
        let mut command = Command::new(program);
        command.args(&words[1..]);
        if let Some(folder) = folder {
            command.current_dir(folder).env("PWD", folder);
        }
        #[cfg(unix)]
        if commands.peek().is_none() {
            let cause = std::os::unix::process::CommandExt::exec(&mut command);
            return Err(Error::io("start", program)(cause));
        }
        let status = command.status().map_err(Error::io("start", program))?;
        if !status.success() {
            let cause = io::Error::other(format!("`{:.200}` failed ({status})", words.join(" ")));
            return Err(Error::io("run", program)(cause));
        }
    }
    Ok(Exit::Done)
}
