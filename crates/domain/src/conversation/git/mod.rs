//! What a session's commands, and their output, show of its commits, pull requests and remote.

mod commits;
mod pull_requests;
mod remote;

pub use commits::{Attempt, Commits, attempts};
pub use pull_requests::{pull_request, requested_title};
pub use remote::{RemoteFinder, SeenRemote};

use crate::shell;

/// How many words of a step are looked at. A long list of files comes after the options.
const MAX_WORDS: usize = 64;

/// Words that can come before a step's program. `rtk` is a proxy that shortens output.
const PREFIXES: [&str; 7] = ["command", "do", "env", "rtk", "sudo", "then", "time"];

/// The arguments of a step that runs `program`, which may follow variables or be in a subshell.
fn arguments_of(program: &str, step: &str) -> Option<Vec<String>> {
    let step = step
        .contains(program)
        .then(|| step.trim_start_matches([' ', '\t', '\n', '\\', '(', '{']))?;
    let assigned = step.split_once("=$(").filter(|(name, _)| !name.contains(' '));
    let step = assigned.map_or(step, |(_, inside)| inside);
    // A here-document can hold quotes that would end the words early.
    let step = step.split_once("<<").map_or(step, |(before, _)| before);
    let is_prefix = |word: &String| word.contains('=') || PREFIXES.contains(&word.as_str());
    let mut words = shell::words(step).take(MAX_WORDS).skip_while(is_prefix);
    (words.next()?.rsplit('/').next() == Some(program)).then(|| words.collect())
}

/// The subcommand that a step gives Git, and the arguments after it.
fn git_command(step: &str) -> Option<(String, Vec<String>)> {
    let mut words = arguments_of("git", step)?.into_iter();
    loop {
        match words.next()? {
            option if option == "-C" || option == "-c" => drop(words.next()),
            option if option.starts_with('-') => {}
            name => return Some((name, words.collect())),
        }
    }
}

/// The value of an option, given as `--long VALUE`, `--long=VALUE` or `-xs VALUE`.
fn option<'a>(arguments: &'a [String], long: &str, short: char) -> Option<&'a str> {
    arguments.iter().enumerate().find_map(|(at, word)| {
        let takes_next = word == long || (is_short_options(word) && word.ends_with(short));
        let next = arguments.get(at + 1).filter(|_| takes_next).map(String::as_str);
        next.or_else(|| word.strip_prefix(long)?.strip_prefix('='))
    })
}

fn is_short_options(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|c| c.is_ascii_alphabetic()))
}

/// The first line of a message, unless it is too long to be a subject or the shell would expand it.
fn subject_of(message: &str) -> Option<String> {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty())?;
    (line.len() <= 1000 && !line.starts_with('$')).then(|| line.into())
}
