//! The watcher as a systemd user unit.

use std::path::{Path, PathBuf};

use hoarder_application::{Cancel, Result, sources::Launch};
use itertools::Itertools;

use super::{LocalMachine, service::Manager};

const UNIT: &str = "hoarder.service";

pub struct Systemd(pub LocalMachine);

impl Systemd {
    fn systemctl(&self, arguments: &[&str], cancel: &Cancel) -> Result<()> {
        self.0.run(Self::PROGRAM, &[&["--user"], arguments].concat(), cancel)
    }
}

impl Manager for Systemd {
    const PROGRAM: &str = "systemctl";

    fn usual_file(&self) -> PathBuf {
        let chosen = self.0.variables.get("XDG_CONFIG_HOME").map(PathBuf::from);
        chosen.unwrap_or_else(|| self.0.home.join(".config")).join("systemd/user").join(UNIT)
    }

    fn answers(&self, cancel: &Cancel) -> bool {
        self.systemctl(&["show", "--property=Version"], cancel).is_ok()
    }

    fn definition(launch: &Launch) -> String {
        let variables = launch.assignments().map(|it| format!("Environment={}\n", quoted(&it)));
        format!(
            "# Written by `hoarder setup`. To add settings, run `systemctl --user edit hoarder`.\n\
             [Unit]\n\
             Description=Session Hoarder\n\
             \n\
             [Service]\n\
             ExecStart={}\n\
             {}\
             Restart=on-failure\n\
             RestartSec=30\n\
             Nice=10\n\
             \n\
             [Install]\n\
             WantedBy=default.target\n",
            command_line(&launch.program),
            variables.format(""),
        )
    }

    /// Given a path, systemd links a unit that is outside its own `XDG_CONFIG_HOME`.
    fn start(&self, file: &Path, cancel: &Cancel) -> Result<()> {
        self.systemctl(&["enable", &file.to_string_lossy()], cancel)?;
        self.systemctl(&["restart", UNIT], cancel)
    }

    fn stop(&self, cancel: &Cancel) -> Result<()> {
        // `disable --now` would unlink a linked unit before it has stopped it.
        let stopped = self.systemctl(&["stop", UNIT], cancel);
        let disabled = self.systemctl(&["disable", UNIT], cancel);
        // A unit that was never loaded cannot be stopped.
        disabled.and(stopped.or_else(|error| {
            self.systemctl(&["is-active", UNIT], cancel).map_or(Ok(()), |()| Err(error))
        }))
    }

    fn reload(&self, cancel: &Cancel) -> Result<()> {
        self.systemctl(&["daemon-reload"], cancel)
    }
}

/// systemd refuses quotes and backslashes in a program's path, and expands `$` only in arguments. So
/// a path with any of them becomes an argument of the shell.
fn command_line(program: &str) -> String {
    match program.contains(['"', '\'', '\\', '$']) {
        true => format!("/bin/sh -c 'exec \"$$0\" watch' {}", quoted(&program.replace('$', "$$"))),
        false => format!("{} watch", quoted(program)),
    }
}

fn quoted(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
