//! Runs `git` for one answer.

use std::{
    io::{self, Read},
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ANSWER_BYTES: u64 = 65_536;

/// Inherited from a hook or a wrapper, these would make `git` answer about another repository.
const REDIRECTING: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
];

/// The start of what `git` prints in `folder`, or `None` if it fails, hangs or prints nothing.
pub fn answer(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = output(folder, arguments, MAX_ANSWER_BYTES)?;
    let text = String::from_utf8_lossy(&output).trim_end_matches(['\r', '\n']).to_owned();
    (!text.is_empty()).then_some(text)
}

/// Up to `limit` bytes of what `git` prints in `folder`, or `None` if it fails or hangs.
pub fn output(folder: &Path, arguments: &[&str], limit: u64) -> Option<Vec<u8>> {
    let mut command = Command::new("git");
    // A partial clone would fetch the objects that it lacks. Git before 2.44 ignores this.
    command.env("GIT_NO_LAZY_FETCH", "1");
    for name in REDIRECTING {
        command.env_remove(name);
    }
    command.arg("-C").arg(folder).args(arguments);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child =
        command.spawn().inspect_err(|error| tracing::debug!(%error, "could not start git")).ok()?;

    let (mut stdout, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let read = stdout.by_ref().take(limit).read_to_end(&mut bytes);
        drop(sender.send(read.and_then(|_| io::copy(&mut stdout, &mut io::sink())).map(|_| bytes)));
    });
    let output = receiver.recv_timeout(TIMEOUT).ok().and_then(Result::ok);
    if output.is_none() {
        tracing::warn!(?folder, "git timed out");
        drop(child.kill());
    }
    child.wait().ok().filter(|status| status.success())?;
    output
}
