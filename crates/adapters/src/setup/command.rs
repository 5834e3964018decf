//! Runs a command of an agent or a service manager.

use std::{
    io::{Read, Seek},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use hoarder_application::{Cancel, Error, Result, archive::shell};
use itertools::Itertools;

use super::LocalMachine;

const TIME_LIMIT: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(10);
/// How much of a failed command's output its error repeats.
const QUOTED_BYTES: u64 = 1000;

/// Where `program` is on `PATH`. A relative folder there would let a project supply it.
pub fn find(program: &str) -> Option<PathBuf> {
    which::which_all_global(program).ok()?.find(|path| path.is_absolute())
}

/// A command as the user would type it.
pub fn line(program: &str, arguments: &[impl AsRef<str>]) -> String {
    let words = [program].into_iter().chain(arguments.iter().map(AsRef::as_ref));
    words.map(|word| shell::quoted(word).unwrap_or_else(|| format!("{word:?}"))).join(" ")
}

impl LocalMachine {
    /// Runs `program` with no input, in the home folder so that no project's settings apply.
    pub(super) fn run(
        &self,
        program: &str,
        arguments: &[impl AsRef<str>],
        cancel: &Cancel,
    ) -> Result<()> {
        let failed = |reason| Error::CommandFailed { command: line(program, arguments), reason };
        let mut command =
            Command::new(find(program).ok_or_else(|| failed("is not on PATH".into()))?);
        command.args(arguments.iter().map(AsRef::as_ref));
        command.current_dir(&self.home).env("PWD", &self.home).envs(&self.variables);
        failure_of(command, TIME_LIMIT, cancel)?.map_or(Ok(()), |reason| Err(failed(reason)))
    }
}

/// Runs `command`, and says what went wrong, if anything.
fn failure_of(mut command: Command, limit: Duration, cancel: &Cancel) -> Result<Option<String>> {
    // A pipe would stay open for as long as any daemon that the command starts.
    let mut output = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(cause) => return Ok(Some(format!("could not be started: {cause}"))),
    };
    let start = Instant::now();
    let outcome = loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(None),
            Some(status) => break format!("failed ({status})"),
            None if cancel.sleep(POLL).is_err() || start.elapsed() > limit => {
                kill(&mut child);
                cancel.check()?;
                break format!("was stopped after {} s", limit.as_secs());
            }
            None => {}
        }
    };
    let mut printed = Vec::new();
    output.rewind()?;
    output.take(QUOTED_BYTES).read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed).split_whitespace().join(" ");
    Ok(Some(if printed.is_empty() { outcome } else { format!("{outcome}: {printed}") }))
}

/// Ends the command's whole group, since npm installs a script that starts the real program.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    drop(child.kill());
    drop(child.wait());
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn script(text: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", text]);
        command
    }

    #[test]
    fn a_command_that_hangs_is_stopped() {
        let failure = failure_of(script("sleep 600"), Duration::ZERO, &Cancel::default());
        assert_eq!(failure.unwrap().unwrap(), "was stopped after 0 s");
    }

    #[test]
    fn a_cancellation_does_not_wait_for_the_command() {
        let cancel = Cancel::default();
        cancel.raise();
        let failure = failure_of(script("sleep 600"), Duration::MAX, &cancel);
        assert!(matches!(failure, Err(Error::Cancelled)));
    }
}
