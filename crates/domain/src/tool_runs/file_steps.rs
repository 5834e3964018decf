//! What one step of a shell command does to files, judging by its text.

use crate::{is_among, shell};

/// Only this many words of a step are read.
const MAX_WORDS: usize = 64;

/// Something that is done to files. A path may be a folder's, and `.` is the whole project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileStep {
    Edit(String),
    /// The file is written whole, so it may be a new one that Git does not track.
    Write(String),
    /// Another file is copied over this one.
    Overwrite(String),
    /// `by_git` shows that the path is part of the project, and no scratch file.
    Delete {
        path: String,
        by_git: bool,
    },
    Move {
        from: String,
        to: String,
        by_git: bool,
    },
    /// Git discards the uncommitted changes.
    Restore(String),
    Stash {
        paths: Vec<String>,
        with_new_files: bool,
    },
    /// The stash with this number is applied, dropped or both.
    Unstash {
        number: usize,
        applies: bool,
        drops: bool,
    },
    Commit,
}

impl FileStep {
    /// What `step` does. Its paths are as it gives them.
    pub fn all_of(step: &str) -> Vec<Self> {
        let program = step.split(' ').next().unwrap_or_default();
        if !is_among("cp git mv rm", program) {
            return written(step);
        }
        let words = shell::words(step).take(MAX_WORDS).take_while(|word| !word.contains('>'));
        let words: Vec<_> = words.collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let has = |options| words.iter().any(|word| is_among(options, word));
        let by_git = program == "git";
        match words[usize::from(by_git).min(words.len())..] {
            ["rm", ..] if has("--cached") => Vec::new(),
            ["rm", ref rest @ ..] => {
                paths(rest).map(|path| Self::Delete { path, by_git }).collect()
            }
            ["mv", ref rest @ ..] => {
                destinations(rest).map(|(from, to)| Self::Move { from, to, by_git }).collect()
            }
            ["cp", ref rest @ ..] => {
                destinations(rest).map(|(_, to)| Self::Overwrite(to)).collect()
            }
            ["commit", ..] => vec![Self::Commit],
            ["reset", ..] if has("--hard") => vec![Self::Restore(".".into())],
            ["restore", ..] if has("--staged -S") && !has("--worktree -W") => Vec::new(),
            ["checkout" | "restore", ref rest @ ..] => restored(words[1], rest),
            ["stash", ref rest @ ..] => Vec::from_iter(stash(rest)),
            _ => Vec::new(),
        }
    }

    /// The step with each of its paths replaced.
    pub fn map_paths(mut self, map: impl Fn(&str) -> String) -> Self {
        let paths = match &mut self {
            Self::Edit(path)
            | Self::Write(path)
            | Self::Overwrite(path)
            | Self::Restore(path)
            | Self::Delete { path, .. } => vec![path],
            Self::Move { from, to, .. } => vec![from, to],
            Self::Stash { paths, .. } => paths.iter_mut().collect(),
            Self::Unstash { .. } | Self::Commit => Vec::new(),
        };
        paths.into_iter().for_each(|path| *path = map(path));
        self
    }

    /// The paths that it shows to be changed files of the project.
    pub fn changed(&self) -> impl Iterator<Item = &String> {
        let paths = match self {
            Self::Edit(path) | Self::Write(path) | Self::Delete { path, by_git: true } => {
                vec![path]
            }
            Self::Move { from, to, by_git: true } => vec![from, to],
            _ => Vec::new(),
        };
        paths.into_iter().filter(|path| !path.starts_with('/'))
    }
}

fn is_path(word: &&str) -> bool {
    !word.is_empty()
        && !word.starts_with('-')
        && word.chars().all(|c| c.is_alphanumeric() || "._-/@".contains(c))
}

fn paths<'a>(words: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    words.iter().copied().filter(is_path).map(|path| path.trim_end_matches('/').to_owned())
}

/// Each source of a move or a copy, with the path that it gets.
fn destinations<'a>(words: &'a [&str]) -> impl Iterator<Item = (String, String)> + 'a {
    let last = words.split_last().filter(|(target, _)| is_path(target));
    let (target, sources) = last.map_or(("", &[][..]), |(target, sources)| (*target, sources));
    let is_folder = target.ends_with(['/', '.']) || paths(sources).count() > 1;
    paths(sources).map(move |from| {
        let name = from.rsplit('/').next().unwrap_or_default();
        let to = match is_folder {
            true => format!("{}/{name}", target.trim_end_matches('/')),
            false => target.to_owned(),
        };
        (from, to)
    })
}

/// What `git checkout` or `git restore` discards. Taking a file from another commit discards nothing.
fn restored(subcommand: &str, words: &[&str]) -> Vec<FileStep> {
    let harmless = "-- -f -q -S -W --force --quiet --staged --worktree --source=HEAD HEAD";
    let operands: Vec<_> = words.iter().copied().filter(|word| !is_among(harmless, word)).collect();
    let before_paths = words.iter().position(|word| *word == "--").map(|at| &words[..at]);
    let names_a_commit = match before_paths {
        Some(before) => before.iter().any(|word| !is_among(harmless, word)),
        None => {
            subcommand == "checkout" && operands.first().is_some_and(|word| !word.contains('.'))
        }
    };
    if names_a_commit || operands.iter().any(|word| word.starts_with('-')) {
        return Vec::new();
    }
    paths(&operands).map(FileStep::Restore).collect()
}

fn stash(words: &[&str]) -> Option<FileStep> {
    let subcommand = words.first().copied().filter(|word| !word.starts_with('-'));
    if let Some(verb @ ("pop" | "apply" | "drop")) = subcommand {
        let number = |word: &&str| word.trim_matches(|c| "stash@{}".contains(c)).parse().ok();
        let number = words.iter().find_map(number).unwrap_or_default();
        return Some(FileStep::Unstash { number, applies: verb != "drop", drops: verb != "apply" });
    }
    let mut operands = Vec::new();
    let mut rest = words.iter().copied().skip(subcommand.is_some().into());
    while let Some(word) = rest.next() {
        match word {
            "-m" | "--message" => drop(rest.next()),
            _ if word.starts_with('-') || subcommand == Some("save") => {}
            _ => operands.push(word),
        }
    }
    let paths = if operands.is_empty() { vec![".".into()] } else { paths(&operands).collect() };
    let with_new_files = words.iter().any(|word| is_among("-a -u --all --include-untracked", word));
    matches!(subcommand, None | Some("push" | "save"))
        .then_some(FileStep::Stash { paths, with_new_files })
}

/// The files that `step` writes or edits in place. Quoted words are usually scripts or text.
fn written(step: &str) -> Vec<FileStep> {
    let (start, document) = step.split_once("<<").unwrap_or((step, ""));
    let words: Vec<_> =
        start.split_whitespace().chain(document.split_whitespace().take(3)).collect();
    match words[..] {
        ["sed", flag, ..] if flag.starts_with("-i") => {
            let last_words = words.iter().copied().rev().take_while(is_path);
            let paths = last_words.filter(|word| !word.starts_with("s/"));
            paths.map(|path| FileStep::Edit(path.into())).collect()
        }
        ["cat" | "echo" | "printf", ..] => {
            let redirection = words.windows(2).rfind(|pair| matches!(pair[0], ">" | ">>"));
            let step = |pair: &[&str]| match pair[0] {
                ">" => FileStep::Write(pair[1].into()),
                _ => FileStep::Edit(pair[1].into()),
            };
            Vec::from_iter(redirection.filter(|pair| is_path(&pair[1])).map(step))
        }
        _ => Vec::new(),
    }
}
