//! Finds a session's repository in what Git printed, for an agent that does not record it.

use serde::{Deserialize, Serialize};

use super::{arguments_of, git_command};
use crate::{
    Digest, Repository,
    conversation::{Argument, Body, Entry},
    shell,
};

/// A repository whose address Git printed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenRemote {
    /// The repository.
    pub repository: Repository,
    /// The id of the address to which its server says it has moved.
    pub moved_to: Option<Digest>,
}

/// Looks for the address of `origin` in the output of a push, a fetch or `git remote -v`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteFinder {
    /// The first remote that was seen, or a later one that has moved.
    pub found: Option<SeenRemote>,
    /// The call whose output may show the remote.
    waiting: Option<String>,
    /// A command has left the working folder, and some agents' shells stay where it went.
    is_elsewhere: bool,
}

impl RemoteFinder {
    /// Takes the next entry of a session whose working folder is `cwd`.
    pub fn follow(&mut self, entry: &Entry, cwd: Option<&str>) {
        let Some(cwd) = cwd else { return };
        for call in entry.calls() {
            let is_here = call.argument(Argument::Folder).is_none_or(|folder| folder == cwd);
            let may_matter = |command: &&str| {
                ["cd ", "push", "pull", "fetch", "remote"].iter().any(|word| command.contains(word))
            };
            let command = call.command().filter(may_matter);
            if is_here && command.is_some_and(|command| self.reaches_origin(command, cwd)) {
                self.waiting.clone_from(&call.id);
            }
        }
        if let Body::ToolResult { call_id: Some(id), .. } = &entry.body
            && self.waiting.take_if(|waiting| waiting == id).is_some()
            && let Some(seen) = seen_in(&entry.text(), cwd)
            && (self.found.is_none() || seen.moved_to.is_some())
        {
            self.found = Some(seen);
        }
    }

    fn reaches_origin(&mut self, command: &str, cwd: &str) -> bool {
        let (mut reaches, mut strays) = (false, command.contains("git -C"));
        for (_, step) in shell::steps(command) {
            if let Some(arguments) =
                arguments_of("cd", step).or_else(|| arguments_of("pushd", step))
            {
                let target = arguments.first().map(|folder| folder.trim_end_matches('/'));
                self.is_elsewhere = target != Some(cwd.trim_end_matches('/'));
            } else if let Some((name, arguments)) = git_command(step)
                && matches!(&*name, "push" | "pull" | "fetch" | "remote")
            {
                let is_operand = |word: &&String| !word.starts_with('-') && !word.contains('>');
                let remote = arguments.iter().find(is_operand);
                reaches = true;
                strays |= self.is_elsewhere
                    || remote.is_some_and(|remote| remote != "origin")
                    || arguments.iter().any(|word| word == "--all");
            }
        }
        reaches && !strays
    }
}

fn seen_in(output: &str, cwd: &str) -> Option<SeenRemote> {
    let notice = output.split_once("This repository moved. Please use the new location:");
    let new_url =
        notice.and_then(|(_, rest)| rest.split_whitespace().find(|word| *word != "remote:"));
    Some(SeenRemote {
        repository: Repository::with_origin(output.lines().find_map(url_on)?, cwd),
        moved_to: new_url.map(|url| Repository::with_origin(url, cwd).id),
    })
}

/// The address in `To URL`, `From URL` or `origin URL (fetch)`, if it is on a server.
fn url_on(line: &str) -> Option<&str> {
    let listed = || Some(line.strip_prefix("origin")?.strip_suffix("(fetch)")?.trim());
    let url = line.strip_prefix("To ").or(line.strip_prefix("From ")).or_else(listed)?.trim_end();
    let is_address = url.contains(':') && url.contains('/') && !url.contains(char::is_whitespace);
    (is_address && url.len() <= 1000).then_some(url)
}
