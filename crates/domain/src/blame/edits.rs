//! What a tool call wrote to files.

use std::collections::HashSet;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{code::Code, paths::absolute, shell_edits};
use crate::conversation::{Action, Argument, DiffPart, FileChange, ToolCall};

/// How an edit gives its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// It names the text that it replaces, so what it added is known.
    Replacement,
    /// It gives the whole file, of which any line may have been there before.
    WholeFile,
    /// The text is somewhere in a script, or in a kind of edit that is not understood.
    Script,
}

/// What one call did to one file.
#[derive(Clone, Debug)]
pub struct Edit {
    /// The file, as the call names it. A script may give none.
    pub path: Option<String>,
    /// How it gives its text.
    pub writing: Writing,
    /// More steps follow it in a command, so it may have been made even if the command failed.
    pub is_followed: bool,
    pub(super) hunks: Vec<Hunk>,
}

/// A text, and the one that took its place.
#[derive(Clone, Debug)]
pub(super) struct Hunk {
    old: Code,
    pub new: Code,
    /// It may start and end in the middle of a line.
    pub is_fragment: bool,
}

impl Edit {
    /// The edits of a call. Relative paths start at the session's working folder.
    pub fn all_of(call: &ToolCall) -> Vec<Self> {
        let mut edits = match call.action() {
            Action::Edit { paths } => Self::of_tool(call, paths),
            Action::Run { command, .. } | Action::Commit { command } => {
                shell_edits::of(call, &command)
            }
            _ => Vec::new(),
        };
        if let Some(folder) = call.argument(Argument::Folder) {
            edits.iter_mut().for_each(|edit| edit.move_below(folder));
        }
        edits
    }

    /// Takes note of what a tool showed of the file before this edit replaced all of it.
    pub fn after_reading(&mut self, shown: &str) {
        let is_numbered = shown.lines().filter_map(unnumbered).count() * 2 > shown.lines().count();
        let lines: Vec<_> = shown.lines().filter_map(unnumbered).collect();
        let old = if is_numbered { Code::of(&lines.join("\n")) } else { Code::of(shown) };
        self.hunks.iter_mut().for_each(|hunk| hunk.old = old.clone());
    }

    pub(super) fn new(path: Option<String>, writing: Writing) -> Self {
        Self { path, writing, is_followed: false, hunks: Vec::new() }
    }

    pub(super) fn with(mut self, old: &str, new: &str) -> Self {
        let is_fragment = !old.is_empty() && !new.ends_with('\n');
        self.hunks.push(Hunk { old: Code::of(old), new: Code::of(new), is_fragment });
        self
    }

    pub(super) fn move_below(&mut self, folder: &str) {
        self.path = self.path.as_ref().map(|path| absolute(path, folder));
    }

    /// The edits in a diff, which is of the file at `path` until it names another.
    pub(super) fn of_diff(parts: Vec<DiffPart>, path: Option<&str>) -> Vec<Self> {
        let mut edits = Vec::<Self>::new();
        for part in parts {
            let edit = match part {
                DiffPart::File { change: FileChange::Added, path } => {
                    Self::new(Some(path), Writing::WholeFile)
                }
                DiffPart::File { path, .. } => Self::new(Some(path), Writing::Replacement),
                DiffPart::Replacement { old, new } => {
                    let first = || Self::new(path.map(Into::into), Writing::Replacement);
                    edits.pop().unwrap_or_else(first).with(&old, &new)
                }
            };
            edits.push(edit);
        }
        edits
    }

    fn of_tool(call: &ToolCall, paths: Vec<String>) -> Vec<Self> {
        if let Some(content) = call.argument(Argument::Content) {
            return vec![Self::new(paths.into_iter().next(), Writing::WholeFile).with("", content)];
        }
        let parts = call.diff();
        if !parts.is_empty() {
            return Self::of_diff(parts, call.path());
        }
        let text = call.text();
        let lines: Vec<_> = text.lines().map(|it| it.strip_prefix('+').unwrap_or(it)).collect();
        let edit = |path| Self::new(Some(path), Writing::Script).with("", &lines.join("\n"));
        paths.into_iter().map(edit).collect()
    }

    /// For each line of a hunk's new text, whether the edit added it.
    pub(super) fn added_in(&self, hunk: &Hunk) -> Vec<bool> {
        let mut added = vec![hunk.old.bytes != hunk.new.bytes; hunk.new.line_count()];
        // A diff is quick once the lines that only one side has are left out.
        let shared = |side: &'_ Code, other: &Code| -> Vec<usize> {
            let others: HashSet<_> = other.lines().map(|(_, line)| line).collect();
            side.lines().filter(|(_, line)| others.contains(line)).map(|(at, _)| at).collect()
        };
        let (in_old, in_new) = (shared(&hunk.old, &hunk.new), shared(&hunk.new, &hunk.old));
        let old: Vec<_> = in_old.iter().map(|at| hunk.old.line(*at)).collect();
        let new: Vec<_> = in_new.iter().map(|at| hunk.new.line(*at)).collect();
        for step in capture_diff_slices(Algorithm::Patience, &old, &new) {
            if let DiffOp::Equal { new_index, len, .. } = step {
                in_new[new_index..new_index + len].iter().for_each(|at| added[*at] = false);
            }
        }
        added
    }

    /// The lines that the edit has, but may only have moved or quoted.
    pub(super) fn carried_over(&self) -> HashSet<&[u8]> {
        let mut counts = foldhash::HashMap::<_, (usize, usize)>::default();
        for hunk in &self.hunks {
            hunk.old.lines().for_each(|(_, line)| counts.entry(line).or_default().0 += 1);
            hunk.new.lines().for_each(|(_, line)| counts.entry(line).or_default().1 += 1);
        }
        // A script that replaces text has each line that it keeps twice.
        let is_script = self.writing == Writing::Script;
        let is_carried = |(old, new): (usize, usize)| old >= new || (is_script && new > 1);
        counts.into_iter().filter(|(_, count)| is_carried(*count)).map(|(line, _)| line).collect()
    }
}

/// A line without the number that a tool put before it.
fn unnumbered(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')
        .strip_prefix(['→', '\t', '|', ':'])
}
