//! Separates the patches in a shell command from its other steps.

use std::sync::LazyLock;

use regex::Regex;

use crate::sources::jsonl::patch::{self, BEGIN, END};

/// A `cd` to a longer path is ignored, since the path would be copied into every file's name.
const MAX_FOLDER_BYTES: usize = 256;

/// The start of a here-document, with the step before it if that is `apply_patch`.
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    let step = r"(?<step>(?:^|&&|\|\||;)\s*apply_?patch\s*)?";
    Regex::new(&format!(r#"{step}<<-?\s*['"\\]?(?<end>[A-Za-z_][\w-]*)['"]?"#))
        .expect("it is valid")
});
static CD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|&&|;)\s*cd\s+(?:'([^']+)'|"([^"$]+)"|([^\s;&|$]+))"#).expect("it is valid")
});

#[derive(Debug, PartialEq, Eq)]
pub struct Split {
    /// The command's patches joined into one, with paths relative to the folder that it starts in.
    pub patch: String,
    /// Its other steps. Empty if they only change the folder.
    pub rest: String,
    /// No step but `cd` comes before the first patch.
    pub is_first: bool,
}

/// `None` if the command applies no patch.
pub fn split(command: &str) -> Option<Split> {
    command.contains(BEGIN).then(|| from_documents(command).or_else(|| from_argument(command)))?
}

fn from_documents(command: &str) -> Option<Split> {
    let (mut changes, mut rest, mut folder) = (String::new(), Vec::new(), String::new());
    let (mut lines, mut is_first) = (command.lines(), None);
    while let Some(line) = lines.next() {
        let Some(document) = DOCUMENT.captures(line) else {
            follow_cd(&mut folder, line);
            rest.push(line.to_owned());
            continue;
        };
        let (span, end) = (document.get(0)?.range(), &document["end"]);
        let (before, after) = (line[..span.start].trim(), &line[span.end..]);
        follow_cd(&mut folder, before);
        let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != end).collect();
        if document.name("step").is_none() || !body.iter().any(|line| line.trim() == BEGIN) {
            rest.push([&[line], &body[..], &[end]].concat().join("\n"));
            continue;
        }
        is_first.get_or_insert_with(|| only_moves(before) && rest.iter().all(|it| only_moves(it)));
        for line in body.into_iter().filter(|line| ![BEGIN, END, ""].contains(&line.trim_end())) {
            changes.extend([&patch::below(&folder, line), "\n"]);
        }
        let around = [before, next_steps(after)].into_iter().filter(|steps| !steps.is_empty());
        rest.push(around.collect::<Vec<_>>().join(" && "));
    }
    rest.retain(|line| !line.is_empty());
    let rest = if rest.iter().all(|line| only_moves(line)) { Vec::new() } else { rest };
    let patch = format!("{BEGIN}\n{changes}{END}");
    Some(Split { patch, rest: rest.join("\n"), is_first: is_first? })
}

/// `apply_patch '…'`, at the start of the command.
fn from_argument(command: &str) -> Option<Split> {
    let span = patch::find(command)?;
    let quote = command[..span.start].trim().strip_prefix("apply_patch")?.trim();
    let after = command[span.end..].trim_start().strip_prefix(quote)?;
    Some(Split { patch: command[span].into(), rest: next_steps(after).into(), is_first: true })
}

/// The steps after the current one. `end` is the rest of the line, with any redirections.
fn next_steps(end: &str) -> &str {
    let starts = ["&&", "||", ";", "\n"].map(|operator| Some(end.find(operator)? + operator.len()));
    starts.into_iter().flatten().min().map_or("", |start| end[start..].trim())
}

fn only_moves(steps: &str) -> bool {
    CD.replace_all(steps, "").trim().is_empty()
}

fn follow_cd(folder: &mut String, steps: &str) {
    for (_, [path]) in CD.captures_iter(steps).map(|found| found.extract()) {
        *folder = patch::joined(folder, path.trim_end_matches('/'));
        if folder.len() > MAX_FOLDER_BYTES {
            folder.clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adding(path: &str) -> String {
        format!("{BEGIN}\n*** Add File: {path}\n+cd x; y\n{END}")
    }

    #[test]
    fn a_patch_is_told_from_the_steps_around_it() {
        for (command, path, rest, is_first) in [
            ("apply_patch <<'EOF'\n@\nEOF\n", "a", "", true),
            ("apply_patch <<EOF\n@\nEOF\nmake\nmake test", "a", "make\nmake test", true),
            ("apply_patch <<\"P\" 2>&1 && make\n@\nP", "a", "make", true),
            ("cd 'b c' && apply_patch <<EOF\n@\nEOF", "b c/a", "", true),
            ("cd b\nmake && apply_patch <<EOF && ls\n@\nEOF", "b/a", "cd b\nmake && ls", false),
            ("cat >b <<X\ncd c\nX\napply_patch <<EOF\n@\nEOF", "a", "cat >b <<X\ncd c\nX", false),
            ("apply_patch '@\n' && make", "a", "make", true),
            ("apply_patch @", "a", "", true),
        ] {
            let expected = Split { patch: adding(path), rest: rest.into(), is_first };
            assert_eq!(split(&command.replace('@', &adding("a"))), Some(expected), "{command}");
        }
    }

    #[test]
    fn a_patch_that_is_only_written_down_is_left_alone() {
        for command in ["cat >a <<X\n@\nX", "cat >a <<X\napply_patch <<E\n@\nE\nX", "echo '@'"] {
            assert_eq!(split(&command.replace('@', &adding("a"))), None, "{command}");
        }
    }
}
