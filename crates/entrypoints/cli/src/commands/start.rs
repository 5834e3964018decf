//! Starts an agent in place of this process.

use std::{
    ffi::OsString,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use session_hoarder::{Error, Result};

use super::npm_shim::Shim;
use crate::Exit;

/// An agent's program, and the arguments that come before its own.
pub struct Program {
    path: PathBuf,
    arguments: Vec<OsString>,
}

/// Looks a program up from here, since the session's folder may hold one of that name.
pub fn find(program: &str, advice: &str) -> Result<Program> {
    let path = on_path(program)
        .ok_or_else(|| Error::Refused(format!("`{program}` is not on PATH. {advice}")))?;
    Ok(behind_shim(&path).unwrap_or(Program { path, arguments: Vec::new() }))
}

fn on_path(program: &str) -> Option<PathBuf> {
    std::path::absolute(which::which(program).ok()?).ok()
}

fn behind_shim(path: &Path) -> Option<Program> {
    path.to_str().filter(|path| path.to_ascii_lowercase().ends_with(".cmd"))?;
    let text = fs::read_to_string(path).ok()?;
    let shim = Shim::parse(&text)?;
    let target = path.parent()?.join(shim.target);
    let Some(options) = shim.node_options else {
        return Some(Program { path: target, arguments: Vec::new() });
    };
    let node = Some(path.with_file_name("node.exe")).filter(|beside| beside.exists());
    let arguments = options.into_iter().map(Into::into).chain([target.into()]).collect();
    Some(Program { path: node.or_else(|| on_path("node"))?, arguments })
}

/// Runs `program` with the arguments of each command. The last takes the place of this process, and
/// so gets its terminal, its signals and its exit status.
pub fn start(program: &Program, commands: &[Vec<String>], folder: Option<&Path>) -> Result<Exit> {
    let Program { path, arguments } = program;
    let mut commands = commands.iter().peekable();
    while let Some(words) = commands.next() {
        let mut command = Command::new(path);
        command.args(arguments).args(&words[1..]);
        if let Some(folder) = folder {
            command.current_dir(folder).env("PWD", folder);
        }
        if commands.peek().is_none() {
            return Err(Error::io("start", path)(exec(&mut command)));
        }
        let status = command.status().map_err(Error::io("start", path))?;
        if !status.success() {
            let cause = io::Error::other(format!("`{:.200}` failed ({status})", words.join(" ")));
            return Err(Error::io("run", path)(cause));
        }
    }
    Ok(Exit::Done)
}

#[cfg(unix)]
fn exec(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// Windows cannot replace a process, so this one waits. Ctrl-C does not end it, as `main` listens.
#[cfg(not(unix))]
fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(Exit::Failed as i32)),
        Err(cause) => cause,
    }
}
